//! Typed calls between a client and the server. They are reliable, and ordered within a type.

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use gasworks::ActorId;
use gasworks::prediction::wire;
use gasworks_net::MessageTooLarge;
use gasworks_net::protocol::{MAX_CLIENT_MESSAGE, MAX_SERVER_MESSAGE};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::input::LocalPlayer;
use crate::base::lookup::Actors;
use crate::base::role::Role;
use crate::base::unsent::TooLargeToSend;
use crate::net::OwnedBy;

/// Write this on a client, a listen server or a standalone game to call the server.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Component, Serialize, Deserialize)]
/// struct Vote(u8);
///
/// fn vote(player: Single<Entity, Added<LocalPlayer>>, mut calls: MessageWriter<ToServer<Vote>>) {
///     calls.write(ToServer::new(*player, Vote(2)));
/// }
///
/// fn record_votes(mut calls: MessageReader<FromOwner<Vote>>, mut commands: Commands) {
///     // A modified client can send any number.
///     for vote in calls.read().filter(|vote| vote.call.0 < 3) {
///         commands.entity(vote.actor).insert(Vote(vote.call.0));
///     }
/// }
///
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut game = bevy_gasworks::testing::Harness::new(0, move |app| {
/// # app.add_plugins((AbilityPlugin::new(content.clone()), NetPlugin::new("test")));
/// app.add_server_rpc::<Vote>().add_systems(Update, (vote, record_votes));
/// # });
/// # let client = game.join(Join::default(), Faults::default());
/// # game.run_for(std::time::Duration::from_secs(1));
/// # let owner = OwnedBy(game.connection(client).unwrap());
/// # let player = game.server().world_mut().spawn((Actor::default(), owner)).id();
/// # game.run_for(std::time::Duration::from_secs(1));
/// # assert_eq!(game.server().world().get::<Vote>(player).unwrap().0, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ToServer<T> {
    /// The caller's own actor, or its pawn.
    pub actor: Entity,
    /// The call, which may take up to 1,190 bytes. From a client, a longer one gives a [`TooLargeToSend`].
    pub call: T,
}

impl<T> ToServer<T> {
    /// A call about the caller's own actor.
    pub fn new(actor: Entity, call: T) -> Self {
        Self { actor, call }
    }
}

/// Read this on the server: a call from the player who owns `actor`.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct FromOwner<T> {
    /// The caller's actor.
    pub actor: Entity,
    /// The caller's connection, or `None` for the player at the server.
    pub connection: Option<Entity>,
    /// The call. Its values are the client's word, so check them.
    pub call: T,
}

/// Write this on the server to call the player who owns an actor.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Serialize, Deserialize)]
/// struct Hint(String);
///
/// fn greet(players: Query<Entity, Added<OwnedBy>>, mut calls: MessageWriter<ToOwner<Hint>>) {
///     for player in &players {
///         calls.write(ToOwner::new(player, Hint("Find the key".to_owned())));
///     }
/// }
///
/// fn show_hints(mut calls: MessageReader<FromServer<Hint>>, mut commands: Commands) {
///     for hint in calls.read() {
///         commands.spawn(HintText(hint.call.0.clone()));
///     }
/// }
/// # #[derive(Component)]
/// # struct HintText(String);
///
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut game = bevy_gasworks::testing::Harness::new(0, move |app| {
/// # app.add_plugins((AbilityPlugin::new(content.clone()), NetPlugin::new("test")));
/// app.add_client_rpc::<Hint>().add_systems(Update, (greet, show_hints));
/// # });
/// # let client = game.join(Join::default(), Faults::default());
/// # game.run_for(std::time::Duration::from_secs(1));
/// # let owner = OwnedBy(game.connection(client).unwrap());
/// # let player = game.server().world_mut().spawn((Actor::default(), owner)).id();
/// # game.run_for(std::time::Duration::from_secs(1));
/// # let world = game.client(client).world_mut();
/// # assert_eq!(world.query::<&HintText>().single(world)?.0, "Find the key");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ToOwner<T> {
    /// The actor, or its pawn.
    pub actor: Entity,
    /// The call.
    pub call: T,
}

impl<T> ToOwner<T> {
    /// A call to whoever owns `actor`.
    pub fn new(actor: Entity, call: T) -> Self {
        Self { actor, call }
    }
}

/// Write this on the server to call every machine, the server included.
///
/// Each machine reads the call as a [`FromServer`], as in the example of [`ToOwner`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Serialize, Deserialize)]
/// struct Announcement(String);
///
/// fn announce(mut joins: MessageReader<ClientJoined>, mut calls: MessageWriter<ToAll<Announcement>>) {
///     for _ in joins.read() {
///         calls.write(ToAll::new(Announcement("A challenger appears".to_owned())));
///     }
/// }
///
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut game = bevy_gasworks::testing::Harness::new(0, move |app| {
/// # app.add_plugins((AbilityPlugin::new(content.clone()), NetPlugin::new("test")));
/// app.add_client_rpc::<Announcement>().add_systems(Update, announce);
/// # app.add_systems(Update, |mut calls: MessageReader<FromServer<Announcement>>, mut commands: Commands| {
/// #     calls.read().for_each(|_| _ = commands.spawn(Heard));
/// # });
/// # });
/// # let client = game.join(Join::default(), Faults::default());
/// # game.run_for(std::time::Duration::from_secs(1));
/// # #[derive(Component)]
/// # struct Heard;
/// # let world = game.client(client).world_mut();
/// # assert_eq!(world.query::<&Heard>().iter(world).count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ToAll<T> {
    /// The call.
    pub call: T,
}

impl<T> ToAll<T> {
    /// A call to every machine.
    pub fn new(call: T) -> Self {
        Self { call }
    }
}

/// Read this on any machine: a call from the server.
#[derive(Message, Clone, Debug, Deref, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FromServer<T> {
    /// The call.
    pub call: T,
}

#[derive(Message, Serialize, Deserialize)]
struct Request<T> {
    actor: ActorId,
    call: T,
}

/// Registers RPCs, after [`NetPlugin`](crate::NetPlugin).
pub trait RpcAppExt {
    /// A call to the server: write [`ToServer`] and read [`FromOwner`]. A call about an actor that
    /// the caller does not own is dropped.
    fn add_server_rpc<T>(&mut self) -> &mut Self
    where
        T: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// A call from the server: write [`ToOwner`] or [`ToAll`], and read [`FromServer`].
    fn add_client_rpc<T>(&mut self) -> &mut Self
    where
        T: Serialize + DeserializeOwned + Send + Sync + 'static;
}

impl RpcAppExt for App {
    fn add_server_rpc<T>(&mut self) -> &mut Self
    where
        T: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        self.add_client_message::<Request<T>>(Channel::Ordered)
            .add_message::<ToServer<T>>()
            .add_message::<FromOwner<T>>()
            .add_systems(PreUpdate, check_owner::<T>.after(ServerSystems::Receive))
            .add_systems(PostUpdate, call_server::<T>.before(ClientSystems::Send))
    }

    fn add_client_rpc<T>(&mut self) -> &mut Self
    where
        T: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        self.add_server_message::<FromServer<T>>(Channel::Ordered)
            .add_message::<ToOwner<T>>()
            .add_message::<ToAll<T>>()
            .add_systems(PostUpdate, call_clients::<T>.before(ServerSystems::Send))
    }
}

fn call_server<T: Serialize + Send + Sync + 'static>(
    mut calls: ResMut<Messages<ToServer<T>>>,
    mut requests: MessageWriter<Request<T>>,
    mut unsent: MessageWriter<TooLargeToSend>,
    (actors, role): (Actors, Res<Role>),
) {
    for ToServer { actor, call } in calls.drain() {
        let Some(actor) = actors.get(actor).map(|it| it.id()) else {
            continue;
        };
        let request = Request { actor, call };
        if *role != Role::Client || fits::<T>(&request, MAX_CLIENT_MESSAGE, &mut unsent) {
            requests.write(request);
        }
    }
}

/// Reports a call that is too large. The connection would refuse it too, but cannot name its type.
fn fits<T>(
    message: &impl Serialize,
    limit: usize,
    unsent: &mut MessageWriter<TooLargeToSend>,
) -> bool {
    let checked = MessageTooLarge::check(wire::encode(message).len(), limit);
    let report = |refusal| unsent.write(TooLargeToSend::log(std::any::type_name::<T>(), refusal));
    checked.map_err(report).is_ok()
}

type Owners<'w, 's> = Query<'w, 's, (Option<&'static OwnedBy>, Has<LocalPlayer>)>;

fn owner(owners: &Owners, actor: Entity) -> Option<ClientId> {
    match owners.get(actor).ok()? {
        (Some(&OwnedBy(connection)), _) => Some(ClientId::Client(connection)),
        (None, local) => local.then_some(ClientId::Server),
    }
}

fn check_owner<T: Send + Sync + 'static>(
    mut requests: ResMut<Messages<FromClient<Request<T>>>>,
    mut calls: MessageWriter<FromOwner<T>>,
    actors: Actors,
    owners: Owners,
) {
    for FromClient { client_id, message } in requests.drain() {
        let actor = actors.entity(message.actor);
        match actor.filter(|&actor| owner(&owners, actor) == Some(client_id)) {
            Some(actor) => drop(calls.write(FromOwner {
                actor,
                connection: client_id.entity(),
                call: message.call,
            })),
            None => debug!("dropping a call from {client_id} about {}", message.actor),
        }
    }
}

fn call_clients<T: Serialize + Send + Sync + 'static>(
    mut to_owners: ResMut<Messages<ToOwner<T>>>,
    mut to_all: ResMut<Messages<ToAll<T>>>,
    mut messages: MessageWriter<ToClients<FromServer<T>>>,
    mut unsent: MessageWriter<TooLargeToSend>,
    (actors, owners, role): (Actors, Owners, Res<Role>),
) {
    let to_owners = to_owners.drain().filter_map(|ToOwner { actor, call }| {
        let owner = owner(&owners, actors.get(actor)?.entity())?;
        Some((SendTargets::Single(owner), call))
    });
    let to_all = to_all
        .drain()
        .map(|ToAll { call }| (SendTargets::All, call));
    for (targets, call) in to_owners.chain(to_all).filter(|_| *role != Role::Client) {
        let message = FromServer { call };
        if *role != Role::Server || fits::<T>(&message, MAX_SERVER_MESSAGE, &mut unsent) {
            messages.write(ToClients { targets, message });
        }
    }
}
