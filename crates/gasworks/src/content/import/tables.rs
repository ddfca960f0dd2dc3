//! `[tables]`: what content says about the tables beside it.

use std::collections::BTreeMap;

use super::sets::last_part;
use crate::content::Flaw;
use crate::content::keys::file::DeclaredTableKey;
use crate::content::keys::words::{Keyword, TableKind};
use crate::content::node::{Entry, Location, Node, Value};
use crate::content::problem::{Problems, nearest};
use crate::content::source::{Format, Source};
use crate::grammar::Table;

/// The rows whose `MinValue` and `MaxValue` apply.
pub(super) enum Bounds {
    None,
    All,
    Of(Vec<(String, Location)>),
}

pub(super) struct Declaration {
    pub at: Location,
    pub kind: Option<TableKind>,
    pub bounds: Bounds,
}

/// By the name of a table's file, without folders and extension.
#[derive(Default)]
pub(crate) struct Tables(BTreeMap<String, Declaration>);

/// The end of a message.
pub(crate) fn how_to_declare(table: &str, kind: &str) -> String {
    let is_bare = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    let key = if table.chars().all(is_bare) {
        table.into()
    } else {
        toml::Value::from(table).to_string()
    };
    format!("write `[tables.{key}]` with `kind = \"{kind}\"` in a TOML file")
}

/// Whether a name under `bounds` means this row, such as `Health` for `VitalSet.Health`.
pub(super) fn names_row(name: &str, row: &str) -> bool {
    name == row || name == last_part(row)
}

impl Bounds {
    pub fn cover(&self, row: &str) -> bool {
        match self {
            Self::None => false,
            Self::All => true,
            Self::Of(names) => names.iter().any(|(name, _)| names_row(name, row)),
        }
    }
}

impl Tables {
    /// Reads the `[tables]` of each file.
    pub fn read<'e>(
        sections: impl Iterator<Item = &'e Entry>,
        sources: &[Source],
        problems: &mut Problems,
    ) -> Self {
        let (mut tables, mut reader) = (Self::default(), TablesReader { sources, problems });
        for section in sections {
            for entry in reader.entries(&section.node) {
                let declaration = reader.declaration(entry);
                if let Some(first) = tables.0.insert(entry.key.clone(), declaration) {
                    let source = &sources[first.at.file as usize];
                    let line = source.line_at(first.at.span().start);
                    let (name, other) = (entry.key.clone(), format!("{}:{line}", source.name));
                    reader.report(entry.at, Flaw::Duplicate { name, other });
                }
            }
        }
        tables
    }

    pub(super) fn get(&self, table: &str) -> Option<&Declaration> {
        self.0.get(table)
    }

    /// Those that are declared to have the game's own columns.
    pub fn of_rows(&self) -> impl Iterator<Item = (&str, Location)> {
        let declared = self
            .0
            .iter()
            .filter(|(_, it)| it.kind == Some(TableKind::Rows));
        declared.map(|(name, it)| (name.as_str(), it.at))
    }

    pub fn ignores(&self, table: &str) -> bool {
        self.get(table)
            .is_some_and(|it| it.kind == Some(TableKind::Ignored))
    }
}

struct TablesReader<'a> {
    sources: &'a [Source],
    problems: &'a mut Problems,
}

impl TablesReader<'_> {
    fn report(&mut self, at: Location, flaw: impl Into<Flaw>) {
        self.problems.add_at(self.sources, at, flaw);
    }

    fn wrong_type(&mut self, node: &Node, expected: &'static str) {
        let found = node.type_name();
        self.report(node.at, Flaw::WrongType { expected, found });
    }

    fn entries<'n>(&mut self, node: &'n Node) -> &'n [Entry] {
        node.as_table().unwrap_or_else(|| {
            self.wrong_type(node, "a table");
            &[]
        })
    }

    fn declaration(&mut self, table: &Entry) -> Declaration {
        let mut keys = Table::new(self.entries(&table.node), table.at);
        let mut kind = keys
            .value(DeclaredTableKey::Kind)
            .and_then(|node| self.kind(node));
        let bounds = keys
            .value(DeclaredTableKey::Bounds)
            .map_or(Bounds::None, |node| self.bounds(node));
        keys.value(DeclaredTableKey::Description);
        for (name, at) in keys.unasked() {
            self.report(at, keys.unknown(name));
        }
        match (kind, &bounds) {
            // What is ignored need not be there, and in a package it is not.
            (Some(TableKind::Ignored), Bounds::None) => {}
            (
                Some(TableKind::Ignored | TableKind::Tags | TableKind::Rows),
                Bounds::All | Bounds::Of(_),
            ) => {
                self.report(table.at, "only an attribute table has `bounds`");
            }
            _ => self.check_exists(table),
        }
        if !matches!(bounds, Bounds::None) {
            kind = kind.or(Some(TableKind::Attributes));
        }
        let at = table.at;
        Declaration { at, kind, bounds }
    }

    fn kind(&mut self, node: &Node) -> Option<TableKind> {
        let Some(word) = node.as_text() else {
            self.wrong_type(node, "a word in quotes");
            return None;
        };
        let found = TableKind::from_word(word);
        if found.is_none() {
            self.report(node.at, Flaw::unknown_word("word", word, TableKind::WORDS));
        }
        found
    }

    fn bounds(&mut self, node: &Node) -> Bounds {
        match node.value {
            Value::Flag(true) => return Bounds::All,
            Value::Flag(false) => return Bounds::None,
            _ => {}
        }
        let mut names = Vec::new();
        for item in node.items() {
            match item.as_text() {
                Some(name) => names.push((name.into(), item.at)),
                None => self.wrong_type(item, "`true`, or the names of rows"),
            }
        }
        Bounds::Of(names)
    }

    fn check_exists(&mut self, table: &Entry) {
        let is_table = |source: &&Source| matches!(source.format, Format::Csv | Format::Json);
        let names = self.sources.iter().filter(is_table).map(Source::stem);
        if self.problems.is_full() || names.clone().any(|name| name == table.key) {
            return;
        }
        let hint = match nearest(&table.key, names) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "a table is named after its file, without folders and extension".into(),
        };
        self.report(
            table.at,
            format!("the content has no table `{}`; {hint}", table.key),
        );
    }
}
