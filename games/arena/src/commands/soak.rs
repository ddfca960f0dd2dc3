//! `arena soak`: a long match on a virtual clock, with players coming and going, while memory is watched.

use std::fmt;
use std::time::Duration;

use bevy_gasworks::testing::{ClientHandle, Harness};
use clap::{Args, value_parser};
use fastrand::Rng;
use serde::Serialize;

use super::console::Report;
use super::figures::rounded;
use super::{Console, Failure, machine, options};
use crate::game::{Bot, Rules};
use crate::online;

const CLIENTS: usize = 4;

/// This often a minute, one player leaves and another joins.
const SWAPS_PER_MINUTE: u32 = 6;

/// The most that the last quarter's peak may be above the second's. The first is for warming up.
const MOST_GROWTH: f64 = 0.05;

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
    joins: usize,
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
            write!(f, "\nA client ended unlike the server.")
        }
    }
}

pub fn run(options: &Options, rules: &Rules, console: &Console) -> Result<Outcome, Failure> {
    let mut crowd = Crowd::new(rules.clone(), options.seed)?;
    let (mut resident_kib, mut server_entities) = ([0; 4], [0; 4]);
    let swaps = options.minutes * SWAPS_PER_MINUTE;
    for swap in 0..swaps {
        crowd
            .harness
            .run_for(Duration::from_secs(60) / SWAPS_PER_MINUTE);
        let quarter = (swap * 4 / swaps) as usize;
        let memory = memory_stats::memory_stats()
            .ok_or(Failure::Unmeasured("this system does not tell memory use"))?;
        resident_kib[quarter] = resident_kib[quarter].max(memory.physical_mem / 1024);
        server_entities[quarter] =
            server_entities[quarter].max(machine::count::<()>(crowd.harness.server()));
        crowd.swap();
        console.progress(
            ((swap + 1) / SWAPS_PER_MINUTE).into(),
            options.minutes.into(),
            "minutes",
        );
    }
    crowd.harness.settle();
    let growth = resident_kib[3] as f64 / resident_kib[1] as f64 - 1.0;
    Ok(Outcome {
        flat: growth <= MOST_GROWTH,
        converged: crowd.harness.divergences().is_empty(),
        minutes: options.minutes,
        joins: crowd.joins,
        growth_percent: rounded(growth * 100.0),
        resident_kib,
        server_entities,
    })
}

struct Crowd {
    harness: Harness,
    random: Rng,
    joins: usize,
}

impl Crowd {
    fn new(rules: Rules, seed: u64) -> Result<Self, Failure> {
        let harness = machine::endless_harness(rules, seed, |_| {})?;
        let mut crowd = Self {
            harness,
            random: Rng::with_seed(seed),
            joins: 0,
        };
        (0..CLIENTS).for_each(|_| crowd.join());
        Ok(crowd)
    }

    fn join(&mut self) {
        let client = self.harness.join(
            online::join_as(&machine::bot_name(self.joins)),
            options::faults(150, 5.0),
        );
        self.harness
            .client(client)
            .insert_resource(Bot::new(self.random.u64(..)));
        self.joins += 1;
    }

    /// The first client never leaves, so that a client's leak shows as well as the server's.
    fn swap(&mut self) {
        let leaver: ClientHandle = self.harness.clients()[self.random.usize(1..CLIENTS)];
        self.harness.leave(leaver);
        self.join();
    }
}
