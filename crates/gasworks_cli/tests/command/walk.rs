//! `gasworks walk`, and the other commands on content that has a level.

use gasworks_physics::generate::LevelBuilder;
use serde_json::json;
use tempfile::TempDir;

use crate::{folder, gasworks};

/// Stairs lead to a balcony, and nothing leads onto the tower.
fn keep() -> Vec<u8> {
    LevelBuilder::default()
        .cuboid("Floor", [-8.0, -1.0, -8.0], [8.0, 0.0, 8.0])
        .cuboid("Balcony", [3.0, 2.8, -8.0], [8.0, 3.0, 2.0])
        .stairs("Stairs", [-2.0, 0.0, -6.0], [3.0, 3.0, -6.0], 3.0, 15)
        .cuboid("Crate", [-7.0, 0.0, -3.0], [-5.0, 0.8, -1.0])
        .cuboid("Tower", [-7.0, 0.0, 4.0], [-4.0, 6.0, 7.0])
        .to_glb()
}

fn levels() -> TempDir {
    folder(&[("keep.glb", keep()), ("cut.glb", keep()[..99].to_vec())])
}

#[test]
fn it_walks_up_to_another_storey_and_draws_the_way() {
    let folder = levels();
    let report = gasworks(
        &folder,
        "walk keep.glb --from=5,0,0 --to=5,3,0 --plot way.svg --json",
    )
    .exits(0)
    .json();
    for (axis, expected) in [5.0, 3.0, 0.0].into_iter().enumerate() {
        assert!(
            (report["end"][axis].as_f64().unwrap() - expected).abs() < 0.11,
            "{report}"
        );
    }
    assert!(
        (3.0..6.0).contains(&report["seconds"].as_f64().unwrap()),
        "{report}"
    );
    assert_eq!(
        (&report["passed"], &report["result"]),
        (&json!(true), &json!("arrived"))
    );

    let plot = std::fs::read_to_string(folder.path().join("way.svg")).unwrap();
    let plot = roxmltree::Document::parse(&plot).unwrap();
    let parts: Vec<_> = plot
        .descendants()
        .filter_map(|it| it.attribute("id"))
        .collect();
    assert_eq!(parts, ["ground", "path", "track"]);
}

#[test]
fn its_options_decide_whether_it_gets_onto_a_crate() {
    let (folder, route) = (levels(), "walk keep.glb --from -1,2,0 --to -6,0.8,-2");
    gasworks(&folder, &format!("{route} --json"))
        .exits(0)
        .prints("\"jump\"");
    gasworks(&folder, &format!("{route} --jump 0")).exits(1);
    gasworks(&folder, &format!("{route} --jump 0 --step 0.9 --speed 1"))
        .exits(0)
        .prints("seconds");
}

#[test]
fn it_says_why_it_does_not_arrive() {
    let folder = levels();
    gasworks(&folder, "walk keep.glb --from=0,0,0 --to=-5,6,5")
        .exits(1)
        .prints("no path leads there");
    let report = gasworks(&folder, "walk keep.glb --from=50,0,0 --to=0,0,0 --json")
        .exits(1)
        .json();
    assert_eq!(
        (&report["result"], &report["end"]),
        (&json!("no_ground"), &json!([50.0, 0.0, 0.0]))
    );
}

#[test]
fn bad_input_is_named() {
    let folder = levels();
    let cases = [
        ("cut.glb --from=0,0,0", "cut short"),
        ("gone.glb --from=0,0,0", "cannot be read"),
        ("keep.glb --from=0,0", "three numbers"),
        ("keep.glb --from=0,NaN,0", "three numbers"),
        ("keep.glb --from=0,0,0 --radius 0", "a number from 0.01"),
        ("keep.glb --from=0,0,0 --radius 1", "twice its `--radius`"),
        (
            "keep.glb --from=0,0,0 --radius 20 --height 50",
            "no ground that is wide",
        ),
        (
            "keep.glb --from=0,0,0 --plot keep.glb",
            "is not written over",
        ),
    ];
    for (arguments, words) in cases {
        gasworks(&folder, &format!("walk {arguments} --to=1,0,0"))
            .exits(2)
            .complains(words);
        let report = gasworks(&folder, &format!("walk {arguments} --to=1,0,0 --json"))
            .exits(2)
            .json();
        assert!(
            report["problems"][0]["message"]
                .as_str()
                .unwrap()
                .contains(words),
            "{report}"
        );
    }
}

#[test]
fn a_level_is_checked_and_packed_with_its_content() {
    let map = b"maps.Keep = { level = 'art/keep.glb', decoration = ['Crate'] }".to_vec();
    let folder = folder(&[("content/keep.toml", map), ("content/art/keep.glb", keep())]);
    gasworks(&folder, "check content").exits(0);
    gasworks(&folder, "pack content").exits(0);
    std::fs::remove_file(folder.path().join("content/art/keep.glb")).unwrap();
    gasworks(&folder, "check content")
        .exits(2)
        .complains("keep.glb cannot be read");
    gasworks(&folder, "check content.gwpack").exits(0);
}

#[test]
fn a_level_outside_the_content_s_folder_is_packed_too() {
    let map = b"maps.Keep.level = '../art/keep.glb'".to_vec();
    let folder = folder(&[("content/keep.toml", map), ("art/keep.glb", keep())]);
    gasworks(&folder, "pack content -o folder.gwpack").exits(0);
    gasworks(
        &folder.path().join("content"),
        "pack keep.toml -o ../file.gwpack",
    )
    .exits(0);
    std::fs::remove_file(folder.path().join("art/keep.glb")).unwrap();
    gasworks(&folder, "check folder.gwpack").exits(0);
    gasworks(&folder, "check file.gwpack").exits(0);
}
