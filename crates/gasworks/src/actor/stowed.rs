//! Reaching the attributes of stowed items, from effects and from formulas.

use crate::content::Definitions;
use crate::runtime::{Operation, Purpose, Rehearsal};
use crate::{AbilitySystem, AttributeId, ItemId, Spec, Time};

impl AbilitySystem {
    /// A copy that has an item in hand, so that its bounds and formulas read that item's other attributes.
    pub(crate) fn with_equipped<'c>(
        &self,
        content: &'c Definitions,
        item: ItemId,
        now: Time,
    ) -> Option<Rehearsal<'c>> {
        let mut rehearsal = Rehearsal::new(content, self.clone(), now, Purpose::Effect);
        let equipped = rehearsal.run(|op| {
            op.work.is_on_stowed_item = true;
            op.equip(item)
        });
        equipped.ok().map(|()| rehearsal)
    }

    /// `carried(Item)`
    pub(crate) fn count_carried(&self, item: ItemId) -> u64 {
        self.inventory().count(item) + u64::from(self.items().any(|it| it.item == item))
    }

    /// `carried(Item, Attribute)`
    pub(crate) fn value_of_item(
        &self,
        content: &Definitions,
        item: ItemId,
        attribute: AttributeId,
    ) -> Option<f64> {
        if self.items().find(|it| it.item == item)?.equipped {
            return self.value_f64(attribute);
        }
        let (_, start) = content.items[item]
            .attributes
            .iter()
            .find(|(id, _)| *id == attribute)?;
        self.stowed_value_f64(item, attribute)
            .or_else(|| Some(self.evaluate(content, start)))
    }
}

impl Operation<'_> {
    /// Executes an effect on each stowed item's attributes, as if that item were in hand.
    #[cold]
    pub(crate) fn execute_on_stowed(&mut self, spec: &Spec, stacks: (u16, f64), disabled: u64) {
        let (content, def) = (self.content, &self.content.effects[spec.effect]);
        let is_reached = |&item: &ItemId| {
            def.modifiers
                .iter()
                .any(|it| content.items[item].brings(it.attribute))
        };
        let stowed = self
            .actor
            .items()
            .filter(|it| !it.equipped)
            .map(|it| it.item);
        for item in stowed.filter(is_reached).collect::<Vec<_>>() {
            let Some(mut copy) = self.actor.with_equipped(content, item, self.now) else {
                continue;
            };
            copy.set_dice(self.work.dice.for_rehearsal());
            _ = copy.run(|op| op.evaluate_and_execute(spec, stacks, disabled, |_| {}));
            let bases = content.items[item]
                .attributes
                .iter()
                .filter_map(|&(id, _)| Some((id, copy.actor.base_f64(id)?)));
            if let Some(held) = self.actor.held_mut(item) {
                held.stowed = bases.collect();
            }
        }
    }
}
