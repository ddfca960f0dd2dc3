//! Specs, hits, payloads and cues in a save.

use serde::{Deserialize, Serialize};

use super::{Hex, Point, SavedActorId, Seconds, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spec {
    pub id: Hex,
    pub effect: String,
    pub level: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SavedActorId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<Box<Context>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Context {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub source_tags: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub source_level: u16,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub target_tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub captured: Vec<Capture>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caller_values: Vec<(String, f64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ability: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub causer: Option<Causer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hit: Option<Hit>,
    /// Decides the rolls that the effect holds on to, and no others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub luck: Option<Hex>,
    /// The run that began the cast which it is part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cast: Option<Hex>,
    /// What talents have made of its magnitudes, and of its duration.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<[f64; 2]>,
    /// The summon that it reads as its source, while its master has the credit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summon: Option<SavedActorId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Capture {
    pub attribute: String,
    pub value: f64,
    /// Of the source, rather than the target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub of_source: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: Part,
    #[serde(default, skip_serializing_if = "is_default")]
    pub snapshot: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_tag: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_tag: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    #[default]
    Current,
    Base,
    Bonus,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Causer {
    Projectile(String),
    Zone(String),
    Actor(SavedActorId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hit {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actor: Option<SavedActorId>,
    pub point: Point,
    pub normal: Point,
    pub distance: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// It only names the actor, and its point means nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub placeless: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Payload {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instigator: Option<SavedActorId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<SavedActorId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub magnitude: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hit: Option<Hit>,
}

/// A looping cue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cue {
    pub id: Hex,
    pub tag: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SavedActorId>,
    pub level: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub magnitude: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hit: Option<Hit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub montage: Option<Montage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Montage {
    pub started: Seconds,
    pub length: Seconds,
    pub rate: f64,
}
