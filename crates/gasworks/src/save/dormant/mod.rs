//! What a save holds and the present content has no place for. It is kept as it was saved, takes no
//! part in the game, is saved again, and returns at the first load whose content knows it.
//!
//! Each load first [`wake`]s what it can, and then [`set_aside`] what it cannot use. Both work on the
//! document, before any of it becomes running state.

mod holdings;
mod set_aside;
mod wake;
mod wake_abilities;

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

pub(super) use set_aside::set_aside;
pub(super) use wake::wake;

use super::SaveError;
use super::schema::{self, Dormant, SavedActorId};
use crate::number::is_storable;
use crate::{AttributeId, Cause, Content, ContentId, Tag};

/// A character may bring this many bytes that the game has no content for, counted as compact JSON.
pub const MAX_DORMANT_BYTES: usize = 1 << 20;

/// The id that a grant goes on with once its grantor no longer lists it.
pub(super) fn disowned_id(id: Cause) -> Cause {
    id.then(0)
}

/// A zone of a kind that content lacks. A host keeps it, and [saves it again](super::Saver::add_dormant_zone).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DormantZone(pub(super) Kept<schema::Zone>);

/// A part of a save in the running game. It serializes as JSON text, since the schema leaves fields
/// out, which a format without field names cannot read back.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Kept<T>(pub Arc<T>);

impl<T: Serialize> Kept<T> {
    /// Refuses what is over `limit` bytes. It also refuses a number that is out of range, which
    /// would spoil every save that it went into.
    pub(super) fn new(part: T, limit: usize) -> Result<Self, SaveError> {
        let corrupt = |error: serde_json::Error| SaveError::Corrupt(error.to_string());
        if serde_json::to_vec(&part).map_err(corrupt)?.len() > limit {
            return Err(SaveError::TooMuchDormant);
        }
        SaveError::corrupt_unless(
            has_sound_numbers(&serde_json::to_value(&part).map_err(corrupt)?),
            "a number in what content lacks is out of range",
        )?;
        Ok(Self(Arc::new(part)))
    }
}

/// The schema writes `null` only for a number that is not finite.
fn has_sound_numbers(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Number(number) => number.as_f64().is_some_and(is_storable),
        Value::Array(items) => items.iter().all(has_sound_numbers),
        Value::Object(fields) => fields.values().all(has_sound_numbers),
        Value::Bool(_) | Value::String(_) => true,
    }
}

impl<T: Serialize> Serialize for Kept<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = serde_json::to_string(&*self.0).map_err(serde::ser::Error::custom)?;
        serializer.serialize_str(&text)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Kept<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let part = serde_json::from_str(&text).map_err(serde::de::Error::custom)?;
        Ok(Self(Arc::new(part)))
    }
}

impl Dormant {
    /// Every actor that it refers to.
    pub(super) fn links_mut(&mut self) -> impl Iterator<Item = &mut SavedActorId> {
        let crossings = self.abilities.iter_mut().flat_map(|it| &mut it.crossings);
        let instigators = crossings.filter_map(|it| it.unanswered.as_mut()?.instigator.as_mut());
        let specs = self.effects.iter_mut().map(|it| &mut it.effect.spec);
        specs.flat_map(schema::Spec::links_mut).chain(instigators)
    }

    /// As [`AbilitySystem::for_owner`](crate::AbilitySystem::for_owner). An unknown name may be a secret's.
    pub(super) fn drop_secrets(&mut self, holder: SavedActorId, content: &Content) {
        let specs = self.effects.iter_mut().map(|it| &mut it.effect.spec);
        let of_others = specs.filter(|spec| spec.source != Some(holder));
        for context in of_others.filter_map(|spec| spec.context.as_mut()) {
            context
                .source_tags
                .retain(|tag| is_public::<Tag>(tag, content));
            context
                .captured
                .retain(|it| !it.of_source || is_public::<AttributeId>(&it.attribute, content));
        }
    }

    /// The name of each thing in it.
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.archetype
            .iter()
            .map(|archetype| &archetype.name)
            .chain(self.bases.iter().flat_map(|it| it.attributes.keys()))
            .chain(self.tags.keys())
            .chain(self.effects.iter().map(|it| &it.effect.spec.effect))
            .chain(self.items.iter().map(|it| &it.item.item))
            .chain(self.inventory.iter().map(|it| &it.instance.item))
            .chain(self.affixes.iter().map(|(_, affix, _)| affix))
            .chain(self.skills.iter().map(|it| &it.skill))
            .chain(self.abilities.iter().map(|it| &it.grant.ability))
    }
}

fn is_public<Id: ContentId>(name: &str, content: &Content) -> bool {
    let known = content.0.catalogue.get::<Id>(name);
    known.is_some_and(|id| !content.is_owner_only(id))
}

impl schema::Spec {
    /// Every actor that it refers to.
    pub(super) fn links_mut(&mut self) -> Vec<&mut SavedActorId> {
        let mut links: Vec<_> = self.source.iter_mut().collect();
        if let Some(context) = self.context.as_deref_mut() {
            if let Some(schema::Causer::Actor(causer)) = &mut context.causer {
                links.push(causer);
            }
            links.extend(context.hit.as_mut().and_then(|hit| hit.actor.as_mut()));
        }
        links
    }
}
