//! What a client keeps of one slot, for later entries to be read against.

use std::collections::VecDeque;
use std::sync::Arc;

use gasworks::prediction::wire::WireError;

use super::Round;
use super::entry::Version;
use super::packet::MAX_TRENDS;
use super::trend::Trend;

/// Trends from before the server's baseline are kept for packets that were overtaken.
const SPARE_TRENDS: usize = 8;

#[derive(Default)]
pub(super) struct Versions {
    /// Oldest first.
    trends: VecDeque<(Round, Trend)>,
    /// By the lowest bits of their versions, each with the last round that had it.
    states: Vec<Option<(Round, Arc<[u8]>)>>,
}

impl Versions {
    /// The server's baselines only move on, so much older trends are forgotten here.
    pub fn trend(&mut self, round: Round) -> Result<Trend, WireError> {
        let index = self.trends.binary_search_by_key(&round, |it| it.0);
        let index = index.map_err(|_| WireError::UnknownBaseline)?;
        let (_, trend) = self.trends[index];
        self.trends.drain(..index.saturating_sub(SPARE_TRENDS));
        Ok(trend)
    }

    pub fn keep_trend(&mut self, round: Round, trend: Trend) {
        let index = self.trends.partition_point(|it| it.0 < round);
        self.trends.insert(index, (round, trend));
        if self.trends.len() > MAX_TRENDS as usize + 1 {
            self.trends.pop_front();
        }
    }

    /// The state that a packet of `round` means. One from a later round has taken its place.
    pub fn state(&self, version: Version, round: Round) -> Result<&[u8], WireError> {
        let kept = self.states.get(place(version)).and_then(Option::as_ref);
        let (_, state) = (kept.filter(|it| it.0 < round)).ok_or(WireError::UnknownBaseline)?;
        Ok(state)
    }

    pub fn keep_state(&mut self, version: Version, round: Round, state: &Arc<[u8]>) {
        let length = self.states.len().max(place(version) + 1);
        self.states.resize(length, None);
        let kept = &mut self.states[place(version)];
        if kept.as_ref().is_none_or(|it| it.0 < round) {
            *kept = Some((round, state.clone()));
        }
    }
}

fn place(version: Version) -> usize {
    (version.0 % Version::KEPT) as usize
}
