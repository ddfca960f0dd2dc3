//! Movement that an ability imposes.

use serde::{Deserialize, Serialize};

use crate::{Cause, Time, Vector};

/// A dash or a knockback: a steady velocity for a while. A newer one replaces an older one.
///
/// It stays in the state after its end, so that a mover can account for the last part of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    pub(crate) id: Cause,
    pub(crate) velocity: Vector,
    pub(crate) starts_at: Time,
    pub(crate) ends_at: Time,
}

impl Motion {
    /// Units a second.
    pub fn velocity(&self) -> Vector {
        self.velocity
    }

    /// When it starts.
    pub fn starts_at(&self) -> Time {
        self.starts_at
    }

    /// When it ends.
    pub fn ends_at(&self) -> Time {
        self.ends_at
    }

    pub(super) fn covers(&self, time: Time) -> bool {
        (self.starts_at..self.ends_at).contains(&time)
    }

    pub(super) fn displacement(&self, from: Time, to: Time) -> Vector {
        let overlap = to.min(self.ends_at) - from.max(self.starts_at);
        self.velocity * overlap.as_secs().max(0.0) as f32
    }
}
