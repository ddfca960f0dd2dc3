//! Walking and falling: which surfaces hold a capsule, and how it follows them.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::collider::{Collider, MAX_TURNS, Touch, along_wall};
use crate::{PlatformId, Vector};

/// A touch whose normal points up by less than this is on the capsule's side.
const SIDE: f32 = 0.05;

/// Two touches are on one wall if the dot product of their level normals is above this.
const SAME_WALL: f32 = 0.9;

/// A touch whose normal points down by more than this is on a ceiling.
const CEILING: f32 = 0.95;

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
        let skin = self.collider.skin();
        let feet = from.position.y - self.collider.half_height - skin;
        let most = from.footing.rise + self.step + skin;
        // Rising no further than the tread keeps its head clear of a door's lintel.
        let tread = self.collider.top_behind(riser, feet + most - riser.point.y);
        let least = tread
            .map(|it| it.point.y - feet + skin / 4.0)
            .filter(|&it| it > skin && it < most);
        least
            .into_iter()
            .chain([most])
            .find_map(|lift| self.step_over(from, lift, shift, riser))
    }

    fn step_over(
        &mut self,
        from: Stand,
        lift: f32,
        shift: Vector,
        riser: &Touch,
    ) -> Option<(Stand, Vector)> {
        let raised = self.rise(from.position, lift);
        let moved = self.advance(from.position + raised, shift, riser);
        // Leaning aside is only worth it if it gets higher. Otherwise it would shake under a sloping roof.
        let is_upright = raised.flattened() == Vector::ZERO;
        if is_upright && moved == Vector::ZERO {
            return None;
        }
        let stand = self.step_down(from, raised + moved);
        if let Some(stand) = stand.filter(|it| is_upright || it.position.y > from.position.y) {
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

    /// How far it moves to get `lift` higher. It leans out from under the edge of an overhang.
    fn rise(&mut self, from: Vector, lift: f32) -> Vector {
        let up = self.collider.cast(from, Vector::UP * lift);
        let Some(Touch { normal, .. }) = up.touch.filter(|it| it.normal.y > -CEILING) else {
            return up.moved;
        };
        let (left, level) = (lift - up.moved.y, normal.flattened());
        let lean = (left * -normal.y / level.dot(level)).min(self.collider.radius / 2.0);
        let moved = up.moved + self.collider.cast(from + up.moved, level * lean).moved;
        moved + self.collider.cast(from + moved, Vector::UP * left).moved
    }

    /// How far it gets above a step. A wall beside the step turns it aside, and does not keep it off.
    fn advance(&mut self, from: Vector, shift: Vector, riser: &Touch) -> Vector {
        let ahead = self.collider.cast(from, shift);
        let level = |it: &Touch| it.normal.flattened().direction();
        if let Some((wall, step)) = ahead.touch.as_ref().and_then(level).zip(level(riser))
            && wall.dot(step) < SAME_WALL
        {
            let aside = along_wall(shift - ahead.moved, wall);
            if aside.dot(step) < 0.0 {
                return ahead.moved + self.collider.cast(from + ahead.moved, aside).moved;
            }
        }
        ahead.moved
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
        let top = self
            .collider
            .top_behind(touch, 3.0 * self.collider.skin())?;
        self.is_floor(top.normal).then(|| footing(top.normal))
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
