//! `gasworks solve`.

use std::path::PathBuf;

use gasworks::Natives;
use serde::Serialize;

use crate::Status;
use crate::console::{Console, printable};
use crate::project::Loading;
use crate::report::conclude_with;
use crate::statistics::{Spread, rounded};
use crate::study::{self, Grid, Label, Problems, Setting, SettingValue, StudyOptions, Workers};

pub(crate) const EXAMPLES: &str = "\
Examples:
  gasworks solve balance/ --vary tables.Weapons.Sword.Damage=1..200 --goal time_to_kill=20
  gasworks solve balance/ --vary level=1..30 --whole --goal wins=0.9 --sweep class=tables.Classes

Exit status: 0 if a value is found, 1 if none in the range reaches the goal, 2 for bad input.";

/// The range is first tried in this many parts, since a measure need not only rise or fall.
const PARTS: u32 = 8;
/// A part is halved this often at most.
const HALVINGS: u32 = 16;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Content and scenario files, and folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The value to find, and the range to look in
    #[arg(long, value_name = "PATH=LOW..HIGH", value_parser = Unknown::parse)]
    vary: Unknown,
    /// A measure of the scenario, and the mean that it should have
    #[arg(long, value_name = "MEASURE=NUMBER", value_parser = Goal::parse)]
    goal: Goal,
    /// Try whole numbers only, as for a level
    #[arg(long)]
    whole: bool,
    /// How near the mean must come [default: 1% of the goal, or the confidence interval if that is wider]
    #[arg(long, value_name = "NUMBER", value_parser = tolerance)]
    within: Option<f64>,
    #[command(flatten)]
    study: StudyOptions,
}

#[derive(Clone)]
struct Unknown {
    path: String,
    range: [f64; 2],
}

#[derive(Clone)]
struct Goal {
    measure: String,
    mean: f64,
}

fn finite(text: &str) -> Option<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|it: &f64| it.abs() <= f32::MAX.into())
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    finite(text)
        .filter(|&it| it >= 0.0)
        .ok_or("expected a number from 0")
}

impl Unknown {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let read = || {
            let (path, range) = text.split_once('=')?;
            let (low, high) = range.split_once("..")?;
            let range = Some([finite(low)?, finite(high)?]).filter(|[low, high]| low < high)?;
            Some(Self {
                path: path.trim().replace('"', ""),
                range,
            })
        };
        read().ok_or("expected a path and a rising range, as in `effects.Burn.duration=1..10`")
    }
}

impl Goal {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let read = || {
            let (measure, mean) = text.rsplit_once('=')?;
            let mean = finite(mean.strip_suffix('s').unwrap_or(mean))?;
            Some(Self {
                measure: measure.trim().into(),
                mean,
            })
        };
        read().ok_or("expected a measure and a number, as in `time_to_kill=20`")
    }
}

/// What the measure comes to with one value.
#[derive(Clone, Copy, Serialize)]
struct Trial {
    value: f64,
    measure: Spread,
    /// How far the mean is above the goal. What mostly never happens takes for ever.
    #[serde(skip)]
    excess: f64,
}

#[derive(Serialize)]
struct Solution {
    #[serde(flatten)]
    label: Label,
    /// `None` if no value in the range reaches the goal.
    value: Option<f64>,
    nearest: Trial,
    /// In order of value.
    trials: Vec<Trial>,
}

#[derive(Serialize)]
struct Results<'a> {
    solutions: &'a [Solution],
}

pub(crate) fn run(options: &Options, natives: &Natives, console: &mut Console) -> Status {
    let project = study::load(&options.paths, natives, Loading::default());
    let (mut problems, mut solutions) = (Problems::new(), Vec::new());
    let outcome = study::grid_of(&project, &options.paths[0], &options.study, &mut problems)
        .and_then(|grid| {
            for index in 0..grid.len() {
                let workers = Workers::new(&options.study, None, console)?;
                let solution = Search {
                    options,
                    grid: &grid,
                    index,
                    workers,
                    trials: Vec::new(),
                }
                .solve()?;
                if !options.study.json {
                    console.print(printable(&solution.label.in_words()));
                    console.print(printable(&format!("  {}", solution.in_words(options))));
                }
                solutions.push(solution);
            }
            Ok(())
        });
    problems.extend(outcome.err().into_iter().flatten());
    let json = options.study.json.then_some(Results {
        solutions: &solutions,
    });
    conclude_with(
        solutions.iter().all(|it| it.value.is_some()),
        &problems,
        json,
        console,
    )
}

struct Search<'a> {
    options: &'a Options,
    grid: &'a Grid<'a>,
    index: usize,
    workers: Workers,
    trials: Vec<Trial>,
}

impl Search<'_> {
    fn solve(mut self) -> Result<Solution, Problems> {
        let [low, high] = self.options.vary.range;
        let [low, high] = if self.options.whole {
            [low.ceil(), high.floor().max(low.ceil())]
        } else {
            [low, high]
        };
        let part = (high - low) / f64::from(PARTS);
        let inner = (1..PARTS).map(|index| self.round(low + part * f64::from(index), part));
        let mut values: Vec<_> = [low].into_iter().chain(inner).chain([high]).collect();
        values.dedup();
        let first = values
            .into_iter()
            .map(|it| self.attempt(it))
            .collect::<Result<Vec<_>, _>>()?;
        for &[below, above] in first.array_windows() {
            if (below.excess > 0.0) != (above.excess > 0.0) {
                self.narrow(below, above)?;
                if self.trials.iter().any(|it| self.is_near(it)) {
                    break;
                }
            }
        }
        self.trials.sort_by(|a, b| a.value.total_cmp(&b.value));
        let distance = |it: &Trial| (!self.is_near(it), it.excess.abs());
        let nearer = |best: Trial, next: &Trial| {
            if distance(next) < distance(&best) {
                *next
            } else {
                best
            }
        };
        let nearest = self.trials.iter().fold(first[0], nearer);
        Ok(Solution {
            label: self.grid.label(self.index),
            value: self.is_near(&nearest).then_some(nearest.value),
            nearest,
            trials: self.trials,
        })
    }

    /// Bisects between two values on either side of the goal.
    fn narrow(&mut self, mut low: Trial, mut high: Trial) -> Result<(), Problems> {
        for _ in 0..HALVINGS {
            let value = self.round((low.value + high.value) / 2.0, high.value - low.value);
            let is_done = [low, high]
                .iter()
                .any(|it| it.excess.abs() <= self.tolerance(it) / 10.0);
            if is_done || value <= low.value || value >= high.value {
                break;
            }
            match self.attempt(value)? {
                middle if (middle.excess > 0.0) == (low.excess > 0.0) => low = middle,
                middle => high = middle,
            }
        }
        Ok(())
    }

    /// With no more digits than a step of `width` needs, since somebody will type it.
    fn round(&self, value: f64, width: f64) -> f64 {
        let decimals = if self.options.whole {
            0
        } else {
            (4.0 / width).log10().ceil().clamp(0.0, 30.0) as usize
        };
        format!("{value:.decimals$}").parse().unwrap_or(value)
    }

    fn tolerance(&self, trial: &Trial) -> f64 {
        let usual =
            || (self.options.goal.mean.abs() / 100.0).max(trial.measure.margin().unwrap_or(0.0));
        self.options.within.unwrap_or_else(usual)
    }

    fn is_near(&self, trial: &Trial) -> bool {
        trial.excess.abs() <= self.tolerance(trial)
    }

    /// Every value gets the same seeds, so that luck does not hide which way the measure goes.
    fn attempt(&mut self, value: f64) -> Result<Trial, Problems> {
        let Options {
            vary, goal, study, ..
        } = self.options;
        let setting = Setting {
            path: vary.path.clone(),
            value: SettingValue::number(value),
        };
        let case = self
            .grid
            .case_of(self.grid.staging(self.index), self.index, &[setting])?;
        let (place, mut measure) = (case.measure(&goal.measure)?, Spread::default());
        let runs = study.runs.unwrap_or(StudyOptions::USUAL_RUNS) as usize;
        let play = |run| Ok(case.run(study.run(case.staging(), run as u32))?.figures[place].value);
        self.workers.in_order(runs, play, |_, figure| {
            figure.into_iter().for_each(|it| measure.add(it));
            Ok::<_, Problems>(())
        })?;
        let excess = if 2 * measure.count > runs {
            measure.mean - goal.mean
        } else {
            f64::INFINITY
        };
        self.trials.push(Trial {
            value,
            measure,
            excess,
        });
        Ok(Trial {
            value,
            measure,
            excess,
        })
    }
}

impl Solution {
    fn in_words(
        &self,
        Options {
            vary, goal, study, ..
        }: &Options,
    ) -> String {
        let (Goal { measure, mean }, runs) = (
            goal,
            study.runs.unwrap_or(StudyOptions::USUAL_RUNS) as usize,
        );
        let result = |it: &Trial| match it.measure.count {
            0 => format!("{} gives no value", it.value),
            count if count < runs => format!(
                "{} gives {} in {count} of {runs} runs",
                it.value,
                it.measure.with_margin()
            ),
            _ => format!("{} gives {}", it.value, it.measure.with_margin()),
        };
        if self.value.is_some() {
            return format!("{} = {} for {measure}", vary.path, result(&self.nearest));
        }
        let jump = self
            .trials
            .array_windows()
            .find(|[a, b]| (a.excess > 0.0) != (b.excess > 0.0));
        let why = match jump {
            Some([below, above]) => format!(
                "It jumps over that: {}, and {}",
                result(below),
                result(above)
            ),
            None => format!("The nearest: {}", result(&self.nearest)),
        };
        let [low, high] = vary.range;
        format!(
            "No {} from {low} to {high} brings {measure} to {}. {why}",
            vary.path,
            rounded(*mean)
        )
    }
}
