//! WebTransport, which is how a browser sends datagrams.
//!
//! A session only carries datagrams. The client's own QUIC connection runs inside it, so a browser
//! logs in by the same code as any client, and nothing about a password or a token is written twice.

#[cfg(feature = "webtransport")]
mod acceptor;
#[cfg(target_family = "wasm")]
mod client;
mod halves;
#[cfg(feature = "webtransport")]
mod limits;
#[cfg(feature = "webtransport")]
mod listener;
#[cfg(feature = "webtransport")]
mod session;
#[cfg(all(test, feature = "webtransport"))]
mod tests;

#[cfg(target_family = "wasm")]
pub use client::WebTransportClient;
#[cfg(feature = "webtransport")]
pub use listener::WebTransportListener;

/// How long a session outlasts its use, so that the farewell gets there before the news of its end.
const LINGER: std::time::Duration = std::time::Duration::from_millis(250);
