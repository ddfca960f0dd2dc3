//! `[abilities]`, apart from their steps.

use super::{ContentReader, Fields, FromNode};
use crate::ability::{AbilityDef, CooldownDef, Cost, Trigger, Watch};
use crate::content::Outline;
use crate::content::keys::abilities::{AbilityKey, CooldownKey, CostKey, TriggerKey, WatchKey};
use crate::content::keys::words::Direction;
use crate::content::node::{Entry, Node};
use crate::effect::{EffectDef, ModifierDef};
use crate::formula::{Dialect, Expr, Formula, Operator};
use crate::{AttributeId, EffectId, Kind, ModifierOp};

impl FromNode for AbilityDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.declare_variables(node);
        reader.definition(node, |fields| {
            let def = Self {
                tags: fields.or_default(AbilityKey::Tags),
                input: fields.get(AbilityKey::Input),
                cancel_input: fields.get(AbilityKey::CancelInput),
                cost: cost(fields),
                cooldown: cooldown(fields),
                owner: fields.requirement_from(
                    AbilityKey::Requires,
                    AbilityKey::BlockedBy,
                    AbilityKey::Query,
                ),
                cancelled_by: fields.or_default(AbilityKey::CancelledBy),
                source: fields.or_default(AbilityKey::Source),
                target: fields.or_default(AbilityKey::Target),
                check: fields.get(AbilityKey::Check),
                cancels: fields.or_default(AbilityKey::Cancels),
                blocks: fields.or_default(AbilityKey::Blocks),
                grants_tags: fields.or_default(AbilityKey::GrantsTags),
                instancing: fields.word(AbilityKey::Instancing),
                server_only: fields.or_default(AbilityKey::ServerOnly),
                needs_avatar: fields.or_default(AbilityKey::NeedsAvatar),
                passive: fields.or_default(AbilityKey::Passive),
                toggle: fields.or_default(AbilityKey::Toggle),
                channelled: fields.or_default(AbilityKey::Channelled),
                repeat_while_held: fields.or_default(AbilityKey::RepeatWhileHeld),
                buffer: fields.or_default(AbilityKey::Buffer),
                triggers: fields.or_default(AbilityKey::Triggers),
                steps: fields.block(AbilityKey::Steps),
                outline: Outline::of_steps(node),
                on_cancel: fields.clean_up(AbilityKey::OnCancel),
                on_end: fields.clean_up(AbilityKey::OnEnd),
                ..Self::default()
            };
            if def.toggle && def.channelled {
                fields.reject(
                    &[AbilityKey::Toggle],
                    "cannot go with `channelled`, which ends the ability before a second press",
                );
            }
            fields.reader.with_program(def)
        })
    }
}

fn cost(fields: &mut Fields) -> Option<Cost> {
    let (key, node) = fields.one_of::<CostKey>()?;
    let reader = &mut *fields.reader;
    if key == CostKey::Cost {
        return Some(Cost {
            effect: inline_cost(reader, node)?,
            inline: true,
        });
    }
    let effect: EffectId = reader.read(node)?;
    if reader.content.effects[effect].is_instant() {
        Some(Cost {
            effect,
            inline: false,
        })
    } else {
        reader.fail(node.at, "a cost must be an instant effect")
    }
}

/// Makes the effect `ABILITY.cost`.
fn inline_cost(reader: &mut ContentReader, node: &Node) -> Option<EffectId> {
    let Some(entries) = node.as_table() else {
        return reader.wrong_type(node, "a table such as `{ Mana = 20 }`");
    };
    if entries.len() > crate::effect::MAX_MODIFIERS {
        return reader.fail(
            node.at,
            format!(
                "a cost may name {} attributes at most",
                crate::effect::MAX_MODIFIERS
            ),
        );
    }
    let modifiers = entries
        .iter()
        .filter_map(|entry| spending(reader, entry))
        .collect();
    let name = format!("{}.cost", reader.current.name);
    if reader
        .content
        .catalogue
        .index(Kind::Effect, &name)
        .is_some()
    {
        return reader.fail(
            node.at,
            format!("this cost becomes the effect `{name}`, and that name is taken"),
        );
    }
    let effect = EffectId(reader.declare(Kind::Effect, &name, node.at)? as u32);
    reader.content.effects.0.push(EffectDef {
        modifiers,
        ..EffectDef::default()
    });
    Some(effect)
}

fn spending(reader: &mut ContentReader, entry: &Entry) -> Option<ModifierDef> {
    let (attribute, amount) = (
        reader.find_at(&entry.key, entry.at),
        reader.formula_in(Dialect::Effect, &entry.node),
    );
    let (attribute, Formula { expr, reads, .. }) = (attribute?, amount?);
    let expr = match expr {
        Expr::Number(amount) if amount < 0.0 => {
            return reader.fail(
                entry.node.at,
                "a cost is the amount to spend, so it cannot be negative",
            );
        }
        Expr::Number(amount) => Expr::Number(0.0 - amount),
        amount => Expr::Binary(Operator::Subtract, Box::new([Expr::Number(0.0), amount])),
    };
    let magnitude = Formula::new(expr, reads);
    reader.note_executed(entry.at, attribute, ModifierOp::Add, &magnitude);
    Some(ModifierDef::plain(attribute, ModifierOp::Add, magnitude))
}

fn cooldown(fields: &mut Fields) -> Option<CooldownDef> {
    let charges = fields
        .with(AbilityKey::Charges, |reader, node| {
            reader.whole(node, 1, u8::MAX.into())
        })
        .unwrap_or(1) as u8;
    if !fields.has(CooldownKey::Cooldown) {
        fields.reject(
            &[AbilityKey::Charges],
            "return one `cooldown` at a time, so the ability needs one",
        );
    }
    let (key, node) = fields.one_of::<CooldownKey>()?;
    let reader = &mut *fields.reader;
    if key == CooldownKey::Cooldown {
        return Some(CooldownDef::Inline {
            length: reader.extent(node)?,
            charges,
        });
    }
    let effect: EffectId = reader.read(node)?;
    let def = &reader.content.effects[effect];
    if def.is_instant() || def.grants_tags.is_empty() {
        return reader.fail(
            node.at,
            "a cooldown effect must have a `duration` and `grants_tags`",
        );
    }
    Some(CooldownDef::Effect(effect))
}

impl FromNode for Trigger {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| match fields.need_one_of()? {
            (TriggerKey::Event, tag) => fields.reader.read(tag).map(Self::Event),
            (TriggerKey::TagAdded, tag) => fields.reader.read(tag).map(Self::TagAdded),
            (TriggerKey::TagRemoved, tag) => fields.reader.read(tag).map(Self::TagRemoved),
            (TriggerKey::TagPresent, tag) => fields.reader.read(tag).map(Self::TagPresent),
            (TriggerKey::Attribute, attribute) => fields
                .watch(attribute)
                .map(|(attribute, watch)| Self::Attribute(attribute, watch)),
        })
    }
}

impl Fields<'_, '_> {
    /// The attribute that `name` names, and which of its changes this table asks for.
    pub(super) fn watch(&mut self, name: &Node) -> Option<(AttributeId, Watch)> {
        let attribute = self.reader.watched_attribute(name);
        let Some((key, node)) = self.one_of() else {
            return Some((attribute?, Watch::AnyChange));
        };
        let reader = &mut *self.reader;
        let watch = match key {
            WatchKey::Change => match reader.keyword(node)? {
                Direction::Up => Watch::Rise,
                Direction::Down => Watch::Fall,
            },
            WatchKey::Below => Watch::Below(reader.formula_in(Dialect::Actor, node)?),
            WatchKey::AtMost => Watch::AtMost(reader.formula_in(Dialect::Actor, node)?),
            WatchKey::Above => Watch::Above(reader.formula_in(Dialect::Actor, node)?),
            WatchKey::AtLeast => Watch::AtLeast(reader.formula_in(Dialect::Actor, node)?),
        };
        Some((attribute?, watch))
    }
}

impl ContentReader<'_> {
    pub(super) fn watched_attribute(&mut self, node: &Node) -> Option<AttributeId> {
        let attribute: AttributeId = self.read(node)?;
        self.content.attributes[attribute].links.watched = true;
        Some(attribute)
    }
}
