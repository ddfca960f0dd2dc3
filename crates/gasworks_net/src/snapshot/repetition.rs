//! Deciding how often to say the same thing to a client that may not have heard.
//!
//! Saying it until it is acknowledged would take a whole round trip's rounds. Saying it once would
//! make each loss a round trip long. So most news goes in two rounds, and again only if both were lost.

use super::Receipts;

/// On a link that has lost more than so many of its last 64 packets, news goes twice as often.
const MANY_LOST: u32 = 8;

/// After more rounds without a new receipt, anything may have been lost.
const SILENT_ROUNDS: u8 = 2;

/// What a client's receipts say of its link.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Feedback {
    /// A packet with a lower number has been acknowledged, or has been overtaken.
    answered: u32,
    is_bad: bool,
    silent_rounds: u8,
}

impl Feedback {
    pub fn note_receipts(&mut self, receipts: Receipts) {
        if receipts.end > self.answered {
            *self = Self {
                answered: receipts.end,
                is_bad: receipts.missing.count_ones() > MANY_LOST,
                silent_rounds: 0,
            };
        }
    }

    pub fn note_round(&mut self) {
        self.silent_rounds = self.silent_rounds.saturating_add(1);
    }
}

/// How often a value is sent before any receipt for it is due.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Copies {
    #[default]
    One = 1,
    Two = 2,
    Three = 3,
    /// In every round, until it is acknowledged.
    Endless,
}

/// How far the telling of one value has come.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Repetition {
    /// The packets that first and last had it, once `copies` is above 0.
    first: u32,
    last: u32,
    /// How many times it has gone since it was new, or was found to be lost.
    copies: u8,
    is_wanted: bool,
    planned: Copies,
}

impl Repetition {
    /// Starts on a new value. One that overtakes another goes at least as often.
    #[inline]
    pub fn restart(&mut self, copies: Copies) {
        self.planned = match self.is_wanted {
            true => copies.max(self.planned),
            false => copies,
        };
        (self.is_wanted, self.copies) = (true, 0);
    }

    /// Whether the client is known to have the value.
    #[inline]
    pub fn is_settled(self) -> bool {
        !self.is_wanted
    }

    #[inline]
    pub fn is_unsent(self) -> bool {
        self.is_wanted && self.copies == 0
    }

    #[inline]
    pub fn is_due(self, link: Feedback) -> bool {
        let may_be_lost = || self.last < link.answered || link.silent_rounds > SILENT_ROUNDS;
        self.is_wanted && (self.has_copies_left(link) || may_be_lost())
    }

    #[inline]
    fn has_copies_left(self, link: Feedback) -> bool {
        self.planned == Copies::Endless
            || self.copies < (self.planned as u8) << u8::from(link.is_bad)
    }

    #[inline]
    pub fn note_sent(&mut self, packet: u32, link: Feedback) {
        if self.copies == 0 {
            self.first = packet;
        }
        self.last = packet;
        self.copies = if self.has_copies_left(link) {
            self.copies.saturating_add(1)
        } else {
            1
        };
    }

    /// Notes that a packet has arrived which had this value or an earlier one.
    #[inline]
    pub fn acknowledge(&mut self, packet: u32) {
        self.is_wanted &= self.copies == 0 || packet < self.first;
    }
}
