//! Executions: calculations that read captures and emit modifiers.

use smallvec::SmallVec;

use super::Change;
use crate::attribute::{Aggregate, NotFinite};
use crate::formula::{Capture, Formula, Scope, Side};
use crate::id::ExecutionId;
use crate::native::Outputs;
use crate::number::{is_storable, product, sum};
use crate::runtime::{Checkpoint, Operation};
use crate::{AttributeId, Context, EffectId, ModifierOp, Spec, Tag, TagSet};

#[derive(Debug, Default)]
pub(crate) struct ExecutionDef {
    pub scoped: Vec<ScopedModifier>,
    /// The `let` lines, in order.
    pub locals: Vec<Formula>,
    pub outputs: Vec<Output>,
    /// A game's own code, which reads the locals.
    pub native: Option<usize>,
    pub scales_with_stacks: bool,
    pub outcome: Option<OutcomeDef>,
    pub effects: Vec<Conditional<EffectId>>,
    pub suppress_cues: Option<Formula>,
}

#[derive(Debug)]
pub(crate) struct ScopedModifier {
    pub side: Side,
    pub attribute: AttributeId,
    pub op: ModifierOp,
    pub magnitude: Formula,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub attribute: AttributeId,
    pub op: ModifierOp,
    pub magnitude: Formula,
    pub on_source: bool,
    pub when: Option<Formula>,
}

#[derive(Debug, Default)]
pub(crate) struct OutcomeDef {
    pub amount: Option<Formula>,
    pub tags: Vec<Conditional<Tag>>,
    pub target_event: Option<Tag>,
    pub source_event: Option<Tag>,
}

#[derive(Debug)]
pub(crate) struct Conditional<T> {
    pub item: T,
    pub when: Option<Formula>,
}

/// What the executions and hooks of one execute have reported between them.
#[derive(Debug, Default)]
pub(crate) struct Report {
    pub amount: Option<f64>,
    pub tags: TagSet,
    /// Each with whether it goes to the source.
    pub events: SmallVec<[(Tag, bool); 2]>,
    pub effects: SmallVec<[EffectId; 2]>,
    pub suppress_cues: bool,
    /// How many executions have run, so that each has rolls of its own.
    pub runs: u32,
    /// How things stood before it first changed more than attributes, as a game's own hook or a pool does.
    pub before_hook: Option<Box<Checkpoint>>,
    /// The effects whose pools it has emptied. They end once it is over.
    pub emptied: Vec<crate::EffectHandle>,
}

impl ExecutionDef {
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let outcome = self.outcome.iter().flat_map(|outcome| {
            outcome
                .amount
                .iter()
                .chain(outcome.tags.iter().flat_map(|tag| &tag.when))
        });
        self.locals
            .iter()
            .chain(self.scoped.iter().map(|scoped| &scoped.magnitude))
            .chain(
                self.outputs
                    .iter()
                    .flat_map(|output| output.when.iter().chain([&output.magnitude])),
            )
            .chain(self.effects.iter().flat_map(|effect| &effect.when))
            .chain(&self.suppress_cues)
            .chain(outcome)
    }

    /// Each capture that a scoped modifier names, with those modifiers on top of its value.
    fn scoped_captures(&self, context: &mut Context) -> SmallVec<[(Capture, f64); 2]> {
        let mut scoped = SmallVec::<[(Capture, f64); 2]>::new();
        if self.scoped.is_empty() {
            return scoped;
        }
        for capture in self.formulas().flat_map(|formula| &formula.reads.captures) {
            let mut modifiers = self
                .scoped
                .iter()
                .filter(|scoped| {
                    (scoped.side, scoped.attribute) == (capture.side, capture.attribute)
                })
                .peekable();
            if modifiers.peek().is_some() && scoped.iter().all(|(done, _)| done != capture) {
                let mut total = Aggregate::NOTHING;
                modifiers.for_each(|modifier| {
                    total.include(modifier.op, context.evaluate(&modifier.magnitude))
                });
                scoped.push((*capture, total.over(context.capture(capture))));
            }
        }
        scoped
    }

    /// The changes that it would make, for a tooltip.
    pub fn preview(&self, context: &mut Context) -> Vec<Change> {
        let (scoped, mut locals) = (self.scoped_captures(context), Vec::new());
        let mut within = |locals: &[f64], read: &mut dyn FnMut(&mut Context)| {
            let scope = Scope {
                scoped: &scoped,
                locals,
                ..*context.scope
            };
            read(&mut Context {
                dice: context.dice.as_deref_mut(),
                ..Context::alone(context.content, context.actor, &scope)
            });
        };
        for formula in &self.locals {
            let mut value = 0.0;
            within(&locals, &mut |context| value = context.evaluate(formula));
            locals.push(value);
        }
        let mut changes = Vec::new();
        within(&locals, &mut |context| {
            changes = self.outputs(context).changes.to_vec()
        });
        changes
    }

    fn outputs(&self, context: &mut Context) -> Outputs {
        let passes = |context: &mut Context, when: &Option<Formula>| {
            when.as_ref().is_none_or(|when| context.holds(when))
        };
        let mut out = Outputs::default();
        for Output {
            attribute,
            op,
            magnitude,
            on_source,
            when,
        } in &self.outputs
        {
            if passes(context, when) {
                out.changes.push(Change {
                    attribute: *attribute,
                    op: *op,
                    magnitude: context.evaluate(magnitude),
                    on_source: *on_source,
                });
            }
        }
        if let Some(outcome) = &self.outcome {
            out.report.amount = outcome
                .amount
                .as_ref()
                .map(|amount| context.evaluate(amount));
            out.report.tags.extend(
                outcome
                    .tags
                    .iter()
                    .filter(|tag| passes(context, &tag.when))
                    .map(|tag| tag.item),
            );
            out.report.events.extend(
                outcome
                    .target_event
                    .map(|tag| (tag, false))
                    .into_iter()
                    .chain(outcome.source_event.map(|tag| (tag, true))),
            );
        }
        out.report.effects.extend(
            self.effects
                .iter()
                .filter(|effect| passes(context, &effect.when))
                .map(|effect| effect.item),
        );
        out.report.suppress_cues = self
            .suppress_cues
            .as_ref()
            .is_some_and(|when| context.holds(when));
        if let Some(native) = self
            .native
            .and_then(|index| context.content.natives().executions.get(index))
        {
            let inputs = context.scope.locals;
            native.execute_f64(context, inputs, &mut out);
        }
        out
    }
}

impl Operation<'_> {
    /// `times` is how many stacks its outputs stand for, and `strength` scales them further.
    pub(super) fn run_execution(
        &mut self,
        execution: ExecutionId,
        scope: &Scope,
        (times, strength): (u16, f64),
        spec: &Spec,
        report: &mut Report,
    ) -> Result<(), NotFinite> {
        let def = &self.content.executions[execution];
        report.runs += 1;
        let scope = Scope {
            cause: scope.cause.then(report.runs.into()),
            outcome: Some(&report.tags),
            ..*scope
        };
        let scoped = self.reading(&scope, |context| def.scoped_captures(context));
        let mut locals = SmallVec::<[f64; 8]>::new();
        for formula in &def.locals {
            let value = self.evaluate(
                formula,
                &Scope {
                    scoped: &scoped,
                    locals: &locals,
                    ..scope
                },
            );
            locals.push(value);
        }
        let out = self.reading(
            &Scope {
                scoped: &scoped,
                locals: &locals,
                ..scope
            },
            |context| def.outputs(context),
        );
        let stacks = if def.scales_with_stacks { times } else { 1 };
        let (factor, scope) = (
            strength * f64::from(stacks),
            Scope::of_spec(spec, scope.stacks),
        );

        // A hook that the outputs reach sees these tags, and has the last word on this part's amount.
        let earlier = report.amount.take();
        let own = out.report.amount.map(|amount| product(amount, factor));
        report
            .tags
            .extend(out.report.tags.iter().filter(|&tag| self.content.owns(tag)));
        for event in out.report.events {
            if !report.events.contains(&event) {
                report.events.push(event);
            }
        }
        report.effects.extend(
            out.report
                .effects
                .into_iter()
                .filter(|&effect| self.content.owns(effect)),
        );
        report.suppress_cues |= out.report.suppress_cues;
        out.changes.into_iter().try_for_each(|change| {
            self.execute_change(
                &scope,
                spec,
                Change {
                    magnitude: change.op.scaled(change.magnitude, factor),
                    ..change
                },
                report,
            )
        })?;
        report.amount = report
            .amount
            .or(own)
            .map(|part| sum(earlier.unwrap_or(0.0), part))
            .filter(|&total| is_storable(total))
            .or(earlier);
        Ok(())
    }
}
