//! Snapshots on the wire.
//!
//! A snapshot is a *round* of one or more packets, each of which fits a datagram and can be read
//! without the others. The first holds the player's own state. The others that the client sees are
//! *items*. An item's motion and its state travel apart, each written against the last version
//! that the client has acknowledged. What has not changed costs nothing, and an item that goes is
//! said to have gone.
//!
//! No packet waits for another, and a lost one is never sent again: a later round replaces it.

mod cue_queue;
mod entry;
mod item;
mod motion;
mod packer;
mod packet;
mod receiver;
mod repetition;
mod sender;
mod templates;
#[cfg(test)]
mod tests;
mod tracked;
mod tracker;
mod trend;
mod versions;

pub(crate) use cue_queue::{CueQueue, EncodedCue};
pub(crate) use entry::Change;
pub use item::ItemKey;
pub(crate) use item::{Family, Item};
pub(crate) use motion::{Flight, Motion};
pub(crate) use packet::{Part, Receipts, Round, Slot};
pub(crate) use receiver::{Packet, SnapshotReceiver};
pub(crate) use sender::SnapshotSender;
pub(crate) use tracker::Showing;
