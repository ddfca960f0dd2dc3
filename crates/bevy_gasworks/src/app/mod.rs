//! Above the layers: what assembles them. This is the plugin that runs abilities, with or without a
//! network.

mod payload;

use bevy::prelude::*;
use gasworks::{Content, Runtime};

pub use payload::InputAppExt;

use crate::base::clock::Clock;
use crate::base::content::{GameContent, Rules, Seed};
use crate::base::random::random_u64;
use crate::base::role::Role;
use crate::base::{clock, exit, input};
use crate::simulation::{
    control, lifecycle, mover, own_zones, publish, shot, smoothing, space, sweep, tick, zone,
};
use crate::simulation::{mind, navigation, platform};
use crate::storage::{reload, save};

/// Runs attributes, effects, abilities, movement, projectiles and zones at a fixed tick.
///
/// It needs Bevy's `TimePlugin`, which `MinimalPlugins` and `DefaultPlugins` both have.
/// The content's [warnings](Content::warnings) are logged at start-up.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// let content = Content::from_toml("attributes.Health = 100")?;
/// let mut app = App::new();
/// app.add_plugins((MinimalPlugins, AbilityPlugin::new(content).tick_rate(30)));
/// assert_eq!(app.world().resource::<Clock>().tick_rate(), 30);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct AbilityPlugin {
    content: Content,
    tick_rate: u32,
    seed: Option<u64>,
}

impl AbilityPlugin {
    /// Plays `content` at 60 ticks a second, with a random seed.
    pub fn new(content: Content) -> Self {
        Self {
            content,
            tick_rate: 60,
            seed: None,
        }
    }

    /// Sets the ticks a second, from 1 to 1,000.
    #[must_use]
    pub fn tick_rate(mut self, ticks_per_second: u32) -> Self {
        self.tick_rate = ticks_per_second.clamp(1, 1000);
        self
    }

    /// Makes rolls repeat from one run to the next. Players who know or guess the seed can foresee
    /// them, so leave it unset on a public server.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }
}

impl Plugin for AbilityPlugin {
    fn build(&self, app: &mut App) {
        let preset = app.world().get_resource::<Seed>().map(|seed| seed.0);
        let seed = self.seed.or(preset).unwrap_or_else(random_u64);
        app.insert_resource(GameContent(self.content.clone()))
            .insert_resource(Seed(seed))
            .insert_resource(Rules(Runtime::new(self.content.clone(), seed)))
            .insert_resource(Clock::new(self.tick_rate))
            .init_resource::<Role>()
            .add_plugins((
                clock::plugin,
                tick::plugin,
                lifecycle::plugin,
                publish::plugin,
                exit::plugin,
                input::plugin,
                control::plugin,
                space::plugin,
                mover::plugin,
                shot::plugin,
                zone::plugin,
                own_zones::plugin,
                smoothing::plugin,
                sweep::plugin,
            ))
            .add_plugins((platform::plugin, navigation::plugin, mind::plugin))
            .add_plugins((save::dormant::plugin, reload::plugin))
            .add_observer(save::save_with_master);
        #[cfg(feature = "net")]
        app.add_plugins(crate::net::hooks::plugin);
    }
}
