//! Reading from clients, within limits.

use std::time::Duration;

use bevy::prelude::*;
use bevy_replicon::prelude::{
    ConnectedClient, ConnectedClientStats, DisconnectRequest, RepliconChannels, ServerMessages,
};
use bevy_replicon::shared::backend::channels::ClientChannel;
use bevy_replicon::shared::backend::connected_client::NetworkId;
use gasworks::internal::{Datagram, MAX_MESSAGE};
use gasworks::prediction::InputPacket;

use super::Server;
use super::connection::Connection;
use super::feed::Feed;
use super::login::Handshake;
use crate::net::channels::{Channels, STATE};
use crate::net::transport::{PeerEvent, PeerId};
use crate::{Clock, DisconnectReason, NetSettings};

/// How many seconds' worth of its limits a client may use at once.
const BURST_SECONDS: f64 = 2.0;

/// What is not acknowledged is sent again and again, so a larger backlog must not last.
const TOLERATED_BACKLOG: usize = 64 << 10;

/// How much of its limits a client has used. That drains away with time.
#[derive(Debug, Default)]
pub(super) struct Allowance {
    /// In seconds' worth.
    messages: f64,
    bytes: f64,
}

impl Allowance {
    fn elapse(&mut self, elapsed: Duration) {
        self.messages = (self.messages - elapsed.as_secs_f64()).max(0.0);
        self.bytes = (self.bytes - elapsed.as_secs_f64()).max(0.0);
    }

    fn spend(
        &mut self,
        messages: usize,
        bytes: usize,
        settings: &NetSettings,
    ) -> Result<(), DisconnectReason> {
        self.messages += messages as f64 / f64::from(settings.max_messages_per_second);
        self.bytes += bytes as f64 / f64::from(settings.max_bytes_per_second);
        match self.messages.max(self.bytes) > BURST_SECONDS {
            true => Err(DisconnectReason::TooFast),
            false => Ok(()),
        }
    }
}

impl Connection {
    fn elapse(&mut self, elapsed: Duration) {
        self.age += elapsed;
        self.silence += elapsed;
        self.congestion = match self.channels.backlog() > TOLERATED_BACKLOG {
            true => self.congestion + elapsed,
            false => Duration::ZERO,
        };
        self.allowance.elapse(elapsed);
        self.channels.elapse(elapsed);
    }

    fn accept(&mut self, datagram: &[u8], settings: &NetSettings) -> Result<(), DisconnectReason> {
        self.silence = Duration::ZERO;
        self.allowance.spend(1, datagram.len(), settings)?;
        let Datagram::Packets(packets) = Datagram::decode(datagram)? else {
            return Err(DisconnectReason::Left);
        };
        for packet in packets {
            if packet.is_fragment() {
                return Err(DisconnectReason::TooLarge);
            }
            self.allowance
                .spend(packet.messages().max(1), 0, settings)?;
            if self.channels.is_far_ahead(&packet) {
                return Err(DisconnectReason::TooFast);
            }
            self.channels.accept(packet);
        }
        Ok(())
    }
}

pub(super) fn poll(world: &mut World, connections: &mut QueryState<&mut Connection>) {
    let elapsed = world.resource::<Time<Real>>().delta();
    let settings = world.resource::<NetSettings>().clone();
    connections
        .iter_mut(world)
        .for_each(|mut it| it.elapse(elapsed));
    world.resource_scope(|world, mut server: Mut<Server>| {
        let server = &mut *server;
        server.transport.poll(elapsed, &mut |event| match event {
            PeerEvent::Connected {
                peer,
                address,
                credentials,
            } => {
                let handshake = Handshake::new(peer, address, credentials);
                let entity = open(world, peer, server.connections.len(), handshake);
                server.farewells.retain(|farewell| farewell.peer != peer);
                lose(world, server.connections.insert(peer, entity));
            }
            PeerEvent::Datagram(peer, datagram) => {
                let entity = server.connections.get(&peer);
                if let Some(mut connection) = entity.and_then(|&it| world.get_mut::<Connection>(it))
                    && connection.ending.is_none()
                    && let Err(reason) = connection.accept(datagram, &settings)
                {
                    connection.end(reason);
                }
            }
            PeerEvent::Disconnected(peer) => {
                server.farewells.retain(|farewell| farewell.peer != peer);
                lose(world, server.connections.remove(&peer));
            }
        });
    });
}

fn open(world: &mut World, peer: PeerId, others: usize, handshake: Handshake) -> Entity {
    let channels = Channels::for_server(world.resource::<RepliconChannels>());
    let connection = Connection::new(peer, channels, others as u64);
    let max_size = MAX_MESSAGE;
    let replicon = (ConnectedClient { max_size }, NetworkId::new(peer.0));
    world.spawn((connection, handshake, replicon)).id()
}

fn lose(world: &mut World, connection: Option<Entity>) {
    if let Some(entity) = connection
        && let Some(mut connection) = world.get_mut::<Connection>(entity)
    {
        connection.end(DisconnectReason::Lost("the client has gone".to_owned()));
    }
}

type Client = (
    Entity,
    &'static mut Connection,
    Option<&'static mut Feed>,
    &'static mut ConnectedClientStats,
);

pub(super) fn read_messages(
    mut clients: Query<Client>,
    mut replicon: ResMut<ServerMessages>,
    mut requests: MessageReader<DisconnectRequest>,
    (server, clock, settings): (Res<Server>, Res<Clock>, Res<NetSettings>),
    mut commands: Commands,
) {
    for request in requests.read() {
        commands.entity(request.client).try_despawn();
    }
    for (entity, mut connection, feed, mut stats) in &mut clients {
        let channels = &mut connection.channels;
        (stats.rtt, stats.packet_loss) = (channels.round_trip(), channels.loss());
        let read = match feed {
            Some(mut feed) => read_input(channels, &mut feed, &clock)
                .and_then(|()| forward_to_replicon(channels, entity, &mut replicon)),
            None if connection.age > settings.timeout => Err(DisconnectReason::LoginTimedOut),
            None => Ok(()),
        };
        let unanswered = connection.silence.max(connection.congestion);
        let silent = (unanswered > settings.timeout).then_some(DisconnectReason::TimedOut);
        let failure = read.and(connection.channels.check()).err();
        if let Some(reason) = server.closing.clone().or(silent).or(failure) {
            connection.end(reason);
        }
        if connection.ending.is_some() {
            commands.entity(entity).try_despawn();
        }
    }
}

fn read_input(
    channels: &mut Channels,
    feed: &mut Feed,
    clock: &Clock,
) -> Result<(), DisconnectReason> {
    while let Some(message) = channels.receive(STATE) {
        feed.receive(InputPacket::decode(&message)?, clock.tick());
    }
    Ok(())
}

fn forward_to_replicon(
    channels: &mut Channels,
    connection: Entity,
    replicon: &mut ServerMessages,
) -> Result<(), DisconnectReason> {
    let mut result = Ok(());
    channels.receive_for_replicon(|channel, message| {
        // Replicon reads these two bytes at a time, and would loop for ever on one left over.
        if channel == usize::from(ClientChannel::MutationAcks) && message.len() % 2 == 1 {
            result = Err(DisconnectReason::Malformed);
        } else {
            replicon.insert_received(connection, channel, message);
        }
    });
    result
}
