//! Shots are judged as their shooter saw the world, within a cap.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use crate::game::{Game, *};

/// Whether a ray hits a running monster that is right in the shooter's sights.
fn hits_what_it_sees(round_trip: u64, max_rewind: u64) -> bool {
    let mut game = Game::with(move |app| {
        app.world_mut().resource_mut::<NetSettings>().max_rewind = ms(max_rewind);
    });
    let shooter = game.player(lag(round_trip));
    let mut running = ActorInput::default();
    running.set_movement(Vec3::Z.to_vector());
    let monster = game
        .host()
        .spawn_actor("Monster", (pawn(Vec3::new(10.0, 0.0, -9.0)), running));
    game.wait(1500);

    let seen_at = game.at(shooter).position(monster);
    game.at(shooter).controls().set_aim(seen_at.to_vector());
    game.at(shooter).tap("Snipe");
    game.wait(1000);
    game.host().value(monster, "Health") < 100.0
}

#[test]
fn the_server_rewinds_targets_to_where_the_shooter_saw_them() {
    assert!(hits_what_it_sees(0, 500));
    assert!(hits_what_it_sees(200, 500));
}

#[test]
fn it_rewinds_no_further_than_the_cap() {
    assert!(!hits_what_it_sees(200, 100));
}

#[test]
fn a_shot_flies_at_once_for_its_owner_and_the_hit_is_reported_back() {
    let mut game = Game::new();
    let monster = game.host().spawn_actor("Monster", pawn(Vec3::X * 15.0));
    let (shooter, other) = (game.player(lag(200).loss(0.2)), game.player(lag(0)));

    game.at(shooter).tap("Fire");
    game.wait(50);
    assert_eq!(game.at(shooter).count::<Shot>(), 1);
    assert_eq!(game.host().count::<Shot>(), 0);
    assert_eq!(game.at(shooter).value(monster, "Health"), 100.0);

    game.wait(500);
    assert_eq!(game.at(shooter).count::<Shot>(), 1);
    // With so much loss, the shooter may run up to half a second ahead.
    game.wait(200);
    assert_eq!(game.at(other).count::<Shot>(), 1);
    // Its shot has stopped at the monster that it sees.
    assert_eq!(game.at(shooter).count::<Shot>(), 0);

    game.wait(2500);
    let hits = |world: &World| {
        world
            .events(monster)
            .filter(|it| matches!(it, EventKind::Hit(_)))
            .count()
    };
    assert_eq!((hits(game.at(shooter)), hits(game.at(other))), (1, 0));
    assert_eq!(game.at(shooter).value(monster, "Health"), 90.0);
    assert_eq!(game.at(shooter).count::<Shot>(), 0);
}

#[test]
fn a_replay_leaves_a_shot_its_entity() {
    let mut game = Game::new();
    let shooter = game.player(lag(200));
    game.force_rollback(shooter.client);
    let shot = |world: &mut World| {
        world
            .query_filtered::<Entity, With<Shot>>()
            .single(world)
            .unwrap()
    };

    game.at(shooter).tap("Fire");
    game.wait(50);
    let launched = shot(game.at(shooter));
    game.wait(600);
    assert_eq!(shot(game.at(shooter)), launched);
}

#[test]
fn a_target_that_has_teleported_cannot_be_hit_where_it_was() {
    let mut game = Game::new();
    let monster = game.host().spawn_actor("Monster", pawn(Vec3::X * 10.0));
    let shooter = game.player(lag(200));
    game.host().teleport(monster, Vec3::Z * 10.0);
    game.at(shooter).tap("Snipe");
    game.wait(1000);

    assert_eq!(game.host().activations(shooter.id, "Snipe"), 1);
    assert_eq!(game.host().value(monster, "Health"), 100.0);
}
