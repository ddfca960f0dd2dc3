//! Warns of keys that load, but can never have an effect.
//!
//! These checks run once all content is read without a mistake. They judge the definitions, and
//! use the nodes that those were read from to say where.

mod abilities;
mod actors;
mod attributes;
mod effects;
mod filters;
mod lookups;
mod need;
mod readings;
mod routes;
mod runs;
mod spawnables;
mod specs;
mod steps;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::ContentReader;
use super::scripts::Script;
use super::usage::{Thing, thing};
use crate::ability::AbilityDef;
use crate::ability::step::StepKind;
use crate::content::document::{Document, USED_BY_GAME};
use crate::content::node::{Entry, Location, Node, Value};
use crate::content::problem::Problems;
use crate::content::{Definitions, Flaw};
use crate::id::ById;
use crate::{AbilityId, AttributeId, ContentId};
use readings::Reading;

/// What the checks need that the definitions do not keep.
#[derive(Default)]
pub(super) struct Notes {
    /// The attributes that something takes from.
    pub spent: BTreeSet<AttributeId>,
    /// For each ability, where each of its steps is written.
    pub steps: Vec<Vec<Location>>,
    readings: Vec<Reading>,
}

struct Lint<'a> {
    content: &'a Definitions,
    document: &'a Document,
    notes: &'a Notes,
    /// With the scripts.
    abilities: Vec<Ability<'a>>,
    scripts: &'a [Script],
    /// What says `used_by_game`, or is named in one of the game's own tables.
    used_by_game: HashSet<Thing>,
    warnings: RefCell<Problems>,
}

/// An ability, with the nodes that it was read from.
struct Ability<'a> {
    id: AbilityId,
    def: &'a AbilityDef,
    node: &'a Node,
    steps: Vec<Step<'a>>,
}

struct Step<'a> {
    index: usize,
    kind: &'a StepKind,
    node: &'a Node,
    /// Only the steps with an index below this can have run before it.
    horizon: usize,
}

impl ContentReader<'_> {
    pub(super) fn warn_of_idle_keys(&mut self) {
        let (document, content) = (self.document, &self.content);
        let mut used_by_game = self.defined_where(|entry| self.is_used_by_game(entry));
        used_by_game.extend(self.named_in(document.section("game").iter().map(|it| &it.node)));
        let scripts = self
            .scripts
            .iter()
            .map(|it| (it.id, &content.abilities[it.id], &it.steps));
        let abilities = written(document, "abilities", &content.abilities)
            .chain(scripts)
            .zip(&self.notes.steps)
            .map(|((id, def, node), places)| Ability::new(id, def, node, places));
        let lint = Lint {
            content,
            document,
            notes: &self.notes,
            abilities: abilities.collect(),
            scripts: &self.scripts,
            used_by_game,
            warnings: RefCell::new(std::mem::take(&mut self.warnings)),
        };
        lint.check_attributes();
        lint.check_effects();
        lint.check_abilities();
        lint.check_steps();
        lint.check_filters();
        lint.check_runs();
        lint.check_specs();
        lint.check_spawnables();
        lint.check_lookups();
        lint.check_actors();
        for mode in document.section("modes") {
            lint.check_mode(mode, self.is_used_by_game(mode));
        }
        self.warnings = lint.warnings.into_inner();
    }
}

impl<'a> Lint<'a> {
    fn warn(&self, at: Location, flaw: impl Into<Flaw>) {
        let mut warnings = self.warnings.borrow_mut();
        warnings.add_at(&self.document.sources, at, flaw);
    }

    /// Warns of `key`, if `table` has it. `why` continues a sentence that starts with the key.
    fn doubt(&self, table: &Node, key: &str, why: &str) {
        if let Some(entry) = entry(table, key) {
            self.warn(entry.at, format!("`{key}` {why}"));
        }
    }

    /// As [`doubt`](Self::doubt), for a key that waits for something which more content could bring.
    fn doubt_unmet(&self, table: &Node, key: &str, why: &str) {
        if let Some(entry) = entry(table, key) {
            self.warn(entry.at, Flaw::Unreached(format!("`{key}` {why}")));
        }
    }

    fn is_used_by_game(&self, id: impl ContentId) -> bool {
        self.used_by_game.contains(&thing(id))
    }

    fn all_steps(&self) -> impl Iterator<Item = &Step<'a>> {
        self.abilities.iter().flat_map(|ability| &ability.steps)
    }
}

impl<'a> Ability<'a> {
    fn new(id: AbilityId, def: &'a AbilityDef, node: &'a Node, places: &[Location]) -> Self {
        let mut nodes = HashMap::new();
        index_nodes(node, &mut nodes);
        // Inside a loop, or among lists that run together, a later step can run before an earlier.
        let mut unordered_until = 0;
        let steps = def.program.iter().zip(places).enumerate();
        let steps = steps.map(|(index, (step, at))| {
            let last = usize::from(step.last.0);
            if last > index && !matches!(step.kind, StepKind::Branch { .. }) {
                unordered_until = unordered_until.max(last + 1);
            }
            Step {
                index,
                kind: &step.kind,
                node: nodes[&at.span()],
                horizon: index.max(unordered_until),
            }
        });
        Self {
            id,
            def,
            node,
            steps: steps.collect(),
        }
    }
}

/// Every node that could be a step, by its place.
fn index_nodes<'a>(node: &'a Node, nodes: &mut HashMap<Range<usize>, &'a Node>) {
    match &node.value {
        Value::List(items) => return items.iter().for_each(|item| index_nodes(item, nodes)),
        Value::Table(entries) => entries.iter().for_each(|it| index_nodes(&it.node, nodes)),
        _ => {}
    }
    nodes.insert(node.at.span(), node);
}

/// The definitions of a section, each with the node that it was read from.
fn written<'a, Id: ContentId, T>(
    document: &'a Document,
    section: &str,
    definitions: &'a ById<Id, T>,
) -> impl Iterator<Item = (Id, &'a T, &'a Node)> + use<'a, Id, T> {
    let entries = document.section(section);
    definitions
        .iter()
        .zip(entries)
        .map(|((id, def), entry)| (id, def, &entry.node))
}

fn entry<'a>(table: &'a Node, key: &str) -> Option<&'a Entry> {
    table.as_table()?.iter().find(|entry| entry.key == key)
}

/// The items of the list under `key`, if there is one.
fn items<'a>(table: &'a Node, key: &str) -> &'a [Node] {
    entry(table, key).map_or(&[], |entry| entry.node.items())
}

/// Ends a warning that the game's code could prove wrong.
fn unless_the_game(does: &str, marked: &str) -> String {
    format!("if the game's code {does}, give the {marked} `{USED_BY_GAME} = true`")
}
