//! `--sweep` and `--report`: a row for each cell of a grid.

use gasworks::Natives;
use serde::Serialize;

use super::sheet::{as_text, into_file};
use super::summary::Tally;
use super::{Options, page};
use crate::Status;
use crate::console::{Console, counted};
use crate::diagnostic::Diagnostic;
use crate::output::{self, FIRST_HEADING};
use crate::project::{Loading, Project};
use crate::report::conclude_with;
use crate::simulation::{LineKind, Transcript};
use crate::study::{self, Case, Grid, Label, Problems, Tallies, Workers};

/// A report's distributions are of this many runs at most, over all its cells and measures.
const MAX_SAMPLES: usize = 4_000_000;
const MAX_SAMPLES_OF_A_CELL: usize = 10_000;

#[derive(Serialize)]
pub(super) struct Row {
    #[serde(flatten)]
    pub label: Label,
    pub runs: usize,
    pub passed: bool,
    pub measures: Tallies,
    pub expectations: Vec<Tally>,
    pub faults: usize,
    /// The first thing that went wrong on a client.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network_failure: Option<String>,
    /// By measure: its first values.
    #[serde(skip)]
    pub samples: Vec<Vec<f32>>,
}

#[derive(Serialize)]
struct Results<'a> {
    sweep: &'a [Row],
}

pub(super) fn run(options: &Options, natives: &Natives, console: &mut Console) -> Status {
    let project = study::load(&options.paths, natives, Loading::default());
    let (mut problems, mut rows) = (Problems::new(), Vec::new());
    let outcome = study::grid_of(&project, &options.paths[0], &options.study, &mut problems)
        .and_then(|grid| {
            let fight = page::chosen_fight(&grid, &options.fight)?;
            rows = play(&grid, options, console)?;
            if !options.study.json {
                print(&grid, &rows, options.quiet, console);
            }
            export(&grid, &rows, fight, options, &project)
        });
    problems.extend(outcome.err().into_iter().flatten());
    let json = options.study.json.then_some(Results { sweep: &rows });
    conclude_with(rows.iter().all(|it| it.passed), &problems, json, console)
}

fn play(grid: &Grid, options: &Options, console: &Console) -> Result<Vec<Row>, Problems> {
    let runs = options.study.runs.unwrap_or(1);
    let workers = Workers::new(
        &options.study,
        Some(grid.len() as u64 * u64::from(runs)),
        console,
    )?;
    let samples = |case: &Case| match options.report {
        Some(_) => MAX_SAMPLES / grid.len() / case.staging().scenario.measures.len().max(1),
        None => 0,
    };
    let mut rows = workers.fold(
        (grid.len(), runs),
        |index| grid.case(index),
        |case, run| {
            let mut transcript = case.run(options.run(case.staging(), run))?;
            transcript
                .timeline
                .retain(|it| matches!(it.kind, LineKind::Expectation(_)));
            transcript.timeline.shrink_to_fit();
            Ok(transcript)
        },
        Row::new,
        |row, case, run, transcript| {
            let seed = options.run(case.staging(), run).seed;
            row.add(&transcript, seed, samples(case).min(MAX_SAMPLES_OF_A_CELL));
        },
    )?;
    let shown = measure_names(&rows, true);
    for row in rows.iter_mut().filter(|_| !shown.is_empty()) {
        let mut is_shown = row.measures.0.iter().map(|it| shown.contains(&it.name));
        row.samples.retain(|_| is_shown.next() == Some(true));
        row.measures.0.retain(|it| shown.contains(&it.name));
    }
    Ok(rows)
}

impl Row {
    fn new(case: &Case) -> Self {
        let scenario = case.staging().scenario;
        Self {
            label: case.label.clone(),
            runs: 0,
            passed: true,
            measures: Tallies::new(scenario),
            expectations: Vec::new(),
            faults: 0,
            network_failure: None,
            samples: vec![Vec::new(); scenario.measures.len()],
        }
    }

    fn add(&mut self, transcript: &Transcript, seed: u64, most_samples: usize) {
        self.runs += 1;
        self.faults += transcript.faults;
        self.measures.add(&transcript.figures);
        Tally::add_verdicts(&mut self.expectations, transcript, seed);
        for (samples, figure) in self.samples.iter_mut().zip(&transcript.figures) {
            samples.extend(
                figure
                    .value
                    .filter(|_| samples.len() < most_samples)
                    .map(|it| it as f32),
            );
        }
        let failure = transcript.network.iter().flat_map(|it| &it.failures).next();
        if let Some(failure) = failure.filter(|_| self.network_failure.is_none()) {
            self.network_failure = Some(format!("{} (seed {seed})", failure.what));
        }
        self.passed &= failure.is_none() && transcript.verdicts().all(|it| it.passed);
    }

    pub fn verdict(&self) -> String {
        let failed = self.expectations.iter().find(|it| it.held < self.runs);
        match (failed, &self.network_failure) {
            (Some(Tally { line, held, .. }), _) if self.runs > 1 => {
                format!(
                    "FAIL at line {line} in {} of {}",
                    self.runs - held,
                    self.runs
                )
            }
            (Some(Tally { line, .. }), _) => format!("FAIL at line {line}"),
            (None, Some(failure)) => format!("FAIL: {failure}"),
            (None, None) => "ok".into(),
        }
    }
}

/// Each once, in order of appearance.
pub(super) fn measure_names(rows: &[Row], only_of_note: bool) -> Vec<String> {
    let mut names = Vec::new();
    for tally in rows.iter().flat_map(|row| &row.measures.0) {
        if (tally.is_of_note || !only_of_note) && !names.contains(&tally.name) {
            names.push(tally.name.clone());
        }
    }
    names
}

fn print(grid: &Grid, rows: &[Row], only_failures: bool, console: &mut Console) {
    let (names, labels) = (measure_names(rows, false), grid.headings());
    let has_verdicts = rows
        .iter()
        .any(|it| !it.passed || !it.expectations.is_empty());
    let verdict = |text: String| Vec::from_iter(has_verdicts.then_some(text));
    let mut table = vec![
        [
            labels.clone(),
            names.clone(),
            verdict("expectations".into()),
        ]
        .concat(),
    ];
    for row in rows.iter().filter(|it| !(only_failures && it.passed)) {
        let figure = |name: &String| {
            row.measures
                .get(name)
                .map_or("-".into(), |it| it.in_words())
        };
        let figures = names.iter().map(figure).collect();
        table.push([grid.cells(&row.label), figures, verdict(row.verdict())].concat());
    }
    if table.len() > 1 {
        console.print_table(&table, labels.len());
        console.print("");
    }
    let (runs, failed) = (
        rows.first().map_or(0, |it| it.runs),
        rows.iter().filter(|it| !it.passed).count(),
    );
    let mut totals = format!(
        "{}, {} each: {failed} failed",
        counted(rows.len(), "cell"),
        counted(runs, "run")
    );
    let faults = rows.iter().map(|it| it.faults).sum();
    if faults > 0 {
        totals += &format!(", {} reported", counted(faults, "fault"));
    }
    if runs > 1 {
        totals += ". ± is the 95% confidence interval of the mean.";
    }
    console.print(totals);
}

fn export(
    grid: &Grid,
    rows: &[Row],
    fight: usize,
    options: &Options,
    project: &Project,
) -> Result<(), Problems> {
    if let (Some(page), Some(table)) = (&options.report, &options.csv)
        && output::is_same_file(page, table)
    {
        return Err([Diagnostic::about(
            page.display(),
            "the report and the table need a file each",
        )]
        .into());
    }
    if let Some(path) = &options.csv {
        let bytes = to_csv(grid, rows).map_err(|why| [Diagnostic::about(path.display(), why)])?;
        output::write(path, &bytes, &project.sources).map_err(|it| [it])?;
    }
    if let Some(path) = &options.report {
        let page = page::render(grid, rows, fight, options)?;
        output::write(path, page.as_bytes(), &project.sources).map_err(|it| [it])?;
    }
    Ok(())
}

fn to_csv(grid: &Grid, rows: &[Row]) -> Result<Vec<u8>, String> {
    let (names, mut writer) = (
        measure_names(rows, false),
        csv::Writer::from_writer(Vec::new()),
    );
    let mut header = vec![FIRST_HEADING.to_string()];
    header.extend(grid.axes.iter().map(|(path, _)| as_text(path)));
    header.extend(["runs", "passed"].map(String::from));
    for name in &names {
        header.extend(
            ["", " (low)", " (high)", " (deviation)", " (runs)"].map(|it| as_text(name) + it),
        );
    }
    writer
        .write_record(&header)
        .map_err(|error| error.to_string())?;
    for row in rows {
        let mut cells = vec![as_text(&row.label.title())];
        cells.extend(row.label.values.iter().map(|it| match &it.value.0 {
            toml::Value::Integer(_) | toml::Value::Float(_) => it.value.to_string(),
            _ => as_text(&it.value.to_string()),
        }));
        cells.extend([row.runs.to_string(), row.passed.to_string()]);
        for name in &names {
            let spread = row
                .measures
                .get(name)
                .map(|it| it.spread)
                .unwrap_or_default();
            let interval = spread.interval();
            let figures = [
                (spread.count > 0).then_some(spread.mean),
                interval.map(|[low, _]| low),
                interval.map(|[_, high]| high),
                interval.map(|_| spread.deviation()),
                Some(spread.count as f64),
            ];
            cells.extend(figures.map(|it| it.map(|it| it.to_string()).unwrap_or_default()));
        }
        writer
            .write_record(&cells)
            .map_err(|error| error.to_string())?;
    }
    into_file(writer)
}
