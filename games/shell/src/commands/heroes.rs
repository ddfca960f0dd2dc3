//! Where the heroes of a game's quests are kept, and the key that a player is known by.

use std::fs;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_gasworks::store::{
    Change, CharacterKey, CharacterStore, Lease, SqliteStore, StoreError, StoreSettings,
};
use bevy_gasworks::{AccountKey, CharacterStorage, LocalAccount};
use clap::Args;

use super::Failure;
use crate::Sample;

#[derive(Clone, Debug, Args)]
pub struct StoreFile {
    /// Keep heroes in this SQLite file, which servers may share. The default is in your data folder.
    #[arg(long, value_name = "FILE")]
    store: Option<PathBuf>,
}

impl StoreFile {
    /// The usual file is made only once a quest is played.
    pub fn open<S: Sample>(&self) -> Result<CharacterStorage, Failure> {
        let settings = StoreSettings::default();
        Ok(match &self.store {
            Some(path) => by_name(SqliteStore::open(path)?, settings),
            None => by_name(
                UsualStore {
                    game: S::NAME,
                    opened: None,
                },
                settings,
            ),
        })
    }
}

/// Forgets its heroes when it is dropped. On a virtual clock it must be `is_blocking`.
pub fn in_memory(is_blocking: bool) -> Result<CharacterStorage, Failure> {
    let mut settings = StoreSettings::default();
    settings.is_blocking = is_blocking;
    Ok(by_name(SqliteStore::in_memory()?, settings))
}

/// An account has a hero for each name that it plays under, who is the same when its player is the host.
fn by_name(store: impl CharacterStore, settings: StoreSettings) -> CharacterStorage {
    CharacterStorage::new(store, settings).keyed_by(|world, login| {
        let account = match world
            .get_resource()
            .filter(|_| login.connection().is_none())
        {
            Some(LocalAccount(key)) => key.account().to_string(),
            None => login.account()?.to_string(),
        };
        Some(CharacterKey::new(format!("{account}/{}", login.name())))
    })
}

/// The key in a file, or else in the usual one.
#[cfg_attr(not(feature = "window"), allow(dead_code))]
pub fn account<S: Sample>(file: Option<&Path>) -> Result<AccountKey, Failure> {
    let path = match file {
        Some(file) => file.to_owned(),
        None => data_file(S::NAME, "account.key").map_err(Failure::Usage)?,
    };
    Ok(AccountKey::in_file(path)?)
}

fn data_file(game: &str, name: &str) -> Result<PathBuf, String> {
    let folder = dirs::data_dir()
        .ok_or("this user has no data folder")?
        .join("gasworks")
        .join(game);
    fs::create_dir_all(&folder)
        .map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    Ok(folder.join(name))
}

struct UsualStore {
    game: &'static str,
    opened: Option<SqliteStore>,
}

impl UsualStore {
    fn open(&mut self) -> Result<&mut SqliteStore, StoreError> {
        let store = match self.opened.take() {
            Some(store) => store,
            None => {
                SqliteStore::open(data_file(self.game, "heroes.db").map_err(StoreError::Failed)?)?
            }
        };
        Ok(self.opened.insert(store))
    }
}

impl CharacterStore for UsualStore {
    fn claim(&mut self, key: &CharacterKey, lease: Lease) -> Result<Option<Vec<u8>>, StoreError> {
        self.open()?.claim(key, lease)
    }

    fn commit(&mut self, changes: &[Change], lease: Lease) -> Result<(), StoreError> {
        self.open()?.commit(changes, lease)
    }
}
