//! The server: its connections, what it takes from them and what it tells them.

mod catalogue;
mod cues;
mod departures;
mod farewell;
mod feed;
mod gate;
mod handshake;
mod interest;
mod ledger;
mod listener;
mod login;
mod member;
mod options;
mod peers;
mod receive;
mod send;
pub(crate) mod source;
mod subject;
mod switch;

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use foldhash::HashMap;
use gasworks::prediction::{DueInput, Tick};
use gasworks::{AbilitySystem, Content};
use quinn_proto::ConnectionHandle;

pub use catalogue::Catalogue;
use cues::PublicCues;
use departures::Departures;
use farewell::Farewell;
use feed::Feed;
pub use gate::{Gate, TokenCheck};
use handshake::GUESSES;
pub use interest::Interest;
use ledger::TokenLedger;
use listener::Listener;
pub use login::Login;
use member::Member;
pub use options::ServerOptions;
use peers::{Peers, Remote};
pub use send::{ClientView, Owner};
use source::Throttle;
pub use subject::Subject;

use crate::connection::Connection;
use crate::protocol::{FAREWELL_COPIES, LinkQuality};
use crate::transport::{PeerId, ServerTransport};
use crate::{DisconnectReason, MessageTooLarge, NetSettings, Protocol};

/// Names a connection to one [`Server`]. It is never used again, even if the same peer returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(u64);

/// What has happened to a server's connections.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// A client has connected and said who it is, and goes on to log in.
    Connected(ConnectionId, PeerId),
    /// A client with the right version, content and password asks to be let in. It has a
    /// [`Login`]. Under [`Admission::Manual`](crate::Admission::Manual), answer with
    /// [`Server::admit`] or [`Server::kick`], now or later.
    LoginRequested(ConnectionId),
    /// A client has been admitted. Give it an actor, or leave it to watch.
    Joined(ConnectionId),
    /// A connection is over, whether or not it had joined.
    Closed(ConnectionId, DisconnectReason),
}

/// Something for a server's transport to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transmit {
    /// Send this datagram to a peer.
    Datagram(PeerId, Vec<u8>),
    /// Send this datagram to an address.
    DatagramTo(SocketAddr, Vec<u8>),
    /// Close this peer's connection.
    Disconnect(PeerId),
}

/// How the server's traffic to one client is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClientStats {
    /// The link, and its budget.
    pub link: LinkQuality,
    /// How many snapshots have been left out, so that later ones could be fuller.
    pub skipped_snapshots: u64,
    /// How many changed things the last snapshot had no room for. They go in later ones.
    pub waiting_items: usize,
    /// How many one-shot cues on other actors have found no room in time, and were never sent.
    pub dropped_cues: u64,
}

/// The network's side of an authoritative server. It keeps no actors, and does no I/O.
///
/// The host keeps the tick, so that the same loop serves a game that is played alone. In each frame it:
///
/// 1. gives the server what has arrived, as [`receive_from`](Self::receive_from) does, calls
///    [`read_logins`](Self::read_logins) and [`read_input`](Self::read_input), and answers each
///    [event](Self::poll_event);
/// 2. runs the ticks that are due, each with every client's [input](Self::take_input);
/// 3. [routes](Self::route) the ticks' events. If any client [is due](Self::due_clients), it fills the
///    [catalogue](Self::catalogue_mut) and [writes](Self::write_snapshot) their snapshots;
/// 4. calls [`flush`](Self::flush), and sends what [`poll_transmit`](Self::poll_transmit) gives.
///
/// [`WorldServer`](crate::WorldServer) is such a host. This one has no game, and only lets a client log in:
///
/// ```
/// use std::time::Duration;
///
/// use gasworks::Content;
/// use gasworks::prediction::Tick;
/// use gasworks_net::transport::{ClientLink, MemoryNetwork};
/// use gasworks_net::{Client, Join, NetSettings, Protocol, Server, ServerEvent};
///
/// let protocol = Protocol::new("lobby 1", Content::from_toml("attributes.Health = 100")?);
/// let (network, settings) = (MemoryNetwork::default(), NetSettings::default());
/// let (mut transport, mut link) = (network.server(), ClientLink::new(network.client()));
/// let mut client = Client::new(protocol.clone(), &settings, &Join::default().options("name=Ana"));
/// let mut server = Server::new(protocol, settings);
///
/// let (frame, mut logins) = (Duration::from_millis(17), Vec::new());
/// for real_ticks in 0..30 {
///     link.receive(&mut client, frame)?;
///     link.send(&mut client);
///
///     server.receive_from(&mut transport, frame);
///     server.read_logins(|_| false);
///     server.read_input(Tick(0));
///     while let Some(event) = server.poll_event() {
///         if let ServerEvent::LoginRequested(id) = event {
///             logins.extend(server.login(id).map(|login| login.options().to_owned()));
///         }
///     }
///     server.flush(real_ticks);
///     server.send_over(&mut transport);
/// }
/// assert_eq!(logins, ["name=Ana"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Server {
    protocol: Protocol,
    /// Its rates and limits. The rates and the precision must stay those of its clients.
    pub settings: NetSettings,
    /// Who it is, and who may log in.
    pub gate: Gate,
    /// It is made for the first datagram, by when the transport has given its gate.
    listener: Option<Listener>,
    is_simulated: bool,
    peers: Peers,
    tokens: TokenLedger,
    guesses: Throttle,
    members: BTreeMap<ConnectionId, Member>,
    handles: HashMap<ConnectionHandle, ConnectionId>,
    clients: BTreeMap<PeerId, ConnectionId>,
    connections_so_far: u64,
    farewells: Vec<Farewell>,
    closing: Option<DisconnectReason>,
    events: VecDeque<ServerEvent>,
    transmits: VecDeque<Transmit>,
    catalogue: Catalogue,
    cues: PublicCues,
    departures: Departures,
}

impl Server {
    /// A server with no connections, which lets anybody log in.
    pub fn new(protocol: Protocol, settings: NetSettings) -> Self {
        Self {
            catalogue: Catalogue::new(&protocol, settings.position_precision),
            protocol,
            settings,
            gate: Gate::default(),
            listener: None,
            is_simulated: false,
            peers: Peers::default(),
            tokens: TokenLedger::default(),
            guesses: Throttle::new(GUESSES.0, GUESSES.1),
            members: BTreeMap::new(),
            handles: HashMap::default(),
            clients: BTreeMap::new(),
            connections_so_far: 0,
            farewells: Vec::new(),
            closing: None,
            events: VecDeque::new(),
            transmits: VecDeque::new(),
            cues: PublicCues::default(),
            departures: Departures::default(),
        }
    }

    /// What it plays.
    pub fn protocol(&self) -> &Protocol {
        &self.protocol
    }

    /// Takes the oldest thing that has happened to a connection.
    pub fn poll_event(&mut self) -> Option<ServerEvent> {
        self.events.pop_front()
    }

    /// Takes the next thing for the transport to do.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.transmits.pop_front()
    }

    /// Lets time pass, and takes in all that has happened on a transport. At the first call, the
    /// [`gate`](Self::gate) takes on the transport's identity, password, tokens and limits. It keeps
    /// any that the game has set on it already, and the lower of two limits.
    pub fn receive_from(&mut self, transport: &mut dyn ServerTransport, elapsed: Duration) {
        if let Some(gate) = transport.take_gate() {
            self.gate.tighten(gate);
        }
        self.is_simulated = transport.is_simulated();
        self.elapse(elapsed);
        transport.poll(elapsed, &mut |event| self.handle(event));
        self.send_over(transport);
    }

    /// Has a transport do all that is waiting for it.
    pub fn send_over(&mut self, transport: &mut dyn ServerTransport) {
        while let Some(transmit) = self.poll_transmit() {
            match transmit {
                Transmit::Datagram(peer, datagram) => transport.send(peer, &datagram),
                Transmit::DatagramTo(address, datagram) => transport.send_to(address, &datagram),
                Transmit::Disconnect(peer) => transport.disconnect(peer),
            }
        }
    }
}

/// Connections. A call about one that has closed does nothing.
impl Server {
    /// The present connection of a client.
    pub fn connection(&self, client: PeerId) -> Option<ConnectionId> {
        self.clients.get(&client).copied()
    }

    /// The clients that have been admitted, in the order of their connecting.
    pub fn clients(&self) -> impl Iterator<Item = ConnectionId> {
        let members = self.members.iter();
        members.filter_map(|(&id, it)| it.feed.as_ref().map(|_| id))
    }

    /// What a client has said of itself, once it has asked to be let in.
    pub fn login(&self, connection: ConnectionId) -> Option<&Login> {
        self.members.get(&connection)?.login.as_ref()
    }

    /// How well a connection is doing.
    pub fn stats(&self, connection: ConnectionId) -> Option<ClientStats> {
        let member = self.members.get(&connection)?;
        let snapshots = member.feed.as_ref().map(|feed| &feed.snapshots);
        Some(ClientStats {
            link: member.connection.quality(),
            skipped_snapshots: member.skipped_snapshots,
            waiting_items: snapshots.map_or(0, |it| it.waiting_items),
            dropped_cues: snapshots.map_or(0, |it| it.cues.dropped),
        })
    }

    /// Lets in a client that has asked. [`ServerEvent::Joined`] follows.
    pub fn admit(&mut self, id: ConnectionId) {
        if let Some(member) = self.members.get_mut(&id)
            && member.ending.is_none()
            && member.login.is_some()
            && member.feed.is_none()
        {
            member.feed = Some(Feed::new(self.protocol.tick_rate, &self.cues));
            self.events.push_back(ServerEvent::Joined(id));
        }
    }

    /// Refuses or removes a client, which is shown the reason. It is sent what is waiting for it,
    /// and closed at the next [`read_input`](Self::read_input).
    pub fn kick(&mut self, id: ConnectionId, reason: impl Into<String>) {
        if let Some(member) = self.members.get_mut(&id) {
            member.end(DisconnectReason::Kicked(reason.into()));
        }
    }

    /// Closes a connection at once, with no event, and tells why it ended.
    pub fn close_now(&mut self, id: ConnectionId) -> Option<DisconnectReason> {
        let mut member = self.members.remove(&id)?;
        let removed = || DisconnectReason::Kicked("the server closed the connection".to_owned());
        let reason = member.ending.take().unwrap_or_else(removed);
        if let Some(client) = member.client.filter(|&it| self.connection(it) == Some(id)) {
            self.clients.remove(&client);
        }
        // One whose handshake is not over may never have asked for it.
        if !member.is_cut_off && member.connection.is_established() {
            match member.connection.close(reason.farewell()) {
                Some((to, datagram)) => {
                    let farewell = Farewell::new(Remote::from_quic(to), datagram);
                    self.farewells.push(farewell);
                }
                None => self.disconnect_if_unused(member.remote()),
            }
        }
        self.handles.remove(&member.connection.handle);
        if let Some(listener) = &mut self.listener {
            member.connection.release(&mut listener.endpoint);
        }
        Some(reason)
    }

    /// Tells every client why the server stops. Keep it running until it [has](Self::has_shut_down),
    /// which takes under a second.
    pub fn shut_down(&mut self, reason: impl Into<String>) {
        self.closing = Some(DisconnectReason::ShutDown(reason.into()));
    }

    /// Whether it has been shut down, and has said all its farewells.
    pub fn has_shut_down(&self) -> bool {
        self.closing.is_some() && self.farewells.is_empty() && self.members.is_empty()
    }

    /// Closes every connection at once. Send what is then waiting, and drop the server.
    pub fn shut_down_now(&mut self) {
        let reason = self
            .closing
            .take()
            .unwrap_or_else(DisconnectReason::stopped);
        while let Some(mut member) = self.members.first_entry() {
            member.get_mut().end(reason.clone());
            let id = *member.key();
            self.close_now(id);
        }
        for farewell in self.farewells.drain(..) {
            farewell.say_at_once(FAREWELL_COPIES, &mut self.transmits);
        }
        let peers = std::mem::take(&mut self.peers.0).into_keys();
        self.transmits.extend(peers.map(Transmit::Disconnect));
    }

    /// Takes the clients along to other content. Each is sent nothing until it has changed too.
    pub fn change_content(&mut self, content: Content) {
        self.protocol.content = content;
        self.restart_catalogue();
        // These are in the ids of the old content.
        self.departures = Departures::default();
        self.members.values_mut().for_each(Member::begin_switch);
    }

    fn restart_catalogue(&mut self) {
        let precision = self.settings.position_precision;
        self.catalogue = self.catalogue.successor(&self.protocol, precision);
    }

    pub(crate) fn connections_mut(&mut self) -> impl Iterator<Item = &mut Connection> {
        self.members.values_mut().map(|it| &mut it.connection)
    }

    fn feed_mut(&mut self, connection: ConnectionId) -> Option<&mut Feed> {
        self.members.get_mut(&connection)?.feed.as_mut()
    }
}

/// Input.
impl Server {
    /// Says which actor a client controls, as of the end of `last_tick`. Call it before taking the
    /// client's input and before writing its snapshot. Input that was meant for an earlier actor is
    /// ignored from then on.
    ///
    /// `object` is any number that changes when the same id comes to mean another actor, as it may
    /// when a save is loaded.
    pub fn set_actor(
        &mut self,
        connection: ConnectionId,
        actor: Option<&AbilitySystem>,
        object: u64,
        last_tick: Tick,
    ) {
        if let Some(feed) = self.feed_mut(connection) {
            feed.set_actor(actor, object, last_tick);
        }
    }

    /// An admitted client's input for `tick`. Call it once for each tick, in order. What it claims
    /// to have seen is within the [limit](NetSettings::max_rewind).
    pub fn take_input(&mut self, connection: ConnectionId, tick: Tick) -> Option<DueInput<'_>> {
        let (settings, tick_rate) = (&self.settings, self.protocol.tick_rate);
        let inputs = &mut self.members.get_mut(&connection)?.feed.as_mut()?.inputs;
        inputs.limit_rewind(
            settings.max_rewind_ticks(tick_rate),
            settings.max_snapshot_gap(tick_rate),
        );
        Some(inputs.take(tick))
    }
}

/// The host's own messages.
impl Server {
    /// Sends a message on one of the host's [`down`](crate::protocol::HostChannels::down) channels.
    /// It may have [`MAX_SERVER_MESSAGE`](crate::protocol::MAX_SERVER_MESSAGE) bytes.
    ///
    /// # Panics
    /// If the protocol has no such channel.
    pub fn send_message(
        &mut self,
        connection: ConnectionId,
        channel: usize,
        message: Bytes,
    ) -> Result<(), MessageTooLarge> {
        let member = self.members.get_mut(&connection);
        member.map_or(Ok(()), |it| it.send_for_host(channel, message))
    }

    /// Hands over each of the host's messages that an admitted client has sent, with its channel.
    /// An error from `take` ends the connection.
    pub fn receive_messages(
        &mut self,
        connection: ConnectionId,
        mut take: impl FnMut(usize, Bytes) -> Result<(), DisconnectReason>,
    ) {
        let Some(member) = self.members.get_mut(&connection) else {
            return;
        };
        if member.feed.is_some() {
            let mut failure = None;
            member.connection.receive_for_host(|channel, message| {
                failure = failure.take().or(take(channel, message).err());
            });
            failure.into_iter().for_each(|reason| member.end(reason));
        }
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server")
            .field("connections", &self.members.len())
            .finish_non_exhaustive()
    }
}
