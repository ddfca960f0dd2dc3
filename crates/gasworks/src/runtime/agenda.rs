//! Which actor is due next. An idle actor is not in it, and so costs nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::roster::MAX_ACTORS;
use super::timers::{Due, Phase};
use crate::{ActorId, Time};

/// This many actors' states fit in the processor's nearest cache together.
const BATCH: usize = 32;

/// An entry may come early, when the deadline has since been put off, but never late.
#[derive(Clone, Debug, Default)]
pub(super) struct Agenda {
    entries: BinaryHeap<Reverse<Entry>>,
    /// Taken from `entries` and about to come up, the first last.
    batch: Vec<Entry>,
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
            self.booked.resize(entry.index() + 1, Entry::NONE);
        }
        self.booked[entry.index()] = entry;
        self.entries.push(Reverse(entry));
        self.shed_overtaken();
    }

    pub fn first(&self) -> Time {
        self.entries
            .peek()
            .map_or(Time::NEVER, |entry| entry.0.time())
    }

    pub fn forget(&mut self, actor: ActorId) {
        if let Some(booked) = self.booked.get_mut(actor.index()) {
            *booked = Entry::NONE;
        }
    }

    /// Starts a batch with the next few entries up to `time`, and tells whether there are any.
    pub fn start_batch(&mut self, time: Time) -> bool {
        while self.batch.len() < BATCH
            && self
                .entries
                .peek()
                .is_some_and(|entry| entry.0.time() <= time)
        {
            self.batch.extend(self.entries.pop().map(|entry| entry.0));
        }
        self.batch.reverse();
        !self.batch.is_empty()
    }

    /// The actors that are about to come up.
    pub fn batch(&self) -> impl Iterator<Item = ActorId> {
        let booked = self
            .batch
            .iter()
            .filter(|&&entry| self.booked[entry.index()] == entry);
        booked.filter_map(|entry| entry.actor())
    }

    /// The next of the batch, unless something earlier has been booked since it started.
    #[inline]
    pub fn pop(&mut self) -> Option<(Due, ActorId)> {
        loop {
            let next = *self.batch.last()?;
            let entry = match self.entries.peek() {
                Some(&Reverse(newer)) if newer < next => self.entries.pop()?.0,
                _ => self.batch.pop()?,
            };
            let booked = &mut self.booked[entry.index()];
            if *booked == entry {
                *booked = Entry::NONE;
                return Some((entry.due(), entry.actor()?));
            }
        }
    }

    /// Keeps far-off entries from piling up, as they would on a client that restores on every tick.
    fn shed_overtaken(&mut self) {
        if self.entries.len() > 64 + 4 * self.booked.len() {
            let booked = self
                .booked
                .iter()
                .copied()
                .filter(|&entry| entry != Entry::NONE);
            self.entries.clear();
            self.entries.extend(booked.map(Reverse));
        }
    }
}
