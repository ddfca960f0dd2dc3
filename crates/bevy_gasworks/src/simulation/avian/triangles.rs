//! Avian's shapes as triangles.

use avian3d::parry::shape::{SharedShape, TypedShape};
use bevy::math::Affine3A;
use bevy::prelude::*;
use gasworks::level::Triangle;

use crate::base::body::ToVector;

/// A round shape has this many sides, so it is at most 0.5% too thin.
const SIDES: u32 = 32;

/// How far a half-space reaches to each side of its origin.
const HALF_SPACE_REACH: f32 = 500.0;

/// Adds the surface of a shape at its place in the world.
pub(super) fn add(all: &mut Vec<Triangle>, shape: &SharedShape, place: Affine3A) {
    let (corners, triangles) = match shape.as_typed_shape() {
        TypedShape::Compound(compound) => {
            for (pose, part) in compound.shapes() {
                let rotation = Quat::from_array(pose.rotation.to_array());
                add(
                    all,
                    part,
                    place
                        * Affine3A::from_rotation_translation(
                            rotation,
                            pose.translation.to_array().into(),
                        ),
                );
            }
            return;
        }
        TypedShape::HalfSpace(ground) => {
            let (a, b) = Vec3::from(ground.normal.to_array()).any_orthonormal_pair();
            let [p, q, r, s] = [a + b, b - a, -a - b, a - b]
                .map(|it| place.transform_point3(it * HALF_SPACE_REACH).to_vector());
            return all.extend([[p, q, r], [p, r, s]]);
        }
        TypedShape::Ball(ball) => ball.to_trimesh(SIDES, SIDES / 2),
        TypedShape::Capsule(capsule) => capsule.to_trimesh(SIDES, SIDES / 2),
        TypedShape::Cone(cone) => cone.to_trimesh(SIDES),
        TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
        TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
        TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(SIDES),
        TypedShape::HeightField(field) => field.to_trimesh(),
        TypedShape::RoundCuboid(round) => {
            let mut outer = round.inner_shape;
            outer.half_extents += round.border_radius;
            outer.to_trimesh()
        }
        TypedShape::TriMesh(mesh) => (mesh.vertices().to_vec(), mesh.indices().to_vec()),
        TypedShape::Triangle(triangle) => (triangle.vertices().to_vec(), vec![[0, 1, 2]]),
        TypedShape::Voxels(voxels) => voxels.to_trimesh(),
        _ => {
            return warn!(
                "a collider of the shape {:?} will stop no pawn and no shot",
                shape.shape_type()
            );
        }
    };
    let corner = |index: u32| {
        place
            .transform_point3(corners[index as usize].to_array().into())
            .to_vector()
    };
    all.extend(triangles.into_iter().map(|triangle| triangle.map(corner)));
}
