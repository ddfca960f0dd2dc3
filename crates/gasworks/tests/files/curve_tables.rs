//! Curve tables, and their use from TOML.

use gasworks::{Content, CurveId};

use crate::{build, load, read, refused, starting, warned};

const CSV: &str = "---,1.000000,5,14.500000\nFire.Damage,5,10,29.5\nShort,1\nGap,0,,0.05\n";
const JSON: &str = r#"[
    { "Name": "Fire.Damage", "14.5": 29.5, "1": 5, "5": "10" },
    { "Name": "Short", "1.000000": 1, "5": null },
    { "1": 0, "14.500000": 0.05, "Name": "Gap" }
]"#;

fn at(content: &Content, curve: &str, level: f32) -> f32 {
    content.curve(content.find(curve).unwrap(), level)
}

#[test]
fn csv_json_and_toml_say_the_same() {
    let toml = r#"
        [curves]
        "Fire.Damage".keys = [[1, 5], [5, 10], [14.5, 29.5]]
        Short.keys = [[1, 1]]
        Gap.keys = [[1, 0], [14.5, 0.05]]
    "#;
    let expected = load(&[("a.toml", toml)]).hash();
    assert_eq!(load(&[("T.csv", CSV)]).hash(), expected);
    assert_eq!(load(&[("T.json", JSON)]).hash(), expected);
    assert_eq!(load(&[("T.json", JSON), ("T.csv", CSV)]).hash(), expected);
}

#[test]
fn a_value_column_holds_constants() {
    let content = load(&[("T.csv", ",Value\nGravity,9.81\n")]);
    assert_eq!(
        [0.0, 50.0].map(|level| at(&content, "Gravity", level)),
        [9.81; 2]
    );
}

#[test]
fn a_json_number_is_never_taken_for_thousands() {
    let file = read(
        "T.json",
        r#"[{ "Name": "A", "1": 1.125, "2": "2,5", "3": 1e3 }]"#,
    );
    assert_eq!(
        file.curves().next().unwrap().1,
        [[1.0, 1.125], [2.0, 2.5], [3.0, 1000.0]]
    );
}

#[test]
fn formulas_call_a_row_by_its_name_or_with_its_table() {
    let toml = "attributes = { A = 'Fire.Damage(level)', B = '2 * CT_Spells.Fire.Damage(level)' }";
    let content = load(&[("a.toml", toml), ("data/CT_Spells.csv", CSV)]);
    assert_eq!(starting(&content, None, 3, ["A", "B"]), [7.5, 15.0]);
}

#[test]
fn a_row_that_tables_disagree_about_needs_its_table() {
    let [mage, ranger] = [
        ("Mage.csv", "---,1\nVigor,7"),
        ("Ranger.csv", "---,1\nVigor,11"),
    ];
    let content = load(&[mage, ranger]);
    assert_eq!(
        [
            at(&content, "Mage.Vigor", 1.0),
            at(&content, "Ranger.Vigor", 1.0)
        ],
        [7.0, 11.0]
    );
    let unknown = content.find::<CurveId>("Vigor").unwrap_err();
    assert_eq!(unknown.nearest(), Some("Mage.Vigor"));
    let twice = build(&[mage, ("old/Mage.csv", ranger.1)]).unwrap_err();
    assert!(
        twice.to_string().contains("`Mage.Vigor` is defined twice"),
        "{twice}"
    );
}

#[test]
fn toml_chooses_a_rows_interpolation_but_not_its_keys() {
    let stepped = ("a.toml", "curves.'Fire.Damage'.interpolation = 'stepped'");
    assert_eq!(
        at(&load(&[stepped, ("T.csv", CSV)]), "Fire.Damage", 4.0),
        5.0
    );
    let twice = build(&[("a.toml", "curves.Gap.keys = [[1, 1]]"), ("T.csv", CSV)]).unwrap_err();
    assert!(
        twice
            .to_string()
            .starts_with("T.csv:4:1: `Gap` is defined twice"),
        "{twice}"
    );
}

#[test]
fn mistakes_in_json_are_placed() {
    let cases = [
        (
            "[\n{ \"Name\": \"1\", \"1\": 5 },\n{ \"Name\": \"B\", \"1\": \"x\" }]",
            "3:16: `x` is not a number",
        ),
        (
            "[{ \"Name\": \"A\", \"1\": 5, \"1\": 6 }]",
            "two values at level 1",
        ),
        ("[{ \"1\": 5 }]", "values but no name"),
        (
            "[\n{ \"Name\": \"A\", \"1\": 5 },\n]",
            "3:1: this is not JSON: trailing comma",
        ),
        ("[{ \"Name\": \"A\", \"1\": 5", "this is not JSON"),
        ("{ \"Name\": \"A\" }", "a list of rows"),
        (
            &format!("[{{ \"1\": {}", "[".repeat(100_000)),
            "recursion limit",
        ),
    ];
    for (text, message) in cases {
        refused("T.json", text, message);
    }
}

#[test]
fn a_games_other_files_are_skipped_with_a_warning() {
    let others = [
        ("Items.csv", "Name,Icon,Price\nSword,1,20\nAxe,2,30"),
        (
            "schema.json",
            r#"{ "$schema": "http://json-schema.org/draft-07/schema#" }"#,
        ),
        (
            "DefaultInput.ini",
            "[/Script/Engine.InputSettings]\nbAltEnterTogglesFullscreen=True",
        ),
    ];
    let content = load(&others);
    warned(
        content.warnings(),
        &["Items.csv: this is no tag, curve or attribute table"],
    );
    assert_eq!(content.all::<CurveId>().len(), 0);
    assert!(build(&others[..1]).is_ok() && build(&others[1..2]).is_err());
}

#[test]
fn a_mistake_in_a_table_hides_only_unknown_names() {
    let errors = gasworks::Content::builder()
        .file("T.csv", "---,1\nFire,hot")
        .toml(
            "a.toml",
            "attributes.Heat = 'Fire(level)'\neffects.Burn.duraton = 1",
        )
        .build()
        .unwrap_err();
    let places: Vec<_> = errors
        .problems()
        .iter()
        .map(|it| (it.file(), it.line()))
        .collect();
    assert_eq!(places, [("T.csv", 2), ("a.toml", 2)], "{errors}");
}
