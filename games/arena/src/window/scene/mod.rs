//! The arena as it is seen from above. All that moves is painted afresh in each frame.

mod backdrop;
mod camera;
mod fighters;
mod floor;
mod flourishes;
mod labels;
mod things;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::prelude::*;
use bevy::sprite_render::AlphaMode2d;
use bevy_gasworks::Root;
use bevy_gasworks::geometry::Perspective;
use bevy_gasworks::prelude::*;

pub use camera::View;
pub use fighters::Colours;
pub use things::pickup_colour;

use super::canvas::Canvas;
use crate::game::Layout;

pub fn plugin(app: &mut App) {
    // A client hears of these before its map has loaded.
    let on_the_floor = (
        things::paint_point,
        things::paint_pickups,
        fighters::paint,
        things::paint_shots,
        flourishes::paint,
        fighters::paint_health,
    );
    app.insert_resource(Perspective::TopDown)
        .insert_resource(Painting(Canvas::new(1.0)))
        .add_plugins((camera::plugin, flourishes::plugin, labels::plugin))
        .add_observer(give_transform)
        .add_systems(Startup, spawn_layers)
        .add_systems(
            Update,
            (
                floor::paint,
                backdrop::paint.run_if(not(resource_exists::<Layout>)),
                on_the_floor.chain().run_if(resource_exists::<Layout>),
                present,
            )
                .chain()
                .after(camera::follow),
        );
}

/// This frame's picture.
#[derive(Resource, Deref, DerefMut)]
struct Painting(Canvas);

#[derive(Resource)]
struct Layers {
    floor: Handle<Mesh>,
    moving: Handle<Mesh>,
}

/// The library keeps a `Transform` at the place where its body should be drawn.
fn give_transform(add: On<Add, Body>, mut commands: Commands) {
    commands.entity(add.entity).try_insert(Transform::default());
}

fn spawn_layers(
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<ColorMaterial>>),
    mut commands: Commands,
) {
    let material = MeshMaterial2d(materials.add(ColorMaterial {
        alpha_mode: AlphaMode2d::Blend,
        ..default()
    }));
    let [floor, moving] = [0.0, 1.0].map(|z| {
        let mesh = meshes.add(Canvas::new(1.0).into_mesh());
        let place = (Transform::from_xyz(0.0, 0.0, z), NoFrustumCulling);
        commands.spawn((Mesh2d(mesh.clone()), material.clone(), place, Root));
        mesh
    });
    commands.insert_resource(Layers { floor, moving });
}

fn present(
    mut painting: ResMut<Painting>,
    (layers, view): (Res<Layers>, Res<View>),
    mut meshes: ResMut<Assets<Mesh>>,
) -> Result {
    let painted = std::mem::replace(&mut painting.0, Canvas::new(view.pixel()));
    Ok(meshes.insert(&layers.moving, painted.into_mesh())?)
}

/// From the simulation to the picture.
pub fn flat(point: Vec3) -> Vec2 {
    Perspective::TopDown.to_plane(point)
}

/// From the layout's x and z to the picture.
pub fn flat_rect(rect: Rect) -> Rect {
    Rect::new(rect.min.x, -rect.min.y, rect.max.x, -rect.max.y)
}

fn heading(transform: &Transform) -> Vec2 {
    transform.local_x().xy()
}
