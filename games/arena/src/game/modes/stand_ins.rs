//! The server's bots fill a match, and make way for people.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use crate::game::Setup;

const NAMES: [&str; Setup::MOST_BOTS as usize] = [
    "Piston", "Gasket", "Rivet", "Flange", "Spigot", "Damper", "Crank", "Tappet", "Boiler",
    "Valve", "Gauge", "Bellows",
];

/// Whether a player takes part now.
pub(super) fn is_fighter(player: &PlayerState) -> bool {
    !player.is_spectator() && player.status() != PlayerStatus::Away
}

/// Adds bots, or removes one, to bring the number of fighters towards `wanted`.
pub(super) fn fill(game: &mut Game, wanted: usize) {
    let with_state = |player| Some((player, game.player(player)?));
    let players = game.players().into_iter().filter_map(with_state);
    let fighters: Vec<_> = players.filter(|(_, state)| is_fighter(state)).collect();

    let team_size = |team| fighters.iter().filter(|(_, it)| it.team() == team).count();
    let bots = fighters.iter().filter(|(_, state)| state.is_bot());
    let spare = bots.max_by_key(|(_, state)| team_size(state.team()));
    let spare = spare
        .filter(|_| fighters.len() > wanted)
        .map(|&(bot, _)| bot);

    let is_free = |name: &&str| fighters.iter().all(|(_, state)| state.name() != *name);
    let missing = wanted.saturating_sub(fighters.len());
    let newcomers: Vec<_> = NAMES.into_iter().filter(is_free).take(missing).collect();

    if let Some(bot) = spare {
        game.kick(bot, "its seat is needed");
    }
    for name in newcomers {
        game.add_bot(name);
    }
}
