//! What carries datagrams: UDP, WebTransport, memory, or a service that a game adds.
//!
//! A transport may lose, repeat and reorder datagrams, which are at most
//! [`MAX_DATAGRAM`] bytes long. Encryption, reliability, time-outs and limits are built above it.

#[cfg(feature = "webtransport")]
pub use gasworks_net::transport::WebTransportListener;
pub use gasworks_net::transport::{
    ClientTransport, MAX_DATAGRAM, MemoryClient, MemoryNetwork, MemoryServer, PeerEvent, PeerId,
    ServerTransport, Traffic,
};
