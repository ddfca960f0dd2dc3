//! All the files as one tree.

use std::collections::{BTreeMap, BTreeSet};

use super::concession::Attempt;
use super::import::{self, Import, Tables};
use super::keys::file::{FileKey, NativeKey};
use super::node::{Entry, Location, Node, Value, hash_entries, hash_text};
use super::patch::Patches;
use super::problem::Problems;
use super::source::{Format, Origin, Source};
use super::table::{Desk, Shelf, expand_template};
use super::{ContentErrors, ContentHash, Flaw, Problem, footprint};
use crate::grammar::{Key, Table};
use crate::memory::MemoryBudget;
use crate::{Kind, MemoryError};

const FORMAT: u32 = 1;

/// Says, of a file or a definition, that it is in use even if no content names it.
pub(crate) const USED_BY_GAME: &str = "used_by_game";

/// The sections that the lists of `[native]` become.
pub(crate) const NATIVE_SECTIONS: [&str; 5] = [
    "native.calculations",
    "native.executions",
    "native.steps",
    "native.hooks",
    "native.movement_modes",
];

pub(crate) struct Document {
    pub sources: Vec<Source>,
    /// The definitions of each section, sorted by name.
    sections: BTreeMap<&'static str, Vec<Entry>>,
    /// The longer names of imported rows, each with the name that it stands for.
    pub aliases: Vec<(Kind, String, String)>,
    pub warnings: Problems,
    /// They are no part of the content, but what they name is in use.
    pub scenarios: Vec<Node>,
    files_used_by_game: BTreeSet<u32>,
    /// What `[tables]` says. It is no section, since only what the tables give counts for the hash.
    pub tables: Tables,
    pub shelf: Shelf,
    templates: Vec<Entry>,
    patches: Patches,
    /// Those of Unreal's files that have been read.
    imported: BTreeSet<u32>,
    /// Compiling goes on to spend from it.
    pub budget: MemoryBudget,
}

impl Document {
    /// Fails if a file cannot be parsed, since every name that it defines would be reported too.
    /// After a mistake in one of Unreal's files, the TOML is still checked for all but unknown names.
    pub(super) fn merge(
        sources: Vec<Source>,
        budget: MemoryBudget,
        attempt: &mut Attempt,
        problems: &mut Problems,
    ) -> Result<Self, ContentErrors> {
        let mut document = Self {
            sources,
            sections: BTreeMap::new(),
            aliases: Vec::new(),
            warnings: Problems::default(),
            scenarios: Vec::new(),
            files_used_by_game: BTreeSet::new(),
            tables: Tables::default(),
            shelf: Shelf::default(),
            templates: Vec::new(),
            patches: Patches::default(),
            imported: BTreeSet::new(),
            budget,
        };
        let mut files = Vec::new();
        let sources = (0..).zip(&document.sources);
        for (file, source) in sources.filter(|(_, source)| source.format == Format::Toml) {
            match source.parse(file) {
                Ok(entries) => {
                    let recorded = document.budget.record(footprint::of_entries(&entries));
                    recorded.map_err(|refusal| Problem::about(&source.name, refusal.into()))?;
                    files.push(entries);
                }
                Err(problem) if matches!(problem.flaw(), Flaw::Memory(_)) => {
                    return Err(problem.into());
                }
                Err(problem) => problems.add(|| problem),
            }
        }
        files
            .iter()
            .flatten()
            .filter(|entry| entry.key == FileKey::Format.name())
            .for_each(|entry| document.check_format(&entry.node, problems));
        let lacks_files = !problems.listed().is_empty();
        let declared = files
            .iter()
            .flatten()
            .filter(|entry| entry.key == FileKey::Tables.name());
        document.tables = Tables::read(declared, &document.sources, problems);
        let templates = files
            .iter()
            .flatten()
            .filter(|it| it.key == FileKey::Templates.name());
        let templates = templates.filter_map(|it| it.node.as_table()).flatten();
        let templated: Vec<_> = templates.map(|it| it.key.as_str()).collect();
        let mut imports = Import::read_all(&mut document, &templated, attempt, problems)?;
        if lacks_files {
            problems.check()?;
        } else if !problems.listed().is_empty() {
            imports.clear();
            problems.hold_back_unknown_names();
        }
        if let Some(last) = files.iter().flatten().last() {
            let allowed = MemoryBudget::allows(footprint::of_merging(&files));
            allowed.map_err(|refusal| document.too_large(last.at, refusal))?;
        }
        files
            .into_iter()
            .flatten()
            .for_each(|entry| document.add(entry, problems));
        document.fill_templates(problems);
        document.sort(problems);
        if !imports.is_empty() {
            document.imported = imports.iter().map(|import| import.file).collect();
            import::add(&imports, &mut document, problems)?;
            document.sort(problems);
        }
        drop(imports);
        document.patch_and_read_tables(problems);
        document.make_room_to_compile()?;
        Ok(document)
    }

    fn fill_templates(&mut self, problems: &mut Problems) {
        let (first_row, reported) = (self.sources.len() as u32, problems.count());
        let desk = &mut Desk {
            sources: &mut self.sources,
            budget: &mut self.budget,
            problems,
        };
        // That a declared table is missing has been reported.
        let is_there = |name: &str, shelf: &Shelf| shelf.split(name) == Some((name, ""));
        for (name, at) in self.tables.of_rows() {
            if is_there(name, &self.shelf) {
                self.shelf.open(name, at, desk);
            }
        }
        self.patches.apply_to_tables(&mut self.shelf, desk);
        for template in std::mem::take(&mut self.templates) {
            let table = self.shelf.open(&template.key, template.at, desk).cloned();
            self.shelf.label_cells(desk.sources);
            for (section, entry) in table
                .iter()
                .flat_map(|it| expand_template(&template, it, desk))
            {
                self.sections.entry(section).or_default().push(entry);
            }
        }
        if problems.count() > reported {
            problems.hold_back_unknown_names();
        }
        // Like an imported table, a spreadsheet holds far more than content names.
        self.files_used_by_game
            .extend(first_row..self.sources.len() as u32);
    }

    fn patch_and_read_tables(&mut self, problems: &mut Problems) {
        let desk = &mut Desk {
            sources: &mut self.sources,
            budget: &mut self.budget,
            problems,
        };
        self.patches.apply(&mut self.sections, desk);
        let has_formulas = |name: &str| name != FileKey::Game.name();
        let sections = self.sections.iter().filter(|(name, _)| has_formulas(name));
        let definitions = sections.flat_map(|(_, entries)| entries);
        let aliases = self.aliases.iter().map(|(_, alias, _)| alias.as_str());
        let curves = self.shelf.read_by_formulas(definitions, aliases, desk);
        if !curves.is_empty() {
            self.section_mut("curves").extend(curves);
            self.sort(problems);
        }
        for warning in self.shelf.warnings(&self.sources) {
            self.warnings.add(|| warning);
        }
    }

    /// The text from which a game reads its own table at this place.
    pub fn source_for_game(&self, at: Location) -> Source {
        let patched = self.patches.rewritten.get(&at.file);
        patched.unwrap_or(&self.sources[at.file as usize]).clone()
    }

    /// Refuses the content as a whole, at the section that takes most.
    fn make_room_to_compile(&mut self) -> Result<(), Problem> {
        let needs = self.sections.iter().filter_map(|(name, entries)| {
            Some((footprint::of_section(name, entries), entries.last()?.at))
        });
        let needs: Vec<_> = needs.collect();
        let Some(&(_, largest)) = needs.iter().max_by_key(|(bytes, _)| bytes) else {
            return Ok(());
        };
        let total = needs
            .iter()
            .map(|&(bytes, _)| bytes)
            .fold(0, usize::saturating_add);
        let spent = self.budget.spend(total);
        spent.map_err(|refusal| self.too_large(largest, refusal))
    }

    /// A refusal of the file that holds this place.
    pub fn too_large(&self, at: Location, refusal: MemoryError) -> Problem {
        Problem::about(&self.sources[at.file as usize].name, refusal.into())
    }

    pub fn into_content_sources(self) -> Vec<Source> {
        let is_content = |(file, source): &(u32, Source)| {
            let is_read = self.imported.contains(file) || self.shelf.holds(*file);
            is_read || source.format == Format::Toml && matches!(source.origin, Origin::File)
        };
        let sources = (0..).zip(self.sources).filter(is_content);
        sources.map(|(_, source)| source).collect()
    }

    pub fn section(&self, name: &str) -> &[Entry] {
        self.sections.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn section_mut(&mut self, name: &'static str) -> &mut Vec<Entry> {
        self.sections.entry(name).or_default()
    }

    pub fn warn(&mut self, at: Location, flaw: impl Into<Flaw>) {
        self.warnings.add_at(&self.sources, at, flaw);
    }

    /// Whether the file of this place says so of all that it defines.
    pub fn is_used_by_game(&self, at: Location) -> bool {
        self.files_used_by_game.contains(&at.file)
    }

    /// The tables in which any word may be a name for other programs to look up.
    pub fn free_tables(&self) -> impl Iterator<Item = &Node> {
        let entries = ["game", "maps", "modes"]
            .into_iter()
            .flat_map(|name| self.section(name));
        entries.map(|entry| &entry.node).chain(&self.scenarios)
    }

    pub fn hash(&self) -> ContentHash {
        let mut hasher = blake3::Hasher::new();
        for (name, entries) in self
            .sections
            .iter()
            .filter(|(_, entries)| !entries.is_empty())
        {
            hash_text(&mut hasher, name);
            hash_entries(&mut hasher, entries);
        }
        self.shelf.hash_into(&mut hasher);
        ContentHash(hasher.finalize().into())
    }

    fn check_format(&self, node: &Node, problems: &mut Problems) {
        let flaw = match node.value {
            Value::Number(format) if format == f64::from(FORMAT) => return,
            Value::Number(format) if format > f64::from(FORMAT) && format.fract() == 0.0 => {
                Flaw::NewerFormat(format as u32)
            }
            _ => format!("write `format = {FORMAT}`").into(),
        };
        problems.add_at(&self.sources, node.at, flaw);
    }

    fn add(&mut self, Entry { key, at, node }: Entry, problems: &mut Problems) {
        let found = node.type_name();
        let known = FileKey::ALL.iter().find(|known| known.name() == key);
        match (known, node.value) {
            (None, _) => problems.add_at(
                &self.sources,
                at,
                Flaw::unknown_word("section", &key, &FileKey::names()),
            ),
            (Some(FileKey::Format | FileKey::Tables), _)
            | (Some(FileKey::UsedByGame), Value::Flag(false)) => {}
            (Some(FileKey::Scenario), value) => self.scenarios.push(Node { value, at }),
            (Some(FileKey::UsedByGame), Value::Flag(true)) => {
                _ = self.files_used_by_game.insert(at.file)
            }
            (Some(FileKey::UsedByGame), _) => {
                problems.add_at(&self.sources, at, format!("write `{USED_BY_GAME} = true`"))
            }
            (Some(FileKey::Native), Value::Table(lists)) => {
                self.add_natives(Table::new(&lists, at), problems)
            }
            (Some(FileKey::Templates), Value::Table(templates)) => self.templates.extend(templates),
            (Some(FileKey::Patch), Value::Table(changes)) => {
                let (sources, budget) = (&mut self.sources, &mut self.budget);
                self.patches.add(
                    changes,
                    &mut Desk {
                        sources,
                        budget,
                        problems,
                    },
                );
            }
            (Some(section), Value::Table(entries)) => {
                self.section_mut(section.name()).extend(entries)
            }
            _ => problems.add_at(
                &self.sources,
                at,
                Flaw::WrongType {
                    expected: "a table of names",
                    found,
                },
            ),
        }
    }

    fn add_natives(&mut self, mut lists: Table<[Entry]>, problems: &mut Problems) {
        let [calculations, executions, steps, hooks, movement_modes] = NATIVE_SECTIONS;
        for &key in NativeKey::ALL {
            let section = match key {
                NativeKey::Calculations => calculations,
                NativeKey::Executions => executions,
                NativeKey::Steps => steps,
                NativeKey::Hooks => hooks,
                NativeKey::MovementModes => movement_modes,
            };
            if let Some(list) = lists.value(key) {
                self.add_native_names(section, list, problems);
            }
        }
        for (name, at) in lists.unasked() {
            problems.add_at(&self.sources, at, lists.unknown(name));
        }
    }

    fn add_native_names(&mut self, section: &'static str, list: &Node, problems: &mut Problems) {
        for node in list.items() {
            match node.as_text() {
                Some(name) => self.section_mut(section).push(Entry {
                    key: name.into(),
                    at: node.at,
                    node: node.clone(),
                }),
                None => problems.add_at(
                    &self.sources,
                    node.at,
                    Flaw::WrongType {
                        expected: "a name",
                        found: node.type_name(),
                    },
                ),
            }
        }
    }

    /// Keeps the first definition of each name. Any number of files may declare one native name.
    fn sort(&mut self, problems: &mut Problems) {
        for (section, entries) in &mut self.sections {
            let name = |entry: &Entry| {
                if matches!(*section, "tags" | "redirects") {
                    entry.key.to_lowercase()
                } else {
                    entry.key.clone()
                }
            };
            entries.sort_by_cached_key(name);
            entries.dedup_by(|second, first| {
                let same = name(first) == name(second);
                if same && !NATIVE_SECTIONS.contains(section) {
                    let source = &self.sources[first.at.file as usize];
                    let line = if problems.is_full() {
                        0
                    } else {
                        source.line_at(first.at.span().start)
                    };
                    problems.add_at(
                        &self.sources,
                        second.at,
                        Flaw::Duplicate {
                            name: second.key.clone(),
                            other: format!("{}:{line}", source.name),
                        },
                    );
                }
                same
            });
        }
    }
}
