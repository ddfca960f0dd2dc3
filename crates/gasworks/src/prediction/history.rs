//! What a client did and predicted in the ticks that the server has yet to confirm.

use std::collections::VecDeque;

use super::input_packet::MAX_FRAMES;
use super::{InputFrame, InputPacket, Tick};

/// How many frames a packet holds when the client keeps an even pace.
const REDUNDANT_FRAMES: usize = 8;

#[derive(Debug)]
struct Entry {
    tick: Tick,
    frame: Option<InputFrame>,
    state: Option<Vec<u8>>,
}

/// A client's input for each recent tick, and its encoded state after that tick.
#[derive(Debug, Default)]
pub struct History {
    /// Oldest first. A client that skips ticks leaves gaps.
    entries: VecDeque<Entry>,
    newest_sent: Tick,
}

impl History {
    /// Keeps the input for a tick.
    pub fn record_input(&mut self, tick: Tick, frame: InputFrame) {
        self.entry(tick).frame = Some(frame);
    }

    /// Keeps the state after a tick, and gives back the one that it replaces.
    pub fn record_state(&mut self, tick: Tick, state: Vec<u8>) -> Option<Vec<u8>> {
        self.entry(tick).state.replace(state)
    }

    /// The input for a tick.
    pub fn input(&self, tick: Tick) -> Option<&InputFrame> {
        self.entries[self.find(tick).ok()?].frame.as_ref()
    }

    /// The state after a tick.
    pub fn state(&self, tick: Tick) -> Option<&[u8]> {
        self.entries[self.find(tick).ok()?].state.as_deref()
    }

    /// Where a tick is, or else where it would go.
    fn find(&self, tick: Tick) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&tick, |entry| entry.tick)
    }

    fn entry(&mut self, tick: Tick) -> &mut Entry {
        let index = self.find(tick).unwrap_or_else(|index| {
            let (frame, state) = (None, None);
            self.entries.insert(index, Entry { tick, frame, state });
            index
        });
        &mut self.entries[index]
    }

    /// Takes the server's state for a tick, and forgets all before it.
    ///
    /// Restore that state and replay the later input unless the verdict is [`Verdict::Agreed`].
    pub fn confirm(&mut self, tick: Tick, state: &[u8]) -> Verdict {
        while self.entries.pop_front_if(|it| it.tick < tick).is_some() {}
        match self.record_state(tick, state.to_vec()) {
            Some(predicted) if predicted == state => Verdict::Agreed,
            Some(predicted) => Verdict::Mispredicted(predicted),
            None => Verdict::NotPredicted,
        }
    }

    /// The frames to send now: those not sent yet, and the last few again.
    pub fn packet(&mut self) -> InputPacket {
        let mut packet = InputPacket::default();
        let newest = self.entries.back().map(|it| it.tick).unwrap_or_default();
        let unsent = newest.since(self.newest_sent) as usize;
        let count = (unsent + 2).clamp(REDUNDANT_FRAMES, MAX_FRAMES);
        packet.frames.reserve(count);
        for (age, entry) in (0..).zip(self.entries.iter().rev().take(count)) {
            let tick = entry.tick;
            let Some(frame) = entry.frame.as_ref().filter(|_| newest.since(tick) == age) else {
                break;
            };
            packet.first = tick;
            packet.frames.push(frame.clone());
        }
        packet.frames.reverse();
        self.newest_sent = newest;
        packet
    }
}

/// How the server's state for a tick compares with the client's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// They are the same, so the later ticks stand.
    Agreed,
    /// The client had predicted this instead.
    Mispredicted(Vec<u8>),
    /// The client never ran that tick: it has just joined, or has fallen behind.
    NotPredicted,
}
