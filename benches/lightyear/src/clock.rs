//! Lightyear's pings, on the stage's clock.
//!
//! Lightyear times its pings by the wall clock, and all else in a match by Bevy's. The stage does not
//! run in real time, so clients would misjudge the round trip, and with it how far ahead to predict.
//! For its own tests lightyear can read a mock clock instead, which each app sets here.

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeSystems};
use mock_instant::global::MockClock;

pub fn plugin(app: &mut App) {
    app.add_plugins(TimePlugin)
        .add_systems(First, set_mock_clock.after(TimeSystems));
}

/// The process has one mock clock. That will do, as the apps take turns.
fn set_mock_clock(time: Res<Time<Real>>) {
    MockClock::set_time(time.elapsed());
}
