//! A client as the server knows it: an entity that lives from connection to farewell.

use bevy::prelude::*;
use gasworks_net::{ConnectionId, DisconnectReason};

use super::receive::handle_events;
use super::{Server, net_of};
use crate::net::transport::PeerId;
use crate::simulation::sweep::Root;

/// A client with the right version and content asks to be let in. Its connection has a [`Login`].
///
/// Under [`Admission::Manual`](crate::Admission::Manual), answer with [`ConnectionCommands`], now or in
/// a later frame.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoginRequested {
    /// The connection entity.
    pub connection: Entity,
}

/// What a client has [said of itself](gasworks_net::Login), on its connection entity.
#[derive(Component, Clone, Deref)]
pub struct Login(pub(super) gasworks_net::Login);

/// A client has been admitted. Spawn its actor with [`OwnedBy`], or leave it to watch.
///
/// A game mode does this by itself. Without one:
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn spawn_players(mut joins: MessageReader<ClientJoined>, mut commands: Commands) {
///     for join in joins.read() {
///         let player = commands.spawn((Actor::default(), OwnedBy(join.connection))).id();
///         commands.spawn((Body::new(Vec3::ZERO, 0.5), AvatarOf(player)));
///     }
/// }
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut game = bevy_gasworks::testing::Harness::new(0, move |app| {
/// # app.add_plugins((AbilityPlugin::new(content.clone()), NetPlugin::new("test")));
/// # app.add_systems(Update, spawn_players);
/// # });
/// # let client = game.join(Join::default(), Faults::default());
/// # game.run_for(std::time::Duration::from_secs(1));
/// # assert!(ActorRef::local(game.client(client).world()).unwrap().avatar().is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientJoined {
    /// Its connection entity, which has its [`Login`].
    pub connection: Entity,
}

/// An admitted client has gone. Its actor stays until the game despawns it.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientLeft {
    /// Its connection entity, which has been despawned.
    pub connection: Entity,
    /// The actor that it owned.
    pub actor: Option<Entity>,
    /// Why it went.
    pub reason: DisconnectReason,
}

/// On an actor: the connection that controls and predicts it, in place of any other actor.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[relationship(relationship_target = Owns)]
#[require(crate::base::input::RemotelyControlled)]
pub struct OwnedBy(pub Entity);

/// On a connection: the actor that it controls.
#[derive(Component, Debug)]
#[relationship_target(relationship = OwnedBy)]
pub struct Owns(Entity);

impl Owns {
    /// The actor.
    pub fn entity(&self) -> Entity {
        self.0
    }
}

#[derive(Component)]
#[require(Root)]
pub(crate) struct Connection {
    pub(super) id: ConnectionId,
    pub peer: PeerId,
    /// Why it has ended, once the server has closed it.
    pub(super) ended: Option<DisconnectReason>,
}

/// On a connection that has been let in.
#[derive(Component)]
pub(super) struct Admitted;

/// Decides about a connection entity.
pub trait ConnectionCommands {
    /// Lets in a client that has a [`Login`]. [`ClientJoined`] follows.
    fn admit(&mut self);

    /// Refuses or removes a client, which is shown the reason. It is gone by the next frame.
    fn kick(&mut self, reason: impl Into<String>);
}

impl ConnectionCommands for EntityWorldMut<'_> {
    fn admit(&mut self) {
        with_server(self, |net, id| net.admit(id));
    }

    fn kick(&mut self, reason: impl Into<String>) {
        with_server(self, |net, id| net.kick(id, reason));
    }
}

fn with_server(
    connection: &mut EntityWorldMut,
    call: impl FnOnce(&mut gasworks_net::Server, ConnectionId),
) {
    if let Some(id) = connection.get::<Connection>().map(|it| it.id) {
        connection.world_scope(|world| {
            if let Some(net) = net_of(world) {
                call(net, id);
            }
            handle_events(world);
        });
    }
}

impl ConnectionCommands for EntityCommands<'_> {
    fn admit(&mut self) {
        self.queue_silenced(|mut connection: EntityWorldMut| connection.admit());
    }

    fn kick(&mut self, reason: impl Into<String>) {
        let reason = reason.into();
        self.queue_silenced(|mut connection: EntityWorldMut| connection.kick(reason));
    }
}

/// However a connection entity goes, its client is told and the game hears of it once.
pub(super) fn part(
    despawn: On<Despawn, Connection>,
    connections: Query<(&Connection, Option<&Owns>, Has<Admitted>)>,
    server: Option<ResMut<Server>>,
    mut left: MessageWriter<ClientLeft>,
) {
    let Ok((connection, owns, is_admitted)) = connections.get(despawn.entity) else {
        return;
    };
    let closed = server.and_then(|mut server| {
        server.entities.remove(&connection.id)?;
        server.net.as_mut()?.close_now(connection.id)
    });
    let reason = connection
        .ended
        .clone()
        .or(closed)
        .unwrap_or_else(DisconnectReason::stopped);
    debug!("connection {} has ended: {reason}", despawn.entity);
    if is_admitted {
        left.write(ClientLeft {
            connection: despawn.entity,
            actor: owns.map(Owns::entity),
            reason,
        });
    }
}
