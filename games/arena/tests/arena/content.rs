//! Mistakes in the arena's own tables are named.

use std::fs;
use std::path::Path;

use arena::game::{Rules, RulesError};
use bevy_gasworks::gasworks::ContentBuilder;
use bevy_gasworks::prelude::*;
use gasworks_shell::Sample;

/// The arena's content, with one piece of text replaced.
pub fn edited_files(old: &str, new: &str) -> ContentBuilder {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("content");
    let entries = [folder.join("maps"), folder.join("dungeon"), folder]
        .map(|folder| fs::read_dir(folder).unwrap());
    let paths = entries
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).fold(
        Content::builder().natives(bevy_gasworks::gasworks_physics::natives()),
        |files, path| {
            let text = fs::read_to_string(&path).unwrap().replace(old, new);
            files.toml(path.file_name().unwrap().to_string_lossy(), text)
        },
    )
}

fn edited(old: &str, new: &str) -> Result<Rules, RulesError> {
    Rules::new(edited_files(old, new).build()?)
}

#[test]
fn every_file_is_built_in_and_none_warns() {
    let (built_in, on_disk) = (
        Rules::load(None).unwrap().content,
        edited("", "").unwrap().content,
    );
    assert_eq!(built_in.hash(), on_disk.hash());
    assert!(built_in.warnings().is_empty(), "{:?}", built_in.warnings());
}

#[test]
fn a_mistake_in_a_game_table_is_named() {
    for (old, new, expected) in [
        ("respawn_after = 6", "respawn_after = -2", "minds.toml"),
        ("sight = 10", "sight = nan", "a number from 0"),
        ("sight = 10", "site = 10", "site"),
        (
            "at = [-13, -13]",
            "at = [99, 0]",
            "[99, 0, 0], which is in a wall or off the floor",
        ),
        ("[modes.Endless]", "[modes.Other]", "`[modes.Endless]`"),
        ("[\"DM-Foundry\",", "[\"DM-Fondry\",", "DM-Fondry"),
        ("bots = 6", "bots = 60", "`bots` is wrong"),
        (
            "[\"DM-Foundry\",",
            "[\"DM-Foundry\", \"Lobby\",",
            "cannot offer `Lobby`",
        ),
        ("{ archetype = \"Ghoul\"", "{ archetype = \"Goul\"", "Goul"),
        (
            "ability = \"Stun\"",
            "ability = \"Die\"",
            "`Die`, since it has no `input`",
        ),
    ] {
        let error = edited(old, new).err().expect(new).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_maps_own_mode_beats_the_one_that_its_name_suggests() {
    let rules = edited("[maps.CP-Pumphouse]", "[maps.CP-Pumphouse]\nmode = \"DM\"").unwrap();
    assert_eq!(rules.offer.setup_for("CP-Pumphouse").mode, "Deathmatch");
}
