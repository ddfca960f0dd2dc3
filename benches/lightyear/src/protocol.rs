//! What the server and its clients send each other, and how often.

use std::time::Duration;

use arena::commands::bench::{TICK, TICK_RATE};
use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use bevy_gasworks::NetSettings;
use lightyear::prelude::input::InputConfig;
use lightyear::prelude::input::native::InputPlugin;
use lightyear::prelude::*;
use serde::{Deserialize, Serialize};

/// The floor is flat, so two floats will do, as in lightyear's examples.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position(pub Vec2);

/// Where a player wants to walk, in two bytes. Sending that, and not a turn, leaves the position as
/// the only state to replicate and predict.
#[derive(Clone, Debug, Default, PartialEq, Reflect, MapEntities, Serialize, Deserialize)]
pub struct Stick(i8, i8);

impl Stick {
    pub fn towards(direction: Vec2) -> Self {
        let tilt = direction * f32::from(i8::MAX);
        Self(tilt.x as i8, tilt.y as i8)
    }

    pub fn direction(&self) -> Vec2 {
        Vec2::new(self.0.into(), self.1.into()).normalize_or_zero()
    }
}

/// It must be added after lightyear's plugins.
pub fn plugin(app: &mut App) {
    let config = InputConfig::<Stick> {
        send_interval: TICK * ticks_per_input(),
        ..default()
    };
    app.add_plugins(InputPlugin { config });
    app.component::<Position>()
        .replicate()
        .predict()
        .add_interpolation_with(|from, to, part| Position(from.0.lerp(to.0, part)));
}

pub fn snapshot_interval() -> Duration {
    TICK * (TICK_RATE / NetSettings::default().snapshot_rate)
}

pub fn ticks_per_input() -> u32 {
    TICK_RATE / NetSettings::default().input_rate
}
