//! Tags, and the ways of asking about them.

use super::definition;
use super::words::Keyword;
use crate::Concealment;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;
use crate::grammar::{Declaration, Key};
use crate::space::{LifeFilter, TeamFilter};

crate::keys! {
    pub(crate) enum TagKey {
        /// It and its children reach no other client.
        OwnerOnly = "owner_only": Flag;
        /// An actor that holds it or a child is sent to no client of these.
        HiddenFrom = "hidden_from": words(Concealment::WORDS);
    }

    /// How a query of tags joins its parts. It has one of these keys.
    pub enum QueryKey {
        /// Holds if one of these tags or queries does.
        Any = "any": list(query());
        /// Holds if all of these tags or queries do.
        All = "all": list(query());
        /// Holds if none of these tags or queries does.
        None = "none": list(query());
    }

    /// The other keys of a query of tags.
    pub enum QueryOptionKey {
        /// The tags inside ignore their descendants.
        Exact = "exact": Flag;
    }

    pub(crate) enum RequirementKey {
        /// All of these tags must be held.
        Requires = "requires": names();
        /// None of these tags may be held.
        Forbids = "forbids": names();
        /// A query of tags that must hold.
        Query = "query": query();
    }

    pub(crate) enum TargetFilterKey {
        /// Whom it takes. An actor without a team is everybody's enemy.
        Team = "team": words(TeamFilter::WORDS);
        /// Whether it takes the living, which is the default, the dead or both.
        Life = "life": words(LifeFilter::WORDS);
        /// Whether the owner counts.
        IncludeSelf = "include_self": Flag;
    }
}

pub(super) fn tag() -> Shape {
    either([Text, definition(&[TagKey::declarations()])])
}

/// A query of tags.
pub fn query() -> Shape {
    Shared("query", || {
        let joined = table_with_one_of::<QueryKey>(&[QueryOptionKey::declarations()]);
        either([Text, joined, table(&[])])
    })
}

pub(super) fn requirement() -> Shape {
    Shared("requirement", || {
        either([names(), table(&[RequirementKey::declarations()])])
    })
}

pub(super) fn target_filter_keys() -> Vec<Declaration> {
    [
        TargetFilterKey::declarations(),
        RequirementKey::declarations(),
    ]
    .concat()
}
