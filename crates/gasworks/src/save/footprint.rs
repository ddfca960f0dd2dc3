//! Estimates the memory that a save's document needs once it is read, without allocating it.
//!
//! The size in bytes says little: `[0],` is four of them, and takes 176 in a game's own data.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::schema;
use crate::memory::{MemoryBudget, grown_capacity};

/// No document this short needs much, so it is spared the extra pass.
const SHORT_DOCUMENT: usize = 64 << 10;

/// What the allocator takes at least.
const ALLOCATION: usize = 32;

/// The estimate for the JSON of a save. It stops counting at a mistake, or once it is past the limit.
pub(super) fn of_document(json: &[u8]) -> usize {
    estimate(json, Place::Schema("save"))
}

/// The estimate for any JSON, read as a [`Value`].
pub(crate) fn of_value(json: &[u8]) -> usize {
    estimate(json, Place::Free)
}

fn estimate(json: &[u8], place: Place) -> usize {
    let mut total = 0;
    if json.len() > SHORT_DOCUMENT {
        let total = &mut total;
        // The reading that follows reports a mistake.
        let _ =
            JsonMeter { place, total }.deserialize(&mut serde_json::Deserializer::from_slice(json));
    }
    total
}

/// Where a value stands, which decides what it is read into.
#[derive(Clone, Copy)]
enum Place<'k> {
    /// In one of the schema's types, under this key.
    Schema(&'k str),
    /// Anywhere in a game's own data.
    Free,
}

impl Place<'_> {
    /// The size of each item of a list here, which holds tables or else plain values.
    fn item_size(self, is_table: bool) -> usize {
        match self {
            Self::Free => size_of::<Value>(),
            Self::Schema("position" | "point" | "normal" | "origin" | "velocity") => 0,
            Self::Schema("generations" | "free" | "memory") => size_of::<u32>(),
            Self::Schema(_) if !is_table => size_of::<String>(),
            Self::Schema("actors") => size_of::<schema::Actor>(),
            Self::Schema("effects") => size_of::<schema::Effect>(),
            Self::Schema("abilities") => size_of::<schema::Grant>(),
            Self::Schema("runs") => size_of::<schema::Run>(),
            Self::Schema("cues") => size_of::<schema::Cue>(),
            Self::Schema("projectiles") => size_of::<schema::Projectile>(),
            Self::Schema("zones") => size_of::<schema::Zone>(),
            Self::Schema("inventory") => size_of::<schema::Owned>(),
            Self::Schema(_) => size_of::<schema::Capture>(),
        }
    }

    /// What an object here allocates. A struct allocates nothing, since its list has counted it.
    fn object_size(self, members: usize) -> usize {
        let value = match self {
            Self::Free => size_of::<Value>(),
            Self::Schema("attributes" | "steps") => size_of::<String>(),
            Self::Schema("tags" | "stowed" | "presses") => size_of::<f64>(),
            Self::Schema("context") => return size_of::<schema::Context>(),
            Self::Schema(_) => return 0,
        };
        // A node of a `BTreeMap` has room for 11 members, and splits into two of about 6.
        let nodes = if members <= 11 {
            members.min(1)
        } else {
            members / 5
        };
        nodes * 11 * (size_of::<String>() + value) + members * ALLOCATION
    }
}

/// Adds one value to `total`, and tells whether it is a list or an object.
struct JsonMeter<'m> {
    place: Place<'m>,
    total: &'m mut usize,
}

impl JsonMeter<'_> {
    fn add<E: Error>(&mut self, bytes: usize) -> Result<(), E> {
        *self.total = self.total.saturating_add(bytes);
        MemoryBudget::within_limit(*self.total).map_err(E::custom)
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for JsonMeter<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for JsonMeter<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_unit<E>(self) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_bool<E>(self, _: bool) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_i64<E>(self, _: i64) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_u64<E>(self, _: u64) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_f64<E>(self, _: f64) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_str<E: Error>(mut self, text: &str) -> Result<bool, E> {
        // The schema reads these as numbers.
        if !matches!(self.place, Place::Schema("id" | "source" | "actor")) {
            self.add(text.len().max(ALLOCATION))?;
        }
        Ok(false)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<bool, A::Error> {
        let (place, mut items) = (self.place, 0);
        while let Some(is_table) = list.next_element_seed(JsonMeter {
            place,
            total: self.total,
        })? {
            let growth = grown_capacity(items + 1) - grown_capacity(items);
            self.add(growth.saturating_mul(place.item_size(is_table)))?;
            items += 1;
        }
        // The allocator's own header.
        self.add(items.min(1) * ALLOCATION / 2)?;
        Ok(true)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<bool, A::Error> {
        let mut members = 0;
        while let Some(Key(key)) = object.next_key()? {
            let place = match (self.place, &*key) {
                (Place::Free, _) => Place::Free,
                // An actor may have an attribute of any name.
                (Place::Schema("attributes"), _) => Place::Schema("attribute"),
                (Place::Schema("save"), "game") => Place::Free,
                (Place::Schema(_), key) => Place::Schema(key),
            };
            let total = &mut *self.total;
            object.next_value_seed(JsonMeter { place, total })?;
            members += 1;
        }
        self.add(self.place.object_size(members))?;
        Ok(true)
    }
}
