//! The shapes that a body is hit by, where it is more than a sphere.

use super::{Axes, CapsuleSweep, Hit, OrientedBox, Overlap, Separation, Sweep};
use crate::{Tag, Vector};

/// One part of a body. Places are forward, up and to the right of the body's centre.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hitbox {
    pub solid: Solid,
    pub zone: Option<Tag>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Solid {
    /// A sphere, if both ends are the same.
    Capsule {
        ends: [Vector; 2],
        radius: f32,
    },
    Box {
        centre: Vector,
        half: Vector,
    },
}

impl Solid {
    /// How far from the body's centre it reaches.
    pub fn reach(self) -> f32 {
        match self {
            Self::Capsule {
                ends: [a, b],
                radius,
            } => a.length().max(b.length()) + radius,
            Self::Box { centre, half } => centre.length() + half.length(),
        }
    }

    /// The same part on a body whose height is `factor` times as great.
    pub fn squashed(self, factor: f32) -> Self {
        let squash = |it: Vector| Vector::new(it.x, it.y * factor, it.z);
        match self {
            Self::Capsule { ends, radius } => Self::Capsule {
                ends: ends.map(squash),
                radius,
            },
            Self::Box { centre, half } => Self::Box {
                centre: squash(centre),
                half: squash(half),
            },
        }
    }
}

/// A body's hitboxes, in its place.
pub(crate) struct Figure<'a> {
    pub centre: Vector,
    pub axes: Axes,
    pub hitboxes: &'a [Hitbox],
}

impl Figure<'_> {
    /// Where a sweep first touches it.
    pub fn swept_by(&self, sweep: &Sweep) -> Option<Hit> {
        self.nearest(|solid| match solid {
            Solid::Box { centre, half } => self.oriented(centre, half).swept_by(sweep),
            Solid::Capsule { ends, radius } => {
                let ends = self.ends_from(sweep.from, ends);
                let separation = |moved| separation_from_capsule(moved, ends, radius);
                let start = separation(Vector::ZERO);
                // A shot that starts inside a body hits it, whichever way it goes.
                if start.distance <= sweep.radius {
                    return Some(Hit::new(sweep.from + start.point, start.normal, 0.0));
                }
                CapsuleSweep::new(sweep.from, sweep.to - sweep.from, sweep.radius, 0.0)
                    .against_convex(separation)
            }
        })
    }

    /// Its nearest point within an overlap.
    pub fn overlapped_by(&self, overlap: &Overlap) -> Option<Hit> {
        self.nearest(|solid| match solid {
            Solid::Box { centre, half } => self.oriented(centre, half).overlapped_by(overlap),
            Solid::Capsule { ends, radius } => {
                let near = separation_from_capsule(
                    Vector::ZERO,
                    self.ends_from(overlap.centre, ends),
                    radius,
                );
                let point = if near.distance > 0.0 {
                    near.point
                } else {
                    Vector::ZERO
                };
                (near.distance <= overlap.radius)
                    .then(|| Hit::new(overlap.centre + point, near.normal, near.distance.max(0.0)))
            }
        })
    }

    fn nearest(&self, test: impl Fn(Solid) -> Option<Hit>) -> Option<Hit> {
        let hits = self.hitboxes.iter().filter_map(|hitbox| {
            Some(Hit {
                zone: hitbox.zone,
                ..test(hitbox.solid)?
            })
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn oriented(&self, centre: Vector, half: Vector) -> OrientedBox {
        OrientedBox {
            centre: self.centre + self.axes.to_world(centre),
            axes: self.axes,
            half,
        }
    }

    fn ends_from(&self, origin: Vector, ends: [Vector; 2]) -> [Vector; 2] {
        ends.map(|end| self.centre - origin + self.axes.to_world(end))
    }
}

fn separation_from_capsule(point: Vector, [a, b]: [Vector; 2], radius: f32) -> Separation {
    let axis = b - a;
    let along = (point - a).dot(axis) / axis.dot(axis).max(f32::MIN_POSITIVE);
    let on_axis = a + axis * along.clamp(0.0, 1.0);
    let normal = (point - on_axis).direction().unwrap_or(Vector::UP);
    Separation {
        point: on_axis + normal * radius,
        normal,
        distance: point.distance(on_axis) - radius,
    }
}
