//! The game's own tables. One is part of the content once something names it, and only then.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{CellError, DataTable};
use crate::content::node::{Entry, Location, Node, Value, hash_entries, hash_text};
use crate::content::problem::Problems;
use crate::content::source::{Origin, Source};
use crate::content::{Flaw, Problem, footprint};
use crate::formula::names_in;
use crate::grammar::path::after;
use crate::memory::MemoryBudget;
use crate::unreal::grid::Grid;

#[derive(Default)]
pub(crate) struct Shelf {
    /// By name: the sources that are none of Unreal's tables.
    closed: BTreeMap<String, Vec<u32>>,
    /// By source: what to say of each, unless it is opened.
    if_unread: Vec<(u32, Problem)>,
    /// Those that a formula seems to name, though with no cell that they have. They only give hints.
    glanced_at: BTreeMap<String, Result<DataTable, Problem>>,
    open: BTreeMap<String, Arc<DataTable>>,
}

/// What reading a table needs of the document.
pub(crate) struct Desk<'a> {
    pub sources: &'a mut Vec<Source>,
    pub budget: &'a mut MemoryBudget,
    pub problems: &'a mut Problems,
}

impl Desk<'_> {
    pub fn report(&mut self, at: Location, flaw: impl Into<Flaw>) {
        self.problems.add_at(self.sources, at, flaw);
    }
}

impl Shelf {
    pub fn put(
        &mut self,
        file: u32,
        source: &Source,
        if_unread: impl IntoIterator<Item = Problem>,
    ) {
        self.closed
            .entry(source.stem().into())
            .or_default()
            .push(file);
        self.if_unread
            .extend(if_unread.into_iter().map(|it| (file, it)));
    }

    pub fn tables(&self) -> &BTreeMap<String, Arc<DataTable>> {
        &self.open
    }

    pub fn holds(&self, file: u32) -> bool {
        self.open.values().any(|table| table.file == file)
    }

    /// Those of the tables that are read, and one for each that is not. A workbook has one, unless a sheet of it is read.
    pub fn warnings<'s>(&'s self, sources: &'s [Source]) -> impl Iterator<Item = Problem> + 's {
        let workbook = |file: u32| sources[file as usize].workbook();
        let mut settled: BTreeSet<_> = self
            .open
            .values()
            .filter_map(|it| workbook(it.file))
            .collect();
        let unread = self.if_unread.iter().filter(|(file, _)| !self.holds(*file));
        let unread =
            unread.filter(move |(file, _)| workbook(*file).is_none_or(|it| settled.insert(it)));
        let of_read = self.open.values().flat_map(|table| table.warnings());
        unread.map(|(_, warning)| warning).chain(of_read).cloned()
    }

    /// The table that a path such as `Weapons.Sword` starts with, and the rest of it.
    pub fn split<'p>(&self, path: &'p str) -> Option<(&'p str, &'p str)> {
        let ends = path.match_indices('.').map(|(dot, _)| dot);
        let mut names = ends.chain([path.len()]).rev().map(|end| &path[..end]);
        let name = names.find(|&name| self.closed.contains_key(name))?;
        Some((name, after(path, name)?))
    }

    pub fn unknown(&self, name: &str) -> Flaw {
        let known: Vec<_> = self.closed.keys().map(String::as_str).collect();
        Flaw::unknown_word("table", name, &known)
    }

    /// Makes a table part of the content. `at` is what names it.
    pub fn open(
        &mut self,
        name: &str,
        at: Location,
        desk: &mut Desk,
    ) -> Option<&mut Arc<DataTable>> {
        if !self.open.contains_key(name) {
            let table = match self.closed.get(name).map(Vec::as_slice) {
                Some(&[file]) => read(
                    &desk.sources[file as usize],
                    file,
                    desk.budget,
                    desk.problems,
                ),
                Some(&[one, other, ..]) => {
                    let [one, other] = [one, other].map(|it| &desk.sources[it as usize].name);
                    desk.report(
                        at,
                        format!("two tables are called `{name}`: {one} and {other}"),
                    );
                    return None;
                }
                _ => {
                    desk.report(at, self.unknown(name));
                    return None;
                }
            };
            let table = table
                .map_err(|problem| desk.problems.add(|| problem))
                .ok()?;
            self.open.insert(name.into(), Arc::new(table));
        }
        self.open.get_mut(name)
    }

    /// Lets a mistake in any cell name its row and column. Patches must have been applied.
    pub fn label_cells(&self, sources: &mut [Source]) {
        for table in self.open.values() {
            sources[table.file as usize].origin = Origin::Table(table.clone());
        }
    }

    /// Opens the tables that the formulas in these definitions read, and gives the curves that they call.
    pub fn read_by_formulas<'e>(
        &mut self,
        definitions: impl Iterator<Item = &'e Entry> + Clone,
        aliases: impl Iterator<Item = &'e str>,
        desk: &mut Desk,
    ) -> Vec<Entry> {
        let mut paths = BTreeMap::new();
        for entry in definitions.clone().take_while(|_| !self.closed.is_empty()) {
            self.find_paths(&entry.node, &mut paths);
        }
        // What content defines under a name wins over a cell.
        for name in definitions.map(|it| it.key.as_str()).chain(aliases) {
            paths.remove(name);
        }
        let mut curves = Vec::new();
        for (path, at) in paths {
            let Some((name, rest)) = self.split(&path) else {
                continue;
            };
            let Some(table) = self.glance_at(name, desk) else {
                continue;
            };
            let is_cell = table
                .row_of(rest)
                .is_ok_and(|(_, it)| table.column_of(it).is_ok());
            let is_curve = !is_cell && table.column_of(rest).is_ok() && table.has_levels();
            if !(is_cell || is_curve) {
                continue;
            }
            let table = self.open(name, at, desk).cloned();
            self.label_cells(desk.sources);
            if let Some(table) = table.filter(|_| is_curve) {
                curves.extend(table.curve(&path, rest, at, desk));
            }
        }
        curves
    }

    fn find_paths(&self, node: &Node, paths: &mut BTreeMap<String, Location>) {
        match &node.value {
            Value::Text(text) if text.contains('.') => {
                for path in names_in(text).filter(|it| self.split(it).is_some()) {
                    paths.entry(path).or_insert(node.at);
                }
            }
            Value::List(items) => items.iter().for_each(|it| self.find_paths(it, paths)),
            Value::Table(entries) => entries
                .iter()
                .for_each(|it| self.find_paths(&it.node, paths)),
            _ => {}
        }
    }

    fn glance_at(&mut self, name: &str, desk: &mut Desk) -> Option<&DataTable> {
        if let Some(table) = self.open.get(name) {
            return Some(table);
        }
        let file = *self.closed.get(name)?.first()?;
        let unheard = &mut Problems::default();
        let glance = || {
            read(
                &desk.sources[file as usize],
                file,
                &mut desk.budget.clone(),
                unheard,
            )
        };
        self.glanced_at
            .entry(name.into())
            .or_insert_with(glance)
            .as_ref()
            .ok()
    }

    /// The number that a formula means by `Weapons.Sword.Damage`. `None` if that starts with no table.
    pub fn number(&self, path: &str) -> Option<Result<f64, CellError>> {
        let (name, rest) = self.split(path).filter(|(_, rest)| !rest.is_empty())?;
        Some(match (self.open.get(name), self.glanced_at.get(name)) {
            (Some(table), _) => table.number(rest),
            (None, Some(Ok(table))) => table.number(rest),
            (None, Some(Err(problem))) => Err(CellError::Path(problem.to_string().into())),
            (None, None) => return None,
        })
    }

    /// The names of the columns that a formula could have meant to call.
    pub fn curves_like(&self, path: &str) -> Vec<String> {
        let name = self.split(path).map_or("", |(name, _)| name);
        let glanced_at = self.glanced_at.get(name).and_then(|it| it.as_ref().ok());
        let table = self.open.get(name).map(|it| &**it).or(glanced_at);
        let columns = table
            .filter(|it| it.has_levels())
            .into_iter()
            .flat_map(DataTable::columns);
        columns.map(|column| format!("{name}.{column}")).collect()
    }

    pub fn hash_into(&self, hasher: &mut blake3::Hasher) {
        for (name, table) in &self.open {
            hash_text(hasher, "table");
            hash_text(hasher, name);
            hash_entries(hasher, &table.rows);
        }
    }
}

fn read(
    source: &Source,
    file: u32,
    budget: &mut MemoryBudget,
    problems: &mut Problems,
) -> Result<DataTable, Problem> {
    let refuse = |refusal: crate::MemoryError| Problem::about(&source.name, refusal.into());
    let grid = Grid::read(source)?;
    // Each cell keeps its heading, and a struct may have a member for every few bytes.
    let cells = grid.rows.iter().flat_map(|row| &row.cells);
    let heading = |column: usize| grid.columns.get(column).map_or(0, |it| it.text.len());
    let members = |text: &str| 1 + text.matches(',').count();
    let bytes =
        cells.map(|(column, cell)| heading(*column) + 3 * size_of::<Entry>() * members(&cell.text));
    MemoryBudget::allows(bytes.fold(0, usize::saturating_add)).map_err(refuse)?;
    let table = DataTable::new(source, file, grid, problems);
    budget
        .record(footprint::of_entries(&table.rows))
        .map_err(refuse)?;
    Ok(table)
}

impl DataTable {
    fn has_levels(&self) -> bool {
        self.rows.iter().any(|row| self.level_of(row).is_some())
    }

    /// Its cell under `Level`, or else its name.
    fn level_of(&self, row: &Entry) -> Option<f64> {
        let level = self
            .number_in(row, "Level")
            .unwrap_or_else(|_| row.key.parse().ok());
        level.filter(|it| it.is_finite())
    }

    /// A column as a curve over the rows' levels. Blank cells are left to interpolation.
    fn curve(
        &self,
        name: &str,
        column: &str,
        named_at: Location,
        desk: &mut Desk,
    ) -> Option<Entry> {
        let mut keys = Vec::new();
        for row in &self.rows {
            match (self.level_of(row), self.number_in(row, column)) {
                (_, Ok(None)) => {}
                (Some(level), Ok(Some(value))) => keys.push(([level, value], row.at)),
                (None, Ok(Some(_))) => {
                    desk.report(
                        row.at,
                        format!("`{name}` is used as a curve, so each row needs a level"),
                    );
                }
                (_, Err(CellError::Spoilt(at, why))) => desk.report(at, why),
                (_, Err(CellError::Path(flaw))) => {
                    desk.report(named_at, flaw);
                    return None;
                }
            }
        }
        keys.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        let at = keys.first().map_or(named_at, |&(_, at)| at);
        let key = |(key, at): ([f64; 2], Location)| {
            let number = |part| Node {
                value: Value::Number(part),
                at,
            };
            Node {
                value: Value::List(key.map(number).into()),
                at,
            }
        };
        let keys = Entry::new("keys", at, Value::List(keys.into_iter().map(key).collect()));
        Some(Entry::new(name, at, Value::Table(vec![keys])))
    }
}
