//! Works out what follows from all the definitions together, so that the rules need not search.

mod captures;
mod ranks;
mod shortcuts;

pub(super) use ranks::rank_attributes;

use super::Definitions;
use crate::ability::Watch;
use crate::formula::{Formula, Side};
use crate::memory::MemoryBudget;
use crate::{AttributeId, MemoryError};

/// For content that has no problems, and whose attributes have their ranks.
pub(super) fn link(
    content: &mut Definitions,
    budget: &mut MemoryBudget,
) -> Result<(), MemoryError> {
    link_attributes(content);
    captures::collect(content, budget)?;
    link_effects(content);
    link_ability_inputs(content);
    for cost in content.abilities.0.iter().filter_map(|def| def.cost) {
        content.effects[cost.effect].is_cost = true;
    }
    shortcuts::find(content);
    for item in &mut content.items.0 {
        item.attributes
            .sort_by_key(|&(attribute, _)| content.attributes[attribute].links.rank);
    }
    // A game's own code may ask for anything.
    let native_hooks = content.attributes.0.iter().any(|def| {
        def.hooks
            .as_ref()
            .is_some_and(|hooks| hooks.native.is_some())
    });
    content.links.reads_source_tags |=
        native_hooks || content.executions.0.iter().any(|def| def.native.is_some());
    Ok(())
}

fn link_attributes(content: &mut Definitions) {
    for reader in (0..content.attributes.0.len() as u16).map(AttributeId) {
        let def = &content.attributes[reader];
        let (values, bounds) = (
            inputs(reader, def.value_formulas()),
            inputs(reader, def.bound_formulas()),
        );
        if def.value_formulas().any(|formula| formula.reads.status) {
            content.links.follow_status.push(reader);
        }
        if def.bound_formulas().any(|formula| formula.reads.status) {
            content.links.bounded_by_status.push(reader);
        }
        values
            .into_iter()
            .for_each(|input| content.attributes[input].links.derived.push(reader));
        bounds
            .into_iter()
            .for_each(|input| content.attributes[input].links.bounded.push(reader));
    }
}

/// The other attributes that `reader`'s formulas read, each once.
fn inputs<'a>(
    reader: AttributeId,
    formulas: impl Iterator<Item = &'a Formula>,
) -> Vec<AttributeId> {
    let mut inputs: Vec<_> = formulas
        .flat_map(|formula| &formula.reads.captures)
        .map(|capture| capture.attribute)
        .filter(|&input| input != reader)
        .collect();
    inputs.sort_unstable();
    inputs.dedup();
    inputs
}

fn link_effects(content: &mut Definitions) {
    let Definitions {
        effects,
        attributes,
        links,
        ..
    } = content;
    for effect in effects.0.iter_mut().filter(|effect| !effect.is_instant()) {
        links.blocks_input |= effect.blocks_input;
        links.has_immunities |= !effect.immune_to.is_empty();
        for capture in effect
            .captures
            .iter()
            .filter(|capture| capture.side == Side::Other && !capture.snapshot)
        {
            attributes[capture.attribute].links.captured_live = true;
            effect.follows_source = true;
        }
        for modifier in effect.held_modifiers() {
            links.modifiers_read_status |= modifier.magnitude.reads.status;
            attributes[modifier.attribute].links.modified = true;
            attributes[modifier.attribute].links.modified_live |= modifier.live;
            modifier
                .magnitude
                .live_captures()
                .for_each(|capture| attributes[capture.attribute].links.captured_live = true);
        }
    }
}

/// Notes what the limits of thresholds and the levels of grants read, so that they can follow it.
fn link_ability_inputs(content: &mut Definitions) {
    let watches = content.abilities.0.iter().flat_map(|def| def.watches());
    let of_effects = content
        .effects
        .0
        .iter()
        .flat_map(|def| &def.grants_abilities);
    let of_items = content.items.0.iter().flat_map(|def| &def.abilities);
    let of_archetypes = content.archetypes.0.iter().flat_map(|def| &def.abilities);
    let levels = of_effects
        .chain(of_items)
        .chain(of_archetypes)
        .flat_map(|grant| &grant.level);
    for formula in watches.filter_map(Watch::limit).chain(levels) {
        content.links.abilities_read_condition |= formula.reads.condition;
        for capture in &formula.reads.captures {
            content.attributes[capture.attribute]
                .links
                .read_by_abilities = true;
        }
    }
}
