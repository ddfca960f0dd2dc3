//! Recoil: shots throw the aim off, and it comes back by itself.
//!
//! The player's own aim is never changed. The offset is part of the actor's state, so the server
//! applies it whatever a client sends, and a replay finds the same one.

use serde::{Deserialize, Serialize};

use crate::ability::{tilted, turned};
use crate::{AbilitySystem, Time, Vector};

/// The aim is never thrown off by more than this many degrees, up or to the side.
const WIDEST: f32 = 90.0;

/// Recoil never takes the aim further than this many degrees from level.
const STEEPEST: f32 = 89.0;

/// How far the aim is thrown off, in degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AimOffset {
    /// Upward.
    pub tilt: f32,
    /// To the right.
    pub turn: f32,
}

impl AimOffset {
    /// A direction, thrown off by this much.
    pub fn applied_to(self, direction: Vector) -> Vector {
        if self == Self::default() {
            return direction;
        }
        // Past the zenith, the view would turn upside down.
        let pitch = libm::atan2f(direction.y, libm::hypotf(direction.x, direction.z)).to_degrees();
        let tilt = self
            .tilt
            .clamp((-STEEPEST - pitch).min(0.0), (STEEPEST - pitch).max(0.0));
        tilted(turned(direction, self.turn), tilt)
    }
}

/// An offset that shrinks evenly to nothing between two instants.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recoil {
    pub offset: AimOffset,
    pub starts_at: Time,
    pub ends_at: Time,
}

impl Recoil {
    fn at(&self, time: Time) -> AimOffset {
        if time >= self.ends_at {
            return AimOffset::default();
        }
        let left = (self.ends_at - time).as_secs() / (self.ends_at - self.starts_at).as_secs();
        let part = left.clamp(0.0, 1.0) as f32;
        AimOffset {
            tilt: self.offset.tilt * part,
            turn: self.offset.turn * part,
        }
    }
}

impl AbilitySystem {
    /// How far recoil has thrown its aim off at an instant. A first-person view shows this.
    pub fn recoil(&self, time: Time) -> AimOffset {
        let recoil = self.kit().recoil.as_ref();
        recoil.map_or(AimOffset::default(), |recoil| recoil.at(time))
    }

    /// The way that its rays and projectiles go at an instant: its aim, with recoil.
    pub fn aim_at(&self, time: Time) -> Vector {
        self.recoil(time).applied_to(self.controls().aim())
    }

    /// Adds a kick to what is left of earlier ones. The sum is gone at `ends_at`.
    pub(crate) fn kick(&mut self, kick: AimOffset, now: Time, ends_at: Time) {
        let left = self.recoil(now);
        let offset = AimOffset {
            tilt: (left.tilt + kick.tilt).clamp(-WIDEST, WIDEST),
            turn: (left.turn + kick.turn).clamp(-WIDEST, WIDEST),
        };
        self.kit_mut().recoil = Some(Box::new(Recoil {
            offset,
            starts_at: now,
            ends_at,
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_never_throws_the_aim_past_the_zenith() {
        let aim = AimOffset {
            tilt: 30.0,
            turn: 0.0,
        }
        .applied_to(Vector::new(0.1, 0.995, 0.0));
        assert!(aim.x > 0.0 && aim.y > 0.999, "{aim:?}");
    }
}
