//! Whole matches of a game, with players who come and go over random links.

use std::num::NonZero;
use std::ops::Range;
use std::time::Duration;

use bevy::prelude::*;
use fastrand::Rng;
use gasworks_net::testing::{Outcome, RandomLink, RandomPlayer, play_seeds};

use super::{ClientHandle, Faults, Harness};
use crate::base::actor::{Abilities, Seen};
use crate::base::body::{Body, ToVector};
use crate::base::clock::TickInput;
use crate::base::content::GameContent;
use crate::base::input::{LocalInput, LocalPlayer};
use crate::base::lookup::Actors;
use crate::net::{ForceRollback, Join, Owns};
use crate::simulation::gameplay::WithActor;

const FIRST_CLIENTS: usize = 3;
const MOST_CLIENTS: usize = 5;

/// A storm is played in this many parts. Between two, a player may join, leave or be struck dead.
const TURNS: u32 = 30;

/// Gives a client's app something that plays it, from a seed.
type AddPlayer = dyn Fn(&mut App, u64) + Sync;

/// Tests a game's whole networking: [storms](Self::storms) of bad links, and a [soak](Self::soak).
///
/// ```no_run
/// # fn my_game(_: &mut bevy::prelude::App) {}
/// use bevy_gasworks::testing::{Harness, Simulation};
///
/// let outcome = Simulation::new(|seed| Harness::new(seed, my_game)).storms(0..100);
/// assert!(outcome.is_clean(), "{outcome}\n{:?}", outcome.failures);
/// ```
pub struct Simulation {
    start: Box<dyn Fn(u64) -> Harness + Sync>,
    join: Box<dyn Fn(u64) -> Join + Sync>,
    player: Box<AddPlayer>,
    length: Duration,
    threads: Option<NonZero<usize>>,
}

impl Simulation {
    /// `start` makes the server of the match with a seed. Its game gives each client an actor.
    pub fn new(start: impl Fn(u64) -> Harness + Sync + 'static) -> Self {
        Self {
            start: Box::new(start),
            join: Box::new(|_| Join::default()),
            player: Box::new(play_at_random),
            length: Duration::from_secs(10),
            threads: None,
        }
    }

    /// Sets how each client logs in, by its number from 0.
    #[must_use]
    pub fn join(self, join: impl Fn(u64) -> Join + Sync + 'static) -> Self {
        let join = Box::new(join);
        Self { join, ..self }
    }

    /// Has the game's own bot play each client. `player` gets its app and a seed. By default every
    /// button is pressed at random.
    #[must_use]
    pub fn player(self, player: impl Fn(&mut App, u64) + Sync + 'static) -> Self {
        let player = Box::new(player);
        Self { player, ..self }
    }

    /// Sets the game time of each storm. It is 10 seconds by default.
    #[must_use]
    pub fn length(self, length: Duration) -> Self {
        Self { length, ..self }
    }

    /// Sets how many storms are played at once. By default there is one for each core.
    #[must_use]
    pub fn threads(self, threads: Option<NonZero<usize>>) -> Self {
        Self { threads, ..self }
    }

    /// Plays a match for each seed, and adds up what [`Harness::finish`] finds.
    ///
    /// Three clients start it, each on its own [`RandomLink`]. At random times players join, leave or
    /// are struck dead, and for a thirtieth of the match one client rolls back on every tick.
    pub fn storms(&self, seeds: Range<u64>) -> Outcome {
        self.watch_storms(seeds, |_| {})
    }

    /// The same, and `watch` sees each match's outcome as it comes.
    pub fn watch_storms(&self, seeds: Range<u64>, watch: impl FnMut(&Outcome)) -> Outcome {
        play_seeds(seeds, self.threads, |seed| self.storm(seed), watch)
    }

    fn storm(&self, seed: u64) -> Outcome {
        let mut game = Match::new(self, seed);
        for _ in 0..FIRST_CLIENTS {
            game.join_over_random_link();
        }
        let mut replays_from = Some(game.random.u32(TURNS / 3..TURNS));
        for turn in 0..TURNS {
            let is_due = replays_from.is_some_and(|from| turn >= from);
            match is_due.then(|| game.any_predicting_client()).flatten() {
                Some(client) => {
                    game.play_with_replays(client, self.length / TURNS);
                    replays_from = None;
                }
                None => game.harness.run_for(self.length / TURNS),
            }
            game.meddle();
        }
        game.harness.finish()
    }
}

/// One match of a [`Simulation`].
pub(super) struct Match<'a> {
    simulation: &'a Simulation,
    pub harness: Harness,
    pub random: Rng,
}

impl<'a> Match<'a> {
    pub fn new(simulation: &'a Simulation, seed: u64) -> Self {
        let mut harness = (simulation.start)(seed);
        // This is the one that repeats the match, whatever the game has seeded its server with.
        harness.seed = seed;
        Self {
            simulation,
            harness,
            random: Rng::with_seed(seed),
        }
    }

    pub fn join(&mut self, faults: Faults) -> ClientHandle {
        let join = (self.simulation.join)(self.harness.outcome.joins);
        let client = self.harness.join(join, faults);
        (self.simulation.player)(self.harness.client(client), self.random.u64(..));
        client
    }

    fn join_over_random_link(&mut self) {
        let link = RandomLink::new(self.random.u64(..), self.simulation.length);
        let client = self.join(link.faults);
        self.harness.set_drift(client, link.clock_speed);
    }

    fn any_client(&mut self) -> ClientHandle {
        let clients = self.harness.clients();
        clients[self.random.usize(..clients.len())]
    }

    /// One that is still joining has nothing to replay.
    fn any_predicting_client(&mut self) -> Option<ClientHandle> {
        let mut clients = self.harness.clients();
        clients.retain(|&client| {
            let world = self.harness.client(client).world_mut();
            world.query::<&LocalPlayer>().iter(world).next().is_some()
        });
        self.random.choice(clients)
    }

    /// On one client only, since replaying on every tick is slow.
    fn play_with_replays(&mut self, client: ClientHandle, length: Duration) {
        self.harness.force_rollback(client);
        self.harness.run_for(length);
        self.harness.judge_replays(client);
        self.harness
            .client(client)
            .world_mut()
            .remove_resource::<ForceRollback>();
    }

    fn meddle(&mut self) {
        let (chosen, count) = (self.any_client(), self.harness.clients().len());
        match self.random.u8(..16) {
            0 if count < MOST_CLIENTS => self.join_over_random_link(),
            1 if count > 1 => self.harness.leave(chosen),
            2 => self.strike_dead(chosen),
            _ => {}
        }
    }

    fn strike_dead(&mut self, client: ClientHandle) {
        let connection = self.harness.connection(client);
        let world = self.harness.server().world_mut();
        let player = connection
            .and_then(|it| world.get::<Owns>(it))
            .map(Owns::entity);
        let can_act = |&player: &Entity| {
            world
                .get::<Abilities>(player)
                .is_some_and(|it| it.has_avatar())
        };
        if let Some(player) = player.filter(can_act) {
            world
                .entity_mut(player)
                .with_actor(|mut actor| actor.die(None));
        }
    }
}

fn play_at_random(app: &mut App, seed: u64) {
    let mut player = RandomPlayer::new(app.world().resource::<GameContent>(), seed);
    let play = move |mut input: ResMut<LocalInput>,
                     actors: Actors,
                     content: Res<GameContent>,
                     others: Query<(Entity, &Seen)>,
                     bodies: Query<&Body>| {
        let place = |actor: Entity| Some(bodies.get(actors.get(actor)?.avatar()?).ok()?.position);
        let own = actors.local().and_then(|own| place(own.entity()));
        let offsets = others
            .iter()
            .filter_map(|(other, _)| Some(place(other)? - own?));
        player.play(&mut input.0, offsets.map(ToVector::to_vector));
        player.click(&mut input.0, others.iter().map(|(_, seen)| seen.id()));
        if let Some(own) = actors.local().and_then(|it| it.system()) {
            player.use_menus(
                &mut input.0,
                &content,
                own,
                others.iter().map(|(_, seen)| seen.id()),
            );
        }
    };
    app.add_systems(TickInput, play);
}
