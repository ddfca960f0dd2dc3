//! The local player's health, mana, abilities and effects.

use bevy::prelude::*;
use bevy_gasworks::ui::{AbilitySlot, Bar};
use bevy_gasworks::widget::{Model, WatchAbility, WatchEffects, WatchRatio, WidgetController};
use gasworks_shell::window::panel::{self, Panel, Ui};

use crate::window::icons::Icons;
use crate::window::theme::*;
use crate::window::{Ids, controls};

const BUFF_SIDE: f32 = 36.0;

pub fn plugin(app: &mut App) {
    app.add_plugins(panel::plugin::<Buffs>);
}

pub fn spawn(ids: &Ids, icons: &Icons, ui: &mut Ui) {
    ui.spawn((row(6.0), Buffs));
    let frame = card(row(8.0), UiRect::all(px(10)));
    ui.spawn(frame).with_children(|ui| {
        ui.spawn(bars(ids));
        for slot in controls::slots(ids) {
            let icon = icons.get(slot.name).unwrap_or_default();
            ui.spawn((
                AbilitySlot::default().icon(icon).key(slot.key),
                WatchAbility::OnInput(slot.input),
                Outline::new(px(1), px(0), LINE),
            ));
        }
    });
}

pub fn bars(ids: &Ids) -> impl Bundle {
    let health = (
        bar(HEALTH, 29.0),
        WatchRatio::new(ids.health, ids.max_health),
    );
    let mana = (bar(MANA, 21.0), WatchRatio::new(ids.mana, ids.max_mana));
    (
        Node {
            margin: UiRect::right(px(4)),
            ..column(6.0)
        },
        children![health, mana],
    )
}

fn bar(colour: Color, height: f32) -> impl Bundle {
    let node = Node {
        width: px(230),
        height: px(height),
        border_radius: BorderRadius::all(px(6)),
        ..default()
    };
    let bar = Bar::new(colour.mix(&INK, 0.12)).with_numbers();
    (bar, node, BackgroundColor(RAISED))
}

/// The effects that have an icon.
#[derive(Component)]
pub struct Buffs;

#[derive(Clone, PartialEq)]
pub struct Buff {
    icon: Handle<Image>,
    stacks: u16,
    /// In whole pixels, so that the icons are not made anew in every frame.
    time_left: f32,
}

impl WidgetController for Buffs {
    type Value = Vec<Buff>;

    fn read(&self, model: &Model) -> Option<Vec<Buff>> {
        let icons = model.world().resource::<Icons>();
        let buffs = WatchEffects.read(model)?.into_iter().filter_map(|effect| {
            Some(Buff {
                icon: icons.get(model.content().name(effect.effect))?,
                stacks: effect.stacks,
                time_left: (effect.fraction_left() * BUFF_SIDE).ceil(),
            })
        });
        Some(buffs.collect())
    }
}

impl Panel for Buffs {
    fn build(buffs: &Vec<Buff>, ui: &mut Ui) {
        let sized = |width: f32, height: f32, rounding: f32| Node {
            width: px(width),
            height: px(height),
            border_radius: BorderRadius::all(px(rounding)),
            ..default()
        };
        let corner = Node {
            position_type: PositionType::Absolute,
            right: px(3),
            bottom: px(5),
            ..default()
        };
        for buff in buffs {
            let stacks = Some(buff.stacks)
                .filter(|&it| it > 1)
                .map(|it| it.to_string());
            let icon = (
                sized(BUFF_SIDE, BUFF_SIDE, 7.0),
                ImageNode::new(buff.icon.clone()),
            );
            ui.spawn((
                column(3.0),
                children![
                    (icon, Outline::new(px(1), px(0), WALL)),
                    (sized(buff.time_left, 3.0, 1.5), BackgroundColor(TEXT)),
                    (
                        corner.clone(),
                        bold(stacks.unwrap_or_default(), 14.0, TEXT),
                        shadow()
                    ),
                ],
            ));
        }
    }
}
