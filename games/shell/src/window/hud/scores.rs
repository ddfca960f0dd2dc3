//! The match clock, the leaders and the scoreboard.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Model, WatchMatch, WidgetController};

use crate::matches::{Offer, Setup, Winner, team_name};
use crate::window::menu::Pause;
use crate::window::panel::{Panel, Ui, the};
use crate::window::standings::{Standing, standings};
use crate::window::theme::*;

const LEADERS: usize = 5;
/// The rest would not fit the window.
const MOST_ROWS: usize = 14;
const HURRY_SECONDS: u64 = 30;

/// The time that is left, between the teams' scores.
#[derive(Component)]
pub struct MatchClock;

#[derive(Clone, PartialEq)]
pub struct Dial {
    seconds: u64,
    hurry: bool,
    goal: String,
    teams: Vec<(Team, i32)>,
}

impl WidgetController for MatchClock {
    type Value = Dial;

    fn read(&self, model: &Model) -> Option<Dial> {
        let status = WatchMatch
            .read(model)
            .filter(|it| it.state == MatchState::InProgress)?;
        let setup = the::<Setup>(model.world())?;
        let left = status.round_seconds_left.or(status.seconds_left);
        let is_playing = status.round.is_none_or(|round| round.result().is_none());
        Some(Dial {
            seconds: left.unwrap_or(status.seconds_elapsed),
            hurry: is_playing && left.is_some_and(|left| left <= HURRY_SECONDS),
            goal: setup
                .score_limit
                .map_or(in_words(&setup.mode), |it| format!("First to {it}")),
            teams: status.team_scores,
        })
    }
}

impl Panel for MatchClock {
    fn build(dial: &Dial, ui: &mut Ui) {
        let figure = |number: String, colour, caption: &str| {
            let node = Node {
                align_items: AlignItems::Center,
                min_width: px(72),
                ..column(0.0)
            };
            (
                node,
                children![bold(number, 26.0, colour), heading(caption)],
            )
        };
        let team = |&(team, score): &(Team, i32)| {
            figure(score.to_string(), team_colour(team), team_name(team))
        };
        let time = format!("{}:{:02}", dial.seconds / 60, dial.seconds % 60);
        let time = figure(time, if dial.hurry { DANGER } else { TEXT }, &dial.goal);
        let frame = card(row(14.0), UiRect::px(16.0, 16.0, 4.0, 8.0));
        ui.spawn(frame).with_children(|ui| {
            dial.teams
                .iter()
                .take(1)
                .for_each(|it| _ = ui.spawn(team(it)));
            ui.spawn(time);
            dial.teams
                .iter()
                .skip(1)
                .for_each(|it| _ = ui.spawn(team(it)));
        });
    }
}

/// The first few, and the local player wherever they stand.
#[derive(Component)]
pub struct Leaders;

impl WidgetController for Leaders {
    type Value = Vec<Standing>;

    fn read(&self, model: &Model) -> Option<Vec<Standing>> {
        let in_progress = WatchMatch.read(model)?.state == MatchState::InProgress;
        in_progress.then(|| first(LEADERS, standings(model.world())))
    }
}

fn first(count: usize, mut all: Vec<Standing>) -> Vec<Standing> {
    if let Some(own) = all
        .iter()
        .position(|it| it.is_local)
        .filter(|&own| own >= count)
    {
        all.swap(own, count - 1);
    }
    all.truncate(count);
    all
}

impl Panel for Leaders {
    fn build(leaders: &Vec<Standing>, ui: &mut Ui) {
        let list = Node {
            width: px(170),
            ..column(4.0)
        };
        ui.spawn(card(list, UiRect::axes(px(12), px(9))))
            .with_children(|ui| {
                for leader in leaders {
                    ui.spawn(row(8.0)).with_children(|ui| {
                        leader.introduce(13.0, if leader.is_local { "you" } else { "" }, ui);
                        ui.spawn(bold(leader.score.kills.to_string(), 13.0, TEXT));
                    });
                }
            });
    }
}

/// Everybody's score, while Tab is held and once the match is over.
#[derive(Component)]
pub struct Scoreboard;

#[derive(Clone, PartialEq)]
pub struct Results {
    title: String,
    colour: Color,
    subtitle: String,
    rows: Vec<Standing>,
    has_monsters: bool,
}

impl Results {
    fn columns<T>(&self, [kills, monsters, deaths]: [T; 3]) -> impl Iterator<Item = T> {
        let monsters = self.has_monsters.then_some(monsters);
        [Some(kills), monsters, Some(deaths)].into_iter().flatten()
    }
}

impl WidgetController for Scoreboard {
    type Value = Results;

    fn read(&self, model: &Model) -> Option<Results> {
        let (world, status) = (model.world(), WatchMatch.read(model)?);
        let winner = the::<Winner>(world);
        if world.resource::<Pause>().0 || !(asks_for_scores(world) || winner.is_some()) {
            return None;
        }
        let mut rows = first(MOST_ROWS, standings(world));
        rows.sort_by_key(|row| row.team);
        Some(Results {
            title: winner.map_or(in_words(&status.mode), |it| {
                verdict(it, &status.team_scores)
            }),
            colour: match winner {
                Some(&Winner::Team(team)) => team_colour(team),
                Some(_) => ACCENT,
                None => TEXT,
            },
            subtitle: match winner.and(status.seconds_left) {
                Some(left) => format!("Back to the lobby in {left}"),
                None => status.map,
            },
            rows,
            has_monsters: world.resource::<Offer>().has_monsters(),
        })
    }
}

/// Whether Tab, or Select on a gamepad, is held.
fn asks_for_scores(world: &World) -> bool {
    let on_pad = world.try_query::<&Gamepad>().is_some_and(|mut pads| {
        pads.iter(world)
            .any(|pad| pad.pressed(GamepadButton::Select))
    });
    on_pad
        || world
            .resource::<ButtonInput<KeyCode>>()
            .pressed(KeyCode::Tab)
}

/// The clock has gone by now, and the teams' scores with it.
fn verdict(winner: &Winner, teams: &[(Team, i32)]) -> String {
    match *teams {
        [(_, one), (_, other)] => format!("{winner}, {} to {}", one.max(other), one.min(other)),
        _ => winner.to_string(),
    }
}

impl Panel for Scoreboard {
    fn build(results: &Results, ui: &mut Ui) {
        let sheet = Node {
            width: px(560),
            margin: UiRect::bottom(px(40)),
            ..column(2.0)
        };
        let line = |colour| {
            let node = Node {
                padding: UiRect::axes(px(10), px(4)),
                border_radius: BorderRadius::all(px(6)),
                ..row(10.0)
            };
            (node, BackgroundColor(colour))
        };
        let cell = || Node {
            width: px(80),
            justify_content: JustifyContent::End,
            ..default()
        };
        ui.spawn(card(sheet, UiRect::all(px(18))))
            .with_children(|ui| {
                let title = (
                    stretch(),
                    children![bold(&results.title, 28.0, results.colour)],
                );
                ui.spawn((
                    line(Color::NONE),
                    children![title, text(&results.subtitle, 14.0, MUTED)],
                ));
                ui.spawn(line(Color::NONE)).with_children(|ui| {
                    ui.spawn((stretch(), children![heading("Fighter")]));
                    for title in results.columns(["Kills", "Monsters", "Deaths"]) {
                        ui.spawn((cell(), children![heading(title)]));
                    }
                });
                for row in &results.rows {
                    let colour = if row.is_local { RAISED } else { Color::NONE };
                    ui.spawn(line(colour)).with_children(|ui| {
                        row.introduce(16.0, row.remark, ui);
                        let score = row.score;
                        for (number, colour) in results.columns([
                            (score.kills, TEXT),
                            (score.monsters, MUTED),
                            (score.deaths, MUTED),
                        ]) {
                            ui.spawn((cell(), children![bold(number.to_string(), 16.0, colour)]));
                        }
                    });
                }
            });
    }
}
