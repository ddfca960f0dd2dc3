//! Where things are in the simulation.

use bevy::prelude::*;
use gasworks::{Ride, Stance, Vector};
use serde::{Deserialize, Serialize};

use crate::base::clock::Clock;

/// The place of a pawn, a projectile or a zone, as of the last tick. A pawn is hit as a
/// sphere, unless its archetype's `body` says otherwise.
///
/// Add a `Transform` to draw it. That is kept at the place to show: between two ticks, with
/// corrections smoothed, and turned by `facing` as the [`Perspective`](crate::geometry::Perspective) says.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn rescue_the_fallen(mut pawns: Query<&mut Body, With<AvatarOf>>) {
///     for mut body in &mut pawns {
///         if body.position.y < -50.0 {
///             body.teleport(Vec3::Y);
///         }
///     }
/// }
///
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// app.add_systems(Authoritative, rescue_the_fallen);
/// # let player = app.world_mut().spawn(Actor::default()).id();
/// # let pawn = app.world_mut().spawn((Body::new(Vec3::Y * -60.0, 0.5), AvatarOf(player))).id();
/// # app.world_mut().run_schedule(Authoritative);
/// # assert_eq!(app.world().get::<Body>(pawn).unwrap().position, Vec3::Y);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[require(Trail)]
pub struct Body {
    /// The centre, with Y up.
    pub position: Vec3,
    /// Units a second, over the last tick.
    pub velocity: Vec3,
    /// Where it looks or flies, 1 long.
    pub facing: Vec3,
    /// The radius of its sphere.
    pub radius: f32,
    /// Which of its archetype's heights and hitboxes it has.
    pub stance: Stance,
    /// Counts jumps that must not be shown as movement.
    pub(crate) teleports: u8,
    pub(crate) ride: Option<Ride>,
}

impl Body {
    /// A body at rest.
    pub fn new(position: Vec3, radius: f32) -> Self {
        Self {
            position,
            velocity: Vec3::ZERO,
            facing: Vec3::X,
            radius,
            teleports: 0,
            stance: Stance::default(),
            ride: None,
        }
    }

    /// Moves it at once. Nobody sees it slide there, or hits it where it was.
    pub fn teleport(&mut self, position: Vec3) {
        self.position = position;
        self.teleports = self.teleports.wrapping_add(1);
        self.ride = None;
    }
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
    pub fn start(&self, body: &Body) -> Option<Vec3> {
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

impl From<Body> for gasworks::Body {
    fn from(body: Body) -> Self {
        let mut core = Self::new(body.position.to_vector(), body.radius);
        core.velocity = body.velocity.to_vector();
        core.facing = body.facing.to_vector();
        core.teleports = body.teleports;
        (core.stance, core.ride) = (body.stance, body.ride);
        core
    }
}

impl From<gasworks::Body> for Body {
    fn from(body: gasworks::Body) -> Self {
        Self {
            position: body.position.to_vec3(),
            velocity: body.velocity.to_vec3(),
            facing: body.facing.to_vec3(),
            radius: body.radius,
            teleports: body.teleports,
            stance: body.stance,
            ride: body.ride,
        }
    }
}

/// From Bevy's vector to the core's.
pub trait ToVector {
    /// The same point or direction.
    fn to_vector(self) -> Vector;
}

impl ToVector for Vec3 {
    fn to_vector(self) -> Vector {
        self.to_array().into()
    }
}

/// From the core's vector to Bevy's.
pub trait ToVec3 {
    /// The same point or direction.
    fn to_vec3(self) -> Vec3;
}

impl ToVec3 for Vector {
    fn to_vec3(self) -> Vec3 {
        Vec3::from_array(self.into())
    }
}
