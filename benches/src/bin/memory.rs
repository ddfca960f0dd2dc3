//! Counts bytes and allocations in `steady`, and prints them as JSON for `compare`.
//!
//! It is a program of its own because counting would slow the contenders that allocate.

use std::alloc::System;

use gasworks_benches::contender::Contender;
use gasworks_benches::report::Memory;
use gasworks_benches::scene::Scene;
use gasworks_benches::workload::{Trial, Workload};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Enough for every buff to expire and be renewed.
const ROUNDS: usize = 10;

fn main() -> serde_json::Result<()> {
    let memory = Memory {
        bytes: Contender::ALL.map(bytes_per_actor).into(),
        allocations_per_tick: Contender::ALL.map(allocations_per_tick).into(),
    };
    serde_json::to_writer(std::io::stdout(), &memory)
}

/// What an empty scene holds is left out.
fn bytes_per_actor(contender: Contender) -> f64 {
    let [empty, full] = [0, Scene::STANDARD.actors].map(|actors| {
        let region = Region::new(ALLOCATOR);
        let _trial = settled(
            contender,
            Scene {
                actors,
                ..Scene::STANDARD
            },
        );
        let change = region.change();
        change.bytes_allocated as f64 - change.bytes_deallocated as f64
    });
    (full - empty) / Scene::STANDARD.actors as f64
}

fn allocations_per_tick(contender: Contender) -> f64 {
    let mut trial = settled(contender, Scene::STANDARD);
    let region = Region::new(ALLOCATOR);
    (0..ROUNDS).for_each(|_| _ = trial.round());
    let change = region.change();
    (change.allocations + change.reallocations) as f64
        / (ROUNDS * Workload::Steady.round_length()) as f64
}

/// Every list has reached its full size.
fn settled(contender: Contender, scene: Scene) -> Trial {
    let mut trial = Trial::new(contender, Workload::Steady, scene);
    (0..3 * ROUNDS).for_each(|_| _ = trial.round());
    trial
}
