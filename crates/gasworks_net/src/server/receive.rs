//! Reading from clients, and closing the connections that are over.

use std::time::Duration;

use gasworks::prediction::wire::Reader;
use gasworks::prediction::{InputPacket, Tick};
use quinn_proto::Incoming;

use super::handshake::Handshake;
use super::listener::{Arrival, Listener};
use super::member::Member;
use super::peers::{Peer, Remote};
use super::source::Source;
use super::{ConnectionId, Server, ServerEvent, Transmit};
use crate::DisconnectReason;
use crate::connection::{Channel, Setup, Side};
use crate::transport::{PeerEvent, PeerId};

/// Past this many connections that have not logged in, the oldest makes way. No one source can
/// start so many within the usual time-out.
const MAX_UNFINISHED: usize = 1024;

/// A peer outlasts its connection's time-out by this, in which it is told the reason.
const PEER_GRACE: Duration = Duration::from_secs(1);

impl Server {
    /// Lets real time pass.
    pub fn elapse(&mut self, elapsed: Duration) {
        self.listener.iter_mut().for_each(|it| it.elapse(elapsed));
        self.members.values_mut().for_each(|it| it.elapse(elapsed));
        self.peers.0.values_mut().for_each(|it| it.idle += elapsed);
        self.farewells.iter_mut().for_each(|it| it.elapse(elapsed));
        self.guesses.elapse(elapsed);
    }

    /// Takes in something that has happened on the transport.
    pub fn handle(&mut self, event: PeerEvent) {
        match event {
            PeerEvent::Connected {
                peer,
                address,
                credentials,
            } => {
                let known = Peer {
                    address,
                    credentials: credentials.to_vec(),
                    names_client: true,
                    idle: Duration::ZERO,
                };
                self.add_peer(peer, known);
            }
            PeerEvent::Opened(peer, address) => self.add_peer(peer, Peer::at(address)),
            PeerEvent::Datagram(peer, bytes) => self.handle_datagram(Remote::Peer(peer), bytes),
            PeerEvent::DatagramFrom(address, bytes) => {
                if let from @ Remote::Address(_) = Remote::from_quic(address) {
                    self.handle_datagram(from, bytes);
                }
            }
            PeerEvent::Disconnected(peer) => self.forget_peer(peer),
        }
    }

    fn add_peer(&mut self, peer: PeerId, known: Peer) {
        self.forget_peer(peer);
        // The transport already holds the new connection, which must not be closed for the old.
        self.transmits
            .retain(|it| *it != Transmit::Disconnect(peer));
        self.peers.0.insert(peer, known);
    }

    /// Stops all traffic with a peer, even a farewell.
    fn forget_peer(&mut self, peer: PeerId) {
        if self.peers.0.remove(&peer).is_none() {
            return;
        }
        let remote = Remote::Peer(peer);
        for member in self.members.values_mut().filter(|it| it.remote() == remote) {
            member.end(DisconnectReason::lost("the client has gone"));
            member.is_cut_off = true;
        }
        self.farewells.retain(|farewell| farewell.to != remote);
    }

    fn handle_datagram(&mut self, from: Remote, datagram: &[u8]) {
        let Some(source) = self.peers.source(from) else {
            return;
        };
        let listener = self
            .listener
            .get_or_insert_with(|| Listener::new(&self.gate.identity, self.is_simulated));
        match listener.handle(from, source, datagram) {
            Arrival::Nothing => {}
            Arrival::Answer(answer) => self.transmits.push_back(from.transmit(answer)),
            Arrival::New(incoming) => self.open(*incoming, source),
            Arrival::For(handle, event) => {
                let id = self.handles.get(&handle);
                if let Some(member) = id.and_then(|id| self.members.get_mut(id))
                    && member.ending.is_none()
                    && let Some(received) = member.connection.handle(event, &mut listener.endpoint)
                {
                    member.count(received, datagram.len(), &self.settings);
                    self.peers.note_heard(from);
                }
            }
        }
    }

    fn open(&mut self, incoming: Incoming, source: Source) {
        let ticks = self
            .settings
            .rates(self.protocol.tick_rate)
            .snapshot_interval;
        let interval = self.protocol.duration_of(ticks);
        let setup = Setup::new(Side::Server, &self.protocol.channels, interval);
        let listener = self.listener.as_mut();
        let accepted = listener.and_then(|it| it.accept(incoming, setup, &self.gate.identity));
        let Some(connection) = accepted else { return };
        self.make_room_for_login();
        let id = ConnectionId(self.connections_so_far);
        self.connections_so_far += 1;
        self.handles.insert(connection.handle, id);
        let member = Member::new(connection, source, Handshake::default());
        self.members.insert(id, member);
    }

    fn make_room_for_login(&mut self) {
        if self.members.len() < MAX_UNFINISHED {
            return;
        }
        let members = self.members.values_mut();
        let mut unfinished = members.filter(|it| it.handshake.is_some() && it.ending.is_none());
        if let Some(oldest) = unfinished.next()
            && unfinished.count() + 1 >= MAX_UNFINISHED
        {
            oldest.end(DisconnectReason::LoginTimedOut);
        }
    }

    /// Reads the input that has arrived since `last_tick` ran, and closes each connection that has
    /// ended or timed out.
    pub fn read_input(&mut self, last_tick: Tick) {
        let mut ended = Vec::new();
        for (&id, member) in &mut self.members {
            let read = member.read_input(last_tick);
            let checked = member.connection.check();
            let checked = checked.and(member.check_time(self.settings.timeout));
            if let Some(reason) = self.closing.clone().or(checked.and(read).err()) {
                member.end(reason);
            }
            if member.ending.is_some() {
                ended.push((id, member.client.is_some()));
            }
        }
        for (id, is_announced) in ended {
            let closed = self
                .close_now(id)
                .map(|reason| ServerEvent::Closed(id, reason));
            self.events.extend(closed.filter(|_| is_announced));
        }
        self.say_farewells();
    }

    fn say_farewells(&mut self) {
        let said = self
            .farewells
            .extract_if(.., |it| !it.repeat(&mut self.transmits));
        for to in said.map(|it| it.to).collect::<Vec<_>>() {
            self.disconnect_if_unused(to);
        }
        let longest = self.settings.timeout.saturating_add(PEER_GRACE);
        let idle = self.peers.0.extract_if(.., |_, peer| peer.idle > longest);
        self.transmits
            .extend(idle.map(|(peer, _)| Transmit::Disconnect(peer)));
    }

    pub(super) fn disconnect_if_unused(&mut self, remote: Remote) {
        if let Remote::Peer(peer) = remote
            && !self.members.values().any(|it| it.remote() == remote)
            && self.peers.0.remove(&peer).is_some()
        {
            self.transmits.push_back(Transmit::Disconnect(peer));
        }
    }
}

impl Member {
    fn read_input(&mut self, last_tick: Tick) -> Result<(), DisconnectReason> {
        let Some(feed) = &mut self.feed else {
            return Ok(());
        };
        while let Some(message) = self.connection.receive(Channel::STATE) {
            let mut reader = Reader(&message);
            feed.receipts.merge(reader.read()?);
            let mut packet = InputPacket::decode_from(reader.0, feed.inputs.first_missing())?;
            for &claim in &packet.claims {
                feed.snapshots.note_claim(claim);
            }
            for frame in &mut packet.frames {
                // The rules know whom tags hide, but not whom the game does.
                let clicked = frame.controls.clicked();
                if clicked.is_some_and(|actor| feed.denials.is_denied(actor, None)) {
                    frame.controls.set_clicked(None);
                }
            }
            feed.inputs.receive(packet, last_tick);
        }
        Ok(())
    }
}
