//! Events in one shape, with names in place of ids, to show and to count.

use std::collections::BTreeSet;

use gasworks::prediction::Influence;
use gasworks::{
    ActorId, Cue, CueKind, EffectRefusal, Event, EventKind, Readable, Tag, TagSet, Time,
};
use serde::Serialize;

use super::cast::Cast;
use super::topic::{Topic, cue_result, effect_result, error_result, refusal_result};

#[derive(Serialize)]
pub(crate) struct Record {
    #[serde(rename = "event")]
    pub topic: Topic,
    pub actor: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    pub text: String,
    /// It follows from another event, so a reader is spared it.
    #[serde(skip)]
    pub implied: bool,
    #[serde(skip)]
    pub actor_id: ActorId,
    #[serde(skip)]
    pub source_id: Option<ActorId>,
    #[serde(skip)]
    pub tag_set: TagSet,
    #[serde(skip)]
    pub cue: Option<Tag>,
}

impl Record {
    /// A tag that comes or goes changes its count too.
    pub fn covers(&self, topic: Topic) -> bool {
        self.topic == topic || (self.topic, topic) == (Topic::TagPresence, Topic::TagCount)
    }

    fn result(self, result: &'static str) -> Self {
        Self {
            result: Some(result),
            ..self
        }
    }

    fn value(self, value: f64) -> Self {
        Self {
            value: Some(value),
            ..self
        }
    }

    fn from(self, source_id: Option<ActorId>) -> Self {
        Self { source_id, ..self }
    }

    fn tagged(self, tags: &TagSet) -> Self {
        Self {
            tag_set: tags.clone(),
            ..self
        }
    }
}

/// Starts the records of one actor.
#[derive(Clone, Copy)]
struct RecordBuilder(ActorId);

impl RecordBuilder {
    fn plain(self, topic: Topic, text: impl Into<String>) -> Record {
        let (actor, text, tags, tag_set) =
            (String::new(), text.into(), Vec::new(), TagSet::default());
        Record {
            topic,
            actor,
            name: None,
            from: None,
            result: None,
            value: None,
            tags,
            text,
            implied: false,
            actor_id: self.0,
            source_id: None,
            tag_set,
            cue: None,
        }
    }

    fn about(self, topic: Topic, name: &str, what: impl std::fmt::Display) -> Record {
        Record {
            name: Some(name.into()),
            ..self.plain(topic, format!("{name} {what}"))
        }
    }

    fn tag(self, name: &str, old: u32, new: u32) -> Record {
        let record = match (old, new) {
            (0, _) => self.about(Topic::TagPresence, name, "added"),
            (_, 0) => self.about(Topic::TagPresence, name, "removed"),
            _ => self.about(Topic::TagCount, name, format!("held x{new}")),
        };
        record
            .result(if new > old { "added" } else { "removed" })
            .value(new.into())
    }

    fn removal(self, name: &str, stacks: u16, expired: bool) -> Record {
        let record = match stacks {
            0 => self.about(
                Topic::Removed,
                name,
                if expired { "expired" } else { "removed" },
            ),
            _ => self.about(Topic::Unstacked, name, format!("down to x{stacks}")),
        };
        record
            .result(if expired { "expired" } else { "early" })
            .value(stacks.into())
    }

    fn cue(self, name: &str, cue: &Cue) -> Record {
        let (result, magnitude) = (
            cue_result(cue.kind),
            cue.magnitude_f64
                .map(|magnitude| format!(" ({})", Readable(magnitude)))
                .unwrap_or_default(),
        );
        let record = self
            .about(Topic::Cue, name, format!("{result}{magnitude}"))
            .result(result)
            .from(cue.source)
            .tagged(&cue.tags);
        Record {
            value: cue.magnitude_f64,
            cue: Some(cue.tag),
            implied: cue.kind == CueKind::WhileActive,
            ..record
        }
    }
}

impl Cast<'_> {
    /// The record of a correction on the client of `actor`.
    pub fn correction(&self, actor: ActorId, cause: Influence) -> Record {
        let text = format!("its client is corrected ({})", cause.name());
        self.with_names(
            RecordBuilder(actor)
                .plain(Topic::Corrected, text)
                .result(cause.name()),
        )
    }

    pub fn records(&self, events: &[Event]) -> impl Iterator<Item = (Time, Record)> {
        let changed_tag = |event: &Event| {
            if let EventKind::TagChanged { tag, .. } = event.kind {
                Some(tag)
            } else {
                None
            }
        };
        let parents: BTreeSet<_> = events
            .iter()
            .filter_map(|event| {
                Some((
                    event.at,
                    event.actor,
                    self.content.parent(changed_tag(event)?)?,
                ))
            })
            .collect();
        events.iter().filter_map(move |event| {
            let mut record = self.with_names(self.record(event)?);
            record.implied |= changed_tag(event)
                .is_some_and(|tag| parents.contains(&(event.at, event.actor, tag)));
            Some((event.at, record))
        })
    }

    fn with_names(&self, mut record: Record) -> Record {
        record.actor = self.name(record.actor_id);
        record.from = record.source_id.map(|source| self.name(source));
        record.tags = record
            .tag_set
            .iter()
            .map(|tag| self.content.name(tag).into())
            .collect();
        if !record.tags.is_empty() {
            record.text += &format!(" [{}]", record.tags.join(", "));
        }
        if let Some(source) = record
            .from
            .as_ref()
            .filter(|&source| *source != record.actor)
        {
            record.text += &format!(", from {source}");
        }
        record
    }

    fn record(&self, event: &Event) -> Option<Record> {
        let (new, content) = (RecordBuilder(event.actor), self.content);
        Some(match event.kind {
            EventKind::AttributeChanged {
                attribute,
                old_f64: old,
                new_f64: value,
                instigator,
                ..
            } => new
                .about(
                    Topic::Changed,
                    content.name(attribute),
                    format!("{} -> {}", Readable(old), Readable(value)),
                )
                .value(value)
                .from(instigator),
            EventKind::TagChanged {
                tag,
                old,
                new: count,
                ..
            } => new.tag(content.name(tag), old, count),
            EventKind::EffectApplied {
                effect,
                stacks,
                source,
                ..
            } => {
                let what = if stacks > 1 {
                    format!("applied x{stacks}")
                } else {
                    "applied".into()
                };
                new.about(Topic::Applied, content.name(effect), what)
                    .value(stacks.into())
                    .from(source)
            }
            EventKind::EffectRefused {
                effect,
                refusal,
                source,
                ..
            } => {
                let ward = if let EffectRefusal::Immune(ward) = refusal {
                    format!(" through {}", content.name(ward))
                } else {
                    String::new()
                };
                new.about(
                    Topic::EffectRefused,
                    content.name(effect),
                    format!("refused: {refusal}{ward}"),
                )
                .result(effect_result(refusal))
                .from(source)
            }
            EventKind::EffectTicked { effect, .. } => {
                new.about(Topic::Ticked, content.name(effect), "ticked")
            }
            EventKind::EffectInhibited {
                effect,
                inhibited: true,
                ..
            } => new.about(Topic::Inhibited, content.name(effect), "inhibited"),
            EventKind::EffectInhibited { effect, .. } => {
                new.about(Topic::Resumed, content.name(effect), "resumed")
            }
            EventKind::EffectRemoved {
                effect,
                stacks,
                expired,
                ..
            } => new.removal(content.name(effect), stacks, expired),
            EventKind::AbilityActivated { ability, .. } => {
                new.about(Topic::Activated, content.name(ability), "activated")
            }
            EventKind::AbilityEnded {
                ability, cancelled, ..
            } => {
                let result = if cancelled { "cancelled" } else { "finished" };
                new.about(Topic::Ended, content.name(ability), result)
                    .result(result)
            }
            EventKind::AbilityRefused {
                ability, refusal, ..
            } => new
                .about(
                    Topic::Refused,
                    content.name(ability),
                    format!("refused: {}", refusal.describe(content)),
                )
                .result(refusal_result(refusal)),
            EventKind::Cue(ref cue) => new.cue(content.name(cue.tag), cue),
            EventKind::CueRetracted(ref cue) => new
                .about(Topic::Retracted, content.name(cue.tag), "retracted")
                .from(cue.source),
            EventKind::Hit(ref hit) => new
                .about(
                    Topic::Hit,
                    content.name(hit.effect),
                    format!("hit for {}", Readable(hit.amount_f64)),
                )
                .value(hit.amount_f64)
                .from(hit.source)
                .tagged(&hit.tags),
            EventKind::Gameplay(ref message) => {
                let payload = &message.payload;
                new.about(
                    Topic::Received,
                    content.name(message.tag),
                    format!("received ({})", Readable(payload.magnitude_f64())),
                )
                .value(payload.magnitude_f64())
                .from(payload.instigator)
                .tagged(&payload.tags)
            }
            EventKind::LevelChanged {
                old, new: level, ..
            } => new
                .plain(Topic::Level, format!("level {old} -> {level}"))
                .value(level.into()),
            EventKind::ItemChanged {
                item,
                equipped: true,
                ..
            } => new.about(Topic::Equipped, content.name(item), "equipped"),
            EventKind::ItemChanged { item, .. } => {
                new.about(Topic::Stowed, content.name(item), "put away")
            }
            EventKind::PickedUp { zone, .. } => {
                new.about(Topic::PickedUp, content.name(zone), "picked up")
            }
            EventKind::Died { killer, .. } => new.plain(Topic::Died, "died").from(killer),
            EventKind::Respawned { .. } => new.plain(Topic::Respawned, "respawned"),
            EventKind::Fault(ref error) => new
                .plain(Topic::Fault, format!("FAULT: {error}"))
                .result(error_result(error)),
            _ => return None,
        })
    }
}
