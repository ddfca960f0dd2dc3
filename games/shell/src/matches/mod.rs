//! The way from a lobby to a match and back, whatever the game.

mod contest;
mod lobby;
mod offer;
mod score;
mod setup;
mod skill;
mod stand_ins;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::{Round, RoundResult};

pub use contest::{Contest, Winner, skill_of_bot};
pub use lobby::{Choose, Leader, get_ready};
pub use offer::{Offer, OfferError};
pub use score::{Kill, Score, count_kills};
pub use setup::{Setup, SetupError};
pub use skill::Skill;

/// The name of the lobby's mode, and of its map.
pub const LOBBY: &str = "Lobby";

/// A deathmatch without limits, shields or the server's bots.
pub const ENDLESS: &str = "Endless";

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<Kill>()
        .add_game_mode(LOBBY, lobby::Lobby::default())
        .add_systems(Authoritative, count_kills.before(GameModeSystems::Tick));
}

/// What players call a team.
pub fn team_name(team: Team) -> &'static str {
    match team {
        Team(1) => "Copper",
        Team(2) => "Steam",
        _ => "Monsters",
    }
}

/// Which round it is, or how that has ended.
pub fn round_news(round: Round) -> String {
    match round.result() {
        None => format!("Round {}", round.number()),
        Some(RoundResult::Team(team)) => format!("{} takes the round", team_name(team)),
        Some(RoundResult::Draw) => "The round is drawn".to_owned(),
        Some(_) => "The round is over".to_owned(),
    }
}

/// Changes a component of the game state, which is sent again only if it then differs.
pub fn publish<C: Component + PartialEq>(game: &mut Game, component: C) {
    let state = game.state_entity();
    if game.get::<C>(state) != Some(&component) {
        game.entity_mut(state).insert(component);
    }
}
