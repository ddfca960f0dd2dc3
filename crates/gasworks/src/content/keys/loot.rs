//! Bags, the items in them, loot tables and skills.

use super::definition;
use super::effects::{ModifierRequirementKey, OperatorKey, modifier};
use crate::grammar::Key;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;

crate::keys! {
    /// The keys of an item that goes in a bag.
    pub(crate) enum BagItemKey {
        /// Makes it go in a bag, where so many share a place. It is 1 for what is equipped.
        Stack = "stack": Whole(1, 1_000_000);
        /// What loot tables may roll for it.
        Affixes = "affixes": names();
        /// The item set that it belongs to.
        Set = "set": Text;
        /// Must be true to equip it or use it. `level` is the item's, and `target.level` the actor's.
        Check = "check": Formula;
        /// The ability that using it starts.
        Use = "use": Text;
        /// Whether using it uses one up.
        Consumed = "consumed": Flag, default true;
        /// What one costs in a shop, by attribute.
        Price = "price": named(Formula);
    }

    pub(crate) enum BagKey {
        /// How many places it has.
        Capacity = "capacity": Whole(1, 10_000), required;
        /// How many items a slot holds, where that is not 1.
        Slots = "slots": named(Whole(0, 64));
    }

    pub(crate) enum ShopKey {
        /// Items that have a `price`. They have its level, and never run out.
        Sells = "sells": names();
        /// How near a customer must be.
        Range = "range": NotNegative, default 4;
        /// The part of an item's price that it pays for one. Without this, it buys nothing.
        BuysAt = "buys_at": NotNegative;
    }

    pub(crate) enum AffixKey {
        /// What it modifies, by the value that its operator's formula rolls.
        Attribute = "attribute": Text;
        /// In place of an attribute: effects to hold, with the `roll` as their level.
        Effects = "effects": names();
        /// The level of its `effects`.
        Roll = "roll": Formula, default 1;
        /// How likely it is beside the others. `level` is the item's.
        Weight = "weight": Formula, default 1;
        /// No item gets two affixes that share a tag.
        Tags = "tags": names();
    }

    pub(crate) enum SetKey {
        /// What it gives, by how many different pieces are worn.
        Bonuses = "bonuses": list(table(&[SetBonusKey::declarations()])), required;
    }

    pub(crate) enum SetBonusKey {
        /// How many it takes.
        Pieces = "pieces": COUNT, required;
        /// Held on the wearer.
        Modifiers = "modifiers": held_modifiers();
        /// Held on the wearer.
        Effects = "effects": names();
    }

    pub(crate) enum LootKey {
        /// All of these drop.
        Always = "always": list(entry());
        /// One of these drops for each roll, by weight.
        Entries = "entries": list(entry());
        /// How many times one of the `entries` is picked.
        Rolls = "rolls": Formula, default 1;
    }

    /// An entry that has none of these gives nothing.
    pub(crate) enum PrizeKey {
        /// An item that has a `stack`.
        Item = "item": Text;
        /// Another table.
        Loot = "loot": Text;
        /// A pickup, such as gold. Its effects have the entry's `level`.
        Zone = "zone": Text;
    }

    pub(crate) enum LootEntryKey {
        /// How likely it is beside the others.
        Weight = "weight": Formula, default 1;
        /// How many items or pickups, or how many rolls of the table.
        Count = "count": Formula, default 1;
        /// In place of the level of the roll.
        Level = "level": Formula;
        /// How many affixes each item gets. A table hands this on.
        Affixes = "affixes": Formula;
    }

    pub(crate) enum SkillKey {
        /// How often it can be learned.
        Ranks = "ranks": COUNT, default 1;
        /// The attribute that pays for it. Without one, it is free.
        Points = "points": Text;
        /// Of one rank, which is `level`.
        Cost = "cost": Formula, default 1;
        /// Other skills, each with the rank that it must have first.
        After = "after": named(COUNT);
        /// Must be true to learn a rank. `level` is that rank, and `target.level` the actor's.
        Check = "check": Formula;
        /// Must be true to give a rank back.
        Refund = "refund": Formula, default true;
        /// Granted, with the rank as its level.
        Ability = "ability": Text;
        /// Held, with the rank as `level`.
        Modifiers = "modifiers": held_modifiers();
        /// Held, with the rank as their level.
        Effects = "effects": names();
    }
}

pub(super) fn held_modifiers() -> Shape {
    list(modifier(ModifierRequirementKey::declarations()))
}

fn entry() -> Shape {
    either([
        Text,
        table(&[PrizeKey::declarations(), LootEntryKey::declarations()]),
    ])
}

pub(super) fn affix() -> Shape {
    definition(&[AffixKey::declarations(), OperatorKey::declarations()])
}

pub(super) fn item_set() -> Shape {
    definition(&[SetKey::declarations()])
}

pub(super) fn loot() -> Shape {
    definition(&[LootKey::declarations()])
}

pub(super) fn skill() -> Shape {
    definition(&[SkillKey::declarations()])
}
