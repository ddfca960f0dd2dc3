//! `[patch]`: changes to single values of the content that other files define.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Flaw;
use super::keys::file::FileKey;
use super::node::{Entry, Location, Node, Value};
use super::source::Source;
use super::table::{DataTable, Desk, Shelf};
use crate::grammar::path::after;
use crate::grammar::{Key, PathStep, follow};

/// The key of `[patch]` that is no path.
const LAYER: &str = "layer";

struct Change {
    layer: i64,
    path: String,
    /// Of the last key of its path.
    at: Location,
    value: Node,
}

#[derive(Default)]
pub(super) struct Patches {
    /// From the lowest layer up.
    changes: Vec<Change>,
    /// What each layer has set, since the order of files must not matter.
    done: BTreeMap<(i64, Vec<PathStep>), Location>,
    /// By source: a copy with the game's own tables patched, since a game reads those from the text.
    pub rewritten: BTreeMap<u32, Source>,
}

impl Patches {
    pub fn add(&mut self, entries: Vec<Entry>, desk: &mut Desk) {
        let (layers, entries): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|it| it.key == LAYER);
        let layer = layers.first().map_or(0, |entry| match entry.node.value {
            Value::Number(layer) if layer.fract() == 0.0 => layer as i64,
            _ => {
                desk.report(entry.node.at, "a layer is a whole number");
                0
            }
        });
        self.flatten(layer, "", entries);
        self.changes
            .sort_by(|a, b| (a.layer, &a.path).cmp(&(b.layer, &b.path)));
    }

    fn flatten(&mut self, layer: i64, prefix: &str, entries: Vec<Entry>) {
        for Entry { key, at, node } in entries {
            let path = format!("{prefix}{key}");
            match node.value {
                Value::Table(entries) if !entries.is_empty() => {
                    self.flatten(layer, &format!("{path}."), entries)
                }
                _ => self.changes.push(Change {
                    layer,
                    path,
                    at,
                    value: node,
                }),
            }
        }
    }

    /// Changes cells, which must come before templates read them.
    pub fn apply_to_tables(&mut self, shelf: &mut Shelf, desk: &mut Desk) {
        let is_cell = |it: &mut Change| after(&it.path, FileKey::Tables.name()).is_some();
        let changes: Vec<_> = self.changes.extract_if(.., is_cell).collect();
        for change in changes {
            let path = after(&change.path, FileKey::Tables.name()).unwrap_or_default();
            let (name, rest) = shelf
                .split(path)
                .or(path.split_once('.'))
                .unwrap_or((path, ""));
            let Some(table) = shelf.open(name, change.at, desk).map(Arc::make_mut) else {
                continue;
            };
            let outcome = table.row_of(rest).and_then(|(row, column)| {
                let heading = table.column_of(column)?.to_string();
                let (cells, value) = (table.row_mut(row), DataTable::as_cell(&change.value)?);
                if heading == column {
                    cells.set_member(column, change.at, value);
                    return Ok(vec![PathStep::Item(row), PathStep::Key(heading)]);
                }
                let found = follow(&*cells, column)?;
                if !found.rest.is_empty() {
                    return Err(found.unknown("member"));
                }
                let steps = found.steps;
                *descend(cells, &steps) = value;
                Ok([vec![PathStep::Item(row)], steps].concat())
            });
            self.conclude(&change, name, outcome, desk);
        }
    }

    /// The sections must be sorted, and stay so.
    pub fn apply(&mut self, sections: &mut BTreeMap<&'static str, Vec<Entry>>, desk: &mut Desk) {
        for change in std::mem::take(&mut self.changes) {
            let (name, path) = change.path.split_once('.').unwrap_or((&change.path, ""));
            let Some(section) = patchable_sections().find(|it| *it == name) else {
                let known: Vec<_> = patchable_sections()
                    .chain([FileKey::Tables.name()])
                    .collect();
                desk.report(change.at, Flaw::unknown_word("section", name, &known));
                continue;
            };
            let entries = sections.entry(section).or_default();
            let mut root = Node {
                value: Value::Table(std::mem::take(entries)),
                at: change.at,
            };
            let outcome = set(section, &mut root, path, &change).and_then(|steps| {
                if is_games_own(section, &steps) {
                    let file = descend(&mut root, &steps[..1]).at.file;
                    self.rewrite(file, section, &steps, &change, desk.sources)?;
                }
                Ok(steps)
            });
            if let Value::Table(patched) = root.value {
                *entries = patched;
            }
            self.conclude(&change, section, outcome, desk);
        }
    }

    fn conclude(
        &mut self,
        change: &Change,
        root: &str,
        outcome: Result<Vec<PathStep>, Flaw>,
        desk: &mut Desk,
    ) {
        let target = match outcome {
            Ok(steps) => [vec![PathStep::Key(root.into())], steps].concat(),
            Err(flaw) => return desk.report(change.at, flaw),
        };
        // One may replace a list, and another a value inside it.
        let (layer, done) = (change.layer, &self.done);
        let around =
            (1..=target.len()).find_map(|length| done.get(&(layer, target[..length].to_vec())));
        let next = done.range((layer, target.clone())..).next();
        let inside = next.filter(|(it, _)| it.0 == layer && it.1.starts_with(&target));
        let clash = around.or(inside.map(|(_, at)| at)).copied();
        self.done.insert((layer, target), change.at);
        if let Some(first) = clash {
            let source = &desk.sources[first.file as usize];
            let (file, line) = (&source.name, source.line_at(first.span().start));
            let why = format!(
                "{file}:{line} also patches this value; give the one that wins a higher `{LAYER}`"
            );
            desk.report(change.at, why);
        }
    }

    fn rewrite(
        &mut self,
        file: u32,
        section: &str,
        steps: &[PathStep],
        change: &Change,
        sources: &[Source],
    ) -> Result<(), Flaw> {
        let source = self.rewritten.get(&file).unwrap_or(&sources[file as usize]);
        let not_inline = || Flaw::from("write this value on the line of its key");
        let written = sources[change.value.at.file as usize]
            .text
            .get(change.value.at.span());
        let value = written
            .and_then(|it| it.parse().ok())
            .ok_or_else(not_inline)?;
        let mut root: toml::Table = source
            .text
            .parse()
            .map_err(|error: toml::de::Error| error.message().to_string())?;
        let target = steps
            .iter()
            .fold(root.get_mut(section), |at, step| match step {
                PathStep::Key(key) => at?.get_mut(key),
                PathStep::Item(index) => at?.get_mut(index),
            });
        *target.ok_or_else(not_inline)? = value;
        let name = format!("{} as patched", sources[file as usize].name);
        let patched = Source::new(name, &root.to_string()).map_err(|it| it.flaw().clone())?;
        self.rewritten.insert(file, patched);
        Ok(())
    }
}

fn patchable_sections() -> impl Iterator<Item = &'static str> {
    use FileKey::*;
    let others = [
        Format, UsedByGame, Tables, Templates, Patch, Native, Scenario,
    ];
    let sections = FileKey::ALL.iter().filter(move |it| !others.contains(it));
    sections.map(|it| it.name())
}

/// Whether nothing checks the keys there, so that a slip in a path would go unnoticed.
fn is_games_own(section: &str, steps: &[PathStep]) -> bool {
    let game = FileKey::Game.name();
    section == game
        || section == FileKey::Maps.name() && steps.get(1) == Some(&PathStep::Key(game.into()))
}

/// A key that is not written is added, for the reader to check. A definition is never added.
fn set(section: &str, root: &mut Node, path: &str, change: &Change) -> Result<Vec<PathStep>, Flaw> {
    let found = follow(&*root, path)?;
    let is_setting = section == FileKey::Project.name();
    if path.is_empty() {
        return Err("a patch changes single values, as in `effects.Burn.duration = 4`".into());
    } else if !found.rest.is_empty()
        && (found.steps.is_empty() && !is_setting || is_games_own(section, &found.steps))
    {
        return Err(found.unknown("name"));
    }
    let (mut steps, mut rest) = (found.steps, found.rest);
    let target = descend(root, &steps);
    // A number or a formula alone is an attribute's `base`.
    if section == FileKey::Attributes.name() && steps.len() == 1 {
        if target.as_table().is_none() {
            target.value = Value::Table(vec![Entry::new("base", target.at, target.value.clone())]);
        }
        rest = Some(rest).filter(|it| !it.is_empty()).unwrap_or("base");
    }
    match (&target.value, rest) {
        (Value::Table(members), "") => {
            let example = members.first().map_or("key", |it| &it.key);
            let path = &change.path;
            return Err(format!(
                "`{path}` is a table; patch one of its values, such as `{path}.{example}`"
            )
            .into());
        }
        (_, "") => *target = change.value.clone(),
        (Value::Table(_), _) => {
            target.set_member(rest, change.at, change.value.clone());
            steps.push(PathStep::Key(rest.into()));
        }
        _ => return Err(format!("this is {}, so it has no `{rest}`", target.type_name()).into()),
    }
    Ok(steps)
}

fn descend<'n>(root: &'n mut Node, steps: &[PathStep]) -> &'n mut Node {
    let child = |node: &'n mut Node, step: &PathStep| match (&mut node.value, step) {
        (Value::List(items), PathStep::Item(index)) => items.get_mut(*index),
        (Value::Table(entries), PathStep::Key(key)) => {
            let entry = entries.iter_mut().find(|it| it.key == *key);
            entry.map(|it| &mut it.node)
        }
        _ => None,
    };
    let found = steps.iter().try_fold(root, child);
    found.expect("the steps were found in this tree")
}
