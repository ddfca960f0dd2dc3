//! Imported attribute tables.

use std::collections::{BTreeMap, BTreeSet};

use super::sets::{Row, Start, last_part};
use super::tables::{Bounds, names_row};
use super::{Import, fill, find, has_key};
use crate::Kind;
use crate::content::document::Document;
use crate::content::node::{Entry, Location, Value};
use crate::content::problem::Problems;
use crate::content::read::is_reserved;
use crate::unreal::AttributeRow;

pub(super) fn add<'i>(
    imports: &'i [Import],
    document: &mut Document,
    problems: &mut Problems,
) -> Vec<Row<'i>> {
    let names = attribute_names(imports, document.section("attributes"));
    let (mut rows, mut by_attribute) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for import in imports {
        check_bounds_have_rows(import, document, problems);
        for row in &import.data.attributes {
            let (at, attribute) = (import.at(&row.span), names[&*row.name]);
            let declaration = document.tables.get(&import.name);
            let is_asked = declaration.is_some_and(|it| it.bounds.cover(&row.name));
            let values = if is_asked || needs_max(attribute, row.value, at, document) {
                with_usable_bounds(row.value, at, document)
            } else {
                unbounded(row.value)
            };
            by_attribute
                .entry(attribute)
                .or_default()
                .push((at, values));
            document
                .aliases
                .push((Kind::Attribute, row.name.clone(), attribute.into()));
            let start = Start::Base(attribute, values.base);
            rows.push(Row {
                table: &import.name,
                name: &row.name,
                at,
                start,
            });
        }
    }
    let added: Vec<_> = by_attribute
        .iter()
        .filter_map(|(name, versions)| define(name, versions, document))
        .collect();
    let section = document.section_mut("attributes");
    section.extend(added);
    section.sort_by(|a, b| a.key.cmp(&b.key));
    rows
}

/// The row `Set.Health` is the attribute `Health`, unless another set has one too. A name that the
/// TOML declares settles it.
fn attribute_names<'i>(imports: &'i [Import], declared: &[Entry]) -> BTreeMap<&'i str, &'i str> {
    let rows = imports.iter().flat_map(|import| &import.data.attributes);
    let rows: BTreeSet<_> = rows.map(|row| &*row.name).collect();
    let mut uses: BTreeMap<_, usize> = BTreeMap::new();
    rows.iter()
        .for_each(|row| *uses.entry(last_part(row)).or_default() += 1);
    let is_declared = |name| find(declared, name).is_some();
    let name = |row: &'i str| match last_part(row) {
        _ if is_declared(row) => (row, row),
        short if is_declared(short) || uses[short] == 1 && !is_reserved(short) => (row, short),
        _ => (row, row),
    };
    rows.into_iter().map(name).collect()
}

/// A `bounds` that names no row would do nothing.
fn check_bounds_have_rows(import: &Import, document: &Document, problems: &mut Problems) {
    let (rows, sources) = (&import.data.attributes, &document.sources);
    let Some(declaration) = document.tables.get(&import.name) else {
        return;
    };
    let bounded = || rows.iter().filter(|row| row.value != unbounded(row.value));
    match &declaration.bounds {
        Bounds::All if bounded().next().is_none() => {
            let why = format!(
                "`{}` has no `MinValue` or `MaxValue` for `bounds`",
                import.name
            );
            problems.add_at(sources, declaration.at, why);
        }
        Bounds::Of(names) => {
            for (name, at) in names {
                if !bounded().any(|row| names_row(name, &row.name)) {
                    let table = &import.name;
                    let why =
                        format!("`{table}` has no row `{name}` with a `MinValue` or `MaxValue`");
                    problems.add_at(sources, *at, why);
                }
            }
        }
        Bounds::None | Bounds::All => {}
    }
}

/// An attribute that keeps its ratio to a `max` that only the table has does not load without it.
fn needs_max(
    attribute: &str,
    row: AttributeRow<f64>,
    at: Location,
    document: &mut Document,
) -> bool {
    let declared = document.section("attributes");
    let written = find(declared, attribute).map(|place| &declared[place].node);
    let keys = written.and_then(|node| node.as_table()).unwrap_or_default();
    let keeps_ratio = find(keys, "keep_ratio")
        .is_some_and(|place| matches!(keys[place].node.value, Value::Flag(true)));
    let needs = keeps_ratio && find(keys, "max").is_none() && row.max.is_some();
    if needs {
        let why = format!(
            "this row's bounds apply, since `{attribute}` has `keep_ratio` and no `max`; give it one, or ask for `bounds` under `[tables]`"
        );
        document.warn(at, why);
    }
    needs
}

fn unbounded(row: AttributeRow<f64>) -> AttributeRow<f64> {
    AttributeRow {
        min: None,
        max: None,
        ..row
    }
}

/// Unreal never applies the bounds, so a table may well have rows that nobody has filled in.
fn with_usable_bounds(
    row: AttributeRow<f64>,
    at: Location,
    document: &mut Document,
) -> AttributeRow<f64> {
    let AttributeRow { base, min, max } = row;
    let why = if min.is_some_and(|min| base < min) || max.is_some_and(|max| base > max) {
        "`BaseValue` is outside `MinValue` and `MaxValue`"
    } else if min.is_some() && min == max {
        "`MinValue` and `MaxValue` are equal"
    } else {
        return row;
    };
    document.warn(at, format!("{why}, so those are not applied"));
    unbounded(row)
}

/// Completes the TOML's attribute of that name, or else returns a new one. Where several tables
/// give bounds, the widest count.
fn define(
    name: &str,
    versions: &[(Location, AttributeRow<f64>)],
    document: &mut Document,
) -> Option<Entry> {
    let &(at, AttributeRow { base, .. }) = versions.first()?;
    let place = find(document.section("attributes"), name);
    let mut definition = match place.map(|place| document.section("attributes")[place].clone()) {
        Some(written) if has_key(&written.node, "formula") => return None,
        Some(written) if written.node.as_table().is_some() => written,
        Some(written) => Entry::new(
            name,
            written.at,
            Value::Table(vec![Entry {
                key: "base".into(),
                ..written
            }]),
        ),
        None => Entry::new(name, at, Value::Table(Vec::new())),
    };
    let differing = versions.iter().find(|(_, row)| row.base != base);
    if let Some(&(at, _)) = differing.filter(|_| !has_key(&definition.node, "base")) {
        document.warn(at, format!("tables disagree about `{name}`, so it starts at {base} unless an archetype names a table under `sets`; give it a `base` in TOML to choose"));
    }
    let widest = |bound: fn(&AttributeRow<f64>) -> Option<f64>, wider: fn(f64, f64) -> f64| {
        let bounded = versions.iter().filter(|(_, row)| *row != unbounded(*row));
        let bounds = bounded.map(|(_, row)| bound(row));
        bounds.reduce(|a, b| Some(wider(a?, b?)))?
    };
    let keys = [
        ("base", Some(base)),
        ("min", widest(|row| row.min, f64::min)),
        ("max", widest(|row| row.max, f64::max)),
    ];
    let key = |(key, value): (_, Option<f64>)| Some(Entry::new(key, at, Value::Number(value?)));
    fill(
        &mut definition.node,
        keys.into_iter().filter_map(key).collect(),
    );
    let Some(place) = place else {
        return Some(definition);
    };
    document.section_mut("attributes")[place] = definition;
    None
}
