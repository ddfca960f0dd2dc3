//! Travel: from the menu to a map or a server, on to the next, and back.

mod journey;
#[cfg(feature = "net")]
mod online;
mod order;
#[cfg(feature = "net")]
mod resume;

use bevy::prelude::*;

pub(crate) use journey::{advance, fail};
#[cfg(feature = "net")]
pub(crate) use online::{Networked, plugin as net_plugin, redirect};
pub use order::{Travel, TravelCommands};

use crate::base::url::{Url, UrlError};
use crate::simulation::map::MapError;
use journey::TravelStage;
use order::TravelRequest;

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<Arrived>().add_message::<TravelFailed>();
}

/// How a travel starts and ends matches. The game mode provides it.
#[derive(Resource)]
pub(crate) struct MatchHooks {
    /// Starts a match on the map that has just loaded, from the travel's URL and attachment, and
    /// gives the entity of its game state.
    pub begin: fn(&mut World, &Url, &[u8]) -> Result<Entity, TravelError>,
    /// Ends the match for a travel that its players come along on.
    pub leave_map: fn(&mut World),
    /// Ends the match, and logs everyone out.
    pub close: fn(&mut World),
}

/// This machine has loaded the map of a match, as its authority or as a client.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrived {
    /// The map's name.
    pub map: String,
}

/// A travel has failed, or the server has been lost. This machine is on its way to the menu.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TravelFailed {
    /// Why.
    pub reason: TravelError,
}

/// Why this machine is not where it was going. Its `Display` is fit to show to a player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TravelError {
    /// The URL cannot be read.
    #[error(transparent)]
    Url(#[from] UrlError),
    /// The URL names no map, and the project has no default.
    #[error("the URL names no map, and `[project]` has no `default_map`")]
    NoMap,
    /// The map cannot be loaded.
    #[error(transparent)]
    Map(#[from] MapError),
    /// There is neither code nor a table for the game mode.
    #[error("there is no game mode `{name}`; the game has: {}", .known.join(", "))]
    #[non_exhaustive]
    UnknownMode {
        /// The mode that was asked for.
        name: String,
        /// The modes that there are.
        known: Vec<String>,
    },
    /// The mode's `init` failed, for this reason.
    #[error("the game mode cannot start: {0}")]
    Mode(String),
    /// The mode refused or removed the player at this machine, for this reason.
    #[error("{0}")]
    Refused(String),
    /// A server or a client could not be started, for this reason.
    #[error("{0}")]
    Network(String),
    /// The server refused this client, or was lost.
    #[cfg(feature = "net")]
    #[error(transparent)]
    Disconnected(#[from] crate::net::DisconnectReason),
}

impl TravelError {
    fn offline() -> Self {
        Self::Network("this game has no network: it lacks `NetPlugin`".to_owned())
    }
}

/// Where this machine is, and why its last travel failed.
#[derive(Resource)]
pub struct Whereabouts {
    order: Option<TravelRequest>,
    stage: TravelStage,
    url: Option<Url>,
    in_menu: bool,
    failure: Option<TravelError>,
    /// The name of the server that travel has connected to.
    #[cfg(feature = "net")]
    pub(crate) server: Option<String>,
    /// The entity of the game state whose map has loaded here.
    pub(crate) loaded: Option<Entity>,
}

impl Whereabouts {
    pub(crate) fn new(first: Option<Travel>) -> Self {
        Self {
            order: Some(TravelRequest::Start(first)),
            stage: TravelStage::Settled,
            url: None,
            in_menu: false,
            failure: None,
            #[cfg(feature = "net")]
            server: None,
            loaded: None,
        }
    }

    /// Whether it has started in the menu or returned there, and has not been told to go on.
    pub fn is_in_menu(&self) -> bool {
        self.in_menu && self.order.is_none()
    }

    /// Whether it is connecting or loading, so that a game can show a loading screen.
    pub fn is_travelling(&self) -> bool {
        let is_settled = matches!(self.stage, TravelStage::Settled);
        self.order.is_some() || (!is_settled && self.loaded.is_none())
    }

    /// The map that it has opened or the server that it has joined, if that was by a URL.
    pub fn url(&self) -> Option<&Url> {
        self.url.as_ref()
    }

    /// Why it is back in the menu, until it next travels.
    pub fn failure(&self) -> Option<&TravelError> {
        self.failure.as_ref()
    }
}
