//! Tables as JSON: a list of rows, each with its `Name` and keys of its own.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use super::grid::Grid;
use super::number::DecimalMark;
use super::table::{Cell, Kind, Row, Table};
use super::{UnknownFormat, UnrealReader};
use crate::content::Source;
use crate::memory::MemoryBudget;
use crate::save::footprint;
use crate::{Flaw, MemoryError, Problem};

const NOT_A_LIST: UnknownFormat = UnknownFormat(
    "this is no tag, curve or attribute table: those are a list of rows, such as `[{ \"Name\": \"Damage\", \"1\": 20 }]`",
);

/// What a member takes in memory as a cell.
const CELL_FOOTPRINT: usize = 130;

/// An object's members in order. A map would hide a key that comes twice.
struct Members(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a row")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

impl UnrealReader<'_> {
    pub(super) fn json(&mut self) -> Result<(), UnknownFormat> {
        let text = &*self.source.text;
        if !text.trim_start().starts_with('[') {
            return Err(NOT_A_LIST);
        }
        if let Err(refusal) = make_room(text) {
            self.refuse(refusal);
            return Ok(());
        }
        match serde_json::from_str::<Vec<Members>>(text) {
            Ok(rows) if rows.is_empty() => {}
            Ok(rows) => {
                let Grid { columns, rows, .. } = rows_of(text, rows, None);
                let table = Table {
                    kind: Kind::of(columns.iter(), self.reading).ok_or(self.reading.no_header())?,
                    columns,
                    rows,
                    usual_mark: Some(DecimalMark::Point),
                };
                if self.accepts_columns(table.kind, table.columns.iter()) {
                    self.table(&table);
                }
            }
            Err(error) if error.is_data() && serde_json::from_str::<IgnoredAny>(text).is_ok() => {
                return Err(NOT_A_LIST);
            }
            Err(error) => {
                self.problems.add(|| not_json(self.source, &error));
            }
        }
        Ok(())
    }
}

/// Reads a table whose keys may be any. Without a `Name`, the first key names the rows.
pub(super) fn grid(source: &Source) -> Result<Grid, Problem> {
    let text = &*source.text;
    make_room(text).map_err(|refusal| Problem::about(&source.name, refusal.into()))?;
    let rows: Vec<Members> = serde_json::from_str(text).map_err(|error| match error.is_data() {
        true => {
            let why =
                "a table is a list of rows, such as `[{ \"Name\": \"Sword\", \"Damage\": 20 }]`";
            Problem::about(&source.name, why.into())
        }
        false => not_json(source, &error),
    })?;
    let keys: Vec<_> = rows.iter().flat_map(|row| &row.0).collect();
    let heading = |(key, _): &&(String, Value)| Cell {
        text: key.trim().into(),
        span: 0..0,
    };
    let mut headings = keys.iter().map(heading);
    let marked = headings.clone().find(Cell::heads_names);
    let names = marked.or_else(|| headings.next()).map(|it| it.text);
    Ok(rows_of(text, rows, names))
}

fn make_room(text: &str) -> Result<(), MemoryError> {
    // Any other list fails at its first item. Rows are kept as members, and then as cells.
    let list = text.trim_start().strip_prefix('[');
    if !list.is_some_and(|it| it.trim_start().starts_with('{')) {
        return Ok(());
    }
    let cells = text.matches(':').count().saturating_mul(CELL_FOOTPRINT);
    MemoryBudget::allows(footprint::of_value(text.as_bytes()).saturating_add(cells))
}

fn not_json(source: &Source, error: &serde_json::Error) -> Problem {
    let flaw = Flaw::Syntax(format!("this is not JSON: {error}"));
    Problem::new(source, place_of(&source.text, error), flaw)
}

fn place_of(text: &str, error: &serde_json::Error) -> Range<usize> {
    let above = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let at = above.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let at = text.floor_char_boundary(at);
    at..at
}

/// `names` is the key that names the rows, unless that is one of Unreal's.
fn rows_of(text: &str, objects: Vec<Members>, names: Option<String>) -> Grid {
    let mut keys = Keys {
        text,
        from: 0,
        depth: 0,
    };
    let (mut columns, mut numbers, mut rows) = (Vec::new(), HashMap::new(), Vec::new());
    for Members(members) in objects {
        let (mut name, mut cells) = (None, Vec::new());
        for (key, value) in members {
            let span = keys.next().unwrap_or_default();
            let key = Cell {
                text: key.trim().into(),
                span: span.clone(),
            };
            let cell = Cell {
                text: text_of(value),
                span,
            };
            let is_name = names
                .as_ref()
                .map_or(key.heads_names(), |it| *it == key.text);
            if is_name && name.is_none() {
                name = Some(cell);
                continue;
            }
            let column = *numbers.entry(key.text.clone()).or_insert_with(|| {
                columns.push(key);
                columns.len() - 1
            });
            cells.extend(Some((column, cell)).filter(|(_, cell)| !cell.text.is_empty()));
        }
        let nameless = || {
            cells.first().map(|(_, cell)| Cell {
                text: String::new(),
                span: cell.span.clone(),
            })
        };
        rows.extend(name.or_else(nameless).map(|name| Row { name, cells }));
    }
    Grid {
        name_heading: names.unwrap_or_default(),
        columns,
        rows,
        mark: Some(DecimalMark::Point),
    }
}

fn text_of(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().into(),
        // With an exponent, no digits look like thousands.
        Value::Number(number) if number.is_f64() => {
            format!("{:e}", number.as_f64().unwrap_or(f64::NAN))
        }
        other => other.to_string(),
    }
}

/// Where each key of each row stands in valid JSON, which the parser does not tell.
struct Keys<'t> {
    text: &'t str,
    from: usize,
    depth: usize,
}

impl Iterator for Keys<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let start = self.from + self.text[self.from..].find(['"', '{', '}'])?;
            self.from = start + 1;
            match self.text.as_bytes()[start] {
                b'{' => self.depth += 1,
                b'}' => self.depth -= 1,
                _ => {
                    let mut strings = serde_json::Deserializer::from_str(&self.text[start..])
                        .into_iter::<IgnoredAny>();
                    strings.next()?.ok()?;
                    self.from = start + strings.byte_offset();
                    if self.depth == 1 && self.text[self.from..].trim_start().starts_with(':') {
                        return Some(start..self.from);
                    }
                }
            }
        }
    }
}
