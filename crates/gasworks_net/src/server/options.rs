//! How a server is set up.

use std::net::SocketAddr;

use super::{Gate, TokenCheck};
use crate::NetError;
use crate::security::{Password, PrivateKey, ServerIdentity};

const MAX_CLIENTS: usize = 1024;

/// Who a server is, and who may join it. A transport takes it as it starts to listen.
///
/// ```
/// use gasworks_net::server::ServerOptions;
///
/// let options = ServerOptions::default().max_clients(16).password("swordfish");
/// assert_eq!(options.gate()?.max_clients, 16);
/// # Ok::<(), gasworks_net::NetError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ServerOptions {
    max_clients: usize,
    max_clients_per_address: Option<usize>,
    identity: Option<ServerIdentity>,
    tokens: Option<TokenCheck>,
    password: Option<Password>,
    #[cfg(feature = "webtransport")]
    pub(crate) web_transport: Option<SocketAddr>,
}

impl Default for ServerOptions {
    /// Room for 128 clients, under a temporary identity. Anyone who can reach the port can join.
    fn default() -> Self {
        Self {
            max_clients: 128,
            max_clients_per_address: None,
            identity: None,
            tokens: None,
            password: None,
            #[cfg(feature = "webtransport")]
            web_transport: None,
        }
    }
}

impl ServerOptions {
    /// Sets how many clients make the server full, up to 1,024. A player whose seat is being kept
    /// gets in all the same.
    #[must_use]
    pub fn max_clients(mut self, max_clients: usize) -> Self {
        self.max_clients = max_clients.min(MAX_CLIENTS);
        self
    }

    /// Sets how many clients may come from one address, in place of
    /// [the default](Gate::max_clients_per_address).
    #[must_use]
    pub fn max_clients_per_address(mut self, max_clients: usize) -> Self {
        self.max_clients_per_address = Some(max_clients);
        self
    }

    /// Gives the server an identity, such as one that [outlasts a restart](ServerIdentity::in_file).
    /// A server with a [key](Self::private_key) has that key's, and can be given no other.
    #[must_use]
    pub fn identity(mut self, identity: ServerIdentity) -> Self {
        self.identity = Some(identity);
        self
    }

    /// Admits only clients that know `password`. An empty one is none.
    #[must_use]
    pub fn password(mut self, password: &str) -> Self {
        self.password = Password::unless_empty(password);
        self
    }

    /// Accepts only connect tokens that were made with `key` for one of `public_addresses`.
    /// Without addresses, tokens must name one that is bound.
    ///
    /// A Bevy server also signs the characters that it saves with it.
    #[must_use]
    pub fn private_key(mut self, key: PrivateKey, public_addresses: Vec<SocketAddr>) -> Self {
        let addresses = public_addresses;
        self.tokens = Some(TokenCheck { key, addresses });
        self
    }

    /// Has a UDP server take browsers too, over WebTransport, on a second UDP port. They play in the
    /// same match, and pass the same checks of password, token and limits.
    #[cfg(feature = "webtransport")]
    #[must_use]
    pub fn web_transport(mut self, address: SocketAddr) -> Self {
        self.web_transport = Some(address);
        self
    }

    /// What the [`Server`](crate::Server) is to check at login.
    pub fn gate(&self) -> Result<Gate, NetError> {
        let identity = match (self.key(), &self.identity) {
            (Some(_), Some(_)) => return Err(NetError::TwoIdentities),
            (Some(key), None) => ServerIdentity::from_key(key),
            (None, Some(identity)) => identity.clone(),
            (None, None) => ServerIdentity::temporary(),
        };
        Ok(Gate {
            identity,
            password: self.password.clone(),
            tokens: self.tokens.clone(),
            max_clients: self.max_clients,
            max_clients_per_address: self.max_clients_per_address,
        })
    }

    /// The key that [`private_key`](Self::private_key) has set.
    pub fn key(&self) -> Option<&PrivateKey> {
        Some(&self.tokens.as_ref()?.key)
    }
}
