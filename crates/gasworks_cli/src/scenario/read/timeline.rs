//! The entries of a timeline, and their order.

use std::collections::BTreeSet;

use gasworks::Time;
use toml::de::DeValue;

use super::table::{Node, Read, Table, count, keyword, time, unknown};
use super::{Names, commands, expectations, keep_good};
use crate::scenario::{Action, Change, Command, Entry, Mistake, SpecSource};
use crate::simulation::RESULTS;

/// Merges the shared timeline and a variant's.
pub(super) fn read<'a>(
    names: Names,
    timelines: &[&'a [Node<'a>]],
    mistakes: &mut Vec<Mistake>,
) -> Vec<Entry> {
    let mut entries = Vec::new();
    for nodes in timelines {
        let mut at = Time::ZERO;
        entries.extend(keep_good(
            nodes,
            |node| entry(names, node, &mut at),
            mistakes,
        ));
    }
    entries.sort_by_key(|entry| (entry.at, !matches!(entry.action, Action::Command { .. })));
    if mistakes.is_empty() {
        mistakes.extend(check_specs(&entries).err());
    }
    entries
}

/// An entry without `at` has the time of the one above it.
fn entry(names: Names, node: &Node, at: &mut Time) -> Read<Entry> {
    Table::read(node, |table| {
        *at = table.get("at", time)?.unwrap_or(*at);
        let action = action(names, table, node)?;
        table.no_more_of(&all_keys())?;
        Ok(Entry {
            at: *at,
            span: node.span(),
            action,
        })
    })
}

fn all_keys() -> Vec<&'static str> {
    [commands::KEYS, expectations::KEYS, &["explain"]].concat()
}

fn action(names: Names, table: &mut Table, node: &Node) -> Read<Action> {
    if let Some((key, value)) = table.first_of(expectations::KEYS) {
        return expectations::read(names, table, key, value).map(Action::Expect);
    }
    if let Some((_, path)) = table.first_of(&["explain"]) {
        return names
            .attribute_at(path)
            .map(|(role, attribute)| Action::Explain(role, attribute));
    }
    let Some((key, value)) = table.first_of(commands::KEYS) else {
        let needed = "a command such as `apply` or `activate`, or an `expect`";
        return Err(table.missing(&all_keys(), needed));
    };
    Ok(Action::Command {
        command: commands::read(names, table, key, value)?,
        text: in_words(node.get_ref()),
        repeat: table.get("repeat", count)?.unwrap_or(1),
        result: table.get("result", |node| keyword(node, &RESULTS))?,
    })
}

/// `apply Burn on hero` for `{ at = 0, apply = "Burn", on = "hero" }`.
fn in_words(value: &DeValue) -> String {
    match value {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(integer) => integer.to_string(),
        DeValue::Float(float) => float.to_string(),
        DeValue::Boolean(flag) => flag.to_string(),
        DeValue::Datetime(moment) => moment.to_string(),
        DeValue::Array(items) => format!(
            "[{}]",
            items
                .iter()
                .map(|item| in_words(item.get_ref()))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        DeValue::Table(table) => {
            let mut pairs: Vec<_> = table
                .iter()
                .filter(|(key, _)| !matches!(&**key.get_ref(), "at" | "result"))
                .collect();
            pairs.sort_by_key(|(key, _)| key.span().start);
            pairs
                .iter()
                .map(|(key, value)| format!("{} {}", key.get_ref(), in_words(value.get_ref())))
                .collect::<Vec<_>>()
                .join(" ")
        }
    }
}

/// A spec must be made before it is applied.
fn check_specs(entries: &[Entry]) -> Read<()> {
    let mut made = BTreeSet::new();
    for entry in entries {
        let changes = match &entry.action {
            Action::Command {
                command: Command::MakeSpec(name, _),
                ..
            } => {
                made.insert(name.as_str());
                continue;
            }
            Action::Command {
                command: Command::Change(_, change),
                ..
            } => std::slice::from_ref(change),
            Action::Command {
                command: Command::Together(_, changes),
                ..
            } => changes,
            _ => continue,
        };
        for change in changes {
            if let Change::Apply(SpecSource::Kept(name)) = change
                && !made.contains(name.as_str())
            {
                let why = if made.is_empty() {
                    format!("no earlier `make_spec` makes `{name}`")
                } else {
                    unknown("spec", name, &Vec::from_iter(made))
                };
                return Err(Mistake::new(entry.span.clone(), why));
            }
        }
    }
    Ok(())
}
