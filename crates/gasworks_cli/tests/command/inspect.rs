//! `gasworks inspect`, and Unreal's files under the other commands.

use gasworks::package::{Asset, Package};
use gasworks::save::Encoding;
use gasworks::{Content, NewActor, World};
use serde_json::{Value, json};

use crate::{folder, gasworks};

const TAGS: &str = r#"[/Script/GameplayTags.GameplayTagsSettings]
+GameplayTagList=(Tag="State.Burning",DevComment="")
+GameplayTagRedirects=(OldTagName="OnFire",NewTagName="State.Burning")"#;

fn inspect(name: &str, contents: impl AsRef<[u8]>) -> Value {
    gasworks(
        &folder(&[(name, contents)]),
        &format!("inspect {name} --json"),
    )
    .exits(0)
    .json()
}

#[test]
fn tags_come_with_their_parents_and_redirects() {
    let found = inspect("Tags.ini", TAGS);
    assert_eq!(found["tags"], json!(["State", "State.Burning"]));
    assert_eq!(
        found["redirects"],
        json!([{ "old": "OnFire", "new": "State.Burning" }])
    );
}

#[test]
fn numbers_keep_the_digits_that_they_were_written_with() {
    let found = inspect("T.csv", "---,1,14.500000\nBleed,0.05,7.9");
    assert_eq!(
        found["curves"],
        json!({ "Bleed": [[1.0, 0.05], [14.5, 7.9]] })
    );
    let found = inspect("T.csv", "---,BaseValue,MinValue\nSet.Crit,0.1,0");
    assert_eq!(
        found["attributes"],
        json!({ "Set.Crit": { "base": 0.1, "min": 0.0, "max": null } })
    );
}

#[test]
fn settings_have_the_same_keys_in_a_file_and_in_a_package() {
    let engine = "[/Script/EngineSettings.GameMapsSettings]\nGameDefaultMap=/Game/Menu.Menu";
    let mut package = Package::default();
    package.insert_source("DefaultEngine.ini", engine);
    let mut settings = inspect("DefaultEngine.ini", engine)["settings"].take();
    assert_eq!(settings["default_map"], "/Game/Menu.Menu");
    settings["default_map"] = json!("Menu");
    assert_eq!(
        inspect("a.gwpack", package.to_bytes().unwrap())["settings"],
        settings
    );
}

#[test]
fn a_package_lists_its_files_and_objects() {
    let mut package = Package::default();
    package.insert_source("Tags.ini", TAGS);
    let sword = Asset::new("Mesh", [1]).with_sub_object("Blade", Asset::new("Part", [1, 2]));
    package.insert_asset("Sword", sword.unwrap()).unwrap();
    gasworks(
        &folder(&[("a.bin", package.to_bytes().unwrap())]),
        "inspect a.bin",
    )
    .exits(0)
    .prints("  Tags.ini  ")
    .prints("  Sword:Blade  Part, 2 bytes")
    .prints("  OnFire -> State.Burning");
}

#[test]
fn a_save_shows_its_actors_in_either_encoding() {
    let mut world = World::new(Content::from_toml("attributes.Crit = 0.1").unwrap(), 0);
    world.spawn(NewActor::default()).unwrap();
    for (name, encoding) in [("slot1", Encoding::Binary), ("slot1.json", Encoding::Json)] {
        let bytes = world.save().to_bytes(encoding).unwrap();
        assert_eq!(
            inspect(name, &bytes)["actors"][0]["attributes"],
            json!({ "Crit": 0.1 })
        );
        let root = folder(&[(name, &bytes[..]), ("cut.sav", &bytes[..bytes.len() / 2])]);
        gasworks(&root, &format!("inspect {name}"))
            .exits(0)
            .prints("Crit");
        gasworks(&root, "inspect cut.sav")
            .exits(2)
            .complains("save");
    }
}

#[test]
fn what_cannot_be_read_exits_with_its_cause() {
    let package = Package::default().to_bytes().unwrap();
    let files: [(&str, &[u8]); 3] = [
        ("cut.gwpack", &package[..30]),
        ("T.csv", b"---,1\nA,\"1,500\""),
        ("T.uasset", b"\xc1\x83\x2a\x9e"),
    ];
    let root = folder(&files);
    gasworks(&root, "inspect cut.gwpack")
        .exits(2)
        .complains("truncated");
    gasworks(&root, "check cut.gwpack")
        .exits(2)
        .complains("truncated");
    gasworks(&root, "inspect T.uasset")
        .exits(2)
        .complains("exports a table's `.uasset` as CSV");
    gasworks(&root, "inspect .")
        .exits(2)
        .complains("this is a folder");
    let report = gasworks(&root, "inspect T.csv --json").exits(2).json();
    assert_eq!(report["problems"][0]["line"], 2);
}

#[test]
fn a_scenario_runs_on_unreals_files() {
    let scenario = r#"
        attributes.Health = "Growth(level)"
        effects.Burn = { duration = 1, grants_tags = ["OnFire"] }
        [scenario]
        actors = ["hero"]
        timeline = [{ at = 0, expect = "hero.Health", is = 100.5 }]
    "#;
    let root = folder(&[
        ("a.toml", scenario),
        ("Tags.ini", TAGS),
        ("T.csv", "---;1\nGrowth;100,5"),
    ]);
    gasworks(&root, "simulate .").exits(0);
}
