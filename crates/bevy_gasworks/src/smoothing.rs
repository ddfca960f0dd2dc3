//! Where to draw a body: between its last two ticks, with corrections eased in.

use bevy::prelude::*;

use crate::clock::TickSystems;
use crate::geometry::Perspective;
use crate::{Body, Clock, Predicted, PredictedSystems};

/// A correction shrinks to about a third in this many seconds.
const SMOOTHING_SECONDS: f32 = 0.08;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Perspective>()
        .add_systems(Predicted, remember.before(PredictedSystems::Abilities))
        .add_systems(
            RunFixedMainLoop,
            (place_transforms.after(TickSystems))
                .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
}

/// What is needed, beside the [`Body`], to draw it smoothly.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct Trail {
    /// The position and teleport count one tick ago.
    pub previous: Option<(Vec3, u8)>,
    /// How far from its true place it is still drawn, after a correction.
    pub error: Vec3,
}

impl Trail {
    /// Where the body was one tick ago, unless it has teleported since.
    fn start(&self, body: &Body) -> Option<Vec3> {
        let same_stay = |&(_, teleports): &(Vec3, u8)| teleports == body.teleports;
        self.previous.filter(same_stay).map(|(at, _)| at)
    }

    /// Where to draw the body in this frame.
    pub fn drawn(&self, body: &Body, clock: &Clock) -> Vec3 {
        let fraction = if clock.paused { 1.0 } else { clock.overstep };
        let between = |start: Vec3| start.lerp(body.position, fraction as f32) + self.error;
        self.start(body).map_or(body.position, between)
    }

    /// Keeps the body drawn where it was, although a correction has moved it.
    #[cfg(feature = "net")]
    pub fn absorb(&mut self, old_position: Vec3, body: &Body) {
        match &mut self.previous {
            Some((previous, teleports)) if *teleports == body.teleports => {
                *previous += body.position - old_position;
                self.error -= body.position - old_position;
            }
            _ => *self = Self::default(),
        }
    }
}

/// On a body that is moved between snapshots, and is drawn just where it is.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct Interpolated;

type Simulated = (With<Transform>, Without<Interpolated>);

fn remember(mut bodies: Query<(&Body, &mut Trail), Simulated>, clock: Res<Clock>) {
    if !clock.replaying {
        for (body, mut trail) in &mut bodies {
            trail.previous = Some((body.position, body.teleports));
        }
    }
}

pub(crate) fn place_transforms(
    mut bodies: Query<(&Body, &mut Trail, &mut Transform)>,
    clock: Res<Clock>,
    time: Res<Time<Real>>,
    perspective: Res<Perspective>,
) {
    let remaining = ops::exp(-time.delta_secs() / SMOOTHING_SECONDS);
    for (body, mut trail, mut transform) in &mut bodies {
        trail.error = (trail.start(body)).map_or(Vec3::ZERO, |_| trail.error * remaining);
        let placed = perspective.place(*transform, trail.drawn(body, &clock), body.facing);
        transform.set_if_neq(placed);
    }
}
