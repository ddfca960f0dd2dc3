//! A player's own state, as a difference from the last snapshot that the client acknowledged.
//!
//! No snapshot waits for another, and a lost one is never sent again: the next one replaces it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::delta::{read_delta, write_delta};
use super::wire::{Reader, WireError, write};
use super::{Arrival, Epoch, Tick};

/// How many snapshots back a baseline may be.
const WINDOW: u32 = 64;

/// The most bytes of predicted state that one player may have.
pub const MAX_OWN_STATE: usize = 4 << 20;

/// Counts the snapshots sent to one client. Ticks would not do, as they stop during a pause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sequence(u32);

/// The server's state of what one client predicts, after one tick.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The tick that has just run.
    pub tick: Tick,
    /// Whether time stands still.
    pub paused: bool,
    /// Which of the actors that the client has controlled `own` is about.
    pub epoch: Epoch,
    /// How the client's input has been arriving.
    pub arrival: Option<Arrival>,
    /// How many reliable notices the server has sent so far, modulo 256. A client that has as many
    /// has been told of all its cues up to this tick.
    pub notices: u8,
    /// All that the client predicts, encoded.
    pub own: Vec<u8>,
}

impl Snapshot {
    /// What a client predicts after `tick`.
    pub fn new(tick: Tick, own: Vec<u8>) -> Self {
        Self {
            tick,
            own,
            ..Self::default()
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    sequence: Sequence,
    /// How many snapshots back the baseline is, or 0 for none.
    baseline: u8,
    tick: Tick,
    paused: bool,
    epoch: Epoch,
    arrival: Option<Arrival>,
    notices: u8,
}

/// The server's end of one client's snapshots.
#[derive(Debug, Default)]
pub struct SnapshotWriter {
    next: Sequence,
    /// Consecutive snapshots, oldest first.
    sent: VecDeque<Snapshot>,
    /// Whether the client has the oldest of them.
    oldest_acknowledged: bool,
}

impl SnapshotWriter {
    /// Encodes the next snapshot.
    pub fn write(&mut self, snapshot: Snapshot) -> Vec<u8> {
        if self.sent.len() >= WINDOW as usize {
            self.sent.pop_front();
            self.oldest_acknowledged = false;
        }
        let bytes = self.encode(&snapshot);
        self.sent.push_back(snapshot);
        self.next.0 += 1;
        bytes
    }

    fn encode(&self, snapshot: &Snapshot) -> Vec<u8> {
        let nothing = Snapshot::default();
        let (baseline, base) = match self.sent.front() {
            Some(base) if self.oldest_acknowledged => (self.sent.len() as u8, base),
            _ => (0, &nothing),
        };
        let header = Header {
            sequence: self.next,
            baseline,
            tick: snapshot.tick,
            paused: snapshot.paused,
            epoch: snapshot.epoch,
            arrival: snapshot.arrival,
            notices: snapshot.notices,
        };
        let mut out = Vec::with_capacity(200);
        write(&mut out, &header);
        write_delta(&mut out, &base.own, &snapshot.own);
        out
    }

    /// The number that the next snapshot will have.
    pub fn next_sequence(&self) -> Sequence {
        self.next
    }

    /// Notes that the client has a snapshot. One that is old or was never sent is ignored.
    pub fn acknowledge(&mut self, sequence: Sequence) {
        let age = self.next.0.saturating_sub(sequence.0) as usize;
        if (1..=self.sent.len()).contains(&age) {
            self.sent.drain(..self.sent.len() - age);
            self.oldest_acknowledged = true;
        }
    }
}

/// The client's end of its snapshots.
#[derive(Debug, Default)]
pub struct SnapshotReader {
    received: BTreeMap<Sequence, Arc<Snapshot>>,
}

impl SnapshotReader {
    /// Decodes a snapshot, in whatever order it arrives. Gives `None` for a duplicate, or for one
    /// too old to tell.
    pub fn read(&mut self, bytes: &[u8]) -> Result<Option<(Sequence, Arc<Snapshot>)>, WireError> {
        let mut reader = Reader(bytes);
        let header: Header = reader.read()?;
        let sequence = header.sequence;
        if self.received.contains_key(&sequence) || sequence < self.oldest_kept() {
            return Ok(None);
        }
        let snapshot = Arc::new(self.decode(header, reader)?);
        self.received.insert(sequence, snapshot.clone());
        let oldest_kept = self.oldest_kept();
        while let Some(old) = self
            .received
            .first_entry()
            .filter(|it| *it.key() < oldest_kept)
        {
            old.remove();
        }
        Ok(Some((sequence, snapshot)))
    }

    fn decode(&self, header: Header, mut reader: Reader) -> Result<Snapshot, WireError> {
        let nothing = Snapshot::default();
        let base = match u32::from(header.baseline) {
            0 => &nothing,
            back => {
                let sequence = Sequence(header.sequence.0.wrapping_sub(back));
                let base = self.received.get(&sequence);
                base.ok_or(WireError::UnknownBaseline)?
            }
        };
        let own = read_delta(&mut reader, &base.own, MAX_OWN_STATE)?;
        reader.finish()?;
        Ok(Snapshot {
            tick: header.tick,
            paused: header.paused,
            epoch: header.epoch,
            arrival: header.arrival,
            notices: header.notices,
            own,
        })
    }

    /// The newest snapshot read, which is the one to acknowledge.
    pub fn newest(&self) -> Option<Sequence> {
        self.received.last_key_value().map(|(&newest, _)| newest)
    }

    fn oldest_kept(&self) -> Sequence {
        Sequence(self.newest().unwrap_or_default().0.saturating_sub(WINDOW))
    }
}
