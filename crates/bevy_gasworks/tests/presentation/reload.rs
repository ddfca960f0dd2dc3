//! A reload renumbers the content, and what is shown and bound keeps to its names.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::replace_content;
use bevy_gasworks::widget::*;

use crate::cues::{visual, visuals};
use crate::game::*;

const FIRST_BY_NAME: &str = r#"
tags."GameplayCue.Aaa" = ""
attributes.Aaa = 7
abilities.Aaa = { input = "Aaa", steps = ["wait_forever"] }
"#;

#[test]
fn widgets_keys_and_cues_follow_their_names() {
    let (mut app, hero) = solo();
    app.add_cue_handler("GameplayCue.Shield", visual(9));
    (app.world_mut().resource_mut::<InputBindings>()).bind(id("Fire"), KeyCode::KeyQ);
    let mana = app.watch(WatchAttribute(id("Mana")));
    let ice = app.watch(WatchAbility::Named(id("Ice")));
    app.apply("Shield", hero);
    app.frames(2);

    let without_ice = include_str!("game.toml").replace("Ice", "Frost");
    let edited = Content::builder()
        .toml("game.toml", &without_ice)
        .toml("new.toml", FIRST_BY_NAME);
    let edited = edited.build().unwrap();
    replace_content(app.world_mut(), edited.clone());
    app.tap_key(KeyCode::KeyQ);
    app.frames(2);
    assert_eq!(mana.all(), [Some(100.0), Some(90.0)]);
    assert_eq!(ice.last(), None);
    assert_eq!(visuals(&mut app).len(), 1);

    app.change(hero, |mut it| {
        it.remove_effect(edited.find("Shield").unwrap())
    });
    app.frames(1);
    assert_eq!(visuals(&mut app), []);
}
