//! Where a server keeps its players' characters.

use std::sync::Mutex;

use bevy::prelude::*;
use gasworks::store::{CharacterKey, CharacterStore, Keeper, StoreError, StoreSettings};

use super::LoginRequest;
use crate::base::random::random_u64;

type ChooseKey = Box<dyn Fn(&World, &LoginRequest) -> Option<CharacterKey> + Send + Sync>;

/// Where the characters of a mode with `stored_characters` are kept. Insert it before such a mode starts.
#[derive(Resource)]
pub struct CharacterStorage {
    /// Only so that the resource is `Sync`. It is never locked.
    keeper: Mutex<Keeper>,
    key_of: ChooseKey,
}

impl CharacterStorage {
    /// Keeps one character for each [account](LoginRequest::account).
    pub fn new(store: impl CharacterStore, settings: StoreSettings) -> Self {
        Self {
            keeper: Mutex::new(Keeper::new(store, settings, random_u64())),
            key_of: Box::new(|_, login| login.account().cloned()),
        }
    }

    /// Chooses each player's character another way, such as by their account and an option `?hero=2`.
    /// Go only by what they have proved. With `None` they are refused.
    #[must_use]
    pub fn keyed_by(
        self,
        key_of: impl Fn(&World, &LoginRequest) -> Option<CharacterKey> + Send + Sync + 'static,
    ) -> Self {
        let key_of = Box::new(key_of);
        Self { key_of, ..self }
    }

    pub(super) fn key_of(world: &World, login: &LoginRequest) -> Option<CharacterKey> {
        match world.get_resource::<Self>() {
            Some(storage) => (storage.key_of)(world, login),
            None => login.account().cloned(),
        }
    }

    pub(super) fn keeper(&mut self) -> &mut Keeper {
        self.keeper.get_mut().expect("it is never locked")
    }
}

/// Characters could not be written to the store. It is tried again, and has been logged as an error.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct StoreFailed {
    /// Why.
    pub error: StoreError,
}
