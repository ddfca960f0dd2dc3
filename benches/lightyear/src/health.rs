//! Whether lightyear has done the job that it was timed for.

use std::fmt;
use std::ops::RangeInclusive;

use arena::commands::bench::TICK_RATE;
use bevy_gasworks::NetSettings;

use crate::tally::Tally;

/// Who has come into view or left it takes a while to show.
const SHARE_SEEN: RangeInclusive<f64> = 0.9..=1.1;

/// The link loses a twentieth of the packets. After one with a change of view, replicon also holds
/// back the snapshots that follow until it has been sent again, and then they count as one.
const SHARE_OF_MOVEMENT: RangeInclusive<f64> = 0.75..=1.05;

const MOST_LATE_INPUTS: f64 = 0.01;
const MOST_ROLLBACKS_A_SECOND: f64 = 0.2;

/// The means for a client, warm-up included.
pub struct Health {
    walkers_seen: f64,
    walkers_in_range: f64,
    updates_a_second: f64,
    moving_frames: f64,
    late_inputs: f64,
    rollbacks_a_second: f64,
}

impl Health {
    pub fn of(tally: &Tally) -> Self {
        let per = |count: usize, whole: usize| count as f64 / whole.max(1) as f64;
        let rate = f64::from(TICK_RATE);
        Self {
            walkers_seen: per(tally.walkers_seen, tally.client_frames),
            walkers_in_range: per(tally.walkers_in_range, tally.player_ticks),
            updates_a_second: per(tally.watched_updates, tally.watched_frames) * rate,
            moving_frames: per(tally.watched_moves, tally.watched_frames),
            late_inputs: per(tally.late_inputs, tally.player_ticks),
            rollbacks_a_second: per(tally.rollbacks, tally.client_frames) * rate,
        }
    }

    /// Why the figures should not be trusted.
    pub fn fault(&self) -> Option<&'static str> {
        let has_company = self.walkers_in_range > 1.0;
        let is_off = |share| has_company && !SHARE_OF_MOVEMENT.contains(&share);
        let snapshot_rate = f64::from(NetSettings::default().snapshot_rate);
        if !SHARE_SEEN.contains(&(self.walkers_seen / self.walkers_in_range)) {
            Some("its clients did not see the walkers in range")
        } else if is_off(self.updates_a_second / snapshot_rate) {
            Some("its clients did not hear of movement at the rate of snapshots")
        } else if is_off(self.moving_frames) {
            Some("its clients did not interpolate the others")
        } else if self.late_inputs > MOST_LATE_INPUTS {
            Some("too many inputs were late")
        } else if self.rollbacks_a_second > MOST_ROLLBACKS_A_SECOND {
            Some("its clients rolled back too often")
        } else {
            None
        }
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "A lightyear client saw {:.1} walkers, with {:.1} in range.",
            self.walkers_seen, self.walkers_in_range
        )?;
        writeln!(
            f,
            "It heard of another {:.1} times a second, and moved it in {:.1}% of frames.",
            self.updates_a_second,
            self.moving_frames * 100.0
        )?;
        write!(
            f,
            "{:.2}% of its inputs were late, and it rolled back {:.3} times a second.",
            self.late_inputs * 100.0,
            self.rollbacks_a_second
        )
    }
}
