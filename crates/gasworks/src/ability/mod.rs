//! Abilities: what content says of them, and what an actor keeps of them.

mod actions;
mod activation;
mod aiming;
mod checks;
mod cooldown;
mod cost;
mod grant;
mod grants;
mod input;
mod launching;
mod moving;
mod passive;
mod recipients;
mod run;
mod script;
mod shapes;
mod signal;
mod spawning;
pub(crate) mod step;
mod talent;
mod targeting;
mod threshold;
mod variables;
mod waits;
mod walk;

pub(crate) use activation::Stop;
pub(crate) use checks::MAX_RUNS;
pub(crate) use cooldown::Cooldown;
pub use cooldown::Readiness;
pub use grant::{AbilityHandle, Grant, Granted};
pub(crate) use grant::{Grantor, MAX_GRANTED};
pub(crate) use grants::Grants;

pub(crate) use aiming::{Aiming, MAX_PELLETS, Offset, Scatter, tilted, turned};
pub(crate) use launching::LaunchOptions;
pub(crate) use moving::{Extent, Heading, ImpulseStep, MoveStep, TeleportStep};
pub use run::Run;
pub(crate) use run::{At, Cursor};
pub(crate) use script::{Cast, ScriptStart};
pub(crate) use shapes::Shape;
pub(crate) use signal::Signal;
pub(crate) use spawning::{SpawnStep, Spawnable, SummonOptions};
pub(crate) use talent::{Alteration, Aspect, Scale};
pub(crate) use targeting::{Ranking, TargetStep};
pub(crate) use threshold::{Crossing, Firing};
pub(crate) use variables::{VariableNames, Variables};

use crate::content::Outline;
use crate::formula::Formula;
use crate::tag::Requirement;
use crate::{AttributeId, EffectId, InputId, Span, Tag, TagSet};
use step::{Act, Await, Block, Step, StepKind};

#[derive(Debug, Default)]
pub(crate) struct AbilityDef {
    /// What other abilities' `cancels` and `blocks` match.
    pub tags: TagSet,
    pub input: Option<InputId>,
    pub cancel_input: Option<InputId>,
    pub cost: Option<Cost>,
    pub cooldown: Option<CooldownDef>,
    /// From the keys `requires`, `blocked_by` and `query`.
    pub owner: Requirement,
    /// These cancel it, and block it too.
    pub cancelled_by: TagSet,
    /// Of the payload's instigator and target.
    pub source: Requirement,
    pub target: Requirement,
    pub check: Option<Formula>,
    pub cancels: TagSet,
    pub blocks: TagSet,
    /// On the owner while it runs.
    pub grants_tags: TagSet,
    pub instancing: Instancing,
    pub server_only: bool,
    /// True unless content says otherwise.
    pub needs_avatar: bool,
    /// Starts when granted, and again once whatever interrupted it is over.
    pub passive: bool,
    /// A second press ends it.
    pub toggle: bool,
    /// Letting go ends it.
    pub channelled: bool,
    pub repeat_while_held: bool,
    /// How long a refused press is tried again.
    pub buffer: Span,
    pub triggers: Vec<Trigger>,
    /// Every step of the three blocks below, numbered depth first.
    pub program: Vec<Step>,
    pub steps: Block,
    pub outline: Outline,
    /// These two never wait. `on_cancel` runs first.
    pub on_cancel: Block,
    pub on_end: Block,
    pub variables: VariableNames,
    /// Some step asks who is not yet hit, so its runs keep a list.
    pub counts_hits: bool,
    /// What its formulas and steps read of the owner's past.
    pub recalls: Option<crate::actor::Recall>,
    /// It is a list of steps in another definition, and nobody is granted it: see [`script`].
    pub is_script: bool,
}

impl AbilityDef {
    pub fn starts_by_itself(&self) -> bool {
        self.passive || (self.input.is_none() && !self.triggers.is_empty())
    }

    /// Whether its owner dies in it, whichever way it branches.
    pub fn is_lethal(&self) -> bool {
        let mut steps = self.program.iter();
        steps.any(|step| step.parent.is_none() && matches!(step.kind, StepKind::Act(Act::Die)))
    }

    /// Of its triggers and of its waiting steps.
    pub fn watches(&self) -> impl Iterator<Item = &Watch> {
        let of_triggers = self.triggers.iter().filter_map(|trigger| match trigger {
            Trigger::Attribute(_, watch) => Some(watch),
            _ => None,
        });
        let of_steps = self.program.iter().filter_map(|step| match &step.kind {
            StepKind::Await(Await::Attribute(_, watch)) => Some(watch),
            _ => None,
        });
        of_triggers.chain(of_steps)
    }
}

/// An instant effect: `cost_effect = "Name"`, or `cost = { Mana = 20 }`, for which loading makes one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    pub effect: EffectId,
    pub inline: bool,
}

#[derive(Debug)]
pub(crate) enum CooldownDef {
    /// `cooldown = 3`, with `charges` of 1 or more.
    Inline { length: Formula, charges: u8 },
    /// `cooldown_effect = "Name"`: a timed effect that grants tags.
    Effect(EffectId),
}

/// What activating a running ability does: `"per_actor"`, `"retrigger"` or `"per_execution"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Instancing {
    #[default]
    PerActor,
    Retrigger,
    PerExecution,
}

/// What starts an ability without a press.
#[derive(Debug)]
pub(crate) enum Trigger {
    /// `{ event = "Tag" }`
    Event(Tag),
    /// `{ tag_added = "Tag" }`
    TagAdded(Tag),
    /// `{ tag_removed = "Tag" }`
    TagRemoved(Tag),
    /// `{ tag_present = "Tag" }`
    TagPresent(Tag),
    /// `{ attribute = "Health", at_most = 0 }`. A threshold fires as it is crossed.
    Attribute(AttributeId, Watch),
}

/// Which changes of an attribute count.
#[derive(Debug)]
pub(crate) enum Watch {
    AnyChange,
    /// `change = "up"` and `change = "down"`
    Rise,
    Fall,
    /// `below`, `at_most`, `above` and `at_least`, whose formulas read the actor alone.
    Below(Formula),
    AtMost(Formula),
    Above(Formula),
    AtLeast(Formula),
}
