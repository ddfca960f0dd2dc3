//! Events that leave no trace in an actor's state, and so must be told.

use super::packed_hit::rounded;
use super::packing::{CONTENT_ORDER, Context};
use super::view::{cue_fits, public_cue};
use super::wire::{BitReader, BitWriter, WireError};
use crate::{ActorId, Content, Cue, CueKind, Event, EventKind, Hit, Outcome, Time, ZoneId};

/// A one-shot cue, a hit or a pickup, as the server tells of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Happening {
    actor: ActorId,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Cue(Cue),
    Hit(Outcome),
    PickedUp(ZoneId),
}

impl Happening {
    /// The happening in an event, if it is one, as the actor's owner may know it. Its hit is
    /// rounded to a 128th of a unit.
    pub fn new(actor: ActorId, event: &EventKind) -> Option<Self> {
        let kind = match event {
            EventKind::Cue(cue) if cue.kind == CueKind::Executed => Kind::Cue(Cue {
                hit: cue.hit.map(rounded),
                ..(**cue).clone()
            }),
            EventKind::Hit(outcome) => Kind::Hit(Outcome {
                hit: outcome.hit.map(rounded),
                ..(**outcome).clone()
            }),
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

    /// Writes it. It takes fewer bits after a `previous` one of the same blow, which the reader
    /// must have just read.
    pub fn write(&self, out: &mut BitWriter, previous: Option<&Self>) {
        let mut context = previous.map_or_else(Context::default, Self::context);
        context.write_actor(out, Some(self.actor));
        match &self.kind {
            Kind::Cue(cue) => {
                out.flag(true);
                context.write_cue(out, cue, CueKind::Executed);
            }
            Kind::Hit(outcome) => {
                out.flag(false);
                out.flag(true);
                context.write_outcome(out, outcome);
            }
            Kind::PickedUp(zone) => {
                out.flag(false);
                out.flag(false);
                out.number(zone.0, CONTENT_ORDER);
            }
        }
    }

    /// Reads what [`write`](Self::write) wrote.
    pub fn read(reader: &mut BitReader, previous: Option<&Self>) -> Result<Self, WireError> {
        let mut context = previous.map_or_else(Context::default, Self::context);
        let actor = context.read_actor(reader)?.ok_or(WireError::Malformed)?;
        let kind = match reader.flag()? {
            true => Kind::Cue(context.read_cue(reader, CueKind::Executed)?),
            false if reader.flag()? => Kind::Hit(context.read_outcome(reader)?),
            false => Kind::PickedUp(ZoneId(reader.number(CONTENT_ORDER)?)),
        };
        Ok(Self { actor, kind })
    }

    fn context(&self) -> Context {
        match &self.kind {
            Kind::Cue(cue) => Context::after(self.actor, cue.source, cue.hit),
            Kind::Hit(outcome) => Context::after(self.actor, outcome.source, outcome.hit),
            Kind::PickedUp(_) => Context::after(self.actor, None, None),
        }
    }

    /// Happenings as bytes, each written after the one before.
    pub fn encode_all<'a>(happenings: impl IntoIterator<Item = &'a Self>) -> Vec<u8> {
        let (mut out, mut previous) = (BitWriter::default(), None);
        for happening in happenings {
            happening.write(&mut out, previous.replace(happening));
        }
        out.to_bytes()
    }

    /// Reads what [`encode_all`](Self::encode_all) wrote, as events at `at`.
    pub fn read_all(bytes: &[u8], content: &Content, at: Time) -> Result<Vec<Event>, WireError> {
        let (mut reader, mut all) = (BitReader::new(bytes), Vec::new());
        while !reader.is_finished() {
            all.push(Self::read(&mut reader, all.last())?);
        }
        let events = all.into_iter().map(|it| it.into_event(content, at));
        events.collect()
    }

    /// It as an event at `at`, if `content` defines all that it names.
    pub fn into_event(self, content: &Content, at: Time) -> Result<Event, WireError> {
        let kind = self.kind.into_event(content).ok_or(WireError::Malformed)?;
        let actor = self.actor;
        Ok(Event { at, actor, kind })
    }
}

impl Kind {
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
