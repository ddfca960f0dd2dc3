//! Reads the merged tree into definitions, and goes on after a mistake so as to report them all.

mod abilities;
mod archetypes;
mod attributes;
mod bags;
mod bodies;
mod bonuses;
mod effects;
mod executions;
mod fields;
mod formulas;
mod graph;
mod items;
mod levels;
mod lint;
mod loot;
mod maps;
mod minds;
mod modes;
mod movement;
mod names;
mod platforms;
mod project;
mod scripts;
mod spawnables;
mod steps;
mod tags;
mod talents;
mod usage;
mod values;

use std::cell::RefCell;
use std::sync::Arc;

use fields::Fields;
pub(super) use names::{MAX_REDIRECTS_IN_A_ROW, is_reserved};

use super::document::Document;
use super::node::{Entry, Location, Node};
use super::problem::Problems;
use super::{ContentErrors, Definitions, Flaw, LevelFiles, Problem, UnknownName, link};
use crate::formula::Dialect;
use crate::id::ById;
use crate::level::Physics;
use crate::memory::MemoryBudget;
use crate::{Cause, ContentId};

/// Something that content can say.
trait FromNode: Sized {
    /// `None` means that a problem has been reported.
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self>;
}

/// The names of a game's own code, sorted, and its physics.
pub(super) struct NativeNames {
    pub calculations: Vec<String>,
    pub executions: Vec<String>,
    pub steps: Vec<String>,
    pub hooks: Vec<String>,
    pub movement_modes: Vec<String>,
    pub physics: Option<Arc<dyn Physics>>,
}

pub(super) struct ContentReader<'a> {
    document: &'a Document,
    natives: &'a NativeNames,
    level_files: &'a LevelFiles,
    problems: Problems,
    /// Filled section by section, so that a later one can check against an earlier one.
    content: Definitions,
    current: Current<'a>,
    /// In the order of their ids. They are read after the abilities.
    scripts: Vec<scripts::Script>,
    notes: lint::Notes,
    warnings: Problems,
    mentions: RefCell<Vec<usage::Mention>>,
    reports_unused: bool,
    budget: MemoryBudget,
}

/// What is known of the definition being read.
#[derive(Default)]
struct Current<'a> {
    name: &'a str,
    thing: Option<usage::Thing>,
    dialect: Dialect,
    /// The cause of its last roll.
    roll: Cause,
    locals: Vec<String>,
    program: steps::Program,
}

impl<'a> ContentReader<'a> {
    pub fn new(
        document: &'a Document,
        natives: &'a NativeNames,
        level_files: &'a LevelFiles,
        problems: Problems,
    ) -> Self {
        let (content, current) = (Definitions::default(), Current::default());
        Self {
            document,
            natives,
            level_files,
            problems,
            content,
            current,
            scripts: Vec::new(),
            notes: lint::Notes::default(),
            warnings: Problems::default(),
            mentions: RefCell::default(),
            reports_unused: false,
            budget: document.budget,
        }
    }

    pub fn reporting_unused(self, reports_unused: bool) -> Self {
        Self {
            reports_unused,
            ..self
        }
    }

    pub fn read_all(mut self) -> Result<Definitions, ContentErrors> {
        if self.declare_names().is_none() {
            self.problems.check()?;
        }
        self.content.curves = self.definitions("curves", Dialect::Actor);
        self.content.attributes = self.definitions("attributes", Dialect::Actor);
        self.content.executions = self.definitions("executions", Dialect::Execution);
        self.content.effects = self.definitions("effects", Dialect::Effect);
        self.content.projectiles = self.definitions("projectiles", Dialect::Ability);
        self.content.zones = self.definitions("zones", Dialect::Actor);
        self.content.items = self.definitions("items", Dialect::Actor);
        self.check_slots();
        self.declare_drop_zone();
        self.content.affixes = self.definitions("affixes", Dialect::Ability);
        self.content.sets = self.definitions("item_sets", Dialect::Actor);
        self.content.skills = self.definitions("skills", Dialect::Actor);
        self.check_prerequisites();
        self.content.loot = self.definitions("loot", Dialect::Ability);
        self.check_nesting();
        self.content.abilities = self.definitions("abilities", Dialect::Ability);
        self.read_scripts();
        self.read_archetypes();
        self.content.catalogue.project = self.project();
        self.content.maps = self.definitions("maps", Dialect::Actor);
        self.read_modes();
        for cycle in link::rank_attributes(&mut self.content) {
            let names = cycle
                .iter()
                .map(|&attribute| self.content.name(attribute).into())
                .collect();
            self.report(
                self.document.section("attributes")[usize::from(cycle[0].0)].at,
                Flaw::Cycle(names),
            );
        }
        self.problems.check()?;
        if let Err(refusal) = link::link(&mut self.content, &mut self.budget) {
            let why = format!("{refusal}: each effect captures what all that it leads to reads");
            return Err(Problem::about("content", why.into()).into());
        }
        Ok(self.finish())
    }

    fn finish(mut self) -> Definitions {
        self.warn_of_idle_keys();
        self.warn_of_unknown_placeholders();
        if self.reports_unused {
            self.warn_of_unused();
        }
        let (document, mut warnings) = (self.document, std::mem::take(&mut self.warnings));
        for warning in document.warnings.listed() {
            warnings.add(|| warning.clone());
        }
        let hash = levels::with_levels(document.hash(), &self.content.maps.0);
        let catalogue = &mut self.content.catalogue;
        catalogue.warnings = warnings.take_sorted();
        catalogue.hash = hash;
        catalogue.tables = document.shelf.tables().clone();
        catalogue.game = document
            .section("game")
            .iter()
            .map(|entry| (entry.key.clone(), document.source_for_game(entry.at)))
            .collect();
        self.content
    }

    /// A definition that cannot be read leaves a blank, so that the ids after it still fit.
    fn definitions<Id, T: FromNode + Default>(
        &mut self,
        section: &str,
        dialect: Dialect,
    ) -> ById<Id, T> {
        let entries = self.document.section(section);
        let read = |entry: &'a Entry| {
            self.begin(section, entry, dialect);
            self.read(&entry.node).unwrap_or_default()
        };
        entries.iter().map(read).collect()
    }

    fn begin(&mut self, section: &str, entry: &'a Entry, dialect: Dialect) {
        let roll = Cause::named(section).then(Cause::named(&entry.key).to_bits());
        let kind = names::SECTIONS.iter().find(|(known, _)| *known == section);
        let index = |kind| self.content.catalogue.index(kind, &entry.key);
        self.current = Current {
            name: &entry.key,
            thing: kind.and_then(|&(_, kind)| Some((kind, index(kind)?))),
            dialect,
            roll,
            ..Current::default()
        };
    }

    fn read<T: FromNode>(&mut self, node: &Node) -> Option<T> {
        T::from_node(node, self)
    }

    fn report(&mut self, at: Location, flaw: impl Into<Flaw>) {
        self.problems.add_at(&self.document.sources, at, flaw);
    }

    fn warn(&mut self, at: Location, flaw: impl Into<Flaw>) {
        self.warnings.add_at(&self.document.sources, at, flaw);
    }

    fn fail<T>(&mut self, at: Location, flaw: impl Into<Flaw>) -> Option<T> {
        self.report(at, flaw);
        None
    }

    fn wrong_type<T>(&mut self, node: &Node, expected: &'static str) -> Option<T> {
        self.fail(
            node.at,
            Flaw::WrongType {
                expected,
                found: node.type_name(),
            },
        )
    }

    fn text<'n>(&mut self, node: &'n Node, expected: &'static str) -> Option<&'n str> {
        node.as_text().or_else(|| self.wrong_type(node, expected))
    }

    fn entries<'n>(&mut self, node: &'n Node) -> Option<&'n [Entry]> {
        node.as_table().or_else(|| self.wrong_type(node, "a table"))
    }

    /// The search for the nearest name is slow, and is left out once nobody would see its result.
    fn find<Id: ContentId>(&self, name: &str) -> Result<Id, Flaw> {
        let catalogue = &self.content.catalogue;
        let known = || {
            catalogue
                .names(Id::KIND)
                .take_while(|_| !self.problems.is_full())
        };
        catalogue
            .get(name)
            .map(|id| self.mention(id))
            .ok_or_else(|| UnknownName::new(Id::KIND, name, known()).into())
    }

    fn find_at<Id: ContentId>(&mut self, name: &str, at: Location) -> Option<Id> {
        self.find(name).map_err(|flaw| self.report(at, flaw)).ok()
    }

    /// The index of a game's own code among `known`.
    fn native(&mut self, node: &Node, known: &[String]) -> Option<usize> {
        let name = self.text(node, "a name")?;
        known
            .iter()
            .position(|known| known == name)
            .or_else(|| match known {
                [] => self.fail(
                    node.at,
                    format!(
                        "`{name}` is neither registered by the game nor declared under `[native]`"
                    ),
                ),
                _ => self.fail(
                    node.at,
                    Flaw::unknown_word(
                        "native name",
                        name,
                        &known.iter().map(String::as_str).collect::<Vec<_>>(),
                    ),
                ),
            })
    }
}
