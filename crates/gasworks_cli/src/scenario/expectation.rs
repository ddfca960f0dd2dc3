//! What a timeline can ask about, and what it can require of the answer.

use std::fmt;

use gasworks::{
    AbilityId, ArchetypeId, AttributeId, EffectId, ItemId, ProjectileId, Readable, Tag, TagQuery,
    Time, ZoneId,
};
use serde::Serialize;

use super::Role;
use crate::simulation::Topic;

pub(crate) struct Expectation {
    /// The reading in words.
    pub subject: String,
    pub reading: Reading,
    pub test: Test,
    pub tolerance: f64,
    /// Whose client it reads, if there are clients.
    pub client: Option<Role>,
}

#[derive(Clone)]
pub(crate) enum Reading {
    Of(Role, Gauge),
    /// `alive`, `dead`, `no_avatar` or `gone`.
    State(Role),
    Projectiles(ProjectileId),
    /// Those that are not consumed.
    Zones(ZoneId),
    /// On a client, with the stand-ins for its summons.
    Actors(ArchetypeId),
    EventCount(EventFilter),
    Events(EventFilter, Column),
}

/// Something to read off an actor.
#[derive(Clone)]
pub(crate) enum Gauge {
    Current(AttributeId),
    Base(AttributeId),
    /// The value that a `per_actor` attribute has for another actor.
    Toward(AttributeId, Role),
    Level,
    TagCount {
        tag: Tag,
        exact: bool,
    },
    Query(TagQuery),
    Stacks(EffectId),
    TimeLeft(EffectId),
    Pool(EffectId),
    Granted(AbilityId),
    Running(AbilityId),
    Cooldown(AbilityId),
    Charges(AbilityId),
    Item(ItemId),
    Position,
}

#[derive(Clone)]
pub(crate) struct EventFilter {
    pub topic: Topic,
    /// The event's own name, as content spells it.
    pub of: Option<String>,
    pub on: Option<Role>,
    pub from: Option<Role>,
    pub result: Option<&'static str>,
    pub tagged: Option<Tag>,
    pub handler: Option<Tag>,
    pub since: Time,
}

/// What to list of each event.
#[derive(Clone, Copy)]
pub(crate) enum Column {
    Time,
    Name,
    Result,
    Value,
}

pub(crate) enum Test {
    Is(Value),
    AtLeast(f64),
    AtMost(f64),
    Above(f64),
    Below(f64),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Value {
    Number(f64),
    Flag(bool),
    Word(String),
    List(Vec<Value>),
}

impl Test {
    pub fn passes(&self, actual: &Value, tolerance: f64) -> bool {
        let near = |limit| Value::Number(limit).admits(actual, tolerance);
        match (self, actual) {
            (Self::Is(expected), _) => expected.admits(actual, tolerance),
            (&Self::AtLeast(limit), &Value::Number(actual)) => actual > limit || near(limit),
            (&Self::AtMost(limit), &Value::Number(actual)) => actual < limit || near(limit),
            (&Self::Above(limit), &Value::Number(actual)) => actual > limit && !near(limit),
            (&Self::Below(limit), &Value::Number(actual)) => actual < limit && !near(limit),
            _ => false,
        }
    }
}

impl Value {
    /// How many items it has, if it is a list.
    pub fn listed(&self) -> usize {
        match self {
            Self::List(items) => items.len(),
            _ => 0,
        }
    }

    fn admits(&self, actual: &Self, tolerance: f64) -> bool {
        match (self, actual) {
            (&Self::Number(expected), &Self::Number(actual)) => {
                (expected - actual).abs() <= tolerance
            }
            (&Self::Flag(expected), &Self::Number(count)) => expected == (count > 0.0),
            (Self::List(expected), Self::List(actual)) => {
                expected.len() == actual.len()
                    && expected
                        .iter()
                        .zip(actual)
                        .all(|(expected, actual)| expected.admits(actual, tolerance))
            }
            _ => self == actual,
        }
    }
}

/// A coordinate, by way of its shortest decimal, so that 0.1 is not shown as 0.10000000149.
impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Number(number.to_string().parse().unwrap_or(number.into()))
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<&str> for Value {
    fn from(word: &str) -> Self {
        Self::Word(word.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => Readable(*number).fmt(f),
            Self::Flag(flag) => flag.fmt(f),
            Self::Word(word) => word.fmt(f),
            Self::List(items) => write!(
                f,
                "[{}]",
                items
                    .iter()
                    .map(Self::to_string)
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Is(value) => value.fmt(f),
            Self::AtLeast(limit) => write!(f, "at least {limit}"),
            Self::AtMost(limit) => write!(f, "at most {limit}"),
            Self::Above(limit) => write!(f, "above {limit}"),
            Self::Below(limit) => write!(f, "below {limit}"),
        }
    }
}
