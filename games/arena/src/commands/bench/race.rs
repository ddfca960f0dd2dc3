//! The arena and a rival, taking turns tick by tick, so that whatever else the machine does slows both alike.

use std::io;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use fastrand::Rng;
use gasworks_shell::commands::figures::rounded;
use gasworks_shell::commands::{Console, Failure, machine};
use gasworks_shell::matches::Kill;

use super::crowd::Crowd;
use super::lateness::Lateness;
use super::outcome::{Delay, Outcome};
use super::picture::Picture;
use super::samples::Samples;
use super::stage::{Stage, TICK_RATE};

/// For everyone to join and find a fight. These are not measured.
const WARM_UP_SECONDS: u32 = 6;

/// A server lets one address begin only so many handshakes, so the later clients start in turn.
const JOINS_AT_ONCE: usize = 100;
const JOINS_A_SECOND: usize = 20;

/// The picture is checked once in so many ticks. That visits each phase between two snapshots.
const PICTURE_INTERVAL: u32 = 7;

/// Another network stack, which moves the same crowd.
pub trait Rival {
    const NAME: &str;

    /// A server with an entity for each of the crowd's starts and lairs, and a client for each start.
    fn stage(crowd: &Crowd, relevancy_radius: Option<f32>, random: &mut Rng) -> io::Result<Stage>;

    /// How many clients its server has.
    fn clients(server: &mut App) -> usize;

    /// How many moving entities a client has.
    fn in_sight(client: &mut App) -> usize;
}

#[derive(Default)]
struct Tally {
    kills: usize,
    relevant: Samples,
    rival_relevant: Samples,
    picture: Picture,
    lateness: Lateness,
}

/// Plays both stages for `ticks` after warming them up.
pub fn race<R: Rival>(
    (mut ours, mut rival): (Stage, Stage),
    monsters: usize,
    ticks: u32,
    console: &Console,
) -> Result<Outcome, Failure> {
    let mut tally = Tally::default();
    let queueing = ours
        .clients
        .len()
        .saturating_sub(JOINS_AT_ONCE)
        .div_ceil(JOINS_A_SECOND);
    for tick in 0..(WARM_UP_SECONDS + queueing as u32) * TICK_RATE {
        ours.started = JOINS_AT_ONCE + JOINS_A_SECOND * tick as usize / TICK_RATE as usize;
        tally.step(&mut ours)?;
        rival.step()?;
    }
    check_attendance::<R>(&mut ours, &mut rival)?;
    ours.reset();
    rival.reset();
    tally.kills = 0;
    tally.lateness.reset();

    for tick in 0..ticks {
        tally.step(&mut ours)?;
        rival.step()?;
        if tick.is_multiple_of(PICTURE_INTERVAL) {
            let clients = ours.clients.iter();
            clients.for_each(|(app, _)| tally.picture.check(app.world()));
        }
        if tick.is_multiple_of(TICK_RATE) {
            for ((our_client, _), (rival_client, _)) in
                ours.clients.iter_mut().zip(&mut rival.clients)
            {
                tally.relevant.add(in_sight(our_client) as f64);
                tally.rival_relevant.add(R::in_sight(rival_client) as f64);
            }
        }
        console.progress((tick + 1).into(), ticks.into(), "ticks");
    }
    check_attendance::<R>(&mut ours, &mut rival)?;

    let (cost, rival_cost) = (ours.cost(), rival.cost());
    let delay = |samples: &Samples| Delay {
        mean: samples.mean(),
        p99: samples.percentile(99),
    };
    Ok(Outcome {
        players: ours.clients.len(),
        monsters,
        ticks,
        kills: tally.kills,
        cost,
        relevant: tally.relevant.mean(),
        near_error_m: tally.picture.near_error_m.percentile(95),
        far_error_m: tally.picture.far_error_m.percentile(95),
        view_delay_ms: tally.picture.delay_ms.mean(),
        hit_delay_ms: delay(&tally.lateness.hits_ms),
        cue_delay_ms: delay(&tally.lateness.cues_ms),
        attribute_delay_ms: delay(&tally.lateness.attributes_ms),
        baseline: R::NAME,
        baseline_ms_mean: rival_cost.tick_ms_mean,
        baseline_ms_p99: rival_cost.tick_ms_p99,
        baseline_frame_ms_mean: rival_cost.frame_ms_mean,
        baseline_kbit_down: rival_cost.kbit_down,
        baseline_kbit_up: rival_cost.kbit_up,
        baseline_relevant: tally.rival_relevant.mean(),
        mean_ratio: rounded(cost.tick_ms_mean / rival_cost.tick_ms_mean),
        p99_ratio: rounded(cost.tick_ms_p99 / rival_cost.tick_ms_p99),
    })
}

impl Tally {
    fn step(&mut self, ours: &mut Stage) -> io::Result<()> {
        ours.step()?;
        // The clients have run before the server.
        for (index, (client, _)) in ours.clients.iter().enumerate() {
            self.lateness.check(index, client.world());
        }
        self.lateness.record(ours.server.world());
        self.picture.record(ours.server.world());
        self.kills += machine::take::<Kill>(&mut ours.server).len();
        Ok(())
    }
}

fn in_sight(client: &mut App) -> usize {
    machine::count::<(
        Or<(With<Seen>, With<Abilities>)>,
        Or<(With<Body>, With<Avatar>)>,
    )>(client)
}

/// A server that has lost clients would look faster than it is.
fn check_attendance<R: Rival>(ours: &mut Stage, rival: &mut Stage) -> Result<(), Failure> {
    if machine::count::<With<Owns>>(&mut ours.server) != ours.clients.len() {
        Err(Failure::Unmeasured(
            "a client of the arena did not join, or was dropped",
        ))
    } else if R::clients(&mut rival.server) != rival.clients.len() {
        Err(Failure::Unmeasured(
            "a client of the other stack did not join, or was dropped",
        ))
    } else {
        Ok(())
    }
}
