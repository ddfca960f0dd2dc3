//! Playing each cue once on a client, and taking back those that it predicted wrongly.

use std::collections::{BTreeSet, VecDeque};

use super::packed_hit::rounded;
use crate::{ActorId, Cause, Cue, CueKind, Event, EventKind, Span, Time};

/// How long it is remembered that something has played.
const MEMORY: Span = Span::from_flicks(Span::SECOND.flicks() * 30);

/// Remembers which cues and hits a client has played, whether it predicted them or was told.
#[derive(Debug, Default)]
pub struct Played {
    ids: BTreeSet<(ActorId, Cause)>,
    by_age: VecDeque<(Time, (ActorId, Cause))>,
    newest: Time,
    /// One-shots that were predicted, and that the server has not told of yet.
    predicted: VecDeque<Prediction>,
    retractions: Vec<Event>,
}

#[derive(Debug)]
struct Prediction {
    at: Time,
    id: (ActorId, Cause),
    cue: Cue,
    is_retracted: bool,
}

impl Prediction {
    /// Whether a player would take the two for one, by their actor, tag, source and place.
    fn looks_like(&self, actor: ActorId, cue: &Cue) -> bool {
        let looks = |cue: &Cue| (cue.tag, cue.source, cue.hit.map(rounded));
        self.id.0 == actor && looks(&self.cue) == looks(cue)
    }

    fn retract(&mut self, at: Time) -> Option<Event> {
        let was_retracted = std::mem::replace(&mut self.is_retracted, true);
        (!was_retracted).then(|| Event {
            at,
            actor: self.id.0,
            kind: EventKind::CueRetracted(Box::new(self.cue.clone())),
        })
    }
}

/// What tells an event that must play only once from all others.
fn identity(event: &Event) -> Option<(ActorId, Cause)> {
    let id = match &event.kind {
        EventKind::Cue(cue) if cue.kind == CueKind::Executed => cue.id.then(0),
        EventKind::Cue(cue) if cue.kind == CueKind::Added => cue.id.then(1),
        EventKind::Hit(outcome) => outcome.id.then(2),
        _ => return None,
    };
    Some((event.actor, id))
}

fn one_shot(event: &Event) -> Option<&Cue> {
    match &event.kind {
        EventKind::Cue(cue) if cue.kind == CueKind::Executed => Some(cue),
        _ => None,
    }
}

impl Played {
    /// Whether to pass on an event that the client has predicted. A one-shot cue, a hit and the
    /// start of a looping cue pass only the first time, and never when they are too old to tell.
    ///
    /// A one-shot that strikes another actor than was predicted passes again. Pass on its
    /// [retraction](Self::drain_retractions) first.
    pub fn admit(&mut self, event: &Event) -> bool {
        let (Some(id), Some(cue)) = (identity(event), one_shot(event)) else {
            return self.is_new(event);
        };
        self.make_way_for(id, cue, event.at);
        let admitted = self.is_new(event);
        if admitted {
            self.predicted.push_back(Prediction {
                at: event.at,
                id,
                cue: cue.clone(),
                is_retracted: false,
            });
        }
        admitted
    }

    /// The same for an event that the server tells of, which happened up to `delay` before its time.
    ///
    /// A one-shot does not pass if one like it was predicted for that moment, whatever its id. The
    /// ids differ when the server missed a press, and fired because the button seemed still held.
    pub fn admit_told(&mut self, event: &Event, delay: Span) -> bool {
        let (Some(id), Some(cue)) = (identity(event), one_shot(event)) else {
            return self.is_new(event);
        };
        // A press fires as its tick begins, which may be the very time of the snapshot before.
        let then = event.at - delay..=event.at;
        let is_alike = |it: &Prediction| then.contains(&it.at) && it.looks_like(event.actor, cue);
        if !self.predicted.iter().any(is_alike) {
            self.make_way_for(id, cue, event.at);
        }
        let is_new = self.is_new(event);
        let alike = self.predicted.iter().position(is_alike);
        let same_id = self.predicted.iter().position(|it| it.id == id);
        // Each prediction stands for one of the server's cues, so one is used up here.
        let used = match (same_id, alike) {
            // It has come early. Its own prediction is left for the cue whose place it has taken.
            (Some(own), Some(alike)) if self.predicted[own].at > event.at => {
                self.predicted[own].id = self.predicted[alike].id;
                alike
            }
            (Some(own), _) => own,
            // The missed press may still fire, with the id that was predicted.
            (None, Some(alike)) if is_new => {
                self.ids.remove(&self.predicted[alike].id);
                alike
            }
            (None, _) => return is_new,
        };
        self.predicted.remove(used);
        false
    }

    /// Retracts the one-shots that were predicted for `time` or before, and that the server has not
    /// told of. Call it once the server must have told of all that happened by then.
    pub fn settle(&mut self, time: Time) {
        let untold = self.predicted.iter_mut().filter(|it| it.at <= time);
        let retractions = untold.filter_map(|it| it.retract(self.newest.max(time)));
        self.retractions.extend(retractions);
    }

    /// Takes a [`CueRetracted`](EventKind::CueRetracted) event for each cue that has turned out wrong.
    pub fn drain_retractions(&mut self) -> impl Iterator<Item = Event> {
        self.retractions.drain(..)
    }

    /// Retracts and forgets a prediction of the same cue that struck somebody else, or nobody.
    fn make_way_for(&mut self, id: (ActorId, Cause), cue: &Cue, at: Time) {
        let struck = |cue: &Cue| cue.hit.and_then(|hit| hit.actor);
        let is_wrong = |it: &Prediction| it.id == id && struck(&it.cue) != struck(cue);
        let index = self.predicted.iter().position(is_wrong);
        if let Some(mut wrong) = index.and_then(|index| self.predicted.remove(index)) {
            self.retractions.extend(wrong.retract(at));
            self.ids.remove(&id);
        }
    }

    fn is_new(&mut self, event: &Event) -> bool {
        let Some(id) = identity(event) else {
            return true;
        };
        self.forget_old(event.at);
        // Half, because the same thing may have played at another time in a prediction.
        let recent = (self.newest - event.at) * 2 < MEMORY;
        let admitted = recent && self.ids.insert(id);
        if admitted {
            self.by_age.push_back((self.newest, id));
        }
        admitted
    }

    fn forget_old(&mut self, now: Time) {
        self.newest = self.newest.max(now);
        let cutoff = self.newest - MEMORY;
        while let Some((_, id)) = self.by_age.pop_front_if(|(at, _)| *at < cutoff) {
            self.ids.remove(&id);
        }
        while self.predicted.pop_front_if(|it| it.at < cutoff).is_some() {}
    }
}
