//! Moving an upright capsule against walls, which is what a walking character asks of a space.

use super::{Hit, Space, Sweep, Wall};
use crate::Vector;

/// Newton's method needs two or three steps, and more only where the path grazes a corner.
const MAX_STEPS: usize = 24;

/// A path that closes in on a surface by less than this, for each unit of its length, runs along it.
const PARALLEL: f32 = 1e-3;

/// A path that passes an edge at just its radius is found to touch it a little early, closing in by less than this.
const BRUSHING: f32 = 0.03;

/// As a part of the radius. Running along a surface must not take it deeper than this, sweep by sweep.
const MAX_GRAZE: f32 = 5e-3;

/// An upright capsule that moves along a line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CapsuleSweep {
    /// Where its centre starts.
    pub from: Vector,
    /// How far it moves. Far from the origin, a short move would be lost in a second point's rounding.
    pub shift: Vector,
    /// Its radius.
    pub radius: f32,
    /// How far the centre of each cap is from its centre. With 0 it is a sphere.
    pub half_axis: f32,
}

/// How near a shape is to the axis of a capsule. See [`CapsuleSweep::against_convex`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separation {
    /// The shape's nearest point, measured from where the sweep starts.
    pub point: Vector,
    /// From that point toward the axis, 1 long.
    pub normal: Vector,
    /// From that point to the axis. It is negative if the axis is inside the shape, or goes through it.
    pub distance: f32,
}

impl CapsuleSweep {
    /// A capsule at `from` that moves by `shift`.
    pub fn new(from: Vector, shift: Vector, radius: f32, half_axis: f32) -> Self {
        Self {
            from,
            shift,
            radius,
            half_axis,
        }
    }

    /// The box around all that it passes through.
    pub fn bounds(&self) -> Wall {
        let reach = Vector::new(self.radius, self.radius + self.half_axis, self.radius);
        let to = self.from + self.shift;
        Wall::new(self.from.min(to) - reach, self.from.max(to) + reach)
    }

    /// Where it first touches a convex shape, as [`Space::sweep_capsule`] wants that told.
    ///
    /// `separation` is given how far the capsule has moved. It should work in coordinates that are
    /// relative to [`from`](Self::from), which keeps it exact far from the origin.
    pub fn against_convex(&self, separation: impl Fn(Vector) -> Separation) -> Option<Hit> {
        let (direction, length) = (self.shift.direction(), self.shift.length());
        let hit =
            |near: Separation, distance| Hit::new(self.from + near.point, near.normal, distance);
        let Some(direction) = direction else {
            let near = separation(Vector::ZERO);
            return (near.distance < self.radius).then(|| hit(near, 0.0));
        };
        let tolerance = self.radius * 1e-4 + length * 1e-6;
        // The gap is a convex function of the distance moved, so no step goes past the first touch.
        let mut distance = 0.0;
        for _ in 0..MAX_STEPS {
            let near = separation(direction * distance);
            let (gap, approach) = (near.distance - self.radius, -near.normal.dot(direction));
            if gap <= tolerance {
                let sinks = approach * (length - distance) - gap > MAX_GRAZE * self.radius;
                let moves_in = approach > PARALLEL || (approach > 0.0 && sinks);
                let is_brushing = distance > 0.0 && approach < BRUSHING && {
                    let past = separation(direction * (distance + 4.0 * self.radius * approach));
                    past.normal.dot(direction) >= -f32::EPSILON
                };
                return (moves_in && !is_brushing).then(|| hit(near, distance));
            }
            distance += gap / approach;
            if !(approach > 0.0 && distance <= length) {
                return None;
            }
        }
        None
    }

    /// How far into a wall it reaches at its start, given a hit on that wall.
    pub(crate) fn depth_in(&self, wall: &Hit) -> f32 {
        (wall.point - self.from).dot(wall.normal)
            + self.radius
            + self.half_axis * wall.normal.y.abs()
    }

    /// Stands in for a space that knows only spheres.
    pub(super) fn as_spheres<S: Space + ?Sized>(&self, space: &S, hits: &mut Vec<Hit>) {
        // Spheres half a radius apart leave dents of 3% of it.
        let gaps = (4.0 * self.half_axis / self.radius).ceil().clamp(0.0, 16.0) as u8;
        for index in 0..=gaps {
            let part = f32::from(index) / f32::from(gaps.max(1));
            let from = self.from + Vector::UP * (self.half_axis * (2.0 * part - 1.0));
            space.sweep_walls(&Sweep::new(from, from + self.shift, self.radius), hits);
        }
    }
}

impl Wall {
    /// Where a capsule first touches the wall.
    pub fn swept_by_capsule(&self, sweep: &CapsuleSweep) -> Option<Hit> {
        if !self.meets(&sweep.bounds()) {
            return None;
        }
        let (min, max) = (self.min() - sweep.from, self.max() - sweep.from);
        // An upright axis is as near to a box as its centre is to a taller box.
        let axis = Vector::UP * sweep.half_axis;
        sweep.against_convex(|centre| {
            let near = separation_from_box(centre, min - axis, max + axis);
            Separation {
                point: near.point.max(min).min(max),
                ..near
            }
        })
    }
}

fn separation_from_box(point: Vector, min: Vector, max: Vector) -> Separation {
    let nearest = point.max(min).min(max);
    if let Some(normal) = (point - nearest).direction() {
        return Separation {
            point: nearest,
            normal,
            distance: point.distance(nearest),
        };
    }
    // Of sides that are equally near, the top comes first.
    let axes = [
        Vector::UP,
        Vector::new(1.0, 0.0, 0.0),
        Vector::new(0.0, 0.0, 1.0),
    ];
    let (to_max, to_min) = (max - point, point - min);
    let depths = [
        [to_max.y, to_min.y],
        [to_max.x, to_min.x],
        [to_max.z, to_min.z],
    ];
    let (mut normal, mut depth) = (Vector::UP, f32::INFINITY);
    for (axis, [high, low]) in axes.into_iter().zip(depths) {
        if high.min(low) < depth {
            (normal, depth) = if high <= low {
                (axis, high)
            } else {
                (-axis, low)
            };
        }
    }
    Separation {
        point: point + normal * depth,
        normal,
        distance: -depth,
    }
}
