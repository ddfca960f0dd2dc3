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
        let allied = team.is_some() && team == candidate.team;
        let wanted = match self.team {
            _ if seeker == Some(candidate.id) => self.include_self,
            TeamFilter::Any => true,
            TeamFilter::Enemies => !allied,
            TeamFilter::Allies => allied,
        };
        wanted && candidate.has_avatar() && self.tags.passes(tree, &candidate.tags)
    }
}
