//! What monsters and bots know of walls.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_gasworks::gasworks::Sweep;
use bevy_gasworks::prelude::*;

/// How far ahead a walker looks, in its own radii.
const FEELER: f32 = 4.0;

/// The feeler is thinner than the body, so that a wall alongside is not in its way.
const FEELER_WIDTH: f32 = 0.8;

/// The directions that a walker tries.
const TURNS: u8 = 12;

/// Whether no wall stands between two places.
pub(super) fn in_sight(scenery: &Scenery, from: Vec3, to: Vec3) -> bool {
    is_clear(scenery, from, to, 0.0)
}

/// The first open direction from `wanted`, turning the way that `hand` (1 or -1) says. Keeping to
/// one hand leads along a wall to its end.
pub(super) fn around_walls(scenery: &Scenery, body: &Body, wanted: Vec3, hand: f32) -> Vec3 {
    let Some(wanted) = wanted.try_normalize() else {
        return Vec3::ZERO;
    };
    let is_open = |way: &Vec3| {
        let ahead = body.position + *way * body.radius * FEELER;
        is_clear(scenery, body.position, ahead, body.radius * FEELER_WIDTH)
    };
    (0..TURNS)
        .map(|turn| wanted.rotate_y(hand * TAU * f32::from(turn) / f32::from(TURNS)))
        .find(is_open)
        .unwrap_or(wanted)
}

/// Whether a ball of `radius` can go straight from one place to another.
pub(super) fn is_clear(scenery: &Scenery, from: Vec3, to: Vec3, radius: f32) -> bool {
    let mut hits = Vec::new();
    scenery.sweep(
        &Sweep::new(from.to_vector(), to.to_vector(), radius),
        &mut hits,
    );
    hits.is_empty()
}
