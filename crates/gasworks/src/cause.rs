//! Identity from cause.

use serde::{Deserialize, Serialize};

use crate::ActorId;

/// The identity of an effect, run, cue, projectile or zone.
///
/// It is a hash of what led to the thing (actor, ability, press number, step, iteration) and never
/// a running counter. So client and server agree on it, and one unforeseen effect shifts no other.
/// Anybody can work it out, so it holds no secret.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Cause(#[serde(with = "postcard::fixint::le")] u64);

/// Keeps apart the things that follow from one cause. Saved ids and seeded rolls depend on these numbers.
#[derive(Clone, Copy)]
pub(crate) enum Via {
    Command = 1,
    Press = 2,
    Ability = 3,
    Step = 4,
    Tick = 5,
    Cue = 6,
    Additional = 7,
    Overflow = 8,
    Completion = 9,
    Conditional = 10,
    Outcome = 11,
    Tag = 12,
    Attribute = 13,
    Chance = 14,
    Collision = 15,
    Grant = 16,
    Removal = 17,
    Movement = 18,
    Request = 19,
}

impl Cause {
    /// A cause that starts with the game itself, such as the place of a pickup in a map.
    pub fn new(number: u64) -> Self {
        Self(0).then(number)
    }

    /// The cause of the `number`th thing that follows from this one.
    #[inline]
    #[must_use]
    pub fn then(self, number: u64) -> Self {
        // SplitMix64's finaliser.
        let mut bits = (self.0.rotate_left(23) ^ number).wrapping_add(0x9E37_79B9_7F4A_7C15);
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        Self(bits ^ (bits >> 31))
    }

    /// The hash as a number.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Half of the hash, for a cue or a hit. Their ids go to many clients, and need only
    /// tell apart one actor's recent ones.
    #[inline]
    pub(crate) fn shortened(self) -> Self {
        Self(self.0 & u64::from(u32::MAX))
    }

    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline]
    pub(crate) fn via(self, via: Via, number: u64) -> Self {
        self.then((via as u64) << 56 ^ number)
    }

    #[inline]
    pub(crate) fn of(actor: ActorId) -> Self {
        Self(actor.to_bits())
    }

    pub(crate) fn named(name: &str) -> Self {
        name.bytes()
            .fold(Self(0), |cause, byte| cause.then(byte.into()))
    }
}
