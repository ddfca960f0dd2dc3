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

impl TargetFilter {
    /// Whether `seeker`, of `team`, may take `candidate`. Nobody takes an actor without an avatar.
    pub fn accepts(
        &self,
        tree: &TagTree,
        seeker: Option<ActorId>,
        team: Option<Team>,
        candidate: &AbilitySystem,
    ) -> bool {
        candidate.has_avatar()
            && if seeker == Some(candidate.id) {
                self.include_self && self.tags.passes(tree, &candidate.tags)
            } else {
                self.fits(tree, team, candidate)
            }
    }

    /// Whether `candidate` has the team and the tags that a seeker of `team` asks for.
    pub fn fits(&self, tree: &TagTree, team: Option<Team>, candidate: &AbilitySystem) -> bool {
        let allied = team.is_some() && team == candidate.team;
        let wanted = match self.team {
            TeamFilter::Any => true,
            TeamFilter::Enemies => !allied,
            TeamFilter::Allies => allied,
        };
        wanted && self.tags.passes(tree, &candidate.tags)
    }
}
