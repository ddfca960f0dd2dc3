//! Hosting a [`gasworks_net::Server`]. Each connection is an entity.

mod connection;
mod hiding;
mod input;
mod receive;
mod send;
mod subjects;

use std::any::Any;
use std::collections::BTreeMap;
use std::net::SocketAddr;

use bevy::prelude::*;
use bevy_replicon::prelude::{ServerState, ServerSystems};
use bevy_replicon::server::server_tick::ServerTick;
use gasworks::save::SigningKey;
use gasworks_net::security::Password;
use gasworks_net::server::Gate;
use gasworks_net::transport::UdpServer;
use gasworks_net::{ConnectionId, DisconnectReason, Protocol};

pub(crate) use connection::Connection;
pub use connection::{
    ClientJoined, ClientLeft, ConnectionCommands, Login, LoginRequested, OwnedBy, Owns,
};
pub use hiding::HiddenFrom;
pub(crate) use hiding::{PublicWhenHidden, is_hidden, withheld_from};
pub use send::Viewpoint;
pub(crate) use send::interest_of;
pub(crate) use subjects::audience;
pub use subjects::{AlwaysRelevant, ReplicationMode};

use super::protocol::protocol_of;
use super::transport::{PeerId, ServerTransport, Traffic};
use super::{ClientStats, Fingerprint, NetError, NetSettings, PrivateKey, ServerOptions};
use crate::base::clock::{Clock, RemoteInput};
use crate::base::content::{ContentChanged, GameContent};
use crate::base::hook::add_hook;
use crate::base::input::let_go;
use crate::base::random::random_u64;
use crate::base::role::Role;
use crate::simulation::space::Bodies;
use crate::simulation::tick::AfterPredicted;
use crate::storage::save::key::LastSigningKey;

pub(super) fn plugin(app: &mut App) {
    let serving = || resource_equals(Role::Server).and_then(resource_exists::<Server>);
    app.add_message::<LoginRequested>()
        .add_message::<ClientJoined>()
        .add_message::<ClientLeft>()
        .add_observer(connection::part)
        .add_observer(subjects::note_despawn)
        .add_observer(change_content)
        .add_observer(let_go::<OwnedBy>)
        .add_systems(
            PreUpdate,
            receive::receive
                .run_if(serving())
                .in_set(ServerSystems::ReceivePackets),
        )
        .add_systems(
            RemoteInput,
            input::take.pipe(input::apply).run_if(serving()),
        )
        .add_systems(
            PostUpdate,
            (
                (
                    send::pace_replicon,
                    hiding::withhold_entities.run_if(resource_changed::<ServerTick>),
                )
                    .chain()
                    .in_set(ServerSystems::IncrementTick),
                (
                    send::route_events,
                    hiding::follow_rules,
                    send::write_snapshots,
                    send::flush,
                )
                    .chain()
                    .in_set(ServerSystems::SendPackets),
            )
                .run_if(serving()),
        );
    add_hook::<AfterPredicted>(app, input::end_logs);
}

pub(super) fn finish(app: &mut App) {
    hiding::finish(app);
}

/// Insert this resource to serve. The game goes on as it was, and clients can join it.
///
/// Removing it disconnects everyone at once; [`shut_down`](Self::shut_down) gives them a reason.
/// It counts its traffic, so to Bevy it changes in every frame.
///
/// With [`GameModePlugin`](crate::GameModePlugin), travelling to a URL with `?listen` inserts it for you.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn host(mut commands: Commands) -> Result {
///     let options = ServerOptions::default().max_clients(8).password("swordfish");
///     commands.insert_resource(Server::bind("0.0.0.0:7777".parse()?, options)?);
///     Ok(())
/// }
///
/// fn stop_hosting(mut server: ResMut<Server>) {
///     server.shut_down("The host has left");
/// }
/// ```
#[derive(Resource)]
pub struct Server {
    transport: Box<dyn ServerTransport>,
    /// It is made in the first frame, since it needs the app's content and types.
    net: Option<gasworks_net::Server>,
    entities: BTreeMap<ConnectionId, Entity>,
    /// Why it is to shut down, until `net` has been told.
    closing: Option<String>,
    pub(crate) gate: Gate,
    pub(crate) signing_key: Option<SigningKey>,
    /// Tells it from a server that takes its place.
    pub(crate) instance: u64,
}

impl Server {
    /// Listens for UDP, and for browsers if `options` say so. Port 0 takes any free port.
    pub fn bind(address: SocketAddr, options: ServerOptions) -> Result<Self, NetError> {
        let key = options.key().cloned();
        let mut server = Self::new(UdpServer::bind(address, options)?);
        if let Some(key) = key {
            server = server.sign_characters_with(&key);
        }
        Ok(server)
    }

    /// Serves over another transport.
    pub fn new(mut transport: impl ServerTransport) -> Self {
        Self {
            gate: transport.take_gate().unwrap_or_default(),
            transport: Box::new(transport),
            net: None,
            entities: BTreeMap::new(),
            closing: None,
            signing_key: None,
            instance: random_u64(),
        }
    }

    /// Signs the characters that it saves with `key`, and takes only those. This is for another
    /// transport, or for a key that outlasts the one in [`ServerOptions::private_key`], which does so by itself.
    #[must_use]
    pub fn sign_characters_with(mut self, key: &PrivateKey) -> Self {
        self.signing_key = Some(SigningKey::derive(key.as_bytes()));
        self
    }

    /// Where it listens, if its transport has addresses.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.transport.local_addr()
    }

    /// Where and how browsers reach it, if [they may](ServerOptions::web_transport).
    #[cfg(feature = "webtransport")]
    pub fn web_transport(&self) -> Option<&super::transport::WebTransportListener> {
        let udp: &UdpServer = (&*self.transport as &dyn Any).downcast_ref()?;
        udp.web_transport()
    }

    /// From now on, refuses a client that does not know `password`, before any [`LoginRequested`].
    /// `None` or an empty one lifts that. Those who are in stay.
    pub fn set_password(&mut self, password: Option<&str>) {
        self.gate.password = password.and_then(Password::unless_empty);
    }

    /// Whether joining takes a password.
    pub fn has_password(&self) -> bool {
        self.gate.password.is_some()
    }

    /// What clients know it by: see [`Join::identity`](crate::Join::identity).
    pub fn fingerprint(&self) -> Fingerprint {
        self.gate.identity.fingerprint()
    }

    /// What a client must have in common with it, such as a bot that runs without Bevy. `None`
    /// before its first frame.
    pub fn protocol(&self) -> Option<&Protocol> {
        Some(self.net.as_ref()?.protocol())
    }

    /// How the traffic to a client is doing: its budget, and what has had to wait for it.
    pub fn stats(&self, client: PeerId) -> Option<ClientStats> {
        let net = self.net.as_ref()?;
        net.stats(net.connection(client)?)
    }

    /// The connection entity of a client.
    pub fn connection(&self, client: PeerId) -> Option<Entity> {
        let id = self.net.as_ref()?.connection(client)?;
        self.entities.get(&id).copied()
    }

    /// The bytes to and from all clients so far.
    pub fn traffic(&self) -> Traffic {
        self.transport.traffic()
    }

    /// Tells every client why the server stops, then removes this resource within a second.
    pub fn shut_down(&mut self, reason: impl Into<String>) {
        match &mut self.net {
            Some(net) => net.shut_down(reason),
            None => self.closing = Some(reason.into()),
        }
    }

    /// Accepts tokens for more addresses, if it takes tokens.
    #[cfg(feature = "agones")]
    pub(crate) fn add_public_addresses(&mut self, addresses: impl Iterator<Item = SocketAddr>) {
        if let Some(known) = self.gate.tokens.as_mut().map(|it| &mut it.addresses) {
            let new: Vec<_> = addresses.filter(|it| !known.contains(it)).collect();
            known.extend(new);
        }
    }

    /// Its transport, if that is UDP.
    pub(crate) fn udp(&mut self) -> Option<&mut UdpServer> {
        (&mut *self.transport as &mut dyn Any).downcast_mut()
    }

    pub(super) fn is_new(&self) -> bool {
        self.net.is_none()
    }
}

/// The running server of an app, if it has one.
fn net_of(world: &mut World) -> Option<&mut gasworks_net::Server> {
    world
        .get_resource_mut::<Server>()?
        .into_inner()
        .net
        .as_mut()
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(net) = &mut self.net {
            net.shut_down_now();
            net.send_over(&mut *self.transport);
        }
    }
}

pub(super) fn start(world: &mut World) {
    let settings = (**world.resource::<NetSettings>()).clone();
    let rewind = settings.rewind(world.resource::<Clock>().tick_rate());
    world.resource_mut::<Bodies>().set_rewind(Some(rewind));

    let net = gasworks_net::Server::new(protocol_of(world), settings);
    let mut server = world.resource_mut::<Server>();
    server.net = Some(net);
    if let Some(reason) = server.closing.take() {
        server.shut_down(reason);
    }
    let key = server.signing_key.clone();
    world.insert_resource(LastSigningKey(key));
    world.insert_resource(Role::Server);
    world
        .resource_mut::<NextState<ServerState>>()
        .set(ServerState::Running);
}

pub(super) fn stop(world: &mut World) {
    for mut connection in world.query::<&mut Connection>().iter_mut(world) {
        connection
            .ended
            .get_or_insert_with(DisconnectReason::stopped);
    }
    super::despawn_all::<With<Connection>>(world);
    world.resource_mut::<Bodies>().set_rewind(None);
    world.insert_resource(Role::Standalone);
    world
        .resource_mut::<NextState<ServerState>>()
        .set(ServerState::Stopped);
}

fn change_content(
    _: On<ContentChanged>,
    server: Option<ResMut<Server>>,
    content: Res<GameContent>,
) {
    if let Some(net) = server.and_then(|server| server.into_inner().net.as_mut()) {
        net.change_content((**content).clone());
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server")
            .field("local_addr", &self.local_addr())
            .finish_non_exhaustive()
    }
}
