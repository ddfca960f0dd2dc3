//! Double precision, in which a large triangle far from the origin is still exact to a hair.

use gasworks::Vector;
use gasworks::level::Triangle;
use glam::DVec3;

pub(crate) fn widen(point: Vector) -> DVec3 {
    DVec3::new(point.x.into(), point.y.into(), point.z.into())
}

pub(crate) fn narrow(point: DVec3) -> Vector {
    Vector {
        x: point.x as f32,
        y: point.y as f32,
        z: point.z as f32,
    }
}

/// The way that a triangle's front faces, 1 long. `None` if it has no area, or is not finite.
pub(crate) fn normal_of(triangle: &Triangle) -> Option<DVec3> {
    let [a, b, c] = triangle.map(widen);
    (b - a).cross(c - a).try_normalize()
}
