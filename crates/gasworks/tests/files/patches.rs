//! `[patch]`.

use gasworks::{Content, ContentErrors, MapId};

use crate::own_tables::mistake;

const GAME: &str = r#"
[attributes]
Health = { base = 100, min = 0 }
"Set.Mana" = 50

[effects.Burn]
duration = 4
period = 1
modifiers = [{ attribute = "Health", add = -5 }, { attribute = "Set.Mana", add = -1 }]

[templates.Potions.effects."$Name"]
modifiers = [{ attribute = "Health", add = "$Amount" }]

[game.match]
lives = 3

[maps.Yard.game]
weather = "rain"
"#;
const POTIONS: &str = "Name,Amount\nSmall,10\n";

fn content(game: &str, potions: &str, patches: &[&str]) -> Result<Content, ContentErrors> {
    let builder = Content::builder()
        .toml("game.toml", game)
        .file("Potions.csv", potions);
    let add = |builder: gasworks::ContentBuilder, (number, patch)| {
        builder.toml(format!("patch{number}.toml"), format!("[patch]\n{patch}"))
    };
    patches.iter().enumerate().fold(builder, add).build()
}

fn patched(patches: &[&str]) -> Result<Content, ContentErrors> {
    content(GAME, POTIONS, patches)
}

#[test]
fn a_patch_gives_the_same_content_as_an_edit() {
    for (patch, old, new) in [
        ("effects.Burn.duration = 6", "duration = 4", "duration = 6"),
        (
            "'effects.Burn.duration' = 6",
            "duration = 4",
            "duration = 6",
        ),
        (
            "effects.Burn.chance = 0.5",
            "period = 1",
            "period = 1\nchance = 0.5",
        ),
        ("effects.Burn.modifiers.0.add = -7", "-5", "-7"),
        (
            "effects.Burn.modifiers.Set.Mana.add = -2",
            "add = -1",
            "add = -2",
        ),
        ("attributes.Health = 120", "100", "120"),
        (
            "attributes.Set.Mana.max = 60",
            "= 50",
            "= { base = 50, max = 60 }",
        ),
        ("tables.Potions.Small.Amount = 12", "Small,10", "Small,12"),
        (
            "tables.Potions.Small.Amount = '50%'",
            "Small,10",
            "Small,0.5",
        ),
        ("game.match.lives = 5", "lives = 3", "lives = 5"),
    ] {
        let edited = content(&GAME.replace(old, new), &POTIONS.replace(old, new), &[]).unwrap();
        assert_eq!(patched(&[patch]).unwrap().hash(), edited.hash(), "{patch}");
        assert_ne!(patched(&[]).unwrap().hash(), edited.hash(), "{patch}");
    }
}

#[test]
fn a_game_reads_its_own_tables_as_they_are_patched() {
    let content = patched(&["game.match.lives = 5\nmaps.Yard.game.weather = 'snow'"]).unwrap();
    assert_eq!(
        content.game::<toml::Table>("match").unwrap()["lives"],
        5.into()
    );
    let yard = content.map(content.find::<MapId>("Yard").unwrap()).unwrap();
    assert_eq!(
        yard.game::<toml::Table>().unwrap()["weather"],
        "snow".into()
    );
}

#[test]
fn the_higher_layer_wins_in_any_order_and_a_tie_is_a_mistake() {
    let (low, high) = (
        "effects.Burn.duration = 6",
        "layer = 2\neffects.Burn.duration = 8",
    );
    let alone = patched(&[high]).unwrap().hash();
    assert_eq!(
        [[low, high], [high, low]].map(|it| patched(&it).unwrap().hash()),
        [alone; 2]
    );
    let list = "effects.Burn.modifiers = [{ attribute = 'Health', add = -1 }]";
    assert!(
        mistake(patched(&["effects.Burn.modifiers.0.add = -9", list])).contains("also patches")
    );
    let tie = mistake(patched(&[low, "effects.Burn.duration = 7"]));
    assert!(
        tie.contains("patch0.toml:2 also patches this value"),
        "{tie}"
    );
}

#[test]
fn a_path_that_leads_nowhere_is_a_mistake() {
    for (patch, said) in [
        ("effect.Burn.duration = 1", "did you mean `effects`?"),
        ("effects.Bern.duration = 1", "did you mean `Burn`?"),
        ("effects.Burn.duraton = 1", "did you mean `duration`?"),
        ("effects.Burn = 1", "is a table; patch one of its values"),
        ("effects.Burn.modifiers.2.add = 1", "this list has 2"),
        (
            "effects.Burn.duration.more = 1",
            "this is a number, so it has no `more`",
        ),
        ("attributes.Set.Manna = 1", "did you mean `Set.Mana`?"),
        ("game.match.live = 1", "did you mean `lives`?"),
        ("tables.Potions.Smal.Amount = 1", "did you mean `Small`?"),
        ("tables.Potions.Small.Amont = 1", "did you mean `Amount`?"),
    ] {
        let error = mistake(patched(&[patch]));
        assert!(
            error.starts_with("patch0.toml:2:") && error.contains(said),
            "{error}"
        );
    }
}
