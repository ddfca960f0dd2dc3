//! What one ability sets off: in its owner, who predicts it, and in others, who are told.

use bevy::prelude::*;

use crate::game::{Game, *};

fn grant(game: &mut Game, player: Player, abilities: &[&str]) {
    for ability in abilities {
        let granted = game
            .host()
            .change(player.id, |mut actor| actor.grant(id(ability)));
        granted.unwrap();
    }
    game.wait(1000);
}

#[test]
fn chains_triggers_and_executions_on_oneself_are_predicted() {
    let mut game = Game::new();
    let player = game.player(lag(400));
    grant(&mut game, player, &["Combo", "Finisher", "Flinch"]);
    let corrections = game.corrections(player).len();

    game.at(player).tap("Combo");
    game.wait(350);
    assert_eq!(game.at(player).value(player.id, "Health"), 90.0);
    assert_eq!(game.at(player).activations(player.id, "Flinch"), 1);
    assert_eq!(game.host().value(player.id, "Health"), 100.0);

    game.wait(2000);
    assert!(game.host().position(player.id).distance(Vec3::NEG_X) < 0.01);
    assert_eq!(game.corrections(player).len(), corrections);
    game.assert_converged();
}

#[test]
fn knockback_costs_its_victim_one_correction() {
    let mut game = Game::new();
    let (bully, victim) = (game.player(lag(100)), game.player(lag(100)));
    grant(&mut game, bully, &["Shove"]);
    let start = game.host().position(victim.id);

    game.at(bully).tap("Shove");
    game.wait(2000);

    let carried = game.at(victim).position(victim.id) - start;
    assert!(carried.distance(Vec3::Z * 3.0) < 0.06, "{carried}");
    assert_eq!(game.corrections(victim).len(), 1);
    game.assert_converged();
}
