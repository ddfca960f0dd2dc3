//! An actor as this machine knows it: whole, or only by sight.

use crate::content::Definitions;
use crate::formula::{Capture, Part};
use crate::prediction::ActorView;
use crate::tag::{TagTree, Tagged};
use crate::{AbilitySystem, ActorId, ArchetypeId, Host, Tag, Team, Vector};

/// Whatever decides a hit reads others through this, so that a client can predict it.
#[derive(Clone, Copy)]
pub(crate) enum KnownActor<'a> {
    Whole(&'a AbilitySystem),
    Seen(&'a ActorView),
}

impl<'a> KnownActor<'a> {
    pub fn find(host: &'a dyn Host, id: ActorId) -> Option<Self> {
        let whole = host.actor(id).map(Self::Whole);
        whole.or_else(|| host.view(id).map(Self::Seen))
    }

    pub fn whole(self) -> Option<&'a AbilitySystem> {
        match self {
            Self::Whole(actor) => Some(actor),
            Self::Seen(_) => None,
        }
    }

    pub fn id(self) -> ActorId {
        match self {
            Self::Whole(actor) => actor.id,
            Self::Seen(view) => view.id(),
        }
    }

    pub fn archetype(self) -> Option<ArchetypeId> {
        match self {
            Self::Whole(actor) => actor.archetype,
            Self::Seen(view) => view.archetype(),
        }
    }

    pub fn team(self) -> Option<Team> {
        match self {
            Self::Whole(actor) => actor.team,
            Self::Seen(view) => view.team(),
        }
    }

    pub fn level(self) -> u16 {
        match self {
            Self::Whole(actor) => actor.level,
            Self::Seen(view) => view.level(),
        }
    }

    pub fn is_dead(self) -> bool {
        match self {
            Self::Whole(actor) => actor.is_dead(),
            Self::Seen(view) => view.is_dead(),
        }
    }

    pub fn has_avatar(self) -> bool {
        match self {
            Self::Whole(actor) => actor.has_avatar(),
            Self::Seen(view) => view.has_avatar(),
        }
    }

    /// A view has it only if the body is a box.
    pub fn aim(self) -> Option<Vector> {
        match self {
            Self::Whole(actor) => Some(actor.controls().aim()),
            Self::Seen(view) => view.aim(),
        }
    }

    /// A view has only current values, so they stand in for bases.
    pub fn read(self, content: &Definitions, capture: &Capture) -> f64 {
        match self {
            Self::Whole(actor) => actor.read(content, capture),
            Self::Seen(_) if capture.part == Part::Bonus => 0.0,
            Self::Seen(view) => view.value_f64(capture.attribute).unwrap_or(0.0),
        }
    }

    pub fn tag_count(self, tree: &TagTree, tag: Tag) -> u32 {
        match self {
            Self::Whole(actor) => actor.tags.count(tree, tag),
            Self::Seen(view) => view.count_in(tree, tag),
        }
    }

    /// Whether its tags keep it from the client of a player of `viewer`.
    pub fn is_hidden_from(self, tree: &TagTree, viewer: Option<Team>) -> bool {
        let mut concealments = self.held().filter_map(|tag| tree.0.get(tag)?.concealment);
        concealments.any(|it| it.hides(self.team(), viewer))
    }
}

impl Tagged for KnownActor<'_> {
    fn held(&self) -> impl Iterator<Item = Tag> {
        let (whole, seen) = match *self {
            Self::Whole(actor) => (Some(actor.tags.held()), None),
            Self::Seen(view) => (None, Some(view.tags().map(|(tag, _)| tag))),
        };
        let whole = whole.into_iter().flatten();
        whole.chain(seen.into_iter().flatten())
    }
}
