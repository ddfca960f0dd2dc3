//! Effects that last only as long as an item is equipped, a run goes on or an actor stays in a zone.
//!
//! The target keeps the record, since only it knows whether an application was accepted and whether
//! it added a stack. So a lender takes back what it added, and never what somebody else did.

use serde::{Deserialize, Serialize};

use super::Overflow;
use super::spec::is_live_source;
use crate::runtime::Operation;
use crate::{AbilitySystem, Cause, EffectHandle, EffectId, EffectRefusal, ItemId, Spec, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Lender {
    Item(ItemId),
    Run(Cause),
    Zone(Cause),
    /// Equipment from the bag, a set or a skill.
    Bonus(Cause),
}

/// It goes with the effect that it names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Loan {
    pub lender: Lender,
    pub effect: EffectHandle,
    /// False if the stack was full, until another lender leaves its stack to this one.
    pub has_stack: bool,
    /// The spec that the stack had before, and returns to if it outlasts this loan.
    pub displaced: Option<Spec>,
    pub term: Term,
}

/// What a zone ends with. Its loans then end on time, although the zone is updated only on ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Term {
    pub until: Option<Time>,
    pub run: Option<Cause>,
}

impl AbilitySystem {
    pub(crate) fn has_borrowed(&self, lender: Lender, effect: EffectId) -> bool {
        let loans = self.kit().loans.iter();
        loans
            .filter(|loan| loan.lender == lender)
            .filter_map(|loan| self.effect_index(loan.effect))
            .any(|index| self.effects[index].effect() == effect)
    }

    /// A stack takes on its newest spec. One that nobody lent stays when the lenders go.
    pub(super) fn forget_displaced_specs(&mut self, effect: EffectHandle) {
        let loans = self.kit.iter_mut().flat_map(|kit| &mut kit.loans);
        loans
            .filter(|loan| loan.effect == effect)
            .for_each(|loan| loan.displaced = None);
    }

    #[inline]
    pub(super) fn forget_loans_and_pool_of(&mut self, effect: EffectHandle) {
        if let Some(kit) = &mut self.kit {
            kit.loans.retain(|loan| loan.effect != effect);
            kit.pools.retain(|pool| pool.effect != effect);
        }
    }
}

impl Operation<'_> {
    /// Applies an effect that [`withdraw`](Self::withdraw) takes back.
    pub(crate) fn lend(&mut self, lender: Lender, spec: Spec) -> Result<(), EffectRefusal> {
        self.lend_for(lender, spec, Term::default())
    }

    pub(crate) fn lend_for(
        &mut self,
        lender: Lender,
        spec: Spec,
        term: Term,
    ) -> Result<(), EffectRefusal> {
        let before = self
            .find_stack(spec.effect, spec.source)
            .map(|index| &self.actor.effects[index])
            .map(|stack| (stack.spec.clone(), stack.stacks));
        let outer = self.work.lending.replace(spec.cause);
        let applied = self.apply(spec);
        self.work.lending = outer;
        let effect = applied?;
        let Some(index) = self.actor.effect_index(effect) else {
            return Ok(());
        };
        let stacks = self.actor.effects[index].stacks;
        let before = before.filter(|(spec, _)| spec.cause == effect.0);
        let loans = &mut self.actor.kit_mut().loans;
        let own = loans
            .iter()
            .filter(|loan| (loan.lender, loan.effect) == (lender, effect));
        // A lender that keeps topping a stack up needs no more loans than there are stacks.
        if own.count() < stacks.into() {
            loans.push(Loan {
                lender,
                effect,
                has_stack: before.as_ref().is_none_or(|&(_, before)| before != stacks),
                displaced: before.map(|(spec, _)| spec),
                term,
            });
        }
        self.work
            .zone_visitors
            .extend(term.run.map(|run| (run, self.actor.id)));
        Ok(())
    }

    /// Takes back every stack that `lender` added, unless another lender is waiting for one.
    pub(crate) fn withdraw(&mut self, lender: Lender) {
        self.end_loans(|loan| loan.lender == lender);
    }

    pub(crate) fn end_loans(&mut self, has_ended: impl Fn(&Loan) -> bool) {
        while let Some(place) = self.actor.kit().loans.iter().position(&has_ended) {
            self.end_loan(place);
        }
    }

    /// Ends the first loan whose time is up at `time`, and tells whether there was one.
    pub(crate) fn loan_due(&mut self, time: Time) -> bool {
        let due = self
            .actor
            .kit()
            .loans
            .iter()
            .position(|loan| loan.term.until == Some(time));
        due.map(|place| self.end_loan(place)).is_some()
    }

    fn end_loan(&mut self, place: usize) {
        let loans = &mut self.actor.kit_mut().loans;
        let Loan {
            lender,
            effect,
            has_stack,
            mut displaced,
            ..
        } = loans.remove(place);
        // A later loan has displaced this one's spec, and must not bring it back.
        if let Some(later) = loans[place..].iter_mut().find(|loan| loan.effect == effect) {
            later.displaced = displaced.take().or(later.displaced.take());
        }
        let heir = loans
            .iter_mut()
            .find(|loan| loan.effect == effect && !loan.has_stack && loan.lender != lender);
        match heir {
            Some(heir) if has_stack => heir.has_stack = true,
            None if has_stack => _ = self.remove(effect, Some(1)),
            _ => {}
        }
        if let Some((index, spec)) = self.actor.effect_index(effect).zip(displaced) {
            self.restore_spec(index, spec);
        }
    }

    /// Gives what `lender` has lent another spec, without applying it again.
    pub(crate) fn renew_loan(&mut self, lender: Lender, mut spec: Spec) {
        self.capture_on_arrival(&mut spec);
        let is_its_loan = |loan: &Loan| {
            let index = self.actor.effect_index(loan.effect);
            loan.lender == lender
                && index.is_some_and(|index| self.actor.effects[index].effect() == spec.effect)
        };
        let Some(place) = self.actor.kit().loans.iter().rposition(is_its_loan) else {
            return;
        };
        let loans = &mut self.actor.kit_mut().loans;
        let effect = loans[place].effect;
        match loans[place + 1..]
            .iter_mut()
            .find(|loan| loan.effect == effect)
        {
            Some(later) => later.displaced = Some(spec),
            None => self
                .actor
                .effect_index(effect)
                .into_iter()
                .for_each(|index| self.replace_spec(index, spec.clone())),
        }
    }

    /// A spec that was set aside has not followed its source meanwhile.
    fn restore_spec(&mut self, index: usize, mut spec: Spec) {
        if let Some(source) = self.captured_source(&spec) {
            spec.capture(self.content, source, is_live_source);
        }
        if spec.effect == self.actor.effects[index].effect() {
            self.replace_spec(index, spec);
        }
    }

    /// Whether it is worth applying `spec`. Unlike a refusal, this raises no event.
    pub(crate) fn would_accept(&mut self, spec: &Spec) -> bool {
        let def = &self.content.effects[spec.effect];
        let stack = self.find_stack(spec.effect, spec.source);
        let overflows = def
            .stacking
            .as_ref()
            .zip(stack)
            .is_some_and(|(stacking, index)| {
                stacking.overflow != Overflow::Allow
                    && self.actor.effects[index].stacks >= stacking.limit
            });
        !overflows && !self.is_cancelled(spec) && self.admit(def, spec).is_ok()
    }
}
