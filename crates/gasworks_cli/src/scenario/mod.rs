//! Scenarios: some actors, what they are told to do, and what must then be true.

mod command;
mod expectation;
pub(crate) mod keys;
mod measure;
mod read;

use std::ops::Range;

use gasworks::grammar::TableError;
use gasworks::{
    AttributeId, Content, CueRouter, Flaw, MapId, Mover, NewActor, Span, Tag, Time, Vector, Wall,
    Zone,
};

pub(crate) use command::{Change, Command, Message, Recipe, SpecSource};
pub(crate) use expectation::{Column, EventFilter, Expectation, Gauge, Reading, Test, Value};
pub(crate) use measure::{Condition, ConditionId, Direction, Flow, Measure, Quantity, State};
pub(crate) use read::{content_paths, footprint, read};

use crate::diagnostic::Diagnostic;
use crate::files::File;

pub(crate) struct Scenario {
    pub variant: Option<String>,
    /// Of its table.
    pub span: Range<usize>,
    pub seed: u64,
    pub rolls: Vec<f32>,
    /// The most that the clock advances at once.
    pub step: Span,
    /// The latest.
    pub end: Time,
    /// All that the measures and `stop_when` watch.
    pub conditions: Vec<Condition>,
    pub stop_when: Vec<ConditionId>,
    pub measures: Vec<Measure>,
    pub actors: Vec<Actor>,
    pub map: Option<MapId>,
    pub pawns_block: bool,
    pub walls: Vec<Wall>,
    pub zones: Vec<Zone>,
    /// Each handler is known by the tag that it handles.
    pub cue_handlers: CueRouter<Tag>,
    /// In the order of running: by time, and at one instant the commands first.
    pub timeline: Vec<Entry>,
}

pub(crate) struct Actor {
    pub name: String,
    pub span: Range<usize>,
    /// `None` for a name that waits for an ability to spawn its actor.
    pub new: Option<NewActor>,
    pub position: Option<Vector>,
    pub radius: f32,
    pub mover: Option<Mover>,
}

/// An actor, by its place in [`Scenario::actors`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Role(pub usize);

pub(crate) struct Entry {
    pub at: Time,
    pub span: Range<usize>,
    pub action: Action,
}

pub(crate) enum Action {
    Command {
        command: Command,
        /// The entry in words.
        text: String,
        repeat: u16,
        /// What each repetition must come to.
        result: Option<&'static str>,
    },
    Expect(Vec<Expectation>),
    Explain(Role, AttributeId),
}

/// Something wrong with a scenario, and the bytes of its file that say it.
pub(crate) struct Mistake {
    pub span: Range<usize>,
    pub message: String,
}

impl Mistake {
    pub fn new(span: Range<usize>, message: impl ToString) -> Self {
        Self {
            span,
            message: message.to_string(),
        }
    }

    pub fn in_file(self, file: &File) -> Diagnostic {
        Diagnostic::at(file, self.span, self.message)
    }
}

impl TableError<Range<usize>> for Mistake {
    fn from_flaw(span: Range<usize>, flaw: Flaw) -> Self {
        Self::new(span, flaw)
    }
}

impl Scenario {
    pub fn expectations(&self) -> impl Iterator<Item = &Expectation> {
        self.timeline.iter().flat_map(|entry| match &entry.action {
            Action::Expect(expectations) => &expectations[..],
            _ => &[],
        })
    }

    /// Whether an expectation needs all the events of a run to be kept.
    pub fn counts_events(&self) -> bool {
        let mut readings = self.expectations().map(|it| &it.reading);
        readings.any(|it| matches!(it, Reading::EventCount(_) | Reading::Events(..)))
    }

    /// What a path such as `hero.Health` names.
    pub fn attribute(&self, content: &Content, path: &str) -> Result<(Role, AttributeId), String> {
        read::Names {
            content,
            actors: &self.actors,
        }
        .attribute(path)
    }

    pub fn role(&self, content: &Content, name: &str) -> Result<Role, String> {
        let actors = &self.actors;
        read::Names { content, actors }.role_named(name)
    }
}
