//! Giving the server what it is to tell its clients.

use bevy::prelude::*;
use bevy_replicon::prelude::ServerMessages;
use bevy_replicon::server::server_tick::ServerTick;
use bevy_replicon::shared::backend::channels::ServerChannel;
use gasworks::Vector;
use gasworks_net::server::{ClientView, Interest, Owner};

use super::connection::Connection;
use super::input::Clients;
use super::subjects::Subjects;
use super::{OwnedBy, Owns, Server, net_of};
use crate::base::actor::ActorIndex;
use crate::base::body::{Body, ToVector};
use crate::base::clock::Clock;
use crate::base::event::ActorEvent;
use crate::base::lookup::avatar_of;
use crate::base::unsent::TooLargeToSend;
use crate::net::{NetSettings, capture_own_state};
use crate::simulation::space::Bodies;

/// On a connection: the point that its client sees from, in place of its pawn.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint(pub Vec3);

fn viewpoint_of(world: &World, connection: Entity) -> Option<Vector> {
    if let Some(Viewpoint(chosen)) = world.get(connection) {
        return Some(chosen.to_vector());
    }
    let pawn = avatar_of(world, world.get::<Owns>(connection)?.entity())?;
    Some(world.get::<Body>(pawn)?.position.to_vector())
}

/// What an admitted client would be shown now.
pub(crate) fn interest_of(world: &World, connection: Entity) -> Option<Interest> {
    let net = world.get_resource::<Server>()?.net.as_ref()?;
    net.interest(
        world.get::<Connection>(connection)?.id,
        viewpoint_of(world, connection),
    )
}

/// Replicon looks for changes once for each round of snapshots, on a tick that has none, and also
/// during a pause.
pub(super) fn pace_replicon(
    mut tick: ResMut<ServerTick>,
    (clock, settings): (Res<Clock>, Res<NetSettings>),
    mut last_round: Local<u64>,
) {
    let interval = u64::from(settings.rates(clock.tick_rate()).snapshot_interval);
    let round = clock.real_ticks.div_ceil(interval);
    if *last_round != round {
        *last_round = round;
        tick.increment();
    }
}

pub(super) fn route_events(
    mut server: ResMut<Server>,
    mut events: MessageReader<ActorEvent>,
    index: Res<ActorIndex>,
    (owners, connections): (Query<&OwnedBy>, Query<&Connection>),
) {
    let Some(net) = &mut server.net else { return };
    net.route(events.read().map(|it| (it.actor, &it.kind)), |actor| {
        let Some(entity) = index.get(actor) else {
            return Owner::Despawned;
        };
        let connection = owners
            .get(entity)
            .and_then(|owner| connections.get(owner.0));
        connection.map_or(Owner::Server, |connection| Owner::Client(connection.id))
    });
}

pub(super) fn write_snapshots(world: &mut World) -> Result {
    let clock = world.resource::<Clock>();
    let (tick, is_paused, real_ticks) = (clock.tick(), clock.is_paused(), clock.real_ticks);
    let due = net_of(world).map_or(Vec::new(), |net| net.due_clients(real_ticks));
    if !due.is_empty() {
        world.run_system_cached(fill_catalogue)?;
    }
    for id in due {
        let Some(&connection) = world.resource::<Server>().entities.get(&id) else {
            continue;
        };
        let actor = world.get::<Owns>(connection).map(Owns::entity);
        let view = ClientView {
            tick,
            is_paused,
            own_state: capture_own_state(world, actor),
            viewpoint: viewpoint_of(world, connection),
        };
        if let Some(net) = net_of(world) {
            net.write_snapshot(id, view);
        }
    }
    Ok(())
}

fn fill_catalogue(
    mut server: ResMut<Server>,
    (clock, bodies): (Res<Clock>, Res<Bodies>),
    clients: Clients,
    subjects: Subjects,
) {
    if let Some(net) = &mut server.net {
        clients.follow_ownership(net);
        net.catalogue_mut()
            .fill(clock.tick(), &bodies, subjects.iter());
    }
}

pub(super) fn flush(
    mut server: ResMut<Server>,
    mut replicon: ResMut<ServerMessages>,
    connections: Query<&Connection>,
    clock: Res<Clock>,
    mut unsent: MessageWriter<TooLargeToSend>,
) {
    let server = &mut *server;
    let Some(net) = &mut server.net else { return };
    for (entity, channel, message) in replicon.drain_sent() {
        if let Ok(connection) = connections.get(entity)
            && let Err(refusal) = net.send_message(connection.id, channel, message)
        {
            unsent.write(TooLargeToSend::log("a message to a client", refusal));
            // Replicon counts it as sent, so the client's world would stay wrong.
            if channel == usize::from(ServerChannel::Updates) {
                net.kick(connection.id, "the game's entities were too large to send");
            }
        }
    }
    net.flush(clock.real_ticks);
    net.send_over(&mut *server.transport);
}
