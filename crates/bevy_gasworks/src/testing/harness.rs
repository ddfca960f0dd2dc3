//! A server and its clients in one process, on a virtual clock.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use gasworks_net::testing::Outcome;

use super::{ClientHandle, Difference, cues};
use crate::base::clock::Clock;
use crate::base::content::Seed;
use crate::net::audit::ServerLogs;
use crate::net::transport::MemoryNetwork;
use crate::net::{Client, Faults, ForceRollback, Join, Server};

/// Runs a game's server and clients without sockets or waiting. The same seed and the same calls
/// give the same match.
///
/// Methods that take a [`ClientHandle`] panic if that client has left.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// use std::time::Duration;
///
/// use bevy_gasworks::testing::Harness;
///
/// let content = Content::from_toml("attributes.Health = 100")?;
/// let health = content.find("Health")?;
/// let mut game = Harness::new(7, move |app| {
///     app.add_plugins((AbilityPlugin::new(content.clone()), NetPlugin::new("test")));
/// });
/// let troll = game.server().world_mut().spawn(Actor::default()).id();
/// let link = Faults::default().round_trip(Duration::from_millis(150)).loss(0.05);
/// let client = game.join(Join::default(), link);
/// game.run_for(Duration::from_secs(3));
///
/// // Entities differ between machines, so the client finds the troll by its id.
/// let troll = ActorRef::of(game.server().world(), troll).unwrap().id();
/// let seen = ActorRef::find(game.client(client).world(), troll).unwrap();
/// assert_eq!(seen.value(health), Some(100.0));
/// game.assert_converged();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Harness {
    setup: Box<dyn Fn(&mut App)>,
    random: fastrand::Rng,
    network: MemoryNetwork,
    server: App,
    clients: BTreeMap<ClientHandle, Machine>,
    logs: ServerLogs,
    step: Duration,
    /// The seed that failures name.
    pub(super) seed: u64,
    /// What has been counted so far.
    pub(super) outcome: Outcome,
}

/// A client, and how its frames fall among the server's ticks.
struct Machine {
    app: App,
    clock_speed: f64,
    ticks_per_frame: u32,
    ticks_waited: u32,
}

impl Harness {
    /// Starts a server. `setup` adds [`AbilityPlugin`](crate::AbilityPlugin),
    /// [`NetPlugin`](crate::NetPlugin) and the game to the server's app and to each client's.
    pub fn new(seed: u64, setup: impl Fn(&mut App) + 'static) -> Self {
        let (mut random, network) = (fastrand::Rng::with_seed(seed), MemoryNetwork::default());
        let logs = ServerLogs::default();
        let mut server = build(&setup, random.u64(..), &logs);
        let tick_rate = u64::from(server.world().resource::<Clock>().tick_rate());
        let step = Duration::from_nanos(1_000_000_000u64.div_ceil(tick_rate));
        server.insert_resource(TimeUpdateStrategy::ManualDuration(step));
        server
            .insert_resource(Server::new(network.server()))
            .update();
        Self {
            setup: Box::new(setup),
            random,
            network,
            server,
            clients: BTreeMap::new(),
            logs,
            step,
            seed,
            outcome: Outcome::default(),
        }
    }

    /// Starts a client, which logs in over the next steps.
    pub fn join(&mut self, join: Join, faults: Faults) -> ClientHandle {
        let app = build(&self.setup, self.random.u64(..), &self.logs);
        self.join_with(app, join, faults)
    }

    /// Starts a client that `setup` builds differently from the rest, such as with other content.
    pub fn join_as(
        &mut self,
        setup: impl Fn(&mut App),
        join: Join,
        faults: Faults,
    ) -> ClientHandle {
        let app = build(&setup, self.random.u64(..), &self.logs);
        self.join_with(app, join, faults)
    }

    fn join_with(&mut self, mut app: App, join: Join, faults: Faults) -> ClientHandle {
        let handle = ClientHandle(self.outcome.joins as u32);
        self.outcome.joins += 1;
        app.insert_resource(Client::new(self.network.client(), join));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(self.step));
        let machine = Machine {
            app,
            clock_speed: 1.0,
            ticks_per_frame: 1,
            ticks_waited: 0,
        };
        self.clients.insert(handle, machine);
        self.set_faults(handle, faults);
        handle
    }

    /// Closes a client's app, which tells the server. What it has got wrong so far still counts at
    /// the [`finish`](Self::finish).
    pub fn leave(&mut self, client: ClientHandle) {
        if self.clients.contains_key(&client) {
            self.judge_play(client);
            self.clients.remove(&client);
            self.outcome.leaves += 1;
        }
    }

    /// The server's app.
    pub fn server(&mut self) -> &mut App {
        &mut self.server
    }

    /// A client's app.
    pub fn client(&mut self, client: ClientHandle) -> &mut App {
        &mut self.machine(client).app
    }

    fn machine(&mut self, client: ClientHandle) -> &mut Machine {
        self.clients.get_mut(&client).expect("the client has left")
    }

    /// The server's world, and a client's.
    pub(super) fn worlds(&self, client: ClientHandle) -> [&World; 2] {
        [self.server.world(), self.clients[&client].app.world()]
    }

    /// The clients that have not left, in the order of joining.
    pub fn clients(&self) -> Vec<ClientHandle> {
        self.clients.keys().copied().collect()
    }

    /// A client's connection entity on the server, while it has one.
    pub fn connection(&self, client: ClientHandle) -> Option<Entity> {
        let id = self
            .clients
            .get(&client)?
            .app
            .world()
            .get_resource::<Client>()?
            .id();
        self.server.world().get_resource::<Server>()?.connection(id)
    }

    /// The network that joins them, for a client that a test writes by hand.
    pub fn network(&self) -> &MemoryNetwork {
        &self.network
    }

    /// Changes a client's link.
    pub fn set_faults(&mut self, client: ClientHandle, faults: Faults) {
        let seed = self.random.u64(..);
        if let Some(mut client) = self.client(client).world_mut().get_resource_mut::<Client>() {
            client.set_faults(faults, seed);
        }
    }

    /// Makes a client's clock run at `speed` times the server's, such as 1.001.
    pub fn set_drift(&mut self, client: ClientHandle, speed: f64) {
        self.machine(client).clock_speed = speed;
    }

    /// Makes a client as slow as a machine that takes this many ticks over each frame.
    pub fn set_ticks_per_frame(&mut self, client: ClientHandle, ticks: u32) {
        self.machine(client).ticks_per_frame = ticks;
    }

    /// Makes a client roll back and replay on every tick. See [`nondeterminism`](Self::nondeterminism).
    pub fn force_rollback(&mut self, client: ClientHandle) {
        self.client(client).init_resource::<ForceRollback>();
    }

    /// The first field that a forced replay has given another value than the run before it.
    pub fn nondeterminism(&mut self, client: ClientHandle) -> Option<Difference> {
        let forced = self
            .client(client)
            .world()
            .get_resource::<ForceRollback>()?;
        forced.first_difference().cloned()
    }

    /// Lets one tick's time pass: a frame on each client that is due one, and then on the server.
    pub fn step(&mut self) {
        for machine in self.clients.values_mut() {
            machine.ticks_waited += 1;
            if machine.ticks_waited >= machine.ticks_per_frame {
                let ticks = std::mem::take(&mut machine.ticks_waited);
                let length = self.step.mul_f64(machine.clock_speed) * ticks;
                machine
                    .app
                    .insert_resource(TimeUpdateStrategy::ManualDuration(length));
                machine.app.update();
            }
        }
        self.server.update();
    }

    /// Steps until `duration` has passed.
    pub fn run_for(&mut self, duration: Duration) {
        let steps = duration.div_duration_f64(self.step).round() as u64;
        (0..steps).for_each(|_| self.step());
    }

    /// Pauses or resumes the server, and so everyone.
    pub fn set_paused(&mut self, paused: bool) {
        self.server
            .world_mut()
            .resource_mut::<Clock>()
            .set_paused(paused);
    }

    /// Pauses the server, mends every link and slow machine, and lets them drain.
    pub fn settle(&mut self) {
        self.set_paused(true);
        for client in self.clients() {
            self.set_faults(client, Faults::default());
            self.set_ticks_per_frame(client, 1);
        }
        gasworks_net::testing::drain_links(self, Self::run_for, Self::has_backlog);
    }

    fn has_backlog(&self) -> bool {
        let server = self.server.world().get_resource::<Server>();
        self.clients.values().any(|machine| {
            let client = machine.app.world().get_resource::<Client>();
            let stats = server
                .zip(client)
                .and_then(|(it, client)| it.stats(client.id()));
            stats.is_some_and(|it| gasworks_net::testing::is_behind(&it.link))
        })
    }
}

fn build(setup: &dyn Fn(&mut App), seed: u64, logs: &ServerLogs) -> App {
    let mut app = App::new();
    app.add_plugins(TimePlugin).insert_resource(Seed(seed));
    setup(&mut app);
    app.insert_resource(logs.clone()).add_plugins(cues::plugin);
    app.finish();
    app.cleanup();
    app
}
