//! An actor's deadlines, and the order of those that fall on one instant.

use super::Operation;
use crate::content::Definitions;
use crate::{AbilitySystem, Time};

/// What comes first at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Tick,
    Expiry,
    Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Due {
    pub time: Time,
    pub phase: Phase,
}

impl AbilitySystem {
    #[inline(always)]
    pub(crate) fn next_due(&self, content: &Definitions, authority: bool) -> Due {
        let (mut tick, mut expiry, mut step) = (Time::NEVER, Time::NEVER, Time::NEVER);
        for active in &self.effects {
            (tick, expiry) = (
                tick.min(active.next_tick.time()),
                expiry.min(active.ends_at.time()),
            );
        }
        if self.kit.is_some() {
            (expiry, step) = self.first_charge_and_step(content, authority, expiry);
        }
        let time = tick.min(expiry).min(step);
        Due {
            time,
            phase: if time == tick {
                Phase::Tick
            } else if time == expiry {
                Phase::Expiry
            } else {
                Phase::Step
            },
        }
    }

    /// A loan or a summon ends and a charge returns in the same phase as an effect expires.
    #[inline(never)]
    fn first_charge_and_step(
        &self,
        content: &Definitions,
        authority: bool,
        expiry: Time,
    ) -> (Time, Time) {
        // This runs after every operation, and a chain of iterators costs much even when all are empty.
        let (kit, mut expiry, mut step) = (self.kit(), expiry, Time::NEVER);
        for cooldown in &kit.cooldowns {
            expiry = expiry.min(cooldown.ready_at.time());
        }
        for until in kit.loans.iter().filter_map(|loan| loan.term.until) {
            expiry = expiry.min(until);
        }
        if kit.bond.is_some() || !kit.summons.is_empty() {
            expiry = self.summon_deadlines().fold(expiry, Time::min);
        }
        for run in self.live_runs(content, authority) {
            step = run
                .cursors
                .iter()
                .fold(step, |first, cursor| first.min(cursor.due.time()));
        }
        for crossing in self.postponed_crossings() {
            step = step.min(crossing);
        }
        (
            expiry,
            kit.past
                .as_ref()
                .map_or(step, |past| step.min(past.next_sample_at)),
        )
    }
}

impl Operation<'_> {
    /// Runs the oldest timer that has this deadline.
    #[inline]
    pub(super) fn fire(&mut self, Due { time, phase }: Due) {
        let mut effects = self.actor.effects.iter();
        match phase {
            Phase::Tick => {
                if let Some(index) = effects.position(|active| active.next_tick.time() == time) {
                    self.reach(self.actor.effects[index].next_tick);
                    self.tick_due(index);
                }
            }
            Phase::Expiry => match effects.position(|active| active.ends_at.time() == time) {
                Some(index) => {
                    self.reach(self.actor.effects[index].ends_at);
                    self.expire(index);
                }
                None if self.loan_due(time) || self.summon_due(time) => {}
                None => self.charge_due(time),
            },
            Phase::Step if self.sample_due(time) || self.resume_crossings(time) => {}
            Phase::Step => self.step_due(time),
        }
    }

    /// Whether more timers of this instant are still to run.
    pub(crate) fn has_timers_due(&self) -> bool {
        self.actor.next_due(self.content, self.work.authority).time <= self.now
    }
}
