//! One actor's whole gameplay state.

pub(crate) mod archetype;
pub(crate) mod body;
mod difference;
mod given;
mod growth;
pub(crate) mod item;
mod life;
mod motion;
mod newborn;
mod past;
mod recoil;
mod steering;
mod stowed;
mod validate;
mod weapon;

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use motion::Motion;
pub(crate) use motion::{Goal, OnBlocked};
pub(crate) use newborn::{Levels, Newborn};
pub(crate) use past::{LONGEST_RECALL, MAX_SAMPLES, Past, Recall, Sample};
pub use recoil::AimOffset;
pub(crate) use recoil::Recoil;
pub(crate) use steering::MAX_MOTIONS;
pub(crate) use validate::Validate;
pub use weapon::Ammo;
pub(crate) use weapon::AmmoDef;

use crate::ability::{Cooldown, Crossing, Granted, Grants, Run};
use crate::attribute::{AttributeState, Tally};
use crate::effect::{Intercepted, Loan, Pool};
use crate::id::sealed::Indexed;
use crate::inventory::SharedInventory;
use crate::progression::{Binding, Learned};
use crate::roll::RollCount;
use crate::summon::{Bond, OwnSummon};
use crate::tag::{TagCounts, Tagged};
use crate::{
    AbilityId, ActiveEffect, ActorId, ArchetypeId, AttributeId, Cause, Content, Controls, Cue,
    EffectHandle, EffectId, ItemId, Party, Tag, TagQuery, Team, Time,
};
use item::HeldItem;

/// One actor's attributes, tags, effects, abilities and items, as a plain value.
///
/// Clone it to remember it, compare it to find a misprediction, serialize it to send it. It holds
/// absolute deadlines, so it does not change while nothing happens. Change it through
/// [`ActorMut`](crate::ActorMut).
///
/// ```
/// # use gasworks::{Content, NewActor, Span, World};
/// let content = Content::from_toml(r#"
///     attributes.Mana = { base = 100, min = 0 }
///     abilities.Blink = { cost = { Mana = 30 }, cooldown = 5, steps = ["commit"] }
/// "#)?;
/// # let (mana, blink) = (content.find("Mana")?, content.find("Blink")?);
/// # let mut world = World::new(content.clone(), 0);
/// # let hero = world.spawn(NewActor::default())?;
/// world.actor_mut(hero).activate(blink)?;
/// world.advance(Span::from_secs(2.0));
///
/// // What a HUD would show.
/// let actor = world.actor(hero).unwrap();
/// assert_eq!(actor.value(mana), Some(70.0));
/// assert_eq!(actor.readiness(&content, blink).time_left(world.now()), Span::from_secs(3.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AbilitySystem {
    pub(crate) id: ActorId,
    pub(crate) archetype: Option<ArchetypeId>,
    pub(crate) level: u16,
    pub(crate) team: Option<Team>,
    pub(crate) life: Life,
    /// How often it has come back from the dead, modulo 256. It shows a client a death that was
    /// over between two snapshots.
    pub(crate) revivals: u8,
    /// Decides the actor's plain rolls on itself, so that its owner can predict them.
    pub(crate) seed: Cause,
    /// While rolls are guarded: decides those that its owner must predict.
    pub(crate) guarded_seed: Option<NonZeroU64>,
    /// When the game last gave a command, and how many it gave then. They have no other cause.
    pub(crate) commanded_at: Time,
    pub(crate) commands: u32,
    /// Sorted by id. A few lie in the actor itself, which saves a crowd a cache miss for each change.
    pub(crate) attributes: SmallVec<[AttributeState; 8]>,
    pub(crate) tags: TagCounts,
    /// Oldest first.
    pub(crate) effects: Vec<ActiveEffect>,
    pub(crate) kit: Option<Box<Kit>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Life {
    Alive,
    Bodiless,
    Dead,
}

/// What only actors that act need. Crowds that just hold attributes and effects go without.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kit {
    pub controls: Controls,
    /// Presses so far by input, without the wrap of the counters in `controls`.
    pub presses: Vec<u32>,
    /// In the order of their first rolls.
    pub roll_counts: Vec<RollCount>,
    /// Oldest first.
    pub motions: Vec<Motion>,
    /// In grant order.
    pub granted: Grants,
    pub items: Vec<HeldItem>,
    /// Apart from `granted`, so that stowing an item does not reset them.
    pub cooldowns: Vec<Cooldown>,
    /// Oldest first.
    pub runs: Vec<Run>,
    pub loans: Vec<Loan>,
    /// The thresholds that it is past.
    pub crossings: Vec<Crossing>,
    /// If an ability summoned it: the values that the step set for its own effects.
    pub summon_values: Option<Vec<(Tag, f64)>>,
    /// Also then, unless it comes from a save of version 1.
    pub bond: Option<Box<Bond>>,
    /// Oldest first.
    pub summons: Vec<OwnSummon>,
    pub pools: Vec<Pool>,
    /// Sorted by attribute, and then by actor.
    pub tallies: Vec<Tally>,
    /// Oldest first.
    pub intercepted: Vec<Intercepted>,
    pub past: Option<Box<Past>>,
    pub recoil: Option<Box<Recoil>>,
    /// Requests so far, without the wrap of the counter in `controls`.
    pub requests: u32,
    pub party: Option<Party>,
    /// In the order of learning.
    pub skills: Vec<Learned>,
    pub bindings: Vec<Binding>,
    /// `None` if it is empty.
    pub inventory: Option<SharedInventory>,
}

static NO_KIT: Kit = Kit {
    controls: Controls::IDLE,
    presses: Vec::new(),
    roll_counts: Vec::new(),
    motions: Vec::new(),
    granted: Grants::new(),
    items: Vec::new(),
    cooldowns: Vec::new(),
    runs: Vec::new(),
    loans: Vec::new(),
    crossings: Vec::new(),
    summon_values: None,
    bond: None,
    summons: Vec::new(),
    pools: Vec::new(),
    tallies: Vec::new(),
    intercepted: Vec::new(),
    past: None,
    recoil: None,
    requests: 0,
    party: None,
    skills: Vec::new(),
    bindings: Vec::new(),
    inventory: None,
};

impl AbilitySystem {
    pub(crate) fn blank(id: ActorId, seed: Cause) -> Self {
        Self {
            id,
            archetype: None,
            level: 1,
            team: None,
            life: Life::Alive,
            revivals: 0,
            seed,
            guarded_seed: None,
            commanded_at: Time::ZERO,
            commands: 0,
            attributes: SmallVec::new(),
            tags: TagCounts::default(),
            effects: Vec::new(),
            kit: None,
        }
    }

    /// The actor's id.
    #[inline]
    pub fn id(&self) -> ActorId {
        self.id
    }

    /// What it was made from.
    pub fn archetype(&self) -> Option<ArchetypeId> {
        self.archetype
    }

    /// Its level, from 1.
    pub fn level(&self) -> u16 {
        self.level
    }

    /// Its team.
    pub fn team(&self) -> Option<Team> {
        self.team
    }

    /// Its party.
    pub fn party(&self) -> Option<Party> {
        self.kit().party
    }

    /// Whether it is alive and has a body to act with.
    pub fn has_avatar(&self) -> bool {
        self.life == Life::Alive
    }

    /// Whether it has died and not respawned.
    pub fn is_dead(&self) -> bool {
        self.life == Life::Dead
    }

    /// An attribute's current value, if the actor has the attribute.
    #[inline]
    pub fn value(&self, attribute: AttributeId) -> Option<f32> {
        self.value_f64(attribute).map(|value| value as f32)
    }

    /// The same in full. An `f32` holds whole numbers only up to 16,777,216.
    #[inline]
    pub fn value_f64(&self, attribute: AttributeId) -> Option<f64> {
        Some(self.attributes[self.slot(attribute)?].current)
    }

    /// An attribute's base value, without held modifiers.
    #[inline]
    pub fn base(&self, attribute: AttributeId) -> Option<f32> {
        self.base_f64(attribute).map(|base| base as f32)
    }

    /// The same in full.
    #[inline]
    pub fn base_f64(&self, attribute: AttributeId) -> Option<f64> {
        Some(self.attributes[self.slot(attribute)?].base)
    }

    /// Each attribute with its current value, ordered by id.
    pub fn attributes(&self) -> impl ExactSizeIterator<Item = (AttributeId, f32)> {
        self.attributes_f64()
            .map(|(attribute, value)| (attribute, value as f32))
    }

    /// The same in full.
    pub fn attributes_f64(&self) -> impl ExactSizeIterator<Item = (AttributeId, f64)> {
        self.attributes
            .iter()
            .map(|state| (state.id, state.current))
    }

    /// Each tag that is held itself, with how often, ordered by id.
    pub fn tags(&self) -> impl ExactSizeIterator<Item = (Tag, u32)> {
        self.tags.0.iter().map(|count| (count.tag, count.total()))
    }

    /// Whether the tag or a descendant is held.
    pub fn has_tag(&self, content: &Content, tag: Tag) -> bool {
        self.tags.has(&content.0.tags, tag)
    }

    /// How often the tag and its descendants are held.
    pub fn tag_count(&self, content: &Content, tag: Tag) -> u32 {
        self.tags.count(&content.0.tags, tag)
    }

    /// Whether the actor's tags satisfy a query.
    pub fn matches(&self, content: &Content, query: &TagQuery) -> bool {
        query.holds(&content.0.tags, &self.tags)
    }

    /// The active effects, oldest first.
    pub fn effects(&self) -> &[ActiveEffect] {
        &self.effects
    }

    /// The stacks of an effect, from all sources.
    pub fn stacks(&self, effect: EffectId) -> u32 {
        self.effects
            .iter()
            .filter(|active| active.effect() == effect)
            .map(|active| u32::from(active.stacks))
            .sum()
    }

    /// The granted abilities, in the order of granting.
    pub fn abilities(&self) -> &[Granted] {
        self.kit().granted.as_slice()
    }

    /// The running abilities, oldest first.
    pub fn runs(&self) -> &[Run] {
        &self.kit().runs
    }

    /// Whether an ability is running.
    pub fn is_running(&self, ability: AbilityId) -> bool {
        self.runs().iter().any(|run| run.ability == ability)
    }

    /// The items that it carries, apart from those in its [`inventory`](Self::inventory).
    pub fn items(&self) -> impl ExactSizeIterator<Item = CarriedItem> {
        self.kit().items.iter().map(|held| CarriedItem {
            item: held.item,
            equipped: held.equipped,
        })
    }

    /// Its buttons, movement and aim.
    pub fn controls(&self) -> &Controls {
        &self.kit().controls
    }

    /// The looping cues that are on, as [`CueKind::WhileActive`](crate::CueKind::WhileActive).
    pub fn looping_cues<'a>(&'a self, content: &'a Content) -> impl Iterator<Item = Cue> {
        let effects = self.effects.iter().filter(|active| !active.inhibited);
        let of_runs = self.runs().iter().flat_map(|run| run.cues.iter().cloned());
        effects
            .flat_map(|active| active.looping_cues(&content.0))
            .chain(of_runs)
    }

    /// Reads from each cache line that the actor covers. Safe Rust has no other way to prefetch.
    #[inline]
    pub(crate) fn fetch(&self) -> u32 {
        let attribute = |slot: usize| {
            self.attributes
                .get(slot)
                .map_or(0, |state| state.id.0.into())
        };
        // Two attributes are shorter than a line of the cache, so this touches every line.
        let attributes = [0, 2, 4, 6, 7]
            .map(attribute)
            .into_iter()
            .fold(0, |all, it| all ^ it);
        self.commands
            ^ self.commanded_at.flicks() as u32
            ^ u32::from(self.kit.is_some())
            ^ attributes
    }

    #[inline]
    pub(crate) fn slot(&self, attribute: AttributeId) -> Option<usize> {
        match self.attributes.get(attribute.index()) {
            Some(state) if state.id == attribute => Some(attribute.index()),
            _ => self.search_slot(attribute),
        }
    }

    #[inline(never)]
    fn search_slot(&self, attribute: AttributeId) -> Option<usize> {
        // In a short list, steps that wait for each other cost more than they skip.
        if self.attributes.len() <= 16 {
            return self
                .attributes
                .iter()
                .position(|state| state.id == attribute);
        }
        self.attributes
            .binary_search_by_key(&attribute, |state| state.id)
            .ok()
    }

    #[inline]
    pub(crate) fn effect_index(&self, handle: EffectHandle) -> Option<usize> {
        self.effects
            .iter()
            .position(|active| active.handle() == handle)
    }

    #[inline]
    pub(crate) fn kit(&self) -> &Kit {
        self.kit.as_deref().unwrap_or(&NO_KIT)
    }

    pub(crate) fn kit_mut(&mut self) -> &mut Kit {
        self.kit.get_or_insert_default()
    }

    pub(crate) fn run(&self, id: Cause) -> Option<&Run> {
        self.runs().iter().find(|run| run.id == id)
    }

    pub(crate) fn run_mut(&mut self, id: Cause) -> Option<&mut Run> {
        self.kit.as_mut()?.runs.iter_mut().find(|run| run.id == id)
    }
}

/// An item that an actor has: see [`AbilitySystem::items`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CarriedItem {
    /// Which item.
    pub item: ItemId,
    /// Whether it is equipped rather than stowed.
    pub equipped: bool,
}
