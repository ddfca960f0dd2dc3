//! What is always on screen in the dungeon.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::ui::AbilitySlot;
use bevy_gasworks::widget::{
    LevelStatus, Model, WatchAbility, WatchLevel, WatchMatch, WatchTooltip, WidgetController,
};
use gasworks_shell::window::menu::solid;
use gasworks_shell::window::panel::{self, Panel, Ui};

use super::grip::Grip;
use super::{SPELL_KEYS, badge, square, tooltip};
use crate::game::Rules;
use crate::window::Ids;
use crate::window::hud::vitals::{self, Buffs};
use crate::window::icons::Icons;
use crate::window::theme::*;

const SLOT: f32 = 56.0;
const NEWS_LASTS: Duration = Duration::from_secs(3);

pub fn plugin(app: &mut App) {
    app.add_plugins((
        panel::plugin::<Hotbar>,
        panel::plugin::<Progress>,
        panel::plugin::<Objective>,
    ))
    .add_systems(Update, tell_news);
}

pub fn spawn(ids: &Ids, ui: &mut Ui) {
    ui.spawn((pinned(AlignItems::Center, JustifyContent::Start), Objective));
    let controls = (row(8.0), children![vitals::bars(ids), (row(8.0), Hotbar)]);
    let frame = (
        card(column(8.0), UiRect::all(px(10))),
        solid(),
        children![controls, (row(8.0), Progress)],
    );
    let news = (bold("", 15.0, TEXT), shadow(), News::default());
    ui.spawn((
        pinned(AlignItems::Center, JustifyContent::End),
        children![news, (row(6.0), Buffs), frame],
    ));
}

/// The attack, the spells and the draughts.
#[derive(Component)]
struct Hotbar;

type Pictured<T> = (T, Handle<Image>);

#[derive(Clone, PartialEq)]
struct Buttons {
    abilities: Vec<(&'static str, Option<Pictured<AbilityId>>)>,
    draughts: Pictured<u64>,
}

impl WidgetController for Hotbar {
    type Value = Buttons;

    fn read(&self, model: &Model) -> Option<Buttons> {
        let (hero, content, world) = (model.actor()?.system()?, model.content(), model.world());
        let (ids, icon) = (world.resource::<Ids>(), |name| {
            world.resource::<Icons>().get(name).unwrap_or_default()
        });
        let spells = SPELL_KEYS
            .into_iter()
            .zip(ids.spells())
            .map(|((_, key), input)| (key, hero.ability_on(input)));
        let all = [("LMB", Some(ids.strike))].into_iter().chain(spells);
        Some(Buttons {
            abilities: all
                .map(|(key, ability)| (key, ability.map(|it| (it, icon(content.name(it))))))
                .collect(),
            draughts: (
                hero.inventory().count(ids.red_draught),
                icon(content.name(ids.red_draught)),
            ),
        })
    }
}

impl Panel for Hotbar {
    fn build(
        Buttons {
            abilities,
            draughts,
        }: &Buttons,
        ui: &mut Ui,
    ) {
        let rim = Outline::new(px(1), px(0), LINE);
        let caption = |key, colour| {
            (
                Node {
                    margin: UiRect::axes(px(4), px(2)),
                    ..default()
                },
                bold(key, 11.0, colour),
                shadow(),
            )
        };
        for (key, ability) in abilities.iter().cloned() {
            match ability {
                Some((ability, icon)) => {
                    let grip = Grip {
                        tooltip: Some(WatchTooltip::Ability(ability)),
                        ..default()
                    };
                    ui.spawn((
                        AbilitySlot::default().icon(icon).key(key),
                        WatchAbility::Named(ability),
                        grip,
                        rim,
                    ))
                }
                None => ui.spawn((square(SLOT), rim, children![caption(key, MUTED)])),
            };
        }
        let icon = ImageNode::new(draughts.1.clone()).with_color(if draughts.0 > 0 {
            Color::WHITE
        } else {
            WALL_EDGE
        });
        ui.spawn((
            square(SLOT),
            icon,
            rim,
            children![caption("Q", TEXT), badge(draughts.0)],
        ));
    }
}

/// The level, and whether there are points to spend.
#[derive(Component)]
struct Progress;

impl WidgetController for Progress {
    type Value = (LevelStatus, bool);

    fn read(&self, model: &Model) -> Option<Self::Value> {
        let (hero, ids) = (model.actor()?, model.world().resource::<Ids>());
        let has_points = [ids.skill_points, ids.attribute_points]
            .into_iter()
            .any(|it| hero.value(it) > Some(0.0));
        Some((WatchLevel.read(model)?, has_points))
    }
}

impl Panel for Progress {
    fn build((status, has_points): &Self::Value, ui: &mut Ui) {
        ui.spawn(bold(format!("Level {}", status.level), 13.0, TEXT));
        ui.spawn(gauge(
            status.experience.map_or(1.0, |it| it.fraction()),
            6.0,
            ACCENT,
        ));
        let skills = if *has_points {
            bold("Spend points", 12.0, ACCENT)
        } else {
            text("Skills", 12.0, MUTED)
        };
        ui.spawn((row(5.0), children![keycap("K"), skills]));
        ui.spawn((row(5.0), children![keycap("I"), text("Bag", 12.0, MUTED)]));
    }
}

fn gauge(fraction: f32, height: f32, colour: Color) -> impl Bundle {
    let node = |width| Node {
        width,
        height: px(height),
        border_radius: BorderRadius::MAX,
        ..default()
    };
    let filled = (node(percent(100.0 * fraction)), BackgroundColor(colour));
    (
        Node {
            flex_grow: 1.0,
            ..node(auto())
        },
        BackgroundColor(RAISED),
        children![filled],
    )
}

/// What is left to do, and once the boss is hurt its health.
#[derive(Component)]
struct Objective;

impl WidgetController for Objective {
    type Value = (String, Option<f32>);

    fn read(&self, model: &Model) -> Option<Self::Value> {
        let (world, status) = (model.world(), WatchMatch.read(model)?);
        if status.state == MatchState::WaitingPostMatch {
            return Some((
                format!("Cleared! It fills again in {}", status.seconds_left?),
                None,
            ));
        }
        let (rules, ids) = (world.resource::<Rules>(), world.resource::<Ids>());
        let mut bodies = world.try_query_filtered::<Entity, With<Body>>()?;
        let actors = bodies.iter(world).filter_map(|it| ActorRef::of(world, it));
        let monsters: Vec<_> = actors.filter(|it| rules.is_monster(it)).collect();
        let boss = monsters
            .iter()
            .find(|it| it.archetype() == Some(ids.foreman));
        let health = boss.and_then(|it| Some(it.value(ids.health)? / it.value(ids.max_health)?));
        Some(match health.filter(|&it| it < 1.0) {
            Some(_) if boss?.has_tag(ids.roused) => ("The Foreman is roused".into(), health),
            Some(_) => ("The Foreman".into(), health),
            None => (format!("Monsters left: {}", monsters.len()), None),
        })
    }
}

impl Panel for Objective {
    fn build((words, boss): &Self::Value, ui: &mut Ui) {
        let sheet = Node {
            min_width: boss.map_or(auto(), |_| px(380)),
            ..column(6.0)
        };
        ui.spawn(card(sheet, UiRect::axes(px(16), px(9))))
            .with_children(|ui| {
                ui.spawn((
                    bold(words, 16.0, TEXT),
                    TextLayout::justify(Justify::Center),
                ));
                if let Some(health) = boss {
                    ui.spawn(gauge(*health, 10.0, DANGER));
                }
            });
    }
}

/// The last thing that the hero has picked up or been refused.
#[derive(Component, Default)]
struct News {
    until: Duration,
}

fn tell_news(
    mut events: MessageReader<ActorEvent>,
    line: Single<(&mut News, &mut Text, &mut TextColor)>,
    hero: Single<Entity, With<LocalPlayer>>,
    (content, time): (Res<GameContent>, Res<Time<Real>>),
) {
    let (mut news, mut words, mut colour) = line.into_inner();
    for event in events.read().filter(|it| it.entity == Some(*hero)) {
        (words.0, colour.0) = match event.kind {
            EventKind::Looted { item, .. } => {
                (format!("Picked up: {}", in_words(content.name(item))), TEXT)
            }
            EventKind::RequestRefused { refusal, .. } => {
                (tooltip::sentence(refusal, &content), DANGER)
            }
            _ => continue,
        };
        news.until = time.elapsed() + NEWS_LASTS;
    }
    if news.until < time.elapsed() && !words.0.is_empty() {
        words.0.clear();
    }
}
