//! A bad network, made to order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

/// What IPv4 and UDP add to a datagram.
const HEADER_BYTES: usize = 28;

/// What a link does to datagrams, in each direction. The default does nothing.
///
/// ```
/// # use std::time::Duration;
/// # use gasworks_net::transport::{ClientLink, Faults, MemoryNetwork};
/// # let mut link = ClientLink::new(MemoryNetwork::default().client());
/// let poor_wifi = Faults::default()
///     .round_trip(Duration::from_millis(150))
///     .jitter(Duration::from_millis(30))
///     .loss(0.05);
/// link.set_faults(poor_wifi, 0);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Faults {
    round_trip: Duration,
    jitter: Duration,
    loss: f64,
    duplication: f64,
    outages: Vec<Range<Duration>>,
    /// In kbit/s, for all time and for the dips.
    bandwidth: Option<u32>,
    dips: Vec<(Range<Duration>, u32)>,
    queue: Duration,
    mtu: Option<usize>,
    address_change: Option<Duration>,
}

impl Faults {
    /// Delays each direction by half of this.
    #[must_use]
    pub fn round_trip(self, round_trip: Duration) -> Self {
        Self { round_trip, ..self }
    }

    /// Delays each datagram by up to this much more, which also reorders them.
    #[must_use]
    pub fn jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// Drops this part of the datagrams, from 0 to 1.
    #[must_use]
    pub fn loss(self, loss: f64) -> Self {
        Self { loss, ..self }
    }

    /// Delivers this part of the datagrams twice, from 0 to 1.
    #[must_use]
    pub fn duplication(self, duplication: f64) -> Self {
        Self {
            duplication,
            ..self
        }
    }

    /// Drops everything for `length`, starting `from` after these faults are set.
    #[must_use]
    pub fn outage(mut self, from: Duration, length: Duration) -> Self {
        self.outages.push(from..from.saturating_add(length));
        self
    }

    /// Carries only this many kbit/s, counted with IP and UDP headers. The excess waits in a queue,
    /// and is dropped if it would wait for longer than `queue`.
    #[must_use]
    pub fn bandwidth(mut self, kbit_per_second: u32, queue: Duration) -> Self {
        (self.bandwidth, self.queue) = (Some(kbit_per_second), queue);
        self
    }

    /// Carries only this many kbit/s for `length`, starting `from` after these faults are set. The
    /// queue is that of [`bandwidth`](Self::bandwidth), or else there is none.
    #[must_use]
    pub fn dip(mut self, from: Duration, length: Duration, kbit_per_second: u32) -> Self {
        let span = from..from.saturating_add(length);
        self.dips.push((span, kbit_per_second));
        self
    }

    /// Drops each IP packet that is longer than this.
    #[must_use]
    pub fn mtu(mut self, bytes: usize) -> Self {
        self.mtu = Some(bytes);
        self
    }

    /// Gives the client another address, as a router may, this long after these faults are set. A
    /// client that has not joined by then moves as soon as it has.
    #[must_use]
    pub fn address_change(mut self, after: Duration) -> Self {
        self.address_change = Some(after);
        self
    }

    /// How long the link is busy with a packet that it starts on at this age.
    fn time_to_send(&self, bytes: usize, age: Duration) -> Duration {
        let dips = self.dips.iter().filter(|(span, _)| span.contains(&age));
        let narrowest = dips.map(|&(_, kbit)| kbit).chain(self.bandwidth).min();
        narrowest.map_or(Duration::ZERO, |kbit| {
            Duration::from_millis(8 * bytes as u64) / kbit.max(1)
        })
    }
}

/// Datagrams on their way in one direction. The caller keeps the time.
#[derive(Debug)]
pub(crate) struct FaultyQueue {
    faults: Faults,
    faults_since: Duration,
    random: fastrand::Rng,
    /// When a narrow link will have sent all that is queued.
    busy_until: Duration,
    in_flight: BTreeMap<(Duration, u64), Vec<u8>>,
    sent: u64,
}

impl Default for FaultyQueue {
    fn default() -> Self {
        Self {
            faults: Faults::default(),
            faults_since: Duration::ZERO,
            random: fastrand::Rng::with_seed(0),
            busy_until: Duration::ZERO,
            in_flight: BTreeMap::new(),
            sent: 0,
        }
    }
}

impl FaultyQueue {
    /// Changes what happens to datagrams sent from now on.
    pub fn set_faults(&mut self, now: Duration, faults: Faults, seed: u64) {
        if faults.bandwidth.is_none() && faults.dips.is_empty() {
            self.busy_until = Duration::ZERO;
        }
        (self.faults, self.faults_since) = (faults, now);
        self.random.seed(seed);
    }

    /// Whether it is time for the change of address. It says so once.
    pub fn take_address_change(&mut self, now: Duration) -> bool {
        let age = now.saturating_sub(self.faults_since);
        let change = &mut self.faults.address_change;
        change.take_if(|after| age >= *after).is_some()
    }

    pub fn send(&mut self, now: Duration, datagram: Vec<u8>) {
        let (age, bytes) = (
            now.saturating_sub(self.faults_since),
            datagram.len() + HEADER_BYTES,
        );
        let wait = self.busy_until.saturating_sub(now);
        let is_cut = self.faults.outages.iter().any(|cut| cut.contains(&age));
        let is_too_long = self.faults.mtu.is_some_and(|mtu| bytes > mtu);
        if is_cut || is_too_long || wait > self.faults.queue {
            return;
        }
        self.busy_until = now + wait + self.faults.time_to_send(bytes, age + wait);
        if self.random.f64() < self.faults.loss {
            return;
        }
        if self.random.f64() < self.faults.duplication {
            self.schedule(datagram.clone());
        }
        self.schedule(datagram);
    }

    fn schedule(&mut self, datagram: Vec<u8>) {
        let delay = self.faults.round_trip / 2 + self.faults.jitter.mul_f64(self.random.f64());
        self.sent += 1;
        let arrival = self.busy_until + delay;
        self.in_flight.insert((arrival, self.sent), datagram);
    }

    pub fn next_arrival(&self) -> Option<Duration> {
        self.in_flight.keys().next().map(|&(at, _)| at)
    }

    /// The next datagram that has arrived by `now`.
    pub fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        self.next_arrival().filter(|&at| at <= now)?;
        self.in_flight.pop_first().map(|(_, datagram)| datagram)
    }
}
