//! Moving an actor by the difference between two of its [rehearsed births](super::newborn).
//!
//! Only what differs between the two is touched. So what the actor has won or lost in play stays,
//! timers keep their time, and nothing that happens once, such as a gift, happens again.

use std::collections::{BTreeMap, BTreeSet};

use super::newborn::Newborn;
use crate::ability::Stop;
use crate::attribute::AttributeState;
use crate::cause::Via;
use crate::effect::{Duration, Lender};
use crate::number::{product, quotient, sum};
use crate::runtime::Operation;
use crate::{
    AbilityId, AbilitySystem, ActiveEffect, AttributeId, Cause, EffectId, ModifierOp, Run, Spawned,
    Spec,
};

/// An effect that an actor has given itself, with the ability that it came from.
type Gift = (EffectId, Option<AbilityId>);

/// What a base becomes.
#[derive(Clone, Copy)]
enum NewBase {
    To(f64),
    ShareOfMaximum(f64),
}

/// The bases that change. They are worked out first, before any bound has moved and cut one short.
pub(crate) struct MovedBases(Vec<(AttributeId, NewBase)>);

impl AbilitySystem {
    /// Its own applications of each effect, oldest first.
    fn gifts(&self) -> BTreeMap<Gift, Vec<&ActiveEffect>> {
        let mut gifts = BTreeMap::<Gift, Vec<_>>::new();
        for active in self
            .effects
            .iter()
            .filter(|active| active.spec.source == Some(self.id))
        {
            gifts
                .entry((active.effect(), active.spec.ability()))
                .or_default()
                .push(active);
        }
        gifts
    }

    fn stacks_of(&self, gift: Gift) -> u32 {
        let own = self
            .effects
            .iter()
            .filter(|active| is_gift(active, self, gift));
        own.map(|active| u32::from(active.stacks)).sum()
    }

    fn run_of(&self, ability: AbilityId) -> Option<&Run> {
        self.runs().iter().find(|run| run.ability == ability)
    }
}

fn is_gift(active: &ActiveEffect, actor: &AbilitySystem, gift: Gift) -> bool {
    active.spec.source == Some(actor.id) && (active.effect(), active.spec.ability()) == gift
}

impl Operation<'_> {
    pub(crate) fn moved_bases(&self, before: &Newborn, after: &Newborn) -> MovedBases {
        let content = self.content;
        let experience = content
            .archetype(self.actor.archetype)
            .experience
            .map(|it| it.attribute);
        let mut bases = Vec::new();
        for &own in &self.actor.attributes {
            let id = own.id;
            let item = self
                .actor
                .equipped()
                .find(|&item| content.items[item].brings(id));
            let [from, to] = [before, after].map(|born| match item {
                Some(item) => born.item_attributes.get(&(item, id)).copied(),
                None => born.actor.slot(id).map(|slot| born.actor.attributes[slot]),
            });
            if let Some((from, to)) = from.zip(to)
                && content.attributes[id].formula.is_none()
                && Some(id) != experience
            {
                bases.extend(self.moved_base(own, from, to).map(|base| (id, base)));
            }
        }
        bases.sort_by_key(|&(attribute, _)| content.attributes[attribute].links.rank);
        MovedBases(bases)
    }

    fn moved_base(
        &self,
        own: AttributeState,
        from: AttributeState,
        to: AttributeState,
    ) -> Option<NewBase> {
        let def = &self.content.attributes[own.id];
        let empty = self.actor.bounds(self.content, def).min.max(0.0);
        let is_used_up = own.current <= empty && from.current > empty;
        if is_used_up && self.actor.is_dead() {
            return None;
        }
        if def.keep_ratio
            && [own.scale, from.scale, to.scale]
                .iter()
                .all(|&scale| scale != 0.0)
        {
            let [own, from, to] = [own, from, to].map(|state| quotient(state.base, state.scale));
            return (from != to).then(|| NewBase::ShareOfMaximum(sum(sum(own, -from), to)));
        }
        let base = sum(sum(own.base, -from.base), to.base);
        // Losing a level must not kill the wounded.
        if base <= empty && empty < to.base && to.base < from.base {
            return (own.base > empty)
                .then(|| NewBase::To(quotient(own.base * to.base, from.base).max(empty)));
        }
        (from.base != to.base).then_some(NewBase::To(base))
    }

    /// Makes the actor follow, apart from its level and its grants.
    pub(crate) fn move_like(&mut self, before: &Newborn, after: &Newborn, bases: MovedBases) {
        let restarted = self.move_runs(before, after);
        self.move_items(before, after);
        self.move_effects(before, after, &restarted);
        self.write_moved_bases(bases);
        self.move_spawned(before, after, &restarted);
        self.work.moved_limits = Some(self.work.origin);
    }

    /// Where a passive ability now waits at other steps, the actor takes over the newborn's run.
    /// Gives those abilities.
    fn move_runs(&mut self, before: &Newborn, after: &Newborn) -> BTreeSet<AbilityId> {
        let steps = |run: &Run| {
            run.cursors
                .iter()
                .map(|cursor| cursor.step)
                .collect::<Vec<_>>()
        };
        let runs = before.actor.runs().iter().chain(after.actor.runs());
        let differs = |&ability: &_| {
            before.actor.run_of(ability).map(steps) != after.actor.run_of(ability).map(steps)
        };
        let mut restarted: BTreeSet<_> = runs.map(Run::ability).filter(differs).collect();
        restarted.retain(|&ability| self.content.abilities[ability].passive);
        for &ability in &restarted {
            self.stop_where(Stop::Cancel, |run, _| run.ability == ability);
            match after.actor.run_of(ability) {
                Some(run)
                    if self.actor.has_avatar() || !self.content.abilities[ability].needs_avatar =>
                {
                    self.adopt_run(run)
                }
                // It would start if it could, as when its `check` asks for a level.
                None if after.actor.wants_to_start(ability) => self.want_passive(ability),
                Some(_) => self.want_passive(ability),
                None => {}
            }
        }
        restarted
    }

    fn move_items(&mut self, before: &Newborn, after: &Newborn) {
        for held in self.actor.kit.iter_mut().flat_map(|kit| &mut kit.items) {
            for (attribute, base) in &mut held.stowed {
                let key = (held.item, *attribute);
                if let Some((from, to)) = before
                    .item_attributes
                    .get(&key)
                    .zip(after.item_attributes.get(&key))
                {
                    *base = sum(sum(*base, -from.base), to.base);
                }
            }
        }
        // The item's own effects and bases are part of the difference, but come with giving it.
        for carried in after.actor.items() {
            if before.actor.items().all(|other| other.item != carried.item) {
                self.give_item(carried.item)
                    .unwrap_or_else(|error| self.fault(error));
            }
        }
    }

    fn move_effects(&mut self, before: &Newborn, after: &Newborn, restarted: &BTreeSet<AbilityId>) {
        let (mut old, new) = (before.actor.gifts(), after.actor.gifts());
        // What a run had lent went with it.
        for (&(_, ability), actives) in &mut old {
            if ability.is_some_and(|ability| restarted.contains(&ability)) {
                actives.retain(|active| lender_of(&before.actor, active).is_none());
            }
        }
        let stacks = |gifts: &BTreeMap<Gift, Vec<&ActiveEffect>>, gift| -> u32 {
            gifts
                .get(&gift)
                .into_iter()
                .flatten()
                .map(|active| u32::from(active.stacks))
                .sum()
        };
        let all: BTreeSet<Gift> = old.keys().chain(new.keys()).copied().collect();
        // Settled first, since one effect may bring another with it.
        let wanted: BTreeMap<Gift, u32> = all
            .into_iter()
            .map(|gift| {
                let held = self.actor.stacks_of(gift);
                let wanted = (held + stacks(&new, gift)).saturating_sub(stacks(&old, gift));
                // An item that has just been given has brought its effects already.
                let is_new = gift.1.is_none() && !old.contains_key(&gift);
                (
                    gift,
                    if is_new {
                        held.max(stacks(&new, gift))
                    } else {
                        wanted
                    },
                )
            })
            .collect();
        for (&gift, old) in &old {
            self.move_specs(gift, old, new.get(&gift).map_or(&[], Vec::as_slice));
            self.shed_stacks(gift, wanted[&gift]);
        }
        for active in after
            .actor
            .effects
            .iter()
            .filter(|active| active.spec.source == Some(after.actor.id))
        {
            let gift = (active.effect(), active.spec.ability());
            let missing = wanted[&gift].saturating_sub(self.actor.stacks_of(gift));
            for stack in 0..missing.min(active.stacks.into()) {
                self.copy_effect(&after.actor, active, stack);
            }
        }
    }

    /// The actor's first application of the effect goes with the newborns' first, and so on.
    fn move_specs(&mut self, gift: Gift, old: &[&ActiveEffect], new: &[&ActiveEffect]) {
        let own = (0..self.actor.effects.len())
            .filter(|&index| is_gift(&self.actor.effects[index], self.actor, gift));
        for (index, (from, to)) in own.collect::<Vec<_>>().into_iter().zip(old.iter().zip(new)) {
            self.replace_spec(
                index,
                self.actor.effects[index]
                    .spec
                    .moved_like(&from.spec, &to.spec),
            );
        }
    }

    fn shed_stacks(&mut self, gift: Gift, wanted: u32) {
        while let Some(extra) = self
            .actor
            .stacks_of(gift)
            .checked_sub(wanted)
            .filter(|&extra| extra > 0)
            && let Some(newest) = self
                .actor
                .effects
                .iter()
                .rposition(|active| is_gift(active, self.actor, gift))
            && self.spend()
        {
            self.remove_at(newest, Some(extra.try_into().unwrap_or(u16::MAX)), false);
        }
    }

    /// One that would have run out by now is not made up for, and the dead get theirs as they respawn.
    fn copy_effect(&mut self, newborn: &AbilitySystem, active: &ActiveEffect, stack: u32) {
        let is_infinite = matches!(
            self.content.effects[active.effect()].duration,
            Duration::Infinite
        );
        if self.actor.is_dead() {
            return;
        }
        let spec = active
            .spec
            .clone()
            .caused_by(self.cause_like(active.spec.cause).then(stack.into()));
        let run = spec
            .ability()
            .and_then(|ability| self.actor.run_of(ability))
            .map(Run::id);
        match (lender_of(newborn, active), run) {
            (Some(Lender::Run(_)), Some(run)) => self.lend_for_run(run, self.actor.id, spec),
            (Some(Lender::Item(item)), _) if self.actor.equipped().any(|it| it == item) => {
                _ = self.lend(Lender::Item(item), spec)
            }
            (None, _) if is_infinite => _ = self.apply(spec),
            _ => {}
        }
    }

    fn write_moved_bases(&mut self, MovedBases(bases): MovedBases) {
        for (attribute, moved) in bases {
            let Some(slot) = self.actor.slot(attribute) else {
                continue;
            };
            let def = &self.content.attributes[attribute];
            let bounds = self.actor.bounds(self.content, def);
            let wanted = match moved {
                NewBase::To(base) => base,
                NewBase::ShareOfMaximum(share) => product(share, bounds.max),
            };
            // Only adding keeps a base that is overdrawn.
            let result = if wanted < bounds.min {
                self.write_base(
                    slot,
                    ModifierOp::Add,
                    sum(wanted, -self.actor.attributes[slot].base),
                )
            } else {
                self.write_base(slot, ModifierOp::Override, wanted)
            };
            self.report(result);
        }
    }

    /// Makes the zones and summons that only the second birth has. Zones that both have, or only the
    /// first, follow by themselves at their next update.
    fn move_spawned(&mut self, before: &Newborn, after: &Newborn, restarted: &BTreeSet<AbilityId>) {
        let ends_with_old_run = |spawned: &Spawned| match spawned {
            Spawned::Zone(zone) => zone
                .run
                .and_then(|run| before.actor.run(run))
                .is_some_and(|run| restarted.contains(&run.ability)),
            _ => false,
        };
        let mut old: Vec<_> = before
            .spawned
            .iter()
            .filter(|it| !ends_with_old_run(it))
            .collect();
        for new in &after.spawned {
            let is_alike = |old: &&Spawned| match (old, new) {
                (Spawned::Zone(old), Spawned::Zone(new)) => old.kind == new.kind,
                (Spawned::Actor(old), Spawned::Actor(new)) => old.archetype == new.archetype,
                _ => false,
            };
            match old.iter().position(is_alike) {
                Some(index) => _ = old.remove(index),
                None if self.actor.is_dead() => {}
                None => self.copy_spawned(&after.actor, new.clone()),
            }
        }
    }

    fn copy_spawned(&mut self, newborn: &AbilitySystem, spawned: Spawned) {
        match spawned {
            Spawned::Zone(mut zone) => {
                let ability = zone.run.and_then(|run| newborn.run(run)).map(Run::ability);
                let run = ability
                    .and_then(|ability| self.actor.run_of(ability))
                    .map(Run::id);
                if run.is_some() == zone.run.is_some() {
                    (zone.id, zone.run) = (self.cause_like(zone.id), run);
                    self.add_zone(zone);
                }
            }
            Spawned::Actor(mut summon) => {
                let rehearsed = newborn.summons().iter().find(|it| it.id == summon.id);
                let ability = rehearsed
                    .and_then(|it| newborn.run(it.run?))
                    .map(Run::ability);
                let run = ability.and_then(|it| self.actor.run_of(it)).map(Run::id);
                summon.id = self.cause_like(summon.id);
                self.add_summon(summon, run);
            }
            _ => {}
        }
    }

    /// An id for the actor's copy of something of a newborn's, which has the same id in every rehearsal.
    pub(crate) fn cause_like(&self, rehearsed: Cause) -> Cause {
        self.work.origin.cause.via(Via::Grant, rehearsed.to_bits())
    }
}

fn lender_of(actor: &AbilitySystem, active: &ActiveEffect) -> Option<Lender> {
    let loan = actor
        .kit()
        .loans
        .iter()
        .find(|loan| loan.effect == active.handle());
    loan.map(|loan| loan.lender)
}

impl Spec {
    /// This spec, changed by as much as `to` differs from `from`.
    pub(crate) fn moved_like(&self, from: &Self, to: &Self) -> Self {
        let moved = |own: f64, from: f64, to: f64| {
            if from == to {
                own
            } else {
                sum(sum(own, -from), to)
            }
        };
        let mut spec = self
            .clone()
            .with_level_f64(moved(self.level, from.level, to.level));
        if self.details.is_none() {
            return spec;
        }
        let details = spec.details_mut();
        details.source_level = to.details().source_level;
        for (capture, value) in &mut details.captured {
            if let Some((from, to)) = from.captured(capture).zip(to.captured(capture)) {
                *value = moved(*value, from, to);
            }
        }
        for (tag, value) in &mut details.caller_values {
            if let Some((from, to)) = from.caller_value_f64(*tag).zip(to.caller_value_f64(*tag)) {
                *value = moved(*value, from, to);
            }
        }
        spec
    }
}
