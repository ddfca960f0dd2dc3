//! Periodic ticks and expiry.

use super::Expiry;
use crate::cause::Via;
use crate::formula::Scope;
use crate::number::quotient;
use crate::runtime::Operation;
use crate::{EffectHandle, EventKind, Span};

impl Operation<'_> {
    /// Runs the scheduled tick of the effect at `index`.
    pub(crate) fn tick_due(&mut self, index: usize) {
        self.start_period(index);
        if !self.actor.effects[index].inhibited {
            self.tick_at(index, 1.0);
        }
    }

    /// Sets the next tick one period from now. The period follows whatever it reads live, and
    /// keeps its last length while that gives no time above zero.
    #[inline]
    pub(super) fn start_period(&mut self, index: usize) {
        let active = &self.actor.effects[index];
        let period = self.content.effects[active.effect()].period.as_ref();
        if let Some(formula) = period
            .map(|period| &period.length)
            .filter(|length| length.as_constant().is_none())
        {
            let spec = active.spec.clone();
            // A roll that was made at application stands.
            if (formula.is_live() || !formula.expr.has_roll())
                && let Ok(seconds) = self.timer(formula, &Scope::of_held(&spec, active.stacks))
            {
                self.actor.effects[index].period = seconds;
            }
        }
        self.actor.effects[index].next_tick = self.deadline_in(self.actor.effects[index].period);
    }

    /// Executes a periodic effect once, unless it is inhibited or gone.
    pub(super) fn tick(&mut self, handle: EffectHandle) {
        if let Some(index) = self
            .actor
            .effect_index(handle)
            .filter(|&index| !self.actor.effects[index].inhibited)
        {
            self.tick_at(index, 1.0);
        }
    }

    /// `portion` is the part of a whole tick that is due.
    fn tick_at(&mut self, index: usize, portion: f64) {
        let active = &mut self.actor.effects[index];
        let handle = active.handle();
        active.ticks = active.ticks.wrapping_add(1);
        let mut spec = active.spec.clone();
        spec.cause = handle.0.via(Via::Tick, active.ticks.into());
        let (stacks, disabled) = (active.stacks, active.disabled);
        let announce = |op: &mut Self| {
            op.emit(EventKind::EffectTicked {
                effect: spec.effect,
                handle,
            })
        };
        let def = &self.content.effects[spec.effect];
        let result = self.on_behalf_of(spec.origin(), |op| {
            if portion == 1.0 {
                op.execute(def, &spec, stacks, disabled, announce)
            } else {
                op.evaluate_and_execute(&spec, (stacks, portion), disabled, announce)
            }
        });
        self.report(result);
        if def.pool.is_some() {
            self.drain_pool(handle, &spec, stacks, portion);
        }
    }

    /// Executes an effect that is about to end for the part of a period since its last tick.
    fn tick_partly(&mut self, index: usize) {
        let active = &self.actor.effects[index];
        let to_go = (active.next_tick.time() - self.now).as_secs();
        let passed = active.period - to_go;
        if !active.inhibited && passed >= Span::SHORTEST_TIMER.as_secs() {
            self.tick_at(index, quotient(passed, active.period).min(1.0));
        }
    }

    /// The time of the effect at `index` has run out.
    pub(crate) fn expire(&mut self, index: usize) {
        let (now, active) = (self.fine_now(), &mut self.actor.effects[index]);
        let policy = self.content.effects[active.effect()]
            .stacking
            .as_ref()
            .map_or(Expiry::Clear, |stacking| stacking.on_expire);
        let is_over =
            policy == Expiry::Clear || (policy == Expiry::RemoveOne && active.stacks == 1);
        let period = self.content.effects[active.effect()].period.as_ref();
        let has_partial_tick = period.is_some_and(|period| period.partial_tick);
        active.ends_at = now.after(active.duration);
        match policy {
            _ if is_over && has_partial_tick => {
                let handle = active.handle();
                self.tick_partly(index);
                // The tick may have ended this effect or others.
                if let Some(index) = self.actor.effect_index(handle) {
                    self.remove_at(index, None, true);
                }
            }
            Expiry::Clear => self.remove_at(index, None, true),
            Expiry::RemoveOne => self.remove_at(index, Some(1), true),
            Expiry::Refresh => {}
        }
    }
}
