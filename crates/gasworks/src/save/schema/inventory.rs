//! Item instances, skills and the hotbar in a save.

use serde::{Deserialize, Serialize};

use super::{Hex, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Instance {
    pub id: Hex,
    pub item: String,
    pub level: u16,
    pub count: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub affixes: Vec<(String, f64)>,
}

/// An instance that an actor has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Owned {
    pub instance: Instance,
    #[serde(default, skip_serializing_if = "is_default")]
    pub equipped: bool,
    /// In the bag, or else in its slot.
    pub place: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Skill {
    pub skill: String,
    pub rank: u16,
    /// For all its ranks.
    pub paid: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Binding {
    pub ability: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
}
