//! What `simulate`, `compare`, `solve` and `weights` share: changed values, grids of them, and many runs.

mod grid;
mod revision;
mod setting;
mod tally;
mod workers;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use gasworks::{ContentBuilder, Natives};

pub(crate) use grid::{Case, Grid, Label};
pub(crate) use revision::revised;
pub(crate) use setting::{Axis, Setting, SettingValue};
pub(crate) use tally::{MeasureTally, Tallies};
pub(crate) use workers::Workers;

use crate::diagnostic::Diagnostic;
use crate::project::{Loading, Project, Staging};
use crate::seconds::within;
use crate::simulation::{Detail, RunOptions};

/// The mistakes that end a study.
pub(crate) type Problems = BTreeSet<Diagnostic>;

#[derive(clap::Args)]
pub(crate) struct StudyOptions {
    /// Change a value of the content or the scenario, as in effects.Burn.duration=4 or level=10
    #[arg(long, value_name = "PATH=VALUE", value_parser = Setting::parse)]
    pub set: Vec<Setting>,
    /// Run for each value of PATH=2..6:1, PATH=a,b,c or PATH=tables.NAME. Repeat it for a grid
    #[arg(long, value_name = "PATH=VALUES", value_parser = Axis::parse)]
    pub sweep: Vec<Axis>,
    /// Run with this many seeds, and give the mean with its 95% confidence interval
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub runs: Option<u32>,
    /// Use this seed in place of the scenario's
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Run only the variants with this name
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// Attributes to show or measure [default: the scenario's measures, or else those that change]
    #[arg(long, value_name = "ACTOR.ATTRIBUTE")]
    pub show: Vec<String>,
    /// Use this many threads. It changes no result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Give up on a run that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = within(0.001, 86_400.0))]
    pub time_limit: f64,
    /// Print results and problems as JSON
    #[arg(long)]
    pub json: bool,
}

impl StudyOptions {
    /// For the commands that need more than one to tell anything.
    pub const USUAL_RUNS: u32 = 100;

    /// The options of a scenario's run with this number, from 0.
    pub fn run(&self, staging: Staging, number: u32) -> RunOptions<'static> {
        RunOptions {
            seed: self
                .seed
                .unwrap_or(staging.scenario.seed)
                .wrapping_add(number.into()),
            explain: &[],
            detail: Detail::Figures,
            time_limit: Duration::from_secs_f64(self.time_limit),
            link: None,
            reload_interval: None,
        }
    }
}

/// Loads a project whose values can be changed.
pub(crate) fn load(paths: &[PathBuf], natives: &Natives, loading: Loading) -> Project {
    let loading = Loading {
        keeps_builders: true,
        ..loading
    };
    Project::load_with(paths, natives, ContentBuilder::build, loading)
}

/// The grid of a project's scenarios, unless it has mistakes. Those, and its warnings, go to `problems`.
pub(crate) fn grid_of<'a>(
    project: &'a Project,
    path: &std::path::Path,
    options: &'a StudyOptions,
    problems: &mut Problems,
) -> Result<Grid<'a>, Problems> {
    let (stagings, found) = project.to_play(options.variant.as_deref(), path);
    if crate::report::has_errors(&found) {
        return Err(found);
    }
    problems.extend(found);
    Grid::new(stagings, options)
}
