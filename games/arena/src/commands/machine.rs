//! Headless servers and bots, which the commands update by hand.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimePlugin;
use bevy_gasworks::prelude::*;

use super::Failure;
use super::figures::{Casts, count_casts};
use crate::game::{ArenaPlugin, Bot, Rules};
use crate::online;

pub const ANY_LOOPBACK_PORT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

/// Well under a tick, so that the wait for a frame adds little to the round trip.
const REST: Duration = Duration::from_millis(4);

const NAMES: [&str; 8] = [
    "Argon", "Boron", "Cobalt", "Helium", "Iodine", "Krypton", "Neon", "Radon",
];

pub fn bot_name(index: usize) -> String {
    match (NAMES[index % NAMES.len()], index / NAMES.len()) {
        (name, 0) => name.to_owned(),
        (name, round) => format!("{name} {}", round + 1),
    }
}

/// Adds the whole game to an app that has a clock.
pub fn add_game(app: &mut App, rules: &Rules, seed: u64) {
    app.add_plugins((
        ArenaPlugin {
            rules: rules.clone(),
            seed,
        },
        online::plugin,
    ))
    .init_resource::<Casts>()
    .add_systems(Last, count_casts.run_if(resource_exists::<Bot>));
}

fn headless(rules: &Rules, seed: u64) -> App {
    let mut app = App::new();
    add_game(app.add_plugins(TimePlugin), rules, seed);
    app.finish();
    app.cleanup();
    app
}

/// A server, and the address that it got.
pub fn server(
    rules: &Rules,
    seed: u64,
    address: SocketAddr,
    max_clients: usize,
) -> Result<(App, SocketAddr), Failure> {
    let server = Server::bind(address, ServerOptions::default().max_clients(max_clients))?;
    let (address, mut app) = (
        server.local_addr().unwrap_or(address),
        headless(rules, seed),
    );
    app.insert_resource(server);
    Ok((app, address))
}

/// A client that a bot plays.
pub struct BotClient {
    pub app: App,
    pub name: String,
    server: SocketAddr,
}

impl BotClient {
    pub fn connect(
        rules: &Rules,
        seed: u64,
        server: SocketAddr,
        name: String,
    ) -> Result<Self, Failure> {
        let mut app = headless(rules, seed);
        app.insert_resource(Client::connect(server, online::join_as(&name))?)
            .insert_resource(Bot::new(seed));
        Ok(Self { app, name, server })
    }

    /// Runs a frame, unless the connection ends in it.
    pub fn update(&mut self) -> Result<(), Failure> {
        self.app.update();
        let ended = take::<Disconnected>(&mut self.app).pop();
        ended.map_or(Ok(()), |ended| {
            Err(Failure::Disconnected {
                server: self.server,
                reason: ended.reason,
            })
        })
    }

    /// Whether the server has given it a player.
    pub fn is_playing(&mut self) -> bool {
        count::<With<LocalPlayer>>(&mut self.app) > 0
    }
}

/// Waits between two frames that are played in real time.
pub fn rest() {
    std::thread::sleep(REST);
}

/// The game time in seconds.
pub fn now(app: &App) -> f64 {
    app.world().resource::<Clock>().now().as_secs()
}

/// The messages since the last call. Call it between frames, when the game has read them.
pub fn take<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut()
        .resource_mut::<Messages<M>>()
        .drain()
        .collect()
}

pub fn count<F: bevy::ecs::query::QueryFilter>(app: &mut App) -> usize {
    let world = app.world_mut();
    world.query_filtered::<(), F>().iter(world).count()
}
