//! Which actor is due next. An idle actor is not in it, and so costs nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::roster::MAX_ACTORS;
use super::timers::{Due, Phase};
use crate::growth::reserve_sparingly;
use crate::{ActorId, Time};

/// This many actors' states fit in the processor's nearest cache together.
pub(super) const BATCH: usize = 32;

/// An entry may come early, when the deadline has since been put off, but never late.
///
/// Only the earliest quarter is kept in order. In a crowd that costs less than one heap, and
/// it shows who is about to come up.
#[derive(Clone, Debug, Default)]
pub(super) struct Agenda {
    /// Up to the horizon, sorted with the first last.
    soon: Vec<Entry>,
    /// Up to the horizon, booked since `soon` was sorted.
    newer: BinaryHeap<Reverse<Entry>>,
    horizon: Option<Entry>,
    /// Beyond the horizon, in no order.
    later: Vec<Entry>,
    /// By actor index: the one entry that counts. Others for that index have been overtaken.
    booked: Vec<Entry>,
}

/// Time, phase, index and generation in one number, which compares without a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(i128);

impl Entry {
    const NONE: Self = Self(i128::MAX);

    #[inline]
    fn new(due: Due, actor: ActorId) -> Self {
        let tie_break = (due.phase as u64) << 62
            | u64::from(actor.index) << 32
            | u64::from(actor.generation.get());
        Self(i128::from(due.time.flicks()) << 64 | i128::from(tie_break))
    }

    fn time(self) -> Time {
        Time::from_flicks((self.0 >> 64) as i64)
    }

    fn due(self) -> Due {
        let phase = match self.0 as u64 >> 62 {
            0 => Phase::Tick,
            1 => Phase::Expiry,
            _ => Phase::Step,
        };
        Due {
            time: self.time(),
            phase,
        }
    }

    fn index(self) -> usize {
        (self.0 >> 32) as usize % MAX_ACTORS
    }

    fn generation(self) -> u32 {
        self.0 as u32
    }

    fn actor(self) -> Option<ActorId> {
        Some(ActorId {
            index: self.index() as u32,
            generation: self.generation().try_into().ok()?,
        })
    }
}

impl Agenda {
    /// Makes sure that `actor` comes up at `due` or before.
    #[inline]
    pub fn wake_by(&mut self, actor: ActorId, due: Due) {
        if due.time == Time::NEVER || actor.index() >= MAX_ACTORS {
            return;
        }
        let entry = Entry::new(due, actor);
        let booked = self.booked.get(actor.index());
        if booked.is_none_or(|&booked| entry < booked || booked.generation() != entry.generation())
        {
            self.book(entry);
        }
    }

    fn book(&mut self, entry: Entry) {
        if self.booked.len() <= entry.index() {
            let more = entry.index() + 1 - self.booked.len();
            reserve_sparingly(&mut self.booked, more);
            self.booked.resize(entry.index() + 1, Entry::NONE);
        }
        self.booked[entry.index()] = entry;
        if Some(entry) < self.horizon {
            self.newer.push(Reverse(entry));
        } else {
            reserve_sparingly(&mut self.later, 1);
            self.later.push(entry);
        }
        self.shed_overtaken();
    }

    /// Nothing is due before this.
    pub fn first(&self) -> Time {
        let first = self.peek().or_else(|| self.later.iter().copied().min());
        first.map_or(Time::NEVER, Entry::time)
    }

    /// The first entry, unless all are beyond the horizon.
    #[inline]
    fn peek(&self) -> Option<Entry> {
        let newer = self.newer.peek().map(|entry| entry.0);
        self.soon.last().copied().into_iter().chain(newer).min()
    }

    pub fn forget(&mut self, actor: ActorId) {
        if let Some(booked) = self.booked.get_mut(actor.index()) {
            *booked = Entry::NONE;
        }
    }

    /// Tells whether anything may be due by `time`, and readies it to be popped.
    pub fn start_batch(&mut self, time: Time) -> bool {
        if self.soon.len() <= self.newer.len() {
            self.move_horizon();
        }
        self.peek().is_some_and(|entry| entry.time() <= time)
    }

    fn move_horizon(&mut self) {
        reserve_sparingly(&mut self.later, self.soon.len() + self.newer.len());
        self.later.append(&mut self.soon);
        self.later.extend(self.newer.drain().map(|entry| entry.0));
        let staying = (self.later.len() * 3 / 4).saturating_sub(BATCH);
        if staying > 0 {
            self.later
                .select_nth_unstable_by_key(staying, |&entry| Reverse(entry));
        }
        self.soon.extend(self.later.drain(staying..));
        self.soon.sort_unstable_by_key(|&entry| Reverse(entry));
        self.horizon = self.soon.first().copied();
    }

    /// Most of the actors that are about to come up by `time`.
    pub fn batch(&self, time: Time) -> impl Iterator<Item = ActorId> {
        let due = self
            .soon
            .iter()
            .rev()
            .take(BATCH)
            .take_while(move |entry| entry.time() <= time);
        due.filter_map(|entry| entry.actor())
    }

    /// The first entry that counts, if it is within both `time` and the horizon.
    #[inline]
    pub fn pop_until(&mut self, time: Time) -> Option<(Due, ActorId)> {
        loop {
            let entry = self.peek().filter(|entry| entry.time() <= time)?;
            if self.soon.pop_if(|soon| *soon == entry).is_none() {
                self.newer.pop();
            }
            let booked = &mut self.booked[entry.index()];
            if *booked == entry {
                *booked = Entry::NONE;
                return Some((entry.due(), entry.actor()?));
            }
        }
    }

    /// Reads an actor's booking, to start fetching it from memory.
    #[inline]
    pub fn fetch(&self, actor: ActorId) -> u32 {
        self.booked
            .get(actor.index())
            .map_or(0, |entry| entry.generation())
    }

    /// Keeps far-off entries from piling up, as they would on a client that restores on every tick.
    fn shed_overtaken(&mut self) {
        if self.newer.len() + self.later.len() > 64 + 4 * self.booked.len() {
            self.soon.clear();
            self.newer.clear();
            self.later.clone_from(&self.booked);
            self.later.retain(|&entry| entry != Entry::NONE);
            self.horizon = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::num::NonZeroU32;

    use super::*;
    use crate::Cause;

    #[test]
    fn a_crowd_comes_up_in_order_whatever_is_booked_meanwhile() {
        let (mut agenda, mut expected) = (Agenda::default(), BTreeMap::new());
        let mut random = Cause::new(1);
        let mut book = |agenda: &mut Agenda, expected: &mut BTreeMap<ActorId, Due>, now: i64| {
            random = random.then(0);
            let [index, ahead, reach, phase] =
                [0, 1, 2, 3].map(|part| random.then(part).to_bits() as u32);
            let actor = ActorId {
                index: index % 500,
                generation: NonZeroU32::MIN,
            };
            let due = Due {
                time: Time::from_flicks(now + i64::from(ahead % (1 << (reach % 14)))),
                phase: [Phase::Tick, Phase::Expiry, Phase::Step][phase as usize % 3],
            };
            if ahead % 5 == 0 {
                agenda.forget(actor);
                expected.remove(&actor);
            }
            agenda.wake_by(actor, due);
            expected
                .entry(actor)
                .and_modify(|booked| *booked = due.min(*booked))
                .or_insert(due);
        };
        let first = |expected: &BTreeMap<ActorId, Due>| {
            expected.iter().map(|(&actor, &due)| (due, actor)).min()
        };
        for now in (-1000..1000).step_by(10) {
            let (time, bookings) = (
                Time::from_flicks(now),
                if now % 700 == 0 { 20_000 } else { 20 },
            );
            (0..bookings).for_each(|_| book(&mut agenda, &mut expected, now - 10));
            assert!(agenda.first() <= first(&expected).unwrap().0.time);
            while agenda.start_batch(time) {
                while let Some((due, actor)) = agenda.pop_until(time) {
                    assert_eq!(Some((due, actor)), first(&expected));
                    expected.remove(&actor);
                    book(&mut agenda, &mut expected, due.time.flicks());
                }
            }
            assert!(expected.values().all(|due| due.time > time));
        }
    }
}
