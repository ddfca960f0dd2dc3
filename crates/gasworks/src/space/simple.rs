//! A space of spheres and boxes, for games and tests that have no physics engine.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::index::Index;
use super::{CapsuleSweep, Hit, Overlap, Space, Sweep};
use crate::level::Collision;
use crate::{ActorId, Body, Vector};

/// Actors as spheres, walls as boxes, and a level's mesh if there is one. A query looks at the bodies near it, and at every wall.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SimpleSpace {
    bodies: BTreeMap<ActorId, Body>,
    walls: Vec<Wall>,
    /// Content has it, so no copy of a world's state does.
    #[serde(skip)]
    mesh: Option<Collision>,
    #[serde(skip)]
    index: Index,
}

/// A box whose sides follow the axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wall {
    min: Vector,
    max: Vector,
}

impl SimpleSpace {
    /// Gives an actor a body, or moves the one that it has.
    pub fn place(&mut self, actor: ActorId, centre: Vector, radius: f32) {
        let mut body = *self.body(actor).unwrap_or(&Body::new(centre, radius));
        (body.position, body.radius) = (centre, radius);
        self.set_body(actor, body);
    }

    /// Gives an actor a whole body, such as one that has been [teleported](Body::teleport).
    pub fn set_body(&mut self, actor: ActorId, body: Body) {
        if self.bodies.insert(actor, body) != Some(body) {
            self.index = Index::default();
        }
    }

    /// An actor's body, if it has one.
    pub fn body(&self, actor: ActorId) -> Option<&Body> {
        self.bodies.get(&actor)
    }

    /// Every body, ordered by its actor's id.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = (ActorId, &Body)> + Clone {
        self.bodies.iter().map(|(&actor, body)| (actor, body))
    }

    /// Takes an actor's body away.
    pub fn remove(&mut self, actor: ActorId) {
        if self.bodies.remove(&actor).is_some() {
            self.index = Index::default();
        }
    }

    /// Adds a wall.
    pub fn add_wall(&mut self, wall: Wall) {
        self.walls.push(wall);
    }

    /// The walls, in the order of adding.
    pub fn walls(&self) -> &[Wall] {
        &self.walls
    }

    /// Whether it has neither walls nor a mesh.
    pub(crate) fn is_open(&self) -> bool {
        self.walls().is_empty() && self.mesh.is_none()
    }

    /// Makes a level's mesh count as walls too.
    pub fn set_mesh(&mut self, mesh: Option<Collision>) {
        self.mesh = mesh;
    }

    /// Takes the walls and the mesh of another space in place of its own.
    pub(crate) fn replace_walls(&mut self, other: Self) {
        (self.walls, self.mesh) = (other.walls, other.mesh);
    }

    /// The radius of an actor's body, if it has one.
    pub fn radius(&self, actor: ActorId) -> Option<f32> {
        Some(self.bodies.get(&actor)?.radius)
    }

    /// Lets `update` move each body, and lends it the walls to move among.
    pub(crate) fn update_bodies(&mut self, mut update: impl FnMut(ActorId, &mut Body, &dyn Space)) {
        let walls = Walls(&self.walls, &self.mesh);
        for (&actor, body) in &mut self.bodies {
            let before = body.position;
            update(actor, body, &walls);
            if body.position != before {
                self.index = Index::default();
            }
        }
    }

    /// Adds the hits that `test` finds on the bodies within `reach` of the box between two points.
    fn test_bodies(
        &self,
        ends: [Vector; 2],
        reach: f32,
        hits: &mut Vec<Hit>,
        test: impl Fn(Vector, f32) -> Option<Hit>,
    ) {
        let hit_on = |(actor, centre, radius)| Some(test(centre, radius)?.on(actor));
        let spheres = self
            .bodies()
            .map(|(actor, body)| (actor, body.position, body.radius));
        match self.index.near(ends, reach, spheres.clone()) {
            Some(near) => hits.extend(near.filter_map(hit_on)),
            None => hits.extend(spheres.filter_map(hit_on)),
        }
    }
}

impl Space for SimpleSpace {
    fn position(&self, actor: ActorId) -> Option<Vector> {
        Some(self.bodies.get(&actor)?.position)
    }

    fn body_seen_by(&self, actor: ActorId, _: Option<ActorId>) -> Option<Body> {
        self.bodies.get(&actor).copied()
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        self.sweep_walls(sweep, hits);
        self.test_bodies(
            [sweep.from, sweep.to],
            sweep.radius,
            hits,
            |centre, radius| sweep.against_sphere(centre, radius),
        );
    }

    fn overlap(&self, overlap: &Overlap, hits: &mut Vec<Hit>) {
        self.test_bodies(
            [overlap.centre; 2],
            overlap.radius,
            hits,
            |centre, radius| overlap.against_sphere(centre, radius),
        );
    }

    fn sweep_walls(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        Walls(&self.walls, &self.mesh).sweep(sweep, hits);
    }

    fn sweep_capsule(&self, sweep: &CapsuleSweep, hits: &mut Vec<Hit>) {
        Walls(&self.walls, &self.mesh).sweep_capsule(sweep, hits);
    }
}

/// A space of walls alone.
struct Walls<'a>(&'a [Wall], &'a Option<Collision>);

impl Space for Walls<'_> {
    fn position(&self, _: ActorId) -> Option<Vector> {
        None
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        hits.extend(self.0.iter().filter_map(|wall| wall.swept_by(sweep)));
        if let Some(mesh) = self.1 {
            mesh.sweep_walls(sweep, hits);
        }
    }

    fn sweep_capsule(&self, sweep: &CapsuleSweep, hits: &mut Vec<Hit>) {
        hits.extend(
            self.0
                .iter()
                .filter_map(|wall| wall.swept_by_capsule(sweep)),
        );
        if let Some(mesh) = self.1 {
            mesh.sweep_capsule(sweep, hits);
        }
    }

    fn overlap(&self, _: &Overlap, _: &mut Vec<Hit>) {}
}

impl Sweep {
    /// Where this sweep first touches a sphere.
    pub fn against_sphere(&self, centre: Vector, radius: f32) -> Option<Hit> {
        let (path, offset, reach) = (
            self.to - self.from,
            centre - self.from,
            radius + self.radius,
        );
        let direction = path.direction().unwrap_or(Vector::ZERO);
        let distance = if offset.length() <= reach {
            0.0
        } else {
            let along = offset.dot(direction);
            let aside = offset - direction * along;
            let distance = along - (reach * reach - aside.dot(aside)).sqrt();
            // A miss leaves NaN, which no range contains.
            (0.0..=path.length())
                .contains(&distance)
                .then_some(distance)?
        };
        let normal = (direction * distance - offset)
            .direction()
            .unwrap_or(-direction);
        Some(Hit::new(centre + normal * radius, normal, distance))
    }
}

impl Overlap {
    /// Where this overlap touches a sphere.
    pub fn against_sphere(&self, centre: Vector, radius: f32) -> Option<Hit> {
        let distance = centre.distance(self.centre);
        let normal = (self.centre - centre).direction().unwrap_or(Vector::UP);
        (distance <= radius + self.radius)
            .then(|| Hit::new(centre + normal * radius.min(distance), normal, distance))
    }
}

impl Wall {
    /// The box between two opposite corners.
    pub fn new(a: Vector, b: Vector) -> Self {
        Self {
            min: a.min(b),
            max: a.max(b),
        }
    }

    /// The lowest corner.
    pub fn min(&self) -> Vector {
        self.min
    }

    /// The highest corner.
    pub fn max(&self) -> Vector {
        self.max
    }

    /// Whether two boxes touch.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let gap = (self.min - other.max).max(other.min - self.max);
        gap.x <= 0.0 && gap.y <= 0.0 && gap.z <= 0.0
    }

    /// Whether the sweep keeps well to one side of it. Most do, and this takes no division.
    fn is_far_from(&self, sweep: &Sweep) -> bool {
        let [from, to, min, max] = [sweep.from, sweep.to, self.min, self.max].map(<[f32; 3]>::from);
        (0..3).any(|axis| {
            let gap = (min[axis] - from[axis]).max(from[axis] - max[axis]);
            gap > 2.0 * (sweep.radius.abs() + (to[axis] - from[axis]).abs())
        })
    }

    /// Where a sweep first touches the wall, which is grown by the radius with square corners.
    /// A sweep that starts inside touches at once, on the nearest side. One that leaves from the
    /// surface or slides along it does not touch.
    pub fn swept_by(&self, sweep: &Sweep) -> Option<Hit> {
        if self.is_far_from(sweep) {
            return None;
        }
        let path = sweep.to - sweep.from;
        let [from, step, min, max] = [sweep.from, path, self.min, self.max].map(<[f32; 3]>::from);
        let (mut enter, mut leave, mut face) = (f32::NEG_INFINITY, f32::INFINITY, (0, 0.0));
        let (mut depth, mut nearest_face) = (f32::INFINITY, (0, 0.0));
        for axis in 0..3 {
            let (low, high) = (
                min[axis] - sweep.radius - from[axis],
                max[axis] + sweep.radius - from[axis],
            );
            if high.min(-low) < depth {
                (depth, nearest_face) =
                    (high.min(-low), (axis, if high < -low { 1.0 } else { -1.0 }));
            }
            if step[axis] == 0.0 {
                (low < 0.0 && high > 0.0).then_some(())?;
                continue;
            }
            let (a, b) = (low / step[axis], high / step[axis]);
            if a.min(b) > enter {
                (enter, face) = (a.min(b), (axis, -step[axis].signum()));
            }
            leave = leave.min(a.max(b));
        }
        (enter < leave && enter <= 1.0 && leave > 0.0).then(|| {
            let (fraction, (axis, side)) = if enter < 0.0 {
                (0.0, nearest_face)
            } else {
                (enter, face)
            };
            let normal = Vector::from(std::array::from_fn(
                |index| if index == axis { side } else { 0.0 },
            ));
            Hit::new(
                sweep.from + path * fraction - normal * sweep.radius,
                normal,
                path.length() * fraction,
            )
        })
    }
}
