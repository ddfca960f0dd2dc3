//! The running match, as a mode reads and steers it.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};

use bevy::ecs::message::MessageCursor;
use bevy::prelude::*;
use gasworks::{ContentHash, ModeSettings, PausePermission, Team};

use super::GameMode;
use super::referee::referee;
use crate::base::clock::Clock;
use crate::base::content::GameContent;
use crate::base::event::ActorEvent;
use crate::base::input::LocalPlayer;
use crate::base::url::Url;
use crate::framework::player::{PlayerScore, PlayerState, PlayerStatus};
use crate::framework::state::{GameState, MatchState};
use crate::framework::travel::{Travel, TravelCommands};

/// The limits of a project that sets none.
const USUAL_MAX_PLAYERS: u32 = 16;
const USUAL_MAX_SPECTATORS: u32 = 2;

/// A session's limit on players, which holds for every mode that is played in it.
#[derive(Resource)]
#[cfg_attr(not(feature = "net"), allow(dead_code))]
pub(crate) struct SeatLimit(pub u32);

/// The match that this machine is the authority of.
#[derive(Resource)]
pub(super) struct Running {
    /// Absent while one of its methods runs.
    pub mode: Option<Box<dyn GameMode>>,
    pub settings: ModeSettings,
    /// The content that `settings` were read from.
    pub content: Option<ContentHash>,
    pub url: Url,
    pub state: Entity,
    pub orders: VecDeque<ModeCommand>,
    pub cinematic_until: Option<gasworks::Time>,
    /// Whether this round has had two sides with lives left.
    pub round_is_contested: bool,
    /// As the settings were when the match began. A reload does not change it.
    pub stores_characters: bool,
    pub events: MessageCursor<ActorEvent>,
}

/// A change that calls the mode, and so waits until the mode has returned.
pub(super) enum ModeCommand {
    Enter(MatchState),
    AdmitBot(Entity),
    Kick(Entity, String),
    Spectate(Entity, bool),
}

/// The match on the authority, and through `Deref` the whole `World`.
///
/// A [`GameMode`] is given it, and other code gets it from [`with_game`] or [`WithGame`]. What
/// leads to a call of the mode, such as a start or a kick, happens once the present call returns.
/// Methods that take a player do nothing if the entity is not one.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// #[derive(Clone)]
/// struct Practice;
///
/// impl GameMode for Practice {
///     fn init(&mut self, game: &mut Game) -> Result {
///         game.add_bot("Sparring partner").ok_or("no seat is free")?;
///         Ok(())
///     }
/// }
///
/// /// A system steers the match through its commands.
/// fn surrender(mut commands: Commands) {
///     commands.with_game(|game| game.end_match());
/// }
/// # let content = Content::from_toml("maps.Yard = { mode = 'Duel', starts = [[0, 0]] }\nmodes.Duel = {}")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// # app.add_plugins(GameModePlugin::default().open("Yard?name=Ana"));
/// # app.add_game_mode("Duel", Practice);
/// # (0..2).for_each(|_| app.update());
/// # assert_eq!(with_game(app.world_mut(), |game| game.players().len()), Some(2));
/// # app.add_systems(Update, surrender).update();
/// # app.update();
/// # assert_eq!(GameState::of(app.world()).unwrap().match_state(), MatchState::WaitingPostMatch);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Game<'w> {
    pub(super) world: &'w mut World,
}

impl Deref for Game<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.world
    }
}

impl DerefMut for Game<'_> {
    fn deref_mut(&mut self) -> &mut World {
        self.world
    }
}

/// Lends the [`Game`] to code that has a whole `World`. It gives `None` on a client, and while no
/// map is open.
pub fn with_game<T>(world: &mut World, run: impl FnOnce(&mut Game) -> T) -> Option<T> {
    world.get::<GameState>(world.get_resource::<Running>()?.state)?;
    let result = run(&mut Game { world });
    referee(world, |_| ());
    Some(result)
}

/// Steers the match from a system.
pub trait WithGame {
    /// Calls `run` when the commands are applied, if this machine is the authority of a match.
    fn with_game(&mut self, run: impl FnOnce(&mut Game) + Send + 'static);
}

impl WithGame for Commands<'_, '_> {
    fn with_game(&mut self, run: impl FnOnce(&mut Game) + Send + 'static) {
        self.queue(|world: &mut World| {
            with_game(world, run);
        });
    }
}

/// The match.
impl Game<'_> {
    /// The mode's table.
    pub fn settings(&self) -> &ModeSettings {
        &self.running().settings
    }

    /// The settings of this match, to change by the options of its [`url`](Self::url), for one.
    /// A reload of content replaces them, and calls [`GameMode::content_changed`](super::GameMode::content_changed).
    pub fn settings_mut(&mut self) -> &mut ModeSettings {
        &mut self.running_mut().settings
    }

    /// The URL that the map was opened with.
    pub fn url(&self) -> &Url {
        &self.running().url
    }

    /// What every machine knows of the match.
    ///
    /// # Panics
    /// If the game has just despawned its entity.
    pub fn state(&self) -> &GameState {
        let state = self.world.get(self.state_entity());
        state.expect("the game state should not be despawned")
    }

    /// The entity that has the [`GameState`].
    pub fn state_entity(&self) -> Entity {
        self.running().state
    }

    /// Starts a match that is waiting to start, whether or not it is ready.
    pub fn start_match(&mut self) {
        self.order(ModeCommand::Enter(MatchState::InProgress));
    }

    /// Ends a match that is in progress.
    pub fn end_match(&mut self) {
        self.order(ModeCommand::Enter(MatchState::WaitingPostMatch));
    }

    /// Gives the match up.
    pub fn abort_match(&mut self) {
        self.order(ModeCommand::Enter(MatchState::Aborted));
    }

    /// Takes everyone to another map, in the next frame.
    pub fn server_travel(&mut self, to: impl Into<Travel>) {
        self.world.server_travel(to);
    }

    /// Stops or starts time on every machine.
    pub fn set_paused(&mut self, paused: bool) {
        self.world.resource_mut::<Clock>().set_paused(paused);
        self.edit_state(|state| state.paused_by = None);
    }

    /// Ignores all players' input until further notice, or heeds it again.
    pub fn set_cinematic(&mut self, cinematic: bool) {
        self.running_mut().cinematic_until = None;
        self.edit_state(|state| state.cinematic = cinematic);
    }

    /// Adds to a player's score, while the match is in progress.
    pub fn add_score(&mut self, player: Entity, points: i32) {
        if self.state().match_state == MatchState::InProgress
            && let Some(mut score) = self.world.get_mut::<PlayerScore>(player)
        {
            score.0 = score.0.saturating_add(points);
        }
    }

    /// Adds to a team's score, while the match is in progress.
    pub fn add_team_score(&mut self, team: Team, points: i32) {
        if self.state().match_state == MatchState::InProgress {
            self.edit_state(|state| {
                let score = state.score_of(team);
                *score = score.saturating_add(points);
            });
        }
    }
}

/// What a mode does by default, for one that adds to it.
impl Game<'_> {
    /// Whether there are enough players, none is loading, and all have answered a ready check.
    pub fn players_are_ready(&self) -> bool {
        let (settings, mut present) = (self.settings(), 0);
        for player in self.player_states().filter(|it| !it.is_spectator()) {
            let asked = settings.ready_check && !player.is_bot();
            match player.status() {
                PlayerStatus::Away => {}
                PlayerStatus::Loading => return false,
                _ if asked && !player.is_ready_to_start() => return false,
                _ => present += 1,
            }
        }
        present >= settings.min_players as usize
    }

    /// Whether the time limit or the score limit has been reached.
    pub fn limit_is_reached(&self) -> bool {
        let (settings, state) = (self.settings(), self.state());
        let elapsed = state.elapsed(self.world.resource());
        let wins = |score: i32| settings.score_limit.is_some_and(|limit| score >= limit);
        let mut scores = self
            .roster()
            .iter()
            .filter_map(|&it| self.get::<PlayerScore>(it));
        settings.time_limit.is_some_and(|limit| elapsed >= limit)
            || state.team_scores().any(|(_, score)| wins(score))
            || (settings.teams == 0 && scores.any(|score| wins(score.0)))
    }

    /// The team with the fewest players, if the mode has teams. Of equal ones it is the first with
    /// the fewest people, so that those who replace bots do not all land on one side.
    pub fn smallest_team(&self) -> Option<Team> {
        self.smallest_team_with_fewest(|player| !player.is_bot())
    }

    /// The team that a player gets by default: the [smallest](Self::smallest_team), except that for
    /// a bot a tie goes to the team with the fewest bots.
    pub fn team_for(&self, player: Entity) -> Option<Team> {
        let is_bot = self.player(player)?.is_bot();
        self.smallest_team_with_fewest(|other| other.is_bot() == is_bot)
    }

    fn smallest_team_with_fewest(&self, counts: impl Fn(&PlayerState) -> bool) -> Option<Team> {
        let teams = (1..=self.settings().teams).map(Team);
        teams.min_by_key(|&team| {
            let members = || self.player_states().filter(|it| it.team() == Some(team));
            (members().count(), members().filter(|it| counts(it)).count())
        })
    }

    /// Whether the settings let a player pause.
    pub fn may_pause(&self, player: Entity) -> bool {
        match self.settings().pause {
            PausePermission::Host => self.get::<LocalPlayer>(player).is_some(),
            PausePermission::Anyone => self.player(player).is_some_and(|it| !it.is_spectator()),
            _ => false,
        }
    }
}

impl Game<'_> {
    pub(super) fn running(&self) -> &Running {
        self.world.resource()
    }

    pub(super) fn running_mut(&mut self) -> &mut Running {
        self.world.resource_mut::<Running>().into_inner()
    }

    pub(super) fn now(&self) -> gasworks::Time {
        self.world.resource::<Clock>().now()
    }

    pub(super) fn order(&mut self, order: ModeCommand) {
        self.running_mut().orders.push_back(order);
    }

    /// Changes the game state, which is sent again only if it then differs.
    pub(super) fn edit_state(&mut self, edit: impl FnOnce(&mut GameState)) {
        if let Some(mut state) = self.world.get_mut::<GameState>(self.running().state) {
            let mut edited = state.clone();
            edit(&mut edited);
            state.set_if_neq(edited);
        }
    }

    /// How many players, or spectators, there may be.
    pub(super) fn seats(&self, spectators: bool) -> u32 {
        let (settings, project) = (self.settings(), self.resource::<GameContent>().project());
        let (own, shared, usual) = if spectators {
            let shared = project.max_spectators();
            (settings.max_spectators, shared, USUAL_MAX_SPECTATORS)
        } else {
            let shared = project.max_players();
            (settings.max_players, shared, USUAL_MAX_PLAYERS)
        };
        let seats = own.or(shared).unwrap_or(usual);
        let limit = self.get_resource::<SeatLimit>().filter(|_| !spectators);
        limit.map_or(seats, |limit| seats.min(limit.0))
    }

    /// Reads the mode's table if content has changed, and tells whether it replaced an earlier one.
    pub(super) fn read_settings(&mut self) -> bool {
        let content = self.resource::<GameContent>();
        let (hash, earlier) = (Some(content.hash()), self.running().content);
        if earlier != hash {
            let settings = content.mode(self.state().mode()).cloned();
            let running = self.running_mut();
            (running.settings, running.content) = (settings.unwrap_or_default(), hash);
        }
        earlier.is_some() && earlier != hash
    }

    /// Puts what clients need of the settings in the game state.
    pub(super) fn share_settings(&mut self) {
        let (settings, max_players) = (self.settings().clone(), self.seats(false));
        let now = self.now();
        if self.running().cinematic_until.is_some_and(|end| end <= now) {
            self.set_cinematic(false);
        }
        self.edit_state(|state| {
            (state.hud, state.spectator) = (settings.hud, settings.spectator_view);
            (state.max_players, state.friendly_fire) = (max_players, settings.friendly_fire);
            state.pawns_block = settings.pawns_block;
            state.kill_cam = settings.kill_cam;
            for team in (1..=settings.teams).map(Team) {
                state.score_of(team);
            }
            if state.match_state == MatchState::InProgress {
                let limit = state.started_at.zip(settings.time_limit);
                state.deadline = limit.map(|(start, limit)| start + limit);
            }
        });
    }
}

impl GameState {
    fn score_of(&mut self, team: Team) -> &mut i32 {
        let scores = &mut self.team_scores;
        let index = scores.partition_point(|&(it, _)| it < team);
        if scores.get(index).is_none_or(|&(it, _)| it != team) {
            scores.insert(index, (team, 0));
        }
        &mut scores[index].1
    }
}
