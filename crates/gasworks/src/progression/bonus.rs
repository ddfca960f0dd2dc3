//! The effects that equipment, sets and skills hold on an actor.
//!
//! What they should be follows from the state, and each change brings the effects in line with that. So no
//! respawn, load or rollback can give one twice.

use std::collections::{BTreeMap, BTreeSet};

use crate::content::Definitions;
use crate::effect::{Lender, LifecycleEvent};
use crate::runtime::Operation;
use crate::{
    AbilitySystem, AffixId, Cause, EffectId, ItemId, ItemInstance, ItemSetId, SkillId, Spec,
};

/// What gives a [`Bonus`](crate::Bonus).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BonusSource {
    /// An item, as all of its kind do.
    Item(ItemId),
    /// An affix that was rolled for it.
    Affix(AffixId),
    /// A set, once so many of its pieces are worn.
    Set(ItemSetId, u16),
    /// A skill.
    Skill(SkillId),
}

#[derive(Clone, Copy)]
pub(crate) struct BonusSpec {
    pub source: BonusSource,
    pub effect: EffectId,
    pub level: f64,
}

impl BonusSpec {
    fn each(source: BonusSource, effects: &[EffectId], level: f64) -> impl Iterator<Item = Self> {
        effects.iter().map(move |&effect| Self {
            source,
            effect,
            level,
        })
    }

    pub fn of_instance(
        content: &Definitions,
        instance: &ItemInstance,
    ) -> impl Iterator<Item = Self> {
        let of_affixes = instance.affixes.iter().flat_map(|it| {
            Self::each(
                BonusSource::Affix(it.affix),
                &content.affixes[it.affix].effects,
                it.value,
            )
        });
        Self::each(
            BonusSource::Item(instance.item),
            &content.items[instance.item].effects,
            instance.level.into(),
        )
        .chain(of_affixes)
    }

    /// Those that need at most so many pieces.
    pub fn of_set(
        content: &Definitions,
        set: ItemSetId,
        pieces: usize,
    ) -> impl Iterator<Item = Self> {
        let earned = content.sets[set]
            .bonuses
            .iter()
            .filter(move |(needed, _)| usize::from(*needed) <= pieces);
        earned.flat_map(move |(needed, effects)| {
            Self::each(BonusSource::Set(set, *needed), effects, 1.0)
        })
    }

    pub fn of_skill(
        content: &Definitions,
        skill: SkillId,
        rank: u16,
    ) -> impl Iterator<Item = Self> {
        Self::each(
            BonusSource::Skill(skill),
            &content.skills[skill].effects,
            rank.into(),
        )
    }

    /// Tells it from the other bonuses of `owner`.
    fn id(&self, content: &Definitions, owner: Cause) -> Cause {
        let names = &content.catalogue;
        let source = match self.source {
            BonusSource::Item(_) => owner,
            BonusSource::Affix(affix) => owner.then(names.key(affix)),
            BonusSource::Set(set, pieces) => owner.then(names.key(set)).then(pieces.into()),
            BonusSource::Skill(skill) => owner.then(names.key(skill)),
        };
        source.then(names.key(self.effect))
    }
}

impl AbilitySystem {
    /// How many different items of each set it wears.
    pub(crate) fn set_pieces(&self, content: &Definitions) -> BTreeMap<ItemSetId, usize> {
        let kinds: BTreeSet<_> = self.inventory().equipped().map(|(_, it)| it.item).collect();
        let mut pieces = BTreeMap::new();
        for set in kinds.into_iter().filter_map(|it| content.bag_item(it).set) {
            *pieces.entry(set).or_default() += 1;
        }
        pieces
    }

    pub(crate) fn bonus_ids(&self, content: &Definitions) -> BTreeSet<Cause> {
        self.bonuses(content)
            .into_iter()
            .map(|(id, _)| id)
            .collect()
    }

    /// Those that it is due, and whose effects it does not have.
    pub(crate) fn spent_bonuses(&self, content: &Definitions) -> impl Iterator<Item = Cause> {
        let is_lent = |id| {
            self.kit()
                .loans
                .iter()
                .any(|it| it.lender == Lender::Bonus(id))
        };
        self.bonus_ids(content)
            .into_iter()
            .filter(move |&id| !is_lent(id))
    }

    fn bonuses(&self, content: &Definitions) -> Vec<(Cause, BonusSpec)> {
        let named = |owner: Cause| move |bonus: BonusSpec| (bonus.id(content, owner), bonus);
        let worn = self
            .inventory()
            .equipped()
            .flat_map(|(_, it)| BonusSpec::of_instance(content, it).map(named(it.id.0)));
        let sets = self
            .set_pieces(content)
            .into_iter()
            .flat_map(|(set, pieces)| BonusSpec::of_set(content, set, pieces));
        let skills = self
            .kit()
            .skills
            .iter()
            .flat_map(|it| BonusSpec::of_skill(content, it.skill, it.rank));
        worn.chain(sets.chain(skills).map(named(Cause::default())))
            .collect()
    }
}

impl Operation<'_> {
    /// Of those that it `had` already, one that has been used up or removed stays so.
    pub(crate) fn refresh_bonuses(&mut self, had: &BTreeSet<Cause>) {
        let (content, wanted) = (self.content, self.actor.bonuses(self.content));
        let ids: BTreeSet<_> = wanted.iter().map(|&(id, _)| id).collect();
        self.end_loans(|loan| matches!(loan.lender, Lender::Bonus(id) if !ids.contains(&id)));
        for (id, BonusSpec { effect, level, .. }) in wanted {
            let (lender, actor) = (Lender::Bonus(id), &*self.actor);
            let spec = Spec::made_by(content, effect, actor)
                .with_level_f64(level)
                .caused_by(id);
            let loan = actor.kit().loans.iter().find(|loan| loan.lender == lender);
            match loan.and_then(|loan| actor.effect_index(loan.effect)) {
                Some(index) if actor.effects[index].spec.level != level => {
                    self.renew_loan(lender, spec)
                }
                Some(_) => {}
                None if had.contains(&id) => {}
                // The dead get it as they respawn.
                None if actor.is_dead()
                    && !content.effects[effect]
                        .survives
                        .contains(&LifecycleEvent::Death) => {}
                None => _ = self.lend(lender, spec),
            }
        }
    }
}
