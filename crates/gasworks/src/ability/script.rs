//! Scripts: steps that run at another moment than an activation, such as a projectile's impact.
//!
//! Loading makes each an ability that nobody is granted, named like `Hook.on_impact`. Its runs
//! stand alone, so they may wait, and the end of the ability behind them does not stop them.

use serde::{Deserialize, Serialize};

use super::run::At;
use super::{MAX_RUNS, Variables};
use crate::cause::Via;
use crate::runtime::Operation;
use crate::{AbilityHandle, AbilityId, Cause, Hit, Payload, Refusal, Run, Tag};

/// Scripts that wait must not keep their owner from using its abilities.
const RUNS_KEPT_FOR_ABILITIES: usize = 32;

/// One use of an ability, with all that it goes on to do through projectiles and scripts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cast {
    pub ability: AbilityId,
    /// The run that began it.
    pub run: Cause,
}

#[derive(Clone, Debug)]
pub(crate) struct ScriptStart {
    pub script: AbilityId,
    pub cause: Cause,
    pub level: f64,
    pub cast: Option<Cast>,
    pub caller_values: Vec<(Tag, f64)>,
    pub targets: Vec<Hit>,
    pub payload: Payload,
}

impl Run {
    pub(crate) fn cast(&self) -> Cast {
        self.variables().cast.unwrap_or(Cast {
            ability: self.ability,
            run: self.id,
        })
    }
}

impl Operation<'_> {
    /// A passive ability has one run for life, so each round of its loops counts as a use.
    pub(super) fn renew_cast_of_passive(&mut self, at: At, round: Cause) {
        if self.content.links.has_wards
            && self.content.abilities[at.ability].passive
            && let Some(run) = self.actor.run_mut(at.run)
        {
            run.variables_mut().cast = Some(Cast {
                ability: at.ability,
                run: round,
            });
        }
    }

    pub(crate) fn run_script(&mut self, start: ScriptStart) {
        let script = start.script;
        if self.actor.runs().len() >= MAX_RUNS - RUNS_KEPT_FOR_ABILITIES {
            self.refuse(script, Refusal::Limit);
            return;
        }
        let mut variables = Variables {
            cast: start.cast,
            caller_values: start.caller_values,
            ..Variables::default()
        };
        if self.content.abilities[script].counts_hits {
            let struck = start.targets.iter().filter_map(|hit| hit.actor);
            struck.for_each(|actor| variables.note_hit(actor));
        }
        let id = start
            .cause
            .via(Via::Ability, self.content.catalogue.key(script));
        let run = Run {
            payload: Some(Box::new(start.payload)),
            targets: start.targets,
            variables: Some(Box::new(variables)),
            ..Run::new(id, script, AbilityHandle(id), start.level, self.now)
        };
        self.linked_ability(script, |op| op.launch(run));
    }
}
