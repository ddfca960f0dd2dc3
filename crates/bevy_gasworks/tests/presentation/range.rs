//! A first-person game to try cameras, weapons, animation and sound on.

use std::time::Duration;

use bevy::input::InputPlugin;
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_gasworks::gasworks::ContentId;
use bevy_gasworks::prelude::*;

pub fn add_range(app: &mut App, tick_rate: u32) {
    let content = Content::from_toml(include_str!("range.toml")).unwrap();
    app.add_plugins((
        InputPlugin,
        AbilityPlugin::new(content).tick_rate(tick_rate),
        PresentationPlugin,
    ));
}

/// Played alone, at 200 frames and 20 ticks a second. The player stands at the origin, and faces +X.
pub fn range() -> App {
    let mut app = App::new();
    add_range(app.add_plugins(TimePlugin), 20);
    app.add_plugins(GameModePlugin::default().open("Range"))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(5)));
    while ActorRef::local(app.world()).is_none_or(|it| it.avatar().is_none()) {
        app.update();
    }
    (0..100).for_each(|_| app.update());
    app
}

pub fn find<Id: ContentId>(app: &App, name: &str) -> Id {
    app.world().resource::<GameContent>().find(name).unwrap()
}

pub fn controls(app: &mut App) -> &mut Controls {
    &mut app.world_mut().resource_mut::<LocalInput>().into_inner().0
}

pub fn press(app: &mut App, input: &str) {
    let input = find(app, input);
    controls(app).release(input);
    controls(app).press(input);
}
