//! The document that a save is. It shares no type with the running game, so that can change freely.
//!
//! Every save ever written must open in every later release. So a field is never renamed, removed or
//! given another meaning. A new one has a default that means what older saves meant, and raises
//! [`VERSION`](super::VERSION), so that an older release says "newer" rather than "corrupt".
//! It is left out while it has that default, or older signatures would break. A test fails until
//! some sample has it.
//!
//! Content is named, never numbered. Times are seconds from the instant of saving, and a deadline
//! that is left out never comes.

mod actor;
mod between;
mod dormant;
mod inventory;
mod mind;
mod mover;
mod scalar;
mod spec;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::signature::Signer;
pub(crate) use actor::*;
pub(crate) use between::*;
pub(crate) use dormant::*;
pub(crate) use inventory::*;
pub use mind::SavedMind;
pub use mover::SavedMover;
pub(crate) use scalar::*;
pub(crate) use spec::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File {
    pub format: String,
    pub version: u32,
    /// The hash of the content. Only for people: loading goes by names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub content_hash: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub world: Option<World>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actors: Vec<Actor>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub projectiles: Vec<Projectile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub zones: Vec<Zone>,
    /// The steps of each running ability as content had them, which cursors count depth first.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub steps: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub game: BTreeMap<String, serde_json::Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<Signature>,
    #[serde(skip)]
    pub signer: Signer,
}

/// Of all the rest of the document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Signature {
    /// Tells another server's signature from a save that was altered.
    pub key: Hex,
    /// 64 hexadecimal digits.
    pub hash: String,
}

/// What a character saved alone goes without.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct World {
    /// The clock, in 705,600,000ths of a second.
    pub flicks: i64,
    pub seed: Hex,
    #[serde(default, skip_serializing_if = "is_default")]
    pub guarded_rolls: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub friendly_fire: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pawns_block: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub map: Option<String>,
    /// When each of the map's platforms was set going, by the clock.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub platform_starts: Vec<Option<i64>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scripted_rolls: Vec<f32>,
    /// By index, the generation of the actor there or of the next one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub generations: Vec<NonZeroU32>,
    /// The indices to give out again, last first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub free: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub walls: Vec<Wall>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub summons: Vec<Summon>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wall {
    pub min: Point,
    pub max: Point,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Summon {
    pub id: Hex,
    pub archetype: String,
    pub position: Point,
    pub summoner: SavedActorId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<u8>,
    pub level: u16,
    /// Its position means nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub placeless: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caller_values: Vec<(String, f64)>,
    /// How many summons in a row have each made the next as they appeared.
    #[serde(default, skip_serializing_if = "is_default")]
    pub generation: u8,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub facing: Option<Point>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub terms: Terms,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Projectile {
    pub id: Hex,
    pub kind: String,
    pub shooter: SavedActorId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<u8>,
    pub origin: Point,
    pub velocity: Point,
    #[serde(default, skip_serializing_if = "is_default")]
    pub gravity: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub radius: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub splash: f32,
    pub launched: Seconds,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<Seconds>,
    pub swept: Seconds,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub specs: Vec<Spec>,
    /// What others than its shooter get, where that was rolled in secret.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secret_specs: Vec<Spec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub course: Option<Course>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Zone {
    pub id: Hex,
    pub kind: String,
    pub position: Point,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<SavedActorId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<u8>,
    /// The owner's run that it ends with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<Hex>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub specs: Vec<Spec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub available: Option<Seconds>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<Seconds>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inside: Vec<Visitor>,
    /// Of the ability that spawned it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ability_level: f64,
    /// It waits for its owner to have a place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub placeless: bool,
    /// Its lifetime starts with its next update.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unopened: bool,
    /// If it is an item on the ground.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dropped: Option<Instance>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reserved_for: Option<SavedActorId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Visitor {
    pub actor: SavedActorId,
    /// What it is to have for as long as it stays.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub specs: Vec<Spec>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
