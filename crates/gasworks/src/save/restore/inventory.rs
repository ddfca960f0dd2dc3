//! Restores item instances, skills and the hotbar, and carries along those that content lacks.

use std::collections::{BTreeSet, HashMap};
use std::mem::take;

use super::Loader;
use crate::inventory::MAX_AFFIXES;
use crate::progression::{Binding, Learned};
use crate::save::schema::{self, Dormant};
use crate::save::{LossKind, SaveError};
use crate::{AbilitySystem, Affix, InstanceId, Inventory, ItemId, ItemInstance, Kind, Party};

impl Loader<'_> {
    /// `None` if its kind is unknown. Unknown affixes go to `unknown_affixes`.
    pub(super) fn instance(
        &mut self,
        saved: &schema::Instance,
        unknown_affixes: &mut Vec<(schema::Hex, String, f64)>,
    ) -> Option<ItemInstance> {
        let item: ItemId = self.find(&saved.item)?;
        if self.content.item_stack(item).is_none() {
            self.lose(&saved.item, LossKind::NoLongerGiven(Kind::Item));
            return None;
        }
        let mut affixes = Vec::new();
        for &(ref name, value) in &saved.affixes {
            match self.find(name) {
                Some(affix) => affixes.push(Affix { affix, value }),
                None => unknown_affixes.push((saved.id, name.clone(), value)),
            }
        }
        Some(ItemInstance {
            id: InstanceId(saved.id.into()),
            item,
            level: saved.level,
            count: saved.count,
            affixes,
        })
    }

    /// A bag that has become too small keeps all that it holds.
    pub(super) fn inventory(
        &mut self,
        saved: &schema::Actor,
        dormant: &mut Dormant,
    ) -> Result<Inventory, SaveError> {
        let (mut inventory, mut places, mut displaced) =
            (Inventory::default(), BTreeSet::new(), Vec::new());
        let mut waiting_affixes = HashMap::<u64, Vec<_>>::new();
        for (id, name, value) in take(&mut dormant.affixes) {
            waiting_affixes.entry(id.0).or_default().push((name, value));
        }
        for mut owned in saved
            .inventory
            .iter()
            .cloned()
            .chain(take(&mut dormant.inventory))
        {
            owned.instance.affixes.extend(
                waiting_affixes
                    .remove(&owned.instance.id.0)
                    .into_iter()
                    .flatten()
                    .take(MAX_AFFIXES),
            );
            match self.instance(&owned.instance, &mut dormant.affixes) {
                None => dormant.inventory.push(owned),
                Some(instance) if owned.equipped => {
                    inventory.equipped.push((owned.place, instance))
                }
                Some(instance) if places.insert(owned.place) => {
                    inventory.bag.push((owned.place, instance))
                }
                Some(instance) => displaced.push(instance),
            }
        }
        let mut free = (0..u16::MAX).filter(|place| !places.contains(place));
        for instance in displaced {
            let place = free
                .next()
                .ok_or_else(|| SaveError::Corrupt(format!("{} has too many items", saved.id.0)))?;
            inventory.bag.push((place, instance));
        }
        inventory.bag.sort_by_key(|&(place, _)| place);
        Ok(inventory)
    }

    pub(super) fn skills(&mut self, saved: &schema::Actor, dormant: &mut Dormant) -> Vec<Learned> {
        let (mut skills, mut seen) = (Vec::new(), BTreeSet::new());
        for saved in saved
            .skills
            .iter()
            .cloned()
            .chain(take(&mut dormant.skills))
        {
            match self.find(&saved.skill) {
                Some(skill) if seen.insert(skill) => skills.push(Learned {
                    skill,
                    rank: saved.rank,
                    paid: saved.paid,
                }),
                Some(_) => self.lose(&saved.skill, LossKind::Superseded(Kind::Skill)),
                None => dormant.skills.push(saved),
            }
        }
        skills
    }

    /// An ability whose button has left the hotbar goes back to the one that content gives it.
    pub(super) fn bindings_and_party(&mut self, saved: &schema::Actor, actor: &mut AbilitySystem) {
        let hotbar = actor.hotbar(self.content);
        let binding = |saved: &schema::Binding| {
            let input = match &saved.input {
                Some(name) => Some(self.look_up(name).filter(|it| hotbar.contains(it))?),
                None => None,
            };
            Some(Binding {
                ability: self.look_up(&saved.ability)?,
                input,
            })
        };
        actor.kit_mut().bindings = saved.bindings.iter().filter_map(binding).collect();
        actor.kit_mut().party = saved.party.map(Party);
    }
}
