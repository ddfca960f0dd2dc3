//! What content says of bags, the items in them, affixes, sets and shops.

use crate::formula::Formula;
use crate::{
    AbilityId, AffixId, AttributeId, Content, EffectId, ItemId, ItemSetId, SlotId, TagSet,
};

/// Amounts of the buyer's attributes.
pub(crate) type Price = Vec<(AttributeId, Formula)>;

/// The part of an item that only one with a `stack` has.
#[derive(Debug, Default)]
pub(crate) struct BagItemDef {
    pub stack: u32,
    /// What may be rolled for it.
    pub affixes: Vec<AffixId>,
    pub set: Option<ItemSetId>,
    /// To equip it or use it. Its `level` is the item's.
    pub check: Option<Formula>,
    pub on_use: Option<AbilityId>,
    pub consumed: bool,
    pub price: Price,
}

#[derive(Debug, Default)]
pub(crate) struct AffixDef {
    /// Gives the value, which is the level of the effects.
    pub roll: Formula,
    pub effects: Vec<EffectId>,
    pub weight: Formula,
    /// No instance gets two affixes that share one of these.
    pub tags: TagSet,
}

#[derive(Debug, Default)]
pub(crate) struct SetDef {
    /// Each with how many different items of the set it takes.
    pub bonuses: Vec<(u16, Vec<EffectId>)>,
}

#[derive(Debug)]
pub(crate) struct BagDef {
    pub capacity: u16,
    /// Those that do not hold just one item.
    pub slots: Vec<(SlotId, u16)>,
}

pub(super) static NO_BAG: BagDef = BagDef {
    capacity: 0,
    slots: Vec::new(),
};

impl BagDef {
    pub fn slot_size(&self, slot: SlotId) -> u16 {
        let listed = self.slots.iter().find(|&&(listed, _)| listed == slot);
        listed.map_or((self.capacity > 0).into(), |&(_, size)| size)
    }
}

#[derive(Debug)]
pub(crate) struct ShopDef {
    pub sells: Vec<ItemId>,
    pub range: f32,
    /// The part of an item's price that it pays. At 0 it buys nothing.
    pub buys_at: f64,
}

impl Content {
    /// The slot that an item is equipped in.
    pub fn item_slot(&self, item: ItemId) -> Option<SlotId> {
        self.0.items.get(item)?.slot
    }

    /// How many of an item share a place in a bag. `None` for one that goes in no bag.
    pub fn item_stack(&self, item: ItemId) -> Option<u32> {
        Some(self.0.items.get(item)?.in_bag.as_ref()?.stack)
    }

    /// The ability that using an item starts.
    pub fn item_use(&self, item: ItemId) -> Option<AbilityId> {
        self.0.items.get(item)?.in_bag.as_ref()?.on_use
    }

    /// The set that an item belongs to.
    pub fn item_set(&self, item: ItemId) -> Option<ItemSetId> {
        self.0.items.get(item)?.in_bag.as_ref()?.set
    }
}

impl crate::content::Definitions {
    /// For the kind of an instance, which has been validated to have this part.
    pub(crate) fn bag_item(&self, item: ItemId) -> &BagItemDef {
        self.items[item]
            .in_bag
            .as_ref()
            .expect("only an item with a `stack` has instances")
    }
}
