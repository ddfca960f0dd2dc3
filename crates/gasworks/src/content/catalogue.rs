//! Names, and the ids that they stand for.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use super::DataTable;
use super::problem::nearest;
use super::source::Source;
use super::{ContentHash, Problem, ProjectSettings};
use crate::{Cause, ContentId, Kind};

/// What content keeps beside its definitions.
#[derive(Default)]
pub(crate) struct Catalogue {
    kinds: [Names; Kind::COUNT],
    pub hash: ContentHash,
    pub project: ProjectSettings,
    /// Each old name with the new one, as they are written.
    pub redirects: Vec<(String, String)>,
    pub warnings: Vec<Problem>,
    /// By kind and index.
    pub descriptions: HashMap<(Kind, usize), Box<str>>,
    /// The file that holds each `[game.KEY]`.
    pub game: BTreeMap<String, Source>,
    pub tables: BTreeMap<String, Arc<DataTable>>,
}

#[derive(Default)]
struct Names {
    by_index: Vec<Box<str>>,
    /// A hash of each name.
    keys: Vec<u64>,
    /// With redirects. Tags are in lower case.
    indices: HashMap<Box<str>, usize>,
}

impl Catalogue {
    pub fn name(&self, kind: Kind, index: usize) -> Option<&str> {
        self.kinds[kind as usize]
            .by_index
            .get(index)
            .map(|name| &**name)
    }

    #[inline]
    pub fn count(&self, kind: Kind) -> usize {
        self.kinds[kind as usize].by_index.len()
    }

    pub fn names(&self, kind: Kind) -> impl Iterator<Item = &str> {
        self.kinds[kind as usize]
            .by_index
            .iter()
            .map(|name| &**name)
    }

    /// Stands for an id in a [`Cause`]. Unlike the id, it stays the same when content is added.
    #[inline]
    pub fn key<Id: ContentId>(&self, id: Id) -> u64 {
        let keys = &self.kinds[Id::KIND as usize].keys;
        keys.get(id.index()).copied().unwrap_or(0)
    }

    pub fn index(&self, kind: Kind, name: &str) -> Option<usize> {
        self.kinds[kind as usize]
            .indices
            .get(&*key(kind, name))
            .copied()
    }

    pub fn get<Id: ContentId>(&self, name: &str) -> Option<Id> {
        self.index(Id::KIND, name).map(Id::from_index)
    }

    pub fn find<Id: ContentId>(&self, name: &str) -> Result<Id, UnknownName> {
        self.get(name)
            .ok_or_else(|| UnknownName::new(Id::KIND, name, self.names(Id::KIND)))
    }

    pub fn description<Id: ContentId>(&self, id: Id) -> Option<&str> {
        self.descriptions
            .get(&(Id::KIND, id.index()))
            .map(|it| &**it)
    }

    /// Gives a name the next id of its kind.
    pub fn add(&mut self, kind: Kind, name: &str) -> usize {
        let index = self.count(kind);
        self.kinds[kind as usize].by_index.push(name.into());
        let hash = Cause::named(&key(kind, name)).to_bits();
        self.kinds[kind as usize].keys.push(hash);
        self.redirect(kind, name, index);
        index
    }

    pub fn redirect(&mut self, kind: Kind, name: &str, index: usize) {
        self.kinds[kind as usize]
            .indices
            .insert(key(kind, name).into(), index);
    }
}

fn key(kind: Kind, name: &str) -> Cow<'_, str> {
    if kind == Kind::Tag {
        name.to_lowercase().into()
    } else {
        name.into()
    }
}

/// Content defines nothing of this kind by this name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    kind: Kind,
    name: String,
    nearest: Option<String>,
}

impl UnknownName {
    pub(crate) fn new<'a>(kind: Kind, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        Self {
            kind,
            name: name.into(),
            nearest: nearest(name, known).map(String::from),
        }
    }

    /// What was looked for.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The name that was asked for.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name that was probably meant.
    pub fn nearest(&self) -> Option<&str> {
        self.nearest.as_deref()
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown {} `{}`", self.kind, self.name)?;
        match (&self.nearest, self.kind) {
            (Some(nearest), _) => write!(f, "; did you mean `{nearest}`?"),
            (None, Kind::Tag | Kind::Input) => write!(f, "; declare it under `[{}s]`", self.kind),
            (None, _) => Ok(()),
        }
    }
}

impl std::error::Error for UnknownName {}
