//! The bottom of the screen: health, class and ability, the guns, and whom the player watches.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Model, WatchAbility, WatchWeapons, WidgetController};
use bevy_gasworks::{FirstPersonView, KillCam};
use gasworks_shell::window::panel::{self, Panel, Ui, the};
use gasworks_shell::window::theme::*;

use crate::window::Ids;

const ARMOUR: Color = hex(0x7cc4ff);
const LOW_HEALTH: f32 = 0.35;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        panel::plugin::<Vitals>,
        panel::plugin::<Guns>,
        panel::plugin::<Watching>,
    ));
}

#[derive(Component)]
pub struct Vitals;

#[derive(Clone, PartialEq)]
pub struct Condition {
    health: f32,
    max_health: f32,
    armour: f32,
    grenades: f32,
    ability: String,
    /// Whole seconds until it is ready.
    cooldown: f64,
    may_change_class: bool,
}

impl WidgetController for Vitals {
    type Value = Condition;

    fn read(&self, model: &Model) -> Option<Condition> {
        let (actor, ids) = (
            model.actor().filter(|it| it.avatar().is_some())?,
            model.world().resource::<Ids>(),
        );
        let ability = WatchAbility::OnInput(ids.ability).read(model)?;
        Some(Condition {
            health: actor.value(ids.health)?.ceil(),
            max_health: actor.value(ids.max_health)?,
            armour: actor.value(ids.armour)?.ceil(),
            grenades: actor.value(ids.grenades)?,
            ability: model.content().name(ability.ability).to_owned(),
            cooldown: ability.time_left.as_secs().ceil(),
            may_change_class: actor.has_tag(ids.fresh),
        })
    }
}

impl Panel for Vitals {
    fn build(it: &Condition, ui: &mut Ui) {
        if it.may_change_class {
            ui.spawn((
                card(row(8.0), UiRect::axes(px(10), px(6))),
                children![keycap("C"), text("Change class", 13.0, TEXT)],
            ));
        }
        let share = it.health / it.max_health;
        let colour = if share < LOW_HEALTH { DANGER } else { HEALTH };
        let number = Node {
            width: px(58),
            justify_content: JustifyContent::End,
            ..default()
        };
        let (ability, ink) = match it.cooldown > 0.0 {
            true => (format!("{} in {}", it.ability, it.cooldown), MUTED),
            false => (it.ability.clone(), ACCENT),
        };
        let key = |name, words: String, ink| {
            let node = Node {
                min_width: px(128),
                ..row(7.0)
            };
            (node, children![keycap(name), bold(words, 14.0, ink)])
        };
        ui.spawn((
            card(row(14.0), UiRect::axes(px(14), px(8))),
            children![
                (number, children![bold(it.health.to_string(), 30.0, TEXT)]),
                (
                    column(5.0),
                    children![
                        bar(share, 14.0, colour),
                        bar(it.armour / 100.0, 6.0, ARMOUR)
                    ]
                ),
                (
                    column(4.0),
                    children![
                        key("Q", ability, ink),
                        key(
                            "G",
                            format!("Grenades {}", it.grenades),
                            if it.grenades > 0.0 { TEXT } else { MUTED }
                        ),
                    ]
                ),
            ],
        ));
    }
}

fn bar(share: f32, height: f32, colour: Color) -> impl Bundle {
    let sized = |width| Node {
        width,
        height: px(height),
        border_radius: BorderRadius::all(px(4)),
        ..default()
    };
    (
        sized(px(200)),
        BackgroundColor(RAISED),
        children![(sized(percent(100.0 * share)), BackgroundColor(colour))],
    )
}

#[derive(Component)]
pub struct Guns;

#[derive(Clone, PartialEq)]
pub struct Gun {
    name: String,
    is_in_hand: bool,
    loaded: f32,
    spare: f32,
}

impl WidgetController for Guns {
    type Value = Vec<Gun>;

    fn read(&self, model: &Model) -> Option<Vec<Gun>> {
        model.body()?;
        let guns = WatchWeapons.read(model)?.into_iter().filter_map(|it| {
            Some(Gun {
                name: model.content().name(it.item).to_owned(),
                is_in_hand: it.equipped,
                loaded: it.ammo?.magazine,
                spare: it.ammo?.reserve?,
            })
        });
        Some(guns.collect())
    }
}

impl Panel for Guns {
    fn build(guns: &Vec<Gun>, ui: &mut Ui) {
        let sheet = Node {
            width: px(230),
            ..column(3.0)
        };
        ui.spawn(card(sheet, UiRect::axes(px(12), px(9))))
            .with_children(|ui| {
                for (gun, key) in guns.iter().zip(1..) {
                    let (size, ink) = if gun.is_in_hand {
                        (26.0, TEXT)
                    } else {
                        (13.0, MUTED)
                    };
                    ui.spawn(row(8.0)).with_children(|ui| {
                        ui.spawn(keycap(&format!("{key}")));
                        ui.spawn((
                            stretch(),
                            children![bold(
                                &gun.name,
                                13.0,
                                if gun.is_in_hand { ACCENT } else { MUTED }
                            )],
                        ));
                        ui.spawn(bold(
                            gun.loaded.to_string(),
                            size,
                            if gun.loaded > 0.0 { ink } else { DANGER },
                        ));
                        let spare = Node {
                            width: px(36),
                            ..default()
                        };
                        ui.spawn((
                            spare,
                            children![text(format!("/ {}", gun.spare), 13.0, MUTED)],
                        ));
                    });
                }
            });
    }
}

/// Through whose eyes the player looks, while they have no pawn.
#[derive(Component)]
pub struct Watching;

impl WidgetController for Watching {
    /// Their name, and whether it is the kill cam.
    type Value = (String, bool);

    fn read(&self, model: &Model) -> Option<(String, bool)> {
        let world = Some(model.world()).filter(|_| model.body().is_none())?;
        let killer = world.resource::<KillCam>().killer();
        let watched = match killer {
            Some(killer) => ActorRef::find(world, killer)?,
            None => ActorRef::of(world, the::<FirstPersonView>(world)?.pawn()?)?,
        };
        Some((
            world
                .get::<PlayerState>(watched.entity())?
                .name()
                .to_owned(),
            killer.is_some(),
        ))
    }
}

impl Panel for Watching {
    fn build((name, is_kill_cam): &(String, bool), ui: &mut Ui) {
        let (title, colour, action) = match is_kill_cam {
            true => ("Killed by", DANGER, "Skip"),
            false => ("Watching", TEXT, "Next"),
        };
        ui.spawn((
            card(row(12.0), UiRect::axes(px(18), px(10))),
            children![
                heading(title),
                bold(name, 22.0, colour),
                keycap("Space"),
                text(action, 13.0, MUTED)
            ],
        ));
    }
}
