//! Values under a maximum that moves, and divisors that cancel out.

use crate::Solo;

const POOL: &str = "
    attributes.MaxHealth = 100
    attributes.Health = { base = 100, min = 0, max = 'MaxHealth' }
    effects.Heal.modifiers = [{ attribute = 'Health', add = 500 }]
    effects.Hurt.modifiers = [{ attribute = 'Health', add = -10 }]
    effects.Giant = { duration = 1, on_expire = ['Hurt'], modifiers = [{ attribute = 'MaxHealth', multiply = 2 }] }
    effects.Titan = { duration = 9, modifiers = [{ attribute = 'MaxHealth', add = 100 }] }
    abilities.Swap.steps = [{ remove = 'Giant' }, { apply = 'Titan' }]
    archetypes.Ogre = { attributes = { Health = 150 }, effects = ['Titan'] }";

fn swollen() -> Solo {
    let mut game = Solo::new(POOL);
    game.apply("Giant").unwrap();
    game.apply("Heal").unwrap();
    game
}

#[test]
fn damage_as_a_maximum_falls_comes_off_the_new_maximum() {
    let mut game = swollen();
    game.wait(1.0);
    assert_eq!(game.value("Health"), 90.0);
}

#[test]
fn swapping_one_maximum_for_another_loses_nothing() {
    let mut game = swollen();
    game.activate("Swap").unwrap();
    assert_eq!(game.value("Health"), 200.0);
}

#[test]
fn a_starting_value_is_bounded_with_the_starting_effects_on() {
    assert_eq!(Solo::playing(POOL, "Ogre").value("Health"), 150.0);
}

#[test]
fn divisors_that_sum_to_zero_count_as_one_despite_rounding() {
    for (divisor, times) in [(0.8, 5), (0.9, 10), (0.99, 100)] {
        for stacking in ["", "stacking = {},"] {
            let mut game = Solo::new(&format!(
                "attributes.Speed = 100
                 effects.E = {{ duration = 1, {stacking} modifiers = [{{ attribute = 'Speed', divide = {divisor} }}] }}"
            ));
            (0..times).for_each(|_| _ = game.apply("E").unwrap());
            assert_eq!(game.value("Speed"), 100.0, "{divisor} {stacking}");
        }
    }
}

#[test]
fn swapping_items_loses_nothing_whatever_the_order_of_their_effects() {
    let items = "
        items.Mail = { slot = 'Body', effects = ['Titan'] }
        items.Thorns = { slot = 'Body', effects = ['Hurt', 'Titan'] }";
    let mut game = Solo::new(&format!("{POOL}{items}"));
    for name in ["Mail", "Thorns"] {
        game.with(name, |actor, item| actor.give_item(item))
            .unwrap();
    }
    game.apply("Heal").unwrap();
    game.with("Thorns", |actor, item| actor.equip(item))
        .unwrap();
    assert_eq!(game.value("Health"), 190.0);
}
