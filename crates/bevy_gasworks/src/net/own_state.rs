//! Reading a player's own state from its entities.

use bevy::prelude::*;
use gasworks::Content;
use gasworks::prediction::wire::{self, WireError};
use gasworks::prediction::{Difference, OwnState};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::origin::Origin;
use super::predicted::Components;
use crate::base::actor::Abilities;
use crate::base::body::Body;
use crate::base::content::{GameContent, Rules};
use crate::base::lookup::avatar_of;
use crate::simulation::mover::Mover;
use crate::simulation::own_zones::OwnZones;
use crate::simulation::platform::{AwaitsMap, Platforms};
use crate::simulation::shot::Shots;
use crate::simulation::zone::zones_of;

/// Bevy's part of an [`OwnState`]: which entities the player has, and their predicted components.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct OwnEntities {
    pub actor: OwnEntity,
    /// It has the actor's origin, and no components, if the actor is its own body.
    pub pawn: Option<OwnEntity>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct OwnEntity {
    pub origin: Origin,
    pub components: Components,
}

impl OwnEntities {
    pub fn of(state: &OwnState) -> Result<Self, WireError> {
        wire::decode(&state.host)
    }

    pub fn have_arrived(&self, world: &World) -> bool {
        let mut all = self.pawn.iter().chain([&self.actor]);
        all.all(|entity| entity.origin.has_arrived(world))
    }
}

/// The state of `actor`, encoded. It is the same on the server and on a client that is right.
pub(crate) fn capture_own_state(world: &World, actor: Option<Entity>) -> Vec<u8> {
    OwnState::encode(actor.and_then(|actor| own_state(world, actor)).as_ref())
}

fn own_state(world: &World, actor: Entity) -> Option<OwnState<'_>> {
    let (system, pawn) = (world.get::<Abilities>(actor)?, avatar_of(world, actor));
    let in_flight = world.resource::<Shots>().flights.as_slice();
    // The authority has the one kind, and a client the other.
    let zones = zones_of(world, system.id()).chain(&world.resource::<OwnZones>().zones);
    let mut state = OwnState::new(world.resource::<Rules>(), system, in_flight, zones);
    state.body = pawn
        .and_then(|pawn| world.get::<Body>(pawn))
        .map(|&body| body.into());
    state.mover = pawn
        .and_then(|pawn| world.get::<Mover>(pawn))
        .map(|mover| mover.0);
    if world.get::<AwaitsMap>(actor).is_none() {
        state.platforms = world.resource::<Platforms>().starts().into();
    }
    state.host = wire::encode(&OwnEntities {
        actor: OwnEntity {
            origin: Origin::of(world, actor),
            components: Components::save(world, actor),
        },
        pawn: pawn.map(|pawn| OwnEntity {
            origin: Origin::of(world, pawn),
            components: match pawn == actor {
                true => Components::default(),
                false => Components::save(world, pawn),
            },
        }),
    });
    Some(state)
}

/// A state as named fields, to find where two differ.
pub(super) fn describe(world: &World, state: &OwnState) -> Value {
    let mut all = state.describe(world.resource::<GameContent>());
    if let Ok(OwnEntities { actor, pawn }) = OwnEntities::of(state) {
        all["origin"] = json!(actor.origin);
        all["components"] = actor.components.describe(world);
        match pawn {
            Some(pawn) => {
                all["pawn"]["origin"] = json!(pawn.origin);
                all["pawn"]["components"] = pawn.components.describe(world);
            }
            None => all["pawn"] = Value::Null,
        }
    }
    all
}

/// The same for an encoded state.
pub(crate) fn describe_own_state(world: &World, bytes: &[u8]) -> Value {
    let content: &Content = world.resource::<GameContent>();
    let state = OwnState::decode(bytes, content).ok().flatten();
    state.map_or(Value::Null, |state| describe(world, &state))
}

/// The first field in which two encoded states differ.
pub(super) fn compare(world: &World, expected: &[u8], found: &[u8]) -> Option<Difference> {
    let fields = [expected, found].map(|state| describe_own_state(world, state));
    // Named fields do not tell 0 from -0, nor one unreadable state from another.
    let bytes = |state| serde_json::json!({ "bytes": state });
    Difference::between(&fields[0], &fields[1])
        .or_else(|| Difference::between(&bytes(expected), &bytes(found)))
}
