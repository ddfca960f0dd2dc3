//! Widgets whose children are made anew whenever their controller reads something else.

use bevy::prelude::*;
use bevy_gasworks::widget::{ReadingChanged, WidgetAppExt, WidgetController};

pub type Ui<'a> = ChildSpawnerCommands<'a>;

pub trait Panel: WidgetController {
    /// While the controller reads nothing, the panel is empty.
    fn build(value: &Self::Value, ui: &mut Ui);
}

pub fn plugin<P: Panel>(app: &mut App) {
    app.add_widget_controller::<P>().add_observer(rebuild::<P>);
}

fn rebuild<P: Panel>(changed: On<ReadingChanged<P>>, mut commands: Commands) {
    let mut panel = commands.entity(changed.entity);
    panel.despawn_children();
    if let Some(value) = &changed.value {
        panel.with_children(|ui| P::build(value, ui));
    }
}

/// The component that one entity at most has.
pub fn the<C: Component>(world: &World) -> Option<&C> {
    world.try_query::<&C>()?.iter(world).next()
}
