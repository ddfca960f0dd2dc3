//! The three guns and the grenade.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::save::{Encoding, Save, Saved, load_world, save_world};

use crate::duel::{Duel, EYE, assert_near, on_the_gallery};

#[test]
fn the_rifle_does_double_to_the_head_and_less_from_afar() {
    let (chest, head) = (0.0, 0.68);
    for (distance, height, damage) in [(10.0, chest, 16.0), (10.0, head, 32.0), (41.0, chest, 9.0)]
    {
        let mut duel = Duel::at(distance);
        duel.aim(vec3(distance, height - EYE, 0.0));
        duel.tap("Fire", 0.5);
        assert_near(duel.damage_dealt(), damage, 0.01);
        assert_eq!(duel.value(duel.hero, "Bullets"), 29.0);
        duel.finish();
    }
}

#[test]
fn an_empty_rifle_reloads_by_itself_from_the_reserve() {
    let mut duel = Duel::at(10.0);
    duel.aim(Vec3::Y);
    duel.set(duel.hero, "Bullets", 1.0);
    duel.set(duel.hero, "SpareBullets", 12.0);
    duel.wait(0.5);
    duel.tap("Fire", 2.2);
    let ammo = ["Bullets", "SpareBullets"].map(|it| duel.value(duel.hero, it));
    assert_eq!(ammo, [12.0, 0.0]);
    duel.finish();
}

#[test]
fn the_scattergun_is_for_close_quarters() {
    let [near, far] = [2.5, 25.0].map(|distance| {
        let mut duel = Duel::at(distance);
        duel.aim(vec3(distance, -0.2 - EYE, 0.0));
        duel.tap("Weapon2", 0.5);
        duel.tap("Fire", 0.5);
        let damage = duel.damage_dealt();
        duel.finish();
        damage
    });
    assert_near(near, 88.0, 0.01);
    assert!(far < 10.0, "{far}");
}

#[test]
fn a_rocket_at_the_feet_throws_its_shooter_a_storey_high_on_its_screen_too() {
    let mut duel = Duel::at(30.0);
    let hero = duel.hero;
    duel.tap("Weapon3", 0.5);
    duel.aim(Vec3::NEG_Y + Vec3::X * 0.05);
    duel.tap("Jump", 0.05);
    duel.tap("Fire", 0.0);
    let (mut seen, mut real) = (0.0_f32, 0.0_f32);
    for _ in 0..40 {
        duel.wait(0.05);
        real = real.max(duel.body(hero).position.y);
        let world = duel.game.client(hero.client).world();
        let pawn = ActorRef::local(world).unwrap().avatar().unwrap();
        seen = seen.max(world.get::<Body>(pawn).unwrap().position.y);
    }
    assert!(real - on_the_gallery(0.0).y > 4.0, "{real}");
    assert_near(seen, real, 0.02);
    let health = duel.value(hero, "Health");
    assert!((70.0..90.0).contains(&health), "{health}");
    duel.finish();
}

#[test]
fn a_grenade_bounces_until_its_fuse_has_burnt() {
    let mut duel = Duel::at(3.0);
    duel.aim(Vec3::NEG_Y + Vec3::X * 0.02);
    duel.tap("Grenade", 2.0);
    assert_eq!(duel.value(duel.hero, "Grenades"), 1.0);
    assert_eq!(duel.damage_dealt(), 0.0);
    duel.wait(0.6);
    assert!(duel.damage_dealt() > 15.0);
    duel.finish();
}

#[test]
fn a_save_keeps_the_gun_in_hand_its_ammunition_and_a_rocket_in_flight() {
    let mut duel = Duel::at(38.0);
    for (fighter, name) in [(duel.hero, "hero"), (duel.rival, "rival")] {
        let player = duel.actor(fighter).entity();
        let world = duel.game.server().world_mut();
        world.entity_mut(player).insert(Saved::named(name));
    }
    let players = [duel.hero, duel.rival].map(|it| duel.actor(it).entity());
    let (health, rockets) = (duel.id("Health"), duel.id("Rockets"));
    let launcher = duel.id("Weapon.Launcher");
    duel.tap("Weapon3", 0.5);
    duel.tap("Fire", 0.7);
    let save = save_world(duel.game.server().world_mut()).unwrap();
    let bytes = save.to_bytes(Encoding::Binary).unwrap();
    duel.tap("Weapon1", 1.5);
    let after_the_blast = duel.value(duel.rival, "Health");
    assert!(after_the_blast < 50.0);

    let world = duel.game.server().world_mut();
    load_world(world, &Save::from_bytes(&bytes).unwrap()).unwrap();
    assert_eq!(
        ActorRef::of(world, players[1]).unwrap().value(health),
        Some(100.0)
    );
    duel.wait(1.5);
    let world = duel.game.server().world();
    let [hero, rival] = players.map(|it| ActorRef::of(world, it).unwrap());
    assert!(hero.has_tag(launcher));
    assert_eq!(hero.value(rockets), Some(2.0));
    assert_near(rival.value(health).unwrap(), after_the_blast, 0.5);
    duel.game.assert_converged();
}
