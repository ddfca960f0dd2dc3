//! Effects that last only as long as an item is equipped, a run goes on or an actor stays in a zone.
//!
//! The target keeps the record, since only it knows whether an application was accepted and whether
//! it added a stack. So a lender takes back what it added, and never what somebody else did.

use serde::{Deserialize, Serialize};

use super::Overflow;
use crate::runtime::Operation;
use crate::{AbilitySystem, Cause, EffectHandle, EffectId, EffectRefusal, ItemId, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Lender {
    Item(ItemId),
    Run(Cause),
    Zone(Cause),
}

/// It goes with the effect that it names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Loan {
    pub lender: Lender,
    pub effect: EffectHandle,
    /// False if the stack was full, until another lender leaves its stack to this one.
    pub has_stack: bool,
}

impl AbilitySystem {
    pub(crate) fn has_borrowed(&self, lender: Lender, effect: EffectId) -> bool {
        let loans = self.kit().loans.iter();
        loans
            .filter(|loan| loan.lender == lender)
            .filter_map(|loan| self.effect_index(loan.effect))
            .any(|index| self.effects[index].effect() == effect)
    }

    #[inline]
    pub(super) fn forget_loans_of(&mut self, effect: EffectHandle) {
        if let Some(kit) = &mut self.kit {
            kit.loans.retain(|loan| loan.effect != effect);
        }
    }
}

impl Operation<'_> {
    /// Applies an effect that [`withdraw`](Self::withdraw) takes back.
    pub(crate) fn lend(&mut self, lender: Lender, spec: Spec) -> Result<(), EffectRefusal> {
        let before = self
            .find_stack(spec.effect, spec.source)
            .map(|index| &self.actor.effects[index])
            .map(|stack| (stack.handle(), stack.stacks));
        let effect = self.apply(spec)?;
        if let Some(index) = self.actor.effect_index(effect) {
            let stacks = self.actor.effects[index].stacks;
            let loans = &mut self.actor.kit_mut().loans;
            let earlier = loans
                .iter()
                .filter(|loan| (loan.lender, loan.effect) == (lender, effect));
            // A lender that keeps topping a stack up needs no more loans than there are stacks.
            if earlier.count() < stacks.into() {
                loans.push(Loan {
                    lender,
                    effect,
                    has_stack: before != Some((effect, stacks)),
                });
            }
        }
        Ok(())
    }

    /// Takes back every stack that `lender` added, unless another lender is waiting for one.
    pub(crate) fn withdraw(&mut self, lender: Lender) {
        let Some(kit) = &mut self.actor.kit else {
            return;
        };
        let ended = kit.loans.extract_if(.., |loan| loan.lender == lender);
        let ended: Vec<_> = ended.filter(|loan| loan.has_stack).collect();
        for Loan { effect, .. } in ended {
            let mut loans = self.actor.kit_mut().loans.iter_mut();
            match loans.find(|loan| loan.effect == effect && !loan.has_stack) {
                Some(heir) => heir.has_stack = true,
                None => _ = self.remove(effect, Some(1)),
            }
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
        !overflows && self.admit(def, spec).is_ok()
    }
}
