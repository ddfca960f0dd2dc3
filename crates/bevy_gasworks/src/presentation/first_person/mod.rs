//! A camera in a pawn's eye, which the mouse turns.

mod look;
mod place;

use bevy::input::InputSystems;
use bevy::prelude::*;

use super::binding::BindingSystems;
use super::kill_cam::KillCamSystems;

pub(super) fn plugin(app: &mut App) {
    let look = look::look.after(InputSystems).before(BindingSystems);
    let place = place::place
        .in_set(FirstPersonSystems)
        .after(KillCamSystems)
        .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
    app.init_resource::<Viewed>()
        .add_observer(|_: On<Remove, FirstPersonView>, mut viewed: ResMut<Viewed>| viewed.0 = None)
        .add_systems(PreUpdate, look)
        .add_systems(RunFixedMainLoop, place);
}

/// The system that puts a [`FirstPersonView`] in place, after a frame's ticks and before `Update`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FirstPersonSystems;

/// Put this on a camera, which must have no parent. The mouse and a gamepad's right stick then aim
/// the local player on every frame, and the camera stays in their pawn's eye.
///
/// Without a pawn it looks through the [`KillCam`](crate::KillCam), or else through the player who is
/// being followed. With neither, its `Transform` is the game's to move.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_gasworks::FirstPersonView;
///
/// fn spawn_camera(mut commands: Commands) {
///     let mut view = FirstPersonView::default();
///     view.mouse_sensitivity = 0.08;
///     commands.spawn(view); // With a `Camera3d`.
/// }
/// ```
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct FirstPersonView {
    /// Degrees for each count of the mouse. It is 0.1 by default.
    pub mouse_sensitivity: f32,
    /// Degrees a second, with the stick pushed all the way. It is 200 by default.
    pub stick_sensitivity: f32,
    /// Whether pushing forward looks down.
    pub invert_pitch: bool,
    angles: look::Angles,
    smoothing: place::Smoothing,
    pawn: Option<Entity>,
}

impl Default for FirstPersonView {
    fn default() -> Self {
        Self {
            mouse_sensitivity: 0.1,
            stick_sensitivity: 200.0,
            invert_pitch: false,
            angles: default(),
            smoothing: default(),
            pawn: None,
        }
    }
}

impl FirstPersonView {
    /// The pawn or the [`Ghost`](crate::Ghost) that it looks through, which the game should not draw.
    pub fn pawn(&self) -> Option<Entity> {
        self.pawn
    }
}

/// The same, for widgets and cues.
#[derive(Resource, Default)]
pub(super) struct Viewed(pub Option<Entity>);
