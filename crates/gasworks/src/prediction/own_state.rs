//! All that a client predicts, as one value. The server sends it, and the client compares it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::sections::{Sections, write_section};
use super::wire::{self, WireError};
use super::{named_fields, to_fields};
use crate::{AbilitySystem, ActorId, Body, Content, Mover, Projectile, Runtime, Time, Zone};

/// Most states fit, and so are allocated only once.
const USUAL_BYTES: usize = 1000;

/// A player's own state. Only this rolls back.
///
/// A client that has predicted rightly [encodes](Self::encode) the same bytes as its server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OwnState<'a> {
    /// The actor, without the [secrets](AbilitySystem::for_owner) of others.
    pub system: Cow<'a, AbilitySystem>,
    /// Its pawn's body.
    pub body: Option<Body>,
    /// Its pawn's mover.
    pub mover: Option<Mover>,
    /// Whatever else the engine or the game predicts, in an encoding of its own.
    pub host: Vec<u8>,
    /// The projectiles that the actor has in flight, oldest first.
    pub projectiles: Vec<Cow<'a, Projectile>>,
    /// The zones that it has spawned, ordered by id. They have their places and times, and no effects.
    pub zones: Vec<Zone>,
    /// Whether its attacks on enemies hit allies too.
    pub friendly_fire: bool,
    /// Whether other pawns stand in its way.
    pub pawns_block: bool,
    /// The [`starts`](crate::Platforms::starts) of the map's lifts and doors.
    pub platforms: Vec<Option<Time>>,
}

impl<'a> OwnState<'a> {
    /// The state of an actor that has no pawn yet. Its own are picked from the projectiles and zones.
    pub fn new<'z>(
        runtime: &Runtime,
        actor: &'a AbilitySystem,
        projectiles: &'a [Projectile],
        zones: impl IntoIterator<Item = &'z Zone>,
    ) -> Self {
        let projectiles = projectiles.iter().filter(|it| it.source() == actor.id());
        let zones = zones
            .into_iter()
            .filter(|it| it.source() == Some(actor.id()));
        let mut zones: Vec<_> = zones.map(Zone::for_owner).collect();
        zones.sort_by_key(Zone::id);
        Self {
            system: actor.for_owner(runtime.content()),
            body: None,
            mover: None,
            host: Vec::new(),
            projectiles: projectiles.map(Projectile::for_owner).collect(),
            zones,
            friendly_fire: runtime.friendly_fire(),
            pawns_block: runtime.pawns_block(),
            platforms: Vec::new(),
        }
    }

    /// Whose state it is.
    pub fn actor(&self) -> ActorId {
        self.system.id()
    }

    /// A state as bytes. `None` is that of a client without an actor, such as a spectator.
    pub fn encode(state: Option<&Self>) -> Vec<u8> {
        state.map_or(Vec::new(), |state| {
            let mut bytes = Vec::with_capacity(USUAL_BYTES);
            state.write_system(&mut bytes);
            state.write_rest(&mut bytes);
            bytes
        })
    }

    /// The same as [`encode`](Self::encode), given what [`write_system`](Self::write_system) writes.
    pub(crate) fn encode_around(&self, system: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(USUAL_BYTES);
        bytes.extend_from_slice(system);
        self.write_rest(&mut bytes);
        bytes
    }

    /// Together, the sections hold each field in the order in which `Deserialize` reads them.
    pub(crate) fn write_system(&self, out: &mut Vec<u8>) {
        let AbilitySystem {
            id,
            archetype,
            level,
            team,
            life,
            revivals,
            seed,
            guarded_seed,
            commanded_at,
            commands,
            attributes,
            tags,
            effects,
            kit,
        } = &*self.system;
        write_section(out, |out| {
            wire::write(out, &(id, archetype, level, team, life, revivals));
            wire::write(out, &(seed, guarded_seed, commanded_at, commands));
            wire::write(out, attributes);
        });
        write_section(out, |out| wire::write(out, &(tags, effects)));
        write_section(out, |out| wire::write(out, kit));
    }

    fn write_rest(&self, out: &mut Vec<u8>) {
        let Self {
            system: _,
            body,
            mover,
            host,
            projectiles,
            zones,
            friendly_fire,
            pawns_block,
            platforms,
        } = self;
        write_section(out, |out| {
            wire::write(out, &(body, mover));
            wire::write_bytes(out, host);
        });
        write_section(out, |out| {
            wire::write(out, &(projectiles, zones));
            wire::write(out, &(friendly_fire, pawns_block, platforms));
        });
    }

    /// Reads what [`encode`](Self::encode) wrote, and checks it against the content.
    pub fn decode(bytes: &[u8], content: &Content) -> Result<Option<Self>, WireError> {
        if bytes.is_empty() {
            return Ok(None);
        }
        let state: Self = wire::decode(&Sections::divide(bytes)?.parts.concat())?;
        match state.is_valid(content) {
            true => Ok(Some(state)),
            false => Err(WireError::Malformed),
        }
    }

    fn is_valid(&self, content: &Content) -> bool {
        let mut projectiles = self.projectiles.iter();
        self.system.validate(content).is_ok()
            && self.mover.is_none_or(|it| it.validate(content).is_ok())
            && projectiles.all(|it| it.validate(content).is_ok())
            && self.zones.iter().all(|it| it.validate(content).is_ok())
    }

    /// The state as a tree of fields with content's names, for a [`Difference`](super::Difference).
    /// The host's part is left for the host to add.
    pub fn describe(&self, content: &Content) -> Value {
        let rules = json!({
            "abilities": to_fields(&self.system),
            "projectiles": to_fields(&self.projectiles),
            "zones": to_fields(&self.zones),
            "friendly_fire": self.friendly_fire,
            "pawns_block": self.pawns_block,
            "platforms": self.platforms,
        });
        let mut all = named_fields(content, &rules);
        let body = self.body.map(|body| {
            let [position, velocity, facing] =
                [body.position, body.velocity, body.facing].map(<[f32; 3]>::from);
            json!({
                "position": position,
                "velocity": velocity,
                "facing": facing,
                "radius": body.radius,
                "teleports": body.teleports,
                "stance": body.stance,
                "ride": body.ride,
            })
        });
        all["pawn"] = json!({ "body": body, "mover": self.mover });
        // Whatever the server does to an actor sets these, so they go after the fields that tell what.
        for key in ["commanded_at", "commands"] {
            all["server"][key] = all["abilities"][key].take();
        }
        all
    }
}
