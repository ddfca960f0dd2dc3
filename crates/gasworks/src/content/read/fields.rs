//! Reads the declared keys of a table, and goes on after a mistake so as to report them all.

use smallvec::SmallVec;

use super::{ContentReader, FromNode};
use crate::content::Flaw;
use crate::content::keys::DefinitionKey;
use crate::content::keys::words::Keyword;
use crate::content::node::{Entry, Location, Node};
use crate::content::problem::alternatives;
use crate::formula::{Dialect, Formula};
use crate::grammar::{Key, Presence, Table};

/// A [`Table`] with the reader that its values and its problems go to.
pub(super) struct Fields<'f, 'a> {
    pub reader: &'f mut ContentReader<'a>,
    /// Of the whole table.
    pub at: Location,
    table: Table<'f, [Entry]>,
    /// One key of each list was needed, and none was there.
    missing: Vec<Vec<&'static str>>,
}

impl<'a> ContentReader<'a> {
    pub(super) fn table<T>(
        &mut self,
        node: &Node,
        read: impl FnOnce(&mut Fields<'_, 'a>) -> Option<T>,
    ) -> Option<T> {
        let table = Table::new(self.entries(node)?, node.at);
        let mut fields = Fields {
            reader: self,
            at: node.at,
            table,
            missing: Vec::new(),
        };
        let result = read(&mut fields);
        fields.finish(result.is_some());
        result
    }

    /// A table that may have a description.
    pub(super) fn definition<T>(
        &mut self,
        node: &Node,
        read: impl FnOnce(&mut Fields<'_, 'a>) -> T,
    ) -> Option<T> {
        self.table(node, |fields| {
            let description = fields.get::<String>(DefinitionKey::Description);
            if let Some((thing, text)) = fields.reader.current.thing.zip(description) {
                fields
                    .reader
                    .content
                    .catalogue
                    .descriptions
                    .insert(thing, text.into());
            }
            fields.get::<bool>(DefinitionKey::UsedByGame);
            Some(read(fields))
        })
    }
}

impl<'f, 'a> Fields<'f, 'a> {
    pub fn has(&self, key: impl Key) -> bool {
        self.table.has(key)
    }

    /// Reads a key. If it is left out, its declaration says whether that is a problem, or whether
    /// it has a default.
    pub fn with<T>(
        &mut self,
        key: impl Key,
        read: impl FnOnce(&mut ContentReader<'a>, &Node) -> Option<T>,
    ) -> Option<T> {
        if let Some(node) = self.table.value(key) {
            return read(self.reader, node);
        }
        match key.presence() {
            Presence::Optional => None,
            Presence::Required => {
                self.missing.push(vec![key.name()]);
                None
            }
            Presence::DefaultsTo(text) => read(self.reader, &Node::from_default(text, self.at)),
        }
    }

    /// As [`with`](Self::with), for a type that has only one way to be read.
    pub fn get<T: FromNode>(&mut self, key: impl Key) -> Option<T> {
        self.with(key, ContentReader::read)
    }

    /// The key's declared default comes first, and then the type's.
    pub fn or_default<T: FromNode + Default>(&mut self, key: impl Key) -> T {
        self.get(key).unwrap_or_default()
    }

    pub fn word<T: Keyword + Default>(&mut self, key: impl Key) -> T {
        self.with(key, ContentReader::keyword).unwrap_or_default()
    }

    /// A formula in another dialect than the rest of the definition.
    pub fn formula_in(&mut self, dialect: Dialect, key: impl Key) -> Option<Formula> {
        self.with(key, |reader, node| reader.formula_in(dialect, node))
    }

    /// Makes an optional key required, because of what else the table says.
    pub fn require(&mut self, key: impl Key) {
        if !self.has(key) {
            self.missing.push(vec![key.name()]);
        }
    }

    /// Whichever key of `K` is there. A second one is a problem.
    pub fn one_of<K: Key>(&mut self) -> Option<(K, &'f Node)> {
        // Once one is there, the others are not worth suggesting, so they are not asked for.
        let has_none = !K::ALL.iter().any(|&key| self.has(key));
        let mut found = SmallVec::<[_; 2]>::new();
        for &key in K::ALL {
            if has_none || self.has(key) {
                found.extend(self.table.value(key).map(|node| (key, node)));
            }
        }
        found.sort_by_key(|(_, node)| node.at.span().start);
        let (&(first, node), others) = found.split_first()?;
        for &(other, _) in others {
            let why = format!("cannot stand in one table with `{}`", first.name());
            self.reject(&[other], &why);
        }
        Some((first, node))
    }

    pub fn need_one_of<K: Key>(&mut self) -> Option<(K, &'f Node)> {
        let found = self.one_of();
        if found.is_none() {
            self.missing.push(K::names());
        }
        found
    }

    /// Reports each of `keys` that is there. `why` continues a sentence that starts with the key.
    pub fn reject(&mut self, keys: &[impl Key], why: &str) {
        for &key in keys {
            if let Some(at) = self.table.place_of(key) {
                // Or it would be reported again, as unknown.
                self.table.value(key);
                self.reader.report(at, format!("`{}` {why}", key.name()));
            }
        }
    }

    /// As [`reject`](Self::reject), for what is only probably a mistake.
    pub fn doubt(&mut self, key: impl Key, why: &str) {
        if let Some(at) = self.table.place_of(key) {
            self.reader.warn(at, format!("`{}` {why}", key.name()));
        }
    }

    /// A reader that gave up has not asked for all its keys, so then only clear slips are reported.
    /// A misspelt key is one problem, and not also a missing one.
    fn finish(mut self, complete: bool) {
        for (name, at) in self.table.unasked() {
            let meant = self.table.meant_by(name);
            let missing_before = self.missing.len();
            self.missing
                .retain(|keys| meant.is_none_or(|meant| !keys.contains(&meant)));
            if complete || self.missing.len() < missing_before {
                self.reader.report(at, self.table.unknown(name));
            }
        }
        for keys in &self.missing {
            let flaw = Flaw::Missing(alternatives(keys));
            self.reader.report(self.at, flaw);
        }
    }
}
