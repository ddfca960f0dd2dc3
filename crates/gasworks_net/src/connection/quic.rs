//! How QUIC is set up.
//!
//! Its own congestion control would queue datagrams until the link has room, and a late snapshot is
//! worthless. So it is given a window without end, and the [`Budget`](super::budget::Budget)
//! decides beforehand how much is written.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use quinn_proto::congestion::{Controller, ControllerFactory};
use quinn_proto::{
    EndpointConfig, RandomConnectionIdGenerator, RttEstimator, TransportConfig, VarInt,
};
use web_time::Instant;

use super::Side;

/// The most bytes in a datagram. It is QUIC's minimum, and with IPv6 makes a packet of 1,248.
pub const MAX_DATAGRAM: usize = 1200;

/// Until one has been measured. It sets how soon a lost handshake is repeated.
const GUESSED_ROUND_TRIP: Duration = Duration::from_millis(150);

/// Holds a whole round of a snapshot's datagrams.
pub(crate) const DATAGRAM_BUFFER: usize = 128 << 10;

/// The room that QUIC reports in that buffer when it is empty.
pub(super) const IDLE_DATAGRAM_SPACE: usize = DATAGRAM_BUFFER - size_of::<quinn_proto::Datagram>();

pub(crate) fn endpoint_config(side: Side) -> Arc<EndpointConfig> {
    // Each datagram carries its receiver's id. A server needs one to follow a client to a new
    // address, and a client has only one connection.
    let id_bytes = match side {
        // With 4, QUIC's count of the possible ids overflows a `usize` of 32 bits.
        Side::Server if usize::BITS < 64 => 5,
        Side::Server => 4,
        Side::Client => 0,
    };
    let mut config = EndpointConfig::default();
    config.cid_generator(move || Box::new(RandomConnectionIdGenerator::new(id_bytes)));
    Arc::new(config)
}

pub(super) fn transport_config(
    side: Side,
    incoming_channels: usize,
    acknowledgements: Acknowledgements,
) -> Arc<TransportConfig> {
    let window = VarInt::from_u32(side.peer().max_waiting() as u32);
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(VarInt::from_u32(0))
        .max_concurrent_uni_streams(VarInt::from_u32(incoming_channels as u32))
        .stream_receive_window(window)
        .receive_window(window)
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER))
        .datagram_send_buffer_size(DATAGRAM_BUFFER)
        // The time-out is ours, since a game may change it at any time.
        .max_idle_timeout(None)
        .initial_rtt(GUESSED_ROUND_TRIP)
        .mtu_discovery_config(None)
        .congestion_controller_factory(Arc::new(acknowledgements));
    Arc::new(config)
}

/// The packets that the peer has acknowledged.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Acknowledged {
    pub packets: u64,
    pub bytes: u64,
    /// Of the newest, with the time that the peer waited before it answered.
    pub round_trip: Duration,
}

/// Stands in for QUIC's congestion controller, to hear of each acknowledgement.
#[derive(Clone)]
pub(crate) struct Acknowledgements {
    heard: Arc<Mutex<Acknowledged>>,
    /// The most bytes that may be unacknowledged. It never changes.
    window: u64,
}

impl Default for Acknowledgements {
    /// Past `u32::MAX`, QUIC does not pace either.
    fn default() -> Self {
        Self::with_window(1 << 40)
    }
}

impl Acknowledgements {
    pub fn with_window(window: u64) -> Self {
        let heard = Arc::default();
        Self { heard, window }
    }

    /// What has been acknowledged since the last call, if anything has.
    pub(super) fn take(&self) -> Option<Acknowledged> {
        Some(std::mem::take(&mut *self.lock())).filter(|it| it.packets > 0)
    }

    fn lock(&self) -> MutexGuard<'_, Acknowledged> {
        self.heard.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ControllerFactory for Acknowledgements {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        self.clone_box()
    }
}

impl Controller for Acknowledgements {
    fn on_ack(&mut self, now: Instant, sent: Instant, bytes: u64, _: bool, _: &RttEstimator) {
        let mut all = self.lock();
        all.packets += 1;
        all.bytes += bytes;
        // Packets are acknowledged oldest first.
        all.round_trip = now - sent;
    }

    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: u64) {}

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        self.window
    }

    fn initial_window(&self) -> u64 {
        self.window()
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
