//! Starting and stopping a run.

use smallvec::SmallVec;

use super::{AbilityDef, Instancing, Run};
use crate::cause::Via;
use crate::effect::Lender;
use crate::formula::Scope;
use crate::runtime::{Action, Operation, Origin, Purpose};
use crate::tag::{TagSource, Tagged};
use crate::{
    AbilityHandle, AbilityId, ActorId, Cause, CueKind, EventKind, Payload, Reason, Refusal, Tag,
    Time,
};

/// How a run comes to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Finish,
    Cancel,
    /// Cancelled by circumstances, so a passive ability starts again when they allow.
    Interrupt,
}

impl Operation<'_> {
    pub(crate) fn activate(
        &mut self,
        ability: AbilityId,
        cause: Cause,
        payload: Option<&Payload>,
    ) -> Result<(), Refusal> {
        match self.actor.grants().highest(ability) {
            Some(granted) => self.activate_at(granted.handle, granted.level, cause, payload),
            None => Err(self.refuse(ability, Refusal::NotGranted)),
        }
    }

    /// Starts a grant at the highest level at which its ability is granted.
    pub(crate) fn activate_granted(
        &mut self,
        handle: AbilityHandle,
        cause: Cause,
        payload: Option<&Payload>,
    ) -> Result<(), Refusal> {
        let level = self.actor.level_for(handle).ok_or(Refusal::NotGranted)?;
        self.activate_at(handle, level, cause, payload)
    }

    pub(crate) fn activate_at(
        &mut self,
        handle: AbilityHandle,
        level: f64,
        cause: Cause,
        payload: Option<&Payload>,
    ) -> Result<(), Refusal> {
        let ability = self
            .actor
            .granted(handle)
            .ok_or(Refusal::NotGranted)?
            .ability;
        let scope = Scope {
            payload,
            ..Scope::new(level, cause)
        };
        let is_server_only = self.content.abilities[ability].server_only;
        self.in_secret_if(is_server_only, |op| op.may_start(ability, &scope))
            .and_then(|()| self.start_run(handle, level, cause, payload))
            .map_err(|refusal| self.refuse(ability, refusal))
    }

    pub(crate) fn activate_tagged(&mut self, tag: Tag) -> usize {
        let (content, cause) = (self.content, self.work.origin.cause);
        let matching = self.actor.grants_where(|granted| {
            content.abilities[granted.ability]
                .tags
                .has(&content.tags, tag)
        });
        matching
            .into_iter()
            .filter(|&(handle, _)| self.activate_granted(handle, cause, None).is_ok())
            .count()
    }

    pub(crate) fn may_start(&mut self, ability: AbilityId, scope: &Scope) -> Result<(), Refusal> {
        // A game's hook on a cost could start an ability with the same cost, and so on without end.
        if matches!(self.work.rehearsing, Some(Purpose::Cost(_))) {
            return Err(Refusal::Limit);
        }
        let (now, authority) = (self.now, self.work.authority);
        self.reading(scope, |context| context.may_start(ability, now, authority))
    }

    /// A client says nothing of what it leaves to the server.
    pub(crate) fn refuse(&mut self, ability: AbilityId, refusal: Refusal) -> Refusal {
        if self.work.authority || !self.content.abilities[ability].server_only {
            self.emit(EventKind::AbilityRefused { ability, refusal });
        }
        refusal
    }

    /// For an ability that has passed its checks.
    pub(crate) fn start_run(
        &mut self,
        handle: AbilityHandle,
        level: f64,
        cause: Cause,
        payload: Option<&Payload>,
    ) -> Result<(), Refusal> {
        let granted = self.actor.granted(handle).ok_or(Refusal::NotGranted)?;
        let ability = granted.ability;
        let id = cause.via(Via::Ability, self.content.catalogue.key(ability));
        let run = Run {
            input: granted.input,
            payload: payload.cloned().map(Box::new),
            targets: payload
                .and_then(|payload| self.target_of(payload))
                .into_iter()
                .collect(),
            ..Run::new(id, ability, handle, level, self.now)
        };
        self.linked_ability(ability, |op| op.launch(run))
            .unwrap_or(Err(Refusal::Limit))
    }

    pub(super) fn launch(&mut self, mut run: Run) -> Result<(), Refusal> {
        let (content, ability) = (self.content, run.ability);
        let def = &content.abilities[ability];
        if def.instancing == Instancing::Retrigger {
            self.stop_where(Stop::Cancel, |other, _| other.ability == ability);
        }
        self.stop_where(Stop::Interrupt, |other, its| {
            other.ability != ability && its.tags.has_any(&content.tags, &def.cancels)
        });
        // The clean-up of those may have changed anything.
        if def.instancing != Instancing::PerExecution && self.actor.is_running(ability) {
            return Err(Refusal::AlreadyActive);
        }
        while self.actor.run(run.id).is_some() {
            run.id = run.id.then(0);
        }
        let id = run.id;
        self.actor.kit_mut().runs.push(run);
        self.emit(EventKind::AbilityActivated { ability, run: id });
        self.change_owned_tags(def, id, 1);
        self.dispatch_signals();
        self.run_block(ability, id, def.steps);
        Ok(())
    }

    /// Stops each run that passes `doomed` now, oldest first, and counts them.
    pub(crate) fn stop_where(
        &mut self,
        how: Stop,
        doomed: impl Fn(&Run, &AbilityDef) -> bool,
    ) -> usize {
        let runs = self
            .actor
            .runs()
            .iter()
            .filter(|run| !run.stopping && doomed(run, &self.content.abilities[run.ability]));
        let ids: SmallVec<[Cause; 2]> = runs.map(Run::id).collect();
        ids.iter().for_each(|&id| self.stop(id, how));
        ids.len()
    }

    pub(super) fn stop(&mut self, id: Cause, how: Stop) {
        let Some(run) = self.actor.run_mut(id).filter(|run| !run.stopping) else {
            return;
        };
        run.stopping = true;
        let (ability, grant, def) = (run.ability, run.grant, &self.content.abilities[run.ability]);
        self.drop_cursors(id, |_| true);
        for block in [def.on_cancel.filter(|_| how != Stop::Finish), def.on_end]
            .into_iter()
            .filter(Option::is_some)
        {
            self.linked_ability(ability, |op| op.run_block(ability, id, block));
        }
        self.run_talents(id, id, |talent| talent.on_end);
        let runs = &mut self.actor.kit_mut().runs;
        let Some(run) = runs
            .iter()
            .position(|run| run.id == id)
            .map(|index| runs.remove(index))
        else {
            return;
        };
        self.emit(EventKind::AbilityEnded {
            ability,
            run: id,
            cancelled: how != Stop::Finish,
        });
        if def.passive && how == Stop::Interrupt {
            self.actor
                .update_grant(grant, |granted| granted.wanted_until = Some(Time::NEVER));
        }
        if how == Stop::Interrupt && def.is_lethal() && !self.actor.is_dead() {
            self.reopen_crossings(&run);
        }
        self.drop_if_leaving(grant);
        self.change_owned_tags(def, id, -1);
        self.release_holdings(run);
    }

    pub(crate) fn release_holdings(&mut self, run: Run) {
        run.cues
            .into_iter()
            .for_each(|cue| self.emit_cue(cue.with_kind(CueKind::Removed)));
        for borrower in run.borrowers {
            self.act_on(borrower, Action::Withdraw(Lender::Run(run.id)));
        }
        self.dismiss_summons(|summon| summon.run == Some(run.id));
        // Its zones are the host's, and close only at their next update.
        let (first, last) = ((run.id, ActorId::FIRST), (run.id, ActorId::NOBODY));
        let visitors: Vec<_> = self
            .work
            .zone_visitors
            .extract_if(first..=last, |_| true)
            .collect();
        for (_, visitor) in visitors {
            self.act_on(visitor, Action::EndZonesOf(run.id));
        }
    }

    pub(super) fn change_owned_tags(&mut self, def: &AbilityDef, run: Cause, by: i16) {
        self.on_behalf_of(
            Origin {
                reason: Reason::Tags,
                source: Some(self.actor.id),
                cause: run,
            },
            |op| {
                op.count_tags(def.grants_tags.iter(), TagSource::Granted, by);
                op.settle_tags();
            },
        );
    }
}
