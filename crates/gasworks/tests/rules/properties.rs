//! What holds however the game is played.

use std::collections::BTreeSet;

use gasworks::{AbilitySystem, AttributeId, CueKind, EffectId, EventKind, Span, World};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::play::{CONTENT, Game, Move};

fn moves() -> impl Strategy<Value = Vec<Move>> {
    prop::collection::vec(any::<u64>().prop_map(Move), 1..150)
}

fn values(actor: &AbilitySystem) -> Vec<(&'static str, f32, f32)> {
    actor
        .attributes()
        .map(|(id, current)| (CONTENT.name(id), actor.base(id).unwrap(), current))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn saving_and_restoring_changes_nothing_later(seed: u64, moves in moves()) {
        let (mut plain, mut restored) = (Game::new(seed), Game::new(seed));
        for next in moves {
            plain.play(&[next]);
            restored.play(&[next]);
            let bytes = postcard::to_stdvec(&restored.world.state()).unwrap();
            restored.world = World::from_state(CONTENT.clone(), postcard::from_bytes(&bytes).unwrap()).unwrap();
        }
        prop_assert_eq!(plain.world.state(), restored.world.state());
        prop_assert_eq!(plain.events, restored.events);
    }

    #[test]
    fn step_size_changes_nothing(seed: u64, moves in moves(), hertz in 7u32..150) {
        let (mut at_once, mut stepped) = (Game::new(seed), Game::new(seed));
        at_once.play(&moves);
        moves.into_iter().for_each(|next| stepped.play_in_steps(next, Span::per_tick(hertz)));
        prop_assert_eq!(at_once.world.state(), stepped.world.state());
        prop_assert_eq!(at_once.events, stepped.events);
    }

    #[test]
    fn removing_a_held_effect_restores_every_value(seed: u64, moves in moves(), name in prop::sample::select(&["Bulwark", "Haste", "Vitality"][..])) {
        let mut game = Game::new(seed);
        game.play(&moves);
        let (id, effect) = (*game.actors.last().unwrap(), CONTENT.find::<EffectId>(name).unwrap());
        let before = values(game.world.actor(id).unwrap());
        let Ok(handle) = game.world.actor_mut(id).apply(effect) else { return Ok(()) };
        game.world.actor_mut(id).remove_stacks(handle, 1).unwrap();
        prop_assert_eq!(before, values(game.world.actor(id).unwrap()));
    }

    #[test]
    fn bad_calls_give_errors_and_leave_valid_finite_state(seed: u64, moves in moves()) {
        let mut game = Game::new(seed);
        game.hostile = true;
        for next in moves {
            game.play(&[next]);
            for actor in game.world.actors() {
                prop_assert_eq!(actor.validate(&CONTENT), Ok(()));
                prop_assert!(values(actor).iter().all(|(_, base, current)| base.is_finite() && current.is_finite()));
            }
        }
    }

    #[test]
    fn a_listener_that_follows_events_knows_the_state(seed: u64, moves in moves()) {
        let mut game = Game::new(seed);
        game.play(&moves);
        let health: AttributeId = CONTENT.find("Health").unwrap();
        for &id in &game.actors {
            let (mut playing, mut last_health) = (BTreeSet::new(), None);
            for event in game.events.iter().filter(|event| event.actor == id) {
                match &event.kind {
                    EventKind::Cue(cue) if cue.kind == CueKind::Added => prop_assert!(playing.insert(cue.id)),
                    EventKind::Cue(cue) if cue.kind == CueKind::Removed => prop_assert!(playing.remove(&cue.id)),
                    &EventKind::AttributeChanged { attribute, old, new, .. } if attribute == health => {
                        prop_assert_eq!(last_health.replace(new).unwrap_or(old), old);
                    }
                    _ => {}
                }
            }
            let actor = game.world.actor(id);
            prop_assert_eq!(playing, actor.into_iter().flat_map(|actor| actor.looping_cues(&CONTENT)).map(|cue| cue.id).collect());
            if let (Some(actor), Some(_)) = (actor, last_health) {
                prop_assert_eq!(last_health, actor.value(health));
            }
        }
    }

    #[test]
    fn damaged_state_is_refused_or_harmless(seed: u64, moves in moves(), damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 40)) {
        let mut game = Game::new(seed);
        game.play(&moves);
        let bytes = postcard::to_stdvec(game.world.actor(*game.actors.last().unwrap()).unwrap()).unwrap();
        for (place, byte) in damage {
            let (mut bytes, mut game) = (bytes.clone(), game.clone());
            *place.get_mut(&mut bytes[2..]) = byte;
            if postcard::from_bytes(&bytes).is_ok_and(|actor| game.world.restore_actor(actor).is_ok()) {
                game.play(&moves[..moves.len().min(5)]);
                prop_assert!(game.world.actors().all(|actor| actor.validate(&CONTENT).is_ok()));
            }
        }
    }
}

#[test]
fn a_worlds_state_holds_friendly_fire() {
    let mut world = World::new(CONTENT.clone(), 0);
    world.set_friendly_fire(true);
    let restored = World::from_state(CONTENT.clone(), world.state()).unwrap();
    assert!(restored.friendly_fire());
}
