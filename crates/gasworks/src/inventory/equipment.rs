//! Equipping and using what is in the bag.

use super::{InstanceId, Inventory, ItemInstance};
use crate::content::Definitions;
use crate::formula::Scope;
use crate::runtime::Operation;
use crate::{
    AbilityId, AbilitySystem, Cause, Content, Context, EventKind, InputId, ItemId, Refusal,
    RequestRefusal,
};

impl AbilitySystem {
    /// Whether it passes the `check` that equipping or using an instance takes.
    pub fn meets_requirement(&self, content: &Content, instance: &ItemInstance) -> bool {
        content.item_stack(instance.item).is_some() && self.passes_check(&content.0, instance)
    }

    pub(crate) fn passes_check(&self, content: &Definitions, instance: &ItemInstance) -> bool {
        let scope = Scope::new(instance.level.into(), Cause::default());
        let check = content.bag_item(instance.item).check.as_ref();
        check.is_none_or(|check| Context::alone(content, self, &scope).holds(check))
    }
}

impl Inventory {
    fn worn_at(&self, content: &Definitions, like: ItemId, position: u16) -> Option<InstanceId> {
        let slot = content.items[like].slot;
        let mut there = self
            .equipped()
            .filter(|&(at, it)| at == position && content.items[it.item].slot == slot);
        there.next().map(|(_, it)| it.id)
    }
}

impl Operation<'_> {
    /// For a change that may alter what is equipped.
    pub(super) fn change_inventory<T>(
        &mut self,
        edit: impl FnOnce(&mut Inventory) -> Result<T, RequestRefusal>,
    ) -> Result<T, RequestRefusal> {
        let worn = |actor: &AbilitySystem| -> Vec<_> {
            actor
                .inventory()
                .equipped()
                .map(|(_, it)| (it.id, it.item))
                .collect()
        };
        let (before, had) = (worn(self.actor), self.actor.bonus_ids(self.content));
        let result = self.actor.edit_inventory(edit)?;
        let after = worn(self.actor);
        for (these, others, equipped) in [(&before, &after, false), (&after, &before, true)] {
            for &(_, item) in these.iter().filter(|it| !others.contains(it)) {
                self.emit(EventKind::ItemChanged { item, equipped });
            }
        }
        if before != after {
            self.refresh_bonuses(&had);
        }
        Ok(result)
    }

    fn slot_size_for(&self, item: ItemId) -> u16 {
        let (slot, bag) = (
            self.content.items[item].slot,
            self.actor.bag_def(self.content),
        );
        slot.map_or(0, |slot| bag.slot_size(slot))
    }

    pub(super) fn free_position(&self, item: ItemId) -> Option<u16> {
        let inventory = self.actor.inventory();
        (0..self.slot_size_for(item))
            .find(|&it| inventory.worn_at(self.content, item, it).is_none())
    }

    /// Whatever is at that position takes its place, so a full bag is no hindrance.
    pub(crate) fn wear(
        &mut self,
        id: InstanceId,
        position: Option<u16>,
    ) -> Result<(), RequestRefusal> {
        let (content, inventory) = (self.content, self.actor.inventory());
        let instance = inventory.get(id).ok_or(RequestRefusal::NoSuchItem)?;
        let (item, was_equipped) = (instance.item, inventory.is_equipped(id));
        if was_equipped && position.is_none() {
            return Ok(());
        }
        let position = position.or_else(|| self.free_position(item)).unwrap_or(0);
        // A save can hold a stack of what content has since made wearable.
        if position >= self.slot_size_for(item) || instance.count > 1 {
            return Err(RequestRefusal::NoSuchPlace);
        }
        if !self.actor.passes_check(content, instance) {
            return Err(RequestRefusal::Requirement);
        }
        self.change_inventory(|inventory| {
            let (from, instance) = inventory.remove(id)?;
            if let Some(other) = inventory.worn_at(content, item, position) {
                let (_, other) = inventory.remove(other)?;
                match was_equipped {
                    true => inventory.equipped.push((from, other)),
                    false => inventory.put(from, other),
                }
            }
            inventory.equipped.push((position, instance));
            Ok(())
        })
    }

    pub(crate) fn take_off_instance(&mut self, id: InstanceId) -> Result<(), RequestRefusal> {
        self.put_in_bag(id, self.capacity())
    }

    fn put_in_bag(&mut self, id: InstanceId, capacity: u16) -> Result<(), RequestRefusal> {
        let content = self.content;
        self.change_inventory(|inventory| match inventory.is_equipped(id) {
            true => {
                let (_, instance) = inventory.remove(id)?;
                inventory.add_all(content, capacity, instance)
            }
            false => inventory
                .get(id)
                .map(drop)
                .ok_or(RequestRefusal::NoSuchItem),
        })
    }

    /// After a load: takes off what no longer fits its slot, even into a full bag. Gives their kinds.
    pub(crate) fn take_off_misfits(&mut self) -> Vec<ItemId> {
        let (content, inventory) = (self.content, self.actor.inventory());
        let is_misfit = |&(position, it): &(u16, &ItemInstance)| {
            position >= self.slot_size_for(it.item)
                || inventory.worn_at(content, it.item, position) != Some(it.id)
        };
        let misfits: Vec<_> = inventory
            .equipped()
            .filter(is_misfit)
            .map(|(_, it)| (it.id, it.item))
            .collect();
        for &(id, _) in &misfits {
            _ = self.put_in_bag(id, u16::MAX);
        }
        misfits.into_iter().map(|(_, item)| item).collect()
    }

    /// After a load: makes an instance of an item that content has since given a `stack`.
    pub(crate) fn move_to_bag(&mut self, item: ItemId, was_equipped: bool) {
        let content = self.content;
        let id = InstanceId(self.new_instance_id().0.then(content.catalogue.key(item)));
        let instance = super::NewItems::new(item).with_id(id);
        _ = self
            .actor
            .edit_inventory(|it| it.add_all(content, u16::MAX, instance));
        if let Some(position) = self.free_position(item).filter(|_| was_equipped) {
            _ = self.wear(id, Some(position));
        }
    }

    /// Uses the first item of a button that the actor may, unless the press was for a run of one of `served`.
    /// Tells whether it has any.
    pub(crate) fn use_item_on(&mut self, button: InputId, served: &[AbilityId]) -> bool {
        let (content, actor) = (self.content, &*self.actor);
        let bound = actor
            .inventory()
            .all()
            .filter(|it| content.items[it.item].input == Some(button));
        let Some(instance) = bound.min_by_key(|it| !actor.passes_check(content, it)) else {
            return false;
        };
        if !served
            .iter()
            .any(|&it| content.bag_item(instance.item).on_use == Some(it))
        {
            match self.use_instance(instance.id, Some(button)) {
                // Its ability has reported that.
                Ok(()) | Err(RequestRefusal::Ability(_)) => {}
                Err(refusal) => self.emit(EventKind::RequestRefused { refusal }),
            }
        }
        true
    }

    /// Starts the item's ability, which the actor has for just that run. One is used up if it starts.
    pub(crate) fn use_instance(
        &mut self,
        id: InstanceId,
        button: Option<InputId>,
    ) -> Result<(), RequestRefusal> {
        let instance = self
            .actor
            .inventory()
            .get(id)
            .ok_or(RequestRefusal::NoSuchItem)?;
        let (def, level) = (
            self.content.bag_item(instance.item),
            f64::from(instance.level),
        );
        let ability = def.on_use.ok_or(RequestRefusal::NoUse)?;
        if !self.actor.passes_check(self.content, instance) {
            return Err(RequestRefusal::Requirement);
        }
        let cause = self.work.origin.cause;
        let blocker = self.input_blocker().map(Refusal::BlockedByEffect);
        blocker
            .map_or_else(|| self.may_start(ability, &Scope::new(level, cause)), Err)
            .map_err(|refusal| self.refuse(ability, refusal))?;
        let unused = self.actor.inventory().clone();
        // First, or the ability's own steps could sell or take the very item.
        if def.consumed {
            self.remove_items(id, 1)?;
        }
        let started = self.run_once(ability, level, button);
        if started.is_err() {
            self.change_inventory(|it| Ok(std::mem::replace(it, unused)))?;
        }
        Ok(started?)
    }
}
