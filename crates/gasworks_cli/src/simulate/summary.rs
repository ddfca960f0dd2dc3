//! What one or many runs of a scenario come to.

use std::collections::BTreeMap;
use std::ops::Range;

use gasworks::{AttributeId, Time};
use gasworks_net::testing::Outcome;
use serde::Serialize;

use crate::project::Staging;
use crate::scenario::{Mistake, Role, Value};
use crate::simulation::{LineKind, Series, Subject, Topic, Transcript, as_seconds};
use crate::statistics::Spread;
use crate::study::Tallies;

/// Over all the series of a scenario.
const MAX_POINTS: usize = 2_000_000;

pub(super) struct Summary<'a> {
    pub staging: Staging<'a>,
    pub runs: usize,
    pub faults: usize,
    /// Of the longest run.
    pub end: Time,
    pub measures: Tallies,
    pub expectations: Vec<Tally>,
    /// How the clients fared, if there were any.
    pub network: Option<Outcome>,
    /// Ordered by appearance.
    pub actors: Vec<ActorSummary>,
    /// The attributes that were asked for. Without any, those that change are shown.
    chosen: Vec<(Role, AttributeId)>,
    /// Whether to keep whole series, and not only how they end.
    keeps_curves: bool,
}

/// How one expectation fared.
#[derive(Serialize)]
pub(super) struct Tally {
    #[serde(serialize_with = "as_seconds")]
    pub at: Time,
    pub subject: String,
    pub expected: Value,
    pub line: usize,
    #[serde(rename = "runs_passed")]
    pub held: usize,
    /// Of the readings that were numbers.
    pub actual: Option<Spread>,
    /// The first seed with which it failed.
    pub failing_seed: Option<u64>,
    #[serde(skip)]
    pub span: Range<usize>,
}

#[derive(Default)]
pub(super) struct ActorSummary {
    pub name: String,
    pub courses: BTreeMap<Subject, SeriesSummary>,
    /// When each ability started, in the first run.
    pub casts: BTreeMap<String, Vec<Time>>,
}

/// One series, over all runs.
#[derive(Default)]
pub(super) struct SeriesSummary {
    /// At the end of each run that has it.
    pub last: Spread,
    changes: bool,
    first_run: Series,
    /// Sums are kept relative to this, so that their squares lose few digits.
    origin: f64,
    steps: BTreeMap<Time, Sums>,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    values: f64,
    squares: f64,
}

/// It holds until the next.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub at: Time,
    /// `None` while no run has the attribute.
    pub mean: Option<f64>,
    pub deviation: f64,
}

impl<'a> Summary<'a> {
    pub fn new(staging: Staging<'a>, chosen: Vec<(Role, AttributeId)>, keeps_curves: bool) -> Self {
        let (expectations, actors) = (Vec::new(), Vec::new());
        Self {
            staging,
            runs: 0,
            faults: 0,
            end: Time::ZERO,
            measures: Tallies::new(staging.scenario),
            expectations,
            network: None,
            actors,
            chosen,
            keeps_curves,
        }
    }

    pub fn add(&mut self, transcript: &Transcript, seed: u64) -> Result<(), Mistake> {
        Tally::add_verdicts(&mut self.expectations, transcript, seed);
        self.measures.add(&transcript.figures);
        self.end = self.end.max(transcript.end);
        for (name, all) in transcript.trace.iter().flat_map(|trace| &trace.actors) {
            let (keeps_curves, actor) = (self.keeps_curves, self.actor(name));
            for (&subject, series) in all {
                actor
                    .courses
                    .entry(subject)
                    .or_default()
                    .add(series, keeps_curves);
            }
        }
        let starts = transcript
            .records()
            .filter(|(_, record)| record.topic == Topic::Activated);
        for (at, record) in starts.take(if self.runs == 0 { usize::MAX } else { 0 }) {
            let ability = record.name.clone().unwrap_or_default();
            self.actor(&record.actor)
                .casts
                .entry(ability)
                .or_default()
                .push(at);
        }
        self.runs += 1;
        self.faults += transcript.faults;
        if let Some(outcome) = &transcript.network {
            self.network.get_or_insert_default().add(outcome.clone());
        }
        let courses = self.actors.iter().flat_map(|actor| actor.courses.values());
        if courses.map(|course| course.steps.len()).sum::<usize>() > MAX_POINTS {
            let why = format!(
                "a plot or table may have {MAX_POINTS} changes at most; use fewer runs or a shorter scenario"
            );
            return Err(Mistake::new(self.staging.scenario.span.clone(), why));
        }
        Ok(())
    }

    pub fn passed(&self) -> bool {
        self.expectations
            .iter()
            .all(|tally| tally.held == self.runs)
            && self.network.as_ref().is_none_or(Outcome::is_clean)
    }

    /// The attributes to show of an actor: those asked for, or else those that change, or else all.
    pub fn attributes<'s>(&'s self, actor: &'s ActorSummary) -> Vec<(&'a str, &'s SeriesSummary)> {
        let content = &self.staging.suite.content;
        let any_changes = || {
            self.actors
                .iter()
                .flat_map(ActorSummary::attributes)
                .any(|(_, course)| course.changes)
        };
        let shows_all = self.chosen.is_empty() && !any_changes();
        let is_chosen = |attribute| {
            let actors = &self.staging.scenario.actors;
            self.chosen
                .iter()
                .any(|&(role, id)| id == attribute && actors[role.0].name == actor.name)
        };
        actor
            .attributes()
            .filter(|&(id, course)| {
                shows_all || is_chosen(id) || (self.chosen.is_empty() && course.changes)
            })
            .map(|(id, course)| (content.name(id), course))
            .collect()
    }

    /// The actors that were asked for, or else all.
    pub fn shown_actors(&self) -> impl Iterator<Item = &ActorSummary> {
        let actors = &self.staging.scenario.actors;
        self.actors.iter().filter(|actor| {
            self.chosen.is_empty()
                || self
                    .chosen
                    .iter()
                    .any(|(role, _)| actors[role.0].name == actor.name)
        })
    }

    /// An actor's lasting effects with their stacks. A run without the effect counts as 0.
    pub fn effects(&self, actor: &ActorSummary) -> Vec<(&'a str, Vec<Point>)> {
        let content = &self.staging.suite.content;
        let effects = actor
            .courses
            .iter()
            .filter_map(|(subject, course)| match *subject {
                Subject::Effect(effect) => {
                    Some((content.name(effect), course.mean_stacks(self.runs)))
                }
                Subject::Attribute(_) => None,
            });
        effects.collect()
    }

    fn actor(&mut self, name: &str) -> &mut ActorSummary {
        let place = self.actors.iter().position(|actor| actor.name == name);
        let place = place.unwrap_or_else(|| {
            self.actors.push(ActorSummary {
                name: name.into(),
                ..ActorSummary::default()
            });
            self.actors.len() - 1
        });
        &mut self.actors[place]
    }
}

impl Tally {
    /// Every run has the same expectations in the same order.
    pub fn add_verdicts(tallies: &mut Vec<Self>, transcript: &Transcript, seed: u64) {
        let verdicts = transcript
            .timeline
            .iter()
            .filter_map(|line| match &line.kind {
                LineKind::Expectation(verdict) => Some((line.at, verdict)),
                _ => None,
            });
        for (index, (at, verdict)) in verdicts.enumerate() {
            if index == tallies.len() {
                tallies.push(Tally {
                    at,
                    subject: verdict.subject.clone(),
                    expected: verdict.expected.clone(),
                    line: verdict.line,
                    held: 0,
                    actual: None,
                    failing_seed: None,
                    span: verdict.span.clone(),
                });
            }
            let tally = &mut tallies[index];
            tally.held += usize::from(verdict.passed);
            tally.failing_seed = tally.failing_seed.or((!verdict.passed).then_some(seed));
            if let Value::Number(number) = verdict.actual {
                tally.actual.get_or_insert_default().add(number);
            }
        }
    }
}

impl ActorSummary {
    fn attributes(&self) -> impl Iterator<Item = (AttributeId, &SeriesSummary)> {
        self.courses
            .iter()
            .filter_map(|(subject, course)| match *subject {
                Subject::Attribute(attribute) => Some((attribute, course)),
                Subject::Effect(_) => None,
            })
    }
}

impl SeriesSummary {
    fn add(&mut self, series: &Series, keeps_curve: bool) {
        if let Some(&(_, Some(last))) = series.last() {
            self.last.add(last);
        }
        self.changes |= series.len() > 1 || self.last.varies();
        if !keeps_curve {
            return;
        }
        if self.first_run.is_empty() {
            self.first_run = series.clone();
            self.origin = series
                .first()
                .and_then(|&(_, value)| value)
                .map_or(0.0, f64::from);
        }
        let mut before = None;
        for &(at, value) in series {
            let step = self.steps.entry(at).or_default();
            for (value, sign) in [(std::mem::replace(&mut before, value), -1.0), (value, 1.0)] {
                if let Some(value) = value {
                    let off = value - self.origin;
                    step.add(Sums {
                        count: sign,
                        values: sign * off,
                        squares: sign * off * off,
                    });
                }
            }
        }
    }

    /// An attribute over time. At its start it may have two points: before the first commands, and after.
    pub fn points(&self, runs: usize) -> Vec<Point> {
        let exact = |&(at, value): &(Time, Option<f64>)| Point {
            at,
            mean: value,
            deviation: 0.0,
        };
        if runs == 1 {
            return self.first_run.iter().map(exact).collect();
        }
        let start = self
            .first_run
            .first()
            .filter(|(at, _)| *at == Time::ZERO)
            .map(exact);
        let means = self.totals().map(
            |(
                at,
                Sums {
                    count,
                    values,
                    squares,
                },
            )| {
                let scatter = squares - values * values / count.max(1.0);
                let is_noise = scatter <= squares * 1e-12;
                Point {
                    at,
                    mean: (count > 0.0).then(|| self.origin + values / count),
                    deviation: if is_noise || count < 2.0 {
                        0.0
                    } else {
                        (scatter / (count - 1.0)).sqrt()
                    },
                }
            },
        );
        start.into_iter().chain(means).collect()
    }

    fn mean_stacks(&self, runs: usize) -> Vec<Point> {
        let point = |(at, sums): (Time, Sums)| Point {
            at,
            mean: Some((sums.values + self.origin * sums.count) / runs as f64),
            deviation: 0.0,
        };
        self.totals().map(point).collect()
    }

    fn totals(&self) -> impl Iterator<Item = (Time, Sums)> {
        self.steps
            .iter()
            .scan(Sums::default(), |total, (&at, &step)| {
                total.add(step);
                Some((at, *total))
            })
    }
}

impl Sums {
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.values += other.values;
        self.squares += other.squares;
    }
}
