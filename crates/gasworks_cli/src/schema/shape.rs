//! The few shapes that the schema is made of.

use serde_json::{Map, Value, json};

/// A name, what it holds and its description. A name that ends in `!` is needed.
pub(super) type Keys = Vec<(&'static str, Value, &'static str)>;

macro_rules! keys {
    ($($name:literal: $shape:expr, $about:literal;)*) => {
        vec![$(($name, $shape, $about)),*]
    };
}

pub(super) fn table(keys: Keys) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (name, mut shape, about) in keys {
        required.extend(name.strip_suffix('!'));
        shape["description"] = json!(about);
        properties.insert(name.trim_end_matches('!').into(), shape);
    }
    let mut table =
        json!({ "type": "object", "properties": properties, "additionalProperties": false });
    if !required.is_empty() {
        table["required"] = json!(required);
    }
    table
}

/// A table that has exactly one of `choices`, beside its other keys.
pub(super) fn table_with_one_of(choices: Keys, others: Keys) -> Value {
    let needs: Value = choices
        .iter()
        .map(|(name, ..)| json!({ "required": [name] }))
        .collect();
    let mut table = table([choices, others].concat());
    table["oneOf"] = needs;
    table
}

pub(super) fn definition(keys: Keys) -> Value {
    let common = keys! {
        "description": text(), "For the reader.";
        "used_by_game": flag(), "The game's code uses this, so `gasworks check` does not call it unused.";
    };
    table([keys, common].concat())
}

/// A table whose keys are the designer's own names.
pub(super) fn named(each: Value) -> Value {
    json!({ "type": "object", "additionalProperties": each })
}

/// One item without brackets will do.
pub(super) fn list(item: Value) -> Value {
    either([json!({ "type": "array", "items": item }), item])
}

pub(super) fn either(shapes: impl IntoIterator<Item = Value>) -> Value {
    json!({ "anyOf": Value::from_iter(shapes) })
}

/// Inside `allOf`, since draft 7 ignores a description that stands beside a reference.
pub(super) fn shared(name: &str) -> Value {
    json!({ "allOf": [{ "$ref": format!("#/definitions/{name}") }] })
}

pub(super) fn words(words: &[&str]) -> Value {
    json!({ "type": "string", "enum": words })
}

pub(super) fn numbers(least: usize, most: usize) -> Value {
    json!({ "type": "array", "items": number(), "minItems": least, "maxItems": most })
}

pub(super) fn whole(least: u64, most: u64) -> Value {
    json!({ "type": "integer", "minimum": least, "maximum": most })
}

pub(super) fn count() -> Value {
    whole(1, u16::MAX.into())
}

pub(super) fn team() -> Value {
    whole(0, u8::MAX.into())
}

pub(super) fn number() -> Value {
    json!({ "type": "number" })
}

pub(super) fn not_negative() -> Value {
    json!({ "type": "number", "minimum": 0 })
}

pub(super) fn flag() -> Value {
    json!({ "type": "boolean" })
}

pub(super) fn text() -> Value {
    json!({ "type": "string" })
}

pub(super) fn names() -> Value {
    list(text())
}

pub(super) fn formula() -> Value {
    shared("formula")
}

pub(super) fn vector() -> Value {
    numbers(3, 3)
}

pub(super) fn anything() -> Value {
    json!({})
}
