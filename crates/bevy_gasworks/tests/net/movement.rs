//! What is drawn moves smoothly, whatever the link does.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use crate::game::{Game, *};

fn drawn_game() -> Game {
    Game::with(|app| {
        app.add_observer(|add: On<Add, Body>, mut commands: Commands| {
            commands.entity(add.entity).insert(Transform::default());
        });
    })
}

/// How far an actor is drawn to move in each of the next frames on one client.
fn strides(game: &mut Game, viewer: Player, actor: ActorId, frames: usize) -> Vec<f32> {
    let drawn = |world: &World| {
        let pawn = world.actor(actor).avatar().unwrap();
        world.get::<Transform>(pawn).unwrap().translation
    };
    let mut stride = || {
        let before = drawn(game.at(viewer));
        game.step();
        drawn(game.at(viewer)).distance(before)
    };
    (0..frames).map(|_| stride()).collect()
}

#[test]
fn others_glide_between_snapshots_in_spite_of_loss_and_jitter() {
    let mut game = drawn_game();
    let (walker, viewer) = (
        game.player(lag(0)),
        game.player(lag(150).jitter(ms(40)).loss(0.05)),
    );
    game.at(walker).walk(Vec3::NEG_X);
    game.wait(1000);

    let strides = strides(&mut game, viewer, walker.id, 180);
    assert!(
        strides.iter().all(|stride| (0.08..0.12).contains(stride)),
        "{strides:?}"
    );
}

#[test]
fn the_own_pawn_moves_on_frames_that_have_no_tick() {
    let mut game = drawn_game();
    let player = game.player(lag(100));
    game.at(player).walk(Vec3::NEG_X);
    game.wait(500);

    game.set_drift(player.client, 0.25);
    let strides = strides(&mut game, player, player.id, 4);
    assert!(
        strides.iter().all(|stride| (0.02..0.03).contains(stride)),
        "{strides:?}"
    );
}

#[test]
fn a_correction_is_eased_in_and_a_teleport_is_not() {
    let mut game = drawn_game();
    let player = game.player(lag(100));
    let longest = |strides: &[f32]| strides.iter().copied().fold(0.0, f32::max);

    let pawn = game.host().actor(player.id).avatar().unwrap();
    game.host().get_mut::<Body>(pawn).unwrap().position.x = -2.0;
    let eased = strides(&mut game, player, player.id, 60);
    assert!(longest(&eased) < 0.5);
    assert!((eased.iter().sum::<f32>() - 2.0).abs() < 0.01);

    game.host().teleport(player.id, Vec3::X * 18.0);
    assert!(longest(&strides(&mut game, player, player.id, 60)) > 19.99);
}
