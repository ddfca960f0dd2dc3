//! A client's traffic: reading what arrives, and sending at a steady rate.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use bytes::Bytes;
use gasworks::prediction::wire;
use quinn_proto::{ClientConfig, DatagramEvent, Endpoint};
use web_time::Instant;

use super::Join;
use super::login::Login;
use crate::connection::probe::PathProbe;
use crate::connection::quic::endpoint_config;
use crate::connection::{Channel, Connection, MAX_UNRELIABLE, Setup, Side};
use crate::protocol::{Build, FAREWELL_COPIES, Parting};
use crate::security::tls;
use crate::snapshot::{Packet, SnapshotReceiver};
use crate::{DisconnectReason, NetSettings, Protocol};

/// QUIC wants an address for the server. Only the transport knows the real one, so this stands in.
const SERVER: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 1);

/// QUIC draws on this only to catch a server that acknowledges what was never sent, and makes its
/// keys elsewhere. With a fixed one, a simulated match repeats.
const QUIC_SEED: [u8; 32] = [0; 32];

/// However narrow the link, input goes this often, so that each packet still repeats some frames.
const LONGEST_WAIT: Duration = Duration::from_millis(90);

pub(super) struct Traffic {
    endpoint: Endpoint,
    pub connection: Connection,
    pub login: Login,
    pub snapshots: SnapshotReceiver,
    probe: PathProbe,
    start: Instant,
    age: Duration,
    /// Its age when it first sent anything.
    first_sent: Option<Duration>,
    send_interval: Duration,
    since_sent: Duration,
}

/// What has arrived and has not been acted on.
#[derive(Default)]
pub(super) struct Inbox {
    pub packets: Vec<Packet>,
    pub notices: Vec<Bytes>,
    /// How many notices have ever arrived, modulo 256.
    pub notices_so_far: u8,
}

impl Traffic {
    pub fn new(protocol: &Protocol, settings: &NetSettings, join: &Join) -> Self {
        let interval = protocol.duration_of(settings.rates(protocol.tick_rate).input_interval);
        let setup = Setup::new(Side::Client, &protocol.channels, interval);
        let mut config = ClientConfig::new(tls::client_config());
        config.transport_config(setup.transport_config());
        let mut endpoint =
            Endpoint::new(endpoint_config(Side::Client), None, false, Some(QUIC_SEED));
        let start = Instant::now();
        let quic = endpoint.connect(start, config, SERVER, "gasworks");
        Self {
            endpoint,
            connection: Connection::new(setup, quic.expect("the set-up is fixed"), start),
            login: Login::new(join.clone(), Build::new(protocol, settings)),
            snapshots: SnapshotReceiver::default(),
            probe: PathProbe::default(),
            start,
            age: Duration::ZERO,
            first_sent: None,
            // A little short, so that a frame that comes early does not put a send off by a frame.
            send_interval: interval - protocol.duration_of(1) / 4,
            since_sent: Duration::MAX,
        }
    }

    pub fn elapse(&mut self, elapsed: Duration) {
        self.age += elapsed;
        self.since_sent = self.since_sent.saturating_add(elapsed);
        self.connection.elapse(elapsed);
    }

    pub fn handle_datagram(&mut self, datagram: &[u8]) {
        if self.probe.hear(datagram) {
            return;
        }
        let (now, unsent) = (self.start + self.age, &mut Vec::new());
        if let Some(DatagramEvent::ConnectionEvent(_, event)) =
            self.endpoint
                .handle(now, SERVER, None, None, datagram.into(), unsent)
        {
            self.connection.handle(event, &mut self.endpoint);
        }
    }

    pub fn read_messages(&mut self, inbox: &mut Inbox) -> Result<(), DisconnectReason> {
        // In this order, so that a false server's farewell is not shown as the real one's.
        self.login.advance(&mut self.connection)?;
        self.connection.check()?;
        // Until then the server may be one that only claims to know the password.
        if !self.login.is_done() {
            return Ok(());
        }
        for (channel, is_streamed) in [(Channel::LARGE_STATE, true), (Channel::STATE, false)] {
            while let Some(message) = self.connection.receive(channel) {
                let packet = self.snapshots.read(&message, is_streamed)?;
                inbox.packets.extend(packet);
            }
        }
        while let Some(notice) = self.connection.receive(Channel::NOTICES) {
            inbox.notices.push(notice);
            inbox.notices_so_far = inbox.notices_so_far.wrapping_add(1);
        }
        Ok(())
    }

    pub fn check_silence(&self, timeout: Duration) -> Result<(), DisconnectReason> {
        if !self.connection.is_established() && self.age > timeout {
            Err(self.why_no_handshake())
        } else if self.connection.silence() > timeout {
            Err(DisconnectReason::TimedOut)
        } else {
            Ok(())
        }
    }

    /// A handshake that the server has begun to answer may take until the time-out.
    pub fn check_handshake(&self, patience: Duration) -> Result<(), DisconnectReason> {
        let is_unanswered = !self.connection.is_established() && !self.probe.has_large_echo;
        match is_unanswered && self.waited().min(self.connection.silence()) > patience {
            true => Err(self.why_no_handshake()),
            false => Ok(()),
        }
    }

    fn waited(&self) -> Duration {
        self.age - self.first_sent.unwrap_or(self.age)
    }

    fn why_no_handshake(&self) -> DisconnectReason {
        match self.probe.is_too_narrow() {
            true => DisconnectReason::PathTooNarrow,
            false => DisconnectReason::NoAnswer,
        }
    }

    /// `input` gives the encoded input packet, within a length.
    pub fn flush(
        &mut self,
        input: impl FnOnce(&mut SnapshotReceiver, usize) -> Vec<u8>,
    ) -> Vec<Vec<u8>> {
        self.first_sent.get_or_insert(self.age);
        let (mut datagrams, mut state_bytes) = (Vec::new(), 0);
        if self.snapshots.has_own_state() {
            if !self.is_turn_due() {
                return datagrams;
            }
            let mut message = wire::encode(&self.snapshots.receipts());
            message.extend(input(&mut self.snapshots, MAX_UNRELIABLE - message.len()));
            self.connection.send_state(&message);
            (state_bytes, self.since_sent) = (message.len(), Duration::ZERO);
        } else if !self.connection.is_established() {
            datagrams.extend(self.probe.next(self.waited()));
        }
        self.connection
            .take_turn(state_bytes, false, |_, datagram| datagrams.push(datagram));
        datagrams
    }

    fn is_turn_due(&mut self) -> bool {
        self.since_sent >= self.send_interval
            && (self.connection.can_take_turn() || self.since_sent >= LONGEST_WAIT)
    }

    pub fn close(&mut self, reason: &DisconnectReason) -> Vec<Vec<u8>> {
        let farewell = self.connection.close(Parting::because(reason).farewell());
        farewell.map_or(Vec::new(), |(_, datagram)| vec![datagram; FAREWELL_COPIES])
    }
}
