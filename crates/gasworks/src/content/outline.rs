//! An ability's steps as they were written, by which a save tells whether they have changed since.

use serde_json::Value as Json;

use super::Catalogue;
use super::node::{Node, Value};
use crate::Kind;
use crate::formula::same_but_for_names;

/// What steps can name.
const KINDS: [Kind; 10] = [
    Kind::Tag,
    Kind::Attribute,
    Kind::Curve,
    Kind::Effect,
    Kind::Ability,
    Kind::Input,
    Kind::Archetype,
    Kind::Item,
    Kind::Projectile,
    Kind::Zone,
];

/// The steps as compact JSON. Saves hold this text, so its form must never change.
#[derive(Debug, Default)]
pub(crate) struct Outline(String);

impl Outline {
    pub(super) fn of_steps(ability: &Node) -> Self {
        let mut entries = ability.as_table().into_iter().flatten();
        let steps = entries.find(|entry| entry.key == "steps");
        Self::of_list(steps.map(|steps| &steps.node))
    }

    pub(super) fn of_list(steps: Option<&Node>) -> Self {
        Self(steps.map_or(Json::Null, to_json).to_string())
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// Whether `old` says the same, once its names have been redirected.
    pub fn matches(&self, old: &str, names: &Catalogue) -> bool {
        let parse = |text| serde_json::from_str::<Json>(text).ok();
        old == self.0
            || parse(old)
                .zip(parse(&self.0))
                .is_some_and(|(old, new)| same(&old, &new, names))
    }
}

fn to_json(node: &Node) -> Json {
    match &node.value {
        Value::Text(text) => text.as_str().into(),
        Value::Number(number) => (*number).into(),
        Value::Flag(flag) => (*flag).into(),
        // Content may write a list of one as the item alone. But one arm of two steps is not two arms.
        Value::List(items) if items.len() == 1 => match to_json(&items[0]) {
            list @ Json::Array(_) => Json::Array(vec![list]),
            item => item,
        },
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Table(entries) => entries
            .iter()
            .map(|entry| (entry.key.as_str(), to_json(&entry.node)))
            .collect(),
    }
}

fn same(old: &Json, new: &Json, names: &Catalogue) -> bool {
    let same_name = |old: &str, new: &str| {
        let redirected = |kind| {
            names
                .index(kind, old)
                .is_some_and(|index| names.index(kind, new) == Some(index))
        };
        old == new || KINDS.into_iter().any(redirected)
    };
    match (old, new) {
        (Json::String(old), Json::String(new)) => {
            same_name(old, new) || same_but_for_names(old, new, same_name)
        }
        (Json::Array(old), Json::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| same(old, new, names))
        }
        (Json::Object(old), Json::Object(new)) => {
            let kept = |(key, value): (&String, &Json)| {
                old.iter()
                    .any(|(old_key, old)| same_name(old_key, key) && same(old, value, names))
            };
            old.len() == new.len() && new.iter().all(kept)
        }
        _ => old == new,
    }
}
