//! The slots of one client's items, and which of them it should be sent first.

use std::cmp::Reverse;

use super::tracked::Tracked;
use super::{Item, ItemKey, Slot};

/// How many items may be waiting to go, beyond twice the most that a client has seen at once.
const MAX_GOING: usize = 1 << 14;

/// An item that a client is to see now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Visible<'a> {
    pub item: &'a Item,
    /// How much the client cares, from just above 0 to 1.
    pub relevance: f32,
}

#[derive(Debug, Default)]
pub(super) struct Tracker {
    slots: Vec<Tracked>,
    free: Vec<Slot>,
    /// The slots that are in use, sorted by key.
    by_key: Vec<(ItemKey, Slot)>,
    pub most_visible: usize,
}

impl Tracker {
    /// Takes all that the client is to see now, sorted by key. Whatever else it has seen goes.
    pub fn update(&mut self, visible: &[Visible]) {
        self.most_visible = self.most_visible.max(visible.len());
        let earlier = std::mem::replace(&mut self.by_key, Vec::with_capacity(visible.len()));
        let mut earlier = earlier.into_iter().peekable();
        for &Visible { item, relevance } in visible {
            while let Some((key, slot)) = earlier.next_if(|(key, _)| *key < item.key) {
                self.let_go(key, slot);
            }
            let slot = match earlier.next_if(|(key, _)| *key == item.key) {
                Some((_, slot)) => slot,
                None => self.take_free_slot(),
            };
            self.by_key.push((item.key, slot));
            self.get_mut(slot).set(item, relevance);
        }
        earlier.for_each(|(key, slot)| self.let_go(key, slot));
    }

    fn let_go(&mut self, key: ItemKey, slot: Slot) {
        let tracked = self.get_mut(slot);
        tracked.let_go();
        if tracked.is_settled() {
            tracked.clear();
            self.free.push(slot);
        } else {
            self.by_key.push((key, slot));
        }
    }

    fn take_free_slot(&mut self) -> Slot {
        self.free.pop().unwrap_or_else(|| {
            self.slots.push(Tracked::default());
            Slot(self.slots.len() as u32 - 1)
        })
    }

    pub fn get(&self, slot: Slot) -> &Tracked {
        &self.slots[slot.0 as usize]
    }

    pub fn get_mut(&mut self, slot: Slot) -> &mut Tracked {
        &mut self.slots[slot.0 as usize]
    }

    fn find(&self, key: ItemKey) -> Option<&Tracked> {
        let index = self.by_key.binary_search_by_key(&key, |(key, _)| *key);
        Some(self.get(self.by_key[index.ok()?].1))
    }

    /// Whether it was among the visible at the last update.
    pub fn shows(&self, key: ItemKey) -> bool {
        self.find(key).is_some_and(|it| it.current().is_some())
    }

    /// Whether the client is known to have exactly this item.
    pub fn has_delivered(&self, item: &Item) -> bool {
        let tracked = self.find(item.key);
        tracked.is_some_and(|it| it.is_settled() && it.current() == Some(item))
    }

    /// Begins a round. Gives the slots that have something to send, in order, and how many more are
    /// waiting for a stream.
    pub fn begin_round(&mut self) -> (Vec<Slot>, usize) {
        let (mut changed, mut on_stream) = (Vec::with_capacity(self.by_key.len()), 0);
        for (slot, tracked) in (0..).zip(&mut self.slots) {
            if tracked.is_on_stream {
                on_stream += 1;
            } else if !tracked.is_settled() {
                tracked.raise_priority();
                changed.push(Slot(slot));
            }
        }
        (changed, on_stream)
    }

    /// Puts the most urgent first.
    pub fn rank(&self, slots: &mut [Slot]) {
        // Positive floats are in the order of their bits, which sort faster.
        slots.sort_by_cached_key(|&slot| Reverse(self.get(slot).priority().to_bits()));
    }

    /// Whether the client has long stopped acknowledging, so that what has gone piles up.
    pub fn is_ignored(&self) -> bool {
        self.by_key.len() > 2 * self.most_visible + MAX_GOING
    }
}
