//! Skills: ranks that points buy. A point of strength is one, and so is a spell.

use serde::{Deserialize, Serialize};

use crate::content::Definitions;
use crate::formula::{Formula, Scope};
use crate::number::{is_storable, packed, sum};
use crate::runtime::{Operation, Purpose, Rehearsal};
use crate::{
    AbilityId, AbilitySystem, AttributeId, Cause, Content, Context, EffectId, RequestRefusal,
    SkillId,
};

/// Its formulas have the rank in question as their `level`.
#[derive(Debug, Default)]
pub(crate) struct SkillDef {
    pub ranks: u16,
    pub points: Option<AttributeId>,
    pub cost: Formula,
    /// Other skills, each with its least rank.
    pub after: Vec<(SkillId, u16)>,
    pub check: Option<Formula>,
    pub refund: Formula,
    pub ability: Option<AbilityId>,
    /// Held with the rank as their level. One of them grants the ability.
    pub effects: Vec<EffectId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Learned {
    pub skill: SkillId,
    pub rank: u16,
    /// For all its ranks. A refund gives back what was paid, whatever it would cost now.
    #[serde(with = "packed")]
    pub paid: f64,
}

impl Content {
    /// The highest rank of a skill.
    pub fn skill_ranks(&self, skill: SkillId) -> u16 {
        self.0.skills.get(skill).map_or(0, |def| def.ranks)
    }

    /// The ability that a skill grants.
    pub fn skill_ability(&self, skill: SkillId) -> Option<AbilityId> {
        self.0.skills.get(skill)?.ability
    }
}

impl AbilitySystem {
    /// The skills that it can learn, in the order in which its archetype lists them.
    pub fn skills<'c>(&self, content: &'c Content) -> &'c [SkillId] {
        &content.0.archetype(self.archetype).skills
    }

    /// Its rank in a skill, which is 0 until it has learned it.
    pub fn rank(&self, skill: SkillId) -> u16 {
        self.learned(skill).map_or(0, |it| it.rank)
    }

    /// The attribute that pays for the next rank of a skill, and how much of it.
    pub fn skill_cost(&self, content: &Content, skill: SkillId) -> Option<(AttributeId, f64)> {
        self.cost_of_next_rank(&content.0, content.0.skills.get(skill).map(|_| skill)?)
    }

    /// Whether it can learn the next rank of a skill, or why not.
    pub fn can_learn(&self, content: &Content, skill: SkillId) -> Result<(), RequestRefusal> {
        self.check_learning(&content.0, skill)
    }

    /// Whether it can give back the last rank of a skill, or why not.
    pub fn can_refund(&self, content: &Content, skill: SkillId) -> Result<(), RequestRefusal> {
        self.check_refund(&content.0, skill)
    }

    fn learned(&self, skill: SkillId) -> Option<&Learned> {
        self.kit().skills.iter().find(|it| it.skill == skill)
    }

    fn at_rank<T>(
        &self,
        content: &Definitions,
        rank: u16,
        read: impl FnOnce(&mut Context) -> T,
    ) -> T {
        read(&mut Context::alone(
            content,
            self,
            &Scope::new(rank.into(), Cause::default()),
        ))
    }

    fn cost_of_next_rank(
        &self,
        content: &Definitions,
        skill: SkillId,
    ) -> Option<(AttributeId, f64)> {
        let def = &content.skills[skill];
        let cost = self.at_rank(content, self.rank(skill).saturating_add(1), |it| {
            it.evaluate(&def.cost)
        });
        Some((
            def.points?,
            if is_storable(cost) {
                cost.max(0.0)
            } else {
                f64::INFINITY
            },
        ))
    }

    fn check_learning(&self, content: &Definitions, skill: SkillId) -> Result<(), RequestRefusal> {
        if !content.archetype(self.archetype).skills.contains(&skill) {
            return Err(RequestRefusal::NotOffered);
        }
        let (def, rank) = (&content.skills[skill], self.rank(skill));
        if rank >= def.ranks {
            return Err(RequestRefusal::TopRank);
        }
        if let Some(&(lacked, _)) = def
            .after
            .iter()
            .find(|&&(other, least)| self.rank(other) < least)
        {
            return Err(RequestRefusal::Prerequisite(lacked));
        }
        if def
            .check
            .as_ref()
            .is_some_and(|check| !self.at_rank(content, rank + 1, |it| it.holds(check)))
        {
            return Err(RequestRefusal::Requirement);
        }
        let payment = self
            .cost_of_next_rank(content, skill)
            .map(|(points, cost)| (points, -cost));
        self.check_payment(content, payment.as_slice())
    }

    fn refund_for(&self, content: &Definitions, skill: SkillId) -> Option<(AttributeId, f64)> {
        let (def, learned) = (&content.skills[skill], self.learned(skill)?);
        let cost = self.at_rank(content, learned.rank, |it| it.evaluate(&def.cost));
        Some((
            def.points?,
            if learned.rank == 1 {
                learned.paid
            } else {
                cost.max(0.0).min(learned.paid)
            },
        ))
    }

    fn check_refund(&self, content: &Definitions, skill: SkillId) -> Result<(), RequestRefusal> {
        let rank = self.learned(skill).ok_or(RequestRefusal::NotOffered)?.rank;
        if !self.at_rank(content, rank, |it| it.holds(&content.skills[skill].refund)) {
            return Err(RequestRefusal::NotOffered);
        }
        let needs_it = |other: &&Learned| {
            content.skills[other.skill]
                .after
                .iter()
                .any(|&(it, least)| it == skill && least >= rank)
        };
        if let Some(other) = self.kit().skills.iter().find(needs_it) {
            return Err(RequestRefusal::NeededBy(other.skill));
        }
        self.check_payment(content, self.refund_for(content, skill).as_slice())?;
        // Or points could be borrowed to put on an item or to learn a skill, and then spent elsewhere.
        let mut rehearsal =
            Rehearsal::new(content, self.clone(), self.commanded_at, Purpose::Effect);
        rehearsal.run(|op| op.change_rank(skill, rank - 1, 0.0));
        let (before, after) = (
            self.requirements_met(content, skill),
            rehearsal.actor.requirements_met(content, skill),
        );
        match before.zip(after).any(|(before, after)| before && !after) {
            true => Err(RequestRefusal::Requirement),
            false => Ok(()),
        }
    }

    /// Whether it passes the `check` of each equipped item, and of each skill that it has but one.
    fn requirements_met(
        &self,
        content: &Definitions,
        except: SkillId,
    ) -> impl Iterator<Item = bool> {
        let of_items = self
            .inventory()
            .equipped()
            .map(|(_, it)| self.passes_check(content, it));
        let others = self
            .kit()
            .skills
            .iter()
            .filter(move |it| it.skill != except);
        of_items.chain(others.map(|it| {
            let check = content.skills[it.skill].check.as_ref();
            check.is_none_or(|check| self.at_rank(content, it.rank, |context| context.holds(check)))
        }))
    }
}

impl Operation<'_> {
    pub(crate) fn learn(&mut self, skill: SkillId) -> Result<(), RequestRefusal> {
        self.actor.check_learning(self.content, skill)?;
        let (rank, cost) = (
            self.actor.rank(skill) + 1,
            self.actor.cost_of_next_rank(self.content, skill),
        );
        self.pay(cost.map(|(points, cost)| (points, -cost)).as_slice());
        self.change_rank(skill, rank, cost.map_or(0.0, |(_, cost)| cost));
        if let Some(ability) = self.content.skills[skill].ability.filter(|_| rank == 1) {
            self.put_on_free_button(ability);
        }
        Ok(())
    }

    pub(crate) fn refund(&mut self, skill: SkillId) -> Result<(), RequestRefusal> {
        self.actor.check_refund(self.content, skill)?;
        let refund = self.actor.refund_for(self.content, skill);
        self.pay(refund.as_slice());
        self.change_rank(
            skill,
            self.actor.rank(skill) - 1,
            -refund.map_or(0.0, |(_, amount)| amount),
        );
        Ok(())
    }

    fn change_rank(&mut self, skill: SkillId, rank: u16, paid: f64) {
        let had = self.actor.bonus_ids(self.content);
        let skills = &mut self.actor.kit_mut().skills;
        match skills.iter_mut().find(|it| it.skill == skill) {
            Some(learned) => (learned.rank, learned.paid) = (rank, sum(learned.paid, paid)),
            None => skills.push(Learned { skill, rank, paid }),
        }
        skills.retain(|it| it.rank > 0);
        self.refresh_bonuses(&had);
    }
}
