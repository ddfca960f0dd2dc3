//! Times a client's frame in a match of six bots at 250 ms, with and without a replay in each.
//!
//! Run it with `cargo bench --workspace --bench correction`.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{ClientHandle, Harness};
use cpu_time::ThreadTime;
use gasworks_shell::commands::machine;
use gasworks_shell::matches::Skill;
use gasworks_shell::{Sample, SamplePlugin, online};
use shooter::game::Rules;

const SEED: u64 = 1;
const ROUND_TRIP: Duration = Duration::from_millis(250);

/// The CPU time of each frame.
#[derive(Resource, Default)]
struct Frames(Vec<Duration>);

fn time_frames(app: &mut App) {
    let stop = |mut frames: ResMut<Frames>| {
        if let Some(started) = frames.0.last_mut() {
            *started = ThreadTime::now().as_duration() - *started;
        }
    };
    let start = |mut frames: ResMut<Frames>| frames.0.push(ThreadTime::now().as_duration());
    app.init_resource::<Frames>()
        .add_systems(First, start)
        .add_systems(Last, stop);
}

/// The mean and the 99th percentile, since it was last asked.
fn take_times(game: &mut Harness, clients: &[ClientHandle]) -> [Duration; 2] {
    let mut frames = Vec::new();
    for &client in clients {
        frames.append(&mut game.client(client).world_mut().resource_mut::<Frames>().0);
    }
    frames.sort();
    let mean = frames.iter().sum::<Duration>() / frames.len() as u32;
    [mean, frames[frames.len() * 99 / 100]]
}

fn main() {
    let rules = Rules::load(None).expect("the shooter's content should load");
    let mut game = Harness::new(SEED, move |app| {
        let (rules, seed) = (rules.clone(), Some(SEED));
        time_frames(app.add_plugins(SamplePlugin { rules, seed }));
    });
    let server = game.server().insert_resource(Dedicated);
    machine::open(server, machine::endless("Works")).expect("the map should open");
    for index in 0..6 {
        let link = Faults::default().round_trip(ROUND_TRIP);
        let client = game.join(online::join_as(&machine::bot_name(index)), link);
        Rules::add_bot(game.client(client), index as u64, Skill::Hard);
    }
    game.run_for(Duration::from_secs(5));
    let clients = game.clients();
    let (usual, replaying) = clients.split_at(3);
    replaying.iter().for_each(|&it| game.force_rollback(it));
    take_times(&mut game, &clients);

    game.run_for(Duration::from_secs(60));
    let [usual, replaying] = [usual, replaying].map(|it| take_times(&mut game, it));
    println!("A client's frame        mean       p99");
    for (name, [mean, p99]) in [("as usual", usual), ("with a replay", replaying)] {
        println!("{name:18}{mean:>10.0?}{p99:>10.0?}");
    }
    let ratio = replaying[0].div_duration_f64(usual[0]);
    println!("A replay makes the mean frame {ratio:.1} times as long.");
}
