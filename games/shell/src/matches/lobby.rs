//! The lobby, where players choose the next match and say that they are ready.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Score, Setup, publish};

/// On the player who may choose the next match: of those in the lobby, the first to have joined.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leader;

/// A player's wish for the next match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choose(pub Setup);

impl Choose {
    /// Grants the wish, if it is the [`Leader`]'s and can be played.
    pub fn decide(self, game: &mut Game, player: Entity) {
        if game.get::<Leader>(player).is_some() && self.0.check_offered(game.resource()).is_ok() {
            publish(game, self.0);
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Lobby {
    leader: Option<Entity>,
}

impl GameMode for Lobby {
    fn init(&mut self, game: &mut Game) -> Result {
        let setup = Setup::of_lobby(game.resource(), game.url())?;
        publish(game, setup);
        for player in game.players() {
            if game.player(player).is_some_and(PlayerState::is_bot) {
                game.kick(player, "the match is over");
            }
        }
        Ok(())
    }

    fn init_player(&mut self, game: &mut Game, player: Entity) {
        game.entity_mut(player).insert(Score::default());
    }

    fn tick(&mut self, game: &mut Game) {
        let first = people(game).next();
        self.appoint(game, first);
    }

    fn ready_to_start(&mut self, game: &mut Game) -> bool {
        let wanted = next_match(game).and_then(|setup| setup.min_players);
        game.players_are_ready() && people(game).count() >= wanted.unwrap_or(0).max(1) as usize
    }

    fn state_changed(&mut self, game: &mut Game, state: MatchState) {
        match (state, next_match(game).map(Setup::url)) {
            (MatchState::InProgress, Some(url)) => game.server_travel(url),
            (MatchState::LeavingMap, _) => self.appoint(game, None),
            _ => {}
        }
    }
}

impl Lobby {
    fn appoint(&mut self, game: &mut Game, leader: Option<Entity>) {
        let former = std::mem::replace(&mut self.leader, leader);
        if former == leader {
            return;
        }
        if let Some(Ok(mut former)) = former.map(|it| game.get_entity_mut(it)) {
            former.remove::<Leader>();
        }
        if let Some(leader) = leader {
            game.entity_mut(leader).insert(Leader);
        }
    }
}

fn next_match<'a>(game: &'a Game) -> Option<&'a Setup> {
    game.get(game.state_entity())
}

/// Those who are here to play, in the order of their joining.
fn people(game: &Game) -> impl Iterator<Item = Entity> {
    let is_here = |it: &PlayerState| !it.is_bot() && super::stand_ins::is_fighter(it);
    game.players()
        .into_iter()
        .filter(move |&player| game.player(player).is_some_and(is_here))
}

/// For a bot that plays the local player. It asks once a second, until the server has heard.
pub fn get_ready(
    (player, game): (Single<&PlayerState, With<LocalPlayer>>, Single<&GameState>),
    clock: Res<Clock>,
    mut requests: MessageWriter<PlayerRequest>,
) {
    let is_awaited =
        game.match_state() == MatchState::WaitingToStart && !player.is_ready_to_start();
    if is_awaited && clock.tick().0.is_multiple_of(clock.tick_rate()) {
        requests.write(PlayerRequest::ReadyToStart(true));
    }
}
