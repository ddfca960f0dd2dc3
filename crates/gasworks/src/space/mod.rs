//! The one interface between the rules and geometry.

mod capsule;
mod filter;
mod hitbox;
mod index;
mod known;
mod oriented;
mod scan;
mod simple;

use serde::{Deserialize, Serialize};

pub use capsule::{CapsuleSweep, Separation};
pub(crate) use filter::{LifeFilter, Side, TargetFilter, TeamFilter};
pub(crate) use hitbox::{Figure, Hitbox, Solid};
pub(crate) use known::KnownActor;
pub(crate) use oriented::{Axes, OrientedBox, right_of};
pub(crate) use scan::Scan;
pub use simple::{SimpleSpace, Wall};

use crate::{ActorId, Body, Tag, Vector};

/// Answers questions about where things are. A physics engine can fill it; [`SimpleSpace`] does.
///
/// Hits may come in any order. The rules sort and filter them.
pub trait Space {
    /// The centre of an actor's body, if it has one.
    fn position(&self, actor: ActorId) -> Option<Vector>;

    /// An actor's body, as `viewer` sees it if that is a player. By default it is a point at the
    /// actor's [`position`](Self::position).
    fn body_seen_by(&self, actor: ActorId, viewer: Option<ActorId>) -> Option<Body> {
        let _ = viewer;
        Some(Body::new(self.position(actor)?, 0.0))
    }

    /// Adds every body that a moving sphere touches, and at least the first wall.
    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>);

    /// Adds every body that a sphere touches.
    fn overlap(&self, overlap: &Overlap, hits: &mut Vec<Hit>);

    /// Adds at least the first wall that a moving sphere touches. Override it if that is quicker
    /// than a [`sweep`](Self::sweep): a blast asks once for everybody in it.
    fn sweep_walls(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        self.sweep(sweep, hits);
    }

    /// Adds at least the first wall that an upright capsule moves into. A wall that it touches from
    /// the start counts only if it moves further in. A capsule at rest gets every wall that it touches.
    ///
    /// A hit's normal points from the wall to the capsule, on an edge too. By default this sweeps a
    /// stack of spheres. [`CapsuleSweep::against_convex`] helps to do it exactly.
    fn sweep_capsule(&self, sweep: &CapsuleSweep, hits: &mut Vec<Hit>) {
        sweep.as_spheres(self, hits);
    }
}

/// A space in which nothing has a place.
pub(crate) struct Nowhere;

impl Space for Nowhere {
    fn position(&self, _: ActorId) -> Option<Vector> {
        None
    }
    fn sweep(&self, _: &Sweep, _: &mut Vec<Hit>) {}
    fn overlap(&self, _: &Overlap, _: &mut Vec<Hit>) {}
}

/// A sphere that moves along a line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sweep {
    /// Where its centre starts.
    pub from: Vector,
    /// Where its centre ends.
    pub to: Vector,
    /// 0 for a ray.
    pub radius: f32,
    /// The actor that aimed it. A server puts bodies where that player saw them.
    pub seen_by: Option<ActorId>,
}

impl Sweep {
    /// A sweep through the space as it is now.
    pub fn new(from: Vector, to: Vector, radius: f32) -> Self {
        Self {
            from,
            to,
            radius,
            seen_by: None,
        }
    }
}

/// A sphere at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// Its centre.
    pub centre: Vector,
    /// Its radius.
    pub radius: f32,
    /// The actor that aimed it. A server puts bodies where that player saw them.
    pub seen_by: Option<ActorId>,
}

impl Overlap {
    /// A test of the space as it is now.
    pub fn new(centre: Vector, radius: f32) -> Self {
        Self {
            centre,
            radius,
            seen_by: None,
        }
    }
}

/// Where something was touched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// Whose body it is. `None` for a wall or a bare point.
    pub actor: Option<ActorId>,
    /// The point on the surface. See also [`place`](Self::place).
    pub point: Vector,
    /// The direction that the surface faces.
    pub normal: Vector,
    /// How far the sweep or projectile had come, or how far the body is from the overlap's centre.
    pub distance: f32,
    /// The part of the body, such as `Zone.Head`.
    pub zone: Option<Tag>,
    /// The actor was named rather than touched, and where it is was not known.
    pub(crate) is_placeless: bool,
}

impl Hit {
    /// A hit on a wall.
    pub fn new(point: Vector, normal: Vector, distance: f32) -> Self {
        Self {
            actor: None,
            point,
            normal,
            distance,
            zone: None,
            is_placeless: false,
        }
    }

    pub(crate) fn nowhere(actor: ActorId) -> Self {
        Self {
            is_placeless: true,
            ..Self::new(Vector::ZERO, Vector::UP, 0.0).on(actor)
        }
    }

    /// Its point, unless it only names an actor that has no body, has gone or is unknown to this client.
    pub fn place(&self) -> Option<Vector> {
        (!self.is_placeless).then_some(self.point)
    }

    /// Makes it a hit on an actor's body.
    #[must_use]
    pub fn on(self, actor: ActorId) -> Self {
        Self {
            actor: Some(actor),
            ..self
        }
    }

    /// Names the part of the body.
    #[must_use]
    pub fn in_zone(self, zone: Tag) -> Self {
        Self {
            zone: Some(zone),
            ..self
        }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.point.is_finite() && self.normal.is_finite() && self.distance.is_finite()
    }
}

/// The first wall that `sweep` touches.
pub(crate) fn first_wall(space: &dyn Space, sweep: &Sweep) -> Option<Hit> {
    let mut hits = Vec::new();
    space.sweep_walls(sweep, &mut hits);
    let walls = hits
        .into_iter()
        .filter(|hit| hit.actor.is_none() && hit.is_finite());
    walls.min_by(|a, b| a.distance.total_cmp(&b.distance))
}

/// Whether no wall stands between the centre of a blast and a body in it.
///
/// The centre often lies on a wall or a floor, where rounding may put it just inside. So it is
/// taken to be a little off the surface that it touches.
pub(crate) fn is_exposed(space: &dyn Space, centre: Vector, body: &Hit) -> bool {
    let wall_from = |from| first_wall(space, &Sweep::new(from, body.point, 0.0));
    let Some(wall) = wall_from(centre) else {
        return true;
    };
    let clearance = centre.distance(body.point) / 1000.0;
    wall.distance <= clearance && wall_from(centre + wall.normal * clearance).is_none()
}
