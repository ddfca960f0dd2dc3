//! The shooter's own part of the HUD. All of it reads the game through widget controllers and cues.

mod crosshair;
mod status;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks_shell::matches::LOBBY;
use gasworks_shell::window::theme::pinned;

pub fn plugin(app: &mut App) {
    app.add_plugins((crosshair::plugin, status::plugin))
        .add_observer(furnish);
}

/// The game mode makes a `Hud` entity for each map, and despawns it with its children.
fn furnish(add: On<Add, Hud>, huds: Query<&Hud>, mut commands: Commands) {
    use AlignItems::{Center, End};
    use JustifyContent::{Center as Middle, End as Bottom};

    if huds.get(add.entity).is_ok_and(|hud| hud.name() != LOBBY) {
        commands.entity(add.entity).with_children(|ui| {
            ui.spawn(pinned(Center, Middle))
                .with_children(crosshair::spawn);
            ui.spawn((pinned(Center, Bottom), status::Vitals));
            ui.spawn((pinned(End, Bottom), status::Guns));
            ui.spawn((pinned(Center, Bottom), status::Watching));
        });
    }
}
