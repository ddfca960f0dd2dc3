//! Running public servers: keys, connect tokens, and Agones.

#[cfg(feature = "agones")]
mod agones;
mod key;
mod token;

#[cfg(feature = "agones")]
pub use agones::{Agones, AgonesError, AgonesOptions, AgonesPlugin, AgonesState};
pub use key::{KeyError, PrivateKey};
pub use token::{ConnectToken, TokenRequest};

/// The server is about to stop, and admits no newcomers.
#[derive(bevy::prelude::Resource, Default)]
#[cfg_attr(not(feature = "agones"), allow(dead_code))]
pub(crate) struct Draining;

/// Without what editors and shells put around a line that is saved or pasted.
fn trimmed(text: &str) -> &str {
    text.trim_start_matches('\u{FEFF}').trim()
}
