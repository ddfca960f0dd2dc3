//! `[effects]`.

use super::{ContentReader, Fields, FromNode};
use crate::content::keys::effects::{
    AbsorbKey, AdditionalKey, EffectCueKey, EffectFilterKey, EffectKey, LastingKey, ModifierKey,
    ModifierRequirementKey, OperatorKey, PeriodicKey, StackingKey,
};
use crate::content::node::Node;
use crate::content::problem::nearest;
use crate::effect::{
    Absorb, Additional, CueDef, Duration, EffectDef, EffectFilter, MAX_MODIFIERS, ModifierDef,
    Period, PoolDef, Stacking,
};
use crate::formula::{Formula, Names, Side};
use crate::grammar::Key;
use crate::tag::Requirement;
use crate::{AttributeId, ModifierOp};

impl FromNode for EffectDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.definition(node, |fields| {
            let executes = fields.has(LastingKey::Period) || !fields.has(EffectKey::Duration);
            reject_meaningless_keys(fields, executes);
            Self {
                duration: fields.or_default(EffectKey::Duration),
                period: period(fields),
                modifiers: fields
                    .with(EffectKey::Modifiers, |reader, node| {
                        modifiers(reader, node, executes)
                    })
                    .unwrap_or_default(),
                executions: fields.or_default(EffectKey::Executions),
                stacking: fields.get(LastingKey::Stacking),
                tags: fields.or_default(EffectKey::Tags),
                grants_tags: fields.or_default(LastingKey::GrantsTags),
                blocks_abilities: fields.or_default(LastingKey::BlocksAbilities),
                grants_abilities: fields.grants(LastingKey::GrantsAbilities, false),
                cues: fields.or_default(EffectKey::Cues),
                application: requirement(fields, EffectKey::Application),
                check: fields.get(EffectKey::Check),
                chance: fields.with(EffectKey::Chance, |reader, node| {
                    reader.formula_where(
                        node,
                        |chance| (0.0..=1.0).contains(&chance),
                        "a chance runs from 0 to 1",
                    )
                }),
                ongoing: requirement(fields, LastingKey::Ongoing),
                removal: requirement(fields, EffectKey::Removal),
                removes: fields.or_default(EffectKey::Removes),
                immune_to: fields.or_default(LastingKey::ImmuneTo),
                additional: fields.or_default(EffectKey::Additional),
                on_expire: fields.or_default(LastingKey::OnExpire),
                on_remove: fields.or_default(LastingKey::OnRemove),
                on_end: fields.or_default(LastingKey::OnEnd),
                survives: fields
                    .with(LastingKey::Survives, |reader, node| {
                        reader.list(node, ContentReader::keyword)
                    })
                    .unwrap_or_default(),
                pool: pool(fields),
                intercepts: fields.get(LastingKey::Intercepts),
                alters: fields.or_default(LastingKey::Alters),
                blocks_input: fields.or_default(LastingKey::BlocksInput),
                reaches_stowed: reaches_stowed(fields, executes),
                is_cost: false,
                captures: Vec::new(),
                follows_source: false,
                shortcuts: Default::default(),
            }
        })
    }
}

fn reaches_stowed(fields: &mut Fields, executes: bool) -> bool {
    if !(executes && fields.has(EffectKey::Modifiers)) {
        fields.reject(
            &[EffectKey::StowedItems],
            "has a meaning only for the `modifiers` of an instant or periodic effect",
        );
        return false;
    }
    fields.or_default(EffectKey::StowedItems)
}

/// `None` if it asks for nothing.
fn requirement(fields: &mut Fields, key: impl Key) -> Option<Requirement> {
    let requirement: Requirement = fields.get(key)?;
    (!requirement.is_empty()).then_some(requirement)
}

fn reject_meaningless_keys(fields: &mut Fields, executes: bool) {
    if !fields.has(EffectKey::Duration) {
        fields.reject(
            LastingKey::ALL,
            "has no meaning on an instant effect; give the effect a `duration`",
        );
    }
    if !fields.has(LastingKey::Period) {
        fields.reject(PeriodicKey::ALL, "has no meaning without a `period`");
    }
    if !executes {
        fields.reject(&[EffectKey::Executions], "run only in instant and periodic effects; give the effect a `period`, or no `duration`");
    }
}

impl FromNode for Duration {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        Some(match node.as_text() {
            Some("infinite") => Self::Infinite,
            Some(word) if is_slip_for_duration_word(word, reader) => {
                reader.report(
                    node.at,
                    "a duration is a number, a formula or \"infinite\"; an instant effect has none",
                );
                Self::Infinite
            }
            _ => Self::Timed(reader.read(node).unwrap_or_default()),
        })
    }
}

fn is_slip_for_duration_word(text: &str, reader: &ContentReader) -> bool {
    let is_word = text
        .chars()
        .all(|letter| letter.is_alphabetic() || letter == '.');
    is_word
        && !reader.is_attribute(text)
        && nearest(text, ["infinite", "forever", "instant"].into_iter()).is_some()
}

fn period(fields: &mut Fields) -> Option<Period> {
    let length = fields.with(LastingKey::Period, |reader, node| {
        reader.formula_where(node, |period| period > 0.0, "a period must be above 0")
    });
    let (execute_on_apply, on_resume) = (
        fields.or_default(PeriodicKey::ExecuteOnApply),
        fields.word(PeriodicKey::OnResume),
    );
    let partial_tick = fields.or_default(PeriodicKey::PartialTick);
    Some(Period {
        length: length?,
        execute_on_apply,
        on_resume,
        partial_tick,
    })
}

fn pool(fields: &mut Fields) -> Option<PoolDef> {
    if !fields.has(LastingKey::Pool) {
        let why = "needs a `pool` to take from";
        fields.reject(&[LastingKey::Absorbs], why);
        fields.reject(&[PeriodicKey::Drain], why);
    }
    let (size, absorbs) = (
        fields.with(LastingKey::Pool, ContentReader::extent),
        fields.get(LastingKey::Absorbs),
    );
    let drain = fields.get(PeriodicKey::Drain);
    Some(PoolDef {
        size: size?,
        drain,
        absorbs,
    })
}

impl FromNode for Absorb {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        let absorb = match node.as_table() {
            None => Self {
                attribute: reader.read(node)?,
                only: Vec::new(),
                priority: 0.0,
                share: Formula::constant(1.0),
            },
            Some(_) => reader.table(node, |fields| {
                let share = fields.with(AbsorbKey::Share, |reader, node| {
                    reader.formula_where(
                        node,
                        |share| (0.0..=1.0).contains(&share),
                        "a share runs from 0 to 1",
                    )
                });
                Some(Self {
                    only: fields.or_default(AbsorbKey::Only),
                    priority: fields.or_default(AbsorbKey::Priority),
                    attribute: fields.get(AbsorbKey::Attribute)?,
                    share: share?,
                })
            })?,
        };
        let def = &mut reader.content.attributes[absorb.attribute];
        if def.formula.is_some() || def.per_actor {
            return reader.fail(node.at, "a pool cannot absorb for a derived or `per_actor` attribute; name the one that damage changes");
        }
        def.links.absorbed = true;
        Some(absorb)
    }
}

pub(super) fn modifiers(
    reader: &mut ContentReader,
    node: &Node,
    executes: bool,
) -> Option<Vec<ModifierDef>> {
    if let Some(extra) = node.items().get(MAX_MODIFIERS) {
        return reader.fail(
            extra.at,
            format!("an effect may have {MAX_MODIFIERS} modifiers at most"),
        );
    }
    reader.list(node, |reader, node| {
        let modifier: ModifierDef = reader.read(node)?;
        if executes {
            reader.note_executed(
                node.at,
                modifier.attribute,
                modifier.op,
                &modifier.magnitude,
            );
        } else if modifier.magnitude.reads.fleeting {
return reader.fail(node.at, "a held modifier cannot follow timers, other effects, `toward` or `distance`; give the effect a `period`, or pass the number with `set`");
} else if reader.content.attributes[modifier.attribute].per_actor {
return reader.fail(node.at, "a `per_actor` attribute takes no held modifier; change it with an instant or periodic effect");
} else if modifier.magnitude.reads.other_dead {
            return reader.fail(node.at, "a held modifier cannot follow `source.dead`; apply the effect with `while_active`, which ends as its source dies");
        }
        Some(modifier)
    })
}

impl FromNode for ModifierDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let (attribute, operation) = (fields.get(ModifierKey::Attribute), fields.operation());
            let requirements = [
                fields
                    .with(
                        ModifierRequirementKey::Source,
                        ContentReader::source_requirement,
                    )
                    .unwrap_or_default(),
                fields.or_default(ModifierRequirementKey::Target),
            ];
            let requirements =
                (!requirements.iter().all(Requirement::is_empty)).then(|| Box::new(requirements));
            let (op, magnitude) = operation?;
            Some(Self {
                requirements,
                ..Self::plain(attribute?, op, magnitude)
            })
        })
    }
}

impl ModifierDef {
    pub(super) fn plain(attribute: AttributeId, op: ModifierOp, magnitude: Formula) -> Self {
        Self {
            attribute,
            op,
            live: magnitude.is_live(),
            magnitude,
            requirements: None,
        }
    }
}

impl Fields<'_, '_> {
    /// The one key that names an operator, with its magnitude.
    pub(super) fn operation(&mut self) -> Option<(ModifierOp, Formula)> {
        let (key, node) = self.need_one_of()?;
        let op = match key {
            OperatorKey::Add => ModifierOp::Add,
            OperatorKey::Multiply => ModifierOp::Multiply,
            OperatorKey::Divide => ModifierOp::Divide,
            OperatorKey::Compound => ModifierOp::Compound,
            OperatorKey::AddFinal => ModifierOp::AddFinal,
            OperatorKey::Override => ModifierOp::Override,
        };
        Some((op, self.reader.read(node)?))
    }
}

impl FromNode for Stacking {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            Some(Self {
                by_source: fields.with(StackingKey::By, ContentReader::keyword)
                    == Some(Side::Other),
                limit: fields
                    .get(StackingKey::Limit)
                    .filter(|&limit: &u16| limit > 0)
                    .unwrap_or(u16::MAX),
                restart_duration: fields.or_default(StackingKey::RestartDuration),
                restart_period: fields.or_default(StackingKey::RestartPeriod),
                on_expire: fields.word(StackingKey::OnExpire),
                overflow: fields.word(StackingKey::Overflow),
                overflow_effects: fields.or_default(StackingKey::OverflowEffects),
            })
        })
    }
}

impl FromNode for CueDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        if node.as_table().is_none() {
            return Some(Self {
                tag: reader.cue(node)?,
                magnitude: None,
            });
        }
        reader.table(node, |fields| {
            Some(Self {
                magnitude: fields.get(EffectCueKey::Magnitude),
                tag: fields.with(EffectCueKey::Cue, ContentReader::cue)?,
            })
        })
    }
}

impl FromNode for Additional {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        if node.as_table().is_none() {
            return Some(Self {
                effect: reader.read(node)?,
                source: Requirement::default(),
            });
        }
        reader.table(node, |fields| {
            Some(Self {
                source: fields
                    .with(AdditionalKey::Source, ContentReader::source_requirement)
                    .unwrap_or_default(),
                effect: fields.get(AdditionalKey::Effect)?,
            })
        })
    }
}

impl FromNode for EffectFilter {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        let catalogue = &reader.content.catalogue;
        match node.as_text() {
            Some(name) if catalogue.get::<crate::Tag>(name).is_none() && catalogue.get::<crate::EffectId>(name).is_some() => {
                reader.fail(node.at, format!("a name alone is a tag here; for the effect, write `{{ effects = [\"{name}\"] }}`"))
            }
            Some(_) => Some(Self { tags: reader.read(node)?, ..Self::default() }),
            None => reader.table(node, |fields| Some(effect_filter(fields))),
        }
    }
}

fn effect_filter(fields: &mut Fields) -> EffectFilter {
    let source = fields.with(EffectFilterKey::Source, ContentReader::source_requirement);
    let effects = fields.with(EffectFilterKey::Effects, |reader, node| {
        reader.without_using(|reader| reader.read(node))
    });
    EffectFilter {
        effects: effects.unwrap_or_default(),
        tags: fields.requirement(),
        source: source.unwrap_or_default(),
    }
}
