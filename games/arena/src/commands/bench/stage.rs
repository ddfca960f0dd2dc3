//! A server and its clients, stepped in turn on one thread.

use std::io;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

use super::link::SteppedLink;
use gasworks_shell::commands::figures::{kbit_per_second, rounded};

pub const TICK_RATE: u32 = 60;
pub const TICK: Duration = Duration::from_nanos(1_000_000_000u64.div_ceil(TICK_RATE as u64));

/// Each app's clock moves one tick a step, so the match is the same however long the clients take.
pub struct Stage {
    pub clients: Vec<(App, SteppedLink)>,
    pub server: App,
    now: Duration,
    tick_times: Vec<Duration>,
}

/// What a stage has cost since it was last [reset](Stage::reset).
pub struct Cost {
    pub ms_mean: f64,
    pub ms_p99: f64,
    pub kbit_down: f64,
    pub kbit_up: f64,
}

impl Stage {
    pub fn new(mut server: App, mut clients: Vec<(App, SteppedLink)>) -> Self {
        for app in clients.iter_mut().map(|(app, _)| app).chain([&mut server]) {
            app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK));
        }
        Self {
            clients,
            server,
            now: Duration::ZERO,
            tick_times: Vec::new(),
        }
    }

    /// Clients run half a tick before the server, which makes each way exactly 75 ms long.
    pub fn step(&mut self) -> io::Result<()> {
        for (client, link) in &mut self.clients {
            link.carry(self.now)?;
            client.update();
            link.carry(self.now)?;
        }
        self.carry_all(self.now + TICK / 2)?;
        let start = Instant::now();
        self.server.update();
        self.tick_times.push(start.elapsed());
        self.carry_all(self.now + TICK / 2)?;
        self.now += TICK;
        Ok(())
    }

    fn carry_all(&mut self, now: Duration) -> io::Result<()> {
        self.clients
            .iter_mut()
            .try_for_each(|(_, link)| link.carry(now))
    }

    pub fn reset(&mut self) {
        self.tick_times.clear();
        self.clients
            .iter_mut()
            .for_each(|(_, link)| (link.bytes_down, link.bytes_up) = (0, 0));
    }

    /// It must have been stepped.
    pub fn cost(&self) -> Cost {
        let mut times: Vec<f64> = self
            .tick_times
            .iter()
            .map(|time| time.as_secs_f64() * 1000.0)
            .collect();
        times.sort_by(f64::total_cmp);
        let client_seconds = TICK.as_secs_f64() * (times.len() * self.clients.len()) as f64;
        let rate = |bytes: fn(&SteppedLink) -> u64| {
            kbit_per_second(
                self.clients.iter().map(|(_, link)| bytes(link)).sum(),
                client_seconds,
            )
        };
        Cost {
            ms_mean: rounded(times.iter().sum::<f64>() / times.len() as f64),
            ms_p99: rounded(times[(times.len() * 99).div_ceil(100) - 1]),
            kbit_down: rate(|link| link.bytes_down),
            kbit_up: rate(|link| link.bytes_up),
        }
    }

    /// The mean over the clients of how many entities match a filter.
    pub fn mean_count<F: bevy::ecs::query::QueryFilter>(&mut self) -> f64 {
        let counts = self
            .clients
            .iter_mut()
            .map(|(app, _)| gasworks_shell::commands::machine::count::<F>(app));
        counts.sum::<usize>() as f64 / self.clients.len() as f64
    }
}
