//! Calling the mode at the right moments, from entering a map to leaving it.

use std::collections::VecDeque;

use bevy::prelude::*;
use gasworks::{EventKind, Span};

use super::game::{ModeCommand, Running};
use super::seats::Roster;
use super::storage::CharacterStorage;
use super::{Game, GameMode, LoginRequest};
use crate::base::clock::Clock;
use crate::base::content::Rules;
use crate::base::event::ActorEvent;
use crate::base::lookup::ActorRef;
use crate::base::url::Url;
use crate::framework::dedicated::Dedicated;
use crate::framework::player::PlayerRequest;
use crate::framework::state::{GameState, MatchState, MatchStateChanged};
use crate::framework::travel::TravelError;
use crate::simulation::gameplay::with_actor;
use crate::simulation::map::CurrentMap;

/// A mode together with its match.
pub(super) struct Referee<'a> {
    pub mode: &'a mut dyn GameMode,
    pub game: Game<'a>,
}

/// Calls `run`, and then does all that has been ordered. It gives `None` if there is no match, or
/// if the mode is in a call already, whose end will see to the orders.
pub(super) fn referee<T>(world: &mut World, run: impl FnOnce(&mut Referee) -> T) -> Option<T> {
    borrow_mode(world, |referee| {
        let result = run(referee);
        referee.catch_up();
        result
    })
}

fn borrow_mode<T>(world: &mut World, run: impl FnOnce(&mut Referee) -> T) -> Option<T> {
    world.get::<GameState>(world.get_resource::<Running>()?.state)?;
    let mut mode = world.resource_mut::<Running>().mode.take()?;
    let mut referee = Referee {
        mode: &mut *mode,
        game: Game { world },
    };
    if referee.game.read_settings() && referee.match_state() != MatchState::LeavingMap {
        referee.mode.content_changed(&mut referee.game);
    }
    let result = run(&mut referee);
    world.resource_mut::<Running>().mode = Some(mode);
    Some(result)
}

/// Starts a match on the map that has just loaded, with the players of the last one, and gives the
/// entity of its game state.
pub(super) fn begin(
    world: &mut World,
    url: &Url,
    attachment: &[u8],
) -> Result<Entity, TravelError> {
    let (name, mode) = super::choice::choose(world, url)?;
    drop_match(world);
    let serial = world.resource_mut::<Roster>().next_map();
    let map = world.resource::<CurrentMap>().name().to_owned();
    let mut state = world.spawn(GameState::new(serial, name, map));
    super::replicate(&mut state);
    let state = state.id();
    world.insert_resource(Running {
        mode: Some(mode),
        settings: default(),
        content: None,
        url: url.clone(),
        state,
        orders: default(),
        cinematic_until: None,
        round_is_contested: false,
        stores_characters: false,
        events: world
            .resource::<Messages<ActorEvent>>()
            .get_cursor_current(),
    });
    referee(world, |referee| referee.enter_map(attachment)).transpose()?;
    Ok(state)
}

/// Ends the match for a travel that its players come along on.
pub(super) fn leave_map(world: &mut World) {
    referee(world, |referee| referee.enter(MatchState::LeavingMap));
}

/// Ends the match, and logs everyone out.
pub(super) fn close(world: &mut World) {
    log_everyone_out(world);
    borrow_mode(world, |referee| {
        referee.game.set_paused(false);
        for player in referee.game.players() {
            referee.remove_player(player);
        }
    });
    drop_match(world);
}

/// Ends the match for good. Each player still has their pawn and effects as they are logged out,
/// and the others are still there, so that the mode can save them as they were.
pub(super) fn log_everyone_out(world: &mut World) {
    borrow_mode(world, |referee| {
        referee.notice_deaths();
        referee.change_state(MatchState::LeavingMap);
        for player in referee.game.players() {
            referee.log_out(player);
        }
        referee.game.save_characters();
        referee.game.release_characters();
        // A bot that the mode has added meanwhile is not admitted, as no logout would follow.
        referee.game.running_mut().orders.clear();
    });
    world.flush();
}

fn drop_match(world: &mut World) {
    if let Some(running) = world.remove_resource::<Running>() {
        let _ = world.try_despawn(running.state);
        world.resource_mut::<Rules>().set_friendly_fire(false);
        world.resource_mut::<Rules>().set_pawns_block(false);
    }
}

/// A frame in which nothing happens leaves the catching up to the next tick, if one is to come.
pub(super) fn run_frame(world: &mut World) {
    let requests = crate::framework::player::take_requests(world);
    let stands_still = world.resource::<Clock>().is_paused()
        || world.resource::<Time<Virtual>>().delta().is_zero();
    borrow_mode(world, |referee| {
        let has_news = referee.notice_deaths() || !requests.is_empty();
        #[cfg(feature = "net")]
        let has_news = referee.serve_connections() || has_news;
        if let Some(player) = referee.game.local_player() {
            requests
                .into_iter()
                .for_each(|it: PlayerRequest| referee.grant(player, it));
        }
        if has_news || stands_still {
            referee.catch_up();
        }
    });
}

pub(super) fn run_tick(world: &mut World) {
    referee(world, |referee| {
        referee.notice_deaths();
        if referee.match_state() != MatchState::LeavingMap {
            referee.mode.tick(&mut referee.game);
        }
        referee.review();
    });
}

impl Referee<'_> {
    pub fn match_state(&self) -> MatchState {
        self.game.state().match_state
    }

    fn enter_map(&mut self, attachment: &[u8]) -> Result<(), TravelError> {
        let (old, new) = (None, MatchState::EnteringMap);
        self.game.write_message(MatchStateChanged { old, new });
        let travellers = self.game.players();
        self.game.save_characters();
        let ordered = self.init_mode(&travellers);
        self.game.put_back_saved_components();
        let ordered = ordered?;
        self.claim_for_travellers();
        self.enter(MatchState::WaitingToStart);
        for player in travellers {
            if self.game.seat(player).is_some_and(|seat| seat.is_here()) {
                self.start_player(player);
            }
        }
        if !self.game.contains_resource::<Dedicated>() && self.game.local_player().is_none() {
            let login = LoginRequest::local(self.game.url(), attachment);
            self.log_in(&login).map_err(TravelError::Refused)?;
        }
        self.game.running_mut().orders.extend(ordered);
        self.review();
        Ok(())
    }

    /// Gives what `init` has ordered, such as bots or an early start, which follows the host's login.
    fn init_mode(&mut self, travellers: &[Entity]) -> Result<VecDeque<ModeCommand>, TravelError> {
        travellers.iter().for_each(|&it| self.game.strip(it));
        let failed = |error: BevyError| {
            // Bevy's error goes on with a backtrace.
            let text = error.to_string();
            TravelError::Mode(text.lines().next().unwrap_or_default().to_owned())
        };
        self.mode.init(&mut self.game).map_err(failed)?;
        self.game.decide_on_storage()?;
        let ordered = std::mem::take(&mut self.game.running_mut().orders);
        travellers.iter().for_each(|&it| self.introduce(it));
        Ok(ordered)
    }

    pub fn follow_orders(&mut self) {
        while let Some(order) = self.game.running_mut().orders.pop_front() {
            match order {
                ModeCommand::Enter(state) => self.enter(state),
                ModeCommand::AdmitBot(bot) => self.admit_bot(bot),
                ModeCommand::Kick(player, reason) => self.kick(player, &reason),
                ModeCommand::Spectate(player, spectate) => self.set_spectator(player, spectate),
            }
        }
    }

    fn catch_up(&mut self) {
        self.follow_orders();
        self.game.share_settings();
        self.spawn_due_pawns();
        self.follow_orders();
        for player in self.game.players() {
            self.game.refresh(player);
            self.keep_watching(player);
        }
    }

    /// Moves the match on, if the mode is ready for that.
    pub fn review(&mut self) {
        self.follow_orders();
        let now = self.game.now();
        let is_due = |game: &Game| game.state().deadline.is_some_and(|at| at <= now);
        match self.match_state() {
            MatchState::WaitingToStart => {
                let start = now + self.game.settings().start_delay;
                let ready = self.mode.ready_to_start(&mut self.game);
                let deadline = ready.then(|| self.game.state().deadline.unwrap_or(start));
                self.game.edit_state(|state| state.deadline = deadline);
                if is_due(&self.game) {
                    self.enter(MatchState::InProgress);
                }
            }
            MatchState::InProgress => {
                self.review_round();
                if self.mode.ready_to_end(&mut self.game) {
                    self.enter(MatchState::WaitingPostMatch);
                }
            }
            MatchState::WaitingPostMatch | MatchState::Aborted if is_due(&self.game) => {
                self.game.edit_state(|state| state.deadline = None);
                if let Some(next) = self.game.settings().next_map.clone() {
                    self.game.server_travel(next);
                }
            }
            _ => {}
        }
    }

    fn enter(&mut self, new: MatchState) {
        if self.change_state(new) && new == MatchState::LeavingMap {
            self.game.prepare_for_travel();
        }
    }

    /// Says whether the present state leads to the new one.
    fn change_state(&mut self, new: MatchState) -> bool {
        let (old, now) = (self.match_state(), self.game.now());
        if !old.leads_to(new) {
            return false;
        }
        let settings = self.game.settings();
        let is_over = matches!(new, MatchState::WaitingPostMatch | MatchState::Aborted);
        let moves_on = (is_over && settings.next_map.is_some()).then(|| now + settings.post_match);
        self.game.edit_state(|state| {
            (state.match_state, state.deadline) = (new, moves_on);
            if old == MatchState::InProgress {
                state.ended_at = Some(now);
            }
        });
        if new == MatchState::InProgress {
            self.game.begin_play();
        }
        let old = Some(old);
        self.game.write_message(MatchStateChanged { old, new });
        self.mode.state_changed(&mut self.game, new);
        if new == MatchState::InProgress {
            self.review_round();
        }
        true
    }

    /// Says whether there were any.
    fn notice_deaths(&mut self) -> bool {
        let mut cursor = std::mem::take(&mut self.game.running_mut().events);
        let events = cursor.read(self.game.resource::<Messages<ActorEvent>>());
        let deaths = events.filter_map(|event| match event.kind {
            EventKind::Died { killer, .. } => Some((event.entity?, killer)),
            _ => None,
        });
        let deaths: Vec<_> = deaths.collect();
        self.game.running_mut().events = cursor;
        for &(victim, killer) in &deaths {
            let killer = killer.and_then(|id| Some(ActorRef::find(&self.game, id)?.entity()));
            self.handle_death(victim, killer);
        }
        !deaths.is_empty()
    }
}

impl Game<'_> {
    fn decide_on_storage(&mut self) -> Result<(), TravelError> {
        let stores = self.settings().stored_characters;
        if stores && !self.contains_resource::<CharacterStorage>() {
            return Err(TravelError::Mode(
                "it has `stored_characters`, and the game has inserted no `CharacterStorage`"
                    .into(),
            ));
        }
        if !stores {
            self.release_characters();
        }
        self.running_mut().stores_characters = stores;
        Ok(())
    }

    /// Starts the match's time, and sends those who have been warming up back to a start.
    fn begin_play(&mut self) {
        let now = self.now();
        self.edit_state(|state| state.started_at = Some(now));
        self.send_to_starts();
    }

    /// Gives everybody who plays a new pawn, and begins the mode's `cinematic`.
    pub(super) fn send_to_starts(&mut self) {
        let (now, cinematic) = (self.now(), self.settings().cinematic);
        if cinematic > Span::ZERO {
            self.set_cinematic(true);
            self.running_mut().cinematic_until = Some(now + cinematic);
        }
        for player in self.players() {
            let is_waiting = self.player(player).is_some_and(|it| it.pawn_due.is_some());
            if is_waiting || self.pawn(player).is_some() {
                self.restart_player(player);
            }
        }
    }

    fn prepare_for_travel(&mut self) {
        self.set_paused(false);
        for player in self.players() {
            self.despawn_pawn(player);
            self.edit_player(player, |state| state.pawn_due = None);
            self.set_loaded(player, None);
            with_actor(self.world, player, |mut actor| actor.travel());
            self.awaits_character(player, false);
        }
        self.save_characters();
    }
}
