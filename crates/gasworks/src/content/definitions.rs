//! Everything that content defines, compiled and linked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::Catalogue;
use crate::ability::AbilityDef;
use crate::actor::archetype::ArchetypeDef;
use crate::actor::item::ItemDef;
use crate::attribute::{AttributeDef, Hooks};
use crate::curve::Curve;
use crate::effect::{EffectDef, ExecutionDef};
use crate::id::{ById, ExecutionId};
use crate::inventory::{AffixDef, LootDef, SetDef};
use crate::native::{AttributeHooks, Bound};
use crate::progression::SkillDef;
use crate::projectile::ProjectileDef;
use crate::tag::TagTree;
use crate::zone::ZoneDef;
use crate::{
    AbilityId, AffixId, ArchetypeId, AttributeId, ContentId, CurveId, EffectId, Error, ItemId,
    ItemSetId, LootId, ProjectileId, SkillId, ZoneId,
};

#[derive(Default)]
pub(crate) struct Definitions {
    pub catalogue: Catalogue,
    pub tags: TagTree,
    pub attributes: ById<AttributeId, AttributeDef>,
    pub curves: ById<CurveId, Curve>,
    /// The declared effects, then those that items, affixes, sets, skills and costs make.
    pub effects: ById<EffectId, EffectDef>,
    pub executions: ById<ExecutionId, ExecutionDef>,
    pub abilities: ById<AbilityId, AbilityDef>,
    pub archetypes: ById<ArchetypeId, ArchetypeDef>,
    /// For an actor that names no archetype: every ability, and every attribute that no item brings.
    pub everything: ArchetypeDef,
    pub modes: BTreeMap<String, crate::ModeSettings>,
    pub items: ById<ItemId, ItemDef>,
    pub affixes: ById<AffixId, AffixDef>,
    pub sets: ById<ItemSetId, SetDef>,
    pub loot: ById<LootId, LootDef>,
    pub skills: ById<SkillId, SkillDef>,
    /// The kind of zone that an item on the ground is, if any item goes in a bag.
    pub drop_zone: Option<ZoneId>,
    pub projectiles: ById<ProjectileId, ProjectileDef>,
    pub zones: ById<ZoneId, ZoneDef>,
    pub maps: ById<crate::MapId, crate::Map>,
    pub links: ContentUsage,
    /// Set last, since a game's code looks up its ids in the finished content.
    pub bound: OnceLock<Bound>,
}

/// What the content as a whole uses, so that the rules can skip what it does not.
#[derive(Debug, Default)]
pub(crate) struct ContentUsage {
    /// Attributes whose formula or `pre_change` hook reads tags or the level.
    pub follow_status: Vec<AttributeId>,
    /// Attributes whose bounds do.
    pub bounded_by_status: Vec<AttributeId>,
    /// Some held modifier does.
    pub modifiers_read_status: bool,
    /// The limit of some threshold reads tags or death, or the level of some grant does.
    pub abilities_read_condition: bool,
    /// Something tests a spec's source tags or level: a formula, a requirement, a filter or native code.
    pub reads_source_tags: bool,
    /// Some capture filters by target tag.
    pub reads_target_tags: bool,
    pub has_immunities: bool,
    /// The attributes that some formula reads, apart from the `when` of zones.
    pub read_outside_zones: BTreeSet<AttributeId>,
    /// Some step waits for an effect to come or go.
    pub steps_watch_effects: bool,
    /// Some body is no plain sphere, or blocks shots.
    pub has_shaped_bodies: bool,
    pub has_blocking_bodies: bool,
    /// The most by which any hitbox sticks out of its body's sphere.
    pub overhang: f32,
    /// Some archetype has a `movement`.
    pub has_characters: bool,
    /// Some archetype has a mind.
    pub has_minds: bool,
    /// Some step spawns an actor.
    pub has_summons: bool,
    /// Some effect intercepts abilities.
    pub has_wards: bool,
    /// Some effect alters abilities.
    pub has_talents: bool,
    pub talents_watch_hits: bool,
    /// Some effect keeps buttons from starting anything.
    pub blocks_input: bool,
    /// Some formula reads the time left of an effect or a cooldown.
    pub reads_deadlines: bool,
    /// Some ability reads its owner's past.
    pub reads_past: bool,
    /// Some item in a bag is used by a button.
    pub has_item_buttons: bool,
}

impl Definitions {
    pub fn name<Id: ContentId>(&self, id: Id) -> &str {
        self.catalogue.name(Id::KIND, id.index()).unwrap_or("?")
    }

    /// Whether an id from outside can index this content.
    #[inline]
    pub fn owns<Id: ContentId>(&self, id: Id) -> bool {
        id.index() < self.catalogue.count(Id::KIND)
    }

    #[inline]
    pub fn check<Id: ContentId>(&self, id: Id) -> Result<(), Error> {
        if self.owns(id) {
            Ok(())
        } else {
            Err(Error::ForeignId(Id::KIND))
        }
    }

    pub fn lacks<Id: ContentId>(&self, id: Id) -> Error {
        self.check(id).err().unwrap_or_else(|| Error::Lacks {
            kind: Id::KIND,
            name: self.name(id).into(),
        })
    }

    pub fn not_finite(&self, id: impl ContentId) -> Error {
        Error::NotFinite(self.name(id).into())
    }

    pub fn archetype(&self, archetype: Option<ArchetypeId>) -> &ArchetypeDef {
        archetype.map_or(&self.everything, |archetype| &self.archetypes[archetype])
    }

    pub fn natives(&self) -> &Bound {
        self.bound.get().unwrap_or(Bound::none())
    }

    pub fn native_hooks(&self, hooks: &Hooks) -> Option<&(dyn AttributeHooks + 'static)> {
        Some(&**self.natives().hooks.get(hooks.native?)?)
    }
}
