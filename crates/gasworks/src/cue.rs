//! Cues: what should be shown or heard. They never affect play.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::number::packed;
use crate::{ActorId, Cause, Content, Hit, Span, Tag, TagSet, Time};

/// A moment in the life of a cue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum CueKind {
    /// A one-shot.
    Executed,
    /// A looping cue starts now. Late joiners do not get this.
    Added,
    /// A looping cue is on.
    WhileActive,
    /// A looping cue stops.
    Removed,
}

/// One cue on one actor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cue {
    /// The same on every machine, and from a looping cue's start to its end.
    pub id: Cause,
    /// Which cue: a tag under `GameplayCue`.
    pub tag: Tag,
    /// Which moment.
    pub kind: CueKind,
    /// Who caused it.
    pub source: Option<ActorId>,
    /// The level of the effect or ability.
    pub level: f32,
    /// The cue's own magnitude, or else the amount of the outcome.
    pub magnitude: Option<f32>,
    /// The same in full.
    pub magnitude_f64: Option<f64>,
    /// The tags of the effect or ability, and of the outcome.
    pub tags: TagSet,
    /// Where it happened.
    pub hit: Option<Hit>,
    /// The timing, if a montage plays this cue.
    pub montage: Option<Montage>,
}

impl Cue {
    /// A cue that says nothing but what it is.
    pub(crate) fn new(
        id: Cause,
        tag: Tag,
        kind: CueKind,
        source: Option<ActorId>,
        level: f64,
    ) -> Self {
        Self {
            id,
            tag,
            kind,
            source,
            level: level as f32,
            magnitude: None,
            magnitude_f64: None,
            tags: TagSet::new(),
            hit: None,
            montage: None,
        }
    }

    pub(crate) fn with_magnitude(self, magnitude: Option<f64>) -> Self {
        Self {
            magnitude: magnitude.map(|magnitude| magnitude as f32),
            magnitude_f64: magnitude,
            ..self
        }
    }

    /// The same cue at another moment of its life. A host that changes an actor without the rules,
    /// as on reloading content, ends the looping cues that are gone with [`CueKind::Removed`].
    #[must_use]
    pub fn with_kind(self, kind: CueKind) -> Self {
        Self { kind, ..self }
    }
}

/// The timing of an animation that a cue drives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Montage {
    /// When it began.
    pub started_at: Time,
    /// The length of the clip at rate 1.
    pub length: Span,
    /// How fast it plays.
    pub rate: f32,
    /// The same in full, which times its events.
    #[serde(with = "packed")]
    pub(crate) exact_rate: f64,
}

impl Montage {
    /// How far into the clip it is at `now`.
    pub fn position(&self, now: Time) -> Span {
        Span::from_secs((now - self.started_at).as_secs() * f64::from(self.rate))
            .min(self.length)
            .max(Span::ZERO)
    }

    pub(crate) fn new(started_at: Time, length: Span, rate: f64) -> Self {
        let exact_rate = rate.max(f32::EPSILON.into());
        Self {
            started_at,
            length,
            rate: exact_rate as f32,
            exact_rate,
        }
    }

    /// How many seconds after its start it reaches `position`.
    pub(crate) fn seconds_to(&self, position: Span) -> f64 {
        position.as_secs() / self.exact_rate
    }
}

/// Finds the handlers for a cue. A handler is whatever the game wants: a function, a sound, a name.
///
/// ```
/// # use gasworks::{Content, CueRouter};
/// let content = Content::from_toml(r#"tags."GameplayCue.Hit.Fire" = "A burning hit""#)?;
/// let (hit, fire) = (content.find("GameplayCue.Hit")?, content.find("GameplayCue.Hit.Fire")?);
///
/// let mut sounds = CueRouter::default();
/// sounds.add(hit, "thud.ogg");
/// sounds.add(fire, "sizzle.ogg");
///
/// let played: Vec<_> = sounds.handlers(&content, fire).copied().collect();
/// assert_eq!(played, ["sizzle.ogg", "thud.ogg"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct CueRouter<H> {
    routes: BTreeMap<Tag, Route<H>>,
}

#[derive(Clone, Debug)]
struct Route<H> {
    handlers: Vec<H>,
    overrides: bool,
}

impl<H> Default for CueRouter<H> {
    fn default() -> Self {
        Self {
            routes: BTreeMap::new(),
        }
    }
}

impl<H> CueRouter<H> {
    /// Handles `tag` and its descendants. The handlers of its ancestors run afterwards.
    pub fn add(&mut self, tag: Tag, handler: H) {
        self.route(tag).handlers.push(handler);
    }

    /// Handles `tag` and its descendants in place of the handlers of its ancestors.
    pub fn add_override(&mut self, tag: Tag, handler: H) {
        self.add(tag, handler);
        self.route(tag).overrides = true;
    }

    /// The handlers to run for `tag`, nearest first.
    pub fn handlers<'a>(&'a self, content: &'a Content, tag: Tag) -> impl Iterator<Item = &'a H> {
        let mut overridden = false;
        std::iter::successors(Some(tag), |&tag| content.parent(tag))
            .filter_map(|tag| self.routes.get(&tag))
            .take_while(move |route| !std::mem::replace(&mut overridden, route.overrides))
            .flat_map(|route| &route.handlers)
    }

    fn route(&mut self, tag: Tag) -> &mut Route<H> {
        self.routes.entry(tag).or_insert_with(|| Route {
            handlers: Vec::new(),
            overrides: false,
        })
    }
}
