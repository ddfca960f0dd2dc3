//! The server's end of one client's snapshots: filling a budget, and hearing what has arrived.

use std::collections::VecDeque;

use gasworks::prediction::{MAX_OWN_STATE, Sequence, Snapshot, SnapshotWriter, Tick};

use super::packer::{Changes, Entry, Packer};
use super::packet::{MAX_PARTS, MAX_VERSIONS, Opening};
use super::tracked::SentVersion;
use super::tracker::Tracker;
use super::{Item, ItemKey, Receipts, Round, Slot, Visible};
use crate::DisconnectReason;
use crate::connection::MAX_UNRELIABLE;

/// The most bytes of own state and cues in a packet. The rest is for its headers.
const MAX_OPENING: usize = MAX_UNRELIABLE - 32;

/// A batch of cues is at most this long, so that any one fits a packet.
const MAX_BATCH: usize = 256;

/// What a batch costs besides its cues.
const BATCH_BYTES: usize = 4;

#[derive(Default)]
pub(crate) struct SnapshotSender {
    own: SnapshotWriter,
    items: Tracker,
    /// Encoded one-shot cues that wait for room, each batch with its tick.
    cues: VecDeque<CueBatch>,
    next_packet: u32,
    /// The packets in datagrams that may yet be acknowledged, oldest first.
    in_flight: VecDeque<Sent>,
    /// The same by stream, and how many have been acknowledged before them.
    on_stream: VecDeque<Sent>,
    streamed: u32,
    /// How many changed items the last round left out.
    pub waiting_items: usize,
    pub dropped_cues: u64,
}

struct CueBatch {
    tick: Tick,
    count: u64,
    bytes: Vec<u8>,
}

/// What a packet held.
struct Sent {
    packet: u32,
    round: Round,
    own: Option<Sequence>,
    items: Vec<(Slot, SentVersion)>,
}

/// The packets of a round.
#[derive(Debug, Default)]
pub(crate) struct Written {
    pub datagrams: Vec<Vec<u8>>,
    /// Those that no datagram would hold. They must be delivered in order.
    pub large: Vec<Vec<u8>>,
    /// Whether something had to wait for want of room.
    pub has_more: bool,
}

impl SnapshotSender {
    /// Takes all that the client is to see from now on, sorted by key.
    pub fn show(&mut self, visible: &[Visible]) {
        self.items.update(visible);
    }

    /// The most items that the client has been shown at once.
    pub fn most_visible(&self) -> usize {
        self.items.most_visible
    }

    pub fn shows(&self, key: ItemKey) -> bool {
        self.items.shows(key)
    }

    /// Whether the client is known to have exactly this item.
    pub fn has_delivered(&self, item: &Item) -> bool {
        self.items.has_delivered(item)
    }

    /// Keeps an encoded cue for the next round that has room.
    pub fn add_cue(&mut self, tick: Tick, cue: &[u8]) {
        let fits = |it: &&mut CueBatch| it.tick == tick && it.bytes.len() + cue.len() <= MAX_BATCH;
        if let Some(batch) = self.cues.back_mut().filter(fits) {
            batch.bytes.extend_from_slice(cue);
            batch.count += 1;
        } else if cue.len() + BATCH_BYTES <= MAX_OPENING {
            let (count, mut bytes) = (1, Vec::with_capacity(MAX_BATCH));
            bytes.extend_from_slice(cue);
            self.cues.push_back(CueBatch { tick, count, bytes });
        } else {
            self.dropped_cues += 1;
        }
    }

    /// Gives up on the cues that are too old to be worth playing.
    pub fn drop_cues_before(&mut self, tick: Tick) {
        while let Some(batch) = self.cues.pop_front_if(|it| it.tick < tick) {
            self.dropped_cues += batch.count;
        }
    }

    /// Forgets every item and cue, as the client is about to. Gives the first round that follows.
    pub fn start_over(&mut self) -> Round {
        self.items = Tracker::default();
        self.cues.clear();
        for sent in self.in_flight.iter_mut().chain(&mut self.on_stream) {
            sent.items.clear();
        }
        Round(self.next_packet)
    }

    /// Writes a round of about `room` bytes: the own state whatever it costs, then cues up to half
    /// of what is left, and then items by priority.
    pub fn write(&mut self, snapshot: Snapshot, room: usize) -> Result<Written, DisconnectReason> {
        if snapshot.own.len() > MAX_OWN_STATE {
            return Err(DisconnectReason::TooLarge);
        } else if self.items.is_ignored() {
            return Err(DisconnectReason::TimedOut);
        }
        let mut round = RoundWriter {
            tick: snapshot.tick,
            without_own: match snapshot.paused {
                true => Opening::Paused(snapshot.tick),
                false => Opening::Running(snapshot.tick),
            },
            room: room.min((MAX_PARTS - 2) * MAX_OPENING),
            written: Written::default(),
            sender: self,
        };
        let own = round.write_own(snapshot);
        let cues = round.pick_cues();
        let changes = round.pick_items();
        round.pack(own, cues, &changes);
        Ok(round.written)
    }

    pub fn acknowledge(&mut self, receipts: Receipts) {
        for _ in 0..self.in_flight.len() {
            let sent = self.in_flight.pop_front().expect("it has been counted");
            if receipts.includes(sent.packet) {
                self.note_arrival(sent);
            } else if !receipts.has_passed(sent.packet) {
                self.in_flight.push_back(sent);
            }
        }
        while self.streamed < receipts.streamed
            && let Some(sent) = self.on_stream.pop_front()
        {
            self.streamed += 1;
            self.note_arrival(sent);
        }
    }

    fn note_arrival(&mut self, sent: Sent) {
        sent.own.into_iter().for_each(|it| self.own.acknowledge(it));
        for (slot, version) in sent.items {
            self.items.get_mut(slot).acknowledge(sent.round, version);
        }
    }

    /// Numbers the next packet.
    fn begin_packet(&mut self, round: Round, own: Option<Sequence>) -> Sent {
        self.next_packet += 1;
        Sent {
            packet: self.next_packet - 1,
            round,
            own,
            items: Vec::new(),
        }
    }
}

struct RoundWriter<'a> {
    sender: &'a mut SnapshotSender,
    tick: Tick,
    without_own: Opening<'static>,
    room: usize,
    written: Written,
}

impl RoundWriter<'_> {
    fn spend(&mut self, bytes: usize) {
        self.room = self.room.saturating_sub(bytes);
    }

    /// Gives the own state, if it is to go in the round's first packet.
    fn write_own(&mut self, snapshot: Snapshot) -> Option<(Sequence, Vec<u8>)> {
        // Until that one has arrived, the next would be as large.
        if self.sender.on_stream.iter().any(|sent| sent.own.is_some()) {
            return None;
        }
        let sequence = self.sender.own.next_sequence();
        let bytes = self.sender.own.write(snapshot);
        self.spend(bytes.len());
        if bytes.len() <= MAX_OPENING {
            return Some((sequence, bytes));
        }
        let round = Round(self.sender.next_packet);
        let sent = self.sender.begin_packet(round, Some(sequence));
        let packer = Packer::new(round, 0, Opening::Own(&bytes), &[]);
        self.send_by_stream(packer, sent);
        None
    }

    /// Such a packet is a round of its own.
    fn send_by_stream(&mut self, packer: Packer, sent: Sent) {
        self.written.large.push(packer.finish(false));
        self.sender.on_stream.push_back(sent);
    }

    fn pick_cues(&mut self) -> VecDeque<CueBatch> {
        let (mut picked, mut bytes) = (VecDeque::new(), 0);
        while bytes < self.room / 2
            && let Some(batch) = self.sender.cues.pop_front()
        {
            bytes += batch.bytes.len() + BATCH_BYTES;
            picked.push_back(batch);
        }
        self.spend(bytes);
        picked
    }

    /// Gives the entries for datagrams, in the order in which those hold them.
    fn pick_items(&mut self) -> Changes {
        let (mut slots, on_stream) = self.sender.items.begin_round();
        self.sender.waiting_items = slots.len() + on_stream;
        // Usually all fit, and need no ranking.
        let mut changes = Changes::within(self.room, &slots, &self.sender.items);
        if changes.entries.len() < slots.len() {
            self.sender.items.rank(&mut slots);
            changes = Changes::within(self.room, &slots, &self.sender.items);
            changes.entries.sort_unstable_by_key(|entry| entry.slot);
            self.written.has_more = changes.entries.len() < slots.len();
        }
        for entry in changes.entries.iter().filter(|it| it.is_too_large) {
            self.stream_item(entry, &changes);
        }
        changes.entries.retain(|entry| !entry.is_too_large);
        changes.entries.sort_by_key(|entry| entry.basis);
        changes
    }

    fn stream_item(&mut self, entry: &Entry, changes: &Changes) {
        let round = Round(self.sender.next_packet);
        let mut sent = self.sender.begin_packet(round, None);
        let mut packer = Packer::new(round, 0, self.without_own, &[]);
        packer.add(entry, changes, &self.sender.items, usize::MAX);
        let version = self.sender.items.get_mut(entry.slot).note_sent(true);
        sent.items.push((entry.slot, version));
        self.send_by_stream(packer, sent);
    }

    fn pack(
        &mut self,
        mut own: Option<(Sequence, Vec<u8>)>,
        mut cues: VecDeque<CueBatch>,
        changes: &Changes,
    ) {
        let round = Round(self.sender.next_packet);
        let mut entries = changes.entries.iter().peekable();
        for index in 0..MAX_PARTS {
            let (sequence, own) = own.take().unzip();
            let mut sent = self.sender.begin_packet(round, sequence);
            // Each entry takes at least a byte.
            sent.items.reserve(entries.len().min(MAX_UNRELIABLE));
            let mut packer = self.open_packet(round, index, own.as_deref(), &mut cues);
            while let Some(entry) =
                entries.next_if(|it| packer.add(it, changes, &self.sender.items, MAX_UNRELIABLE))
            {
                let version = self.sender.items.get_mut(entry.slot).note_sent(false);
                sent.items.push((entry.slot, version));
                self.sender.waiting_items -= 1;
            }
            let is_last = entries.peek().is_none() && cues.is_empty();
            let packet = packer.finish(is_last && self.sender.waiting_items == 0);
            self.written.datagrams.push(packet);
            self.sender.in_flight.push_back(sent);
            if is_last {
                break;
            }
        }
        cues.append(&mut self.sender.cues);
        self.sender.cues = cues;
        self.written.has_more |= !self.sender.cues.is_empty();
        // A client that acknowledges nothing must not make these pile up.
        let excess = self
            .sender
            .in_flight
            .len()
            .saturating_sub(MAX_VERSIONS * MAX_PARTS);
        self.sender.in_flight.drain(..excess);
    }

    fn open_packet(
        &self,
        round: Round,
        index: usize,
        own: Option<&[u8]>,
        cues: &mut VecDeque<CueBatch>,
    ) -> Packer {
        let mut length = own.map_or(0, <[u8]>::len);
        let fitting = cues.iter().take_while(|batch| {
            length += batch.bytes.len() + BATCH_BYTES;
            length <= MAX_OPENING
        });
        let batches: Vec<_> = fitting
            .map(|batch| (self.tick.since(batch.tick), &batch.bytes[..]))
            .collect();
        let opening = own.map_or(self.without_own, Opening::Own);
        let (packer, count) = (Packer::new(round, index, opening, &batches), batches.len());
        cues.drain(..count);
        packer
    }
}
