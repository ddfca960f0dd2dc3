//! `parameters`: values that a scenario uses as `"$name"`.

use std::collections::{BTreeMap, BTreeSet};

use gasworks::grammar::Key;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::values::{Node, Read, entries, wrong_type};
use crate::scenario::Mistake;
use crate::scenario::keys::{ScenarioKey, SettingKey};

/// A parameter is a name or a number, and is copied for each use.
const MAX_TEXT_BYTES: usize = 256;

/// `[scenario]` and its variant with their parameters put in, or `None` if they have none.
pub(super) fn filled_in<'a>(layers: &[&Node<'a>]) -> Read<Option<Vec<Node<'a>>>> {
    let mut filler = Filler::default();
    for declared in layers
        .iter()
        .filter_map(|it| it.get_ref().get(SettingKey::Parameters.name()))
    {
        let members = declared
            .get_ref()
            .as_table()
            .ok_or_else(|| wrong_type(declared, "a table"))?;
        for (name, value) in members {
            match value.get_ref() {
                DeValue::String(text) if text.len() > MAX_TEXT_BYTES => {
                    let why = format!("a parameter may be {MAX_TEXT_BYTES} bytes long at most");
                    return Err(Mistake::new(value.span(), why));
                }
                DeValue::Array(_) | DeValue::Table(_) | DeValue::Datetime(_) => {
                    return Err(wrong_type(value, "a name, a number, or true or false"));
                }
                _ => {
                    _ = filler
                        .parameters
                        .insert(name.get_ref().to_string(), value.clone())
                }
            }
        }
    }
    if filler.parameters.is_empty() {
        return Ok(None);
    }
    let mut filled = Vec::new();
    for (depth, layer) in layers.iter().enumerate() {
        entries(layer)?;
        let mut table = DeTable::new();
        for (key, value) in layer.get_ref().as_table().into_iter().flatten() {
            let is_read = depth == 0 && *key.get_ref() == ScenarioKey::Variants.name();
            if !is_read && *key.get_ref() != SettingKey::Parameters.name() {
                table.insert(key.clone(), filler.node(value));
            }
        }
        filled.push(Spanned::new(layer.span(), DeValue::Table(table)));
    }
    // Another variant may use a shared one.
    let own = layers
        .last()
        .and_then(|it| it.get_ref().get(SettingKey::Parameters.name()));
    let mut own = own
        .and_then(|it| it.get_ref().as_table())
        .into_iter()
        .flatten();
    match own.find(|(name, _)| !filler.used.contains(&**name.get_ref())) {
        Some((name, _)) => Err(Mistake::new(
            name.span(),
            format!("nothing uses `${}`", name.get_ref()),
        )),
        None => Ok(Some(filled)),
    }
}

#[derive(Default)]
struct Filler<'a> {
    parameters: BTreeMap<String, Node<'a>>,
    used: BTreeSet<String>,
}

impl<'a> Filler<'a> {
    fn node(&mut self, node: &Node<'a>) -> Node<'a> {
        let value = match node.get_ref() {
            DeValue::String(text) => match text.strip_prefix('$').and_then(|name| self.value(name))
            {
                Some(value) => value,
                None => DeValue::String(self.text(text).into()),
            },
            DeValue::Array(items) => DeValue::Array(items.iter().map(|it| self.node(it)).collect()),
            DeValue::Table(members) => {
                let members = members.iter().map(|(key, value)| {
                    let name = self.text(key.get_ref()).into();
                    (Spanned::new(key.span(), name), self.node(value))
                });
                DeValue::Table(members.collect())
            }
            plain => plain.clone(),
        };
        Spanned::new(node.span(), value)
    }

    fn value(&mut self, name: &str) -> Option<DeValue<'a>> {
        let value = self.parameters.get(name)?.get_ref().clone();
        self.used.insert(name.into());
        Some(value)
    }

    /// What is no parameter stays as it is, and so is reported as an unknown name.
    fn text(&mut self, text: &str) -> String {
        let mut parts = text.split('$');
        let mut filled = parts.next().unwrap_or_default().to_string();
        for part in parts {
            let rest = part.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
            let braced = part.strip_prefix('{').and_then(|it| it.split_once('}'));
            let (name, rest) = braced.unwrap_or((&part[..part.len() - rest.len()], rest));
            filled += &match self.value(name) {
                Some(DeValue::String(value)) => format!("{value}{rest}"),
                Some(DeValue::Integer(value)) => format!("{value}{rest}"),
                Some(DeValue::Float(value)) => format!("{value}{rest}"),
                Some(DeValue::Boolean(value)) => format!("{value}{rest}"),
                _ => format!("${part}"),
            };
        }
        filled
    }
}
