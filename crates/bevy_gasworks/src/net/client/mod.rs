//! Hosting a [`gasworks_net::Client`]. The own player and all that is in sight are entities.

mod correction;
mod departed;
mod mutations;
mod requests;
mod restore;
mod sight;
mod stand_ins;
mod told;
mod traffic;

use std::net::SocketAddr;
use std::time::Duration;

use bevy::prelude::*;
use bevy_replicon::prelude::{ClientState, ClientSystems, Remote};
use gasworks_net::transport::ClientLink;

pub use correction::{Correction, ForceRollback};
use mutations::MutationGate;
use requests::Mirror;
pub use stand_ins::StandIn;

use super::protocol::protocol_of;
use super::transport::{ClientTransport, PeerId};
use super::{DisconnectReason, Faults, Join, KnownServer, NetError, NetSettings};
use crate::base::clock::{Clock, TickSystems};
use crate::base::role::Role;

pub(super) fn plugin(app: &mut App) {
    let connected = || resource_exists::<Mirror>.and_then(resource_exists::<Client>);
    app.add_message::<Joined>()
        .add_message::<Disconnected>()
        .add_message::<Correction>()
        .init_resource::<departed::FormerActor>()
        .add_observer(sight::lose_sight)
        .add_observer(departed::remember_own_actor)
        .add_systems(
            PreUpdate,
            traffic::receive
                .pipe(disconnect_on_error)
                .run_if(connected())
                .in_set(ClientSystems::ReceivePackets),
        )
        .add_systems(
            RunFixedMainLoop,
            requests::serve
                .pipe(disconnect_on_error)
                .run_if(connected())
                .in_set(TickSystems),
        )
        .add_systems(
            PostUpdate,
            traffic::send
                .run_if(connected())
                .in_set(ClientSystems::SendPackets),
        );
}

/// The server has admitted this client, and its first snapshot is here.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Joined;

/// The connection has failed or ended. The [`Client`] resource and all that the server sent are gone.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disconnected {
    /// Why.
    pub reason: DisconnectReason,
}

/// How a client's connection is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NetStats {
    /// The smoothed round trip, with the wait for the next frame at each end.
    pub round_trip: Duration,
    /// The part of recent packets that went unacknowledged, from 0 to 1.
    pub loss: f64,
    /// How often the server's state has differed from the prediction.
    pub corrections: u64,
    /// Bytes received so far, with IP and UDP headers.
    pub bytes_down: u64,
    /// Bytes sent so far, with IP and UDP headers.
    pub bytes_up: u64,
}

/// Insert this resource to join a server. Any actors that the app had are despawned.
///
/// [`Joined`] or [`Disconnected`] follows. Removing the resource leaves without a message.
/// It counts its traffic, so to Bevy it changes in every frame.
///
/// With [`GameModePlugin`](crate::GameModePlugin), travelling to an address inserts it for you.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn join(mut commands: Commands) -> Result {
///     let join = Join::default().options("name=Ana").password("swordfish");
///     commands.insert_resource(Client::connect("127.0.0.1:7777".parse()?, join)?);
///     Ok(())
/// }
///
/// fn report(mut ends: MessageReader<Disconnected>) {
///     for end in ends.read() {
///         warn!("Disconnected: {}", end.reason);
///     }
/// }
/// ```
#[derive(Resource)]
pub struct Client {
    link: ClientLink,
    join: Join,
    /// It is made in the first frame, since it needs the app's content and types.
    net: Option<gasworks_net::Client>,
    mutations: MutationGate,
    is_leaving: bool,
}

impl Client {
    /// Connects over UDP. A server that has a key answers only a [token](Join::token).
    ///
    /// In a browser it connects over WebTransport, and `join` needs the server's
    /// [certificate hashes](Join::certificates).
    pub fn connect(server: SocketAddr, join: Join) -> Result<Self, NetError> {
        use gasworks_net::transport;

        let transport = cfg_select! {
            target_family = "wasm" => transport::WebTransportClient::connect(&server.to_string(), &join),
            _ => transport::UdpClient::connect(server, &join),
        };
        Ok(Self::new(transport?, join))
    }

    /// Connects over another transport.
    pub fn new(transport: impl ClientTransport, join: Join) -> Self {
        Self {
            link: ClientLink::new(transport),
            join,
            net: None,
            mutations: MutationGate::default(),
            is_leaving: false,
        }
    }

    /// The id by which the server knows this client.
    pub fn id(&self) -> PeerId {
        self.link.id()
    }

    /// Whether the server has admitted it.
    pub fn is_joined(&self) -> bool {
        self.net.as_ref().is_some_and(|net| net.is_joined())
    }

    /// Who the server has proved to be, once it has answered.
    pub fn server(&self) -> Option<KnownServer> {
        self.net.as_ref()?.server()
    }

    /// Leaves in the next frame, with a [`Disconnected`] message.
    pub fn leave(&mut self) {
        self.is_leaving = true;
    }

    /// Makes the link worse in both directions, to see how the game feels. It works to the frame.
    pub fn set_faults(&mut self, faults: Faults, seed: u64) {
        self.link.set_faults(faults, seed);
    }

    /// How the connection is doing.
    pub fn stats(&self) -> NetStats {
        let (net, traffic) = (self.net.as_ref(), self.link.traffic());
        let quality = net.map(|net| net.quality()).unwrap_or_default();
        NetStats {
            round_trip: quality.round_trip,
            loss: quality.loss,
            corrections: net.map_or(0, |net| net.corrections()),
            bytes_down: traffic.received,
            bytes_up: traffic.sent,
        }
    }

    pub(super) fn is_new(&self) -> bool {
        self.net.is_none()
    }

    /// Only the first call tells the server anything.
    fn close(&mut self, reason: &DisconnectReason) {
        if let Some(net) = &mut self.net {
            self.link.close(net, reason);
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // The server keeps the seat of a player who did not choose to go.
        self.close(&match std::thread::panicking() {
            true => DisconnectReason::Lost("the game has panicked".to_owned()),
            false => DisconnectReason::Left,
        });
    }
}

/// The running client of an app. The game may remove or replace it whenever its own code runs.
fn net_of(world: &mut World) -> Option<&mut gasworks_net::Client> {
    world
        .get_resource_mut::<Client>()?
        .into_inner()
        .net
        .as_mut()
}

pub(super) fn start(world: &mut World) {
    super::restart_simulation(world, Role::Client);
    let (settings, join) = (
        world.resource::<NetSettings>(),
        &world.resource::<Client>().join,
    );
    let net = gasworks_net::Client::new(protocol_of(world), settings, join);
    world.resource_mut::<Client>().net = Some(net);
    world.insert_resource(Mirror::default());
    world.insert_resource(departed::FormerActor::default());
    world
        .resource_mut::<NextState<ClientState>>()
        .set(ClientState::Connecting);
}

pub(super) fn stop(world: &mut World) {
    world.remove_resource::<Mirror>();
    world.resource_mut::<Clock>().replaying = false;
    super::restart_simulation(world, Role::Standalone);
    super::despawn_all::<With<Remote>>(world);
    world
        .resource_mut::<NextState<ClientState>>()
        .set(ClientState::Disconnected);
}

fn disconnect_on_error(In(outcome): In<Result<(), DisconnectReason>>, world: &mut World) {
    if let Err(reason) = outcome {
        if let Some(mut client) = world.remove_resource::<Client>()
            && !client.is_leaving
        {
            client.close(&reason);
        }
        stop(world);
        world.write_message(Disconnected { reason });
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client")
            .field("id", &self.id())
            .field("is_joined", &self.is_joined())
            .finish_non_exhaustive()
    }
}
