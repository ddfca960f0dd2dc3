//! Effects: what content says of them.

mod active;
mod apply;
mod execute;
mod execution;
mod inhibition;
mod loan;
mod periodic;
mod pool;
mod removal;
mod spec;
mod stacking;
mod ward;

pub(crate) use active::Magnitudes;
pub use active::{ActiveEffect, EffectHandle};
pub(crate) use apply::{MAX_EFFECTS, Prepared};
pub(crate) use execute::Change;
pub(crate) use execution::{Conditional, ExecutionDef, OutcomeDef, Output, Report, ScopedModifier};
pub(crate) use loan::{Lender, Loan, Term};
pub(crate) use pool::{Absorb, Adjustment, Pool, PoolDef};
pub(crate) use spec::Details;
pub use spec::{Causer, Spec};
pub(crate) use ward::{Intercepted, MAX_INTERCEPTED, Ward};

use crate::ability::Alteration;
use crate::actor::archetype::AbilityGrant;
use crate::content::Definitions;
use crate::formula::{Capture, Formula};
use crate::id::ExecutionId;
use crate::tag::{Requirement, Tagged};
use crate::{AttributeId, EffectId, ModifierOp, Tag, TagSet};

/// One bit each says whether a modifier's tag requirements held.
pub(crate) const MAX_MODIFIERS: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct EffectDef {
    pub duration: Duration,
    pub period: Option<Period>,
    pub modifiers: Vec<ModifierDef>,
    pub executions: Vec<ExecutionId>,
    pub stacking: Option<Stacking>,
    /// Asset tags, which only describe the effect.
    pub tags: TagSet,
    pub grants_tags: TagSet,
    pub blocks_abilities: TagSet,
    pub grants_abilities: Vec<AbilityGrant>,
    pub cues: Vec<CueDef>,
    pub application: Option<Requirement>,
    pub check: Option<Formula>,
    pub chance: Option<Formula>,
    pub ongoing: Option<Requirement>,
    pub removal: Option<Requirement>,
    pub removes: Vec<EffectFilter>,
    pub immune_to: Vec<EffectFilter>,
    pub additional: Vec<Additional>,
    pub on_expire: Vec<EffectId>,
    pub on_remove: Vec<EffectId>,
    pub on_end: Vec<EffectId>,
    pub survives: Vec<LifecycleEvent>,
    pub pool: Option<PoolDef>,
    pub intercepts: Option<Ward>,
    pub alters: Vec<Alteration>,
    /// Buttons start nothing while it is on.
    pub blocks_input: bool,
    /// Its modifiers execute on the attributes of stowed items too.
    pub reaches_stowed: bool,
    /// It pays for some ability, so nothing absorbs it.
    pub is_cost: bool,
    /// All that its formulas and executions, and the hooks that they reach, need stored in the spec.
    pub captures: Vec<Capture>,
    /// It lasts, and reads its source live.
    pub follows_source: bool,
    pub shortcuts: Shortcuts,
}

/// What is the same in every application of an effect, worked out once all content is read.
#[derive(Debug, Default)]
pub(crate) struct Shortcuts {
    /// What each held modifier acts on, and how.
    pub held: Box<[(AttributeId, ModifierOp)]>,
    /// No immunity, requirement, check or chance can refuse it.
    pub always_admitted: bool,
    /// Its timers and magnitudes, if they are all numbers.
    pub prepared: Option<Prepared>,
    /// What executing one stack does, if that is only to change bases by numbers, with no hook.
    pub changes: Option<Box<[Change]>>,
    /// No execution or hook has a say in what its modifiers add.
    pub executes_plainly: bool,
    /// Its timers, held magnitudes or cues may roll.
    pub holds_rolls: bool,
}

#[derive(Debug, Default)]
pub(crate) enum Duration {
    #[default]
    Instant,
    Timed(Formula),
    Infinite,
}

#[derive(Debug)]
pub(crate) struct Period {
    pub length: Formula,
    pub execute_on_apply: bool,
    pub on_resume: Resume,
    /// At expiry it executes for the part of a period that has passed.
    pub partial_tick: bool,
}

/// When a periodic effect next ticks, once it is no longer inhibited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Resume {
    #[default]
    KeepSchedule,
    RestartPeriod,
    ExecuteAndRestart,
}

#[derive(Debug)]
pub(crate) struct ModifierDef {
    pub attribute: AttributeId,
    pub op: ModifierOp,
    pub magnitude: Formula,
    pub live: bool,
    /// Of the source's tags, and of the target's.
    pub requirements: Option<Box<[Requirement; 2]>>,
}

#[derive(Debug, Default)]
pub(crate) struct Stacking {
    pub by_source: bool,
    pub limit: u16,
    pub restart_duration: bool,
    pub restart_period: bool,
    pub on_expire: Expiry,
    pub overflow: Overflow,
    pub overflow_effects: Vec<EffectId>,
}

/// What a stack does when its time runs out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Expiry {
    #[default]
    Clear,
    RemoveOne,
    Refresh,
}

/// What applying to a full stack does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Overflow {
    #[default]
    Allow,
    Deny,
    Clear,
}

#[derive(Debug)]
pub(crate) struct CueDef {
    pub tag: Tag,
    pub magnitude: Option<Formula>,
}

#[derive(Debug)]
pub(crate) struct Additional {
    pub effect: EffectId,
    pub source: Requirement,
}

/// An event in an actor's life that ends each of its effects, except those that list it in `survives`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LifecycleEvent {
    Death,
    Travel,
}

/// Picks effects. Every part that is given must hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct EffectFilter {
    pub effects: Vec<EffectId>,
    /// Of the effect's asset and granted tags together.
    pub tags: Requirement,
    pub source: Requirement,
}

impl EffectFilter {
    pub fn matches(&self, content: &Definitions, spec: &Spec) -> bool {
        (self.effects.is_empty() || self.effects.contains(&spec.effect))
            && self
                .tags
                .passes(&content.tags, &content.effects[spec.effect])
            && self
                .source
                .passes(&content.tags, &spec.details().source_tags)
    }
}

impl Tagged for EffectDef {
    fn held(&self) -> impl Iterator<Item = Tag> {
        self.tags.iter().chain(self.grants_tags.iter())
    }
}

impl EffectDef {
    #[inline]
    pub fn is_instant(&self) -> bool {
        matches!(self.duration, Duration::Instant)
    }

    /// Whether its modifiers change the base, rather than being held over it.
    #[inline]
    pub fn executes(&self) -> bool {
        self.is_instant() || self.period.is_some()
    }

    #[inline]
    pub fn held_modifiers(&self) -> &[ModifierDef] {
        if self.executes() {
            &[]
        } else {
            &self.modifiers
        }
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let duration = match &self.duration {
            Duration::Timed(formula) => Some(formula),
            Duration::Instant | Duration::Infinite => None,
        };
        let of_pool = self.pool.iter().flat_map(|pool| {
            let share = pool.absorbs.iter().map(|absorb| &absorb.share);
            share.chain(&pool.drain).chain([&pool.size])
        });
        let altered = self.alters.iter().flat_map(|it| &it.changes);
        self.modifiers
            .iter()
            .map(|modifier| &modifier.magnitude)
            .chain(duration)
            .chain(self.period.iter().map(|period| &period.length))
            .chain(self.cues.iter().flat_map(|cue| &cue.magnitude))
            .chain(&self.check)
            .chain(&self.chance)
            .chain(of_pool)
            .chain(altered.map(|(.., formula)| formula))
    }

    /// The effects that it can lead to directly, executions apart.
    pub fn followers(&self) -> impl Iterator<Item = EffectId> {
        let overflow = self
            .stacking
            .iter()
            .flat_map(|stacking| &stacking.overflow_effects);
        let lists = overflow
            .chain(&self.on_expire)
            .chain(&self.on_remove)
            .chain(&self.on_end);
        lists
            .copied()
            .chain(self.additional.iter().map(|additional| additional.effect))
    }
}
