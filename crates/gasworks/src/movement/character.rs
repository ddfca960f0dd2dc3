//! One tick of a character: its stance, its speed, and whether it walks, jumps or falls.

use serde::{Deserialize, Serialize};

use super::collider::{Collider, along_wall};
use super::crowd::avoid;
use super::legs::{Footing, Legs, Stand};
use super::{Gait, JumpPresses, ModeDef, MoveContext, MoveReport, MovementDef};
use crate::actor::body::{BodyDef, CROUCHED};
use crate::formula::Formula;
use crate::native::ModeContext;
use crate::{AbilitySystem, Body, Ride, Stance, Vector};

/// A ramp that is built at just the limit of the slope can be walked on, whatever its rounding.
const SLOPE_TOLERANCE: f32 = 1e-3;

/// All that a character remembers from one tick to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Character {
    /// Its own, without what abilities and platforms add.
    pub velocity: Vector,
    pub footing: Option<Footing>,
    /// The body's count of teleports at the last step. If that has changed, the body may be in a floor.
    pub teleports: Option<u8>,
}

impl Character {
    pub fn is_finite(&self) -> bool {
        let is_sound =
            |it: Footing| it.normal.is_finite() && it.normal.y > 0.0 && it.rise.is_finite();
        self.velocity.is_finite() && self.footing.is_none_or(is_sound)
    }

    pub fn step(
        &mut self,
        body: &mut Body,
        actor: &AbilitySystem,
        presses: &mut JumpPresses,
        context: &MoveContext,
    ) -> Option<MoveReport> {
        let archetype = context.content.0.archetype(actor.archetype());
        let (def, shape) = (archetype.movement.as_deref()?, archetype.body.as_deref()?);
        body.radius = shape.radius;
        let legs = Legs {
            collider: Collider::new(
                context.terrain,
                shape.radius,
                shape.stance(body.stance).height,
            ),
            step: def.step,
            floor_normal: libm::cosf(def.slope.to_radians()) - SLOPE_TOLERANCE,
            walls: Default::default(),
        };
        let wants_to_jump = def
            .jump
            .as_ref()
            .is_some_and(|jump| presses.take(actor, jump.input));
        let mut stride = Stride {
            state: *self,
            body: *body,
            actor,
            def,
            shape,
            context,
            legs,
            landing_speed: None,
        };
        let report = stride.take(wants_to_jump);
        // Numbers that are near the largest there is can overflow.
        if stride.state.is_finite() && stride.body.is_finite() {
            (*self, *body) = (stride.state, stride.body);
        } else {
            self.velocity = Vector::ZERO;
        }
        report
    }
}

struct Stride<'a> {
    state: Character,
    body: Body,
    actor: &'a AbilitySystem,
    def: &'a MovementDef,
    shape: &'a BodyDef,
    context: &'a MoveContext<'a>,
    legs: Legs<'a>,
    landing_speed: Option<f32>,
}

impl<'a> Stride<'a> {
    fn take(&mut self, wants_to_jump: bool) -> Option<MoveReport> {
        let gravity = self.number(&self.def.gravity);
        if self.state.teleports.replace(self.body.teleports) != Some(self.body.teleports) {
            self.settle(gravity);
        }
        let start = self.body.position;
        let platform_velocity = self.ride();
        let gait = self.choose_gait();
        let mode = self.choose_mode(wants_to_jump);
        match mode {
            Some((_, velocity)) => self.float(velocity),
            None => {
                // What roots it stops a sprint too.
                let walk = self.number(&self.def.speed);
                let speed = gait
                    .filter(|_| walk > 0.0)
                    .map_or(walk, |gait| self.number(&gait.speed));
                self.accelerate(speed, gravity);
                match gravity > 0.0 {
                    true => {
                        self.walk_or_fall(wants_to_jump && walk > 0.0, gravity, platform_velocity)
                    }
                    false => self.float(self.state.velocity.flattened()),
                }
            }
        }
        if self.legs.collider.is_embedded {
            self.body.position = self.legs.collider.push_out(self.body.position);
        }
        self.finish(start);
        let is_falling = self.state.footing.is_none() && mode.is_none() && gravity > 0.0;
        let tags = [
            gait.and_then(|gait| gait.tag),
            mode.and_then(|(mode, _)| mode.tag),
            self.def.falling_tag.filter(|_| is_falling),
        ];
        MoveReport::of(self.actor, self.def, tags, self.landing_speed)
    }

    /// A formula that goes wrong counts as 0.
    fn number(&self, formula: &Formula) -> f32 {
        let value = self.actor.evaluate(&self.context.content.0, formula) as f32;
        if value.is_finite() {
            value.max(0.0)
        } else {
            0.0
        }
    }

    /// Starts and teleports name a point on the floor as often as a centre, so a body that is in
    /// something rises out of it.
    fn settle(&mut self, gravity: f32) {
        let (placed, collider) = (self.body.position, &mut self.legs.collider);
        let (rung, skin) = (collider.half_height / 4.0, collider.skin());
        let mut heights = (0..=6).map(|count| rung * count as f32);
        let free = heights.find(|&height| !collider.is_blocked_at(placed + Vector::UP * height));
        self.body.position = collider.push_out(placed + Vector::UP * free.unwrap_or(0.0));
        // A fall ends here, or one that has died in a pit would land hard at its start.
        (self.state.footing, self.state.velocity.y) = (None, 0.0);
        let reach = free.unwrap_or(0.0).min(rung) + 2.0 * skin;
        if let Some(stand) = self
            .legs
            .find_ground(self.body.position, reach)
            .filter(|_| gravity > 0.0)
        {
            self.stand(stand);
        }
    }

    /// Goes along with the platform that it stands on, and out of the way of any other. Gives the velocity of the first.
    fn ride(&mut self) -> Vector {
        let (platforms, collider) = (self.context.terrain.platforms, &mut self.legs.collider);
        let ridden = self.state.footing.and_then(|footing| footing.platform);
        let shift = ridden.map_or(Vector::ZERO, |it| {
            platforms.offsets().of(it) - platforms.offset_at(it, self.context.start())
        });
        self.body.position = collider.shove(self.body.position, shift);
        if collider.touches_a_platform_at(self.body.position) {
            self.body.position = collider.push_out(self.body.position);
        }
        shift / self.context.seconds()
    }

    fn is_held(&self, gait: &Gait) -> bool {
        self.actor.has_avatar() && self.actor.controls().is_held(gait.input)
    }

    /// Crouches or stands up as its buttons and its headroom say. Gives its gait, unless it just walks.
    fn choose_gait(&mut self) -> Option<&'a Gait> {
        if let Some((crouch, crouched)) = self
            .def
            .crouch
            .as_ref()
            .zip(self.shape.find_stance(CROUCHED))
        {
            if self.is_held(crouch) {
                self.take_stance(crouched);
            } else if self.body.stance == crouched {
                self.take_stance(Stance::default());
            }
            if self.body.stance == crouched {
                return Some(crouch);
            }
        }
        let is_moving = self.actor.controls().movement().flattened() != Vector::ZERO;
        self.def
            .sprint
            .as_ref()
            .filter(|sprint| is_moving && self.is_held(sprint))
    }

    /// Its feet stay where they are.
    fn take_stance(&mut self, stance: Stance) {
        let collider = &mut self.legs.collider;
        let growth = self.shape.stance(stance).height / 2.0 - collider.half_height;
        if growth <= 0.0
            || collider
                .cast(self.body.position, Vector::UP * (2.0 * growth))
                .touch
                .is_none()
        {
            collider.half_height += growth;
            (self.body.position.y, self.body.stance) = (self.body.position.y + growth, stance);
        }
    }

    /// The first of the game's own modes that wants to move it, and how.
    fn choose_mode(&self, wants_to_jump: bool) -> Option<(&'a ModeDef, Vector)> {
        let natives = &self.context.content.0.natives().movement_modes;
        self.def.modes.iter().find_map(|mode| {
            let context = ModeContext {
                actor: self.actor,
                body: &self.body,
                terrain: &self.context.terrain,
                is_grounded: self.state.footing.is_some(),
                wants_to_jump,
            };
            let velocity = natives.get(mode.native)?.velocity(&context)?;
            velocity.is_finite().then_some((mode, velocity))
        })
    }

    fn accelerate(&mut self, speed: f32, gravity: f32) {
        let steering = self.actor.controls().movement().flattened();
        let wanted = steering * if self.actor.has_avatar() { speed } else { 0.0 };
        let mut most = self.number(&self.def.acceleration) * self.context.seconds();
        if self.state.footing.is_none() && gravity > 0.0 {
            // Nothing brakes it in the air, unless it steers.
            most *= if wanted == Vector::ZERO {
                0.0
            } else {
                self.number(&self.def.air_control)
            };
        }
        let (level, upward) = (
            self.state.velocity.flattened(),
            Vector::UP * self.state.velocity.y,
        );
        let change = wanted - level;
        self.state.velocity = match change.direction().filter(|_| change.length() > most) {
            Some(direction) => level + direction * most,
            None => wanted,
        } + upward;
    }

    /// Moves without gravity.
    fn float(&mut self, mut velocity: Vector) {
        let carried = self
            .actor
            .motion_over(self.context.start(), self.context.end);
        let shift = self.past_pawns(velocity * self.context.seconds() + carried);
        self.body.position = self
            .legs
            .collider
            .slide(self.body.position, shift, |left, touch| {
                velocity = along_wall(velocity, touch.normal);
                along_wall(left, touch.normal)
            });
        (self.state.velocity, self.state.footing, self.body.ride) = (velocity, None, None);
    }

    fn past_pawns(&self, shift: Vector) -> Vector {
        avoid(
            &self.body,
            self.legs.collider.half_height,
            shift,
            self.context.obstacles,
        )
    }

    fn walk_or_fall(&mut self, wants_to_jump: bool, gravity: f32, platform_velocity: Vector) {
        let (start, end) = (self.context.start(), self.context.end);
        // Gravity ends the upward part of an impulse, which otherwise fades by itself.
        let lift = self.actor.lift_over(start, end);
        let carried = self.actor.motion_over(start, end) - Vector::UP * lift.distance;
        let pad = self.state.footing.and_then(|footing| footing.platform);
        if let Some(launch) = pad.and_then(|it| self.context.terrain.platforms.launch_of(it)) {
            // One that only throws upward leaves a run-up its speed.
            let level = Some(launch.flattened()).filter(|&it| it != Vector::ZERO);
            self.state.velocity =
                level.unwrap_or(self.state.velocity.flattened()) + Vector::UP * launch.y;
            return self.fall(gravity, carried);
        }
        let jump =
            self.def.jump.as_ref().filter(|_| {
                wants_to_jump && self.state.footing.is_some() && self.actor.has_avatar()
            });
        let launch = jump.map_or(0.0, |jump| self.number(&jump.speed)) + lift.new_speed;
        // A dash that is aimed a hair above the horizon still runs along the ground.
        let is_lifted = carried.y > 0.1 * carried.flattened().length() + 1e-4 * self.body.radius;
        match self.state.footing {
            Some(footing) if launch <= 0.0 && !is_lifted => {
                self.walk(footing, carried.flattened(), platform_velocity)
            }
            footing => {
                let velocity = &mut self.state.velocity;
                if footing.is_some() {
                    *velocity = *velocity
                        + platform_velocity.flattened()
                        + Vector::UP * platform_velocity.y.max(0.0);
                }
                // A second jump is as high on the way down as at the top.
                if launch > 0.0 || is_lifted {
                    velocity.y = velocity.y.max(0.0);
                }
                velocity.y += launch;
                self.fall(if is_lifted { 0.0 } else { gravity }, carried);
            }
        }
    }

    fn walk(&mut self, footing: Footing, carried: Vector, platform_velocity: Vector) {
        let shift =
            self.past_pawns(self.state.velocity.flattened() * self.context.seconds() + carried);
        let position = self.legs.walk(
            Stand {
                position: self.body.position,
                footing,
            },
            shift,
        );
        for wall in self
            .legs
            .walls
            .iter()
            .filter_map(|wall| wall.flattened().direction())
        {
            self.state.velocity = along_wall(self.state.velocity, wall);
        }
        match self
            .legs
            .find_ground(position, self.def.step + self.body.radius / 2.0)
        {
            Some(stand) => self.stand(stand),
            None => {
                (self.body.position, self.state.footing) = (position, None);
                self.state.velocity = self.state.velocity + platform_velocity.flattened();
            }
        }
    }

    fn fall(&mut self, gravity: f32, carried: Vector) {
        let (seconds, before) = (self.context.seconds(), self.state.velocity);
        let mut velocity = before;
        velocity.y = (before.y - gravity * seconds).max(-self.number(&self.def.max_fall_speed));
        // The mean of the two speeds makes a jump equally high at any tick rate.
        let shift = self.past_pawns((before + velocity) * (seconds / 2.0) + carried);
        let falling_speed = -velocity.y;
        self.body.position = self.legs.fly(self.body.position, shift, &mut velocity);
        (self.state.velocity, self.state.footing) = (velocity, None);
        if shift.y <= 0.0
            && self.legs.walls.iter().any(|wall| wall.y > 0.0)
            && let Some(stand) = self
                .legs
                .find_ground(self.body.position, 2.0 * self.legs.collider.skin())
        {
            self.landing_speed = Some(falling_speed.max(0.0));
            self.stand(stand);
        }
    }

    fn stand(&mut self, Stand { position, footing }: Stand) {
        (self.body.position, self.state.footing) = (position, Some(footing));
        self.state.velocity.y = 0.0;
    }

    fn finish(&mut self, start: Vector) {
        let platform = match self.state.footing {
            Some(footing) => footing.platform,
            None => self.body.ride.map(|ride| ride.platform),
        };
        let offsets = self.context.terrain.platforms.offsets();
        self.body.ride = platform.map(|platform| Ride {
            platform,
            offset: offsets.of(platform),
        });
        self.body.velocity = (self.body.position - start) / self.context.seconds();
    }
}
