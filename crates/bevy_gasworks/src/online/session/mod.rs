//! Sessions: hosting a game that others can find, and finding and joining theirs.
//!
//! Game code asks [`Sessions`] and reads [`SessionEvent`]s. A [`SessionProvider`] does the
//! advertising and searching, so that code is the same on a LAN, on Steam and in a test.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_gasworks::prelude::*;
//!
//! fn play(mut sessions: ResMut<Sessions>) {
//!     let own = SessionSettings::new("Ana's game").map("Lobby");
//!     sessions.quick_match(SessionSearch::default(), Join::default().options("name=Ana"), own);
//! }
//!
//! fn report(mut events: MessageReader<SessionEvent>) {
//!     for event in events.read() {
//!         if let Err(error) = &event.result {
//!             warn!("{error}");
//!         }
//!     }
//! }
//! ```

mod current;
mod event;
mod info;
#[cfg(not(target_family = "wasm"))]
mod lan;
mod memory;
#[cfg(target_family = "wasm")]
mod no_lan;
mod provider;
mod requests;
mod search;
mod settings;
#[cfg(feature = "steam")]
mod steam;
mod task;

use std::time::Duration;

use bevy::prelude::*;

pub use event::{RequestId, SessionError, SessionEvent, SessionOperation, SessionOutcome};
pub use info::{SessionInfo, SessionState};
#[cfg(not(target_family = "wasm"))]
pub use lan::Lan;
pub use memory::MemorySessions;
pub use provider::{HostedSession, RegisteredPlayer, Reply, Route, SessionProvider};
pub use requests::Sessions;
pub use search::{FoundSession, SessionSearch};
pub use settings::SessionSettings;
#[cfg(feature = "steam")]
pub use steam::Steam;
#[cfg(feature = "steam")]
pub use steamworks;

use crate::base::exit::ExitSystems;
use crate::framework::mode::GameModeAppExt;

/// Adds [`Sessions`], with the [`Lan`] provider. No socket is opened until it is used.
///
/// Add it after [`NetPlugin`](crate::NetPlugin) and [`GameModePlugin`](crate::GameModePlugin).
#[derive(Clone, Debug)]
pub struct SessionPlugin {
    game: String,
    timeout: Duration,
}

impl SessionPlugin {
    /// A search finds only the sessions of the same `game`, which stays the same across versions.
    pub fn new(game: impl Into<String>) -> Self {
        Self {
            game: game.into(),
            timeout: Duration::from_secs(30),
        }
    }

    /// How long an operation waits for the provider, or for a map to load. 30 seconds by default.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }
}

impl Plugin for SessionPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Sessions::new(&self.game, self.timeout))
            .add_message::<SessionEvent>()
            .add_login_check(current::check_login)
            .add_systems(PostUpdate, requests::carry_out)
            .add_systems(
                Main,
                requests::leave_on_exit.in_set(ExitSystems::LeaveSession),
            );
    }
}
