//! Restores an actor: its attributes, tags, items and controls.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::Loader;
use super::settle::{Upkeep, Woken};
use crate::ability::{MAX_GRANTED, MAX_RUNS};
use crate::actor::item::HeldItem;
use crate::actor::{Kit, Life};
use crate::attribute::AttributeState;
use crate::controls::bit;
use crate::effect::MAX_EFFECTS;
use crate::id::sealed::Indexed;
use crate::roll::RollCount;
use crate::save::dormant::{Kept, set_aside, wake};
use crate::save::schema::Dormant;
use crate::save::{LossKind, SaveError, schema};
use crate::tag::TagCount;
use crate::{
    AbilityId, AbilitySystem, ActorId, AttributeId, Controls, EffectHandle, EffectId, InputId,
    ItemId, Kind, Tag, Team,
};

/// Taking loans back takes time with the square of their number.
const MAX_LOANS: usize = 1 << 14;

impl Loader<'_> {
    pub(super) fn actor(
        &mut self,
        saved: &schema::Actor,
    ) -> Result<(AbilitySystem, Upkeep), SaveError> {
        check_sizes(saved)?;
        let id = self.ids.get(saved.id);
        self.owner = Some(id);
        let (mut saved, mut dormant) = (Cow::Borrowed(saved), Dormant::default());
        let mut woken = None;
        if let Some(before) = saved.dormant.clone() {
            let saved = saved.to_mut();
            dormant = *saved.dormant.take().unwrap_or_default();
            let had = self.known_attributes(saved);
            for (name, loss) in wake(&self.content.0, saved, &mut dormant) {
                self.lose(&name, loss);
            }
            woken = (dormant != *before).then(|| Woken {
                attributes: &self.known_attributes(saved) - &had,
            });
        }
        let earlier_effects = dormant.effects.len();
        set_aside(&self.content.0, &saved, &mut dormant);
        let upkeep = Upkeep {
            orphan: dormant.archetype.is_some(),
            woken,
            lacks_crossings: self.file.version < 2,
            lacked_abilities: self.look_up_all::<AbilityId>(&saved.endowment.lacked_abilities),
            effects_set_aside: dormant.effects[earlier_effects..]
                .iter()
                .map(|it| EffectHandle(it.effect.spec.id.into()))
                .collect(),
            ..Upkeep::default()
        };
        let restored = self.usable_part(id, &saved, upkeep, &mut dormant)?;
        if dormant != Dormant::default() {
            for link in dormant.links_mut() {
                link.0 = self.ids.get(*link);
            }
            let kept = Kept::new(dormant, self.dormant_limit)?;
            self.dormant.push((id, kept));
        }
        Ok(restored)
    }

    fn known_attributes(&self, saved: &schema::Actor) -> BTreeSet<AttributeId> {
        let names = saved.attributes.keys();
        names.filter_map(|name| self.look_up(name)).collect()
    }

    fn usable_part(
        &mut self,
        id: ActorId,
        saved: &schema::Actor,
        mut upkeep: Upkeep,
        dormant: &mut Dormant,
    ) -> Result<(AbilitySystem, Upkeep), SaveError> {
        let mut actor = AbilitySystem {
            archetype: self.find_if_named(&saved.archetype),
            level: saved.level.max(1),
            team: saved.team.map(Team),
            revivals: saved.revivals,
            life: match saved.life {
                schema::Life::Alive => Life::Alive,
                schema::Life::Bodiless => Life::Bodiless,
                schema::Life::Dead => Life::Dead,
            },
            commanded_at: self.time(saved.commands.at),
            commands: saved.commands.count,
            guarded_seed: self.dice.guarded_seed_for(id),
            ..AbilitySystem::blank(id, self.dice.seed_for(id))
        };
        self.controls(saved, actor.kit_mut());
        let counts = saved.roll_counts.iter().map(|count| RollCount {
            site: count.site.into(),
            rolls: count.rolls,
            last: count.last.into(),
        });
        actor.kit_mut().roll_counts = counts.collect();
        actor.kit_mut().summon_values = saved
            .summon_values
            .as_deref()
            .map(|values| self.caller_values(values));
        self.items(saved, &mut actor, &mut upkeep);
        actor.set_inventory(self.inventory(saved, dormant)?);
        actor.kit_mut().skills = self.skills(saved, dormant);
        upkeep.spent_bonuses = saved.spent_bonuses.iter().map(|&id| id.into()).collect();
        self.bindings_and_party(saved, &mut actor);
        self.attributes(saved, &mut actor, &mut upkeep);
        self.loose_tags(saved, &mut actor, &upkeep);
        self.effects(saved, &mut actor, &mut upkeep)?;
        self.abilities(saved, &mut actor, &mut upkeep)?;
        self.links_to_others(saved, &mut actor);
        self.count_granted_tags(&mut actor);
        actor
            .kit
            .take_if(|kit| saved.controls.is_none() && **kit == Kit::default());
        actor.validate(self.content)?;
        Ok((actor, upkeep))
    }

    fn controls(&mut self, saved: &schema::Actor, kit: &mut Kit) {
        let Some(saved) = &saved.controls else { return };
        let &schema::Controls {
            movement,
            yaw,
            pitch,
            reach,
            ..
        } = saved;
        kit.controls = Controls {
            movement,
            yaw,
            pitch,
            reach,
            clicked: self.link(saved.clicked),
            requests: saved.requests as u8,
            ..Controls::IDLE
        };
        kit.requests = saved.requests;
        for (input, &count) in self.find_keys::<InputId, _>(&saved.presses) {
            kit.presses.resize(input.index(), 0);
            kit.presses.push(count);
            kit.controls.presses[input.index()] = count as u8;
        }
        for input in saved.held.iter().filter_map(|name| self.find(name)) {
            kit.controls.held |= bit(input);
        }
    }

    fn items(&mut self, saved: &schema::Actor, actor: &mut AbilitySystem, upkeep: &mut Upkeep) {
        let (content, mut seen) = (&self.content.0, BTreeSet::new());
        for saved in &saved.items {
            let Some(item) = self
                .find::<ItemId>(&saved.item)
                .filter(|&item| seen.insert(item))
            else {
                continue;
            };
            let mut stowed: Vec<(AttributeId, f64)> = self
                .find_keys(&saved.stowed)
                .into_iter()
                .map(|(id, &base)| (id, base))
                .collect();
            stowed.sort_by_key(|&(attribute, _)| content.attributes[attribute].links.rank);
            for (attribute, _) in stowed.extract_if(.., |(id, _)| {
                content.items[item].attributes.iter().all(|it| it.0 != *id)
            }) {
                self.lose(
                    content.name(attribute),
                    LossKind::NoLongerGiven(Kind::Attribute),
                );
            }
            actor.kit_mut().items.push(HeldItem {
                item,
                equipped: saved.equipped,
                stowed,
            });
            let before = self.look_up_all::<EffectId>(&saved.effects);
            let added = content.items[item]
                .effects
                .iter()
                .filter(|effect| saved.equipped && !before.contains(&effect.index()));
            upkeep
                .new_effects
                .extend(added.map(|&effect| (Some(item), effect)));
        }
    }

    fn attributes(
        &mut self,
        saved: &schema::Actor,
        actor: &mut AbilitySystem,
        upkeep: &mut Upkeep,
    ) {
        let content = &self.content.0;
        let given: BTreeSet<_> = actor
            .attributes_given(content)
            .map(|&(attribute, _)| attribute)
            .collect();
        let mut states = BTreeMap::new();
        for (
            id,
            &schema::Attribute {
                base,
                current,
                scale,
            },
        ) in self.find_keys(&saved.attributes)
        {
            if given.contains(&id) {
                states.insert(
                    id,
                    AttributeState {
                        id,
                        base,
                        current,
                        scale,
                    },
                );
            } else {
                self.lose(content.name(id), LossKind::NoLongerGiven(Kind::Attribute));
            }
        }
        let lacked = self.look_up_all::<AttributeId>(&saved.endowment.lacked_attributes);
        for id in given
            .into_iter()
            .filter(|id| !upkeep.orphan && !lacked.contains(&id.index()))
        {
            states.entry(id).or_insert_with(|| {
                upkeep.new_attributes.insert(id);
                AttributeState::new(id, 0.0)
            });
        }
        actor.attributes = states.into_values().collect();
    }

    /// As saved, but for changes to the archetype.
    fn loose_tags(&mut self, saved: &schema::Actor, actor: &mut AbilitySystem, upkeep: &Upkeep) {
        let (content, mut counts) = (&self.content.0, Counts::default());
        for (name, &loose) in &saved.tags {
            if let Some(count) = self.find(name).map(|tag| counts.of(tag)) {
                count.loose = count.loose.saturating_add(loose);
            }
        }
        let before: BTreeSet<Tag> = saved
            .endowment
            .tags
            .iter()
            .filter_map(|name| self.look_up(name))
            .collect();
        let now = &content.archetype(actor.archetype).tags;
        for tag in now.iter().filter(|tag| !before.contains(tag)) {
            let count = counts.of(tag);
            count.loose = count.loose.saturating_add(1);
        }
        for tag in before
            .into_iter()
            .filter(|&tag| !upkeep.orphan && !now.contains(tag))
        {
            if let Some(fewer) = counts.of(tag).loose.checked_sub(1) {
                counts.of(tag).loose = fewer;
                self.lose(content.name(tag), LossKind::NoLongerGiven(Kind::Tag));
            }
        }
        actor.tags.0 = counts.into_list();
    }

    fn count_granted_tags(&self, actor: &mut AbilitySystem) {
        let content = &self.content.0;
        let mut counts = Counts(
            actor
                .tags
                .0
                .iter()
                .map(|&count| (count.tag, count))
                .collect(),
        );
        let effects = actor.effects.iter().filter(|active| !active.inhibited);
        let granted = effects
            .map(|active| &content.effects[active.effect()].grants_tags)
            .chain(
                actor
                    .runs()
                    .iter()
                    .map(|run| &content.abilities[run.ability].grants_tags),
            )
            .chain(
                actor
                    .equipped()
                    .map(|item| &content.items[item].grants_tags),
            );
        for tag in granted.flat_map(|tags| tags.iter()) {
            let count = counts.of(tag);
            count.granted = count.granted.saturating_add(1);
        }
        actor.tags.0 = counts.into_list();
    }
}

#[derive(Default)]
struct Counts(BTreeMap<Tag, TagCount>);

impl Counts {
    fn into_list(self) -> Vec<TagCount> {
        self.0
            .into_values()
            .filter(|count| count.total() > 0)
            .collect()
    }

    fn of(&mut self, tag: Tag) -> &mut TagCount {
        self.0.entry(tag).or_insert(TagCount {
            tag,
            loose: 0,
            granted: 0,
        })
    }
}

fn check_sizes(saved: &schema::Actor) -> Result<(), SaveError> {
    let sizes = [
        (saved.effects.len(), MAX_EFFECTS, "effects"),
        (saved.loans.len(), MAX_LOANS, "loans"),
        (saved.abilities.len(), MAX_GRANTED, "abilities"),
        (saved.runs.len(), MAX_RUNS, "runs"),
    ];
    sizes.into_iter().try_for_each(|(size, most, what)| {
        SaveError::corrupt_unless(
            size <= most,
            format_args!("{} has over {most} {what}", saved.id.0),
        )
    })
}
