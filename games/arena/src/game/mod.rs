//! The game: modes, monsters, bots and score. Abilities and maps are all in `content/`.

mod bot;
mod layout;
mod modes;
mod monster;
mod reload;
mod rules;
mod score;
mod setup;
mod steering;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use fastrand::Rng;

pub use bot::{Bot, Skill};
pub use layout::{Layout, Point};
pub use modes::{CONTROL_POINT, DEATHMATCH, ENDLESS, LOBBY};
pub use modes::{Choose, ControlPoint, Leader, Winner, team_name};
pub use monster::Monster;
pub use rules::{Rules, RulesError};
pub use score::{Kill, Score};
pub use setup::{Setup, SetupError};

/// Adds the game to an app that has [`GameModePlugin`].
pub(crate) fn add(app: &mut App, rules: Rules, seed: Option<u64>) {
    let hunt = monster::think.run_if(has_authority.and_then(resource_exists::<Layout>));
    let deaths = (score::count_kills, monster::bury, monster::raise);
    let source = rules.source.clone();
    app.insert_resource(rules)
        .insert_resource(Dice(seed.map_or_else(Rng::new, Rng::with_seed)))
        .add_message::<Kill>()
        .add_plugins((modes::plugin, bot::plugin))
        .add_observer(layout::survey::<Insert, CurrentMap>)
        .add_observer(layout::forget)
        .add_observer(monster::awaken)
        .add_systems(TickInput, hunt)
        .add_systems(Authoritative, deaths.chain().before(GameModeSystems::Tick));
    if let Some(source) = source {
        reload::follow(app, source);
    }
}

/// The authority's source of whims.
#[derive(Resource, Deref, DerefMut)]
struct Dice(Rng);
