//! Every field and word that a save can have is in some sample, so that none can change unnoticed.
//!
//! The reader tells what they are: given nonsense, it lists what it takes in that place.

use std::collections::{BTreeMap, BTreeSet};

use gasworks::save::Save;
use serde_json::{Value, json};

use crate::samples::{JSON, RARE};
use crate::samples_v2;

type Names = BTreeSet<String>;

#[derive(Default)]
struct Coverage {
    /// By place, without indices. Empty where the reader takes any key or text.
    offers: BTreeMap<String, [Names; 2]>,
    /// For each struct's fields and each enum's variants, those that some sample has.
    seen: BTreeMap<Names, Names>,
}

/// What the reader offers in place of `value`, if it calls that an unknown `what`.
fn offered(sample: &Value, place: &str, value: Value, what: &str) -> Names {
    let mut sample = sample.clone();
    *sample.pointer_mut(place).unwrap() = value;
    let error = Save::from_bytes(sample.to_string().as_bytes()).err();
    let message = error.map(|it| it.to_string()).unwrap_or_default();
    let offer = message.split_once(&format!("unknown {what} `?`"));
    let names = offer
        .iter()
        .flat_map(|it| it.1.split('`').skip(1).step_by(2));
    names.map(String::from).collect()
}

impl Coverage {
    fn walk(&mut self, sample: &Value, place: &str) {
        match sample.pointer(place).unwrap() {
            Value::Array(items) => {
                (0..items.len()).for_each(|index| self.walk(sample, &format!("{place}/{index}")));
            }
            Value::Object(fields) => {
                // These would hide the fields of what they can hold.
                let is_empty = |it: &Value| [json!(null), json!([]), json!({})].contains(it);
                for key in fields.keys().filter(|&key| !is_empty(&fields[key])) {
                    self.note(sample, place, key);
                    self.walk(sample, &format!("{place}/{key}"));
                }
            }
            Value::String(word) => self.note(sample, place, word),
            _ => {}
        }
    }

    fn note(&mut self, sample: &Value, place: &str, name: &str) {
        let kind = place.replace(char::is_numeric, "");
        let offers = self.offers.entry(kind).or_insert_with(|| {
            let field = json!({ "?": 0, "format": "gasworks-save", "version": 1 });
            [
                offered(sample, place, field, "field"),
                offered(sample, place, json!("?"), "variant"),
            ]
        });
        for offer in offers.iter().filter(|offer| offer.contains(name)) {
            self.seen
                .entry(offer.clone())
                .or_default()
                .insert(name.into());
        }
    }
}

#[test]
fn every_field_and_variant_is_in_a_sample() {
    let mut coverage = Coverage::default();
    for bytes in [
        RARE,
        JSON,
        samples_v2::RARE,
        samples_v2::WORLD,
        samples_v2::PAWN,
        samples_v2::GUARDED,
        samples_v2::BETWEEN,
        samples_v2::PAWNS,
        samples_v2::WEAPONS,
        samples_v2::ITEMS,
    ] {
        coverage.walk(&serde_json::from_slice(bytes).unwrap(), "");
    }
    let lacking: Vec<_> = coverage
        .seen
        .iter()
        .filter(|(all, seen)| all != seen)
        .map(|(all, seen)| format!("{:?} of {all:?}", all - seen))
        .collect();
    assert!(lacking.is_empty(), "add a sample with {lacking:#?}");
    assert!(
        coverage.seen.len() >= 49,
        "version 2 has 49 structs and enums"
    );
}
