//! Random play on the worst links ends with every client in agreement with the server.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{ClientHandle, Observation};
use fastrand::Rng;

use crate::game::{Game, *};

const INPUTS: [&str; 7] = ["Fire", "Cast", "Dash", "Sprint", "Guard", "Snipe", "Decree"];
const EFFECTS: [&str; 5] = ["Stun", "Burn", "Slow", "Shield", "Regeneration"];

fn faults(random: &mut Rng) -> Faults {
    lag(random.u64(..=500))
        .jitter(ms(random.u64(..=250)))
        .loss(random.f64() * 0.25)
        .duplication(random.f64() * 0.25)
        .outage(ms(random.u64(3000..8000)), ms(random.u64(..=3000)))
}

fn join(game: &mut Game, random: &mut Rng) -> ClientHandle {
    let client = game.join(Join::default(), faults(random));
    game.set_drift(client, 0.995 + random.f64() * 0.01);
    client
}

fn play(seed: u64) -> Game {
    let mut random = Rng::with_seed(seed);
    let mut game = Game::seeded(seed, |app| {
        app.world_mut()
            .resource_mut::<NetSettings>()
            .relevancy_radius = Some(12.0);
    });
    let [leaver, checked, _] = [(); 3].map(|()| join(&mut game, &mut random));
    for turn in 0..100 {
        for client in game.clients() {
            let world = game.client(client).world_mut();
            let direction = Quat::from_rotation_y(random.f32() * 7.0) * Vec3::X;
            world.walk(direction);
            world.controls().set_aim(direction.zyx().to_vector());
            world
                .controls()
                .set_held(id(random.choice(INPUTS).unwrap()), random.bool());
        }
        let world = game.host();
        let actors: Vec<_> = world
            .query::<&Abilities>()
            .iter(world)
            .map(|it| it.id())
            .collect();
        if let Some(actor) = random.choice(actors).filter(|_| turn % 4 == 0) {
            world.apply(random.choice(EFFECTS).unwrap(), actor);
        }
        if turn == 97 {
            game.force_rollback(checked);
        }
        if turn == 60 {
            game.leave(leaver);
            join(&mut game, &mut random);
        }
        game.wait(100);
    }
    assert_eq!(game.nondeterminism(checked), None, "seed {seed}");
    game.settle();
    game
}

/// Checks that no one-shot was heard twice unless it was retracted, and gives the loops that a handler would still play.
fn playing(world: &World) -> Vec<(ActorId, u64)> {
    let mut counts = BTreeMap::new();
    for event in world.heard::<ActorEvent>() {
        if let EventKind::CueRetracted(cue) = &event.kind {
            counts.remove(&(true, event.actor, cue.id.to_bits()));
        }
        if let EventKind::Cue(cue) = &event.kind {
            let key = (cue.kind == CueKind::Executed, event.actor, cue.id.to_bits());
            let count: &mut i32 = counts.entry(key).or_default();
            *count += match cue.kind {
                CueKind::Executed | CueKind::WhileActive => 1,
                CueKind::Removed => -1,
                CueKind::Added => 0,
            };
            assert!((0..=1).contains(count), "{event:?}");
        }
    }
    let on = counts
        .into_iter()
        .filter(|&((one_shot, ..), count)| !one_shot && count > 0);
    on.map(|((_, actor, cue), _)| (actor, cue)).collect()
}

#[test]
fn clients_and_their_cues_converge() {
    for seed in 0..4 {
        let mut game = play(seed);
        assert_eq!(game.divergences(), [], "seed {seed}");
        let on_server = playing(game.host());
        for client in game.clients() {
            let world = game.client(client).world();
            let mut expected = on_server.clone();
            expected.retain(|&(actor, _)| world.sees(actor));
            assert_eq!(playing(world), expected, "seed {seed}");
        }
    }
}

#[test]
fn a_seed_repeats_exactly() {
    let outcome = |mut game: Game| {
        let client = game.clients()[0];
        let world = game.client(client).world_mut();
        (
            Observation::live(world),
            world.resource::<Client>().stats(),
            world.heard::<ActorEvent>().to_vec(),
        )
    };
    assert!(outcome(play(99)) == outcome(play(99)));
}
