//! Mistakes in the arena's own tables are named.

use std::fs;
use std::path::Path;

use arena::game::{Rules, RulesError};
use bevy_gasworks::gasworks::ContentBuilder;
use bevy_gasworks::prelude::*;

/// The arena's content, with one piece of text replaced.
pub fn edited_files(old: &str, new: &str) -> ContentBuilder {
    let mut files = Content::builder();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("content"))
        .unwrap()
        .map(Result::unwrap)
    {
        files = files.toml(
            file.file_name().to_string_lossy(),
            fs::read_to_string(file.path()).unwrap().replace(old, new),
        );
    }
    files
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
        ("respawn_after = 2", "respawn_after = -2", "fighters.toml"),
        ("sight = 10", "sight = nan", "a number from 0"),
        ("sight = 10", "site = 10", "site"),
        ("[[-13, -13],", "[[0, 0],", "[0, 0], which is in a wall"),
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
