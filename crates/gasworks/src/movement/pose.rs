//! A body's place and facing, rounded as clients are told them.

use std::f32::consts::TAU;

use serde::Serialize;

use crate::Vector;

const STEPS_PER_RADIAN: f32 = 256.0 / TAU;

/// A rounded position and facing: x, y, z, yaw and pitch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Pose(pub [i32; 5]);

impl Pose {
    /// Rounds the position to multiples of `precision`, and the facing to a 256th of a turn.
    pub fn new(position: Vector, facing: Vector, precision: f32) -> Self {
        let yaw = libm::atan2f(facing.x, facing.z) * STEPS_PER_RADIAN;
        let level = (facing.x * facing.x + facing.z * facing.z).sqrt();
        let pitch = libm::atan2f(facing.y, level) * STEPS_PER_RADIAN;
        Self([0, 0, 0, nearest(yaw), nearest(pitch)]).moved_to(position, precision)
    }

    /// The same facing at another position, which saves rounding the facing again.
    #[inline]
    #[must_use]
    pub fn moved_to(self, position: Vector, precision: f32) -> Self {
        let [x, y, z] = <[f32; 3]>::from(position).map(|part| nearest(part / precision));
        Self([x, y, z, self.0[3], self.0[4]])
    }

    /// The position, given the `precision` that it was rounded to.
    pub fn position(self, precision: f32) -> Vector {
        let [x, y, z, ..] = self.0.map(|part| part as f32 * precision);
        Vector { x, y, z }
    }

    /// The facing, of length 1.
    pub fn facing(self) -> Vector {
        let [.., yaw, pitch] = self.0.map(|part| part as f32 / STEPS_PER_RADIAN);
        let ((x, z), (y, level)) = (libm::sincosf(yaw), libm::sincosf(pitch));
        let (x, z) = (x * level, z * level);
        Vector { x, y, z }
    }
}

/// `f32::round` is a call into the maths library on most builds for x86.
#[inline]
fn nearest(number: f32) -> i32 {
    (f64::from(number) + 0.5f64.copysign(number.into())) as i32
}

/// A position as a [`Pose`] gives it, without the cost of rounding a facing too.
pub(super) fn as_sent(position: Vector, precision: f32) -> Vector {
    let pose = Pose::default().moved_to(position, precision);
    pose.position(precision)
}

/// The facing that a client draws between two snapshots.
pub(crate) fn facing_between(from: Vector, to: Vector, fraction: f32) -> Vector {
    from.lerp(to, fraction).direction().unwrap_or(to)
}
