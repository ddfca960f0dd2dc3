//! Saves, which hold names instead of ids and so outlive changes to content.
//!
//! ```
//! use gasworks::save::{Encoding, Save};
//! use gasworks::{Content, NewActor, Span, World};
//!
//! let poison = "effects.Poison = { duration = 3 }";
//! let content = Content::from_toml(poison)?;
//! let mut world = World::new(content.clone(), 0);
//! let hero = world.spawn(NewActor::default())?;
//! world.actor_mut(hero).apply(content.find("Poison")?)?;
//! world.advance(Span::SECOND);
//! let bytes = world.save().to_bytes(Encoding::Binary)?;
//!
//! let patched = Content::from_toml("effects.Venom = { duration = 3 }\nredirects.Poison = 'Venom'")?;
//! let (world, report) = World::load(patched.clone(), &Save::from_bytes(&bytes)?)?;
//! assert!(report.is_empty());
//! assert_eq!(world.actor(hero).unwrap().stacks(patched.find("Venom")?), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A host other than [`World`](crate::World) uses [`Saver`] and [`Runtime::add_saved`](crate::Runtime::add_saved).

mod capture;
pub(crate) mod dormant;
mod encoding;
mod error;
pub(crate) mod footprint;
mod report;
mod restore;
pub(crate) mod schema;
mod signature;
mod summary;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use capture::Saver;
pub use dormant::{DormantZone, MAX_DORMANT_BYTES};
pub use encoding::{Encoding, MAX_BYTES, VERSION};
pub use error::SaveError;
pub use report::{Loss, LossKind, Report};
pub use restore::{Restored, Unsettled};
pub use schema::{SavedMind, SavedMover};
pub use signature::SigningKey;
pub use summary::{ActorSummary, Summary};

pub use crate::world::saving::Added;

/// Well inside what the JSON parser reads back.
const MAX_NESTING: usize = 64;

/// Actors, projectiles, zones and a game's own data at one instant. It needs no content until it is loaded.
#[derive(Clone, Debug, PartialEq)]
pub struct Save(pub(crate) schema::File);

impl Save {
    /// Keeps a value of the game's own under `key`. It is stored by field name, as JSON would be.
    ///
    /// Keys that start with `gasworks.` are the library's, and are refused.
    pub fn set<T: Serialize + DeserializeOwned>(
        &mut self,
        key: &str,
        value: &T,
    ) -> Result<(), SaveError> {
        if key.starts_with("gasworks.") {
            return Err(SaveError::data(key, "such keys are the library's"));
        }
        self.set_reserved(key, value)
    }

    /// As [`set`](Self::set), but it takes keys that start with `gasworks.` too. An engine's host
    /// keeps its own state there, as `bevy_gasworks` does its entities, where a game's `set` cannot
    /// overwrite it.
    pub fn set_reserved<T: Serialize + DeserializeOwned>(
        &mut self,
        key: &str,
        value: &T,
    ) -> Result<(), SaveError> {
        // By way of text, in which an `f32` keeps its short form.
        let stored =
            serde_json::to_string(value).and_then(|text| serde_json::from_str::<Value>(&text));
        let stored = stored.map_err(|error| SaveError::data(key, error))?;
        if nesting(&stored) > MAX_NESTING {
            return Err(SaveError::data(
                key,
                format!("it is nested more than {MAX_NESTING} deep"),
            ));
        }
        // NaN is written as `null`. Better to say so now than when the player comes back.
        T::deserialize(&stored)
            .map_err(|error| SaveError::data(key, format!("it would not read back: {error}")))?;
        self.0.game.insert(key.into(), stored);
        self.renew_signature()
    }

    /// The value that was [`set`](Self::set) under `key`, if any.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, SaveError> {
        let value = self.0.game.get(key).map(T::deserialize).transpose();
        value.map_err(|error| SaveError::data(key, error))
    }

    /// Whether it holds one actor, and no clock, projectile or zone.
    pub fn is_character(&self) -> bool {
        let file = &self.0;
        file.actors.len() == 1
            && file.world.is_none()
            && file.projectiles.is_empty()
            && file.zones.is_empty()
    }
}

fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}
