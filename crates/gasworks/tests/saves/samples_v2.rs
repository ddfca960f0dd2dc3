//! Files that version 2 wrote. They are never written again: a new version adds its own.

use gasworks::save::{Save, SigningKey};
use gasworks::{Content, Space, Span, Vector, World};
use serde_json::Value;

use crate::continuity::GAME;
use crate::samples::assert_kept;
use crate::{Solo, json, lines};

/// Played with the expansion, loaded without it, and saved again with a signature.
pub const WORLD: &[u8] = include_bytes!("v2/world.json");
const BINARY: &[u8] = include_bytes!("v2/world.sav");
/// What the world lacks.
pub const RARE: &[u8] = include_bytes!("v2/rare.json");
/// A pawn that has respawned, teleported and jumped, and is in the air.
pub const PAWN: &[u8] = include_bytes!("v2/pawn.json");
const PAWN_GAME: &str = include_str!("v2/pawn.toml");
/// A server's, with an effect that has rolled and an arrow whose damage is secret.
pub const GUARDED: &[u8] = include_bytes!("v2/guarded.json");
const GUARDED_GAME: &str = include_str!("v2/guarded.toml");
/// In the middle of a chase, with a homing lance in flight, summons, a ward that has been met and a past.
pub const BETWEEN: &[u8] = include_bytes!("v2/between.json");
const BETWEEN_GAME: &str = include_str!("v2/between.toml");
/// A hero crouches on a rising lift, and monsters draw their bows, stroll and go home.
pub const PAWNS: &[u8] = include_bytes!("v2/pawns.json");
const PAWNS_GAME: &str = include_str!("v2/pawns.toml");
/// A soldier's aim is thrown off, and a guard is on its way to a jump pad.
pub const WEAPONS: &[u8] = include_bytes!("v2/weapons.json");
const WEAPONS_GAME: &str = include_str!("../content/v1/weapons.toml");
/// A hero with a ring, skills and a hotbar, among drops. It was saved by content that lacked an item, an affix and a skill.
pub const ITEMS: &[u8] = include_bytes!("v2/items.json");
const EXPANSION: &str = include_str!("v2/expansion.toml");
const SECRET: [u8; 32] = [7; 32];

#[test]
fn both_encodings_hold_the_same_and_the_signature_still_holds() {
    let [text, binary] = [WORLD, BINARY].map(|bytes| Save::from_bytes(bytes).unwrap());
    assert_eq!(text, binary);
    binary.verify(&SigningKey::derive(&SECRET)).unwrap();
}

#[test]
fn every_value_is_saved_again() {
    for (bytes, game) in [
        (WORLD, GAME),
        (RARE, GAME),
        (PAWN, PAWN_GAME),
        (GUARDED, GUARDED_GAME),
        (BETWEEN, BETWEEN_GAME),
        (PAWNS, PAWNS_GAME),
        (WEAPONS, WEAPONS_GAME),
    ] {
        let save = Save::from_bytes(bytes).unwrap();
        let (world, _) = World::load(Content::from_toml(game).unwrap(), &save).unwrap();
        let [mut then, now] =
            [save, world.save()].map(|save| json(&save).parse::<Value>().unwrap());
        let fields = then.as_object_mut().unwrap();
        fields.retain(|key, _| !matches!(&**key, "version" | "game" | "signature"));
        assert_kept(&then, &now, "");
    }
}

#[test]
fn with_the_expansion_it_opens_whole_and_goes_on() {
    let content = Content::from_toml(&format!("{GAME}{EXPANSION}")).unwrap();
    let (world, report) = World::load(content, &Save::from_bytes(BINARY).unwrap()).unwrap();
    assert_eq!(lines(&report), [""; 0]);
    let summary = world.save().summary();
    assert!(summary.actors.iter().all(|actor| actor.dormant.is_empty()));
    assert_eq!(summary.zones, ["Banner", "Shrine"]);

    let ids: Vec<_> = world.actors().map(|actor| actor.id()).collect();
    let mut game = Solo {
        world,
        hero: ids[2],
    };
    assert_eq!(game.state().archetype(), Some(game.id("Paladin")));
    assert_eq!(
        ["Faith", "Arrows", "Might"].map(|name| game.value(name)),
        [10.0, 3.0, 5.0]
    );
    assert_eq!(
        (game.abilities(), game.tags()),
        (vec!["Smite", "Chant", "Plant"], vec!["Holy"])
    );
    let (sling, bolts) = (game.id("Sling"), game.id("Bolts"));
    assert_eq!(game.state().stowed_value(sling, bolts), Some(5.0));

    game.hero = ids[0];
    game.world.advance(Span::from_secs(2.5));
    assert_eq!((game.value("Health"), game.value("Score")), (30.0, 104.0));
}

#[test]
fn a_pawn_finishes_its_jump() {
    let content = Content::from_toml(PAWN_GAME).unwrap();
    let (mut world, _) = World::load(content, &Save::from_bytes(PAWN).unwrap()).unwrap();
    let hero = world.actors().next().unwrap().id();
    let before = world.space().body(hero).unwrap().position;
    world.advance(Span::from_secs(0.05));
    assert!(world.space().body(hero).unwrap().position.y > before.y);
    world.advance(Span::SECOND);
    assert!(world.mover(hero).unwrap().is_grounded());
}

#[test]
fn an_arrow_does_the_damage_that_was_rolled_in_secret() {
    let content = Content::from_toml(GUARDED_GAME).unwrap();
    let health = content.find("Health").unwrap();
    let (mut world, _) = World::load(content, &Save::from_bytes(GUARDED).unwrap()).unwrap();
    let foe = world.actors().last().unwrap().id();
    world.advance(Span::SECOND);
    assert_eq!(
        world.actor(foe).unwrap().value_f64(health),
        Some(95.70312264)
    );
}

#[test]
fn a_chase_goes_on_with_its_lance_and_its_summons() {
    let content = Content::from_toml(BETWEEN_GAME).unwrap();
    let health = content.find("Health").unwrap();
    let (mut world, _) = World::load(content, &Save::from_bytes(BETWEEN).unwrap()).unwrap();
    world.advance(Span::from_secs(6.0));

    let healths: Vec<_> = world.actors().filter_map(|it| it.value(health)).collect();
    assert_eq!(healths, [100.0, 86.5, 100.0, 98.5, 98.5]);
    let hero = world.actors().next().unwrap().id();
    assert_eq!(
        world.space().position(hero),
        Some(Vector::new(7.0001183, 0.015381217, 0.0))
    );
}

#[test]
fn a_lift_goes_on_with_its_rider_and_a_monster_looses_its_arrow() {
    let content = Content::from_toml(PAWNS_GAME).unwrap();
    let (mut world, _) = World::load(content.clone(), &Save::from_bytes(PAWNS).unwrap()).unwrap();
    world.advance(Span::from_secs(1.5));
    let hero = world.actors().next().unwrap().id();
    assert!((world.space().position(hero).unwrap().y - 4.82).abs() < 0.02);
    assert_eq!(
        world.value(hero, content.find("Health").unwrap()),
        Some(99.0)
    );
}
