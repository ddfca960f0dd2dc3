//! Tables with a game's own columns, and how content reads them.

mod cell;
mod shelf;
mod template;
pub(super) mod workbook;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub(super) use shelf::{Desk, Shelf};
pub(super) use template::{columns_in, expand_template};

use super::node::{Entry, Location, Node, Value};
use super::problem::Problems;
use super::source::{Format, Origin, Source};
use super::{ContentErrors, Flaw, Problem};
use crate::grammar::follow;
use crate::grammar::path::{after, first_name};
use crate::unreal::grid::Grid;
use crate::unreal::number::DecimalMark;
use crate::unreal::table::{Row, SECOND_HEADER, TOTAL};
use cell::CellReader;

/// A table with a game's own columns, from CSV, TSV, Unreal's JSON or a sheet of a workbook.
///
/// ```
/// use gasworks::{Cell, Content};
///
/// let content = Content::builder()
///     .file("Weapons.csv", "Name,Damage\nSword,12\nAxe,15\n")
///     .toml("game.toml", "attributes.Damage = \"Weapons.Axe.Damage\"")
///     .build()?;
/// let weapons = content.table("Weapons").unwrap();
/// assert!(weapons.rows().eq(["Sword", "Axe"]));
/// assert_eq!(weapons.cell("Sword", "Damage"), Some(Cell::Number(12.0)));
/// # Ok::<(), gasworks::ContentErrors>(())
/// ```
#[derive(Clone, Debug)]
pub struct DataTable {
    name: String,
    /// The number of its source.
    file: u32,
    name_heading: String,
    columns: Vec<String>,
    /// In the order of the file. Each is a table of the cells that are not blank.
    rows: Vec<Entry>,
    places: HashMap<String, usize>,
    /// Why a cell cannot be used. It is a mistake only once something reads it.
    spoilt: BTreeMap<Location, String>,
    warnings: Vec<Problem>,
}

/// What a cell of a [`DataTable`] holds.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Cell {
    /// `12`, or `15%` as 0.15.
    Number(f64),
    /// `true` or `false`.
    Flag(bool),
    /// Any other text, such as a tag or a name of content.
    Text(String),
    /// `(1,2)`, or Unreal's container of tags.
    List(Vec<Cell>),
    /// `(A=1,B=2)`.
    Struct(BTreeMap<String, Cell>),
}

impl Cell {
    fn of(node: &Node) -> Self {
        match &node.value {
            Value::Number(number) => Self::Number(*number),
            Value::Flag(flag) => Self::Flag(*flag),
            Value::Text(text) => Self::Text(text.clone()),
            Value::List(items) => Self::List(items.iter().map(Self::of).collect()),
            Value::Table(members) => {
                let member = |it: &Entry| (it.key.clone(), Self::of(&it.node));
                Self::Struct(members.iter().map(member).collect())
            }
        }
    }
}

impl DataTable {
    /// Reads the table of a file, or each sheet of a workbook that has one. It is for tools: a game
    /// gets its tables, patched, from [`Content::table`](crate::Content::table).
    pub fn read_all(path: impl AsRef<Path>) -> Result<Vec<Self>, ContentErrors> {
        let (mut problems, mut tables) = (Problems::default(), Vec::new());
        for source in Source::read_all(path.as_ref())? {
            match Grid::read(&source) {
                Ok(grid) => {
                    tables.push(Self::new(&source, 0, grid, &mut problems).with_warnings(&source))
                }
                Err(_) if source.is_sheet() => {}
                Err(problem) => problems.add(|| problem),
            }
        }
        problems.check().map(|()| tables)
    }

    fn with_warnings(mut self, source: &Source) -> Self {
        let origin = Origin::Table(Arc::new(self.clone()));
        let (sources, mut warnings) = (
            [Source {
                origin,
                ..source.clone()
            }],
            Problems::default(),
        );
        for (&at, why) in &self.spoilt {
            warnings.add_at(&sources, at, why.as_str());
        }
        self.warnings.extend(warnings.take_sorted());
        self
    }

    /// What looks like a mistake. From [`read_all`](Self::read_all), that is also each cell that content
    /// could not use, such as a date.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// That of its file without the extension, or of its sheet.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The headings, without that of the rows' names.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(String::as_str)
    }

    /// The names of the rows, in the order of the file.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &str> {
        self.rows.iter().map(|row| row.key.as_str())
    }

    /// `None` for a cell that is blank, or is not there.
    pub fn cell(&self, row: &str, column: &str) -> Option<Cell> {
        let row = &self.rows[*self.places.get(row)?];
        Some(Cell::of(row.node.member(column)?))
    }

    fn new(source: &Source, file: u32, mut grid: Grid, problems: &mut Problems) -> Self {
        let mut table = Self {
            name: source.stem().into(),
            file,
            name_heading: grid.name_heading.clone(),
            columns: Vec::new(),
            rows: Vec::new(),
            places: HashMap::new(),
            spoilt: BTreeMap::new(),
            warnings: Vec::new(),
        };
        let mut report = |span: &Range<usize>, why: String| {
            problems.add(|| Problem::new(source, span.clone(), why.into()));
        };
        let mut headings = HashSet::new();
        for heading in grid.columns.iter().filter(|it| !it.text.is_empty()) {
            match headings.insert(&heading.text) {
                true => table.columns.push(heading.text.clone()),
                false => report(
                    &heading.span,
                    format!("two columns are headed `{}`", heading.text),
                ),
            }
        }
        // In a workbook, no comma can have pushed a cell from under its heading, so it is a note.
        for row in grid.rows.iter_mut().filter(|_| source.is_sheet()) {
            row.cells.retain(|(column, _)| {
                grid.columns
                    .get(*column)
                    .is_some_and(|it| !it.text.is_empty())
            });
        }
        for row in &grid.rows {
            match table.why_unreadable(&grid, row) {
                Some((span, why)) => report(span, why),
                // It heads the rows below it, or is a note.
                None if row.cells.is_empty() => {}
                None => table.add_row(source, &grid, row),
            }
        }
        if let Some(Row { name, .. }) = grid.rows.last().filter(|row| row.name.is("Total")) {
            table
                .warnings
                .push(Problem::new(source, name.span.clone(), TOTAL.into()));
        }
        table
    }

    fn why_unreadable<'r>(
        &self,
        grid: &Grid,
        Row { name, cells }: &'r Row,
    ) -> Option<(&'r Range<usize>, String)> {
        let is_headed = |column: usize| {
            grid.columns
                .get(column)
                .is_some_and(|it| !it.text.is_empty())
        };
        let stray = cells.iter().find(|(column, _)| !is_headed(*column));
        let why = if cells.is_empty() {
            return None;
        } else if name.text.is_empty() {
            "this row has values but no name".into()
        } else if name.heads_names() {
            SECOND_HEADER.into()
        } else if name.text.contains(char::REPLACEMENT_CHARACTER) {
            "this name is not UTF-8; save the file as UTF-8".into()
        } else if self.places.contains_key(&name.text) {
            format!("an earlier row is also named `{}`", name.text)
        } else {
            let (_, cell) = stray?;
            let why = format!(
                "in row `{}`, this cell has no heading above it; a cell with a comma in it needs quotes",
                name.text
            );
            return Some((&cell.span, why));
        };
        Some((&name.span, why))
    }

    fn add_row(&mut self, source: &Source, grid: &Grid, row: &Row) {
        let mut cells = Vec::new();
        for (column, cell) in &row.cells {
            let Some(heading) = grid.columns.get(*column).filter(|it| !it.text.is_empty()) else {
                continue;
            };
            let at = Location::new(self.file, cell.span.clone());
            let reader = CellReader {
                at,
                mark: grid.mark,
                is_json: source.format == Format::Json,
            };
            let value = reader.read(&cell.text).unwrap_or_else(|why| {
                self.spoilt.insert(at, why);
                Some(Value::Text(cell.text.clone()))
            });
            cells.extend(value.map(|value| Entry::new(&heading.text, at, value)));
        }
        cells.sort_by(|a, b| a.key.cmp(&b.key));
        let at = Location::new(self.file, row.name.span.clone());
        self.places.insert(row.name.text.clone(), self.rows.len());
        self.rows
            .push(Entry::new(&row.name.text, at, Value::Table(cells)));
    }

    /// The row that a path such as `Sword.Damage` starts with, and the rest of it.
    pub(super) fn row_of<'p>(&self, path: &'p str) -> Result<(usize, &'p str), Flaw> {
        let ends = path.match_indices('.').map(|(dot, _)| dot);
        let mut names = ends.chain([path.len()]).rev().map(|end| &path[..end]);
        let found = names.find_map(|name| Some((*self.places.get(name)?, after(path, name)?)));
        found.ok_or_else(|| {
            let known: Vec<_> = self.rows().collect();
            Flaw::unknown_word("row", first_name(path, &known), &known)
        })
    }

    /// The column that a path such as `Damage.Min` starts with.
    pub(super) fn column_of(&self, path: &str) -> Result<&str, Flaw> {
        let fitting = self.columns().filter(|it| after(path, it).is_some());
        fitting.max_by_key(|it| it.len()).ok_or_else(|| {
            let known: Vec<_> = self.columns().collect();
            Flaw::unknown_word("column", first_name(path, &known), &known)
        })
    }

    /// A patch's value as a cell, in which text such as `5%` means what it would in the file.
    pub(super) fn as_cell(value: &Node) -> Result<Node, Flaw> {
        let reader = CellReader {
            at: value.at,
            mark: Some(DecimalMark::Point),
            is_json: false,
        };
        let read = value.as_text().map(|text| reader.read(text)).transpose()?;
        Ok(read.flatten().map_or_else(
            || value.clone(),
            |read| Node {
                value: read,
                at: value.at,
            },
        ))
    }

    pub(super) fn row_mut(&mut self, row: usize) -> &mut Node {
        &mut self.rows[row].node
    }

    /// A row's cell, or a member of it. `None` if it is blank.
    fn value<'t>(&self, row: &'t Entry, path: &str) -> Result<Option<&'t Node>, CellError> {
        let column = self.column_of(path).map_err(CellError::Path)?;
        let Some(cell) = row.node.member(column) else {
            return Ok(None);
        };
        if let Some(why) = self.spoilt.get(&cell.at) {
            return Err(CellError::Spoilt(cell.at, why.clone()));
        }
        let member = after(path, column).unwrap_or_default();
        let found = follow(cell, member).map_err(CellError::Path)?;
        match (found.rest, &found.value.value) {
            ("", _) => Ok(Some(found.value)),
            // Unreal leaves out members that have their default, but a slip is in no row at all.
            (_, Value::Table(_)) if self.rows.iter().any(|it| has(it, path)) => Ok(None),
            (_, Value::Table(_)) => Err(CellError::Path(found.unknown("member"))),
            (rest, _) => {
                let why = format!(
                    "expected a struct with `{rest}`, found {}",
                    found.value.type_name()
                );
                Err(CellError::Spoilt(cell.at, why))
            }
        }
    }

    /// What a formula reads by a path such as `Sword.Damage`.
    pub(super) fn number(&self, path: &str) -> Result<f64, CellError> {
        let (row, column) = self.row_of(path).map_err(CellError::Path)?;
        let row = &self.rows[row];
        if column.is_empty() {
            let why = format!(
                "this is a row; name a column too, as in `{}.{path}.Column`",
                self.name
            );
            return Err(CellError::Path(why.into()));
        }
        self.number_in(row, column)?.ok_or_else(|| {
            CellError::Spoilt(
                row.at,
                format!("a formula reads column `{column}`, which is blank"),
            )
        })
    }

    fn number_in(&self, row: &Entry, column: &str) -> Result<Option<f64>, CellError> {
        let number = |node: &Node| match node.value {
            Value::Number(number) => Ok(number),
            Value::Flag(flag) => Ok(flag.into()),
            _ => {
                let why = format!(
                    "a formula reads this cell as a number, and it is {}",
                    node.type_name()
                );
                Err(CellError::Spoilt(node.at, why))
            }
        };
        self.value(row, column)?.map(number).transpose()
    }

    /// Says in which row and column a byte of its file is.
    pub(super) fn describe(&self, offset: usize) -> Option<String> {
        let holds = |at: Location| {
            at.file == self.file && (at.span().start..=at.span().end).contains(&offset)
        };
        self.rows.iter().find_map(|row| {
            let mut cells = row.node.as_table().into_iter().flatten();
            match cells.find(|cell| holds(cell.at)) {
                Some(cell) => Some(format!("row `{}`, column `{}`", row.key, cell.key)),
                None => holds(row.at).then(|| format!("row `{}`", row.key)),
            }
        })
    }
}

fn has(row: &Entry, path: &str) -> bool {
    follow(&row.node, path).is_ok_and(|found| found.rest.is_empty())
}

/// Why a cell cannot be read.
pub(crate) enum CellError {
    /// The mistake is in what names it.
    Path(Flaw),
    /// The mistake is in the table, here.
    Spoilt(Location, String),
}
