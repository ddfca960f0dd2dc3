//! A short history of an actor's own place and attributes, for the abilities that read its past.

use serde::{Deserialize, Serialize};

use crate::content::Definitions;
use crate::runtime::Operation;
use crate::{AbilitySystem, AttributeId, Span, Time, Vector};

/// An ability may look back this many seconds.
pub(crate) const LONGEST_RECALL: f64 = 10.0;
const SAMPLES_A_SECOND: u32 = 10;
const INTERVAL: Span = Span::per_tick(SAMPLES_A_SECOND);
pub(crate) const MAX_SAMPLES: usize = LONGEST_RECALL as usize * SAMPLES_A_SECOND as usize + 2;
/// A sample is taken just after its instant, so that it has all that was done then.
const JUST_AFTER: Span = Span::from_flicks(1);

/// What an ability reads of the past.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recall {
    /// Sorted.
    pub attributes: Vec<AttributeId>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Past {
    pub attributes: Vec<AttributeId>,
    /// A ring, so that a new sample changes few bytes of a snapshot.
    pub samples: Vec<Sample>,
    pub capacity: usize,
    /// Where the oldest is in the ring.
    pub oldest: usize,
    pub next_sample_at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub position: Option<Vector>,
    pub teleports: u8,
    /// One for each of the attributes.
    pub values: Vec<f64>,
}

impl Recall {
    pub fn include(&mut self, attributes: &[AttributeId], span: Span) {
        self.attributes.extend(attributes);
        self.attributes.sort_unstable();
        self.attributes.dedup();
        self.span = self.span.max(span);
    }
}

impl Past {
    /// The sample at or before `time`, the one after it, and how far `time` lies between them. The
    /// oldest stands for all earlier times.
    fn around(&self, time: Time) -> Option<([&Sample; 2], f32)> {
        let newest = self.samples.len().checked_sub(1)?;
        let oldest_at = self.next_sample_at - JUST_AFTER - INTERVAL * self.samples.len() as i64;
        let since = (time - oldest_at).flicks().max(0);
        let index = (since / INTERVAL.flicks()) as usize;
        let fraction = (since % INTERVAL.flicks()) as f32 / INTERVAL.flicks() as f32;
        let sample =
            |index: usize| &self.samples[(self.oldest + index.min(newest)) % self.samples.len()];
        Some(([sample(index), sample(index.saturating_add(1))], fraction))
    }

    fn add(&mut self, sample: Sample) {
        if self.samples.len() < self.capacity {
            self.samples.push(sample);
        } else {
            self.samples[self.oldest] = sample;
            self.oldest = (self.oldest + 1) % self.samples.len();
        }
    }
}

impl AbilitySystem {
    pub(crate) fn position_at(&self, time: Time) -> Option<Vector> {
        let ([before, after], fraction) = self.kit().past.as_ref()?.around(time)?;
        let moved_to = after
            .position
            .filter(|_| after.teleports == before.teleports);
        let from = before.position?;
        Some(from.lerp(moved_to.unwrap_or(from), fraction))
    }

    pub(crate) fn value_at(&self, attribute: AttributeId, time: Time) -> Option<f64> {
        let past = self.kit().past.as_ref()?;
        let column = past.attributes.iter().position(|&it| it == attribute)?;
        past.around(time)?.0[0].values.get(column).copied()
    }

    /// Keeps just the history that its granted abilities read.
    pub(crate) fn fit_past(&mut self, content: &Definitions, now: Time) {
        if !content.links.reads_past && self.kit().past.is_none() {
            return;
        }
        let mut wanted = None;
        for granted in self.abilities() {
            if let Some(recall) = &content.abilities[granted.ability].recalls {
                wanted
                    .get_or_insert_with(Recall::default)
                    .include(&recall.attributes, recall.span);
            }
        }
        let wanted = wanted.map(|Recall { attributes, span }| {
            let on_the_beat = now.flicks() + (-now.flicks()).rem_euclid(INTERVAL.flicks());
            Past {
                attributes,
                samples: Vec::new(),
                capacity: (span.flicks() / INTERVAL.flicks()) as usize + 2,
                oldest: 0,
                next_sample_at: Time::from_flicks(on_the_beat) + JUST_AFTER,
            }
        });
        let layout = |past: &Past| (past.attributes.clone(), past.capacity);
        if self.kit().past.as_deref().map(layout) != wanted.as_ref().map(layout) {
            self.kit_mut().past = wanted.map(Box::new);
        }
    }

    /// Nobody goes back to before a respawn, or to another map.
    pub(crate) fn forget_past(&mut self) {
        if let Some(past) = self.kit.as_mut().and_then(|kit| kit.past.as_mut()) {
            past.samples.clear();
            past.oldest = 0;
        }
    }
}

impl Operation<'_> {
    /// Takes the sample that is due at `time`, and tells whether one was.
    pub(crate) fn sample_due(&mut self, time: Time) -> bool {
        let Some(past) = self
            .actor
            .kit()
            .past
            .as_ref()
            .filter(|past| past.next_sample_at == time)
        else {
            return false;
        };
        let body = self.body_of(self.actor.id);
        let value = |&attribute| self.actor.value_f64(attribute).unwrap_or(0.0);
        let sample = Sample {
            position: body.map(|body| body.position),
            teleports: body.map_or(0, |body| body.teleports),
            values: past.attributes.iter().map(value).collect(),
        };
        if let Some(past) = &mut self.actor.kit_mut().past {
            past.add(sample);
            past.next_sample_at = self.now + INTERVAL;
        }
        true
    }
}
