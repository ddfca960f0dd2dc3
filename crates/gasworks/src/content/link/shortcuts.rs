//! Works out once what would come out the same each time that an effect or attribute is used.

use crate::AttributeId;
use crate::attribute::{AttributeDef, Bounds, Hooks};
use crate::content::Definitions;
use crate::effect::{Change, Duration, EffectDef, Prepared, Shortcuts};
use crate::formula::Formula;
use crate::id::ById;
use crate::number::is_storable;
use crate::time::timer_length;

pub(super) fn find(content: &mut Definitions) {
    for attribute in &mut content.attributes.0 {
        attribute.links.fixed_bounds = fixed_bounds(attribute);
    }
    for effect in &mut content.effects.0 {
        let held = effect.held_modifiers().iter();
        effect.shortcuts = Shortcuts {
            held: held
                .map(|modifier| (modifier.attribute, modifier.op))
                .collect(),
            always_admitted: !content.links.has_immunities && is_unconditional(effect),
            // A talent may scale any effect.
            prepared: prepared(effect)
                .filter(|_| !content.links.has_talents && effect.pool.is_none()),
            changes: changes(effect, &content.attributes).filter(|_| !content.links.has_talents),
            executes_plainly: executes_plainly(effect, &content.attributes),
            holds_rolls: holds_rolls(effect),
        };
    }
}

fn fixed_bounds(attribute: &AttributeDef) -> Option<Bounds> {
    let fixed =
        |bound: &Option<Formula>, open| bound.as_ref().map_or(Some(open), Formula::as_constant);
    Some(Bounds {
        min: fixed(&attribute.min, f64::NEG_INFINITY)?,
        max: fixed(&attribute.max, f64::INFINITY)?,
    })
}

fn is_unconditional(effect: &EffectDef) -> bool {
    effect.application.is_none()
        && effect.check.is_none()
        && effect.removal.is_none()
        && effect.chance.is_none()
}

fn prepared(effect: &EffectDef) -> Option<Prepared> {
    let timer = |formula: &Formula| timer_length(finite_constant(formula)?);
    let held = effect
        .held_modifiers()
        .iter()
        .map(|modifier| &modifier.magnitude);
    let magnitudes = held.chain(effect.cues.iter().flat_map(|cue| &cue.magnitude));
    has_no_modifier_requirements(effect).then_some(Prepared {
        duration: match &effect.duration {
            Duration::Timed(formula) => timer(formula)?,
            Duration::Instant | Duration::Infinite => 0.0,
        },
        period: effect
            .period
            .as_ref()
            .map_or(Some(0.0), |period| timer(&period.length))?,
        disabled: 0,
        pool: None,
        magnitudes: magnitudes.map(finite_constant).collect::<Option<_>>()?,
    })
}

fn holds_rolls(effect: &EffectDef) -> bool {
    let duration = match &effect.duration {
        Duration::Timed(formula) => Some(formula),
        Duration::Instant | Duration::Infinite => None,
    };
    let period = effect.period.as_ref().map(|period| &period.length);
    let held = effect.held_modifiers().iter();
    held.map(|modifier| &modifier.magnitude)
        .chain(effect.cues.iter().flat_map(|cue| &cue.magnitude))
        .chain(duration)
        .chain(period)
        .chain(effect.pool.iter().map(|pool| &pool.size))
        .any(|formula| formula.expr.may_roll())
}

fn changes(
    effect: &EffectDef,
    attributes: &ById<AttributeId, AttributeDef>,
) -> Option<Box<[Change]>> {
    if effect.reaches_stowed
        || !(effect.executions.is_empty() && has_no_modifier_requirements(effect))
    {
        return None;
    }
    let changes = effect.modifiers.iter().map(|modifier| {
        let target = &attributes[modifier.attribute];
        let is_plain = target.hooks.is_none()
            && target.formula.is_none()
            && !(target.meta || target.per_actor || target.links.absorbed);
        is_plain.then_some(Change {
            attribute: modifier.attribute,
            op: modifier.op,
            magnitude: finite_constant(&modifier.magnitude)?,
            on_source: false,
        })
    });
    changes.collect()
}

fn executes_plainly(effect: &EffectDef, attributes: &ById<AttributeId, AttributeDef>) -> bool {
    let edits_modifiers = |hooks: &Hooks| {
        hooks.veto.is_some()
            || hooks.pre_execute.is_some()
            || hooks.post_execute.is_some()
            || hooks.native.is_some()
    };
    let mut hooks = effect
        .modifiers
        .iter()
        .filter_map(|modifier| attributes[modifier.attribute].hooks.as_deref());
    effect.executions.is_empty() && !hooks.any(edits_modifiers)
}

fn has_no_modifier_requirements(effect: &EffectDef) -> bool {
    effect
        .modifiers
        .iter()
        .all(|modifier| modifier.requirements.is_none())
}

fn finite_constant(formula: &Formula) -> Option<f64> {
    formula.as_constant().filter(|&value| is_storable(value))
}
