//! A server and its clients, stepped in turn on one thread.

use std::io;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use cpu_time::ProcessTime;
use serde::Serialize;

use super::link::SteppedLink;
use super::samples::Samples;
use gasworks_shell::commands::figures::kbit_per_second;

pub const TICK_RATE: u32 = 60;
pub const TICK: Duration = Duration::from_nanos(1_000_000_000u64.div_ceil(TICK_RATE as u64));

/// Each app's clock moves one tick a step, so the match is the same however long the clients take.
pub struct Stage {
    pub clients: Vec<(App, SteppedLink)>,
    pub server: App,
    /// How many of the clients are stepped.
    pub(super) started: usize,
    now: Duration,
    ticks: usize,
    tick_ms: Samples,
    frame_ms: Samples,
}

/// What a stage has cost since it was last [reset](Stage::reset).
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cost {
    pub tick_ms_mean: f64,
    pub tick_ms_p99: f64,
    pub frame_ms_mean: f64,
    pub frame_ms_p99: f64,
    pub kbit_down: f64,
    pub kbit_up: f64,
}

impl Stage {
    pub fn new(mut server: App, mut clients: Vec<(App, SteppedLink)>) -> Self {
        for app in clients.iter_mut().map(|(app, _)| app).chain([&mut server]) {
            app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK));
        }
        Self {
            started: clients.len(),
            clients,
            server,
            now: Duration::ZERO,
            ticks: 0,
            tick_ms: Samples::default(),
            frame_ms: Samples::default(),
        }
    }

    /// Clients run half a tick before the server, which makes each way exactly 75 ms long.
    pub fn step(&mut self) -> io::Result<()> {
        for (client, link) in self.clients.iter_mut().take(self.started) {
            link.carry(self.now)?;
            self.frame_ms.add(timed_update(client));
            link.carry(self.now)?;
        }
        self.carry_all(self.now + TICK / 2)?;
        let ms = server_tick(&mut self.server);
        self.tick_ms.add(ms);
        self.carry_all(self.now + TICK / 2)?;
        self.now += TICK;
        self.ticks += 1;
        Ok(())
    }

    fn carry_all(&mut self, now: Duration) -> io::Result<()> {
        self.clients
            .iter_mut()
            .try_for_each(|(_, link)| link.carry(now))
    }

    pub fn reset(&mut self) {
        (self.ticks, self.tick_ms, self.frame_ms) = Default::default();
        self.clients
            .iter_mut()
            .for_each(|(_, link)| (link.bytes_down, link.bytes_up) = (0, 0));
    }

    /// It must have been stepped.
    pub fn cost(&self) -> Cost {
        let client_seconds = TICK.as_secs_f64() * (self.ticks * self.clients.len()) as f64;
        let rate = |bytes: fn(&SteppedLink) -> u64| {
            kbit_per_second(
                self.clients.iter().map(|(_, link)| bytes(link)).sum(),
                client_seconds,
            )
        };
        Cost {
            tick_ms_mean: self.tick_ms.mean(),
            tick_ms_p99: self.tick_ms.percentile(99),
            frame_ms_mean: self.frame_ms.mean(),
            frame_ms_p99: self.frame_ms.percentile(99),
            kbit_down: rate(|link| link.bytes_down),
            kbit_up: rate(|link| link.bytes_up),
        }
    }
}

/// A function of its own, so that a profiler can tell the server from the clients.
#[inline(never)]
fn server_tick(server: &mut App) -> f64 {
    std::hint::black_box(timed_update(server))
}

/// The milliseconds of CPU time that a frame takes, summed over all threads.
fn timed_update(app: &mut App) -> f64 {
    let start = ProcessTime::now();
    app.update();
    start.elapsed().as_secs_f64() * 1000.0
}
