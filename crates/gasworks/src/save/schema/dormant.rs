//! The part of an actor that the game which saved it had no content for.
//!
//! Its times are those that were left when it was set aside. A `place` is the index that an entry
//! had in the actor's own list, and returns to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Attribute, Cooldown, Crossing, Effect, Endowment, Grant, Hex, Item, Owned, Skill, is_default,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Dormant {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archetype: Option<DormantArchetype>,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<DormantBases>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: BTreeMap<String, u16>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<DormantEffect>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<DormantItem>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inventory: Vec<Owned>,
    /// Each with the id of its instance.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub affixes: Vec<(Hex, String, f64)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<Skill>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub abilities: Vec<DormantGrant>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cooldowns: Vec<Cooldown>,
    /// The input of each grant that the actor still has, by the grant's id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<(Hex, String)>,
    /// The names in the actor's endowment that were unknown, or all if its archetype was.
    #[serde(default, skip_serializing_if = "is_default")]
    pub endowment: Endowment,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DormantArchetype {
    pub name: String,
    /// The id and the ability of each of its grants, which the actor has meanwhile as the game's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grants: Vec<(Hex, String)>,
}

/// Attributes that were set aside together. Only content can tell which of them belongs to which item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DormantBases {
    /// The items that may have brought them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<String>,
    /// They were a stowed item's, so none is the archetype's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub of_stowed_item: bool,
    pub attributes: BTreeMap<String, Attribute>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DormantEffect {
    pub place: usize,
    pub effect: Effect,
    /// The equipped item that lent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lender: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DormantItem {
    pub place: usize,
    pub item: Item,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DormantGrant {
    pub place: usize,
    pub grant: Grant,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub crossings: Vec<Crossing>,
}
