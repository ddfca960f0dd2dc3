//! The keys of `measures` and `stop_when`.

use gasworks::grammar::keys;
use gasworks::grammar::shape::Shape::*;
use gasworks::grammar::shape::*;

use super::SubjectKey;
use super::expectations::LimitKey;

keys! {
    /// What gives a condition its kind.
    pub(crate) enum ConditionKey {
        /// This actor is dead.
        Dead = "dead": Text;
        /// An attribute, such as "troll.Health", is past a limit.
        Attribute = "attribute": Text => LimitKey::declarations();
        /// The actor has this tag.
        Tag = "tag": Text => SubjectKey::declarations();
        /// This effect is on the actor, and is not inhibited.
        Effect = "effect": Text => SubjectKey::declarations();
        /// The actor is using this ability.
        Running = "running": Text => SubjectKey::declarations();
    }

    /// What gives a measure its kind.
    pub(crate) enum MeasureKey {
        /// The seconds until this first holds.
        TimeUntil = "time_until": condition();
        /// 1 if this ever holds, or else 0. Over many runs, that is its chance.
        Happens = "happens": condition();
        /// The share of the run for which this holds, from 0 to 1.
        Uptime = "uptime": condition();
        /// The value of an attribute, such as "hero.Health", at the end.
        Final = "final": Text;
        /// How often the actor starts this ability.
        Casts = "casts": Text => SubjectKey::declarations();
        /// What effects take from an attribute, such as "troll.Health".
        Damage = "damage": Text => FlowKey::declarations();
        /// What effects add to an attribute.
        Healing = "healing": Text => FlowKey::declarations();
        /// What effects would have added to an attribute, but for its maximum.
        Wasted = "wasted": Text => FlowKey::declarations();
        /// What effects would have taken from an attribute, but for its minimum.
        Overkill = "overkill": Text => FlowKey::declarations();
    }

    pub(crate) enum FlowKey {
        /// Counts only what this actor has applied.
        From = "from": Text;
        /// Counts only what this ability has applied.
        Ability = "ability": Text;
        /// Counts only this effect.
        Effect = "effect": Text;
        /// Divides it by the length of the run.
        PerSecond = "per_second": Flag;
    }
}

pub(super) fn condition() -> Shape {
    Shared("condition", || either(kinds::<ConditionKey>(&[])))
}

pub(super) fn measure() -> Shape {
    either(kinds::<MeasureKey>(&[]))
}
