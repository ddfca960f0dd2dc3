//! Who a server is, and who may log in.

use std::net::SocketAddr;

use super::source::Source;
use crate::security::{Password, PrivateKey, ServerIdentity};

/// However low the limit on clients is, so many may share a router.
const LEAST_PER_ADDRESS: usize = 16;

/// The same for this machine, where bots and tests run.
const LEAST_ON_LOOPBACK: usize = 112;

/// Who a server is, and who may log in. It is checked before the game hears of a login.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gate {
    /// What the server proves itself by. Those who are in stay when it changes.
    pub identity: ServerIdentity,
    /// A client must know this. Those who are in stay when it changes.
    pub password: Option<Password>,
    /// A client must bring a connect token that passes this.
    pub tokens: Option<TokenCheck>,
    /// A newcomer is refused once this many clients have logged in.
    pub max_clients: usize,
    /// The same for one IP address, or one IPv6 network. By default it is three quarters of
    /// `max_clients`, and at least 16, or 112 on loopback.
    pub max_clients_per_address: Option<usize>,
}

/// Which connect tokens a server takes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TokenCheck {
    /// They must have been made with this.
    pub key: PrivateKey,
    /// They must name one of these.
    pub addresses: Vec<SocketAddr>,
}

impl Default for Gate {
    /// Anybody, in any number, under a temporary identity.
    fn default() -> Self {
        Self {
            identity: ServerIdentity::temporary(),
            password: None,
            tokens: None,
            max_clients: usize::MAX,
            max_clients_per_address: None,
        }
    }
}

impl Gate {
    /// The most clients that it ever lets in. That is above `max_clients`, since a player whose seat
    /// is kept gets in all the same, and may still have a dead connection too.
    pub fn connection_limit(&self) -> usize {
        let twice = self.max_clients.saturating_mul(2);
        twice.saturating_add(LEAST_PER_ADDRESS)
    }

    /// Takes on a transport's gate, without losing a check that the game has set on this one.
    pub(super) fn tighten(&mut self, other: Self) {
        // Tokens name the identity that came with them.
        if self.tokens.is_none() && (other.tokens.is_some() || !self.identity.is_lasting()) {
            self.identity = other.identity;
        }
        self.password = self.password.take().or(other.password);
        self.tokens = self.tokens.take().or(other.tokens);
        self.max_clients = self.max_clients.min(other.max_clients);
        let per_address = [self.max_clients_per_address, other.max_clients_per_address];
        self.max_clients_per_address = per_address.into_iter().flatten().min();
    }

    pub(crate) fn limit_for(&self, source: Source) -> usize {
        let least = match source.is_loopback() {
            true => LEAST_ON_LOOPBACK,
            false => LEAST_PER_ADDRESS,
        };
        let most = (self.max_clients - self.max_clients / 4).max(least);
        self.max_clients_per_address.unwrap_or(most)
    }

    /// The same with the players whose seats are kept. They get only half of what the limit leaves
    /// to others, or an address could take it all by leaving and returning.
    pub(super) fn limit_with_seats_for(&self, source: Source) -> usize {
        let limit = self.limit_for(source);
        match self.max_clients.saturating_sub(limit) {
            0 => usize::MAX,
            for_others => limit + for_others / 2,
        }
    }
}
