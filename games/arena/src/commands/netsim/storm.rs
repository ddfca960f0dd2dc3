//! One match in which everything that a network can do wrong may happen.

use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::ForceRollback;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{ClientHandle, Harness};
use fastrand::Rng;

use super::cues::{self, CueLog};
use super::{Finding, Outcome};
use crate::commands::machine::{self, DEMO_MAP};
use crate::game::{Bot, Rules};
use crate::online;

const WORST_ROUND_TRIP: Duration = Duration::from_millis(500);
const WORST_JITTER: Duration = Duration::from_millis(250);
const WORST_OUTAGE: Duration = Duration::from_secs(3);
const WORST_LOSS: f64 = 0.25;
const WORST_DUPLICATION: f64 = 0.25;
const WORST_DRIFT: f64 = 0.005;

const FIRST_CLIENTS: usize = 3;
const MOST_CLIENTS: usize = 5;

/// A match is played in this many parts. Between two, a player may join, leave or be struck dead.
const TURNS: u32 = 30;

pub type Extension = Arc<dyn Fn(&mut App) + Send + Sync>;

struct Storm {
    seed: u64,
    harness: Harness,
    random: Rng,
    length: Duration,
    outcome: Outcome,
}

pub fn play(seed: u64, seconds: f64, rules: &Rules, extend: Extension) -> Outcome {
    let mut storm = Storm::new(
        seed,
        Duration::from_secs_f64(seconds),
        rules.clone(),
        extend,
    );
    (0..FIRST_CLIENTS).for_each(|_| storm.join());
    let replayed_turn = storm.random.u32(TURNS / 3..TURNS);
    for turn in 0..TURNS {
        match turn == replayed_turn {
            true => storm.play_turn_with_replays(),
            false => storm.harness.run_for(storm.length / TURNS),
        }
        storm.meddle();
    }
    storm.harness.settle();
    // A leaver whose goodbye was lost may have timed out just now, with the news still on its way.
    if !storm.harness.divergences().is_empty() {
        storm.harness.settle();
    }
    storm.judge()
}

impl Storm {
    fn new(seed: u64, length: Duration, rules: Rules, extend: Extension) -> Self {
        let mut random = Rng::with_seed(seed);
        // In half of the matches, actors pass in and out of sight.
        let limited = rules.layout(DEMO_MAP).filter(|_| random.bool());
        let relevancy_radius = limited.map(|layout| layout.floor.half_size().x);
        let harness = machine::endless_harness(rules, random.u64(..), move |app| {
            app.add_plugins(cues::plugin)
                .world_mut()
                .resource_mut::<NetSettings>()
                .relevancy_radius = relevancy_radius;
            extend(app);
        });
        Self {
            seed,
            harness: harness.expect("the rules have been checked to have the map"),
            random,
            length,
            outcome: Outcome {
                seeds: 1,
                ..default()
            },
        }
    }

    fn join(&mut self) {
        let random = &mut self.random;
        let faults = Faults::default()
            .round_trip(WORST_ROUND_TRIP.mul_f64(random.f64()))
            .jitter(WORST_JITTER.mul_f64(random.f64()))
            .loss(WORST_LOSS * random.f64())
            .duplication(WORST_DUPLICATION * random.f64())
            .outage(
                self.length.mul_f64(random.f64()),
                WORST_OUTAGE.mul_f64(random.f64()),
            );
        let client = self.harness.join(
            online::join_as(&machine::bot_name(self.outcome.joins as usize)),
            faults,
        );
        self.harness
            .set_drift(client, 1.0 + WORST_DRIFT * (random.f64() * 2.0 - 1.0));
        self.harness
            .client(client)
            .insert_resource(Bot::new(random.u64(..)));
        self.outcome.joins += 1;
    }

    /// Only one turn and one client, since replaying on every tick is slow.
    fn play_turn_with_replays(&mut self) {
        let client = self.any_client();
        self.harness.force_rollback(client);
        self.harness.run_for(self.length / TURNS);
        if let Some(difference) = self.harness.nondeterminism(client) {
            self.outcome.diverged = 1;
            self.report(format!("in a replay, {difference}"));
        }
        self.harness
            .client(client)
            .world_mut()
            .remove_resource::<ForceRollback>();
    }

    fn any_client(&mut self) -> ClientHandle {
        let clients = self.harness.clients();
        clients[self.random.usize(..clients.len())]
    }

    fn meddle(&mut self) {
        let (chosen, clients) = (self.any_client(), self.harness.clients());
        match self.random.u8(..16) {
            0 if clients.len() < MOST_CLIENTS => self.join(),
            1 if clients.len() > 1 => {
                self.check_one_shots(chosen);
                self.harness.leave(chosen);
                self.outcome.leaves += 1;
            }
            2 => self.strike_dead(chosen),
            _ => {}
        }
    }

    fn strike_dead(&mut self, client: ClientHandle) {
        let connection = self.harness.connection(client);
        let world = self.harness.server().world_mut();
        let player = connection
            .and_then(|connection| world.get::<Owns>(connection))
            .map(Owns::entity);
        if let Some(player) = player.filter(|&player| world.get::<Avatar>(player).is_some()) {
            world
                .entity_mut(player)
                .with_actor(|mut actor| actor.die(None));
        }
    }

    fn judge(mut self) -> Outcome {
        for divergence in self.harness.divergences() {
            self.outcome.diverged = 1;
            self.report(divergence.to_string());
        }
        for client in self.harness.clients() {
            self.check_one_shots(client);
            self.check_loops(client);
        }
        self.outcome.deaths = self.harness.server().world().resource::<CueLog>().deaths;
        self.outcome
    }

    fn check_one_shots(&mut self, client: ClientHandle) {
        let server = self.harness.server().world().resource::<CueLog>().clone();
        let world = self.harness.client(client).world();
        let log = world.resource::<CueLog>();
        let duplicates = log.duplicates(&server, world.resource::<GameContent>());
        self.outcome.cues += log.handled;
        self.outcome.duplicate_cues += duplicates.len() as u64;
        duplicates
            .into_iter()
            .for_each(|what| self.report(format!("on {client:?}, {what}")));
    }

    fn check_loops(&mut self, client: ClientHandle) {
        let server = self.harness.server().world().resource::<CueLog>().clone();
        let world = self.harness.client(client).world();
        let stuck = world.resource::<CueLog>().stuck(&server, world);
        self.outcome.stuck_cues += stuck.len() as u64;
        stuck
            .into_iter()
            .for_each(|what| self.report(format!("on {client:?}, {what}")));
    }

    fn report(&mut self, what: String) {
        self.outcome.failures.push(Finding {
            seed: self.seed,
            what,
        });
    }
}
