//! Characters that a server keeps for its players.
//!
//! A [`CharacterStore`] is the database, which several servers may share. A server plays a character only
//! while it holds the claim on it, and writes all the characters in play together, so that no trade is ever
//! stored by half. A [`Keeper`] does that for one server, off the tick's thread.

mod keeper;
#[cfg(feature = "sqlite")]
mod sqlite;
mod worker;

use std::fmt;
use std::time::Duration;

pub use keeper::{Keeper, KeeperEvent};
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;

/// Names a character in a store. By default it is the account of its player.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CharacterKey(String);

impl CharacterKey {
    /// Any text will do.
    pub fn new(key: impl Into<String>) -> Self {
        Self(key.into())
    }

    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for CharacterKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A server's hold on characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lease {
    /// A random number that one run of one server has.
    pub holder: u64,
    /// For how long a claim lasts after it was made or renewed, by the store's clock.
    pub length: Duration,
}

/// What a [commit](CharacterStore::commit) does to one character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Which.
    pub key: CharacterKey,
    /// Its new save. With `None`, the old one stays.
    pub save: Option<Vec<u8>>,
    /// Whether the claim ends. Otherwise it is renewed.
    pub releases: bool,
}

/// A database of characters. Its methods may block, and each is one transaction.
pub trait CharacterStore: Send + 'static {
    /// Claims a character, and gives its save, which a new one lacks. It fails with [`StoreError::InPlay`]
    /// while the claim of another holder lasts.
    fn claim(&mut self, key: &CharacterKey, lease: Lease) -> Result<Option<Vec<u8>>, StoreError>;

    /// Makes all the changes or none. It fails with [`StoreError::ClaimLost`] unless this holder was the last
    /// to claim each of the characters, whether or not that claim has lapsed or been released since.
    fn commit(&mut self, changes: &[Change], lease: Lease) -> Result<(), StoreError>;
}

/// Why a store has not done what it was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// Another server holds the claim.
    #[error("the character is in play on another server")]
    InPlay,
    /// This server's claim has lapsed, and another has taken the character.
    #[error("another server has taken over the character {0}")]
    ClaimLost(CharacterKey),
    /// The save is damaged, or from a later release. It is left as it is.
    #[error("the stored character cannot be read: {0}")]
    Unreadable(String),
    /// Something of a character cannot be saved, so trying again would not help.
    #[error("a character cannot be saved whole: {0}")]
    Unwritable(String),
    /// The database has failed, in these words.
    #[error("the store of characters has failed: {0}")]
    Failed(String),
}

/// How often a [`Keeper`] turns to its store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoreSettings {
    /// Between two saves of the characters in play. A killed server loses at most this much. 30 seconds by default.
    pub interval: Duration,
    /// For how long the claims of a killed server last. 15 seconds by default.
    pub lease: Duration,
    /// Makes each update wait for the store, so that a test on a virtual clock repeats.
    pub is_blocking: bool,
}

impl Default for StoreSettings {
    fn default() -> Self {
        Self {
            interval: Duration::from_secs(30),
            lease: Duration::from_secs(15),
            is_blocking: false,
        }
    }
}
