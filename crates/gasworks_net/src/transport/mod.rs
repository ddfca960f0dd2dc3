//! What carries datagrams: UDP, WebTransport, memory, or a service that a game adds.
//!
//! A transport may lose, repeat and reorder datagrams, which are at most
//! [`MAX_DATAGRAM`] bytes long. Encryption, reliability, time-outs and limits are built above it.

mod faults;
mod link;
mod memory;
#[cfg(feature = "udp")]
pub mod udp;
#[cfg(any(feature = "webtransport", target_family = "wasm"))]
mod web;

use std::any::Any;
use std::net::SocketAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use faults::Faults;
pub(crate) use faults::FaultyQueue;
pub use link::ClientLink;
pub use memory::{MemoryClient, MemoryNetwork, MemoryServer};
#[cfg(feature = "udp")]
pub use udp::{client::UdpClient, server::UdpServer};
#[cfg(target_family = "wasm")]
pub use web::WebTransportClient;
#[cfg(feature = "webtransport")]
pub use web::WebTransportListener;

use crate::DisconnectReason;
pub use crate::connection::quic::MAX_DATAGRAM;
use crate::server::Gate;

/// Tells a server's clients apart. With connect tokens, it is the id in the token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PeerId(pub u64);

impl PeerId {
    pub(crate) fn random() -> Self {
        Self(u64::from_le_bytes(crate::random_bytes()))
    }
}

/// What a server's transport reports.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum PeerEvent<'a> {
    /// A client has connected.
    #[non_exhaustive]
    Connected {
        /// Which client.
        peer: PeerId,
        /// Where it is, if the transport has addresses.
        address: Option<SocketAddr>,
        /// What the transport vouches for about it.
        credentials: &'a [u8],
    },
    /// A connection has opened from an address, on a transport that cannot tell who the client is.
    /// The id stands only for the connection, and the client names itself at login, as over UDP.
    Opened(PeerId, SocketAddr),
    /// A client has sent a datagram.
    Datagram(PeerId, &'a [u8]),
    /// A client has gone.
    Disconnected(PeerId),
    /// A datagram has come, on a transport that has addresses and no peers of its own, such as UDP.
    /// The answers go to [`ServerTransport::send_to`].
    DatagramFrom(SocketAddr, &'a [u8]),
}

impl<'a> PeerEvent<'a> {
    /// Makes a [`Connected`](Self::Connected).
    pub fn connected(peer: PeerId, address: Option<SocketAddr>, credentials: &'a [u8]) -> Self {
        Self::Connected {
            peer,
            address,
            credentials,
        }
    }
}

/// Bytes so far, with every header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes sent.
    pub sent: u64,
    /// Bytes received.
    pub received: u64,
}

impl std::ops::Add for Traffic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            sent: self.sent + other.sent,
            received: self.received + other.received,
        }
    }
}

/// A server's end of a transport.
pub trait ServerTransport: Any + Send + Sync {
    /// Lets time pass, and reports all that has happened.
    fn poll(&mut self, elapsed: Duration, report: &mut dyn FnMut(PeerEvent));

    /// Sends a datagram, or drops it.
    fn send(&mut self, peer: PeerId, datagram: &[u8]);

    /// Closes a client's connection. The client must not learn of that before it has had the
    /// datagrams that were sent, as the last of them say why.
    fn disconnect(&mut self, peer: PeerId);

    /// Sends a datagram, or drops it, if it reports [`PeerEvent::DatagramFrom`].
    fn send_to(&mut self, _address: SocketAddr, _datagram: &[u8]) {}

    /// Whether it stays within one process. The server then behaves the same in every run.
    fn is_simulated(&self) -> bool {
        false
    }

    /// The identity, password and limits that it was set up with, once. They become the server's.
    fn take_gate(&mut self) -> Option<Gate> {
        None
    }

    /// Where it listens, if it has an address.
    fn local_addr(&self) -> Option<SocketAddr> {
        None
    }

    /// What it has carried, if it counts.
    fn traffic(&self) -> Traffic {
        Traffic::default()
    }
}

/// A client's end of a transport.
pub trait ClientTransport: Send + Sync + 'static {
    /// Lets time pass, and hands over each datagram that has arrived. An error ends the connection.
    fn poll(
        &mut self,
        elapsed: Duration,
        receive: &mut dyn FnMut(&[u8]),
    ) -> Result<(), DisconnectReason>;

    /// Whether datagrams can be sent yet.
    fn is_connected(&self) -> bool;

    /// How long it may take to connect, within [`NetSettings::timeout`](crate::NetSettings::timeout).
    fn connect_timeout(&self) -> Duration {
        Duration::from_secs(5)
    }

    /// Sends a datagram, or drops it.
    fn send(&mut self, datagram: &[u8]);

    /// Closes the connection. The server must not learn of that before it has had the datagrams
    /// that were sent, as the last of them say whether the player chose to leave.
    fn disconnect(&mut self);

    /// Sends from another address from now on, if it can, for [`Faults::address_change`].
    fn change_address(&mut self) {}

    /// The id by which the server knows this client.
    fn id(&self) -> PeerId;

    /// What it has carried, if it counts.
    fn traffic(&self) -> Traffic {
        Traffic::default()
    }
}

/// What IP and UDP add to a datagram.
pub(crate) fn header_bytes(address: SocketAddr) -> usize {
    if address.is_ipv4() { 28 } else { 48 }
}
