//! What executions report, and what formulas make of stacks.

use gasworks::EventKind;

use crate::Solo;

const CONTENT: &str = "
    tags.Hurt = ''
    attributes = { Health = 100, Gold = 0, Damage = { meta = true, post_execute = 'Take' } }
    executions.Take = { outputs = [{ attribute = 'Health', add = '-Damage' }], outcome = { amount = 'Damage', target_event = 'Hurt' } }
    executions.Swing = { outputs = [{ attribute = 'Damage', add = 4 }], outcome.amount = 99 }
    executions.Poke.outcome.target_event = 'Hurt'
    executions.Loot.outputs = [{ attribute = 'Gold', add = 'random(0, 1000)' }]
    effects.FlameSword = { executions = ['Swing'], modifiers = [{ attribute = 'Damage', add = 10 }, { attribute = 'Damage', add = 5 }] }
    effects.Poke.executions = ['Poke']
    effects.Loot.executions = ['Loot', 'Loot']
    effects.Fury = { duration = 1, stacking.on_expire = 'remove_one', modifiers = [{ attribute = 'Gold', override = '10 * stacks' }] }";

/// The amounts of the hits, and the magnitudes of the gameplay events.
fn reported(effect: &str) -> (Vec<f32>, Vec<f32>) {
    let (mut game, mut hits, mut events) = (Solo::new(CONTENT), Vec::new(), Vec::new());
    game.apply(effect).unwrap();
    for event in game.events() {
        match event {
            EventKind::Hit(outcome) => hits.push(outcome.amount),
            EventKind::Gameplay(event) => events.push(event.payload.magnitude),
            _ => {}
        }
    }
    (hits, events)
}

#[test]
fn an_effect_that_hurts_in_parts_reports_their_sum_once() {
    assert_eq!(reported("FlameSword"), (vec![19.0], vec![19.0]));
}

#[test]
fn an_outcome_without_an_amount_still_sends_its_event() {
    assert_eq!(reported("Poke").1, [0.0]);
}

#[test]
fn an_execution_that_runs_twice_rolls_twice() {
    let mut game = Solo::new(CONTENT);
    game.apply("Loot").unwrap();
    let gains = game.events().into_iter().filter_map(|event| match event {
        EventKind::AttributeChanged { old, new, .. } => Some(new - old),
        _ => None,
    });
    let gains: Vec<_> = gains.collect();
    assert!((gains[0] - gains[1]).abs() > 0.01, "{gains:?}");
}

#[test]
fn a_held_modifier_that_reads_stacks_follows_them() {
    let mut game = Solo::new(CONTENT);
    (0..3).for_each(|_| _ = game.apply("Fury").unwrap());
    assert_eq!(game.value("Gold"), 30.0);
    game.wait(1.0);
    assert_eq!(game.value("Gold"), 20.0);
}
