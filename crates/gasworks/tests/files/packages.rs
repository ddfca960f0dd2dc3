//! Packages: what they keep, and how damage shows.

use std::fs;

use gasworks::package::{Asset, Package, PackageError};
use gasworks::{Content, Tag};

use crate::{starting, utf16};

/// It must open for good, so it is never written again.
const VERSION_1: &[u8] = include_bytes!("version_1.gwpack");

/// Long enough that its length takes two bytes.
const TAGS: &str = r#"[/Script/GameplayTags.GameplayTagsSettings]
+GameplayTagList=(Tag="State.Burning",DevComment="")
+GameplayTagRedirects=(OldTagName="OnFire",NewTagName="State.Burning")"#;

/// Each kind of file, and assets with no sub-objects, with several and with nested ones.
fn sample() -> Package {
    let mut package = Package::default();
    package.insert_source("hero.toml", "attributes.Health = 'Growth(level)'\n");
    package.insert_source("tables/Stats.csv", "---,1,5\nGrowth,100,180\n");
    package.insert_source(
        "tables/Damage.json",
        r#"[{ "Name": "Bleed", "1": 5, "3": 9 }]"#,
    );
    package.insert_source(
        "tables/Base.csv",
        "---,BaseValue,MinValue,MaxValue\nSet.Mana,30,0,50\n",
    );
    package.insert_source("tables/Tags.csv", "---,Tag,DevComment\n0,State.Wet,젖음\n");
    package.insert_source("Config/DefaultGameplayTags.ini", TAGS);
    package.insert_source(
        "Config/DefaultGame.ini",
        "[/Script/Engine.GameSession]\nMaxPlayers=8\n",
    );
    let edge = Asset::new("Bytes", [0, 255]);
    let blade = Asset::from_value("Size", &[90, 4]).unwrap();
    let blade = blade.with_sub_object("Edge", edge).unwrap();
    let sword = Asset::new("Mesh", "sword")
        .with_sub_object("Blade", blade)
        .and_then(|sword| sword.with_sub_object("손잡이", Asset::new("", [])))
        .unwrap();
    package
        .insert_asset("Shield", Asset::new("Mesh", "shield"))
        .unwrap();
    package.insert_asset("Sword", sword).unwrap();
    package
}

/// The sample's bytes after `change`, with a checksum that fits them.
fn resealed(change: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let mut bytes = VERSION_1[..VERSION_1.len() - 32].to_vec();
    change(&mut bytes);
    bytes.extend(blake3::hash(&bytes).as_bytes());
    bytes
}

#[test]
fn the_first_format_still_opens() {
    let package = Package::from_bytes(VERSION_1).unwrap();
    assert_eq!(package, sample());
    let content = Content::builder().package(&package).build().unwrap();
    assert_eq!(
        starting(&content, None, 3, ["Health", "Mana"]),
        [140.0, 30.0]
    );
    let tags = ["OnFire", "State.Wet"].map(|name| content.name(content.find::<Tag>(name).unwrap()));
    assert_eq!(tags, ["State.Burning", "State.Wet"]);
    let bleed: Vec<_> = content.curve_keys(content.find("Bleed").unwrap()).collect();
    assert_eq!(bleed, [[1.0, 5.0], [3.0, 9.0]]);
    assert_eq!(content.project().max_players(), Some(8));
}

#[test]
fn other_bytes_need_another_version() {
    assert_eq!(sample().to_bytes().unwrap(), VERSION_1);
}

#[test]
fn scenarios_are_left_out_however_they_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let tables = "[scenario.variants.a]\r\n[attributes]\r\nA = 1\r\n[[scenario.timeline]]\r\nat = 1\r\n\
        [effects.E]\r\n[[scenario.timeline]]\r\n[scenario] # Tests\r\nactors = [\r\n'hero',\r\n]";
    for (name, text) in [
        ("alone.toml", "format = 1\n[scenario]\nactors = ['hero']"),
        (
            "dotted.toml",
            "scenario.seed = 1\nattributes.B = 1\nscenario.description = \'\'\'\n\nx\'\'\'\n",
        ),
        ("tables.toml", tables),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let package = Package::from_path(folder.path()).unwrap();
    assert_eq!(
        Vec::from_iter(package.sources()),
        [
            ("dotted.toml", "\nattributes.B = 1\n\n\n\n"),
            (
                "tables.toml",
                "\n[attributes]\r\nA = 1\r\n\n\n[effects.E]\r\n\n\n\n\n\n"
            ),
        ]
    );
    let builders = [
        Content::builder().package(&package),
        Content::builder().path(folder.path()),
    ];
    let [packed, loose] = builders.map(|builder| builder.build().unwrap().hash());
    assert_eq!(packed, loose);
}

#[test]
fn assets_and_sub_objects_are_found_by_path() {
    let package = Package::from_bytes(&sample().to_bytes().unwrap()).unwrap();
    let blade = package.asset("Sword:Blade").unwrap();
    assert_eq!(blade.value::<[u8; 2]>().unwrap(), [90, 4]);
    assert!(
        blade
            .value::<String>()
            .unwrap_err()
            .to_string()
            .contains("`Size`")
    );
    assert_eq!(package.asset("Sword:Blade.Edge").unwrap().bytes(), [0, 255]);
    assert_eq!(
        ["Blade", "Sword:Edge", "Sword:"].map(|path| package.asset(path)),
        [None; 3]
    );
}

#[test]
fn a_package_has_the_hash_of_its_folder_and_none_of_its_secrets() {
    let root = tempfile::tempdir().unwrap();
    let (folder, file) = (root.path().join("content"), root.path().join("game.bin"));
    let engine = "[Online]\r\nClientSecret=hunter2\r\n[/Script/Engine.GameSession]\r\n; hunter2\r\nMaxPlayers=8\r\n";
    fs::create_dir_all(folder.join("Config")).unwrap();
    fs::write(
        folder.join("a.toml"),
        "attributes.Health = 'Stats.Growth(level)'",
    )
    .unwrap();
    fs::write(
        folder.join("Stats.csv"),
        utf16("---,1\nGrowth,5", u16::to_le_bytes),
    )
    .unwrap();
    fs::write(folder.join("Config/DefaultEngine.ini"), engine).unwrap();
    fs::write(folder.join("keys.json"), r#"{ "key": "hunter2" }"#).unwrap();

    let package = Package::from_path(&folder).unwrap();
    package.write(&file).unwrap();

    let names = package.sources().map(|(name, _)| name);
    assert!(names.eq(["Config/DefaultEngine.ini", "Stats.csv", "a.toml"]));
    assert!(package.sources().all(|(_, text)| !text.contains("hunter2")));
    let packed = Content::builder().path(&file).build().unwrap();
    assert_eq!(packed.project().max_players(), Some(8));
    assert_eq!(
        packed.hash(),
        Content::builder().path(&folder).build().unwrap().hash()
    );
}

#[test]
fn saving_replaces_the_file_rather_than_writing_into_it() {
    let folder = tempfile::tempdir().unwrap();
    let (file, old) = (folder.path().join("a.gwpack"), folder.path().join("old"));
    fs::write(&file, VERSION_1).unwrap();
    fs::hard_link(&file, &old).unwrap();
    Package::default().write(&file).unwrap();
    assert_eq!(Package::read(&file).unwrap(), Package::default());
    assert_eq!(fs::read(old).unwrap(), VERSION_1);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn every_cut_is_reported_as_one() {
    for length in 0..VERSION_1.len() {
        let error = Package::from_bytes(&VERSION_1[..length]).unwrap_err();
        assert!(
            matches!(error, PackageError::Truncated),
            "{length}: {error}"
        );
    }
}

#[test]
fn every_flipped_bit_is_caught() {
    for bit in 0..VERSION_1.len() * 8 {
        let mut bytes = VERSION_1.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        match (bit / 8, Package::from_bytes(&bytes).unwrap_err()) {
            (..8, PackageError::NotAPackage)
            | (12..20, PackageError::Truncated)
            | (8.., PackageError::Corrupt) => {}
            (_, error) => panic!("bit {bit}: {error}"),
        }
    }
}

#[test]
fn a_newer_format_asks_for_an_update() {
    let errors = Content::builder()
        .file("game.gwpack", resealed(|bytes| bytes[8] = 2))
        .build();
    let message = errors.unwrap_err().to_string();
    assert!(
        message.starts_with("game.gwpack: this package has the newer format 2"),
        "{message}"
    );
}

#[test]
fn a_mistake_in_a_package_names_its_file_and_line() {
    let mut package = Package::default();
    package.insert_source("spells/fire.toml", "\nattributes.A = 'Nope'");
    let errors = Content::builder()
        .file("game.gwpack", package.to_bytes().unwrap())
        .build();
    assert!(
        errors
            .unwrap_err()
            .to_string()
            .starts_with("game.gwpack/spells/fire.toml:2:")
    );
}

#[test]
fn names_and_nesting_and_size_are_limited() {
    let leaf = || Asset::new("Leaf", []);
    for name in ["", "a.b", "a:b", "a\n", &"a".repeat(257)] {
        let refusal = Package::default().insert_asset(name, leaf());
        assert!(matches!(refusal, Err(PackageError::BadName(_))), "{name}");
    }
    let nested =
        |depth| (0..depth).try_fold(leaf(), |inner, _| leaf().with_sub_object("In", inner));
    assert!(nested(32).is_ok() && matches!(nested(33), Err(PackageError::TooDeep(32))));
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    assert!(matches!(
        Package::read(file.path()),
        Err(PackageError::TooLarge)
    ));
}
