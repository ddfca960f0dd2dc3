//! Death, respawn and travel.

use crate::Solo;

const CONTENT: &str = "
    attributes = { Health = 100, Armor = 0 }
    effects.Burn = { duration = 9, period = 1, execute_on_apply = false, modifiers = [{ attribute = 'Health', add = -1 }] }
    effects.Title = { duration = 9, survives = ['death'] }
    effects.Plate = { duration = 'infinite', modifiers = [{ attribute = 'Armor', add = 5 }] }
    abilities.Knight = { passive = true, steps = [{ apply = 'Plate' }] }";

#[test]
fn what_lands_on_the_dead_does_not_follow_them_back() {
    let mut game = Solo::new(CONTENT);
    game.world.actor_mut(game.actor).die(None).unwrap();
    game.apply("Burn").unwrap();
    game.apply("Title").unwrap();
    game.world.actor_mut(game.actor).respawn().unwrap();
    game.wait(2.0);
    assert_eq!((game.value("Health"), game.value("Armor")), (100.0, 5.0));
    assert_eq!(game.state().stacks(game.id("Title")), 1);
}

#[test]
fn passives_start_again_after_travel() {
    let mut game = Solo::new(CONTENT);
    game.world.actor_mut(game.actor).travel().unwrap();
    assert_eq!(game.value("Armor"), 5.0);
}
