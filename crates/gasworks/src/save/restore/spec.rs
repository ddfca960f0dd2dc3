//! Restores specs, hits, payloads and cues.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Loader;
use crate::ability::Scale;
use crate::effect::Details;
use crate::formula::{Capture, Part, Side};
use crate::save::schema;
use crate::{Causer, Cue, CueKind, Hit, Montage, Payload, Spec, Tag, TagSet};

impl Loader<'_> {
    pub(super) fn specs(&mut self, saved: &[schema::Spec]) -> Vec<Spec> {
        saved.iter().filter_map(|spec| self.spec(spec)).collect()
    }

    pub(super) fn spec(&mut self, saved: &schema::Spec) -> Option<Spec> {
        Some(Spec {
            effect: self.find(&saved.effect)?,
            level: saved.level,
            source: self.link(saved.source),
            cause: saved.id.into(),
            details: saved
                .context
                .as_deref()
                .map(|context| Arc::new(self.details(context))),
        })
    }

    fn details(&mut self, saved: &schema::Context) -> Details {
        Details {
            source_tags: self.tags(&saved.source_tags),
            source_level: saved.source_level,
            target_tags: self.tags(&saved.target_tags),
            captured: saved
                .captured
                .iter()
                .filter_map(|it| Some((self.capture(it)?, it.value)))
                .collect(),
            caller_values: self.caller_values(&saved.caller_values),
            ability: self.find_if_named(&saved.ability),
            causer: saved.causer.as_ref().and_then(|causer| match causer {
                schema::Causer::Projectile(kind) => self.find(kind).map(Causer::Projectile),
                schema::Causer::Zone(kind) => self.find(kind).map(Causer::Zone),
                schema::Causer::Actor(actor) => Some(Causer::Actor(self.ids.get(*actor))),
            }),
            hit: saved.hit.as_ref().map(|hit| self.hit(hit)),
            luck: saved.luck.map(Into::into),
            cast: saved.cast.map(Into::into),
            summon: self.link(saved.summon),
            scale: saved.scale.map(|[magnitude, duration]| Scale {
                magnitude,
                duration,
            }),
        }
    }

    pub(super) fn caller_values(&mut self, saved: &[(String, f64)]) -> Vec<(Tag, f64)> {
        saved
            .iter()
            .filter_map(|(tag, value)| Some((self.find(tag)?, *value)))
            .collect()
    }

    fn capture(&mut self, saved: &schema::Capture) -> Option<Capture> {
        let mut filter = |tag: &Option<String>| {
            tag.as_deref()
                .map_or(Some(None), |tag| self.find(tag).map(Some))
        };
        Some(Capture {
            source_tag: filter(&saved.source_tag)?,
            target_tag: filter(&saved.target_tag)?,
            attribute: self.find(&saved.attribute)?,
            side: if saved.of_source {
                Side::Other
            } else {
                Side::Own
            },
            part: match saved.part {
                schema::Part::Current => Part::Current,
                schema::Part::Base => Part::Base,
                schema::Part::Bonus => Part::Bonus,
            },
            snapshot: saved.snapshot,
        })
    }

    /// Sorted first, since a set is slow to fill in any other order.
    fn tags(&mut self, names: &[String]) -> TagSet {
        let tags: BTreeSet<Tag> = names.iter().filter_map(|name| self.find(name)).collect();
        tags.into_iter().collect()
    }

    pub(super) fn hit(&mut self, saved: &schema::Hit) -> Hit {
        Hit {
            actor: self.link(saved.actor),
            point: saved.point.into(),
            normal: saved.normal.into(),
            distance: saved.distance,
            zone: self.find_if_named(&saved.zone),
            is_placeless: saved.placeless,
        }
    }

    pub(super) fn payload(&mut self, saved: &schema::Payload) -> Payload {
        Payload {
            instigator: self.link(saved.instigator),
            target: self.link(saved.target),
            tags: self.tags(&saved.tags),
            hit: saved.hit.as_ref().map(|hit| self.hit(hit)),
            ..Payload::default().with_magnitude_f64(saved.magnitude)
        }
    }

    pub(super) fn cue(&mut self, saved: &schema::Cue) -> Option<Cue> {
        let (tag, source) = (self.find(&saved.tag)?, self.link(saved.source));
        let cue = Cue {
            tags: self.tags(&saved.tags),
            hit: saved.hit.as_ref().map(|hit| self.hit(hit)),
            montage: saved.montage.as_ref().map(|montage| {
                Montage::new(
                    self.time(montage.started),
                    montage.length.into(),
                    montage.rate,
                )
            }),
            ..Cue::new(
                saved.id.into(),
                tag,
                CueKind::WhileActive,
                source,
                saved.level.into(),
            )
        };
        Some(cue.with_magnitude(saved.magnitude))
    }
}
