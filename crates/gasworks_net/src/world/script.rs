//! Scripted input, whose changes within a tick keep their order.
//!
//! A frame's controls say only how things stand, so the buttons of one tick fire in the order of
//! their names, once each. No hand is quicker than that, but a script may swap a weapon and fire it
//! at one instant. So its frames list the changes in their payload, which a server reads only under
//! a [`Harness`](crate::testing::Harness).

use std::collections::VecDeque;

use gasworks::prediction::{InputFrame, MAX_PAYLOAD, wire};
use gasworks::{ActorId, Controls, Error, InputId, Vector, World};
use serde::{Deserialize, Serialize};

/// One thing that a script does with a player's controls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ControlChange {
    /// Presses a button and holds it. One that is held is let go first.
    Press(InputId),
    /// Lets a button go.
    Release(InputId),
    /// Aims at the point this far away from the actor.
    Aim(Vector),
    /// Sets the direction of movement.
    Steer(Vector),
    /// Clicks on an actor, or on nobody.
    Click(Option<ActorId>),
}

impl ControlChange {
    /// Makes the change.
    pub fn apply_to(self, controls: &mut Controls) {
        match self {
            Self::Press(input) => {
                controls.release(input);
                controls.press(input);
            }
            Self::Release(input) => controls.release(input),
            Self::Aim(offset) => controls.set_aim(offset),
            Self::Steer(movement) => controls.set_movement(movement),
            Self::Click(actor) => controls.set_clicked(actor),
        }
    }

    /// Makes the change in a frame, and lists it there while there is room.
    pub(super) fn add_to(self, frame: &mut InputFrame) {
        self.apply_to(&mut frame.controls);
        let bytes = wire::encode(&self);
        if frame.payload.len() + bytes.len() <= MAX_PAYLOAD {
            frame.payload.extend(bytes);
        }
    }
}

/// What is left to apply of one frame.
#[derive(Debug)]
pub(super) struct PendingInput {
    actor: ActorId,
    changes: VecDeque<ControlChange>,
    controls: Controls,
}

impl PendingInput {
    /// A frame's controls, all at once.
    pub fn plain(actor: ActorId, frame: &InputFrame) -> Self {
        Self {
            actor,
            changes: VecDeque::new(),
            controls: frame.controls,
        }
    }

    /// The changes that a frame lists, and then its controls.
    pub fn scripted(world: &World, actor: ActorId, frame: &InputFrame) -> Self {
        let mut pending = Self::plain(actor, frame);
        let Some(system) = world.actor(actor) else {
            return pending;
        };
        let mut reader = wire::Reader(&frame.payload);
        let listed: Vec<ControlChange> = std::iter::from_fn(|| reader.read().ok()).collect();
        // A frame is used again when the next is late. Then its presses have been made already, and
        // so has all that came before them.
        let mut counted = *system.controls();
        for change in listed.into_iter().rev() {
            if let ControlChange::Press(input) = change
                && frame.controls.presses_since(&counted, input) == 0
            {
                break;
            }
            change.apply_to(&mut counted);
            pending.changes.push_front(change);
        }
        pending
    }

    /// Applies the next listed change, if there is one.
    pub fn apply_next(&mut self, world: &mut World) -> Result<(), Error> {
        let Some(change) = self.changes.pop_front() else {
            return Ok(());
        };
        let mut actor = world.actor_mut(self.actor);
        let mut controls = *actor.get()?.controls();
        change.apply_to(&mut controls);
        actor.control(controls)
    }

    pub fn apply_all(mut self, world: &mut World) {
        // The actor may be gone, and anything else that goes wrong is reported as a fault.
        while !self.changes.is_empty() {
            let _ = self.apply_next(world);
        }
        let _ = world.actor_mut(self.actor).control(self.controls);
    }
}
