//! `gasworks compare`.

use std::path::{Path, PathBuf};

use gasworks::grammar::{FileKey, Key};
use gasworks::{MemoryBudget, Natives};
use serde::Serialize;

use crate::console::{Console, counted};
use crate::diagnostic::Diagnostic;
use crate::project::{Loading, Project, Staging};
use crate::report::{conclude_with, has_errors};
use crate::simulation::Figure;
use crate::statistics::{CONFIDENCE, Spread, rounded};
use crate::study::{self, Case, Grid, Label, Problems, StudyOptions, Workers};
use crate::{Status, files};

pub(crate) const EXAMPLES: &str = "\
Examples:
  gasworks compare old/ new/
  gasworks compare game/ hotfix.toml --sweep class=tables.Classes
  gasworks compare released.gwpack content/ scenarios/ --allow 5

Exit status: 0 if nothing moved by more than chance and --allow, 1 if something did, 2 for bad input.";

/// A difference this small beside its values comes of rounding.
const ROUNDING: f64 = 1e-9;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Content before the change: a folder, a file or a package
    old: PathBuf,
    /// Content after it, or a file with only a [patch], which is laid over OLD
    new: PathBuf,
    /// Scenarios to run on both [default: those in OLD and NEW]
    #[arg(value_name = "SCENARIO")]
    scenarios: Vec<PathBuf>,
    /// Exit with 0 unless something moved by more than this
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    allow: f64,
    #[command(flatten)]
    study: StudyOptions,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number
        .filter(|it| *it >= 0.0)
        .ok_or("expected a percentage from 0")
}

/// One measure of one case, on both versions.
#[derive(Serialize)]
struct Comparison {
    #[serde(flatten)]
    label: Label,
    measure: String,
    old: Spread,
    new: Spread,
    /// Seed by seed, which cancels the luck that both share.
    change: Spread,
}

#[derive(Default, Serialize)]
struct Results {
    compared: usize,
    /// The largest change first.
    moved: Vec<Comparison>,
}

pub(crate) fn run(options: &Options, natives: &Natives, console: &mut Console) -> Status {
    let ([old, new], mut problems) = (load(options, natives), Problems::new());
    let results = compare(&old, &new, options, &mut problems, console).unwrap_or_else(|mistakes| {
        problems.extend(mistakes);
        Results::default()
    });
    let is_allowed = results
        .moved
        .iter()
        .all(|it| it.percent().abs() <= options.allow);
    conclude_with(
        is_allowed,
        &problems,
        options.study.json.then_some(results),
        console,
    )
}

fn load(options: &Options, natives: &Natives) -> [Project; 2] {
    let patch = options
        .new
        .canonicalize()
        .ok()
        .filter(|_| is_patch(&options.new));
    let old_paths = [options.old.clone()];
    let new_paths: Vec<_> = patch
        .iter()
        .map(|_| &options.old)
        .chain([&options.new])
        .cloned()
        .collect();
    let side = |paths: &[PathBuf], scenarios_from: &[PathBuf], left_out: Option<&Path>| {
        study::load(
            paths,
            natives,
            Loading {
                scenarios_from,
                left_out,
                ..Loading::default()
            },
        )
    };
    let old = side(&old_paths, &options.scenarios, patch.as_deref());
    let new = side(&new_paths, &options.scenarios, None);
    // A package has no scenarios, so it plays the other's.
    let lacks_scenarios = |it: &Project| it.suites.is_empty() && !has_errors(&it.diagnostics);
    match (lacks_scenarios(&old), lacks_scenarios(&new)) {
        (true, false) => [side(&old_paths, &new_paths, patch.as_deref()), new],
        (false, true) => [old, side(&new_paths, &old_paths, None)],
        _ => [old, new],
    }
}

fn is_patch(path: &Path) -> bool {
    let found = files::read_all(&[path.into()], &mut MemoryBudget::default());
    let [Ok(file)] = &found.files[..] else {
        return false;
    };
    let (patch, format) = (FileKey::Patch.name(), FileKey::Format.name());
    let is_only_patch = |root: toml::de::DeTable| {
        root.contains_key(patch)
            && root
                .keys()
                .all(|key| [patch, format].contains(&&**key.get_ref()))
    };
    file.parse().is_ok_and(is_only_patch)
}

fn compare(
    old: &Project,
    new: &Project,
    options: &Options,
    problems: &mut Problems,
    console: &mut Console,
) -> Result<Results, Problems> {
    let study = &options.study;
    let runs = study.runs.unwrap_or(StudyOptions::USUAL_RUNS);
    if runs < 2 {
        return Err([Diagnostic::of_command_line(
            "telling chance from change takes --runs 2 or more",
        )]
        .into());
    }
    let before = study::grid_of(old, &options.old, study, &mut Problems::new())?;
    let mut grid = study::grid_of(new, &options.new, study, problems)?;
    problems.extend(uncompared(&before, &grid, options));
    grid.stagings
        .retain(|&it| counterpart(it, &before, options).is_some());
    let nothing_in_common = || {
        let why = "the two versions have no scenario and measure in common; to run one on both, name it after NEW";
        Problems::from([Diagnostic::about(options.new.display(), why)])
    };
    let workers = Workers::new(study, Some(grid.len() as u64 * u64::from(runs)), console)?;
    let cases = workers.fold(
        (grid.len(), runs),
        |index| {
            let earlier =
                counterpart(grid.staging(index), &before, options).ok_or_else(nothing_in_common)?;
            Ok([grid.case_of(earlier, index, &[])?, grid.case(index)?])
        },
        |[old, new], run| {
            let options = study.run(new.staging(), run);
            Ok([old.run(options)?.figures, new.run(options)?.figures])
        },
        Pairing::all,
        |pairings, _, _, figures| pairings.iter_mut().for_each(|it| it.add(&figures)),
    )?;
    drop(workers);
    if cases.iter().all(Vec::is_empty) {
        return Err(nothing_in_common());
    }
    let results = moved(cases.into_iter().flatten());
    if !study.json {
        print(&results, &grid, runs, console);
    }
    Ok(results)
}

/// The same scenario in the other version.
fn counterpart<'a>(one: Staging, others: &Grid<'a>, options: &Options) -> Option<Staging<'a>> {
    let within = |it: Staging| {
        let path = &it.suite.file.path;
        let relative = [&options.old, &options.new].map(|root| path.strip_prefix(root).ok());
        let shortest = relative
            .into_iter()
            .flatten()
            .min_by_key(|it| it.as_os_str().len());
        shortest.unwrap_or(path).to_path_buf()
    };
    let is_same = |it: &Staging| {
        let is_same_file =
            it.suite.file.identity == one.suite.file.identity || within(*it) == within(one);
        is_same_file && it.scenario.variant == one.scenario.variant
    };
    others.stagings.iter().copied().find(is_same)
}

/// A warning for each scenario and measure that only one version has.
fn uncompared(old: &Grid, new: &Grid, options: &Options) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (own, others) in [(old, new), (new, old)] {
        for &staging in &own.stagings {
            let mut warn = |what: String| {
                let why = format!("the other version lacks {what}, so it is not compared");
                warnings.push(Diagnostic::about(staging.title(), why).into_warning());
            };
            let Some(other) = counterpart(staging, others, options) else {
                warn("this scenario".into());
                continue;
            };
            let names = staging.scenario.measures.iter().map(|it| &it.name);
            let lone =
                names.filter(|&name| other.scenario.measures.iter().all(|it| it.name != *name));
            lone.for_each(|name| warn(format!("the measure `{name}`")));
        }
    }
    warnings
}

/// A measure that both versions have.
struct Pairing {
    places: [usize; 2],
    is_of_note: bool,
    values: Comparison,
    /// Of whether a run has a value at all, as 1 or 0.
    presence: Comparison,
}

impl Pairing {
    fn all([old, new]: &[Case; 2]) -> Vec<Self> {
        let comparison = |measure| Comparison {
            label: new.label.clone(),
            measure,
            old: Spread::default(),
            new: Spread::default(),
            change: Spread::default(),
        };
        let measures = new.staging().scenario.measures.iter().enumerate();
        let pairings = measures.filter_map(|(place, measure)| {
            Some(Self {
                places: [old.measure(&measure.name).ok()?, place],
                is_of_note: !measure.is_implicit,
                values: comparison(measure.name.clone()),
                presence: comparison(format!("{} (share of runs)", measure.name)),
            })
        });
        pairings.collect()
    }

    fn add(&mut self, figures: &[Vec<Figure>; 2]) {
        let [old, new] = [0, 1].map(|side| &figures[side][self.places[side]]);
        self.is_of_note |= old.has_changed || new.has_changed || old.value != new.value;
        self.presence
            .add(old.value.is_some().into(), new.value.is_some().into());
        if let (Some(old), Some(new)) = (old.value, new.value) {
            self.values.add(old, new);
        }
    }
}

impl Comparison {
    fn add(&mut self, old: f64, new: f64) {
        self.old.add(old);
        self.new.add(new);
        let is_rounding = (new - old).abs() <= ROUNDING * old.abs();
        self.change.add(if is_rounding { 0.0 } else { new - old });
    }

    /// It is infinite for a change from 0.
    fn percent(&self) -> f64 {
        100.0 * self.change.mean / self.old.mean.abs()
    }
}

/// By Holm's method, so that chance puts anything at all on the list once in 20 times at most.
fn moved(pairings: impl Iterator<Item = Pairing>) -> Results {
    let pairings: Vec<_> = pairings.filter(|it| it.is_of_note).collect();
    let compared = pairings.len();
    let comparisons = pairings.into_iter().flat_map(|it| [it.values, it.presence]);
    // Where no seed differs, there is nothing to test.
    let differing = comparisons.filter(|it| it.change.min != 0.0 || it.change.max != 0.0);
    let mut tests: Vec<_> = differing.map(|it| (it.change.p_value(), it)).collect();
    tests.sort_by(|a, b| a.0.total_cmp(&b.0));
    let remaining = (1..=tests.len()).rev();
    let significant = tests
        .into_iter()
        .zip(remaining)
        .take_while(|((p, _), count)| p * *count as f64 <= 1.0 - CONFIDENCE);
    let mut moved: Vec<_> = significant.map(|((_, it), _)| it).collect();
    moved.sort_by(|a, b| b.percent().abs().total_cmp(&a.percent().abs()));
    Results { compared, moved }
}

fn print(results: &Results, grid: &Grid, runs: u32, console: &mut Console) {
    let labels = [grid.headings(), vec!["measure".into()]].concat();
    let mut table = vec![[&labels[..], &["old", "new", "change", ""].map(String::from)].concat()];
    for it in &results.moved {
        let percent = Some(it.percent())
            .filter(|it| it.is_finite())
            .map(|it| format!("{it:+.1}%"));
        let figures = [
            rounded(it.old.mean),
            rounded(it.new.mean),
            it.change.with_margin(),
            percent.unwrap_or_default(),
        ];
        table.push(
            [
                grid.cells(&it.label),
                vec![it.measure.clone()],
                figures.into(),
            ]
            .concat(),
        );
    }
    if !results.moved.is_empty() {
        console.print_table(&table, labels.len());
        console.print("");
    }
    let (compared, seeds) = (
        counted(results.compared, "figure"),
        counted(runs as usize, "seed"),
    );
    console.print(format!(
        "{compared} compared over {seeds}: {} moved by more than chance",
        results.moved.len()
    ));
}
