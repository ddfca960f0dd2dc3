//! Which newcomers may start a handshake. The server's own limits apply only from the login on.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use crate::server::Gate;
use crate::server::source::{HANDSHAKES, Source, Throttle};

/// Far more than a server can have clients, since one that has not logged in counts too.
const MAX_CONNECTIONS: usize = 4096;

/// A source may have this many connections besides those of the clients that it may have.
const SPARE_PER_SOURCE: usize = 128;

/// Counts as one of its source's connections until it is dropped.
pub(super) struct Pass(#[expect(dead_code)] Arc<()>);

pub(super) struct ConnectionLimits {
    /// As it was when the port was bound. The server checks each login against its own.
    gate: Gate,
    handshakes: Throttle,
    /// Each [`Pass`] shares its source's entry.
    passes: HashMap<Source, Arc<()>>,
}

impl ConnectionLimits {
    pub fn new(gate: Gate) -> Self {
        Self {
            gate,
            handshakes: Throttle::new(HANDSHAKES.0, HANDSHAKES.1),
            passes: HashMap::new(),
        }
    }

    pub fn elapse(&mut self, elapsed: Duration) {
        self.handshakes.elapse(elapsed);
    }

    /// `address` must have been proved. `open` is the number of connections that there are.
    pub fn admit(&mut self, address: SocketAddr, open: usize) -> Option<Pass> {
        let source = Source::at(address);
        if open >= MAX_CONNECTIONS || !self.handshakes.try_count(source) {
            return None;
        }
        self.passes.retain(|_, entry| Arc::strong_count(entry) > 1);
        let entry = self.passes.entry(source).or_default();
        let limit = self.gate.limit_for(source).saturating_add(SPARE_PER_SOURCE);
        (Arc::strong_count(entry) <= limit).then(|| Pass(entry.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::ServerOptions;

    #[test]
    fn one_address_cannot_hold_every_connection_however_slowly_it_opens_them() {
        let mut limits =
            ConnectionLimits::new(ServerOptions::default().max_clients(64).gate().unwrap());
        let mut admit = |host: u8, open| {
            limits.elapse(Duration::from_secs(1));
            limits.admit(([192, 0, 2, host], 1).into(), open)
        };
        let mut passes: Vec<Pass> = (0..1000).filter_map(|_| admit(1, 0)).collect();
        assert_eq!(passes.len(), 48 + SPARE_PER_SOURCE);
        assert!(admit(2, 0).is_some() && admit(2, MAX_CONNECTIONS).is_none());
        passes.pop();
        assert!(admit(1, 0).is_some());
    }

    #[test]
    fn one_address_starts_only_so_many_handshakes_at_once() {
        let mut limits = ConnectionLimits::new(Gate::default());
        let admitted = (0..1000).filter_map(|_| limits.admit(([192, 0, 2, 1], 1).into(), 0));
        assert_eq!(admitted.count(), HANDSHAKES.0 as usize);
    }
}
