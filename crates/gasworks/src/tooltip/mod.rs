//! Tooltips: what an ability, a skill or an item does, in the numbers that the rules would use.

mod placeholder;
mod preview;

pub(crate) use placeholder::unknown_placeholders;

use preview::Preview;

use crate::ability::{Aspect, CooldownDef};
use crate::actor::Validate;
use crate::content::Definitions;
use crate::effect::{Duration, EffectDef, ModifierDef};
use crate::formula::Scope;
use crate::number::widen;
use crate::progression::BonusSpec;
use crate::time::timer_length;
use crate::{
    AbilityId, AbilitySystem, AttributeId, BonusSource, Cause, Content, Context, InstanceId,
    ItemId, ItemInstance, ItemSetId, ModifierOp, NewItems, SkillId, Span, Spec, TagSet,
};

/// What to tell a player of an ability, a skill or an item. Its numbers are for one actor as it is now, talents included.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tooltip {
    /// The `description`, with its placeholders filled in. A skill or an item without one has its ability's.
    pub text: String,
    /// What its ability costs.
    pub cost: Vec<(AttributeId, f64)>,
    /// Its ability's cooldown.
    pub cooldown: Option<Span>,
    /// Its ability's `tags`.
    pub tags: TagSet,
    /// The modifiers that it holds on its owner. An item lists all those of its set, earned or not.
    pub bonuses: Vec<Bonus>,
}

/// One modifier that an item or a skill holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bonus {
    /// What gives it.
    pub source: BonusSource,
    /// What it modifies.
    pub attribute: AttributeId,
    /// How.
    pub op: ModifierOp,
    /// By how much.
    pub magnitude: f64,
}

impl AbilitySystem {
    /// An ability at a level, which it need not have: ask for one more to show what the next brings.
    pub fn ability_tooltip(&self, content: &Content, ability: AbilityId, level: f32) -> Tooltip {
        let ability = Some(ability).filter(|&it| content.defines(it));
        self.tooltip(&content.0, None, (ability, widen(level)), Vec::new())
    }

    /// A skill at a rank.
    pub fn skill_tooltip(&self, content: &Content, skill: SkillId, rank: u16) -> Tooltip {
        if !content.defines(skill) {
            return Tooltip::default();
        }
        let bonuses = BonusSpec::of_skill(&content.0, skill, rank).collect();
        self.tooltip(
            &content.0,
            content.description(skill),
            (content.skill_ability(skill), rank.into()),
            bonuses,
        )
    }

    /// An item, with its affixes. It need not be this actor's.
    pub fn item_tooltip(&self, content: &Content, instance: &ItemInstance) -> Tooltip {
        if instance.validate(&content.0).is_err() {
            return Tooltip::default();
        }
        let of_set = content
            .item_set(instance.item)
            .into_iter()
            .flat_map(|set| BonusSpec::of_set(&content.0, set, usize::MAX));
        let bonuses = BonusSpec::of_instance(&content.0, instance)
            .chain(of_set)
            .collect();
        self.tooltip(
            &content.0,
            content.description(instance.item),
            (content.item_use(instance.item), instance.level.into()),
            bonuses,
        )
    }

    /// An item with no affixes, as a shop of that level sells it.
    pub fn ware_tooltip(&self, content: &Content, item: ItemId, level: u16) -> Tooltip {
        let ware = NewItems::new(item).with_level(level);
        self.item_tooltip(content, &ware.with_id(InstanceId(Cause::default())))
    }

    /// How many different items of a set it wears.
    pub fn pieces_worn(&self, content: &Content, set: ItemSetId) -> usize {
        self.set_pieces(&content.0).get(&set).copied().unwrap_or(0)
    }

    fn tooltip(
        &self,
        content: &Definitions,
        text: Option<&str>,
        (ability, level): (Option<AbilityId>, f64),
        bonuses: Vec<BonusSpec>,
    ) -> Tooltip {
        let text = text
            .or_else(|| content.catalogue.description(ability?))
            .unwrap_or_default();
        let preview = Preview {
            content,
            actor: self,
            ability,
            level,
        };
        Tooltip {
            text: placeholder::fill_in(text, &preview),
            cost: ability.map_or(Vec::new(), |it| self.cost_at(content, it, level)),
            cooldown: ability.and_then(|it| self.cooldown_at(content, it, level)),
            tags: ability
                .map(|it| content.abilities[it].tags.clone())
                .unwrap_or_default(),
            bonuses: bonuses
                .iter()
                .flat_map(|it| self.modifiers_of(content, it))
                .collect(),
        }
    }

    fn modifiers_of(&self, content: &Definitions, bonus: &BonusSpec) -> Vec<Bonus> {
        let spec = Spec::made_by(content, bonus.effect, self).with_level_f64(bonus.level);
        let scope = Scope::of_spec(&spec, 1);
        let def = &content.effects[bonus.effect];
        let held = def
            .enabled_modifiers(content, &spec, self)
            .take(def.held_modifiers().len());
        held.map(|it| Bonus {
            source: bonus.source,
            attribute: it.attribute,
            op: it.op,
            magnitude: Context::alone(content, self, &scope).evaluate(&it.magnitude),
        })
        .collect()
    }

    fn cost_at(
        &self,
        content: &Definitions,
        ability: AbilityId,
        level: f64,
    ) -> Vec<(AttributeId, f64)> {
        let Some(cost) = content.abilities[ability].cost else {
            return Vec::new();
        };
        let spec = Spec::price_of(content, ability, cost.effect, self, level);
        let scope = Scope::of_spec(&spec, 1);
        let taken = content.effects[cost.effect]
            .modifiers
            .iter()
            .filter(|it| it.op.adds());
        taken
            .map(|it| {
                (
                    it.attribute,
                    0.0 - self.altered_cost(
                        content,
                        &spec,
                        Context::alone(content, self, &scope).evaluate(&it.magnitude),
                    ),
                )
            })
            .collect()
    }

    fn cooldown_at(&self, content: &Definitions, ability: AbilityId, level: f64) -> Option<Span> {
        let seconds = match content.abilities[ability].cooldown.as_ref()? {
            CooldownDef::Inline { length, .. } => {
                Context::alone(content, self, &Scope::new(level, Cause::default())).evaluate(length)
            }
            &CooldownDef::Effect(effect) => {
                let Duration::Timed(length) = &content.effects[effect].duration else {
                    return None;
                };
                let spec = Spec::price_of(content, ability, effect, self, level);
                Context::alone(content, self, &Scope::of_spec(&spec, 1)).evaluate(length)
            }
        };
        timer_length(self.altered(content, ability, Aspect::Cooldown, seconds))
            .map(Span::from_formula)
    }
}

impl EffectDef {
    /// Those whose requirements the spec's source and `target` meet.
    fn enabled_modifiers(
        &self,
        content: &Definitions,
        spec: &Spec,
        target: &AbilitySystem,
    ) -> impl Iterator<Item = &ModifierDef> + use<'_> {
        let disabled = self.disabled_modifiers(content, spec, target);
        let enabled = (0..)
            .zip(&self.modifiers)
            .filter(move |(position, _)| disabled >> position & 1 == 0);
        enabled.map(|(_, modifier)| modifier)
    }
}
