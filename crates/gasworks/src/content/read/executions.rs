//! `[executions]`.

use super::names::is_reserved;
use super::{FromNode, Reader};
use crate::ContentId;
use crate::content::node::Node;
use crate::effect::{Conditional, ExecutionDef, OutcomeDef, Output, ScopedModifier};
use crate::formula::{Formula, Names, Side};

const MAX_LOCALS: usize = 256;

impl FromNode for ExecutionDef {
    fn from_node(node: &Node, reader: &mut Reader) -> Option<Self> {
        reader.definition(node, |fields| Self {
            // Scoped modifiers run before the `let` lines, so they are read before those have names.
            scoped: fields.or_default("scoped"),
            locals: fields.with("let", locals).unwrap_or_default(),
            outputs: fields.or_default("outputs"),
            native: fields.with("native", |reader, node| {
                reader.native(node, &reader.natives.executions)
            }),
            scales_with_stacks: fields.get("scales_with_stacks").unwrap_or(true),
            outcome: fields.get("outcome"),
            effects: fields
                .with("effects", |reader, node| {
                    conditionals(reader, node, "effect")
                })
                .unwrap_or_default(),
            suppress_cues: fields.get("suppress_cues"),
        })
    }
}

fn locals(reader: &mut Reader, node: &Node) -> Option<Vec<Formula>> {
    match node.items().get(MAX_LOCALS) {
        Some(extra) => reader.fail(
            extra.at,
            format!("an execution may have {MAX_LOCALS} `let` lines at most"),
        ),
        None => reader.list(node, local),
    }
}

fn local(reader: &mut Reader, node: &Node) -> Option<Formula> {
    let line = reader.text(node, "a line such as \"damage = 2 * level\"")?;
    let is_word = |name: &str| {
        name.starts_with(|first: char| !first.is_numeric())
            && name
                .chars()
                .all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    let Some((left, _)) = line
        .split_once('=')
        .filter(|(left, _)| is_word(left.trim()))
    else {
        return reader.fail(
            node.at,
            "a `let` line is a name, `=` and a formula, as in \"damage = 2 * level\"",
        );
    };
    let name = left.trim();
    if is_reserved(name) || reader.is_attribute(name) {
        reader.report(
            node.at,
            format!("`{name}` already has a meaning in formulas; choose another name"),
        );
    }
    // Even a line with a mistake gets its name, so that the lines that use it are not reported too.
    let formula = reader
        .parse_formula(node, line, left.len() + 1)
        .unwrap_or_default();
    reader.current.locals.push(name.into());
    Some(formula)
}

/// Each is a name, or a table of `key` and `when`.
fn conditionals<Id: ContentId>(
    reader: &mut Reader,
    node: &Node,
    key: &'static str,
) -> Option<Vec<Conditional<Id>>> {
    reader.list(node, |reader, node| match node.as_table() {
        Some(_) => reader.table(node, |fields| {
            Some(Conditional {
                when: fields.get("when"),
                item: fields.need(key)?,
            })
        }),
        None => Some(Conditional {
            item: reader.read(node)?,
            when: None,
        }),
    })
}

impl FromNode for ScopedModifier {
    fn from_node(node: &Node, reader: &mut Reader) -> Option<Self> {
        reader.table(node, |fields| {
            let captured = fields.need_with("attribute", |reader, node| {
                let name = reader.text(node, "a name")?;
                let (side, name) = match name.split_once('.') {
                    Some(("source", name)) => (Side::Other, name),
                    Some(("target", name)) => (Side::Own, name),
                    _ => (Side::Own, name),
                };
                Some((side, reader.find_at(name, node.at)?))
            });
            let ((op, magnitude), (side, attribute)) = (fields.operation()?, captured?);
            Some(Self {
                side,
                attribute,
                op,
                magnitude,
            })
        })
    }
}

impl FromNode for Output {
    fn from_node(node: &Node, reader: &mut Reader) -> Option<Self> {
        reader.table(node, |fields| {
            let (attribute, operation, when) = (
                fields.need("attribute"),
                fields.operation(),
                fields.get("when"),
            );
            let on_source = fields
                .with("on", |reader, node| {
                    reader.keyword(node, &[("target", false), ("source", true)])
                })
                .unwrap_or(false);
            let (attribute, (op, magnitude)) = (attribute?, operation?);
            fields
                .reader
                .note_executed(node.at, attribute, op, &magnitude);
            Some(Self {
                attribute,
                op,
                magnitude,
                on_source,
                when,
            })
        })
    }
}

impl FromNode for OutcomeDef {
    fn from_node(node: &Node, reader: &mut Reader) -> Option<Self> {
        reader.table(node, |fields| {
            Some(Self {
                amount: fields.get("amount"),
                tags: fields
                    .with("tags", |reader, node| conditionals(reader, node, "tag"))
                    .unwrap_or_default(),
                target_event: fields.get("target_event"),
                source_event: fields.get("source_event"),
            })
        })
    }
}
