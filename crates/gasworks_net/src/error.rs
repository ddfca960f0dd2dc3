//! Why something could not be started or sent.

use std::io;
use std::net::SocketAddr;

/// Why a server or a client could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// A socket could not be opened, most often because the port is in use.
    #[error("cannot listen on {address}: {source}")]
    #[non_exhaustive]
    Bind {
        /// Where it was to listen.
        address: SocketAddr,
        /// What the system said.
        source: io::Error,
    },
    /// The bytes are not a connect token.
    #[error("the connect token is not valid: {0}")]
    Token(String),
    /// The text is not a fingerprint.
    #[error("a server's fingerprint is 64 hexadecimal digits")]
    Fingerprint,
    /// A server was given both a key for tokens and an identity.
    #[error("a server with a key has the identity that its tokens name, and can have no other")]
    TwoIdentities,
    /// The text is not a server's certificate hashes.
    #[error(
        "a server's certificate hashes are three times 64 hexadecimal digits, with commas between"
    )]
    CertificateHashes,
    /// A browser was given no hashes to know the server's certificate by.
    #[error("a browser needs the server's certificate hashes, from the page or from a token")]
    NoCertificates,
    /// The browser could not start to connect, for this reason.
    #[error("{0}")]
    Browser(String),
}

/// A message was not sent, since it is past the limit. The connection goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it has {bytes} bytes, and may have {limit}")]
#[non_exhaustive]
pub struct MessageTooLarge {
    /// Its length.
    pub bytes: usize,
    /// The most that it may have.
    pub limit: usize,
}

impl MessageTooLarge {
    /// Checks a length against a limit.
    pub fn check(bytes: usize, limit: usize) -> Result<(), Self> {
        if bytes > limit {
            return Err(Self { bytes, limit });
        }
        Ok(())
    }
}
