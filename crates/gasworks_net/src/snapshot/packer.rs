//! Writing a round's cues and items into packets.

use std::ops::Range;

use gasworks::prediction::wire::BitWriter;

use super::Slot;
use super::entry::{Head, Setting, write_template};
use super::packet::Header;
use super::repetition::Feedback;
use super::templates::{TemplateId, Templates};
use super::tracked::Draft;
use super::tracker::Tracker;
use crate::connection::MAX_UNRELIABLE;

/// An item that takes more than this goes by stream. It leaves room for a packet's headers.
const MAX_ENTRY: usize = MAX_UNRELIABLE - 64;

/// About what an entry's head takes.
const HEAD_BITS: usize = 4;

pub(super) const CUE_AGE_ORDER: u32 = 0;
pub(super) const CUE_COUNT_ORDER: u32 = 2;

/// An item that has been picked for a round.
pub(super) struct Entry {
    pub slot: Slot,
    pub draft: Draft,
    /// Where [`Picked`] has its bits.
    bits: Range<usize>,
}

/// A round's entries.
pub(super) struct Picked {
    pub entries: Vec<Entry>,
    /// Those that no datagram would hold.
    pub large: Vec<Entry>,
    pub bits: BitWriter,
}

impl Picked {
    /// Encodes `slots` until `room` bytes are spent. The first goes even if there are none, so that
    /// nothing waits for ever.
    pub fn within(
        room: usize,
        slots: &[Slot],
        round: (Setting, Feedback),
        (tracker, templates): (&mut Tracker, &mut Templates),
    ) -> Self {
        let (mut entries, mut large) = (Vec::with_capacity(slots.len().min(room)), Vec::new());
        let (mut bits, mut brought) = (BitWriter::with_capacity(MAX_UNRELIABLE), Vec::new());
        let mut room = room.saturating_mul(8);
        for &slot in slots {
            let Some(tracked) = tracker.get_mut(slot) else {
                continue;
            };
            let start = bits.bit_count();
            let draft = tracked.write(&mut bits, round, templates);
            let (length, mut template_bytes) = (bits.bit_count() - start, 0);
            if let Some(id) = draft
                .template
                .filter(|&it| !templates.get(it).is_acknowledged)
            {
                template_bytes = templates.get(id).state.len();
                if !brought.contains(&id) {
                    brought.push(id);
                    room = room.saturating_sub(8 * template_bytes);
                }
            }
            let bits = start..start + length;
            match length / 8 + template_bytes > MAX_ENTRY {
                true => large.push(Entry { slot, draft, bits }),
                false => entries.push(Entry { slot, draft, bits }),
            }
            room = room.saturating_sub(length + HEAD_BITS);
            if room == 0 {
                break;
            }
        }
        Self {
            entries,
            large,
            bits,
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len() + self.large.len()
    }
}

/// A packet that is being written: its cues first, and then its entries.
pub(super) struct Packer {
    out: BitWriter,
    next_slot: u32,
    /// The templates that it brings.
    pub templates: Vec<TemplateId>,
}

impl Packer {
    pub fn new(header: &Header) -> Self {
        let mut out = BitWriter::with_capacity(MAX_UNRELIABLE);
        header.write(&mut out);
        Self {
            out,
            next_slot: 0,
            templates: Vec::new(),
        }
    }

    /// Adds a batch of cues, unless the packet would then be longer than `limit`.
    pub fn add_cues(&mut self, age: u32, count: u32, cues: &BitWriter, limit: usize) -> bool {
        let length = self.out.bit_count();
        self.out.flag(true);
        self.out.number(age, CUE_AGE_ORDER);
        self.out.number(count, CUE_COUNT_ORDER);
        self.out.append(cues);
        self.keep_within(limit, length)
    }

    pub fn end_cues(&mut self) {
        self.out.flag(false);
    }

    /// The same for an entry, whose bits are among `picked`.
    #[inline]
    pub fn add(
        &mut self,
        entry: &Entry,
        (picked, templates): (&BitWriter, &Templates),
        limit: usize,
    ) -> bool {
        let length = self.out.bit_count();
        let head = Head {
            is_plain: entry.draft.is_plain,
            skipped_slots: entry.slot.0 - self.next_slot,
        };
        head.write(&mut self.out);
        let is_unknown =
            |id: &_| !templates.get(*id).is_acknowledged && !self.templates.contains(id);
        let brings = entry.draft.template.filter(is_unknown);
        if !head.is_plain {
            let template = brings.map(|id| (id, &*templates.get(id).state));
            write_template(&mut self.out, template);
        }
        self.out.append_part(picked, entry.bits.clone());
        let fits = self.keep_within(limit, length);
        if fits {
            self.next_slot = entry.slot.0 + 1;
            self.templates.extend(brings);
        }
        fits
    }

    #[inline]
    fn keep_within(&mut self, limit: usize, earlier_bits: usize) -> bool {
        let fits = self.out.byte_count() <= limit;
        if !fits {
            self.out.truncate(earlier_bits);
        }
        fits
    }

    pub fn to_bytes(&self, completes_round: bool) -> Vec<u8> {
        let mut bytes = self.out.to_bytes();
        if completes_round {
            Header::mark_complete(&mut bytes);
        }
        bytes
    }
}
