//! Granting and revoking abilities.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Grants, Stop};
use crate::Refusal;
use crate::actor::archetype::{AbilityGrant, Revocation};
use crate::cause::Via;
use crate::content::Definitions;
use crate::formula::{Formula, Scope};
use crate::number::{packed, widen};
use crate::runtime::{Operation, Purpose, Rehearsal};
use crate::{AbilityId, AbilitySystem, ActiveEffect, Cause, EffectHandle, InputId, ItemId, Time};

/// An actor can be granted this many abilities.
pub(crate) const MAX_GRANTED: usize = 1 << 16;

/// Names one grant of an ability to one actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AbilityHandle(pub(crate) Cause);

/// An ability to [grant](crate::ActorMut::grant_with).
#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    pub(crate) ability: AbilityId,
    pub(crate) level: f64,
    pub(crate) input: Option<InputId>,
}

impl Grant {
    /// An ability at level 1, bound to the input that content gives it.
    pub fn new(ability: AbilityId) -> Self {
        Self {
            ability,
            level: 1.0,
            input: None,
        }
    }

    /// Sets the level.
    #[must_use]
    pub fn with_level(self, level: f32) -> Self {
        Self {
            level: widen(level),
            ..self
        }
    }

    /// Binds it to another input.
    #[must_use]
    pub fn with_input(self, input: InputId) -> Self {
        Self {
            input: Some(input),
            ..self
        }
    }
}

/// An ability that an actor has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Granted {
    pub(crate) handle: AbilityHandle,
    pub(crate) ability: AbilityId,
    #[serde(with = "packed")]
    pub(crate) level: f64,
    pub(crate) input: Option<InputId>,
    pub(crate) grantor: Grantor,
    pub(crate) on_remove: Revocation,
    /// It goes once it is not running.
    pub(crate) leaving: bool,
    /// It starts as soon as it can up to this instant: a passive one, or a buffered press.
    pub(crate) wanted_until: Option<Time>,
    /// When it last started by itself or by a press.
    pub(crate) started_at: Option<Time>,
    /// Numbers those starts: from 0 after a press, and before any from the cause of the grant, since
    /// an item's grants have the same handle each time.
    pub(crate) starts: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Grantor {
    Game,
    Archetype,
    Effect(EffectHandle),
    Item(ItemId),
}

impl Grantor {
    /// The handle of the `index`th ability that it grants.
    pub fn handle(self, content: &Definitions, index: usize) -> AbilityHandle {
        let root = match self {
            Self::Game | Self::Archetype => Cause::default(),
            Self::Effect(handle) => handle.0,
            Self::Item(item) => Cause::new(content.catalogue.key(item)),
        };
        AbilityHandle(root.via(Via::Grant, index as u64))
    }
}

impl Granted {
    /// On no input, and cancelled when it is revoked.
    pub(crate) fn new(
        handle: AbilityHandle,
        ability: AbilityId,
        level: f64,
        grantor: Grantor,
    ) -> Self {
        Self {
            handle,
            ability,
            level,
            input: None,
            grantor,
            on_remove: Revocation::Cancel,
            leaving: false,
            wanted_until: None,
            started_at: None,
            starts: 0,
        }
    }

    /// Which grant this is.
    pub fn handle(&self) -> AbilityHandle {
        self.handle
    }

    /// Which ability.
    pub fn ability(&self) -> AbilityId {
        self.ability
    }

    /// Its level.
    pub fn level(&self) -> f32 {
        self.level as f32
    }

    /// The button that it is bound to.
    pub fn input(&self) -> Option<InputId> {
        self.input
    }
}

impl AbilitySystem {
    pub(crate) fn grants(&self) -> &Grants {
        &self.kit().granted
    }

    pub(crate) fn granted(&self, handle: AbilityHandle) -> Option<&Granted> {
        self.grants().get(handle)
    }

    pub(crate) fn update_grant(
        &mut self,
        handle: AbilityHandle,
        change: impl FnOnce(&mut Granted),
    ) -> bool {
        self.kit
            .as_mut()
            .is_some_and(|kit| kit.granted.update(handle, change))
    }

    /// The level at which an ability runs. Of several grants, the highest counts.
    pub(crate) fn level_of(&self, ability: AbilityId) -> Option<f64> {
        Some(self.grants().highest(ability)?.level)
    }

    pub(crate) fn level_for(&self, handle: AbilityHandle) -> Option<f64> {
        self.level_of(self.granted(handle)?.ability)
    }

    /// Whether an ability is going to start as soon as it can.
    pub(crate) fn wants_to_start(&self, ability: AbilityId) -> bool {
        self.grants().is_wanted(ability)
    }

    /// The grants that pass `wanted`, in order. An ability that is granted twice counts once.
    pub(crate) fn grants_where(
        &self,
        mut wanted: impl FnMut(&Granted) -> bool,
    ) -> SmallVec<[(AbilityHandle, AbilityId); 4]> {
        let mut found = SmallVec::<[(AbilityHandle, AbilityId); 4]>::new();
        let passing = self.abilities().iter().filter(|granted| wanted(granted));
        found.extend(passing.map(|granted| (granted.handle, granted.ability)));
        if found.len() > 1 {
            let mut seen = BTreeSet::new();
            found.retain(|(_, ability)| seen.insert(*ability));
        }
        found
    }
}

impl<'a> Operation<'a> {
    pub(crate) fn grant_all(&mut self, grants: &[AbilityGrant], grantor: Grantor) {
        for (index, grant) in grants.iter().enumerate() {
            self.grant_listed(grant, grantor, index);
        }
    }

    /// Grants the `index`th ability that a grantor lists.
    pub(crate) fn grant_listed(&mut self, grant: &AbilityGrant, grantor: Grantor, index: usize) {
        let level = self.level_of_grant(grant, grantor);
        self.grant(grant, grantor, grantor.handle(self.content, index), level);
    }

    fn level_of_grant(&mut self, grant: &AbilityGrant, grantor: Grantor) -> f64 {
        let effect_level = match grantor {
            Grantor::Effect(handle) => self
                .actor
                .effect_index(handle)
                .map(|index| self.actor.effects[index].spec.level),
            _ => None,
        };
        let scope = Scope::new(
            effect_level.unwrap_or(self.actor.level.into()),
            Cause::default(),
        );
        let by_formula = grant.level.as_ref().and_then(|formula| {
            match self.without_gifts_of(grant.ability, formula) {
                Some(mut bare) => bare.run(|op| op.evaluate_finite(formula, &scope)),
                None => self.evaluate_finite(formula, &scope),
            }
        });
        by_formula.or(effect_level).unwrap_or(1.0)
    }

    /// The actor without what a passive ability holds on it, if the ability's level could otherwise
    /// feed on that.
    fn without_gifts_of(&self, ability: AbilityId, level: &Formula) -> Option<Rehearsal<'a>> {
        let id = self.actor.id;
        let is_gift = |active: &ActiveEffect| {
            active.spec.source == Some(id) && active.spec.ability() == Some(ability)
        };
        let reads_attributes = !level.reads.captures.is_empty();
        (self.content.abilities[ability].passive
            && reads_attributes
            && self.work.rehearsing.is_none()
            && self.actor.effects.iter().any(is_gift))
        .then(|| {
            let mut bare =
                Rehearsal::new(self.content, self.actor.clone(), self.now, Purpose::Effect);
            bare.run(|op| op.remove_where(None, is_gift));
            bare
        })
    }

    pub(crate) fn grant(
        &mut self,
        grant: &AbilityGrant,
        grantor: Grantor,
        handle: AbilityHandle,
        level: f64,
    ) {
        // An effect that resumes finds what it left behind.
        if self
            .actor
            .update_grant(handle, |granted| granted.leaving = false)
        {
            return;
        }
        let (ability, def) = (grant.ability, &self.content.abilities[grant.ability]);
        let input = self.actor.bound_input(ability, grant.input.or(def.input));
        // What is kept for good would otherwise pile up with every application.
        if self.actor.abilities().len() >= MAX_GRANTED
            || self.actor.grants().keeps(ability, level, input)
        {
            return;
        }
        let old_level = self.actor.level_of(ability);
        let granted = Granted {
            input,
            on_remove: grant.on_remove,
            // A passive ability that is granted twice counts once.
            wanted_until: (def.passive && old_level.is_none()).then_some(Time::NEVER),
            starts: self.work.origin.cause.to_bits() as u32,
            ..Granted::new(handle, ability, level, grantor)
        };
        self.actor.kit_mut().granted.push(granted);
        if def.recalls.is_some() {
            self.actor.fit_past(self.content, self.now);
        }
        match old_level {
            None => self.accept_thresholds(def.thresholds(ability)),
            Some(old_level) if level > old_level => self.passive_is_stale(ability, old_level),
            Some(_) => {}
        }
    }

    /// Brings the grants whose level formula passes `is_stale` to the level that it gives now.
    /// The level of a grant without a formula is the game's to set.
    pub(crate) fn relevel_grants(&mut self, is_stale: impl Fn(&Formula) -> bool) {
        let grantors: SmallVec<[Grantor; 8]> = self.actor.grantors().collect();
        for grantor in grantors {
            self.relevel_grants_of(grantor, |grant| grant.level.as_ref().is_some_and(&is_stale));
        }
    }

    /// For an effect that has taken on another spec, and with it perhaps another level.
    pub(crate) fn relevel_effect_grants(&mut self, effect: EffectHandle) {
        if self.actor.kit.is_some() {
            self.relevel_grants_of(Grantor::Effect(effect), |_| true);
        }
    }

    fn relevel_grants_of(&mut self, grantor: Grantor, is_stale: impl Fn(&AbilityGrant) -> bool) {
        let listed = self
            .actor
            .grants_of(self.content, grantor)
            .iter()
            .enumerate();
        for (index, grant) in listed.filter(|(_, grant)| is_stale(grant)) {
            let handle = grantor.handle(self.content, index);
            if self.actor.granted(handle).is_some() {
                let level = self.level_of_grant(grant, grantor);
                self.set_ability_level(handle, level);
            }
        }
    }

    /// Tells whether the grant was there.
    pub(crate) fn set_ability_level(&mut self, handle: AbilityHandle, level: f64) -> bool {
        let Some(ability) = self.actor.granted(handle).map(Granted::ability) else {
            return false;
        };
        let old_level = self.actor.level_of(ability);
        self.actor
            .update_grant(handle, |granted| granted.level = level);
        if let Some(old_level) = old_level.filter(|&old| self.actor.level_of(ability) != Some(old))
        {
            self.passive_is_stale(ability, old_level);
        }
        true
    }

    pub(crate) fn revoke_from(&mut self, grantor: Grantor) {
        let doomed: Vec<_> = self
            .actor
            .abilities()
            .iter()
            .filter(|granted| granted.grantor == grantor)
            .map(|granted| (granted.handle, granted.on_remove))
            .collect();
        for (handle, how) in doomed {
            self.revoke(handle, how);
        }
    }

    /// Starts an ability that the actor need not have. `button` is the run's, but can start no other.
    pub(crate) fn run_once(
        &mut self,
        ability: AbilityId,
        level: f64,
        button: Option<InputId>,
    ) -> Result<(), Refusal> {
        if self.actor.abilities().len() >= MAX_GRANTED {
            return Err(Refusal::Limit);
        }
        let (cause, handle) = (
            self.work.origin.cause,
            AbilityHandle(self.work.origin.cause),
        );
        let granted = Granted {
            input: button,
            ..Granted::new(handle, ability, level, Grantor::Game)
        };
        self.actor.kit_mut().granted.push(granted);
        if self.content.abilities[ability].recalls.is_some() {
            self.actor.fit_past(self.content, self.now);
        }
        let started = self.start_run(handle, level, cause, None);
        self.actor
            .update_grant(handle, |granted| granted.input = None);
        self.revoke(handle, Revocation::Finish);
        started
    }

    /// Tells whether the grant was there.
    pub(crate) fn revoke(&mut self, handle: AbilityHandle, how: Revocation) -> bool {
        if !self
            .actor
            .update_grant(handle, |granted| granted.leaving = how != Revocation::Keep)
        {
            return false;
        }
        if how == Revocation::Cancel {
            self.remove_grant(handle);
            self.stop_where(Stop::Cancel, |run, _| run.grant == handle);
        }
        self.drop_if_leaving(handle);
        true
    }

    pub(super) fn drop_if_leaving(&mut self, handle: AbilityHandle) {
        let is_leaving = self
            .actor
            .granted(handle)
            .is_some_and(|granted| granted.leaving);
        if is_leaving && self.actor.runs().iter().all(|run| run.grant != handle) {
            self.remove_grant(handle);
        }
    }

    fn remove_grant(&mut self, handle: AbilityHandle) {
        let Some(removed) = self.actor.kit_mut().granted.remove(handle) else {
            return;
        };
        let ability = removed.ability;
        if self.content.abilities[ability].recalls.is_some() {
            self.actor.fit_past(self.content, self.now);
        }
        let Some((heir, heir_level)) = self
            .actor
            .grants()
            .highest(ability)
            .map(|heir| (heir.handle, heir.level))
        else {
            return self
                .actor
                .kit_mut()
                .crossings
                .retain(|crossing| crossing.ability != ability);
        };
        // A passive ability goes on under the grant that is left.
        if self.content.abilities[ability].passive {
            let runs = self.actor.kit_mut().runs.iter_mut();
            runs.filter(|run| run.grant == handle)
                .for_each(|run| run.grant = heir);
            if removed.wanted_until.is_some() {
                self.want_passive(ability);
            }
            if heir_level < removed.level {
                self.passive_is_stale(ability, removed.level);
            }
        }
    }
}
