//! What ten times the monsters cost: `cargo bench -p gasworks_physics --bench monsters`.
//!
//! Monsters with minds chase players, who run in circles among pillars. The larger horde is measured
//! twice: with ten times the players and the ground, and crowded into the same field.

use std::time::Duration;

use cpu_time::ThreadTime;
use gasworks::{ActorId, Content, Controls, NewActor, Span, Team, Vector, World};
use gasworks_physics::generate::LevelBuilder;

const ROUNDS: usize = 3;
const TICKS: u32 = 300;

const GAME: &str = "
maps.Field.level = 'field.glb'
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
mind = { sight = 60, memory = 60, abilities = [{ ability = 'Bite', range = 1.5 }] }
";

/// A square of pillars, with four players for each 16 of them.
struct Field {
    content: Content,
    side: f32,
    players: usize,
}

fn main() {
    let (small, large) = (Field::new(1), Field::new(10));
    for pawns_block in [false, true] {
        for monsters in [50, 200] {
            let best = |field, count| {
                (0..ROUNDS)
                    .map(|_| tick_time(field, count, pawns_block))
                    .min()
                    .unwrap_or_default()
            };
            let few = best(&small, monsters);
            let [spread, crowded] =
                [&large, &small].map(|field| best(field, 10 * monsters).div_duration_f64(few));
            println!(
                "pawns_block = {pawns_block}: a tick of {monsters} takes {few:.0?}; of ten times as many {spread:.1}x, or in the same field {crowded:.1}x"
            );
        }
    }
}

impl Field {
    fn new(area: usize) -> Self {
        let side = 100.0 * (area as f32).sqrt();
        let (edge, rows) = (side / 2.0 + 10.0, (side / 25.0).round() as i32);
        let mut level =
            LevelBuilder::default().cuboid("Floor", [-edge, -1.0, -edge], [edge, 0.0, edge]);
        for index in 0..rows * rows {
            let [x, z] =
                [index / rows, index % rows].map(|it| it as f32 * 25.0 + 10.0 - side / 2.0);
            level = level.cuboid("Pillar", [x, 0.0, z], [x + 3.0, 3.0, z + 3.0]);
        }
        let files = Content::builder()
            .toml("game.toml", GAME)
            .file("field.glb", level.to_glb());
        let content = files.natives(gasworks_physics::natives()).build().unwrap();
        Self {
            content,
            side,
            players: 4 * area,
        }
    }
}

fn tick_time(field: &Field, monsters: usize, pawns_block: bool) -> Duration {
    let content = &field.content;
    let (mut world, mut random) = (World::new(content.clone(), 0), fastrand::Rng::with_seed(1));
    world.load_map(content.find("Field").unwrap()).unwrap();
    world.set_pawns_block(pawns_block);
    let mut spawn = |archetype, team| {
        let place = Vector::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * field.side;
        let new = NewActor::new(content.find(archetype).unwrap()).with_team(Team(team));
        world.spawn(new.with_position(place)).unwrap()
    };
    let players: Vec<_> = (0..field.players).map(|_| spawn("Player", 1)).collect();
    let horde: Vec<_> = (0..monsters).map(|_| spawn("Monster", 2)).collect();
    play(&mut world, &players, 60);
    let start = ThreadTime::now();
    play(&mut world, &players, TICKS);
    let elapsed = start.elapsed();
    let hunting = horde
        .iter()
        .filter(|&&it| world.mind(it).unwrap().enemy().is_some());
    assert!(hunting.count() > monsters * 2 / 3);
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
