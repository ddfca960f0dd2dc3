//! Saving and loading a world, or one character.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_gasworks::prelude::*;
//! use bevy_gasworks::save::{Encoding, Save, SaveAppExt, Saved, load_world, save_world};
//!
//! #[derive(Component, serde::Serialize, serde::Deserialize)]
//! struct Gold(u32);
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, AbilityPlugin::new(Content::from_toml("")?)))
//!     .save_component::<Gold>("Gold");
//! let world = app.world_mut();
//! let hero = world.spawn((Actor::default(), Gold(5), Saved::named("hero"))).id();
//! let bytes = save_world(world)?.to_bytes(Encoding::Binary)?;
//!
//! world.entity_mut(hero).insert(Gold(0));
//! let loaded = load_world(world, &Save::from_bytes(&bytes)?)?;
//! assert!(loaded.report.is_empty());
//! assert_eq!(world.get::<Gold>(hero).unwrap().0, 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrival;
mod character;
mod component;
mod content;
pub(crate) mod dormant;
pub(crate) mod key;
mod link;
mod pawn;
mod platforms;
mod record;
mod world;

pub(crate) use character::CharacterComponents;
pub use character::{Character, MAX_CHARACTER_BYTES, save_character};
pub use component::SaveAppExt;
pub(crate) use content::{BeforeContentChange, change_content};
pub use dormant::discard_dormant;
pub use gasworks::save::{Encoding, Loss, LossKind, Report, Save, SaveError, Summary};
pub(crate) use world::save_with_master;
pub use world::{Loaded, Saved, load_world, save_world};

use bevy::prelude::*;

use crate::base::role::Role;

/// Applies what is queued, so that no actor or zone is half made.
fn prepare(world: &mut World) -> Result<(), SaveError> {
    world.flush();
    match world.resource::<Role>() {
        Role::Client => Err(SaveError::NoAuthority),
        Role::Standalone | Role::Server => Ok(()),
    }
}
