//! Restores an actor's grants, cooldowns and half-finished abilities.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::settle::Upkeep;
use super::{Loader, repeatable};
use crate::ability::step::StepIndex;
use crate::ability::{Cooldown, CooldownDef, Cursor, Firing, Grantor};
use crate::actor::archetype::Revocation;
use crate::native::MAX_STEP_MEMORY;
use crate::save::dormant::disowned_id;
use crate::save::{LossKind, SaveError, schema};
use crate::time::FineTime;
use crate::{
    AbilityHandle, AbilityId, AbilitySystem, Cause, EffectHandle, Granted, Kind, Run, Time,
};

/// The grants of one actor that have been read.
#[derive(Default)]
struct Grants {
    in_force: HashSet<Grantor>,
    /// From the handle in the save to the one now, which follows the place in the grantor's list.
    handles: HashMap<Cause, (AbilityHandle, AbilityId)>,
    taken: HashSet<AbilityHandle>,
    /// Those that content has taken back. They go once their runs are cancelled.
    revoked: HashSet<AbilityHandle>,
}

impl Loader<'_> {
    pub(super) fn abilities(
        &mut self,
        saved: &schema::Actor,
        actor: &mut AbilitySystem,
        upkeep: &mut Upkeep,
    ) -> Result<(), SaveError> {
        let mut grants = Grants {
            in_force: actor.grantors().collect(),
            ..Grants::default()
        };
        let mut granted = Vec::new();
        for saved in &saved.abilities {
            let Some(mut grant) = self.grant(saved) else {
                continue;
            };
            self.fit_grant(saved, &mut grant, actor, &mut grants, upkeep.orphan);
            let unique = grants.taken.insert(grant.handle)
                && grants
                    .handles
                    .insert(saved.id.into(), (grant.handle, grant.ability))
                    .is_none();
            SaveError::corrupt_unless(
                unique,
                format_args!("two abilities of {} have one id", actor.id),
            )?;
            granted.push(grant);
        }
        let mut runs = Vec::new();
        for saved in &saved.runs {
            runs.extend(self.run(saved, &grants, upkeep)?);
        }
        granted.retain(|grant| {
            !grant.leaving || runs.iter().any(|run: &Run| run.grant == grant.handle)
        });
        let mut cooling = BTreeSet::new();
        let cooldowns = saved.cooldowns.iter().filter_map(|it| self.cooldown(it));
        let kit = actor.kit_mut();
        kit.cooldowns = cooldowns.filter(|it| cooling.insert(it.ability)).collect();
        (kit.granted, kit.runs) = (granted.into_iter().collect(), runs);
        for saved in &saved.crossings {
            self.crossing(saved, actor);
        }
        Ok(())
    }

    /// One whose trigger is no longer a threshold is forgotten.
    fn crossing(&mut self, saved: &schema::Crossing, actor: &mut AbilitySystem) {
        let Some(ability) = self
            .look_up(&saved.ability)
            .filter(|&it| actor.level_of(it).is_some())
        else {
            return;
        };
        let mut thresholds = self.content.0.abilities[ability].thresholds(ability);
        if let Some(threshold) = thresholds.find(|it| it.trigger == saved.trigger) {
            let unanswered = saved.unanswered.as_ref().map(|firing| Firing {
                cause: firing.id.into(),
                instigator: self.link(firing.instigator),
                magnitude: firing.magnitude,
                not_before: firing.not_before.map(|time| self.time(time)),
            });
            actor.mark_side(threshold, true, unanswered);
        }
    }

    fn grant(&mut self, saved: &schema::Grant) -> Option<Granted> {
        Some(Granted {
            handle: AbilityHandle(saved.id.into()),
            ability: self.find(&saved.ability)?,
            level: saved.level,
            input: self.find_if_named(&saved.input),
            grantor: match &saved.grantor {
                schema::Grantor::Game => Grantor::Game,
                schema::Grantor::Archetype => Grantor::Archetype,
                schema::Grantor::Effect(effect) => Grantor::Effect(EffectHandle((*effect).into())),
                schema::Grantor::Item(item) => self.find(item).map_or(Grantor::Game, Grantor::Item),
            },
            on_remove: match saved.on_remove {
                schema::Revocation::Cancel => Revocation::Cancel,
                schema::Revocation::Finish => Revocation::Finish,
                schema::Revocation::Keep => Revocation::Keep,
            },
            leaving: saved.leaving,
            wanted_until: saved.wanted.as_ref().map(|wanted| match *wanted {
                schema::Wanted::Always => Time::NEVER,
                schema::Wanted::Until(until) => self.time(until),
            }),
            started_at: saved.started.map(|started| self.time(started)),
            starts: saved.starts,
        })
    }

    /// Finds a grant in its grantor's list as that is now, or else takes it back.
    fn fit_grant(
        &mut self,
        saved: &schema::Grant,
        grant: &mut Granted,
        actor: &AbilitySystem,
        grants: &mut Grants,
        orphan: bool,
    ) {
        let (content, grantor) = (&self.content.0, grant.grantor);
        if saved.grantor == schema::Grantor::Game {
            return;
        }
        let disowned = orphan && grantor == Grantor::Archetype;
        let list = if disowned {
            &[]
        } else {
            actor.grants_of(content, grantor)
        };
        let entry = std::iter::once(saved.entry)
            .chain(0..list.len())
            .find(|&entry| {
                list.get(entry).is_some_and(|listed| {
                    listed.ability == grant.ability && actor.has_earned(grantor, listed)
                }) && !grants.taken.contains(&grantor.handle(content, entry))
            });
        let outlives_grantor = disowned || grant.leaving || grant.on_remove == Revocation::Keep;
        let effect_ended =
            matches!(grantor, Grantor::Effect(effect) if actor.effect_index(effect).is_none());
        match entry {
            Some(entry) => {
                grant.handle = grantor.handle(content, entry);
                grant.input = actor.bound_input(
                    grant.ability,
                    list[entry].input.or(content.abilities[grant.ability].input),
                );
                grant.on_remove = list[entry].on_remove;
            }
            None if effect_ended => {}
            // Its handle now belongs to whatever has its place in the list.
            None => {
                (grant.grantor, grant.handle) =
                    (Grantor::Game, AbilityHandle(disowned_id(grant.handle.0)))
            }
        }
        if !outlives_grantor && (entry.is_none() || !grants.in_force.contains(&grantor)) {
            self.lose(&saved.ability, LossKind::NoLongerGiven(Kind::Ability));
            grant.leaving = true;
            grants
                .revoked
                .extend((grant.on_remove == Revocation::Cancel).then_some(grant.handle));
        }
    }

    fn cooldown(&mut self, saved: &schema::Cooldown) -> Option<Cooldown> {
        let ability: AbilityId = self.find(&saved.ability)?;
        let Some(CooldownDef::Inline { charges, .. }) = self.content.0.abilities[ability].cooldown
        else {
            self.lose(&saved.ability, LossKind::NoCooldown);
            return None;
        };
        (saved.spent > 0).then(|| Cooldown {
            ability,
            spent: saved.spent.min(charges),
            ready_at: self.fine_deadline(saved.ready, saved.ready_excess),
            length: repeatable(saved.length.0),
        })
    }

    fn run(
        &mut self,
        saved: &schema::Run,
        grants: &Grants,
        upkeep: &mut Upkeep,
    ) -> Result<Option<Run>, SaveError> {
        let Some(ability) = self.find::<AbilityId>(&saved.ability) else {
            return Ok(None);
        };
        // Or a character could run what it cannot be seen to have.
        let granted = grants
            .handles
            .get(&saved.grant.into())
            .filter(|(_, granted)| *granted == ability);
        let of_script = self.content.0.abilities[ability]
            .is_script
            .then(|| AbilityHandle(saved.grant.into()));
        let Some(grant) = granted.map(|&(grant, _)| grant).or(of_script) else {
            self.lose(&saved.ability, LossKind::NoLongerGiven(Kind::Ability));
            return Ok(None);
        };
        let steps = self.content.0.abilities[ability].program.len();
        let mut run = Run {
            id: saved.id.into(),
            ability,
            grant,
            level: saved.level,
            input: self.find_if_named(&saved.input),
            started_at: self.time(saved.started),
            held: saved.held.into(),
            stopping: false,
            variables: saved
                .variables
                .as_ref()
                .map(|it| Box::new(self.variables(it, ability))),
            payload: saved
                .payload
                .as_ref()
                .map(|payload| Box::new(self.payload(payload))),
            targets: saved.targets.iter().map(|hit| self.hit(hit)).collect(),
            cursors: saved
                .cursors
                .iter()
                .map(|cursor| self.cursor(cursor))
                .collect(),
            cues: saved.cues.iter().filter_map(|cue| self.cue(cue)).collect(),
            borrowers: saved
                .borrowers
                .iter()
                .map(|&actor| self.ids.get(actor))
                .collect(),
        };
        check_cursors(&run, &saved.ability)?;
        let changed = !self.has_same_steps(&saved.ability, ability);
        if changed {
            self.lose(&saved.ability, LossKind::StepsChanged);
            // They stay, asleep, so that cancelling the run ends their dash and their montage.
            run.cursors.retain(|_| steps > 0);
            for cursor in &mut run.cursors {
                (cursor.step, cursor.waiting, cursor.due) = (StepIndex(0), false, FineTime::NEVER);
            }
        }
        if changed || grants.revoked.contains(&run.grant) {
            upkeep.cancelled.push(run.id);
        }
        Ok(Some(run))
    }

    fn cursor(&self, saved: &schema::Cursor) -> Cursor {
        Cursor {
            id: saved.id.into(),
            step: StepIndex(saved.step),
            since: self.fine_deadline(Some(saved.since), saved.since_excess),
            due: self.fine_deadline(saved.due, saved.due_excess),
            waiting: saved.waiting,
            round: saved.round,
            left: saved.left,
            memory: saved.memory.clone(),
        }
    }
}

fn check_cursors(run: &Run, name: &str) -> Result<(), SaveError> {
    let (mut ids, mut steps) = (BTreeSet::new(), BTreeSet::new());
    let sound = run
        .cursors
        .iter()
        .all(|it| ids.insert(it.id) && steps.insert(it.step) && it.memory.len() <= MAX_STEP_MEMORY);
    SaveError::corrupt_unless(
        sound && !run.cursors.is_empty(),
        format_args!("a run of {name:?} has impossible cursors"),
    )
}
