//! Tables with a game's own columns: cells, formulas, templates and workbooks.

use gasworks::package::Package;
use gasworks::{ArchetypeId, Cell, Content, ContentErrors, ItemId, NewActor, World};

const GAME: &str = include_str!("tables/weapons.toml");
const WORKBOOK: &[u8] = include_bytes!("tables/game.xlsx");
const WEAPONS: &str = r#"Name,Damage,Crit,Heavy,Tags,Range
Sword,1250.5,0.07,false,"(Weapon.Blade,Weapon.Fast)","(Min=1,Max=2.5)"
Axe,15,0.3,true,,"(Min=0,Max=2)"
"#;

pub fn load(name: &str, table: impl AsRef<[u8]>, toml: &str) -> Result<Content, ContentErrors> {
    Content::builder()
        .file(name, table)
        .toml("game.toml", toml)
        .build()
}

pub fn value_of(content: &Content, new: NewActor, attribute: &str) -> f64 {
    let mut world = World::new(content.clone(), 0);
    let actor = world.spawn(new).unwrap();
    world
        .value_f64(actor, content.find(attribute).unwrap())
        .unwrap()
}

/// The one mistake, in one line.
pub fn mistake(loaded: Result<Content, ContentErrors>) -> String {
    let errors = loaded.unwrap_err();
    assert_eq!(errors.problems().len(), 1, "{errors}");
    errors.problems()[0].to_string()
}

#[test]
fn a_template_makes_definitions_of_each_row_and_formulas_read_cells() {
    let content = load("Weapons.csv", WEAPONS, GAME).unwrap();
    assert_eq!(content.warnings(), []);
    let values = |archetype| {
        let new = NewActor::new(content.find::<ArchetypeId>(archetype).unwrap());
        ["Damage", "Crit", "Reach", "Heavy", "Strength", "Luck"]
            .map(|it| value_of(&content, new.clone(), it))
    };
    assert_eq!(values("Sword bearer"), [1250.5, 0.07, 1.5, 0.0, 17.5, 7.0]);
    assert_eq!(values("Axe bearer"), [15.0, 0.3, 2.0, 1.0, 17.5, 7.0]);
    let axe: ItemId = content.find("Axe").unwrap();
    assert_eq!(content.description(axe), Some("Costs $5, and deals 15"));
    let weapons = content.table("Weapons").unwrap();
    let tags = ["Weapon.Blade", "Weapon.Fast"].map(|it| Cell::Text(it.into()));
    assert_eq!(weapons.cell("Sword", "Tags"), Some(Cell::List(tags.into())));
    assert_eq!(weapons.cell("Axe", "Tags"), None);
}

#[test]
fn the_forms_that_people_save_give_the_same_content() {
    let german = "\u{feff}Waffen;;;\r\n\r\nName;Damage;Crit;Heavy;Tags;Range\r\nSword;1.250,50;7 %;FALSE;(Weapon.Blade, Weapon.Fast);(Min=1,Max=2.5)\r\n;;;;;\r\nAxe ; 15 ;30%;TRUE;None;(Min=0,Max=2)\r\n";
    let tabs = "\tDamage\tCrit\tHeavy\tTags\tRange\nSword\t1,250.5\t7%\tFalse\t(Weapon.Blade,Weapon.Fast)\t(Min=1,Max=2.5)\nAxe\t15\t.3\tTrue\t\t(Min=0,Max=2)";
    let unreal = r#"---,Damage,Crit,Heavy,Tags,Range
Sword,"1250.500000","0.070000","False","(GameplayTags=((TagName=""Weapon.Blade""),(TagName=""Weapon.Fast"")))","(Min=1.000000,Max=2.500000)"
Axe,"15.000000","0.300000","True","(GameplayTags=)","(Min=0.000000,Max=2.000000)"
"#;
    let json = r#"[
  { "Name": "Sword", "Damage": 1250.5, "Crit": 0.07, "Heavy": false, "Range": { "Min": 1, "Max": 2.5 },
    "Tags": { "GameplayTags": [{ "TagName": "Weapon.Blade" }, { "TagName": "Weapon.Fast" }], "ParentTags": [{ "TagName": "Weapon" }] } },
  { "Crit": 0.3, "Damage": 15, "Heavy": true, "Name": "Axe", "Range": "(Min=0,Max=2)", "Tags": { "GameplayTags": [], "ParentTags": [] } }
]"#;
    let utf_16: Vec<_> = format!("\u{feff}{tabs}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let clean = load("Weapons.csv", WEAPONS, GAME).unwrap().hash();
    for (name, bytes) in [
        ("Weapons.csv", german.as_bytes()),
        ("Weapons.tsv", tabs.as_bytes()),
        ("Weapons.tsv", &utf_16),
        ("Weapons.CSV", unreal.as_bytes()),
        ("Weapons.json", json.as_bytes()),
        ("game.xlsx", WORKBOOK),
    ] {
        let content = load(name, bytes, GAME).unwrap();
        assert_eq!(
            (content.hash(), content.warnings()),
            (clean, &[][..]),
            "{name}"
        );
    }
    assert_ne!(
        load("Weapons.csv", WEAPONS.replace("15", "16"), GAME)
            .unwrap()
            .hash(),
        clean
    );
}

#[test]
fn a_mistake_names_the_file_the_row_and_the_column() {
    for (good, bad, said) in [
        (
            "0.3",
            "high",
            "Weapons.csv:3:8: unknown attribute `high` (row `Axe`, column `Crit`)",
        ),
        (
            "0.3",
            "#REF!",
            "`#REF!` is a spreadsheet's error; mend its formula (row `Axe`, column `Crit`)",
        ),
        ("0.3", "3/1/2026", "looks like a date"),
        ("0.3", "2-4", "would be read as a difference"),
        ("0.3", "=B2/3", "without its result"),
        (
            "Weapon.Fast",
            "Weapon.Fst",
            "did you mean `Weapon.Fast`? (row `Sword`, column `Tags`)",
        ),
        (
            "Min=0,",
            "Min=x,",
            "(Weapons.csv, row `Axe`, column `Range.Max`, column `Range.Min`)",
        ),
        (
            "Min=0,",
            "",
            "column `Range.Min` is blank, and this text needs it (Weapons.csv, row `Axe`",
        ),
        ("Max=2)", "Max=2", "not closed"),
        (
            "Max=2)\"\n",
            "Max=2)\"\nAxe,1\n",
            "an earlier row is also named `Axe`",
        ),
        (
            "Max=2)\"\n",
            "Max=2)\",4\n",
            "in row `Axe`, this cell has no heading",
        ),
    ] {
        let errors = load("Weapons.csv", WEAPONS.replace(good, bad), GAME)
            .unwrap_err()
            .to_string();
        assert!(errors.contains(said), "{bad}: {errors}");
    }
}

#[test]
fn a_slip_in_a_template_or_a_formula_is_reported_once_with_the_nearest_name() {
    for (good, bad, said) in [
        (
            "$Crit",
            "$Crits",
            "unknown column `Crits`; did you mean `Crit`?",
        ),
        ("grants_tags", "grant_tags", "did you mean `grants_tags`?"),
        (
            "${Range.Min}",
            "${Range.Mn}",
            "unknown member `Mn`; did you mean `Min`?",
        ),
        (
            "Weapons.Axe",
            "Weapons.Ax",
            "unknown row `Ax`; did you mean `Axe`?",
        ),
        (
            "Axe.Damage",
            "Axe.Tags",
            "a formula reads column `Tags`, which is blank (row `Axe`)",
        ),
        (
            "Weapons.archetypes",
            "Weapns.archetypes",
            "unknown table `Weapns`; did you mean `Weapons`?",
        ),
    ] {
        let said_once = mistake(load("Weapons.csv", WEAPONS, &GAME.replace(good, bad)));
        assert!(said_once.contains(said), "{said_once}");
    }
}

#[test]
fn a_cell_that_is_a_formula_is_one_operand() {
    let template = "attributes.X = 3\ntemplates.T.attributes.'$Name' = '2 * $Bonus - $Malus'";
    let content = load("T.csv", "Name,Bonus,Malus\nY,X + 1,-2\n", template).unwrap();
    assert_eq!(value_of(&content, NewActor::default(), "Y"), 10.0);
}

#[test]
fn a_column_by_level_is_a_curve() {
    let table = "Level,Health,Note\n1,100,first\n5,,\n11,200,last\n";
    let content = load(
        "Levels.csv",
        table,
        "attributes.Health = 'Levels.Health(level)'",
    )
    .unwrap();
    let health = |level| value_of(&content, NewActor::default().with_level(level), "Health");
    assert_eq!([1, 6, 11, 20].map(health), [100.0, 150.0, 200.0, 200.0]);
    for (name, table) in [
        ("Levels.csv", "Health,Level\n100,1\n200,11\n"),
        (
            "Levels.csv",
            "Level,Health,Name\n1,100,Page\n11,200,Squire\n",
        ),
        (
            "Levels.json",
            r#"[{ "Health": 100, "Level": 1 }, { "Health": 200, "Level": 11 }]"#,
        ),
    ] {
        let content = load(name, table, "attributes.Health = 'Levels.Health(6)'").unwrap();
        assert_eq!(value_of(&content, NewActor::default(), "Health"), 150.0);
    }
    let slip = mistake(load(
        "Levels.csv",
        table,
        "attributes.Health = 'Levels.Helth(level)'",
    ));
    assert!(slip.contains("did you mean `Levels.Health`?"), "{slip}");
}

#[test]
fn a_table_that_nothing_names_is_no_part_of_the_content() {
    let toml = "attributes.'Weapons.Axe.Damage' = 1\nattributes.X = 'Weapons.Axe.Damage'";
    let content = load("Weapons.csv", format!("{WEAPONS}Axe,1\n"), toml).unwrap();
    assert_eq!(content.hash(), Content::from_toml(toml).unwrap().hash());
    assert!(content.table("Weapons").is_none());
    assert!(
        content.warnings()[0]
            .to_string()
            .contains("no template or formula reads it")
    );
}

#[test]
fn a_workbook_says_what_is_wrong_with_a_cell() {
    for (row, said) in [
        (
            "Date",
            "game.xlsx/Spoilt.csv:2:6: `2026-01-05` looks like a date",
        ),
        (
            "Error",
            "`#DIV/0!` is a spreadsheet's error; mend its formula (row `Error`, column `Damage`)",
        ),
        (
            "Unsaved",
            "`=1+1` is a spreadsheet's formula without its result",
        ),
    ] {
        let error = mistake(load(
            "game.xlsx",
            WORKBOOK,
            &format!("attributes.X = 'Spoilt.{row}.Damage'"),
        ));
        assert!(error.contains(said), "{error}");
    }
}

#[test]
fn a_damaged_workbook_is_an_error_or_the_same_content() {
    let (clean, mut random) = (
        load("game.xlsx", WORKBOOK, GAME).unwrap().hash(),
        fastrand::Rng::with_seed(1),
    );
    for _ in 0..200 {
        let mut bytes = WORKBOOK.to_vec();
        bytes[random.usize(..WORKBOOK.len())] ^= 1 << random.u8(..8);
        assert!(
            load("game.xlsx", bytes, GAME)
                .ok()
                .is_none_or(|it| it.hash() == clean)
        );
    }
    let old = mistake(load("game.xlsx", b"\xd0\xcf\x11\xe0", ""));
    assert!(old.contains("or has a password"), "{old}");
}

#[test]
fn a_package_holds_the_sheets_that_are_read_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("game.xlsx", WORKBOOK),
        ("~$game.xlsx", b"lock"),
        ("game.toml", GAME.as_bytes()),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let package = Package::from_path(folder.path()).unwrap();
    assert!(
        package
            .sources()
            .map(|(name, _)| name)
            .eq(["game.toml", "game.xlsx/Weapons.csv"])
    );
    let [loose, packed] = [
        Content::builder().path(folder.path()),
        Content::builder().package(&package),
    ]
    .map(|it| it.build().unwrap());
    assert_eq!((packed.hash(), loose.warnings()), (loose.hash(), &[][..]));
}

#[test]
fn a_folder_still_loads_beside_a_workbook_that_cannot_be_read() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("budget.xlsx"), "locked").unwrap();
    std::fs::write(folder.path().join("game.toml"), "attributes.X = 1").unwrap();
    let content = Content::builder().path(folder.path()).build().unwrap();
    assert!(
        content
            .warnings()
            .iter()
            .all(|it| it.file().ends_with("budget.xlsx"))
    );
    assert!(!content.warnings().is_empty());
}

#[test]
fn an_export_is_read_in_place_of_the_sheet_that_has_its_name() {
    let export = WEAPONS.replace("15", "16");
    let both = Content::builder()
        .file("game.xlsx", WORKBOOK)
        .file("Weapons.csv", &export);
    let content = both.toml("game.toml", GAME).build().unwrap();
    assert_eq!(
        content.hash(),
        load("Weapons.csv", export, GAME).unwrap().hash()
    );
    let mut warnings = content.warnings().iter().map(|it| it.to_string());
    assert!(warnings.any(|it| it.contains("since Weapons.csv has its name")));
}

#[test]
fn a_sheet_may_have_merged_cells_and_notes_but_no_formula_that_was_never_worked_out() {
    let read = |formula| {
        load(
            "W.xlsx",
            include_bytes!("tables/laid_out.xlsx"),
            &format!("attributes.X = '{formula}'"),
        )
    };
    let content = read("W.Sword.Twice + W.Axe.Damage").unwrap();
    assert_eq!(value_of(&content, NewActor::default(), "X"), 36.0);
    assert!(content.table("W").unwrap().rows().eq(["Sword", "Axe"]));
    assert!(
        mistake(read("W.Axe.Twice"))
            .contains("`=B3*2` is a spreadsheet's formula without its result")
    );
}
