//! Moving a capsule through terrain without ever entering it.
//!
//! The capsule rests a *skin* away from walls, and is swept half a skin wider than it is. So it glides
//! along a floor without touching it, and never meets the seams between its triangles. The other half
//! takes up rounding, which is half a millimetre at 5 km.

use std::cell::Cell;

use super::Terrain;
use crate::{CapsuleSweep, Hit, PlatformId, Space, Sweep, Vector};

/// As a part of the radius.
const SKIN: f32 = 0.04;

/// One move turns along at most this many walls, which is enough for any corner.
pub(super) const MAX_TURNS: usize = 5;

thread_local! {
    /// Kept between moves, since a pawn touches its floor on every tick.
    static HITS: Cell<Vec<Hit>> = const { Cell::new(Vec::new()) };
}

pub(super) struct Collider<'a> {
    terrain: Terrain<'a>,
    pub radius: f32,
    /// From its centre to its feet.
    pub half_height: f32,
    /// Whether a sweep has started in a wall, so that it needs [`push_out`](Self::push_out).
    pub is_embedded: bool,
    /// Platforms do not stop it while they move it.
    ignores_platforms: bool,
    hits: Vec<Hit>,
}

/// Where a wall has stopped the capsule.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub point: Vector,
    pub normal: Vector,
    pub platform: Option<PlatformId>,
}

/// How far a capsule got.
pub(super) struct Cast {
    pub moved: Vector,
    pub touch: Option<Touch>,
}

impl<'a> Collider<'a> {
    pub fn new(terrain: Terrain<'a>, radius: f32, height: f32) -> Self {
        Self {
            terrain,
            radius,
            half_height: height / 2.0,
            is_embedded: false,
            ignores_platforms: false,
            hits: HITS.take(),
        }
    }

    pub fn skin(&self) -> f32 {
        self.radius * SKIN
    }

    fn sweep(&self, from: Vector, shift: Vector, margin: f32) -> CapsuleSweep {
        CapsuleSweep::new(
            from,
            shift,
            self.radius + margin,
            (self.half_height - self.radius).max(0.0),
        )
    }

    /// Calls `visit` with each wall that the space reports.
    fn for_each_hit(
        &mut self,
        sweep: &CapsuleSweep,
        mut visit: impl FnMut(Hit, Option<PlatformId>),
    ) {
        self.hits.clear();
        self.terrain.walls.sweep_capsule(sweep, &mut self.hits);
        let walls = self
            .hits
            .iter()
            .filter(|hit| hit.actor.is_none() && hit.is_finite());
        walls.for_each(|&hit| visit(hit, None));
        if !self.ignores_platforms {
            self.terrain
                .platforms
                .for_each_hit(sweep, |id, hit| visit(hit, Some(id)));
        }
    }

    /// Moves in a straight line until a wall is a skin away.
    pub fn cast(&mut self, from: Vector, shift: Vector) -> Cast {
        let Some(direction) = shift.direction() else {
            return Cast {
                moved: Vector::ZERO,
                touch: None,
            };
        };
        let margin = self.skin() / 2.0;
        let (sweep, mut first) = (
            self.sweep(from, shift, margin),
            None::<(Hit, Option<PlatformId>)>,
        );
        self.for_each_hit(&sweep, |hit, platform| {
            if hit.normal.dot(direction) < 0.0
                && first.is_none_or(|(first, _)| hit.distance < first.distance)
            {
                first = Some((hit, platform));
            }
        });
        let Some((hit, platform)) = first else {
            return Cast {
                moved: shift,
                touch: None,
            };
        };
        self.is_embedded |= hit.distance <= 0.0;
        let distance = hit.distance - margin / -hit.normal.dot(direction);
        // Creeping up on a wall by what rounding leaves would show as jitter.
        let distance = if distance > margin / 8.0 {
            distance
        } else {
            0.0
        };
        Cast {
            moved: direction * distance,
            touch: Some(Touch {
                point: hit.point,
                normal: hit.normal,
                platform,
            }),
        }
    }

    /// Moves by `shift`, and along the walls that are in the way. `turn` gives the way on from each
    /// touch, before the corners are allowed for. Gives the end.
    pub fn slide(
        &mut self,
        mut position: Vector,
        shift: Vector,
        mut turn: impl FnMut(Vector, &Touch) -> Vector,
    ) -> Vector {
        let (mut left, mut last_wall) = (shift, None::<Vector>);
        for _ in 0..MAX_TURNS {
            let cast = self.cast(position, left);
            position = position + cast.moved;
            let Some(touch) = cast.touch else { break };
            let before = left - cast.moved;
            left = turn(before, &touch);
            if let Some(earlier) = last_wall
                .replace(touch.normal)
                .filter(|it| left.dot(*it) < 0.0)
            {
                let crease = earlier
                    .cross(touch.normal)
                    .direction()
                    .unwrap_or(Vector::ZERO);
                left = crease * left.dot(crease);
            }
            if left.dot(shift) <= 0.0 {
                break;
            }
        }
        position
    }

    /// Slides past what stands still. A platform that carries or pushes it never forces it through a wall.
    pub fn shove(&mut self, position: Vector, shift: Vector) -> Vector {
        self.ignores_platforms = true;
        let end = self.slide(position, shift, |left, touch| {
            along_wall(left, touch.normal)
        });
        self.ignores_platforms = false;
        end
    }

    /// Whether it would be in a wall there.
    pub fn is_blocked_at(&mut self, position: Vector) -> bool {
        let (sweep, mut is_blocked) = (self.sweep(position, Vector::ZERO, 0.0), false);
        self.for_each_hit(&sweep, |_, _| is_blocked = true);
        is_blocked
    }

    pub fn touches_a_platform_at(&self, position: Vector) -> bool {
        let mut touches = false;
        self.terrain.platforms.for_each_hit(
            &self.sweep(position, Vector::ZERO, self.skin() / 2.0),
            |_, _| touches = true,
        );
        touches
    }

    /// Leaves the walls that it is in, the deepest first.
    pub fn push_out(&mut self, mut position: Vector) -> Vector {
        let margin = self.skin() / 2.0;
        for _ in 0..MAX_TURNS {
            let (sweep, mut deepest) = (
                self.sweep(position, Vector::ZERO, margin),
                None::<(f32, Vector)>,
            );
            self.for_each_hit(&sweep, |hit, _| {
                let depth = sweep.depth_in(&hit).max(0.0);
                if deepest.is_none_or(|(most, _)| depth > most) {
                    deepest = Some((depth, hit.normal));
                }
            });
            let Some((depth, normal)) = deepest else {
                break;
            };
            position = self.shove(position, normal * (depth + margin / 2.0));
        }
        self.is_embedded = false;
        position
    }

    /// The surface just behind an edge or a riser that it touches, if there is one within `height` above the touch.
    pub fn top_behind(&mut self, edge: &Touch, height: f32) -> Option<Hit> {
        let inward = (-edge.normal).flattened().direction()?;
        let (spot, depth) = (edge.point + inward * self.skin(), 3.0 * self.skin());
        if height <= -depth {
            return None;
        }
        let ray = Sweep::new(spot + Vector::UP * height, spot - Vector::UP * depth, 0.0);
        self.hits.clear();
        self.terrain.sweep_walls(&ray, &mut self.hits);
        let walls = self
            .hits
            .iter()
            .filter(|hit| hit.actor.is_none() && hit.is_finite());
        let first = walls.min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        (first.distance > 0.0).then_some(*first)
    }
}

impl Drop for Collider<'_> {
    fn drop(&mut self) {
        HITS.set(std::mem::take(&mut self.hits));
    }
}

/// What is left of a move or a velocity once its part into a wall is taken out.
pub(super) fn along_wall(shift: Vector, normal: Vector) -> Vector {
    shift - normal * shift.dot(normal).min(0.0)
}
