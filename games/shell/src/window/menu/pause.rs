//! The menu that Escape opens in a game.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Model, WidgetController};

use super::buttons::Style::{Plain, Primary};
use super::buttons::{Focus, button, solid};
use super::{Action, IN_BROWSER};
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
        let sheet = (card(sheet, UiRect::all(px(18))), solid());
        ui.spawn(sheet).with_children(|ui| {
            ui.spawn(button(Action::Back, Primary, "Resume", "Esc"));
            ui.spawn(button(Action::Leave, Plain, "Leave the game", ""));
            if !IN_BROWSER {
                ui.spawn(button(Action::Quit, Plain, "Quit", ""));
            }
        });
    }
}
