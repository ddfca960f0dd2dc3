//! `--runs`: a scenario with one seed after another.

use serde_json::json;

use super::mark;
use super::summary::{Summary, Tally};
use crate::console::{Console, counted, printable};
use crate::diagnostic::Diagnostic;
use crate::findings::print_findings;
use crate::scenario::Mistake;
use crate::simulation::{self, RunOptions};
use crate::statistics::{Spread, rounded};
use crate::study::Workers;

/// Events and steps of the clock, over all the runs of a scenario.
const MAX_WORK: u64 = 200_000_000;

impl Summary<'_> {
    pub fn repeat(
        &mut self,
        runs: u32,
        first: RunOptions,
        workers: &Workers,
    ) -> Result<(), Mistake> {
        let (staging, seed) = (self.staging, |run: usize| {
            first.seed.wrapping_add(run as u64)
        });
        let play = |run| {
            simulation::run(
                staging,
                RunOptions {
                    seed: seed(run),
                    ..first
                },
            )
        };
        workers.in_order(runs as usize, play, |run, transcript| {
            if run == 0 && transcript.work() * u64::from(runs) > MAX_WORK {
                let why = format!(
                    "all runs together may have {MAX_WORK} events and steps at most, which allows {} of this scenario",
                    counted((MAX_WORK / transcript.work()) as usize, "run")
                );
                return Err(Mistake::new(staging.scenario.span.clone(), why));
            }
            self.add(&transcript, seed(run))
        })
    }

    pub fn to_json(&self) -> serde_json::Value {
        let attributes: Vec<_> = self.endings()
            .map(|(actor, attribute, end)| json!({ "actor": actor, "attribute": attribute, "end": end }))
            .collect();
        let mut report = json!({
            "file": self.staging.suite.file.name,
            "variant": self.staging.scenario.variant,
            "passed": self.passed(),
            "runs": self.runs,
            "measures": self.measures,
            "attributes": attributes,
            "expectations": self.expectations,
        });
        if let Some(outcome) = &self.network {
            report["network"] = json!(outcome);
        }
        report
    }

    pub fn print(&self, console: &mut Console) {
        let title = printable(&self.staging.title());
        console.print(format!("{title}: {}\n", counted(self.runs, "run")));
        self.measures.print(console);
        if !self.actors.is_empty() {
            self.print_endings(console);
        }
        self.print_expectations(console);
    }

    fn print_endings(&self, console: &mut Console) {
        let rows: Vec<_> = self
            .endings()
            .map(|(actor, attribute, end)| (printable(&format!("{actor}.{attribute}")), end))
            .collect();
        let heading = match self.staging.scenario.stop_when[..] {
            [] => format!("at {}", self.end),
            _ => "at the end".into(),
        };
        let names = rows.iter().map(|(name, _)| name).chain([&heading]);
        let width = names.map(|name| name.chars().count()).max().unwrap_or(0);
        let mut row = |name: &str, [a, b, c, d]: [String; 4]| {
            console.print(format!("  {name:width$} {a:>11} {b:>11} {c:>11} {d:>11}"))
        };
        row(
            &heading,
            ["mean", "deviation", "min", "max"].map(String::from),
        );
        for (name, end) in &rows {
            row(
                name,
                [end.mean, end.deviation(), end.min, end.max].map(rounded),
            );
        }
        console.print("");
    }

    fn print_expectations(&self, console: &mut Console) {
        self.expectations
            .iter()
            .for_each(|tally| self.print_tally(tally, console));
        if !self.expectations.is_empty() {
            console.print("");
        }
        for tally in &self.expectations {
            if let Some(seed) = tally.failing_seed {
                let Tally {
                    at,
                    subject,
                    expected,
                    ..
                } = tally;
                let message = format!(
                    "at {at}, {subject}: expected {expected}, which failed in {} of {}; `--seed {seed}` shows one",
                    self.runs - tally.held,
                    counted(self.runs, "run")
                );
                console.print_diagnostic(&Diagnostic::at(
                    &self.staging.suite.file,
                    tally.span.clone(),
                    message,
                ));
            }
        }
        if let Some(outcome) = &self.network {
            let hint = |seed| format!("; `--seed {seed}` shows it");
            print_findings(self.staging, outcome, hint, console);
        }
    }

    fn print_tally(&self, tally: &Tally, console: &mut Console) {
        let spread = tally.actual.filter(Spread::varies).map(|actual| {
            format!(
                " (mean {}, deviation {})",
                rounded(actual.mean),
                rounded(actual.deviation())
            )
        });
        console.print(printable(&format!(
            "{:>10} {} {}: {} in {} of {}{}",
            tally.at.to_string(),
            mark(tally.held == self.runs),
            tally.subject,
            tally.expected,
            tally.held,
            self.runs,
            spread.unwrap_or_default()
        )));
    }

    /// The shown attributes that some run ends with.
    fn endings(&self) -> impl Iterator<Item = (&str, &str, Spread)> {
        let all = self.actors.iter().flat_map(|actor| {
            let attributes = self.attributes(actor).into_iter();
            attributes.map(|(name, course)| (&*actor.name, name, course.last))
        });
        all.filter(|(_, _, end)| end.count > 0)
    }
}
