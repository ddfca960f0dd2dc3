//! Whether an ability may start, and the first reason why not.

use super::{AbilityDef, Instancing};
use crate::formula::Scope;

use crate::tag::{Requirement, Tagged};
use crate::{
    AbilityId, AbilitySystem, ActorId, Cause, Content, Context, Payload, Refusal, TagSet, Time,
};

/// An actor can have this many abilities running.
pub(crate) const MAX_RUNS: usize = 256;

impl AbilitySystem {
    /// Whether the authority would start an ability at `now`, or why not. Nothing changes.
    pub fn can_activate(
        &self,
        content: &Content,
        ability: AbilityId,
        now: Time,
    ) -> Result<(), Refusal> {
        let level = self.level_of(ability).filter(|_| content.0.owns(ability));
        let scope = Scope::new(level.ok_or(Refusal::NotGranted)?, Cause::default());
        Context {
            now,
            ..Context::alone(&content.0, self, &scope)
        }
        .may_start(ability, now, true)
    }
}

impl Context<'_> {
    /// The scope gives the ability's level and payload.
    pub(super) fn may_start(
        &mut self,
        ability: AbilityId,
        now: Time,
        authority: bool,
    ) -> Result<(), Refusal> {
        let def = &self.content.abilities[ability];
        refuse_if(
            def.needs_avatar && !self.actor.has_avatar(),
            Refusal::NoAvatar,
        )?;
        refuse_if(def.server_only && !authority, Refusal::ServerOnly)?;
        self.actor.off_cooldown(self.content, ability, now)?;
        self.affords(ability, now)?;
        self.unblocked(ability, def)?;
        self.has_required_tags(def)?;
        let fails_check = def.check.as_ref().is_some_and(|check| !self.holds(check));
        let room = self.has_room_for(ability, def);
        // Presses that could start nothing must not use up the bad rolls of a check.
        if room.is_err() {
            self.take_back_rolls();
        }
        refuse_if(fails_check, Refusal::Check).and(room)
    }

    fn has_room_for(&self, ability: AbilityId, def: &AbilityDef) -> Result<(), Refusal> {
        refuse_if(
            def.instancing == Instancing::PerActor && self.actor.is_running(ability),
            Refusal::AlreadyActive,
        )?;
        refuse_if(self.actor.runs().len() >= MAX_RUNS, Refusal::Limit)
    }

    fn unblocked(&self, ability: AbilityId, def: &AbilityDef) -> Result<(), Refusal> {
        let (content, tree) = (self.content, &self.content.tags);
        let by_tag = self
            .actor
            .tags
            .first_of(tree, &def.owner.forbids)
            .or_else(|| self.actor.tags.first_of(tree, &def.cancelled_by));
        let by_party = || {
            self.parties(def)
                .find_map(|(requirement, tags)| tags.first_of(tree, &requirement.forbids))
        };
        let mut runs = self
            .actor
            .runs()
            .iter()
            .map(|run| run.ability)
            .filter(|&other| other != ability);
        let mut effects = self
            .actor
            .effects
            .iter()
            .filter(|active| !active.inhibited)
            .map(|active| active.effect());
        by_tag
            .or_else(by_party)
            .map(Refusal::BlockedByTag)
            .or_else(|| {
                runs.find(|&other| def.tags.has_any(tree, &content.abilities[other].blocks))
                    .map(Refusal::BlockedByAbility)
            })
            .or_else(|| {
                effects
                    .find(|&effect| {
                        def.tags
                            .has_any(tree, &content.effects[effect].blocks_abilities)
                    })
                    .map(Refusal::BlockedByEffect)
            })
            .map_or(Ok(()), Err)
    }

    fn has_required_tags(&self, def: &AbilityDef) -> Result<(), Refusal> {
        let tree = &self.content.tags;
        let of_party = || {
            self.parties(def)
                .find_map(|(requirement, tags)| requirement.first_missing(tree, &tags))
        };
        def.owner
            .first_missing(tree, &self.actor.tags)
            .or_else(of_party)
            .map_or(Ok(()), |tag| Err(Refusal::MissingTag(tag)))?;
        let queries_hold = def.owner.query_holds(tree, &self.actor.tags)
            && self
                .parties(def)
                .all(|(requirement, tags)| requirement.query_holds(tree, &tags));
        refuse_if(!queries_hold, Refusal::Query)
    }

    /// The payload's instigator and target, where something is asked of their tags. One that is missing or gone has none.
    fn parties<'d>(&self, def: &'d AbilityDef) -> impl Iterator<Item = (&'d Requirement, TagSet)> {
        let both = |payload: &Payload| {
            [
                (&def.source, payload.instigator),
                (&def.target, payload.target),
            ]
        };
        let tags_of = |id: Option<ActorId>| {
            id.and_then(|id| self.known(id))
                .map(|actor| actor.held().collect())
                .unwrap_or_default()
        };
        let parties = self.scope.payload.map(both).into_iter().flatten();
        parties
            .filter(|(requirement, _)| !requirement.is_empty())
            .map(move |(requirement, id)| (requirement, tags_of(id)))
    }
}

fn refuse_if(failed: bool, refusal: Refusal) -> Result<(), Refusal> {
    if failed { Err(refusal) } else { Ok(()) }
}
