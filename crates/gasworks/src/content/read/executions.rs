//! `[executions]`.

use super::names::is_reserved;
use super::{ContentReader, FromNode};
use crate::ContentId;
use crate::content::keys::effects::{
    ConditionalEffectKey, ConditionalTagKey, ExecutionKey, ModifierKey, OutcomeKey, OutputKey,
};
use crate::content::node::Node;
use crate::effect::{Conditional, ExecutionDef, OutcomeDef, Output, ScopedModifier};
use crate::formula::{Formula, Names, Side};
use crate::grammar::Key;

const MAX_LOCALS: usize = 256;

impl FromNode for ExecutionDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.definition(node, |fields| Self {
            // Scoped modifiers run before the `let` lines, so they are read before those have names.
            scoped: fields.or_default(ExecutionKey::Scoped),
            locals: fields.with(ExecutionKey::Let, locals).unwrap_or_default(),
            outputs: fields.or_default(ExecutionKey::Outputs),
            native: fields.with(ExecutionKey::Native, |reader, node| {
                reader.native(node, &reader.natives.executions)
            }),
            scales_with_stacks: fields.or_default(ExecutionKey::ScalesWithStacks),
            outcome: fields.get(ExecutionKey::Outcome),
            effects: fields
                .with(ExecutionKey::Effects, |reader, node| {
                    conditionals(
                        reader,
                        node,
                        ConditionalEffectKey::Effect,
                        ConditionalEffectKey::When,
                    )
                })
                .unwrap_or_default(),
            suppress_cues: fields.get(ExecutionKey::SuppressCues),
        })
    }
}

fn locals(reader: &mut ContentReader, node: &Node) -> Option<Vec<Formula>> {
    match node.items().get(MAX_LOCALS) {
        Some(extra) => reader.fail(
            extra.at,
            format!("an execution may have {MAX_LOCALS} `let` lines at most"),
        ),
        None => reader.list(node, local),
    }
}

fn local(reader: &mut ContentReader, node: &Node) -> Option<Formula> {
    let (name, formula) = reader.assignment(node)?;
    reader.current.locals.push(name.into());
    Some(formula)
}

impl ContentReader<'_> {
    /// A `let` line. Even one with a mistake in its formula gives its name, so that the lines that use
    /// it are not reported too.
    pub(super) fn assignment<'n>(&mut self, node: &'n Node) -> Option<(&'n str, Formula)> {
        let line = self.text(node, "a line such as \"damage = 2 * level\"")?;
        let Some((left, _)) = line
            .split_once('=')
            .filter(|(left, _)| is_word(left.trim()))
        else {
            return self.fail(
                node.at,
                "a `let` line is a name, `=` and a formula, as in \"damage = 2 * level\"",
            );
        };
        let name = left.trim();
        if is_reserved(name) || self.is_attribute(name) {
            self.report(
                node.at,
                format!("`{name}` already has a meaning in formulas; choose another name"),
            );
        }
        Some((
            name,
            self.parse_formula(node, line, left.len() + 1)
                .unwrap_or_default(),
        ))
    }
}

pub(super) fn is_word(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_numeric())
        && name
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// Each is a name, or a table of the keys `name` and `when`.
fn conditionals<Id: ContentId>(
    reader: &mut ContentReader,
    node: &Node,
    name: impl Key,
    when: impl Key,
) -> Option<Vec<Conditional<Id>>> {
    reader.list(node, |reader, node| match node.as_table() {
        Some(_) => reader.table(node, |fields| {
            Some(Conditional {
                when: fields.get(when),
                item: fields.get(name)?,
            })
        }),
        None => Some(Conditional {
            item: reader.read(node)?,
            when: None,
        }),
    })
}

impl FromNode for ScopedModifier {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let captured = fields.with(ModifierKey::Attribute, |reader, node| {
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
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let (attribute, operation, when) = (
                fields.get(ModifierKey::Attribute),
                fields.operation(),
                fields.get(OutputKey::When),
            );
            let on_source = fields.with(OutputKey::On, ContentReader::keyword) == Some(Side::Other);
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
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            Some(Self {
                amount: fields.get(OutcomeKey::Amount),
                tags: fields
                    .with(OutcomeKey::Tags, |reader, node| {
                        conditionals(
                            reader,
                            node,
                            ConditionalTagKey::Tag,
                            ConditionalTagKey::When,
                        )
                    })
                    .unwrap_or_default(),
                target_event: fields.get(OutcomeKey::TargetEvent),
                source_event: fields.get(OutcomeKey::SourceEvent),
            })
        })
    }
}
