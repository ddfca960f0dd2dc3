//! What ten times the monsters cost: `cargo bench -p gasworks_physics --bench monsters`.
//!
//! Monsters with minds chase four players, who run in circles among pillars.

use std::fmt::Write;
use std::time::{Duration, Instant};

use gasworks::{ActorId, Content, Controls, NewActor, Span, Team, Vector, World};

const ROUNDS: usize = 5;
const TICKS: u32 = 300;

const GAME: &str = "
attributes.Health = 1e9
effects.Wound.modifiers = [{ attribute = 'Health', add = -1 }]
abilities.Bite = { cooldown = 1, steps = ['commit', { apply = 'Wound', to = 'targets' }] }

[archetypes.Player]
attributes = ['Health']
body = { radius = 0.4, height = 1.8 }
movement = { speed = 6 }

[archetypes.Monster]
extends = 'Player'
abilities = ['Bite']
movement = { speed = 4 }
mind = { sight = 200, memory = 60, abilities = [{ ability = 'Bite', range = 1.5 }] }
";

fn main() {
    let content = content();
    for pawns_block in [false, true] {
        for monsters in [50, 200] {
            let best = |count| {
                (0..ROUNDS)
                    .map(|_| tick_time(&content, count, pawns_block))
                    .min()
            };
            let [few, many] = [monsters, 10 * monsters].map(|it| best(it).unwrap_or_default());
            let ratio = many.div_duration_f64(few);
            println!(
                "pawns_block = {pawns_block}: a tick of {monsters} takes {few:.0?}, of ten times as many {many:.0?}: {ratio:.1}x"
            );
        }
    }
}

fn content() -> Content {
    let mut map = String::from("maps.Field.walls = [{ from = [-60, -1, -60], to = [60, 0, 60] },");
    for (x, z) in (-2..2).flat_map(|x| (-2..2).map(move |z| (x * 25 + 10, z * 25 + 10))) {
        let _ = write!(
            map,
            "{{ from = [{x}, 0, {z}], to = [{}, 3, {}] }},",
            x + 3,
            z + 3
        );
    }
    let files = Content::builder().toml("game", GAME).toml("map", map + "]");
    files.natives(gasworks_physics::natives()).build().unwrap()
}

fn tick_time(content: &Content, monsters: usize, pawns_block: bool) -> Duration {
    let (mut world, mut random) = (World::new(content.clone(), 0), fastrand::Rng::with_seed(1));
    world.load_map(content.find("Field").unwrap()).unwrap();
    world.set_pawns_block(pawns_block);
    let mut spawn = |archetype, team| {
        let place = Vector::new(random.f32() - 0.5, 0.03, random.f32() - 0.5) * 100.0;
        let new = NewActor::new(content.find(archetype).unwrap()).with_team(Team(team));
        world.spawn(new.with_position(place)).unwrap()
    };
    let players = [(); 4].map(|()| spawn("Player", 1));
    let horde: Vec<_> = (0..monsters).map(|_| spawn("Monster", 2)).collect();
    play(&mut world, &players, 60);
    let start = Instant::now();
    play(&mut world, &players, TICKS);
    let elapsed = start.elapsed();
    let hunting = horde
        .iter()
        .filter(|&&it| world.mind(it).unwrap().enemy().is_some());
    assert!(hunting.count() > monsters * 9 / 10);
    elapsed / TICKS
}

fn play(world: &mut World, players: &[ActorId], ticks: u32) {
    for _ in 0..ticks {
        let (mut controls, angle) = (Controls::IDLE, world.now().as_secs() as f32);
        controls.set_movement(Vector::new(angle.cos(), 0.0, angle.sin()));
        for &player in players {
            world.actor_mut(player).control(controls).unwrap();
        }
        world.advance(Span::per_tick(World::TICK_RATE));
        world.drain_events().for_each(drop);
    }
}
