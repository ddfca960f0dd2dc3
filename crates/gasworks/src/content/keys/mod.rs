//! Every key of content, with its shape and help. The readers and the schema both come from here.

pub(super) mod abilities;
pub(super) mod actors;
pub(super) mod effects;
pub(super) mod file;
pub(crate) mod loot;
pub(super) mod maps;
pub(super) mod modes;
pub(super) mod pawns;
pub(super) mod spawnables;
pub(super) mod steps;
pub(super) mod tags;
pub(super) mod words;

pub use file::FileKey;
pub use maps::{WallKey, wall};
pub use tags::{QueryKey, QueryOptionKey, query};

use super::document::USED_BY_GAME;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;
use crate::grammar::{Declaration, Key};

crate::keys! {
    /// What every definition may have.
    pub(crate) enum DefinitionKey {
        /// For the reader.
        Description = "description": Text;
        /// The game's code uses this, so `gasworks check` does not call it unused.
        UsedByGame = USED_BY_GAME: Flag;
    }
}

/// A table with the keys of these groups, and those of every definition.
fn definition(groups: &[Vec<Declaration>]) -> Shape {
    table(&[groups.concat(), DefinitionKey::declarations()])
}
