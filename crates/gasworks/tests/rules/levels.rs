//! What follows an actor's level.

use crate::Solo;

fn hero() -> Solo {
    Solo::playing(
        "attributes = { Armor = 0, MaxMana = 0, Mana = { max = 'MaxMana', keep_ratio = true } }
         effects.Training = { duration = 'infinite', modifiers = [{ attribute = 'Armor', add = '10 * level' }] }
         abilities = { Slash = {}, Zap = {} }
         items.Wand.abilities = [{ ability = 'Zap', level = 'level' }]
         [archetypes.Hero]
         attributes = { Armor = 0, MaxMana = '100 * level', Mana = '100 * level' }
         effects = ['Training']
         abilities = ['Slash']
         items = ['Wand']",
        "Hero",
    )
}

fn reach(game: &mut Solo, level: u16) {
    game.world.actor_mut(game.actor).set_level(level).unwrap();
}

#[test]
fn starting_effects_follow_the_level() {
    let mut game = hero();
    reach(&mut game, 3);
    assert_eq!(game.value("Armor"), 30.0);
}

#[test]
fn only_abilities_with_a_level_formula_follow_the_level() {
    let mut game = hero();
    let slash = game.state().abilities()[0].handle();
    let mut actor = game.world.actor_mut(game.actor);
    actor.set_ability_level(slash, 4.0).unwrap();
    reach(&mut game, 2);
    let levels = game.state().abilities().iter().map(|grant| grant.level());
    assert_eq!(levels.collect::<Vec<_>>(), [4.0, 2.0]);
}

#[test]
fn a_pool_that_keeps_its_ratio_does_not_grow_twice() {
    let mut game = hero();
    game.with("Mana", |actor, mana| actor.set_base(mana, 25.0))
        .unwrap();
    reach(&mut game, 2);
    assert_eq!(game.value("Mana"), 50.0);
}
