//! Imported project settings.

use std::collections::BTreeMap;

use super::{Import, fill, find};
use crate::content::document::Document;
use crate::content::node::{Entry, Value};
use crate::unreal::{Named, Setting, Settings, short_name};

pub(super) fn add(imports: &[Import], document: &mut Document) {
    let written = document.section("project").to_vec();
    let mut added = first_of_each(imports.iter().flat_map(singles), document, &written);
    added.extend(modes(
        "map_prefixes",
        |settings| &settings.map_prefixes,
        imports,
        document,
    ));
    added.extend(modes(
        "mode_aliases",
        |settings| &settings.class_aliases,
        imports,
        document,
    ));
    document.section_mut("project").extend(added);
}

fn singles(import: &Import) -> impl Iterator<Item = Entry> {
    let settings = &import.data.settings;
    let name = |key, setting: &Option<Setting<String>>| {
        let Setting { value, span } = setting.as_ref()?;
        Some(Entry::new(
            key,
            import.at(span),
            Value::Text(short_name(value).into()),
        ))
    };
    let count = |key, setting: &Option<Setting<u32>>| {
        let Setting { value, span } = setting.as_ref()?;
        Some(Entry::new(
            key,
            import.at(span),
            Value::Number((*value).into()),
        ))
    };
    let entries = [
        name("default_map", &settings.default_map),
        name("server_default_map", &settings.server_default_map),
        name("default_mode", &settings.default_game_mode),
        name("server_default_mode", &settings.server_default_game_mode),
        name("online_subsystem", &settings.online_subsystem),
        // No server is meant to be for nobody, so 0 leaves the default.
        count(
            "max_players",
            &settings.max_players.clone().filter(|it| it.value > 0),
        ),
        count("max_spectators", &settings.max_spectators),
    ];
    entries.into_iter().flatten()
}

/// Adds to the TOML's table of that key, or else returns a new one.
fn modes(
    key: &str,
    list: fn(&Settings) -> &Vec<Named<String>>,
    imports: &[Import],
    document: &mut Document,
) -> Option<Entry> {
    let imported = imports.iter().flat_map(|import| {
        list(&import.data.settings).iter().map(|mode| {
            let name = Value::Text(short_name(&mode.value).into());
            Entry::new(&mode.name, import.at(&mode.span), name)
        })
    });
    let place = find(document.section("project"), key);
    let written = place.and_then(|place| document.section("project")[place].node.as_table());
    let written = written.unwrap_or_default().to_vec();
    let added = first_of_each(imported, document, &written);
    let mut table = Entry::new(key, added.first()?.at, Value::Table(Vec::new()));
    match place {
        Some(place) => fill(&mut document.section_mut("project")[place].node, added),
        None => fill(&mut table.node, added),
    }
    place.is_none().then_some(table)
}

/// The first of each key that is not `written` in TOML, whatever its case. Others that differ are warned of.
fn first_of_each(
    entries: impl Iterator<Item = Entry>,
    document: &mut Document,
    written: &[Entry],
) -> Vec<Entry> {
    let written = written.iter().map(|entry| (entry.key.to_lowercase(), None));
    let mut firsts: BTreeMap<_, Option<Entry>> = written.collect();
    for entry in entries {
        let first = firsts
            .entry(entry.key.to_lowercase())
            .or_insert_with(|| Some(entry.clone()));
        if let Some(first) = first
            .as_ref()
            .filter(|first| !same(&first.node.value, &entry.node.value))
        {
            let (key, file) = (&entry.key, &document.sources[first.at.file as usize].name);
            document.warn(entry.at, format!("{file} has another value for `{key}`, so this is skipped; set it under `[project]` to choose"));
        }
    }
    firsts.into_values().flatten().collect()
}

fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a == b,
        (Value::Text(a), Value::Text(b)) => a == b,
        _ => false,
    }
}
