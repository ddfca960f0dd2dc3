//! The library's own components in a save.

use std::convert::Infallible;

use bevy::prelude::*;
use gasworks::Stance;
use gasworks::save::{SavedMind, SavedMover};
use serde::{Deserialize, Serialize};

use super::component::Codec;
use crate::base::body::Body;
use crate::base::content::GameContent;
use crate::base::input::LocalPlayer;
use crate::simulation::mind::Mind;
use crate::simulation::mover::Mover;

pub(super) const LOCAL_PLAYER: &str = "gasworks.LocalPlayer";
pub(super) const MOVER: &str = "gasworks.Mover";

pub(super) fn codecs() -> [(&'static str, Codec); 4] {
    let mover = Codec::converting(
        |mover: &Mover, world| SavedMover::of(&mover.0, world.resource::<GameContent>()),
        |saved: SavedMover, world| saved.resolve(world.resource::<GameContent>()).map(Mover),
    );
    // Actors get new ids, so a monster must notice its enemy again.
    let mind = Codec::converting(
        |mind: &Mind, _| SavedMind::of(mind),
        |saved: SavedMind, _| Ok::<_, Infallible>(Mind(saved.resolve(|_| None))),
    );
    let local = Codec::converting(
        |_: &LocalPlayer, _| true,
        |_, _| Ok::<_, Infallible>(LocalPlayer),
    );
    [
        (
            "gasworks.Body",
            Codec::converting(SavedBody::of, SavedBody::resolve),
        ),
        (MOVER, mover),
        ("gasworks.Mind", mind),
        (LOCAL_PLAYER, local),
    ]
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedBody {
    position: [f32; 3],
    velocity: [f32; 3],
    facing: [f32; 3],
    radius: f32,
    /// Its place among the archetype's stances. It stands if this is left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stance: Option<Stance>,
}

impl SavedBody {
    fn of(body: &Body, _: &World) -> Self {
        Self {
            position: body.position.into(),
            velocity: body.velocity.into(),
            facing: body.facing.into(),
            radius: body.radius,
            stance: Some(body.stance).filter(|&it| it != Stance::default()),
        }
    }

    fn resolve(self, _: &World) -> Result<Body, &'static str> {
        let mut body = Body::new(self.position.into(), self.radius);
        (body.velocity, body.facing) = (self.velocity.into(), self.facing.into());
        body.stance = self.stance.unwrap_or_default();
        let is_finite = gasworks::Body::from(body).is_finite();
        is_finite.then_some(body).ok_or("a number is out of range")
    }
}
