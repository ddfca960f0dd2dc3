//! What every machine knows of a round.

use gasworks::{Span, Team, Time};
use serde::{Deserialize, Serialize};

use crate::base::clock::Clock;
use crate::framework::player::PlayerId;

/// The round that is being played or has just ended, in a mode that has `rounds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    pub(super) number: u32,
    pub(super) result: Option<RoundResult>,
    pub(super) deadline: Option<Time>,
}

impl Round {
    /// Which round it is, from 1.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// How it has ended, during the intermission that follows it.
    pub fn result(&self) -> Option<RoundResult> {
        self.result
    }

    /// What is left of its time limit, or of the intermission.
    pub fn time_left(&self, clock: &Clock) -> Option<Span> {
        Some((self.deadline? - clock.now()).max(Span::ZERO))
    }
}

/// Who has won a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RoundResult {
    /// This team.
    Team(Team),
    /// This player, who is on no team.
    Player(PlayerId),
    /// Nobody.
    Draw,
}
