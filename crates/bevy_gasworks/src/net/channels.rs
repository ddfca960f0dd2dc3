//! One connection's channels, over renet: ours first, then replicon's.

use std::time::Duration;

use bevy_replicon::prelude::{Channel, RepliconChannels};
use gasworks::internal::{Datagram, Packet};
use renet::{Bytes, ChannelConfig, ConnectionConfig, RenetClient, SendType};

use super::DisconnectReason;

/// Reliable: login steps and the challenge. It stays channel 0 in every release.
pub(super) const LOGIN: u8 = 0;
/// Unreliable: input packets one way and snapshots the other.
pub(super) const STATE: u8 = 1;
/// Reliable: cues and hits that concern the client's own actor.
pub(super) const HAPPENINGS: u8 = 2;
const OURS: [Channel; 3] = [Channel::Ordered, Channel::Unreliable, Channel::Ordered];

const RESEND_AFTER: Duration = Duration::from_millis(300);
const CLIENT_CHANNEL_BYTES: usize = 256 << 10;
const SERVER_CHANNEL_BYTES: usize = 8 << 20;
const BYTES_PER_FLUSH: u64 = 256 << 10;

/// The most reliable messages that may wait on a channel. Renet limits only their bytes, and so
/// would keep empty ones without end.
const MAX_WAITING: u64 = 8192;

pub(super) struct Channels {
    renet: RenetClient,
    /// How many messages have been read, by incoming channel.
    taken: Vec<u64>,
    /// How many bytes each outgoing channel can hold.
    capacities: Vec<usize>,
}

impl Channels {
    pub fn for_client(replicon: &RepliconChannels) -> Self {
        let (up, down) = configs(replicon);
        Self::new(up, down)
    }

    pub fn for_server(replicon: &RepliconChannels) -> Self {
        let (up, down) = configs(replicon);
        Self::new(down, up)
    }

    fn new(outgoing: Vec<ChannelConfig>, incoming: Vec<ChannelConfig>) -> Self {
        let taken = vec![0; incoming.len()];
        let capacities = (outgoing.iter().map(|it| it.max_memory_usage_bytes)).collect();
        // Renet's two ends are the same type, with the channels swapped.
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: BYTES_PER_FLUSH,
            client_channels_config: outgoing,
            server_channels_config: incoming,
        });
        renet.set_connected();
        Self {
            renet,
            taken,
            capacities,
        }
    }

    pub fn elapse(&mut self, elapsed: Duration) {
        self.renet.update(elapsed);
    }

    /// Takes in a packet. [`Packet`] has ruled out the headers on which renet would panic.
    pub fn accept(&mut self, packet: Packet) {
        self.renet.process_packet(packet.bytes());
    }

    /// Whether a packet's messages lie too far beyond those that have been read.
    pub fn is_far_ahead(&self, packet: &Packet) -> bool {
        packet.last_reliable().is_some_and(|(channel, id)| {
            (self.taken.get(usize::from(channel))).is_some_and(|taken| id >= taken + MAX_WAITING)
        })
    }

    /// The bytes that are yet to be sent or acknowledged.
    pub fn backlog(&self) -> usize {
        let used =
            |(capacity, id): (&usize, u8)| capacity - self.renet.channel_available_memory(id);
        self.capacities.iter().zip(0..=u8::MAX).map(used).sum()
    }

    pub fn send(&mut self, channel: u8, message: impl Into<Bytes>) {
        self.renet.send_message(channel, message);
    }

    pub fn receive(&mut self, channel: u8) -> Option<Bytes> {
        let message = self.renet.receive_message(channel)?;
        self.taken[usize::from(channel)] += 1;
        Some(message)
    }

    pub fn send_for_replicon(&mut self, channel: usize, message: Bytes) {
        self.send((OURS.len() + channel) as u8, message);
    }

    pub fn receive_for_replicon(&mut self, mut take: impl FnMut(usize, Bytes)) {
        for channel in OURS.len()..self.taken.len() {
            while let Some(message) = self.receive(channel as u8) {
                take(channel - OURS.len(), message);
            }
        }
    }

    /// The datagrams for all that is due.
    pub fn flush(&mut self) -> Vec<Vec<u8>> {
        Datagram::pack(&self.renet.get_packets_to_send())
    }

    pub fn check(&self) -> Result<(), DisconnectReason> {
        use renet::DisconnectReason::{ReceiveChannelError, SendChannelError};

        match self.renet.disconnect_reason() {
            None => Ok(()),
            Some(ReceiveChannelError { .. }) => Err(DisconnectReason::TooLarge),
            Some(SendChannelError { .. }) => Err(DisconnectReason::Lost(
                "too much was waiting to be sent".to_owned(),
            )),
            Some(_) => Err(DisconnectReason::Malformed),
        }
    }

    /// In seconds.
    pub fn round_trip(&self) -> f64 {
        self.renet.rtt()
    }

    pub fn loss(&self) -> f64 {
        self.renet.packet_loss()
    }
}

/// The channels up to the server, and down from it.
fn configs(replicon: &RepliconChannels) -> (Vec<ChannelConfig>, Vec<ChannelConfig>) {
    // Renet remembers each unordered message that follows a gap, and a client could leave one open.
    let ordered = |channel: &Channel| match channel {
        Channel::Unordered => Channel::Ordered,
        other => *other,
    };
    let up: Vec<_> = replicon.client_channels().iter().map(ordered).collect();
    (
        config(&up, CLIENT_CHANNEL_BYTES),
        config(replicon.server_channels(), SERVER_CHANNEL_BYTES),
    )
}

fn config(replicon: &[Channel], max_memory_usage_bytes: usize) -> Vec<ChannelConfig> {
    let resend_time = RESEND_AFTER;
    let channels = OURS.iter().chain(replicon).enumerate();
    let config = |(id, channel): (usize, &Channel)| ChannelConfig {
        channel_id: u8::try_from(id).expect("at most 250 message types may go each way"),
        max_memory_usage_bytes,
        send_type: match channel {
            Channel::Unreliable => SendType::Unreliable,
            Channel::Unordered => SendType::ReliableUnordered { resend_time },
            Channel::Ordered => SendType::ReliableOrdered { resend_time },
        },
    };
    channels.map(config).collect()
}
