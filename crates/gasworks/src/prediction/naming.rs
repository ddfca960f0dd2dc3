//! Content's names for its ids, and seconds for flicks, in state that is compared field by field.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::to_fields;
use crate::{
    AbilityId, ArchetypeId, AttributeId, Content, ContentId, EffectId, InputId, ItemId,
    ProjectileId, Span, Tag, ZoneId,
};

/// Any of this crate's states as a tree of fields, with content's names for ids and seconds for
/// times. It goes by the fields' names, so a game's own types would be misread.
pub fn named_fields(content: &Content, value: &impl Serialize) -> Value {
    let mut tree = to_fields(value);
    name_all(content, &mut tree);
    tree
}

fn name_all(content: &Content, tree: &mut Value) {
    match tree {
        Value::Array(items) => items.iter_mut().for_each(|it| name_all(content, it)),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| {
            name_all(content, value);
            name_field(content, key, value);
        }),
        _ => {}
    }
}

/// What lies within `value` has its names already.
fn name_field(content: &Content, key: &str, value: &mut Value) {
    match key {
        "ability" => name::<AbilityId>(content, value),
        "archetype" => name::<ArchetypeId>(content, value),
        "attribute" => name::<AttributeId>(content, value),
        "effect" => name::<EffectId>(content, value),
        "input" => name::<InputId>(content, value),
        "item" => name::<ItemId>(content, value),
        "tag" => name::<Tag>(content, value),
        "attributes" => by_name::<AttributeId>(content, value),
        "tags" | "source_tags" | "target_tags" => by_name::<Tag>(content, value),
        "effects" => label(value, &["/spec/effect", "/effect"]),
        "specs" => label(value, &["/effect"]),
        "granted" | "cooldowns" => label(value, &["/ability"]),
        "runs" => {
            // Elsewhere, `held` is a set of buttons.
            elements(value)
                .filter_map(|it| it.get_mut("held"))
                .for_each(in_seconds);
            label(value, &["/ability"]);
        }
        "items" => label(value, &["/item"]),
        "projectiles" => {
            let kinds = elements(value).filter_map(|it| it.get_mut("kind"));
            kinds.for_each(|kind| name::<ProjectileId>(content, kind));
            label(value, &["/kind"]);
        }
        "zones" => {
            let kinds = elements(value).filter_map(|it| it.get_mut("kind"));
            kinds.for_each(|kind| name::<ZoneId>(content, kind));
            label(value, &["/kind"]);
        }
        "due" | "duration" | "length" | "next_tick" | "period" | "since" => in_seconds(value),
        _ if key.ends_with("_at") || key.ends_with("_until") => in_seconds(value),
        _ => {}
    }
}

/// Not rounded, or times that differ would compare as equal.
fn in_seconds(time: &mut Value) {
    // A deadline also has the part of a flick by which it was rounded, in 2⁻³¹ flicks.
    let flicks = time.get("time").unwrap_or(time).as_i64();
    let excess = time["excess"].as_f64().unwrap_or(0.0) / 2f64.powi(31);
    let seconds = |flicks| Span::from_flicks(flicks).as_secs();
    *time = match flicks {
        Some(i64::MAX) => "never".into(),
        Some(flicks) => (seconds(flicks) + excess * seconds(1)).into(),
        None => return,
    };
}

fn name<Id: ContentId + DeserializeOwned>(content: &Content, value: &mut Value) {
    if let Ok(id) = Id::deserialize(&*value)
        && content.defines(id)
    {
        *value = content.name(id).into();
    }
}

fn elements(list: &mut Value) -> impl Iterator<Item = &mut Value> {
    list.as_array_mut().into_iter().flatten()
}

/// Makes a table of a list that is sorted by id: `attributes.Health.base`.
fn by_name<Id: ContentId + DeserializeOwned>(content: &Content, list: &mut Value) {
    let entry = |element: &Value| {
        let (id, rest) = match element {
            Value::Array(pair) => (pair.first()?, pair.get(1)?),
            Value::Object(fields) => (fields.get("id").or(fields.get("tag"))?, element),
            _ => (element, &Value::Bool(true)),
        };
        let mut id = id.clone();
        name::<Id>(content, &mut id);
        Some((id.as_str()?.to_owned(), rest.clone()))
    };
    let table = list
        .as_array()
        .and_then(|it| it.iter().map(entry).collect());
    if let Some(table) = table {
        *list = Value::Object(table);
    }
}

/// Puts its name around each element of a list whose order counts: `effects[0].Slow.stacks`.
fn label(list: &mut Value, names: &[&str]) {
    for element in elements(list) {
        let name = names.iter().find_map(|it| element.pointer(it)?.as_str());
        if let Some(name) = name.map(String::from) {
            *element = json!({ name: element.take() });
        }
    }
}
