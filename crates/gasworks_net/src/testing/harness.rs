//! A `World`'s server and its clients in one process, on a virtual clock.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use gasworks::prediction::{OwnState, Tick};
use gasworks::{ActorId, Error, Event, EventKind, World};

use super::{Audit, CueLog, Failure, Outcome, sight};
use crate::transport::{ClientLink, Faults, MemoryNetwork, MemoryServer, PeerId};
use crate::{
    ConnectionId, DisconnectReason, Join, NetSettings, Protocol, ServerEvent, WorldClient,
    WorldServer,
};

/// Rounded up, so that a frame is never a hair short of a tick.
const STEP: Duration = Duration::from_nanos(1_000_000_000_u64.div_ceil(World::TICK_RATE as u64));

/// Names one of a harness's clients, by the order of joining.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientHandle(pub u32);

impl fmt::Display for ClientHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "client {}", self.0)
    }
}

/// Runs a [`WorldServer`] and its [`WorldClient`]s without sockets or waiting, and checks every
/// correction and cue. The same seed and the same calls give the same match.
///
/// Methods that take a [`ClientHandle`] panic if that client has left.
///
/// ```
/// use std::time::Duration;
///
/// use gasworks::prediction::Influence;
/// use gasworks::{Content, NewActor, World};
/// use gasworks_net::testing::Harness;
/// use gasworks_net::transport::Faults;
/// use gasworks_net::{NetSettings, Protocol};
///
/// let content = Content::from_toml("attributes.Health = 100")?;
/// let mut world = World::new(content.clone(), 0);
/// let hero = world.spawn(NewActor::default())?;
/// let mut game = Harness::new(7, world, Protocol::new("test", content.clone()), NetSettings::default());
/// game.join(Some(hero), Faults::default().round_trip(Duration::from_millis(150)));
/// game.run_for(Duration::from_secs(1));
///
/// game.server_mut().world_mut().actor_mut(hero).set_base(content.find("Health")?, 40.0)?;
/// game.run_for(Duration::from_secs(1));
///
/// let outcome = game.finish();
/// assert!(outcome.is_clean());
/// assert_eq!(outcome.corrections.caused_by(Influence::Command), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Harness {
    seed: u64,
    random: fastrand::Rng,
    network: MemoryNetwork,
    transport: MemoryServer,
    server: WorldServer,
    server_cues: CueLog,
    /// The server's events that have been counted and that the caller has not taken.
    server_events: Vec<Event>,
    machines: BTreeMap<ClientHandle, Machine>,
    outcome: Outcome,
}

#[derive(Debug)]
struct Machine {
    name: String,
    client: WorldClient,
    link: ClientLink,
    /// The actor that the server gives it as it joins.
    actor: Option<ActorId>,
    frame: Duration,
    /// How fast its clock runs, with the server's as 1.
    clock_speed: f64,
    /// The time that has passed since its last frame.
    since_frame: Duration,
    disconnection: Option<DisconnectReason>,
}

impl Harness {
    /// Starts a server of `world`. `seed` decides what the links do.
    pub fn new(seed: u64, world: World, protocol: Protocol, settings: NetSettings) -> Self {
        let (network, mut server) = (
            MemoryNetwork::default(),
            WorldServer::new(world, protocol, settings),
        );
        server.put_under_test();
        Self {
            seed,
            random: fastrand::Rng::with_seed(seed),
            transport: network.server(),
            network,
            server,
            server_cues: CueLog::default(),
            server_events: Vec::new(),
            machines: BTreeMap::new(),
            outcome: Outcome::default(),
        }
    }

    /// Starts a client with the server's walls and map. It logs in over the next steps, and is given `actor`.
    pub fn join(&mut self, actor: Option<ActorId>, faults: Faults) -> ClientHandle {
        let (net, world) = (self.server.net(), self.server.world());
        let mut client = WorldClient::new(
            net.protocol().clone(),
            net.settings.clone(),
            Join::default(),
        );
        client.cues = Some(CueLog::default());
        client.world_mut().copy_terrain(world);
        let handle = ClientHandle(self.outcome.joins as u32);
        self.outcome.joins += 1;
        let machine = Machine {
            name: handle.to_string(),
            client,
            link: ClientLink::new(self.network.client()),
            actor,
            frame: STEP,
            clock_speed: 1.0,
            since_frame: Duration::ZERO,
            disconnection: None,
        };
        self.machines.insert(handle, machine);
        self.set_faults(handle, faults);
        handle
    }

    /// Closes a client, which tells the server. What it has got wrong so far still counts.
    pub fn leave(&mut self, client: ClientHandle) {
        self.count_server_events();
        self.judge_play(client);
        if let Some(machine) = self.machines.remove(&client) {
            machine.client.leave(machine.link);
        }
        self.outcome.leaves += 1;
    }

    /// The server.
    pub fn server(&self) -> &WorldServer {
        &self.server
    }

    /// The server, to change its world. Take its events with [`drain_events`](Self::drain_events).
    pub fn server_mut(&mut self) -> &mut WorldServer {
        &mut self.server
    }

    /// Takes what has happened on the server since the last call.
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> {
        self.count_server_events();
        self.server_events.drain(..)
    }

    /// A client.
    pub fn client(&mut self, client: ClientHandle) -> &mut WorldClient {
        &mut self.machine(client).client
    }

    /// The clients that have not left, in the order of joining.
    pub fn clients(&self) -> Vec<ClientHandle> {
        self.machines.keys().copied().collect()
    }

    /// A client's connection on the server, while it has one.
    pub fn connection(&self, client: ClientHandle) -> Option<ConnectionId> {
        self.server
            .net()
            .connection(self.machines.get(&client)?.link.id())
    }

    /// Gives a client the name that failures call it by.
    pub fn set_name(&mut self, client: ClientHandle, name: impl Into<String>) {
        self.machine(client).name = name.into();
    }

    /// Changes a client's link.
    pub fn set_faults(&mut self, client: ClientHandle, faults: Faults) {
        let seed = self.random.u64(..);
        self.machine(client).link.set_faults(faults, seed);
    }

    /// Makes a client's clock run at `speed` times the server's, such as 1.001.
    pub fn set_drift(&mut self, client: ClientHandle, speed: f64) {
        self.machine(client).clock_speed = speed;
    }

    /// Has a client draw so many frames a second. At first it draws one for each tick.
    pub fn set_frame_rate(&mut self, client: ClientHandle, frames_per_second: u32) {
        self.machine(client).frame = Duration::from_secs(1) / frames_per_second.max(1);
    }

    fn machine(&mut self, client: ClientHandle) -> &mut Machine {
        self.machines.get_mut(&client).expect("the client has left")
    }

    /// Lets one tick's time pass: the frames of each client, and then a tick on the server.
    pub fn step(&mut self) {
        self.step_clients(|_, _, _| {});
        self.step_server();
    }

    /// Steps until `duration` has passed.
    pub fn run_for(&mut self, duration: Duration) {
        let steps = duration.div_duration_f64(STEP).round() as u64;
        (0..steps).for_each(|_| self.step());
    }

    /// Between two steps: jumps over ticks in which nothing is going to happen. Let all buttons go
    /// first, and give the clients a few seconds afterwards to get into step again.
    pub fn skip_ticks(&mut self, ticks: u32) {
        self.server.skip_ticks(ticks);
    }

    /// The first half of a [`step`](Self::step): a frame on each client, and the server's reading of
    /// what has reached it.
    ///
    /// `before_tick` is called as a client begins each new tick, and may set its controls for it.
    pub fn step_clients(
        &mut self,
        mut before_tick: impl FnMut(ClientHandle, &mut WorldClient, Tick),
    ) {
        for (&handle, machine) in &mut self.machines {
            machine.since_frame += STEP;
            while machine.disconnection.is_none() && machine.since_frame >= machine.frame {
                machine.since_frame -= machine.frame;
                let elapsed = machine.frame.mul_f64(machine.clock_speed);
                let connection = self.server.net().connection(machine.link.id());
                let log = connection.and_then(|it| self.server.log(it));
                let before_tick =
                    |client: &mut WorldClient, tick| before_tick(handle, client, tick);
                let (client, link) = (&mut machine.client, &mut machine.link);
                machine.disconnection =
                    client.run_frame_with(link, elapsed, log, before_tick).err();
            }
        }
        // They are counted with the owners that they were routed by.
        self.count_server_events();
        self.server.receive_from(&mut self.transport, STEP);
        while let Some(event) = self.server.poll_event() {
            if let ServerEvent::Joined(connection) = event {
                let actor = self.machine_of(connection).and_then(|it| it.actor);
                self.server.set_actor(connection, actor);
            }
        }
    }

    /// Between the halves of a step: has the server apply the next of the changes that a client has
    /// [scripted](WorldClient::script) for this tick, if it has arrived. The game's commands can so
    /// come between two of them. The tick applies the rest.
    pub fn apply_next_change(&mut self, client: ClientHandle) -> Result<(), Error> {
        match self.connection(client) {
            Some(connection) => self.server.apply_next_change(connection),
            None => Ok(()),
        }
    }

    /// The second half of a [`step`](Self::step): the rest of the server's tick.
    pub fn step_server(&mut self) {
        self.server.step();
        self.count_server_events();
        self.server.send_over(&mut self.transport);
    }

    fn machine_of(&self, connection: ConnectionId) -> Option<&Machine> {
        let mut machines = self.machines.values();
        machines.find(|it| self.server.net().connection(it.link.id()) == Some(connection))
    }

    fn count_server_events(&mut self) {
        let counted = self.server_events.len();
        self.server_events.extend(self.server.drain_events());
        for event in &self.server_events[counted..] {
            let owner = || self.machine_of(self.server.owner_of(event.actor)?);
            match event.kind {
                EventKind::Cue(_) => {
                    let owner: Option<PeerId> = owner().map(|it| it.link.id());
                    self.server_cues.note_happened(event, owner);
                }
                EventKind::Died { .. } if owner().is_some() => self.outcome.deaths += 1,
                _ => {}
            }
        }
    }

    /// Pauses the server, lets every link drain, and judges the whole match.
    pub fn finish(mut self) -> Outcome {
        self.server.set_paused(true);
        for client in self.clients() {
            self.set_faults(client, Faults::default());
        }
        super::drain_links(&mut self, Self::run_for, Self::has_backlog);
        for client in self.clients() {
            self.judge_play(client);
            self.judge_end(client);
        }
        Outcome {
            seeds: 1,
            ..self.outcome
        }
    }

    fn has_backlog(&self) -> bool {
        let net = self.server.net();
        let mut stats = net.clients().filter_map(|id| net.stats(id));
        stats.any(|it| super::is_behind(&it.link))
    }

    fn report(
        &mut self,
        client: ClientHandle,
        failure: Failure,
        found: impl IntoIterator<Item = String>,
    ) {
        for what in found {
            let what = format!("on {}, {what}", self.machines[&client].name);
            self.outcome.report(self.seed, failure, what);
        }
    }

    /// What can be judged at any time.
    fn judge_play(&mut self, handle: ClientHandle) {
        let machine = self.machines.get_mut(&handle).expect("the client has left");
        let client = &mut machine.client;
        self.outcome
            .add_audit(self.seed, &machine.name, client.audit());
        let mismatch = client.net_mut().take_replay_mismatch();
        let mismatch = mismatch.and_then(|it| client.compare(&it.first, &it.second));
        let cues = client.cues.get_or_insert_default();
        self.outcome.cues += cues.handled();
        let duplicates = cues.duplicates(&self.server_cues, self.server.world().content());
        self.report(
            handle,
            Failure::Divergence,
            mismatch.map(|it| format!("in a replay, {it}")),
        );
        self.report(handle, Failure::DuplicateCue, duplicates);
    }

    /// What holds only once the link has drained.
    fn judge_end(&mut self, handle: ClientHandle) {
        let (machine, world) = (&self.machines[&handle], self.server.world());
        let (client, content) = (&machine.client, world.content());
        let (Some(connection), Some(cues), None) = (
            self.connection(handle),
            &client.cues,
            &machine.disconnection,
        ) else {
            let why = machine
                .disconnection
                .clone()
                .unwrap_or(DisconnectReason::TimedOut);
            return self.report(
                handle,
                Failure::Divergence,
                [format!("the connection ended: {why}")],
            );
        };
        let own = self
            .server
            .actor_of(connection)
            .and_then(|it| world.own_state(it));
        let (expected, found) = (OwnState::encode(own.as_ref()), client.encode_own_state());
        let difference = match expected == found {
            true => sight::difference(&self.server, connection, client),
            false => client.compare(&expected, &found),
        };
        let is_in_sight = |actor| {
            client.seen_actor(actor).is_some() || client.actor().is_some_and(|it| it.id() == actor)
        };
        let stuck = cues.stuck(&self.server_cues, is_in_sight, content);
        let missing = cues.missing(&self.server_cues, machine.link.id(), content);
        self.report(
            handle,
            Failure::Divergence,
            difference.map(|it| it.to_string()),
        );
        self.report(handle, Failure::StuckCue, stuck);
        self.report(handle, Failure::MissingCue, missing);
    }
}

impl WorldClient {
    /// Its corrections so far. They are audited only under a [`Harness`].
    pub fn audit(&self) -> &Audit {
        &self.audit
    }
}
