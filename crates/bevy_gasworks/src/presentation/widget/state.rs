//! Controllers over the match and over a game's own state.

use std::marker::PhantomData;

use bevy::prelude::*;
use gasworks::Team;

use super::{Model, WidgetController};
use crate::base::clock::Clock;
use crate::framework::round::Round;
use crate::framework::state::{GameState, MatchState};

/// Reads the match, while a map is open.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WatchMatch;

/// What [`WatchMatch`] reads. Its times are whole seconds, so it changes when a clock's face would.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchStatus {
    /// The name of the game mode.
    pub mode: String,
    /// The name of the map.
    pub map: String,
    /// How far the match has come.
    pub state: MatchState,
    /// Whether time stands still.
    pub paused: bool,
    /// [`GameState::elapsed`], rounded down.
    pub seconds_elapsed: u64,
    /// [`GameState::time_left`], rounded up.
    pub seconds_left: Option<u64>,
    /// Each team with its score.
    pub team_scores: Vec<(Team, i32)>,
    /// The round, in a match that has them.
    pub round: Option<Round>,
    /// [`Round::time_left`], rounded up.
    pub round_seconds_left: Option<u64>,
}

impl WidgetController for WatchMatch {
    type Value = MatchStatus;

    fn read(&self, model: &Model) -> Option<MatchStatus> {
        let (game, clock) = (
            GameState::of(model.world())?,
            model.world().resource::<Clock>(),
        );
        Some(MatchStatus {
            mode: game.mode().into(),
            map: game.map().into(),
            state: game.match_state(),
            paused: clock.is_paused(),
            seconds_elapsed: game.elapsed(clock).as_secs() as u64,
            seconds_left: game
                .time_left(clock)
                .map(|left| left.as_secs().ceil() as u64),
            team_scores: game.team_scores().collect(),
            round: game.round(),
            round_seconds_left: game
                .round()
                .and_then(|round| round.time_left(clock))
                .map(|left| left.as_secs().ceil() as u64),
        })
    }
}

/// Reads a component of the subject, its actor or its pawn, such as a score.
///
/// Register each kind: `app.add_widget_controller::<WatchComponent<Score>>()`.
#[derive(Component, Debug)]
pub struct WatchComponent<C: Component>(PhantomData<C>);

impl<C: Component> Default for WatchComponent<C> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<C: Component + Clone + PartialEq> WidgetController for WatchComponent<C> {
    type Value = C;

    fn read(&self, model: &Model) -> Option<C> {
        model.component().cloned()
    }
}

/// Reads a resource. Register each kind, as for [`WatchComponent`].
#[derive(Component, Debug)]
pub struct WatchResource<R: Resource>(PhantomData<R>);

impl<R: Resource> Default for WatchResource<R> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<R: Resource + Clone + PartialEq> WidgetController for WatchResource<R> {
    type Value = R;

    fn read(&self, model: &Model) -> Option<R> {
        model.world().get_resource().cloned()
    }
}
