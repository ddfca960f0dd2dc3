//! The yardstick: as many moving entities on bare replicon and renet, with no gameplay.
//!
//! It is tuned as a careful game would be: the arena's rates of snapshots and input, no packets in
//! between, a large receive buffer, and visibility that is set only when it changes.

use std::f32::consts::TAU;
use std::io;
use std::net::UdpSocket;
use std::time::Duration;

use bevy::diagnostic::{FrameCount, FrameCountPlugin};
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimePlugin;
use bevy_gasworks::NetSettings;
use bevy_replicon::prelude::*;
use bevy_replicon::server::server_tick::ServerTick;
use bevy_replicon::server::visibility::client_visibility::ClientVisibility;
use bevy_replicon::server::visibility::filters_mask::FilterBit;
use bevy_replicon::server::visibility::registry::FilterRegistry;
use bevy_replicon::shared::backend::connected_client::NetworkId;
use bevy_replicon::shared::replication::registry::ReplicationRegistry;
use bevy_replicon_renet::netcode::{
    ClientAuthentication, NetcodeClientTransport, NetcodeServerTransport, ServerAuthentication,
    ServerConfig,
};
use bevy_replicon_renet::renet::ConnectionConfig;
use bevy_replicon_renet::{
    RenetChannelsExt, RenetClient, RenetSend, RenetServer, RepliconRenetPlugins,
};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::crowd::Crowd;
use super::link::SteppedLink;
use super::race::Rival;
use super::stage::{Stage, TICK, TICK_RATE};
use gasworks_shell::commands::machine::{ANY_LOOPBACK_PORT, count};

const SPEED: f32 = 3.5;
const RECEIVE_BUFFER: usize = 4 << 20;

#[derive(Component, Serialize, Deserialize)]
struct Position(Vec3);

#[derive(Component)]
struct Heading(Vec3);

/// The turn that a client's walker is to make.
#[derive(Message, Serialize, Deserialize)]
struct Steer(f32);

/// The players' walkers come first, in the order of their clients' ids.
#[derive(Resource)]
struct Field {
    walkers: Vec<Entity>,
    side: f32,
}

#[derive(Resource)]
struct Sight {
    radius: f32,
    bit: FilterBit,
    /// By client and walker.
    visible: Vec<Vec<bool>>,
}

/// Replicon and renet, with nothing on top.
pub struct BareStack;

impl Rival for BareStack {
    const NAME: &str = "bare replicon";

    fn stage(crowd: &Crowd, relevancy_radius: Option<f32>, random: &mut Rng) -> io::Result<Stage> {
        let socket = UdpSocket::bind(ANY_LOOPBACK_PORT)?;
        // As for the arena's server, a system that refuses keeps its default.
        let _ = socket2::SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER);
        let address = socket.local_addr()?;
        let mut server = server(socket, crowd.starts.len())?;
        populate(&mut server, crowd, random);
        if let Some(radius) = relevancy_radius {
            limit_sight(&mut server, radius, crowd.starts.len());
        }
        let connect = |id| {
            SteppedLink::new(address, random.u64(..))
                .and_then(|link| Ok((client(id, &link)?, link)))
        };
        Ok(Stage::new(
            server,
            (0..crowd.starts.len() as u64)
                .map(connect)
                .collect::<io::Result<_>>()?,
        ))
    }

    fn clients(server: &mut App) -> usize {
        count::<With<AuthorizedClient>>(server)
    }

    fn in_sight(client: &mut App) -> usize {
        count::<With<Position>>(client)
    }
}

fn bare_app(sends_per_second: u32) -> (App, ConnectionConfig) {
    let mut app = App::new();
    let replicon = RepliconPlugins.set(ServerPlugin {
        tick_schedule: None,
        ..default()
    });
    app.add_plugins((
        TimePlugin,
        FrameCountPlugin,
        StatesPlugin,
        replicon,
        RepliconRenetPlugins,
    ))
    .replicate::<Position>()
    .add_client_message::<Steer>(Channel::Unreliable)
    .configure_sets(PostUpdate, RenetSend.run_if(at_rate(sends_per_second)));
    app.finish();
    app.cleanup();
    let channels = app.world().resource::<RepliconChannels>();
    let config = ConnectionConfig {
        server_channels_config: channels.server_configs(),
        client_channels_config: channels.client_configs(),
        ..default()
    };
    (app, config)
}

fn at_rate(per_second: u32) -> impl Fn(Res<FrameCount>) -> bool {
    move |frame| frame.0.is_multiple_of(TICK_RATE / per_second)
}

fn server(socket: UdpSocket, max_clients: usize) -> io::Result<App> {
    let rate = NetSettings::default().snapshot_rate;
    let (mut app, config) = bare_app(rate);
    let netcode = ServerConfig {
        current_time: Duration::ZERO,
        max_clients,
        protocol_id: 0,
        public_addresses: vec![socket.local_addr()?],
        authentication: ServerAuthentication::Unsecure,
    };
    let next_snapshot = |mut tick: ResMut<ServerTick>| tick.increment();
    app.insert_resource(RenetServer::new(config))
        .insert_resource(NetcodeServerTransport::new(netcode, socket)?)
        .add_systems(
            Update,
            (
                steer,
                walk,
                look.run_if(resource_exists::<Sight>).run_if(at_rate(rate)),
            )
                .chain(),
        )
        .add_systems(
            PostUpdate,
            next_snapshot
                .run_if(at_rate(rate))
                .in_set(ServerSystems::IncrementTick),
        );
    Ok(app)
}

fn client(client_id: u64, link: &SteppedLink) -> io::Result<App> {
    let rate = NetSettings::default().input_rate;
    let (mut app, config) = bare_app(rate);
    let authentication = ClientAuthentication::Unsecure {
        protocol_id: 0,
        client_id,
        server_addr: link.addr()?,
        user_data: None,
    };
    let transport = NetcodeClientTransport::new(
        Duration::ZERO,
        authentication,
        UdpSocket::bind(ANY_LOOPBACK_PORT)?,
    );
    let mut random = Rng::with_seed(client_id);
    let send_input =
        move |mut input: MessageWriter<Steer>| _ = input.write(Steer(random.f32() - 0.5));
    app.insert_resource(RenetClient::new(config))
        .insert_resource(transport.map_err(io::Error::other)?)
        .add_systems(
            Update,
            send_input
                .run_if(at_rate(rate))
                .run_if(in_state(ClientState::Connected)),
        );
    Ok(app)
}

fn populate(server: &mut App, crowd: &Crowd, random: &mut Rng) {
    let places = crowd.starts.iter().chain(&crowd.lairs).copied();
    let walkers = places.map(|at| {
        (
            Replicated,
            Position(at),
            Heading(Vec3::X.rotate_y(random.f32() * TAU)),
        )
    });
    let walkers = server.world_mut().spawn_batch(walkers).collect();
    server.insert_resource(Field {
        walkers,
        side: crowd.side,
    });
}

fn limit_sight(server: &mut App, radius: f32, clients: usize) {
    let bit = server
        .world_mut()
        .resource_scope(|world, mut filters: Mut<FilterRegistry>| {
            world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
                filters.register_scope::<Entity>(world, &mut registry, ScopeLifetime::WhileVisible)
            })
        });
    let walkers = server.world().resource::<Field>().walkers.len();
    server.insert_resource(Sight {
        radius,
        bit,
        visible: vec![vec![true; walkers]; clients],
    });
}

fn steer(
    mut inputs: MessageReader<FromClient<Steer>>,
    ids: Query<&NetworkId>,
    mut headings: Query<&mut Heading>,
    field: Res<Field>,
) {
    for input in inputs.read() {
        let id = input
            .client_id
            .entity()
            .and_then(|client| ids.get(client).ok());
        let walker = id.and_then(|id| field.walkers.get(id.get() as usize));
        if let Some(mut heading) = walker.and_then(|&walker| headings.get_mut(walker).ok()) {
            heading.0 = heading.0.rotate_y(input.message.0);
        }
    }
}

fn walk(mut walkers: Query<(&mut Position, &mut Heading)>, field: Res<Field>) {
    for (mut position, mut heading) in &mut walkers {
        position.0 += heading.0 * SPEED * TICK.as_secs_f32();
        let leaving = position.0.abs().cmpgt(Vec3::splat(field.side / 2.0));
        heading.0 = Vec3::select(leaving, heading.0.copysign(-position.0), heading.0);
    }
}

fn look(
    mut clients: Query<(&NetworkId, &mut ClientVisibility)>,
    walkers: Query<&Position>,
    field: Res<Field>,
    mut sight: ResMut<Sight>,
) {
    let places: Vec<Vec3> = walkers
        .iter_many(&field.walkers)
        .map(|position| position.0)
        .collect();
    let Sight {
        radius,
        bit,
        visible,
    } = &mut *sight;
    for (id, mut visibility) in &mut clients {
        let Some((centre, visible)) = places
            .get(id.get() as usize)
            .zip(visible.get_mut(id.get() as usize))
        else {
            continue;
        };
        for ((&walker, place), was_visible) in field.walkers.iter().zip(&places).zip(visible) {
            let is_visible = place.distance_squared(*centre) <= *radius * *radius;
            if std::mem::replace(was_visible, is_visible) != is_visible {
                visibility.set(walker, *bit, is_visible);
            }
        }
    }
}
