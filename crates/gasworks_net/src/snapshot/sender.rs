//! The server's end of one client's snapshots: filling a budget, and hearing what has arrived.

use std::collections::VecDeque;

use gasworks::prediction::wire::BitWriter;
use gasworks::prediction::{Claim, MAX_OWN_STATE, Sequence, Snapshot, SnapshotWriter, Tick};

use super::entry::Setting;
use super::packer::{Entry, Packer, Picked};
use super::packet::{Header, MAX_PARTS, MAX_TRENDS, Opening};
use super::repetition::Feedback;
use super::templates::{TemplateId, Templates};
use super::tracked::{News, SentPose};
use super::tracker::Tracker;
use super::{CueQueue, Item, ItemKey, Part, Receipts, Round, Showing, Slot};
use crate::DisconnectReason;
use crate::connection::MAX_UNRELIABLE;

/// The most bytes of own state in a datagram. The rest is for its headers.
const MAX_OPENING: usize = MAX_UNRELIABLE - 32;

/// A client that acknowledges nothing must not make more packets than this pile up.
const MAX_IN_FLIGHT: usize = MAX_TRENDS as usize * MAX_PARTS;

#[derive(Default)]
pub(crate) struct SnapshotSender {
    own: SnapshotWriter,
    items: Tracker,
    templates: Templates,
    pub cues: CueQueue,
    link: Feedback,
    next_packet: u32,
    /// The newest round that has been acknowledged from a datagram.
    usual_basis: Round,
    /// The packets in datagrams that may yet be acknowledged, oldest first.
    in_flight: VecDeque<Sent>,
    /// The same by stream, and how many have been acknowledged before them.
    on_stream: VecDeque<Sent>,
    streamed: u32,
    /// How many changed items the last round left out.
    pub waiting_items: usize,
}

/// What a packet held.
struct Sent {
    packet: u32,
    round: Round,
    own: Option<Sequence>,
    poses: Vec<(Slot, SentPose)>,
    flights: Vec<Slot>,
    news: Vec<(Slot, News)>,
    templates: Vec<TemplateId>,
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
    /// Takes all that the client is to see from now on, and the cues on it.
    pub fn show(&mut self) -> (Showing<'_>, &mut CueQueue) {
        (self.items.show(), &mut self.cues)
    }

    pub fn shows(&self, key: ItemKey) -> bool {
        self.items.shows(key)
    }

    /// Whether the client is known to have this item's state.
    pub fn has_delivered(&self, item: &Item) -> bool {
        self.items.has_delivered(item)
    }

    pub fn note_claim(&mut self, claim: Claim) {
        self.own.note_claim(claim);
    }

    /// Forgets every item and cue, as the client is about to. Gives the first round that follows.
    pub fn start_over(&mut self) -> Round {
        self.items = Tracker::default();
        self.cues.clear();
        for sent in self.in_flight.iter_mut().chain(&mut self.on_stream) {
            (sent.poses, sent.flights, sent.news) = Default::default();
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
            is_paused: snapshot.paused,
            room: room.min((MAX_PARTS - 2) * MAX_OPENING),
            written: Written::default(),
            sender: self,
        };
        let own = round.write_own(snapshot);
        let (batches, cue_bytes) = round.sender.cues.fitting(round.room / 2);
        round.spend(cue_bytes);
        let mut picked = round.pick_items();
        let large = std::mem::take(&mut picked.large);
        round.pack(own, batches, picked);
        large.into_iter().for_each(|it| round.stream_item(it));
        let written = round.written;
        self.link.note_round();
        Ok(written)
    }

    pub fn acknowledge(&mut self, receipts: Receipts) {
        self.items.fetch();
        self.link.note_receipts(receipts);
        let mut index = 0;
        while let Some(&Sent { packet, round, .. }) = self.in_flight.get(index) {
            if receipts.includes(packet) {
                self.usual_basis = self.usual_basis.max(round);
                let sent = self.in_flight.remove(index);
                sent.into_iter().for_each(|it| self.note_arrival(it));
            } else if receipts.has_passed(packet) {
                self.in_flight.remove(index);
            } else {
                index += 1;
            }
        }
        while self.streamed < receipts.streamed
            && let Some(sent) = self.on_stream.pop_front()
        {
            self.streamed += 1;
            // Only a state can be so large.
            for (slot, _) in &sent.news {
                let tracked = self.items.get_mut(*slot);
                tracked.into_iter().for_each(|it| it.is_on_stream = false);
            }
            self.note_arrival(sent);
        }
    }

    fn note_arrival(&mut self, sent: Sent) {
        sent.own.into_iter().for_each(|it| self.own.acknowledge(it));
        for template in sent.templates {
            self.templates.acknowledge(template);
        }
        let Sent { packet, round, .. } = sent;
        for (slot, pose) in sent.poses {
            if let Some(tracked) = self.items.sent_in(packet, slot) {
                tracked.acknowledge_pose(pose, round, packet);
            }
        }
        for slot in sent.flights {
            if let Some(tracked) = self.items.sent_in(packet, slot) {
                tracked.acknowledge_flight(packet);
            }
        }
        for (slot, news) in sent.news {
            if let Some(tracked) = self.items.sent_in(packet, slot) {
                tracked.acknowledge_news(news, packet);
            }
        }
    }
}

struct RoundWriter<'a> {
    sender: &'a mut SnapshotSender,
    tick: Tick,
    is_paused: bool,
    room: usize,
    written: Written,
}

impl RoundWriter<'_> {
    fn spend(&mut self, bytes: usize) {
        self.room = self.room.saturating_sub(bytes);
    }

    /// For a round that begins with the next packet.
    fn setting(&self) -> Setting {
        Setting {
            round: Round(self.sender.next_packet),
            tick: self.tick,
            usual_basis: self.sender.usual_basis,
        }
    }

    fn begin_packet(&self, round: Round, own: Option<Vec<u8>>) -> Packer {
        let (tick, is_paused) = (self.tick, self.is_paused);
        Packer::new(&Header {
            round,
            part: Part {
                index: (self.sender.next_packet - round.0) as u8,
                completes_round: false,
            },
            usual_basis: self.sender.usual_basis,
            opening: own.map_or(Opening::Bare { tick, is_paused }, Opening::Own),
        })
    }

    /// Numbers a packet, and notes that its entries have been sent.
    fn end_packet(
        &mut self,
        packer: Packer,
        round: Round,
        own: Option<Sequence>,
        entries: Vec<Entry>,
    ) -> Sent {
        let sender = &mut *self.sender;
        let packet = sender.next_packet;
        sender.next_packet += 1;
        let with_news = entries.iter().filter(|it| it.draft.news.is_some()).count();
        let (mut poses, mut flights) = (Vec::with_capacity(entries.len()), Vec::new());
        let mut news = Vec::with_capacity(with_news);
        for Entry { slot, draft, .. } in entries {
            if let Some(tracked) = sender.items.get_mut(slot) {
                tracked.note_sent(&draft, packet, sender.link);
            }
            poses.extend(draft.pose.map(|it| (slot, it)));
            flights.extend(draft.has_flight.then_some(slot));
            news.extend(draft.news.map(|it| (slot, it)));
        }
        Sent {
            packet,
            round,
            own,
            poses,
            flights,
            news,
            templates: packer.templates,
        }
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
        self.send_by_stream(Some((sequence, bytes)), Vec::new(), &BitWriter::default());
        None
    }

    /// Such a packet is a round of its own.
    fn send_by_stream(
        &mut self,
        own: Option<(Sequence, Vec<u8>)>,
        entries: Vec<Entry>,
        bits: &BitWriter,
    ) {
        let (round, (sequence, own)) = (self.setting().round, own.unzip());
        let mut packer = self.begin_packet(round, own);
        packer.end_cues();
        for entry in &entries {
            packer.add(entry, (bits, &self.sender.templates), usize::MAX);
        }
        self.written.large.push(packer.to_bytes(false));
        let sent = self.end_packet(packer, round, sequence, entries);
        self.sender.on_stream.push_back(sent);
    }

    /// It is encoded again, as it has a round of its own.
    fn stream_item(&mut self, Entry { slot, .. }: Entry) {
        let mut picked = self.encode(&[slot]);
        picked.entries.append(&mut picked.large);
        self.send_by_stream(None, picked.entries, &picked.bits);
        let tracked = self.sender.items.get_mut(slot);
        tracked.into_iter().for_each(|it| it.is_on_stream = true);
    }

    fn encode(&mut self, slots: &[Slot]) -> Picked {
        let round = (self.setting(), self.sender.link);
        let known = (&mut self.sender.items, &mut self.sender.templates);
        Picked::within(self.room, slots, round, known)
    }

    fn pick_items(&mut self) -> Picked {
        let (mut slots, on_stream) = self.sender.items.due(self.sender.link);
        self.sender.waiting_items = slots.len() + on_stream;
        // Usually all fit, and need no ranking.
        let mut picked = self.encode(&slots);
        if picked.count() < slots.len() {
            self.sender.items.rank(&mut slots);
            picked = self.encode(&slots);
            picked.entries.sort_unstable_by_key(|entry| entry.slot);
            self.written.has_more = picked.count() < slots.len();
        }
        picked
    }

    /// `batches` is how many of the waiting batches of cues are to go.
    fn pack(&mut self, mut own: Option<(Sequence, Vec<u8>)>, mut batches: usize, picked: Picked) {
        let (round, mut entries) = (self.setting().round, picked.entries);
        for _ in 0..MAX_PARTS {
            let (sequence, own) = own.take().unzip();
            let mut packer = self.begin_packet(round, own);
            batches -= self.pack_cues(&mut packer, batches);
            let known = (&picked.bits, &self.sender.templates);
            let fits = |entry: &&Entry| packer.add(entry, known, MAX_UNRELIABLE);
            let count = entries.iter().take_while(fits).count();
            let rest = entries.split_off(count);
            self.sender.waiting_items -= count;

            let is_last = rest.is_empty() && batches == 0;
            let is_complete = is_last && self.sender.waiting_items == 0;
            self.written.datagrams.push(packer.to_bytes(is_complete));
            let packed = std::mem::replace(&mut entries, rest);
            let sent = self.end_packet(packer, round, sequence, packed);
            self.sender.in_flight.push_back(sent);
            if is_last {
                break;
            }
        }
        self.written.has_more |= !self.sender.cues.is_empty();
        let excess = self.sender.in_flight.len().saturating_sub(MAX_IN_FLIGHT);
        self.sender.in_flight.drain(..excess);
    }

    /// Gives how many of the batches have found room.
    fn pack_cues(&mut self, packer: &mut Packer, batches: usize) -> usize {
        let fits = |_: &usize| {
            self.sender.cues.send_oldest(|batch| {
                let age = self.tick.since(batch.tick);
                packer.add_cues(age, batch.count, &batch.bits, MAX_UNRELIABLE - 1)
            })
        };
        let count = (0..batches).take_while(fits).count();
        packer.end_cues();
        count
    }
}
