//! The layout of a snapshot's packet, and of the client's receipts for them.
//!
//! | Field | Holds |
//! | --- | --- |
//! | [`Round`], [`Part`] | Which packet this is |
//! | [`Opening`] | The own state, or else the tick |
//! | Cues | Batches, each with how many ticks before the round it happened |
//! | Groups, to the end | Each has a [`Basis`], a count and that many items, in the order of their slots |

use gasworks::prediction::Tick;
use gasworks::prediction::wire::{self, Reader, WireError};
use serde::{Deserialize, Serialize};

/// The most packets in a round.
pub(super) const MAX_PARTS: usize = 32;

/// A client keeps this many versions of an item, so a baseline may be no further back.
pub(super) const MAX_VERSIONS: usize = 64;

/// Names a round by the number of its first packet. Packets are numbered in a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Round(pub u32);

/// A small number that stands for an item while one client sees it. It is used again only once the
/// client has acknowledged that the item has gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot(pub u32);

/// A packet's place in its round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "u8", into = "u8")]
pub(crate) struct Part {
    pub index: u8,
    /// Whether it ends a round that left no change out. A client that has all of that round knows
    /// that every other item stood still.
    pub completes_round: bool,
}

impl From<u8> for Part {
    fn from(byte: u8) -> Self {
        Self {
            index: byte >> 1,
            completes_round: byte & 1 == 1,
        }
    }
}

impl From<Part> for u8 {
    fn from(part: Part) -> Self {
        part.index << 1 | u8::from(part.completes_round)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Opening<'a> {
    /// An encoded `Snapshot`, which has the tick.
    Own(#[serde(serialize_with = "wire::as_bytes")] &'a [u8]),
    Running(Tick),
    Paused(Tick),
}

/// What the items of a group are written against. A packet has its groups in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Basis {
    /// Nothing: they have gone.
    Gone,
    /// The new item before each in the packet, since things that come together tend to be alike.
    New,
    /// Their versions in this round.
    Version(Round),
}

impl Basis {
    pub fn write(self, out: &mut Vec<u8>, round: Round) {
        let code = match self {
            Self::Gone => 0,
            Self::New => 1,
            Self::Version(base) => 1 + (round.0 - base.0),
        };
        wire::write(out, &code);
    }

    pub fn read(reader: &mut Reader, round: Round) -> Result<Self, WireError> {
        Ok(match reader.read::<u32>()? {
            0 => Self::Gone,
            1 => Self::New,
            code => Self::Version(Round(round.0.wrapping_sub(code - 1))),
        })
    }
}

/// The slots that an item skips are counted in the top bits of its flags. From this many on, the
/// rest of the count follows the flags.
const LONG_GAP: u32 = 3;
const GAP_SHIFT: u32 = 6;

pub(super) fn write_flags(out: &mut Vec<u8>, flags: u8, gap: u32) {
    out.push(flags | (gap.min(LONG_GAP) as u8) << GAP_SHIFT);
    if gap >= LONG_GAP {
        wire::write(out, &(gap - LONG_GAP));
    }
}

/// The flags and the gap.
pub(super) fn read_flags(reader: &mut Reader) -> Result<(u8, u32), WireError> {
    let flags: u8 = reader.read()?;
    Ok(match u32::from(flags >> GAP_SHIFT) {
        LONG_GAP => (flags, LONG_GAP.saturating_add(reader.read()?)),
        gap => (flags, gap),
    })
}

/// Which packets a client has read. It goes with each input packet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Receipts {
    /// One more than the number of the newest packet.
    end: u32,
    /// A bit for each packet before that, newest first. It is set if the packet has not come.
    missing: u64,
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

    pub(super) fn includes(&self, packet: u32) -> bool {
        packet < self.end && !self.missing & 1u64.unbounded_shl(self.end - 1 - packet) != 0
    }

    /// Whether no later receipts can include a packet either.
    pub(super) fn has_passed(&self, packet: u32) -> bool {
        self.end.saturating_sub(packet) > u64::BITS
    }
}
