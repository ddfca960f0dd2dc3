//! Which of the actors in a place count as targets.

use super::KnownActor;
use crate::tag::{Requirement, TagTree};
use crate::{ActorId, Team};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TeamFilter {
    #[default]
    Any,
    Enemies,
    Allies,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LifeFilter {
    #[default]
    Alive,
    Dead,
    Any,
}

#[derive(Debug, Default)]
pub(crate) struct TargetFilter {
    pub team: TeamFilter,
    pub life: LifeFilter,
    pub include_self: bool,
    pub tags: Requirement,
}

/// Whom a seeker counts as friends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub team: Option<Team>,
    friendly_fire: bool,
}

impl Side {
    pub fn new(team: Option<Team>, friendly_fire: bool) -> Self {
        Self {
            team,
            friendly_fire,
        }
    }

    /// The same side, for what tells friend from foe whatever the mode says.
    pub fn without_friendly_fire(self) -> Self {
        Self::new(self.team, false)
    }
}

impl TeamFilter {
    /// Whether a seeker of `side` takes an actor of `team`.
    pub fn takes(self, side: Side, team: Option<Team>) -> bool {
        let allied = side.team.is_some() && side.team == team;
        match self {
            Self::Any => true,
            Self::Enemies => !allied || side.friendly_fire,
            Self::Allies => allied,
        }
    }
}

impl LifeFilter {
    /// Nobody takes a living actor that has no avatar.
    fn takes(self, candidate: KnownActor) -> bool {
        match self {
            Self::Alive => candidate.has_avatar(),
            Self::Dead => candidate.is_dead(),
            Self::Any => candidate.has_avatar() || candidate.is_dead(),
        }
    }
}

impl TargetFilter {
    /// Whether `seeker`, of `side`, may take `candidate`.
    pub fn accepts(
        &self,
        tree: &TagTree,
        seeker: Option<ActorId>,
        side: Side,
        candidate: KnownActor,
    ) -> bool {
        self.life.takes(candidate)
            && if seeker == Some(candidate.id()) {
                self.include_self && self.tags.passes(tree, &candidate)
            } else {
                self.fits(tree, side, candidate)
            }
    }

    /// Whether `candidate` has the team and the tags that a seeker of `side` asks for.
    pub fn fits(&self, tree: &TagTree, side: Side, candidate: KnownActor) -> bool {
        self.team.takes(side, candidate.team()) && self.tags.passes(tree, &candidate)
    }
}
