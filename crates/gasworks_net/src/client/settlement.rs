//! Working out the time up to which the server has told of all the own actor's cues.

use gasworks::prediction::Snapshot;
use gasworks::{Span, Time};

/// The server may play a cue this much later than was predicted, and it is still the same cue.
const LEEWAY: Span = Span::per_tick(10);

/// Input that is up to a second late still fires, and all that follows from it comes as late.
const LEEWAY_AFTER_LATE_INPUT: Span = Span::from_flicks(Span::SECOND.flicks() + LEEWAY.flicks());

#[derive(Default)]
pub(super) struct Settlement {
    told_until: Time,
    /// The newest snapshot by which input was reaching the server. It may yet fire any later press.
    heard_until: Time,
    last_late_input: Option<Time>,
    settled_until: Time,
}

impl Settlement {
    /// Notices arrive in order, so this one has told all that there is up to its time.
    pub fn note_happenings(&mut self, at: Time) {
        self.told_until = self.told_until.max(at);
    }

    /// `notices` is how many have arrived, modulo 256.
    pub fn note_snapshot(&mut self, snapshot: &Snapshot, at: Time, notices: u8) {
        if snapshot.notices == notices {
            self.note_happenings(at);
        }
        if let Some(arrival) = snapshot.arrival {
            self.heard_until = self.heard_until.max(at);
            self.last_late_input = self.last_late_input.max(arrival.is_late().then_some(at));
        }
    }

    /// The time up to which an untold prediction is wrong, if that has moved on.
    pub fn advance(&mut self) -> Option<Time> {
        let known_until = self.told_until.min(self.heard_until);
        let is_recent = |late| known_until - late < LEEWAY_AFTER_LATE_INPUT;
        let until = match self.last_late_input.is_some_and(is_recent) {
            true => known_until - LEEWAY_AFTER_LATE_INPUT,
            false => known_until - LEEWAY,
        };
        (until > self.settled_until).then(|| {
            self.settled_until = until;
            until
        })
    }
}
