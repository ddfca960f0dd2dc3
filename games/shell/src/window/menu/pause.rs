//! The menu that Escape opens in a game.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Model, WidgetController};

use super::Action;
use super::buttons::Style::{Plain, Primary};
use super::buttons::{Focus, button, solid};
use crate::window::panel::{Panel, Ui};
use crate::window::theme::*;

/// Whether it is open.
#[derive(Resource, Default)]
pub struct Pause(pub bool);

/// Time stops only for somebody who plays alone.
pub fn toggle(world: &mut World) {
    let open = !world.resource::<Pause>().0;
    world.insert_resource(Pause(open));
    world.insert_resource(Focus::default());
    if *world.resource::<Role>() == Role::Standalone {
        world.write_message(PlayerRequest::Pause(open));
    }
}

#[derive(Component)]
pub struct PauseMenu;

impl WidgetController for PauseMenu {
    type Value = ();

    fn read(&self, model: &Model) -> Option<()> {
        model.world().resource::<Pause>().0.then_some(())
    }
}

impl Panel for PauseMenu {
    fn build((): &(), ui: &mut Ui) {
        let sheet = Node {
            width: px(320),
            ..column(9.0)
        };
        ui.spawn((
            card(sheet, UiRect::all(px(18))),
            solid(),
            children![
                button(Action::Back, Primary, "Resume", "Esc"),
                button(Action::Leave, Plain, "Leave the game", ""),
                button(Action::Quit, Plain, "Quit", ""),
            ],
        ));
    }
}
