//! Files that version 1 wrote. They are never written again: a new version adds its own.

use gasworks::save::{Encoding, Save};
use gasworks::{AbilityId, ActorId, Span, World};

use crate::play::CONTENT;

const JSON: &[u8] = include_bytes!("v1/world.json");
const BINARY: &[u8] = include_bytes!("v1/world.sav");

#[test]
fn both_encodings_hold_the_same() {
    assert_eq!(
        [JSON, BINARY].map(Encoding::of),
        [Some(Encoding::Json), Some(Encoding::Binary)]
    );
    assert_eq!(
        Save::from_bytes(JSON).unwrap(),
        Save::from_bytes(BINARY).unwrap()
    );
}

#[test]
fn version_1_opens_with_nothing_lost_and_goes_on() {
    let save = Save::from_bytes(BINARY).unwrap();
    let (mut world, report) = World::load(CONTENT.clone(), &save).unwrap();
    assert!(report.is_empty(), "{report}");
    assert_eq!(
        save.get("quest").unwrap(),
        Some(("Find the well".to_owned(), 2))
    );
    let (then, now) = (save.summary(), world.save().summary());
    assert_eq!((now.time, &now.actors), (Some(10.5), &then.actors));
    assert_eq!(
        (now.projectiles, now.zones),
        (
            vec!["Bolt".to_owned()],
            vec!["Potion".to_owned(), "Aura".to_owned()]
        )
    );

    let ids: Vec<ActorId> = world.actors().map(|actor| actor.id()).collect();
    let [count, swing] = ["Count", "Swing"].map(|name| CONTENT.find::<AbilityId>(name).unwrap());
    let running = |world: &World| {
        [(0, count), (2, swing)].map(|(who, it)| world.actor(ids[who]).unwrap().is_running(it))
    };
    world.advance(Span::from_secs(0.49));
    assert_eq!((running(&world), world.actors().count()), ([true, true], 4));
    world.advance(Span::from_secs(0.01));
    assert_eq!(running(&world), [false, false]);
    let readiness = world.actor(ids[2]).unwrap().readiness(&CONTENT, swing);
    assert_eq!(
        (readiness.charges, readiness.time_left(world.now())),
        (1, Span::from_secs(0.4))
    );
}

#[test]
fn a_summary_needs_no_content() {
    let text = Save::from_bytes(BINARY).unwrap().summary().to_string();
    for line in [
        "save, version 1, of a world at 10.5 s",
        "actor 2v1: Sage, level 1",
        "  items: Wand, Staff",
        "zones: Potion, Aura",
        "game data: quest",
    ] {
        assert!(text.lines().any(|it| it == line), "{line} in {text}");
    }
}
