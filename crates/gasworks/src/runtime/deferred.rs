//! What one actor's operation does to another, once its own turn is over.

use smallvec::SmallVec;

use super::Operation;
use super::operation::Reaction;
use crate::ability::{Cast, ScriptStart};
use crate::effect::{Adjustment, Change, EffectFilter, Lender};
use crate::{ActorId, Cause, GameplayEvent, Motion, Spec, Vector};

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Apply(Spec),
    Lend(Lender, Spec),
    Withdraw(Lender),
    /// This run has ended, and with it its zones.
    EndZonesOf(Cause),
    /// What this lender has lent takes on another spec.
    Renew(Lender, Spec),
    Remove(Vec<EffectFilter>, Option<u16>),
    Execute(Spec, Change),
    Send(Box<GameplayEvent>, Cause),
    Push(Box<Motion>),
    /// The bodies have moved through a tick.
    FollowMove,
    Teleport(Vector),
    Revive,
    AdjustEffects(Box<Adjustment>),
    /// Part of a cast by this actor, which a ward may stop.
    OfCast(Cast, ActorId, Box<Action>),
    RunScript(Box<ScriptStart>),
    /// An effect of this actor's has hit another, for this amount.
    Dealt(Spec, ActorId, f64),
    /// This actor has died or gone, so no value is kept for it any more.
    Forget(ActorId),
    /// This summon of the actor's has died or gone.
    Release(Cause),
    Dismiss,
    /// This source's attributes have changed.
    Recapture(ActorId),
}

#[derive(Clone, Debug)]
pub(crate) struct Deferred {
    pub(super) target: ActorId,
    pub(super) action: Action,
    /// A cascade goes on across actors.
    pub(super) chain: SmallVec<[Reaction; 3]>,
}

impl Operation<'_> {
    /// Acts on this actor at once, or on another afterwards.
    pub fn act_on(&mut self, target: ActorId, action: Action) {
        if target == self.actor.id {
            self.carry_out(action);
        } else {
            self.work.queue.push_back(Deferred {
                target,
                action,
                chain: SmallVec::from_slice(&self.work.chain),
            });
        }
    }

    /// Refusals are reported as events.
    pub(super) fn carry_out(&mut self, action: Action) {
        let content = self.content;
        match action {
            Action::Apply(spec) => _ = self.apply(spec),
            Action::Lend(lender, spec) => _ = self.lend(lender, spec),
            Action::Withdraw(lender) => self.withdraw(lender),
            Action::EndZonesOf(run) => self.end_loans(|loan| loan.term.run == Some(run)),
            Action::Renew(lender, spec) => self.renew_loan(lender, spec),
            Action::Remove(filters, stacks) => {
                _ = self.remove_where(stacks, |active| {
                    filters
                        .iter()
                        .any(|filter| filter.matches(content, &active.spec))
                })
            }
            Action::Execute(spec, change) => {
                _ = self.linked(spec.origin(), |op| op.execute_returned(&spec, change))
            }
            Action::Send(event, cause) => self.receive(*event, cause),
            Action::Push(motion) => self.begin_motion(*motion),
            Action::FollowMove => self.follow_move(),
            Action::Teleport(destination) => self.teleport(destination),
            Action::Revive if self.actor.is_dead() => self.respawn(),
            Action::Revive => {}
            Action::AdjustEffects(adjustment) => self.adjust_effects(&adjustment),
            Action::OfCast(cast, caster, action) => {
                if self.intercept(cast, caster).is_none() {
                    self.carry_out(*action);
                }
            }
            Action::RunScript(start) => self.run_script(*start),
            Action::Dealt(spec, victim, amount) => self.run_talents_on_hit(&spec, victim, amount),
            Action::Forget(other) => self.forget_tallies(|tally| tally.other == other),
            Action::Release(summon) => self.release_summon(summon),
            Action::Dismiss => self.dismiss(),
            Action::Recapture(source) => {
                if !self.recapture(source) {
                    self.work.followers.remove(&(source, self.actor.id));
                }
            }
        }
    }

    pub(super) fn notify_followers(&mut self) {
        let id = self.actor.id;

        let followers: SmallVec<[ActorId; 4]> = self
            .work
            .followers
            .range((id, ActorId::FIRST)..=(id, ActorId::NOBODY))
            .map(|&(_, follower)| follower)
            .collect();
        for follower in followers {
            if self.spend() {
                self.act_on(follower, Action::Recapture(id));
            }
        }
    }
}
