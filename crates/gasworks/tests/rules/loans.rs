//! Effects that an item, a run or a zone takes back: each takes its own and no other.

use gasworks::{EventKind, NewActor, Payload, Vector, Zone};

use crate::Solo;

const CONTENT: &str = "
    tags.Boon = ''
    attributes.Speed = 100
    effects.Haste = { duration = 'infinite', tags = ['Boon'], stacking = { limit = 1 }, modifiers = [{ attribute = 'Speed', add = 10 }] }
    effects.Rush = { duration = 5, tags = ['Boon'], stacking = {}, modifiers = [{ attribute = 'Speed', add = 1 }] }
    effects.Draught = { duration = 'infinite', modifiers = [{ attribute = 'Speed', add = 5 }] }
    effects.Ward = { duration = 1, immune_to = ['Boon'] }
    items.Boots.effects = ['Haste']
    items.Cloak.effects = ['Haste']
    zones.Wind = { radius = 2, effects = ['Haste'] }
    zones.Breeze = { radius = 2, effects = ['Draught'] }
    abilities.Urge.steps = [{ apply = 'Rush', to = 'targets', while_active = true }, 'wait_forever']";

impl Solo {
    fn stand_at(&mut self, x: f32) {
        let place = Vector::new(x, 0.0, 0.0);
        self.world.space_mut().place(self.actor, place, 0.1);
        self.wait(0.1);
    }

    fn add_zone(&mut self, name: &str, x: f32) {
        let (place, now) = (Vector::new(x, 0.0, 0.0), self.world.now());
        let zone = Zone::new(self.world.content(), self.id(name), place, now).unwrap();
        self.world.add_zone(zone).unwrap();
    }
}

/// Another actor runs `Urge` on this one for `seconds`, with `meanwhile` at the end of them.
fn urged(game: &mut Solo, seconds: f64, meanwhile: impl FnOnce(&mut Solo)) {
    let (other, urge) = (
        game.world.spawn(NewActor::default()).unwrap(),
        game.id("Urge"),
    );
    let payload = Payload::default().with_target(game.actor);
    let mut caster = game.world.actor_mut(other);
    caster.activate_with(urge, payload).unwrap();
    game.wait(seconds);
    meanwhile(game);
    game.world.actor_mut(other).cancel(urge).unwrap();
}

#[test]
fn a_full_stack_stays_while_another_item_holds_it() {
    let mut game = Solo::new(CONTENT);
    for name in ["Boots", "Cloak"] {
        game.with(name, |actor, item| actor.give_item(item))
            .unwrap();
    }
    game.with("Boots", |actor, item| actor.take_item(item))
        .unwrap();
    assert_eq!(game.value("Speed"), 110.0);
    game.with("Cloak", |actor, item| actor.take_item(item))
        .unwrap();
    assert_eq!(game.value("Speed"), 100.0);
}

#[test]
fn a_run_takes_back_only_what_it_added() {
    let mut game = Solo::new(CONTENT);
    game.apply("Rush").unwrap();
    urged(&mut game, 0.0, |game| {
        assert_eq!(game.value("Speed"), 102.0)
    });
    assert_eq!(game.value("Speed"), 101.0);

    game.apply("Ward").unwrap();
    urged(&mut game, 0.0, |_| {});
    assert_eq!(game.value("Speed"), 101.0, "its effect was refused");

    game.wait(2.0);
    urged(&mut game, 6.0, |game| _ = game.apply("Rush").unwrap());
    assert_eq!(game.value("Speed"), 101.0, "its effect had expired");
}

#[test]
fn leaving_one_of_two_zones_does_not_interrupt_their_effect() {
    let mut game = Solo::new(CONTENT);
    game.add_zone("Wind", 0.0);
    game.add_zone("Wind", 3.0);
    game.stand_at(1.5);
    game.stand_at(0.0);
    let removed = |event: &EventKind| matches!(event, EventKind::EffectRemoved { .. });
    assert!(!game.events().iter().any(removed));
    game.stand_at(9.0);
    assert_eq!(game.value("Speed"), 100.0);
}

#[test]
fn zones_in_one_place_each_put_back_and_take_back_their_own() {
    let mut game = Solo::new(CONTENT);
    for x in [0.0, 0.0, 1.0] {
        game.add_zone("Breeze", x);
    }
    game.stand_at(0.0);
    assert_eq!(game.value("Speed"), 115.0);
    game.stand_at(9.0);
    assert_eq!(game.value("Speed"), 100.0);

    game.stand_at(2.5);
    game.apply("Draught").unwrap();
    game.with("Draught", |actor, effect| actor.remove_effect(effect))
        .unwrap();
    game.apply("Draught").unwrap();
    game.wait(0.1);
    assert_eq!(game.value("Speed"), 110.0);
}

#[test]
fn a_zone_takes_hold_once_an_immunity_ends_and_reports_it_once() {
    let mut game = Solo::new(CONTENT);
    game.add_zone("Wind", 0.0);
    game.apply("Ward").unwrap();
    game.stand_at(0.0);
    assert_eq!(game.value("Speed"), 100.0);
    game.wait(1.0);
    assert_eq!(game.value("Speed"), 110.0);
    let refused = |event: &EventKind| matches!(event, EventKind::EffectRefused { .. });
    assert_eq!(game.events().into_iter().filter(refused).count(), 1);
}
