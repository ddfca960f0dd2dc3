//! `[attributes]` and `[curves]`.

use super::{ContentReader, Fields, FromNode};
use crate::attribute::{AttributeDef, Hooks};
use crate::content::keys::actors::{AttributeKey, CurveKey, HookKey};
use crate::content::node::{Location, Node, Value};
use crate::curve::{Curve, Interpolation, Key, WrittenKey, with_tangents};
use crate::formula::{Dialect, Expr, Formula, Operator};
use crate::grammar::Key as _;
use crate::{AttributeId, ModifierOp};

impl FromNode for AttributeDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        if node.as_table().is_none() {
            return Some(Self {
                base: reader.read(node)?,
                ..Self::default()
            });
        }
        reader.definition(node, |fields| {
            let def = Self {
                base: fields.or_default(AttributeKey::Base),
                formula: fields.get(AttributeKey::Formula),
                min: fields.get(AttributeKey::Min),
                max: fields.get(AttributeKey::Max),
                keep_ratio: fields.or_default(AttributeKey::KeepRatio),
                meta: fields.or_default(AttributeKey::Meta),
                owner_only: fields.or_default(AttributeKey::OwnerOnly),
                per_actor: fields.or_default(AttributeKey::PerActor),
                most_negative_only: fields.or_default(AttributeKey::MostNegativeOnly),
                hooks: hooks(fields),
                links: Default::default(),
            };
            check_attribute(&def, fields);
            def
        })
    }
}

fn hooks(fields: &mut Fields) -> Option<Box<Hooks>> {
    let hooks = Hooks {
        veto: fields.formula_in(Dialect::Execution, HookKey::Veto),
        pre_execute: fields.formula_in(Dialect::Execution, HookKey::PreExecute),
        pre_base_change: fields.formula_in(Dialect::Hook, HookKey::PreBaseChange),
        pre_change: fields.formula_in(Dialect::Hook, HookKey::PreChange),
        post_execute: fields.get(HookKey::PostExecute),
        native: fields.with(HookKey::Hooks, |reader, node| {
            reader.native(node, &reader.natives.hooks)
        }),
    };
    HookKey::ALL
        .iter()
        .any(|&key| fields.has(key))
        .then(|| Box::new(hooks))
}

fn check_attribute(def: &AttributeDef, fields: &mut Fields) {
    if fields.has(AttributeKey::Formula) {
        let why = "has no meaning on a derived attribute, whose `formula` gives its base";
        fields.reject(
            &[
                AttributeKey::Base,
                AttributeKey::KeepRatio,
                AttributeKey::Meta,
            ],
            why,
        );
        let hooks = [
            HookKey::Veto,
            HookKey::PreExecute,
            HookKey::PreBaseChange,
            HookKey::PostExecute,
        ];
        fields.reject(&hooks, why);
    } else if def.keep_ratio && !fields.has(AttributeKey::Max) {
        fields.reject(
            &[AttributeKey::KeepRatio],
            "needs a `max` to keep the ratio to",
        );
    }
    if def.per_actor
        && (fields.has(AttributeKey::Formula)
            || fields.has(AttributeKey::Base)
            || def.meta
            || def.keep_ratio)
    {
        fields.reject(&[AttributeKey::PerActor], "starts at 0 for each actor, so it goes with none of `base`, `formula`, `meta` and `keep_ratio`");
    }
    let constant = |bound: &Option<Formula>| bound.as_ref()?.as_constant();
    if constant(&def.min)
        .zip(constant(&def.max))
        .is_some_and(|(min, max)| min > max)
    {
        fields.reject(&[AttributeKey::Min], "is above `max`");
    }
}

impl ContentReader<'_> {
    /// Notes that something at `at` changes an attribute's base, which is a mistake if it is derived.
    pub(super) fn note_executed(
        &mut self,
        at: Location,
        attribute: AttributeId,
        op: ModifierOp,
        magnitude: &Formula,
    ) {
        let def = &self.content.attributes[attribute];
        let lowers = match &magnitude.expr {
            Expr::Number(number) => *number < 0.0,
            Expr::Binary(Operator::Subtract, _) => true,
            // The sign is unknown. What has a bound is taken for a pool.
            _ => def.min.is_some() || def.max.is_some(),
        };
        if def.formula.is_some() {
            let name = self.content.name(attribute);
            self.report(at, format!("`{name}` is derived from a formula, so its base cannot be changed; change what it reads, or hold a modifier on it with a lasting effect"));
        } else if lowers && matches!(op, ModifierOp::Add | ModifierOp::AddFinal) && !def.meta {
            self.notes.spent.insert(attribute);
        }
    }
}

impl FromNode for Curve {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.definition(node, |fields| {
            let interpolation = fields.word(CurveKey::Interpolation);
            Self {
                keys: fields
                    .with(CurveKey::Keys, |reader, node| {
                        keys(reader, node, interpolation)
                    })
                    .unwrap_or_default(),
                interpolation,
            }
        })
    }
}

fn keys(reader: &mut ContentReader, node: &Node, interpolation: Interpolation) -> Option<Vec<Key>> {
    if node.items().is_empty() {
        return reader.fail(node.at, "a curve needs at least one key");
    }
    let mut last_level = f64::NEG_INFINITY;
    let written = reader.list(node, |reader, node| {
        match key(reader, node, interpolation)? {
            key if std::mem::replace(&mut last_level, key.level) < key.level => Some(key),
            _ => reader.fail(node.at, "each key's level must be above the one before"),
        }
    })?;
    Some(with_tangents(&written))
}

fn key(
    reader: &mut ContentReader,
    node: &Node,
    interpolation: Interpolation,
) -> Option<WrittenKey> {
    let Value::List(parts) = &node.value else {
        return reader.wrong_type(node, "a key such as `[1, 20]`");
    };
    let numbers: Vec<f64> = parts
        .iter()
        .map(|part| reader.read(part))
        .collect::<Option<_>>()?;
    let key = |level, value, tangents| {
        Some(WrittenKey {
            level,
            value,
            tangents,
        })
    };
    match (&numbers[..], interpolation) {
        (&[level, value], _) => key(level, value, None),
        (&[level, value, tangent], Interpolation::Cubic) => key(level, value, Some([tangent; 2])),
        (&[level, value, arrive, leave], Interpolation::Cubic) => {
            key(level, value, Some([arrive, leave]))
        }
        _ => reader.fail(
            node.at,
            "a key is `[level, value]`; only on a cubic curve may one or two tangents follow",
        ),
    }
}
