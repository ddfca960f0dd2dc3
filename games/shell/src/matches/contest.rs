//! A match, whatever it is won by.

use std::fmt;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use serde::{Deserialize, Serialize};

use super::{ENDLESS, LOBBY, Offer, Score, Setup, Skill, publish, stand_ins, team_name};

/// How often the number of fighters is checked.
const ROLL_CALLS_PER_SECOND: u32 = 4;

/// On the [`GameState`]'s entity, once the match is over.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Winner {
    /// The player with the most kills.
    Player(String),
    /// The team with the most points.
    Team(Team),
    /// The best two are level.
    Draw,
}

impl fmt::Display for Winner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Player(name) => write!(f, "{name} wins"),
            Self::Team(team) => write!(f, "{} wins", team_name(*team)),
            Self::Draw => write!(f, "It is a draw"),
        }
    }
}

/// The mode of a match. It reads the [`Setup`], fills the seats with bots, scores kills and names the winner.
///
/// What is a game's own is another mode, whose `init_player`, `player_died` and `tick` it calls.
#[derive(Clone)]
pub struct Contest<M> {
    own: M,
    ticks: u32,
}

impl<M> Contest<M> {
    pub fn new(own: M) -> Self {
        Self { own, ticks: 0 }
    }
}

impl<M: GameMode> GameMode for Contest<M> {
    fn init(&mut self, game: &mut Game) -> Result {
        let (offer, state) = (game.resource::<Offer>(), game.state());
        let setup = Setup::of_match(offer, state.map(), state.mode(), game.url())?;
        let next = Setup {
            map: offer.map_after(&setup.map).clone(),
            ..setup.clone()
        };
        let next = next.check_offered(offer).map_or(offer.setup(), |()| next);
        let settings = game.settings_mut();
        if settings.next_map.as_deref().is_none_or(|map| map == LOBBY) {
            settings.next_map = Some(next.lobby_url());
        }
        let setup = setup.impose(settings);
        publish(game, setup);
        Ok(())
    }

    fn content_changed(&mut self, game: &mut Game) {
        if let Err(error) = self.init(game) {
            warn!("the match's options do not suit the edited content: {error}");
        }
    }

    fn choose_team(&mut self, game: &mut Game, player: Entity) -> Option<Team> {
        stand_ins::choose_team(game, player)
    }

    /// At once, since the next person may be waiting for a seat already.
    fn post_login(&mut self, game: &mut Game, player: Entity) {
        let is_person = game.player(player).is_some_and(|it| !it.is_bot());
        if is_person && !is_over(game) {
            stand_ins::remove_spare_bot(game, fighters_wanted(game));
        }
    }

    fn init_player(&mut self, game: &mut Game, player: Entity) {
        game.entity_mut(player).insert(Score::default());
        self.own.init_player(game, player);
    }

    fn player_restarted(&mut self, game: &mut Game, player: Entity, _: Entity) {
        let protection = game.resource::<Offer>().protection;
        if let Some(effect) = protection.filter(|_| game.state().mode() != ENDLESS) {
            game.entity_mut(player)
                .with_actor(move |mut actor| actor.apply(effect));
        }
    }

    fn player_died(&mut self, game: &mut Game, death: &Death) {
        let Death { victim, killer, .. } = *death;
        if let Some(killer) = killer.filter(|&killer| killer != victim) {
            game.add_score(killer, 1);
        }
        self.own.player_died(game, death);
    }

    fn tick(&mut self, game: &mut Game) {
        let interval = (game.resource::<Clock>().tick_rate() / ROLL_CALLS_PER_SECOND).max(1);
        let is_over = is_over(game);
        if self.ticks.is_multiple_of(interval) && !is_over {
            stand_ins::fill(game, fighters_wanted(game));
        }
        self.ticks = self.ticks.wrapping_add(1);
        if !is_over {
            self.own.tick(game);
        }
    }

    fn state_changed(&mut self, game: &mut Game, state: MatchState) {
        if state == MatchState::WaitingPostMatch {
            let winner = winner(game);
            publish(game, winner);
            game.set_cinematic(true);
        }
    }
}

/// How well a player plays, if they are one of the server's bots.
pub fn skill_of_bot(game: &Game, player: Entity) -> Option<Skill> {
    let is_bot = game.player(player)?.is_bot();
    setup(game).map(|setup| setup.skill).filter(|_| is_bot)
}

fn setup<'a>(game: &'a Game) -> Option<&'a Setup> {
    game.get(game.state_entity())
}

fn fighters_wanted(game: &Game) -> usize {
    setup(game).map_or(0, |setup| setup.bots.into())
}

fn is_over(game: &Game) -> bool {
    game.state().match_state() == MatchState::WaitingPostMatch
}

fn winner(game: &Game) -> Winner {
    let of_player = |player| {
        let (score, state) = game.get::<PlayerScore>(player).zip(game.player(player))?;
        (!state.is_spectator()).then(|| (score.0, Winner::Player(state.name().to_owned())))
    };
    let teams = game.state().team_scores();
    let mut ranks: Vec<_> = teams
        .map(|(team, score)| (score, Winner::Team(team)))
        .collect();
    if ranks.is_empty() {
        ranks.extend(game.players().into_iter().filter_map(of_player));
    }
    ranks.sort_by_key(|(score, _)| *score);
    match (ranks.pop(), ranks.pop()) {
        (Some((best, winner)), second) if second.as_ref().is_none_or(|it| it.0 < best) => winner,
        _ => Winner::Draw,
    }
}
