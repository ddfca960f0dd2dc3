//! Moving pawns by the core's [`gasworks::Mover`].

use bevy::prelude::*;
use gasworks::{AttributeId, InputId};
use serde::{Deserialize, Serialize};

use crate::base::actor::{Abilities, AvatarOf};
use crate::base::body::Body;
use crate::base::clock::{Clock, Predicted, PredictedSystems};
use crate::simulation::gameplay::Gameplay;
use crate::simulation::space::{Scenery, record_bodies};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(
        Predicted,
        (
            move_pawns.in_set(PredictedSystems::Movement),
            follow_moves
                .after(record_bodies)
                .before(PredictedSystems::Projectiles),
        ),
    );
}

/// Moves a pawn's [`Body`] by its actor's controls, sliding along the [`Scenery`]. It walks, falls
/// and jumps, and is carried by dashes and knockback.
///
/// To move another way, leave it off and change the body in [`PredictedSystems::Movement`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Mover(pub(crate) gasworks::Mover);

impl Mover {
    /// Walks at the value of an attribute, in units a second, without gravity.
    pub fn new(speed: AttributeId) -> Self {
        Self(gasworks::Mover::new(speed))
    }

    /// Falls at this many units a second squared, and no longer steers up or down.
    #[must_use]
    pub fn gravity(self, gravity: f32) -> Self {
        Self(self.0.gravity(gravity))
    }

    /// Leaves the ground at `speed` when `input` is pressed, unless it cannot walk.
    #[must_use]
    pub fn jump(self, input: InputId, speed: f32) -> Self {
        Self(self.0.jump(input, speed))
    }

    /// Whether gravity holds it on a floor.
    pub fn is_grounded(&self) -> bool {
        self.0.is_grounded()
    }
}

fn move_pawns(
    mut pawns: Query<(Entity, &mut Body, &mut Mover, Option<&AvatarOf>)>,
    actors: Query<&Abilities>,
    scenery: Res<Scenery>,
    clock: Res<Clock>,
) {
    let (end, step) = (clock.now(), clock.step());
    for (pawn, mut body, mut mover, owner) in &mut pawns {
        if let Ok(actor) = actors.get(owner.map_or(pawn, |owner| owner.0)) {
            let mut moved = gasworks::Body::from(*body);
            mover
                .0
                .step(&mut moved, actor, scenery.0.as_ref(), end, step);
            body.set_if_neq(moved.into());
        }
    }
}

fn follow_moves(mut gameplay: Gameplay) {
    let (rules, host) = gameplay.split();
    rules.follow_moves(host);
}
