//! Content from Rust: definitions, ids, native code and a game's own tables.

use gasworks::native::Calculation;
use gasworks::{
    AttributeId, Content, Context, Definition, ModifierOp, Natives, NewActor, Setting, Tag,
};

use crate::{load, spawn, value};

gasworks::ids! {
    struct Hud {
        health: AttributeId = "Health",
        content: AttributeId = "Contentment",
        stunned: Tag = "State.Stunned",
    }
}

#[test]
fn definitions_in_code_equal_the_same_in_a_file() {
    let built = Content::builder()
        .define(Definition::tag("State.Stunned"))
        .define(Definition::attribute("Max \"HP\"").set("base", 0.1_f32))
        .define(Definition::curve("Growth").set("keys", [[1, 2], [10, 20]]))
        .define(Definition::effect("Potion").modifier(
            "Max \"HP\"",
            ModifierOp::Add,
            "Growth(level)",
        ))
        .define(
            Definition::ability("Drink")
                .step("commit")
                .step(Setting::table("apply", "Potion").and("level", 2)),
        );
    let written = r#"
        tags."State.Stunned" = {}
        attributes.'Max "HP"' = { base = 0.1 }
        curves.Growth.keys = [[1, 2], [10, 20]]
        effects.Potion.modifiers = [{ attribute = 'Max "HP"', add = "Growth(level)" }]
        abilities.Drink.steps = ["commit", { apply = "Potion", level = 2 }]
    "#;
    assert_eq!(built.build().unwrap().hash(), load(written).hash());
}

#[test]
fn a_mistake_in_code_names_its_definition() {
    let errors = Content::builder()
        .define(Definition::effect("Potion").modifier("Health", ModifierOp::Add, 1))
        .build()
        .unwrap_err();
    assert_eq!(errors.problems()[0].file(), "<effects.Potion in code>");
}

#[test]
fn handles_resolve_or_report_every_unknown_name() {
    let content = load("attributes = { Contentment = 0, Health = 1 }\ntags.'State.Stunned' = ''");
    let hud = Hud::resolve(&content).unwrap();
    assert_eq!(
        [
            content.name(hud.health),
            content.name(hud.content),
            content.name(hud.stunned)
        ],
        ["Health", "Contentment", "State.Stunned"]
    );
    let unknown = Hud::resolve(&load("attributes = { Contentment = 0, Heath = 1 }")).unwrap_err();
    assert_eq!(
        unknown
            .names()
            .iter()
            .map(|name| (name.name(), name.nearest()))
            .collect::<Vec<_>>(),
        [("Health", Some("Heath")), ("State.Stunned", None)]
    );
}

struct Times(f32);

impl Calculation for Times {
    fn calculate(&self, _: &mut Context, arguments: &[f32]) -> f32 {
        self.0 * arguments[0]
    }
}

#[test]
fn native_names_reach_their_own_code() {
    let natives = Natives::default()
        .calculation("Triple", |_| Ok(Times(3.0)))
        .calculation("Double", |_| Ok(Times(2.0)));
    let text = "native.calculations = ['Triple']\nattributes.A = 'Triple(100) + Double(1)'";
    let (world, actor) = spawn(
        &Content::builder()
            .toml("a", text)
            .natives(natives)
            .build()
            .unwrap(),
        NewActor::default(),
    );
    assert_eq!(value(&world, actor, "A"), Some(302.0));
}

#[test]
fn a_name_that_is_both_a_curve_and_a_calculation_is_refused() {
    let text = "curves.Double = [[1, 5]]\nattributes.A = 'Double(1)'";
    let natives = Natives::default().calculation("Double", |_| Ok(Times(2.0)));
    let errors = Content::builder()
        .toml("a", text)
        .natives(natives)
        .build()
        .unwrap_err();
    assert!(
        errors
            .to_string()
            .contains("both a curve and a calculation"),
        "{errors}"
    );
}

#[test]
fn a_games_names_hide_built_in_ones() {
    let text = "curves.sqrt.keys = [[1, 5]]\nattributes = { held = 2, A = 'sqrt(9) * held' }";
    let (world, actor) = spawn(&Content::from_toml(text).unwrap(), NewActor::default());
    assert_eq!(value(&world, actor, "A"), Some(10.0));
}

#[test]
fn only_check_accepts_code_that_is_declared_and_not_registered() {
    let builder = Content::builder().toml(
        "a",
        "attributes.A = 'Double(1)'\nnative.calculations = ['Double']",
    );
    builder.clone().check().unwrap();
    assert_eq!(builder.build().unwrap_err().problems()[0].line(), 2);
}

#[test]
fn native_code_that_lacks_ids_fails_the_load_with_each_name() {
    let natives = Natives::default().calculation("Double", |content| {
        Ok(Hud::resolve(content).map(|_| Times(2.0))?)
    });
    let errors = Content::builder().natives(natives).build().unwrap_err();
    let unknown = Hud::resolve(&Content::from_toml("").unwrap()).unwrap_err();
    assert!(unknown.names().len() > 1);
    assert_eq!(errors.problems().len(), unknown.names().len());
    let message = "<native.calculations.Double in code>: unknown attribute `Health`";
    assert!(errors.to_string().contains(message), "{errors}");
}

#[test]
fn native_code_can_refuse_the_games_own_table() {
    let natives = Natives::default().calculation("Scale", |content| {
        let table: std::collections::BTreeMap<String, f32> = content.game("scale")?;
        Ok(Times(
            *table.get("factor").ok_or("`game.scale` needs a `factor`")?,
        ))
    });
    let builder = Content::builder().natives(natives);
    assert_eq!(
        builder.clone().build().unwrap_err().to_string(),
        "<native.calculations.Scale in code>: `game.scale` needs a `factor`"
    );
    let text = "game.scale.factor = 3
attributes.A = 'Scale(2)'";
    let content = builder.toml("a", text).build().unwrap();
    let (world, actor) = spawn(&content, NewActor::default());
    assert_eq!(value(&world, actor, "A"), Some(6.0));
}

#[test]
fn a_games_own_table_is_read_with_its_place() {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Rules {
        score: u32,
    }
    let content = Content::builder()
        .toml("a", "game.good.score = 3")
        .toml("rules.toml", "[game.bad]\n\nscore = 'ten'")
        .build()
        .unwrap();
    assert_eq!(content.game::<Rules>("good").unwrap(), Rules { score: 3 });
    assert!(
        content
            .game::<Rules>("bad")
            .unwrap_err()
            .to_string()
            .starts_with("rules.toml:3:9: invalid type")
    );
    assert!(
        content
            .game::<Rules>("absent")
            .unwrap_err()
            .to_string()
            .contains("no file has `[game.absent]`")
    );
}
