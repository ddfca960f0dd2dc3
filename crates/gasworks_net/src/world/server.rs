//! An authoritative server over a plain `World`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use gasworks::prediction::{Audience, Tick};
use gasworks::{ActorId, Body, Controls, Error, Event, Mover, Space, Time, World};

use super::script::PendingInput;
use crate::server::{ClientView, Owner, Subject};
use crate::testing::ServerLog;
use crate::transport::ServerTransport;
use crate::{ConnectionId, NetSettings, Protocol, Server, ServerEvent};

/// Keeps a frame of exactly one tick from rounding down to none.
const ROUNDING: f64 = 1e-4;

/// After a longer frame, such as a stop in a debugger, the game does not catch up on all of it.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// A [`Server`] that runs a [`World`].
///
/// In each frame, call [`receive_from`](Self::receive_from), answer each [event](Self::poll_event),
/// [`update`](Self::update), read the game's [events](Self::drain_events) and
/// [`send_over`](Self::send_over). Change the [world](Self::world_mut) at any point in between.
///
/// It keeps no seats: a player who returns is a newcomer to the limits, and your game knows them by
/// their [`Login`](crate::Login). The [crate's guide](crate#quick-start) runs this frame against a client.
///
/// ```
/// # use std::time::Duration;
/// # use gasworks::{Error, NewActor};
/// # use gasworks_net::transport::ServerTransport;
/// # use gasworks_net::{ServerEvent, WorldServer};
/// fn run_frame(
///     server: &mut WorldServer,
///     transport: &mut dyn ServerTransport,
///     elapsed: Duration,
/// ) -> Result<(), Error> {
///     server.receive_from(transport, elapsed);
///     while let Some(event) = server.poll_event() {
///         if let ServerEvent::Joined(connection) = event {
///             let hero = server.world_mut().spawn(NewActor::default())?;
///             server.set_actor(connection, Some(hero));
///         }
///     }
///     server.update(elapsed);
///     for event in server.drain_events() {
///         println!("{event:?}");
///     }
///     server.send_over(transport);
///     Ok(())
/// }
/// # let content = gasworks::Content::from_toml("attributes.Health = 100")?;
/// # let protocol = gasworks_net::Protocol::new("test", content.clone());
/// # let mut server = WorldServer::new(gasworks::World::new(content, 0), protocol, Default::default());
/// # let network = gasworks_net::transport::MemoryNetwork::default();
/// # run_frame(&mut server, &mut network.server(), Duration::from_millis(50))?;
/// # assert!(server.world().now() > gasworks::Time::ZERO);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct WorldServer {
    world: World,
    net: Server,
    players: BTreeMap<ConnectionId, Player>,
    tick: Tick,
    /// The last tick whose input has been taken.
    input_tick: Tick,
    /// The lengths of a tick that have passed, paused or not.
    real_ticks: u64,
    /// The part of the next tick that has passed.
    overstep: f64,
    is_paused: bool,
    events: Vec<Event>,
    /// The actors whose shots are judged in the present, however late their players see it.
    uncompensated: BTreeSet<ActorId>,
    /// Under a test's harness, it keeps logs and follows scripted input.
    is_under_test: bool,
}

#[derive(Debug, Default)]
struct Player {
    actor: Option<ActorId>,
    /// What has yet to be applied of its input for the next tick.
    pending: Option<PendingInput>,
    log: ServerLog,
    /// Its pawn as the tick began, while a log is kept.
    pawn: (Option<Body>, Option<Mover>),
}

impl WorldServer {
    /// Serves `world` from its present time on, and [guards its rolls](World::set_rolls_guarded).
    /// Its seed must be [one that no player can guess](crate::secret_seed).
    ///
    /// # Panics
    /// If the protocol has other content than the world, or another rate than [`World::TICK_RATE`].
    pub fn new(mut world: World, protocol: Protocol, settings: NetSettings) -> Self {
        assert_eq!(
            protocol.tick_rate,
            World::TICK_RATE,
            "a `World` has one tick rate"
        );
        let [ours, theirs] = [world.content(), &protocol.content].map(|it| it.hash());
        assert_eq!(
            ours, theirs,
            "the world and the protocol must have the same content"
        );
        world.set_rolls_guarded(true);
        world.set_rewind(Some(settings.rewind(protocol.tick_rate)));
        // A world that has been loaded from a save goes on from where it was.
        let tick = match world.now().flicks() / protocol.step().flicks() {
            0 => Tick(0),
            played => protocol.start + u32::try_from(played).unwrap_or(u32::MAX),
        };
        Self {
            world,
            net: Server::new(protocol, settings),
            players: BTreeMap::new(),
            tick,
            input_tick: tick,
            real_ticks: 0,
            overstep: 0.0,
            is_paused: false,
            events: Vec::new(),
            uncompensated: BTreeSet::new(),
            is_under_test: false,
        }
    }

    /// The game.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The game, to change. Leave its clock and its events to this server.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The connections.
    pub fn net(&self) -> &Server {
        &self.net
    }

    /// The connections, to admit, kick or send messages to.
    pub fn net_mut(&mut self) -> &mut Server {
        &mut self.net
    }

    /// The last tick that ran.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Stops or starts time on every machine.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Lets time pass on the network, and reads all that has arrived.
    pub fn receive_from(&mut self, transport: &mut dyn ServerTransport, elapsed: Duration) {
        self.net.receive_from(transport, elapsed);
        self.read_messages();
    }

    /// Reads what has been given to [`Server::handle`], where no transport is used.
    pub fn read_messages(&mut self) {
        self.net.read_logins(|_| false);
        self.net.read_input(self.tick);
    }

    /// Sends all that is ready.
    pub fn send_over(&mut self, transport: &mut dyn ServerTransport) {
        self.net.send_over(transport);
    }

    /// Takes the oldest thing that has happened to a connection.
    ///
    /// When one closes, its actor lets go of its buttons, and stays until the game despawns it.
    pub fn poll_event(&mut self) -> Option<ServerEvent> {
        self.follow_connections();
        self.net.poll_event()
    }

    /// Keeps a player for each admitted client, however it has come or gone.
    fn follow_connections(&mut self) {
        if self.net.clients().eq(self.players.keys().copied()) {
            return;
        }
        let clients: BTreeSet<_> = self.net.clients().collect();
        let gone = self
            .players
            .extract_if(.., |connection, _| !clients.contains(connection));
        for actor in gone.filter_map(|(_, player)| player.actor) {
            let_go(&mut self.world, actor);
        }
        for connection in clients {
            self.players.entry(connection).or_default();
        }
    }

    /// Gives a client that has joined an actor to control and predict, or leaves it to watch. The actor
    /// loses any mind that it has.
    pub fn set_actor(&mut self, connection: ConnectionId, actor: Option<ActorId>) {
        self.follow_connections();
        let former = self.actor_of(connection).filter(|&it| Some(it) != actor);
        for player in self.players.values_mut().filter(|it| it.actor == actor) {
            (player.actor, player.pending) = (None, None);
        }
        if let Some(player) = self.players.get_mut(&connection) {
            (player.actor, player.pending) = (actor, None);
        }
        if let Some(actor) = actor {
            // It can fail only if the actor is gone.
            let _ = self.world.set_mind(actor, None);
        }
        if let Some(former) = former {
            let_go(&mut self.world, former);
        }
    }

    /// The actor that a client controls.
    pub fn actor_of(&self, connection: ConnectionId) -> Option<ActorId> {
        self.players.get(&connection)?.actor
    }

    /// The client that controls an actor.
    pub fn owner_of(&self, actor: ActorId) -> Option<ConnectionId> {
        owner_among(&self.players, actor)
    }

    /// Says whether an actor's shots find the others where its player saw them. They do by default.
    pub fn set_lag_compensation(&mut self, actor: ActorId, is_on: bool) {
        if is_on {
            self.uncompensated.remove(&actor);
        } else {
            self.uncompensated.insert(actor);
        }
    }

    /// Removes an actor, and lets clients hear of its last moment, such as its death.
    pub fn despawn(&mut self, actor: ActorId) -> Result<(), Error> {
        let system = self.world.actor(actor).ok_or(Error::NoSuchActor(actor))?;
        let subject = Subject::actor(system, Audience::Others);
        let subject = subject.with_body(self.world.space().body(actor).copied());
        self.net.note_despawn(subject, self.owner_of(actor));
        self.uncompensated.remove(&actor);
        self.world.despawn(actor)
    }

    /// Takes what has happened in the game since the last call, in order.
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> {
        self.route_events();
        self.events.drain(..)
    }

    /// Runs the ticks that are due after `elapsed`.
    pub fn update(&mut self, elapsed: Duration) {
        let elapsed = elapsed.min(LONGEST_FRAME);
        self.overstep += elapsed.as_secs_f64() * f64::from(World::TICK_RATE);
        while self.overstep + ROUNDING >= 1.0 {
            self.overstep -= 1.0;
            self.step();
        }
    }

    /// Runs one tick, unless paused, and writes the snapshots that are then due.
    pub fn step(&mut self) {
        self.follow_connections();
        self.real_ticks += 1;
        if !self.is_paused {
            self.apply_all_input();
            self.tick = self.tick + 1;
            self.world
                .advance_to(self.net.protocol().time_at(self.tick));
            self.end_logs();
        }
        self.route_events();
        self.write_snapshots();
        self.net.flush(self.real_ticks);
    }

    /// Runs the next tick only as far as `time`, so that the game can act at an exact instant.
    /// [`step`](Self::step) runs the rest. A time that is not inside that tick is ignored.
    pub fn advance_within_tick(&mut self, time: Time) {
        let end = self.net.protocol().time_at(self.tick + 1);
        if !self.is_paused && self.world.now() < time && time < end {
            self.apply_all_input();
            self.run_rules(|server| server.world.advance_to(time));
        }
    }

    /// Moves the clock on by whole ticks at once, without input. Clients take a few seconds to get
    /// into step again.
    pub(crate) fn skip_ticks(&mut self, ticks: u32) {
        self.tick = self.tick + ticks;
        self.world
            .advance_to(self.net.protocol().time_at(self.tick));
    }

    fn apply_all_input(&mut self) {
        self.run_rules(|server| {
            for pending in server
                .players
                .values_mut()
                .filter_map(|it| it.pending.take())
            {
                pending.apply_all(&mut server.world);
            }
        });
    }

    /// Applies a client's input for the next tick now, so that it comes before the game's next
    /// commands. Otherwise the tick applies it.
    pub fn apply_input(&mut self, connection: ConnectionId) {
        self.run_rules(|server| {
            let player = server.players.get_mut(&connection);
            if let Some(pending) = player.and_then(|it| it.pending.take()) {
                pending.apply_all(&mut server.world);
            }
        });
    }

    /// Applies only the next of the scripted changes in a client's input for the next tick.
    pub(crate) fn apply_next_change(&mut self, connection: ConnectionId) -> Result<(), Error> {
        self.run_rules(|server| {
            let player = server.players.get_mut(&connection);
            match player.and_then(|it| it.pending.as_mut()) {
                Some(pending) => pending.apply_next(&mut server.world),
                None => Ok(()),
            }
        })
    }

    /// Runs a part of the next tick. A pawn that moves in it was not moved by the game.
    fn run_rules<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.take_all_input();
        self.excuse_moved_pawns();
        let result = run(self);
        for player in self.players.values_mut().filter(|_| self.is_under_test) {
            if let Some(actor) = player.actor {
                player.pawn = pawn_of(&self.world, actor);
            }
        }
        result
    }

    /// Begins the next tick for all clients at once, unless that has been done. One player's press
    /// can affect another, whose log must be running by then.
    fn take_all_input(&mut self) {
        if self.input_tick <= self.tick && !self.is_paused {
            self.input_tick = self.tick + 1;
            let connections: Vec<_> = self.players.keys().copied().collect();
            connections.into_iter().for_each(|it| self.take_input(it));
        }
    }

    fn take_input(&mut self, connection: ConnectionId) {
        let (world, tick) = (&mut self.world, self.tick + 1);
        let Some(player) = self.players.get_mut(&connection) else {
            return;
        };
        let system = player.actor.and_then(|actor| world.actor(actor));
        self.net.set_actor(connection, system, 0, self.tick);
        let (Some(due), Some(actor)) = (self.net.take_input(connection, tick), player.actor) else {
            return;
        };
        if due.stale {
            skip_presses(world, actor, &due.frame.controls);
        }
        if self.is_under_test {
            let state = world.encode_own_state(Some(actor));
            player.log.begin_tick(tick, state, due.frame.clone());
            player.pawn = pawn_of(world, actor);
            world.journal().watch(actor);
        }
        let seen = due
            .frame
            .seen
            .filter(|_| !self.uncompensated.contains(&actor));
        player.pending = Some(match self.is_under_test {
            true => PendingInput::scripted(world, actor, due.frame),
            false => PendingInput::plain(actor, due.frame),
        });
        let protocol = self.net.protocol();
        world.set_seen_instant(actor, seen.map(|it| it.map(|tick| protocol.time_at(tick))));
    }

    fn route_events(&mut self) {
        for (summon, body) in self.world.drain_departed() {
            let subject = Subject::actor(&summon, Audience::Others).with_body(body);
            self.net
                .note_despawn(subject, owner_among(&self.players, summon.id()));
        }
        let routed = self.events.len();
        self.events.extend(self.world.drain_events());
        let events = self.events[routed..].iter().map(|it| (it.actor, &it.kind));
        self.net.route(events, |actor| {
            owner_among(&self.players, actor).map_or(Owner::Server, Owner::Client)
        });
    }

    fn write_snapshots(&mut self) {
        let due = self.net.due_clients(self.real_ticks);
        if !due.is_empty() {
            let (catalogue, history) = (self.net.catalogue_mut(), self.world.body_history());
            catalogue.fill(self.tick, history, subjects(&self.world));
        }
        for connection in due {
            let actor = self.actor_of(connection);
            let system = actor.and_then(|actor| self.world.actor(actor));
            self.net.set_actor(connection, system, 0, self.tick);
            let view = ClientView {
                tick: self.tick,
                is_paused: self.is_paused,
                own_state: self.world.encode_own_state(actor),
                viewpoint: actor.and_then(|actor| self.world.space().position(actor)),
            };
            self.net.write_snapshot(connection, view);
        }
    }
}

/// The logs that a test holds corrections against.
impl WorldServer {
    pub(crate) fn put_under_test(&mut self) {
        self.is_under_test = true;
    }

    pub(crate) fn log(&self, connection: ConnectionId) -> Option<&ServerLog> {
        Some(&self.players.get(&connection)?.log)
    }

    /// The journal follows only the rules, and the game may have placed a pawn since the tick began.
    fn excuse_moved_pawns(&mut self) {
        for player in self.players.values_mut().filter(|_| self.is_under_test) {
            if player
                .actor
                .is_some_and(|it| pawn_of(&self.world, it) != player.pawn)
            {
                player.log.excuse_tick();
            }
        }
    }

    fn end_logs(&mut self) {
        if !self.is_under_test {
            return;
        }
        let mut entries = self.world.journal().finish_tick();
        for player in self.players.values_mut() {
            let own = entries.extract_if(.., |entry| Some(entry.actor) == player.actor);
            player
                .log
                .end_tick(self.world.encode_own_state(player.actor), own.collect());
        }
    }
}

fn owner_among(players: &BTreeMap<ConnectionId, Player>, actor: ActorId) -> Option<ConnectionId> {
    let (&connection, _) = players.iter().find(|(_, it)| it.actor == Some(actor))?;
    Some(connection)
}

/// An actor that loses its player lets go of its buttons.
fn let_go(world: &mut World, actor: ActorId) {
    if let Some(controls) = world.actor(actor).map(|it| it.controls().neutral()) {
        world.set_seen_instant(actor, None);
        // Whatever goes wrong is reported as a fault.
        let _ = world.actor_mut(actor).control(controls);
    }
}

fn pawn_of(world: &World, actor: ActorId) -> (Option<Body>, Option<Mover>) {
    (
        world.space().body(actor).copied(),
        world.mover(actor).copied(),
    )
}

fn skip_presses(world: &mut World, actor: ActorId, controls: &Controls) {
    let mut mover = world.mover(actor).copied();
    mover.iter_mut().for_each(Mover::skip_presses);
    // Neither can fail unless the actor is gone.
    let _ = world.set_mover(actor, mover);
    let _ = world.actor_mut(actor).skip_presses(controls);
}

/// All in a world that a client might be shown.
fn subjects(world: &World) -> impl Iterator<Item = Subject<'_>> {
    let now = world.now();
    let actors = world.actors().map(|actor| {
        let body = world.space().body(actor.id()).copied();
        Subject::actor(actor, Audience::Others).with_body(body)
    });
    let projectiles = world.projectiles().iter().map(move |it| {
        Subject::projectile(it.id().to_bits(), it.kind(), it.source()).with_body(Some(it.body(now)))
    });
    let zones = world
        .zones()
        .iter()
        .map(move |it| Subject::zone(it, world.content(), now));
    actors.chain(projectiles).chain(zones)
}
