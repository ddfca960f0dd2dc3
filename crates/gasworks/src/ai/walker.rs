//! What finding a way needs to know of whoever walks it.

use std::sync::Arc;

use crate::formula::Formula;
use crate::level::{Agent, Leaps, NavMeshes, Navigation};
use crate::movement::MoverKind;
use crate::{AbilitySystem, Body, Content, InputId, Mover, Vector};

/// A path asks for no more than this part of what a perfect jump would give.
const SAFE_PART: f32 = 0.8;

/// The slope that a plain mover can stand on, in degrees.
const PLAIN_SLOPE: f32 = 45.0;

/// A pawn's place, size and pace at one tick, for a [`Navigator`](super::Navigator).
#[derive(Clone, Copy, Debug)]
pub struct Walker {
    pub(super) feet: Vector,
    pub(super) agent: Agent,
    pub(super) speed: f32,
    pub(super) velocity: Vector,
    /// How quickly it turns and stops, on the ground and in the air. A plain mover does so at once.
    pub(super) acceleration: f32,
    pub(super) air_acceleration: f32,
    pub(super) leaps: Leaps,
    pub(super) jump: Option<InputId>,
    pub(super) is_airborne: bool,
    pub(super) has_gravity: bool,
}

impl Walker {
    /// Of an actor whose pawn has this body and this mover.
    pub fn new(content: &Content, actor: &AbilitySystem, body: &Body, mover: &Mover) -> Self {
        let archetype = content.0.archetype(actor.archetype());
        let number = |formula: &Formula| actor.evaluate(&content.0, formula) as f32;
        let sphere = Agent {
            radius: body.radius,
            height: 2.0 * body.radius,
            step: 0.0,
            slope: PLAIN_SLOPE,
        };
        let (agent, speed, gravity, jump, drop) = match (
            &mover.kind,
            archetype.movement.as_ref().zip(archetype.body.as_ref()),
        ) {
            (MoverKind::Plain(plain), _) => {
                let jump = plain.jump.map(|jump| (jump.input, jump.speed));
                (
                    sphere,
                    actor.value(plain.speed).unwrap_or(0.0),
                    plain.gravity,
                    jump,
                    4.0 * sphere.height,
                )
            }
            (MoverKind::Character(_), Some((def, shape))) => {
                let agent = def.agent(shape);
                let jump = def
                    .jump
                    .as_ref()
                    .map(|jump| (jump.input, number(&jump.speed)));
                (
                    agent,
                    number(&def.speed),
                    number(&def.gravity),
                    jump,
                    def.max_drop,
                )
            }
            (MoverKind::Character(_), None) => (sphere, 0.0, 0.0, None, 0.0),
        };
        let has_gravity = gravity > 0.0;
        let leaps = has_gravity.then(|| {
            let launch = jump.map_or(0.0, |(_, speed)| speed);
            let rising_time = launch / gravity;
            Leaps {
                jump_height: SAFE_PART * launch * rising_time / 2.0,
                jump_distance: SAFE_PART * speed * 2.0 * rising_time,
                drop,
            }
        });
        let character = archetype.body.as_ref().filter(|_| mover.plain().is_none());
        let height = character.map_or(agent.height, |shape| shape.stance(body.stance).height);
        let movement = archetype.movement.as_ref().filter(|_| character.is_some());
        let acceleration = movement.map_or(f32::INFINITY, |def| number(&def.acceleration).max(0.0));
        let air_control = movement.map_or(1.0, |def| number(&def.air_control).max(0.0));
        Self {
            velocity: body.velocity,
            acceleration,
            air_acceleration: acceleration * air_control,
            feet: body.position - Vector::UP * (height / 2.0),
            agent,
            speed: speed.max(0.0),
            leaps: leaps.unwrap_or_default(),
            jump: jump.map(|(input, _)| input),
            is_airborne: has_gravity && !mover.is_grounded(),
            has_gravity,
        }
    }

    /// Where its feet are.
    pub fn feet(&self) -> Vector {
        self.feet
    }

    /// The jumps and drops that its paths may have.
    pub fn leaps(&self) -> Leaps {
        self.leaps
    }

    /// The navigation mesh for its size, or why there is none. The first call for a size bakes it, which
    /// takes a while, so ask as a map loads.
    pub fn navigation(&self, meshes: &NavMeshes) -> Result<Arc<dyn Navigation>, Arc<str>> {
        match self.has_gravity {
            true => meshes.on_foot(self.agent),
            false => meshes.afloat(self.agent),
        }
    }
}
