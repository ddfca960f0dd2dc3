//! What content says of an archetype's mind.

use crate::AbilityId;
use crate::formula::Formula;
use crate::space::TargetFilter;

/// `[archetypes.NAME.mind]`. Times are in seconds.
#[derive(Debug)]
pub(crate) struct MindDef {
    pub sight: Formula,
    /// The whole angle, in degrees.
    pub view: f32,
    pub enemies: TargetFilter,
    pub highest: Option<Formula>,
    pub memory: f32,
    pub chase: Option<Formula>,
    pub leash: Option<Formula>,
    pub stop_at: Option<Formula>,
    pub roam: f32,
    pub think_every: f32,
    pub tactics: Vec<Tactic>,
}

/// An ability, and when to use it.
#[derive(Debug)]
pub(crate) struct Tactic {
    pub ability: AbilityId,
    pub range: Option<Formula>,
    pub when: Option<Formula>,
    pub needs_enemy: bool,
    pub hold: f32,
    pub stands_still: bool,
}

impl Tactic {
    /// For an ability that is only named.
    pub fn plain(ability: AbilityId) -> Self {
        Self {
            ability,
            range: None,
            when: None,
            needs_enemy: true,
            hold: 0.0,
            stands_still: true,
        }
    }
}
