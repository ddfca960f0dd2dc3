//! The key by which servers know the player at this machine.

use bevy::prelude::*;

use crate::net::AccountKey;

/// The key that travel proves to each server, so that one which stores characters knows this player again.
///
/// Insert `LocalAccount(AccountKey::in_file(path)?)`. Whoever can read that file can play their characters.
#[derive(Resource, Clone, Debug)]
pub struct LocalAccount(pub AccountKey);
