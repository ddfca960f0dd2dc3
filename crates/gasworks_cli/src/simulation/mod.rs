//! Runs a scenario in a [`World`](gasworks::World), and writes down all that happens.

mod cast;
mod index;
mod lag;
mod measure;
mod meter;
mod online;
mod perform;
mod probe;
mod record;
mod stage;
mod topic;
mod trace;
mod transcript;

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use gasworks::{AttributeId, Explanation, Span, Time};

pub(crate) use cast::Cast;
use index::EventIndex;
pub(crate) use lag::LinkConditions;
use measure::Viewpoint;
use meter::Meter;
pub(crate) use meter::{Contributor, Figure};
use online::IDLE_MARGIN;
pub(crate) use online::TICK;
use probe::ClientProbes;
pub(crate) use stage::{Stage, check_actor_count};
pub(crate) use topic::{RESULTS, Topic};
pub(crate) use trace::{Series, Subject, Trace};
pub(crate) use transcript::{Line, LineKind, Transcript, Verdict, as_seconds};

use crate::project::{Staging, Suite};
use crate::scenario::{Action, Command, Entry, Expectation, Mistake, Role, Test, Value};

/// Bounds the time and memory of a run.
const MAX_LINES: usize = 500_000;
const MAX_LISTED: usize = 10_000_000;

/// The limits are tested at least this often.
const LONGEST_STEP: Span = Span::per_tick(20);

/// How much of a run is written down, from the least.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Its measures and verdicts.
    Figures,
    /// Its events too.
    Timeline,
    /// And each attribute and effect over time.
    Trace,
}

/// How to run a scenario.
#[derive(Clone, Copy)]
pub(crate) struct RunOptions<'a> {
    pub seed: u64,
    /// Each is explained whenever its explanation changes.
    pub explain: &'a [(Role, AttributeId)],
    pub detail: Detail,
    /// For work that makes no events, such as a crowd of projectiles that hit nothing.
    pub time_limit: Duration,
    /// With one, each actor has a predicting client.
    pub link: Option<LinkConditions>,
    /// The world is saved and loaded at each multiple of this.
    pub reload_interval: Option<Span>,
}

pub(crate) fn run(staging: Staging, options: RunOptions) -> Result<Transcript, Mistake> {
    // A long step could fill memory before its events are counted, and an explanation or a trace needs
    // the clock stopped at each event. Step size changes no result, so a rehearsal in short steps serves
    // both. It also finds the instant at which `stop_when` holds, which it may step over.
    let (scenario, started) = (staging.scenario, Instant::now());
    let step = match options.link {
        // A server goes tick by tick in any case.
        Some(_) => LONGEST_STEP,
        None => scenario.step,
    };
    let (detail, longest_step) = match options.detail {
        Detail::Figures => (Detail::Figures, Span::SECOND),
        Detail::Timeline | Detail::Trace => (Detail::Timeline, LONGEST_STEP),
    };
    let plain = RunOptions {
        explain: &[],
        detail,
        ..options
    };
    let rehearsal = Simulation::new(staging, plain, step.min(longest_step), started)?;
    let rehearsal = rehearsal.play(BTreeSet::new(), scenario.end)?;
    let watches = options.detail == Detail::Trace || !options.explain.is_empty();
    let reads_world = detail != Detail::Figures || scenario.expectations().next().is_some();
    let has_overshot = rehearsal.end < scenario.end && reads_world;
    if step <= Span::SECOND && !watches && !has_overshot {
        return Ok(rehearsal);
    }
    let instants = rehearsal.timeline.into_iter().map(|line| line.at);
    let stops = instants.chain([Time::ZERO]).filter(|_| watches).collect();
    let mut transcript =
        Simulation::new(staging, options, step, started)?.play(stops, rehearsal.end)?;
    transcript.steps += rehearsal.steps;
    Ok(transcript)
}

struct Simulation<'a> {
    suite: &'a Suite,
    stage: Stage<'a>,
    options: RunOptions<'a>,
    step: Span,
    started: Instant,
    transcript: Transcript,
    meter: Meter,
    /// Whether events are written down, which takes most of the time of a run.
    keeps_events: bool,
    /// How many have not been, and when the last of those was.
    events: usize,
    last_event: Time,
    next_reload: Option<Time>,
    index: EventIndex,
    /// The items of all the lists that expectations have read, which their verdicts keep.
    listed: usize,
    probes: ClientProbes<'a>,
    /// The expectations of clients, each with the place of its verdict in the timeline.
    unread: Vec<(usize, Role, &'a Expectation)>,
}

impl<'a> Simulation<'a> {
    fn new(
        staging: Staging<'a>,
        options: RunOptions<'a>,
        step: Span,
        started: Instant,
    ) -> Result<Self, Mistake> {
        let stage = Stage::new(staging, options.seed)?;
        Ok(Self {
            suite: staging.suite,
            meter: Meter::new(&stage.cast),
            keeps_events: options.detail != Detail::Figures || staging.scenario.counts_events(),
            events: 0,
            last_event: Time::ZERO,
            stage,
            options,
            step,
            started,
            transcript: Transcript {
                trace: (options.detail == Detail::Trace).then(Trace::default),
                ..Transcript::default()
            },
            next_reload: options.reload_interval.map(|it| Time::ZERO + it),
            index: EventIndex::default(),
            listed: 0,
            probes: ClientProbes::default(),
            unread: Vec::new(),
        })
    }

    fn play(mut self, mut stops: BTreeSet<Time>, end: Time) -> Result<Transcript, Mistake> {
        let explain = self.options.explain;
        let is_cut_short = end < self.stage.cast.scenario.end;
        self.take_events()?;
        if let Some(link) = self.options.link {
            self.join_clients(link)?;
        }
        let schedule = self.stage.schedule();
        stops.extend(schedule.iter().map(|&(at, _)| at).chain([end]));
        stops.retain(|&at| at <= end || !is_cut_short);
        let (mut entries, mut explained) =
            (schedule.into_iter().peekable(), vec![None; explain.len()]);
        self.take_events()?;
        self.sample();
        for stop in stops {
            self.advance_to(stop)?;
            if self.meter.stopped_at.is_some_and(|it| it < stop) {
                break;
            }
            while let Some((_, entry)) = entries.next_if(|&(at, _)| at == stop) {
                self.carry_out(entry)?;
                self.keep_to_limits(0)?;
            }
            self.sample();
            for (&(role, attribute), last) in explain.iter().zip(&mut explained) {
                let current = Some(self.explanation(role, attribute, Time::ZERO));
                if *last != current {
                    *last = current;
                    self.explain(role, attribute);
                }
            }
        }
        // An expectation whose time never came reads the world as it stopped.
        for (_, entry) in entries.filter(|(_, it)| matches!(it.action, Action::Expect(_))) {
            self.carry_out(entry)?;
        }
        self.transcript.end = self.meter.stopped_at.unwrap_or(end).min(end);
        self.transcript.figures = self.meter.figures(&self.stage.cast, self.transcript.end);
        self.transcript.faults = self.meter.faults;
        match self.options.link {
            Some(_) => self.finish_online(),
            None => Ok(self.transcript),
        }
    }

    fn advance_to(&mut self, time: Time) -> Result<(), Mistake> {
        while self.stage.world().now() < time && self.meter.stopped_at.is_none() {
            let next_step = Time::ZERO
                + self.step * (self.stage.world().now().flicks() / self.step.flicks() + 1);
            let stop = self.next_reload.unwrap_or(time).min(next_step).min(time);
            self.stage.advance_to(stop, &mut self.probes.hook());
            self.transcript.steps += 1;
            self.take_events()?;
            if self.next_reload == Some(stop) {
                self.stage.reload()?;
                self.next_reload = self.options.reload_interval.map(|it| stop + it);
            }
            let last_line = self.transcript.timeline.last().map(|it| it.at);
            if self.stage.world().now() - last_line.unwrap_or_default().max(self.last_event)
                > IDLE_MARGIN
            {
                self.stage.skip_idle_time(time, &mut self.probes.hook());
            }
        }
        self.stage.name_newcomers();
        Ok(())
    }

    fn carry_out(&mut self, entry: &'a Entry) -> Result<(), Mistake> {
        match &entry.action {
            Action::Command {
                command,
                text,
                repeat,
                result,
            } => return (0..*repeat).try_for_each(|_| self.command(entry, command, text, *result)),
            Action::Explain(role, attribute) => self.explain(*role, *attribute),
            Action::Expect(expectations) => {
                return expectations
                    .iter()
                    .try_for_each(|it| self.expect(entry, it));
            }
        }
        Ok(())
    }

    fn expect(&mut self, entry: &Entry, expectation: &'a Expectation) -> Result<(), Mistake> {
        let timeline = &self.transcript.timeline;
        let has_clients = self.options.link.is_some() && entry.at <= self.stage.world().now();
        let actual = match expectation.client.filter(|_| has_clients) {
            Some(role) => {
                self.unread.push((timeline.len(), role, expectation));
                "not read yet".into()
            }
            None => Viewpoint::of_world(&self.stage.cast, self.stage.world()).measure(
                &expectation.reading,
                timeline,
                &mut self.index,
            ),
        };
        self.listed += actual.listed();
        if self.listed > MAX_LISTED {
            return Err(too_many_listed(entry.span.clone()));
        }
        let subject = expectation.subject.clone();
        self.judge(
            entry,
            subject,
            &expectation.test,
            actual,
            expectation.tolerance,
        );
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
            Err(error) => (error.result(), format!("{text}{}", error.note())),
        };
        if let Some(trace) = &mut self.transcript.trace {
            trace.mark_changed(
                command
                    .subject()
                    .and_then(|role| self.stage.cast.id(role).ok()),
            );
        }
        self.write(LineKind::Command {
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
        self.write(LineKind::Expectation(Verdict {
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
            &self.stage.cast.scenario.actors[role.0].name,
        );
        let text = match self.explanation(role, attribute, self.stage.world().now()) {
            Some(explanation) => format!(
                "{actor}.{}",
                explanation.describe(content, |id| self.stage.cast.name(id))
            ),
            None => format!("there is no {actor}.{}", content.name(attribute)),
        };
        self.write(LineKind::Explanation { text });
    }

    fn write(&mut self, kind: LineKind) {
        self.transcript.timeline.push(Line {
            at: self.stage.world().now(),
            kind,
        });
    }

    fn sample(&mut self) {
        if let Some(trace) = &mut self.transcript.trace {
            trace.sample(&self.stage);
        }
    }

    fn keep_to_limits(&self, new_events: usize) -> Result<(), Mistake> {
        if self.transcript.timeline.len() + self.events + new_events > MAX_LINES {
            let now = self.stage.world().now();
            let why = format!(
                "a scenario may have {MAX_LINES} events at most, and this one has more by {now}"
            );
            return Err(Mistake::new(self.stage.cast.scenario.span.clone(), why));
        }
        self.stage
            .keep_to_limits(self.started, self.options.time_limit)
    }

    fn take_events(&mut self) -> Result<(), Mistake> {
        let events = self.stage.take_events();
        self.keep_to_limits(events.len())?;
        if let Some(trace) = &mut self.transcript.trace {
            trace.mark_changed(events.iter().map(|event| event.actor));
        }
        self.meter
            .follow(&events, &self.stage.cast, self.stage.world());
        if !self.keeps_events {
            self.events += events.len();
            self.last_event = events.last().map_or(self.last_event, |it| it.at);
            return Ok(());
        }
        let records = self.stage.cast.records(&events);
        self.transcript
            .timeline
            .extend(records.map(|(at, record)| Line::event(at, record)));
        Ok(())
    }
}

fn too_many_listed(span: Range<usize>) -> Mistake {
    let why = format!(
        "the expectations of a run may list {MAX_LISTED} events in all; narrow this one with `since`"
    );
    Mistake::new(span, why)
}
