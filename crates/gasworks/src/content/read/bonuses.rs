//! `[affixes]`, `[item_sets]` and `[skills]`, and the effects that their `modifiers` become.

use super::{ContentReader, Fields, FromNode, effects};
use crate::actor::archetype::AbilityGrant;
use crate::content::keys::effects::OperatorKey;
use crate::content::keys::loot::{AffixKey, SetBonusKey, SetKey, SkillKey};
use crate::content::node::{Location, Node};
use crate::effect::{Duration, EffectDef, LifecycleEvent, ModifierDef};
use crate::formula::{self, Dialect, Formula};
use crate::grammar::Key;
use crate::inventory::{AffixDef, SetDef};
use crate::progression::SkillDef;
use crate::tooltip::unknown_placeholders;
use crate::{EffectId, Kind};

impl Fields<'_, '_> {
    pub(super) fn held_modifiers(&mut self, key: impl Key) -> Vec<ModifierDef> {
        let outer = std::mem::replace(&mut self.reader.current.dialect, Dialect::Effect);
        let modifiers = self.with(key, |reader, node| effects::modifiers(reader, node, false));
        self.reader.current.dialect = outer;
        modifiers.unwrap_or_default()
    }

    pub(super) fn lasting_effects(&mut self, key: impl Key) -> Vec<EffectId> {
        let lasting = |reader: &mut ContentReader, node: &Node| {
            let effect: EffectId = reader.read(node)?;
            match reader.content.effects[effect].duration {
                Duration::Infinite => Some(effect),
                _ => reader.fail(node.at, "this effect is held for as long as its giver, so it needs `duration = \"infinite\"`"),
            }
        };
        self.with(key, |reader, node| reader.list(node, lasting))
            .unwrap_or_default()
    }
}

impl ContentReader<'_> {
    /// Makes the effect `NAME.suffix` of what the definition being read gives by itself, if it gives anything.
    pub(super) fn bonus_effect(
        &mut self,
        suffix: &str,
        def: EffectDef,
        at: Location,
    ) -> Option<EffectId> {
        if def.modifiers.is_empty() && def.grants_tags.is_empty() && def.grants_abilities.is_empty()
        {
            return None;
        }
        let name = format!("{}.{suffix}", self.current.name);
        if self.content.catalogue.index(Kind::Effect, &name).is_some() {
            return self.fail(
                at,
                format!("this becomes the effect `{name}`, and that name is taken"),
            );
        }
        let effect = EffectId(self.declare(Kind::Effect, &name, at)? as u32);
        self.content.effects.0.push(EffectDef {
            duration: Duration::Infinite,
            survives: vec![LifecycleEvent::Death, LifecycleEvent::Travel],
            ..def
        });
        Some(self.mention(effect))
    }
}

impl FromNode for AffixDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.definition(node, |fields| {
            let (roll, effects) = match fields.has(AffixKey::Effects) {
                true => {
                    fields.reject(&[AffixKey::Attribute], "cannot stand beside `effects`");
                    fields.reject(OperatorKey::ALL, "cannot stand beside `effects`");
                    (
                        fields.or_default(AffixKey::Roll),
                        fields.lasting_effects(AffixKey::Effects),
                    )
                }
                false => rolled_modifier(fields).unwrap_or_default(),
            };
            Self {
                roll,
                effects,
                weight: fields.or_default(AffixKey::Weight),
                tags: fields.or_default(AffixKey::Tags),
            }
        })
    }
}

/// The operator's formula is rolled once, and the effect holds the result as its level.
fn rolled_modifier(fields: &mut Fields) -> Option<(Formula, Vec<EffectId>)> {
    fields.reject(
        &[AffixKey::Roll],
        "is for `effects`; with an `attribute`, the operator's formula is the roll",
    );
    fields.require(AffixKey::Attribute);
    let (attribute, operation) = (fields.get(AffixKey::Attribute), fields.operation());
    let ((op, roll), level) = (
        operation?,
        formula::parse("level", Dialect::Effect, fields.reader).ok()?,
    );
    let own = EffectDef {
        modifiers: vec![ModifierDef::plain(attribute?, op, level)],
        ..EffectDef::default()
    };
    Some((
        roll,
        vec![fields.reader.bonus_effect("affix", own, fields.at)?],
    ))
}

impl FromNode for SetDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        let bonus = |reader: &mut ContentReader, node: &Node| {
            reader.table(node, |fields| {
                let own = EffectDef {
                    modifiers: fields.held_modifiers(SetBonusKey::Modifiers),
                    ..EffectDef::default()
                };
                let mut effects = fields.lasting_effects(SetBonusKey::Effects);
                let pieces = fields.with(SetBonusKey::Pieces, ContentReader::count)?;
                let items = fields
                    .reader
                    .content
                    .items
                    .0
                    .iter()
                    .filter_map(|it| it.in_bag.as_ref()?.set);
                let members = items
                    .filter(|&set| Some(super::usage::thing(set)) == fields.reader.current.thing)
                    .count();
                if usize::from(pieces) > members {
                    fields.doubt(
                        SetBonusKey::Pieces,
                        &format!("is never reached, since the set has {members}"),
                    );
                }
                effects.extend(
                    fields
                        .reader
                        .bonus_effect(&format!("set{pieces}"), own, node.at),
                );
                Some((pieces, effects))
            })
        };
        reader.definition(node, |fields| Self {
            bonuses: fields
                .with(SetKey::Bonuses, |reader, node| reader.list(node, bonus))
                .unwrap_or_default(),
        })
    }
}

impl FromNode for SkillDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.definition(node, |fields| {
            if !fields.has(SkillKey::Points) {
                fields.reject(&[SkillKey::Cost], "has no meaning without `points`");
            }
            let (ability, mut effects) = (
                fields.get(SkillKey::Ability),
                fields.lasting_effects(SkillKey::Effects),
            );
            let own = EffectDef {
                modifiers: fields.held_modifiers(SkillKey::Modifiers),
                grants_abilities: ability.map(AbilityGrant::plain).into_iter().collect(),
                ..EffectDef::default()
            };
            effects.extend(fields.reader.bonus_effect("skill", own, node.at));
            let after = fields.with(SkillKey::After, |reader, node| {
                let ranks = reader.entries(node)?.iter();
                Some(
                    ranks
                        .filter_map(|it| reader.find_at(&it.key, it.at).zip(reader.count(&it.node)))
                        .collect(),
                )
            });
            Self {
                ranks: fields
                    .with(SkillKey::Ranks, ContentReader::count)
                    .unwrap_or(1),
                points: fields.with(SkillKey::Points, |reader, node| {
                    let name = reader.text(node, "a name")?;
                    reader.currency(name, node.at)
                }),
                cost: fields
                    .with(SkillKey::Cost, ContentReader::extent)
                    .unwrap_or_default(),
                after: after.unwrap_or_default(),
                check: fields.get(SkillKey::Check),
                refund: fields.or_default(SkillKey::Refund),
                ability,
                effects,
            }
        })
    }
}

impl ContentReader<'_> {
    /// A skill that waits for a rank which there is not, or for itself, could never be learned.
    pub(super) fn check_prerequisites(&mut self) {
        let skills = &self.content.skills;
        let mut is_reachable = vec![false; skills.0.len()];
        let is_met = |reached: &[bool], def: &SkillDef| {
            def.after
                .iter()
                .all(|&(it, rank)| reached[it.0 as usize] && rank <= skills[it].ranks)
        };
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (index, def) in skills.0.iter().enumerate() {
                if !is_reachable[index] && is_met(&is_reachable, def) {
                    (is_reachable[index], has_grown) = (true, true);
                }
            }
        }
        for (entry, _) in self
            .document
            .section("skills")
            .iter()
            .zip(is_reachable)
            .filter(|(_, it)| !it)
        {
            self.report(entry.at, "this skill can never be learned: its `after` leads in a circle, or to a rank that there is not");
        }
    }
}

impl ContentReader<'_> {
    pub(super) fn warn_of_unknown_placeholders(&mut self) {
        let content = &self.content;
        let abilities = content.abilities.iter().map(|(id, _)| Some(id)).collect();
        let of_items = content
            .items
            .0
            .iter()
            .map(|it| it.in_bag.as_ref()?.on_use)
            .collect();
        let of_skills = content.skills.0.iter().map(|it| it.ability).collect();
        let sections: [(_, _, Vec<_>); 3] = [
            ("abilities", Kind::Ability, abilities),
            ("items", Kind::Item, of_items),
            ("skills", Kind::Skill, of_skills),
        ];
        for (section, kind, abilities) in sections {
            for (index, (entry, ability)) in self
                .document
                .section(section)
                .iter()
                .zip(abilities)
                .enumerate()
            {
                let text = self.content.catalogue.descriptions.get(&(kind, index));
                let unknown = text.map_or(Vec::new(), |text| {
                    unknown_placeholders(&self.content, ability, text)
                });
                if let Some(name) = unknown.first() {
                    let why = format!(
                        "`{{{name}}}` in its description names no number, so a tooltip shows it as it is written"
                    );
                    self.warn(entry.at, why);
                }
            }
        }
    }
}
