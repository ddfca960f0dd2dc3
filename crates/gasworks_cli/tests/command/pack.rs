//! `gasworks pack`, and packages in place of folders.

use std::fs;

use gasworks::Content;
use gasworks::package::Package;

use crate::{POTION, folder, gasworks};

const GAME: [(&str, &str); 3] = [
    ("content/hero.toml", "attributes.Health = 'Growth(level)'"),
    ("content/Stats.csv", "---,1,5\nGrowth,100,180"),
    ("spark.png", "pixels"),
];

#[test]
fn a_package_has_its_folders_hash_and_the_named_assets() {
    let root = folder(&GAME);
    let packed = gasworks(&root, "pack content/ --asset Spark=spark.png --json");
    let hash = Content::builder()
        .path(root.path().join("content"))
        .build()
        .unwrap()
        .hash()
        .to_string();
    assert_eq!(packed.exits(0).json()["content_hash"], hash);
    let inspected = gasworks(&root, "inspect content.gwpack --json");
    assert_eq!(inspected.exits(0).json()["content_hash"], hash);
    let package = Package::read(root.path().join("content.gwpack")).unwrap();
    let spark = package.asset("Spark").unwrap();
    assert_eq!((spark.kind(), spark.bytes()), ("png", &b"pixels"[..]));
}

#[test]
fn packing_again_gives_the_same_bytes() {
    let root = folder(&GAME);
    let pack = || {
        gasworks(&root, "pack content -o content/game.gwpack")
            .exits(0)
            .prints("2 files, 0 assets");
        fs::read(root.path().join("content/game.gwpack")).unwrap()
    };
    assert_eq!(pack(), pack());
}

#[test]
fn the_other_commands_take_a_package() {
    let root = folder(&[("content/potion.toml", POTION), GAME[1]]);
    gasworks(&root, "pack content --output game.gwpack").exits(0);
    gasworks(&root, "check game.gwpack")
        .exits(0)
        .prints("2 files checked");
    gasworks(&root, "simulate game.gwpack")
        .exits(2)
        .complains("there is no `[scenario]`");
    let scenario = &POTION[POTION.find("[scenario]").unwrap()..];
    fs::write(root.path().join("test.toml"), scenario).unwrap();
    gasworks(&root, "simulate game.gwpack test.toml").exits(0);
}

#[test]
fn a_scenarios_file_is_not_packed() {
    let root = folder(&[
        GAME[0],
        GAME[1],
        ("content/test.toml", "scenario.actors = 'hero'"),
    ]);
    gasworks(&root, "pack content").exits(0).prints("2 files");
}

#[test]
fn broken_content_leaves_the_old_package() {
    let root = folder(&GAME);
    gasworks(&root, "pack content").exits(0);
    let old = fs::read(root.path().join("content.gwpack")).unwrap();
    fs::write(root.path().join("content/Stats.csv"), "---,1\nGrowth,lots").unwrap();
    gasworks(&root, "pack content")
        .exits(2)
        .complains("`lots` is not a number")
        .complains("^^^^");
    assert_eq!(fs::read(root.path().join("content.gwpack")).unwrap(), old);
}

#[test]
fn nothing_but_a_package_is_written_over() {
    let root = folder(&GAME);
    gasworks(&root, "pack content -o content/hero.toml")
        .exits(2)
        .complains("is no package");
    assert_eq!(
        fs::read_to_string(root.path().join(GAME[0].0)).unwrap(),
        GAME[0].1
    );
    gasworks(&root, "pack content -o gone/a.gwpack")
        .exits(2)
        .complains("cannot write the package");
}

#[test]
fn folders_that_differ_after_a_dot_get_a_package_each() {
    let folder = folder(&[("game.v1/a.toml", "attributes.Health = 1")]);
    gasworks(&folder, "pack game.v1/").exits(0);
    assert!(folder.path().join("game.v1.gwpack").is_file());
}
