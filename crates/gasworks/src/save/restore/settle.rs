//! Brings restored actors in line with the content. If that has not changed, nothing happens.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Unsettled;

use crate::ability::{Grantor, Stop};
use crate::attribute::Initialising;
use crate::cause::Via;
use crate::effect::Lender;
use crate::formula::{Scope, Side};
use crate::id::sealed::Indexed;
use crate::number::is_storable;
use crate::prediction::secrets::LackedSecrets;
use crate::runtime::{Operation, Origin};
use crate::save::{LossKind, Report};
use crate::{
    ActorId, AttributeId, Cause, ContentId, Context, EffectHandle, EffectId, Error, EventKind,
    Host, ItemId, Kind, Runtime, Spec,
};

/// What changes to content ask of one actor.
#[derive(Debug, Default)]
pub(super) struct Upkeep {
    /// Its archetype no longer exists. It keeps what it has, and gains nothing.
    pub orphan: bool,
    /// If any of what was dormant has returned.
    pub woken: Option<Woken>,
    /// Its save does not say which thresholds it is past.
    pub lacks_crossings: bool,
    pub new_attributes: BTreeSet<AttributeId>,
    /// Of an item, or else of the archetype.
    pub new_effects: Vec<(Option<ItemId>, EffectId)>,
    /// By index: those that it did not have in the save, although content gave them.
    pub lacked_abilities: HashSet<usize>,
    /// Of its equipment and skills, whose effects it had lost.
    pub spent_bonuses: BTreeSet<Cause>,
    /// Those that have just become dormant.
    pub effects_set_aside: HashSet<EffectHandle>,
    pub lacked_secrets: HashMap<EffectHandle, LackedSecrets>,
    /// One stack of each is no longer given.
    pub withdrawn: Vec<EffectHandle>,
    /// The runs and zones that it had borrowed from, as opposed to those that start while others settle.
    pub lenders: HashSet<Lender>,
    pub cancelled: Vec<Cause>,
}

/// What has returned has missed changes of level, and may have a passive ability to start.
#[derive(Debug)]
pub(super) struct Woken {
    /// The actor has forgotten which of their thresholds it is past.
    pub attributes: BTreeSet<AttributeId>,
}

impl Runtime {
    /// Finishes a load, once the host has stored what was [`Restored`](super::Restored): values are
    /// worked out again, and what content has added or withdrawn since the save comes or goes.
    /// Each such change raises its usual events.
    pub fn settle(&mut self, host: &mut dyn Host, unsettled: Unsettled) -> Report {
        let Unsettled {
            actors,
            lenders,
            dormant,
            mut report,
        } = unsettled;
        for (id, part) in dormant {
            if host.actor(id).is_some() {
                self.keep_dormant(id, part);
            }
        }
        for actor in actors.iter().filter_map(|&(id, _)| host.actor(id)) {
            self.track(actor);
        }
        for (id, upkeep) in &actors {
            // Whatever goes wrong has been reported as a fault.
            let _ = self.operate(host, *id, |op| {
                op.work.origin = Origin::of_game(
                    Cause::of(*id)
                        .then(op.now.flicks() as u64)
                        .via(Via::Grant, 0),
                );
                let before = op.actor.clone();
                op.recompute_everything(upkeep, &mut report);
                op.stop_where(Stop::Interrupt, |run, _| upkeep.cancelled.contains(&run.id));
                op.take_what_is_gone(upkeep, &lenders, &mut report);
                op.give_what_is_new(upkeep);
                op.relevel_grants(|level| {
                    !level.reads.captures.is_empty()
                        || level.reads.condition
                        || (upkeep.woken.is_some() && level.as_constant().is_none())
                });
                op.enforce_bounds();
                if upkeep.lacks_crossings {
                    op.work_out_crossings(|_| true);
                } else if let Some(woken) = &upkeep.woken {
                    op.work_out_crossings(|attribute| woken.attributes.contains(&attribute));
                }
                // The host that was asked to despawn it is no more.
                if op.actor.bond().is_some_and(|bond| bond.is_dismissed) {
                    op.dismiss();
                }
                op.review_thresholds();
                if *op.actor == before && upkeep.woken.is_none() {
                    op.leave_undisturbed();
                }
                Ok(())
            });
        }
        report
    }
}

impl Operation<'_> {
    fn lose(&self, report: &mut Report, what: impl ContentId, kind: LossKind) {
        report.add(Some(self.actor.id), self.content.name(what), kind);
    }

    /// Takes every threshold on some attributes that the actor is past to have fired, apart from one
    /// that should have killed it. Version 1 lost a trigger whose ability could not start.
    fn work_out_crossings(&mut self, wanted: impl Fn(AttributeId) -> bool) {
        let thresholds = self.actor.thresholds(self.content).into_iter();
        for threshold in thresholds.filter(|threshold| wanted(threshold.attribute)) {
            let kills = self.content.abilities[threshold.ability].is_lethal();
            let unanswered =
                (kills && !self.actor.is_dead()).then(|| self.firing(threshold.attribute, 0.0));
            let is_past = threshold.is_past(self.content, self.actor);
            self.actor.mark_side(threshold, is_past, unanswered);
        }
    }

    fn recompute_everything(&mut self, upkeep: &Upkeep, report: &mut Report) {
        while let Some(index) = self
            .actor
            .effects
            .iter()
            .rposition(|active| self.feeds_on_itself(active))
        {
            self.lose(report, self.actor.effects[index].effect(), LossKind::Cycle);
            self.remove_at(index, None, false);
            if !self.spend() {
                break;
            }
        }
        let events = self.work.events.len();
        for index in 0..self.actor.effects.len() {
            let active = &self.actor.effects[index];
            let has_source = active.spec.source.is_some_and(|it| self.find(it).is_some());
            match upkeep.lacked_secrets.get(&active.handle()) {
                // Its magnitudes stand, as they were worked out with those values.
                Some(LackedSecrets::StillRead) if !has_source => {
                    self.lose(report, active.effect(), LossKind::SecretsWithheld)
                }
                Some(LackedSecrets::AlreadyRead) if !has_source => {}
                _ => self.reevaluate(index),
            }
        }
        let mut attributes: Vec<_> = self.actor.attributes.iter().map(|state| state.id).collect();
        attributes.sort_by_key(|&attribute| self.content.attributes[attribute].links.rank);
        // New ones first, or a new maximum would be 0 while old values are bounded by it.
        self.start_new_attributes(upkeep);
        attributes
            .iter()
            .rev()
            .for_each(|&attribute| self.mark(attribute));
        self.flush_or_report();
        // Again, since a starting value may read one that has just changed.
        self.start_new_attributes(upkeep);
        attributes
            .iter()
            .for_each(|&attribute| self.bound_moved(attribute));
        // A value that was stuck when it was saved has been reported then.
        let stuck = |kind: &EventKind| matches!(kind, EventKind::Fault(error) if matches!(**error, Error::NotFinite(_)));
        self.work
            .events
            .extract_if(events.., |event| stuck(&event.kind))
            .for_each(drop);
    }

    fn start_new_attributes(&mut self, upkeep: &Upkeep) {
        let content = self.content;
        let mut new: Vec<_> = self
            .actor
            .attributes_given(content)
            .filter(|(id, _)| upkeep.new_attributes.contains(id))
            .collect();
        new.sort_by_key(|(attribute, _)| content.attributes[*attribute].links.rank);
        for (attribute, start) in new {
            let _ = self.initialising(Initialising::One(*attribute), |op| {
                op.initialise(*attribute, start)
            });
        }
    }

    /// Takes the snapshots that an effect's formulas did not need before, and gives its modifiers the
    /// magnitudes that content now asks for. A roll stands, and live ones follow by themselves.
    fn reevaluate(&mut self, index: usize) {
        let (content, mut active) = (self.content, self.actor.effects[index].clone());
        let known = active.spec.clone();
        for (side, actor) in [
            (Side::Own, Some(&*self.actor)),
            (
                Side::Other,
                known.source.and_then(|source| self.find(source)),
            ),
        ] {
            let Some(actor) = actor else { continue };
            active.spec.capture(content, actor, |capture| {
                capture.side == side && known.captured(capture).is_none()
            });
            if side == Side::Other
                && content.links.reads_source_tags
                && known.details().source_level == 0
            {
                active.spec.details_mut().source_level = actor.level;
            }
        }
        let scope = Scope::of_held(&active.spec, 1);
        for (position, modifier) in content.effects[known.effect]
            .held_modifiers()
            .iter()
            .enumerate()
        {
            if !modifier.live && !modifier.magnitude.expr.may_roll() && active.is_enabled(position)
            {
                let magnitude =
                    Context::alone(content, self.actor, &scope).evaluate(&modifier.magnitude);
                if is_storable(magnitude) {
                    active.magnitudes[position] = magnitude;
                }
            }
        }
        self.actor.effects[index] = active;
    }

    fn take_what_is_gone(
        &mut self,
        upkeep: &Upkeep,
        lenders: &HashSet<(Lender, ActorId)>,
        report: &mut Report,
    ) {
        for &handle in &upkeep.withdrawn {
            if let Some(index) = self.actor.effect_index(handle) {
                self.lose(
                    report,
                    self.actor.effects[index].effect(),
                    LossKind::NoLongerGiven(Kind::Effect),
                );
                self.remove_at(index, Some(1), false);
            }
        }
        let loans = self.actor.kit().loans.iter().cloned();
        let orphaned: Vec<_> = loans
            .filter(|loan| {
                upkeep.lenders.contains(&loan.lender)
                    && !lenders.contains(&(loan.lender, self.actor.id))
            })
            .collect();
        for loan in &orphaned {
            if let Some(index) = self.actor.effect_index(loan.effect) {
                self.lose(
                    report,
                    self.actor.effects[index].effect(),
                    LossKind::LenderGone,
                );
            }
        }
        orphaned.iter().for_each(|loan| self.withdraw(loan.lender));
        let now_in_bags = self
            .actor
            .items()
            .filter(|it| self.content.items[it.item].in_bag.is_some());
        for carried in now_in_bags.collect::<Vec<_>>() {
            if self.take_item(carried.item).is_ok() {
                self.move_to_bag(carried.item, carried.equipped);
            }
        }
        for item in self.take_off_misfits() {
            self.lose(report, item, LossKind::SlotTaken);
        }
        let mut slots = BTreeSet::new();
        for item in self.actor.equipped().collect::<Vec<_>>() {
            if self.content.items[item]
                .slot
                .is_some_and(|slot| !slots.insert(slot))
                && self.stow(item).is_ok()
            {
                self.lose(report, item, LossKind::SlotTaken);
            }
        }
    }

    /// What happens once, such as an instant effect, is not made up for.
    fn give_what_is_new(&mut self, upkeep: &Upkeep) {
        let content = self.content;
        let lacked: Vec<_> = self.actor.grants_lacked(content).collect();
        for (grantor, entry, grant) in lacked {
            if !(upkeep.lacked_abilities.contains(&grant.ability.index())
                || upkeep.orphan && grantor == Grantor::Archetype)
            {
                self.grant_listed(grant, grantor, entry);
            }
        }
        // The dead get theirs as they respawn.
        let lasting = upkeep
            .new_effects
            .iter()
            .filter(|(_, effect)| !content.effects[*effect].is_instant());
        for &(item, effect) in lasting {
            match item {
                _ if self.actor.is_dead() => {}
                None => self.apply_own([effect]),
                Some(item) if self.actor.equipped().any(|equipped| equipped == item) => {
                    let cause = self.work.origin.cause.then(content.catalogue.key(effect));
                    let _ = self.lend(
                        Lender::Item(item),
                        Spec::made_by(content, effect, self.actor).caused_by(cause),
                    );
                }
                Some(_) => {}
            }
        }
        self.refresh_bonuses(&upkeep.spent_bonuses);
        self.review_effects();
    }
}
