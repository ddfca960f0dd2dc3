//! The rules of the game, played alone and without a network.

use arena::game::{Bot, Monster};
use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use crate::solo::Solo;

/// The hero stands on open floor and aims along +x, at a rival 4 m away.
const HERO_AT: Vec3 = Vec3::new(-12.0, 0.0, -15.0);
const RIVAL_AT: Vec3 = Vec3::new(-8.0, 0.0, -15.0);

/// The hero, and a rival who does nothing.
fn duel() -> (Solo, Entity, Entity) {
    let mut duel = Solo::open("DM-Yard?game=Endless?bots=2");
    duel.clear_monsters();
    duel.lull_bots();
    let (hero, rival) = (duel.hero, duel.bots()[0]);
    let start = duel.body(hero).position;
    assert!(start.distance(duel.body(rival).position) > 10.0);
    duel.body(hero).teleport(HERO_AT);
    duel.body(rival).teleport(RIVAL_AT);
    (duel, hero, rival)
}

#[test]
fn a_held_bolt_kills_and_the_victim_comes_back_whole() {
    let (mut duel, hero, rival) = duel();
    duel.set(rival, "Health", 20.0);
    duel.hold("Bolt", 1.0);
    assert!(duel.actor(rival).is_dead() && duel.actor(rival).avatar().is_none());
    assert_eq!((duel.score(hero).kills, duel.score(rival).deaths), (1, 1));

    duel.wait(2.0);
    assert!(duel.actor(rival).avatar().is_some());
    assert_eq!(duel.value(rival, "Health"), 100.0);

    duel.body(rival).teleport(RIVAL_AT);
    duel.set(rival, "Health", 1.0);
    duel.hold("Bolt", 0.5);
    assert_eq!(duel.score(rival).deaths, 2);
}

#[test]
fn a_wall_stops_bolts_and_walkers() {
    let (mut duel, hero, rival) = duel();
    duel.put(hero, -4.0, 0.0);
    duel.put(rival, 4.0, 0.0);
    duel.controls().set_movement(Vec3::X.to_vector());
    duel.hold("Bolt", 2.0);
    assert_eq!(duel.value(rival, "Health"), 100.0);
    assert!((duel.body(hero).position.x + 2.0).abs() < 0.05);
}

#[test]
fn a_fireball_costs_mana_and_burns_for_twelve() {
    let (mut duel, hero, rival) = duel();
    duel.hold("Fireball", 0.1);
    assert_eq!(duel.value(hero, "Mana"), 70.0);
    duel.wait(0.4);
    assert!(duel.actor(rival).has_tag(duel.id("State.Burning")));
    let after_the_blow = duel.value(rival, "Health");
    duel.wait(4.0);
    assert_eq!(duel.value(rival, "Health"), after_the_blow - 12.0);
}

#[test]
fn a_dash_covers_four_metres() {
    let (mut duel, hero, _) = duel();
    duel.hold("Dash", 0.5);
    assert!((duel.body(hero).position.distance(HERO_AT) - 4.0).abs() < 0.01);
}

#[test]
fn a_stun_roots_for_a_second() {
    let (mut duel, hero, rival) = duel();
    duel.hold("Stun", 0.9);
    assert_eq!(
        (duel.value(rival, "Speed"), duel.value(hero, "Speed")),
        (0.0, 6.0)
    );
    duel.wait(0.2);
    assert_eq!(duel.value(rival, "Speed"), 6.0);
}

#[test]
fn a_potion_waits_until_it_is_needed_and_then_comes_back() {
    let (mut duel, hero, _) = duel();
    duel.body(hero).teleport(Vec3::new(0.0, 0.0, 8.0));
    duel.wait(1.0);
    duel.set(hero, "Health", 10.0);
    duel.wait(9.0);
    assert_eq!(duel.value(hero, "Health"), 50.0);
    duel.wait(2.0);
    assert_eq!(duel.value(hero, "Health"), 90.0);
}

#[test]
fn a_monster_hunts_and_is_replaced_once_slain() {
    let mut duel = Solo::open("DM-Yard?game=Endless");
    let (hero, monsters) = (duel.hero, duel.all::<Monster>());
    monsters[1..]
        .iter()
        .for_each(|&it| _ = duel.app.world_mut().despawn(it));
    duel.body(hero).teleport(HERO_AT);
    duel.body(monsters[0]).teleport(HERO_AT + Vec3::X * 6.0);
    duel.wait(2.5);
    assert!(duel.value(hero, "Health") < 100.0);
    assert_eq!(duel.count::<AvatarOf>(), 1);

    duel.app.insert_resource(Bot::new(1));
    duel.wait(4.0);
    assert_eq!((duel.score(hero).monsters, duel.count::<Monster>()), (1, 0));
    duel.app.world_mut().remove_resource::<Bot>();
    *duel.controls() = duel.controls().neutral();
    duel.wait(6.0);
    assert_eq!(duel.count::<Monster>(), 1);
}

#[test]
fn a_power_cell_adds_half_for_ten_seconds() {
    let mut solo = Solo::open("DM-Foundry?game=Endless");
    solo.clear_monsters();
    solo.put(solo.hero, 0.0, 0.0);
    solo.wait(9.9);
    assert_eq!(solo.value(solo.hero, "Power"), 1.5);
    solo.wait(0.2);
    assert_eq!(solo.value(solo.hero, "Power"), 1.0);
}
