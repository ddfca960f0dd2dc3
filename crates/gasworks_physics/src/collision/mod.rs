//! A space whose walls are triangles, from both sides.

mod face;

use gasworks::level::Triangle;
use gasworks::{ActorId, CapsuleSweep, Hit, Overlap, Space, Sweep, Vector};
use glam::{DVec3, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhLeafCost, BvhNode};

use crate::precise::{normal_of, widen};
use face::{Face, Ray, rounding_at};

/// As a part of the radius. A sweep stops within this of a surface, so touches this close are a tie.
const TIE: f32 = 5e-4;

pub(crate) struct Mesh {
    /// Each with its normal. Those without an area are left out.
    triangles: Vec<(Triangle, DVec3)>,
    tree: Bvh,
}

/// A box that moves along a line, which picks the triangles that a query must test.
struct Probe {
    from: DVec3,
    half_size: DVec3,
    /// For each axis, the distance along the line in which it moves by 1.
    pace: DVec3,
    length: f64,
}

struct RankedHit {
    hit: Hit,
    rank: f32,
}

impl BvhLeafCost for RankedHit {
    fn cost(&self) -> f32 {
        self.rank
    }
}

impl Probe {
    fn new(from: DVec3, path: DVec3, radius: f32, half_axis: f32) -> Option<Self> {
        let (length, radius) = (path.length(), f64::from(radius));
        let slack = 2.0 * rounding_at(from.abs() + path.abs()) + radius * 1e-3;
        let half_size = DVec3::new(radius, radius + f64::from(half_axis), radius) + slack;
        // A large number in place of infinity, which would give NaN for a box that it just touches.
        let pace = path.map(|part| if part == 0.0 { 1e100 } else { length / part });
        (from + path + half_size).is_finite().then_some(Self {
            from,
            half_size,
            pace,
            length,
        })
    }

    /// How far it gets before it meets a node's box.
    fn distance_to(&self, node: &BvhNode) -> Option<f32> {
        let low = (node.mins().as_dvec3() - self.from - self.half_size) * self.pace;
        let high = (node.maxs().as_dvec3() - self.from + self.half_size) * self.pace;
        let enter = low.min(high).max_element().max(0.0);
        (enter <= low.max(high).min_element().min(self.length)).then_some(enter as f32)
    }
}

impl Mesh {
    pub fn new(triangles: &[Triangle]) -> Self {
        let triangles: Vec<_> = triangles
            .iter()
            .filter_map(|it| Some((*it, normal_of(it)?)))
            .collect();
        let boxes = triangles.iter().map(|(triangle, _)| {
            let [a, b, c] = triangle.map(|it| Vec3::new(it.x, it.y, it.z));
            Aabb::new(a.min(b).min(c), a.max(b).max(c))
        });
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate());
        Self { triangles, tree }
    }

    fn face(&self, index: u32, probe: &Probe) -> Face {
        let (triangle, normal) = &self.triangles[index as usize];
        Face::new(triangle, *normal, probe.from)
    }

    fn first_hit(
        &self,
        probe: &Probe,
        radius: f32,
        test: impl Fn(&Face) -> Option<Hit>,
    ) -> Option<Hit> {
        let ranked = |index, _| {
            let face = self.face(index, probe);
            let hit = test(&face)?;
            // Where triangles meet in one plane, the face of one must win over the edge of the next.
            let is_on_edge = widen(hit.normal).cross(face.normal).length_squared() > 1e-12;
            let rank = hit.distance + if is_on_edge { TIE * radius } else { 0.0 };
            Some(RankedHit { hit, rank })
        };
        let distance_to = |node: &BvhNode, _| probe.distance_to(node).unwrap_or(f32::MAX);
        Some(self.tree.find_best(f32::MAX, distance_to, ranked)?.1.hit)
    }

    /// The first wall that a capsule moves into.
    pub fn cast(&self, sweep: &CapsuleSweep) -> Option<Hit> {
        let probe = Probe::new(
            widen(sweep.from),
            widen(sweep.shift),
            sweep.radius,
            sweep.half_axis,
        )?;
        self.first_hit(&probe, sweep.radius, |face| face.hit_by_capsule(sweep))
    }

    fn add_touches(&self, sweep: &CapsuleSweep, hits: &mut Vec<Hit>) {
        if let Some(probe) = Probe::new(
            widen(sweep.from),
            DVec3::ZERO,
            sweep.radius,
            sweep.half_axis,
        ) {
            let near = self.tree.leaves(|node| probe.distance_to(node).is_some());
            hits.extend(near.filter_map(|index| self.face(index, &probe).hit_by_capsule(sweep)));
        }
    }

    fn cast_sphere(&self, sweep: &Sweep) -> Option<Hit> {
        let (from, radius) = (widen(sweep.from), sweep.radius.max(0.0));
        let ray = Ray {
            from,
            path: widen(sweep.to) - from,
        };
        let probe = Probe::new(from, ray.path, radius, 0.0)?;
        if radius == 0.0 {
            return self.first_hit(&probe, 0.0, |face| face.hit_by_ray(&ray));
        }
        let sphere = CapsuleSweep::new(sweep.from, sweep.to - sweep.from, radius, 0.0);
        let inside = radius * (1.0 - TIE) - rounding_at(from) as f32;
        self.first_hit(&probe, radius, |face| {
            let near = face.separation(DVec3::ZERO, 0.0);
            if near.distance < inside {
                return Some(Hit::new(sweep.from + near.point, near.normal, 0.0));
            }
            // On a very long sweep, a very small sphere is lost in rounding. Its centre is not.
            face.hit_by_capsule(&sphere)
                .or_else(|| face.hit_by_ray(&ray))
        })
    }
}

impl Space for Mesh {
    fn position(&self, _: ActorId) -> Option<Vector> {
        None
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        hits.extend(self.cast_sphere(sweep));
    }

    fn overlap(&self, _: &Overlap, _: &mut Vec<Hit>) {}

    fn sweep_capsule(&self, sweep: &CapsuleSweep, hits: &mut Vec<Hit>) {
        match sweep.shift.direction() {
            Some(_) => hits.extend(self.cast(sweep)),
            None => self.add_touches(sweep, hits),
        }
    }
}
