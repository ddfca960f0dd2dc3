//! What lies over any game. All of it reads the game through widget controllers.

mod banner;
mod feed;
mod scores;

use bevy::diagnostic::FrameTimeDiagnosticsPlugin;
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::ui::DebugOverlay;

use super::menu::Lobby;
use super::panel;
use super::theme::*;

pub fn plugin(app: &mut App) {
    app.add_plugins(feed::plugin)
        .add_plugins(FrameTimeDiagnosticsPlugin::default())
        .add_plugins((
            panel::plugin::<banner::Banner>,
            panel::plugin::<banner::LinkLabel>,
            panel::plugin::<scores::MatchClock>,
            panel::plugin::<scores::Leaders>,
            panel::plugin::<scores::Scoreboard>,
        ))
        .add_observer(furnish)
        .add_systems(Startup, spawn_overlay)
        .add_systems(Update, name_players);
}

/// Wide enough to cover the lobby's panel.
fn spawn_overlay(mut commands: Commands) {
    let mut overlay = commands.spawn(DebugOverlay::default());
    overlay
        .entry::<Node>()
        .and_modify(|mut node| node.min_width = px(308));
}

/// The game mode makes a `Hud` entity for each map, and despawns it with its children.
fn furnish(add: On<Add, Hud>, huds: Query<&Hud>, mut commands: Commands) {
    use AlignItems::{Center, End, Start};
    use JustifyContent::{Center as Middle, End as Bottom, Start as Top};

    let name = huds.get(add.entity).map_or("", Hud::name);
    let screen = Node {
        width: percent(100),
        height: percent(100),
        ..default()
    };
    let mut hud = commands.entity(add.entity);
    hud.insert(screen).with_children(|ui| {
        ui.spawn((pinned(Start, Bottom), banner::LinkLabel));
        ui.spawn((pinned(Center, Top), banner::Banner));
        if name == "Lobby" {
            ui.spawn((pinned(Start, Top), Lobby));
        } else if name == "Combat" {
            ui.spawn((pinned(Center, Top), scores::MatchClock));
            ui.spawn((pinned(Start, Top), scores::Leaders));
            ui.spawn((pinned(End, Top), feed::KillFeed));
            ui.spawn((pinned(Center, Middle), scores::Scoreboard, ZIndex(1)));
        }
    });
}

/// The debug overlay calls an actor by its `Name`.
fn name_players(
    players: Query<(Entity, &PlayerState), Changed<PlayerState>>,
    mut commands: Commands,
) {
    for (entity, player) in &players {
        commands
            .entity(entity)
            .try_insert(Name::new(player.name().to_owned()));
    }
}
