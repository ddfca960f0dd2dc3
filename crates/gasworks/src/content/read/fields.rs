//! Reads a table key by key, and reports the keys that nobody asked for.

use smallvec::SmallVec;

use super::{FromNode, Reader};
use crate::content::Flaw;
use crate::content::document::USED_BY_GAME;
use crate::content::node::{Entry, Location, Node};
use crate::content::problem::{alternatives, nearest};
use crate::formula::{Dialect, Formula};

pub(super) struct Fields<'f, 'a> {
    pub reader: &'f mut Reader<'a>,
    /// Of the whole table.
    pub at: Location,
    entries: &'f [Entry],
    asked: SmallVec<[&'static str; 32]>,
    /// One key of each list was needed, and none was there.
    missing: Vec<Vec<&'static str>>,
}

impl<'a> Reader<'a> {
    pub(super) fn table<T>(
        &mut self,
        node: &Node,
        read: impl FnOnce(&mut Fields<'_, 'a>) -> Option<T>,
    ) -> Option<T> {
        let entries = self.entries(node)?;
        let mut fields = Fields {
            reader: self,
            at: node.at,
            entries,
            asked: SmallVec::new(),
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
            fields.get::<String>("description");
            fields.get::<bool>(USED_BY_GAME);
            Some(read(fields))
        })
    }
}

impl<'f, 'a> Fields<'f, 'a> {
    pub fn has(&self, key: &str) -> bool {
        self.entry(key).is_some()
    }

    pub fn node(&mut self, key: &'static str) -> Option<&'f Node> {
        if !self.asked.contains(&key) {
            self.asked.push(key);
        }
        self.entry(key).map(|entry| &entry.node)
    }

    pub fn with<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&mut Reader<'a>, &'f Node) -> Option<T>,
    ) -> Option<T> {
        let node = self.node(key)?;
        read(self.reader, node)
    }

    pub fn get<T: FromNode>(&mut self, key: &'static str) -> Option<T> {
        self.with(key, Reader::read)
    }

    pub fn or_default<T: FromNode + Default>(&mut self, key: &'static str) -> T {
        self.get(key).unwrap_or_default()
    }

    pub fn need_with<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&mut Reader<'a>, &'f Node) -> Option<T>,
    ) -> Option<T> {
        let (_, node) = self.need_one_of(&[key])?;
        read(self.reader, node)
    }

    pub fn need<T: FromNode>(&mut self, key: &'static str) -> Option<T> {
        self.need_with(key, Reader::read)
    }

    /// A formula in another dialect than the rest of the definition.
    pub fn formula_in(&mut self, dialect: Dialect, key: &'static str) -> Option<Formula> {
        self.with(key, |reader, node| reader.formula_in(dialect, node))
    }

    /// Whichever of `keys` is there. A second one is a problem.
    pub fn one_of(&mut self, keys: &[&'static str]) -> Option<(&'static str, &'f Node)> {
        let mut found: SmallVec<[_; 2]> = keys
            .iter()
            .filter_map(|&key| Some((key, self.node(key)?)))
            .collect();
        found.sort_by_key(|(_, node)| node.at.span().start);
        let (first, others) = found.split_first()?;
        // The other choices are no longer worth suggesting.
        self.asked
            .retain(|asked| !keys.contains(asked) || found.iter().any(|(key, _)| key == asked));
        others.iter().for_each(|(other, _)| {
            self.reject(
                &[other],
                &format!("cannot stand in one table with `{}`", first.0),
            )
        });
        Some(*first)
    }

    pub fn need_one_of(&mut self, keys: &[&'static str]) -> Option<(&'static str, &'f Node)> {
        let found = self.one_of(keys);
        if found.is_none() {
            self.missing.push(keys.into());
        }
        found
    }

    /// Reports each of `keys` that is there. `why` continues a sentence that starts with the key.
    pub fn reject(&mut self, keys: &[&str], why: &str) {
        for entry in self
            .entries
            .iter()
            .filter(|entry| keys.contains(&&*entry.key))
        {
            self.reader
                .report(entry.at, format!("`{}` {why}", entry.key));
        }
    }

    /// As [`reject`](Self::reject), for what is only probably a mistake.
    pub fn doubt(&mut self, key: &str, why: &str) {
        if let Some(entry) = self.entry(key) {
            self.reader.warn(entry.at, format!("`{key}` {why}"));
        }
    }

    fn entry(&self, key: &str) -> Option<&'f Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// A reader that gave up has not asked for all its keys, so then only clear slips are reported.
    /// A misspelt key is one problem, and not also a missing one.
    fn finish(mut self, complete: bool) {
        for entry in self
            .entries
            .iter()
            .filter(|entry| !self.asked.contains(&&*entry.key))
        {
            let meant = nearest(&entry.key, self.asked.iter().copied());
            let missing_before = self.missing.len();
            self.missing
                .retain(|keys| meant.is_none_or(|meant| !keys.contains(&meant)));
            if complete || self.missing.len() < missing_before {
                self.reader
                    .report(entry.at, Flaw::unknown_word("key", &entry.key, &self.asked));
            }
        }
        self.missing.iter().for_each(|keys| {
            self.reader
                .report(self.at, Flaw::Missing(alternatives(keys)))
        });
    }
}
