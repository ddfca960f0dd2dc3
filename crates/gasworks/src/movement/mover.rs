//! The default way to move: walk, fall, jump, and be carried by dashes and knockback.

use serde::{Deserialize, Serialize};

use super::slide;
use crate::{
    AbilitySystem, AttributeId, Body, Content, Controls, Error, InputId, Space, Span, Time, Vector,
};

/// The gap kept from walls, as a part of the radius. Without one, rounding would let a pawn sink
/// into a floor and catch on its seams.
const SKIN: f32 = 0.01;

/// Surfaces that face up at least this much can be stood on.
const FLOOR_NORMAL: f32 = 0.7;

/// Moves a pawn's [`Body`] by its actor's controls, sliding along walls.
///
/// A step depends only on the mover, the body, the actor and the walls, so a client that replays it
/// ends up just where the server does.
///
/// ```
/// use gasworks::{Content, Controls, Mover, NewActor, Space, Span, Vector, World};
///
/// let content = Content::from_toml("attributes.Speed = 6")?;
/// let mut world = World::new(content.clone(), 0);
/// let hero = world.spawn(NewActor::default())?;
/// world.space_mut().place(hero, Vector::ZERO, 0.5);
/// world.set_mover(hero, Some(Mover::new(content.find("Speed")?)))?;
///
/// let mut controls = Controls::IDLE;
/// controls.set_movement(Vector::new(1.0, 0.0, 0.0));
/// world.actor_mut(hero).control(controls)?;
/// world.advance(Span::SECOND);
/// assert_eq!(world.space().position(hero).unwrap().x.round(), 6.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mover {
    pub(crate) speed: AttributeId,
    pub(crate) gravity: f32,
    pub(crate) jump: Option<Jump>,
    pub(crate) vertical_speed: f32,
    pub(crate) grounded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Jump {
    pub input: InputId,
    pub speed: f32,
    /// The button's press counter at the last step. `None` until there has been one.
    pub presses: Option<u8>,
}

impl Mover {
    /// Walks at the value of an attribute, in units a second, without gravity.
    pub fn new(speed: AttributeId) -> Self {
        Self {
            speed,
            gravity: 0.0,
            jump: None,
            vertical_speed: 0.0,
            grounded: false,
        }
    }

    /// Falls at this many units a second squared, and no longer steers up or down.
    #[must_use]
    pub fn gravity(self, gravity: f32) -> Self {
        Self { gravity, ..self }
    }

    /// Leaves the ground at `speed` when `input` is pressed, unless it cannot walk.
    #[must_use]
    pub fn jump(mut self, input: InputId, speed: f32) -> Self {
        self.jump = Some(Jump {
            input,
            speed,
            presses: None,
        });
        self
    }

    /// The attribute that holds its speed.
    pub fn speed(&self) -> AttributeId {
        self.speed
    }

    /// Whether gravity holds it on a floor.
    pub fn is_grounded(&self) -> bool {
        self.grounded
    }

    /// The button that makes it jump, if any does.
    pub fn jump_input(&self) -> Option<InputId> {
        Some(self.jump?.input)
    }

    /// Takes the presses so far as seen, so that none of them makes it jump. Call it together with
    /// [`ActorMut::skip_presses`](crate::ActorMut::skip_presses).
    pub fn skip_presses(&mut self) {
        if let Some(jump) = &mut self.jump {
            jump.presses = None;
        }
    }

    /// Checks one that came from a file or a socket.
    pub fn validate(&self, content: &Content) -> Result<(), Error> {
        content.0.check(self.speed)?;
        self.jump.map_or(Ok(()), |jump| content.0.check(jump.input))
    }

    /// Moves `body` through the tick that lasts `step` and ends at `end`. Call it once the actor's
    /// abilities have run to that time.
    pub fn step(
        &mut self,
        body: &mut Body,
        actor: &AbilitySystem,
        scenery: &dyn Space,
        end: Time,
        step: Span,
    ) {
        let seconds = step.as_secs() as f32;
        let mut carried = actor.motion_over(end - step, end);
        if self.gravity != 0.0 {
            // Gravity ends the upward part of an impulse, which otherwise fades by itself.
            let lift = actor.lift_over(end - step, end);
            carried.y -= lift.distance;
            self.vertical_speed += lift.new_speed;
        }
        let shift = self.own_velocity(actor, seconds) * seconds + carried;
        self.grounded = false;
        let gap = body.radius * SKIN;
        let position = slide(scenery, body, shift, gap, |normal| self.touch(normal));
        body.velocity = (position - body.position) / seconds;
        body.position = position;
        if actor.has_avatar() {
            body.facing = actor.controls().aim();
        }
    }

    /// The velocity that the pawn's own legs and gravity give it.
    fn own_velocity(&mut self, actor: &AbilitySystem, seconds: f32) -> Vector {
        let speed = actor.value(self.speed).filter(|_| actor.has_avatar());
        let speed = speed.unwrap_or(0.0).max(0.0);
        let walk = actor.controls().movement() * speed;
        if self.gravity == 0.0 {
            return walk;
        }
        let jump = self.jump.as_mut().and_then(|jump| jump.take_press(actor));
        match jump {
            Some(launch) if self.grounded && speed > 0.0 => self.vertical_speed = launch,
            _ => self.vertical_speed -= self.gravity * seconds,
        }
        Vector::new(walk.x, self.vertical_speed, walk.z)
    }

    fn touch(&mut self, normal: Vector) {
        self.grounded |= self.gravity != 0.0 && normal.y >= FLOOR_NORMAL;
        // A floor ends a fall, and a ceiling ends a jump.
        if normal.y * self.vertical_speed.signum() <= -FLOOR_NORMAL {
            self.vertical_speed = 0.0;
        }
    }
}

impl Jump {
    /// The speed to jump at, if the button has been pressed since the last step.
    fn take_press(&mut self, actor: &AbilitySystem) -> Option<f32> {
        let presses = actor.controls().presses_since(&Controls::IDLE, self.input);
        let earlier = self.presses.replace(presses)?;
        (earlier != presses).then_some(self.speed)
    }
}
