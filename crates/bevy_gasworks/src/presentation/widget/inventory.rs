//! Controllers over an actor's bag and equipment. A client knows these only of its own player.

use std::collections::BTreeSet;

use bevy::prelude::*;
use gasworks::{ItemInstance, SharedInventory, SlotId};

use super::{Model, WidgetController};

/// Reads the bag. It costs the same whatever is in it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WatchBag;

/// What [`WatchBag`] reads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BagStatus {
    /// How many places it has.
    pub capacity: u16,
    /// What is in them: see [`Inventory::at`](gasworks::Inventory::at).
    pub inventory: SharedInventory,
}

impl WidgetController for WatchBag {
    type Value = BagStatus;

    fn read(&self, model: &Model) -> Option<BagStatus> {
        let system = model.actor()?.system()?;
        Some(BagStatus {
            capacity: system.bag_capacity(model.content()),
            inventory: system.shared_inventory(),
        })
    }
}

/// Reads each position of each slot that items from the bag go in, empty or not.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WatchEquipment;

/// One of the positions that [`WatchEquipment`] reads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlotStatus {
    /// Which slot.
    pub slot: SlotId,
    /// Where in it: 1 for the second ring.
    pub position: u16,
    /// What is equipped there.
    pub instance: Option<ItemInstance>,
}

impl WidgetController for WatchEquipment {
    type Value = Vec<SlotStatus>;

    fn read(&self, model: &Model) -> Option<Vec<SlotStatus>> {
        let (system, content) = (model.actor()?.system()?, model.content());
        let of_bag = content
            .all()
            .filter(|&item| content.item_stack(item).is_some());
        let slots: BTreeSet<_> = of_bag.filter_map(|item| content.item_slot(item)).collect();
        let positions = slots.into_iter().flat_map(|slot| {
            (0..system.slot_size(content, slot)).map(move |position| (slot, position))
        });
        let status = |(slot, position)| SlotStatus {
            slot,
            position,
            instance: system.inventory().in_slot(content, slot, position).cloned(),
        };
        Some(positions.map(status).collect())
    }
}
