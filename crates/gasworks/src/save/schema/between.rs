//! What reaches between actors, in a save: casts, motions, summons and the values kept for others.

use serde::{Deserialize, Serialize};

use super::{Hex, Hit, Point, SavedActorId, Seconds, is_default};

/// One use of an ability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cast {
    pub ability: String,
    pub run: Hex,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Variables {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub numbers: Vec<(String, f64)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<(String, Vec<Hit>)>,
    /// Whom the run has done something to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hit: Vec<SavedActorId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cast: Option<Cast>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caller_values: Vec<(String, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Motion {
    pub id: Hex,
    pub velocity: Point,
    pub starts: Seconds,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<Seconds>,
    /// It is an impulse.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fades: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<Goal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_blocked: Option<OnBlocked>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Goal {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actor: Option<SavedActorId>,
    pub point: Point,
    pub stop_at: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speed: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Seconds>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OnBlocked {
    pub script: String,
    pub owner: SavedActorId,
    pub cast: Cast,
    pub level: f64,
}

/// What a projectile needs if it turns, goes on after a hit, or sets steps off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Course {
    pub since: Seconds,
    #[serde(default, skip_serializing_if = "is_default")]
    pub flown: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<SavedActorId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn_rate: Option<f32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pierces: u16,
    /// The largest number is for ever.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bounces: u16,
    pub bounciness: f32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub struck: Vec<SavedActorId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub contacts: u32,
    pub cast: Cast,
    pub level: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caller_values: Vec<(String, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Terms {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<Seconds>,
    /// It goes when it dies.
    #[serde(default, skip_serializing_if = "is_default")]
    pub transient: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub credits_master: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inherited: Vec<(String, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bond {
    pub id: Hex,
    pub master: SavedActorId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub terms: Terms,
    #[serde(default, skip_serializing_if = "is_default")]
    pub dismissed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OwnSummon {
    pub id: Hex,
    pub archetype: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Point>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub facing: Option<Point>,
    pub made: Seconds,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<Seconds>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<Hex>,
}

/// A value that is kept for another actor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tally {
    pub attribute: String,
    pub other: SavedActorId,
    pub value: f64,
}

/// A cast that a ward has met.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Intercepted {
    pub cast: Hex,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cancelled_by: Option<String>,
    pub until: Seconds,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Past {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attributes: Vec<String>,
    /// A ring, whose samples are a tenth of a second apart.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<Sample>,
    pub capacity: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub oldest: usize,
    pub next_sample: Seconds,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sample {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Point>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub teleports: u8,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<f64>,
}
