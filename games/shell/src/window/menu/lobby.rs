//! The lobby's panel: who is here, and what is played next.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Model, WidgetController};

use super::buttons::Style::{Inset, Plain, Primary};
use super::buttons::{button, frame, solid};
use super::{Action, Pause};
use crate::matches::{Choose, Offer, Setup, Skill};
use crate::window::panel::{Panel, Ui, the};
use crate::window::standings::{Standing, standings};
use crate::window::theme::*;

/// The rest would not fit the window.
const MOST_ROWS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    Map,
    Mode,
    Fighters,
    Skill,
}

#[derive(Component)]
pub struct Lobby;

impl WidgetController for Lobby {
    /// With whether the next match is a quest, which has neither bots nor a choice of mode.
    type Value = (Vec<Standing>, Setup, bool);

    fn read(&self, model: &Model) -> Option<Self::Value> {
        let world = Some(model.world()).filter(|world| !world.resource::<Pause>().0)?;
        let mut players = standings(world);
        players.sort_by_key(|player| player.id);
        let setup = the::<Setup>(world)?.clone();
        let is_quest = world.resource::<Offer>().quest_map(&setup.mode).is_some();
        Some((players, setup, is_quest))
    }
}

impl Panel for Lobby {
    fn build((players, setup, is_quest): &Self::Value, ui: &mut Ui) {
        let me = players.iter().find(|player| player.is_local);
        let (leads, is_ready) = me.map_or((false, false), |me| (me.is_leader, me.is_ready));
        let sheet = Node {
            width: px(300),
            ..column(7.0)
        };
        ui.spawn((card(sheet, UiRect::all(px(16))), solid()))
            .with_children(|ui| {
                ui.spawn(bold("Lobby", 26.0, TEXT));
                players.iter().take(MOST_ROWS).for_each(|it| player(it, ui));
                if players.len() > MOST_ROWS {
                    ui.spawn(text(
                        format!("and {} more", players.len() - MOST_ROWS),
                        13.0,
                        MUTED,
                    ));
                }
                let gap = Node {
                    margin: UiRect::top(px(10)),
                    ..default()
                };
                ui.spawn((gap, heading("Next match")));
                for (choice, label, value) in [
                    (Choice::Map, "Map", setup.map.clone()),
                    (Choice::Mode, "Mode", in_words(&setup.mode)),
                    (Choice::Fighters, "Bots fill up to", setup.bots.to_string()),
                    (Choice::Skill, "Their skill", setup.skill.to_string()),
                ] {
                    match choice {
                        Choice::Mode if *is_quest => chooser(None, label, value, ui),
                        Choice::Fighters | Choice::Skill if *is_quest => {}
                        _ => chooser(leads.then_some(choice), label, value, ui),
                    }
                }
                let label = if is_ready {
                    "Not ready after all"
                } else {
                    "Ready"
                };
                ui.spawn(button(Action::ToggleReady, Primary, label, "Enter"));
            });
    }
}

fn player(player: &Standing, ui: &mut Ui) {
    ui.spawn(row(8.0)).with_children(|ui| {
        player.introduce(
            15.0,
            if player.is_leader {
                "leader"
            } else {
                player.remark
            },
            ui,
        );
        ui.spawn(match player.is_ready {
            true => bold("ready", 13.0, HEALTH),
            false => bold("not ready", 13.0, MUTED),
        });
    });
}

/// Without a choice it only shows the value.
fn chooser(choice: Option<Choice>, label: &str, value: String, ui: &mut Ui) {
    let label = (
        stretch(),
        children![(text(label, 13.0, MUTED), TextLayout::no_wrap())],
    );
    let value = bold(value, 14.0, TEXT);
    let Some(choice) = choice else {
        ui.spawn((row(8.0), children![label, value]));
        return;
    };
    let mut row = ui.spawn(frame(Action::Choose(choice, 1), Plain, 34.0));
    row.with_children(|ui| {
        ui.spawn(label);
        let back = (
            Action::Choose(choice, -1),
            Inset,
            Button,
            Outline::new(px(0), px(0), Color::NONE),
        );
        let padded = Node {
            padding: UiRect::axes(px(8), px(3)),
            margin: UiRect::horizontal(px(-8)),
            border_radius: BorderRadius::all(px(5)),
            ..default()
        };
        ui.spawn((back, padded, children![bold("\u{2039}", 18.0, ACCENT)]));
        ui.spawn(value);
        ui.spawn(bold("\u{203a}", 18.0, ACCENT));
    });
}

fn local_player(world: &mut World) -> Option<(Entity, &PlayerState)> {
    let mut players = world.query_filtered::<(Entity, &PlayerState), With<LocalPlayer>>();
    players.iter(world).next()
}

pub fn toggle_ready(world: &mut World) {
    if let Some(ready) = local_player(world).map(|(_, me)| me.is_ready_to_start()) {
        world.write_message(PlayerRequest::ReadyToStart(!ready));
    }
}

pub fn choose(world: &mut World, choice: Choice, step: isize) {
    let (Some(actor), Some(setup)) = (local_player(world).map(|it| it.0), the::<Setup>(world))
    else {
        return;
    };
    let (mut setup, rules) = (setup.clone(), world.resource::<Offer>());
    match choice {
        Choice::Map => {
            cycle(&mut setup.map, rules.maps(), step);
            setup.mode = rules.setup_for(&setup.map).mode;
        }
        Choice::Mode => cycle(&mut setup.mode, rules.modes(), step),
        Choice::Fighters => cycle(&mut setup.bots, &Vec::from_iter(0..=Setup::MOST_BOTS), step),
        Choice::Skill => cycle(&mut setup.skill, &Skill::ALL, step),
    }
    let call = Choose(setup);
    world.write_message(ToServer::new(actor, call));
}

fn cycle<T: Clone + PartialEq>(value: &mut T, all: &[T], step: isize) {
    let at = all.iter().position(|it| it == value).unwrap_or(0) as isize;
    if let Some(next) = (at + step).checked_rem_euclid(all.len() as isize) {
        *value = all[next as usize].clone();
    }
}
