//! Saves item instances, skills and the hotbar.

use super::Saver;
use crate::progression::{Binding, Learned};
use crate::save::schema;
use crate::{Inventory, ItemInstance};

impl Saver<'_> {
    pub(super) fn instance(&self, instance: &ItemInstance) -> schema::Instance {
        schema::Instance {
            id: instance.id.0.into(),
            item: self.name(instance.item),
            level: instance.level,
            count: instance.count,
            affixes: instance
                .affixes
                .iter()
                .map(|it| (self.name(it.affix), it.value))
                .collect(),
        }
    }

    pub(super) fn inventory(&self, inventory: &Inventory) -> Vec<schema::Owned> {
        let owned = |equipped| {
            move |(place, it)| schema::Owned {
                instance: self.instance(it),
                equipped,
                place,
            }
        };
        inventory
            .equipped()
            .map(owned(true))
            .chain(inventory.bag().map(owned(false)))
            .collect()
    }

    pub(super) fn skill(&self, learned: &Learned) -> schema::Skill {
        schema::Skill {
            skill: self.name(learned.skill),
            rank: learned.rank,
            paid: learned.paid,
        }
    }

    pub(super) fn binding(&self, binding: &Binding) -> schema::Binding {
        schema::Binding {
            ability: self.name(binding.ability),
            input: binding.input.map(|it| self.name(it)),
        }
    }
}
