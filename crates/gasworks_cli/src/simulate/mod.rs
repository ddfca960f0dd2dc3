//! `gasworks simulate`.

mod page;
mod plot;
mod runs;
mod sheet;
mod summary;
mod sweep;
mod timeline;

use std::path::{Path, PathBuf};
use std::time::Duration;

use gasworks::{AttributeId, ContentBuilder, Natives, Span};
use serde::Serialize;

use crate::Status;
use crate::console::{Console, counted};
use crate::diagnostic::Diagnostic;
use crate::output;
use crate::project::{Loading, Project, Staging};
use crate::report::{conclude, has_errors};
use crate::scenario::Role;
use crate::seconds::within;
use crate::simulation::{self, Detail, LinkConditions, RunOptions};
use crate::study::{self, Problems, Setting, StudyOptions, Workers};
use summary::Summary;
use timeline::RunReport;

pub(crate) const EXAMPLES: &str = "\
Examples:
  gasworks simulate potion.toml --explain hero.Health
  gasworks simulate content/ scenarios/ --quiet
  gasworks simulate duel.toml --plot duel.svg --csv duel.csv
  gasworks simulate duel.toml --runs 1000 --show troll.Health
  gasworks simulate duel.toml --rtt 150 --loss 5
  gasworks simulate duel.toml --set effects.Burn.duration=4
  gasworks simulate balance/ --sweep level=1..30 --sweep weapon=tables.Weapons --runs 100 --report out.html

Exit status: 0 if every expectation holds, 1 if one fails or a client goes wrong, 2 for bad input.";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Files, and folders of `.toml` files. Those without a [scenario] are content for the rest
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show why an attribute has its value, whenever that changes
    #[arg(long, value_name = "ACTOR.ATTRIBUTE", conflicts_with_all = ["runs", "sweep", "report"])]
    explain: Vec<String>,
    /// Show the timelines even when there are several scenario files
    #[arg(long, conflicts_with_all = ["quiet", "runs", "sweep", "report"])]
    timeline: bool,
    /// Show only failures and the totals
    #[arg(long, short, conflicts_with = "explain")]
    quiet: bool,
    /// Draw attributes over time, with effects as bands
    #[arg(long, value_name = "FILE.svg", conflicts_with_all = ["sweep", "report"])]
    plot: Option<PathBuf>,
    /// Write attributes and effects over time as a table, or with --sweep a row for each cell
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<PathBuf>,
    /// Write one self-contained page, with heat maps, lines, distributions and a fight
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The cell whose timeline the report shows, by its swept values [default: the first]
    #[arg(long, value_name = "PATH=VALUE", value_delimiter = ',', requires = "report", value_parser = Setting::parse)]
    fight: Vec<Setting>,
    /// Give each actor a predicting client, with this round trip to the server
    #[arg(long, value_name = "MS", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u16).range(..=1500))]
    rtt: Option<u16>,
    /// Lose this share of the datagrams in each direction
    #[arg(
        long,
        value_name = "PERCENT",
        requires = "rtt",
        allow_negative_numbers = true
    )]
    #[arg(value_parser = percent)]
    loss: Option<f64>,
    /// Save the world this often, and go on from what is loaded
    #[arg(long, value_name = "SECONDS", conflicts_with = "rtt", value_parser = within(0.001, 86_400.0))]
    reload_every: Option<f64>,
    #[command(flatten)]
    study: StudyOptions,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ScenarioReport<'a> {
    Once(Box<RunReport<'a>>),
    Repeated(serde_json::Value),
}

/// The runs of one command, and what is kept of them.
struct Session<'a> {
    options: &'a Options,
    with_timeline: bool,
    totals: Totals,
    /// For `--json`.
    reports: Vec<ScenarioReport<'a>>,
    /// For `--plot` and `--csv`.
    summaries: Vec<Summary<'a>>,
}

type Render = fn(&[Summary]) -> Result<Vec<u8>, String>;

pub(crate) fn run(options: &Options, natives: &Natives, console: &mut Console) -> Status {
    let study = &options.study;
    if !study.sweep.is_empty() || options.report.is_some() {
        return sweep::run(options, natives, console);
    }
    let loading = Loading {
        keeps_builders: !study.set.is_empty(),
        ..Loading::default()
    };
    let project = Project::load_with(&options.paths, natives, ContentBuilder::build, loading);
    let (mut stagings, mut problems) = project.to_play(study.variant.as_deref(), &options.paths[0]);
    let mut revisions = Vec::new();
    for staging in stagings.extract_if(.., |_| !study.set.is_empty()) {
        match study::revised(staging, &study.set) {
            Ok(suite) => revisions.push(suite),
            Err(mistakes) => problems.extend(mistakes),
        }
    }
    stagings.extend(revisions.iter().map(|suite| Staging {
        suite,
        scenario: &suite.scenarios[0],
    }));
    let wants_timeline =
        options.timeline || project.suites.len() == 1 || !options.explain.is_empty();
    let mut session = Session {
        options,
        with_timeline: wants_timeline && !options.quiet,
        totals: Totals::default(),
        reports: Vec::new(),
        summaries: Vec::new(),
    };
    for staging in stagings {
        problems.extend(session.play(staging, console).err().into_iter().flatten());
    }
    if let (Some(path), Some(table)) = (&options.plot, &options.csv)
        && output::is_same_file(path, table)
    {
        let why = "the plot and the table need a file each";
        problems.extend([Diagnostic::about(path.display(), why)]);
    }
    if !has_errors(&problems) {
        let exports = options
            .exports()
            .map(|(path, render)| export(path, render, &session.summaries, &project));
        problems.extend(exports.filter_map(Result::err));
    }
    let all_passed = session.totals.failed == 0 && session.totals.network_failures == 0;
    let json = options.study.json.then_some(&session.reports[..]);
    let status = conclude(all_passed, &problems, json, console);
    if !options.study.json {
        session.totals.print(console);
    }
    status
}

/// Reads `5` or `5%`. A link that loses everything would test nothing, and a short run would pass.
fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number
        .filter(|it| (0.0..100.0).contains(it))
        .ok_or("expected a percentage from 0 to under 100")
}

impl Options {
    fn link(&self) -> Option<LinkConditions> {
        Some(LinkConditions {
            round_trip: Duration::from_millis(self.rtt?.into()),
            loss: self.loss.unwrap_or(0.0) / 100.0,
        })
    }

    /// The options of a scenario's run with this number, from 0.
    fn run(&self, staging: Staging, number: u32) -> RunOptions<'static> {
        RunOptions {
            link: self.link(),
            reload_interval: self.reload_every.map(Span::from_secs),
            ..self.study.run(staging, number)
        }
    }

    fn exports(&self) -> impl Iterator<Item = (&Path, Render)> {
        let wanted = [
            (&self.plot, plot::draw as Render),
            (&self.csv, sheet::write),
        ];
        wanted
            .into_iter()
            .filter_map(|(path, render)| Some((path.as_deref()?, render)))
    }
}

impl<'a> Session<'a> {
    fn play(&mut self, staging: Staging<'a>, console: &mut Console) -> Result<(), Problems> {
        let (options, file) = (self.options, &staging.suite.file);
        let exports = options.exports().next().is_some();
        let study = &options.study;
        let shows_attributes = !study.show.is_empty() || staging.scenario.measures.is_empty();
        let detail = match study.runs {
            _ if exports => Detail::Trace,
            Some(_) if shows_attributes => Detail::Trace,
            Some(_) => Detail::Figures,
            None => Detail::Timeline,
        };
        let run_options = RunOptions {
            explain: &attributes(staging, "--explain", &options.explain).map_err(|it| [it])?,
            detail,
            ..options.run(staging, 0)
        };
        let shown = attributes(staging, "--show", &study.show).map_err(|it| [it])?;
        let mut summary = Summary::new(staging, shown, exports);
        let played = match study.runs {
            Some(runs) => {
                let mut workers = Workers::new(study, Some(runs.into()), console)?;
                if detail == Detail::Trace || staging.scenario.counts_events() {
                    workers = workers.with_small_batches();
                }
                summary.repeat(runs, run_options, &workers).map(|()| None)
            }
            None => simulation::run(staging, run_options).and_then(|transcript| {
                summary.add(&transcript, run_options.seed)?;
                Ok(Some(RunReport::new(staging, transcript)))
            }),
        };
        match played.map_err(|mistake| [mistake.in_file(file)])? {
            Some(played) if options.study.json => {
                self.reports.push(ScenarioReport::Once(Box::new(played)))
            }
            None if options.study.json => self
                .reports
                .push(ScenarioReport::Repeated(summary.to_json())),
            _ if options.quiet && summary.passed() => {}
            Some(played) => played.print(self.with_timeline, console),
            None => summary.print(console),
        }
        self.totals.add(&summary);
        self.summaries.extend(exports.then_some(summary));
        Ok(())
    }
}

fn attributes(
    staging: Staging,
    option: &str,
    paths: &[String],
) -> Result<Vec<(Role, AttributeId)>, Diagnostic> {
    let find = |path: &String| {
        staging
            .scenario
            .attribute(&staging.suite.content, path)
            .map_err(|why| {
                Diagnostic::about(&staging.suite.file.name, format!("{option} {path}: {why}"))
            })
    };
    paths.iter().map(find).collect()
}

fn export(
    path: &Path,
    render: Render,
    summaries: &[Summary],
    project: &Project,
) -> Result<(), Diagnostic> {
    let bytes = render(summaries).map_err(|why| Diagnostic::about(path.display(), why))?;
    output::write(path, &bytes, &project.sources)
}

fn mark(passed: bool) -> &'static str {
    if passed { "  ok" } else { "FAIL" }
}

#[derive(Default)]
struct Totals {
    scenarios: usize,
    expectations: usize,
    failed: usize,
    faults: usize,
    network_failures: usize,
}

impl Totals {
    fn add(&mut self, summary: &Summary) {
        self.scenarios += 1;
        self.expectations += summary.expectations.len();
        self.failed += summary
            .expectations
            .iter()
            .filter(|tally| tally.held < summary.runs)
            .count();
        self.faults += summary.faults;
        self.network_failures += summary.network.as_ref().map_or(0, |it| it.failures.len());
    }

    fn print(&self, console: &mut Console) {
        let faults = if self.faults > 0 {
            format!(", {} reported", counted(self.faults, "fault"))
        } else {
            String::new()
        };
        let network = if self.network_failures > 0 {
            format!(
                ", and {} on clients",
                counted(self.network_failures, "failure")
            )
        } else {
            String::new()
        };
        if self.scenarios > 0 {
            let (scenarios, expectations) = (
                counted(self.scenarios, "scenario"),
                counted(self.expectations, "expectation"),
            );
            console.print(format!(
                "{scenarios}, {expectations}: {} failed{faults}{network}",
                self.failed
            ));
        }
    }
}
