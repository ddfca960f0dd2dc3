//! A client's word on what it has predicted, so that the server can leave out what is right.

use xxhash_rust::xxh3::xxh3_64;

use super::Tick;
use super::sections::{SECTIONS, Sections};
use super::wire::{BitReader, BitWriter, WireError};

/// One wrong section in 65,536 passes for right. A snapshot then has this many more bits of
/// their hashes, by which the client notices, and takes the snapshot for lost.
pub(super) const CHECK_BITS: u32 = 24;

/// Short hashes of the sections of the own state that a client has predicted for one tick.
///
/// The server trusts nothing in it. A false one only spoils its sender's own snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub(super) tick: Tick,
    digests: [u16; SECTIONS],
}

impl Claim {
    pub(super) fn new(tick: Tick, hashes: Hashes) -> Self {
        let digests = hashes.0.map(|hash| hash as u16);
        Self { tick, digests }
    }

    /// Which sections it has right.
    pub(super) fn agreement(self, actual: Hashes) -> [bool; SECTIONS] {
        std::array::from_fn(|index| self.digests[index] == actual.0[index] as u16)
    }

    pub(super) fn write(self, out: &mut BitWriter, near: Tick) {
        out.signed(self.tick.offset_from(near), 4);
        for digest in self.digests {
            out.bits(digest.into(), u16::BITS);
        }
    }

    pub(super) fn read(reader: &mut BitReader, near: Tick) -> Result<Self, WireError> {
        let (tick, mut digests) = (near.with_offset(reader.signed(4)?), [0; SECTIONS]);
        for digest in &mut digests {
            *digest = reader.bits(u16::BITS)? as u16;
        }
        Ok(Self { tick, digests })
    }
}

/// The hash of each section, which is the same on every platform.
#[derive(Clone, Copy)]
pub(super) struct Hashes([u64; SECTIONS]);

impl Hashes {
    pub fn of(sections: Sections) -> Self {
        Self(sections.parts.map(xxh3_64))
    }

    /// [`CHECK_BITS`] that no claim has.
    pub fn check(self) -> u64 {
        self.0.into_iter().fold(0, u64::wrapping_add) >> (u64::BITS - CHECK_BITS)
    }
}
