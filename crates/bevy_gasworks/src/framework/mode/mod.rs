//! Game modes: the rules of a match, which only the server runs.

mod characters;
mod choice;
#[cfg(feature = "net")]
mod connections;
mod game;
mod hooks;
mod joining;
mod login;
mod parties;
mod pawns;
mod referee;
mod rounds;
mod seats;
#[cfg(any(unix, windows))]
mod signals;
pub(crate) mod storage;

use bevy::prelude::*;

pub use choice::GameModeAppExt;
#[cfg(feature = "net")]
pub(crate) use game::SeatLimit;
pub use game::{Game, WithGame, with_game};
pub use hooks::{Death, GameMode};
pub use login::LoginRequest;
#[cfg(feature = "agones")]
pub(crate) use signals::SignalHandler;

use crate::base::clock::{Authoritative, TickSystems};
use crate::base::exit::ExitSystems;
use crate::base::role::has_authority;
use crate::framework::dedicated::Dedicated;
use crate::framework::systems::GameModeSystems;
#[cfg(feature = "net")]
use crate::framework::travel::Networked;
use crate::framework::travel::Travel;
use crate::framework::{kill_cam, player, state, travel};
use crate::simulation::map::MapPlugin;
use storage::{CharacterStorage, StoreFailed};

/// Runs game modes, players and travel.
///
/// Add it after [`AbilityPlugin`](crate::AbilityPlugin), and after `NetPlugin` if the game has one.
/// At start-up it opens the project's default map, which is also the menu.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// let content = Content::from_toml(r#"
///     maps.Yard = { mode = "Duel", starts = [[0, 0]] }
///     modes.Duel = { respawn_delay = 2 }
/// "#)?;
/// let mut app = App::new();
/// app.add_plugins((MinimalPlugins, AbilityPlugin::new(content)))
///     .add_plugins(GameModePlugin::default().open("Yard"));
///
/// // Opening a map takes two frames.
/// app.update();
/// app.update();
/// assert_eq!(GameState::of(app.world()).unwrap().mode(), "Duel");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct GameModePlugin {
    first: Option<String>,
    dedicated: bool,
    ignores_signals: bool,
}

impl GameModePlugin {
    /// Starts at a URL, such as `Lobby?listen` or `127.0.0.1:7777?name=Ana`, in place of the menu.
    #[must_use]
    pub fn open(mut self, url: impl Into<String>) -> Self {
        self.first = Some(url.into());
        self
    }

    /// Makes the app a [`Dedicated`] server.
    #[must_use]
    pub fn dedicated(mut self) -> Self {
        self.dedicated = true;
        self
    }

    /// Whether Ctrl-C and SIGTERM write `AppExit`, so that every player is logged out. A second
    /// signal ends the process at once.
    ///
    /// They do by default, if the app already has `DefaultPlugins`, `MinimalPlugins` or
    /// [`DedicatedPlugins`](crate::DedicatedPlugins). A game that handles them itself turns this off.
    #[must_use]
    pub fn catch_signals(mut self, catch: bool) -> Self {
        self.ignores_signals = !catch;
        self
    }
}

impl Plugin for GameModePlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<MapPlugin>() {
            app.add_plugins(MapPlugin);
        }
        if self.dedicated {
            app.init_resource::<Dedicated>();
        }
        let present = GameModeSystems::Present
            .after(TickSystems)
            .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
        let frame = (
            travel::advance,
            referee::run_frame.run_if(has_authority),
            characters::hear_from_store.run_if(resource_exists::<CharacterStorage>),
        );
        let exit = (referee::log_everyone_out, characters::flush_on_exit);
        app.init_resource::<choice::Modes>()
            .init_resource::<login::LoginChecks>()
            .init_resource::<seats::Roster>()
            .insert_resource(travel::Whereabouts::new(
                self.first.as_deref().map(Travel::to),
            ))
            .insert_resource(travel::MatchHooks {
                begin: referee::begin,
                leave_map: referee::leave_map,
                close: referee::close,
            })
            .add_plugins((
                state::plugin,
                player::plugin,
                travel::plugin,
                kill_cam::plugin,
            ))
            .add_message::<StoreFailed>()
            .add_observer(seats::vacate)
            .add_observer(characters::release_despawned)
            .configure_sets(RunFixedMainLoop, present)
            .add_systems(PreUpdate, frame.chain().in_set(GameModeSystems::Frame))
            .add_systems(Main, exit.chain().in_set(ExitSystems::LogOut))
            .add_systems(
                Authoritative,
                referee::run_tick.in_set(GameModeSystems::Tick),
            );
        if !self.ignores_signals {
            #[cfg(any(unix, windows))]
            app.add_plugins(signals::plugin);
        }
        #[cfg(feature = "net")]
        if app.is_plugin_added::<crate::net::NetPlugin>() {
            app.insert_resource(Networked)
                .add_plugins((connections::plugin, kill_cam::net_plugin));
        }
    }

    #[cfg(feature = "net")]
    fn finish(&self, app: &mut App) {
        assert!(
            app.world().contains_resource::<Networked>()
                || !app.is_plugin_added::<crate::net::NetPlugin>(),
            "`NetPlugin` must be added before `GameModePlugin`"
        );
    }
}

/// Sends an entity to clients, now or once there are some.
fn replicate(_entity: &mut EntityWorldMut) {
    #[cfg(feature = "net")]
    if _entity.world().contains_resource::<Networked>() {
        _entity.insert(bevy_replicon::prelude::Replicated);
    }
}
