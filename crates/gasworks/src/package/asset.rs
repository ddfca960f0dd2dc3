//! A game's own objects in a package.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::PackageError;

const MAX_NAME_BYTES: usize = 256;
const MAX_DEPTH: usize = 32;

/// Bytes whose meaning the game knows, with the objects that belong to them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Asset {
    kind: String,
    bytes: Bytes,
    sub_objects: BTreeMap<String, Asset>,
    /// The levels of sub-objects below it.
    depth: usize,
}

impl Asset {
    /// `kind` is the game's word for what the bytes are, such as a type's name or a file's extension.
    pub fn new(kind: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self::sharing(kind.into(), Bytes::from(bytes.into()))
    }

    pub(super) fn sharing(kind: String, bytes: Bytes) -> Self {
        Self {
            kind,
            bytes,
            sub_objects: BTreeMap::new(),
            depth: 0,
        }
    }

    /// Holds a value as JSON, so that it can still be read once its type has gained optional fields.
    pub fn from_value(
        kind: impl Into<String>,
        value: &impl Serialize,
    ) -> Result<Self, PackageError> {
        let kind = kind.into();
        match serde_json::to_vec(value) {
            Ok(bytes) => Ok(Self::new(kind, bytes)),
            Err(error) => Err(PackageError::Value {
                kind,
                why: error.to_string(),
            }),
        }
    }

    /// Adds a sub-object, or replaces the one of that name. A name has no `.` or `:`.
    pub fn with_sub_object(
        mut self,
        name: impl Into<String>,
        object: Asset,
    ) -> Result<Self, PackageError> {
        if object.depth >= MAX_DEPTH {
            return Err(PackageError::TooDeep(MAX_DEPTH));
        }
        let (name, depth) = (checked_name(name.into())?, object.depth + 1);
        self.depth = match self.sub_objects.insert(name, object) {
            None => self.depth.max(depth),
            Some(_) => self
                .sub_objects
                .values()
                .fold(0, |most, object| most.max(object.depth + 1)),
        };
        Ok(self)
    }

    /// Adds a sub-object that has none of its own, under a name that is known to be good.
    pub(super) fn insert_leaf(&mut self, name: String, kind: String, bytes: Bytes) {
        self.sub_objects.insert(name, Self::sharing(kind, bytes));
        self.depth = self.depth.max(1);
    }

    pub(super) fn shared_bytes(&self) -> Bytes {
        self.bytes.clone()
    }

    /// The game's word for what this is.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The bytes as they were given.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Reads what [`from_value`](Self::from_value) wrote, or any other JSON.
    pub fn value<T: DeserializeOwned>(&self) -> Result<T, PackageError> {
        serde_json::from_slice(&self.bytes).map_err(|error| PackageError::Value {
            kind: self.kind.clone(),
            why: error.to_string(),
        })
    }

    /// The objects directly below this one, in order of name.
    pub fn sub_objects(&self) -> impl Iterator<Item = (&str, &Asset)> {
        self.sub_objects
            .iter()
            .map(|(name, object)| (&**name, object))
    }

    /// The object at a path below this one, such as `Blade` or `Blade.Edge`.
    pub fn sub_object(&self, path: &str) -> Option<&Asset> {
        path.split('.')
            .try_fold(self, |outer, name| outer.sub_objects.get(name))
    }
}

/// Dots and colons join names into object paths.
pub(super) fn checked_name(name: String) -> Result<String, PackageError> {
    let forbidden = |letter: char| matches!(letter, '.' | ':') || letter.is_control();
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(forbidden) {
        Err(PackageError::BadName(name))
    } else {
        Ok(name)
    }
}
