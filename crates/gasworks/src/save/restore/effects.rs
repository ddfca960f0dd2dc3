//! Restores an actor's effects and loans, fitted to what content now says of them.

use std::collections::HashSet;

use super::settle::Upkeep;
use super::{Loader, repeatable};
use crate::effect::{Duration, Lender, Loan, Magnitudes, Term};
use crate::formula::{Formula, Scope};
use crate::id::sealed::Indexed;
use crate::number::is_storable;
use crate::save::schema::{self, Seconds};
use crate::save::{LossKind, SaveError};
use crate::time::FineTime;
use crate::{AbilitySystem, ActiveEffect, Context, EffectHandle, EffectId, Kind, Spec};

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
            let Some(active) = self.effect(effect, actor) else {
                continue;
            };
            // It leaves with its item as if it had never been there, so that it can return with no trace.
            if upkeep.effects_set_aside.contains(&active.handle()) {
                self.lose(&effect.spec.effect, LossKind::NoLongerGiven(Kind::Effect));
                continue;
            }
            if let Some(secrets) = active.spec.lacked_secrets(actor.id, self.content) {
                upkeep.lacked_secrets.insert(active.handle(), secrets);
            }
            if let Some(pool) = &self.content.0.effects[active.effect()].pool {
                let full = || self.evaluate(&pool.size, actor, &active.spec);
                let left = effect.pool.unwrap_or_else(full);
                actor.store_pool(
                    active.handle(),
                    if is_storable(left) {
                        left.max(0.0)
                    } else {
                        0.0
                    },
                );
            }
            actor.effects.push(active);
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
        let scope = Scope::of_held(&spec, saved.stacks.min(limit));
        let ends_at = self.fine_deadline(saved.ends, saved.ends_excess);
        let evaluate = |formula| Context::alone(&self.content.0, actor, &scope).evaluate(formula);
        let altered = |formula| actor.altered_duration(&self.content.0, &spec, evaluate(formula));
        let (duration, ends_at) = self.timer(duration, (saved.duration, ends_at), altered);
        let next_tick = self.fine_deadline(saved.next_tick, saved.next_tick_excess);
        let (length, mut next_tick) = self.timer(period, (saved.period, next_tick), evaluate);
        if period.and_then(Formula::as_constant).is_some() && saved.period != Some(Seconds(length))
        {
            let at_the_latest = FineTime::from(self.now).after(length);
            next_tick = std::cmp::min_by_key(next_tick, at_the_latest, |tick| tick.time());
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
    fn timer<'f>(
        &self,
        formula: Option<&'f Formula>,
        (saved_length, deadline): (Option<Seconds>, FineTime),
        evaluate: impl FnOnce(&'f Formula) -> f64,
    ) -> (f64, FineTime) {
        let Some(formula) = formula else {
            return (0.0, FineTime::NEVER);
        };
        let length = repeatable(match saved_length {
            Some(Seconds(length)) if formula.as_constant().is_none() => length,
            _ => evaluate(formula),
        });
        match saved_length {
            Some(_) => (length, deadline),
            None => (length, FineTime::from(self.now).after(length)),
        }
    }

    /// Each saved modifier goes to the first that is left with its attribute and operator.
    fn modifiers(
        &self,
        saved: &schema::Effect,
        actor: &AbilitySystem,
        spec: &Spec,
    ) -> (u64, Magnitudes) {
        let def = &self.content.0.effects[spec.effect];
        let afresh = |formula| {
            Some(self.evaluate(formula, actor, spec))
                .filter(|&it| is_storable(it))
                .unwrap_or(0.0)
        };
        let mut left: Vec<_> = saved
            .modifiers
            .iter()
            .map(|it| (self.look_up(&it.attribute), it))
            .collect();
        let unmet = def.disabled_modifiers(&self.content.0, spec, actor);
        let (mut disabled, mut magnitudes) = (0, Magnitudes::new());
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

    fn evaluate(&self, formula: &Formula, actor: &AbilitySystem, spec: &Spec) -> f64 {
        Context::alone(&self.content.0, actor, &Scope::of_held(spec, 1)).evaluate(formula)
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
            schema::Lender::Bonus(id) => Lender::Bonus((*id).into()),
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
        upkeep.lenders.extend(
            Some(lender).filter(|lender| !matches!(lender, Lender::Item(_) | Lender::Bonus(_))),
        );
        Some(Loan {
            lender,
            effect,
            has_stack: saved.has_stack,
            displaced: saved.displaced.as_ref().and_then(|spec| self.spec(spec)),
            term: Term {
                until: saved.until.map(|until| self.time(until)),
                run: saved.run.map(Into::into),
            },
        })
    }
}
