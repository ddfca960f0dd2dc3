//! Times what a thousand things that do not change add to a server's tick, and to a client's frame that replays.
//!
//! Run it with `cargo bench --workspace --bench replay`.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_gasworks::gasworks::NewItems;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{ClientHandle, Harness};
use serde::{Deserialize, Serialize};

const THINGS: u16 = 1000;
const ROUNDS: u32 = 20;
const TICKS: u32 = 120;

const CONTENT: &str = r#"
used_by_game = true
attributes = { Speed = 6, Power = 0 }
affixes.Mighty = { attribute = "Power", add = 1 }
items.Ring = { stack = 1, slot = "Finger", affixes = ["Mighty"] }
archetypes.Hero = { attributes = ["Speed", "Power"], bag = { capacity = 1000 } }
maps.Yard.starts = [[0, 0]]
modes.Walk = { archetype = "Hero", pawn = { speed = "Speed" } }
"#;

#[derive(Component, Serialize, Deserialize)]
struct RolledBack(Vec<(u16, f64)>);

#[derive(Component, Serialize, Deserialize)]
struct OwnerOnly(Vec<(u16, f64)>);

type Load = fn(&mut EntityWorldMut);

fn entries() -> Vec<(u16, f64)> {
    (0..THINGS).map(|it| (it, f64::from(it).sqrt())).collect()
}

fn fill_bag(player: &mut EntityWorldMut) {
    let content = player.resource::<GameContent>();
    let (ring, affix) = (
        content.find("Ring").unwrap(),
        content.find("Mighty").unwrap(),
    );
    for (level, roll) in entries() {
        player.with_actor(move |mut actor| {
            actor.add_items(
                NewItems::new(ring)
                    .with_level(level + 1)
                    .with_affix(affix, roll),
            )
        });
    }
}

#[derive(Resource, Default)]
struct Stopwatch {
    started: Option<Instant>,
    total: Duration,
}

fn game(app: &mut App) {
    let start = |mut watch: ResMut<Stopwatch>| watch.started = Some(Instant::now());
    let stop = |mut watch: ResMut<Stopwatch>| {
        let lap = watch.started.take().map(|it| it.elapsed());
        watch.total += lap.unwrap_or_default();
    };
    app.add_plugins((
        AbilityPlugin::new(Content::from_toml(CONTENT).unwrap()),
        NetPlugin::new("bench"),
    ))
    .add_plugins(GameModePlugin::default().dedicated().open("Yard"))
    .predict::<RolledBack>()
    .replicate_to_owner::<OwnerOnly>()
    .init_resource::<Stopwatch>()
    .add_systems(First, start)
    .add_systems(Last, stop);
}

struct Contender {
    name: &'static str,
    harness: Harness,
    client: ClientHandle,
    /// Of the server and of the client.
    best: [Duration; 2],
}

impl Contender {
    /// A player who walks, and replays 250 ms on every tick.
    fn new((name, load): (&'static str, Load)) -> Self {
        let mut harness = Harness::new(1, game);
        let client = harness.join(
            Join::default(),
            Faults::default().round_trip(Duration::from_millis(250)),
        );
        harness.run_for(Duration::from_secs(3));
        let world = harness.server().world_mut();
        let player =
            with_game(world, |game| game.players()[0]).expect("the match should have begun");
        load(&mut world.entity_mut(player));
        harness
            .client(client)
            .world_mut()
            .resource_mut::<LocalInput>()
            .set_movement(Vec3::X.to_vector());
        harness.run_for(Duration::from_secs(5));
        harness.force_rollback(client);
        Self {
            name,
            harness,
            client,
            best: [Duration::MAX; 2],
        }
    }

    fn round(&mut self) {
        let take = |app: &mut App| {
            std::mem::take(&mut app.world_mut().resource_mut::<Stopwatch>().total) / TICKS
        };
        (0..TICKS).for_each(|_| self.harness.step());
        let times = [
            take(self.harness.server()),
            take(self.harness.client(self.client)),
        ];
        self.best = [0, 1].map(|side| self.best[side].min(times[side]));
    }
}

fn main() {
    let loads: [(_, Load); 4] = [
        ("nothing", |_| {}),
        ("a bag", fill_bag),
        ("`replicate_to_owner`", |player| {
            _ = player.insert(OwnerOnly(entries()))
        }),
        ("`predict`", |player| {
            _ = player.insert(RolledBack(entries()))
        }),
    ];
    let mut contenders = loads.map(Contender::new);
    for _ in 0..ROUNDS {
        contenders.iter_mut().for_each(Contender::round);
    }
    let bare = contenders[0].best;
    println!("{THINGS} things in        Server's tick      Client's frame");
    for Contender {
        name,
        harness,
        best,
        ..
    } in contenders
    {
        let [server, client] = [0, 1].map(|side| {
            format!(
                "{:8.1?} {:5.2}x",
                best[side],
                best[side].div_duration_f64(bare[side])
            )
        });
        println!("{name:22} {server}    {client}");
        assert!(
            harness.finish().is_clean(),
            "the client should have all of it"
        );
    }
}
