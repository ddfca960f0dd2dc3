//! Controllers over an actor's level and skills.

use bevy::prelude::*;
use gasworks::{AbilityId, AttributeId, InputId, RequestRefusal, SkillId};

use super::{Model, Ratio, WidgetController};

/// Reads the level, and the way to the next.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WatchLevel;

/// What [`WatchLevel`] reads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelStatus {
    /// The level.
    pub level: u16,
    /// The experience gained within it, and what it takes in all. There is none at the highest level,
    /// and a client knows only its own player's.
    pub experience: Option<Ratio>,
}

impl WidgetController for WatchLevel {
    type Value = LevelStatus;

    fn read(&self, model: &Model) -> Option<LevelStatus> {
        let actor = model.actor()?;
        let experience = actor.system().and_then(|it| it.experience(model.content()));
        Some(LevelStatus {
            level: actor.level(),
            experience: experience.map(|(gained, needed)| Ratio {
                value: gained as f32,
                max: needed as f32,
            }),
        })
    }
}

/// Reads the skills of the subject's archetype, for a spell menu. A client knows only its own player's.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WatchSkills;

/// One of the skills that [`WatchSkills`] reads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SkillStatus {
    /// Which skill.
    pub skill: SkillId,
    /// 0 until it has been learned.
    pub rank: u16,
    /// The highest.
    pub ranks: u16,
    /// What pays for the next rank, and how much.
    pub cost: Option<(AttributeId, f64)>,
    /// Whether the next rank can be learned now.
    pub can_learn: Result<(), RequestRefusal>,
    /// Whether the last can be given back.
    pub can_refund: Result<(), RequestRefusal>,
    /// The ability that it grants.
    pub ability: Option<AbilityId>,
    /// The button that this is on.
    pub input: Option<InputId>,
}

impl WidgetController for WatchSkills {
    type Value = Vec<SkillStatus>;

    fn read(&self, model: &Model) -> Option<Vec<SkillStatus>> {
        let (system, content) = (model.actor()?.system()?, model.content());
        let status = |&skill: &SkillId| SkillStatus {
            skill,
            rank: system.rank(skill),
            ranks: content.skill_ranks(skill),
            cost: system.skill_cost(content, skill),
            can_learn: system.can_learn(content, skill),
            can_refund: system.can_refund(content, skill),
            ability: content.skill_ability(skill),
            input: content
                .skill_ability(skill)
                .and_then(|it| system.input_of(it)),
        };
        Some(system.skills(content).iter().map(status).collect())
    }
}
