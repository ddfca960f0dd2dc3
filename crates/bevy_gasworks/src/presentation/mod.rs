//! Layer 6: cues, widgets, bindings, cameras and the overlay, for machines at which somebody watches.

#[cfg(feature = "animation")]
pub mod animation;
pub(crate) mod binding;
pub mod cue;
pub mod debug;
pub(crate) mod first_person;
pub(crate) mod kill_cam;
pub(crate) mod muzzle;
#[cfg(feature = "ui")]
pub mod ui;
pub mod widget;

use bevy::prelude::*;

/// Runs [`widget`] controllers, [`cue`] handlers, [`InputBindings`](crate::InputBindings), the
/// [`FirstPersonView`](crate::FirstPersonView), the [`KillCam`](crate::KillCam) and the [`debug`](mod@debug)
/// report. With the features `ui` and `animation`, it also draws the ready-made widgets and plays montages.
///
/// It needs no renderer. Add it after [`AbilityPlugin`](crate::AbilityPlugin); a dedicated server
/// goes without.
#[derive(Clone, Copy, Debug, Default)]
pub struct PresentationPlugin;

impl Plugin for PresentationPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((binding::plugin, widget::plugin, cue::plugin, debug::plugin))
            .add_plugins((kill_cam::plugin, first_person::plugin, muzzle::plugin));
        #[cfg(feature = "animation")]
        app.add_plugins(animation::plugin);
        #[cfg(feature = "ui")]
        app.add_plugins(ui::plugin);
    }
}
