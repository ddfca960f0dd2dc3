//! Who a server is, and how a player proves a right to join it.
//!
//! Every connection is QUIC, so it is encrypted with no set-up. What is here decides who is at the
//! other end: a server's [identity](ServerIdentity), a [`Password`], a [`ConnectToken`], an
//! [`AccountKey`] and a [`RejoinSecret`]. `Debug` and errors show none of the secrets.

mod account;
#[cfg(feature = "webtransport")]
mod certificate;
mod certificate_hashes;
mod identity;
mod key;
pub(crate) mod password;
mod rejoin;
pub(crate) mod tls;
pub(crate) mod token;

pub(crate) use account::AccountProof;
pub use account::{Account, AccountKey};
pub use certificate_hashes::CertificateHashes;
pub use identity::{Fingerprint, KnownServer, ServerIdentity};
pub use key::{KeyError, PrivateKey};
pub use password::Password;
pub use rejoin::RejoinSecret;
pub use token::{ConnectToken, TokenRequest};

use serde::{Deserialize, Serialize};

/// A secret that only the two ends of one connection have. A proof that depends on it is of no use
/// on another connection, so whoever sits in the middle cannot pass it on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Binding(pub [u8; 32]);

/// Shows that its maker knows a secret, and tells nothing of it.
#[derive(Clone, Copy, Debug, Eq, Serialize, Deserialize)]
pub(crate) struct Proof([u8; 32]);

impl Proof {
    fn new(secret: &[u8; 32], about: &[u8]) -> Self {
        Self(blake3::keyed_hash(secret, about).into())
    }
}

impl PartialEq for Proof {
    fn eq(&self, other: &Self) -> bool {
        // Hashes compare in constant time.
        blake3::Hash::from_bytes(self.0) == other.0
    }
}

/// Without what editors and shells put around a line that is saved or pasted.
fn trimmed(text: &str) -> &str {
    text.trim_start_matches('\u{FEFF}').trim()
}
