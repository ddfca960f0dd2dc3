//! What `arena bench` reports.

use std::fmt;

use gasworks_shell::commands::Report;
use serde::Serialize;

use super::stage::Cost;

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub players: usize,
    pub monsters: usize,
    pub ticks: u32,
    pub kills: usize,
    #[serde(flatten)]
    pub cost: Cost,
    pub relevant: f64,
    pub near_error_m: f64,
    pub far_error_m: f64,
    pub view_delay_ms: f64,
    pub hit_delay_ms: Delay,
    pub cue_delay_ms: Delay,
    pub attribute_delay_ms: Delay,
    pub baseline: &'static str,
    pub baseline_ms_mean: f64,
    pub baseline_ms_p99: f64,
    pub baseline_frame_ms_mean: f64,
    pub baseline_kbit_down: f64,
    pub baseline_kbit_up: f64,
    pub baseline_relevant: f64,
    pub mean_ratio: f64,
    pub p99_ratio: f64,
}

#[derive(Debug, Serialize)]
pub struct Delay {
    pub mean: f64,
    pub p99: f64,
}

impl Report for Outcome {}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} players and {} monsters: {} kills in {} ticks\n",
            self.players, self.monsters, self.kills, self.ticks
        )?;
        writeln!(f, "{:26}{:>10}{:>16}", "", "Arena", self.baseline)?;
        for (figure, ours, theirs) in [
            (
                "Server's tick, mean ms",
                self.cost.tick_ms_mean,
                self.baseline_ms_mean,
            ),
            (
                "Server's tick, p99 ms",
                self.cost.tick_ms_p99,
                self.baseline_ms_p99,
            ),
            (
                "Client's frame, mean ms",
                self.cost.frame_ms_mean,
                self.baseline_frame_ms_mean,
            ),
            (
                "kbit/s down a client",
                self.cost.kbit_down,
                self.baseline_kbit_down,
            ),
            (
                "kbit/s up a client",
                self.cost.kbit_up,
                self.baseline_kbit_up,
            ),
            (
                "Actors a client sees",
                self.relevant,
                self.baseline_relevant,
            ),
        ] {
            writeln!(f, "{figure:26}{ours:10.2}{theirs:16.2}")?;
        }
        writeln!(
            f,
            "\nThe arena's tick is {:.2} times as long by the mean, and {:.2} times by the p99.",
            self.mean_ratio, self.p99_ratio
        )?;
        writeln!(
            f,
            "Its clients draw others {:.0} ms late, and 95% within {:.3} m if near and {:.3} m if far.",
            self.view_delay_ms, self.near_error_m, self.far_error_m
        )?;
        write!(
            f,
            "On average they hear of hits after {:.0} ms, cues after {:.0} and attributes after {:.0}.",
            self.hit_delay_ms.mean, self.cue_delay_ms.mean, self.attribute_delay_ms.mean
        )
    }
}
