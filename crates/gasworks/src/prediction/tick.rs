//! The server's tick number, from which every machine derives its time.

use std::fmt;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// One step of the fixed simulation. Arithmetic saturates.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Tick(pub u32);

impl Tick {
    /// Its signed distance from `base`, from which [`with_offset`](Self::with_offset) gives any tick back.
    pub fn offset_from(self, base: Self) -> i32 {
        self.0.wrapping_sub(base.0).cast_signed()
    }

    /// The tick at this signed distance.
    #[must_use]
    pub fn with_offset(self, offset: i32) -> Self {
        Self(self.0.wrapping_add_signed(offset))
    }

    /// How many ticks have passed since `earlier`, or 0 if it is later.
    pub fn since(self, earlier: Tick) -> u32 {
        self.0.saturating_sub(earlier.0)
    }

    /// The ticks after this one, up to and including `last`.
    pub fn through(self, last: Tick) -> impl Iterator<Item = Tick> {
        (self.0..last.0).map(|tick| Tick(tick + 1))
    }
}

impl Add<u32> for Tick {
    type Output = Tick;

    fn add(self, ticks: u32) -> Tick {
        Tick(self.0.saturating_add(ticks))
    }
}

impl Sub<u32> for Tick {
    type Output = Tick;

    fn sub(self, ticks: u32) -> Tick {
        Tick(self.0.saturating_sub(ticks))
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
