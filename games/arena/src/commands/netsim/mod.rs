//! `arena netsim`: many matches on a virtual clock, each over its own seeded bad network.

mod cues;
mod storm;

use std::any::Any;
use std::fmt;
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use bevy::prelude::*;
use clap::{Parser, value_parser};
use serde::Serialize;

use super::console::Report;
use super::{Console, options};
use crate::game::Rules;

/// The flags of `arena netsim`.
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
    /// How many matches to play at once. By default, one for each core.
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
}

/// What went wrong in some matches, and how much happened in them.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Outcome {
    /// Matches played.
    pub seeds: u64,
    /// Matches in which a client ended unlike the server, or a replay came out otherwise.
    pub diverged: u64,
    /// One-shot cues that a client played more often than they happened.
    pub duplicate_cues: u64,
    /// Looping cues that ended up on at a client and off at the server, or the reverse.
    pub stuck_cues: u64,
    /// Matches that panicked.
    pub panics: u64,
    /// Cues that clients' handlers got.
    pub cues: u64,
    /// Deaths of players.
    pub deaths: u64,
    /// Clients started.
    pub joins: u64,
    /// Clients that left during a match.
    pub leaves: u64,
    /// What went wrong, by seed.
    pub failures: Vec<Finding>,
}

/// One thing that went wrong.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The match that shows it.
    pub seed: u64,
    /// What it is.
    pub what: String,
}

impl Outcome {
    fn add(&mut self, other: Self) {
        self.seeds += other.seeds;
        self.diverged += other.diverged;
        self.duplicate_cues += other.duplicate_cues;
        self.stuck_cues += other.stuck_cues;
        self.panics += other.panics;
        self.cues += other.cues;
        self.deaths += other.deaths;
        self.joins += other.joins;
        self.leaves += other.leaves;
        self.failures.extend(other.failures);
    }

    fn of_panic(seed: u64, panic: &(dyn Any + Send)) -> Self {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        let what = format!("panicked: {}", text.unwrap_or("without a message"));
        Self {
            seeds: 1,
            panics: 1,
            failures: vec![Finding { seed, what }],
            ..default()
        }
    }
}

impl Report for Outcome {
    fn passed(&self) -> bool {
        self.failures.is_empty()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            seeds,
            diverged,
            duplicate_cues,
            stuck_cues,
            panics,
            cues,
            deaths,
            joins,
            leaves,
            ..
        } = self;
        writeln!(
            f,
            "{seeds} seeds, with {joins} joins, {leaves} leaves, {deaths} deaths and {cues} cues"
        )?;
        write!(
            f,
            "{diverged} diverged, {duplicate_cues} duplicate cues, {stuck_cues} stuck cues, {panics} panics"
        )?;
        if let Some(Finding { seed, .. }) = self.failures.first() {
            write!(
                f,
                "\nTo repeat the first failure, use --seeds 1 --first-seed {seed}"
            )?;
        }
        Ok(())
    }
}

/// Plays the matches. `extend` may change every app, the servers' too, before it starts.
pub fn run(
    options: &Options,
    rules: &Rules,
    console: &Console,
    extend: impl Fn(&mut App) + Send + Sync + 'static,
) -> Outcome {
    let (first, count) = (u64::from(options.first_seed), u64::from(options.seeds));
    let (seeds, extend): (_, storm::Extension) =
        (Mutex::new(first..first + count), Arc::new(extend));
    let next_seed = || seeds.lock().ok()?.next();
    let play = |seed| {
        let play = AssertUnwindSafe(|| storm::play(seed, options.seconds, rules, extend.clone()));
        panic::catch_unwind(play).unwrap_or_else(|panic| Outcome::of_panic(seed, &*panic))
    };
    let cores = || thread::available_parallelism().map_or(1, NonZero::get);
    let (mut total, (sender, outcomes)) = (Outcome::default(), mpsc::channel());
    thread::scope(|scope| {
        for sender in vec![
            sender;
            options
                .threads
                .map_or_else(cores, |threads| threads.get().into())
        ] {
            scope.spawn(move || {
                std::iter::from_fn(next_seed).try_for_each(|seed| sender.send(play(seed)).ok())
            });
        }
        for outcome in outcomes {
            outcome.failures.iter().for_each(|Finding { seed, what }| {
                console.say(format_args!("seed {seed}: {what}"))
            });
            total.add(outcome);
            console.progress(total.seeds, count, "seeds");
        }
    });
    total.failures.sort_by_key(|finding| finding.seed);
    total
}
