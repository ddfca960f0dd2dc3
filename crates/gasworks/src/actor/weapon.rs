//! Items as weapons: selecting one by its button, and its ammunition.

use crate::number::floor;
use crate::runtime::Operation;
use crate::{AbilitySystem, AttributeId, Content, Error, InputId, ItemId};

/// An item's `ammo`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AmmoDef {
    pub magazine: AttributeId,
    /// Without one, it never runs out.
    pub reserve: Option<AttributeId>,
}

/// A weapon's ammunition: see [`AbilitySystem::ammo`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ammo {
    /// What is loaded.
    pub magazine: f32,
    /// The most that can be.
    pub capacity: f32,
    /// What is left to load. `None` if that never runs out.
    pub reserve: Option<f32>,
}

impl Content {
    /// The button that equips an item.
    pub fn item_input(&self, item: ItemId) -> Option<InputId> {
        self.0.items.get(item)?.input
    }
}

impl AbilitySystem {
    /// The ammunition of a carried item that has `ammo`, whether it is equipped or stowed.
    pub fn ammo(&self, content: &Content, item: ItemId) -> Option<Ammo> {
        let AmmoDef { magazine, reserve } = content.0.items.get(item)?.ammo?;
        let in_hand = |actor: &Self| {
            let value = |attribute| actor.value(attribute).unwrap_or(0.0);
            let bounds = actor.bounds(&content.0, &content.0.attributes[magazine]);
            Ammo {
                magazine: value(magazine),
                capacity: bounds.max as f32,
                reserve: reserve.map(value),
            }
        };
        let carried = self.items().find(|it| it.item == item)?;
        match carried.equipped || content.0.items[item].attributes.is_empty() {
            true => Some(in_hand(self)),
            false => Some(in_hand(
                &self
                    .with_equipped(&content.0, item, self.commanded_at)?
                    .actor,
            )),
        }
    }
}

impl Operation<'_> {
    /// Equips the carried item that has this button. Of several, it takes the next in turn. One in the bag is used.
    pub(crate) fn select_item(&mut self, input: InputId) {
        let items = &self.content.items;
        let carried = self.actor.items().map(|it| it.item);
        let bound: Vec<_> = carried
            .filter(|&it| items[it].input == Some(input))
            .collect();
        if self.actor.has_avatar() && !bound.is_empty() {
            self.equip_next(&bound)
                .unwrap_or_else(|error| self.fault(error));
        }
    }

    /// Moves up to `most` rounds from an equipped item's reserve into its magazine.
    pub(crate) fn reload(&mut self, item: ItemId, most: f64) -> Result<(), Error> {
        let content = self.content;
        let is_equipped = self.actor.items().any(|it| it.item == item && it.equipped);
        let Some(ammo) = content.items[item].ammo.filter(|_| is_equipped) else {
            return Ok(());
        };
        let base = |attribute| {
            self.actor
                .base_f64(attribute)
                .ok_or_else(|| content.lacks(attribute))
        };
        let (loaded, spare) = (base(ammo.magazine)?, ammo.reserve.map(base).transpose()?);
        let capacity = self
            .actor
            .bounds(content, &content.attributes[ammo.magazine])
            .max;
        let moved = floor(
            (capacity - loaded)
                .min(most)
                .min(spare.unwrap_or(f64::INFINITY)),
        );
        if moved <= 0.0 {
            return Ok(());
        }
        self.set_base(ammo.magazine, loaded + moved)?;
        match ammo.reserve.zip(spare) {
            Some((reserve, spare)) => self.set_base(reserve, spare - moved),
            None => Ok(()),
        }
    }
}
