//! How the crowd moves: as in `arena bench`'s own baseline.

use std::f32::consts::TAU;

use arena::commands::bench::TICK;
use bevy::prelude::*;
use fastrand::Rng;
use lightyear::prelude::input::native::ActionState;

use crate::protocol::{Position, Stick};

const SPEED: f32 = 3.5;

/// The length of each side of the floor.
#[derive(Resource)]
pub struct Side(pub f32);

#[derive(Component)]
pub struct Heading(pub Vec2);

impl Heading {
    pub fn random(random: &mut Rng) -> Self {
        Self(Vec2::from_angle(random.f32() * TAU))
    }

    /// Turns it back if it leads further off the floor.
    pub fn bounce(&mut self, position: &Position, side: &Side) {
        let leaving = position.0.abs().cmpgt(Vec2::splat(side.0 / 2.0));
        self.0 = Vec2::select(leaving, self.0.copysign(-position.0), self.0);
    }
}

/// The server runs it for every player, and a client for its own.
pub fn walk_players(mut players: Query<(&mut Position, &ActionState<Stick>)>) {
    for (mut position, stick) in &mut players {
        position.0 += stride(stick.direction());
    }
}

pub fn walk_monsters(mut monsters: Query<(&mut Position, &mut Heading)>, side: Res<Side>) {
    for (mut position, mut heading) in &mut monsters {
        position.0 += stride(heading.0);
        heading.bounce(&position, &side);
    }
}

fn stride(direction: Vec2) -> Vec2 {
    direction * SPEED * TICK.as_secs_f32()
}
