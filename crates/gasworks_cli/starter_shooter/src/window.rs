//! Shows the game through the player's eyes, and reads the keyboard and the mouse.

use std::time::Duration;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};
use bevy_gasworks::FirstPersonView;
use bevy_gasworks::cue::{CueHandler, PlayingCue};
use bevy_gasworks::prelude::*;
use bevy_gasworks::ui::{Bar, DebugOverlay};
use bevy_gasworks::widget::{ReadingChanged, WatchRatio, WatchWeapons};

pub fn plugin(app: &mut App) {
    let spark = (
        Mesh3d(app.world_mut().add_asset(Sphere::new(0.1))),
        MeshMaterial3d::<StandardMaterial>(app.world_mut().add_asset(Color::srgb(1.0, 0.8, 0.2))),
    );
    let sparks = Pool::new(move |it| _ = it.insert(spark.clone()));
    app.add_plugins(PresentationPlugin)
        .add_cue_handler(
            "GameplayCue.Shot",
            CueHandler::visual(sparks, Duration::from_millis(150)),
        )
        .add_systems(Startup, (bind_keys, spawn_view, spawn_hud))
        .add_systems(Update, (take_the_mouse, draw_others, shrink_near_sparks))
        .add_systems(Update, draw_walls.run_if(on_message::<MapLoaded>));
}

fn bind_keys(content: Res<GameContent>, mut bindings: ResMut<InputBindings>) -> Result {
    use KeyCode::{KeyA, KeyD, KeyR, KeyS, KeyW, Space};

    bindings
        .move_with([KeyW, KeyA, KeyS, KeyD])
        .bind(content.find("Jump")?, Space)
        .bind(content.find("Reload")?, KeyR)
        .bind(content.find("Fire")?, MouseButton::Left)
        .set_enabled(false);
    Ok(())
}

/// Gasworks turns the camera with the mouse, and keeps it in the pawn's eye.
fn spawn_view(mut commands: Commands) {
    let lens = Projection::Perspective(PerspectiveProjection {
        fov: 1.2,
        ..default()
    });
    commands.spawn((
        Camera3d::default(),
        lens,
        Tonemapping::Reinhard,
        FirstPersonView::default(),
    ));
    let sun = DirectionalLight {
        shadow_maps_enabled: true,
        ..default()
    };
    commands.spawn((
        sun,
        Transform::default().looking_to(vec3(0.4, -1.0, 0.6), Vec3::Y),
    ));
    commands.insert_resource(ClearColor(Color::srgb(0.5, 0.7, 0.9)));
    commands.insert_resource(GlobalAmbientLight {
        brightness: 900.0,
        ..default()
    });
}

fn spawn_hud(content: Res<GameContent>, mut commands: Commands) -> Result {
    let centred = |align_self| Node {
        align_self,
        justify_self: JustifySelf::Center,
        align_items: AlignItems::Center,
        column_gap: px(16),
        margin: px(16).all(),
        ..default()
    };
    commands.spawn(DebugOverlay::default());
    commands.spawn((centred(AlignSelf::Center), Text::new("+")));
    let health = WatchRatio::new(content.find("Health")?, content.find("MaxHealth")?);
    commands
        .spawn(centred(AlignSelf::End))
        .with_children(|row| {
            row.spawn((Bar::new(Color::srgb(0.8, 0.2, 0.2)).with_numbers(), health));
            row.spawn((Text::default(), WatchWeapons))
                .observe(show_ammo);
        });
    Ok(())
}

fn show_ammo(weapons: On<ReadingChanged<WatchWeapons>>, mut texts: Query<&mut Text>) -> Result {
    let in_hand = weapons.value.iter().flatten().find(|it| it.equipped);
    if let Some(ammo) = in_hand.and_then(|it| it.ammo) {
        texts.get_mut(weapons.entity)?.0 = format!("{} / {}", ammo.magazine, ammo.capacity);
    }
    Ok(())
}

fn take_the_mouse(
    (mouse, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    mut cursor: Single<&mut CursorOptions>,
    mut bindings: ResMut<InputBindings>,
) {
    let takes = mouse.just_pressed(MouseButton::Left);
    if takes || keys.just_pressed(KeyCode::Escape) {
        bindings.set_enabled(takes);
        cursor.visible = !takes;
        cursor.grab_mode = if takes {
            CursorGrabMode::Locked
        } else {
            CursorGrabMode::None
        };
    }
}

/// Once a body has a `Transform`, Gasworks keeps it in place.
fn draw_others(
    pawns: Query<(Entity, &AvatarOf), Without<Mesh3d>>,
    own: Query<(), With<LocalPlayer>>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) {
    for (pawn, _) in pawns.iter().filter(|(_, player)| !own.contains(player.0)) {
        let paint = MeshMaterial3d(assets.add(StandardMaterial::from(Color::srgb(0.9, 0.3, 0.2))));
        let head = (
            Mesh3d(assets.add(Sphere::new(0.2).into())),
            paint.clone(),
            Transform::from_xyz(0.0, 0.7, 0.0),
        );
        let trunk = Capsule3d::new(0.4, 0.6)
            .mesh()
            .build()
            .translated_by(Vec3::Y * -0.2);
        commands
            .entity(pawn)
            .try_insert((Mesh3d(assets.add(trunk)), paint, children![head]));
    }
}

/// At its full size, a hit on the player's own head would fill the screen.
fn shrink_near_sparks(
    eye: Single<&Transform, With<FirstPersonView>>,
    mut sparks: Query<&mut Transform, (With<PlayingCue>, Without<FirstPersonView>)>,
) {
    for mut spark in &mut sparks {
        let distance = spark.translation.distance(eye.translation);
        spark.scale = Vec3::splat((distance / 4.0).min(1.0));
    }
}

/// Travel sweeps these away.
fn draw_walls(map: Res<CurrentMap>, assets: Res<AssetServer>, mut commands: Commands) {
    let paint = assets.add(StandardMaterial::from(Color::srgb(0.6, 0.6, 0.62)));
    for wall in map.walls() {
        let (min, max) = (wall.min().to_vec3(), wall.max().to_vec3());
        let block = Mesh3d(assets.add(Cuboid::from_size(max - min).into()));
        commands.spawn((
            block,
            MeshMaterial3d(paint.clone()),
            Transform::from_translation(min.midpoint(max)),
        ));
    }
}
