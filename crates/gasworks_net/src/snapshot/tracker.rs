//! The slots of one client's items, and which of them it should be sent first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;
use std::ops::BitXor;

use foldhash::HashMap;

use super::repetition::Feedback;
use super::tracked::Tracked;
use super::{Item, ItemKey, Slot};

/// How many items may be waiting to go, beyond twice the most that a client has seen at once.
const MAX_GOING: usize = 1 << 14;

#[derive(Debug, Default)]
pub(super) struct Tracker {
    slots: Vec<Option<Tracked>>,
    /// For each slot, whether the [`Showing`] under way has had its item.
    is_shown: Vec<bool>,
    /// The lowest goes first, since each slot that an entry skips costs bits.
    free: BinaryHeap<Reverse<Slot>>,
    by_key: HashMap<ItemKey, Slot>,
    most_visible: usize,
}

/// Takes all that a client is to see from now on. Once it is dropped, whatever else it has seen goes.
pub(crate) struct Showing<'a>(&'a mut Tracker);

impl Showing<'_> {
    /// `relevance` is how much the client cares, from just above 0 to 1. Of two items with one key,
    /// the first stands.
    #[inline]
    pub fn add(&mut self, item: &Item, relevance: f32) {
        let Some(&Slot(slot)) = self.0.by_key.get(&item.key) else {
            return self.0.add_new(item, relevance);
        };
        if !std::mem::replace(&mut self.0.is_shown[slot as usize], true)
            && let Some(tracked) = &mut self.0.slots[slot as usize]
        {
            tracked.set(item, relevance);
        }
    }

    /// Whether it has been added, or the client has seen it until now.
    #[inline]
    pub fn is_or_was_seen(&self, key: ItemKey) -> bool {
        self.0.shows(key)
    }
}

impl Drop for Showing<'_> {
    fn drop(&mut self) {
        let (tracker, mut visible) = (&mut *self.0, 0);
        for (slot, is_shown) in (0..).map(Slot).zip(&mut tracker.is_shown) {
            if std::mem::take(is_shown) {
                visible += 1;
                continue;
            }
            let has_gone = |tracked: &mut Tracked| {
                tracked.let_go();
                tracked.has_delivered_news() && !tracked.is_on_stream
            };
            if let Some(tracked) = tracker.slots[slot.0 as usize].take_if(has_gone) {
                tracker.by_key.remove(&tracked.item.key);
                tracker.free.push(Reverse(slot));
            }
        }
        tracker.most_visible = tracker.most_visible.max(visible);
    }
}

impl Tracker {
    pub fn show(&mut self) -> Showing<'_> {
        Showing(self)
    }

    /// Reads it all in order, which is many times quicker from memory than item by item. A server
    /// has too many clients to keep it in the cache.
    pub fn fetch(&self) {
        let items = self.slots.iter().flatten().map(Tracked::fetch);
        let slots = self.by_key.values().map(|slot| slot.0.into());
        black_box(items.chain(slots).fold(0, BitXor::bitxor));
    }

    fn add_new(&mut self, item: &Item, relevance: f32) {
        let Reverse(slot) = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.is_shown.push(false);
            Reverse(Slot(self.slots.len() as u32 - 1))
        });
        self.by_key.insert(item.key, slot);
        self.slots[slot.0 as usize] = Some(Tracked::new(item, relevance));
        self.is_shown[slot.0 as usize] = true;
    }

    /// `None` if the slot is free.
    #[inline]
    pub fn get_mut(&mut self, slot: Slot) -> Option<&mut Tracked> {
        self.slots[slot.0 as usize].as_mut()
    }

    /// The item that a packet had in a slot, unless it has left the slot since.
    #[inline]
    pub fn sent_in(&mut self, packet: u32, slot: Slot) -> Option<&mut Tracked> {
        self.get_mut(slot).filter(|it| it.was_in(packet))
    }

    #[inline]
    fn find(&self, key: ItemKey) -> Option<&Tracked> {
        self.slots[self.by_key.get(&key)?.0 as usize].as_ref()
    }

    /// Whether it is in sight.
    #[inline]
    pub fn shows(&self, key: ItemKey) -> bool {
        self.find(key).is_some_and(|it| !it.is_gone)
    }

    /// Whether the client is known to have this item's state.
    pub fn has_delivered(&self, item: &Item) -> bool {
        let tracked = self.find(item.key).filter(|it| !it.is_gone);
        tracked.is_some_and(|it| it.has_delivered_news() && it.item.state == item.state)
    }

    /// The slots that have something to send, in order, and how many more are waiting for a stream.
    pub fn due(&self, link: Feedback) -> (Vec<Slot>, usize) {
        let (mut due, mut on_stream) = (Vec::with_capacity(self.by_key.len()), 0);
        for (slot, tracked) in (0..).zip(&self.slots) {
            match tracked {
                Some(tracked) if tracked.is_on_stream => on_stream += 1,
                Some(tracked) if tracked.is_due(link) => due.push(Slot(slot)),
                _ => {}
            }
        }
        (due, on_stream)
    }

    /// Puts the most urgent first, in a round that has no room for all.
    pub fn rank(&mut self, slots: &mut [Slot]) {
        // Positive floats are in the order of their bits, which sort faster.
        slots.sort_by_cached_key(|&slot| Reverse(self.get_mut(slot).map(|it| it.wait().to_bits())));
    }

    /// Whether the client has long stopped acknowledging, so that what has gone piles up.
    pub fn is_ignored(&self) -> bool {
        self.by_key.len() > 2 * self.most_visible + MAX_GOING
    }
}
