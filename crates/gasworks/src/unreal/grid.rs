//! A table with a game's own columns, as rows of text.

use super::number::{DecimalMark, is_numeral};
use super::table::{Cell, Row};
use super::{json, sheet};
use crate::Problem;
use crate::content::source::{Format, Source};

pub(crate) struct Grid {
    /// What heads the column of the rows' names.
    pub name_heading: String,
    /// By number. That of the names is blank.
    pub columns: Vec<Cell>,
    pub rows: Vec<Row>,
    pub mark: Option<DecimalMark>,
}

impl Grid {
    pub fn read(source: &Source) -> Result<Self, Problem> {
        let mut grid = match source.format {
            Format::Json => json::grid(source)?,
            _ => sheet::grid(source)?,
        };
        // JSON and workbooks hold numbers as such, whatever the language.
        if source.format == Format::Json || source.is_sheet() {
            grid.mark = Some(DecimalMark::Point);
        } else {
            let cells = grid.rows.iter().flat_map(|row| &row.cells);
            let numbers = cells.map(|(_, cell)| cell.text.trim_end_matches('%').trim_end());
            grid.mark = DecimalMark::of(numbers, grid.mark);
        }
        grid.name_rows_by_level();
        Ok(grid)
    }

    /// A first column of numbers does not name the rows if another is headed `Level`.
    fn name_rows_by_level(&mut self) {
        let heading = Cell {
            text: self.name_heading.clone(),
            span: 0..0,
        };
        let is_named = heading.text.is_empty()
            || heading.heads_names()
            || heading.is("Id")
            || heading.is("Level");
        let Some(levels) = self.columns.iter().position(|it| it.is("Level")) else {
            return;
        };
        if is_named || !self.rows.iter().all(|row| is_numeral(&row.name.text)) {
            return;
        }
        self.name_heading = std::mem::replace(&mut self.columns[levels].text, heading.text);
        for row in &mut self.rows {
            match row.cells.iter_mut().find(|(column, _)| *column == levels) {
                Some((_, level)) => std::mem::swap(level, &mut row.name),
                None => row.name.text.clear(),
            }
        }
    }
}
