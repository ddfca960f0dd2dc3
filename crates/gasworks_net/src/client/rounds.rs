//! The rounds of snapshots that have arrived, in whole or in part, and whose time has not come.

use std::collections::BTreeMap;

use gasworks::prediction::{Happening, Tick};

use super::track::Track;
use crate::snapshot::{Change, Packet, Round, Slot};

/// Far more rounds than the worst link needs to have in hand.
const MAX_WAITING: usize = 256;

#[derive(Default)]
pub(super) struct Rounds {
    waiting: BTreeMap<Round, WaitingRound>,
}

#[derive(Default)]
pub(super) struct WaitingRound {
    pub tick: Tick,
    /// Sorted by slot.
    pub changes: Vec<(Slot, Change)>,
    pub cues: Vec<(Tick, Vec<Happening>)>,
    packets: usize,
    /// How many packets it has, if it left no change out.
    complete_at: Option<usize>,
}

impl WaitingRound {
    /// Whether every item that it does not name is known to have gone on as it was.
    pub fn is_complete(&self) -> bool {
        self.complete_at == Some(self.packets)
    }
}

impl Rounds {
    pub fn add(&mut self, packet: Packet) {
        let round = self.waiting.entry(packet.round).or_default();
        round.tick = packet.tick;
        round.changes.extend(packet.changes);
        round.changes.sort_by_key(|(slot, _)| *slot);
        round.cues.extend(packet.cues);
        round.packets += 1;
        if packet.part.completes_round {
            round.complete_at = Some(usize::from(packet.part.index) + 1);
        }
    }

    /// The tick of the oldest.
    pub fn next_tick(&self) -> Option<Tick> {
        Some(self.waiting.first_key_value()?.1.tick)
    }

    /// Takes the oldest, if it is no later than the tick `viewed`.
    pub fn take_due(&mut self, viewed: f64) -> Option<(Round, WaitingRound)> {
        let cannot_wait = self.waiting.len() > MAX_WAITING;
        let next = self.waiting.first_entry()?;
        (cannot_wait || f64::from(next.get().tick.0) <= viewed).then(|| next.remove_entry())
    }

    /// The first tick at which anything more is known of a slot, and any change then.
    pub fn next_change(&self, slot: Slot, track: &Track) -> Option<(Tick, Option<&Change>)> {
        self.waiting.range(track.round()..).find_map(|(_, round)| {
            match round.changes.binary_search_by_key(&slot, |it| it.0) {
                Ok(index) => Some((round.tick, Some(&round.changes[index].1))),
                Err(_) => (round.is_complete() || track.is_flying()).then_some((round.tick, None)),
            }
        })
    }
}
