//! Items on the ground. Each is a pickup of the kind `Drop` that carries its instance.

use serde::{Deserialize, Serialize};

use super::{InstanceId, ItemInstance, NewItems};
use crate::content::Definitions;
use crate::runtime::Operation;
use crate::{
    AbilitySystem, ActorId, Cause, EventKind, ItemId, RequestRefusal, Spec, Vector, Zone, ZoneId,
};

/// What every machine knows of an item on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DropView {
    /// What kind it is.
    pub item: ItemId,
    /// Its level.
    pub level: u16,
    /// How many there are.
    pub count: u32,
    /// How many affixes it has, which tells how rare it is.
    pub affixes: u8,
}

impl Zone {
    /// The instance that it carries, if it is a drop.
    pub fn instance(&self) -> Option<&ItemInstance> {
        self.dropped.as_deref()
    }

    /// The only actor that may take it, if it is somebody's loot.
    pub fn reserved_for(&self) -> Option<ActorId> {
        self.reserved_for
    }

    /// What clients are told of that.
    pub fn drop_view(&self) -> Option<DropView> {
        let instance = self.instance()?;
        Some(DropView {
            item: instance.item,
            level: instance.level,
            count: instance.count,
            affixes: instance.affixes.len() as u8,
        })
    }
}

impl Operation<'_> {
    pub(super) fn zone_for(&self, dropped: ItemInstance, position: Vector) -> Option<Zone> {
        let (kind, id) = (
            self.content.drop_zone?,
            dropped.id.0.then(self.now.flicks() as u64),
        );
        Some(Zone {
            dropped: Some(Box::new(dropped)),
            ..self.unowned_zone(kind, id, position, self.content.zones[kind].level)
        })
    }

    pub(super) fn unowned_zone(
        &self,
        kind: ZoneId,
        id: Cause,
        position: Vector,
        level: f64,
    ) -> Zone {
        let def = &self.content.zones[kind];
        let specs = def
            .effects
            .iter()
            .map(|&it| Spec::new(it).with_level_f64(level));
        Zone::placed(def, kind, id, position, specs.collect(), self.now)
    }

    /// A client predicts that the items leave its bag, and is shown them on the ground by the server.
    pub(crate) fn drop_items(&mut self, id: InstanceId, count: u32) -> Result<(), RequestRefusal> {
        let position = self
            .position_of(self.actor.id)
            .filter(|_| self.actor.has_avatar());
        let position = position.ok_or(RequestRefusal::OutOfReach)?;
        let instance = self
            .actor
            .inventory()
            .clone()
            .take(id, count, self.new_instance_id())?;
        if self.work.authority {
            let mut zone = self
                .zone_for(instance, position)
                .ok_or(RequestRefusal::Limit)?;
            // Or it would be picked up again at once.
            zone.inside.push((self.actor.id, Vec::new()));
            self.add_zone(zone).ok_or(RequestRefusal::Limit)?;
        }
        self.remove_items(id, count).map(drop)
    }

    /// Takes as many as fit, and gives back the rest.
    pub(crate) fn pick_up(&mut self, instance: ItemInstance) -> Option<ItemInstance> {
        let (item, offered, mut inventory) = (
            instance.item,
            instance.count,
            self.actor.inventory().clone(),
        );
        let rest = inventory.add(self.content, self.capacity(), instance);
        let count = offered - rest.as_ref().map_or(0, |it| it.count);
        if count > 0 {
            self.actor.set_inventory(inventory);
            self.emit(EventKind::Looted { item, count });
        }
        rest
    }
}

impl AbilitySystem {
    /// Whether one of each of these fits, as far as they go in a bag.
    pub(crate) fn has_room_for_each(&self, content: &Definitions, items: &[ItemId]) -> bool {
        let (mut trial, capacity) = (None, self.bag_def(content).capacity);
        items
            .iter()
            .filter(|&&it| content.items[it].in_bag.is_some())
            .all(|&item| {
                let one = NewItems::new(item).with_id(InstanceId(Cause::default()));
                trial
                    .get_or_insert_with(|| self.inventory().clone())
                    .add(content, capacity, one)
                    .is_none()
            })
    }

    pub(crate) fn has_room_for(&self, content: &Definitions, instance: &ItemInstance) -> bool {
        let (inventory, stack) = (self.inventory(), content.bag_item(instance.item).stack);
        inventory
            .free_place(self.bag_def(content).capacity)
            .is_some()
            || inventory
                .bag()
                .any(|(_, it)| it.count < stack && it.stacks_with(instance))
    }
}
