//! Applying an effect that is already there.

use super::{EffectDef, Overflow, Stacking};
use crate::cause::Via;
use crate::content::Definitions;
use crate::formula::Scope;
use crate::runtime::Operation;
use crate::{AbilitySystem, ActiveEffect, ActorId, EffectHandle, EffectId, EffectRefusal, Spec};

impl AbilitySystem {
    /// The stack that `source` would add to, if the effect stacks and there is one.
    pub(crate) fn find_stack(
        &self,
        content: &Definitions,
        effect: EffectId,
        source: Option<ActorId>,
    ) -> Option<usize> {
        let by_source = content.effects[effect].stacking.as_ref()?.by_source;
        self.effects.iter().position(|active| {
            active.effect() == effect && (!by_source || active.spec.source == source)
        })
    }

    /// The application that a spec is, is a tick of, or is about to stack on.
    pub(crate) fn application_of(
        &self,
        content: &Definitions,
        spec: &Spec,
    ) -> Option<&ActiveEffect> {
        let is_it = |active: &ActiveEffect| {
            let own = active.spec.cause;
            active.effect() == spec.effect
                && [own, own.via(Via::Tick, active.ticks.into())].contains(&spec.cause)
        };
        let index = self.effects.iter().position(is_it);
        Some(&self.effects[index.or_else(|| self.find_stack(content, spec.effect, spec.source))?])
    }
}

impl Operation<'_> {
    pub(crate) fn find_stack(&self, effect: EffectId, source: Option<ActorId>) -> Option<usize> {
        self.actor.find_stack(self.content, effect, source)
    }

    /// The stacks that the effect will have if `spec` is applied.
    pub(super) fn stacks_after(&self, def: &EffectDef, spec: &Spec) -> u16 {
        match def
            .stacking
            .as_ref()
            .zip(self.find_stack(spec.effect, spec.source))
        {
            Some((stacking, index)) => self.actor.effects[index]
                .stacks
                .saturating_add(1)
                .min(stacking.limit),
            None => 1,
        }
    }

    pub(super) fn restack(
        &mut self,
        def: &EffectDef,
        stacking: &Stacking,
        mut fresh: ActiveEffect,
        pool: Option<f64>,
    ) -> Result<EffectHandle, EffectRefusal> {
        self.overflow(stacking, &fresh)?;
        // An overflow effect may have removed the stack.
        let Some(index) = self.find_stack(fresh.effect(), fresh.spec.source) else {
            fresh.inhibited = def
                .ongoing
                .as_ref()
                .is_some_and(|ongoing| !ongoing.passes(&self.content.tags, &self.actor.tags));
            return self.add(def, fresh, pool);
        };
        let is_lent = self.work.lending == Some(fresh.spec.cause);
        let old = &self.actor.effects[index];
        let mut stacked = ActiveEffect {
            ends_at: if stacking.restart_duration {
                fresh.ends_at
            } else {
                old.ends_at
            },
            next_tick: if stacking.restart_period {
                fresh.next_tick
            } else {
                old.next_tick
            },
            ticks: old.ticks,
            stacks: old.stacks.saturating_add(1).min(stacking.limit),
            inhibited: old.inhibited,
            ..fresh
        };
        stacked.spec.cause = old.spec.cause;
        let handle = stacked.handle();
        let old = std::mem::replace(&mut self.actor.effects[index], stacked);
        let gains_no_stack = old.stacks == self.actor.effects[index].stacks;
        self.activate_effect(def, index)
            .inspect_err(|_| self.actor.effects[index] = old)?;
        if let Some(size) = pool {
            self.set_pool(handle, size);
        }
        self.follow_stacks(def, index);
        if !is_lent {
            self.actor.forget_displaced_specs(handle);
        }
        if !is_lent && gains_no_stack {
            self.renew_overdrafts(def, handle);
        }
        self.relevel_effect_grants(handle);
        if stacking.restart_period
            && def
                .period
                .as_ref()
                .is_some_and(|period| period.execute_on_apply)
        {
            self.tick(handle);
        }
        Ok(handle)
    }

    /// Evaluates the magnitudes of an effect's cues for the stacks that it has now.
    pub(super) fn follow_stacks(&mut self, def: &EffectDef, index: usize) {
        let formulas = def.cues.iter().flat_map(|cue| &cue.magnitude);
        for (slot, formula) in (def.held_modifiers().len()..).zip(formulas) {
            let active = &self.actor.effects[index];
            let (spec, stacks) = (active.spec.clone(), active.stacks);
            let magnitude = self.evaluate_finite(formula, &Scope::of_held(&spec, stacks));
            if let Some(kept) = self.actor.effects[index].magnitudes.get_mut(slot) {
                *kept = magnitude.unwrap_or(*kept);
            }
        }
    }

    fn overflow(&mut self, stacking: &Stacking, fresh: &ActiveEffect) -> Result<(), EffectRefusal> {
        let stack = self
            .find_stack(fresh.effect(), fresh.spec.source)
            .map(|index| &self.actor.effects[index]);
        let Some(full) = stack
            .filter(|stack| stack.stacks >= stacking.limit)
            .map(ActiveEffect::handle)
        else {
            return Ok(());
        };
        self.apply_followers(
            &fresh.spec,
            stacking.overflow_effects.iter().copied(),
            fresh.spec.cause,
            Via::Overflow,
        );
        if stacking.overflow == Overflow::Clear {
            self.remove(full, None);
        }
        if stacking.overflow == Overflow::Allow {
            Ok(())
        } else {
            Err(EffectRefusal::Overflow)
        }
    }
}
