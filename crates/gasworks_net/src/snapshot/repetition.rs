//! Deciding how often to say the same thing to a client that may not have heard.
//!
//! Saying it until it is acknowledged would take a whole round trip's rounds. Saying it once would
//! make each loss a round trip long. So news goes in two rounds, and again only if both were lost.

use super::Receipts;

const USUAL_COPIES: u8 = 2;

/// On a link that has lost more than so many of its last 64 packets, news goes more often.
const MANY_LOST: u32 = 8;
const COPIES_ON_A_BAD_LINK: u8 = 4;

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

    fn copies(self) -> u8 {
        match self.is_bad {
            true => COPIES_ON_A_BAD_LINK,
            false => USUAL_COPIES,
        }
    }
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
    /// Whether it goes in every round until it is acknowledged.
    insists: bool,
}

impl Repetition {
    /// Starts on a new value. One that overtakes an insistent one has to insist in its place.
    #[inline]
    pub fn restart(&mut self, insists: bool) {
        self.insists = insists || (self.insists && self.is_wanted);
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
        self.is_wanted && (self.insists || self.copies < link.copies() || may_be_lost())
    }

    #[inline]
    pub fn note_sent(&mut self, packet: u32, link: Feedback) {
        if self.copies == 0 {
            self.first = packet;
        }
        self.last = packet;
        self.copies = if self.copies < link.copies() {
            self.copies + 1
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
