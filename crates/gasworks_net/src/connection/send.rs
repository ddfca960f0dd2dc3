//! Sharing out the budget in each turn, and making datagrams.

use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;

use super::budget::WORTHWHILE_BYTES;
use super::quic::MAX_DATAGRAM;
use super::{Channel, Connection, Delivery, MAX_UNRELIABLE, Side};
use crate::{DisconnectReason, MessageTooLarge};

/// About what QUIC adds to a datagram: its header, its tag and an acknowledgement.
const QUIC_BYTES: usize = 32;

/// Reliable messages get this much in every turn, so that they never stand still.
const LEAST_STREAM_ROOM: usize = 24;

/// Once nothing has been acknowledged for two round trips and this, the link is taken to be out.
const OUTAGE_AFTER: Duration = Duration::from_millis(500);

/// An end that has nothing to say still sends this often.
const KEEP_ALIVE: Duration = Duration::from_millis(250);

impl Connection {
    pub fn send_reliably(&mut self, channel: Channel, message: &[u8]) {
        if self.outgoing.waiting() + message.len() <= self.setup.side.max_waiting() {
            return self.outgoing.push(channel, message);
        }
        self.fail(match self.setup.side {
            Side::Client => DisconnectReason::TooFast,
            Side::Server => DisconnectReason::lost("too much was waiting to be sent"),
        });
    }

    /// Sends input or a part of a snapshot in this turn, ahead of all else. It must fit a datagram.
    pub fn send_state(&mut self, message: &[u8]) {
        let stamp = self.stamp().to_be_bytes();
        let datagram = [&[Channel::STATE.0][..], &stamp, message].concat();
        self.queue_datagram(datagram.into());
    }

    pub fn check_for_host(&self, channel: usize, message: &[u8]) -> Result<(), MessageTooLarge> {
        let limit = self.setup.side.max_message(Channel::of_host(channel));
        MessageTooLarge::check(message.len(), limit)
    }

    /// Takes a message that has been [checked](Self::check_for_host).
    pub fn send_for_host(&mut self, index: usize, message: &[u8]) {
        let channel = Channel::of_host(index);
        match self.setup.host.sent_by(self.setup.side)[index] {
            Delivery::Reliable => self.send_reliably(channel, message),
            Delivery::Unreliable if message.len() <= MAX_UNRELIABLE => {
                self.unreliable.push(self.now, tagged(channel, message));
            }
            // Cut into datagrams, it would be lost with any of them.
            Delivery::Unreliable if self.outgoing.waiting() <= self.budget.available() => {
                self.send_reliably(channel, message);
            }
            Delivery::Unreliable => self.unreliable.dropped += 1,
        }
    }

    /// For tests of a peer that breaks the rules.
    pub fn send_unchecked(&mut self, channel: Channel, delivery: Delivery, message: &[u8]) {
        match delivery {
            Delivery::Unreliable if channel == Channel::STATE => self.send_state(message),
            Delivery::Unreliable => self.queue_datagram(tagged(channel, message)),
            Delivery::Reliable => {
                self.outgoing.push(channel, message);
                self.release_past_budget();
            }
        }
    }

    /// The same, for bytes that need not be a message.
    pub fn send_unframed(&mut self, channel: Channel, bytes: &[u8]) {
        self.outgoing.extend(channel, bytes);
        self.release_past_budget();
    }

    fn release_past_budget(&mut self) {
        self.ignores_budget = true;
        self.outgoing.release(&mut self.quic, usize::MAX);
    }

    /// Whether the budget allows a turn now. On a narrow link, fewer and fuller datagrams spend less
    /// of it on headers.
    pub fn can_take_turn(&mut self) -> bool {
        let needed = match (self.setup.side, self.is_starved) {
            (Side::Server, true) => WORTHWHILE_BYTES,
            _ => 1,
        };
        let can = self.budget.available() >= needed;
        if !can {
            self.budget.rate.note_limited();
        }
        can
    }

    /// The bytes that a snapshot may have in this turn. Messages that are waiting get up to half.
    pub fn room_for_state(&self) -> usize {
        let room = self.room();
        room - self.waiting_bytes().min(room / 2)
    }

    fn waiting_bytes(&self) -> usize {
        self.outgoing.waiting() + self.unreliable.bytes()
    }

    /// The budget, less the headers of the datagrams that would spend it.
    fn room(&self) -> usize {
        let available = self.budget.available();
        let headers = available.div_ceil(MAX_DATAGRAM) * (self.header_bytes() + QUIC_BYTES);
        available.saturating_sub(headers)
    }

    /// What IP and UDP add to a datagram.
    pub(super) fn header_bytes(&self) -> usize {
        crate::transport::header_bytes(self.quic.remote_address())
    }

    /// Sends what the budget allows, after `state_bytes` of state. If the caller `has_more` state
    /// than it could send, the budget tries to grow.
    pub fn take_turn(
        &mut self,
        state_bytes: usize,
        has_more: bool,
        transmit: impl FnMut(SocketAddr, Vec<u8>),
    ) {
        if self.is_established {
            self.release_messages(self.room().saturating_sub(state_bytes));
        }
        self.is_starved = has_more || self.waiting_bytes() > 0;
        if self.is_starved {
            self.budget.rate.note_limited();
        }
        if state_bytes > 0 {
            self.last_sent = self.now;
        } else if self.is_established && self.now - self.last_sent >= KEEP_ALIVE {
            self.quic.ping();
            self.last_sent = self.now;
        }
        match self.is_path_new {
            true => self.open_path(transmit),
            false => {
                self.fire_timers();
                self.transmit_all(transmit);
            }
        }
    }

    fn fire_timers(&mut self) {
        let remote = self.quic.remote_address();
        self.quic.handle_timeout(self.now);
        // A path that has failed its check gives way to the one before.
        self.is_path_new = self.quic.remote_address() != remote;
        let retry = self.handshake_retry.take();
        self.handshake_retry =
            retry.and_then(|it| it.poll(&mut self.quic, self.setup.side, self.now));
    }

    /// QUIC keeps the old path's loss timer until it has sent on the new one, and a debug build
    /// panics if that fires first.
    fn open_path(&mut self, transmit: impl FnMut(SocketAddr, Vec<u8>)) {
        let pings = self.quic.stats().frame_tx.ping;
        self.quic.ping();
        self.transmit_all(transmit);
        self.is_path_new = self.quic.stats().frame_tx.ping == pings;
    }

    fn release_messages(&mut self, room: usize) {
        self.unreliable.drop_stale(self.now);
        let for_streams = match self.unreliable.bytes() {
            // All of it would have to be sent again.
            _ if self.is_link_out() => 0,
            0 => room.max(LEAST_STREAM_ROOM),
            _ => (room / 2).max(LEAST_STREAM_ROOM),
        };
        let streamed = self.outgoing.release(&mut self.quic, for_streams);
        // A full buffer would make room by dropping its oldest datagram, which is the state. Half
        // is left for what QUIC counts for each datagram besides its bytes.
        let space = self.quic.datagrams().send_buffer_space() / 2;
        let room = room.saturating_sub(streamed).max(LEAST_STREAM_ROOM);
        for datagram in self.unreliable.release(room.min(space)) {
            self.queue_datagram(datagram);
        }
    }

    fn is_link_out(&self) -> bool {
        self.now - self.last_acknowledged > 2 * self.quic.rtt() + OUTAGE_AFTER
    }

    fn queue_datagram(&mut self, datagram: Bytes) {
        // Only a peer that is not Gasworks takes no datagrams of our size.
        if self.quic.datagrams().send(datagram, true).is_err() {
            self.fail(DisconnectReason::OtherProtocol);
        }
    }

    pub(super) fn transmit_all(&mut self, mut transmit: impl FnMut(SocketAddr, Vec<u8>)) {
        loop {
            self.workspace.clear();
            let Some(made) = self.quic.poll_transmit(self.now, 1, &mut self.workspace) else {
                return;
            };
            self.budget.spend(made.size + self.header_bytes());
            transmit(made.destination, self.workspace.clone());
            // After a datagram with room to spare, QUIC has at most a probe to send. It cannot know
            // that our peer answers only in turns, and the probe can ride on our next.
            let is_full = made.size + QUIC_BYTES > MAX_DATAGRAM;
            // What it repeats after a loss must keep to the budget too.
            let may_go_on = is_full && (self.budget.available() > 0 || self.ignores_budget);
            if self.is_established && !may_go_on && !self.has_queued_datagrams() {
                return;
            }
        }
    }

    fn has_queued_datagrams(&mut self) -> bool {
        self.quic.datagrams().send_buffer_space() < super::quic::IDLE_DATAGRAM_SPACE
    }
}

fn tagged(channel: Channel, message: &[u8]) -> Bytes {
    [&[channel.0], message].concat().into()
}
