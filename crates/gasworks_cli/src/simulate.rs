//! `gasworks simulate`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use gasworks::{ContentBuilder, Natives};
use serde::Serialize;

use crate::Status;
use crate::console::{Console, counted, printable};
use crate::diagnostic::{Diagnostic, Severity};
use crate::files::File;
use crate::project::{Project, Suite};
use crate::scenario::Scenario;
use crate::simulation::{self, Happening, Transcript, Verdict};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Files, and folders of `.toml` files. Those without a [scenario] are content for the rest
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show why an attribute has its value, whenever that changes
    #[arg(long, value_name = "ACTOR.ATTRIBUTE")]
    explain: Vec<String>,
    /// Show the timelines even when there are several scenario files
    #[arg(long, conflicts_with = "quiet")]
    timeline: bool,
    /// Show only failures and the totals
    #[arg(long, short, conflicts_with = "explain")]
    quiet: bool,
    /// Print timelines, results and problems as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    passed: bool,
    scenarios: &'a [Played<'a>],
    problems: &'a BTreeSet<Diagnostic>,
}

/// One variant of one scenario, after its run.
#[derive(Serialize)]
struct Played<'a> {
    file: &'a str,
    variant: Option<&'a str>,
    passed: bool,
    #[serde(flatten)]
    transcript: Transcript,
}

pub(crate) fn run(options: &Options, natives: &Natives, console: &mut Console) -> Status {
    let Project {
        suites,
        mut diagnostics,
        ..
    } = Project::load(&options.paths, natives, ContentBuilder::build);
    let has_errors = |diagnostics: &BTreeSet<Diagnostic>| {
        diagnostics
            .iter()
            .any(|diagnostic| diagnostic.severity == Severity::Error)
    };
    if suites.is_empty() && !has_errors(&diagnostics) {
        diagnostics.insert(Diagnostic::about(
            options.paths[0].display(),
            "there is no `[scenario]` to run; `gasworks check` checks content alone",
        ));
    }
    let with_timeline =
        !options.quiet && (options.timeline || suites.len() == 1 || !options.explain.is_empty());
    let (mut totals, mut kept) = (Totals::default(), Vec::new());
    for (suite, scenario) in suites.iter().flat_map(|suite| {
        suite
            .scenarios
            .iter()
            .map(move |scenario| (suite, scenario))
    }) {
        let Ok(played) =
            play(suite, scenario, &options.explain).map_err(|mistake| diagnostics.insert(mistake))
        else {
            continue;
        };
        totals.add(&played);
        if options.json {
            kept.push(played);
        } else if !options.quiet || !played.passed {
            played.print(&suite.file, with_timeline, console);
        }
    }
    let status = match totals.failed {
        _ if has_errors(&diagnostics) => Status::BadInput,
        0 => Status::Passed,
        _ => Status::Failed,
    };
    if options.json {
        console.print_json(&Report {
            passed: status == Status::Passed,
            scenarios: &kept,
            problems: &diagnostics,
        });
    } else {
        console.report(&diagnostics);
        totals.print(console);
    }
    status
}

fn play<'a>(
    suite: &'a Suite,
    scenario: &'a Scenario,
    explain: &[String],
) -> Result<Played<'a>, Diagnostic> {
    let find = |path: &String| {
        scenario
            .attribute(&suite.content, path)
            .map_err(|why| Diagnostic::about(&suite.file.name, format!("--explain {path}: {why}")))
    };
    let explain: Vec<_> = explain.iter().map(find).collect::<Result<_, _>>()?;
    let transcript = simulation::run(suite, scenario, &explain)
        .map_err(|mistake| mistake.in_file(&suite.file))?;
    let passed = transcript.verdicts().all(|verdict| verdict.passed);
    Ok(Played {
        file: &suite.file.name,
        variant: scenario.variant.as_deref(),
        passed,
        transcript,
    })
}

impl Played<'_> {
    fn print(&self, file: &File, with_timeline: bool, console: &mut Console) {
        let title = printable(&self.variant.map_or(self.file.into(), |variant| {
            format!("{} ({variant})", self.file)
        }));
        if with_timeline {
            console.print(&title);
            self.print_timeline(console);
        } else {
            console.print(format!("{} {title}", mark(self.passed)));
        }
        for line in &self.transcript.timeline {
            if let Happening::Expectation(Verdict {
                passed: false,
                subject,
                expected,
                actual,
                span,
                ..
            }) = &line.happening
            {
                let message = format!(
                    "at {}, {subject}: expected {expected}, actual {actual}",
                    line.at
                );
                console.print_diagnostic(&Diagnostic::at(file, span.clone(), message));
            }
        }
    }

    fn print_timeline(&self, console: &mut Console) {
        let mut last = None;
        for line in &self.transcript.timeline {
            let (mark, text) = match &line.happening {
                Happening::Event(record) if record.implied => continue,
                Happening::Event(record) => ("", format!("{}: {}", record.actor, record.text)),
                Happening::Command { text, .. } => (">", text.clone()),
                Happening::Explanation { text } => ("why", text.clone()),
                Happening::Expectation(Verdict {
                    passed: true,
                    subject,
                    actual,
                    ..
                }) => (mark(true), format!("{subject}: {actual}")),
                Happening::Expectation(Verdict {
                    subject,
                    expected,
                    actual,
                    ..
                }) => (
                    mark(false),
                    format!("{subject}: expected {expected}, actual {actual}"),
                ),
            };
            let time = if last.replace(line.at) == Some(line.at) {
                String::new()
            } else {
                line.at.to_string()
            };
            let mut margin = format!("{time:>10} {mark:>4}");
            for row in text.lines() {
                console.print(format!(
                    "{:15} {}",
                    std::mem::take(&mut margin),
                    printable(row)
                ));
            }
        }
        console.print("");
    }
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
}

impl Totals {
    fn add(&mut self, played: &Played) {
        self.scenarios += 1;
        self.expectations += played.transcript.verdicts().count();
        self.failed += played
            .transcript
            .verdicts()
            .filter(|verdict| !verdict.passed)
            .count();
        self.faults += played.transcript.faults();
    }

    fn print(&self, console: &mut Console) {
        let faults = if self.faults > 0 {
            format!(", {} reported", counted(self.faults, "fault"))
        } else {
            String::new()
        };
        if self.scenarios > 0 {
            let (scenarios, expectations) = (
                counted(self.scenarios, "scenario"),
                counted(self.expectations, "expectation"),
            );
            console.print(format!(
                "{scenarios}, {expectations}: {} failed{faults}",
                self.failed
            ));
        }
    }
}
