//! Taking effects away, and applying their completion effects.

use smallvec::SmallVec;

use crate::ability::Signal;
use crate::cause::Via;
use crate::runtime::{Operation, Origin};
use crate::{ActiveEffect, EffectHandle, EventKind};

impl Operation<'_> {
    /// Removes some stacks, or all. Tells whether the effect was there.
    #[inline]
    pub(crate) fn remove(&mut self, handle: EffectHandle, stacks: Option<u16>) -> bool {
        self.actor
            .effect_index(handle)
            .map(|index| self.remove_at(index, stacks, false))
            .is_some()
    }

    /// Removes from each effect that passes `doomed` now, oldest first, and counts them.
    pub(crate) fn remove_where(
        &mut self,
        stacks: Option<u16>,
        doomed: impl Fn(&ActiveEffect) -> bool,
    ) -> usize {
        let handles: SmallVec<[EffectHandle; 4]> = self
            .actor
            .effects
            .iter()
            .filter(|active| doomed(active))
            .map(ActiveEffect::handle)
            .collect();
        handles
            .into_iter()
            .filter(|&handle| self.remove(handle, stacks))
            .count()
    }

    pub(crate) fn remove_at(&mut self, index: usize, stacks: Option<u16>, expired: bool) {
        if stacks == Some(0) {
            return;
        }
        let active = &mut self.actor.effects[index];
        let (effect, handle, origin) = (active.effect(), active.handle(), active.spec.origin());
        let (def, left) = (
            &self.content.effects[effect],
            active.stacks.saturating_sub(stacks.unwrap_or(u16::MAX)),
        );
        self.emit(EventKind::EffectRemoved {
            effect,
            handle,
            stacks: left,
            expired,
        });
        // What the removal sets off is not what the application did.
        let cause = origin.cause.via(Via::Removal, left.into());
        let cause = cause.then(self.work.origin.cause.to_bits());
        self.on_behalf_of(Origin { cause, ..origin }, |op| {
            op.note_overdrafts(def);
            let effects = &mut op.actor.effects;
            let ended = if left > 0 {
                effects[index].stacks = left;
                None
            } else if index + 1 == effects.len() {
                effects.pop()
            } else {
                Some(effects.remove(index))
            };
            let result = op.flush_held(def);
            op.report(result);
            match &ended {
                Some(active) => op.complete(active, expired),
                None => op.follow_stacks(def, index),
            }
        });
    }

    #[inline]
    fn complete(&mut self, active: &ActiveEffect, expired: bool) {
        let def = &self.content.effects[active.effect()];
        self.actor.forget_loans_and_pool_of(active.handle());
        if !active.inhibited {
            self.switch_off(def, active);
        }
        if self.content.links.steps_watch_effects {
            self.signal(Signal::Effect {
                spec: active.spec.clone(),
                applied: false,
            });
        }
        let first = if expired {
            &def.on_expire
        } else {
            &def.on_remove
        };
        if !(first.is_empty() && def.on_end.is_empty()) {
            let effects = first.iter().chain(&def.on_end).copied();
            self.apply_followers(&active.spec, effects, active.spec.cause, Via::Completion);
        }
    }
}
