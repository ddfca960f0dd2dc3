//! One run of a scenario, as it is told.

use gasworks_net::testing::Outcome;
use serde::Serialize;

use super::mark;
use crate::console::{Console, printable};
use crate::diagnostic::Diagnostic;
use crate::findings::print_findings;
use crate::project::Staging;
use crate::simulation::{LineKind, Transcript, Verdict};
use crate::study::Tallies;

#[derive(Serialize)]
pub(super) struct RunReport<'a> {
    #[serde(skip)]
    staging: Staging<'a>,
    file: &'a str,
    variant: Option<&'a str>,
    passed: bool,
    measures: Tallies,
    #[serde(flatten)]
    transcript: Transcript,
}

impl<'a> RunReport<'a> {
    pub fn new(staging: Staging<'a>, transcript: Transcript) -> Self {
        let passed = transcript.verdicts().all(|verdict| verdict.passed)
            && transcript.network.as_ref().is_none_or(Outcome::is_clean);
        let (file, variant) = (
            &staging.suite.file.name,
            staging.scenario.variant.as_deref(),
        );
        let mut measures = Tallies::new(staging.scenario);
        measures.add(&transcript.figures);
        Self {
            measures,
            staging,
            file,
            variant,
            passed,
            transcript,
        }
    }

    pub fn print(&self, with_timeline: bool, console: &mut Console) {
        let (file, title) = (&self.staging.suite.file, printable(&self.staging.title()));
        if with_timeline {
            console.print(&title);
            self.print_timeline(console);
        } else {
            console.print(format!("{} {title}", mark(self.passed)));
        }
        self.measures.print(console);
        for line in &self.transcript.timeline {
            if let LineKind::Expectation(Verdict {
                passed: false,
                subject,
                expected,
                actual,
                span,
                ..
            }) = &line.kind
            {
                let message = format!(
                    "at {}, {subject}: expected {expected}, actual {actual}",
                    line.at
                );
                console.print_diagnostic(&Diagnostic::at(file, span.clone(), message));
            }
        }
        if let Some(outcome) = &self.transcript.network {
            print_findings(self.staging, outcome, |_| String::new(), console);
        }
    }

    fn print_timeline(&self, console: &mut Console) {
        self.timeline().for_each(|line| console.print(line));
        console.print("");
    }

    pub fn timeline(&self) -> impl Iterator<Item = String> {
        let (mut last, mut lines) = (None, Vec::new());
        for line in &self.transcript.timeline {
            let (mark, text) = match &line.kind {
                LineKind::Event(record) if record.implied => continue,
                LineKind::Event(record) => ("", format!("{}: {}", record.actor, record.text)),
                LineKind::Command { text, .. } => (">", text.clone()),
                LineKind::Explanation { text } => ("why", text.clone()),
                LineKind::Expectation(Verdict {
                    passed: true,
                    subject,
                    actual,
                    ..
                }) => (mark(true), format!("{subject}: {actual}")),
                LineKind::Expectation(Verdict {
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
                lines.push(format!(
                    "{:15} {}",
                    std::mem::take(&mut margin),
                    printable(row)
                ));
            }
        }
        lines.into_iter()
    }
}
