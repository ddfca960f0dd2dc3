//! Directions that follow an aim, and boxes that turn with one.

use super::{Hit, Overlap, Sweep, Wall};
use crate::Vector;

const ALONG_X: Vector = Vector::new(1.0, 0.0, 0.0);

/// Three directions at right angles, each 1 long.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    pub forward: Vector,
    pub up: Vector,
    pub right: Vector,
}

impl Axes {
    /// Looking along `aim`, with `right` level.
    pub fn along(aim: Vector) -> Self {
        let level = Self::upright(aim);
        Self {
            forward: aim,
            up: Vector::UP * aim.flattened().length() - level.forward * aim.y,
            right: level.right,
        }
    }

    /// Standing upright, and facing the way of `aim`.
    pub fn upright(aim: Vector) -> Self {
        let forward = aim.flattened().direction().unwrap_or(ALONG_X);
        Self {
            forward,
            up: Vector::UP,
            right: right_of(forward),
        }
    }

    fn to_local(self, offset: Vector) -> Vector {
        [self.forward, self.up, self.right]
            .map(|axis| offset.dot(axis))
            .into()
    }

    pub fn to_world(self, local: Vector) -> Vector {
        self.forward * local.x + self.up * local.y + self.right * local.z
    }
}

/// Level, and as long as the level part of `ahead`.
pub(crate) fn right_of(ahead: Vector) -> Vector {
    Vector::new(-ahead.z, 0.0, ahead.x)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct OrientedBox {
    pub centre: Vector,
    pub axes: Axes,
    /// Half its size forward, up and to the right.
    pub half: Vector,
}

impl OrientedBox {
    /// The point in or on it that is nearest to `point`.
    pub fn nearest_to(&self, point: Vector) -> Vector {
        let local = self.axes.to_local(point - self.centre);
        self.centre + self.axes.to_world(local.max(-self.half).min(self.half))
    }

    pub fn swept_by(&self, sweep: &Sweep) -> Option<Hit> {
        let [from, to] = [sweep.from, sweep.to].map(|end| self.axes.to_local(end - self.centre));
        let hit = Wall::new(-self.half, self.half).swept_by(&Sweep::new(from, to, sweep.radius))?;
        let point = self.centre + self.axes.to_world(hit.point);
        Some(Hit::new(
            point,
            self.axes.to_world(hit.normal),
            hit.distance,
        ))
    }

    pub fn overlapped_by(&self, overlap: &Overlap) -> Option<Hit> {
        let point = self.nearest_to(overlap.centre);
        let (away, distance) = (overlap.centre - point, point.distance(overlap.centre));
        (distance <= overlap.radius)
            .then(|| Hit::new(point, away.direction().unwrap_or(Vector::UP), distance))
    }
}
