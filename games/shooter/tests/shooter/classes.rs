//! The Bulwark's barrier and the Runner's rewind.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use crate::duel::{Duel, EYE, assert_near, on_the_gallery};

#[test]
fn a_barrier_stops_enemy_fire_until_it_lapses_and_lets_its_owners_through() {
    let mut duel = Duel::at(10.0);
    let (hero, rival) = (duel.hero, duel.rival);
    duel.aim(vec3(10.0, -EYE, 0.0));
    duel.controls(rival)
        .set_aim(vec3(-10.0, -EYE, 0.0).normalize().to_vector());
    duel.tap("Ability", 1.0);
    duel.tap("Fire", 0.5);
    duel.tap_as(rival, "Fire", 0.5);
    assert_near(duel.damage_dealt(), 16.0, 0.01);
    assert_eq!(duel.value(hero, "Health"), 100.0);

    duel.wait(7.0);
    duel.tap_as(rival, "Fire", 0.5);
    assert!(duel.value(hero, "Health") < 100.0);
    duel.finish();
}

#[test]
fn a_runner_goes_back_to_the_place_and_the_health_of_three_seconds_ago() {
    let mut duel = Duel::at(35.0);
    let hero = duel.hero;
    duel.tap("Class", 3.5);
    duel.controls(hero).set_movement(Vec3::X.to_vector());
    duel.set(hero, "Health", 30.0);
    duel.wait(1.0);
    duel.controls(hero).set_movement(Vec3::ZERO.to_vector());
    duel.wait(0.5);
    assert!(duel.body(hero).position.x > -14.5);

    duel.tap("Ability", 1.5);
    assert_near(
        duel.body(hero).position.distance(on_the_gallery(-20.0)),
        0.0,
        0.05,
    );
    assert_eq!(duel.value(hero, "Health"), 100.0);
    duel.finish();
}

#[test]
fn a_class_is_changed_only_just_after_spawning() {
    let mut duel = Duel::at(35.0);
    duel.wait(5.0);
    duel.tap("Class", 0.5);
    let bulwark = duel.id("Class.Bulwark");
    assert!(duel.actor(duel.hero).has_tag(bulwark));
}
