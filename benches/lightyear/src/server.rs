//! The server, with the monsters and a walker for each client.

use std::io;
use std::net::SocketAddr;

use arena::commands::bench::{Crowd, TICK};
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use fastrand::Rng;
use gasworks_shell::commands::machine::ANY_LOOPBACK_PORT;
use lightyear::netcode::Key;
use lightyear::prelude::server::{
    ClientOf, NetcodeConfig, NetcodeServer, ServerPlugins, ServerUdpIo, Start,
};
use lightyear::prelude::*;

use crate::protocol::{self, Position};
use crate::walking::{Heading, Side, walk_monsters, walk_players};
use crate::{clock, sight, tally};

/// By client id.
#[derive(Resource)]
struct Starts(Vec<Vec3>);

/// A server on loopback, and the address that it got.
pub fn start(
    crowd: &Crowd,
    relevancy_radius: Option<f32>,
    key: Key,
    random: &mut Rng,
) -> io::Result<(App, SocketAddr)> {
    let lightyear = ServerPlugins {
        tick_duration: TICK,
    };
    let mut app = App::new();
    app.add_plugins((clock::plugin, StatesPlugin, lightyear))
        .add_plugins((protocol::plugin, tally::server_plugin))
        .insert_resource(ReplicationMetadata::new(protocol::snapshot_interval()))
        .insert_resource(Side(crowd.side))
        .insert_resource(Starts(crowd.starts.clone()))
        .add_observer(replicate_to_link)
        .add_observer(spawn_player)
        .add_systems(FixedUpdate, (walk_players, walk_monsters));
    if let Some(radius) = relevancy_radius {
        sight::limit(&mut app, radius);
    }
    app.finish();
    app.cleanup();

    let address = listen(app.world_mut(), key)?;
    for &lair in &crowd.lairs {
        app.world_mut().spawn((
            Position(lair.xz()),
            Heading::random(random),
            Replicate::to_clients(NetworkTarget::All),
            InterpolationTarget::to_clients(NetworkTarget::All),
        ));
    }
    Ok((app, address))
}

/// Lightyear keeps its socket to itself, so the receive buffer has the system's default size.
fn listen(world: &mut World, private_key: Key) -> io::Result<SocketAddr> {
    let netcode = NetcodeServer::new(NetcodeConfig {
        private_key,
        // A client's token names its link, not the server.
        server_addr_check: false,
        ..default()
    });
    let socket = (ServerUdpIo::default(), LocalAddr(ANY_LOOPBACK_PORT));
    let entity = world.spawn((netcode, socket)).id();
    world.trigger(Start { entity });
    world.flush();
    let server = world.entity(entity);
    let address = server.get::<Linked>().and(server.get::<LocalAddr>());
    address
        .map(|it| it.0)
        .ok_or_else(|| io::Error::other("lightyear's server did not get a socket"))
}

fn replicate_to_link(link: On<Add, LinkOf>, mut commands: Commands) {
    commands.entity(link.entity).insert(ReplicationSender);
}

fn spawn_player(
    client: On<Add, Connected>,
    ids: Query<&RemoteId, With<ClientOf>>,
    starts: Res<Starts>,
    mut commands: Commands,
) {
    let Ok(&RemoteId(peer @ PeerId::Netcode(id))) = ids.get(client.entity) else {
        return;
    };
    commands.spawn((
        Position(starts.0[id as usize].xz()),
        Replicate::to_clients(NetworkTarget::All),
        PredictionTarget::to_clients(NetworkTarget::Single(peer)),
        InterpolationTarget::to_clients(NetworkTarget::AllExceptSingle(peer)),
        ControlledBy {
            owner: client.entity,
            lifetime: default(),
        },
    ));
}
