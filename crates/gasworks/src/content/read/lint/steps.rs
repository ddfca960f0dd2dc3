//! Steps, and options of steps, that do nothing whatever starts their ability.

use super::{Ability, Lint, Step};
use crate::ability::step::{Act, Await, StepKind};
use crate::ability::{Shape, TargetStep};
use crate::content::node::Node;
use crate::formula::Formula;

const ENDS_AT_ONCE: &str = "lasts no time, since no step waits after this one; add one that does, such as \"wait_forever\"";

impl Lint<'_> {
    pub(super) fn check_steps(&self) {
        for ability in &self.abilities {
            let waiting = ability.steps.iter().filter(|step| step.takes_time());
            let last_wait = waiting.map(|step| step.horizon).max().unwrap_or(0);
            for step in &ability.steps {
                match step.kind {
                    StepKind::Act(act) => {
                        self.check_act(ability, step, act, step.index >= last_wait)
                    }
                    kind => self.check_flow(kind, step.node),
                }
            }
        }
    }

    /// `ends_at_once` says that the ability stops at the instant of this step.
    fn check_act(&self, ability: &Ability, step: &Step, act: &Act, ends_at_once: bool) {
        let (content, node) = (self.content, step.node);
        match *act {
            Act::Commit {
                cooldown: false, ..
            } if ability.def.cost.is_none() => {
                self.warn(
                    node.at,
                    "`commit_cost` has nothing to pay; give the ability a `cost`",
                );
            }
            Act::Commit { cost: false, .. } if ability.def.cooldown.is_none() => {
                self.warn(
                    node.at,
                    "`commit_cooldown` has nothing to start; give the ability a `cooldown`",
                );
            }
            Act::Apply {
                ref effects,
                while_active: true,
                ..
            } => {
                if effects
                    .effects
                    .iter()
                    .all(|&it| content.effects[it].is_instant())
                {
                    self.doubt(node, "while_active", "cannot take back an instant effect; give the effect a `duration`, such as \"infinite\"");
                } else if ends_at_once && step.index + 1 == ability.steps.len() {
                    // With a step after it, even an instant of the effect can count.
                    self.doubt(node, "while_active", ENDS_AT_ONCE);
                }
            }
            Act::Spawn(ref spawn) if spawn.while_active && ends_at_once => {
                self.doubt(node, "while_active", ENDS_AT_ONCE)
            }
            Act::Cue { looping: true, .. } if ends_at_once => {
                self.doubt(node, "looping", ENDS_AT_ONCE)
            }
            Act::Remove { ref filters, .. } => {
                let may_stack = filters.iter().any(|filter| {
                    filter.effects.is_empty()
                        || filter
                            .effects
                            .iter()
                            .any(|&it| content.effects[it].stacking.is_some())
                });
                if !may_stack {
                    self.doubt(node, "stacks", "counts nothing, since an effect without `stacking` goes whole, in every application; give the effect `stacking`");
                }
            }
            Act::AdjustCooldown { ability, .. }
                if content.abilities[ability].cooldown.is_none() =>
            {
                let name = content.name(ability);
                self.doubt(
                    node,
                    "adjust_cooldown",
                    &format!("has nothing to adjust; give `{name}` a `cooldown`"),
                );
            }
            _ => {}
        }
    }

    fn check_flow(&self, kind: &StepKind, node: &Node) {
        match kind {
            StepKind::Target(step) => self.check_targeting(step, node),
            StepKind::Await(Await::Attribute(attribute, watch)) => self.check_threshold(*attribute, watch, node),
            StepKind::Move(step) if step.duration.as_ref().and_then(Formula::as_constant) == Some(0.0) => {
                self.doubt(node, "duration", "is 0, so nobody moves; for a blink, use a `teleport` step");
            }
            StepKind::Until(condition) if condition.as_constant().is_some() => {
                self.doubt(node, "wait_until", "is a constant, so nothing can change it; make it read something");
            }
            StepKind::Branch { condition, .. } => {
                if let Some(constant) = condition.as_constant() {
                    let key = if constant == 0.0 { "then" } else { "else" };
                    self.doubt(node, key, "never runs, since the condition is a constant; make it read something");
                }
            }
            StepKind::Repeat { count, .. } => match count.as_ref().and_then(Formula::as_constant) {
                Some(..1.0) => self.doubt(node, "repeat", "is below 1, so its steps never run; to repeat without end, write \"forever\""),
                Some(..2.0) => self.doubt(node, "every", "does nothing, since the steps run once, at once; repeat them more often, or use a `wait`"),
                _ => {}
            },
            _ => {}
        }
    }

    fn check_targeting(&self, step: &TargetStep, node: &Node) {
        if matches!(step.shape, Shape::Owner | Shape::Instigator) {
            for key in ["through_walls", "include_self"] {
                self.doubt(node, key, "does nothing for `\"self\"` and `\"instigator\"`, which take that actor without a search; remove it");
            }
        }
        if matches!(
            step.shape,
            Shape::Past { .. } | Shape::Known { range: None, .. }
        ) {
            self.doubt(node, "through_walls", "does nothing here, since nothing is looked for; give the step a `range`, or remove it");
        }
        if matches!(step.shape, Shape::Instigator) {
            self.doubt(node, "life", "does nothing for `\"instigator\"`, who is taken dead or alive; test `target.dead` in `when`");
        }
        if step.confirm == step.cancel {
            self.doubt(
                node,
                "cancel",
                "is the same button as `confirm`, which wins; choose another",
            );
        }
    }
}
