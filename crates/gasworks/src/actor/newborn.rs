//! An actor's birth, rehearsed at some level.
//!
//! What an actor starts with can depend on a level in many ways: directly, through other attributes,
//! through starting effects, items and passive abilities. So when a level changes, the birth is
//! rehearsed as before and as after, and the actor [moves by the difference](super::difference).

use std::collections::BTreeMap;

use super::item::HeldItem;
use crate::ability::{Granted, Grantor};
use crate::attribute::AttributeState;
use crate::content::Definitions;
use crate::runtime::{Operation, Purpose, Rehearsal};
use crate::{AbilityHandle, AbilityId, AbilitySystem, AttributeId, Error, ItemId, Spawned, Time};

/// The levels that decide what an actor starts with.
#[derive(Clone, Debug)]
pub(crate) struct Levels {
    pub actor: u16,
    /// Of the passive abilities that have started. One that has yet to will give its gifts when it does.
    pub passives: BTreeMap<AbilityId, f64>,
}

impl Levels {
    pub fn of(content: &Definitions, actor: &AbilitySystem) -> Self {
        let abilities = actor.abilities().iter().map(Granted::ability);
        let passives = abilities
            .filter(|&ability| content.abilities[ability].passive && actor.has_started(ability));
        Self {
            actor: actor.level,
            passives: passives
                .filter_map(|ability| Some((ability, actor.level_of(ability)?)))
                .collect(),
        }
    }
}

/// An actor as it would be if it were made now, with the items that it carries.
pub(crate) struct Newborn {
    pub actor: AbilitySystem,
    /// Each item's own, which different items may name alike.
    pub item_attributes: BTreeMap<(ItemId, AttributeId), AttributeState>,
    /// The zones and summons that its passive abilities make at once.
    pub spawned: Vec<Spawned>,
}

impl Newborn {
    /// Fails if a starting value is no number at that level, or the birth is a runaway.
    pub fn rehearse(
        content: &Definitions,
        real: &AbilitySystem,
        levels: &Levels,
        now: Time,
    ) -> Result<Self, Error> {
        let mut blank = AbilitySystem {
            archetype: real.archetype,
            level: levels.actor,
            team: real.team,
            guarded_seed: real.guarded_seed,
            ..AbilitySystem::blank(real.id, real.seed)
        };
        if let Some(values) = &real.kit().summon_values {
            blank.kit_mut().summon_values = Some(values.clone());
            blank.kit_mut().bond = real.kit().bond.clone();
        }
        let mut birth = Rehearsal::new(content, blank, now, Purpose::Birth);
        birth.run(|op| op.start())?;
        let item_attributes = birth.run(|op| op.take_on_items_of(real));
        birth.run(|op| op.replace_passives(&levels.passives, real));
        let (actor, spawned) = birth.finish()?;
        Ok(Self {
            actor,
            item_attributes,
            spawned,
        })
    }
}

impl Operation<'_> {
    /// Reports a birth that fails.
    pub(crate) fn newborn(&mut self, levels: &Levels) -> Option<Newborn> {
        let newborn = Newborn::rehearse(self.content, self.actor, levels, self.now);
        newborn.map_err(|error| self.fault(error)).ok()
    }

    /// Gives a newborn the items that `real` has used, and tells what each starts with.
    fn take_on_items_of(
        &mut self,
        real: &AbilitySystem,
    ) -> BTreeMap<(ItemId, AttributeId), AttributeState> {
        let is_used = |held: &&HeldItem| held.equipped || !held.stowed.is_empty();
        let mut used: Vec<_> = real.kit().items.iter().filter(is_used).collect();
        used.sort_by_key(|held| held.equipped);
        let mut attributes = BTreeMap::new();
        for held in used {
            let was_carried = self.actor.items().any(|it| it.item == held.item);
            // One that does not fit has no starting values to go by.
            if self
                .give_item(held.item)
                .and_then(|()| self.equip(held.item))
                .is_err()
            {
                continue;
            }
            let def = &self.content.items[held.item];
            let own = self
                .actor
                .attributes
                .iter()
                .filter(|state| def.brings(state.id));
            attributes.extend(own.map(|state| ((held.item, state.id), *state)));
            let _ = match (held.equipped, was_carried) {
                (true, _) => Ok(()),
                (false, true) => self.stow(held.item),
                (false, false) => self.take_item(held.item),
            };
        }
        attributes
    }

    /// Leaves a newborn just these passive abilities, at levels that follow no formula.
    fn replace_passives(&mut self, passives: &BTreeMap<AbilityId, f64>, real: &AbilitySystem) {
        let content = self.content;
        // They start in the order of their grants, since one may read what another has given.
        let mut unplaced = passives.clone();
        let grants = self.actor.abilities().iter().chain(real.abilities());
        let mut in_order: Vec<_> = grants
            .filter_map(|granted| unplaced.remove_entry(&granted.ability))
            .collect();
        in_order.extend(unplaced);
        let others = self
            .actor
            .abilities()
            .iter()
            .filter(|granted| !content.abilities[granted.ability].passive);
        let own = in_order.into_iter().map(|(ability, level)| {
            let handle = AbilityHandle(crate::Cause::new(content.catalogue.key(ability)));
            Granted {
                wanted_until: Some(Time::NEVER),
                ..Granted::new(handle, ability, level, Grantor::Game)
            }
        });
        self.actor.kit_mut().granted = others.cloned().chain(own).collect();
    }
}
