//! An inventory that costs next to nothing while it does not change.
//!
//! A player's state is cloned, compared and encoded on every tick, and decoded at every rollback. So an
//! inventory is shared, and keeps its encoding and the result of its validation.

use std::cell::RefCell;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Inventory;
use crate::actor::Validate;
use crate::content::Definitions;
use crate::prediction::wire;
use crate::{ContentHash, Error};

/// An [`Inventory`] that is cheap to clone and to compare.
#[derive(Clone)]
pub struct SharedInventory(Arc<Cached>);

struct Cached {
    inventory: Inventory,
    bytes: OnceLock<Vec<u8>>,
    valid_for: OnceLock<ContentHash>,
}

thread_local! {
    /// A rollback most often restores the inventory that the last one did.
    static LAST_DECODED: RefCell<Option<SharedInventory>> = const { RefCell::new(None) };
}

impl SharedInventory {
    fn bytes(&self) -> &[u8] {
        self.0.bytes.get_or_init(|| wire::encode(&self.0.inventory))
    }
}

impl From<Inventory> for SharedInventory {
    fn from(inventory: Inventory) -> Self {
        Self(Arc::new(Cached {
            inventory,
            bytes: OnceLock::new(),
            valid_for: OnceLock::new(),
        }))
    }
}

impl Deref for SharedInventory {
    type Target = Inventory;

    fn deref(&self) -> &Inventory {
        &self.0.inventory
    }
}

impl PartialEq for SharedInventory {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.bytes() == other.bytes()
    }
}

impl fmt::Debug for SharedInventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.inventory.fmt(f)
    }
}

impl Validate for SharedInventory {
    fn validate(&self, content: &Definitions) -> Result<(), Error> {
        if self.0.valid_for.get() != Some(&content.catalogue.hash) {
            self.0.inventory.validate(content)?;
            _ = self.0.valid_for.set(content.catalogue.hash);
        }
        Ok(())
    }
}

impl Serialize for SharedInventory {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => self.0.inventory.serialize(serializer),
            false => serializer.serialize_bytes(self.bytes()),
        }
    }
}

impl<'de> Deserialize<'de> for SharedInventory {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => Inventory::deserialize(deserializer).map(Self::from),
            false => deserializer.deserialize_bytes(FromBytes),
        }
    }
}

struct FromBytes;

impl Visitor<'_> for FromBytes {
    type Value = SharedInventory;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an encoded inventory")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<SharedInventory, E> {
        LAST_DECODED.with_borrow_mut(|last| {
            if let Some(same) = last.as_ref().filter(|it| it.bytes() == bytes) {
                return Ok(same.clone());
            }
            let inventory: Inventory = wire::decode(bytes).map_err(E::custom)?;
            Ok(last.insert(inventory.into()).clone())
        })
    }
}
