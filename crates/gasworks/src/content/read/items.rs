//! `[items]`.

use super::bags::bag_item;
use super::{ContentReader, FromNode};
use crate::AttributeId;
use crate::actor::AmmoDef;
use crate::actor::item::ItemDef;
use crate::content::keys::actors::{AmmoKey, ItemKey};
use crate::content::node::Node;
use crate::effect::EffectDef;
use crate::formula::Formula;
use std::mem::take;

impl FromNode for ItemDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.definition(node, |fields| {
            let (slot, bases) = (
                fields.get(ItemKey::Slot),
                fields
                    .with(ItemKey::Attributes, ContentReader::bases)
                    .unwrap_or_default(),
            );
            let with_base = |(attribute, base): (_, Option<Formula>)| {
                let base = base.or_else(|| fields.reader.copy_of_base(attribute, node.at))?;
                Some((attribute, base))
            };
            let attributes = bases.into_iter().filter_map(with_base).collect();
            let mut def = Self {
                slot,
                in_bag: bag_item(fields),
                input: fields.get(ItemKey::Input),
                ammo: fields.get(ItemKey::Ammo),
                attributes,
                grants_tags: fields.or_default(ItemKey::GrantsTags),
                effects: Vec::new(),
                abilities: fields.grants(ItemKey::Abilities, false),
            };
            let mut own = EffectDef {
                modifiers: fields.held_modifiers(ItemKey::Modifiers),
                ..EffectDef::default()
            };
            if def.in_bag.is_some() {
                (own.grants_tags, own.grants_abilities) =
                    (take(&mut def.grants_tags), take(&mut def.abilities));
                def.effects = fields.lasting_effects(ItemKey::Effects);
            } else {
                def.effects = fields.or_default(ItemKey::Effects);
            }
            def.effects
                .extend(fields.reader.bonus_effect("item", own, node.at));
            def
        })
    }
}

impl FromNode for AmmoDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let magazine = fields.with(AmmoKey::Magazine, magazine);
            let reserve = fields.with(AmmoKey::Reserve, count_of_rounds);
            if reserve.is_some() && reserve == magazine {
                fields.reject(
                    &[AmmoKey::Reserve],
                    "must be another attribute than `magazine`",
                );
            }
            Some(Self {
                magazine: magazine?,
                reserve,
            })
        })
    }
}

fn magazine(reader: &mut ContentReader, node: &Node) -> Option<AttributeId> {
    let attribute = count_of_rounds(reader, node)?;
    if reader.content.attributes[attribute].max.is_none() {
        return reader.fail(
            node.at,
            "this attribute needs a `max`, which is the magazine's size",
        );
    }
    Some(attribute)
}

fn count_of_rounds(reader: &mut ContentReader, node: &Node) -> Option<AttributeId> {
    let attribute: AttributeId = reader.read(node)?;
    let def = &reader.content.attributes[attribute];
    if def.formula.is_some() || def.meta || def.per_actor {
        let why = "a reload changes this attribute, so it cannot be derived, `meta` or `per_actor`";
        return reader.fail(node.at, why);
    }
    Some(attribute)
}
