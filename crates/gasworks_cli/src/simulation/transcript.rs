//! What is written down of one run.

use std::ops::Range;

use gasworks::Time;
use gasworks_net::testing::Outcome;
use serde::{Serialize, Serializer};

use super::record::Record;
use super::{Figure, Trace};
use crate::scenario::Value;

#[derive(Default, Serialize)]
pub(crate) struct Transcript {
    pub timeline: Vec<Line>,
    /// How the clients fared, if there were any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<Outcome>,
    #[serde(skip)]
    pub trace: Option<Trace>,
    /// By measure.
    #[serde(skip)]
    pub figures: Vec<Figure>,
    /// When it stopped, or reached `until`.
    #[serde(serialize_with = "as_seconds")]
    pub end: Time,
    #[serde(skip)]
    pub faults: usize,
    #[serde(skip)]
    pub(super) steps: u64,
}

#[derive(Serialize)]
pub(crate) struct Line {
    #[serde(serialize_with = "as_seconds")]
    pub at: Time,
    #[serde(flatten)]
    pub kind: LineKind,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum LineKind {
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

pub(crate) fn as_seconds<S: Serializer>(time: &Time, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(time.as_secs())
}

impl Line {
    pub(super) fn event(at: Time, record: Record) -> Self {
        Self {
            at,
            kind: LineKind::Event(record),
        }
    }

    pub(super) fn record(&self) -> Option<&Record> {
        match &self.kind {
            LineKind::Event(record) => Some(record),
            _ => None,
        }
    }
}

impl Transcript {
    pub fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.timeline.iter().filter_map(|line| {
            if let LineKind::Expectation(verdict) = &line.kind {
                Some(verdict)
            } else {
                None
            }
        })
    }

    /// Events and steps of the clock.
    pub fn work(&self) -> u64 {
        self.timeline.len() as u64 + self.steps.max(1)
    }

    pub fn records(&self) -> impl Iterator<Item = (Time, &Record)> {
        self.timeline
            .iter()
            .filter_map(|line| Some((line.at, line.record()?)))
    }
}
