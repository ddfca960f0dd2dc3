//! Limits on how often one address may start a handshake or guess a password.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use crate::transport::PeerId;

/// The handshakes that one source may start: all its players at once, and then 20 a second.
pub(crate) const HANDSHAKES: (u32, Duration) = (128, Duration::from_millis(50));

/// Past this many sources, those that are not known share one record.
const MAX_RECORDS: usize = 1 << 16;

/// How often records that say nothing any more are removed.
const SWEEP_INTERVAL: Duration = Duration::from_secs(10);

/// Where a client comes from, as far as that is hard for it to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// An IPv4 address, or the first 48 bits of an IPv6 one, since a subscriber may have all the rest.
    Network(IpAddr),
    /// A peer of a transport without addresses.
    Peer(PeerId),
    /// Nothing shows yet that its address is its own, or there are too many to tell apart.
    Unknown,
}

impl Source {
    pub fn at(address: SocketAddr) -> Self {
        Self::Network(match address.ip().to_canonical() {
            IpAddr::V6(ip) if !ip.is_loopback() => {
                Ipv6Addr::from_bits(ip.to_bits() >> 80 << 80).into()
            }
            ip => ip,
        })
    }

    pub fn is_loopback(self) -> bool {
        matches!(self, Self::Network(ip) if ip.is_loopback())
    }
}

/// Lets each source do something `burst` times at once, and then once in each `interval`.
#[derive(Debug)]
pub(crate) struct Throttle {
    burst: u32,
    interval: Duration,
    now: Duration,
    next_sweep: Duration,
    /// When each source will have its whole burst again.
    rested_at: HashMap<Source, Duration>,
}

impl Throttle {
    pub fn new(burst: u32, interval: Duration) -> Self {
        Self {
            burst,
            interval,
            now: Duration::ZERO,
            next_sweep: SWEEP_INTERVAL,
            rested_at: HashMap::new(),
        }
    }

    pub fn elapse(&mut self, elapsed: Duration) {
        self.now += elapsed;
        if self.now >= self.next_sweep {
            self.next_sweep = self.now + SWEEP_INTERVAL;
            self.rested_at.retain(|_, at| *at > self.now);
        }
    }

    pub fn allows(&self, source: Source) -> bool {
        let rested_at = self.rested_at.get(&self.record_of(source));
        rested_at.is_none_or(|&at| at <= self.now + self.interval * (self.burst - 1))
    }

    pub fn count(&mut self, source: Source) {
        let rested_at = self.rested_at.entry(self.record_of(source)).or_default();
        *rested_at = self.now.max(*rested_at) + self.interval;
    }

    /// Counts it if it is allowed, and tells whether it was.
    pub fn try_count(&mut self, source: Source) -> bool {
        let is_allowed = self.allows(source);
        if is_allowed {
            self.count(source);
        }
        is_allowed
    }

    fn record_of(&self, source: Source) -> Source {
        match self.rested_at.len() < MAX_RECORDS || self.rested_at.contains_key(&source) {
            true => source,
            false => Source::Unknown,
        }
    }
}
