//! Whether an ability's cost can be paid.

use smallvec::SmallVec;

use crate::content::Definitions;
use crate::effect::{Change, EffectDef};
use crate::formula::Scope;
use crate::number::{below, is_storable, sum};
use crate::roll::Dice;
use crate::runtime::{Operation, Purpose, Rehearsal};
use crate::{AbilityId, AbilitySystem, AttributeId, Context, Refusal, Spec, Time};

impl Context<'_> {
    /// Gives the spec that pays the cost, if there is one.
    pub(super) fn affords(
        &mut self,
        ability: AbilityId,
        now: Time,
    ) -> Result<Option<Spec>, Refusal> {
        let Some(cost) = self.content.abilities[ability].cost else {
            return Ok(None);
        };
        let spec = Spec::price_of(
            self.content,
            ability,
            cost.effect,
            self.actor,
            self.scope.level,
        )
        .caused_by(self.scope.cause);
        let def = &self.content.effects[cost.effect];
        let shortfall = if def.shortcuts.executes_plainly {
            self.shortfall_of_modifiers(def, &spec)
        } else {
            self.shortfall_in_rehearsal(def, &spec, now)
        };
        match shortfall {
            Some(attribute) => Err(Refusal::Cost(attribute)),
            None => Ok(Some(spec)),
        }
    }

    fn shortfall_of_modifiers(&self, def: &EffectDef, spec: &Spec) -> Option<AttributeId> {
        let scope = Scope::of_spec(spec, 1);
        let disabled = def.disabled_modifiers(self.content, spec, self.actor);
        let mut dice = self.dice_for_rehearsal();
        let mut context = Context {
            dice: Some(&mut dice),
            now: self.now,
            ..Context::alone(self.content, self.actor, &scope)
        };
        let mut totals = SmallVec::<[(AttributeId, f64); 2]>::new();
        for (position, modifier) in def.modifiers.iter().enumerate() {
            if modifier.op.adds() && disabled & (1 << position) == 0 {
                let amount = self.actor.altered_cost(
                    self.content,
                    spec,
                    context.evaluate(&modifier.magnitude),
                );
                match totals
                    .iter_mut()
                    .find(|(attribute, _)| *attribute == modifier.attribute)
                {
                    Some((_, total)) => *total = sum(*total, amount),
                    None => totals.push((modifier.attribute, amount)),
                }
            }
        }
        let too_much =
            |&(attribute, total): &_| !self.actor.can_bear(self.content, attribute, total);
        totals
            .into_iter()
            .find(too_much)
            .map(|(attribute, _)| attribute)
    }

    /// Executions and hooks decide what is really taken, so the only way to know is to run them.
    fn shortfall_in_rehearsal(
        &self,
        def: &EffectDef,
        spec: &Spec,
        now: Time,
    ) -> Option<AttributeId> {
        let disabled = def.disabled_modifiers(self.content, spec, self.actor);
        let mut rehearsal =
            Rehearsal::new(self.content, self.actor.clone(), now, Purpose::Cost(None));
        rehearsal.set_dice(self.dice_for_rehearsal());
        let paid = rehearsal.run(|op| op.execute(def, spec, 1, disabled, |_| {}));
        rehearsal.shortfall().or(paid.err().map(|failed| failed.0))
    }

    /// So that a cost that rolls is checked at what it will take.
    fn dice_for_rehearsal(&self) -> Dice {
        let dice = self.dice.as_deref();
        dice.map(Dice::for_rehearsal).unwrap_or_default()
    }
}

impl Operation<'_> {
    /// Notes a change that the actor cannot bear, if a cost is being rehearsed.
    #[inline]
    pub(crate) fn audit_cost(&mut self, change: Change) {
        if self.work.rehearsing == Some(Purpose::Cost(None))
            && change.op.adds()
            && !self.content.attributes[change.attribute].meta
            && !self
                .actor
                .can_bear(self.content, change.attribute, change.magnitude)
        {
            self.work.rehearsing = Some(Purpose::Cost(Some(change.attribute)));
        }
    }

    /// Makes changes that a payment merely sets off, and that need not be affordable.
    pub(crate) fn outside_cost<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.work.rehearsing;
        let result = change(self);
        self.work.rehearsing = before;
        result
    }
}

impl AbilitySystem {
    /// What a modifier adds, under the actor's talents if the spec pays for one of its abilities.
    pub(crate) fn altered_cost(&self, content: &Definitions, spec: &Spec, amount: f64) -> f64 {
        let pays_for = |&ability: &AbilityId| {
            content.abilities[ability]
                .cost
                .is_some_and(|cost| cost.effect == spec.effect)
        };
        match spec.ability().filter(pays_for) {
            Some(ability) if amount < 0.0 => {
                0.0 - self.altered(content, ability, super::Aspect::Cost, -amount)
            }
            _ => amount,
        }
    }

    /// Whether `change` can be added in full. What the attribute shows can be spent, down to its
    /// minimum or 0.
    fn can_bear(&self, content: &Definitions, attribute: AttributeId, change: f64) -> bool {
        let bounds = self.bounds(content, &content.attributes[attribute]);
        let base = sum(self.base_f64(attribute).unwrap_or(0.0), change);
        let current = sum(self.value_f64(attribute).unwrap_or(0.0), change);
        let cut_short = if change < 0.0 {
            below(current, bounds.min)
        } else {
            change > 0.0 && below(bounds.max, base)
        };
        is_storable(change) && current >= 0.0 && !cut_short
    }
}
