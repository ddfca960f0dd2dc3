//! UDP sockets.

pub(super) mod client;
pub(super) mod server;
mod socket;
pub mod status;

#[cfg(feature = "webtransport")]
pub(crate) use socket::MAX_DATAGRAMS_PER_POLL;
pub use socket::local_address_toward;
pub(crate) use socket::widen_receive_buffer;
