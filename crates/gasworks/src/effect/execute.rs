//! Executing an effect on the base of attributes, through their hooks.

use smallvec::SmallVec;

use super::{EffectDef, Report};
use crate::attribute::{Hooks, NotFinite};
use crate::cause::Via;
use crate::formula::Scope;
use crate::native::Executed;
use crate::number::{is_storable, sum};
use crate::runtime::{Action, Operation};
use crate::{
    ActorMut, AttributeId, CueKind, Error, EventKind, GameplayEvent, ModifierOp, Outcome, Payload,
    Spec, Transaction,
};

/// One modifier, evaluated and about to execute.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub attribute: AttributeId,
    pub op: ModifierOp,
    pub magnitude: f64,
    pub on_source: bool,
}

impl Operation<'_> {
    /// Executes an effect's modifiers, then its executions. Either all of it happens, `announce`
    /// included, or none does.
    #[inline(always)]
    pub(crate) fn execute(
        &mut self,
        def: &EffectDef,
        spec: &Spec,
        stacks: u16,
        disabled: u64,
        announce: impl FnOnce(&mut Self),
    ) -> Result<(), NotFinite> {
        let Some(changes) = def.shortcuts.changes.as_deref().filter(|_| stacks == 1) else {
            return self.evaluate_and_execute(spec, (stacks, 1.0), disabled, announce);
        };
        self.atomically(|op| {
            announce(op);
            for change in changes {
                if let Some(slot) = op.actor.slot(change.attribute) {
                    op.execute_for(spec, slot, *change)?;
                }
            }
            Ok(())
        })?;
        if !def.cues.is_empty() {
            self.play_executed_cues(&Scope::of_spec(spec, stacks), spec, &Report::default());
        }
        Ok(())
    }

    /// `portion` is the part of a whole tick that is due.
    #[inline(never)]
    pub(crate) fn evaluate_and_execute(
        &mut self,
        spec: &Spec,
        (stacks, portion): (u16, f64),
        disabled: u64,
        announce: impl FnOnce(&mut Self),
    ) -> Result<(), NotFinite> {
        let (def, scope) = (
            &self.content.effects[spec.effect],
            Scope::of_spec(spec, stacks),
        );
        // Talents have scaled the pool that it pays out of.
        let strength = match def.pool.as_ref().is_some_and(|pool| pool.drain.is_some()) {
            true => portion,
            false => portion * spec.scale().magnitude,
        };
        let mut changes = SmallVec::<[Change; 4]>::new();
        for (_, modifier) in def
            .modifiers
            .iter()
            .enumerate()
            .filter(|(position, _)| disabled & (1 << position) == 0)
        {
            let mut magnitude = self.evaluate(&modifier.magnitude, &scope);
            if def.is_cost && modifier.op.adds() {
                magnitude = self.actor.altered_cost(self.content, spec, magnitude);
            }
            let magnitude = modifier.op.scaled(magnitude, strength * f64::from(stacks));
            changes.push(Change {
                attribute: modifier.attribute,
                op: modifier.op,
                magnitude,
                on_source: false,
            });
        }
        let mut report = Report::default();
        self.atomically(|op| {
            announce(op);
            changes
                .iter()
                .try_for_each(|&change| op.execute_change(&scope, spec, change, &mut report))
                .and_then(|()| {
                    let run = |&execution| {
                        op.run_execution(execution, &scope, (stacks, strength), spec, &mut report)
                    };
                    def.executions.iter().try_for_each(run)
                })
                .inspect_err(|_| op.return_to(&mut report.before_hook))
        })?;
        // A stowed item is reached on a copy, where the others must not be reached again.
        if def.reaches_stowed && !self.work.is_on_stowed_item {
            self.execute_on_stowed(spec, (stacks, portion), disabled);
        }
        if !(def.cues.is_empty() || report.suppress_cues) {
            self.play_executed_cues(&scope, spec, &report);
        }
        self.publish(spec, &report);
        if self.content.links.talents_watch_hits {
            self.tell_talents(spec, &changes, &report);
        }
        Ok(())
    }

    /// Without an outcome, the amount of a hit is what its modifiers add or take.
    fn tell_talents(&mut self, spec: &Spec, changes: &[Change], report: &Report) {
        let added = changes.iter().filter(|change| change.op.adds());
        let amount = report
            .amount
            .or_else(|| added.map(|change| change.magnitude.abs()).reduce(sum));
        if let Some(source) = spec
            .source
            .filter(|&source| source != self.actor.id && spec.ability().is_some())
            && let Some(amount) = amount.filter(|&it| is_storable(it))
        {
            self.act_on(source, Action::Dealt(spec.clone(), self.actor.id, amount));
        }
    }

    /// Executes what an execution on another actor sent back to its source.
    pub(crate) fn execute_returned(&mut self, spec: &Spec, change: Change) {
        let mut report = Report::default();
        let result = self.atomically(|op| {
            op.execute_change(&Scope::of_spec(spec, 1), spec, change, &mut report)
                .inspect_err(|_| op.return_to(&mut report.before_hook))
        });
        self.report(result);
        if result.is_ok() {
            self.publish(spec, &report);
        }
    }

    #[inline]
    pub(super) fn execute_change(
        &mut self,
        scope: &Scope,
        spec: &Spec,
        change: Change,
        report: &mut Report,
    ) -> Result<(), NotFinite> {
        if change.on_source && spec.source != Some(self.actor.id) {
            self.return_to_source(spec, change);
            return Ok(());
        }
        let Some(slot) = self.actor.slot(change.attribute) else {
            if self.content.owns(change.attribute) {
                self.audit_cost(change);
            }
            return Ok(());
        };
        let def = &self.content.attributes[change.attribute];
        match def.hooks.as_deref() {
            // Content cannot say this, but a game's own execution can.
            _ if def.formula.is_some() => {
                self.fault(Error::Derived(self.content.name(change.attribute).into()))
            }
            None => {
                let change = self.divert(spec, change, report);
                self.change_base(spec, slot, change)?
            }
            Some(hooks) => self.execute_hooked(hooks, scope, spec, change, report)?,
        }
        match self.actor.slot(change.attribute) {
            Some(slot) if def.meta && self.actor.attributes[slot].base != 0.0 => {
                self.write_base(slot, ModifierOp::Override, 0.0)
            }
            _ => Ok(()),
        }
    }

    /// Lets pools take their part of a change, or passes it to the value for one actor.
    #[inline]
    fn divert(&mut self, spec: &Spec, change: Change, report: &mut Report) -> Change {
        let def = &self.content.attributes[change.attribute];
        if def.per_actor {
            report.before_hook.get_or_insert_with(|| self.checkpoint());
            // What an execution sends back to its source is about the one that was hit.
            let other = if change.on_source {
                spec.hit().and_then(|hit| hit.actor)
            } else {
                spec.source
            };
            self.change_tallies(other.filter(|&other| other != self.actor.id), change)
        } else if def.links.absorbed {
            self.absorb(spec, change, report)
        } else {
            change
        }
    }

    #[inline]
    fn change_base(&mut self, spec: &Spec, slot: usize, change: Change) -> Result<(), NotFinite> {
        if !is_storable(change.magnitude) {
            return Err(NotFinite(change.attribute));
        }
        self.audit_cost(change);
        self.execute_for(spec, slot, change)
    }

    #[inline(always)]
    fn execute_for(&mut self, spec: &Spec, slot: usize, change: Change) -> Result<(), NotFinite> {
        match self.work.keeps_ledger {
            true => self.execute_and_record(spec, slot, change),
            false => self.execute_on_base(slot, change.op, change.magnitude),
        }
    }

    #[cold]
    fn execute_and_record(
        &mut self,
        spec: &Spec,
        slot: usize,
        change: Change,
    ) -> Result<(), NotFinite> {
        let before = self.actor.attributes[slot];
        self.execute_on_base(slot, change.op, change.magnitude)?;
        let (def, after) = (
            &self.content.attributes[before.id],
            self.actor.attributes[slot].current,
        );
        let (moved, bounds) = (after - before.current, self.actor.bounds(self.content, def));
        let rest = change.op.executed(before.current, change.magnitude) - after;
        let is_held_back = rest > 0.0 && after >= bounds.max || rest < 0.0 && after <= bounds.min;
        self.emit(EventKind::Transaction(Box::new(Transaction {
            attribute: before.id,
            effect: spec.effect,
            ability: spec.ability(),
            source: spec.source,
            change: moved,
            excess: if is_held_back { rest } else { 0.0 },
        })));
        Ok(())
    }

    fn execute_hooked(
        &mut self,
        hooks: &Hooks,
        scope: &Scope,
        spec: &Spec,
        change: Change,
        report: &mut Report,
    ) -> Result<(), NotFinite> {
        let native = self.content.native_hooks(hooks);
        let executed = |magnitude: f64| Executed {
            attribute: change.attribute,
            op: change.op,
            magnitude: magnitude as f32,
            magnitude_f64: magnitude,
        };
        let magnitude = self.reading(
            &Scope {
                value: change.magnitude,
                outcome: Some(&report.tags),
                ..*scope
            },
            |context| {
                hooks
                    .veto
                    .as_ref()
                    .is_none_or(|veto| !context.holds(veto))
                    .then_some(())?;
                let magnitude = hooks
                    .pre_execute
                    .as_ref()
                    .map_or(change.magnitude, |formula| context.evaluate(formula));
                native.map_or(Some(magnitude), |native| {
                    native.pre_execute_f64(context, executed(magnitude))
                })
            },
        );
        let (Some(magnitude), Some(slot)) = (magnitude, self.actor.slot(change.attribute)) else {
            return Ok(());
        };
        let diverted = self.divert(
            spec,
            Change {
                magnitude,
                ..change
            },
            report,
        );
        self.change_base(spec, slot, diverted)?;
        let magnitude = if !self.content.attributes[change.attribute].per_actor {
            diverted.magnitude
        } else {
            magnitude
        };
        if let Some(execution) = hooks.post_execute {
            let scope = Scope {
                value: magnitude,
                cause: scope.cause,
                ..Scope::of_spec(spec, scope.stacks)
            };
            // Stacks have scaled the magnitude already.
            let mut run =
                |op: &mut Self| op.run_execution(execution, &scope, (1, 1.0), spec, report);
            // A meta attribute passes a cost on. The hook of any other only reacts to it.
            let is_meta = self.content.attributes[change.attribute].meta;
            self.linked(self.work.origin, |op| {
                if is_meta {
                    run(op)
                } else {
                    op.outside_cost(run)
                }
            })
            .unwrap_or(Ok(()))?;
        }
        if let Some(native) = native {
            report.before_hook.get_or_insert_with(|| self.checkpoint());
            let cause = scope
                .cause
                .via(Via::Attribute, self.content.catalogue.key(change.attribute));
            self.linked(self.work.origin, |op| {
                native.post_execute(&mut ActorMut::within(op, cause), spec, executed(magnitude))
            });
        }
        Ok(())
    }

    #[cold]
    fn return_to_source(&mut self, spec: &Spec, change: Change) {
        if let Some(source) = spec.source {
            self.act_on(source, Action::Execute(spec.clone(), change));
        }
    }

    fn play_executed_cues(&mut self, scope: &Scope, spec: &Spec, report: &Report) {
        for (index, def) in self.content.effects[spec.effect].cues.iter().enumerate() {
            let magnitude = def.magnitude.as_ref().map_or(report.amount, |formula| {
                self.evaluate_finite(formula, scope)
            });
            let id = spec.cause.via(Via::Cue, index as u64).shortened();
            let mut cue = spec
                .cue(self.content, def.tag, CueKind::Executed, id)
                .with_magnitude(magnitude);
            cue.tags.extend(report.tags.iter());
            self.emit_cue(cue);
        }
    }

    /// Reports the outcome, and applies the conditional effects.
    #[inline]
    fn publish(&mut self, spec: &Spec, report: &Report) {
        for &effect in &report.emptied {
            self.remove(effect, None);
        }
        if report.amount.is_some() || !report.tags.is_empty() || !report.events.is_empty() {
            self.publish_outcome(spec, report.amount.unwrap_or(0.0), report);
        }
        if !report.effects.is_empty() {
            self.apply_followers(
                spec,
                report.effects.iter().copied(),
                spec.cause,
                Via::Conditional,
            );
        }
    }

    fn publish_outcome(&mut self, spec: &Spec, amount: f64, report: &Report) {
        let (id, target, hit) = (
            spec.cause.via(Via::Outcome, 0),
            self.actor.id,
            spec.hit().copied(),
        );
        let tags = report.tags.clone();
        self.emit(EventKind::Hit(Box::new(Outcome {
            id: id.shortened(),
            effect: spec.effect,
            source: spec.source,
            target,
            amount: amount as f32,
            amount_f64: amount,
            tags,
            hit,
        })));
        for (index, &(tag, to_source)) in report.events.iter().enumerate() {
            let payload = Payload {
                instigator: spec.source,
                target: Some(target),
                tags: report.tags.clone(),
                hit,
                ..Payload::default().with_magnitude_f64(amount)
            };
            if let Some(receiver) = if to_source { spec.source } else { Some(target) } {
                self.act_on(
                    receiver,
                    Action::Send(
                        Box::new(GameplayEvent { tag, payload }),
                        id.then(index as u64),
                    ),
                );
            }
        }
    }
}
