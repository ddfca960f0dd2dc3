//! The kill feed.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use crate::matches::Kill;
use crate::window::standings::{Standing, standings};
use crate::window::theme::*;

const MOST_LINES: usize = 5;
const SHOWN_FOR: Duration = Duration::from_secs(7);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (announce, expire).chain());
}

#[derive(Component)]
pub struct KillFeed;

#[derive(Component)]
struct Line(Timer);

fn announce(
    mut kills: MessageReader<FromServer<Kill>>,
    feed: Query<Entity, With<KillFeed>>,
    mut commands: Commands,
) {
    for FromServer { call: kill, .. } in kills.read() {
        if let Ok(feed) = feed.single() {
            let kill = kill.clone();
            commands.queue(move |world: &mut World| {
                let line = line(&kill, &standings(world));
                world.spawn((line, ChildOf(feed)));
            });
        }
    }
}

fn line(kill: &Kill, players: &[Standing]) -> impl Bundle + use<> {
    let find = |name: &str| players.iter().find(|player| player.name == name);
    let name = |name: &str| {
        bold(
            name.to_owned(),
            13.0,
            find(name).map_or(MONSTER, |it| it.colour),
        )
    };
    let killer = kill.killer.as_deref().unwrap_or_default();
    let mine = [killer, &kill.victim]
        .into_iter()
        .filter_map(find)
        .any(|it| it.is_local);
    let node = Node {
        padding: UiRect::axes(px(10), px(4)),
        margin: UiRect::bottom(px(-4)),
        border: UiRect::all(px(1)),
        border_radius: BorderRadius::all(px(7)),
        ..row(6.0)
    };
    let words = match kill.killer {
        Some(_) => (name(killer), "defeated", name(&kill.victim)),
        None => (name(&kill.victim), "fell", name("")),
    };
    (
        Line(Timer::new(SHOWN_FOR, TimerMode::Once)),
        (node, BackgroundColor(PANEL)),
        BorderColor::all(if mine { ACCENT.mix(&LINE, 0.4) } else { LINE }),
        children![words.0, text(words.1, 12.0, MUTED), words.2],
    )
}

fn expire(
    feed: Single<&Children, With<KillFeed>>,
    mut lines: Query<&mut Line>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (newer, entity) in feed.iter().rev().enumerate() {
        if let Ok(mut line) = lines.get_mut(entity)
            && (line.0.tick(time.delta()).is_finished() || newer >= MOST_LINES)
        {
            commands.entity(entity).despawn();
        }
    }
}
