//! Questions about a set of tags.

use super::{TagSet, TagTree, Tagged};
use crate::Tag;

/// A nested test of tags: see [`AbilitySystem::matches`](crate::AbilitySystem::matches).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TagQuery {
    /// No expression, which is false.
    #[default]
    Empty,
    /// The tag or a descendant is held.
    Has(Tag),
    /// The tag itself is held.
    HasExact(Tag),
    /// At least one holds. False when empty.
    Any(Vec<TagQuery>),
    /// Every one holds. True when empty.
    All(Vec<TagQuery>),
    /// Not one holds. True when empty.
    None(Vec<TagQuery>),
}

impl TagQuery {
    pub(crate) fn holds(&self, tree: &TagTree, tags: &impl Tagged) -> bool {
        match self {
            Self::Empty => false,
            Self::Has(tag) => tags.has(tree, *tag),
            Self::HasExact(tag) => tags.has_exact(*tag),
            Self::Any(parts) => parts.iter().any(|part| part.holds(tree, tags)),
            Self::All(parts) => parts.iter().all(|part| part.holds(tree, tags)),
            Self::None(parts) => !parts.iter().any(|part| part.holds(tree, tags)),
        }
    }
}

/// Passes with all required tags, no forbidden tags, and the query if there is one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Requirement {
    pub requires: TagSet,
    pub forbids: TagSet,
    pub query: Option<TagQuery>,
}

impl Requirement {
    pub fn is_empty(&self) -> bool {
        self.requires.is_empty() && self.forbids.is_empty() && self.query.is_none()
    }

    pub fn first_missing(&self, tree: &TagTree, tags: &impl Tagged) -> Option<Tag> {
        self.requires.iter().find(|&tag| !tags.has(tree, tag))
    }

    pub fn query_holds(&self, tree: &TagTree, tags: &impl Tagged) -> bool {
        self.query
            .as_ref()
            .is_none_or(|query| query.holds(tree, tags))
    }

    pub fn passes(&self, tree: &TagTree, tags: &impl Tagged) -> bool {
        self.first_missing(tree, tags).is_none()
            && !tags.has_any(tree, &self.forbids)
            && self.query_holds(tree, tags)
    }
}
