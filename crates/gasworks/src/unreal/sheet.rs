//! Tables as CSV, from Unreal or from a spreadsheet.

use std::ops::Range;

use super::grid::Grid;
use super::number::{self, DecimalMark};
use super::table::{Cell, Kind, Row, SECOND_HEADER, TOTAL, Table};
use super::{Reading, UnknownFormat, UnrealReader};
use crate::content::Source;
use crate::memory::MemoryBudget;
use crate::{MemoryError, Problem};

/// Each with the decimal mark that goes with it. Spreadsheets use semicolons where that is a comma.
const DELIMITERS: [(u8, Option<DecimalMark>); 3] = [
    (b',', Some(DecimalMark::Point)),
    (b';', Some(DecimalMark::Comma)),
    (b'\t', None),
];
/// A title and notes may take this many rows above the header.
const MAX_TITLE_ROWS: usize = 20;

const UNCLOSED_QUOTE: &str = "a quote opens in this row and is never closed";

/// What a row takes in memory while it is read, and what each of its cells does.
const ROW_FOOTPRINT: usize = 450;
const CELL_FOOTPRINT: usize = 140;
const BLANK_CELL_FOOTPRINT: usize = 2 * size_of::<Cell>();

/// A row that is not empty.
struct Record {
    /// Those that are not blank, each with the number of its column.
    cells: Vec<(usize, Cell)>,
    span: Range<usize>,
}

struct Header {
    kind: Kind,
    /// The column of the rows' names.
    names: usize,
    /// How many records stand above it.
    titles: usize,
}

impl UnrealReader<'_> {
    pub(super) fn sheet(&mut self) -> Result<(), UnknownFormat> {
        let text = &*self.source.text;
        let search = |(delimiter, mark)| {
            let found = header(text, delimiter, self.reading).transpose()?;
            Some((found, delimiter, mark))
        };
        let found = DELIMITERS.into_iter().find_map(search);
        let (header, delimiter, usual_mark) = found.ok_or(self.reading.no_header())?;
        let read = header.and_then(|header| self.rows(&header, delimiter, usual_mark));
        read.unwrap_or_else(|refusal| self.refuse(refusal));
        Ok(())
    }

    fn rows(
        &mut self,
        header: &Header,
        delimiter: u8,
        usual_mark: Option<DecimalMark>,
    ) -> Result<(), MemoryError> {
        let mut records = records(&self.source.text, delimiter).skip(header.titles);
        let Some(headings) = records.next().transpose()? else {
            return Ok(());
        };
        let others = headings
            .cells
            .iter()
            .filter(|(column, _)| *column != header.names);
        if !self.accepts_columns(header.kind, others.map(|(_, cell)| cell)) {
            return Ok(());
        }
        MemoryBudget::allows(
            headings
                .cells
                .last()
                .map_or(0, |(column, _)| column * BLANK_CELL_FOOTPRINT),
        )?;
        let mut rows = Vec::new();
        for record in records {
            let record = record?;
            if !record.repeats(&headings) {
                self.check_quotes(&record);
                rows.push(record.into_row(header.names));
            }
        }
        // Reading the rows names each of them twice more.
        MemoryBudget::allows(rows.len() * ROW_FOOTPRINT / 2)?;
        let headings = headings.into_row(header.names);
        if header.kind == Kind::Curves {
            self.check_is_header(&headings, &rows);
        }
        self.warn_of_total(&rows);
        self.table(&Table {
            kind: header.kind,
            columns: by_column(headings.cells),
            rows,
            usual_mark,
        });
        Ok(())
    }

    fn check_quotes(&mut self, record: &Record) {
        if let Some(cell) = record.unclosed_quote(&self.source.text) {
            self.fail::<()>(&cell.span, UNCLOSED_QUOTE);
        }
    }

    /// The header's first cell can be anything, so a row of values could pass for it.
    fn check_is_header(&mut self, Row { name, cells }: &Row, below: &[Row]) {
        let number = |cell: &Cell| number::parse(&cell.text, None).ok();
        let levels = cells.iter().filter_map(|(_, cell)| number(cell));
        let first = levels.clone().next();
        let like_next = |test: &dyn Fn(&Cell) -> bool| {
            test(name) && below.first().is_some_and(|row| test(&row.name))
        };
        let why = if name.heads_names() || name.text.is_empty() {
            return;
        } else if let Some(row) = below.iter().find(|row| row.name.text == name.text) {
            self.fail::<()>(&row.name.span, SECOND_HEADER);
            return;
        } else if like_next(&|cell| number(cell).is_some()) {
            "the names seem to be missing: the first column must name each row"
        } else if like_next(&|cell| cell.text.contains('.')) || !levels.is_sorted_by(|a, b| a < b) {
            "the header seems to be missing: the first row must give the levels, as in `---,1,2,3`"
        } else {
            if first.is_none_or(|level| level != 0.0 && level != 1.0) {
                let why = "this row is read as the levels; if it is them, begin it with `---`";
                self.warn(&name.span, why);
            }
            return;
        };
        self.fail::<()>(&name.span, why);
    }

    fn warn_of_total(&mut self, rows: &[Row]) {
        if let Some(Row { name, .. }) = rows.last().filter(|row| row.name.is("Total")) {
            self.warn(&name.span, TOTAL);
        }
    }
}

/// Reads a table whose headings may be any. Its delimiter is the one that gives the widest header.
pub(super) fn grid(source: &Source) -> Result<Grid, Problem> {
    let text = &*source.text;
    let refuse = |refusal: MemoryError| Problem::about(&source.name, refusal.into());
    let mut best = None;
    let is_possible = |(delimiter, _): &(u8, _)| *delimiter == b',' || !source.is_sheet();
    for (delimiter, mark) in DELIMITERS.into_iter().filter(is_possible) {
        let top = records(text, delimiter).take(MAX_TITLE_ROWS + 2);
        let top = top.collect::<Result<Vec<_>, _>>().map_err(refuse)?;
        let found = own_header(&top).map(|(fit, titles)| (fit, titles, delimiter, mark));
        best = found.into_iter().chain(best).max_by_key(|it| it.0);
    }
    let no_header = || Problem::about(&source.name, NO_OWN_HEADER.into());
    let (_, titles, delimiter, mark) = best.ok_or_else(no_header)?;
    let records = records(text, delimiter).skip(titles);
    let mut records = records.collect::<Result<Vec<_>, _>>().map_err(refuse)?;
    if let Some(cell) = records.iter().find_map(|it| it.unclosed_quote(text)) {
        return Err(Problem::new(
            source,
            cell.span.clone(),
            UNCLOSED_QUOTE.into(),
        ));
    }
    let first = records.iter().map(|record| record.cells[0].0).min();
    let headings = records.remove(0);
    let marked = headings.cells.iter().find(|(_, cell)| cell.heads_names());
    let names = marked.map(|(column, _)| *column).or(first).unwrap_or(0);
    let last = headings.cells.last().map_or(0, |(column, _)| *column);
    MemoryBudget::allows(last * BLANK_CELL_FOOTPRINT).map_err(refuse)?;
    records.retain(|record| !record.repeats(&headings));
    let headings = headings.into_row(names);
    Ok(Grid {
        name_heading: headings.name.text,
        columns: by_column(headings.cells),
        rows: records.into_iter().map(|it| it.into_row(names)).collect(),
        mark,
    })
}

const NO_OWN_HEADER: &str =
    "a table needs a row of headings, with a column of names and at least one more";

/// How well the header fits its delimiter, and how many titles stand above it.
fn own_header(top: &[Record]) -> Option<((bool, usize), usize)> {
    let width = |record: &Record| record.cells.len();
    // Notes in the margin make some rows wider than the table.
    let mut widths: Vec<_> = top.iter().map(width).filter(|&it| it > 1).collect();
    widths.sort_unstable();
    let usual = *widths.get(widths.len() / 2)?;
    let is_marked =
        |it: &Record| width(it) > 1 && it.cells.iter().any(|(_, cell)| cell.heads_names());
    // The column of names may have no heading, and a title fills few cells.
    let is_wide = |it: &Record| {
        let width = width(it) + usize::from(it.cells[0].0 > 0);
        width > 1 && 2 * width > usual
    };
    let marked = top.iter().position(is_marked);
    let titles = marked.or_else(|| top.iter().position(is_wide))?;
    // A wrong delimiter may split rows at their decimal commas, but leaves numbers in the header.
    let headings = top[titles].cells.iter().map(|(_, cell)| &cell.text);
    let is_word = |text: &&String| !text.contains([';', '\t']) && !number::is_numeral(text);
    Some(((marked.is_some(), headings.filter(is_word).count()), titles))
}

/// Finds the header, if `delimiter` is the file's.
fn header(text: &str, delimiter: u8, reading: Reading) -> Result<Option<Header>, MemoryError> {
    let top = records(text, delimiter).take(MAX_TITLE_ROWS + 2);
    Ok(header_among(&top.collect::<Result<Vec<_>, _>>()?, reading))
}

fn header_among(top: &[Record], reading: Reading) -> Option<Header> {
    let mut below_columns = false;
    for (titles, record) in top.iter().enumerate().take(MAX_TITLE_ROWS + 1) {
        let marked = record.cells.iter().find(|(_, cell)| cell.heads_names());
        let first = top[titles..].iter().map(|record| record.cells[0].0).min()?;
        // A tag table needs no names.
        let first = if record.cells[0].1.is("Tag")
            && record.cells.iter().any(|(_, cell)| cell.is("DevComment"))
        {
            usize::MAX
        } else {
            first
        };
        let names = marked.map_or(first, |(column, _)| *column);
        let others = record.cells.iter().filter(|(column, _)| *column != names);
        let unsplit = record
            .cells
            .iter()
            .any(|(_, cell)| cell.text.contains([';', '\t']));
        let is_marked_below = top[titles + 1..]
            .iter()
            .find(|next| next.cells.len() > 1)
            .is_some_and(|next| next.cells[0].1.heads_names());
        match Kind::of(others.map(|(_, cell)| cell), reading).filter(|_| !unsplit) {
            // Below a header that is not understood, a row of values looks like levels.
            Some(Kind::Curves) if marked.is_none() && (below_columns || is_marked_below) => {}
            Some(kind) => {
                return Some(Header {
                    kind,
                    names,
                    titles,
                });
            }
            None => {}
        }
        below_columns |= record.cells.array_windows().any(|[a, b]| a.0 + 1 == b.0);
    }
    None
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Record, MemoryError>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut fields = csv::StringRecord::new();
    let mut budget = MemoryBudget::default();
    let next = move || {
        let start = reader.position().byte() as usize;
        // Text in memory, with rows of any length, cannot fail to be read.
        reader.read_record(&mut fields).ok().filter(|&more| more)?;
        let span = start..reader.position().byte() as usize;
        let filled = fields.iter().filter(|field| !field.is_empty()).count();
        let footprint = filled.min(1) * ROW_FOOTPRINT + filled.saturating_mul(CELL_FOOTPRINT);
        Some(
            budget
                .spend(footprint)
                .map(|()| Record::new(text, span, &fields)),
        )
    };
    std::iter::from_fn(next).filter(|record| !matches!(record, Ok(blank) if blank.cells.is_empty()))
}

fn by_column(cells: Vec<(usize, Cell)>) -> Vec<Cell> {
    let mut columns = Vec::new();
    for (column, cell) in cells {
        columns.resize(column, Cell::default());
        columns.push(cell);
    }
    columns
}

impl Record {
    fn new(text: &str, span: Range<usize>, fields: &csv::StringRecord) -> Self {
        let mut from = span.start;
        let mut place = |field: &str| {
            // Up to a quote, a field is written as it reads.
            let start = field.split('"').next().unwrap_or(field);
            let found = text.get(from..span.end).and_then(|rest| rest.find(start));
            let at = from + found.unwrap_or(0);
            from = found.map_or(span.end, |_| at + start.len());
            at..from
        };
        let filled = fields.iter().map(unpadded).enumerate();
        let cells = filled
            .filter(|(_, field)| !field.is_empty())
            .map(|(column, field)| {
                (
                    column,
                    Cell {
                        text: field.into(),
                        span: place(field),
                    },
                )
            })
            .collect();
        Self { cells, span }
    }

    /// A quote that is never closed would swallow the rows below it.
    fn unclosed_quote(&self, text: &str) -> Option<&Cell> {
        let written = text.get(self.span.clone()).unwrap_or("");
        let mut cells = self.cells.iter().map(|(_, cell)| cell);
        let long = cells.find(|cell| cell.text.contains(['\n', '\r']));
        long.filter(|_| written.matches('"').count() % 2 == 1)
    }

    fn repeats(&self, header: &Self) -> bool {
        let same = |(a, b): (&(usize, Cell), &(usize, Cell))| a.0 == b.0 && a.1.text == b.1.text;
        self.cells.len() == header.cells.len() && self.cells.iter().zip(&header.cells).all(same)
    }

    fn into_row(mut self, names: usize) -> Row {
        let name = match self.cells.iter().position(|(column, _)| *column == names) {
            Some(place) => self.cells.remove(place).1,
            None => Cell {
                text: String::new(),
                span: self.cells[0].1.span.clone(),
            },
        };
        Row {
            name,
            cells: self.cells,
        }
    }
}

/// Quotes that follow a space are part of the field, as CSV has it.
fn unpadded(field: &str) -> &str {
    let blank = |letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}');
    let trimmed = field.trim_matches(blank);
    let inside = trimmed
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inside
        .filter(|_| field.starts_with(blank))
        .map_or(trimmed, str::trim)
}
