//! Counts of what lightyear's apps do. They are taken in timed frames, so none visits the crowd.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use bevy::prelude::*;
use lightyear::prelude::input::native::NativeBuffer;
use lightyear::prelude::*;

use crate::protocol::{Position, Stick};
use crate::sight::InView;

/// The race owns the apps and drops them, so the counts are kept outside.
static TALLY: LazyLock<Mutex<Tally>> = LazyLock::new(Mutex::default);

/// Sums over all players.
#[derive(Default)]
pub struct Tally {
    pub player_ticks: usize,
    pub late_inputs: usize,
    pub walkers_in_range: usize,
    pub client_frames: usize,
    pub rollbacks: usize,
    pub walkers_seen: usize,
    /// Each client watches one of the walkers that it interpolates.
    pub watched_frames: usize,
    pub watched_updates: usize,
    pub watched_moves: usize,
}

struct Sighting {
    walker: Entity,
    drawn: Position,
    confirmed: Option<Position>,
}

pub fn lock() -> MutexGuard<'static, Tally> {
    TALLY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn server_plugin(app: &mut App) {
    app.add_systems(FixedUpdate, count_tick);
}

pub fn client_plugin(app: &mut App) {
    app.add_systems(Last, (count_frame, watch_another));
}

fn count_tick(
    players: Query<(&NativeBuffer<Stick>, Option<&InView>)>,
    walkers: Query<(), With<Position>>,
    timeline: Res<LocalTimeline>,
) {
    let mut tally = lock();
    let everyone = walkers.count();
    for (inputs, in_view) in &players {
        tally.player_ticks += 1;
        tally.late_inputs += usize::from(inputs.get(timeline.tick()).is_none());
        tally.walkers_in_range += in_view.map_or(everyone, |it| it.count);
    }
}

fn count_frame(
    walkers: Query<(), With<Position>>,
    metrics: Res<PredictionMetrics>,
    mut counted_rollbacks: Local<u32>,
) {
    let mut tally = lock();
    tally.client_frames += 1;
    tally.walkers_seen += walkers.count();
    tally.rollbacks += (metrics.rollbacks - *counted_rollbacks) as usize;
    *counted_rollbacks = metrics.rollbacks;
}

fn watch_another(
    others: Query<(Entity, &Position, &ConfirmedHistory<Position>), With<Interpolated>>,
    mut last: Local<Option<Sighting>>,
) {
    let same = last.as_ref().and_then(|it| others.get(it.walker).ok());
    let watched = same.or_else(|| others.iter().next());
    let now = watched.map(|(walker, &drawn, history)| Sighting {
        walker,
        drawn,
        confirmed: history.newest_present().map(|(_, &it)| it),
    });
    if let (Some(last), Some(now)) = (&*last, &now)
        && last.walker == now.walker
    {
        let mut tally = lock();
        tally.watched_frames += 1;
        tally.watched_updates += usize::from(now.confirmed != last.confirmed);
        tally.watched_moves += usize::from(now.drawn != last.drawn);
    }
    *last = now;
}
