//! Putting instances into a bag, taking them out, and moving them about in it.

use super::{InstanceId, Inventory, ItemInstance, NewItems};
use crate::actor::Validate;
use crate::cause::Via;
use crate::content::Definitions;
use crate::runtime::{Operation, Purpose};
use crate::{Error, ItemId, RequestRefusal};

impl Inventory {
    pub(super) fn free_place(&self, capacity: u16) -> Option<u16> {
        let is_taken = |place: &u16| {
            self.bag
                .get(usize::from(*place))
                .is_some_and(|it| it.0 == *place)
        };
        (0..capacity).find(|place| !is_taken(place))
    }

    /// The place must be free.
    pub(crate) fn put(&mut self, place: u16, instance: ItemInstance) {
        let index = self.bag.partition_point(|it| it.0 < place);
        self.bag.insert(index, (place, instance));
    }

    /// An id that nothing here has. Two can meet when a character has been copied.
    fn unused(&self, mut id: InstanceId) -> InstanceId {
        while self.get(id).is_some() {
            id.0 = id.0.via(Via::Collision, 0);
        }
        id
    }

    /// Tops up stacks, and then takes free places. Gives what is left.
    pub(crate) fn add(
        &mut self,
        content: &Definitions,
        capacity: u16,
        mut new: ItemInstance,
    ) -> Option<ItemInstance> {
        let stack = content.bag_item(new.item).stack;
        for (_, there) in &mut self.bag {
            if there.stacks_with(&new) {
                let moved = stack.saturating_sub(there.count).min(new.count);
                (there.count, new.count) = (there.count + moved, new.count - moved);
            }
        }
        while new.count > 0 {
            let Some(place) = self.free_place(capacity) else {
                return Some(new);
            };
            let (id, count) = (self.unused(new.id), new.count.min(stack));
            self.put(
                place,
                ItemInstance {
                    id,
                    count,
                    ..new.clone()
                },
            );
            (new.id, new.count) = (InstanceId(id.0.then(new.count.into())), new.count - count);
        }
        None
    }

    pub(super) fn add_all(
        &mut self,
        content: &Definitions,
        capacity: u16,
        new: ItemInstance,
    ) -> Result<(), RequestRefusal> {
        self.add(content, capacity, new)
            .map_or(Ok(()), |_| Err(RequestRefusal::BagFull))
    }

    /// Takes an instance out whole, from the bag or off the body.
    pub(super) fn remove(&mut self, id: InstanceId) -> Result<(u16, ItemInstance), RequestRefusal> {
        [&mut self.equipped, &mut self.bag]
            .into_iter()
            .find_map(|list| list.extract_if(.., |(_, it)| it.id == id).next())
            .ok_or(RequestRefusal::NoSuchItem)
    }

    /// Takes some of an instance. A part of it gets the id `part`.
    pub(super) fn take(
        &mut self,
        id: InstanceId,
        count: u32,
        part: InstanceId,
    ) -> Result<ItemInstance, RequestRefusal> {
        let part = self.unused(part);
        let mut all = self.equipped.iter_mut().chain(&mut self.bag);
        let (_, whole) = all
            .find(|(_, it)| it.id == id)
            .ok_or(RequestRefusal::NoSuchItem)?;
        if count == whole.count {
            return Ok(self.remove(id)?.1);
        }
        if !(1..whole.count).contains(&count) {
            return Err(RequestRefusal::BadCount);
        }
        whole.count -= count;
        Ok(ItemInstance {
            id: part,
            count,
            ..whole.clone()
        })
    }

    fn place_of(&self, id: InstanceId) -> Result<u16, RequestRefusal> {
        let found = self.bag().find(|(_, it)| it.id == id);
        found
            .map(|(place, _)| place)
            .ok_or(RequestRefusal::NoSuchItem)
    }

    /// It fills up a stack of its like, and changes places with anything else.
    fn move_to(
        &mut self,
        content: &Definitions,
        id: InstanceId,
        to: u16,
    ) -> Result<(), RequestRefusal> {
        let from = self.place_of(id)?;
        let (_, mut moved) = self.remove(id)?;
        let Ok(index) = self.index_of_place(to) else {
            self.put(to, moved);
            return Ok(());
        };
        let there = &mut self.bag[index].1;
        let room = content
            .bag_item(there.item)
            .stack
            .saturating_sub(there.count);
        if room > 0 && there.stacks_with(&moved) {
            let count = room.min(moved.count);
            (there.count, moved.count) = (there.count + count, moved.count - count);
        } else {
            std::mem::swap(there, &mut moved);
        }
        if moved.count > 0 {
            self.put(from, moved);
        }
        Ok(())
    }
}

impl Operation<'_> {
    pub(super) fn capacity(&self) -> u16 {
        self.actor.bag_def(self.content).capacity
    }

    /// An id that the owner's client foresees. The seed keeps it apart from those of another day's game.
    pub(super) fn new_instance_id(&self) -> InstanceId {
        InstanceId(self.work.origin.cause.then(self.actor.seed.to_bits()))
    }

    /// Adds all of them or none.
    pub(crate) fn add_items(&mut self, new: NewItems) -> Result<InstanceId, Error> {
        let (content, capacity) = (self.content, self.capacity());
        let id = InstanceId(
            self.new_instance_id()
                .0
                .then(content.catalogue.key(new.item)),
        );
        let new = new.with_id(self.actor.inventory().unused(id));
        new.validate(content)?;
        let id = new.id;
        self.actor
            .edit_inventory(|it| it.add_all(content, capacity, new))?;
        Ok(id)
    }

    /// Adds one, and equips it if its slot has room and the actor may.
    pub(crate) fn give_one(&mut self, item: ItemId) -> Result<(), Error> {
        // What an actor wears has no part in how it grows.
        if self.work.rehearsing == Some(Purpose::Birth) {
            return Ok(());
        }
        let id = self.add_items(NewItems::new(item))?;
        if let Some(position) = self.free_position(item) {
            _ = self.wear(id, Some(position));
        }
        Ok(())
    }

    /// The instance that a step or a button means by a kind of item.
    pub(crate) fn first_instance(
        &self,
        item: ItemId,
        is_equipped: bool,
    ) -> Result<InstanceId, Error> {
        let inventory = self.actor.inventory();
        let alike = inventory.all().filter(|it| it.item == item);
        let best = alike.min_by_key(|it| inventory.is_equipped(it.id) != is_equipped);
        best.map(|it| it.id).ok_or_else(|| self.content.lacks(item))
    }

    pub(crate) fn remove_items(
        &mut self,
        id: InstanceId,
        count: u32,
    ) -> Result<ItemInstance, RequestRefusal> {
        let part = self.new_instance_id();
        self.change_inventory(|it| it.take(id, count, part))
    }

    pub(crate) fn move_instance(&mut self, id: InstanceId, to: u16) -> Result<(), RequestRefusal> {
        let content = self.content;
        if to >= self.capacity() {
            return Err(RequestRefusal::NoSuchPlace);
        }
        self.actor.edit_inventory(|it| it.move_to(content, id, to))
    }

    pub(crate) fn split_stack(&mut self, id: InstanceId, count: u32) -> Result<(), RequestRefusal> {
        let (part, capacity) = (self.new_instance_id(), self.capacity());
        self.actor.edit_inventory(|inventory| {
            let taken = inventory.take(id, count, part)?;
            if taken.id == id {
                return Err(RequestRefusal::BadCount);
            }
            let place = inventory
                .free_place(capacity)
                .ok_or(RequestRefusal::BagFull)?;
            inventory.put(place, taken);
            Ok(())
        })
    }
}
