//! Drawing a projectile from a weapon's muzzle, although it flies from the eye.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::first_person::{FirstPersonSystems, FirstPersonView};
use super::kill_cam::Ghost;
use super::widget::{Model, lineage};
use crate::base::body::Body;
use crate::base::lookup::Actors;
use crate::simulation::shot::Shot;

/// In this many seconds, a projectile's picture joins its true path.
const MERGE_SECONDS: f32 = 0.3;

/// One that is first seen further from the muzzle than this did not just leave it. It is so many
/// radii of the shooter, and so many seconds of its flight.
const NEAR_RADII: f32 = 8.0;
const NEAR_SECONDS: f32 = 0.25;

pub(super) fn plugin(app: &mut App) {
    let systems = (locate, mark_new_shots, shift_shots)
        .chain()
        .run_if(any_with_component::<Muzzle>)
        .after(FirstPersonSystems)
        .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
    app.init_resource::<Muzzles>()
        .add_observer(|_: On<Remove, Muzzle>, mut all: ResMut<Muzzles>| all.0.clear())
        .add_systems(RunFixedMainLoop, systems);
}

/// Put this on the tip of a weapon's model. Its actor's projectiles are then drawn from here, and
/// cue handlers are told [where it is](crate::cue::CueEvent::muzzle).
///
/// It finds its actor [as a widget does](crate::widget::Subject). Of an actor's several muzzles, one
/// that is under a [`FirstPersonView`] counts. What a projectile hits does not change.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct Muzzle;

/// By the entity of an actor or a ghost: its muzzle in this frame, and the radius of its body.
#[derive(Resource, Default)]
pub(super) struct Muzzles(EntityHashMap<(Vec3, f32)>);

impl Muzzles {
    pub fn of(&self, actor: Entity) -> Option<Vec3> {
        Some(self.0.get(&actor)?.0)
    }
}

/// How far from its true place a projectile was first drawn, and how long ago that was.
#[derive(Component, Default)]
struct FromMuzzle {
    offset: Vec3,
    age: f32,
}

fn locate(world: &mut World, muzzles: &mut QueryState<Entity, With<Muzzle>>) {
    let mut found = EntityHashMap::default();
    for muzzle in muzzles.iter(world) {
        let model = Model::new(world, muzzle);
        let Some((actor, body)) = model.actor().zip(model.body()) else {
            continue;
        };
        // `GlobalTransform` is a frame old, which is far for something so near to the eye.
        let transforms = lineage(world, muzzle).filter_map(|it| world.get::<Transform>(it));
        let place = transforms.fold(Vec3::ZERO, |point, it| it.transform_point(point));
        let is_in_view =
            lineage(world, muzzle).any(|it| world.get::<FirstPersonView>(it).is_some());
        if is_in_view || !found.contains_key(&actor.entity()) {
            found.insert(actor.entity(), (place, body.radius));
        }
    }
    world.resource_mut::<Muzzles>().0 = found;
}

type Flying<'a> = (
    Entity,
    &'a Transform,
    AnyOf<((&'a Shot, &'a Body), &'a Ghost)>,
);

fn mark_new_shots(
    shots: Query<Flying, Without<FromMuzzle>>,
    (actors, ghosts, muzzles): (Actors, Query<(Entity, &Ghost)>, Res<Muzzles>),
    mut commands: Commands,
) {
    let ghost_of = |shot: Shot| {
        let is_it = |ghost: &Ghost| ghost.actor().is_some_and(|it| it.id() == shot.source);
        ghosts.iter().find(|(_, it)| is_it(it)).map(|it| it.0)
    };
    for (entity, transform, parts) in &shots {
        let (shooter, body) = match parts {
            (Some((shot, body)), _) => (actors.entity(shot.source), body),
            (_, Some(ghost)) if ghost.shot().is_some() => {
                (ghost.shot().and_then(ghost_of), ghost.body())
            }
            _ => continue,
        };
        let muzzle = shooter.and_then(|it| muzzles.0.get(&it));
        let offset = muzzle.and_then(|&(place, radius)| {
            let reach = NEAR_RADII * radius + NEAR_SECONDS * body.velocity.length();
            Some(place - transform.translation).filter(|it| it.length() <= reach)
        });
        let offset = offset.unwrap_or_default();
        commands
            .entity(entity)
            .try_insert(FromMuzzle { offset, age: 0.0 });
    }
}

fn shift_shots(mut shots: Query<(&mut FromMuzzle, &mut Transform)>, time: Res<Time<Virtual>>) {
    for (mut from, mut transform) in &mut shots {
        if from.age < MERGE_SECONDS {
            transform.translation += from.offset * (1.0 - from.age / MERGE_SECONDS);
            from.age += time.delta_secs();
        }
    }
}
