//! The host's unreliable messages that wait for the budget.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use web_time::Instant;

/// A message that has waited this long is out of date.
const PATIENCE: Duration = Duration::from_millis(250);

pub(super) struct UnreliableQueue {
    /// Oldest first, each with when it was given.
    waiting: VecDeque<(Instant, Bytes)>,
    bytes: usize,
    /// How many bytes may go. It is negative after a message that was longer than its share.
    credit: isize,
    lottery: fastrand::Rng,
    /// How many were never sent.
    pub dropped: u64,
}

impl Default for UnreliableQueue {
    fn default() -> Self {
        Self {
            waiting: VecDeque::new(),
            bytes: 0,
            credit: 0,
            lottery: fastrand::Rng::with_seed(0),
            dropped: 0,
        }
    }
}

impl UnreliableQueue {
    /// The bytes that are waiting.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn push(&mut self, now: Instant, message: Bytes) {
        self.drop_stale(now);
        self.bytes += message.len();
        self.waiting.push_back((now, message));
    }

    pub fn drop_stale(&mut self, now: Instant) {
        while let Some((_, message)) = self.waiting.pop_front_if(|it| now - it.0 > PATIENCE) {
            self.bytes -= message.len();
            self.dropped += 1;
        }
    }

    /// Takes about `room` bytes of messages.
    ///
    /// If not all fit, they are drawn by lot. A host tends to write its things in the same order in
    /// every round, so in that order the last of them would never be sent.
    pub fn release(&mut self, room: usize) -> Vec<Bytes> {
        self.credit += room as isize;
        let mut released = Vec::new();
        while self.credit > 0 && !self.waiting.is_empty() {
            let index = match self.bytes as isize <= self.credit {
                true => 0,
                false => self.lottery.u32(..self.waiting.len() as u32) as usize,
            };
            let (_, message) = self.waiting.remove(index).expect("the index is in range");
            self.bytes -= message.len();
            self.credit -= message.len() as isize;
            released.push(message);
        }
        self.credit = self.credit.min(0);
        released
    }
}
