//! The game: modes, monsters and bots. Abilities and maps are all in `content/`.

mod bot;
pub(crate) mod dungeon;
mod layout;
mod modes;
mod monster;
mod reload;
mod rules;
mod steering;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use fastrand::Rng;
use gasworks_shell::matches::count_kills;

pub use bot::Bot;
pub use dungeon::{DUNGEON, Order};
pub use layout::{Layout, Point};
pub use modes::{CONTROL_POINT, ControlPoint, DEATHMATCH};
pub use monster::Monster;
pub use rules::{Rules, RulesError};

/// Adds the game to an app that has [`GameModePlugin`].
pub(crate) fn add(app: &mut App, rules: Rules, seed: Option<u64>) {
    let hunt = monster::think.run_if(has_authority.and_then(resource_exists::<Layout>));
    let deaths = (monster::bury, monster::raise).chain().after(count_kills);
    let source = rules.source.clone();
    app.insert_resource(rules)
        .insert_resource(Dice(seed.map_or_else(Rng::new, Rng::with_seed)))
        .add_plugins((modes::plugin, bot::plugin, dungeon::plugin))
        .add_observer(layout::survey::<Insert, CurrentMap>)
        .add_observer(layout::forget)
        .add_observer(monster::awaken)
        .add_systems(TickInput, hunt)
        .add_systems(Authoritative, deaths.before(GameModeSystems::Tick));
    if let Some(source) = source {
        reload::follow(app, source);
    }
}

/// The authority's source of whims.
#[derive(Resource, Deref, DerefMut)]
struct Dice(Rng);
