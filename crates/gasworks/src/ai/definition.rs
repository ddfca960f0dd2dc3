//! What content says of an archetype's mind.

use std::sync::Arc;

use crate::formula::Formula;
use crate::level::NavMeshes;
use crate::space::TargetFilter;
use crate::{AbilityId, ArchetypeId, Content};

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

impl NavMeshes {
    /// Bakes the meshes that content's monsters will need, so that no tick has to wait for one.
    /// Gives each archetype for which that fails, and why. Those walk straight.
    pub fn bake_for_minds(&self, content: &Content) -> Vec<(ArchetypeId, Arc<str>)> {
        let archetypes = content
            .0
            .archetypes
            .iter()
            .filter(|(_, def)| def.mind.is_some());
        let failures = archetypes.filter_map(|(id, def)| {
            let (movement, body) = def.movement.as_ref().zip(def.body.as_ref())?;
            let baked = match movement.gravity.as_constant() {
                Some(0.0) => self.afloat(movement.agent(body)),
                _ => self.on_foot(movement.agent(body)),
            };
            Some((id, baked.err()?))
        });
        failures.collect()
    }
}
