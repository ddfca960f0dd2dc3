//! One long game in three dimensions whose result is pinned, so that a platform or a change that
//! alters it is noticed. It has stairs, slopes, a lift, rays, grenades and monsters that find paths.

use gasworks::{
    ActorId, Content, Controls, EventKind, InputId, NewActor, Space, Span, Team, Vector, World,
};
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use wasm_bindgen_test::wasm_bindgen_test as test;

const EXPECTED: &str = "1e8c79799abf498d";

const TICKS: u32 = 60 * World::TICK_RATE;

struct Player {
    actor: ActorId,
    controls: Controls,
    random: fastrand::Rng,
}

impl Player {
    /// It draws no `usize`, since that has another width in a browser.
    fn play(&mut self, world: &World, inputs: &[InputId], target: ActorId) {
        let input = inputs[self.random.u32(..inputs.len() as u32) as usize];
        if self.random.u8(..6) == 0 {
            self.controls.set_held(input, self.random.bool());
        }
        if self.random.u8(..45) == 0 {
            self.controls
                .set_movement(crate::in_cube(&mut self.random, 1.0));
        }
        let [own, other] = [self.actor, target].map(|it| world.space().position(it));
        if let Some((own, other)) = own.zip(other) {
            self.controls
                .set_aim(other - own + crate::in_cube(&mut self.random, 0.7));
        }
    }
}

#[test]
fn a_long_game_in_three_dimensions_always_ends_the_same() {
    let content = Content::builder()
        .natives(gasworks_physics::natives())
        .toml("game.toml", include_str!("determinism.toml"))
        .file("yard.glb", crate::yard().to_glb())
        .build()
        .unwrap();
    let inputs: Vec<InputId> = content.all().collect();
    let mut world = World::new(content.clone(), 2027);
    let mut everyone = world.load_map(content.find("Yard").unwrap()).unwrap();
    let starts = [
        [-10.0, 1.2, -11.0],
        [10.0, 4.0, -8.0],
        [-10.0, 3.0, 10.0],
        [4.0, 1.0, 5.0],
    ];
    let mut players = Vec::new();
    for (number, start) in (0..).zip(starts) {
        let hero = NewActor::new(content.find("Hero").unwrap()).with_team(Team(1 + number % 2));
        let actor = world
            .spawn(hero.with_position(Vector::from(start)))
            .unwrap();
        everyone.push(actor);
        players.push(Player {
            actor,
            controls: Controls::IDLE,
            random: fastrand::Rng::with_seed(number.into()),
        });
    }

    let (mut hasher, mut hits, mut deaths) = (blake3::Hasher::new(), 0, 0);
    for tick in 0..TICKS {
        for (number, player) in players.iter_mut().enumerate() {
            let target = everyone[(number + tick as usize / 200) % everyone.len()];
            player.play(&world, &inputs, target);
            world
                .actor_mut(player.actor)
                .control(player.controls)
                .unwrap();
        }
        world.advance(Span::per_tick(World::TICK_RATE));
        for event in world.drain_events().collect::<Vec<_>>() {
            hasher.update(format!("{event:?}").as_bytes());
            hits += u32::from(matches!(event.kind, EventKind::Hit(_)));
            if let EventKind::Died { .. } = event.kind {
                deaths += 1;
                world.actor_mut(event.actor).respawn().unwrap();
            }
        }
        for &actor in &everyone {
            hasher.update(&world.encode_own_state(Some(actor)));
        }
    }
    // A save's bytes are the same everywhere too, so one that is written here opens there.
    hasher.update(
        &world
            .save()
            .to_bytes(gasworks::save::Encoding::Binary)
            .unwrap(),
    );

    assert!(hits > 100 && deaths > 5, "{hits} hits, {deaths} deaths");
    assert_eq!(
        &hasher.finalize().to_hex()[..16],
        EXPECTED,
        "If you changed a rule, movement, an event, the layout of the state or determinism.toml on purpose, put the \
         new hash in EXPECTED. Otherwise this platform computes differently, and its clients would be corrected all the time."
    );
}
