//! The layout of a snapshot's packet, and of the client's receipts for them.
//!
//! | Field | Holds |
//! | --- | --- |
//! | [`Header`] | Which packet this is, and the own state or else the tick |
//! | Cues | Batches, each with how many ticks before the round it happened |
//! | [Entries](super::entry), to the end | In the order of their slots |

use gasworks::prediction::Tick;
use gasworks::prediction::wire::{BitReader, BitWriter, WireError};
use serde::{Deserialize, Serialize};

/// The most packets in a round.
pub(super) const MAX_PARTS: usize = 32;

/// A client keeps this many of an item's poses, so a baseline may be no further back.
pub(super) const MAX_TRENDS: u32 = 64;

const ROUND_ORDER: u32 = 12;
const TICK_ORDER: u32 = 16;

/// Names a round by the number of its first packet. Packets are numbered in a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Round(pub u32);

impl Round {
    pub(super) fn before(self, packets: u32) -> Self {
        Self(self.0.wrapping_sub(packets))
    }
}

/// A small number that stands for an item while one client sees it. It is used again only once the
/// client has acknowledged that the item has gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot(pub u32);

/// A packet's place in its round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Part {
    pub index: u8,
    /// Whether it ends a round that left no change out. A client that has all of that round knows
    /// that every other item went on as it was.
    pub completes_round: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Opening {
    /// An encoded `Snapshot`, which has the tick.
    Own(Vec<u8>),
    Bare {
        tick: Tick,
        is_paused: bool,
    },
}

#[derive(Debug)]
pub(super) struct Header {
    pub round: Round,
    pub part: Part,
    pub usual_basis: Round,
    pub opening: Opening,
}

impl Header {
    pub fn write(&self, out: &mut BitWriter) {
        out.flag(self.part.completes_round);
        out.number(self.part.index.into(), 0);
        out.number(self.round.0, ROUND_ORDER);
        out.number(self.round.0 - self.usual_basis.0, 3);
        out.flag(matches!(self.opening, Opening::Own(_)));
        match self.opening {
            Opening::Own(ref bytes) => out.bytes(bytes),
            Opening::Bare { tick, is_paused } => {
                out.number(tick.0, TICK_ORDER);
                out.flag(is_paused);
            }
        }
    }

    /// Changes a packet that has been written, once it is known to be the last.
    pub fn mark_complete(packet: &mut [u8]) {
        packet[0] |= 1;
    }

    pub fn read(reader: &mut BitReader) -> Result<Self, WireError> {
        let part = Part {
            completes_round: reader.flag()?,
            index: reader.small(0)?,
        };
        let round = Round(reader.number(ROUND_ORDER)?);
        let usual_basis = round.before(reader.number(3)?);
        let opening = match reader.flag()? {
            true => Opening::Own(reader.bytes()?),
            false => Opening::Bare {
                tick: Tick(reader.number(TICK_ORDER)?),
                is_paused: reader.flag()?,
            },
        };
        Ok(Self {
            round,
            part,
            usual_basis,
            opening,
        })
    }
}

/// Which packets a client has read. It goes with each input packet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Receipts {
    /// One more than the number of the newest packet.
    pub(super) end: u32,
    /// A bit for each packet before that, newest first. It is set if the packet has not come.
    pub(super) missing: u64,
    /// How many packets have come by stream. They may be long overtaken, but come in order.
    pub(super) streamed: u32,
}

impl Receipts {
    pub(super) fn add(&mut self, packet: u32) {
        let end = packet.saturating_add(1);
        if end > self.end {
            let newer = end - self.end;
            self.missing = !(!self.missing).unbounded_shl(newer);
            self.end = end;
        }
        self.missing &= !1u64.unbounded_shl(self.end - end);
    }

    /// Takes in other receipts, which may be older.
    pub fn merge(&mut self, other: Self) {
        let streamed = self.streamed.max(other.streamed);
        if other.end > self.end {
            *self = other;
        } else if other.end == self.end {
            self.missing &= other.missing;
        }
        self.streamed = streamed;
    }

    pub(super) fn includes(&self, packet: u32) -> bool {
        packet < self.end && !self.missing & 1u64.unbounded_shl(self.end - 1 - packet) != 0
    }

    /// Whether no later receipts can include a packet either.
    pub(super) fn has_passed(&self, packet: u32) -> bool {
        self.end.saturating_sub(packet) > u64::BITS
    }
}
