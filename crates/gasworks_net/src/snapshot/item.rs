//! The things that a client is shown, and how each is written against another.

use std::sync::Arc;

pub use gasworks::prediction::Pose;
use gasworks::prediction::wire::{Reader, WireError, read_delta, write, write_delta};
use serde::{Deserialize, Serialize};

/// A change begins with a byte of flags. The low five say which numbers of the pose follow, and the
/// top two are left to the packet.
const STATE_CHANGED: u8 = 0x20;

/// Names an item from one snapshot to the next. The server never reuses one.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ItemKey(pub u64);

/// Something that a client is shown: another actor, a projectile or a zone.
#[derive(Clone, Debug, Default, Eq)]
pub(crate) struct Item {
    pub key: ItemKey,
    /// This changes often, so it travels apart from the rest.
    pub pose: Pose,
    /// All else about it. It is encoded once when it changes, and shared among clients.
    pub state: Arc<[u8]>,
}

impl Item {
    pub fn new(key: ItemKey, pose: Pose, state: impl Into<Arc<[u8]>>) -> Self {
        let state = state.into();
        Self { key, pose, state }
    }

    /// Whether both have the same state, which is quick to see when they share it.
    pub fn same_state(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.state, &other.state) || self.state == other.state
    }

    /// Writes the flags, and then how its pose and state differ from those of `base`.
    pub(super) fn write_change(&self, out: &mut Vec<u8>, base: &Self) {
        let flags_at = out.len();
        out.push(0);
        for (bit, (new, old)) in self.pose.0.into_iter().zip(base.pose.0).enumerate() {
            if new != old {
                out[flags_at] |= 1 << bit;
                write(out, &new.wrapping_sub(old));
            }
        }
        if !self.same_state(base) {
            out[flags_at] |= STATE_CHANGED;
            write_delta(out, &base.state, &self.state);
        }
    }

    /// This item, with the change that follows `flags`. A new state is taken out of `room`.
    pub(super) fn read_change(
        &self,
        flags: u8,
        reader: &mut Reader,
        room: &mut usize,
    ) -> Result<Self, WireError> {
        let mut item = self.clone();
        for (bit, part) in item.pose.0.iter_mut().enumerate() {
            if flags & 1 << bit != 0 {
                *part = part.wrapping_add(reader.read()?);
            }
        }
        if flags & STATE_CHANGED != 0 {
            item.state = read_delta(reader, &self.state, *room)?.into();
            *room -= item.state.len();
        }
        Ok(item)
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.pose == other.pose && self.same_state(other)
    }
}

impl ItemKey {
    /// A small number if the two keys are near, or are both small but for their top bit.
    pub(super) fn offset_from(self, base: Self) -> i64 {
        self.0.rotate_left(1).wrapping_sub(base.0.rotate_left(1)) as i64
    }

    pub(super) fn with_offset(self, offset: i64) -> Self {
        let rotated = self.0.rotate_left(1).wrapping_add_signed(offset);
        Self(rotated.rotate_right(1))
    }
}
