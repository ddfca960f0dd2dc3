//! The one-shot cues that wait for one client's next round.

use std::collections::VecDeque;

use gasworks::prediction::wire::BitWriter;
use gasworks::prediction::{Happening, Tick};
use log::warn;

use crate::connection::MAX_UNRELIABLE;

/// A batch is closed at this length, so that batches fill packets evenly.
const FULL_BATCH: usize = 384;

/// Any batch of one such cue fits a packet.
const MAX_CUE: usize = MAX_UNRELIABLE - FULL_BATCH - 64;

/// What a batch costs besides its cues.
const BATCH_BYTES: usize = 2;

/// A cue, encoded once for all clients.
#[derive(Debug)]
pub(crate) struct EncodedCue {
    alone: BitWriter,
    /// For a client that has just been sent the cue before it.
    in_a_row: BitWriter,
}

impl EncodedCue {
    pub fn new(cue: &Happening, previous: Option<&Happening>) -> Self {
        let [alone, in_a_row] = [None, previous].map(|previous| {
            let mut out = BitWriter::default();
            cue.write(&mut out, previous);
            out
        });
        Self { alone, in_a_row }
    }
}

#[derive(Debug, Default)]
pub(crate) struct CueQueue {
    batches: VecDeque<CueBatch>,
    /// The number of the cue that would follow the last.
    next_number: u64,
    pub dropped: u64,
    has_warned: bool,
}

#[derive(Debug)]
pub(super) struct CueBatch {
    pub tick: Tick,
    pub count: u32,
    pub bits: BitWriter,
}

impl CueQueue {
    /// `number` counts all the server's cues, shown to this client or not.
    pub fn add(&mut self, tick: Tick, number: u64, cue: &EncodedCue) {
        if cue.alone.byte_count() > MAX_CUE {
            self.dropped += 1;
            if !std::mem::replace(&mut self.has_warned, true) {
                warn!("a cue of more than {MAX_CUE} bytes is not sent to onlookers");
            }
            return;
        }
        let is_open = |it: &CueBatch| it.tick == tick && it.bits.byte_count() < FULL_BATCH;
        if !self.batches.back().is_some_and(is_open) {
            let (count, bits) = (0, BitWriter::with_capacity(FULL_BATCH));
            self.batches.push_back(CueBatch { tick, count, bits });
        }
        let batch = self.batches.back_mut().expect("one has been opened");
        let follows = batch.count > 0 && number == self.next_number;
        let bits = if batch.bits.flag(follows) {
            &cue.in_a_row
        } else {
            &cue.alone
        };
        batch.bits.append(bits);
        batch.count += 1;
        self.next_number = number + 1;
    }

    /// Gives up on the cues that are too old to be worth playing.
    pub fn drop_before(&mut self, tick: Tick) {
        while let Some(batch) = self.batches.pop_front_if(|it| it.tick < tick) {
            self.dropped += u64::from(batch.count);
        }
    }

    pub(super) fn clear(&mut self) {
        self.batches.clear();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// How many batches begin within `room` bytes, and their bytes.
    pub(super) fn fitting(&self, room: usize) -> (usize, usize) {
        let (mut count, mut bytes) = (0, 0);
        while bytes < room
            && let Some(batch) = self.batches.get(count)
        {
            (count, bytes) = (count + 1, bytes + batch.bits.byte_count() + BATCH_BYTES);
        }
        (count, bytes)
    }

    /// Takes the oldest batch if `send` has room for it.
    pub(super) fn send_oldest(&mut self, send: impl FnOnce(&CueBatch) -> bool) -> bool {
        self.batches.pop_front_if(|it| send(it)).is_some()
    }
}
