//! Items: abilities, effects and attributes that come and go together.
//!
//! An actor has one of each. An item with a `stack` has instances instead, which are in [`crate::inventory`].

use serde::{Deserialize, Serialize};

use super::AmmoDef;
use super::archetype::AbilityGrant;
use crate::ability::{Grantor, Signal};
use crate::attribute::{AttributeState, Initialising};
use crate::cause::Via;
use crate::effect::Lender;
use crate::formula::Formula;
use crate::inventory::BagItemDef;
use crate::number::is_storable;
use crate::runtime::{Operation, Origin};
use crate::tag::TagSource;
use crate::{
    AbilitySystem, AttributeId, EffectId, Error, EventKind, InputId, ItemId, Reason, SlotId, Spec,
    TagSet,
};

#[derive(Debug, Default)]
pub(crate) struct ItemDef {
    pub slot: Option<SlotId>,
    /// If it has a `stack`. All that it gives is then in its `effects`.
    pub in_bag: Option<BagItemDef>,
    /// The button that equips it, or uses it.
    pub input: Option<InputId>,
    pub ammo: Option<AmmoDef>,
    /// With their starting bases, in rising rank.
    pub attributes: Vec<(AttributeId, Formula)>,
    pub grants_tags: TagSet,
    pub effects: Vec<EffectId>,
    pub abilities: Vec<AbilityGrant>,
}

impl ItemDef {
    #[inline(never)]
    pub fn brings(&self, attribute: AttributeId) -> bool {
        self.attributes.iter().any(|&(id, _)| id == attribute)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct HeldItem {
    pub item: ItemId,
    pub equipped: bool,
    /// The bases of its attributes while it is stowed. Empty until it has been equipped.
    pub stowed: Vec<(AttributeId, f64)>,
}

impl AbilitySystem {
    /// The base that a stowed item keeps for one of its attributes, such as its ammunition.
    /// `None` until the item has been equipped once.
    pub fn stowed_value(&self, item: ItemId, attribute: AttributeId) -> Option<f32> {
        self.stowed_value_f64(item, attribute)
            .map(|base| base as f32)
    }

    /// The same in full.
    pub fn stowed_value_f64(&self, item: ItemId, attribute: AttributeId) -> Option<f64> {
        self.held(item)?
            .stowed
            .iter()
            .find(|&&(id, _)| id == attribute)
            .map(|&(_, base)| base)
    }

    fn held(&self, item: ItemId) -> Option<&HeldItem> {
        self.kit().items.iter().find(|held| held.item == item)
    }

    fn is_equipped(&self, item: ItemId) -> bool {
        self.held(item).is_some_and(|held| held.equipped)
    }

    pub(super) fn held_mut(&mut self, item: ItemId) -> Option<&mut HeldItem> {
        self.kit
            .as_mut()?
            .items
            .iter_mut()
            .find(|held| held.item == item)
    }
}

impl Operation<'_> {
    fn goes_in_bag(&self, item: ItemId) -> bool {
        self.content
            .items
            .get(item)
            .is_some_and(|def| def.in_bag.is_some())
            && self.actor.held(item).is_none()
    }

    /// Adds an item, and equips it if its slot is free.
    pub(crate) fn give_item(&mut self, item: ItemId) -> Result<(), Error> {
        if self.goes_in_bag(item) {
            return self.give_one(item);
        }
        if self.actor.held(item).is_some() {
            return Ok(());
        }
        self.actor.kit_mut().items.push(HeldItem {
            item,
            equipped: false,
            stowed: Vec::new(),
        });
        if self.item_in_same_slot(item).is_some() {
            return Ok(());
        }
        self.equip(item)
            .inspect_err(|_| self.actor.kit_mut().items.retain(|held| held.item != item))
    }

    pub(crate) fn take_item(&mut self, item: ItemId) -> Result<(), Error> {
        if self.goes_in_bag(item) {
            return Ok(self
                .remove_items(self.first_instance(item, false)?, 1)
                .map(drop)?);
        }
        self.stow(item)?;
        self.actor
            .kit_mut()
            .items
            .retain(|held| held.item != item || held.equipped);
        Ok(())
    }

    /// Equips the carried item after the equipped one among `slot`.
    pub(crate) fn equip_next(&mut self, slot: &[ItemId]) -> Result<(), Error> {
        let carried: Vec<_> = self
            .actor
            .items()
            .filter(|it| slot.contains(&it.item))
            .collect();
        let next = carried
            .iter()
            .position(|it| it.equipped)
            .map_or(0, |index| (index + 1) % carried.len());
        carried.get(next).map_or(Ok(()), |it| self.equip(it.item))
    }

    pub(crate) fn equip(&mut self, item: ItemId) -> Result<(), Error> {
        if self.goes_in_bag(item) {
            return Ok(self.wear(self.first_instance(item, false)?, None)?);
        }
        if self
            .actor
            .held(item)
            .ok_or_else(|| self.content.lacks(item))?
            .equipped
        {
            return Ok(());
        }
        let (content, item_in_same_slot) = (self.content, self.item_in_same_slot(item));
        let leaves = |attribute| {
            item_in_same_slot
                .is_some_and(|item_in_same_slot| content.items[item_in_same_slot].brings(attribute))
        };
        if let Some(&(clash, _)) = content.items[item]
            .attributes
            .iter()
            .find(|&&(id, _)| self.actor.slot(id).is_some() && !leaves(id))
        {
            return Err(Error::AttributeClash(content.name(clash).into()));
        }
        if let Some(item_in_same_slot) = item_in_same_slot {
            // Its attributes stay until they are replaced, so that nothing reads them as 0 in between.
            self.on_behalf_of(self.item_origin(item_in_same_slot), |op| {
                op.take_off(item_in_same_slot, true)
            });
        }
        self.on_behalf_of(self.item_origin(item), |op| {
            // The clean-up of a cancelled ability may have filled the slot meanwhile, or taken the item.
            let is_ready = op.actor.held(item).is_some_and(|held| !held.equipped);
            item_in_same_slot
                .into_iter()
                .for_each(|item_in_same_slot| op.drop_attributes(item_in_same_slot));
            if is_ready && op.item_in_same_slot(item).is_none() {
                op.put_on(item);
            } else {
                op.flush_or_report();
            }
        });
        Ok(())
    }

    pub(crate) fn stow(&mut self, item: ItemId) -> Result<(), Error> {
        if self.goes_in_bag(item) {
            return Ok(self.take_off_instance(self.first_instance(item, true)?)?);
        }
        if self
            .actor
            .held(item)
            .ok_or_else(|| self.content.lacks(item))?
            .equipped
        {
            self.on_behalf_of(self.item_origin(item), |op| op.take_off(item, false));
        }
        Ok(())
    }

    /// Applies those of an equipped item's effects that are not on the actor, as after a death.
    pub(crate) fn apply_item_effects(&mut self, item: ItemId, instant_too: bool) {
        let (content, lender) = (self.content, Lender::Item(item));
        let mut missing: Vec<_> = content.items[item]
            .effects
            .iter()
            .copied()
            .zip(0..)
            .filter(|&(effect, _)| instant_too || !content.effects[effect].is_instant())
            .filter(|&(effect, _)| !self.actor.has_borrowed(lender, effect))
            .collect();
        // Held ones first, so that a swap has put a maximum back before anything is spent under it.
        missing.sort_by_key(|&(effect, _)| content.effects[effect].executes());
        for (effect, index) in missing {
            if self.actor.is_equipped(item) {
                let cause = self.item_origin(item).cause.then(index);
                let _ = self.lend(
                    lender,
                    Spec::made_by(content, effect, self.actor).caused_by(cause),
                );
            }
        }
        // One of the effects may have led to the item being stowed.
        if !self.actor.is_equipped(item) {
            self.withdraw(lender);
        }
    }

    fn put_on(&mut self, item: ItemId) {
        let Some(held) = self.actor.held_mut(item).filter(|held| !held.equipped) else {
            return;
        };
        held.equipped = true;
        let (def, stowed) = (&self.content.items[item], std::mem::take(&mut held.stowed));
        self.emit(EventKind::ItemChanged {
            item,
            equipped: true,
        });
        self.bring_attributes(item, &stowed);
        let thresholds = self.actor.thresholds(self.content).into_iter();
        self.accept_thresholds(thresholds.filter(|threshold| def.brings(threshold.attribute)));
        self.signal(Signal::Input(None));
        self.count_tags(def.grants_tags.iter(), TagSource::Granted, 1);
        self.grant_all(&def.abilities, Grantor::Item(item));
        self.settle_tags();
        self.apply_item_effects(item, true);
        // The item's own effects may raise a bound that cut a kept value short above.
        for (attribute, base) in stowed {
            if self
                .actor
                .base_f64(attribute)
                .is_some_and(|now| now != base)
                && self.content.attributes[attribute].max.is_some()
            {
                let _ = self.initialising(Initialising::One(attribute), |op| {
                    op.set_base(attribute, base)
                });
            }
        }
    }

    /// All are in place before anything that reads them is brought up to date.
    fn bring_attributes(&mut self, item: ItemId, stowed: &[(AttributeId, f64)]) {
        let content = self.content;
        let kept = |attribute| {
            let kept = stowed.iter().find(|&&(id, _)| id == attribute);
            kept.map(|&(_, base)| Formula::constant(base))
        };
        for (id, start) in &content.items[item].attributes {
            let base = self
                .actor
                .evaluate(content, kept(*id).as_ref().unwrap_or(start));
            let attributes = &mut self.actor.attributes;
            if let Err(slot) = attributes.binary_search_by_key(id, |state| state.id) {
                let base = if is_storable(base) { base } else { 0.0 };
                attributes.insert(slot, AttributeState::new(*id, base));
            }
            self.mark(*id);
            self.mark_readers(*id);
        }
        self.initialising(Initialising::Item(item), |op| {
            op.flush_or_report();
            // Now with their bounds, and with the derived values that a starting base may read.
            for (id, start) in &content.items[item].attributes {
                let result = op.initialise(*id, kept(*id).as_ref().unwrap_or(start));
                result.unwrap_or_else(|error| op.fault(error));
            }
        });
    }

    /// Removes those of an item's attributes that no equipped item brings. A flush must follow.
    fn drop_attributes(&mut self, item: ItemId) {
        let items = &self.content.items;
        for &(id, _) in &items[item].attributes {
            if !self
                .actor
                .items()
                .any(|it| it.equipped && items[it.item].brings(id))
            {
                self.actor.attributes.retain(|state| state.id != id);
                self.mark_readers(id);
            }
        }
    }

    fn take_off(&mut self, item: ItemId, is_swap: bool) {
        // First, so that the clean-up of its abilities still finds its attributes.
        self.revoke_from(Grantor::Item(item));
        let def = &self.content.items[item];
        let stowed = def
            .attributes
            .iter()
            .filter_map(|&(id, _)| Some((id, self.actor.base_f64(id)?)))
            .collect();
        let Some(held) = self.actor.held_mut(item).filter(|held| held.equipped) else {
            return;
        };
        (held.equipped, held.stowed) = (false, stowed);
        self.emit(EventKind::ItemChanged {
            item,
            equipped: false,
        });
        if !is_swap {
            self.drop_attributes(item);
            self.flush_or_report();
            self.signal(Signal::Input(None));
        }
        self.count_tags(def.grants_tags.iter(), TagSource::Granted, -1);
        self.settle_tags();
        self.withdraw(Lender::Item(item));
    }

    /// The other item that is equipped in this one's slot.
    fn item_in_same_slot(&self, item: ItemId) -> Option<ItemId> {
        let slot = self.content.items[item].slot?;
        self.actor
            .items()
            .filter_map(|it| it.equipped.then_some(it.item))
            .find(|&other| other != item && self.content.items[other].slot == Some(slot))
    }

    fn item_origin(&self, item: ItemId) -> Origin {
        Origin {
            reason: Reason::Item(item),
            cause: self
                .work
                .origin
                .cause
                .via(Via::Grant, self.content.catalogue.key(item)),
            ..self.work.origin
        }
    }
}
