//! Running public servers: keys, connect tokens, and Agones.

mod key;
mod token;

pub use key::{KeyError, PrivateKey};
pub use token::{ConnectToken, TokenRequest};

/// Without what editors and shells put around a line that is saved or pasted.
fn trimmed(text: &str) -> &str {
    text.trim_start_matches('\u{FEFF}').trim()
}
