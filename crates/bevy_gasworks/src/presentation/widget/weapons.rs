//! The controller over an actor's weapons.

use bevy::prelude::*;
use gasworks::{Ammo, InputId, ItemId};

use super::{Model, WidgetController};

/// Reads the carried items that have an `input` or `ammo`, in the order in which they were gained.
///
/// A client knows these only of its own player.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WatchWeapons;

/// One of the items that [`WatchWeapons`] reads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WeaponStatus {
    /// Which item.
    pub item: ItemId,
    /// The button that selects it.
    pub input: Option<InputId>,
    /// Whether it is in hand.
    pub equipped: bool,
    /// What is in its magazine and in reserve.
    pub ammo: Option<Ammo>,
}

impl WidgetController for WatchWeapons {
    type Value = Vec<WeaponStatus>;

    fn read(&self, model: &Model) -> Option<Vec<WeaponStatus>> {
        let (system, content) = (model.actor()?.system()?, model.content());
        let items = system.items().map(|carried| WeaponStatus {
            item: carried.item,
            input: content.item_input(carried.item),
            equipped: carried.equipped,
            ammo: system.ammo(content, carried.item),
        });
        Some(
            items
                .filter(|it| it.input.is_some() || it.ammo.is_some())
                .collect(),
        )
    }
}
