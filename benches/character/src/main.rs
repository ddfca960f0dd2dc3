//! Times a character's move in Gasworks and in rapier, on the same level and with the same input.
//!
//! ```sh
//! cargo run --release --manifest-path benches/character/Cargo.toml -- [LEVEL.glb]
//! ```

mod ours;
mod paths;
mod rival;
mod workload;

use std::error::Error;

use cpu_time::ThreadTime;
use gasworks::Vector;

use workload::{TICKS, Workload};

/// The contenders take turns, and the quickest round of each counts.
const ROUNDS: usize = 7;

/// A character controller in a level.
trait Contender {
    fn place(&mut self, centre: Vector);

    /// Moves through one tick, and gives the new centre.
    fn step(&mut self, input: workload::Input) -> Vector;

    fn is_grounded(&self) -> bool;
}

/// The distance and the time on the ground show whether both have done the same work.
#[derive(Clone, Copy)]
struct Round {
    nanoseconds: f64,
    speed: f64,
    grounded: f64,
}

fn play(contender: &mut dyn Contender, workload: &Workload) -> Round {
    let (clock, mut length, mut grounded) = (ThreadTime::now(), 0.0, 0_u32);
    for walk in &workload.walks {
        let mut centre = walk.start;
        contender.place(centre);
        for &input in &walk.inputs {
            let before = std::mem::replace(&mut centre, contender.step(input));
            length += f64::from((centre - before).flattened().length());
            grounded += u32::from(contender.is_grounded());
        }
    }
    let moves = (workload.walks.len() * TICKS) as f64;
    Round {
        nanoseconds: clock.elapsed().as_nanos() as f64 / moves,
        speed: length / moves * f64::from(gasworks::World::TICK_RATE),
        grounded: f64::from(grounded) / moves,
    }
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let glb = match std::env::args_os().nth(1) {
        Some(path) => std::fs::read(path)?,
        None => workload::generated_level(),
    };
    let workload = Workload::new(&glb)?;
    let (mut ours, mut rival) = (
        ours::Gasworks::new(&glb)?,
        rival::Rapier::new(&workload.triangles)?,
    );
    let rounds: Vec<_> = (0..ROUNDS)
        .map(|_| [play(&mut ours, &workload), play(&mut rival, &workload)])
        .collect();
    let quickest = |side: usize| {
        let own = rounds.iter().map(|round| round[side]);
        own.min_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds))
            .expect("there are rounds")
    };
    println!(
        "{} triangles, {} moves a round",
        workload.triangles.len(),
        workload.walks.len() * TICKS
    );
    for (side, name) in ["Gasworks", "rapier"].into_iter().enumerate() {
        let Round {
            nanoseconds,
            speed,
            grounded,
        } = quickest(side);
        println!(
            "{name:<9}{nanoseconds:>7.0} ns a move, {speed:.2} units a second, {:.0}% on the ground",
            100.0 * grounded
        );
    }
    println!(
        "ratio    {:>7.2}",
        quickest(0).nanoseconds / quickest(1).nanoseconds
    );
    paths::report(&workload)
}
