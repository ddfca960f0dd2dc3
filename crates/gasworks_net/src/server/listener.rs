//! The server's QUIC endpoint: sorting datagrams by connection, and starting new connections.

use std::sync::Arc;
use std::time::Duration;

use quinn_proto::{
    ConnectionEvent, ConnectionHandle, DatagramEvent, Endpoint, Incoming, ServerConfig,
};
use web_time::Instant;

use super::peers::Remote;
use super::source::{HANDSHAKES, Source, Throttle};
use crate::connection::quic::endpoint_config;
use crate::connection::{Connection, Setup, Side, probe};
use crate::security::{Fingerprint, ServerIdentity, tls};

/// The handshakes that may be started by all whose address may be forged. Past that, each must first show that it gets what
/// is sent there, which costs it a round trip and the server no memory.
const UNPROVEN_HANDSHAKES: (u32, Duration) = (32, Duration::from_millis(100));

/// Each costs a signature, so a flood from many addresses must not hold up a frame for long.
const MAX_HANDSHAKES_PER_FRAME: u32 = 128;

/// The bit that marks the packets of a handshake.
const LONG_HEADER: u8 = 0x80;

pub(super) struct Listener {
    pub endpoint: Endpoint,
    config: ServerConfig,
    identity: Fingerprint,
    now: Instant,
    proven: Throttle,
    unproven: Throttle,
    started_in_frame: u32,
}

/// What a datagram turned out to be.
pub(super) enum Arrival {
    Nothing,
    /// Send this back.
    Answer(Vec<u8>),
    For(ConnectionHandle, ConnectionEvent),
    /// It starts a connection, and is within the limits.
    New(Box<Incoming>),
}

impl Listener {
    /// QUIC's own randomness decides the sizes of some packets, so a simulated server has none.
    pub fn new(identity: &ServerIdentity, is_simulated: bool) -> Self {
        let config = ServerConfig::with_crypto(tls::server_config(identity));
        let (shared, seed) = (Arc::new(config.clone()), is_simulated.then_some([0; 32]));
        Self {
            endpoint: Endpoint::new(endpoint_config(Side::Server), Some(shared), false, seed),
            config,
            identity: identity.fingerprint(),
            now: Instant::now(),
            proven: Throttle::new(HANDSHAKES.0, HANDSHAKES.1),
            unproven: Throttle::new(UNPROVEN_HANDSHAKES.0, UNPROVEN_HANDSHAKES.1),
            started_in_frame: 0,
        }
    }

    pub fn elapse(&mut self, elapsed: Duration) {
        self.now += elapsed;
        self.proven.elapse(elapsed);
        self.unproven.elapse(elapsed);
        self.started_in_frame = 0;
    }

    pub fn handle(&mut self, from: Remote, source: Source, datagram: &[u8]) -> Arrival {
        if let Some(echo) = probe::echo(datagram) {
            return Arrival::Answer(echo);
        }
        let (address, mut answer) = (from.for_quic(), Vec::new());
        let is_handshake = datagram.first().is_some_and(|it| it & LONG_HEADER != 0);
        match self
            .endpoint
            .handle(self.now, address, None, None, datagram.into(), &mut answer)
        {
            Some(DatagramEvent::ConnectionEvent(handle, event)) => Arrival::For(handle, event),
            Some(DatagramEvent::NewConnection(incoming)) => self.screen(incoming, from, source),
            // Any other would be a reset, which could overtake the farewell that gives the reason.
            Some(DatagramEvent::Response(_)) if is_handshake => Arrival::Answer(answer),
            _ => Arrival::Nothing,
        }
    }

    /// A client that is ignored tries again by itself.
    fn screen(&mut self, incoming: Incoming, from: Remote, source: Source) -> Arrival {
        let is_proven = incoming.remote_address_validated() || matches!(from, Remote::Peer(_));
        if !is_proven && !self.unproven.try_count(Source::Unknown) {
            let mut retry = Vec::new();
            return match self.endpoint.retry(incoming, &mut retry) {
                Ok(_) => Arrival::Answer(retry),
                Err(error) => self.ignore(error.into_incoming()),
            };
        }
        let is_allowed = self.started_in_frame < MAX_HANDSHAKES_PER_FRAME
            && (!is_proven || self.proven.try_count(source));
        if !is_allowed {
            return self.ignore(incoming);
        }
        self.started_in_frame += 1;
        Arrival::New(Box::new(incoming))
    }

    fn ignore(&mut self, incoming: Incoming) -> Arrival {
        self.endpoint.ignore(incoming);
        Arrival::Nothing
    }

    /// `None` if the first packet is damaged, or is not of a Gasworks client.
    pub fn accept(
        &mut self,
        incoming: Incoming,
        setup: Setup,
        identity: &ServerIdentity,
    ) -> Option<Connection> {
        if self.identity != identity.fingerprint() {
            self.identity = identity.fingerprint();
            self.config.crypto = tls::server_config(identity);
        }
        let mut config = self.config.clone();
        config.transport = setup.transport_config();
        let (config, unsent) = (Some(Arc::new(config)), &mut Vec::new());
        let quic = self.endpoint.accept(incoming, self.now, unsent, config);
        Some(Connection::new(setup, quic.ok()?, self.now))
    }
}
