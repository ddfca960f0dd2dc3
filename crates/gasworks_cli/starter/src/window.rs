//! Shows the game from above, and reads the keyboard and the mouse.

use bevy::prelude::*;
use bevy_gasworks::geometry::Perspective;
use bevy_gasworks::prelude::*;
use bevy_gasworks::ui::{AbilitySlot, Bar, DebugOverlay};
use bevy_gasworks::widget::{WatchAbility, WatchRatio};

const VIEW: Perspective = Perspective::TopDown;
const PIXELS_PER_METRE: f32 = 40.0;

pub fn plugin(app: &mut App) {
    app.add_plugins(PresentationPlugin)
        .insert_resource(VIEW)
        .add_systems(Startup, (bind_keys, spawn_hud))
        .add_systems(Update, (aim, draw_bodies))
        .add_systems(Update, draw_walls.run_if(on_message::<MapLoaded>));
}

fn bind_keys(content: Res<GameContent>, mut bindings: ResMut<InputBindings>) -> Result {
    use KeyCode::{KeyA, KeyD, KeyS, KeyW};

    bindings
        .move_with([KeyW, KeyA, KeyS, KeyD])
        .bind(content.find("Fire")?, MouseButton::Left);
    Ok(())
}

fn spawn_hud(content: Res<GameContent>, mut commands: Commands) -> Result {
    let zoom = Transform::from_scale(Vec2::splat(1.0 / PIXELS_PER_METRE).extend(1.0));
    commands.spawn((Camera2d, zoom));
    commands.spawn(DebugOverlay::default());

    let health = WatchRatio::new(content.find("Health")?, content.find("MaxHealth")?);
    let mana = WatchRatio::new(content.find("Mana")?, content.find("MaxMana")?);
    let fireball = WatchAbility::Named(content.find("Fireball")?);
    let row = Node {
        align_self: AlignSelf::End,
        justify_self: JustifySelf::Center,
        align_items: AlignItems::Center,
        column_gap: px(12),
        margin: px(16).all(),
        ..default()
    };
    commands.spawn(row).with_children(|row| {
        row.spawn((Bar::new(Color::srgb(0.8, 0.2, 0.2)).with_numbers(), health));
        row.spawn((AbilitySlot::default(), fireball));
        row.spawn((Bar::new(Color::srgb(0.2, 0.4, 0.9)).with_numbers(), mana));
    });
    Ok(())
}

fn aim(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    player: Single<&Avatar, With<LocalPlayer>>,
    bodies: Query<&Body>,
    mut input: ResMut<LocalInput>,
) {
    if let Some(cursor) = window.cursor_position()
        && let Ok(point) = camera.0.viewport_to_world_2d(camera.1, cursor)
        && let Ok(body) = bodies.get(player.entity())
    {
        input.set_aim((VIEW.from_plane(point) - body.position).to_vector());
    }
}

/// Once a body has a `Transform`, Gasworks keeps it in place.
fn draw_bodies(bodies: Query<(Entity, &Body, Has<Shot>), Without<Sprite>>, mut commands: Commands) {
    for (entity, body, is_shot) in &bodies {
        let colour = Color::hsl(if is_shot { 25.0 } else { 200.0 }, 0.9, 0.6);
        let sprite = Sprite::from_color(colour, Vec2::splat(2.0 * body.radius));
        let place = Transform::from_translation(VIEW.to_plane(body.position).extend(1.0));
        commands.entity(entity).try_insert((sprite, place));
    }
}

/// Travel sweeps these away.
fn draw_walls(map: Res<CurrentMap>, mut commands: Commands) {
    for wall in map.walls() {
        let [min, max] = [wall.min(), wall.max()].map(|corner| VIEW.to_plane(corner.to_vec3()));
        let wall = Rect::from_corners(min, max);
        let place = Transform::from_translation(wall.center().extend(0.0));
        commands.spawn((
            Sprite::from_color(Color::srgb(0.4, 0.4, 0.5), wall.size()),
            place,
        ));
    }
}
