//! Saves specs, hits, payloads and cues.

use super::Saver;
use crate::effect::Details;
use crate::formula::{Capture, Part, Side};
use crate::save::schema::{self, SavedActorId};
use crate::{Causer, Cue, Hit, Payload, Spec, Tag};

impl Saver<'_> {
    /// A zone can be given a level that is no number. It never applies such a spec.
    pub(super) fn specs(&self, specs: &[Spec]) -> Vec<schema::Spec> {
        specs
            .iter()
            .filter(|spec| spec.level.is_finite())
            .map(|spec| self.spec(spec))
            .collect()
    }

    pub(super) fn spec(&self, spec: &Spec) -> schema::Spec {
        schema::Spec {
            id: spec.cause.into(),
            effect: self.name(spec.effect),
            level: spec.level,
            source: spec.source.map(SavedActorId),
            context: spec
                .details
                .as_deref()
                .map(|details| Box::new(self.context(details))),
        }
    }

    fn context(&self, details: &Details) -> schema::Context {
        schema::Context {
            source_tags: self.names(details.source_tags.iter()),
            source_level: details.source_level,
            target_tags: self.names(details.target_tags.iter()),
            captured: details
                .captured
                .iter()
                .map(|(capture, value)| self.capture(capture, *value))
                .collect(),
            caller_values: self.caller_values(&details.caller_values),
            ability: details.ability.map(|ability| self.name(ability)),
            causer: details.causer.map(|causer| match causer {
                Causer::Projectile(kind) => schema::Causer::Projectile(self.name(kind)),
                Causer::Zone(kind) => schema::Causer::Zone(self.name(kind)),
                Causer::Actor(actor) => schema::Causer::Actor(SavedActorId(actor)),
            }),
            hit: details.hit.map(|hit| self.hit(&hit)),
            luck: details.luck.map(Into::into),
            cast: details.cast.map(Into::into),
            scale: details.scale.map(|it| [it.magnitude, it.duration]),
            summon: details.summon.map(SavedActorId),
        }
    }

    pub(super) fn caller_values(&self, values: &[(Tag, f64)]) -> Vec<(String, f64)> {
        values
            .iter()
            .map(|&(tag, value)| (self.name(tag), value))
            .collect()
    }

    fn capture(&self, capture: &Capture, value: f64) -> schema::Capture {
        schema::Capture {
            attribute: self.name(capture.attribute),
            value,
            of_source: capture.side == Side::Other,
            part: match capture.part {
                Part::Current => schema::Part::Current,
                Part::Base => schema::Part::Base,
                Part::Bonus => schema::Part::Bonus,
            },
            snapshot: capture.snapshot,
            source_tag: capture.source_tag.map(|tag| self.name(tag)),
            target_tag: capture.target_tag.map(|tag| self.name(tag)),
        }
    }

    pub(super) fn hit(&self, hit: &Hit) -> schema::Hit {
        schema::Hit {
            actor: hit.actor.map(SavedActorId),
            point: hit.point.into(),
            normal: hit.normal.into(),
            distance: hit.distance,
            zone: hit.zone.map(|zone| self.name(zone)),
            placeless: hit.is_placeless,
        }
    }

    pub(super) fn payload(&self, payload: &Payload) -> schema::Payload {
        schema::Payload {
            instigator: payload.instigator.map(SavedActorId),
            target: payload.target.map(SavedActorId),
            magnitude: payload.magnitude_f64(),
            tags: self.names(payload.tags.iter()),
            hit: payload.hit.map(|hit| self.hit(&hit)),
        }
    }

    pub(super) fn cue(&self, cue: &Cue) -> schema::Cue {
        schema::Cue {
            id: cue.id.into(),
            tag: self.name(cue.tag),
            source: cue.source.map(SavedActorId),
            level: cue.level,
            magnitude: cue.magnitude_f64,
            tags: self.names(cue.tags.iter()),
            hit: cue.hit.map(|hit| self.hit(&hit)),
            montage: cue.montage.map(|montage| schema::Montage {
                started: self.time(montage.started_at),
                length: montage.length.into(),
                rate: montage.exact_rate,
            }),
        }
    }
}
