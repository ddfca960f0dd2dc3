//! Estimates the memory that content takes, as a tree of nodes and once it is compiled.

use super::node::{Entry, Node, Value};
use crate::ability::AbilityDef;
use crate::ability::step::Step;
use crate::actor::archetype::{AbilityGrant, ArchetypeDef};
use crate::attribute::AttributeDef;
use crate::effect::EffectDef;
use crate::formula::{Capture, Expr, Formula};
use crate::memory::grown_capacity;

/// What the allocator takes at least.
const ALLOCATION: usize = 32;
/// A name's places in the catalogue, beside its text.
const NAME: usize = 250;
/// A word of a formula, or a name in a list: its part of the expression, and the note that it is used.
const WORD: usize = 160;
/// A table in a list, such as a modifier or an actor in a map.
const LISTED_TABLE: usize = 250;
/// A definition of the smaller kinds.
const DEFINITION: usize = 700;

/// What these entries of a file have allocated.
pub(super) fn of_entries(entries: &[Entry]) -> usize {
    let entry = |entry: &Entry| size_of::<Entry>() + of_text(&entry.key) + of_node(&entry.node);
    entries.iter().map(entry).sum()
}

/// What gathering the files' definitions into sections and sorting them allocates for a while.
pub(super) fn of_merging(files: &[Vec<Entry>]) -> usize {
    let sections = files
        .iter()
        .flatten()
        .filter_map(|section| section.node.as_table());
    let definition = |entry: &Entry| 2 * size_of::<Entry>() + 2 * of_text(&entry.key);
    sections.flatten().map(definition).sum()
}

pub(super) fn of_node(node: &Node) -> usize {
    match &node.value {
        Value::Text(text) => of_text(text),
        Value::List(items) => {
            items.capacity() * size_of::<Node>() + items.iter().map(of_node).sum::<usize>()
        }
        Value::Table(entries) => of_entries(entries),
        Value::Number(_) | Value::Flag(_) => 0,
    }
}

fn of_text(text: &str) -> usize {
    text.len().max(ALLOCATION)
}

/// What compiling a section will allocate, apart from what its definitions take from one another.
pub(super) fn of_section(section: &str, entries: &[Entry]) -> usize {
    let definition = match section {
        "tags" => {
            return entries
                .iter()
                .map(|tag| of_tag(&tag.key))
                .fold(0, usize::saturating_add);
        }
        // It is only searched for names.
        "game" => return of_entries(entries) / 2,
        "effects" => size_of::<EffectDef>(),
        // An ability's cost becomes an effect.
        "abilities" => size_of::<AbilityDef>() + size_of::<EffectDef>(),
        "attributes" => size_of::<AttributeDef>(),
        "archetypes" | "attribute_sets" => 3 * size_of::<ArchetypeDef>(),
        "curves" | "redirects" => 0,
        _ => DEFINITION,
    };
    let entry = |entry: &Entry| {
        definition + NAME + 2 * entry.key.len() + of_compiled(&entry.key, &entry.node)
    };
    entries.iter().map(entry).fold(0, usize::saturating_add)
}

/// A tag, with the parents that it implies.
pub(crate) fn of_tag(name: &str) -> usize {
    let levels = name.split('.').count();
    levels.saturating_mul(NAME / 2 + name.len() / 2) + NAME
}

fn of_compiled(key: &str, node: &Node) -> usize {
    match &node.value {
        Value::Text(_) if key == "description" => 0,
        Value::Text(text) => {
            let is_break = |letter: char| !(letter.is_alphanumeric() || "._".contains(letter));
            let words = text.split(is_break).filter(|word| !word.is_empty());
            words.count() * WORD + text.matches('-').count() * size_of::<Expr>()
        }
        Value::List(items) => {
            let item = match (key, items.first().map(|first| &first.value)) {
                ("steps" | "then" | "else" | "parallel" | "race", _) => size_of::<Step>(),
                ("abilities" | "grants_abilities", _) => size_of::<AbilityGrant>(),
                ("attributes", _) => size_of::<Formula>(),
                (_, Some(Value::Number(_))) => return 0,
                (_, Some(Value::Table(_))) => LISTED_TABLE,
                _ => ALLOCATION,
            };
            let inner = items.iter().map(|item| of_compiled(key, item));
            inner.fold(
                grown_capacity(items.len()).saturating_mul(item),
                usize::saturating_add,
            )
        }
        Value::Table(entries) => {
            let member = if key == "attributes" {
                3 * size_of::<Formula>()
            } else {
                0
            };
            let inner = entries
                .iter()
                .map(|entry| member + of_compiled(&entry.key, &entry.node));
            inner.fold(0, usize::saturating_add)
        }
        Value::Number(_) | Value::Flag(_) => 0,
    }
}

/// What a copy of a formula allocates.
pub(super) fn of_formula(formula: &Formula) -> usize {
    let captures = formula.reads.captures.len();
    let lists = captures.min(1) * ALLOCATION + captures * 2 * size_of::<Capture>();
    operands(&formula.expr) * (size_of::<Expr>() + ALLOCATION / 4) + lists
}

fn operands(expr: &Expr) -> usize {
    let parts: &[Expr] = match expr {
        Expr::Curve(_, only) | Expr::Unary(_, only) => std::slice::from_ref(only),
        Expr::Binary(_, parts) => &**parts,
        Expr::Ternary(_, parts) | Expr::If(parts) => &**parts,
        Expr::Calculation(_, parts) => parts,
        _ => &[],
    };
    parts.len() + parts.iter().map(operands).sum::<usize>()
}
