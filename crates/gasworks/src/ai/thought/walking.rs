//! Chasing, going home and strolling, while keeping apart from the pack.

use std::f32::consts::TAU;

use super::Thought;
use crate::ai::{Journey, Situation, Walker};
use crate::level::Agent;
use crate::space::{first_wall, right_of};
use crate::{Sweep, Vector};

/// It strolls at this part of its speed, and sets off again after about so many seconds.
const STROLLING_PACE: f32 = 0.4;
const REST: f32 = 3.0;

impl Thought<'_> {
    /// Where to go, how near, and at which part of its speed.
    fn goal(&mut self, may_set_off: bool) -> Option<(Vector, f32, f32)> {
        let (body, home) = (self.eyes.body, self.mind.home?);
        if let Some(enemy) = self.mind.enemy {
            self.mind.stroll = None;
            let touching =
                body.radius + self.eyes.scan.body(enemy.actor).map_or(0.0, |it| it.radius);
            let stop_at = self.def.stop_at.as_ref().filter(|_| enemy.lost_for == 0.0);
            // A walker measures from the side, and `stop_at` from centre to centre.
            let (reach, rise) = (
                stop_at.map_or(0.0, |it| self.number(it)),
                enemy.last_seen.y - body.position.y,
            );
            let level_reach = (reach * reach - rise * rise).max(0.0).sqrt();
            let least = stop_at.map_or(1.1 * touching, |_| reach.min(touching));
            return Some((enemy.last_seen, level_reach.max(least), 1.0));
        }
        // Room for others that have the same home.
        let at_home = self.def.roam + 4.0 * body.radius;
        if self.mind.is_returning || (home - body.position).flattened().length() > at_home {
            return Some((home, at_home / 2.0, 1.0));
        }
        let roll = |number| (self.cause().then(number).to_bits() >> 40) as f32 / (1 << 24) as f32;
        if may_set_off
            && self.def.roam > 0.0
            && self.mind.stroll.is_none()
            && roll(0) * REST < self.def.think_every.max(0.01)
        {
            let (sin, cos) = libm::sincosf(roll(1) * TAU);
            self.mind.stroll =
                Some(home + Vector::new(cos, 0.0, sin) * (roll(2).sqrt() * self.def.roam));
        }
        Some((self.mind.stroll?, 2.0 * body.radius, STROLLING_PACE))
    }

    pub(super) fn walk(&mut self, walker: &Walker, is_due: bool) {
        let mut way = Vector::ZERO;
        if self.is_busy() {
            return self.decision.controls.set_movement(way);
        }
        if let Some((goal, within, pace)) = self.goal(is_due) {
            let (
                Situation {
                    nav_meshes, step, ..
                },
                controls,
            ) = (self.situation, &mut self.decision.controls);
            if self
                .mind
                .navigator
                .steer(walker, (goal, within), nav_meshes, step, controls)
                != Journey::Underway
            {
                (self.mind.is_returning, self.mind.stroll) = (false, None);
            }
            way = controls.movement() * pace;
            if controls.clicked().is_none() {
                controls.set_aim(way);
            }
        }
        let apart = self
            .situation
            .census
            .separation(self.eyes.actor, &self.eyes.body);
        let swerve = apart + aside(way, apart);
        let is_safe = swerve
            .direction()
            .is_none_or(|side| self.has_ground_toward(walker, side));
        self.decision
            .controls
            .set_movement(if is_safe { way + swerve } else { way });
    }

    /// A path keeps away from ledges, and making room for others must too.
    fn has_ground_toward(&self, walker: &Walker, side: Vector) -> bool {
        let (centre, Agent { radius, step, .. }) = (self.eyes.body.position, walker.agent);
        let from = centre + side * (1.5 * radius);
        let to = Vector {
            y: walker.feet.y - step - 2.0 * radius,
            ..from
        };
        !walker.has_gravity || first_wall(self.host.space(), &Sweep::new(from, to, 0.0)).is_some()
    }
}

/// One that walks into the back of another steps round it, so that a pack surrounds its prey.
fn aside(way: Vector, apart: Vector) -> Vector {
    let right = right_of(way);
    let blocked = (-way.dot(apart)).clamp(0.0, 1.0);
    right * (blocked * if right.dot(apart) < 0.0 { -1.0 } else { 1.0 })
}
