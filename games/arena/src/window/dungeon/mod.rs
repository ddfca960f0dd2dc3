//! The dungeon's screens. They read the game through widget controllers, and change it by requests.

mod bag;
mod grip;
mod hud;
mod mouse;
mod spells;
mod tooltip;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks_shell::window::panel::{self, Ui};

use super::Ids;
use super::theme::*;
use crate::game::dungeon::in_dungeon;

/// The keys of the hotbar's buttons.
const SPELL_KEYS: [(KeyCode, &str); 4] = [
    (KeyCode::Digit1, "1"),
    (KeyCode::Digit2, "2"),
    (KeyCode::Digit3, "3"),
    (KeyCode::Digit4, "4"),
];

pub fn plugin(app: &mut App) {
    app.init_resource::<OpenScreens>()
        .add_plugins((grip::plugin, hud::plugin, mouse::plugin, tooltip::plugin))
        .add_plugins((
            panel::plugin::<bag::Bag>,
            panel::plugin::<spells::SpellMenu>,
        ))
        .add_systems(Startup, bind)
        .add_systems(Update, toggle_screens.run_if(in_dungeon));
}

#[derive(Resource, Default)]
struct OpenScreens {
    bag: bool,
    spells: bool,
}

impl Ids {
    fn spells(&self) -> [InputId; 4] {
        [self.spell_1, self.spell_2, self.spell_3, self.spell_4]
    }
}

pub fn furnish(ids: &Ids, ui: &mut Ui) {
    hud::spawn(ids, ui);
    ui.spawn((
        pinned(AlignItems::Start, JustifyContent::Start),
        spells::SpellMenu,
    ));
    ui.spawn((pinned(AlignItems::End, JustifyContent::Start), bag::Bag));
    tooltip::spawn(ui);
}

fn bind(mut bindings: ResMut<InputBindings>, ids: Res<Ids>) {
    bindings.bind(ids.drink, KeyCode::KeyQ);
    for (input, (key, _)) in ids.spells().into_iter().zip(SPELL_KEYS) {
        bindings.bind(input, key);
    }
}

fn toggle_screens(keys: Res<ButtonInput<KeyCode>>, mut open: ResMut<OpenScreens>) {
    open.bag ^= keys.just_pressed(KeyCode::KeyI);
    open.spells ^= keys.just_pressed(KeyCode::KeyK);
}

fn square(side: f32) -> Node {
    Node {
        width: px(side),
        height: px(side),
        flex_shrink: 0.0,
        border_radius: BorderRadius::all(px(6)),
        ..default()
    }
}

/// A count, in the corner of an icon.
fn badge(count: impl ToString) -> impl Bundle {
    let corner = Node {
        position_type: PositionType::Absolute,
        right: px(3),
        bottom: px(0),
        ..default()
    };
    (corner, bold(count.to_string(), 13.0, TEXT), shadow())
}
