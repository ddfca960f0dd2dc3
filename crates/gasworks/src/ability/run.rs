//! A running ability: a cursor for each step that is under way, and a few variables.

use serde::{Deserialize, Serialize};

use super::Variables;
use super::step::StepIndex;
use crate::content::Definitions;
use crate::formula::Scope;
use crate::number::packed;
use crate::time::FineTime;
use crate::{
    AbilityHandle, AbilityId, AbilitySystem, ActorId, Cause, Cue, Hit, InputId, Payload, Span, Time,
};

/// One run of an ability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub(crate) id: Cause,
    pub(crate) ability: AbilityId,
    pub(crate) grant: AbilityHandle,
    #[serde(with = "packed")]
    pub(crate) level: f64,
    pub(crate) input: Option<InputId>,
    pub(crate) started_at: Time,
    /// What the last wait for a press or release measured.
    pub(crate) held: Span,
    /// Its clean-up is running. Never true between operations.
    pub(crate) stopping: bool,
    pub(crate) payload: Option<Box<Payload>>,
    pub(crate) targets: Vec<Hit>,
    /// Oldest first.
    pub(crate) cursors: Vec<Cursor>,
    /// The looping cues that end with it.
    pub(crate) cues: Vec<Cue>,
    /// The actors that it has applied effects to for as long as it lasts.
    pub(crate) borrowers: Vec<ActorId>,
    pub(crate) variables: Option<Box<Variables>>,
}

/// A step that is under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cursor {
    /// From the run, the step and the rounds of the steps around it.
    pub id: Cause,
    pub step: StepIndex,
    pub since: FineTime,
    pub due: FineTime,
    /// It is waiting itself, rather than acting or running a block.
    pub waiting: bool,
    /// Arms, iterations or events begun so far.
    pub round: u32,
    /// Arms or iterations not finished yet. For a wait on a threshold, 1 while the value is past it.
    pub left: u32,
    /// What a game's own step remembers.
    pub memory: Vec<u8>,
}

/// Where a step is running. Anything that a step sets off may end it, so it is looked up anew each time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct At {
    pub ability: AbilityId,
    pub run: Cause,
    pub step: StepIndex,
    pub cursor: Cause,
}

impl Run {
    /// One that has taken no step yet, and has neither input nor payload.
    pub(crate) fn new(
        id: Cause,
        ability: AbilityId,
        grant: AbilityHandle,
        level: f64,
        started_at: Time,
    ) -> Self {
        Self {
            id,
            ability,
            grant,
            level,
            input: None,
            started_at,
            held: Span::ZERO,
            stopping: false,
            payload: None,
            targets: Vec::new(),
            cursors: Vec::new(),
            cues: Vec::new(),
            borrowers: Vec::new(),
            variables: None,
        }
    }

    /// Tells it from other runs.
    pub fn id(&self) -> Cause {
        self.id
    }

    /// Which ability.
    pub fn ability(&self) -> AbilityId {
        self.ability
    }

    /// The level that it runs at.
    pub fn level(&self) -> f32 {
        self.level as f32
    }

    /// When it started.
    pub fn started_at(&self) -> Time {
        self.started_at
    }

    /// What its last wait for a press or release measured.
    pub fn held(&self) -> Span {
        self.held
    }

    /// What its last targeting step found.
    pub fn targets(&self) -> &[Hit] {
        &self.targets
    }

    pub(crate) fn at(&self, cursor: &Cursor) -> At {
        At {
            ability: self.ability,
            run: self.id,
            step: cursor.step,
            cursor: cursor.id,
        }
    }

    pub(crate) fn instigator(&self) -> Option<ActorId> {
        self.payload.as_ref()?.instigator
    }
}

impl AbilitySystem {
    /// The runs that this machine moves on. A client leaves server-only ones to the server.
    pub(crate) fn live_runs(
        &self,
        content: &Definitions,
        authority: bool,
    ) -> impl Iterator<Item = &Run> {
        self.runs()
            .iter()
            .filter(move |run| authority || !content.abilities[run.ability].server_only)
    }

    pub(crate) fn cursor(&self, at: At) -> Option<&Cursor> {
        self.run(at.run)?
            .cursors
            .iter()
            .find(|cursor| cursor.id == at.cursor)
    }

    pub(crate) fn cursor_mut(&mut self, at: At) -> Option<&mut Cursor> {
        self.run_mut(at.run)?
            .cursors
            .iter_mut()
            .find(|cursor| cursor.id == at.cursor)
    }

    /// What a step's formulas see. Each round rolls anew.
    pub(crate) fn scope(&self, at: At) -> Scope<'static> {
        let (level, round) = (
            self.run(at.run).map_or(1.0, |run| run.level),
            self.cursor(at).map_or(0, |cursor| cursor.round),
        );
        Scope {
            run: Some(at.run),
            ..Scope::new(level, at.cursor.then(round.into()))
        }
    }
}
