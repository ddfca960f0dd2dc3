//! Cooldowns, charges and commit.

use serde::{Deserialize, Serialize};

use super::run::At;
use super::{Aspect, CooldownDef};
use crate::content::Definitions;
use crate::formula::{Formula, Scope, Side};
use crate::number::packed;
use crate::runtime::Operation;
use crate::tag::Tagged;
use crate::time::{FineTime, timer_length};
use crate::{
    AbilityId, AbilitySystem, ActiveEffect, Cause, Content, EffectId, Refusal, Span, Spec, Time,
};

/// An inline cooldown with charges missing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cooldown {
    pub ability: AbilityId,
    pub spent: u8,
    /// When the next charge returns.
    pub ready_at: FineTime,
    /// In seconds.
    #[serde(with = "packed")]
    pub length: f64,
}

/// How an ability's cooldown stands: see [`AbilitySystem::readiness`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Readiness {
    /// The charges in hand. At 0 it is cooling down.
    pub charges: u8,
    /// The charges when none is spent.
    pub max_charges: u8,
    /// When the next charge returns, if one is missing and has a deadline.
    pub ready_at: Option<Time>,
    /// The whole length of that wait.
    pub length: Span,
}

impl Readiness {
    const READY: Self = Self {
        charges: 1,
        max_charges: 1,
        ready_at: None,
        length: Span::ZERO,
    };

    /// How long until the next charge returns, or zero if none is on its way.
    pub fn time_left(&self, now: Time) -> Span {
        self.ready_at
            .map_or(Span::ZERO, |ready_at| (ready_at - now).max(Span::ZERO))
    }
}

impl AbilitySystem {
    /// How an ability's cooldown and charges stand.
    pub fn readiness(&self, content: &Content, ability: AbilityId) -> Readiness {
        self.readiness_in(&content.0, ability)
    }

    pub(crate) fn readiness_in(&self, content: &Definitions, ability: AbilityId) -> Readiness {
        match content
            .abilities
            .get(ability)
            .and_then(|def| def.cooldown.as_ref())
        {
            Some(&CooldownDef::Inline { charges, .. }) => {
                let cooling = self
                    .kit()
                    .cooldowns
                    .iter()
                    .find(|cooldown| cooldown.ability == ability);
                let (spent, length) = cooling.map_or((0, Span::ZERO), |cooldown| {
                    (cooldown.spent, Span::from_formula(cooldown.length))
                });
                Readiness {
                    charges: charges.saturating_sub(spent),
                    max_charges: charges,
                    ready_at: cooling.map(|cooldown| cooldown.ready_at.time()),
                    length,
                }
            }
            Some(&CooldownDef::Effect(effect))
                if self
                    .tags
                    .has_any(&content.tags, &content.effects[effect].grants_tags) =>
            {
                let last = self
                    .effects
                    .iter()
                    .filter(|active| cools(content, active, effect))
                    .max_by_key(|active| active.ends_at.time());
                Readiness {
                    charges: 0,
                    max_charges: 1,
                    ready_at: last.and_then(ActiveEffect::ends_at),
                    length: last.map_or(Span::ZERO, |last| Span::from_formula(last.duration)),
                }
            }
            _ => Readiness::READY,
        }
    }

    pub(super) fn off_cooldown(
        &self,
        content: &Definitions,
        ability: AbilityId,
        now: Time,
    ) -> Result<(), Refusal> {
        let readiness = self.readiness_in(content, ability);
        if readiness.charges > 0 {
            Ok(())
        } else {
            Err(Refusal::Cooldown(
                readiness.ready_at.map(|ready_at| ready_at - now),
            ))
        }
    }
}

/// Whether `active` grants one of the tags of the cooldown effect `cooldown`.
fn cools(content: &Definitions, active: &ActiveEffect, cooldown: EffectId) -> bool {
    let granted = content
        .effects
        .get(active.effect())
        .map(|def| &def.grants_tags);
    !active.inhibited
        && granted.is_some_and(|granted| {
            granted.has_any(&content.tags, &content.effects[cooldown].grants_tags)
        })
}

impl Definitions {
    /// An ability's inline cooldown, if it can be worked out without a run. If not, every charge
    /// takes what the last commit gave.
    fn recharge_formula(&self, ability: AbilityId) -> Option<&Formula> {
        let Some(CooldownDef::Inline { length, .. }) = &self.abilities[ability].cooldown else {
            return None;
        };
        let reads = &length.reads;
        let reads_target = reads.source_tags
            || reads.other_dead
            || reads
                .captures
                .iter()
                .any(|capture| capture.side == Side::Other);
        (!(reads.run || reads_target || length.expr.has_roll())).then_some(length)
    }
}

impl Operation<'_> {
    /// Checks both before it spends either.
    pub(super) fn commit(&mut self, at: At, cost: bool, cooldown: bool) -> Result<(), Refusal> {
        let (def, scope) = (&self.content.abilities[at.ability], self.actor.scope(at));
        if cooldown {
            self.actor
                .off_cooldown(self.content, at.ability, self.now)?;
        }
        let now = self.now;
        let payment = if cost {
            self.reading(&scope, |context| context.affords(at.ability, now))?
        } else {
            None
        };
        match def.cooldown.as_ref().filter(|_| cooldown) {
            Some(CooldownDef::Inline { length, .. }) => {
                let seconds = self.evaluate_finite(length, &scope).ok_or(Refusal::Check)?;
                let seconds =
                    self.actor
                        .altered(self.content, at.ability, Aspect::Cooldown, seconds);
                if let Some(length) = timer_length(seconds) {
                    self.spend_charge(at.ability, length);
                }
            }
            Some(&CooldownDef::Effect(effect)) => {
                let price =
                    Spec::price_of(self.content, at.ability, effect, self.actor, scope.level);
                _ = self.apply(price.caused_by(scope.cause.then(1)))
            }
            None => {}
        }
        match payment {
            // An inline cost is no effect that anything could be immune to.
            Some(spec) if def.cost.is_some_and(|cost| cost.inline) => {
                let paid = self.on_behalf_of(spec.origin(), |op| {
                    op.execute(&op.content.effects[spec.effect], &spec, 1, 0, |_| {})
                });
                self.report(paid);
            }
            Some(spec) => _ = self.apply(spec),
            None => {}
        }
        // An ability that pays in two steps counts at its cost, or at its cooldown if it has none.
        if cost || def.cost.is_none() {
            self.run_talents(at.run, at.cursor, |talent| talent.on_commit);
        }
        Ok(())
    }

    fn spend_charge(&mut self, ability: AbilityId, length: f64) {
        let ready_at = self.deadline_in(length);
        let is_read_again = self.content.recharge_formula(ability).is_some();
        let cooldowns = &mut self.actor.kit_mut().cooldowns;
        match cooldowns
            .iter_mut()
            .find(|cooldown| cooldown.ability == ability)
        {
            Some(cooldown) => {
                cooldown.spent = cooldown.spent.saturating_add(1);
                if !is_read_again {
                    cooldown.length = length;
                }
            }
            None => cooldowns.push(Cooldown {
                ability,
                spent: 1,
                ready_at,
                length,
            }),
        }
    }

    /// Returns the oldest charge whose timer ends at `time`.
    pub(crate) fn charge_due(&mut self, time: Time) {
        let mut cooldowns = self.actor.kit().cooldowns.iter();
        if let Some(due) = cooldowns.find(|cooldown| cooldown.ready_at.time() <= time) {
            self.reach(due.ready_at);
        }
        self.return_charge(time);
    }

    /// Returns the first charge that is due by `time`.
    fn return_charge(&mut self, time: Time) {
        let cooldowns = &mut self.actor.kit_mut().cooldowns;
        let Some(index) = cooldowns
            .iter()
            .position(|cooldown| cooldown.ready_at.time() <= time)
        else {
            return;
        };
        let Cooldown {
            ability,
            spent,
            ready_at,
            length,
        } = cooldowns[index];
        let next = if spent > 1 {
            self.next_recharge(ability, length)
        } else {
            None
        };
        let cooldowns = &mut self.actor.kit_mut().cooldowns;
        match next {
            Some(length) => {
                cooldowns[index] = Cooldown {
                    ability,
                    spent: spent - 1,
                    ready_at: ready_at.after(length),
                    length,
                }
            }
            None => _ = cooldowns.remove(index),
        }
    }

    /// How long a charge takes that starts to return now. `None` if it takes no time.
    fn next_recharge(&mut self, ability: AbilityId, last: f64) -> Option<f64> {
        // A stowed item's ability has no level to go by.
        let Some((formula, level)) = self
            .content
            .recharge_formula(ability)
            .zip(self.actor.level_of(ability))
        else {
            return Some(last);
        };
        let seconds = self.evaluate_finite(formula, &Scope::new(level, Cause::default()));
        timer_length(seconds.map_or(last, |it| {
            self.actor
                .altered(self.content, ability, Aspect::Cooldown, it)
        }))
    }

    pub(crate) fn adjust_cooldown(&mut self, ability: AbilityId, seconds: f64) {
        let (content, now) = (self.content, self.now);
        if let Some(CooldownDef::Effect(effect)) = content.abilities[ability].cooldown {
            let cooling = |active: &ActiveEffect| {
                cools(content, active, effect) && active.ends_at().is_some()
            };
            self.actor
                .effects
                .iter_mut()
                .filter(|active| cooling(active))
                .for_each(|active| {
                    active.ends_at =
                        std::cmp::max_by_key(active.ends_at.after(seconds), now.into(), |it| {
                            it.time()
                        })
                });
            while let Some(index) = self
                .actor
                .effects
                .iter()
                .position(|active| cooling(active) && active.ends_at.time() <= now)
            {
                self.expire(index);
            }
        } else if let Some(cooldown) = self
            .actor
            .kit_mut()
            .cooldowns
            .iter_mut()
            .find(|cooldown| cooldown.ability == ability)
        {
            cooldown.ready_at = cooldown.ready_at.after(seconds);
            // What is left over counts towards the next charge.
            while self
                .actor
                .kit()
                .cooldowns
                .iter()
                .any(|cooldown| cooldown.ready_at.time() <= now)
            {
                self.return_charge(now);
            }
        }
    }
}
