//! Attributes: a permanent base, and a current value that is always recomputed from it.

mod aggregate;
mod bounds;
mod dependency;
mod explain;
mod overdraft;
mod tally;
mod update;

use serde::{Deserialize, Serialize};

pub(crate) use aggregate::Aggregate;
pub use aggregate::ModifierOp;
pub(crate) use bounds::Bounds;
pub use explain::{Contribution, Explanation, Standing};
pub(crate) use tally::{MAX_TALLIES, Tally};
pub(crate) use update::{Initialising, NotFinite};

use crate::AttributeId;
use crate::formula::Formula;
use crate::id::ExecutionId;
use crate::number::packed;

#[derive(Debug, Default)]
pub(crate) struct AttributeDef {
    /// The starting base, unless an archetype gives another.
    pub base: Formula,
    /// Gives the base of a derived attribute.
    pub formula: Option<Formula>,
    pub min: Option<Formula>,
    pub max: Option<Formula>,
    pub keep_ratio: bool,
    pub meta: bool,
    /// It is kept for each other actor: see [`tally`].
    pub per_actor: bool,
    pub owner_only: bool,
    pub most_negative_only: bool,
    pub hooks: Option<Box<Hooks>>,
    pub links: Dependents,
}

/// What runs around a change, as formulas or as a game's code.
#[derive(Debug, Default)]
pub(crate) struct Hooks {
    pub veto: Option<Formula>,
    pub pre_execute: Option<Formula>,
    pub pre_base_change: Option<Formula>,
    pub pre_change: Option<Formula>,
    pub post_execute: Option<ExecutionId>,
    pub native: Option<usize>,
}

/// What follows from this attribute, worked out once all content is read.
#[derive(Debug, Default)]
pub(crate) struct Dependents {
    /// Attributes update in rising rank, so each updates once per change.
    pub rank: u32,
    pub derived: Vec<AttributeId>,
    pub bounded: Vec<AttributeId>,
    /// Some lasting effect reads it live.
    pub captured_live: bool,
    /// Some trigger, step or level curve watches it.
    pub watched: bool,
    /// The limit of some threshold reads it, or the level of some grant.
    pub read_by_abilities: bool,
    /// Some lasting effect holds a modifier on it, and one of those is live.
    pub modified: bool,
    pub modified_live: bool,
    /// Some effect's pool absorbs changes to it.
    pub absorbed: bool,
    /// Its bounds, unless a formula moves them.
    pub fixed_bounds: Option<Bounds>,
}

impl AttributeDef {
    /// The formulas that make the current value follow other things, bounds apart.
    pub fn value_formulas(&self) -> impl Iterator<Item = &Formula> {
        self.formula.iter().chain(
            self.hooks
                .as_ref()
                .and_then(|hooks| hooks.pre_change.as_ref()),
        )
    }

    pub fn bound_formulas(&self) -> impl Iterator<Item = &Formula> {
        self.min.iter().chain(&self.max)
    }

    pub fn inputs(&self) -> impl Iterator<Item = AttributeId> {
        let formulas = self.value_formulas().chain(self.bound_formulas());
        formulas
            .flat_map(|formula| &formula.reads.captures)
            .map(|capture| capture.attribute)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
// Without padding, since eight lie in each actor.
#[repr(Rust, packed(2))]
pub(crate) struct AttributeState {
    pub id: AttributeId,
    #[serde(with = "packed")]
    pub base: f64,
    #[serde(with = "packed")]
    pub current: f64,
    /// The maximum that `base` is a share of, if the attribute keeps its ratio. Otherwise 0.
    #[serde(with = "packed")]
    pub scale: f64,
}

impl AttributeState {
    pub fn new(id: AttributeId, value: f64) -> Self {
        Self {
            id,
            base: value,
            current: value,
            scale: 0.0,
        }
    }
}
