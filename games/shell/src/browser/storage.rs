//! What a page keeps between visits: the player's account, and the heroes of solo quests.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bevy::prelude::*;
use bevy_gasworks::store::{
    Change, CharacterKey, CharacterStore, Lease, StoreError, StoreSettings,
};
use bevy_gasworks::{AccountKey, CharacterStorage, PrivateKey};

/// A page is closed without warning, so heroes are saved often.
const SAVE_INTERVAL: Duration = Duration::from_secs(5);

/// One game's part of the browser's local storage.
struct PageStorage {
    game: &'static str,
}

impl PageStorage {
    fn open() -> Result<web_sys::Storage, StoreError> {
        let storage = web_sys::window().and_then(|window| window.local_storage().ok()?);
        storage.ok_or_else(|| refusal("this page may store nothing"))
    }

    fn get(&self, name: &str) -> Result<Option<String>, StoreError> {
        let item = Self::open()?.get_item(&format!("gasworks/{}/{name}", self.game));
        item.map_err(|_| refusal("this page may not read its storage"))
    }

    fn set(&self, name: &str, text: &str) -> Result<(), StoreError> {
        let stored = Self::open()?.set_item(&format!("gasworks/{}/{name}", self.game), text);
        stored.map_err(|_| refusal("this page's storage is full"))
    }
}

fn refusal(why: &str) -> StoreError {
    StoreError::Failed(why.to_owned())
}

/// The last tab to open a hero has it, and any other that plays it is turned out.
impl CharacterStore for PageStorage {
    fn claim(&mut self, key: &CharacterKey, lease: Lease) -> Result<Option<Vec<u8>>, StoreError> {
        self.set(&format!("holder/{key}"), &lease.holder.to_string())?;
        let text = self.get(&format!("hero/{key}"))?;
        let save = text.map(|text| BASE64_STANDARD.decode(text)).transpose();
        save.map_err(|error| StoreError::Unreadable(error.to_string()))
    }

    /// A solo game has one hero, so there is one change.
    fn commit(&mut self, changes: &[Change], lease: Lease) -> Result<(), StoreError> {
        for Change { key, save, .. } in changes {
            if self.get(&format!("holder/{key}"))? != Some(lease.holder.to_string()) {
                return Err(StoreError::ClaimLost(key.clone()));
            }
            if let Some(save) = save {
                self.set(&format!("hero/{key}"), &BASE64_STANDARD.encode(save))?;
            }
        }
        Ok(())
    }
}

/// The player has a hero for each name that they play under.
pub fn heroes(game: &'static str) -> CharacterStorage {
    let mut settings = StoreSettings::default();
    settings.interval = SAVE_INTERVAL;
    CharacterStorage::new(PageStorage { game }, settings)
        .keyed_by(|_, login| Some(CharacterKey::new(login.name())))
}

/// The key by which servers know this player's heroes.
pub fn account(game: &'static str) -> AccountKey {
    let storage = PageStorage { game };
    let stored = storage.get("account").ok().flatten();
    let key = stored.and_then(|text| text.parse().ok());
    let key = key.unwrap_or_else(PrivateKey::generate);
    if let Err(error) = storage.set("account", &key.to_text()) {
        warn!("servers will not know this player again: {error}");
    }
    AccountKey::from_key(&key)
}
