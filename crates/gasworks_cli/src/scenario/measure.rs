//! What a scenario measures, and what it stops on.

use gasworks::{AbilityId, AttributeId, EffectId, Tag};

use super::{Role, Test};

/// Something that is true of an actor for a time.
pub(crate) struct Condition {
    pub role: Role,
    pub state: State,
}

pub(crate) enum State {
    Dead,
    Attribute(AttributeId, Test),
    Tag(Tag),
    Effect(EffectId),
    Running(AbilityId),
}

/// A condition, by its place in [`Scenario::conditions`](super::Scenario::conditions).
#[derive(Clone, Copy)]
pub(crate) struct ConditionId(pub usize);

pub(crate) struct Measure {
    pub name: String,
    pub quantity: Quantity,
    /// Nobody asked for it, so it is shown only if it changes.
    pub is_implicit: bool,
}

pub(crate) enum Quantity {
    /// A run in which it never holds has no value.
    TimeUntil(ConditionId),
    /// 1 or 0.
    Happens(ConditionId),
    /// The share of the run for which it holds.
    Uptime(ConditionId),
    Final(Role, AttributeId),
    Casts(Role, AbilityId),
    Flow(Flow),
}

/// A sum of what effects do to an attribute.
pub(crate) struct Flow {
    pub direction: Direction,
    pub role: Role,
    pub attribute: AttributeId,
    pub from: Option<Role>,
    pub ability: Option<AbilityId>,
    pub effect: Option<EffectId>,
    pub per_second: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Damage,
    Healing,
    /// What the maximum kept it from gaining.
    Wasted,
    /// What the minimum kept it from losing.
    Overkill,
}
