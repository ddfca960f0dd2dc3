//! What `content/modes.toml` cannot say.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use fastrand::Rng;
use gasworks_shell::matches::{Contest, ENDLESS, skill_of_bot};

use super::Bot;

/// The mode in which each kill is a point for the team.
pub const TEAM_DEATHMATCH: &str = "TeamDeathmatch";

/// The mode in which each round is, and nobody comes back until the next.
pub const ELIMINATION: &str = "Elimination";

pub(super) fn add(app: &mut App, seed: Option<u64>) {
    let random = seed.map_or_else(Rng::new, Rng::with_seed);
    for name in [TEAM_DEATHMATCH, ELIMINATION, ENDLESS] {
        app.add_game_mode(
            name,
            Contest::new(Teams {
                random: random.clone(),
            }),
        );
    }
}

#[derive(Clone)]
struct Teams {
    random: Rng,
}

impl GameMode for Teams {
    fn init_player(&mut self, game: &mut Game, player: Entity) {
        if let Some(skill) = skill_of_bot(game, player) {
            game.entity_mut(player)
                .insert(Bot::new(self.random.u64(..), skill));
        }
    }

    fn player_died(&mut self, game: &mut Game, death: &Death) {
        if game.settings().rounds.is_none()
            && let Some(team) = death.killer.and_then(|killer| game.team(killer))
            && Some(team) != game.team(death.victim)
        {
            game.add_team_score(team, 1);
        }
    }
}
