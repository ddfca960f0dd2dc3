//! `--csv`: a row for each instant at which something shown changes.

use std::collections::{BTreeMap, BTreeSet};

use gasworks::Time;

use super::summary::{Point, Summary};
use crate::console::printable;
use crate::output::FIRST_HEADING;

const MAX_CELLS: usize = 20_000_000;

struct Column {
    heading: String,
    /// Each holds until the next.
    cells: Vec<(Time, Option<f64>)>,
    /// The cell before the first.
    blank: Option<f64>,
}

pub(super) fn write(summaries: &[Summary]) -> Result<Vec<u8>, String> {
    let tables: Vec<_> = summaries.iter().map(columns).collect();
    let times: Vec<_> = summaries
        .iter()
        .zip(&tables)
        .map(|(summary, table)| instants(summary, table))
        .collect();
    let (mut header, mut places) = (
        vec![FIRST_HEADING.to_string(), "time".into()],
        BTreeMap::new(),
    );
    for column in tables.iter().flatten() {
        places.entry(&*column.heading).or_insert_with(|| {
            header.push(as_text(&column.heading));
            header.len() - 1
        });
    }
    if header.len() * times.iter().map(BTreeSet::len).sum::<usize>() > MAX_CELLS {
        return Err(format!(
            "a table may have {MAX_CELLS} cells at most; choose attributes with `--show`"
        ));
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer
        .write_record(&header)
        .map_err(|error| error.to_string())?;
    for ((summary, table), times) in summaries.iter().zip(&tables).zip(times) {
        let mut row = vec![String::new(); header.len()];
        row[0] = as_text(&summary.staging.title());
        for time in times {
            row[1] = time.as_secs().to_string();
            for column in table {
                row[places[&*column.heading]] = column
                    .at(time)
                    .map(|cell| cell.to_string())
                    .unwrap_or_default();
            }
            writer
                .write_record(&row)
                .map_err(|error| error.to_string())?;
        }
    }
    into_file(writer)
}

pub(super) fn into_file(writer: csv::Writer<Vec<u8>>) -> Result<Vec<u8>, String> {
    let bytes = writer.into_inner().map_err(|error| error.to_string())?;
    // Excel reads UTF-8 only after a byte order mark.
    let mark = if bytes.is_ascii() { "" } else { "\u{feff}" };
    Ok([mark.as_bytes(), &bytes].concat())
}

fn columns(summary: &Summary) -> Vec<Column> {
    let mut columns = Vec::new();
    let mut add = |heading, points: &[Point], cell: fn(&Point) -> Option<f64>, blank| {
        let cells = points.iter().map(|point| (point.at, cell(point))).collect();
        columns.push(Column {
            heading,
            cells,
            blank,
        });
    };
    for actor in summary.shown_actors() {
        for (name, course) in summary.attributes(actor) {
            let (heading, points) = (
                format!("{}.{name}", actor.name),
                course.points(summary.runs),
            );
            add(heading.clone(), &points, |point| point.mean, None);
            if summary.runs > 1 {
                add(
                    heading + " (deviation)",
                    &points,
                    |point| point.mean.and(Some(point.deviation)),
                    None,
                );
            }
        }
        for (name, points) in summary.effects(actor) {
            add(
                format!("{}.{name} (stacks)", actor.name),
                &points,
                |point| point.mean,
                Some(0.0),
            );
        }
    }
    columns
}

fn instants(summary: &Summary, columns: &[Column]) -> BTreeSet<Time> {
    let changes = columns
        .iter()
        .flat_map(|column| &column.cells)
        .map(|&(at, _)| at);
    changes.chain([Time::ZERO, summary.end]).collect()
}

impl Column {
    fn at(&self, time: Time) -> Option<f64> {
        let so_far = &self.cells[..self.cells.partition_point(|&(at, _)| at <= time)];
        so_far.last().map_or(self.blank, |&(_, cell)| cell)
    }
}

/// A spreadsheet would run a cell that starts like a formula. It may also split cells at semicolons.
pub(super) fn as_text(name: &str) -> String {
    let guard = |part: &str| match part
        .trim_start_matches([' ', '"'])
        .starts_with(['=', '+', '-', '@'])
    {
        true => format!("'{part}"),
        false => part.into(),
    };
    printable(name)
        .split(';')
        .map(guard)
        .collect::<Vec<_>>()
        .join(";")
}
