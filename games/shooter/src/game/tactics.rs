//! `[game.bots]`, and the names that bots need of the content.

use bevy::prelude::*;
use bevy_gasworks::gasworks::ids;
use bevy_gasworks::prelude::*;
use gasworks_shell::LoadError;
use gasworks_shell::matches::Skill;
use serde::Deserialize;

ids! {
    pub(super) struct Ids {
        pub health: AttributeId = "Health",
        pub fire: InputId = "Fire",
        pub reload: InputId = "Reload",
        pub grenade: InputId = "Grenade",
        pub ability: InputId = "Ability",
        pub class: InputId = "Class",
        pub fresh: Tag = "State.Fresh",
    }
}

#[derive(Resource, Clone)]
pub(super) struct Tactics {
    pub ids: Ids,
    pub guns: Vec<Gun<ItemId>>,
    talents: [Talent; 3],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    guns: Vec<Gun<String>>,
    easy: Talent,
    normal: Talent,
    hard: Talent,
}

/// A gun, and the distances at which it is worth using.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Gun<Item> {
    pub item: Item,
    #[serde(default)]
    pub from: f32,
    pub to: f32,
    #[serde(default)]
    pub lead: f32,
}

/// What a [`Skill`] means.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Talent {
    pub reaction: f32,
    pub aim_error: f32,
    pub turn_rate: f32,
}

impl Tactics {
    pub fn read(content: &Content) -> Result<Self, LoadError> {
        let table: Table = content.game("bots")?;
        let resolve = |Gun {
                           item,
                           from,
                           to,
                           lead,
                       }: Gun<String>| {
            content.find(&item).map(|item| Gun {
                item,
                from,
                to,
                lead,
            })
        };
        Ok(Self {
            ids: Ids::resolve(content)?,
            guns: table
                .guns
                .into_iter()
                .map(resolve)
                .collect::<Result<_, _>>()?,
            talents: [table.easy, table.normal, table.hard],
        })
    }

    pub fn talent(&self, skill: Skill) -> Talent {
        self.talents[skill as usize]
    }
}
