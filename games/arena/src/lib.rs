//! A top-down arena game built on Gasworks.
//!
//! | Module | Job |
//! | --- | --- |
//! | [`game`] | The modes, monsters and bots. It has no network code. |
//! | [`online`] | Says which of the game's components and calls cross the network. |
//! | `window` | The picture, the HUD and the menus, with the feature `window`. |
//! | [`commands`] | The `arena` command: the demo, a server, a bot, and the proofs. |

pub mod commands;
pub mod game;
pub mod online;
#[cfg(feature = "window")]
pub mod window;

use bevy::prelude::*;
use bevy_gasworks::AgonesPlugin;
use bevy_gasworks::prelude::*;

/// The whole game, in an app that has a clock. It starts at the menu, where no map is open.
///
/// To play, travel to the URL of a [`Setup`](game::Setup) or of a server.
#[derive(Clone)]
pub struct ArenaPlugin {
    /// What to play.
    pub rules: game::Rules,
    /// Decides rolls, and the whims of monsters and of the server's bots.
    pub seed: u64,
}

impl Plugin for ArenaPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            AbilityPlugin::new(self.rules.content.clone()).seed(self.seed),
            NetPlugin::new(concat!("arena ", env!("CARGO_PKG_VERSION"))),
            GameModePlugin::default(),
            SessionPlugin::new("arena"),
            AgonesPlugin,
            online::plugin,
        ));
        game::add(app, self.rules.clone(), self.seed);
    }
}
