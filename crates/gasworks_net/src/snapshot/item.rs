//! The things that a client is shown.

use std::sync::Arc;

use gasworks::{ActorId, ArchetypeId, ProjectileId, ZoneId};

use super::Motion;

/// Names something in sight from one snapshot to the next. An actor's key is its id. No other key
/// is ever used again, and those differ from machine to machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemKey(pub u64);

impl ItemKey {
    pub(crate) fn of(actor: ActorId) -> Self {
        Self(actor.to_bits())
    }

    /// The key of the projectile or zone that has had `count` before it.
    pub(crate) fn after(count: u64) -> Self {
        Self(1 << 63 | count)
    }
}

/// Items of one family have states that are much alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Actor(Option<ArchetypeId>),
    Projectile(ProjectileId),
    Zone(ZoneId),
}

/// Another actor, a projectile or a zone, as the server has it ready for all clients.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub key: ItemKey,
    pub family: Family,
    /// `None` without a body.
    pub motion: Option<Motion>,
    /// All else about it. It is encoded once when it changes, and shared among clients.
    pub state: Arc<[u8]>,
    /// Counts the changes of state without which a client would misread its poses: teleports, new
    /// pawns, and steps on and off platforms.
    pub jumps: u8,
}

impl Item {
    /// Reads a little of it, to start fetching it from memory.
    #[inline]
    pub fn fetch(&self) -> u64 {
        self.key.0 ^ self.state.len() as u64 ^ u64::from(self.motion.is_some())
    }
}
