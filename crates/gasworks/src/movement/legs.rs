//! Walking and falling: which surfaces hold a capsule, and how it follows them.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::collider::{Collider, MAX_TURNS, Touch, along_wall};
use crate::{PlatformId, Vector};

/// A touch whose normal points up by less than this is on the capsule's side.
const SIDE: f32 = 0.05;

/// What a character stands on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Footing {
    /// The way that the ground faces. On an edge, it is that of the surface behind the edge.
    pub normal: Vector,
    /// How far above the feet the ground touches the capsule, as a stair's edge does.
    pub rise: f32,
    pub platform: Option<PlatformId>,
}

impl Footing {
    pub const FLAT: Self = Self {
        normal: Vector::UP,
        rise: 0.0,
        platform: None,
    };
}

pub(super) struct Legs<'a> {
    pub collider: Collider<'a>,
    pub step: f32,
    /// The least that a surface's normal points up, if it can be walked on.
    pub floor_normal: f32,
    /// The normals of all that has stopped it in this move.
    pub walls: SmallVec<[Vector; 4]>,
}

/// A place at which a character stands.
#[derive(Clone, Copy)]
pub(super) struct Stand {
    pub position: Vector,
    pub footing: Footing,
}

impl Legs<'_> {
    fn is_floor(&self, normal: Vector) -> bool {
        normal.y >= self.floor_normal
    }

    /// Follows the ground by the level `shift`, over ramps and steps and along walls. Gives the end,
    /// which may be in the air.
    pub fn walk(&mut self, mut stand: Stand, shift: Vector) -> Vector {
        let mut left = on_slope(shift, stand.footing.normal);
        for _ in 0..MAX_TURNS {
            let cast = self.collider.cast(stand.position, left);
            stand.position = stand.position + cast.moved;
            let Some(touch) = cast.touch else { break };
            left = left - cast.moved;
            if self.is_floor(touch.normal) {
                stand.footing.normal = touch.normal;
                left = on_slope(left, touch.normal);
            } else if let Some((higher, moved)) = self.step_up(stand, left.flattened(), &touch) {
                stand = higher;
                left = on_slope(left - moved, stand.footing.normal);
            } else {
                let along = stand
                    .footing
                    .normal
                    .cross(touch.normal)
                    .direction()
                    .unwrap_or(Vector::ZERO);
                left = along * left.dot(along);
                let is_cornered = self
                    .walls
                    .iter()
                    .any(|wall| left.dot(*wall) < -1e-3 * left.length());
                self.walls.push(touch.normal);
                if is_cornered {
                    break;
                }
            }
            if left.dot(shift) <= 1e-4 * shift.dot(shift) {
                break;
            }
        }
        stand.position
    }

    /// Up, forward and down again. Gives where it then stands, and how much of `shift` that has used.
    fn step_up(&mut self, from: Stand, shift: Vector, riser: &Touch) -> Option<(Stand, Vector)> {
        if self.step <= 0.0 {
            return None;
        }
        let lift = from.footing.rise + self.step + self.collider.skin();
        let raised = self.collider.cast(from.position, Vector::UP * lift).moved;
        let moved = self.collider.cast(from.position + raised, shift).moved;
        if moved == Vector::ZERO {
            return None;
        }
        if let Some(stand) = self.step_down(from, raised + moved) {
            return Some((stand, moved));
        }
        // A short stride comes down on a riser that leans back, or too near the side of a high step.
        let inward = (-riser.normal).flattened().direction()? * self.collider.radius;
        let mut reach = |part: f32| {
            let further = self
                .collider
                .cast(from.position + raised + moved, inward * part)
                .moved;
            let stand = self.step_down(from, raised + moved + further)?;
            (stand.position.y > from.position.y + self.collider.skin()).then_some((stand, moved))
        };
        let furthest = reach(1.0)?;
        Some(
            [0.125, 0.25, 0.5]
                .into_iter()
                .find_map(reach)
                .unwrap_or(furthest),
        )
    }

    /// Comes down from `offset` above and ahead of where it stood, onto ground that is at most a step higher.
    fn step_down(&mut self, from: Stand, offset: Vector) -> Option<Stand> {
        let (above, skin) = (from.position + offset, self.collider.skin());
        let down = self.collider.cast(above, -Vector::UP * (offset.y + skin));
        let position = above + down.moved;
        let footing = self.footing_on(position, &down.touch?)?;
        let climbed = position.y - from.position.y + footing.rise - from.footing.rise;
        (climbed <= self.step + skin / 2.0).then_some(Stand { position, footing })
    }

    /// Whether what the capsule touches at `position` holds it.
    fn footing_on(&mut self, position: Vector, touch: &Touch) -> Option<Footing> {
        let feet = position.y - self.collider.half_height - self.collider.skin();
        let footing = |normal| Footing {
            normal,
            rise: (touch.point.y - feet).max(0.0),
            platform: touch.platform,
        };
        if self.is_floor(touch.normal) {
            return Some(footing(touch.normal));
        }
        // A round foot touches a stair's edge at a steep angle, although the stair is flat.
        if touch.normal.y < SIDE || touch.point.y - feet > self.step + self.collider.skin() {
            return None;
        }
        self.collider
            .top_behind(touch)
            .filter(|&top| self.is_floor(top))
            .map(footing)
    }

    /// Looks for ground within `reach` below.
    pub fn find_ground(&mut self, from: Vector, reach: f32) -> Option<Stand> {
        let down = self.collider.cast(from, -Vector::UP * reach);
        let (position, touch) = (from + down.moved, down.touch?);
        match self.footing_on(position, &touch) {
            Some(footing) => Some(Stand { position, footing }),
            None => self.foot_of_slope(position, touch),
        }
    }

    /// A steep surface may end in a floor just below, or in a ditch that it cannot slide out of.
    fn foot_of_slope(&mut self, from: Vector, steep: Touch) -> Option<Stand> {
        let (reach, floor_normal, mut floor) =
            (6.0 * self.collider.skin(), self.floor_normal, None);
        let position = self
            .collider
            .slide(from, -Vector::UP * reach, |left, touch| {
                if touch.normal.y < floor_normal {
                    return along_wall(left, touch.normal);
                }
                floor = Some(*touch);
                Vector::ZERO
            });
        if let Some(floor) = floor {
            return Some(Stand {
                position,
                footing: self.footing_on(position, &floor)?,
            });
        }
        // It would have slid twice as far down the gentlest slope that is too steep.
        let is_wedged = from.y - position.y < reach * (1.0 - floor_normal * floor_normal) / 2.0;
        is_wedged.then_some(Stand {
            position: from,
            footing: Footing {
                platform: steep.platform,
                ..Footing::FLAT
            },
        })
    }

    /// Moves through the air. `velocity` loses what the walls take of it.
    pub fn fly(&mut self, from: Vector, shift: Vector, velocity: &mut Vector) -> Vector {
        let (floor_normal, walls) = (self.floor_normal, &mut self.walls);
        self.collider.slide(from, shift, |left, touch| {
            walls.push(touch.normal);
            let is_floor = touch.normal.y >= floor_normal;
            if is_floor && shift.y <= 0.0 {
                // It has landed, and does not skid down the slope.
                return on_slope(left, touch.normal);
            }
            // Pressing into a steep slope must not lift it, or jumps would climb any wall.
            let upright = touch
                .normal
                .flattened()
                .direction()
                .filter(|_| !is_floor && touch.normal.y > 0.0);
            let deflect = |it| {
                along_wall(
                    upright.map_or(it, |wall| along_wall(it, wall)),
                    touch.normal,
                )
            };
            *velocity = deflect(*velocity);
            deflect(left)
        })
    }
}

/// The same level move, rising or falling with the ground.
fn on_slope(shift: Vector, normal: Vector) -> Vector {
    let level = shift.flattened();
    level - Vector::UP * (level.dot(normal) / normal.y)
}
