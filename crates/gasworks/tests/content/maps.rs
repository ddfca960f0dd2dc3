//! `[maps]`.

use gasworks::{Map, ObjectPath, Team, Vector};

use crate::{load, problems, refused};

const THINGS: &str = "
    archetypes.Ghoul = {}
    zones.Potion = { radius = 1, consumed = true }
    zones.Lava = { radius = 3 }
";

fn map(text: &str) -> Map {
    let content = load(&format!("{THINGS}[maps.Yard]\n{text}"));
    content.map(content.find("Yard").unwrap()).unwrap().clone()
}

#[test]
fn a_map_says_what_stands_where() {
    let yard = map(r#"
        mode = "DM"
        scene = "levels.Yard"
        walls = [{ from = [9, 1, 9], to = [8, -1, 8] }]
        starts = [[1, 2], { at = [3, 4, 5], team = 1, facing = 90, name = "North" }]
        actors = [{ archetype = "Ghoul", at = [0, 0], level = 3 }]
        zones = [{ zone = "Lava", at = [8.5, 8.5], level = 2 }]
        pickups = [{ zone = "Potion", at = [0, 7] }]
    "#);

    assert_eq!(yard.mode(), Some("DM"));
    assert_eq!(yard.scene().map(ObjectPath::asset), Some("Yard"));
    assert_eq!(yard.walls()[0].min(), Vector::new(8.0, -1.0, 8.0));
    let [bare, north] = yard.starts() else {
        panic!("expected two starts")
    };
    assert_eq!(bare.position, Vector::new(1.0, 0.0, 2.0));
    assert_eq!(north.team, Some(Team(1)));
    assert_eq!(north.name.as_deref(), Some("North"));
    assert!(north.facing.distance(Vector::new(0.0, 0.0, 1.0)) < 1e-6);
    assert_eq!((yard.actors()[0].level, yard.actors()[0].radius), (3, 0.5));
    let levels: Vec<_> = yard.zones().iter().map(|zone| zone.level).collect();
    assert_eq!(levels, [None, Some(2.0)]);
}

#[test]
fn every_mistake_is_reported_with_its_line() {
    let text = r#"[maps.Yard]
        walls = [{ from = [-1, -1, -1], to = [1, 1, 1] }, { from = [0, 0], to = [1, 1, 1] }]
        starts = [[0, 0], [1], { at = [5, 5], team = 256 }]
        actors = [{ archetype = "Gohul", at = [5, 5], levle = 2 }]
        pickups = [{ zone = "Lava", at = [5, 5] }]
        scene = "Yard"
    "#;
    let expected = [
        (6, "a wall's corner is"),
        (7, "inside the wall from [-1.0, -1.0, -1.0]"),
        (7, "a place is"),
        (7, "from 0 to 255"),
        (8, "did you mean `Ghoul`"),
        (8, "did you mean `level`"),
        (9, "`Lava` lacks `consumed = true`"),
        (10, "not an object path"),
    ];

    let found = problems(&format!("{THINGS}\n{text}").replacen('\n', "", 1));

    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (problem, (line, message)) in found.iter().zip(expected) {
        let said = problem.to_string();
        assert!(problem.line() == line && said.contains(message), "{said}");
    }
}

#[test]
fn a_name_that_no_url_could_say_is_refused() {
    refused(r#"maps."Yard?listen" = {}"#, "have a meaning in URLs");
}

#[test]
fn too_many_walls_are_refused() {
    let walls = "{ from = [0, 0, 0], to = [1, 1, 1] },".repeat(10_001);
    refused(&format!("maps.Yard.walls = [{walls}]"), "10000 `walls`");
}

#[test]
fn a_games_own_fields_are_read_or_reported_with_their_line() {
    #[derive(Debug, serde::Deserialize)]
    struct Floor {
        side: u32,
    }

    assert_eq!(map("game.side = 36").game::<Floor>().unwrap().side, 36);
    let wrong = map("game.side = true").game::<Floor>().unwrap_err();
    assert_eq!(wrong.problems()[0].line(), 6);
    let missing = map("").game::<Floor>().unwrap_err().to_string();
    assert!(missing.contains("[maps.Yard.game]"), "{missing}");
}

#[test]
fn a_fingerprint_follows_what_the_map_says() {
    let first = map("starts = [[1, 2]]").fingerprint();
    assert_eq!(first, map("starts = [ [1.0, 2] ] # same").fingerprint());
    assert_ne!(first, map("starts = [[1, 3]]").fingerprint());
}

#[test]
fn an_object_path_has_a_package_and_an_asset() {
    for text in [
        "", "a", "a.", ".b", "a.b.c", "a.b:", "a:c.b", " a.b", "a.b\n",
    ] {
        assert!(text.parse::<ObjectPath>().is_err(), "{text:?}");
    }
    let path: ObjectPath = "a.b:c.d".parse().unwrap();
    assert_eq!((path.asset(), path.sub_object()), ("b", Some("c.d")));
}
