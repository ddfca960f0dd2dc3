//! A bag of item instances, the equipment that is worn out of it, and loot.
//!
//! An item with a `stack` lives here. One without is part of an actor's kit: see [`crate::actor::item`].

mod bag;
mod definition;
mod drop;
mod equipment;
mod loot;
mod shared;
mod shop;
mod trade;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub(crate) use definition::{AffixDef, BagDef, BagItemDef, Price, SetDef, ShopDef};
pub use drop::DropView;
pub(crate) use loot::{DropStep, LootDef, LootEntry, MAX_NESTING, Prize};
pub use shared::SharedInventory;
pub use trade::TradeOffer;

use crate::actor::Validate;
use crate::content::Definitions;
use crate::number::packed;
use crate::{AbilitySystem, AffixId, Cause, Content, Error, ItemId, SlotId};

/// The most places in a bag.
pub(crate) const MAX_CAPACITY: u16 = 10_000;

/// The most affixes on one instance.
pub(crate) const MAX_AFFIXES: usize = 16;

/// Names one sword, or one stack of potions. It stays the same through trades and saves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct InstanceId(pub(crate) Cause);

impl InstanceId {
    /// The id as a number.
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }
}

/// One sword with its rolls, or one stack of potions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemInstance {
    /// Which one it is.
    pub id: InstanceId,
    /// What kind it is.
    pub item: ItemId,
    /// The `level` of its effects and abilities.
    pub level: u16,
    /// How many there are, from 1.
    pub count: u32,
    /// What was rolled for it as it dropped.
    pub affixes: Vec<Affix>,
}

/// A rolled property of an [`ItemInstance`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Affix {
    /// Which affix.
    pub affix: AffixId,
    /// What was rolled.
    #[serde(with = "packed")]
    pub value: f64,
}

/// Items to [give](crate::ActorMut::add_items) to an actor.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct NewItems {
    item: ItemId,
    level: u16,
    count: u32,
    affixes: Vec<Affix>,
}

impl NewItems {
    /// One, at level 1 and with no affixes.
    pub fn new(item: ItemId) -> Self {
        Self {
            item,
            level: 1,
            count: 1,
            affixes: Vec::new(),
        }
    }

    /// Sets the level.
    pub fn with_level(self, level: u16) -> Self {
        Self { level, ..self }
    }

    /// Sets how many there are. They take as many places as they need.
    pub fn with_count(self, count: u32) -> Self {
        Self { count, ..self }
    }

    /// Adds an affix, as if `value` had been rolled for it.
    pub fn with_affix(mut self, affix: AffixId, value: f64) -> Self {
        self.affixes.push(Affix { affix, value });
        self
    }

    pub(crate) fn with_id(self, id: InstanceId) -> ItemInstance {
        let Self {
            item,
            level,
            count,
            affixes,
        } = self;
        ItemInstance {
            id,
            item,
            level,
            count,
            affixes,
        }
    }
}

impl ItemInstance {
    /// Whether the two may share a place.
    fn stacks_with(&self, other: &Self) -> bool {
        (self.item, self.level, &self.affixes) == (other.item, other.level, &other.affixes)
    }
}

/// What an actor has in its bag, and what it wears.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    /// Sorted by place.
    pub(crate) bag: Vec<(u16, ItemInstance)>,
    /// Each with its position among those of its slot, in the order of equipping.
    pub(crate) equipped: Vec<(u16, ItemInstance)>,
}

static EMPTY: Inventory = Inventory {
    bag: Vec::new(),
    equipped: Vec::new(),
};

impl Inventory {
    /// Each instance in the bag with its place, from the first.
    pub fn bag(&self) -> impl ExactSizeIterator<Item = (u16, &ItemInstance)> {
        self.bag.iter().map(|(place, it)| (*place, it))
    }

    /// Each equipped instance, with its position in its slot: 1 for the second ring.
    pub fn equipped(&self) -> impl ExactSizeIterator<Item = (u16, &ItemInstance)> {
        self.equipped.iter().map(|(position, it)| (*position, it))
    }

    /// Those that are equipped, and then those in the bag.
    pub fn all(&self) -> impl Iterator<Item = &ItemInstance> {
        self.equipped.iter().chain(&self.bag).map(|(_, it)| it)
    }

    /// An instance, wherever it is.
    pub fn get(&self, id: InstanceId) -> Option<&ItemInstance> {
        self.all().find(|it| it.id == id)
    }

    /// What is in one place of the bag.
    pub fn at(&self, place: u16) -> Option<&ItemInstance> {
        Some(&self.bag[self.index_of_place(place).ok()?].1)
    }

    /// What is equipped at one position of a slot.
    pub fn in_slot(&self, content: &Content, slot: SlotId, position: u16) -> Option<&ItemInstance> {
        let mut there = self
            .equipped()
            .filter(|&(at, it)| at == position && content.item_slot(it.item) == Some(slot));
        there.next().map(|(_, it)| it)
    }

    /// How many of a kind there are, equipped or not.
    pub fn count(&self, item: ItemId) -> u64 {
        let alike = self.all().filter(|it| it.item == item);
        alike.map(|it| u64::from(it.count)).sum()
    }

    fn index_of_place(&self, place: u16) -> Result<usize, usize> {
        self.bag.binary_search_by_key(&place, |&(place, _)| place)
    }

    fn is_equipped(&self, id: InstanceId) -> bool {
        self.equipped().any(|(_, it)| it.id == id)
    }
}

impl AbilitySystem {
    /// Its bag and its equipment.
    pub fn inventory(&self) -> &Inventory {
        self.kit().inventory.as_deref().unwrap_or(&EMPTY)
    }

    /// The same, to keep.
    pub fn shared_inventory(&self) -> SharedInventory {
        self.kit()
            .inventory
            .clone()
            .unwrap_or_else(|| Inventory::default().into())
    }

    /// How many places its bag has.
    pub fn bag_capacity(&self, content: &Content) -> u16 {
        self.bag_def(&content.0).capacity
    }

    /// How many items it can wear in a slot.
    pub fn slot_size(&self, content: &Content, slot: SlotId) -> u16 {
        self.bag_def(&content.0).slot_size(slot)
    }

    fn bag_def<'c>(&self, content: &'c Definitions) -> &'c BagDef {
        content
            .archetype(self.archetype)
            .bag
            .as_deref()
            .unwrap_or(&definition::NO_BAG)
    }

    /// Makes a change to a copy, and keeps that only if all of it succeeds.
    pub(crate) fn edit_inventory<T, E>(
        &mut self,
        edit: impl FnOnce(&mut Inventory) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut edited = self.inventory().clone();
        let result = edit(&mut edited)?;
        self.set_inventory(edited);
        Ok(result)
    }

    pub(crate) fn set_inventory(&mut self, inventory: Inventory) {
        self.kit_mut().inventory = (inventory != EMPTY).then(|| inventory.into());
    }
}

impl Validate for ItemInstance {
    fn validate(&self, content: &Definitions) -> Result<(), Error> {
        self.item.validate(content)?;
        if content.items[self.item].in_bag.is_none() {
            return Err(Error::InvalidState(
                "an item without a `stack` cannot go in a bag",
            ));
        }
        if self.count == 0 || self.affixes.len() > MAX_AFFIXES {
            return Err(Error::InvalidState(
                "an item has a count of 0, or over 16 affixes",
            ));
        }
        self.affixes
            .iter()
            .try_for_each(|it| (it.affix, it.value).validate(content))
    }
}

impl Validate for Inventory {
    fn validate(&self, content: &Definitions) -> Result<(), Error> {
        let mut ids = BTreeSet::new();
        if !self.bag.is_sorted_by(|a, b| a.0 < b.0) || !self.all().all(|it| ids.insert(it.id)) {
            return Err(Error::InvalidState("two items have one place or one id"));
        }
        if self.equipped.len() > crate::effect::MAX_EFFECTS {
            return Err(Error::InvalidState("too many items are equipped"));
        }
        self.all().try_for_each(|it| it.validate(content))
    }
}
