//! Which of the actors in a place count as targets.

use crate::tag::{Requirement, TagTree};
use crate::{AbilitySystem, ActorId, Team};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TeamFilter {
    #[default]
    Any,
    Enemies,
    Allies,
}

#[derive(Debug, Default)]
pub(crate) struct TargetFilter {
    pub team: TeamFilter,
    pub include_self: bool,
    pub tags: Requirement,
}

/// Whom a seeker counts as friends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    team: Option<Team>,
    friendly_fire: bool,
}

impl Side {
    pub fn new(team: Option<Team>, friendly_fire: bool) -> Self {
        Self {
            team,
            friendly_fire,
        }
    }
}

impl TargetFilter {
    /// Whether `seeker`, of `side`, may take `candidate`. Nobody takes an actor without an avatar.
    pub fn accepts(
        &self,
        tree: &TagTree,
        seeker: Option<ActorId>,
        side: Side,
        candidate: &AbilitySystem,
    ) -> bool {
        candidate.has_avatar()
            && if seeker == Some(candidate.id) {
                self.include_self && self.tags.passes(tree, &candidate.tags)
            } else {
                self.fits(tree, side, candidate)
            }
    }

    /// Whether `candidate` has the team and the tags that a seeker of `side` asks for.
    pub fn fits(&self, tree: &TagTree, side: Side, candidate: &AbilitySystem) -> bool {
        let allied = side.team.is_some() && side.team == candidate.team;
        let wanted = match self.team {
            TeamFilter::Any => true,
            TeamFilter::Enemies => !allied || side.friendly_fire,
            TeamFilter::Allies => allied,
        };
        wanted && self.tags.passes(tree, &candidate.tags)
    }
}
