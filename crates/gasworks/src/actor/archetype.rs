//! Archetypes: what an actor starts with.

use std::sync::Arc;

use super::body::BodyDef;
use crate::ability::Grantor;
use crate::ai::MindDef;
use crate::attribute::{AttributeState, Initialising};
use crate::cause::Via;
use crate::content::Definitions;
use crate::formula::Formula;
use crate::movement::MovementDef;

use crate::inventory::{BagDef, ShopDef};
use crate::runtime::Operation;
use crate::tag::TagSource;
use crate::{
    AbilityHandle, AbilityId, AttributeId, CurveId, EffectId, Error, Granted, InputId, ItemId,
    ModifierOp, SkillId, Spec, TagSet,
};

/// With `extends` and attribute sets already merged in. Its formulas read the actor alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct ArchetypeDef {
    /// Sorted by id, with their starting bases. Includes whatever their formulas and bounds read.
    pub attributes: Vec<(AttributeId, Formula)>,
    pub tags: TagSet,
    pub effects: Vec<EffectId>,
    pub abilities: Vec<AbilityGrant>,
    /// The first for each slot is equipped.
    pub items: Vec<ItemId>,
    pub experience: Option<Experience>,
    pub on_respawn: Vec<EffectId>,
    pub on_level_up: Vec<EffectId>,
    pub body: Option<Arc<BodyDef>>,
    pub movement: Option<Arc<MovementDef>>,
    pub mind: Option<Arc<MindDef>>,
    pub bag: Option<Arc<BagDef>>,
    pub shop: Option<Arc<ShopDef>>,
    pub skills: Vec<SkillId>,
    pub hotbar: Vec<InputId>,
}

/// `"Name"`, or `{ ability, input, level, at_level, on_remove }`.
#[derive(Clone, Debug)]
pub(crate) struct AbilityGrant {
    pub ability: AbilityId,
    /// In place of the ability's own.
    pub input: Option<InputId>,
    /// Its `level` is the actor's, or the granting effect's. Without it, 1, or the effect's level.
    pub level: Option<Formula>,
    /// An archetype grants it from this level on.
    pub at_level: u16,
    pub on_remove: Revocation,
}

impl AbilityGrant {
    pub fn plain(ability: AbilityId) -> Self {
        Self {
            ability,
            input: None,
            level: None,
            at_level: 0,
            on_remove: Revocation::default(),
        }
    }
}

/// What becomes of an ability when its grantor goes: `"cancel"`, `"finish"` or `"keep"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Revocation {
    #[default]
    Cancel,
    Finish,
    Keep,
}

/// `experience = { attribute, curve }`: the curve gives the total that each level needs, up to its last key.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Experience {
    pub attribute: AttributeId,
    pub curve: CurveId,
}

impl Experience {
    pub fn top_level(self, content: &Definitions) -> u16 {
        content.curves[self.curve]
            .keys
            .last()
            .map_or(0, |key| key.level as u16)
    }

    pub fn needed_for(self, content: &Definitions, level: u16) -> f64 {
        content.curves[self.curve].at(level.into())
    }
}

/// Starting values may read one another in chains this long.
const MAX_TRIALS: usize = 64;

impl Operation<'_> {
    /// Fills a blank actor from its archetype.
    pub(crate) fn start(&mut self) -> Result<(), Error> {
        let (content, def) = (self.content, self.content.archetype(self.actor.archetype));
        self.actor.attributes = def
            .attributes
            .iter()
            .map(|&(attribute, _)| AttributeState::new(attribute, 0.0))
            .collect();
        if !def.abilities.is_empty() {
            // Only an actor with a kit hears of its tags.
            self.actor.kit_mut();
        }
        self.count_tags(def.tags.iter(), TagSource::Loose, 1);
        self.initialise_attributes(def, |_, _| true)?;
        self.settle_tags();
        self.grant_for_levels(def, 0);
        let extra_items = std::mem::take(&mut self.work.outfit.items);
        let mut items = extra_items.iter().chain(&def.items);
        items.try_for_each(|&item| self.give_item(item))?;
        let mut given = self.work.outfit.bases.iter();
        if let Some(&(lacking, _)) = given.find(|it| self.actor.slot(it.0).is_none()) {
            return Err(content.lacks(lacking));
        }
        let (executed, held): (Vec<_>, Vec<_>) = def
            .effects
            .iter()
            .partition(|&&effect| content.effects[effect].executes());
        self.apply_own(held);
        // A value that reads `MaxHealth`, or is bounded by it, means the one with the starting effects on it.
        self.initialise_attributes(def, |attribute, start| {
            let mut formulas = content.attributes[attribute]
                .bound_formulas()
                .chain([start]);
            formulas.any(|formula| !formula.reads.captures.is_empty())
        })?;
        self.initialising(Initialising::All, |op| op.align_experience(false));
        self.accept_thresholds(self.actor.thresholds(content));
        self.apply_own(executed);
        self.gain_levels();
        Ok(())
    }

    fn initialise_attributes(
        &mut self,
        def: &ArchetypeDef,
        wanted: impl Fn(AttributeId, &Formula) -> bool,
    ) -> Result<(), Error> {
        let content = self.content;
        let mut order: Vec<_> = def
            .attributes
            .iter()
            .filter(|(attribute, formula)| wanted(*attribute, formula))
            .collect();
        order.sort_by_key(|(attribute, _)| content.attributes[*attribute].links.rank);
        self.initialising(Initialising::All, |op| {
            // A starting value may read an attribute of a later rank, so trials run until nothing moves.
            let reads_others = order
                .iter()
                .any(|(_, start)| !start.reads.captures.is_empty());
            let trials = if reads_others {
                order.len().min(MAX_TRIALS)
            } else {
                0
            };
            for _ in 0..trials {
                let before = op.actor.attributes.clone();
                for (attribute, start) in &order {
                    let _ = op.initialise(*attribute, start);
                }
                if op.actor.attributes == before {
                    break;
                }
            }
            order
                .iter()
                .try_for_each(|(attribute, start)| op.initialise(*attribute, start))
        })
    }

    /// Gives one attribute its first value. Those that follow from it have their own turn.
    pub(crate) fn initialise(
        &mut self,
        attribute: AttributeId,
        start: &Formula,
    ) -> Result<(), Error> {
        let Some(slot) = self.actor.slot(attribute) else {
            return Ok(());
        };
        let def = &self.content.attributes[attribute];
        let given = self.work.outfit.bases.iter().find(|it| it.0 == attribute);
        let given = given
            .map(|it| it.1)
            .or_else(|| self.actor.inherited_base(attribute));
        let base = given.unwrap_or_else(|| {
            self.actor
                .evaluate(self.content, def.formula.as_ref().unwrap_or(start))
        });
        match self.write_base(slot, ModifierOp::Override, base) {
            Err(failed) if failed.0 == attribute => Err(self.content.not_finite(attribute)),
            _ => Ok(()),
        }
    }

    /// Applies effects from the actor to itself, at its level.
    pub(crate) fn apply_own(&mut self, effects: impl IntoIterator<Item = EffectId>) {
        for (index, effect) in effects.into_iter().enumerate() {
            let cause = self
                .work
                .origin
                .cause
                .via(Via::Grant, index as u64)
                .then(self.content.catalogue.key(effect));
            let spec =
                Spec::made_by(self.content, effect, self.actor).with_level(self.actor.level.into());
            let values = self.actor.kit().summon_values.iter().flatten();
            let spec = values.fold(spec, |spec, &(tag, value)| {
                spec.with_caller_value_f64(tag, value)
            });
            let _ = self.apply(spec.caused_by(cause));
        }
    }

    /// A passive ability that a lost level takes away takes back what it gave.
    fn unlearn(&mut self, handle: AbilityHandle) {
        if let Some((ability, level)) = self
            .actor
            .granted(handle)
            .map(Granted::ability)
            .zip(self.actor.level_for(handle))
        {
            self.passive_is_stale(ability, level);
            self.revoke(handle, Revocation::Cancel);
        }
    }

    /// Grants what the actor's level has earned, and takes back what it has not.
    pub(super) fn grant_for_levels(&mut self, def: &ArchetypeDef, old_level: u16) {
        let level = self.actor.level;
        for (index, grant) in def.abilities.iter().enumerate() {
            match (grant.at_level.max(1) <= old_level, grant.at_level <= level) {
                (false, true) => self.grant_listed(grant, Grantor::Archetype, index),
                (true, false) => self.unlearn(Grantor::Archetype.handle(self.content, index)),
                _ => {}
            }
        }
    }
}
