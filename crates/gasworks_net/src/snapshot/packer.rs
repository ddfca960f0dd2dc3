//! Writing a round's items into packets.

use std::ops::Range;
use std::sync::LazyLock;

use gasworks::prediction::wire;

use super::packet::{Basis, Opening, write_flags};
use super::tracker::Tracker;
use super::{Item, Part, Round, Slot};
use crate::connection::MAX_UNRELIABLE;

/// An item that takes more than this goes by stream. It leaves room for a packet's headers.
const MAX_ENTRY: usize = MAX_UNRELIABLE - 64;

/// About what an item costs besides its change: its key, or its share of a group's header.
const KEY_BYTES: usize = 6;
const GROUP_BYTES: usize = 1;

/// Most changes are of a pose alone, and are shorter.
const USUAL_CHANGE: usize = 16;

/// What the first new item of a packet is written against.
static BLANK: LazyLock<Item> = LazyLock::new(Item::default);

/// An item that has been picked for a round.
pub(super) struct Entry {
    pub slot: Slot,
    pub basis: Basis,
    /// If it is new, the new item that its change was written against.
    follows: Option<Slot>,
    /// Where [`Changes`] has it.
    change: Range<usize>,
    pub is_too_large: bool,
}

impl Entry {
    fn estimated_bytes(&self) -> usize {
        self.change.len()
            + match self.basis {
                Basis::New => KEY_BYTES,
                _ => GROUP_BYTES,
            }
    }
}

/// A round's entries, and their encoded changes.
pub(super) struct Changes {
    pub entries: Vec<Entry>,
    bytes: Vec<u8>,
    last_new: Option<Slot>,
}

impl Changes {
    /// Encodes `slots` until `room` is spent. The first goes even if there is none, so that nothing
    /// waits for ever.
    pub fn within(mut room: usize, slots: &[Slot], tracker: &Tracker) -> Self {
        let most = slots.len().min(room);
        let mut changes = Self {
            entries: Vec::with_capacity(most),
            bytes: Vec::with_capacity(most * USUAL_CHANGE),
            last_new: None,
        };
        for &slot in slots {
            let entry = changes.encode(tracker, slot);
            room = room.saturating_sub(entry.estimated_bytes());
            changes.entries.push(entry);
            if room == 0 {
                break;
            }
        }
        changes
    }

    fn encode(&mut self, tracker: &Tracker, slot: Slot) -> Entry {
        let (tracked, start, follows) = (tracker.get(slot), self.bytes.len(), self.last_new);
        let (basis, most_bytes) = match (tracked.current(), tracked.baseline()) {
            (None, _) => {
                self.bytes.push(0);
                (Basis::Gone, 1)
            }
            (Some(item), Some(base)) => {
                item.write_change(&mut self.bytes, &base.item);
                (Basis::Version(base.round), self.bytes.len() - start)
            }
            (Some(item), None) => {
                item.write_change(&mut self.bytes, item_or_blank(tracker, follows));
                self.last_new = Some(slot);
                (Basis::New, item.state.len() + size_of::<Item>())
            }
        };
        Entry {
            slot,
            basis,
            follows,
            change: start..self.bytes.len(),
            is_too_large: most_bytes > MAX_ENTRY,
        }
    }

    fn of(&self, entry: &Entry) -> &[u8] {
        &self.bytes[entry.change.clone()]
    }
}

fn item_or_blank(tracker: &Tracker, slot: Option<Slot>) -> &Item {
    let item = slot.and_then(|slot| tracker.get(slot).current());
    item.unwrap_or_else(|| &BLANK)
}

/// A packet that is being written.
pub(super) struct Packer {
    round: Round,
    part: Part,
    part_at: usize,
    bytes: Vec<u8>,
    group: Option<Group>,
    last_new: Option<Slot>,
}

#[derive(Clone, Copy)]
struct Group {
    basis: Basis,
    count_at: usize,
    next_slot: u32,
}

impl Packer {
    /// `cues` are batches, each with its age in ticks.
    pub fn new(round: Round, index: usize, opening: Opening, cues: &[(u32, &[u8])]) -> Self {
        let part = Part {
            index: index as u8,
            completes_round: false,
        };
        let mut bytes = Vec::with_capacity(MAX_UNRELIABLE);
        wire::write(&mut bytes, &round);
        let part_at = bytes.len();
        wire::write(&mut bytes, &(part, opening, cues.len()));
        for (age, batch) in cues {
            wire::write(&mut bytes, age);
            wire::write_bytes(&mut bytes, batch);
        }
        Self {
            round,
            part,
            part_at,
            bytes,
            group: None,
            last_new: None,
        }
    }

    /// Adds an entry, unless the packet would then be longer than `limit`. After a refusal, it can
    /// only be finished.
    pub fn add(
        &mut self,
        entry: &Entry,
        changes: &Changes,
        tracker: &Tracker,
        limit: usize,
    ) -> bool {
        let length = self.bytes.len();
        let group = self.group_for(entry.basis);
        let gap = entry.slot.0 - group.next_slot;
        match entry.basis {
            Basis::New => self.write_new(entry, changes, tracker, gap),
            _ => self.write_change(changes.of(entry), gap),
        }
        if self.bytes.len() > limit {
            self.bytes.truncate(length);
            return false;
        }
        self.bytes[group.count_at] += 1;
        let next_slot = entry.slot.0 + 1;
        self.group = Some(Group { next_slot, ..group });
        true
    }

    fn group_for(&mut self, basis: Basis) -> Group {
        let continues = |it: &Group| it.basis == basis && self.bytes[it.count_at] < u8::MAX;
        self.group.filter(continues).unwrap_or_else(|| {
            basis.write(&mut self.bytes, self.round);
            self.bytes.push(0);
            Group {
                basis,
                count_at: self.bytes.len() - 1,
                next_slot: 0,
            }
        })
    }

    fn write_new(&mut self, entry: &Entry, changes: &Changes, tracker: &Tracker, gap: u32) {
        let [item, base] = [Some(entry.slot), self.last_new].map(|it| item_or_blank(tracker, it));
        if entry.follows == self.last_new {
            self.write_change(changes.of(entry), gap);
        } else {
            let mut change = Vec::with_capacity(item.state.len() + size_of::<Item>());
            item.write_change(&mut change, base);
            self.write_change(&change, gap);
        }
        wire::write(&mut self.bytes, &item.key.offset_from(base.key));
        self.last_new = Some(entry.slot);
    }

    fn write_change(&mut self, change: &[u8], gap: u32) {
        write_flags(&mut self.bytes, change[0], gap);
        self.bytes.extend_from_slice(&change[1..]);
    }

    pub fn finish(mut self, completes_round: bool) -> Vec<u8> {
        self.part.completes_round = completes_round;
        self.bytes[self.part_at] = self.part.into();
        self.bytes
    }
}
