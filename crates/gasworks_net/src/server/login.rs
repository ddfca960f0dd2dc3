//! What a client has said of itself, and what is known of it.

use std::net::SocketAddr;

use crate::protocol::login::Application;
use crate::security::{Account, Binding, RejoinSecret};
use crate::transport::PeerId;

/// What a client has said of itself.
#[derive(Clone)]
pub struct Login {
    pub(super) client_id: PeerId,
    pub(super) account: Option<Account>,
    pub(super) address: Option<SocketAddr>,
    pub(super) credentials: Vec<u8>,
    pub(super) application: Application,
    pub(super) binding: Binding,
}

impl Login {
    /// Its id, from its connect token or its transport. With neither, the client chose it.
    pub fn client_id(&self) -> PeerId {
        self.client_id
    }

    /// Who it has proved to be: by its connect token, or else by its [key](crate::Join::account).
    pub fn account(&self) -> Option<Account> {
        self.account
    }

    /// Where it logged in from, if the transport has addresses.
    pub fn address(&self) -> Option<SocketAddr> {
        self.address
    }

    /// The user data of its connect token, or whatever else the transport vouches for.
    pub fn credentials(&self) -> &[u8] {
        &self.credentials
    }

    /// Its [options](crate::Join::options).
    pub fn options(&self) -> &str {
        &self.application.options
    }

    /// Whether it has proved that it [holds](crate::Join::rejoin) this secret, and so its seat.
    pub fn holds(&self, secret: &RejoinSecret) -> bool {
        let proof = self.application.rejoin;
        proof.is_some_and(|proof| proof == secret.prove(self.binding))
    }

    /// Its [attachment](crate::Join::attachment).
    pub fn attachment(&self) -> &[u8] {
        &self.application.attachment
    }
}
