//! The instant at which a client draws the others.

use serde::{Deserialize, Serialize};

use crate::prediction::Tick;

/// A moment between two snapshots. A client names the one that it has drawn, and the server puts
/// the others at just those places to judge its shots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeenInstant<When = Tick> {
    /// The earlier snapshot.
    pub from: When,
    /// The later one, or the same.
    pub to: When,
    /// How far it is from the one to the other, in [`PARTS`](SeenInstant::PARTS).
    pub part: u8,
}

impl<When> SeenInstant<When> {
    /// The same instant by another clock.
    pub fn map<Other>(self, convert: impl Fn(When) -> Other) -> SeenInstant<Other> {
        SeenInstant {
            from: convert(self.from),
            to: convert(self.to),
            part: self.part,
        }
    }

    /// How far it is from the one snapshot to the other, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        f32::from(self.part) / f32::from(SeenInstant::PARTS)
    }
}

impl SeenInstant {
    /// The time between two snapshots has this many parts.
    pub const PARTS: u8 = 128;

    /// Exactly at a tick.
    pub fn at(tick: Tick) -> Self {
        Self {
            from: tick,
            to: tick,
            part: 0,
        }
    }

    /// The last instant between two snapshots that is not after `tick`, which has a fraction.
    pub fn between(from: Tick, to: Tick, tick: f64) -> Self {
        let fraction = (tick - f64::from(from.0)) / f64::from(to.since(from).max(1));
        let part = ((fraction * f64::from(Self::PARTS)) as u8).min(Self::PARTS - 1);
        match to > from {
            true => Self { from, to, part },
            false => Self::at(from),
        }
    }

    /// As a tick with its fraction.
    pub fn as_ticks(&self) -> f64 {
        f64::from(self.from.0) + f64::from(self.to.since(self.from)) * f64::from(self.fraction())
    }

    /// The nearest instant that a client may claim, when `newest` is the last tick that has run.
    ///
    /// Snapshots more than `max_gap` ticks apart give way to the ticks around the same instant. A
    /// straight line between them would lead through places where nobody has been.
    pub fn limited(self, newest: Tick, max_rewind: u8, max_gap: u8) -> Self {
        let (oldest, seen) = (newest - u32::from(max_rewind), self.as_ticks());
        if seen < f64::from(oldest.0) {
            Self::at(oldest)
        } else if seen >= f64::from(newest.0) {
            Self::at(newest)
        } else if self.to > newest || self.to.since(self.from) > max_gap.into() {
            let before = Tick(seen as u32);
            Self::between(before, before + 1, seen)
        } else {
            Self::between(self.from, self.to, seen)
        }
    }
}
