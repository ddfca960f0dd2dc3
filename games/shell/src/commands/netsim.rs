//! `netsim`: many matches on a virtual clock, each over its own seeded bad network.

use std::num::NonZero;
use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::testing::{Finding, Outcome};
use clap::{Parser, value_parser};

use super::console::Report;
use super::machine;
use super::{Console, Failure, options};
use crate::Sample;

/// The flags of `netsim`.
#[derive(Debug, Parser)]
pub struct Options {
    /// How many matches to play.
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..))]
    seeds: u32,
    /// The seed of the first match. The others count up from it.
    #[arg(long, value_name = "N", default_value_t = 0)]
    first_seed: u32,
    /// The game time of each match.
    #[arg(long, value_name = "S", default_value_t = 10.0, value_parser = options::seconds)]
    seconds: f64,
    /// The game mode, in place of Endless.
    #[arg(long)]
    mode: Option<String>,
    /// How many matches to play at once. By default, one for each core.
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
}

impl Report for Outcome {
    fn passed(&self) -> bool {
        self.is_clean()
    }
}

/// Plays the matches. `extend` may change every app, the servers' too, before it starts.
pub fn run(
    options: &Options,
    rules: &impl Sample,
    console: &Console,
    extend: impl Fn(&mut App) + Send + Sync + 'static,
) -> Result<Outcome, Failure> {
    let (own, url) = (
        rules.clone(),
        machine::url_of_mode(rules, options.mode.as_deref())?,
    );
    let simulation = machine::simulation(rules.clone(), url, move |app, seed| {
        own.prepare_storm(app, seed);
        extend(app);
    });
    let simulation = simulation
        .length(Duration::from_secs_f64(options.seconds))
        .threads(options.threads.map(NonZero::into));

    let (first, count) = (u64::from(options.first_seed), u64::from(options.seeds));
    let mut played = 0;
    let outcome = simulation.watch_storms(first..first + count, |outcome| {
        for Finding { seed, what, .. } in &outcome.failures {
            console.say(format_args!("seed {seed}: {what}"));
        }
        played += 1;
        console.progress(played, count, "seeds");
    });
    if let Some(Finding { seed, .. }) = outcome.failures.first() {
        console.say(format_args!(
            "To repeat the first failure, use --seeds 1 --first-seed {seed}"
        ));
    }
    Ok(outcome)
}
