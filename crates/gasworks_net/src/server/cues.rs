//! Recent one-shot cues that anyone may see, encoded once for all.

use std::collections::VecDeque;

use gasworks::ActorId;
use gasworks::prediction::Happening;

use crate::snapshot::EncodedCue;

/// Cues are numbered, so that each client can keep its own place among them.
#[derive(Default)]
pub(super) struct PublicCues {
    first: u64,
    cues: VecDeque<PublicCue>,
    newest: Option<Happening>,
}

pub(super) struct PublicCue {
    pub actor: ActorId,
    /// The actor that its hit is on.
    pub struck: Option<ActorId>,
    pub encoded: EncodedCue,
}

impl PublicCues {
    /// The number that the next cue will have.
    pub fn end(&self) -> u64 {
        self.first + self.cues.len() as u64
    }

    pub fn push(&mut self, actor: ActorId, cue: Happening) {
        self.cues.push_back(PublicCue {
            actor,
            struck: cue.struck(),
            encoded: EncodedCue::new(&cue, self.newest.as_ref()),
        });
        self.newest = Some(cue);
    }

    /// Each cue from this number on.
    pub fn since(&self, number: u64) -> impl Iterator<Item = &PublicCue> {
        self.cues.range((number - self.first) as usize..)
    }

    pub fn forget_before(&mut self, number: u64) {
        self.cues.drain(..(number - self.first) as usize);
        self.first = number;
    }
}
