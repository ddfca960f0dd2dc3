//! What loading works out from all the definitions together.

use gasworks::{EventKind, NewActor, Span};

use crate::{load, spawn, value};

#[test]
fn an_attribute_updates_once_after_a_live_modifiers_input() {
    // By name alone, `A` would update before `Z`, and again after it.
    let content = load(
        r#"
        attributes = { A = { formula = "Root" }, Root = 1, Z = { formula = "2 * Root" } }
        effects.Bond = { duration = "infinite", modifiers = { attribute = "A", add = "Z" } }
        "#,
    );
    let (mut world, actor) = spawn(&content, NewActor::default());
    world
        .actor_mut(actor)
        .apply(content.find("Bond").unwrap())
        .unwrap();
    world.drain_events().for_each(drop);
    world
        .actor_mut(actor)
        .set_base(content.find("Root").unwrap(), 10.0)
        .unwrap();
    let changes = world.drain_events().filter_map(|event| match event.kind {
        EventKind::AttributeChanged { attribute, new, .. } => Some((content.name(attribute), new)),
        _ => None,
    });
    assert_eq!(
        changes.collect::<Vec<_>>(),
        [("Root", 10.0), ("Z", 20.0), ("A", 30.0)]
    );
}

#[test]
fn live_modifiers_that_could_form_a_circle_still_load_and_work_alone() {
    let content = load(
        r#"
        attributes = { A = 1, B = 10 }
        effects.AFromB = { duration = "infinite", modifiers = { attribute = "A", add = "B" } }
        effects.BFromA = { duration = "infinite", modifiers = { attribute = "B", add = "A" } }
        "#,
    );
    let (mut world, actor) = spawn(&content, NewActor::default());
    world
        .actor_mut(actor)
        .apply(content.find("AFromB").unwrap())
        .unwrap();
    world
        .actor_mut(actor)
        .set_base(content.find("B").unwrap(), 20.0)
        .unwrap();
    assert_eq!(value(&world, actor, "A"), Some(21.0));
}

#[test]
fn a_spec_carries_what_its_followers_hooks_read_of_a_source_that_is_gone() {
    let content = load(
        r#"
        attributes = { Health = 100, Power = 7, Damage = { meta = true, post_execute = "Hurt" } }
        executions.Hurt.outputs = { attribute = "Health", add = "-value * source.Power" }
        effects.Fuse = { duration = 1, on_expire = "Blast" }
        effects.Blast.modifiers = { attribute = "Damage", add = 2 }
        "#,
    );
    let (mut world, victim) = spawn(&content, NewActor::default());
    let bomber = world.spawn(NewActor::default()).unwrap();
    let spec = world
        .actor_mut(bomber)
        .spec(content.find("Fuse").unwrap())
        .unwrap();
    world.despawn(bomber).unwrap();
    world.actor_mut(victim).apply_spec(spec).unwrap();
    world.advance(Span::SECOND);
    assert_eq!(value(&world, victim, "Health"), Some(86.0));
}
