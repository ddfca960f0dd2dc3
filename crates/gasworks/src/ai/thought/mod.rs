//! One tick of a mind.

mod enemy;
mod tactics;
mod walking;

use super::senses::Eyes;
use super::{Decision, Mind, MindDef, Situation, Walker};
use crate::formula::{Formula, Scope};
use crate::roll::Dice;
use crate::{Cause, Context, Hit, Host, Mover, Runtime};

pub(super) struct Thought<'a> {
    pub runtime: &'a Runtime,
    pub host: &'a dyn Host,
    pub eyes: Eyes<'a>,
    pub def: &'a MindDef,
    pub mind: &'a mut Mind,
    pub situation: Situation<'a>,
    pub decision: Decision,
}

impl Thought<'_> {
    pub fn run(&mut self, mover: Option<&Mover>) {
        let (seconds, id) = (self.situation.step.as_secs() as f32, self.eyes.actor.id());
        if self.mind.home.is_none() {
            self.mind.home = Some(self.eyes.body.position);
            self.mind.watch = Some(self.decision.controls.aim());
            // A crowd that appears at once takes turns, and so costs the same on every tick.
            self.mind.next_thought = self.def.think_every * (id.index() % 16) as f32 / 16.0;
        }
        if let Some(master) = self
            .eyes
            .actor
            .master()
            .and_then(|it| self.eyes.scan.body(it))
        {
            self.mind.home = Some(master.position);
        }
        self.let_go(seconds);
        self.mind.next_thought -= seconds;
        let is_due = self.mind.next_thought <= 0.0;
        if is_due {
            self.mind.next_thought = (self.mind.next_thought + self.def.think_every).max(0.0);
            self.review_enemy(mover.is_some());
        }
        self.track_enemy(is_due || self.is_busy());
        if is_due && !self.is_busy() {
            self.choose_ability();
        }
        if let Some(mover) = mover {
            self.walk(
                &Walker::new(
                    self.runtime.content(),
                    self.eyes.actor,
                    &self.eyes.body,
                    mover,
                ),
                is_due,
            );
        }
    }

    fn number(&self, formula: &Formula) -> f32 {
        self.eyes.actor.evaluate(&self.runtime.content().0, formula) as f32
    }

    /// The same in each run of a seeded game, and unknown to clients.
    fn cause(&self) -> Cause {
        self.runtime.secret_cause(self.eyes.actor.id())
    }

    fn evaluate(&self, formula: &Formula, target: Option<&Hit>) -> f64 {
        let (actor, cause) = (self.eyes.actor, self.cause());
        let (scope, mut dice) = (
            Scope {
                target,
                ..Scope::new(actor.level().into(), cause)
            },
            Dice::new(cause.to_bits()),
        );
        let alone = Context::alone(&self.runtime.content().0, actor, &scope);
        Context {
            host: Some(self.host),
            dice: Some(&mut dice),
            now: self.runtime.now(),
            ..alone
        }
        .evaluate(formula)
    }
}
