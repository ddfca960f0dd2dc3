//! The controller over a tooltip.

use bevy::prelude::*;
use gasworks::{AbilityId, InstanceId, ItemId, SkillId, Tooltip};

use super::{Model, WidgetController};

/// Reads what something does in the subject's hands. A client knows this only of its own player.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum WatchTooltip {
    /// An ability, at the level at which it is granted.
    Ability(AbilityId),
    /// A skill, at its rank.
    Skill(SkillId),
    /// An item that the subject has.
    Instance(InstanceId),
    /// An item as a shop of this level sells it.
    Ware(ItemId, u16),
}

/// What [`WatchTooltip`] reads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TooltipStatus {
    /// As it is. There is none for an ability that is not granted, or a skill that is not learned.
    pub now: Option<Tooltip>,
    /// One level higher. There is none for a skill at its highest rank.
    pub next: Option<Tooltip>,
}

impl WidgetController for WatchTooltip {
    type Value = TooltipStatus;

    fn read(&self, model: &Model) -> Option<TooltipStatus> {
        let (system, content) = (model.actor()?.system()?, model.content());
        let (now, next) = match *self {
            Self::Ability(ability) => {
                let granted = system.abilities().iter().find(|it| it.ability() == ability);
                let (level, at) = (granted.map(|it| it.level()), |level| {
                    system.ability_tooltip(content, ability, level)
                });
                (level.map(at), Some(at(level.unwrap_or(0.0) + 1.0)))
            }
            Self::Skill(skill) => {
                let (rank, at) = (system.rank(skill), |rank| {
                    system.skill_tooltip(content, skill, rank)
                });
                (
                    (rank > 0).then(|| at(rank)),
                    (rank < content.skill_ranks(skill)).then(|| at(rank + 1)),
                )
            }
            Self::Instance(id) => {
                let mut instance = system.inventory().get(id)?.clone();
                let now = system.item_tooltip(content, &instance);
                instance.level = instance.level.saturating_add(1);
                (Some(now), Some(system.item_tooltip(content, &instance)))
            }
            Self::Ware(item, level) => {
                let at = |level| Some(system.ware_tooltip(content, item, level));
                (at(level), at(level.saturating_add(1)))
            }
        };
        Some(TooltipStatus { now, next })
    }
}
