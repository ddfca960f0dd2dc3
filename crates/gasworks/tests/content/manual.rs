//! The examples in the manual load, and no damage to them makes loading panic.

use gasworks::{Content, NewActor, Span, Spec, World};
use toml::Value;

use crate::{spawn, value};

fn examples() -> String {
    toml_of(include_str!("../../../../docs/content.md"))
}

fn toml_of(page: &str) -> String {
    page.replace("\r\n", "\n")
        .split("```toml\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        .collect()
}

#[test]
fn the_manuals_examples_load_and_run() {
    let content = Content::builder()
        .toml("content.md", examples())
        .check()
        .unwrap();
    assert_eq!(content.warnings(), []);
    let (mut world, mage) = spawn(&content, NewActor::new(content.find("Mage").unwrap()));
    world
        .actor_mut(mage)
        .apply(content.find("Burn").unwrap())
        .unwrap();
    world.advance(Span::from_secs(4.0));
    assert_eq!(value(&world, mage, "Health"), Some(80.0));
}

#[test]
fn the_examples_of_the_other_pages_load() {
    for page in [
        include_str!("../../../../docs/movement.md"),
        include_str!("../../../../docs/ai.md"),
        include_str!("../../../../docs/items.md"),
        include_str!("../../../../docs/progression.md"),
    ] {
        let content = Content::builder().toml("page.md", toml_of(page)).check();
        assert_eq!(content.unwrap().warnings(), []);
    }
}

#[test]
fn the_manuals_examples_spare_the_dead_and_steal_only_what_is_lost() {
    let builder = Content::builder().toml("content.md", examples());
    let content = builder.check().unwrap();
    let mage = || NewActor::new(content.find("Mage").unwrap());
    let (mut world, attacker) = spawn(&content, mage());
    let victim = world.spawn(mage()).unwrap();
    let set = |world: &mut World, actor, attribute, to| {
        let attribute = content.find(attribute).unwrap();
        world.actor_mut(actor).set_base(attribute, to).unwrap();
    };
    let apply = |world: &mut World, effect, damage| {
        let source = world.actor(attacker).unwrap();
        let spec = Spec::from_source(&content, content.find(effect).unwrap(), source)
            .with_caller_value(content.find("Data.Damage").unwrap(), damage);
        world.actor_mut(victim).apply_spec(spec).is_ok()
    };
    set(&mut world, attacker, "Health", 50.0);
    set(&mut world, victim, "Armour", -100.0);
    assert!(apply(&mut world, "Wound", -30.0));
    assert_eq!(value(&world, victim, "Shield"), Some(0.0));
    assert!(apply(&mut world, "Wound", 1000.0));
    assert_eq!(value(&world, attacker, "Health"), Some(60.0));
    assert!(!apply(&mut world, "Burn", 0.0));
    apply(&mut world, "Potion", 0.0);
    assert_eq!(value(&world, victim, "Health"), Some(0.0));
}

/// Every tree that differs from `value` in having `replacement` in one place.
fn damaged(value: &Value, replacement: &Value) -> Vec<Value> {
    let mut trees = vec![replacement.clone()];
    let mut replace = |part: &Value, put: &dyn Fn(&mut Value, Value)| {
        for part in damaged(part, replacement) {
            trees.push(value.clone());
            put(trees.last_mut().unwrap(), part);
        }
    };
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, item)| replace(item, &|tree, part| tree[index] = part)),
        Value::Table(table) => table
            .iter()
            .for_each(|(key, item)| replace(item, &|tree, part| tree[key] = part)),
        _ => {}
    }
    trees
}

#[test]
fn a_wrong_value_anywhere_loads_or_is_reported_in_place() {
    let manual: Value = toml::from_str(&examples()).unwrap();
    let wrong: Value = toml::from_str("values = [-1, nan, 'é(', [[]], {}]").unwrap();
    let trees = wrong["values"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|value| damaged(&manual, value).into_iter().skip(1));
    let failures: Vec<_> = trees
        .filter_map(|tree| {
            Content::builder()
                .toml("a", toml::to_string(&tree).unwrap())
                .check()
                .err()
        })
        .collect();
    assert!(failures.len() > 1000);
    for problem in failures.iter().flat_map(|errors| errors.problems()) {
        assert!(
            problem.line() > 0 && format!("{problem:#}").ends_with('^'),
            "{problem}"
        );
    }
}
