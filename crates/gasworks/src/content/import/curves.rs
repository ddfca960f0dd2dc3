//! Imported curves.

use std::collections::BTreeMap;

use super::sets::{Row, Start};
use super::{Import, fill, find, has_key};
use crate::Kind;
use crate::content::document::Document;
use crate::content::node::{Entry, Location, Node, Value};

/// A curve is named after its row, and answers to `Table.Row` too. Where tables disagree about a row,
/// as those of two character classes do, only the longer names exist.
pub(super) fn add<'i>(imports: &'i [Import], document: &mut Document) -> Vec<Row<'i>> {
    let mut by_name: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for import in imports {
        for curve in &import.data.curves {
            by_name
                .entry(&curve.name)
                .or_default()
                .push((import, curve));
        }
    }
    let (mut rows, mut added) = (Vec::new(), Vec::new());
    for (name, mut versions) in by_name {
        // A table may be there as both CSV and JSON.
        versions.dedup_by(|a, b| a.0.name == b.0.name && a.1.value == b.1.value);
        let agreed = versions
            .iter()
            .all(|(_, curve)| curve.value == versions[0].1.value);
        for (index, (import, curve)) in versions.into_iter().enumerate() {
            let (at, long) = (import.at(&curve.span), format!("{}.{name}", import.name));
            let id = if agreed { name.into() } else { long.clone() };
            if index == 0 || !agreed {
                added.extend(define(&id, keys(&curve.value, at), document));
            }
            document.aliases.push((Kind::Curve, long, id.clone()));
            rows.push(Row {
                table: &import.name,
                name,
                at,
                start: Start::Curve(id),
            });
        }
    }
    document.section_mut("curves").extend(added);
    rows
}

/// A TOML curve without keys takes the row's, so that it can choose the interpolation.
fn define(name: &str, keys: Entry, document: &mut Document) -> Option<Entry> {
    let section = document.section_mut("curves");
    match find(section, name).filter(|&place| !has_key(&section[place].node, "keys")) {
        Some(place) => {
            fill(&mut section[place].node, vec![keys]);
            None
        }
        None => Some(Entry::new(name, keys.at, Value::Table(vec![keys]))),
    }
}

fn keys(keys: &[[f64; 2]], at: Location) -> Entry {
    let node = |value| Node { value, at };
    let key = |key: &[f64; 2]| {
        node(Value::List(
            key.map(|part| node(Value::Number(part))).into(),
        ))
    };
    Entry::new("keys", at, Value::List(keys.iter().map(key).collect()))
}
