//! The map's lifts and doors in a save.

use bevy::prelude::*;
use gasworks::Span;
use serde::{Deserialize, Serialize};

use super::{Save, SaveError};
use crate::base::clock::Clock;
use crate::simulation::map::CurrentMap;
use crate::simulation::platform::{Platforms, share_platforms};

const KEY: &str = "gasworks.platforms";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedPlatforms {
    map: String,
    /// For how many seconds each has been on its way.
    ages: Vec<Option<f64>>,
}

pub(super) fn write(world: &World, save: &mut Save) -> Result<(), SaveError> {
    let (platforms, now) = (
        world.resource::<Platforms>(),
        world.resource::<Clock>().now(),
    );
    let Some(map) = world
        .get_resource::<CurrentMap>()
        .filter(|_| !platforms.is_empty())
    else {
        return Ok(());
    };
    let ages = platforms
        .ages(now)
        .map(|age| age.map(Span::as_secs))
        .collect();
    save.set_reserved(
        KEY,
        &SavedPlatforms {
            map: map.name().into(),
            ages,
        },
    )
}

pub(super) fn read(save: &Save) -> Result<Option<SavedPlatforms>, SaveError> {
    save.get(KEY)
}

impl SavedPlatforms {
    /// Those of another map than the loaded one are left out.
    pub fn restore(self, world: &mut World) {
        if world
            .get_resource::<CurrentMap>()
            .is_some_and(|map| map.name() == self.map)
        {
            let now = world.resource::<Clock>().now();
            let starts: Vec<_> = self
                .ages
                .iter()
                .map(|age| Some(now - Span::from_secs((*age)?)))
                .collect();
            world.resource_mut::<Platforms>().0.restore(&starts, now);
            share_platforms(world);
        }
    }
}
