//! Times a pool beside plain spawning, for entities of several weights.
//!
//! Run it with `cargo bench --workspace --bench pool`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_gasworks::{Pool, PoolWorldExt};

const ALIVE: usize = 1000;
const ROUNDS: u32 = 200;

#[derive(Component)]
struct Fuse;

#[derive(Component, Deref)]
struct Ribbon(Vec<Vec3>);

type Create = fn(&mut EntityWorldMut);

fn bare(_: &mut EntityWorldMut) {}

fn light(entity: &mut EntityWorldMut) {
    entity.insert((Name::new("spark"), Transform::default()));
}

fn family(entity: &mut EntityWorldMut) {
    light(entity);
    for _ in 0..8 {
        entity.with_child((Name::new("part"), Transform::default()));
    }
}

/// Stands for a mesh or a collider that is computed for each entity.
fn computed(entity: &mut EntityWorldMut) {
    light(entity);
    let point = |step: u16| Quat::from_rotation_y(black_box(step.into())) * Vec3::X;
    entity.insert(Ribbon((0..1000).map(point).collect()));
}

fn spawn_and_despawn(world: &mut World, create: Create) {
    let spawn = |_| {
        let mut entity = world.spawn(Fuse);
        create(&mut entity);
        entity.id()
    };
    let alive: Vec<_> = (0..ALIVE).map(spawn).collect();
    assert!(alive.into_iter().all(|entity| world.despawn(entity)));
}

fn take_and_give_back(world: &mut World, pool: Entity) {
    let take = |_| world.take_from(pool, Fuse).expect("the pool has no cap");
    let alive: Vec<_> = (0..ALIVE).map(take).collect();
    assert!(alive.into_iter().all(|lease| world.give_back(lease)));
}

fn time(run: impl FnOnce()) -> Duration {
    let started = Instant::now();
    run();
    started.elapsed()
}

/// The two take turns, and each keeps its best round.
fn race(name: &str, create: Create, parked: usize) {
    let (mut plain, mut pooled) = (World::new(), World::new());
    let pool = pooled.spawn(Pool::new(create).prewarm(parked)).id();
    let mut best = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        best[0] = best[0].min(time(|| spawn_and_despawn(&mut plain, create)));
        best[1] = best[1].min(time(|| take_and_give_back(&mut pooled, pool)));
    }
    let [plain, pooled] = best.map(|round| round.as_nanos() as f64 / ALIVE as f64);
    let ratio = pooled / plain;
    println!("| {name} | {plain:.0} ns | {pooled:.0} ns | {ratio:.2}× |");
}

fn main() {
    println!("| Entity | Spawn and despawn | Take and give back | Pool ÷ spawning |");
    println!("| --- | --- | --- | --- |");
    race("One component", bare, ALIVE);
    race("A name and a transform", light, ALIVE);
    race("The same, in a pool of 100,000", light, 100_000);
    race("With 8 children", family, ALIVE);
    race("With 1,000 computed points", computed, ALIVE);
}
