//! The tree that a content file becomes, in which everything knows its place.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::grammar::{Entries, Tree};

/// Some bytes of one of the sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Location {
    pub file: u32,
    start: u32,
    end: u32,
}

impl Location {
    /// The limit on a file's size keeps its offsets within 32 bits.
    pub fn new(file: u32, span: Range<usize>) -> Self {
        Self {
            file,
            start: span.start as u32,
            end: span.end as u32,
        }
    }

    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub value: Value,
    pub at: Location,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Text(String),
    Number(f64),
    Flag(bool),
    List(Vec<Node>),
    /// Sorted by key.
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: String,
    /// Of the key.
    pub at: Location,
    pub node: Node,
}

impl Node {
    /// A source limits its nesting, and with it this recursion.
    fn from_toml(file: u32, value: Spanned<DeValue>) -> Self {
        let at = Location::new(file, value.span());
        let value = match value.into_inner() {
            DeValue::String(text) => Value::Text(text.replace("\r\n", "\n")),
            DeValue::Integer(integer) => {
                match i64::from_str_radix(integer.as_str(), integer.radix()) {
                    Ok(exact) if exact.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => {
                        Value::Number(exact as f64)
                    }
                    // As text it keeps every digit for the hash, and still reads as a formula.
                    _ => Value::Text(integer.to_string()),
                }
            }
            DeValue::Float(float) => Value::Number(float.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(flag) => Value::Flag(flag),
            DeValue::Datetime(moment) => Value::Text(moment.to_string()),
            DeValue::Array(items) => Value::List(
                items
                    .into_iter()
                    .map(|item| Self::from_toml(file, item))
                    .collect(),
            ),
            DeValue::Table(table) => Value::Table(Entry::all_from_toml(file, table)),
        };
        Self { value, at }
    }

    /// The value of a key that is left out, from the text of its declared default.
    pub fn from_default(text: &str, at: Location) -> Self {
        let value = match text.parse() {
            Ok(flag) => Value::Flag(flag),
            Err(_) => Value::Number(text.parse().unwrap_or(f64::NAN)),
        };
        Self { value, at }
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_table(&self) -> Option<&[Entry]> {
        match &self.value {
            Value::Table(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn member(&self, key: &str) -> Option<&Node> {
        self.as_table()?.value(key)
    }

    /// Gives a table's key a value. `at` is where the key is written.
    pub fn set_member(&mut self, key: &str, at: Location, node: Node) {
        if let Value::Table(entries) = &mut self.value {
            entries.retain(|entry| entry.key != key);
            let place = entries.partition_point(|entry| *entry.key < *key);
            entries.insert(
                place,
                Entry {
                    key: key.into(),
                    at,
                    node,
                },
            );
        }
    }

    /// A single item counts as a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self.value {
            Value::Text(_) => "text",
            Value::Number(_) => "a number",
            Value::Flag(_) => "true or false",
            Value::List(_) => "a list",
            Value::Table(_) => "a table",
        }
    }

    /// Every value starts with its type and length, so no two trees feed the same bytes.
    fn hash_into(&self, hasher: &mut blake3::Hasher) {
        match &self.value {
            Value::Text(text) => hash_text(hasher, text),
            Value::Number(number) => hash_header(
                hasher,
                b'n',
                if number.is_nan() {
                    u64::MAX
                } else {
                    number.to_bits()
                },
            ),
            Value::Flag(flag) => hash_header(hasher, b'f', u64::from(*flag)),
            Value::List(items) => {
                hash_header(hasher, b'l', items.len() as u64);
                items.iter().for_each(|item| item.hash_into(hasher));
            }
            Value::Table(entries) => hash_entries(hasher, entries),
        }
    }
}

impl Entry {
    /// One whose key and value are in one place.
    pub fn new(key: &str, at: Location, value: Value) -> Self {
        Self {
            key: key.into(),
            at,
            node: Node { value, at },
        }
    }

    pub fn all_from_toml(file: u32, table: DeTable) -> Vec<Self> {
        let entry = |(key, value): (Spanned<std::borrow::Cow<str>>, _)| Self {
            at: Location::new(file, key.span()),
            key: key.into_inner().into_owned(),
            node: Node::from_toml(file, value),
        };
        let mut entries: Vec<_> = table.into_iter().map(entry).collect();
        // Another crate in the build may have asked `toml` to preserve order.
        entries.sort_by(|a, b| a.key.cmp(&b.key));
        entries
    }
}

impl Tree for Node {
    fn members(&self) -> Option<Vec<(&str, &Self)>> {
        let entries = self.as_table()?.iter();
        Some(entries.map(|it| (it.key.as_str(), &it.node)).collect())
    }

    fn list(&self) -> Option<&[Self]> {
        matches!(self.value, Value::List(_)).then(|| self.items())
    }

    fn text(&self) -> Option<&str> {
        self.as_text()
    }
}

impl Entries for [Entry] {
    type Value = Node;
    type Place = Location;

    fn value(&self, name: &str) -> Option<&Node> {
        let entry = self.iter().find(|entry| entry.key == name)?;
        Some(&entry.node)
    }

    fn written_keys(&self) -> impl Iterator<Item = (&str, Location)> {
        self.iter().map(|entry| (&*entry.key, entry.at))
    }
}

pub(crate) fn hash_entries(hasher: &mut blake3::Hasher, entries: &[Entry]) {
    hash_header(hasher, b't', entries.len() as u64);
    for entry in entries {
        hash_text(hasher, &entry.key);
        entry.node.hash_into(hasher);
    }
}

pub(crate) fn hash_text(hasher: &mut blake3::Hasher, text: &str) {
    hash_header(hasher, b's', text.len() as u64);
    hasher.update(text.as_bytes());
}

fn hash_header(hasher: &mut blake3::Hasher, kind: u8, number: u64) {
    hasher.update(&[kind]).update(&number.to_le_bytes());
}
