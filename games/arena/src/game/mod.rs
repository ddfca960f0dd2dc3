//! The game: players, monsters, potions, death and score. Abilities are all in `content/`.

mod bot;
mod map;
mod monster;
mod player;
mod rules;
mod score;
mod steering;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use fastrand::Rng;

pub use bot::Bot;
pub use map::Map;
pub use monster::Monster;
pub use player::{Player, new_player};
pub use rules::{Rules, RulesError};
pub use score::{Kill, Score};

/// Plays the arena. Spawn a [`new_player`] to take part.
#[derive(Clone)]
pub struct ArenaPlugin {
    /// What to play.
    pub rules: Rules,
    /// Decides rolls and the monsters' whims.
    pub seed: u64,
}

impl Plugin for ArenaPlugin {
    fn build(&self, app: &mut App) {
        let deaths = (score::count_kills, player::bury, monster::bury);
        let births = (map::place_pickups, player::give_pawns, monster::fill_lairs);
        app.add_plugins(AbilityPlugin::new(self.rules.content.clone()).seed(self.seed))
            .insert_resource(self.rules.map.scenery())
            .insert_resource(self.rules.clone())
            .insert_resource(Dice(Rng::with_seed(self.seed)))
            .init_resource::<monster::Lairs>()
            .add_message::<Kill>()
            .add_observer(player::remove_pawn)
            .add_systems(
                TickInput,
                (
                    monster::think.run_if(has_authority),
                    bot::play.run_if(resource_exists::<Bot>),
                ),
            )
            .add_systems(Authoritative, (deaths.chain(), births.chain()).chain());
    }
}

/// The authority's source of whims.
#[derive(Resource, Deref, DerefMut)]
struct Dice(Rng);

/// The entity of the actor that an event says has died.
fn fallen(event: &ActorEvent) -> Option<Entity> {
    event
        .entity
        .filter(|_| matches!(event.kind, EventKind::Died { .. }))
}
