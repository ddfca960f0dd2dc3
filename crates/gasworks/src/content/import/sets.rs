//! Attribute sets made of rows, for an archetype whose `sets` name a table or a group of rows.
//!
//! Nothing marks a curve as an attribute's, so a row becomes one only when it is asked for.

use std::collections::{BTreeMap, BTreeSet};

use super::{find, has_key};
use crate::content::Problem;
use crate::content::document::Document;
use crate::content::node::{Entry, Location, Value};
use crate::content::problem::Problems;

/// What a row takes in memory for each set that it is in, beside its names.
const MEMBER_FOOTPRINT: usize = 200;

pub(super) struct Row<'i> {
    pub table: &'i str,
    pub name: &'i str,
    pub at: Location,
    pub start: Start<'i>,
}

/// What a row gives an actor.
#[derive(PartialEq)]
pub(super) enum Start<'i> {
    /// An attribute, and its base.
    Base(&'i str, f64),
    /// The name of a curve of the base by level.
    Curve(String),
}

pub(super) fn add(
    rows: &[Row],
    document: &mut Document,
    problems: &mut Problems,
) -> Result<(), Problem> {
    let mut by_name: Vec<_> = rows
        .iter()
        .flat_map(|row| {
            [
                (row.name.into(), row),
                (format!("{}.{}", row.table, row.name), row),
            ]
        })
        .collect();
    by_name.sort_by(|a, b| a.0.cmp(&b.0));
    let mut undeclared = BTreeMap::new();
    for (group, at) in undefined_sets(document) {
        let members = members(&group, &by_name, document.section("attributes"));
        let footprint = members
            .iter()
            .map(|(name, row)| MEMBER_FOOTPRINT + name.len() + row.name.len());
        let spent = document.budget.spend(footprint.sum());
        spent.map_err(|refusal| document.too_large(at, refusal))?;
        if !members.is_empty() {
            let bases = bases(&members, &mut undeclared, document, problems);
            let attributes = Entry::new("attributes", at, Value::Table(bases));
            let set = Entry::new(&group, at, Value::Table(vec![attributes]));
            document.section_mut("attribute_sets").push(set);
        }
    }
    let declare = |(name, at)| Entry::new(name, at, Value::Table(Vec::new()));
    document
        .section_mut("attributes")
        .extend(undeclared.into_iter().map(declare));
    Ok(())
}

fn undefined_sets(document: &Document) -> BTreeMap<String, Location> {
    let lists = |section, key| {
        document
            .section(section)
            .iter()
            .filter_map(move |definition: &Entry| {
                let keys = definition.node.as_table()?;
                Some(keys[find(keys, key)?].node.items())
            })
    };
    lists("archetypes", "sets")
        .chain(lists("attribute_sets", "extends"))
        .flatten()
        .filter_map(|node| Some((node.as_text()?.to_owned(), node.at)))
        .filter(|(name, _)| {
            !name.is_empty() && find(document.section("attribute_sets"), name).is_none()
        })
        .collect()
}

/// The rows `Group.Health`, `Group.Set.Health` and `GroupHealth`, each with its attribute.
fn members<'r>(
    group: &str,
    by_name: &'r [(String, &'r Row<'r>)],
    declared: &[Entry],
) -> Vec<(&'r str, &'r Row<'r>)> {
    let first = by_name.partition_point(|(name, _)| name.as_str() < group);
    let rests: Vec<_> = by_name[first..]
        .iter()
        .map_while(|(name, row)| Some((name.strip_prefix(group)?, *row)))
        .filter_map(|(rest, row)| {
            let joined = rest.starts_with(char::is_uppercase) && !rest.contains('.');
            Some((rest.strip_prefix('.').or(joined.then_some(rest))?, row))
        })
        .collect();
    let mut uses: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    rests
        .iter()
        .for_each(|&(rest, row)| _ = uses.entry(last_part(rest)).or_default().insert(row.name));
    let attribute = |(rest, row): (&'r str, &'r Row<'r>)| match row.start {
        Start::Base(attribute, _) => (attribute, row),
        _ if find(declared, rest).is_some() || uses[last_part(rest)].len() > 1 => (rest, row),
        _ => (last_part(rest), row),
    };
    rests.into_iter().map(attribute).collect()
}

/// A derived attribute takes no starting value, so its row is passed over.
fn bases<'r>(
    members: &[(&'r str, &'r Row)],
    undeclared: &mut BTreeMap<&'r str, Location>,
    document: &Document,
    problems: &mut Problems,
) -> Vec<Entry> {
    let (declared, mut firsts) = (document.section("attributes"), BTreeMap::new());
    for &(attribute, row) in members {
        match find(declared, attribute) {
            Some(place) if has_key(&declared[place].node, "formula") => continue,
            Some(_) => {}
            None => _ = undeclared.insert(attribute, row.at),
        }
        let first: &Row = firsts.entry(attribute).or_insert(row);
        if first.start != row.start {
            let (table, name) = (first.table, first.name);
            let why = format!(
                "this row and `{name}` in `{table}` both give one set its `{attribute}`; name one table or group under `sets`"
            );
            problems.add_at(&document.sources, row.at, why);
        }
    }
    let base = |(attribute, row): (&str, &Row)| match &row.start {
        Start::Base(_, base) => Entry::new(attribute, row.at, Value::Number(*base)),
        Start::Curve(curve) => {
            Entry::new(attribute, row.at, Value::Text(format!("`{curve}`(level)")))
        }
    };
    firsts.into_iter().map(base).collect()
}

pub(super) fn last_part(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, last)| last)
}
