//! The key pair by which clients know a server.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use rustls::sign::CertifiedKey;
use serde::{Deserialize, Serialize};

use super::{KeyError, PrivateKey, tls};
use crate::NetError;

/// The key pair with which a server proves who it is.
///
/// A server makes a new one each time that it starts, unless it is given one that
/// [lasts](Self::in_file).
#[derive(Clone)]
pub struct ServerIdentity {
    pub(super) key_pair: Arc<CertifiedKey>,
    public: KnownServer,
    #[cfg(feature = "webtransport")]
    pub(super) certificate_seed: [u8; 32],
}

impl ServerIdentity {
    /// A new identity for one run of a server.
    pub fn temporary() -> Self {
        Self::derive(&PrivateKey::generate(), false)
    }

    /// The lasting identity that follows from a key. A server that takes connect tokens has the
    /// one of their key, which is how a token can name it.
    pub fn from_key(key: &PrivateKey) -> Self {
        Self::derive(key, true)
    }

    /// The lasting identity whose [key](PrivateKey) is in a file. If there is no file, it is made.
    pub fn in_file(path: impl AsRef<Path>) -> Result<Self, KeyError> {
        Ok(Self::from_key(&PrivateKey::read_or_make(path)?))
    }

    fn derive(key: &PrivateKey, is_lasting: bool) -> Self {
        let seed = blake3::derive_key("Gasworks server identity", key.as_bytes());
        let key_pair = tls::key_pair(&seed);
        let public = KnownServer {
            fingerprint: Fingerprint::of(&key_pair.cert[0]),
            is_lasting,
        };
        Self {
            key_pair: Arc::new(key_pair),
            public,
            #[cfg(feature = "webtransport")]
            certificate_seed: blake3::derive_key("Gasworks browser certificate", key.as_bytes()),
        }
    }

    /// What clients know it by.
    pub fn fingerprint(&self) -> Fingerprint {
        self.public.fingerprint
    }

    /// Whether the server will have it again after a restart.
    pub fn is_lasting(&self) -> bool {
        self.public.is_lasting
    }
}

impl fmt::Debug for ServerIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ServerIdentity").field(&self.public).finish()
    }
}

/// Who a client has found its server to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KnownServer {
    /// The identity that the server has proved.
    pub fingerprint: Fingerprint,
    /// Whether the server says that it keeps this identity, so that a client should
    /// [insist](crate::Join::identity) on it next time.
    pub is_lasting: bool,
}

/// Names a [`ServerIdentity`] or an [`AccountKey`](super::AccountKey). It is no secret. As text it is 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub(super) fn of(public_key: &[u8]) -> Self {
        Self(blake3::hash(public_key).into())
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from_bytes(self.0).fmt(f)
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}

impl FromStr for Fingerprint {
    type Err = NetError;

    fn from_str(text: &str) -> Result<Self, NetError> {
        let hash = blake3::Hash::from_hex(super::trimmed(text));
        Ok(Self(hash.map_err(|_| NetError::Fingerprint)?.into()))
    }
}
