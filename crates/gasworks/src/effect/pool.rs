//! A value that an effect owns, such as what is left of an absorb.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Change, EffectFilter, Report};
use crate::formula::{Formula, Scope};
use crate::number::{is_storable, product, sum};
use crate::runtime::Operation;
use crate::{AbilitySystem, ActiveEffect, AttributeId, EffectHandle, EffectId, Spec};

/// The keys `pool`, `drain` and `absorbs`.
#[derive(Debug)]
pub(crate) struct PoolDef {
    pub size: Formula,
    /// What each tick takes out.
    pub drain: Option<Formula>,
    pub absorbs: Option<Absorb>,
}

#[derive(Debug)]
pub(crate) struct Absorb {
    pub attribute: AttributeId,
    /// If there are any, it absorbs only the effects that these match.
    pub only: Vec<EffectFilter>,
    /// The highest goes first, and of equals the oldest.
    pub priority: f64,
    /// The part of each amount that it takes.
    pub share: Formula,
}

/// It goes with the effect that it names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pool {
    pub effect: EffectHandle,
    pub left: f64,
}

/// What an `adjust_effect` step adds to the effects that it picks.
#[derive(Clone, Debug)]
pub(crate) struct Adjustment {
    pub filter: EffectFilter,
    pub seconds: f64,
    pub pool: f64,
}

impl AbilitySystem {
    /// What is left in the pools of all applications of an effect.
    pub fn pool(&self, effect: EffectId) -> f64 {
        let applications = self.effects.iter().filter(|it| it.effect() == effect);
        applications
            .filter_map(|it| self.pool_of(it.handle()))
            .fold(0.0, sum)
    }

    /// What is left in the pool of one application, if its effect has a `pool`.
    pub fn pool_of(&self, effect: EffectHandle) -> Option<f64> {
        let mut pools = self.kit().pools.iter();
        pools
            .find(|pool| pool.effect == effect)
            .map(|pool| pool.left)
    }

    pub(crate) fn store_pool(&mut self, effect: EffectHandle, left: f64) {
        let pools = &mut self.kit_mut().pools;
        match pools.iter_mut().find(|pool| pool.effect == effect) {
            Some(pool) => pool.left = left,
            None => pools.push(Pool { effect, left }),
        }
    }
}

impl Operation<'_> {
    /// Lets the formulas that read it follow.
    pub(super) fn set_pool(&mut self, effect: EffectHandle, left: f64) {
        self.actor
            .store_pool(effect, left.clamp(0.0, f32::MAX.into()));
        self.mark_status_readers();
        self.flush_or_report();
        if let Some(index) = self.actor.effect_index(effect) {
            self.follow_stacks(
                &self.content.effects[self.actor.effects[index].effect()],
                index,
            );
        }
    }

    /// An effect ends as something empties its pool.
    fn add_to_pool(&mut self, effect: EffectHandle, amount: f64) {
        let Some(before) = self
            .actor
            .pool_of(effect)
            .filter(|_| amount != 0.0 && is_storable(amount))
        else {
            return;
        };
        let left = sum(before, amount);
        self.set_pool(effect, left);
        if before > 0.0 && left <= 0.0 {
            self.remove(effect, None);
        }
    }

    /// After a tick, of which this `portion` was due.
    pub(super) fn drain_pool(
        &mut self,
        effect: EffectHandle,
        spec: &Spec,
        stacks: u16,
        portion: f64,
    ) {
        let pool = self.content.effects[spec.effect].pool.as_ref();
        if let Some(drain) = pool.and_then(|pool| pool.drain.as_ref())
            && let Some(amount) = self.evaluate_finite(drain, &Scope::of_spec(spec, stacks))
        {
            self.add_to_pool(effect, -product(amount, portion));
        }
    }

    /// What is left of a change once the pools have taken their part. They take what is added to a
    /// meta attribute, such as damage, and what is taken from any other.
    pub(super) fn absorb(&mut self, spec: &Spec, change: Change, report: &mut Report) -> Change {
        let content = self.content;
        let sign = if content.attributes[change.attribute].meta {
            1.0
        } else {
            -1.0
        };
        let mut amount = sign * change.magnitude;
        if !change.op.adds() || !is_storable(amount) || content.effects[spec.effect].is_cost {
            return change;
        }
        let absorber = |active: &ActiveEffect| {
            let absorb = content.effects[active.effect()]
                .pool
                .as_ref()?
                .absorbs
                .as_ref()?;
            let is_for_it =
                absorb.only.is_empty() || absorb.only.iter().any(|it| it.matches(content, spec));
            (absorb.attribute == change.attribute && is_for_it && !active.inhibited)
                .then(|| (absorb, active.spec.clone(), active.stacks))
        };
        let mut absorbers: SmallVec<[_; 2]> =
            self.actor.effects.iter().filter_map(absorber).collect();
        absorbers.sort_by(|a, b| b.0.priority.total_cmp(&a.0.priority));
        for (absorb, own_spec, stacks) in absorbers {
            let handle = EffectHandle(own_spec.cause);
            let left = self.actor.pool_of(handle).unwrap_or(0.0);
            let share = self.evaluate_finite(&absorb.share, &Scope::of_held(&own_spec, stacks));
            let taken = product(amount, share.unwrap_or(0.0).clamp(0.0, 1.0)).min(left);
            if taken > 0.0 {
                report.before_hook.get_or_insert_with(|| self.checkpoint());
                amount = sum(amount, -taken);
                self.set_pool(handle, sum(left, -taken));
                report.emptied.extend((taken >= left).then_some(handle));
            }
        }
        Change {
            magnitude: sign * amount + 0.0,
            ..change
        }
    }

    pub(crate) fn adjust_effects(&mut self, adjustment: &Adjustment) {
        let picked = self
            .actor
            .effects
            .iter()
            .filter(|it| adjustment.filter.matches(self.content, &it.spec));
        for handle in picked
            .map(ActiveEffect::handle)
            .collect::<SmallVec<[_; 2]>>()
        {
            self.add_to_pool(handle, adjustment.pool);
            let Some(index) = self.actor.effect_index(handle) else {
                continue;
            };
            let active = &mut self.actor.effects[index];
            if active.ends_at().is_some() && adjustment.seconds != 0.0 {
                active.ends_at = active.ends_at.after(adjustment.seconds);
                if active.ends_at.time() <= self.now {
                    self.expire(index);
                }
            }
        }
    }
}
