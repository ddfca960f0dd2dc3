//! Each key and word that the schema knows is in a file that never changes, so none can go unnoticed.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::gasworks;
use crate::schema::{SCHEMA, alternatives, keys_of, strings};

const CONTENT: &[&str] = &[
    include_str!("../../../gasworks/tests/content/v1/content.toml"),
    include_str!("../../../gasworks/tests/content/v1/through_walls.toml"),
    include_str!("../../../gasworks/tests/content/v1/hidden_from.toml"),
    include_str!("../../../gasworks/tests/content/v1/between_actors.toml"),
    include_str!("../../../gasworks/tests/content/v1/pawns.toml"),
    include_str!("../../../gasworks/tests/content/v1/weapons.toml"),
    include_str!("../../../gasworks/tests/content/v1/items.toml"),
    include_str!("../../../gasworks/tests/content/v1/item_notes.toml"),
    include_str!("../../../gasworks/tests/files/tables/weapons.toml"),
    include_str!("../v1/level.toml"),
    include_str!("../../../gasworks/tests/files/declared/ignored.toml"),
    include_str!("../../../gasworks/tests/files/declared/tables.toml"),
];
const SCENARIOS: [&str; 5] = [
    include_str!("../v1/measures.toml"),
    include_str!("../v1/scenario.toml"),
    include_str!("../v1/online.toml"),
    include_str!("../v1/level.toml"),
    include_str!("../v1/between_actors.toml"),
];

/// A key or word, after all of those that can stand in its place.
type Names = BTreeSet<(BTreeSet<String>, String)>;

fn choices(shape: &Value) -> BTreeSet<String> {
    keys_of(shape)
        .into_iter()
        .chain(strings(&shape["enum"]))
        .collect()
}

fn inside(shape: &'static Value, key: &str) -> &'static Value {
    shape["properties"]
        .get(key)
        .unwrap_or(&shape["additionalProperties"])
}

fn known(shape: &'static Value, names: &mut Names) {
    for shape in alternatives(shape) {
        let choices = choices(shape);
        for name in &choices {
            if names.insert((choices.clone(), name.clone())) && name != "scenario" {
                known(&shape["properties"][name], names);
            }
        }
        // Lists hold themselves only by way of a table, which stops the descent above.
        for inner in [&shape["items"], &shape["additionalProperties"]] {
            if inner.is_object() {
                known(inner, names);
            }
        }
    }
}

fn used(value: &Value, shape: &'static Value, names: &mut Names) {
    for shape in alternatives(shape) {
        let choices = choices(shape);
        match value {
            Value::String(word) => _ = names.insert((choices, word.clone())),
            Value::Array(items) if shape["type"] == "array" => {
                items
                    .iter()
                    .for_each(|item| used(item, &shape["items"], names));
            }
            Value::Object(map) if strings(&shape["required"]).all(|key| map.contains_key(&key)) => {
                for (key, value) in map {
                    names.insert((choices.clone(), key.clone()));
                    used(value, inside(shape, key), names);
                }
            }
            _ => {}
        }
    }
}

/// What is known from `shape` down, and what `files` use.
fn compare(shape: &'static Value, files: &[&str]) -> [Names; 2] {
    let [mut all, mut seen] = [Names::new(), Names::new()];
    known(shape, &mut all);
    for file in files {
        used(&toml::from_str(file).unwrap(), &SCHEMA, &mut seen);
    }
    assert!(all.len() > 300);
    [all, seen]
}

#[test]
fn frozen_content_has_each_key_in_each_kind_of_table() {
    let [all, seen] = compare(&SCHEMA, CONTENT);
    let lacking = all.difference(&seen).filter(|(_, name)| name != "scenario");
    let lacking: Vec<_> = lacking.collect();
    assert!(lacking.is_empty(), "add a frozen file with {lacking:?}");
}

/// Commands share their options, so once will do for each.
#[test]
fn frozen_scenarios_have_each_key_and_still_pass() {
    let [all, seen] = compare(&SCHEMA["properties"]["scenario"], &SCENARIOS)
        .map(|names| BTreeSet::from_iter(names.into_iter().map(|(_, name)| name)));
    let lacking = &all - &seen;
    assert!(lacking.is_empty(), "add a frozen file with {lacking:?}");
    for file in ["scenario", "online", "between_actors", "level", "measures"] {
        for options in ["", "--rtt 150"] {
            let arguments = format!("simulate tests/v1/{file}.toml {options}");
            gasworks(env!("CARGO_MANIFEST_DIR"), &arguments).exits(0);
        }
    }
}
