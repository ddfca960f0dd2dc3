//! The server's bots fill a match, and make way for people.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use super::Setup;

const NAMES: [&str; Setup::MOST_BOTS as usize] = [
    "Piston", "Gasket", "Rivet", "Flange", "Spigot", "Damper", "Crank", "Tappet", "Boiler",
    "Valve", "Gauge", "Bellows",
];

/// Whether a player takes part now.
pub(super) fn is_fighter(player: &PlayerState) -> bool {
    !player.is_spectator() && player.status() != PlayerStatus::Away
}

/// Adds or removes bots until there are `wanted` fighters.
pub(super) fn fill(game: &mut Game, wanted: usize) {
    remove_spare_bot(game, wanted);
    let missing = bots_needed(game, wanted).saturating_sub(count(game, PlayerState::is_bot));
    let is_free = |name: &&str| count(game, |it| is_fighter(it) && it.name() == *name) == 0;
    let newcomers: Vec<_> = NAMES.into_iter().filter(is_free).take(missing).collect();
    for name in newcomers {
        game.add_bot(name);
    }
}

/// Removes a bot from the largest team, if there are too many.
pub(super) fn remove_spare_bot(game: &mut Game, wanted: usize) {
    let with_state = |player| Some((player, game.player(player)?));
    let players = game.players().into_iter().filter_map(with_state);
    let bots: Vec<_> = players.filter(|(_, state)| state.is_bot()).collect();
    // One that is still in a round stays, or a newcomer could decide that round. They wait for the next anyway.
    let is_in_round = |bot: &PlayerState| bot.lives().is_some_and(|lives| lives > 0);
    let is_between_rounds = game
        .state()
        .round()
        .is_none_or(|round| round.result().is_some());
    let spare = bots
        .iter()
        .filter(|(_, it)| is_between_rounds || !is_in_round(it))
        .max_by_key(|(_, it)| fighters_on(game, it.team()));
    if let Some(&(bot, _)) = spare
        && bots.len() > bots_needed(game, wanted)
    {
        game.kick(bot, "its seat is needed");
    }
}

/// A bot joins the team with the fewest fighters. A person joins the one with the fewest people,
/// whatever its size, since a bot then leaves it.
pub(super) fn choose_team(game: &Game, player: Entity) -> Option<Team> {
    let is_bot = game.player(player)?.is_bot();
    (1..=game.settings().teams).map(Team).min_by_key(|&team| {
        let fighters = fighters_on(game, Some(team));
        let alike = count(game, |it| it.team() == Some(team) && it.is_bot() == is_bot);
        match is_bot {
            true => (fighters, alike),
            false => (alike, fighters),
        }
    })
}

/// Bots stand in for people who have dropped, but never take the last free seat.
fn bots_needed(game: &Game, wanted: usize) -> usize {
    let fighting = count(game, |it| !it.is_bot() && is_fighter(it));
    let open_seats = game.free_seats() as usize + count(game, PlayerState::is_bot);
    let missing = wanted.saturating_sub(fighting);
    missing.min(open_seats.saturating_sub(1))
}

fn fighters_on(game: &Game, team: Option<Team>) -> usize {
    count(game, |it| is_fighter(it) && it.team() == team)
}

fn count(game: &Game, matches: impl Fn(&PlayerState) -> bool) -> usize {
    let states = game.players().into_iter().filter_map(|it| game.player(it));
    states.filter(|state| matches(state)).count()
}
