//! Layer 3, above saves: an authoritative server, and clients that predict their own player.

pub(crate) mod audit;
mod client;
pub(crate) mod hooks;
mod origin;
mod own_state;
mod owner_only;
mod predicted;
mod protocol;
mod rejoin;
mod replicas;
mod rpc;
mod server;
mod settings;
pub mod transport;

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::{
    AuthMethod, ClientSystems, RepliconPlugins, RepliconSharedPlugin, ServerPlugin, ServerSystems,
};
use gasworks::Runtime;
pub use gasworks_net::security::{
    Account, AccountKey, CertificateHashes, ConnectToken, Fingerprint, KeyError, KnownServer,
    PrivateKey, ServerIdentity, TokenRequest,
};
pub use gasworks_net::server::{ClientStats, ServerOptions};
pub use gasworks_net::transport::Faults;
pub use gasworks_net::{Admission, DisconnectReason, Join, NetError};

pub use client::{Client, Correction, Disconnected, ForceRollback, Joined, NetStats, StandIn};
pub(crate) use own_state::{capture_own_state, describe_own_state};
pub use owner_only::OwnerAppExt;
pub use predicted::PredictAppExt;
pub(crate) use protocol::{GameVersion, build_fingerprint};
pub use rejoin::RejoinSecret;
pub(crate) use replicas::keep_replicon_off;
pub use rpc::{FromOwner, FromServer, RpcAppExt, ToAll, ToOwner, ToServer};
pub use server::{
    AlwaysRelevant, ClientJoined, ClientLeft, ConnectionCommands, HiddenFrom, Login,
    LoginRequested, OwnedBy, Owns, ReplicationMode, Server, Viewpoint,
};
pub(crate) use server::{
    Connection, PublicWhenHidden, audience, interest_of, is_hidden, withheld_from,
};
pub use settings::NetSettings;

use crate::base::actor::{Abilities, AvatarOf, Seen};
use crate::base::body::Body;
use crate::base::clock::Clock;
use crate::base::content::{GameContent, Rules, Seed};
use crate::base::exit::ExitSystems;
use crate::base::hook::run_hooks;
use crate::base::role::Role;
use crate::simulation::mover::Mover;
use crate::simulation::own_zones::OwnZones;
use crate::simulation::publish::{AlreadyPlayed, PublishEvents};
use crate::simulation::shot::{Shot, Shots};
use crate::simulation::space::DrawnActors;
use crate::simulation::zone::Area;

/// Lets the app be a server or a client. Insert a [`Server`] or a [`Client`] to start.
///
/// Add it after [`AbilityPlugin`](crate::AbilityPlugin). Every machine must register the same
/// replicated types, payloads and RPCs, in the same order.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// let mut settings = NetSettings::default();
/// settings.relevancy_radius = Some(80.0);
///
/// let mut app = App::new();
/// app.add_plugins((MinimalPlugins, AbilityPlugin::new(content)))
///     .add_plugins(NetPlugin::new("my game 1.0").settings(settings));
/// assert_eq!(*app.world().resource::<Role>(), Role::Standalone);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct NetPlugin {
    game_version: String,
    settings: NetSettings,
}

impl NetPlugin {
    /// A server admits only clients with the same `game_version`, such as `"arena 1.2"`.
    pub fn new(game_version: impl Into<String>) -> Self {
        Self {
            game_version: game_version.into(),
            settings: NetSettings::default(),
        }
    }

    /// Replaces the default settings.
    #[must_use]
    pub fn settings(self, settings: NetSettings) -> Self {
        Self { settings, ..self }
    }
}

impl Plugin for NetPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<StatesPlugin>() {
            app.add_plugins(StatesPlugin);
        }
        let replicon = RepliconPlugins
            .set(RepliconSharedPlugin {
                auth_method: AuthMethod::Custom,
            })
            .set(ServerPlugin {
                tick_schedule: None,
                ..default()
            });
        app.add_plugins(replicon)
            .insert_resource(self.settings.clone())
            .insert_resource(protocol::GameVersion(self.game_version.clone()))
            .init_resource::<predicted::PredictedTypes>()
            .configure_sets(
                PostUpdate,
                PublishEvents
                    .before(ServerSystems::Send)
                    .before(ClientSystems::Send),
            )
            .add_systems(
                PreUpdate,
                follow_role
                    .before(ServerSystems::ReceivePackets)
                    .before(ClientSystems::ReceivePackets),
            )
            .add_systems(Main, disconnect_on_exit.in_set(ExitSystems::Disconnect))
            .add_plugins((server::plugin, client::plugin));
        keep_replicon_off::<Body>(app);
        keep_replicon_off::<Mover>(app);
    }

    fn finish(&self, app: &mut App) {
        replicas::finish(app);
        server::finish(app);
    }
}

/// The [hook](crate::base::hook) for when this machine is about to become a client, which despawns
/// the players of its own match.
pub(crate) struct BeforeJoining;

/// Notices a [`Server`] or [`Client`] that has been inserted, replaced or removed.
pub(crate) fn follow_role(world: &mut World) {
    if world.contains_resource::<Client>() && world.remove_resource::<Server>().is_some() {
        warn!("an app cannot be both a client and a server; the server has been stopped");
    }
    let new_client = world.get_resource::<Client>().is_some_and(Client::is_new);
    let new_server = world.get_resource::<Server>().is_some_and(Server::is_new);
    match *world.resource::<Role>() {
        Role::Client if new_client || !world.contains_resource::<Client>() => client::stop(world),
        Role::Server if new_server || !world.contains_resource::<Server>() => server::stop(world),
        _ => {}
    }
    if new_client {
        run_hooks::<BeforeJoining>(world);
        client::start(world);
    } else if new_server {
        server::start(world);
    }
}

/// Takes up a role with no actors and a new clock, as ids and ticks mean nothing across servers.
fn restart_simulation(world: &mut World, role: Role) {
    type Simulated = Or<(
        With<Abilities>,
        With<Seen>,
        With<AvatarOf>,
        With<Shot>,
        With<Area>,
        With<StandIn>,
        With<crate::storage::save::dormant::DormantZoneState>,
    )>;

    despawn_all::<Simulated>(world);
    let content = (**world.resource::<GameContent>()).clone();
    let runtime = if role == Role::Client {
        world.insert_resource(AlreadyPlayed::default());
        Runtime::predicting(content)
    } else {
        world.remove_resource::<AlreadyPlayed>();
        Runtime::new(content, world.resource::<Seed>().0)
    };
    world.resource_mut::<Shots>().flights.clear();
    world.insert_resource(OwnZones::default());
    world.insert_resource(DrawnActors::default());
    world.insert_resource(Rules(runtime));
    world.insert_resource(Clock::new(world.resource::<Clock>().tick_rate()));
    world.insert_resource(role);
}

fn despawn_all<F: bevy::ecs::query::QueryFilter>(world: &mut World) {
    let entities: Vec<Entity> = world.query_filtered::<Entity, F>().iter(world).collect();
    entities
        .into_iter()
        .for_each(|entity| despawn(world, entity));
}

/// Despawns an entity that may have gone already, with another or at the server's word.
fn despawn(world: &mut World, entity: Entity) {
    if let Ok(entity) = world.get_entity_mut(entity) {
        entity.despawn();
    }
}

fn disconnect_on_exit(world: &mut World) {
    world.remove_resource::<Server>();
    world.remove_resource::<Client>();
}
