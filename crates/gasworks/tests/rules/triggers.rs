//! When abilities start by themselves, and that each such run has an id of its own.

use std::collections::BTreeSet;

use gasworks::{Cause, EventKind, NewActor, Payload};

use crate::Solo;

const CONTENT: &str = "
    tags = { Rage = '', Boss = '' }
    attributes = { Speed = 100, Gold = 0 }
    abilities.Roar = { triggers = [{ tag_present = 'Rage' }], steps = ['wait_forever'] }
    abilities.Notice.triggers = [{ attribute = 'Speed' }]
    abilities.Glow.passive = true
    abilities.Tip.steps = [{ target = 'instigator', forbids = ['Boss'] }, { apply = 'Pay', to = 'targets' }]
    effects.Pay.modifiers = [{ attribute = 'Gold', add = 1 }]
    effects.Berserk = { duration = 1, grants_tags = ['Rage'], grants_abilities = ['Roar'] }
    effects.Haste = { duration = 1, stacking.on_expire = 'remove_one', modifiers = [{ attribute = 'Speed', add = 1 }] }
    items.Lamp.abilities = ['Glow']
    archetypes.Plain = {}
    archetypes.Watcher = { attributes = ['Speed'], abilities = ['Notice'] }
    archetypes.Brute = { tags = ['Rage'], abilities = ['Roar'] }";

fn run_ids(game: &mut Solo) -> BTreeSet<Cause> {
    let ids = game.events().into_iter().filter_map(|event| match event {
        EventKind::AbilityActivated { run, .. } => Some(run),
        _ => None,
    });
    ids.collect()
}

#[test]
fn a_tag_that_was_there_before_the_grant_triggers_nothing() {
    let mut game = Solo::playing(CONTENT, "Plain");
    game.with("Rage", |actor, tag| actor.add_tag(tag)).unwrap();
    game.with("Roar", |actor, roar| actor.grant(roar)).unwrap();
    assert!(game.state().runs().is_empty());
}

#[test]
fn a_tag_that_comes_with_the_grant_triggers_it() {
    let mut game = Solo::playing(CONTENT, "Plain");
    game.apply("Berserk").unwrap();
    assert_eq!(game.state().runs().len(), 1);
    assert_eq!(Solo::playing(CONTENT, "Brute").state().runs().len(), 1);
}

#[test]
fn each_coming_and_going_of_a_stack_triggers_a_run_of_its_own() {
    let mut game = Solo::playing(CONTENT, "Watcher");
    (0..3).for_each(|_| _ = game.apply("Haste").unwrap());
    game.wait(3.0);
    assert_eq!(run_ids(&mut game).len(), 6);
}

#[test]
fn a_passive_that_is_granted_again_is_another_run() {
    let mut game = Solo::playing(CONTENT, "Plain");
    for _ in 0..2 {
        game.with("Lamp", |actor, item| actor.give_item(item))
            .unwrap();
        game.with("Lamp", |actor, item| actor.take_item(item))
            .unwrap();
    }
    assert_eq!(run_ids(&mut game).len(), 2);
}

#[test]
fn a_filter_applies_to_the_instigator_too() {
    let mut game = Solo::new(CONTENT);
    let (other, boss) = (
        game.world.spawn(NewActor::default()).unwrap(),
        game.id("Boss"),
    );
    for _ in 0..2 {
        let payload = Payload::default().with_instigator(other);
        game.with("Tip", |actor, tip| actor.activate_with(tip, payload))
            .unwrap();
        game.world.actor_mut(other).add_tag(boss).unwrap();
    }
    assert_eq!(game.world.value(other, game.id("Gold")), Some(1.0));
}
