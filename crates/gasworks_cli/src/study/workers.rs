//! Runs on all cores, whose results are taken in order, so that the number of threads changes nothing.

use indicatif::ProgressBar;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Problems, StudyOptions};
use crate::console::Console;
use crate::diagnostic::Diagnostic;

/// How many cases each thread prepares at once. Each may have content of its own.
const CASES_AT_ONCE: usize = 16;

pub(crate) struct Workers {
    pool: ThreadPool,
    bar: ProgressBar,
    /// How many results may wait to be taken, which bounds the memory.
    batch: usize,
}

impl Workers {
    /// `runs` is how many there will be in all, if that is known.
    pub fn new(
        options: &StudyOptions,
        runs: Option<u64>,
        console: &Console,
    ) -> Result<Self, Problems> {
        let pool = ThreadPoolBuilder::new()
            .num_threads(options.threads.map_or(0, usize::from))
            // As much as the main thread has, on which content is known to run.
            .stack_size(8 << 20)
            .build();
        let pool = pool.map_err(|error| {
            [Diagnostic::of_command_line(format!(
                "cannot start a thread: {error}"
            ))]
        })?;
        let bar = match runs {
            Some(runs) => console.progress(runs, "{bar:40} {pos}/{len} runs, {eta} left"),
            None => console.progress(0, "{spinner} {pos} runs, {elapsed}"),
        };
        let batch = 128 * pool.current_num_threads();
        Ok(Self { pool, bar, batch })
    }

    /// For results that are large, such as whole timelines.
    pub fn with_small_batches(self) -> Self {
        let batch = 2 * self.pool.current_num_threads();
        Self { batch, ..self }
    }

    /// Does `work` for each number below `count`, and hands the results to `take`.
    pub fn in_order<T: Send, E: Send>(
        &self,
        count: usize,
        work: impl Fn(usize) -> Result<T, E> + Sync,
        mut take: impl FnMut(usize, T) -> Result<(), E>,
    ) -> Result<(), E> {
        // Batches start small, so that runs which each end at a limit are not all waited for.
        let (mut start, mut size) = (0, 1);
        while start < count {
            let numbers = start..count.min(start + size);
            let results: Vec<_> = self
                .pool
                .install(|| numbers.clone().into_par_iter().map(&work).collect());
            self.bar.inc(numbers.len() as u64);
            (start, size) = (numbers.end, self.batch.min(8 * size));
            for (number, result) in numbers.zip(results) {
                take(number, result?)?;
            }
        }
        Ok(())
    }

    /// Makes each case, plays it `runs` times, and folds the results into what `begin` gives for it.
    pub fn fold<C: Send + Sync, T: Send, R>(
        &self,
        (cases, runs): (usize, u32),
        make: impl Fn(usize) -> Result<C, Problems> + Sync,
        play: impl Fn(&C, u32) -> Result<T, Problems> + Sync,
        begin: impl Fn(&C) -> R,
        take: impl Fn(&mut R, &C, u32, T),
    ) -> Result<Vec<R>, Problems> {
        let (mut results, runs) = (Vec::new(), runs as usize);
        let at_once = CASES_AT_ONCE * self.pool.current_num_threads();
        for first in (0..cases).step_by(at_once) {
            let numbers = first..cases.min(first + at_once);
            let made: Vec<_> = self
                .pool
                .install(|| numbers.into_par_iter().map(&make).collect());
            let made = made.into_iter().collect::<Result<Vec<_>, _>>()?;
            results.extend(made.iter().map(&begin));
            self.in_order(
                made.len() * runs,
                |job| play(&made[job / runs], (job % runs) as u32),
                |job, played| {
                    take(
                        &mut results[first + job / runs],
                        &made[job / runs],
                        (job % runs) as u32,
                        played,
                    );
                    Ok(())
                },
            )?;
        }
        Ok(results)
    }
}
