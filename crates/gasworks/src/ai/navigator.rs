//! Walking a path, by pressing what a player would.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Walker;
use crate::level::{Leg, NavMeshes, Waypoint};
use crate::{Controls, Span, Vector};

/// Times are in seconds. A goal that moves is planned for again no more often than this.
const PLANNING_INTERVAL: f32 = 0.25;

/// A walker that has got no nearer to its waypoint for this long plans again.
const PATIENCE: f32 = 1.0;

/// One that is held up for this long just short of its waypoint, as by another pawn, goes on to the next.
const NEAR_PATIENCE: f32 = 0.3;

/// One that has waited this long for a lift looks for another way.
const RIDE_PATIENCE: f32 = 12.0;

/// How far short that may be, and how far off the mesh a goal may lie, in radii.
const NEAR: f32 = 1.5;

/// As parts of its speed. Without air control it must still get off a ledge.
const SLOWEST_PACE: f32 = 0.05;
const SLOWEST_DROP: f32 = 0.3;

/// Leads a pawn to a goal along a level's navigation mesh, or straight at it where there is none.
///
/// Call [`steer`](Self::steer) on every tick. It only writes [`Controls`], so on a client it is
/// predicted click-to-move, and needs nothing of the server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Navigator {
    pub(crate) route: VecDeque<Waypoint>,
    /// The goal that the route was planned for.
    pub(crate) goal: Option<Vector>,
    pub(crate) since_plan: f32,
    /// The nearest that it has been to the next waypoint, and how long ago that was.
    pub(crate) least_distance: Option<f32>,
    pub(crate) since_progress: f32,
    /// Whether it has jumped for the next waypoint.
    pub(crate) has_jumped: bool,
}

/// How a [`Navigator`] is getting on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Journey {
    /// It is on its way.
    Underway,
    /// It is at the goal, and stands still.
    Arrived,
    /// It is as near as it can get. It goes on if a way opens or the goal moves.
    Blocked,
}

impl Navigator {
    /// Sets the movement of `controls` for a tick of length `step`, and presses jump where the path needs it.
    ///
    /// `goal` is a point on the ground or the centre of a pawn, and it may move. The walker has arrived
    /// once it is `within` that distance of it.
    pub fn steer(
        &mut self,
        walker: &Walker,
        (goal, within): (Vector, f32),
        meshes: Option<&NavMeshes>,
        step: Span,
        controls: &mut Controls,
    ) -> Journey {
        let seconds = step.as_secs() as f32;
        controls.set_movement(Vector::ZERO);
        if let Some(jump) = walker.jump.filter(|_| self.has_jumped) {
            controls.release(jump);
        }
        let within = within.max(walker.agent.radius / 4.0);
        if walker.is_at(goal, within) && !walker.is_airborne {
            *self = Self::default();
            return Journey::Arrived;
        }
        self.since_plan += seconds;
        if self.needs_plan(walker, goal) {
            self.plan(walker, goal, meshes);
        }
        self.pass_waypoints(walker, goal, seconds);
        let Some(&next) = self.route.front() else {
            return Journey::Blocked;
        };
        if next.leg == Leg::Ride && walker.awaits_ride_to(next.position) {
            self.since_progress += seconds;
            return Journey::Underway;
        }
        let target = if self.leads_straight_to_goal(walker) {
            goal
        } else {
            next.position
        };
        let offset = (target - walker.feet).flattened();
        self.note_progress(offset.length(), walker, seconds);
        let heading = offset.direction().unwrap_or(Vector::ZERO);
        let is_ready = !self.has_jumped && walker.can_jump_along(heading);
        if let Some(jump) = walker.jump.filter(|_| next.leg == Leg::Jump && is_ready) {
            controls.press(jump);
            self.has_jumped = true;
        }
        controls.set_movement(heading * self.pace(walker, next, offset, seconds));
        Journey::Underway
    }

    /// The waypoints that lie ahead.
    pub fn route(&self) -> impl ExactSizeIterator<Item = &Waypoint> {
        self.route.iter()
    }

    /// The part of its speed from which it can still stop at the next waypoint, or make the turn there.
    fn pace(&self, walker: &Walker, next: Waypoint, offset: Vector, seconds: f32) -> f32 {
        let distance = offset.length();
        let stopping_speed = |braking: f32| (braking * distance).sqrt().min(distance / seconds);
        let speed = match (next.leg, self.route.get(1)) {
            (Leg::Jump, _) if !self.has_jumped || walker.air_acceleration <= 0.0 => walker.speed,
            (Leg::Jump, _) => stopping_speed(2.0 * walker.air_acceleration),
            (Leg::Drop, _) if !walker.is_airborne => {
                stopping_speed(walker.air_acceleration).max(SLOWEST_DROP * walker.speed)
            }
            (Leg::Drop, _) => stopping_speed(walker.air_acceleration),
            (Leg::Ride, _) => walker.speed,
            (Leg::Walk, None | Some(Waypoint { leg: Leg::Ride, .. })) => {
                stopping_speed(walker.acceleration)
            }
            (Leg::Walk, Some(after)) => {
                let onward = (after.position - next.position).flattened().direction();
                let turn = onward
                    .zip(offset.direction())
                    .map_or(0.0, |(a, b)| a.distance(b));
                // At this speed, the turn carries it half a radius wide.
                let squared =
                    walker.acceleration * (walker.agent.radius / (turn * turn) + distance);
                squared.sqrt()
            }
        };
        // `min` drops the NaN that a walker without speed gives.
        1.0_f32.min(speed / walker.speed).max(SLOWEST_PACE)
    }

    fn needs_plan(&self, walker: &Walker, goal: Vector) -> bool {
        let Some(planned) = self.goal else {
            return true;
        };
        // A goal that is far off can move a long way before the way to it changes.
        let has_moved =
            planned.distance(goal) > walker.agent.radius.max(0.1 * walker.feet.distance(goal));
        if self.route.front().is_some_and(|next| next.leg == Leg::Ride) {
            return !walker.is_airborne && self.since_progress > RIDE_PATIENCE;
        }
        let is_stuck =
            self.since_progress > PATIENCE || (self.route.is_empty() && self.since_plan > PATIENCE);
        !walker.is_airborne && (is_stuck || (has_moved && self.since_plan >= PLANNING_INTERVAL))
    }

    fn plan(&mut self, walker: &Walker, goal: Vector, meshes: Option<&NavMeshes>) {
        let navigation = meshes.and_then(|meshes| walker.navigation(meshes).ok());
        let path = navigation.and_then(|it| it.find_path(walker.feet, goal, walker.leaps));
        let straight = || {
            vec![Waypoint {
                position: goal,
                leg: Leg::Walk,
            }]
        };
        *self = Self {
            route: path.unwrap_or_else(straight).into(),
            goal: Some(goal),
            ..Self::default()
        };
    }

    /// A mesh keeps clear of walls by more than a walker must, so a goal may lie just off it.
    fn leads_straight_to_goal(&self, walker: &Walker) -> bool {
        let (Some(last), Some(goal), 1) = (self.route.back(), self.goal, self.route.len()) else {
            return false;
        };
        let at_the_end = Walker {
            feet: last.position,
            ..*walker
        };
        last.leg == Leg::Walk && at_the_end.is_at(goal, NEAR * walker.agent.radius)
    }

    fn pass_waypoints(&mut self, walker: &Walker, goal: Vector, seconds: f32) {
        let near = (walker.agent.radius / 2.0).max(walker.speed * seconds);
        while let Some(next) = self.route.front() {
            let has_landed = next.leg == Leg::Walk || !walker.is_airborne;
            // A jump lands where it lands.
            let near = if next.leg == Leg::Walk {
                near
            } else {
                near.max(walker.agent.radius)
            };
            let is_passed = match self.leads_straight_to_goal(walker) {
                true => walker.is_at(goal, 0.0),
                false => has_landed && walker.is_at(next.position, near),
            };
            let is_held_up = self.since_progress > NEAR_PATIENCE
                && !walker.is_airborne
                && walker.is_at(next.position, NEAR * walker.agent.radius);
            // A lift rises, and a pad throws it, as soon as it steps on the rim.
            let reach = if walker.is_airborne {
                walker.agent.height
            } else {
                near
            };
            let is_aboard = self
                .route
                .get(1)
                .is_some_and(|after| after.leg == Leg::Ride)
                && (next.position - walker.feet).flattened().length() <= reach;
            if !is_passed && !is_held_up && !is_aboard {
                break;
            }
            self.route.pop_front();
            (self.least_distance, self.since_progress, self.has_jumped) = (None, 0.0, false);
        }
    }

    fn note_progress(&mut self, distance: f32, walker: &Walker, seconds: f32) {
        let has_gained = self
            .least_distance
            .is_none_or(|least| distance < least - walker.agent.radius / 4.0);
        if has_gained {
            (self.least_distance, self.since_progress) = (Some(distance), 0.0);
        } else if walker.speed > 0.0 {
            self.since_progress += seconds;
        }
    }
}

impl Walker {
    /// It can hardly turn in the air, so it must be moving the right way before it jumps.
    fn can_jump_along(&self, heading: Vector) -> bool {
        let level = self.velocity.flattened();
        let drift = level - heading * level.dot(heading).max(0.0);
        !self.is_airborne && drift.length() <= self.speed / 2.0
    }

    /// Whether it has yet to be carried up far enough to make for the place where a ride ends.
    fn awaits_ride_to(&self, end: Vector) -> bool {
        !self.is_airborne && end.y - self.feet.y > self.agent.step
    }

    /// Whether a place is within its reach from the side, and not on another storey.
    pub fn is_at(&self, place: Vector, within: f32) -> bool {
        let offset = place - self.feet;
        let slack = within.max(self.agent.step + self.agent.radius);
        offset.flattened().length() <= within
            && (-slack..=self.agent.height / 2.0 + slack).contains(&offset.y)
    }
}
