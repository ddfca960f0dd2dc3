//! Where a thing is.

use serde::{Deserialize, Serialize};

use crate::{PlatformId, Vector};

/// The place of a pawn, a projectile or a zone, as of the last tick. A pawn is hit as a
/// sphere, unless its archetype's `body` says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    /// The centre, with Y up.
    pub position: Vector,
    /// Units a second, over the last tick.
    pub velocity: Vector,
    /// Where it looks or flies, 1 long.
    pub facing: Vector,
    /// The radius of its sphere.
    pub radius: f32,
    /// Counts its [teleports](Self::teleport), modulo 256, so that whoever sees two of its places
    /// can tell whether it moved from one to the other.
    pub teleports: u8,
    /// Which of its archetype's heights and hitboxes it has.
    pub stance: Stance,
    /// The platform that it stands on, or has last stood on if it is in the air.
    pub ride: Option<Ride>,
}

/// One of the `stances` of an archetype's `body`. The default is standing. See
/// [`Content::stance`](crate::Content::stance).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stance(pub(crate) u8);

/// A body's tie to a platform. Others see it relative to that, so that it never seems to sink in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ride {
    /// Which platform.
    pub platform: PlatformId,
    /// How far from its starting place the platform was, when the body had its position.
    pub offset: Vector,
}

impl Body {
    /// A body at rest, facing along +X.
    pub fn new(position: Vector, radius: f32) -> Self {
        Self {
            position,
            velocity: Vector::ZERO,
            facing: Vector::new(1.0, 0.0, 0.0),
            radius,
            teleports: 0,
            stance: Stance::default(),
            ride: None,
        }
    }

    /// Moves it at once. Nobody sees it slide there, or hits it where it was.
    pub fn teleport(&mut self, position: Vector) {
        self.position = position;
        self.teleports = self.teleports.wrapping_add(1);
        self.ride = None;
    }

    /// Where it would be if its platform were at its starting place. Snapshots hold this.
    pub fn unmoved_position(&self) -> Vector {
        self.ride
            .map_or(self.position, |ride| self.position - ride.offset)
    }

    /// Whether none of its numbers is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        let vectors = [
            self.position,
            self.unmoved_position(),
            self.velocity,
            self.facing,
        ];
        vectors.into_iter().all(Vector::is_finite) && self.radius.is_finite()
    }
}
