//! `gasworks new`, and the tutorial that builds the same game. The `starter` package compiles it.

use std::fs::read_to_string;
use std::path::Path;

use crate::{folder, gasworks};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn manifest(game: &Path) -> toml::Table {
    let text = read_to_string(game.join("Cargo.toml")).unwrap();
    text.parse().unwrap()
}

#[test]
fn a_new_game_names_its_source_and_has_sound_content() {
    let home = folder(&[("keep.txt", "")]);
    gasworks(&home, r#"new games/my-duel --git file:///a"b\c"#).exits(0);
    let game = home.path().join("games/my-duel");

    let written = manifest(&game);
    assert_eq!(written["package"]["name"].as_str(), Some("my-duel"));
    let source = &written["dependencies"]["bevy_gasworks"]["git"];
    assert_eq!(source.as_str(), Some(r#"file:///a"b\c"#));
    let compiled = manifest(&Path::new(CHECKOUT).join("games/starter"));
    assert_eq!(written["features"], compiled["features"]);
    assert_eq!(gasworks(&game, "check content").exits(0).err, "");
}

#[test]
fn the_shooter_template_has_sound_content_and_the_features_that_are_compiled_here() {
    let home = folder(&[("keep.txt", "")]);
    gasworks(&home, "new frag --template shooter --git file:///a").exits(0);
    let game = home.path().join("frag");
    let compiled = manifest(&Path::new(CHECKOUT).join("games/starter_shooter"));
    assert_eq!(manifest(&game)["features"], compiled["features"]);
    assert_eq!(gasworks(&game, "check content").exits(0).err, "");
    assert!(
        read_to_string(game.join("src/window.rs"))
            .unwrap()
            .contains("FirstPersonView")
    );

    let refused = gasworks(&home, "new other --template racer --git file:///a");
    assert!(refused.exits(2).err.contains("top-down, shooter"));
}

#[test]
fn a_relative_path_to_the_checkout_or_the_crate_is_made_whole() {
    for checkout in [".", "crates/bevy_gasworks"] {
        let home = folder(&[("keep.txt", "")]);
        let game = home.path().join("duel");
        gasworks(
            CHECKOUT,
            &format!("new {} --path {checkout}", game.display()),
        )
        .exits(0);
        let written = manifest(&game);
        let library = written["dependencies"]["bevy_gasworks"]["path"].as_str();
        let library = manifest(&game.join(library.unwrap()));
        assert_eq!(library["package"]["name"].as_str(), Some("bevy_gasworks"));
    }
}

#[test]
fn a_refusal_names_its_cause_and_writes_nothing() {
    let home = folder(&[("old/Cargo.toml", "mine")]);
    for (arguments, cause) in [
        ("old --git file:///x", "not empty"),
        (
            "old/Cargo.toml/duel --git file:///x",
            "`old/Cargo.toml` is there already, and is no folder",
        ),
        ("3d --git file:///x", "starts with a letter"),
        ("bevy --git file:///x", "named `bevy`"),
        ("duel --git /x", "is no URL"),
        ("duel --path old", "not a checkout"),
        ("duel", "--git <URL>|--path <DIR>"),
    ] {
        gasworks(&home, &format!("new {arguments}"))
            .exits(2)
            .complains(cause);
    }
    assert_eq!(home.path().read_dir().unwrap().count(), 1);
    let kept = read_to_string(home.path().join("old/Cargo.toml"));
    assert_eq!(kept.unwrap(), "mine");
}

/// A block that opens with a file's name is that file's next part.
#[test]
fn the_tutorial_writes_the_starters_files() {
    let tutorial = read_to_string(Path::new(CHECKOUT).join("docs/tutorial.md")).unwrap();
    let starter = Path::new(env!("CARGO_MANIFEST_DIR")).join("starter");
    for file in [
        "content/game.toml",
        "src/game.rs",
        "src/main.rs",
        "src/tests.rs",
        "src/window.rs",
    ] {
        let parts: Vec<_> = tutorial
            .split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|block| block.split_once(&format!(" {file}\n")))
            .map(|(_, code)| code)
            .collect();
        let expected = read_to_string(starter.join(file)).unwrap();
        assert_eq!(parts.join("\n"), expected, "{file}");
    }
    let manifest = read_to_string(starter.join("Cargo.toml.template")).unwrap();
    let source = r#"path = "../gasworks/crates/bevy_gasworks""#;
    assert!(
        tutorial.contains(
            &manifest
                .replace("{name}", "duel")
                .replace("{source}", source)
        )
    );
}
