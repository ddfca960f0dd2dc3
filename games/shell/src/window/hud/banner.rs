//! What the player is waiting for, and how the link is doing.

use bevy::diagnostic::{DiagnosticsStore, FrameTimeDiagnosticsPlugin};
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::ui::DebugOverlay;
use bevy_gasworks::widget::{Model, WatchMatch, WidgetController};

use super::scores::Scoreboard;
use crate::matches::round_news;
use crate::window::panel::{Panel, Ui, the};
use crate::window::theme::*;

/// A countdown or a pause, in large letters.
#[derive(Component)]
pub struct Banner;

impl WidgetController for Banner {
    type Value = String;

    fn read(&self, model: &Model) -> Option<String> {
        let status = WatchMatch.read(model)?;
        let (player, game) = (
            model.component::<PlayerState>(),
            GameState::of(model.world())?,
        );
        let respawn = player.and_then(PlayerState::respawn_at);
        let news = status
            .round
            .filter(|it| it.result().is_some() || game.is_cinematic());
        match (status.state, status.seconds_left, respawn) {
            _ if status.paused => Some("Paused".into()),
            (MatchState::WaitingPostMatch, ..) => None,
            _ if news.is_some() => news.map(round_news),
            _ if player.is_some_and(PlayerState::is_eliminated) => {
                Some("Out until the next round".into())
            }
            _ if game.is_cinematic() => {
                Some(format!("{} on {}", in_words(&status.mode), status.map))
            }
            (MatchState::WaitingToStart, Some(left), _) => {
                Some(format!("Starting in {}", left.max(1)))
            }
            (MatchState::InProgress, _, Some(at)) => {
                let left = (at - model.now()).as_secs().ceil().max(1.0);
                Some(format!("Back in {left}"))
            }
            _ => None,
        }
    }
}

impl Panel for Banner {
    fn build(words: &String, ui: &mut Ui) {
        let node = Node {
            margin: UiRect::top(px(110)),
            ..default()
        };
        let frame = card(node, UiRect::axes(px(26), px(10)));
        ui.spawn((frame, children![bold(words, 30.0, ACCENT)]));
    }
}

/// The round trip or the host's address, over the keys that no slot names.
#[derive(Component)]
pub struct LinkLabel;

impl WidgetController for LinkLabel {
    /// The lines, and whether there are scores to show.
    type Value = (Vec<String>, bool);

    fn read(&self, model: &Model) -> Option<Self::Value> {
        let world = model.world();
        let as_client = world.get_resource().map(Client::stats).map(|stats| {
            let round_trip = stats.round_trip.as_millis().next_multiple_of(5);
            format!(
                "{round_trip} ms round trip, {:.0}% loss",
                stats.loss * 100.0
            )
        });
        let address = world.get_resource().and_then(Server::local_addr);
        let link = as_client.or(address.map(|it| format!("Hosting on {it}")));
        let lines = frame_rate(world).into_iter().chain(link).collect();
        Some((lines, the::<Scoreboard>(world).is_some()))
    }
}

/// Shown with the debug overlay, since a packet waits for the next frame and so adds to the round trip.
fn frame_rate(world: &World) -> Option<String> {
    the::<DebugOverlay>(world).filter(|overlay| overlay.is_open())?;
    let frames = world
        .resource::<DiagnosticsStore>()
        .get(&FrameTimeDiagnosticsPlugin::FRAME_TIME);
    Some(format!(
        "{:.0} frames a second",
        1000.0 / frames?.average()?
    ))
}

impl Panel for LinkLabel {
    fn build((lines, has_scores): &Self::Value, ui: &mut Ui) {
        for line in lines {
            let frame = card(row(0.0), UiRect::axes(px(10), px(7)));
            ui.spawn((frame, children![text(line, 12.0, TEXT)]));
        }
        let keys = [("Tab", "Scores"), ("F3", "Debug"), ("Esc", "Menu")];
        ui.spawn(card(row(12.0), UiRect::axes(px(10), px(7))))
            .with_children(|ui| {
                for (key, meaning) in keys.into_iter().skip(usize::from(!has_scores)) {
                    let meaning = text(meaning, 12.0, MUTED);
                    ui.spawn((row(5.0), children![keycap(key), meaning]));
                }
            });
    }
}
