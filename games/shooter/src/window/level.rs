//! The yard at sunset: its scene, light and sky, its moving parts, its pickups and what flies through it.

use bevy::light::{CascadeShadowConfigBuilder, NotShadowCaster};
use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::Subject;
use bevy_gasworks::{Ghost, MovesWithPlatform};
use gasworks_shell::window::theme::hex;

use super::art::{Art, File, are_loaded};
use super::figures::{Tilted, shown_if};
use bevy_gasworks::FirstPersonView;

pub const HAZE: Color = hex(0xf2b98a);
const ZENITH: Color = hex(0x3f6aa8);

/// The way to the sun.
const SUN: Vec3 = vec3(-0.45, 0.72, 0.53);

pub fn plugin(app: &mut App) {
    let ambient = GlobalAmbientLight {
        color: hex(0xe0dcec),
        brightness: 1500.0,
        ..default()
    };
    let shown = (spawn_scene.run_if(run_once), dress_pickups, dress_shots).run_if(are_loaded);
    app.insert_resource(ambient)
        .add_systems(Startup, spawn_sky)
        .add_systems(
            Update,
            (shown, move_platforms, spin_pickups, shrink_near_shots),
        );
}

/// It stays through every travel, as the backdrop of the menus too.
fn spawn_scene(art: Art, mut commands: Commands) {
    commands.spawn((art.scene(File::Level, "Works"), Root));
}

fn spawn_sky(
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut commands: Commands,
) {
    let sun = DirectionalLight {
        color: hex(0xffe0b8),
        illuminance: 4600.0,
        shadow_maps_enabled: true,
        ..default()
    };
    let shadows = CascadeShadowConfigBuilder {
        num_cascades: 2,
        first_cascade_far_bound: 14.0,
        maximum_distance: 60.0,
        ..default()
    };
    commands.spawn((
        sun,
        shadows.build(),
        Transform::default().looking_to(-SUN, Vec3::Y),
    ));

    // Light from the other half of the sky gives what lies in shadow its shape.
    let fill = DirectionalLight {
        color: hex(0xb4c8ff),
        illuminance: 1300.0,
        ..default()
    };
    commands.spawn((
        fill,
        Transform::default().looking_to(vec3(SUN.x - 0.3, -0.45, SUN.z), Vec3::Y),
    ));

    let mut dome = Sphere::new(300.0).mesh().uv(32, 32);
    if let Some(VertexAttributeValues::Float32x3(normals)) = dome.attribute(Mesh::ATTRIBUTE_NORMAL)
    {
        let colours: Vec<_> = normals
            .iter()
            .map(|&it| sky(it.into()).to_f32_array())
            .collect();
        dome.insert_attribute(Mesh::ATTRIBUTE_COLOR, colours);
    }
    let paint = StandardMaterial {
        unlit: true,
        fog_enabled: false,
        cull_mode: None,
        ..default()
    };
    commands.spawn((
        Mesh3d(meshes.add(dome)),
        MeshMaterial3d(materials.add(paint)),
        NotShadowCaster,
    ));
}

fn sky(direction: Vec3) -> LinearRgba {
    let height = (direction.y * 1.7).clamp(0.0, 1.0).sqrt();
    let glare = direction.dot(SUN).max(0.0).powi(12);
    HAZE.mix(&ZENITH, height)
        .mix(&hex(0xfff1d6), glare)
        .to_linear()
}

/// The level's node of a platform has that platform's name.
fn move_platforms(
    platforms: Query<(&Name, &Transform), With<MovesWithPlatform>>,
    mut nodes: Query<(&Name, &mut Transform), Without<MovesWithPlatform>>,
) {
    for (name, mut node) in &mut nodes {
        if let Some((_, platform)) = platforms.iter().find(|it| it.0 == name) {
            node.set_if_neq(*platform);
        }
    }
}

#[derive(Component)]
struct Pickup;

fn dress_pickups(
    areas: Query<(Entity, &Area), Without<Visibility>>,
    (art, content): (Art, Res<GameContent>),
    mut commands: Commands,
) {
    for (entity, area) in &areas {
        let model = (Pickup, art.scene(File::Props, content.name(area.kind)));
        let place = (
            Transform::default(),
            Visibility::default(),
            children![model],
        );
        commands.entity(entity).try_insert(place);
    }
}

fn spin_pickups(
    mut models: Query<(&ChildOf, &mut Transform, &mut Visibility), With<Pickup>>,
    areas: Query<&Area>,
    time: Res<Time>,
) {
    let angle = time.elapsed_secs_wrapped() * 1.6;
    for (area, mut transform, mut visibility) in &mut models {
        *transform = Transform::from_xyz(0.0, 0.07 * ops::sin(angle * 1.5), 0.0)
            .with_rotation(Quat::from_rotation_y(angle));
        let is_there = areas.get(area.parent()).is_ok_and(|it| it.active);
        visibility.set_if_neq(shown_if(is_there));
    }
}

#[derive(Component)]
struct ShotModel;

type ShotOrGhost = AnyOf<(&'static Shot, &'static Ghost)>;

fn dress_shots(
    shots: Query<(Entity, ShotOrGhost), Without<Visibility>>,
    (art, content): (Art, Res<GameContent>),
    mut commands: Commands,
) {
    for (entity, (live, ghost)) in &shots {
        if let Some(shot) = live.copied().or(ghost.and_then(Ghost::shot)) {
            let model = (
                ShotModel,
                Tilted,
                Subject::Entity(entity),
                art.scene(File::Props, content.name(shot.kind)),
            );
            commands
                .entity(entity)
                .try_insert(Visibility::Hidden)
                .try_insert_if_new(Transform::default())
                .with_child(model);
        }
    }
}

/// A shot leaves the arms, which are drawn small and near. At its full size it would fill the screen.
fn shrink_near_shots(
    mut models: Query<(&mut Transform, &ChildOf), With<ShotModel>>,
    others: Query<&Transform, Without<ShotModel>>,
    camera: Single<Entity, With<FirstPersonView>>,
) -> Result {
    const FULL_SIZE_FROM: f32 = 3.0;
    let eye = others.get(*camera)?.translation;
    for (mut model, shot) in &mut models {
        let distance = others.get(shot.parent())?.translation.distance(eye);
        model.scale = Vec3::splat((distance / FULL_SIZE_FROM).min(1.0));
    }
    Ok(())
}
