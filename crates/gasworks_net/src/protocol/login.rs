//! The messages of a login. They follow the handshake, so they are encrypted.
//!
//! | Client | Server |
//! | --- | --- |
//! | `Release`, `Hello` | `Welcome` |
//! | If both have a password: `Proof` | `Proof` |
//! | `Application` | Snapshots, once it is admitted |
//!
//! A client without a password does not wait for the welcome.

use serde::{Deserialize, Serialize};

use super::build::RELEASE;
use super::{Build, DisconnectReason, shorten};
use crate::security::password::Share;
use crate::security::token::SealedToken;
use crate::security::{AccountProof, Proof};
use crate::transport::PeerId;

/// The most bytes of options and attachment in a login.
pub(crate) const MAX_LOGIN: usize = 64 << 10;

/// Leaves room for their lengths and two proofs.
pub(crate) const MAX_STEP: usize = MAX_LOGIN + 192;

/// What a client says to log in.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum LoginStep {
    /// Stays the first variant, so that any release can read it.
    Release(String),
    Hello(Box<Hello>),
    Proof(Proof),
    Application(Application),
}

impl LoginStep {
    pub fn release() -> Self {
        Self::Release(RELEASE.to_owned())
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Hello {
    /// The id that it would like. A token's or a transport's word comes first.
    pub client: PeerId,
    pub token: Option<SealedToken>,
    pub build: Build,
    pub password: Option<Share>,
}

/// What a server answers.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum LoginReply {
    Welcome {
        has_lasting_identity: bool,
        password: Option<Share>,
    },
    Proof(Proof),
}

pub(crate) fn accept_release(client: &str) -> Result<(), DisconnectReason> {
    if client == RELEASE {
        return Ok(());
    }
    Err(DisconnectReason::OtherVersion {
        server: format!("Gasworks {RELEASE}"),
        client: format!("Gasworks {}", shorten(client, 100)),
    })
}

/// What a client has to say to the game on the server.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Application {
    pub options: String,
    pub attachment: Vec<u8>,
    /// Of the client's rejoin secret.
    pub rejoin: Option<Proof>,
    pub account: Option<AccountProof>,
}
