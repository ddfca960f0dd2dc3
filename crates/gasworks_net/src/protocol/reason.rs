//! The reasons for which a connection ends.

use gasworks::ContentHash;
use gasworks::prediction::wire;
use serde::{Deserialize, Serialize};

use super::shorten;
use crate::security::Fingerprint;

/// A longer reason would not fit a datagram.
const MAX_REASON: usize = 1000;

/// How often an end that closes at once sends its farewell, since nothing will send it again.
pub(crate) const FAREWELL_COPIES: usize = 5;

/// Why a connection ended. Its `Display` is fit to show to a player.
// Other releases read these, so new variants go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum DisconnectReason {
    /// The game or Gasworks is of another version.
    #[error("the server runs another version: {server}, not {client}")]
    #[non_exhaustive]
    OtherVersion {
        /// The server's version.
        server: String,
        /// The client's version.
        client: String,
    },
    /// The content differs.
    #[error("the server has other content: its hash is {server}, not {client}")]
    #[non_exhaustive]
    OtherContent {
        /// The hash of the server's content.
        server: String,
        /// The hash of the client's content.
        client: String,
    },
    /// The versions agree, yet the rates or the registered types do not.
    #[error("the server has another protocol: its rates, replicated types or RPCs differ")]
    OtherProtocol,
    /// The game refused or removed the player, for this reason.
    #[error("{0}")]
    Kicked(String),
    /// The server stopped, for this reason.
    #[error("{0}")]
    ShutDown(String),
    /// The client chose to leave.
    #[error("the player left")]
    Left,
    /// Nothing was heard for too long.
    #[error("the connection timed out")]
    TimedOut,
    /// The login was not finished or not answered in time.
    #[error("the login took too long")]
    LoginTimedOut,
    /// The server never answered, or it takes connect tokens and was shown no good one.
    #[error("no answer from the server: it is not running there, or it did not accept the token")]
    NoAnswer,
    /// The server has no free connection.
    #[error("the server is full")]
    Full,
    /// The client went past a limit on messages or bytes a second.
    #[error("the client sent too much too quickly")]
    TooFast,
    /// A message was past a limit on size.
    #[error("a message was too large")]
    TooLarge,
    /// A message could not be read.
    #[error("a message was malformed")]
    Malformed,
    /// The transport failed or closed the connection.
    #[error("the connection was lost: {0}")]
    Lost(String),
    /// The client lacks this map of the server's, or has another by that name.
    #[error("the server's map `{0}` is missing or different here")]
    OtherMap(String),
    /// The connect token's time is up.
    #[error("the connect token has expired")]
    TokenExpired,
    /// The server has a password, and the client gave none.
    #[error("the server needs a password")]
    PasswordNeeded,
    /// The client gave another password than the server's.
    #[error("the password is wrong")]
    WrongPassword,
    /// The server has reloaded its content, and the client does not have the same edit.
    #[error("the server's content has been edited: its hash is now {server}, not {client}")]
    #[non_exhaustive]
    ContentChanged {
        /// The hash of the server's content.
        server: String,
        /// The hash of the newest content that the client has.
        client: String,
    },
    /// The server is not the one that was advertised, or that this client has met there before.
    #[error("the server is not who it should be: its identity is {found}, not {expected}")]
    #[non_exhaustive]
    OtherIdentity {
        /// What the client insisted on.
        expected: Fingerprint,
        /// What the server proved.
        found: Fingerprint,
    },
    /// Small datagrams reach the server, and those of a handshake do not.
    #[error("the way to the server drops large packets: it must carry 1,280 bytes")]
    PathTooNarrow,
    /// The client's address has as many players on the server as one address may.
    #[error("too many players have joined from this address")]
    AddressFull,
    /// So many wrong passwords have come from the client's address that its turn did not come.
    #[error("too many wrong passwords have come from this address; try again later")]
    TooManyGuesses,
    /// A browser could not open its WebTransport session, and does not tell a page why.
    #[error("the browser cannot reach the server: it is not there, or its certificate has changed")]
    NoSession,
}

impl DisconnectReason {
    /// A [`Lost`](Self::Lost) whose text may be a peer's.
    pub(crate) fn lost(text: &str) -> Self {
        Self::Lost(shorten(text, 200))
    }

    /// Makes a [`ContentChanged`](Self::ContentChanged), for a host that cannot follow its server.
    pub fn content_changed(server: ContentHash, client: ContentHash) -> Self {
        Self::ContentChanged {
            server: server.to_string(),
            client: client.to_string(),
        }
    }

    /// What clients are told when a server stops without saying why.
    pub fn stopped() -> Self {
        Self::ShutDown("the server has stopped".to_owned())
    }

    /// What tells a peer of it, as the connection closes.
    pub(crate) fn farewell(&self) -> Vec<u8> {
        let fitting = match self {
            Self::Kicked(text) => Self::Kicked(shorten(text, MAX_REASON)),
            Self::ShutDown(text) => Self::ShutDown(shorten(text, MAX_REASON)),
            other => other.clone(),
        };
        wire::encode(&fitting)
    }

    pub(crate) fn from_farewell(bytes: &[u8]) -> Self {
        wire::decode(bytes).unwrap_or_else(|_| Self::Lost("the server's reason is unknown".into()))
    }
}

/// Why a client goes, as its farewell says. Only a player who chose to go gives up their seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parting {
    Left,
    TimedOut,
    /// It cannot go on: it has panicked, or cannot use what the server sent.
    Failed,
}

impl Parting {
    pub fn because(reason: &DisconnectReason) -> Self {
        match reason {
            DisconnectReason::Left => Self::Left,
            DisconnectReason::TimedOut | DisconnectReason::NoAnswer => Self::TimedOut,
            _ => Self::Failed,
        }
    }

    pub fn farewell(self) -> Vec<u8> {
        match self {
            Self::Left => Vec::new(),
            Self::TimedOut => vec![0],
            Self::Failed => vec![1],
        }
    }

    /// What a server makes of the bytes in a client's farewell.
    pub fn read(bytes: &[u8]) -> DisconnectReason {
        match bytes {
            [] => DisconnectReason::Left,
            [0] => DisconnectReason::TimedOut,
            _ => DisconnectReason::Lost("the client could not go on".to_owned()),
        }
    }
}

impl From<wire::WireError> for DisconnectReason {
    fn from(error: wire::WireError) -> Self {
        match error {
            wire::WireError::TooLarge => Self::TooLarge,
            _ => Self::Malformed,
        }
    }
}
