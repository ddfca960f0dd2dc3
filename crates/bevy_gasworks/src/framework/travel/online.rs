//! Travel over the network: listening, connecting, and following a server from map to map.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::thread::JoinHandle;

use bevy::ecs::message::MessageCursor;
use bevy::prelude::*;
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

use super::journey::{self, whereabouts};
use super::resume::{self, WayBack};
use super::{Travel, TravelCommands, TravelError, Whereabouts};
use crate::base::url::{DEFAULT_PORT, Url, UrlError};
use crate::framework::player::{LocalAccount, Rejoin};
use crate::framework::state::GameState;
use crate::net::transport::PeerId;
use crate::net::{
    Client, DisconnectReason, Disconnected, Join, NetError, Server, ServerOptions, follow_role,
};
use crate::simulation::map::{CurrentMap, load_map};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Inbox>()
        .add_plugins(resume::plugin)
        .add_server_message::<Redirect>(Channel::Ordered);
}

/// Whether `NetPlugin` came before `GameModePlugin`.
#[derive(Resource)]
pub(crate) struct Networked;

/// The URL that a server sends one of its clients away to.
#[derive(Message, Serialize, Deserialize)]
struct Redirect(String);

#[derive(Resource, Clone, Default)]
struct Inbox {
    disconnections: MessageCursor<Disconnected>,
    redirects: MessageCursor<Redirect>,
}

pub(super) enum JoinStage {
    /// The system looks a host's name up. A browser does that as it connects.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    Resolving {
        lookup: JoinHandle<io::Result<SocketAddr>>,
        join: Box<Join>,
    },
    /// It is a client, and has started to load the map of this game state.
    Following {
        client: PeerId,
        game: Option<Entity>,
    },
}

pub(crate) fn redirect(world: &mut World, connection: Entity, url: String) {
    world.write_message(ToClients {
        targets: SendTargets::Single(connection.into()),
        message: Redirect(url),
    });
}

fn network_error(error: NetError) -> TravelError {
    TravelError::Network(error.to_string())
}

fn set_stage(world: &mut World, stage: JoinStage) {
    journey::swap_stage(world, journey::TravelStage::Online(stage));
}

fn followed_client(world: &World) -> Option<PeerId> {
    match world.resource::<Whereabouts>().stage {
        journey::TravelStage::Online(JoinStage::Following { client, .. }) => Some(client),
        _ => None,
    }
}

/// Notices a connection that has ended, and a `Client` that the game has inserted itself.
pub(super) fn follow_connection(world: &mut World) {
    let Some(mut inbox) = world.get_resource::<Inbox>().cloned() else {
        return;
    };
    let lost = inbox.disconnections.read(world.resource()).last();
    let mut lost = lost.map(|it| it.reason.clone());
    let redirect = inbox.redirects.read(world.resource()).last();
    let redirect = redirect.map(|it| it.0.parse::<Url>());
    *world.resource_mut() = inbox;
    let (followed, client) = (followed_client(world), world.get_resource().map(Client::id));
    if let Some(client) = client.filter(|&client| followed != Some(client)) {
        journey::leave_match(world);
        world.remove_resource::<WayBack>();
        (whereabouts(world).server, whereabouts(world).failure) = (None, None);
        set_stage(world, JoinStage::Following { client, game: None });
    } else if client.is_none() && (followed.is_some() || lost.is_some()) {
        if let Some(travel) = lost
            .as_ref()
            .and_then(|why| resume::travel_back(world, why))
        {
            world.travel(travel);
            lost = None;
        }
        match whereabouts(world).order {
            Some(super::TravelRequest::Start(_)) | None => {
                whereabouts(world).order = None;
                journey::to_menu(world, "");
            }
            Some(_) => journey::leave_match(world),
        }
    }
    if let Some(reason) = lost.filter(|reason| *reason != DisconnectReason::Left) {
        journey::report(world, reason.into());
    }
    match redirect {
        Some(Ok(url)) if url.server().is_some() => {
            let url = url.inheriting("name", world.resource::<Whereabouts>().url());
            world.travel(url);
        }
        // A server may not make its client open a map, or a port.
        Some(other) => journey::fail(world, other.err().unwrap_or(UrlError::Address).into()),
        None => {}
    }
}

/// Stops being a server or a client.
pub(super) fn end_networking(world: &mut World, farewell: &str) {
    if let Some(mut server) = world.remove_resource::<Server>() {
        server.shut_down(farewell);
    }
    world.remove_resource::<Client>();
    world.remove_resource::<WayBack>();
    whereabouts(world).server = None;
    if world.contains_resource::<Networked>() {
        follow_role(world);
    }
}

/// Starts a server, unless there is one.
pub(super) fn listen(
    world: &mut World,
    url: &Url,
    options: ServerOptions,
) -> Result<(), TravelError> {
    if !world.contains_resource::<Networked>() {
        return Err(TravelError::offline());
    }
    if !world.contains_resource::<Server>() {
        let server = Server::bind(listening_address(url)?, options).map_err(network_error)?;
        if let Some(address) = server.local_addr() {
            info!("listening on {address}");
        }
        world.insert_resource(server);
        follow_role(world);
    }
    Ok(())
}

fn listening_address(url: &Url) -> Result<SocketAddr, UrlError> {
    let on_port = |ip| SocketAddr::new(ip, DEFAULT_PORT);
    let mut address = match url.option("listen").unwrap_or_default() {
        "" | "1" | "true" => on_port(Ipv4Addr::UNSPECIFIED.into()),
        text => text
            .parse()
            .or(text.parse().map(on_port))
            .map_err(|_| UrlError::Address)?,
    };
    if let Some(port) = url.option("port") {
        address.set_port(port.parse().map_err(|_| UrlError::Address)?);
    }
    Ok(address)
}

pub(super) fn connect(world: &mut World, travel: Travel) -> Result<(), TravelError> {
    if !world.contains_resource::<Networked>() {
        return Err(TravelError::offline());
    }
    let url = travel.url?;
    let (name, through) = travel.through.unzip();
    let server = name.unwrap_or_else(|| url.server().unwrap_or_default().to_owned());
    let join = complete(travel.join, &url, travel.attachment).map_err(network_error)?;
    if through.is_none() {
        resume::remember(world, &url, &join, travel.is_return);
    }
    let rejoin = world.get_resource::<Rejoin>();
    let mut join = rejoin
        .ok_or_else(TravelError::offline)?
        .complete(join, &server);
    if let Some(LocalAccount(key)) = world.get_resource().filter(|_| !join.has_account()) {
        join = join.account(key.clone());
    }
    info!("travelling to {server}");
    let here = whereabouts(world);
    (here.server, here.url) = (Some(server.clone()), through.is_none().then_some(url));
    match (through, server.parse()) {
        (Some(connect), _) => follow(world, connect(join)),
        (None, Ok(address)) => follow(world, Client::connect(address, join)),
        #[cfg(target_family = "wasm")]
        (None, Err(_)) => {
            let transport = gasworks_net::transport::WebTransportClient::connect(&server, &join);
            follow(world, transport.map(|it| Client::new(it, join)))
        }
        #[cfg(not(target_family = "wasm"))]
        (None, Err(_)) => {
            let (lookup, join) = (std::thread::spawn(move || look_up(&server)), Box::new(join));
            set_stage(world, JoinStage::Resolving { lookup, join });
            Ok(())
        }
    }
}

/// Puts in `join` what the travel says.
fn complete(mut join: Join, url: &Url, attachment: Vec<u8>) -> Result<Join, NetError> {
    let options = url.options().to_string();
    if !options.is_empty() {
        join = join.options(options);
    }
    if !attachment.is_empty() {
        join = join.attachment(attachment);
    }
    if let Some(hashes) = url.option("certificates") {
        join = join.certificates(hashes.parse()?);
    }
    Ok(match &url.password {
        Some(password) => join.password(password),
        None => join,
    })
}

/// IPv4 comes first, since that is where `?listen` listens.
#[cfg(not(target_family = "wasm"))]
fn look_up(server: &str) -> io::Result<SocketAddr> {
    let addresses = std::net::ToSocketAddrs::to_socket_addrs(server)?;
    addresses
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or(io::ErrorKind::NotFound.into())
}

fn follow(world: &mut World, client: Result<Client, NetError>) -> Result<(), TravelError> {
    let started = client.map_err(network_error)?;
    let client = started.id();
    world.insert_resource(started);
    follow_role(world);
    set_stage(world, JoinStage::Following { client, game: None });
    Ok(())
}

pub(super) fn proceed(world: &mut World, stage: JoinStage) -> Result<(), TravelError> {
    match stage {
        JoinStage::Resolving { lookup, join } if lookup.is_finished() => {
            let found = lookup.join().unwrap_or(Err(io::ErrorKind::Other.into()));
            let server = whereabouts(world).server.clone().unwrap_or_default();
            let unknown = |error| TravelError::Network(format!("cannot find {server}: {error}"));
            follow(world, Client::connect(found.map_err(unknown)?, *join))
        }
        JoinStage::Resolving { .. } => {
            set_stage(world, stage);
            Ok(())
        }
        JoinStage::Following { client, game } => {
            let game = follow_map(world, game)?;
            set_stage(world, JoinStage::Following { client, game });
            Ok(())
        }
    }
}

fn game_state(games: Query<(Entity, &GameState)>) -> Option<(Entity, String)> {
    let (entity, state) = games.iter().next()?;
    Some((entity, state.map().to_owned()))
}

/// Loads the server's map whenever it has another game state, and gives the entity of that.
fn follow_map(world: &mut World, known: Option<Entity>) -> Result<Option<Entity>, TravelError> {
    let Ok(Some((game, map))) = world.run_system_cached(game_state) else {
        return Ok(known);
    };
    let is_loading = world.resource::<Whereabouts>().loaded.is_none();
    if known != Some(game) {
        whereabouts(world).loaded = None;
        load_map(world, &map)?;
    } else if is_loading && world.contains_resource::<CurrentMap>() {
        journey::arrive(world, game);
    }
    Ok(Some(game))
}
