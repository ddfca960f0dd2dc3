//! The parts of a player's own state, to say which of them differ between two states.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::OwnState;
use crate::{AbilityId, AbilitySystem, AttributeId, Cause, Content, EffectId, ItemId, Tag};

/// One part of an [`OwnState`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Field {
    /// An attribute's base and current value.
    Attribute(AttributeId),
    /// How often a tag is held.
    Tag(Tag),
    /// Every application of an effect.
    Effect(EffectId),
    /// An ability's grants, cooldown, runs and thresholds.
    Ability(AbilityId),
    /// A carried item.
    Item(ItemId),
    /// Its bag, and what it wears out of that.
    Inventory,
    /// Its skills and its hotbar.
    Skills,
    /// The actor's id, archetype, level and team.
    Identity,
    /// Whether it is alive, and whether it has a body.
    Life,
    /// Its buttons, movement and aim.
    Controls,
    /// A dash or a knockback.
    Motion,
    /// How far shots have thrown its aim off.
    Recoil,
    /// The effects that it has only for as long as their lender lasts.
    Loans,
    /// The count of the game's commands to it.
    Commands,
    /// How far it has got in the rolls that its owner predicts.
    Rolls,
    /// The order of things that are otherwise the same.
    Order,
    /// A projectile in flight.
    Projectile(Cause),
    /// A zone that it has spawned.
    Zone(Cause),
    /// The values that it keeps for other actors.
    Tallies,
    /// What is left in its effects' pools.
    Pools,
    /// The casts that its wards have met.
    Wards,
    /// Its list of its summons.
    Summons,
    /// What it remembers of its own past.
    Past,
    /// The pawn's body.
    Body,
    /// The pawn's mover.
    Mover,
    /// When the map's lifts and doors were set going.
    Platforms,
    /// What the engine or the game predicts.
    Host,
}

impl Field {
    /// The field in words, such as "the attribute `Speed`".
    pub fn describe(self, content: &Content) -> String {
        match self {
            Self::Attribute(id) => format!("the attribute `{}`", content.name(id)),
            Self::Tag(id) => format!("the tag `{}`", content.name(id)),
            Self::Effect(id) => format!("the effect `{}`", content.name(id)),
            Self::Ability(id) => format!("the ability `{}`", content.name(id)),
            Self::Item(id) => format!("the item `{}`", content.name(id)),
            Self::Inventory => "the bag or the equipment".into(),
            Self::Skills => "a skill or the hotbar".into(),
            Self::Identity => "the level or the team".into(),
            Self::Life => "being alive".into(),
            Self::Controls => "the controls".into(),
            Self::Motion => "a dash or a knockback".into(),
            Self::Recoil => "the recoil".into(),
            Self::Loans => "an effect that was lent".into(),
            Self::Commands => "the count of commands".into(),
            Self::Rolls => "the count of its rolls".into(),
            Self::Order => "the order of effects or abilities".into(),
            Self::Projectile(_) => "a projectile".into(),
            Self::Zone(_) => "a zone".into(),
            Self::Tallies => "a value kept for another actor".into(),
            Self::Pools => "the pool of an effect".into(),
            Self::Wards => "a cast that a ward has met".into(),
            Self::Summons => "a summon".into(),
            Self::Past => "its memory of the past".into(),
            Self::Body => "the body".into(),
            Self::Mover => "the mover".into(),
            Self::Platforms => "a lift or a door".into(),
            Self::Host => "a predicted component".into(),
        }
    }
}

impl OwnState<'_> {
    /// The fields in which two states differ.
    pub fn differing_fields(&self, other: &OwnState) -> BTreeSet<Field> {
        let mut fields = Differing(self.system.differing_fields(&other.system));
        fields.note_lists(&self.projectiles, &other.projectiles, |projectile| {
            Field::Projectile(projectile.id())
        });
        fields.note_lists(&self.zones, &other.zones, |zone| Field::Zone(zone.id()));
        fields.note(Field::Identity, self.friendly_fire == other.friendly_fire);
        fields.note(Field::Identity, self.pawns_block == other.pawns_block);
        fields.note(Field::Platforms, self.platforms == other.platforms);
        fields.note(Field::Body, self.body == other.body);
        fields.note(Field::Mover, self.mover == other.mover);
        fields.note(Field::Host, self.host == other.host);
        fields.0
    }
}

impl AbilitySystem {
    /// The fields in which two states of an actor differ.
    pub fn differing_fields(&self, other: &Self) -> BTreeSet<Field> {
        let (a, b, mut fields) = (self, other, Differing::default());
        let identity = |it: &Self| (it.id, it.archetype, it.level, it.team, it.seed);
        fields.note(Field::Identity, identity(a) == identity(b));
        fields.note(Field::Identity, a.guarded_seed == b.guarded_seed);
        fields.note(Field::Life, (a.life, a.revivals) == (b.life, b.revivals));
        let commands = |it: &Self| (it.commanded_at, it.commands);
        fields.note(Field::Commands, commands(a) == commands(b));
        fields.note_lists(&a.attributes, &b.attributes, |it| Field::Attribute(it.id));
        fields.note_lists(&a.tags.0, &b.tags.0, |it| Field::Tag(it.tag));
        fields.note_lists(&a.effects, &b.effects, |it| Field::Effect(it.effect()));
        fields.note(Field::Order, a.kit.is_some() == b.kit.is_some());

        let (a, b) = (a.kit(), b.kit());
        fields.note(Field::Identity, a.summon_values == b.summon_values);
        let has_same_input =
            a.controls == b.controls && a.presses == b.presses && a.requests == b.requests;
        fields.note(Field::Controls, has_same_input);
        fields.note(Field::Rolls, a.roll_counts == b.roll_counts);
        fields.note(Field::Motion, a.motions == b.motions);
        fields.note(Field::Recoil, a.recoil == b.recoil);
        fields.note(Field::Identity, a.bond == b.bond);
        fields.note(Field::Tallies, a.tallies == b.tallies);
        fields.note(Field::Pools, a.pools == b.pools);
        fields.note(Field::Wards, a.intercepted == b.intercepted);
        fields.note(Field::Summons, a.summons == b.summons);
        fields.note(Field::Past, a.past == b.past);
        fields.note(Field::Loans, a.loans == b.loans);
        fields.note(Field::Identity, a.party == b.party);
        fields.note(Field::Inventory, a.inventory == b.inventory);
        fields.note(
            Field::Skills,
            a.skills == b.skills && a.bindings == b.bindings,
        );
        fields.note_lists(&a.items, &b.items, |it| Field::Item(it.item));
        let granted = [self.abilities(), other.abilities()];
        fields.note_lists(granted[0], granted[1], |it| Field::Ability(it.ability));
        fields.note_lists(&a.cooldowns, &b.cooldowns, |it| Field::Ability(it.ability));
        fields.note_lists(&a.runs, &b.runs, |it| Field::Ability(it.ability));
        fields.note_lists(&a.crossings, &b.crossings, |it| Field::Ability(it.ability));
        fields.0
    }
}

#[derive(Default)]
struct Differing(BTreeSet<Field>);

impl Differing {
    fn note(&mut self, field: Field, is_same: bool) {
        if !is_same {
            self.0.insert(field);
        }
    }

    /// Compares, for each field, the elements of two lists that belong to it.
    fn note_lists<T: PartialEq>(&mut self, a: &[T], b: &[T], field_of: impl Fn(&T) -> Field) {
        if a == b {
            return;
        }
        let present: BTreeSet<Field> = a.iter().chain(b).map(&field_of).collect();
        let mut has_found_any = false;
        for field in present {
            let belongs = |element: &&T| field_of(element) == field;
            let is_same = a.iter().filter(belongs).eq(b.iter().filter(belongs));
            has_found_any |= !is_same;
            self.note(field, is_same);
        }
        self.note(Field::Order, has_found_any);
    }
}
