//! One triangle against a ray or an upright capsule.
//!
//! Parry has these tests only in single precision, and the capsule's only as an iterative search. Near a
//! large triangle, either is off by more than a character's skin.

use gasworks::level::Triangle;
use gasworks::{CapsuleSweep, Hit, Separation};
use glam::DVec3;

use crate::precise::{narrow, widen};

/// A triangle, measured from where a query starts.
pub(super) struct Face {
    corners: [DVec3; 3],
    pub normal: DVec3,
    /// How far in front of its plane the query starts.
    start_height: f64,
}

/// A ray, in the coordinates of the world.
pub(super) struct Ray {
    pub from: DVec3,
    pub path: DVec3,
}

impl Face {
    pub fn new(triangle: &Triangle, normal: DVec3, origin: DVec3) -> Self {
        let corners = triangle.map(|corner| widen(corner) - origin);
        Self {
            corners,
            normal,
            start_height: -normal.dot(corners[0]),
        }
    }

    fn edges(&self) -> [(DVec3, DVec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }

    /// A ray that starts on the surface touches it only if it goes in through the front.
    pub fn hit_by_ray(&self, ray: &Ray) -> Option<Hit> {
        let (start, climb) = (self.start_height, self.normal.dot(ray.path));
        let starts_on_it = start.abs() <= rounding_at(ray.from);
        let side = if starts_on_it { 1.0 } else { start.signum() };
        // One that ends on the surface touches it, or the next ray of a projectile's flight might start past it.
        let reaches = match starts_on_it {
            true => start + climb < -rounding_at(ray.from + ray.path),
            false => side * (start + climb) <= rounding_at(ray.from + ray.path),
        };
        if !reaches || side * climb >= 0.0 {
            return None;
        }
        let fraction = if starts_on_it {
            0.0
        } else {
            (-start / climb).min(1.0)
        };
        let point = ray.path * fraction;
        self.is_over(point).then(|| {
            let distance = ray.path.length() * fraction;
            Hit::new(
                narrow(ray.from + point),
                narrow(self.normal * side),
                distance as f32,
            )
        })
    }

    /// Whether a point lies over the triangle or its edges. Each edge reaches out a little further than
    /// rounding does, so nothing slips between two triangles that share it.
    fn is_over(&self, point: DVec3) -> bool {
        self.edges().into_iter().all(|(from, to)| {
            let (edge, offset) = (to - from, point - from);
            let inward = edge.cross(offset).dot(self.normal);
            inward >= 0.0
                || inward * inward
                    <= 1e-20
                        * edge.length_squared()
                        * (offset.length_squared() + point.length_squared())
        })
    }

    pub fn hit_by_capsule(&self, sweep: &CapsuleSweep) -> Option<Hit> {
        let half_axis = f64::from(sweep.half_axis);
        let reach = 1.001 * f64::from(sweep.radius) + half_axis * self.normal.y.abs();
        let (start, end) = (
            self.start_height,
            self.start_height + self.normal.dot(widen(sweep.shift)),
        );
        if start.min(end) > reach || start.max(end) < -reach {
            return None;
        }
        sweep.against_convex(|centre| self.separation(widen(centre), half_axis))
    }

    /// From an upright axis.
    pub fn separation(&self, centre: DVec3, half_axis: f64) -> Separation {
        let height = self.start_height + self.normal.dot(centre);
        let normal = if height < 0.0 {
            -self.normal
        } else {
            self.normal
        };
        let distance = height.abs() - half_axis * normal.y.abs();
        let on_plane = match distance >= 0.0 {
            true => centre - DVec3::Y * half_axis.copysign(normal.y) - normal * distance,
            false => centre - DVec3::Y * (height.abs() / normal.y),
        };
        if self.is_over(on_plane) {
            return Separation {
                point: narrow(on_plane),
                normal: narrow(normal),
                distance: distance as f32,
            };
        }
        let [first, rest @ ..] = self
            .edges()
            .map(|edge| nearest_on_edge(edge, centre, half_axis));
        let (point, offset) = rest.into_iter().fold(first, |best, next| {
            if next.1.length_squared() < best.1.length_squared() {
                next
            } else {
                best
            }
        });
        Separation {
            point: narrow(point),
            normal: narrow(offset.normalize_or(normal)),
            distance: offset.length() as f32,
        }
    }
}

/// The point of an edge that is nearest to an upright axis, and the way from there to the axis.
fn nearest_on_edge((from, to): (DVec3, DVec3), centre: DVec3, half_axis: f64) -> (DVec3, DVec3) {
    let (edge, offset) = (to - from, centre - from);
    let run_squared = edge.x * edge.x + edge.z * edge.z;
    let seen_from_above = match run_squared > 0.0 {
        true => ((offset.x * edge.x + offset.z * edge.z) / run_squared).clamp(0.0, 1.0),
        false => 0.0,
    };
    let rise = (edge.y * seen_from_above - offset.y)
        .max(-half_axis)
        .min(half_axis);
    let on_axis = centre + DVec3::Y * rise;
    let point = from + edge * ((on_axis - from).dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
    (point, on_axis - point)
}

/// How far off a surface a point that was put on it may be, in single precision.
pub(super) fn rounding_at(point: DVec3) -> f64 {
    (point.abs().max_element() + 4.0) * f64::from(f32::EPSILON) * 2.0
}
