//! The simplest way to move: a sphere that walks at once at full speed, and may fall and jump.

use serde::{Deserialize, Serialize};

use super::crowd::avoid;
use super::{MoveContext, slide};
use crate::{AbilitySystem, AttributeId, Body, Controls, InputId, Vector};

/// The gap kept from walls, as a part of the radius. Without one, rounding would let a pawn sink
/// into a floor and catch on its seams.
const SKIN: f32 = 0.01;

/// Surfaces that face up at least this much can be stood on.
const FLOOR_NORMAL: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlainMover {
    pub speed: AttributeId,
    pub gravity: f32,
    pub jump: Option<Jump>,
    pub vertical_speed: f32,
    pub grounded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Jump {
    pub input: InputId,
    pub speed: f32,
}

/// The jump button's press counter at the last step. `None` until there has been one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct JumpPresses(pub Option<u8>);

impl JumpPresses {
    /// Whether the button has been pressed since the last step.
    pub fn take(&mut self, actor: &AbilitySystem, input: InputId) -> bool {
        let presses = actor.controls().presses_since(&Controls::IDLE, input);
        self.0
            .replace(presses)
            .is_some_and(|earlier| earlier != presses)
    }
}

impl PlainMover {
    pub fn step(
        &mut self,
        body: &mut Body,
        actor: &AbilitySystem,
        presses: &mut JumpPresses,
        context: &MoveContext,
    ) {
        let (start, end, seconds) = (context.start(), context.end, context.seconds());
        let mut carried = actor.motion_over(start, end);
        if self.gravity != 0.0 {
            // Gravity ends the upward part of an impulse, which otherwise fades by itself.
            let lift = actor.lift_over(start, end);
            carried.y -= lift.distance;
            self.vertical_speed += lift.new_speed;
        }
        let shift = self.own_velocity(actor, presses, seconds) * seconds + carried;
        let shift = avoid(body, body.radius, shift, context.obstacles);
        self.grounded = false;
        let gap = body.radius * SKIN;
        let position = slide(&context.terrain, body, shift, gap, |normal| {
            self.touch(normal)
        });
        body.velocity = (position - body.position) / seconds;
        body.position = position;
    }

    /// The velocity that the pawn's own legs and gravity give it.
    fn own_velocity(
        &mut self,
        actor: &AbilitySystem,
        presses: &mut JumpPresses,
        seconds: f32,
    ) -> Vector {
        let speed = actor.value(self.speed).filter(|_| actor.has_avatar());
        let speed = speed.unwrap_or(0.0).max(0.0);
        let walk = actor.controls().movement() * speed;
        if self.gravity == 0.0 {
            return walk;
        }
        match self.jump.filter(|jump| presses.take(actor, jump.input)) {
            Some(jump) if self.grounded && speed > 0.0 => self.vertical_speed = jump.speed,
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
