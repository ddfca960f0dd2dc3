//! What a browser knows a server's certificate by.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::NetError;

/// The SHA-256 hashes of the certificates that a server shows to browsers: last week's, this
/// week's and next week's. They are no secret, and they hold for at least seven days.
///
/// A browser connects only to a server whose certificate it knows beforehand. So the game's page
/// hands these to [`Join::certificates`](crate::Join::certificates), or a connect token brings them.
/// As text they are three times 64 hexadecimal digits, with commas between.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct CertificateHashes(pub(crate) [[u8; 32]; 3]);

impl fmt::Display for CertificateHashes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [last, this, next] = self.0.map(blake3::Hash::from_bytes);
        write!(f, "{last},{this},{next}")
    }
}

impl fmt::Debug for CertificateHashes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CertificateHashes({self})")
    }
}

impl FromStr for CertificateHashes {
    type Err = NetError;

    fn from_str(text: &str) -> Result<Self, NetError> {
        let read = |digits: &str| Some(blake3::Hash::from_hex(digits.trim()).ok()?.into());
        let hashes: Option<Vec<[u8; 32]>> = super::trimmed(text).split(',').map(read).collect();
        let hashes = hashes.and_then(|all| all.try_into().ok());
        hashes.map(Self).ok_or(NetError::CertificateHashes)
    }
}
