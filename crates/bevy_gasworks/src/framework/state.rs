//! What every machine knows of the match.

use bevy::prelude::*;
use gasworks::{Span, Team, Time};
use serde::{Deserialize, Serialize};

use crate::base::clock::{Clock, TickInput};
use crate::base::content::Rules;
use crate::base::role::Role;
use crate::framework::player::PlayerId;
use crate::framework::round::Round;
use crate::framework::systems::GameModeSystems;
use crate::simulation::sweep::Root;

pub(super) fn plugin(app: &mut App) {
    let announce = announce_on_client.run_if(resource_equals(Role::Client));
    app.add_message::<MatchStateChanged>()
        .add_systems(TickInput, share_rules)
        .add_systems(RunFixedMainLoop, announce.in_set(GameModeSystems::Present));
}

/// How far a match has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MatchState {
    /// The map has loaded, and the mode is setting up.
    EnteringMap,
    /// Players gather. They have pawns only if the mode has a warm-up.
    WaitingToStart,
    /// The match is being played.
    InProgress,
    /// The match is over. Nobody spawns or scores, and only those who have dropped may join.
    WaitingPostMatch,
    /// The server is loading the next map, or is about to stop.
    LeavingMap,
    /// The match was given up. Nobody spawns or scores, and only those who have dropped may join.
    Aborted,
}

impl MatchState {
    pub(super) fn leads_to(self, next: Self) -> bool {
        use MatchState::*;

        match next {
            EnteringMap => false,
            WaitingToStart => self == EnteringMap,
            InProgress => self == WaitingToStart,
            WaitingPostMatch => self == InProgress,
            LeavingMap => self != LeavingMap,
            Aborted => !matches!(self, Aborted | LeavingMap),
        }
    }
}

/// The match is in another state. A client may not hear of one that lasted less than a snapshot.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchStateChanged {
    /// The state before, unless this is the first that this machine knows of on this map.
    pub old: Option<MatchState>,
    /// The state now.
    pub new: MatchState,
}

/// Tells one stay on a map from every other on the same server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MapSerial(pub u32);

/// The match, on every machine. Each map has a new entity with it, and there is none while no map
/// is open.
///
/// A game's own replicated components go on the same entity.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn headline(state: Single<&GameState>) -> String {
///     match state.match_state() {
///         MatchState::WaitingToStart => "Waiting for players".to_owned(),
///         _ => format!("{} on {}", state.mode(), state.map()),
///     }
/// }
/// # let content = Content::from_toml("maps.Yard = { mode = 'Duel', starts = [[0, 0]] }\nmodes.Duel = {}")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// # app.add_plugins(GameModePlugin::default().open("Yard?name=Ana"));
/// # (0..2).for_each(|_| app.update());
/// # assert_eq!(app.world_mut().run_system_cached(headline).unwrap(), "Duel on Yard");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[require(Root)]
pub struct GameState {
    pub(crate) serial: MapSerial,
    pub(super) mode: String,
    pub(super) map: String,
    pub(crate) hud: Option<String>,
    pub(crate) spectator: Option<String>,
    pub(super) match_state: MatchState,
    pub(super) started_at: Option<Time>,
    pub(super) ended_at: Option<Time>,
    /// When the state will change, unless something else happens first.
    pub(super) deadline: Option<Time>,
    pub(super) team_scores: Vec<(Team, i32)>,
    pub(super) max_players: u32,
    pub(super) cinematic: bool,
    pub(super) friendly_fire: bool,
    pub(super) pawns_block: bool,
    pub(super) paused_by: Option<PlayerId>,
    pub(super) round: Option<Round>,
    pub(crate) kill_cam: Option<Span>,
}

impl GameState {
    pub(super) fn new(serial: MapSerial, mode: String, map: String) -> Self {
        Self {
            serial,
            mode,
            map,
            hud: None,
            spectator: None,
            match_state: MatchState::EnteringMap,
            started_at: None,
            ended_at: None,
            deadline: None,
            team_scores: Vec::new(),
            max_players: 0,
            cinematic: false,
            friendly_fire: false,
            pawns_block: false,
            paused_by: None,
            round: None,
            kill_cam: None,
        }
    }

    /// The game state, for code that has a whole `World`.
    pub fn of(world: &World) -> Option<&Self> {
        world.get(Self::entity(world)?)
    }

    pub(crate) fn entity(world: &World) -> Option<Entity> {
        let mut states = world.try_query_filtered::<Entity, With<Self>>()?;
        states.iter(world).next()
    }

    /// The name of the game mode.
    pub fn mode(&self) -> &str {
        &self.mode
    }

    /// The name of the map.
    pub fn map(&self) -> &str {
        &self.map
    }

    /// How far the match has come.
    pub fn match_state(&self) -> MatchState {
        self.match_state
    }

    /// How long the match has been in progress, without pauses. It stands still once that ends.
    pub fn elapsed(&self, clock: &Clock) -> Span {
        let until = self.ended_at.unwrap_or(clock.now());
        self.started_at
            .map_or(Span::ZERO, |start| (until - start).max(Span::ZERO))
    }

    /// What is left of the countdown to the start, of the time limit, or of the wait for the next map.
    pub fn time_left(&self, clock: &Clock) -> Option<Span> {
        Some((self.deadline? - clock.now()).max(Span::ZERO))
    }

    /// The round, once a match that has `rounds` has started.
    pub fn round(&self) -> Option<Round> {
        self.round
    }

    /// A team's score.
    pub fn team_score(&self, team: Team) -> i32 {
        let found = self.team_scores().find(|&(it, _)| it == team);
        found.map_or(0, |(_, score)| score)
    }

    /// Each team with its score.
    pub fn team_scores(&self) -> impl ExactSizeIterator<Item = (Team, i32)> {
        self.team_scores.iter().copied()
    }

    /// How many may play, not counting spectators.
    pub fn max_players(&self) -> u32 {
        self.max_players
    }

    /// Whether players' input is ignored, so that a game can show a scene in place of its HUD.
    pub fn is_cinematic(&self) -> bool {
        self.cinematic
    }

    /// Whether what is aimed at enemies hits allies too.
    pub fn friendly_fire(&self) -> bool {
        self.friendly_fire
    }

    /// The player at whose wish the [`Clock`] is paused.
    pub fn paused_by(&self) -> Option<PlayerId> {
        self.paused_by
    }
}

/// A run condition: there is a match, and it is in `state`.
pub fn in_match_state(state: MatchState) -> impl Fn(Query<&GameState>) -> bool + Clone {
    move |games| games.iter().any(|game| game.match_state == state)
}

fn announce_on_client(
    game: Single<(Entity, &GameState), Changed<GameState>>,
    mut changes: MessageWriter<MatchStateChanged>,
    mut last: Local<Option<(Entity, MatchState)>>,
) {
    let (entity, new) = (game.0, game.1.match_state);
    let old = last.replace((entity, new)).filter(|old| old.0 == entity);
    let old = old.map(|(_, state)| state);
    if old != Some(new) {
        changes.write(MatchStateChanged { old, new });
    }
}

fn share_rules(game: Single<&GameState>, mut rules: ResMut<Rules>) {
    rules.set_friendly_fire(game.friendly_fire);
    rules.set_pawns_block(game.pawns_block);
}
