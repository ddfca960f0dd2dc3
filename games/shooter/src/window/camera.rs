//! The camera, and the arms in front of it.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_gasworks::FirstPersonView;
use bevy_gasworks::animation::{Animator, Gait};
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::Subject;
use gasworks_shell::matches::LOBBY;

use super::art::{Art, File, are_loaded};
use super::figures::{Stoker, shown_if, with_montages};
use super::level::HAZE;

/// The arms are drawn this small and this much nearer. They look the same, but never poke into a wall.
pub const ARMS_SCALE: f32 = 0.3;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_camera).add_systems(
        Update,
        (
            spawn_arms.run_if(are_loaded.and_then(run_once)),
            show_arms,
            circle,
        ),
    );
}

fn spawn_camera(mut commands: Commands) {
    let lens = PerspectiveProjection {
        fov: 68f32.to_radians(),
        near: 0.02,
        ..default()
    };
    let haze = DistanceFog {
        color: HAZE,
        falloff: FogFalloff::Linear {
            start: 20.0,
            end: 260.0,
        },
        ..default()
    };
    commands.spawn((
        (
            Camera3d::default(),
            Projection::Perspective(lens),
            Tonemapping::AcesFitted,
            haze,
        ),
        FirstPersonView::default(),
        SpatialListener::new(0.3),
    ));
}

#[derive(Component)]
struct Arms;

fn spawn_arms(camera: Single<Entity, With<FirstPersonView>>, art: Art, mut commands: Commands) {
    let ways = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
    let running = ways.map(|way| Gait::new(art.clip(File::Hands, "Run")).moving(way * 6.0));
    let idle = Gait::new(art.clip(File::Hands, "Idle"));
    let gaits = running
        .into_iter()
        .chain([idle.clone().with_tag("State.Falling"), idle]);
    let animator = gaits.fold(Animator::default().upper_body("Arms"), Animator::gait);
    commands.spawn((
        (
            Arms,
            Stoker {
                casts_shadow: false,
            },
            Subject::Viewed,
        ),
        art.scene(File::Hands, "Hands"),
        with_montages(animator, &art, File::Hands).fade(std::time::Duration::from_millis(50)),
        Transform::from_scale(Vec3::splat(ARMS_SCALE)),
        ChildOf(*camera),
    ));
}

fn show_arms(view: Single<&FirstPersonView>, mut arms: Single<&mut Visibility, With<Arms>>) {
    arms.set_if_neq(shown_if(view.pawn().is_some()));
}

/// Behind the menus, the camera drifts round the yard. In a match it stays where its pawn fell.
fn circle(
    camera: Single<(&FirstPersonView, &mut Transform)>,
    games: Query<&GameState>,
    time: Res<Time<Real>>,
) {
    let (view, mut transform) = camera.into_inner();
    if view.pawn().is_none() && games.iter().all(|game| game.mode() == LOBBY) {
        let (sin, cos) = ops::sin_cos(0.7 + time.elapsed_secs_wrapped() * 0.03);
        *transform = Transform::from_xyz(19.0 * cos, 9.0, 13.0 * sin)
            .looking_at(vec3(0.0, 3.0, 0.0), Vec3::Y);
    }
}
