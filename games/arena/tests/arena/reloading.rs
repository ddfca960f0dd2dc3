//! Content that is edited while it is played.

use std::fs;
use std::path::Path;

use arena::game::{Layout, Monster, Rules};
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::replace_content;
use gasworks_shell::Sample;
use gasworks_shell::matches::Setup;
use tempfile::TempDir;

use crate::content::edited_files;
use crate::process::Arena;
use crate::solo::{Solo, rules};
use bevy_gasworks::Navigation;
use bevy_gasworks::gasworks::level::{Agent, Leaps};

/// The yard, in a game that takes up edits. The tests make them in memory.
fn yard(unused: &TempDir) -> Solo {
    let rules = rules().following(Some(unused.path()));
    Solo::with(rules, 1, "DM-Yard?game=Endless")
}

fn edit(solo: &mut Solo, old: &str, new: &str) {
    let content = edited_files(old, new).build().unwrap();
    replace_content(solo.app.world_mut(), content);
}

fn folder() -> TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

#[test]
fn bots_and_the_picture_learn_of_a_wall_that_has_gone() {
    let folder = folder();
    let mut solo = yard(&folder);
    let survey = |solo: &Solo| {
        let (layout, navigation): (&Layout, &Navigation) =
            (solo.app.world().resource(), solo.app.world().resource());
        let agent = Agent {
            radius: 0.5,
            height: 1.0,
            step: 0.0,
            slope: 45.0,
        };
        let mesh = navigation.0.as_ref().unwrap().afloat(agent).unwrap();
        let [from, to] = [-3.0, 3.0].map(|x| Vec3::new(x, -0.5, 0.0).to_vector());
        let is_open = mesh
            .find_path(from, to, Leaps::default())
            .unwrap()
            .iter()
            .all(|it| it.position.z.abs() < 0.5);
        (layout.walls.len(), is_open)
    };
    assert_eq!(survey(&solo), (9, false));
    let chimney = "{ from = [-1.5, -2, -1.5], to = [1.5, 2, 1.5] },";
    edit(&mut solo, chimney, "");
    assert_eq!(survey(&solo), (8, true));
}

#[test]
fn monsters_come_back_as_what_they_were_when_an_edit_renumbers_them() {
    let folder = folder();
    let mut solo = yard(&folder);
    let monsters = solo.all::<Monster>();
    solo.set(monsters[0], "Health", 0.0);
    solo.wait(0.2);
    let first = "[archetypes.Adder]\n[archetypes.Ghoul]";
    edit(&mut solo, "[archetypes.Ghoul]", first);
    solo.set(monsters[1], "Health", 0.0);
    solo.wait(0.2);
    assert_eq!(solo.count::<Monster>(), 1);

    solo.wait_until(7.0, |solo| solo.count::<Monster>() == 3);
    for monster in solo.all::<Monster>() {
        let actor = solo.actor(monster);
        let expected = (Some(solo.id("Ghoul")), Some(Team(255)));
        assert_eq!((actor.archetype(), actor.team()), expected);
    }
}

#[test]
fn a_match_keeps_the_options_of_its_url_through_an_edit() {
    let folder = folder();
    let rules = rules().following(Some(folder.path()));
    let mut solo = Solo::with(rules, 1, "DM-Yard?time_limit=0?bots=2?skill=easy");
    let next_map = solo.game(|game| game.settings().next_map.clone());
    assert!(next_map.as_ref().is_some_and(|url| url.contains("easy")));

    edit(&mut solo, "score_limit = 25", "score_limit = 30");
    solo.wait(0.2);
    let settings = solo.game(|game| game.settings().clone());
    assert_eq!(
        (settings.time_limit, settings.score_limit, settings.next_map),
        (None, Some(30), next_map)
    );
    assert_eq!(solo.shared::<Setup>().unwrap().score_limit, Some(30));
}

#[test]
fn an_edit_that_the_arena_cannot_play_is_turned_down() {
    let folder = folder();
    let mut solo = yard(&folder);
    edit(&mut solo, "bots = 6", "bots = 60");
    let world = solo.app.world();
    assert_eq!(world.resource::<Rules>().offer.setup().bots, 6);
    let playing = world.resource::<GameContent>().hash();
    assert_eq!(playing, rules().content.hash());
}

#[test]
fn a_server_and_its_bot_take_up_a_saved_file_at_the_next_travel() {
    let (folder, built_in) = (folder(), Path::new(env!("CARGO_MANIFEST_DIR")));
    for part in ["content", "content/maps", "content/dungeon"] {
        let entries = fs::read_dir(built_in.join(part)).unwrap();
        for file in entries
            .map(|it| it.unwrap().path())
            .filter(|it| it.is_file())
        {
            fs::copy(&file, folder.path().join(file.file_name().unwrap())).unwrap();
        }
    }
    let name = folder.path().file_name().unwrap().display();
    let flags = format!("--content {name} --seconds 180");
    let mut server = Arena::start(&format!("serve --bind 127.0.0.1:0 --console {flags}"));
    let address = server.wait_for("Listening on ");
    let mut bot = Arena::start(&format!("bot {address} {flags}"));
    bot.wait_for("Joined as");

    fs::write(folder.path().join("more.toml"), "attributes.Luck = 1").unwrap();
    // The server does not say when it has read the file, so it travels until it has.
    while !server.has_said("Playing the edited content") {
        server.order("travel DM-Yard?game=Endless");
        server.wait_for("Arrived at DM-Yard");
    }
    bot.wait_for("Playing the edited content");
}
