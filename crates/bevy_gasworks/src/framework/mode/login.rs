//! What someone says of themselves as they ask to join.

use bevy::prelude::*;

use crate::base::url::{Options, Url};
use gasworks::store::CharacterKey;

type LoginCheck = Box<dyn Fn(&World, &LoginRequest) -> Result<(), String> + Send + Sync>;

#[derive(Resource, Default)]
pub(super) struct LoginChecks(pub Vec<LoginCheck>);

/// Someone who asks to join. All but [`account`](Self::account) and [`returning`](Self::returning) is their own word.
#[derive(Clone, Debug)]
pub struct LoginRequest {
    pub(super) options: Options,
    pub(super) attachment: Vec<u8>,
    pub(super) connection: Option<Entity>,
    pub(super) account: Option<CharacterKey>,
    pub(super) returning: Option<Entity>,
}

impl LoginRequest {
    pub(super) fn local(url: &Url, attachment: &[u8]) -> Self {
        Self {
            options: url.options().clone(),
            attachment: attachment.to_vec(),
            connection: None,
            account: Some(CharacterKey::new("local")),
            returning: None,
        }
    }

    /// The option `name`, as the player would be called: see [`PlayerState::name`](crate::PlayerState::name).
    /// It is empty if they gave none.
    pub fn name(&self) -> String {
        crate::framework::player::tidy_name(self.option("name").unwrap_or_default())
    }

    /// An option of their URL: see [`Url::option`].
    pub fn option(&self, key: &str) -> Option<&str> {
        self.options.get(key)
    }

    /// Whether they ask only to watch, with `?spectator`.
    pub fn is_spectator(&self) -> bool {
        self.options.is_set("spectator") || self.options.is_set("SpectatorOnly")
    }

    /// The bytes that they bring, such as a saved character.
    pub fn attachment(&self) -> &[u8] {
        &self.attachment
    }

    /// Their connection entity, which has a `Login` with their address and credentials. The player
    /// at this machine has none.
    pub fn connection(&self) -> Option<Entity> {
        self.connection
    }

    /// Who they have proved to be, by a connect token or an account key. The player at this machine is `local`.
    pub fn account(&self) -> Option<&CharacterKey> {
        self.account.as_ref()
    }

    /// The player who dropped and whom they have proved to be.
    pub fn returning(&self) -> Option<Entity> {
        self.returning
    }
}
