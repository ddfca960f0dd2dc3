//! Steps that do something at once.

use super::Stop;
use super::run::At;
use super::step::{Act, Application, ItemAct, Recipient, SpecSettings};
use super::walk::Flow;
use crate::actor::Validate;
use crate::cause::Via;
use crate::effect::{Adjustment, Lender};
use crate::formula::{Formula, Scope};
use crate::native::{Progress, StepContext};
use crate::runtime::{Action, Operation, Origin};
use crate::tag::Tagged;
use crate::time::timer_length;
use crate::{
    AbilityId, ActorId, ActorMut, AimOffset, Cause, Cue, CueKind, EffectId, Error, GameplayEvent,
    Payload, Reason, Span, Spec, Tag,
};

impl Operation<'_> {
    /// `None` cancels the ability.
    pub(super) fn act(&mut self, at: At, act: &Act) -> Option<Flow> {
        let origin = Origin {
            reason: Reason::Set,
            source: Some(self.actor.id),
            cause: at.cursor,
        };
        match *act {
            Act::End { cancelled } => Some(Flow::Stop(if cancelled {
                Stop::Cancel
            } else {
                Stop::Finish
            })),
            Act::Spawn(ref step) => self.on_behalf_of(origin, |op| op.spawn_step(at, step)),
            _ => self
                .on_behalf_of(origin, |op| op.perform(at, act))
                .map(|()| Flow::Finish),
        }
    }

    fn perform(&mut self, at: At, act: &Act) -> Option<()> {
        let content = self.content;
        match act {
            Act::Commit { cost, cooldown } => self
                .commit(at, *cost, *cooldown)
                .map_err(|refusal| self.refuse(at.ability, refusal))
                .ok()?,
            Act::End { .. } | Act::Spawn(_) => {}
            Act::Die => self.die(
                self.actor.instigator_of(self.actor.run(at.run)?),
                Some(at.run),
            ),
            Act::Apply {
                effects,
                to,
                while_active,
            } => self.apply_step(at, effects, *to, *while_active)?,
            Act::Remove {
                filters,
                from,
                stacks,
            } => {
                self.affect_all(at, *from, Action::Remove(filters.clone(), *stacks));
            }
            Act::Send { tag, to, magnitude } => self.send_step(at, *tag, *to, magnitude)?,
            Act::Activate { ability, on } => self.activate_step(at, *ability, *on)?,
            Act::CancelAbilities(tags) => {
                _ = self.stop_where(Stop::Interrupt, |run, def| {
                    run.id != at.run && def.tags.has_any(&content.tags, tags)
                })
            }
            Act::Cue {
                tag,
                magnitude,
                looping,
            } => self.cue_step(at, *tag, magnitude.as_ref(), *looping)?,
            Act::Let(lines) => {
                for (slot, formula) in lines {
                    let number = self.number(at, formula)?;
                    self.actor
                        .run_mut(at.run)?
                        .variables_mut()
                        .set_number(*slot, number);
                }
            }
            Act::Keep(slot) => {
                let run = self.actor.run_mut(at.run)?;
                let targets = run.targets.clone();
                run.variables_mut().keep(*slot, targets);
            }
            Act::Revive(whom) => self.affect_all(at, *whom, Action::Revive),
            Act::Impulse(step) => self.impulse_step(at, step)?,
            Act::Teleport(step) => self.teleport_step(at, step)?,
            Act::AdjustEffects {
                filter,
                on,
                time,
                pool,
            } => {
                let adjustment = Adjustment {
                    filter: filter.clone(),
                    seconds: self.number(at, time)?,
                    pool: self.number(at, pool)?,
                };
                self.affect_all(at, *on, Action::AdjustEffects(Box::new(adjustment)));
            }
            Act::Item(act, item) => {
                let result = match act {
                    ItemAct::Give => self.give_item(*item),
                    ItemAct::Take => self.take_item(*item),
                    ItemAct::Equip => self.equip(*item),
                    ItemAct::Stow => self.stow(*item),
                };
                self.or_fault(result)?;
            }
            Act::Drop(step) => self.drop_step(at, step)?,
            Act::EquipNext(slot) => {
                let result = self.equip_next(slot);
                self.or_fault(result)?;
            }
            Act::Reload { item, rounds } => {
                let most = rounds
                    .as_ref()
                    .map_or(Some(f64::INFINITY), |it| self.number(at, it))?;
                let result = self.reload(*item, most);
                self.or_fault(result)?;
            }
            Act::Recoil {
                tilt,
                turn,
                recover,
            } => {
                let (tilt, turn) = (self.measure(at, tilt)?, self.measure(at, turn)?);
                let seconds = self.number(at, recover)?;
                let ends_at = self
                    .deadline_in(timer_length(seconds).unwrap_or(0.0))
                    .time();
                self.actor.kick(AimOffset { tilt, turn }, self.now, ends_at);
            }
            Act::AdjustCooldown { ability, by } => self
                .number(at, by)
                .map(|by| self.adjust_cooldown(*ability, by))?,
        }
        Some(())
    }

    fn affect_all(&mut self, at: At, whom: Recipient, action: Action) {
        for (actor, _) in self.recipients(at, whom) {
            self.affect(at, actor, action.clone());
        }
    }

    fn activate_step(&mut self, at: At, ability: AbilityId, on: Option<Recipient>) -> Option<()> {
        let mut payload = self.actor.run(at.run)?.payload.clone();
        if let Some(whom) = on {
            let Some(&(target, hit)) = self.recipients(at, whom).first() else {
                return Some(());
            };
            let payload = payload.get_or_insert_default();
            (payload.target, payload.hit) = (Some(target), hit);
        }
        // A refusal is reported as an event.
        let _ = self.activate(ability, at.cursor, payload.as_deref());
        Some(())
    }

    fn or_fault<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.fault(error)).ok()
    }

    /// Specs from the owner, captured now.
    pub(super) fn make_specs(
        &mut self,
        at: At,
        effects: &[EffectId],
        settings: &SpecSettings,
        scope: &Scope,
    ) -> Option<Vec<Spec>> {
        let (level, values) = self.evaluate_settings(settings, scope)?;
        Some(self.specs_with(at, effects, level, &values, scope))
    }

    /// The level, and the values that `set` gives.
    pub(crate) fn evaluate_settings(
        &mut self,
        settings: &SpecSettings,
        scope: &Scope,
    ) -> Option<(f64, Vec<(Tag, f64)>)> {
        let level = match &settings.level {
            Some(level) => self.evaluate_finite(level, scope)?,
            None => scope.level,
        };
        let values = settings
            .set
            .iter()
            .map(|(tag, value)| Some((*tag, self.evaluate_finite(value, scope)?)));
        let mut values: Vec<_> = values.collect::<Option<_>>()?;
        // A script hands on those that it was given, unless the step sets them anew.
        let run = scope.run.and_then(|run| self.actor.run(run));
        for &given in run.iter().flat_map(|run| &run.variables().caller_values) {
            if values.iter().all(|own| own.0 != given.0) {
                values.push(given);
            }
        }
        Some((level, values))
    }

    pub(super) fn specs_with(
        &self,
        at: At,
        effects: &[EffectId],
        level: f64,
        values: &[(Tag, f64)],
        scope: &Scope,
    ) -> Vec<Spec> {
        let cast = self.actor.run(at.run).map(|run| run.cast());
        let ability = cast.map_or(at.ability, |cast| cast.ability);
        let specs = effects.iter().zip(0..).map(|(&effect, index)| {
            let mut spec =
                Spec::made_by_ability(self.content, effect, self.actor, ability, level, values);
            let scale = self.actor.scale_of(self.content, ability, &spec);
            let details = spec.details_mut();
            (details.hit, details.scale) = (scope.target.copied(), scale);
            details.cast = cast
                .filter(|_| self.content.links.has_wards)
                .map(|cast| cast.run);
            spec.caused_by(scope.cause.then(index))
        });
        specs.collect()
    }

    fn apply_step(
        &mut self,
        at: At,
        application: &Application,
        to: Recipient,
        while_active: bool,
    ) -> Option<()> {
        let mut causes = Causes::of(at);
        for (target, hit) in self.recipients(at, to) {
            let scope = Scope {
                target: hit.as_ref(),
                cause: causes.next_for(target),
                ..self.actor.scope(at)
            };
            let specs = self.in_secret_if(target != self.actor.id, |op| {
                op.make_specs(at, &application.effects, &application.settings, &scope)
            })?;
            self.note_hit(at, target);
            for mut spec in specs {
                if target != self.actor.id {
                    self.actor.pass_credit(&mut spec);
                }
                if while_active {
                    self.lend_for_run(at.run, target, spec);
                } else {
                    self.act_on(target, Action::Apply(spec));
                }
            }
        }
        Some(())
    }

    pub(crate) fn lend_for_run(&mut self, run: Cause, target: ActorId, spec: Spec) {
        self.act_on(target, Action::Lend(Lender::Run(run), spec));
        match self.actor.run_mut(run) {
            Some(run) if run.borrowers.contains(&target) => {}
            Some(run) => run.borrowers.push(target),
            // The effect has ended the run.
            None => self.act_on(target, Action::Withdraw(Lender::Run(run))),
        }
    }

    fn send_step(&mut self, at: At, tag: Tag, to: Recipient, magnitude: &Formula) -> Option<()> {
        let receivers = self.recipients(at, to);
        let is_for_others = receivers.iter().all(|&(it, _)| it != self.actor.id);
        let own = self.in_secret_if(is_for_others, |op| op.number(at, magnitude))?;
        // The owner's client foresees what the owner gets, so the others get a roll of their own.
        let others = match is_for_others || receivers.len() == 1 || !self.work.dice.is_guarded() {
            true => own,
            false => self.in_secret_if(true, |op| op.number(at, magnitude))?,
        };
        let first = self.actor.run(at.run)?.targets.first().copied();
        let mut causes = Causes::of(at);
        for (receiver, hit) in receivers {
            let hit = hit.or(first);
            let magnitude = if receiver == self.actor.id {
                own
            } else {
                others
            };
            let payload = Payload {
                instigator: Some(self.actor.id),
                target: hit.and_then(|hit| hit.actor),
                hit,
                ..Payload::default().with_magnitude_f64(magnitude)
            };
            let event = Box::new(GameplayEvent { tag, payload });
            self.affect(at, receiver, Action::Send(event, causes.next_for(receiver)));
        }
        Some(())
    }

    fn cue_step(
        &mut self,
        at: At,
        tag: Tag,
        magnitude: Option<&Formula>,
        looping: bool,
    ) -> Option<()> {
        let magnitude =
            magnitude.map_or(Some(None), |magnitude| self.number(at, magnitude).map(Some))?;
        let cue = self.step_cue(at, tag)?.with_magnitude(magnitude);
        if !looping {
            let id = cue.id.shortened();
            self.emit_cue(Cue { id, ..cue }.with_kind(CueKind::Executed));
        } else if self
            .actor
            .run(at.run)?
            .cues
            .iter()
            .all(|other| other.tag != tag)
        {
            self.hold_cue(at, cue);
        }
        Some(())
    }

    pub(super) fn step_cue(&self, at: At, tag: Tag) -> Option<Cue> {
        let run = self.actor.run(at.run)?;
        let (id, source) = (at.cursor.then(0), Some(self.actor.id));
        Some(Cue {
            tags: self.content.abilities[at.ability].tags.clone(),
            hit: run.targets.first().copied(),
            ..Cue::new(id, tag, CueKind::WhileActive, source, run.level)
        })
    }

    pub(super) fn hold_cue(&mut self, at: At, cue: Cue) {
        if let Some(run) = self.actor.run_mut(at.run) {
            run.cues.push(cue.clone());
            self.start_cue(cue);
        }
    }

    pub(super) fn stop_cue(&mut self, run: Cause, id: Cause) {
        if let Some(cue) = self
            .actor
            .run_mut(run)
            .and_then(|run| run.cues.extract_if(.., |cue| cue.id == id).next())
        {
            self.emit_cue(cue.with_kind(CueKind::Removed));
        }
    }

    pub(super) fn run_native(
        &mut self,
        at: At,
        index: usize,
        arguments: &[Formula],
    ) -> Option<Flow> {
        let arguments: Vec<f64> = arguments
            .iter()
            .map(|argument| self.number(at, argument))
            .collect::<Option<_>>()?;
        let (native, scope) = (
            self.content.natives().steps.get(index)?,
            self.actor.scope(at),
        );
        let (targets, memory) = (
            self.actor.run(at.run)?.targets.clone(),
            self.actor.cursor(at)?.memory.clone(),
        );
        let mut context = StepContext {
            actor: ActorMut::within(self, scope.cause),
            arguments: arguments.iter().map(|&argument| argument as f32).collect(),
            arguments_f64: &arguments,
            level: scope.level as f32,
            targets,
            memory,
        };
        let progress = native.run(&mut context);
        let StepContext {
            targets, memory, ..
        } = context;
        let progress = self.or_fault(
            progress.and_then(|progress| targets.validate(self.content).map(|()| progress)),
        )?;
        self.actor.run_mut(at.run)?.targets = targets;
        let cursor = self.actor.cursor_mut(at)?;
        (cursor.memory, cursor.round) = (memory, cursor.round.wrapping_add(1));
        match progress {
            Progress::Done => Some(Flow::Finish),
            Progress::Wait(span) => {
                Some(self.sleep(at, self.fine_now().shifted(span.max(Span::SHORTEST_TIMER))))
            }
            Progress::Cancel => None,
        }
    }
}

/// Gives a step a cause for each recipient. Several pellets may have hit one, which needs several.
struct Causes {
    step: Cause,
    given: std::collections::BTreeSet<Cause>,
    /// Most steps have one recipient, and need no set.
    last: Option<Cause>,
}

impl Causes {
    fn of(at: At) -> Self {
        Self {
            step: at.cursor,
            given: Default::default(),
            last: None,
        }
    }

    fn next_for(&mut self, recipient: ActorId) -> Cause {
        self.given.extend(self.last);
        let mut cause = self.step.then(recipient.to_bits());
        while self.given.contains(&cause) {
            cause = cause.via(Via::Collision, 0);
        }
        *self.last.insert(cause)
    }
}
