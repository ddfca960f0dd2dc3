//! Runs a scenario in a [`World`](gasworks::World), and writes down all that happens.

mod measure;
mod perform;
mod record;
mod stage;
mod topic;

use std::collections::BTreeSet;
use std::ops::Range;

use gasworks::{AttributeId, Explanation, Span, Time};
use serde::{Serialize, Serializer};

use record::Record;
use stage::Stage;
pub(crate) use topic::{RESULTS, Topic};

use crate::project::Suite;
use crate::scenario::{Action, Command, Entry, Mistake, Role, Scenario, Test, Value};

/// Bounds the time and memory of a run.
const MAX_LINES: usize = 500_000;

#[derive(Default, Serialize)]
pub(crate) struct Transcript {
    pub timeline: Vec<Line>,
}

#[derive(Serialize)]
pub(crate) struct Line {
    #[serde(serialize_with = "as_seconds")]
    pub at: Time,
    #[serde(flatten)]
    pub happening: Happening,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Happening {
    Command { text: String, result: &'static str },
    Event(Record),
    Expectation(Verdict),
    Explanation { text: String },
}

#[derive(Serialize)]
pub(crate) struct Verdict {
    pub subject: String,
    pub expected: Value,
    pub actual: Value,
    pub passed: bool,
    pub line: usize,
    #[serde(skip)]
    pub span: Range<usize>,
}

fn as_seconds<S: Serializer>(time: &Time, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(time.as_secs())
}

impl Transcript {
    pub fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.timeline.iter().filter_map(|line| {
            if let Happening::Expectation(verdict) = &line.happening {
                Some(verdict)
            } else {
                None
            }
        })
    }

    pub fn faults(&self) -> usize {
        self.records()
            .filter(|(_, record)| record.topic == Topic::Fault)
            .count()
    }

    fn records(&self) -> impl Iterator<Item = (Time, &Record)> {
        self.timeline.iter().filter_map(|line| {
            if let Happening::Event(record) = &line.happening {
                Some((line.at, record))
            } else {
                None
            }
        })
    }
}

/// Also explains each of `explain` whenever its explanation changes.
pub(crate) fn run(
    suite: &Suite,
    scenario: &Scenario,
    explain: &[(Role, AttributeId)],
) -> Result<Transcript, Mistake> {
    // A long step could fill memory before its events are counted, and an explanation needs the clock
    // stopped at each event. Step size changes no result, so a rehearsal in short steps serves both.
    let rehearsal = Simulation::new(suite, scenario, scenario.step.min(Span::SECOND))?
        .play(BTreeSet::new(), &[])?;
    if scenario.step <= Span::SECOND && explain.is_empty() {
        return Ok(rehearsal);
    }
    let stops = rehearsal
        .timeline
        .into_iter()
        .map(|line| line.at)
        .chain([Time::ZERO])
        .filter(|_| !explain.is_empty())
        .collect();
    Simulation::new(suite, scenario, scenario.step)?.play(stops, explain)
}

struct Simulation<'a> {
    suite: &'a Suite,
    stage: Stage<'a>,
    step: Span,
    transcript: Transcript,
}

impl<'a> Simulation<'a> {
    fn new(suite: &'a Suite, scenario: &'a Scenario, step: Span) -> Result<Self, Mistake> {
        Ok(Self {
            suite,
            stage: Stage::new(&suite.content, scenario)?,
            step,
            transcript: Transcript::default(),
        })
    }

    fn play(
        mut self,
        mut stops: BTreeSet<Time>,
        explain: &[(Role, AttributeId)],
    ) -> Result<Transcript, Mistake> {
        let scenario = self.stage.scenario;
        stops.extend(
            scenario
                .timeline
                .iter()
                .map(|entry| entry.at)
                .chain([scenario.end]),
        );
        let (mut entries, mut explained) = (
            scenario.timeline.iter().peekable(),
            vec![None; explain.len()],
        );
        self.take_events()?;
        for stop in stops {
            self.advance_to(stop)?;
            while let Some(entry) = entries.next_if(|entry| entry.at == stop) {
                self.carry_out(entry)?;
            }
            for (&(role, attribute), last) in explain.iter().zip(&mut explained) {
                let current = Some(self.explanation(role, attribute, Time::ZERO));
                if *last != current {
                    *last = current;
                    self.explain(role, attribute);
                }
            }
        }
        Ok(self.transcript)
    }

    fn advance_to(&mut self, time: Time) -> Result<(), Mistake> {
        while self.stage.world.now() < time {
            let next_step =
                Time::ZERO + self.step * (self.stage.world.now().flicks() / self.step.flicks() + 1);
            self.stage.world.advance_to(next_step.min(time));
            self.take_events()?;
        }
        self.stage.name_newcomers();
        Ok(())
    }

    fn carry_out(&mut self, entry: &Entry) -> Result<(), Mistake> {
        match &entry.action {
            Action::Command {
                command,
                text,
                repeat,
                result,
            } => return (0..*repeat).try_for_each(|_| self.command(entry, command, text, *result)),
            Action::Explain(role, attribute) => self.explain(*role, *attribute),
            Action::Expect(expectations) => {
                for expectation in expectations {
                    let actual = self.stage.measure(&expectation.reading, &self.transcript);
                    self.judge(
                        entry,
                        expectation.subject.clone(),
                        &expectation.test,
                        actual,
                        expectation.tolerance,
                    );
                }
            }
        }
        Ok(())
    }

    fn command(
        &mut self,
        entry: &Entry,
        command: &Command,
        text: &str,
        expected: Option<&str>,
    ) -> Result<(), Mistake> {
        let (result, shown) = match self.stage.perform(command) {
            Ok(()) => ("ok", text.into()),
            Err(setback) => (setback.result(), format!("{text}{}", setback.note())),
        };
        self.write(Happening::Command {
            text: shown,
            result,
        });
        self.take_events()?;
        if let Some(expected) = expected {
            self.judge(
                entry,
                format!("the result of `{text}`"),
                &Test::Is(expected.into()),
                result.into(),
                0.0,
            );
        }
        Ok(())
    }

    fn judge(
        &mut self,
        entry: &Entry,
        subject: String,
        test: &Test,
        actual: Value,
        tolerance: f64,
    ) {
        let expected = if let Test::Is(value) = test {
            value.clone()
        } else {
            Value::Word(test.to_string())
        };
        let (passed, (line, _)) = (
            test.passes(&actual, tolerance),
            self.suite.file.line_at(entry.span.start),
        );
        self.write(Happening::Expectation(Verdict {
            subject,
            expected,
            actual,
            passed,
            line,
            span: entry.span.clone(),
        }));
    }

    /// With the times left counted from `now`.
    fn explanation(&self, role: Role, attribute: AttributeId, now: Time) -> Option<Explanation> {
        self.stage
            .actor(role)
            .ok()?
            .explain(&self.suite.content, attribute, now)
    }

    fn explain(&mut self, role: Role, attribute: AttributeId) {
        let (content, actor) = (
            &self.suite.content,
            &self.stage.scenario.actors[role.0].name,
        );
        let text = match self.explanation(role, attribute, self.stage.world.now()) {
            Some(explanation) => format!(
                "{actor}.{}",
                explanation.describe(content, |id| self.stage.name(id))
            ),
            None => format!("there is no {actor}.{}", content.name(attribute)),
        };
        self.write(Happening::Explanation { text });
    }

    fn write(&mut self, happening: Happening) {
        self.transcript.timeline.push(Line {
            at: self.stage.world.now(),
            happening,
        });
    }

    fn take_events(&mut self) -> Result<(), Mistake> {
        let events: Vec<_> = self.stage.world.drain_events().collect();
        if self.transcript.timeline.len() + events.len() > MAX_LINES {
            let why = format!(
                "a scenario may have {MAX_LINES} events at most, and this one has more by {}",
                self.stage.world.now()
            );
            return Err(Mistake::new(self.stage.scenario.span.clone(), why));
        }
        if !events.is_empty() {
            self.stage.name_newcomers();
            self.transcript
                .timeline
                .extend(self.stage.records(&events).map(|(at, record)| Line {
                    at,
                    happening: Happening::Event(record),
                }));
        }
        Ok(())
    }
}
