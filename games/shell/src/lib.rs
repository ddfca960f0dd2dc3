//! What the sample games share. A game implements [`Sample`], and gets all of it.
//!
//! **This library is not an API.** Any release may change all of it. Read it, and copy from it what you need.
//!
//! | Module | Job |
//! | --- | --- |
//! | `matches` | The lobby, the score, the winner, and bots that fill a match. It has no network code. |
//! | `online` | Says which of those components and calls cross the network. |
//! | `window` | The menus, the server browser, the kill feed and the scoreboard, with the feature `window`. |
//! | `commands` | `play`, `demo`, `serve`, `bot`, `find`, `token`, `netsim` and `soak`. |
//! | `browser` | Starts the game in a web page, in place of the commands. |
//! | `desktop` | Works a game's windows by real input, in tests, with the feature `desktop`. |

#[cfg(all(feature = "window", target_family = "wasm"))]
#[doc(hidden)]
pub mod browser;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod commands;
#[cfg(feature = "desktop")]
#[doc(hidden)]
pub mod desktop;
#[doc(hidden)]
pub mod matches;
#[doc(hidden)]
pub mod online;
#[cfg(feature = "window")]
#[doc(hidden)]
pub mod window;

use std::path::Path;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use matches::{Offer, Skill};

/// Why a game's content cannot be played.
pub type LoadError = Box<dyn std::error::Error + Send + Sync>;

/// A game, with its content loaded.
pub trait Sample: Clone + Send + Sync + 'static {
    /// The name of its command, in lower case.
    const NAME: &str;

    /// What players call it.
    const TITLE: &str;

    /// Where the demo and the simulations are played.
    const DEMO_MAP: &str;

    /// The cue that each of its hitscan rays plays, if the demo is to count them.
    const SHOT_CUE: Option<&str> = None;

    /// Draws the game and reads the keys, in a build that has a window.
    const WINDOW: Option<fn(&mut App)>;

    /// Loads a folder of content, or else what is built in.
    fn load(folder: Option<&Path>) -> Result<Self, LoadError>;

    /// Has the apps that it is added to take up each edit to the folder that it was loaded from.
    #[must_use]
    fn following(self, folder: Option<&Path>) -> Self;

    /// Its content, and the matches that can be played on it.
    fn offer(&self) -> &Offer;

    /// Adds its modes, its bots and whatever else it has. `seed` decides their whims.
    fn add_rules(&self, app: &mut App, seed: Option<u64>);

    /// Has a bot play the app's local player.
    fn add_bot(app: &mut App, seed: u64, skill: Skill);

    /// Adds checks of its own to each app of one `netsim` match.
    fn prepare_storm(&self, _app: &mut App, _seed: u64) {}
}

/// A whole game, in an app that has a clock. It starts at the menu, where no map is open.
///
/// To play, travel to the URL of a [`Setup`](matches::Setup) or of a server.
#[derive(Clone)]
pub struct SamplePlugin<S> {
    /// What to play.
    pub rules: S,
    /// Decides rolls, and the whims of monsters and of the server's bots, so that a match repeats.
    /// Without one, rolls have a secret seed that no whim can give away.
    pub seed: Option<u64>,
}

impl<S: Sample> Plugin for SamplePlugin<S> {
    fn build(&self, app: &mut App) {
        let offer = self.rules.offer();
        let abilities = AbilityPlugin::new(offer.content.clone());
        app.insert_resource(offer.clone()).add_plugins((
            match self.seed {
                Some(seed) => abilities.seed(seed),
                None => abilities,
            },
            NetPlugin::new(format!("{} {}", S::NAME, env!("CARGO_PKG_VERSION"))),
            GameModePlugin::default(),
            SessionPlugin::new(S::NAME),
            #[cfg(not(target_family = "wasm"))]
            bevy_gasworks::AgonesPlugin,
            online::plugin,
            matches::plugin,
        ));
        self.rules.add_rules(app, self.seed);
    }
}
