//! Where to draw a body: between its last two ticks, with corrections eased in.

use bevy::prelude::*;

use crate::base::body::{Body, Trail};
use crate::base::clock::{Clock, Predicted, PredictedSystems, TickSystems};
use crate::base::geometry::Perspective;

/// A correction shrinks to about a third in this many seconds.
const SMOOTHING_SECONDS: f32 = 0.08;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Perspective>()
        .add_systems(Predicted, remember.before(PredictedSystems::Abilities))
        .add_systems(
            RunFixedMainLoop,
            place_transforms
                .in_set(PlaceTransforms)
                .after(TickSystems)
                .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
}

/// The systems that put bodies and platforms where they are drawn in this frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PlaceTransforms;

/// On a body that is moved between snapshots, and is drawn just where it is.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct Interpolated;

/// On a body whose `Transform` a physics engine keeps.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct PlacedByEngine;

type Simulated = (With<Transform>, Without<Interpolated>);

fn remember(mut bodies: Query<(&Body, &mut Trail), Simulated>, clock: Res<Clock>) {
    if !clock.replaying {
        for (body, mut trail) in &mut bodies {
            trail.previous = Some((body.position, body.teleports));
        }
    }
}

fn place_transforms(
    mut bodies: Query<(&Body, &mut Trail, &mut Transform), Without<PlacedByEngine>>,
    clock: Res<Clock>,
    time: Res<Time<Real>>,
    perspective: Res<Perspective>,
) {
    let remaining = ops::exp(-time.delta_secs() / SMOOTHING_SECONDS);
    for (body, mut trail, mut transform) in &mut bodies {
        trail.error = trail
            .start(body)
            .map_or(Vec3::ZERO, |_| trail.error * remaining);
        let placed = perspective.place(*transform, trail.drawn(body, &clock), body.facing);
        transform.set_if_neq(placed);
    }
}
