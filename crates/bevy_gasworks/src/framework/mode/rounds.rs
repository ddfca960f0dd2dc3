//! Rounds, and players who are out until the next one.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::Game;
use super::referee::Referee;
use crate::framework::player::{PlayerState, PlayerStatus};
use crate::framework::round::{Round, RoundResult};
use crate::simulation::gameplay::with_actor;
use crate::simulation::shot::Shots;
use crate::simulation::zone::ZoneState;

/// Rounds.
impl Game<'_> {
    /// How a round ends by default: the last side with lives left wins. At the time limit it is the
    /// side with the most players left, and without `lives` nobody. `None` while the round goes on.
    pub fn last_side_standing(&self) -> Option<RoundResult> {
        let is_late = self
            .state()
            .round?
            .deadline
            .is_some_and(|at| at <= self.now());
        let mut sides: Vec<_> = self.survivors().into_iter().collect();
        sides.sort_by_key(|&(_, players)| players);
        match sides[..] {
            [] if self.player_states().any(PlayerState::is_eliminated) => Some(RoundResult::Draw),
            // A side that has had no opponent has not won anything.
            [(side, _)] if self.running().round_is_contested => Some(side),
            [.., (_, second), (side, most)] if is_late && most > second => Some(side),
            _ => is_late.then_some(RoundResult::Draw),
        }
    }

    /// How many players with lives left each side has. A player without a team is a side.
    fn survivors(&self) -> BTreeMap<RoundResult, usize> {
        let mut sides = BTreeMap::new();
        let is_in = |it: &&PlayerState| it.lives.is_some_and(|lives| lives > 0);
        for player in self.player_states().filter(is_in) {
            let side = player
                .team
                .map_or(RoundResult::Player(player.id()), RoundResult::Team);
            *sides.entry(side).or_default() += 1;
        }
        sides
    }

    fn full_lives(&self) -> Option<u16> {
        self.settings().rounds?.lives
    }

    fn is_in_a_round(&self) -> bool {
        self.state()
            .round
            .is_some_and(|round| round.result.is_none())
    }

    pub(super) fn is_between_rounds(&self) -> bool {
        self.state()
            .round
            .is_some_and(|round| round.result.is_some())
    }

    /// Somebody who arrives in the middle of a fight waits for the next round.
    pub(super) fn enter_round(&mut self, player: Entity) {
        let running = self.running();
        let is_open = running.cinematic_until.is_some() || !running.round_is_contested;
        if self.state().round.is_some()
            && let Some(lives) = self.full_lives()
        {
            let lives = if is_open { lives } else { 0 };
            self.edit_player(player, |state| _ = state.lives.get_or_insert(lives));
        }
    }

    pub(super) fn take_life(&mut self, player: Entity) {
        if self.is_in_a_round() {
            self.edit_player(player, |state| {
                state.lives = state.lives.map(|lives| lives.saturating_sub(1));
            });
        }
    }

    /// Otherwise dropping out, or a moment of watching, would bring a fresh pawn.
    pub(super) fn forfeit_round(&mut self, player: Entity) {
        self.edit_player(player, |state| state.lives = state.lives.and(Some(0)));
    }

    /// Takes away what the last round has left behind, and brings the pickups back.
    fn clear_the_field(&mut self) {
        for player in self.players() {
            with_actor(self.world, player, |mut actor| {
                actor.dismiss_summons()?;
                // Or its passives would start again now, and once more in its next pawn.
                actor.set_avatar(false)?;
                actor.travel()
            });
        }
        self.resource_mut::<Shots>().flights.clear();
        let (now, mut spawned) = (self.now(), Vec::new());
        let mut zones = self.query::<(Entity, &mut ZoneState)>();
        for (entity, mut zone) in zones.iter_mut(self.world) {
            match zone.0.source() {
                Some(_) => spawned.push(entity),
                None => zone.0.restock(now),
            }
        }
        for zone in spawned {
            self.despawn(zone);
        }
    }
}

impl Referee<'_> {
    /// Ends a round that is over, and starts the next when it is due.
    pub fn review_round(&mut self) {
        let (Some(settings), now) = (self.game.settings().rounds, self.game.now()) else {
            return self.drop_rounds();
        };
        match self.game.state().round {
            None => self.start_round(1),
            Some(round) if round.result.is_some() => {
                if round.deadline.is_some_and(|at| at <= now) {
                    self.game.clear_the_field();
                    self.game.send_to_starts();
                    self.start_round(round.number.saturating_add(1));
                }
            }
            Some(round) => {
                let is_contested = self.game.survivors().len() > 1;
                self.game.running_mut().round_is_contested |= is_contested;
                if let Some(result) = self.mode.round_result(&mut self.game) {
                    self.end_round(Round {
                        result: Some(result),
                        deadline: Some(now + settings.intermission),
                        ..round
                    });
                }
            }
        }
    }

    /// An edit to the content can take a mode's rounds away.
    fn drop_rounds(&mut self) {
        if self.game.state().round.is_some() {
            self.game.edit_state(|state| state.round = None);
            for player in self.game.players() {
                self.game.edit_player(player, |state| state.lives = None);
            }
        }
    }

    fn start_round(&mut self, number: u32) {
        let (game, lives) = (&self.game, self.game.full_lives());
        let limit = game.settings().rounds.and_then(|rounds| rounds.time_limit);
        let round = Round {
            number,
            result: None,
            deadline: limit.map(|limit| game.now() + game.settings().cinematic + limit),
        };
        self.game.edit_state(|state| state.round = Some(round));
        for player in self.game.players() {
            self.game.edit_player(player, |state| {
                let is_here = matches!(
                    state.status(),
                    PlayerStatus::Playing | PlayerStatus::Waiting
                );
                state.lives = lives.filter(|_| is_here);
            });
        }
        self.game.running_mut().round_is_contested = self.game.survivors().len() > 1;
        self.mode.round_started(&mut self.game, number);
    }

    fn end_round(&mut self, round: Round) {
        self.game.edit_state(|state| state.round = Some(round));
        let Some(result) = round.result else { return };
        match result {
            RoundResult::Team(team) => self.game.add_team_score(team, 1),
            RoundResult::Player(id) => {
                if let Some(winner) = self.game.find_player(id) {
                    self.game.add_score(winner, 1);
                }
            }
            RoundResult::Draw => {}
        }
        self.mode.round_ended(&mut self.game, result);
    }
}
