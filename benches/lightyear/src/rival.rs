//! Lightyear's server and clients, on the benchmark's stage.

use std::io;

use arena::commands::bench::{Crowd, Rival, Stage, SteppedLink, TICK_RATE};
use bevy::prelude::*;
use fastrand::Rng;
use gasworks_shell::commands::machine::count;
use lightyear::netcode::generate_key;
use lightyear::prelude::input::native::NativeBuffer;
use lightyear::prelude::*;

use crate::protocol::{Position, Stick};
use crate::{client, server, tally};

/// The game time that clients get to connect and set their clocks.
const SECONDS_TO_START: u32 = 10;

pub struct Lightyear;

impl Rival for Lightyear {
    const NAME: &str = "lightyear";

    fn stage(crowd: &Crowd, relevancy_radius: Option<f32>, random: &mut Rng) -> io::Result<Stage> {
        let key = generate_key();
        let (server, address) = server::start(crowd, relevancy_radius, key, random)?;
        let connect = |id| {
            let link = SteppedLink::new(address, random.u64(..))?;
            let client = client::connect(id, link.addr()?, key, crowd.side, random.fork())?;
            Ok((client, link))
        };
        let clients = (0..crowd.starts.len() as u64).map(connect);
        let mut stage = Stage::new(server, clients.collect::<io::Result<_>>()?);
        wait_for_prediction(&mut stage)?;
        // The first inputs are still on their way, and would count as late.
        (0..TICK_RATE).try_for_each(|_| stage.step())?;
        *tally::lock() = default();
        Ok(stage)
    }

    /// Only those that have sent input in the last second count.
    fn clients(server: &mut App) -> usize {
        let world = server.world_mut();
        let now = world.resource::<LocalTimeline>().tick();
        let mut buffers = world.query::<&NativeBuffer<Stick>>();
        let heard = buffers.iter(world).filter_map(|it| it.last_remote_tick);
        heard.filter(|&tick| now - tick < TICK_RATE as i32).count()
    }

    fn in_sight(client: &mut App) -> usize {
        count::<With<Position>>(client)
    }
}

/// Clients that only watch would make lightyear look cheaper than it is.
fn wait_for_prediction(stage: &mut Stage) -> io::Result<()> {
    let mut waiting = 0;
    for _ in 0..SECONDS_TO_START * TICK_RATE {
        stage.step()?;
        let clients = stage.clients.iter_mut();
        let predicting = clients.map(|(app, _)| is_predicting(app));
        waiting = predicting.filter(|it| !it).count();
        if waiting == 0 {
            return Ok(());
        }
    }
    Err(io::Error::other(format!(
        "{waiting} of lightyear's clients had not started to predict after {SECONDS_TO_START} seconds"
    )))
}

/// Whether a client has set its clocks, and has moved its walker past the server's last word on it.
fn is_predicting(client: &mut App) -> bool {
    let world = client.world_mut();
    let mut own =
        world.query_filtered::<(&Position, &ConfirmedHistory<Position>), With<Predicted>>();
    let is_ahead = own.single(world).is_ok_and(|(position, confirmed)| {
        confirmed
            .newest_present()
            .is_some_and(|(_, it)| it != position)
    });
    is_ahead
        && world.resource::<LocalTimelineSync>().is_synced()
        && world.resource::<InterpolationTimeline>().is_synced()
}
