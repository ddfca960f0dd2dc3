//! Headless servers and bots, which the commands update by hand.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimePlugin;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{Harness, Simulation};

use super::figures::{Casts, count_casts};
use super::{Failure, heroes};
use crate::Sample;
use crate::matches::{ENDLESS, Skill};
use crate::{SamplePlugin, online};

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

/// The URL of a deathmatch that goes on for ever.
pub fn endless(map: &str) -> Url {
    Url::of_map(map).with_option("game", ENDLESS)
}

/// Where bots play a mode for the commands: a quest on its own map, and any other on the demo's.
pub fn url_of_mode<S: Sample>(rules: &S, mode: Option<&str>) -> Result<Url, Failure> {
    let url = match mode {
        Some(mode) => Url::of_map(rules.offer().quest_map(mode).unwrap_or(S::DEMO_MAP))
            .with_option("game", mode),
        None => endless(S::DEMO_MAP),
    };
    rules.offer().check_url(&url)?;
    Ok(url)
}

/// Adds the whole game to an app that has a clock.
fn add_game(app: &mut App, rules: &impl Sample, seed: Option<u64>) {
    let rules = rules.clone();
    app.add_plugins(SamplePlugin { rules, seed });
}

/// The game at its menu. `extend` may add to it.
pub fn headless(rules: &impl Sample, seed: Option<u64>, extend: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    add_game(app.add_plugins(TimePlugin), rules, seed);
    extend(&mut app);
    app.finish();
    app.cleanup();
    app
}

/// Has an app that has a `Server` open a map, and waits until it has.
pub fn open(app: &mut App, url: Url) -> Result<(), Failure> {
    app.world_mut().server_travel(url);
    while app.world().resource::<Whereabouts>().is_travelling() {
        app.update();
    }
    failure(app).map_or(Ok(()), |why| Err(Failure::Travel(why)))
}

/// Why an app is back at the menu, if it is.
pub fn failure(app: &App) -> Option<TravelError> {
    let here = app.world().resource::<Whereabouts>();
    here.failure().filter(|_| here.is_in_menu()).cloned()
}

/// A dedicated server on loopback, and the address that it got.
pub fn loopback_server(
    rules: &impl Sample,
    seed: u64,
    url: Url,
    max_clients: usize,
) -> Result<(App, SocketAddr), Failure> {
    let server = Server::bind(
        ANY_LOOPBACK_PORT,
        // All its clients are on this machine.
        ServerOptions::default()
            .max_clients(max_clients)
            .max_clients_per_address(max_clients),
    )?;
    let address = server.local_addr().unwrap_or(ANY_LOOPBACK_PORT);
    let mut app = headless(rules, Some(seed), |_| {});
    app.insert_resource(heroes::in_memory(false)?);
    open(app.insert_resource(server).insert_resource(Dedicated), url)?;
    Ok((app, address))
}

/// A dedicated server on a virtual clock and network. `extend` may add to each app.
fn harness<S: Sample>(
    rules: S,
    seed: u64,
    url: Url,
    extend: impl Fn(&mut App) + 'static,
) -> Result<Harness, Failure> {
    let mut harness = Harness::new(seed, move |app| {
        add_game(app, &rules, Some(seed));
        extend(app);
    });
    harness.server().insert_resource(heroes::in_memory(true)?);
    open(harness.server().insert_resource(Dedicated), url)?;
    Ok(harness)
}

/// Matches of bots on such a server, whose rules must have its map. `extend` may add to each app,
/// and is told the match's seed.
pub fn simulation<S: Sample>(
    rules: S,
    url: Url,
    extend: impl Fn(&mut App, u64) + Send + Sync + 'static,
) -> Simulation {
    let extend = Arc::new(extend);
    let start = move |seed| {
        let extend = extend.clone();
        let harness = harness(rules.clone(), seed, url.clone(), move |app| {
            extend(app, seed)
        });
        harness.expect("the rules have been checked to have the map")
    };
    Simulation::new(start)
        .join(|number| online::join_as_stranger(&bot_name(number as usize)))
        .player(|app, seed| S::add_bot(app, seed, Skill::Hard))
}

/// A client that a bot plays.
pub struct BotClient {
    pub app: App,
    /// What it asked to be called, until it is [playing](Self::is_playing) under what the server made of that.
    pub name: String,
    server: SocketAddr,
}

impl BotClient {
    /// Starts a bot on its way to a server.
    pub fn connect<S: Sample>(rules: &S, seed: u64, server: SocketAddr, name: &str) -> Self {
        let mut app = headless(rules, Some(seed), |_| {});
        S::add_bot(&mut app, seed, Skill::Hard);
        Self::send(app, server, name, online::join_as_stranger(name), |_| {})
    }

    /// Sends an app to a server. `prepare` may change the client before it sends anything.
    pub fn send(
        mut app: App,
        server: SocketAddr,
        name: &str,
        join: Join,
        prepare: impl FnOnce(&mut Client) + Send + Sync + 'static,
    ) -> Self {
        let connect = move |join| {
            let mut client = Client::connect(server, join)?;
            prepare(&mut client);
            Ok(client)
        };
        app.init_resource::<Casts>().add_systems(Last, count_casts);
        app.world_mut()
            .travel(Travel::through(server.to_string(), connect).join(join));
        let name = name.to_owned();
        Self { app, name, server }
    }

    /// Runs a frame, unless that ends at the menu.
    pub fn update(&mut self) -> Result<(), Failure> {
        self.app.update();
        let server = self.server;
        failure(&self.app).map_or(Ok(()), |reason| {
            Err(Failure::Disconnected { server, reason })
        })
    }

    /// Whether the server has given it a player, and knows that it has the map.
    pub fn is_playing(&mut self) -> bool {
        let world = self.app.world_mut();
        let own = world
            .query_filtered::<&PlayerState, With<LocalPlayer>>()
            .single(world);
        own.is_ok_and(|player| {
            player.name().clone_into(&mut self.name);
            !matches!(player.status(), PlayerStatus::Loading | PlayerStatus::Away)
        })
    }
}

/// Logs every player out, which saves their heroes.
pub fn exit(app: &mut App) {
    app.world_mut().write_message(AppExit::Success);
    app.update();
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
