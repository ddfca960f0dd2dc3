//! The steps that take no time.

use super::{named_effects, picked_effects};
use crate::ability::step::{Act, Application, ItemAct, SpecSettings, StepKind};
use crate::content::keys::steps::{
    ActivateKey, AdjustCooldownKey, AdjustEffectKey, ApplyKey, CueKey, DropKey, RecoilKey,
    ReloadKey, RemoveKey, SendKey, SpecKey,
};
use crate::content::node::Node;

use crate::content::read::{ContentReader, Fields, FromNode};
use crate::effect::EffectFilter;
use crate::inventory::DropStep;
use crate::{ItemId, SlotId};

pub(super) fn apply(fields: &mut Fields, effects: &Node) -> Option<StepKind> {
    Some(StepKind::Act(Act::Apply {
        to: fields.or_default(ApplyKey::To),
        while_active: fields.or_default(ApplyKey::WhileActive),
        effects: Application {
            settings: settings(fields),
            effects: fields.reader.read(effects)?,
        },
    }))
}

pub(super) fn remove(fields: &mut Fields, effects: &Node) -> Option<StepKind> {
    let filter = named_effects(fields.reader, effects);
    removal(fields, filter.map(|filter| vec![filter]))
}

pub(super) fn remove_matching(fields: &mut Fields, filters: &Node) -> Option<StepKind> {
    let filters = fields.reader.read(filters);
    removal(fields, filters)
}

/// `filters` is `None` after a problem. The other keys are still checked.
fn removal(fields: &mut Fields, filters: Option<Vec<EffectFilter>>) -> Option<StepKind> {
    Some(StepKind::Act(Act::Remove {
        from: fields.or_default(RemoveKey::From),
        stacks: fields.with(RemoveKey::Stacks, ContentReader::count),
        filters: filters?,
    }))
}

pub(super) fn send(fields: &mut Fields, event: &Node) -> Option<StepKind> {
    Some(StepKind::Act(Act::Send {
        to: fields.or_default(SendKey::To),
        magnitude: fields.or_default(SendKey::Magnitude),
        tag: fields.reader.read(event)?,
    }))
}

pub(super) fn cue(fields: &mut Fields, cue: &Node) -> Option<StepKind> {
    Some(StepKind::Act(Act::Cue {
        magnitude: fields.get(CueKey::Magnitude),
        looping: fields.or_default(CueKey::Looping),
        tag: fields.reader.cue(cue)?,
    }))
}

pub(super) fn adjust_cooldown(fields: &mut Fields, ability: &Node) -> Option<StepKind> {
    let (ability, by) = (
        existing(fields.reader, ability),
        fields.get(AdjustCooldownKey::By),
    );
    Some(StepKind::Act(Act::AdjustCooldown {
        ability: ability?,
        by: by?,
    }))
}

pub(super) fn activate(fields: &mut Fields, ability: &Node) -> Option<StepKind> {
    Some(StepKind::Act(Act::Activate {
        on: fields.get(ActivateKey::On),
        ability: existing(fields.reader, ability)?,
    }))
}

pub(super) fn adjust_effect(fields: &mut Fields, effects: &Node) -> Option<StepKind> {
    if !fields.has(AdjustEffectKey::Pool) {
        fields.require(AdjustEffectKey::Time);
    }
    Some(StepKind::Act(Act::AdjustEffects {
        on: fields.or_default(AdjustEffectKey::On),
        time: fields.or_default(AdjustEffectKey::Time),
        pool: fields.or_default(AdjustEffectKey::Pool),
        filter: picked_effects(fields.reader, effects)?,
    }))
}

pub(super) fn cancel_abilities(reader: &mut ContentReader, tags: &Node) -> Option<StepKind> {
    Some(StepKind::Act(Act::CancelAbilities(reader.read(tags)?)))
}

pub(super) fn item(reader: &mut ContentReader, name: &Node, act: ItemAct) -> Option<StepKind> {
    let item = match act {
        ItemAct::Give => reader.read(name)?,
        ItemAct::Take | ItemAct::Equip | ItemAct::Stow => existing(reader, name)?,
    };
    Some(StepKind::Act(Act::Item(act, item)))
}

pub(super) fn equip_next(reader: &mut ContentReader, slot: &Node) -> Option<StepKind> {
    Some(StepKind::Act(Act::EquipNext(items_in_slot(reader, slot)?)))
}

pub(super) fn drop_loot(fields: &mut Fields, table: &Node) -> Option<StepKind> {
    Some(StepKind::Act(Act::Drop(DropStep {
        reserved_for: fields.get(DropKey::For),
        level: fields.get(DropKey::Level),
        table: fields.reader.read(table)?,
    })))
}

pub(super) fn reload(fields: &mut Fields, name: &Node) -> Option<StepKind> {
    let rounds = fields.with(ReloadKey::Rounds, |reader, node| {
        reader.formula_where(node, |rounds| rounds >= 1.0, "this must be 1 or more")
    });
    let item: ItemId = existing(fields.reader, name)?;
    if fields.reader.content.items[item].ammo.is_none() {
        return fields
            .reader
            .fail(name.at, "this item has no `ammo` to reload");
    }
    Some(StepKind::Act(Act::Reload { item, rounds }))
}

pub(super) fn recoil(fields: &mut Fields, tilt: &Node) -> Option<StepKind> {
    let recover = fields.with(RecoilKey::Recover, |reader, node| {
        reader.formula_where(node, |seconds| seconds > 0.0, "this must be above 0")
    });
    Some(StepKind::Act(Act::Recoil {
        turn: fields.or_default(RecoilKey::Turn),
        tilt: fields.reader.read(tilt)?,
        recover: recover?,
    }))
}

/// Something that the actor must have got elsewhere.
fn existing<T: FromNode>(reader: &mut ContentReader, name: &Node) -> Option<T> {
    reader.without_using(|reader| reader.read(name))
}

pub(super) fn settings(fields: &mut Fields) -> SpecSettings {
    let set = fields.with(SpecKey::Set, |reader, node| {
        let entries = reader.entries(node)?;
        let values = entries
            .iter()
            .filter_map(|entry| match entry.node.as_table() {
                Some([child, ..]) => reader.fail(
                    entry.at,
                    format!(
                        "a tag with dots needs quotes, as in `\"{}.{}\"`",
                        entry.key, child.key
                    ),
                ),
                _ => reader
                    .find_at(&entry.key, entry.at)
                    .zip(reader.read(&entry.node)),
            });
        Some(values.collect())
    });
    SpecSettings {
        level: fields.get(SpecKey::Level),
        set: set.unwrap_or_default(),
    }
}

fn items_in_slot(reader: &mut ContentReader, node: &Node) -> Option<Vec<ItemId>> {
    let slot: SlotId = reader.read(node)?;
    let fitting: Vec<_> = reader
        .content
        .items
        .iter()
        .filter(|(_, def)| def.slot == Some(slot))
        .collect();
    if fitting.iter().any(|(_, def)| def.in_bag.is_some()) {
        return reader.fail(
            node.at,
            "the items of this slot go in a bag, from which the player picks one",
        );
    }
    Some(fitting.into_iter().map(|(item, _)| item).collect())
}
