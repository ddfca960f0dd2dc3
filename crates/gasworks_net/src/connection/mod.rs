//! One QUIC connection, as channels of messages that share a budget.
//!
//! An end sends only in its turns: a client with each input packet, and a server with each
//! snapshot. Acknowledgements and reliable messages ride in those datagrams.

mod budget;
mod channel;
pub(crate) mod probe;
pub(crate) mod quic;
mod rate;
mod receive;
mod retry;
mod send;
mod stamp;
mod streams;
mod unreliable;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use quinn_proto::{ConnectionHandle, Endpoint, EndpointEvent, TransportConfig};
use web_time::Instant;

use budget::Budget;
pub(crate) use channel::{Channel, Side};
pub use channel::{Delivery, HostChannels, MAX_CLIENT_MESSAGE, MAX_SERVER_MESSAGE, MAX_UNRELIABLE};
use quic::Acknowledgements;
use receive::Inbox;
pub(crate) use receive::Received;
use retry::HandshakeRetry;
use stamp::ReturnDelay;
use streams::{IncomingStreams, OutgoingStreams};
use unreliable::UnreliableQueue;

use crate::DisconnectReason;

/// How well a connection is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LinkQuality {
    /// The smoothed round trip, with the wait for the next frame at each end.
    pub round_trip: Duration,
    /// The part of recent packets that went unacknowledged, from 0 to 1.
    pub loss: f64,
    /// The bytes a second that this end allows itself, with all headers.
    pub budget: u32,
    /// The bytes of reliable messages that are waiting for the budget.
    pub backlog: usize,
    /// How many of the host's unreliable messages have found no room in time, and were never sent.
    pub dropped_messages: u64,
    /// How long nothing has got through, in the direction that is worse off.
    pub silence: Duration,
}

/// All that a [`Connection`] needs besides the QUIC connection, which is made from it.
pub(crate) struct Setup {
    side: Side,
    host: HostChannels,
    /// The usual time between two turns to send.
    interval: Duration,
    acknowledgements: Acknowledgements,
}

impl Setup {
    pub fn new(side: Side, host: &HostChannels, interval: Duration) -> Self {
        Self {
            side,
            host: host.clone(),
            interval,
            acknowledgements: Acknowledgements::default(),
        }
    }

    fn incoming_channels(&self) -> usize {
        Channel::OURS + self.host.sent_by(self.side.peer()).len()
    }

    pub fn transport_config(&self) -> Arc<TransportConfig> {
        let acknowledgements = self.acknowledgements.clone();
        quic::transport_config(self.side, self.incoming_channels(), acknowledgements)
    }
}

pub(crate) struct Connection {
    setup: Setup,
    pub handle: ConnectionHandle,
    pub quic: quinn_proto::Connection,
    start: Instant,
    now: Instant,
    budget: Budget,
    outgoing: OutgoingStreams,
    unreliable: UnreliableQueue,
    /// QUIC wants room for the longest datagram, and most are far shorter.
    workspace: Vec<u8>,
    /// Set once a test has made this end break the rules.
    ignores_budget: bool,
    /// Whether the last turn left something unsent.
    is_starved: bool,
    last_sent: Instant,
    handshake_retry: Option<HandshakeRetry>,
    /// Whether nothing has been sent since the peer's address changed.
    is_path_new: bool,
    incoming: IncomingStreams,
    inbox: Inbox,
    return_delay: ReturnDelay,
    last_heard: Instant,
    last_acknowledged: Instant,
    /// These two are QUIC's counts, as they last were.
    frames_heard: u64,
    packets_lost: u64,
    is_established: bool,
    failure: Option<DisconnectReason>,
}

impl Connection {
    pub fn new(
        setup: Setup,
        (handle, quic): (ConnectionHandle, quinn_proto::Connection),
        now: Instant,
    ) -> Self {
        Self {
            handle,
            quic,
            start: now,
            now,
            budget: Budget::new(setup.interval),
            outgoing: OutgoingStreams::default(),
            unreliable: UnreliableQueue::default(),
            workspace: Vec::new(),
            ignores_budget: false,
            is_starved: false,
            last_sent: now,
            handshake_retry: Some(HandshakeRetry::new(now)),
            is_path_new: false,
            incoming: IncomingStreams::default(),
            inbox: Inbox::new(setup.incoming_channels()),
            return_delay: ReturnDelay::default(),
            last_heard: now,
            last_acknowledged: now,
            frames_heard: 0,
            packets_lost: 0,
            is_established: false,
            failure: None,
            setup,
        }
    }

    pub fn elapse(&mut self, elapsed: Duration) {
        self.now += elapsed;
        self.budget.elapse(elapsed);
    }

    fn stamp(&self) -> u16 {
        stamp::stamp(self.now - self.start)
    }

    /// Whether the handshake is over, so that messages can be sent.
    pub fn is_established(&self) -> bool {
        self.is_established
    }

    /// How long nothing has got through, in the direction that is worse off.
    pub fn silence(&self) -> Duration {
        self.now - self.last_heard.min(self.last_acknowledged)
    }

    /// Whether the peer has closed it or broken a limit.
    pub fn check(&self) -> Result<(), DisconnectReason> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn fail(&mut self, reason: DisconnectReason) {
        self.failure.get_or_insert(reason);
    }

    pub fn quality(&self) -> LinkQuality {
        LinkQuality {
            round_trip: self.quic.rtt(),
            loss: self.budget.rate.recent_loss(),
            budget: self.budget.rate.bytes_per_second() as u32,
            backlog: self.outgoing.waiting(),
            dropped_messages: self.unreliable.dropped,
            silence: self.silence(),
        }
    }

    /// Closes it, and gives the datagram that tells the peer so, unless the peer has closed it
    /// first. Nothing repeats that datagram, so send it several times.
    pub fn close(&mut self, farewell: Vec<u8>) -> Option<(SocketAddr, Vec<u8>)> {
        if self.quic.is_closed() {
            return None;
        }
        self.quic.close(self.now, 0u8.into(), farewell.into());
        let mut last = None;
        self.transmit_all(|to, datagram| last = Some((to, datagram)));
        last
    }

    /// Has the endpoint forget it.
    pub fn release(self, endpoint: &mut Endpoint) {
        endpoint.handle_event(self.handle, EndpointEvent::drained());
    }
}
