//! Choosing an ability, and working its button.

use super::Thought;
use crate::ai::Tactic;
use crate::{InputId, Payload};

impl Thought<'_> {
    fn input_of(&self, tactic: &Tactic) -> Option<InputId> {
        let mut granted = self.eyes.actor.abilities().iter();
        granted.find(|it| it.ability() == tactic.ability)?.input()
    }

    pub(super) fn let_go(&mut self, seconds: f32) {
        self.mind.holds_for = (self.mind.holds_for - seconds).max(0.0);
        for tactic in self
            .def
            .tactics
            .iter()
            .filter(|_| self.mind.holds_for == 0.0)
        {
            if let Some(input) = self.input_of(tactic) {
                self.decision.controls.release(input);
            }
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        let mut tactics = self.def.tactics.iter();
        tactics.any(|it| it.stands_still && self.eyes.actor.is_running(it.ability))
    }

    pub(super) fn choose_ability(&mut self) {
        let (enemy, actor) = (self.enemy_in_sight(), self.eyes.actor);
        let is_in_range = |tactic: &Tactic| {
            enemy.is_some_and(|it| {
                tactic
                    .range
                    .as_ref()
                    .is_none_or(|range| it.distance <= self.number(range))
            })
        };
        let chosen = self.def.tactics.iter().find(|tactic| {
            (!tactic.needs_enemy || is_in_range(tactic))
                && !actor.is_running(tactic.ability)
                && actor
                    .can_activate(self.runtime.content(), tactic.ability, self.runtime.now())
                    .is_ok()
                && tactic
                    .when
                    .as_ref()
                    .is_none_or(|when| self.evaluate(when, enemy.as_ref()) != 0.0)
        });
        let Some(tactic) = chosen else { return };
        match self.input_of(tactic) {
            Some(input) => {
                self.decision.controls.press(input);
                self.mind.holds_for = self.mind.holds_for.max(tactic.hold);
            }
            None => {
                let target = enemy.and_then(|it| it.actor);
                self.decision.activation = Some((
                    tactic.ability,
                    target
                        .into_iter()
                        .fold(Payload::default(), Payload::with_target),
                ));
            }
        }
    }
}
