//! Coming, going and changing sides, alike for the local player, clients and bots.

use bevy::ecs::component::ComponentId;
use bevy::prelude::*;

use super::characters::{CharacterOwner, NO_ACCOUNT};
use super::login::LoginChecks;
use super::referee::Referee;
use super::seats::Occupant;
use super::storage::CharacterStorage;
use super::{Game, LoginRequest};
use crate::base::clock::Clock;
use crate::base::input::LocalPlayer;
use crate::framework::player::PlayerRequest;
use crate::framework::state::MatchState;
use crate::framework::travel::TravelError;

impl Referee<'_> {
    /// Admits a player, or gives the reason not to.
    pub fn log_in(&mut self, login: &LoginRequest) -> Result<(), String> {
        self.game.check_login(login)?;
        let key = CharacterStorage::key_of(&self.game, login);
        if self.game.stores_characters() && key.is_none() && login.returning.is_none() {
            return Err(NO_ACCOUNT.to_owned());
        }
        self.mode.pre_login(&mut self.game, login)?;
        let occupant = login.connection.map_or(Occupant::Local, Occupant::Remote);
        let player = login.returning.unwrap_or_else(|| {
            let (name, watches) = (login.name(), login.is_spectator());
            let player = self.game.spawn_player(occupant, &name, watches);
            if let Some(key) = key {
                self.game.insert_on(player, CharacterOwner(key));
            }
            self.join_map(player);
            player
        });
        let verdict = self.mode.login(&mut self.game, player, login);
        if let Err(reason) = verdict.and_then(|()| Ok(self.game.claim_character(player)?)) {
            if login.returning.is_none() {
                // Before the player goes, which would give the connection another reason.
                #[cfg(feature = "net")]
                if let Some(connection) = login.connection {
                    self.game.disconnect(connection, &reason);
                }
                self.remove_player(player);
            }
            return Err(reason);
        }
        match occupant {
            #[cfg(feature = "net")]
            Occupant::Remote(connection) => self.game.connect(player, connection),
            _ => self.game.insert_on(player, LocalPlayer),
        }
        self.admit(player);
        Ok(())
    }

    pub fn admit_bot(&mut self, bot: Entity) {
        self.join_map(bot);
        self.admit(bot);
    }

    fn admit(&mut self, player: Entity) {
        let Some(is_here) = self.game.seat(player).map(|seat| seat.is_here()) else {
            return;
        };
        self.game.edit_seat(player, |seat| seat.admitted = true);
        self.mode.post_login(&mut self.game, player);
        if is_here && self.match_state() != MatchState::LeavingMap {
            self.start_player(player);
        }
    }

    /// Takes a player of the last map into this one.
    pub fn introduce(&mut self, player: Entity) {
        self.game.renew_actor(player);
        self.join_map(player);
    }

    fn join_map(&mut self, player: Entity) {
        let Some(controller) = self.game.controller(player) else {
            return;
        };
        self.assign_team(player);
        let before = self.game.components_of([player, controller]);
        self.mode.init_player(&mut self.game, player);
        let mut added = self.game.components_of([player, controller]);
        added.retain(|component| !before.contains(component));
        self.game.edit_seat(player, |seat| seat.from_mode = added);
    }

    fn assign_team(&mut self, player: Entity) {
        let plays = self.game.player(player).is_some_and(|it| !it.is_spectator);
        let team = plays.then(|| self.mode.choose_team(&mut self.game, player));
        self.game.set_team(player, team.flatten());
    }

    /// A player's machine has the map.
    pub fn start_player(&mut self, player: Entity) {
        if self.game.awaits_character(player, true) {
            return;
        }
        let serial = self.game.state().serial;
        self.game.set_loaded(player, Some(serial));
        if let Some(state) = self.game.player(player) {
            if !state.is_spectator {
                self.game.enter_round(player);
            }
            self.mode.start_new_player(&mut self.game, player);
        }
        self.review();
    }

    /// Tells the mode, if it has heard of the player's coming and not yet of their going.
    pub fn log_out(&mut self, player: Entity) {
        if !self.game.seat(player).is_some_and(|seat| seat.admitted) {
            return;
        }
        self.game.edit_seat(player, |seat| seat.admitted = false);
        let id = self.game.player(player).map(|it| it.id());
        if id.is_some() && self.game.state().paused_by == id {
            self.game.set_paused(false);
        }
        self.mode.logout(&mut self.game, player);
        self.game.forfeit_round(player);
    }

    pub fn remove_player(&mut self, player: Entity) {
        self.log_out(player);
        let _ = self.game.try_despawn(player);
    }

    pub fn kick(&mut self, player: Entity, reason: &str) {
        match self.game.seat(player).map(|seat| seat.occupant) {
            None => return,
            Some(Occupant::Local) => {
                crate::framework::travel::fail(
                    &mut self.game,
                    TravelError::Refused(reason.to_owned()),
                );
            }
            #[cfg(feature = "net")]
            Some(Occupant::Remote(connection)) => self.game.disconnect(connection, reason),
            Some(_) => {}
        }
        self.remove_player(player);
    }

    pub fn set_spectator(&mut self, player: Entity, spectator: bool) {
        let Some(state) = self.game.player(player) else {
            return;
        };
        let has_map = state.loaded.is_some();
        if state.is_spectator == spectator {
            return;
        }
        // Otherwise a moment of watching would be a way out of any fight.
        let due = (self.game.despawn_pawn(player) && self.match_state() == MatchState::InProgress)
            .then(|| self.game.now() + self.game.settings().respawn_delay);
        self.game.edit_player(player, |state| {
            (state.is_spectator, state.pawn_due) = (spectator, due.or(state.pawn_due));
        });
        self.assign_team(player);
        if spectator {
            self.game.forfeit_round(player);
        } else if has_map {
            self.game.enter_round(player);
            self.mode.start_new_player(&mut self.game, player);
        }
    }

    /// Does what a player asks for, if they may.
    pub fn grant(&mut self, player: Entity, request: PlayerRequest) {
        if self.match_state() == MatchState::LeavingMap {
            return;
        }
        match request {
            PlayerRequest::Pause(paused) => self.pause_for(player, paused),
            PlayerRequest::ReadyToStart(ready) => {
                self.game
                    .edit_player(player, |state| state.is_ready_to_start = ready);
            }
            PlayerRequest::Spectate(spectator) if self.game.room(spectator) > 0 => {
                self.set_spectator(player, spectator);
            }
            PlayerRequest::Spectate(_) => {}
            PlayerRequest::Follow(target) => self.follow(player, |id| id == target),
            PlayerRequest::FollowNext => self.follow(player, |_| true),
        }
    }

    fn pause_for(&mut self, player: Entity, paused: bool) {
        let is_news = self.game.resource::<Clock>().is_paused() != paused;
        if is_news && self.mode.can_pause(&mut self.game, player) {
            let by = self.game.player(player).map(|it| it.id());
            self.game.set_paused(paused);
            self.game
                .edit_state(|state| state.paused_by = by.filter(|_| paused));
        }
    }
}

impl Game<'_> {
    fn check_login(&self, login: &LoginRequest) -> Result<(), String> {
        let watches = login.is_spectator();
        let is_host = login.connection.is_none();
        let refusal = match self.state().match_state {
            _ if login.returning.is_some() => None,
            MatchState::WaitingPostMatch | MatchState::Aborted => Some("the match is over"),
            _ if is_host || self.room(watches) > 0 => None,
            _ if watches => Some("the server has no room for another spectator"),
            _ => Some("the server is full"),
        };
        refusal.map_or(Ok(()), |reason| Err(reason.to_owned()))?;
        let mut checks = self.resource::<LoginChecks>().0.iter();
        checks.try_for_each(|check| check(self, login))
    }

    fn components_of(&self, entities: [Entity; 2]) -> Vec<(Entity, ComponentId)> {
        let mut found = Vec::new();
        for entity in entities.iter().filter_map(|&it| self.get_entity(it).ok()) {
            let components = entity.archetype().iter_components();
            found.extend(components.map(|component| (entity.id(), component)));
        }
        found
    }

    /// Inserts on an entity that the mode may have despawned.
    pub(super) fn insert_on(&mut self, entity: Entity, bundle: impl Bundle) {
        if let Ok(mut entity) = self.get_entity_mut(entity) {
            entity.insert(bundle);
        }
    }
}
