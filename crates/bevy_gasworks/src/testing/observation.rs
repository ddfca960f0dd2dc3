//! What a client has, and what it should have, read from the live components of each world.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_replicon::prelude::Replicated;
use bevy_replicon::shared::server_entity_map::ServerEntityMap;
use gasworks::prediction::{ActorView, Pose, Tick, named_fields, to_fields};
use gasworks_net::server::Interest;
use serde::Serialize;
use serde_json::Value;

use super::Difference;
use crate::base::actor::{Abilities, ActorIndex, Seen};
use crate::base::body::{Body, ToVec3, ToVector};
use crate::base::clock::Clock;
use crate::base::content::GameContent;
use crate::base::input::LocalPlayer;
use crate::base::lookup::avatar_of;
use crate::net::transport::PeerId;
use crate::net::{
    AlwaysRelevant, Client, NetSettings, Owns, Server, audience, capture_own_state,
    describe_own_state, interest_of, is_hidden, withheld_from,
};
use crate::simulation::own_zones::OwnZones;
use crate::simulation::platform::Platforms;
use crate::simulation::shot::{Flight, Shot};
use crate::simulation::zone::{Area, ZoneState};

/// One client's state, either as it is or as the server says it should be.
///
/// The two are equal once the server has been paused and the link has drained.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Observation {
    connected: Option<bool>,
    tick: Tick,
    own: Value,
    others: BTreeMap<String, Other>,
    shots: Vec<Value>,
    areas: Vec<Value>,
    replicated: BTreeMap<String, BTreeMap<String, Value>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Other {
    view: Value,
    place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
struct Place {
    position: Vec3,
    radius: f32,
}

impl Observation {
    /// What the server's world says that `client` should have.
    pub fn expected(server: &mut World, client: PeerId) -> Self {
        let connection = server
            .get_resource::<Server>()
            .and_then(|it| it.connection(client));
        let Some(interest) = connection.and_then(|it| interest_of(server, it)) else {
            return Self::unknown();
        };
        let own = connection
            .and_then(|it| server.get::<Owns>(it))
            .map(Owns::entity);
        let mut actors = server.query::<(Entity, &Abilities)>();
        let mut things = server.query_filtered::<Entity, Or<(With<Shot>, With<Area>)>>();
        let server = &*server;
        let mut expected = Self::of_own(server, own);
        for (entity, system) in actors.iter(server) {
            let is_hidden = connection.is_some_and(|it| is_hidden(server, it, system));
            if Some(entity) != own && !is_hidden && is_relevant(server, entity, &interest) {
                let content = server.resource::<GameContent>();
                let view = ActorView::new(content, system, audience(server.get(entity)));
                expected.add_actor(server, entity, view);
            }
        }
        for entity in things.iter(server) {
            let shooter = server.get::<Shot>(entity).map(|shot| shot.source);
            let source = shooter.or_else(|| server.get::<ZoneState>(entity)?.0.source());
            let is_hidden = followed_by(server, entity)
                .zip(connection)
                .is_some_and(|(actor, connection)| is_hidden(server, connection, actor));
            if !source.is_some_and(|source| interest.predicts(source))
                && !is_hidden
                && is_relevant(server, entity, &interest)
            {
                expected.add_thing(server, entity);
            }
        }
        let mut expected = expected.finish(server);
        for entity in connection
            .into_iter()
            .flat_map(|it| withheld_from(server, it))
        {
            for components in expected.replicated.values_mut() {
                components.remove(&entity.to_string());
            }
        }
        expected
    }

    /// What a client's world has.
    pub fn live(client: &mut World) -> Self {
        let mut players = client.query_filtered::<Entity, With<LocalPlayer>>();
        let mut actors = client.query::<(Entity, &Seen)>();
        let mut things =
            client.query_filtered::<Entity, (Or<(With<Shot>, With<Area>)>, Without<Flight>)>();
        let client = &*client;
        let mut live = Self::of_own(client, players.iter(client).next());
        live.connected = Some(
            client
                .get_resource::<Client>()
                .is_some_and(Client::is_joined),
        );
        for (entity, view) in actors.iter(client) {
            live.add_actor(client, entity, (**view).clone());
        }
        let own_zones = client.resource::<OwnZones>();
        things
            .iter(client)
            .filter(|&entity| !own_zones.shows(entity))
            .for_each(|entity| live.add_thing(client, entity));
        live.finish(client)
    }

    /// The first field in which `live` differs from this.
    pub fn difference(&self, live: &Observation) -> Option<Difference> {
        Difference::between(self, live)
    }

    /// The expectation for a client that the server does not know, which no client meets.
    pub(super) fn unknown() -> Self {
        Self::default()
    }

    fn of_own(world: &World, actor: Option<Entity>) -> Self {
        Self {
            connected: Some(true),
            tick: world.resource::<Clock>().tick(),
            own: describe_own_state(world, &capture_own_state(world, actor)),
            ..default()
        }
    }

    fn add_actor(&mut self, world: &World, entity: Entity, view: ActorView) {
        let place = place(world, entity);
        let id = view.id().to_string();
        let view = named_fields(world.resource::<GameContent>(), &view);
        self.others.insert(id, Other { view, place });
    }

    fn add_thing(&mut self, world: &World, entity: Entity) {
        let (place, content) = (place(world, entity), world.resource::<GameContent>());
        let shot = |it: &Shot| to_fields(&(content.name(it.kind), it.source, place));
        let area = |it: &Area| to_fields(&(content.name(it.kind), it.active, place));
        self.shots.extend(world.get(entity).map(shot));
        self.areas.extend(world.get(entity).map(area));
    }

    fn finish(mut self, world: &World) -> Self {
        self.shots.sort_by_cached_key(Value::to_string);
        self.areas.sort_by_cached_key(Value::to_string);
        let observed = world
            .get_resource::<Observed>()
            .into_iter()
            .flat_map(|it| &it.0);
        self.replicated = observed
            .map(|(name, read)| (name.clone(), read(world)))
            .collect();
        self
    }
}

fn body(world: &World, entity: Entity) -> Option<&Body> {
    world.get(avatar_of(world, entity)?)
}

/// The actor that an aura follows.
fn followed_by(server: &World, zone: Entity) -> Option<&Abilities> {
    let ZoneState(zone) = server.get(zone)?;
    let actor = zone.follows(server.resource::<GameContent>())?;
    server.get(server.resource::<ActorIndex>().get(actor)?)
}

fn is_relevant(server: &World, entity: Entity, interest: &Interest) -> bool {
    server.get::<AlwaysRelevant>(entity).is_some()
        || body(server, entity).is_none_or(|body| interest.reaches(body.position.to_vector()))
}

/// The server rounds a position as it would to send it. A client's must be that already.
fn place(world: &World, entity: Entity) -> Option<Place> {
    let (body, precision) = (
        body(world, entity)?,
        world.resource::<NetSettings>().position_precision,
    );
    let unmoved = gasworks::Body::from(*body).unmoved_position();
    let sent = Pose::new(unmoved, body.facing.to_vector(), precision).position(precision);
    let platforms = world.resource::<Platforms>().offsets();
    Some(Place {
        position: match world.contains_resource::<Server>() {
            true => body
                .ride
                .map_or(sent, |ride| sent + platforms.of(ride.platform))
                .to_vec3(),
            false => body.position,
        },
        radius: body.radius,
    })
}

type Read = fn(&World) -> BTreeMap<String, Value>;

#[derive(Resource, Default)]
struct Observed(Vec<(String, Read)>);

/// Adds a game's own components to each [`Observation`].
pub trait ObserveAppExt {
    /// Adds a component that replicon sends to every client, and that holds no entities.
    fn observe_replicated<C: Component + Serialize>(&mut self) -> &mut Self;
}

impl ObserveAppExt for App {
    fn observe_replicated<C: Component + Serialize>(&mut self) -> &mut Self {
        self.world_mut().register_component::<C>();
        let mut observed = self.world_mut().get_resource_or_init::<Observed>();
        observed
            .0
            .push((ShortName::of::<C>().to_string(), read::<C>));
        self
    }
}

/// Each replicated `C`, by the server's name for its entity.
fn read<C: Component + Serialize>(world: &World) -> BTreeMap<String, Value> {
    let Some(mut components) = world.try_query::<(Entity, &C)>() else {
        return BTreeMap::new();
    };
    let to_server = world.resource::<ServerEntityMap>().to_server();
    let named = components.iter(world).filter_map(|(entity, component)| {
        let on_server = world.get::<Replicated>(entity).map(|_| entity);
        let on_server = to_server.get(&entity).copied().or(on_server)?;
        Some((on_server.to_string(), to_fields(component)))
    });
    named.collect()
}
