//! Events that leave no trace in an actor's state, and so must be told.

use serde::{Deserialize, Serialize};

use super::packed_cue::PackedCue;
use super::view::{cue_fits, public_cue};
use super::wire::{Reader, WireError};
use crate::{ActorId, Content, Cue, CueKind, Event, EventKind, Hit, Outcome, Time, ZoneId};

/// A one-shot cue, a hit or a pickup, as the server tells of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Happening {
    actor: ActorId,
    kind: Kind<Cue>,
}

type Packed = (ActorId, Kind<PackedCue>);

impl From<Happening> for Packed {
    fn from(Happening { actor, kind }: Happening) -> Self {
        (
            actor,
            kind.map_cue(|cue| PackedCue::new(&cue, actor, CueKind::Executed)),
        )
    }
}

impl From<Packed> for Happening {
    fn from((actor, kind): Packed) -> Self {
        let kind = kind.map_cue(|cue| cue.unpack(actor, CueKind::Executed));
        Self { actor, kind }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Kind<C> {
    Cue(C),
    Hit(Outcome),
    PickedUp(ZoneId),
}

impl Happening {
    /// The happening in an event, if it is one, as the actor's owner may know it.
    pub fn new(actor: ActorId, event: &EventKind) -> Option<Self> {
        let kind = match event {
            EventKind::Cue(cue) if cue.kind == CueKind::Executed => Kind::Cue((**cue).clone()),
            EventKind::Hit(outcome) => Kind::Hit((**outcome).clone()),
            EventKind::PickedUp { zone, .. } => Kind::PickedUp(*zone),
            _ => return None,
        };
        Some(Self { actor, kind })
    }

    /// What onlookers may know of it.
    pub fn for_onlookers(&self, content: &Content) -> Option<Self> {
        let Kind::Cue(cue) = &self.kind else {
            return None;
        };
        let (actor, kind) = (self.actor, Kind::Cue(public_cue(content, cue.clone())?));
        Some(Self { actor, kind })
    }

    /// For a hit by another actor: the attacker, and what it may know.
    pub fn for_attacker(&self, content: &Content) -> Option<(ActorId, Self)> {
        let Kind::Hit(outcome) = &self.kind else {
            return None;
        };
        let attacker = outcome.source.filter(|&source| source != self.actor)?;
        let public = outcome
            .tags
            .iter()
            .filter(|&tag| !content.is_owner_only(tag));
        let kind = Kind::Hit(Outcome {
            tags: public.collect(),
            ..outcome.clone()
        });
        let actor = self.actor;
        Some((attacker, Self { actor, kind }))
    }

    /// For a cue with a hit on an actor: that actor.
    pub fn struck(&self) -> Option<ActorId> {
        match &self.kind {
            Kind::Cue(cue) => cue.hit?.actor,
            _ => None,
        }
    }

    /// Makes a cue's hit one on a wall.
    pub fn forget_struck(&mut self) {
        if let Kind::Cue(Cue { hit: Some(hit), .. }) = &mut self.kind {
            *hit = Hit::new(hit.point, hit.normal, hit.distance);
        }
    }

    /// Reads happenings that were written one after another, as events at `at`.
    pub fn read_all(bytes: &[u8], content: &Content, at: Time) -> Result<Vec<Event>, WireError> {
        let (mut reader, mut events) = (Reader(bytes), Vec::new());
        while !reader.0.is_empty() {
            let Happening { actor, kind } = reader.read()?;
            let kind = kind.into_event(content).ok_or(WireError::Malformed)?;
            events.push(Event { at, actor, kind });
        }
        Ok(events)
    }
}

impl<C> Kind<C> {
    fn map_cue<D>(self, convert: impl FnOnce(C) -> D) -> Kind<D> {
        match self {
            Self::Cue(cue) => Kind::Cue(convert(cue)),
            Self::Hit(outcome) => Kind::Hit(outcome),
            Self::PickedUp(zone) => Kind::PickedUp(zone),
        }
    }
}

impl Kind<Cue> {
    fn into_event(self, content: &Content) -> Option<EventKind> {
        match self {
            Self::Cue(cue) => (cue.kind == CueKind::Executed && cue_fits(content, &cue))
                .then(|| EventKind::Cue(Box::new(cue))),
            Self::Hit(outcome) => (content.defines(outcome.effect)
                && outcome.tags.iter().all(|tag| content.defines(tag)))
            .then(|| EventKind::Hit(Box::new(outcome))),
            Self::PickedUp(zone) => content
                .defines(zone)
                .then_some(EventKind::PickedUp { zone }),
        }
    }
}
