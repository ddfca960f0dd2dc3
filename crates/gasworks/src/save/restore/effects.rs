//! Restores an actor's effects and loans, fitted to what content now says of them.

use std::collections::HashSet;

use smallvec::SmallVec;

use super::Loader;
use super::settle::Upkeep;
use crate::effect::{Duration, Lender, Loan};
use crate::formula::{Formula, Scope};
use crate::id::sealed::Indexed;
use crate::save::schema::{self, Seconds};
use crate::save::{LossKind, SaveError};
use crate::{AbilitySystem, ActiveEffect, Context, EffectHandle, EffectId, Span, Spec, Time};

impl Loader<'_> {
    pub(super) fn effects(
        &mut self,
        saved: &schema::Actor,
        actor: &mut AbilitySystem,
        upkeep: &mut Upkeep,
    ) -> Result<(), SaveError> {
        let mut handles = HashSet::new();
        for effect in &saved.effects {
            let unique = handles.insert(effect.spec.id.0);
            SaveError::corrupt_unless(
                unique,
                format_args!("two effects of {} have one id", saved.id.0),
            )?;
            let active = self.effect(effect, actor);
            actor.effects.extend(active);
        }
        let loans = saved
            .loans
            .iter()
            .filter_map(|loan| self.loan(loan, actor, upkeep))
            .collect();
        actor.kit_mut().loans = loans;
        if !upkeep.orphan {
            let before = self.look_up_all::<EffectId>(&saved.endowment.effects);
            let now = &self.content.0.archetype(actor.archetype).effects;
            let added = now
                .iter()
                .filter(|effect| !before.contains(&effect.index()));
            upkeep
                .new_effects
                .extend(added.map(|&effect| (None, effect)));
            let withdrawn = actor.effects.iter().filter(|active| {
                before.contains(&active.effect().index())
                    && !now.contains(&active.effect())
                    && active.spec.source == Some(actor.id)
            });
            upkeep.withdrawn.extend(withdrawn.map(ActiveEffect::handle));
        }
        Ok(())
    }

    fn effect(&mut self, saved: &schema::Effect, actor: &AbilitySystem) -> Option<ActiveEffect> {
        let spec = self.spec(&saved.spec)?;
        let def = &self.content.0.effects[spec.effect];
        if def.is_instant() {
            self.lose(&saved.spec.effect, LossKind::NoLongerLasts);
            return None;
        }
        let limit = def.stacking.as_ref().map_or(1, |stacking| stacking.limit);
        if saved.stacks > limit {
            self.lose(&saved.spec.effect, LossKind::StacksCut);
        }
        let duration = match &def.duration {
            Duration::Timed(formula) => Some(formula),
            Duration::Instant | Duration::Infinite => None,
        };
        let period = def.period.as_ref().map(|period| &period.length);
        let (duration, ends_at) = self.timer(duration, (saved.duration, saved.ends), actor, &spec);
        let (length, mut next_tick) =
            self.timer(period, (saved.period, saved.next_tick), actor, &spec);
        if period.and_then(Formula::as_constant).is_some() {
            next_tick = next_tick.min(self.now + length);
        }
        let (disabled, magnitudes) = self.modifiers(saved, actor, &spec);
        Some(ActiveEffect {
            spec,
            ends_at,
            next_tick,
            duration,
            period: length,
            ticks: saved.ticks,
            stacks: saved.stacks.min(limit),
            inhibited: saved.inhibited,
            disabled,
            magnitudes,
        })
    }

    /// Its length and its deadline. A length that content gives as a number wins over the saved one,
    /// and a timer that the effect did not have starts now.
    fn timer(
        &self,
        formula: Option<&Formula>,
        (length, deadline): (Option<Seconds>, Option<Seconds>),
        actor: &AbilitySystem,
        spec: &Spec,
    ) -> (Span, Time) {
        let Some(formula) = formula else {
            return (Span::ZERO, Time::NEVER);
        };
        let kept = length
            .filter(|_| formula.as_constant().is_none())
            .map(Span::from);
        let span = kept.unwrap_or_else(|| Span::from_formula(self.evaluate(formula, actor, spec)));
        let span = span.max(Span::SHORTEST_TIMER);
        (
            span,
            length.map_or(self.now + span, |_| self.deadline(deadline)),
        )
    }

    /// Each saved modifier goes to the first that is left with its attribute and operator.
    fn modifiers(
        &self,
        saved: &schema::Effect,
        actor: &AbilitySystem,
        spec: &Spec,
    ) -> (u64, SmallVec<[f32; 4]>) {
        let def = &self.content.0.effects[spec.effect];
        let afresh = |formula| {
            Some(self.evaluate(formula, actor, spec))
                .filter(|it| it.is_finite())
                .unwrap_or(0.0)
        };
        let mut left: Vec<_> = saved
            .modifiers
            .iter()
            .map(|it| (self.look_up(&it.attribute), it))
            .collect();
        let unmet = def.disabled_modifiers(&self.content.0, spec, actor);
        let (mut disabled, mut magnitudes) = (0, SmallVec::new());
        for (position, modifier) in def.modifiers.iter().enumerate() {
            let found = left.iter().position(|(attribute, it)| {
                *attribute == Some(modifier.attribute) && it.op == modifier.op.key()
            });
            let found = found.map(|index| left.remove(index).1);
            let bit = 1 << position;
            disabled |= match found.filter(|_| modifier.requirements.is_some()) {
                Some(saved) => {
                    if saved.disabled {
                        bit
                    } else {
                        0
                    }
                }
                None => unmet & bit,
            };
            if !def.executes() {
                magnitudes.push(
                    found
                        .and_then(|it| it.magnitude)
                        .unwrap_or_else(|| afresh(&modifier.magnitude)),
                );
            }
        }
        for (index, formula) in def.cues.iter().flat_map(|cue| &cue.magnitude).enumerate() {
            magnitudes.push(
                saved
                    .cue_magnitudes
                    .get(index)
                    .copied()
                    .unwrap_or_else(|| afresh(formula)),
            );
        }
        (disabled, magnitudes)
    }

    fn evaluate(&self, formula: &Formula, actor: &AbilitySystem, spec: &Spec) -> f32 {
        Context::alone(&self.content.0, actor, &Scope::of_spec(spec, 1)).evaluate(formula)
    }

    fn loan(
        &mut self,
        saved: &schema::Loan,
        actor: &AbilitySystem,
        upkeep: &mut Upkeep,
    ) -> Option<Loan> {
        let effect = EffectHandle(saved.effect.into());
        let lent = actor.effects[actor.effect_index(effect)?].effect();
        let lender = match &saved.lender {
            schema::Lender::Run(run) => Lender::Run((*run).into()),
            schema::Lender::Zone(zone) => Lender::Zone((*zone).into()),
            schema::Lender::Item(name) => {
                let item = self
                    .find(name)
                    .filter(|&item| actor.equipped().any(|equipped| equipped == item));
                let Some(item) =
                    item.filter(|&item| self.content.0.items[item].effects.contains(&lent))
                else {
                    upkeep.withdrawn.extend(saved.has_stack.then_some(effect));
                    return None;
                };
                Lender::Item(item)
            }
        };
        upkeep
            .lenders
            .extend(Some(lender).filter(|lender| !matches!(lender, Lender::Item(_))));
        Some(Loan {
            lender,
            effect,
            has_stack: saved.has_stack,
        })
    }
}
