//! Times contenders against each other, and checks that they computed the same.

use std::time::Duration;

use crate::contender::Contender;
use crate::scene::Scene;
use crate::workload::{Trial, Workload};

/// Nanoseconds per tick or operation for each entrant: its best of `rounds`.
///
/// The entrants take turns, so that a busy spell on the machine falls on all of them. Each must end
/// with the same results as a plain loop with as many actors.
pub fn race<const N: usize>(
    workload: Workload,
    entrants: [(Contender, Scene); N],
    rounds: u32,
) -> Result<[f64; N], String> {
    let mut trials = entrants.map(|(contender, scene)| Trial::new(contender, workload, scene));
    let mut best = [Duration::MAX; N];
    for _ in 0..rounds {
        for (trial, best) in trials.iter_mut().zip(&mut best) {
            *best = trial.round().min(*best);
        }
    }
    for (trial, (contender, scene)) in trials.iter_mut().zip(entrants) {
        let mut reference = Trial::new(Contender::Floor, workload, scene);
        (0..rounds).for_each(|_| _ = reference.round());
        if let Some(difference) = trial.results().difference(&reference.results()) {
            return Err(format!(
                "{contender:?} is wrong in `{}`: {difference}",
                workload.name()
            ));
        }
    }
    Ok(best.map(|time| time.as_nanos() as f64 / workload.round_length() as f64))
}
