//! What one client has of one item.
//!
//! Most changes are of the pose alone. Those never touch the count of the shared state, which for
//! a crowd would cost more than all the rest.

use std::sync::Arc;

use super::packet::MAX_VERSIONS;
use super::{Item, Pose, Round};

/// How a change's urgency is scaled. An item's going costs a byte, and frees its slot.
const URGENCY_OF_GOING: f32 = 4.0;
const URGENCY_OF_NEWS: f32 = 2.0;
/// It has been sent as it is, and has most likely arrived.
const URGENCY_OF_REPEAT: f32 = 0.25;

/// One slot's item. Sends are numbered from 1, on through all the items that the slot has held.
#[derive(Debug, Default)]
pub(super) struct Tracked {
    /// `None` once it has gone.
    current: Option<Item>,
    /// The newest version that the client is known to have.
    baseline: Option<Baseline>,
    unsent: Change,
    last_send: u32,
    newest_acknowledged: u32,
    /// The first send of the version that was sent last, unless this item has never been sent.
    version_since: Option<u32>,
    /// The first send of the state that was sent last.
    state_since: u32,
    /// Nothing more is sent of it until a version that went by stream has arrived.
    pub is_on_stream: bool,
    relevance: f32,
    /// It grows in each round that leaves the item out, so the far get their turn too.
    priority: f32,
}

#[derive(Debug)]
pub(super) struct Baseline {
    pub round: Round,
    pub item: Item,
    send: u32,
}

/// What has happened to an item since it was last sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    #[default]
    None,
    Pose,
    /// It has come or gone, or its state has changed.
    News,
}

/// What a packet said of an item, kept until the packet is acknowledged.
#[derive(Debug)]
pub(super) struct SentVersion {
    send: u32,
    version: Version,
}

#[derive(Debug)]
enum Version {
    Gone,
    /// Its state is the baseline's, as is that of every send between the two.
    Moved(Pose),
    Whole(Item),
}

impl Tracked {
    pub fn current(&self) -> Option<&Item> {
        self.current.as_ref()
    }

    pub fn set(&mut self, item: &Item, relevance: f32) {
        self.relevance = relevance;
        let Some(current) = &mut self.current else {
            (self.current, self.unsent) = (Some(item.clone()), Change::News);
            return;
        };
        if !Arc::ptr_eq(&current.state, &item.state) {
            if current.state != item.state {
                self.unsent = Change::News;
            }
            current.state = item.state.clone();
        }
        if std::mem::replace(&mut current.pose, item.pose) != item.pose {
            self.unsent = self.unsent.max(Change::Pose);
        }
    }

    pub fn let_go(&mut self) {
        if self.current.take().is_some() {
            self.unsent = Change::News;
        }
    }

    /// Readies it for another item. Acknowledgements that are still to come are about this one.
    pub fn clear(&mut self) {
        *self = Self {
            last_send: self.last_send,
            newest_acknowledged: self.last_send,
            ..Self::default()
        };
    }

    /// Whether the client is known to have it as it is.
    pub fn is_settled(&self) -> bool {
        match self.version_since {
            Some(first) => self.unsent == Change::None && self.newest_acknowledged >= first,
            None => self.current.is_none(),
        }
    }

    /// Counts another round of waiting.
    pub fn raise_priority(&mut self) {
        self.priority += match self.unsent {
            _ if self.current.is_none() => URGENCY_OF_GOING,
            Change::None => URGENCY_OF_REPEAT * self.relevance,
            Change::Pose => self.relevance,
            Change::News => URGENCY_OF_NEWS * self.relevance,
        };
    }

    pub fn priority(&self) -> f32 {
        self.priority
    }

    /// The version to write against, unless the client may have had to forget it.
    pub fn baseline(&self) -> Option<&Baseline> {
        let is_kept = |it: &&Baseline| ((self.last_send - it.send) as usize) < MAX_VERSIONS;
        self.baseline.as_ref().filter(is_kept)
    }

    /// Notes that a packet has its current version.
    pub fn note_sent(&mut self, is_on_stream: bool) -> SentVersion {
        self.last_send += 1;
        let (send, change) = (self.last_send, std::mem::take(&mut self.unsent));
        if change >= Change::Pose {
            self.version_since = Some(send);
        }
        if change == Change::News {
            self.state_since = send;
        }
        (self.is_on_stream, self.priority) = (is_on_stream, 0.0);
        let version = match (&self.current, &self.baseline) {
            (None, _) => Version::Gone,
            (Some(item), Some(base)) if base.send >= self.state_since => Version::Moved(item.pose),
            (Some(item), _) => Version::Whole(item.clone()),
        };
        SentVersion { send, version }
    }

    /// Notes that the client has what a packet of this round said.
    pub fn acknowledge(&mut self, round: Round, SentVersion { send, version }: SentVersion) {
        if send <= self.newest_acknowledged {
            return;
        }
        self.newest_acknowledged = send;
        self.is_on_stream &= send != self.last_send;
        match (version, &mut self.baseline) {
            (Version::Whole(item), baseline) => *baseline = Some(Baseline { round, item, send }),
            (Version::Moved(pose), Some(base)) => {
                (base.round, base.item.pose, base.send) = (round, pose, send);
            }
            _ => {}
        }
    }
}
