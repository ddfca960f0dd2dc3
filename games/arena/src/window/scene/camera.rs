//! The camera, which follows the local player, and the scale of all that is drawn.

use bevy::camera::ScalingMode;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks_shell::window::DESIGN_SIZE;
use gasworks_shell::window::menu::Lobby;

use super::flat_rect;
use crate::game::Layout;
use crate::window::theme::VOID;

const UI_PIXELS_PER_METRE: f32 = 38.0;
/// How far past the floor the view may reach, so that the HUD hides nobody at the edge.
const MARGIN: f32 = 4.5;
/// Moves the lobby's floor out from under its panel.
const LOBBY_SHIFT: Vec2 = Vec2::new(-4.0, 0.0);

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(VOID))
        .init_resource::<View>()
        .add_systems(Startup, spawn)
        .add_systems(Update, (fit, follow).chain());
}

/// What the window shows.
#[derive(Resource)]
pub struct View {
    centre: Vec2,
    /// In metres.
    size: Vec2,
    /// Real pixels to a metre.
    resolution: f32,
    shake: f32,
}

impl Default for View {
    fn default() -> Self {
        Self {
            centre: Vec2::ZERO,
            size: DESIGN_SIZE / UI_PIXELS_PER_METRE,
            resolution: UI_PIXELS_PER_METRE,
            shake: 0.0,
        }
    }
}

impl View {
    /// The width of a pixel, in metres.
    pub fn pixel(&self) -> f32 {
        1.0 / self.resolution
    }

    pub fn area(&self) -> Rect {
        Rect::from_center_size(self.centre, self.size)
    }

    pub fn shows(&self, point: Vec2) -> bool {
        self.area().inflate(3.0).contains(point)
    }

    /// The interface's pixels from the window's top left corner to a point.
    pub fn to_ui(&self, point: Vec2) -> Vec2 {
        ((point - self.centre) * vec2(1.0, -1.0) + self.size / 2.0) * UI_PIXELS_PER_METRE
    }

    /// The point under the mouse.
    pub fn cursor(&self, window: &Window) -> Option<Vec2> {
        let from_middle = window.cursor_position()? / window.size() - 0.5;
        Some(self.centre + from_middle * self.size * vec2(1.0, -1.0))
    }

    /// Jolts the picture by up to this many metres.
    pub fn shake(&mut self, metres: f32) {
        self.shake = self.shake.max(metres);
    }
}

fn spawn(mut commands: Commands) {
    let size = View::default().size;
    let projection = Projection::Orthographic(OrthographicProjection {
        scaling_mode: ScalingMode::AutoMin {
            min_width: size.x,
            min_height: size.y,
        },
        ..OrthographicProjection::default_2d()
    });
    commands.spawn((Camera2d, projection, Msaa::Off, Tonemapping::None));
}

fn fit(window: Single<&Window>, mut view: ResMut<View>, scale: Res<UiScale>) {
    let fit = scale.0;
    // A minimised window has no size.
    if window.size().min_element() > 0.0 {
        view.size = window.size() / (fit * UI_PIXELS_PER_METRE);
        view.resolution = fit * UI_PIXELS_PER_METRE * window.scale_factor();
    }
}

pub fn follow(
    mut camera: Single<&mut Transform, With<Camera>>,
    players: Query<(&PlayerState, Option<&Avatar>), With<LocalPlayer>>,
    spectator: Option<Single<Entity, With<SpectatorView>>>,
    lobby: Query<(), With<Lobby>>,
    places: Query<&Transform, Without<Camera>>,
    (layout, time): (Option<Res<Layout>>, Res<Time<Real>>),
    mut view: ResMut<View>,
) {
    // The dead go on looking at where they fell.
    let followed = players
        .iter()
        .find_map(|(player, pawn)| match player.is_spectator() {
            true => spectator.as_deref().copied(),
            false => pawn.map(Avatar::entity),
        });
    let followed = followed.and_then(|entity| places.get(entity).ok());
    let wanted = followed.map_or(view.centre, |it| it.translation.xy());
    let (mut centre, seconds) = (view.centre, time.delta_secs());
    match layout {
        Some(layout) => {
            let room = flat_rect(layout.floor).half_size() + MARGIN - view.size / 2.0;
            let room = room.max(Vec2::ZERO);
            let shift = lobby.iter().next().map_or(Vec2::ZERO, |()| LOBBY_SHIFT);
            centre.smooth_nudge(&(wanted.clamp(-room, room) + shift), 9.0, seconds);
        }
        None => centre = Vec2::ZERO,
    }
    view.centre = centre;
    view.shake *= (-12.0 * seconds).exp();
    let jolt = Vec2::from_angle(time.elapsed_secs_wrapped() * 55.0) * view.shake;
    camera.translation = (centre + jolt).extend(camera.translation.z);
}
