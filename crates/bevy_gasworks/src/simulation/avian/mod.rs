//! Playing in a level that is made of Avian's colliders.
//!
//! Avian's own queries borrow the world and see bodies that no client rolls back. So the colliders
//! that stand still are copied into the [`Scenery`], where a replay finds them as the server does.

mod triangles;

use std::sync::Arc;

use avian3d::prelude::{
    Collider, ColliderDisabled, LinearVelocity, Position, RigidBody, Rotation, Sensor,
};
use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use gasworks::SimpleSpace;
use gasworks::level::{NavMeshes, Physics};
use gasworks_physics::Parry;

use crate::base::actor::Abilities;
use crate::base::body::{Body, ToVec3};
use crate::base::clock::{Clock, Predicted, PredictedSystems, TickSystems};
use crate::base::role::has_authority;
use crate::simulation::map::CurrentMap;
use crate::simulation::navigation::Navigation;
use crate::simulation::smoothing::PlacedByEngine;
use crate::simulation::space::Scenery;

/// Makes Avian's static colliders stop pawns, shots and sight, and lets abilities push its dynamic bodies.
///
/// Spawn the level on the server and on each client. Colliders that are sensors or disabled, or that
/// belong to a pawn or to a body which is not static, do not count. Any change copies the whole level again, so
/// make what moves a `platform` of the map.
///
/// An actor with a [`Body`] and a dynamic `RigidBody` is the server's. Avian moves it, abilities hit
/// it as any actor, and their moves and impulses push it.
#[derive(Clone, Copy, Debug, Default)]
pub struct AvianPlugin;

impl Plugin for AvianPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(
            RunFixedMainLoop,
            copy_level
                .after(RunFixedMainLoopSystems::BeforeFixedMainLoop)
                .before(TickSystems),
        )
        .add_systems(
            Predicted,
            follow_rigid_bodies
                .run_if(has_authority)
                .in_set(PredictedSystems::Movement),
        )
        .add_observer(|add: On<Add, RigidBody>, mut commands: Commands| {
            commands.entity(add.entity).try_insert(PlacedByEngine);
        });
    }
}

type Solid = (Without<Sensor>, Without<ColliderDisabled>);

fn copy_level(
    colliders: Query<(Entity, Ref<Collider>, Ref<GlobalTransform>), Solid>,
    (bodies, pawns): (Query<&RigidBody>, Query<(), With<Body>>),
    (parents, transforms): (Query<&ChildOf>, TransformHelper),
    map: Option<Res<CurrentMap>>,
    mut copied: Local<EntityHashSet>,
    mut commands: Commands,
) {
    let is_static = |entity: Entity| {
        let line = || std::iter::once(entity).chain(parents.iter_ancestors(entity));
        !line().any(|it| pawns.contains(it))
            && line()
                .find_map(|it| bodies.get(it).ok())
                .is_none_or(RigidBody::is_static)
    };
    let level = || colliders.iter().filter(|(entity, ..)| is_static(*entity));
    let is_as_copied = level().count() == copied.len()
        && level().all(|(entity, collider, place)| {
            copied.contains(&entity) && !collider.is_changed() && !place.is_changed()
        });
    if is_as_copied && !map.as_ref().is_some_and(Res::is_changed) {
        return;
    }
    *copied = level().map(|(entity, ..)| entity).collect();

    let of_map = map.as_ref().and_then(|map| map.nav_meshes());
    let mut all = of_map.map_or(Vec::new(), |it| it.triangles().to_vec());
    for (entity, collider, place) in level() {
        // Transforms are propagated only after the first tick that must stand on them.
        let place = transforms
            .compute_global_transform(entity)
            .unwrap_or(*place);
        triangles::add(&mut all, collider.shape(), place.affine());
    }
    // Machines spawn their entities in any order, and must find the same hits.
    all.sort_by_cached_key(|corners| corners.map(|it| <[f32; 3]>::from(it).map(f32::to_bits)));
    let mut space = SimpleSpace::default();
    space.set_mesh(Some(Parry.collision(&all)));
    commands.insert_resource(Scenery::new(space));
    commands.insert_resource(Navigation(Some(Arc::new(NavMeshes::new(
        Arc::new(Parry),
        all,
    )))));
}

fn follow_rigid_bodies(
    mut actors: Query<(
        &Abilities,
        &mut Body,
        (&Position, &Rotation),
        &mut LinearVelocity,
    )>,
    clock: Res<Clock>,
) {
    let seconds = clock.step().as_secs() as f32;
    for (actor, mut body, (position, rotation), mut velocity) in &mut actors {
        // A push brings it up to its own speed, and friction does the rest.
        let push = actor
            .motion_over(clock.now() - clock.step(), clock.now())
            .to_vec3()
            / seconds;
        if let Some(direction) = push.try_normalize() {
            let lacking = push.length() - velocity.dot(direction);
            velocity.0 += direction * lacking.max(0.0);
        }
        let moved = Body {
            position: position.0,
            velocity: velocity.0,
            facing: rotation.0 * Vec3::X,
            ..*body
        };
        body.set_if_neq(moved);
    }
}
