//! A game's own mover and geometry are predicted like ours.

use bevy::prelude::*;
use bevy_gasworks::gasworks::{Hit, Overlap, Space, Sweep, Vector};
use bevy_gasworks::prelude::*;

use crate::game::{Game, *};

/// Steering accelerates, so the velocity is state that must roll back.
fn skate(
    mut pawns: Query<(&mut Body, &AvatarOf), Without<Mover>>,
    actors: Query<&Abilities>,
    clock: Res<Clock>,
) {
    for (mut body, owner) in &mut pawns {
        if let Ok(actor) = actors.get(owner.0) {
            body.velocity += actor.controls().movement().to_vec3() * clock.step_secs();
            let step = body.velocity * clock.step_secs();
            body.position += step;
        }
    }
}

#[test]
fn a_replaced_mover_rolls_back_and_is_not_corrected() {
    let mut game = Game::with(|app| {
        app.add_systems(Predicted, skate.in_set(PredictedSystems::Movement));
    });
    let player = game.player(lag(200));
    let pawn = game.host().actor(player.id).avatar().unwrap();
    game.host().entity_mut(pawn).remove::<Mover>();
    game.wait(1000);
    let corrections = game.corrections(player).len();

    game.force_rollback(player.client);
    game.at(player).walk(Vec3::X);
    game.wait(2000);

    let skated = game.at(player).position(player.id).x;
    assert!((skated - 2.0).abs() < 0.1, "{skated}");
    assert_eq!(game.corrections(player).len(), corrections);
    assert_eq!(game.nondeterminism(player.client), None);
    game.assert_converged();
}

/// One round pillar, which `SimpleSpace` could not describe.
struct Pillar;

impl Space for Pillar {
    fn position(&self, _: ActorId) -> Option<Vector> {
        None
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        hits.extend(sweep.against_sphere(Vector::new(5.0, 0.0, 0.0), 2.0));
    }

    fn overlap(&self, _: &Overlap, _: &mut Vec<Hit>) {}
}

#[test]
fn a_games_own_space_stops_pawns_and_shots() {
    let mut game = Game::with(|app| {
        app.insert_resource(Scenery::new(Pillar));
    });
    let player = game.player(lag(200));
    let hidden = game.host().spawn_actor("Monster", pawn(Vec3::X * 9.0));

    game.at(player).tap("Snipe");
    game.at(player).tap("Fire");
    game.at(player).walk(Vec3::X);
    game.wait(2000);

    let reached = game.at(player).position(player.id).x;
    assert!((reached - 2.5).abs() < 0.02, "{reached}");
    assert_eq!(game.host().value(hidden, "Health"), 100.0);
    assert_eq!(game.host().cues(player.id, "GameplayCue.Impact").len(), 1);
    assert_eq!(game.corrections(player), [""; 0]);
    game.assert_converged();
}
