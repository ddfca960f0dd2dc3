//! `soak`: a long match on a virtual clock, with players coming and going, while memory is watched.

use std::fmt;
use std::time::Duration;

use clap::{Args, value_parser};
use serde::Serialize;

use super::console::Report;
use super::figures::rounded;
use super::{Console, Failure, machine};
use crate::Sample;

#[derive(Debug, Args)]
pub struct Options {
    /// The game time to simulate.
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = value_parser!(u32).range(4..=10_080))]
    minutes: u32,
    /// Seeds the links, the rolls and the bots.
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    flat: bool,
    converged: bool,
    minutes: u32,
    joins: u64,
    growth_percent: f64,
    /// The process's peak in each quarter of the match.
    resident_kib: [usize; 4],
    server_entities: [usize; 4],
}

impl Report for Outcome {
    fn passed(&self) -> bool {
        self.flat && self.converged
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} minutes with {} joins. The peak of each quarter:",
            self.minutes, self.joins
        )?;
        writeln!(
            f,
            "Resident KiB     {:?}\nServer entities  {:?}",
            self.resident_kib, self.server_entities
        )?;
        let verdict = if self.flat { "flat" } else { "not flat" };
        write!(
            f,
            "Memory is {verdict}: {:+.1}% from the second quarter to the last.",
            self.growth_percent
        )?;
        if self.converged {
            Ok(())
        } else {
            write!(
                f,
                "\nA client ended unlike the server, or was corrected without a cause."
            )
        }
    }
}

pub fn run<S: Sample>(options: &Options, rules: &S, console: &Console) -> Result<Outcome, Failure> {
    let length = Duration::from_mins(options.minutes.into());
    let soak = machine::simulation(rules.clone(), machine::endless(S::DEMO_MAP), |_, _| {}).soak(
        options.seed,
        length,
        |played| {
            console.progress(played.as_secs() / 60, options.minutes.into(), "minutes");
        },
    );
    for finding in &soak.outcome.failures {
        console.say(format_args!("{}", finding.what));
    }
    let (Some(resident_kib), Some(growth)) = (soak.resident_kib, soak.growth()) else {
        return Err(Failure::Unmeasured("this system does not tell memory use"));
    };
    Ok(Outcome {
        flat: soak.is_flat(),
        converged: soak.outcome.is_clean(),
        minutes: options.minutes,
        joins: soak.outcome.joins,
        growth_percent: rounded(growth * 100.0),
        resident_kib,
        server_entities: soak.server_entities,
    })
}
