//! Which actor is due next. An idle actor is not in it, and so costs nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::roster::MAX_ACTORS;
use super::timers::Due;
use crate::{ActorId, Time};

/// An entry may come early, when the deadline has since been put off, but never late.
#[derive(Clone, Debug, Default)]
pub(super) struct Agenda {
    entries: BinaryHeap<Reverse<(Due, ActorId)>>,
    /// By actor index: the one entry that counts. Others for that index have been overtaken.
    booked: Vec<(Due, ActorId)>,
}

const UNBOOKED: (Due, ActorId) = (Due::NEVER, ActorId::NOBODY);

impl Agenda {
    /// Makes sure that `actor` comes up at `due` or before.
    #[inline]
    pub fn wake_by(&mut self, actor: ActorId, due: Due) {
        let booked = self
            .booked
            .get(actor.index())
            .filter(|booked| booked.1 == actor);
        if due < booked.map_or(Due::NEVER, |booked| booked.0) && actor.index() < MAX_ACTORS {
            if self.booked.len() <= actor.index() {
                self.booked.resize(actor.index() + 1, UNBOOKED);
            }
            self.booked[actor.index()] = (due, actor);
            self.entries.push(Reverse((due, actor)));
            self.shed_overtaken();
        }
    }

    pub fn first(&self) -> Time {
        self.entries
            .peek()
            .map_or(Time::NEVER, |entry| entry.0.0.time)
    }

    pub fn forget(&mut self, actor: ActorId) {
        self.booked
            .get_mut(actor.index())
            .into_iter()
            .for_each(|booked| *booked = UNBOOKED);
    }

    #[inline]
    pub fn pop_until(&mut self, time: Time) -> Option<(Due, ActorId)> {
        while let Some(&Reverse(entry)) = self.entries.peek().filter(|entry| entry.0.0.time <= time)
        {
            self.entries.pop();
            if self.booked[entry.1.index()] == entry {
                self.forget(entry.1);
                return Some(entry);
            }
        }
        None
    }

    /// Keeps far-off entries from piling up, as they would on a client that restores on every tick.
    fn shed_overtaken(&mut self) {
        if self.entries.len() > 64 + 4 * self.booked.len() {
            self.entries.clear();
            self.entries.extend(
                self.booked
                    .iter()
                    .copied()
                    .filter(|&entry| entry != UNBOOKED)
                    .map(Reverse),
            );
        }
    }
}
