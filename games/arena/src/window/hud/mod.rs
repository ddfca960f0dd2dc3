//! The arena's own part of the HUD. All of it reads the game through widget controllers.

mod minimap;
pub mod vitals;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks_shell::matches::LOBBY;

use super::Ids;
use super::icons::Icons;
use super::theme::*;
use crate::game::DUNGEON;

pub fn plugin(app: &mut App) {
    app.add_plugins((vitals::plugin, minimap::plugin))
        .add_observer(furnish);
}

/// The game mode makes a `Hud` entity for each map, and despawns it with its children.
fn furnish(
    add: On<Add, Hud>,
    huds: Query<&Hud>,
    (ids, icons): (Res<Ids>, Res<Icons>),
    mut commands: Commands,
) {
    let name = huds.get(add.entity).map_or("", Hud::name);
    commands.entity(add.entity).with_children(|ui| {
        if name == DUNGEON {
            super::dungeon::furnish(&ids, ui);
        } else {
            ui.spawn(pinned(AlignItems::Center, JustifyContent::End))
                .with_children(|ui| vitals::spawn(&ids, &icons, ui));
        }
        if name != LOBBY {
            let corner = pinned(AlignItems::End, JustifyContent::End);
            ui.spawn((corner, children![minimap::Minimap::default()]));
        }
    });
}
