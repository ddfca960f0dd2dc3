//! What a server did to one player, tick by tick.

use std::collections::VecDeque;
use std::sync::Arc;

use gasworks::prediction::{InputFrame, JournalEntry, Tick};

/// At the usual rates, a client times out long before it could be corrected over more ticks.
const MAX_TICKS: usize = 1024;

/// A server's recent ticks of one player, for an [`Audit`](super::Audit).
///
/// Whatever changes between the end of one tick and the beginning of the next is the game's
/// command. Inside a tick, only the [journal's entries](JournalEntry) excuse anything.
#[derive(Debug, Default)]
pub struct ServerLog {
    ticks: VecDeque<LoggedTick>,
    running: Option<LoggedTick>,
}

#[derive(Debug)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LoggedTick {
    pub tick: Tick,
    /// Encoded own states. Most ticks start as the last one ended, and share its bytes.
    pub start: Arc<[u8]>,
    pub end: Arc<[u8]>,
    pub input: InputFrame,
    pub entries: Vec<JournalEntry>,
    pub is_excused: bool,
}

impl ServerLog {
    /// Notes the player's [encoded](gasworks::prediction::OwnState::encode) state just before `input`
    /// is applied.
    pub fn begin_tick(&mut self, tick: Tick, state: Vec<u8>, input: InputFrame) {
        let start = match self.ticks.back() {
            Some(last) if *last.end == state => last.end.clone(),
            _ => state.into(),
        };
        self.running = Some(LoggedTick {
            tick,
            start,
            end: Arc::default(),
            input,
            entries: Vec::new(),
            is_excused: false,
        });
    }

    /// Says that the game has changed the player in mid-tick, in a way that no journal follows.
    pub fn excuse_tick(&mut self) {
        if let Some(running) = &mut self.running {
            running.is_excused = true;
        }
    }

    /// Notes the state once all that is predicted has run, and what the journal says of the player.
    pub fn end_tick(&mut self, state: Vec<u8>, entries: Vec<JournalEntry>) {
        let Some(mut logged) = self.running.take() else {
            return;
        };
        (logged.end, logged.entries) = (state.into(), entries);
        self.push(logged);
    }

    pub(super) fn push(&mut self, logged: LoggedTick) {
        if self
            .ticks
            .back()
            .is_some_and(|last| last.tick + 1 != logged.tick)
        {
            self.ticks.clear();
        } else if self.ticks.len() == MAX_TICKS {
            self.ticks.pop_front();
        }
        self.ticks.push_back(logged);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.ticks.is_empty()
    }

    pub(super) fn get(&self, tick: Tick) -> Option<&LoggedTick> {
        let first = self.ticks.front()?.tick;
        self.ticks.get(tick.0.checked_sub(first.0)? as usize)
    }
}
