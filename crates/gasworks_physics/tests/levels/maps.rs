//! Maps that name a level.

use gasworks::package::Package;
use gasworks::{Content, ContentBuilder, Map, Platforms, Space, Sweep, Time, Vector};
use gasworks_physics::generate::LevelBuilder;
use serde_json::json;
use tempfile::TempDir;

use crate::reading::{buffer, gltf};
use crate::{EAST, SOUTH, assert_near, floor};

const KEEP: &str = r#"
zones.Potion = { radius = 1, consumed = true }

[maps.Keep]
level = "../levels/keep.glb"
decoration = ["Bush*"]
starts = [{ node = "Start*" }]
pickups = [{ zone = "Potion", node = "Flask" }]
platforms = [{ node = "Lift", move = [0, 4, 0], duration = 2 }]
"#;

fn keep() -> LevelBuilder {
    floor()
        .cuboid("Bush.001", [2.0, 0.0, -1.0], [4.0, 1.0, 1.0])
        .cuboid("Lift", [6.0, 0.0, -1.0], [8.0, 0.5, 1.0])
        .cuboid("Rock", [10.0, 0.0, -1.0], [12.0, 2.0, 1.0])
        .empty("Start.Red", [-5.0, 0.0, 0.0], EAST)
        .empty("Start.Blue", [5.0, 0.0, 0.0], -SOUTH)
        .empty("Flask", [0.0, 1.0, 7.0], EAST)
}

fn builder() -> ContentBuilder {
    Content::builder().natives(gasworks_physics::natives())
}

fn from_bytes(text: &str, level: &LevelBuilder) -> ContentBuilder {
    builder()
        .toml("maps/keep.toml", text)
        .file("levels/keep.glb", level.to_glb())
}

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

fn map(content: &Content) -> &Map {
    content.map(content.find("Keep").unwrap()).unwrap()
}

fn ground_height(map: &Map, x: f32) -> f32 {
    let (place, mut hits) = (Vector::new(x, 0.0, 0.25), Vec::new());
    map.space().sweep(
        &Sweep::new(place + Vector::UP * 8.0, place - Vector::UP * 8.0, 0.0),
        &mut hits,
    );
    hits[0].point.y
}

#[test]
fn nodes_give_starts_pickups_platforms_and_decoration() {
    let content = from_bytes(KEEP, &keep()).build().unwrap();
    let map = map(&content);
    let [red, blue] = map.starts() else {
        panic!("{:?}", map.starts())
    };
    assert_eq!(
        (red.name.as_deref(), red.position),
        (Some("Start.Red"), EAST * -5.0)
    );
    assert_near(blue.facing, -SOUTH, 1e-6);
    assert_eq!(map.zones()[0].spot.position, Vector::new(0.0, 1.0, 7.0));
    assert_eq!(
        [3.0, 7.0, 11.0].map(|x| ground_height(map, x)),
        [0.0, 0.0, 2.0]
    );
    let platforms = Platforms::new(map, Time::ZERO);
    let (_, lift) = platforms.iter().next().unwrap();
    assert_eq!(
        (lift.name(), lift.bounds().max()),
        (Some("Lift"), Vector::new(8.0, 0.5, 1.0))
    );
}

#[test]
fn a_pawn_rides_a_lift_that_is_a_node() {
    let hero =
        "archetypes.Hero = { body = { radius = 0.4, height = 1.8 }, movement = { speed = 5 } }";
    let content = from_bytes(KEEP, &keep())
        .toml("hero.toml", hero)
        .build()
        .unwrap();
    let mut world = gasworks::World::new(content.clone(), 0);
    world.load_map(content.find("Keep").unwrap()).unwrap();
    let rider = world
        .spawn(
            gasworks::NewActor::new(content.find("Hero").unwrap())
                .with_position([7.0, 1.4, 0.0].into()),
        )
        .unwrap();
    let mut highest = 0.0_f32;
    for _ in 0..360 {
        world.advance(gasworks::Span::per_tick(60));
        let (position, (lift, _)) = (
            world.space().position(rider).unwrap(),
            world.platforms().iter().next().unwrap(),
        );
        assert_near(
            position - world.platforms().offsets().of(lift),
            [7.0, 1.4, 0.0],
            0.03,
        );
        highest = highest.max(position.y);
    }
    assert!(highest > 5.39);
}

#[test]
fn bytes_a_folder_and_a_package_give_the_same_content() {
    let folder = folder(&[
        ("maps/keep.toml", KEEP.as_bytes()),
        ("levels/keep.glb", &keep().to_glb()),
    ]);
    let packed = Package::from_path(folder.path())
        .unwrap()
        .to_bytes()
        .unwrap();
    let on_disk = builder().path(folder.path()).build().unwrap();
    drop(folder);
    let package = Package::from_bytes(&packed).unwrap();
    for other in [
        from_bytes(KEEP, &keep()),
        builder().package(&package),
        builder().file("dlc/keep.gwpack", &packed),
    ] {
        let other = other.build().unwrap();
        assert_eq!(other.hash(), on_disk.hash());
        assert_eq!(ground_height(map(&other), 11.0), 2.0);
    }
}

#[test]
fn a_level_s_buffer_is_found_beside_it_and_packed() {
    let level = gltf(json!({ "/nodes/0/translation": [0, 3, 0] })).to_string();
    let folder = folder(&[
        ("keep.toml", b"maps.Keep.level = 'art/keep.gltf'"),
        ("art/keep.gltf", level.as_bytes()),
        ("art/floor data.bin", &buffer()),
    ]);
    let package = Package::from_path(folder.path().join("keep.toml")).unwrap();
    for source in [builder().path(folder.path()), builder().package(&package)] {
        assert_eq!(ground_height(map(&source.build().unwrap()), 0.25), 3.0);
    }
}

#[test]
fn the_hash_follows_the_geometry_and_not_the_looks() {
    let identity = |changes| {
        let files = builder()
            .file("keep.gltf", gltf(changes).to_string())
            .file("floor data.bin", buffer());
        let content = files
            .toml("keep.toml", "maps.Keep.level = 'keep.gltf'")
            .build()
            .unwrap();
        (content.hash(), map(&content).fingerprint())
    };
    let (plain, moved) = (
        identity(json!({})),
        identity(json!({ "/nodes/0/scale": [1.001, 1, 1] })),
    );
    assert_eq!(
        identity(json!({ "/materials": [{ "name": "Moss" }] })),
        plain
    );
    assert!(moved.0 != plain.0 && moved.1 != plain.1);
}

#[test]
fn mistakes_name_their_cause() {
    let climbing = gltf(json!({ "/buffers/0/uri": "../secret.bin" })).to_string();
    let cases = [
        (
            from_bytes(&KEEP.replace("\"Flask\"", "\"Flaks\""), &keep()),
            "did you mean `Flask`",
        ),
        (
            from_bytes(&KEEP.replace("\"Lift\"", "\"Flask\""), &keep()),
            "has no mesh",
        ),
        (
            from_bytes(&KEEP.replace("keep.glb", "kep.glb"), &keep()),
            "levels/kep.glb was not given",
        ),
        (
            from_bytes(&KEEP.replace("keep.glb", "keep.fbx"), &keep()),
            "a `.glb` or `.gltf` file",
        ),
        (
            from_bytes(KEEP, &keep()).file("levels/keep.glb", b"glTF"),
            "cut short",
        ),
        (
            from_bytes(KEEP, &keep()).file("levels/keep.glb", climbing),
            "not in the level's folder",
        ),
        (
            Content::builder().toml("keep.toml", KEEP),
            "gasworks_physics::natives()",
        ),
    ];
    for (source, words) in cases {
        let message = source.build().unwrap_err().to_string();
        assert!(message.contains(words), "`{words}` is not in: {message}");
    }
}
