//! What the rows of a table mean, whether they came as CSV or JSON.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use super::number::{self, DecimalMark};
use super::{AttributeRow, Named, Reading, UnknownFormat, UnrealReader};
use crate::content::import::how_to_declare;

pub(crate) const SECOND_HEADER: &str =
    "this is a second header; save each table as a file of its own";

pub(crate) const TOTAL: &str =
    "this is read as a row like the others; remove it if it is their sum";

const ATTRIBUTE_COLUMNS: [&str; 3] = ["BaseValue", "MinValue", "MaxValue"];
/// The other columns of Unreal's attribute table, as it exports them and as its editor shows them.
const UNREAD_ATTRIBUTE_COLUMNS: [&str; 3] = ["DerivedAttributeInfo", "bCanStack", "CanStack"];
const TAG_COLUMNS: [&str; 5] = [
    "Tag",
    "DevComment",
    "CategoryText",
    "bAllowNonRestrictedChildren",
    "AllowNonRestrictedChildren",
];

impl Reading {
    /// Why a file has no header for it.
    pub(super) fn no_header(self) -> UnknownFormat {
        UnknownFormat(match self {
            Self::Attributes => {
                "this is declared an attribute table, so it needs a `BaseValue` column after the column of names"
            }
            Self::Tags => {
                "this is declared a tag table, so it needs a `Tag` column after the column of names"
            }
            Self::ByColumns | Self::DespiteOtherColumns => {
                "this is no tag, curve or attribute table: its header needs a `Tag` column, or a `BaseValue` column, or levels as numbers after the column of names"
            }
        })
    }
}

/// Trimmed text, and where it stands.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cell {
    pub text: String,
    pub span: Range<usize>,
}

pub(crate) struct Row {
    pub name: Cell,
    /// Those that are not blank, each with the number of its column.
    pub cells: Vec<(usize, Cell)>,
}

pub(super) struct Table {
    pub kind: Kind,
    pub columns: Vec<Cell>,
    pub rows: Vec<Row>,
    /// The decimal mark to expect, unless the cells prove another.
    pub usual_mark: Option<DecimalMark>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Tags,
    Attributes,
    Curves,
    /// A curve table whose one column is `Value`.
    Constants,
}

impl Kind {
    /// By the headings of the columns other than that of the names.
    pub fn of<'c>(columns: impl Iterator<Item = &'c Cell>, reading: Reading) -> Option<Self> {
        let columns: Vec<_> = columns.filter(|cell| !cell.text.is_empty()).collect();
        let has = |heading| columns.iter().any(|cell| cell.is(heading));
        let is_level = |cell: &&Cell| {
            number::parse(&cell.text, Some(DecimalMark::Point)).is_ok()
                || number::parse(&cell.text, Some(DecimalMark::Comma)).is_ok()
        };
        if reading == Reading::Attributes {
            has("BaseValue").then_some(Self::Attributes)
        } else if reading == Reading::Tags {
            has("Tag").then_some(Self::Tags)
        } else if has("Tag") && (has("DevComment") || has("CategoryText") || columns.len() == 1) {
            Some(Self::Tags)
        } else if has("BaseValue") {
            Some(Self::Attributes)
        } else if has("Value") && columns.len() == 1 {
            Some(Self::Constants)
        } else {
            // One number among many words, such as a year, does not make levels of them.
            let levels = columns.iter().copied().filter(is_level).count();
            (levels > 0 && 2 * levels >= columns.len()).then_some(Self::Curves)
        }
    }

    /// Whether Unreal's table of this kind has such a column. A curve's are checked as its levels.
    fn has_column(self, heading: &Cell) -> bool {
        let is_among = |known: &[&str]| known.iter().any(|name| heading.is(name));
        match self {
            Self::Tags => is_among(&TAG_COLUMNS),
            Self::Attributes => is_among(&ATTRIBUTE_COLUMNS) || is_among(&UNREAD_ATTRIBUTE_COLUMNS),
            Self::Curves | Self::Constants => true,
        }
    }
}

impl Cell {
    /// Whether this is a heading, whatever its case and spaces. The editor shows `Base Value`.
    pub fn is(&self, heading: &str) -> bool {
        let letters = self
            .text
            .chars()
            .filter(|letter| !matches!(letter, ' ' | '_'));
        let lower = |letter: char| letter.to_ascii_lowercase();
        letters.map(lower).eq(heading.chars().map(lower))
    }

    fn heads_attribute_values(&self) -> bool {
        ATTRIBUTE_COLUMNS.iter().any(|heading| self.is(heading))
    }

    /// Whether this is how Unreal heads the column of names.
    pub fn heads_names(&self) -> bool {
        ["---", "Name", "RowName"].iter().any(|name| self.is(name))
    }
}

impl Row {
    fn cell(&self, column: Option<usize>) -> Option<&Cell> {
        let found = self.cells.iter().find(|(index, _)| Some(*index) == column);
        found.map(|(_, cell)| cell)
    }
}

impl UnrealReader<'_> {
    /// Whether to read a table with these headings beside that of its names. A game's own table may
    /// share a heading with Unreal's, as a list of prices may have a `BaseValue`.
    pub(super) fn accepts_columns<'c>(
        &mut self,
        kind: Kind,
        mut headings: impl Iterator<Item = &'c Cell>,
    ) -> bool {
        let other = headings.find(|heading| !heading.text.is_empty() && !kind.has_column(heading));
        let is_declared = matches!(self.reading, Reading::Attributes | Reading::Tags);
        let Some(Cell { text, span }) = other.filter(|_| !is_declared) else {
            return true;
        };
        let (noun, word) = match kind {
            Kind::Tags => ("tag", "tags"),
            _ => ("attribute", "attributes"),
        };
        let cause = format!("Unreal's {noun} tables have no column `{text}`");
        let declare = how_to_declare(self.source.stem(), word);
        let is_needed = self.reading == Reading::DespiteOtherColumns;
        let why = if is_needed {
            format!(
                "{cause}, and this one is read only because the content does not load without it; {declare}"
            )
        } else {
            format!(
                "{cause}, so this table is skipped; to read it as {word}, {declare}, or to keep it quietly, `kind = \"ignored\"`"
            )
        };
        self.warn(span, why);
        self.file.has_other_columns = !is_needed;
        is_needed
    }

    pub(super) fn table(&mut self, table: &Table) {
        // A column of notes, such as a patch number, says nothing about the decimal mark.
        let is_read = |column: usize| {
            let heading = table.columns.get(column);
            table.kind != Kind::Attributes || heading.is_some_and(Cell::heads_attribute_values)
        };
        let cells = table.rows.iter().flat_map(|row| &row.cells);
        let cells = cells
            .filter(|(column, _)| is_read(*column))
            .map(|(_, cell)| cell)
            .chain(&table.columns);
        let mark = DecimalMark::of(cells.map(|cell| &*cell.text), table.usual_mark);
        match table.kind {
            Kind::Tags => self.tag_rows(table),
            Kind::Attributes => self.attribute_rows(table, mark),
            Kind::Curves | Kind::Constants => self.curve_rows(table, mark),
        }
    }

    fn column(&mut self, table: &Table, heading: &str) -> Option<usize> {
        let mut columns = (0..)
            .zip(&table.columns)
            .filter(|(_, cell)| cell.is(heading));
        let (first, _) = columns.next()?;
        if let Some((_, second)) = columns.next() {
            self.fail::<()>(&second.span, format!("two columns are headed `{heading}`"));
        }
        Some(first)
    }

    fn tag_rows(&mut self, table: &Table) {
        let [tag, comment] = ["Tag", "DevComment"].map(|heading| self.column(table, heading));
        for row in &table.rows {
            let comment = row.cell(comment).map_or("", |cell| &cell.text);
            match row.cell(tag) {
                Some(tag) if tag.text.starts_with('(') => {
                    self.fail::<()>(&tag.span, "expected a tag's name alone, such as `A.B`");
                }
                Some(tag) => self.add_tag(&tag.text, comment, &tag.span),
                None => self.warn(&row.name.span, "this row has no `Tag`, and is skipped"),
            }
        }
    }

    fn attribute_rows(&mut self, table: &Table, mark: Option<DecimalMark>) {
        let columns = ATTRIBUTE_COLUMNS.map(|name| self.column(table, name));
        for heading in table
            .columns
            .iter()
            .filter(|it| !it.heads_attribute_values())
        {
            if matches!(heading.text.to_lowercase().get(..3), Some("min" | "max")) {
                let why = "this column is skipped; bounds are headed `MinValue` and `MaxValue`";
                self.warn(&heading.span, why);
            }
        }
        self.file.attributes = self.named_rows(table, |reader, row| {
            let [base, min, max] = columns.map(|column| row.cell(column));
            let Some(base) = base else {
                return reader.fail(&row.name.span, "this row has no `BaseValue`");
            };
            Some(AttributeRow {
                base: reader.number(base, mark)?,
                min: min.and_then(|cell| reader.number(cell, mark)),
                max: max.and_then(|cell| reader.number(cell, mark)),
            })
        });
    }

    fn curve_rows(&mut self, table: &Table, mark: Option<DecimalMark>) {
        let level = |cell: &Cell| match number::parse(&cell.text, mark) {
            _ if table.kind == Kind::Constants => Some(0.0),
            _ if cell.text.is_empty() => None,
            Ok(level) => Some(level),
            Err(why) => self.fail(
                &cell.span,
                format!("a curve table's column is headed by its level, and {why}"),
            ),
        };
        let levels: Vec<_> = table.columns.iter().map(level).collect();
        self.file.curves = self.named_rows(table, |reader, row| {
            let key = |(column, cell): &(usize, Cell)| {
                Some([(*levels.get(*column)?)?, reader.number(cell, mark)?])
            };
            let mut keys: Vec<_> = row.cells.iter().filter_map(key).collect();
            keys.sort_by(|a, b| a[0].total_cmp(&b[0]));
            keys.dedup();
            match keys.array_windows().find(|[a, b]| a[0] == b[0]) {
                Some([[level, _], _]) => reader.fail(
                    &row.name.span,
                    format!("this row has two values at level {level}"),
                ),
                None => Some(keys),
            }
        });
    }

    fn number(&mut self, cell: &Cell, mark: Option<DecimalMark>) -> Option<f64> {
        number::parse(&cell.text, mark).map_or_else(|why| self.fail(&cell.span, why), Some)
    }

    /// Reads each row that has values. A name may come again only with the same.
    fn named_rows<T: Clone + PartialEq>(
        &mut self,
        table: &Table,
        mut read: impl FnMut(&mut Self, &Row) -> Option<T>,
    ) -> Vec<Named<T>> {
        let (mut rows, mut places) = (Vec::<Named<T>>::new(), HashMap::new());
        for row in &table.rows {
            let Some(value) = self.check_row(table, row).and_then(|()| read(self, row)) else {
                continue;
            };
            let Cell { text: name, span } = row.name.clone();
            match places.entry(name.to_lowercase()) {
                Entry::Vacant(place) => {
                    place.insert(rows.len());
                    rows.push(Named { name, span, value });
                }
                Entry::Occupied(place) if rows[*place.get()].value == value => {}
                Entry::Occupied(_) => {
                    let why =
                        format!("an earlier row is also named `{name}`, and has other values");
                    self.fail::<()>(&span, why);
                }
            }
        }
        rows
    }

    fn check_row(&mut self, table: &Table, Row { name, cells }: &Row) -> Option<()> {
        let headed = |column: usize| {
            table
                .columns
                .get(column)
                .is_some_and(|cell| !cell.text.is_empty())
        };
        if cells.is_empty() {
            self.warn(&name.span, "this row has no values, and is skipped");
            None
        } else if name.text.is_empty() {
            self.fail(&cells[0].1.span, "this row has values but no name")
        } else if name.heads_names() {
            self.fail(&name.span, SECOND_HEADER)
        } else if let Some((_, cell)) = cells.iter().find(|(column, _)| !headed(*column)) {
            let why = "this cell has no heading above it; a name or number with a comma in it needs quotes";
            self.fail(&cell.span, why)
        } else {
            self.name(&name.text, &name.span).map(drop)
        }
    }
}
