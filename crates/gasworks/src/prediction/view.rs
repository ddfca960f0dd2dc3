//! What may be seen of an actor, and the events that lead from one sight of it to the next.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::packed_hit::rounded;
use super::packing::looping_cues;
use crate::actor::Life;
use crate::attribute::AttributeState;
use crate::number::Packed;
use crate::tag::TagTree;
use crate::{
    AbilitySystem, ActiveEffect, ActorId, ArchetypeId, AttributeId, Content, Cue, CueKind,
    EffectHandle, EffectId, Event, EventKind, Reason, Tag, TagQuery, TagSet, Team, Time,
};
use crate::{Cause, Stance, Vector};

/// Whom a view is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// The actor's owner, from whom nothing is hidden.
    Owner,
    /// Anyone else: attributes, tags and cues, apart from the owner-only ones.
    Others,
    /// As `Others`, and the active effects too.
    OthersWithEffects,
}

/// An active effect, without the values that it captured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EffectView {
    /// Which effect.
    pub effect: EffectId,
    /// Which application or stack.
    pub handle: EffectHandle,
    /// How many stacks.
    pub stacks: u16,
    /// Who applied it.
    pub source: Option<ActorId>,
    /// When it expires, if it is timed.
    pub ends_at: Option<Time>,
}

/// The visible part of an [`AbilitySystem`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActorView {
    id: ActorId,
    archetype: Option<ArchetypeId>,
    team: Option<Team>,
    level: u16,
    life: Life,
    revivals: u8,
    attributes: Vec<(AttributeId, Packed)>,
    tags: Vec<(Tag, u32)>,
    /// `None` if the audience may not see them.
    effects: Option<Vec<EffectView>>,
    #[serde(with = "looping_cues")]
    cues: Vec<Cue>,
    /// Few actors have either of these.
    rare: Option<Box<Rare>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Rare {
    /// If its body is a box: exactly which way that faces.
    aim: Option<Vector>,
    /// If it is a summon: its master, and the id of the request.
    summoned: Option<(ActorId, Cause)>,
}

impl Rare {
    fn of(content: &Content, system: &AbilitySystem) -> Option<Box<Self>> {
        let body = content.0.archetype(system.archetype).body.as_ref();
        let is_box = body.is_some_and(|body| body.half_size.is_some());
        let rare = Self {
            aim: is_box.then(|| system.controls().aim()),
            summoned: system.bond().map(|bond| (bond.master, bond.id)),
        };
        (rare != Self::default()).then(|| Box::new(rare))
    }
}

impl ActorView {
    /// What `audience` may see of an actor.
    pub fn new(content: &Content, system: &AbilitySystem, audience: Audience) -> Self {
        let owner = audience == Audience::Owner;
        let cues = system.looping_cues(content);
        let effects = (audience != Audience::Others).then(|| system.effects());
        Self {
            id: system.id(),
            archetype: system.archetype(),
            team: system.team(),
            level: system.level(),
            life: system.life,
            revivals: system.revivals,
            attributes: system
                .attributes_f64()
                .filter(|&(attribute, _)| !content.is_meta(attribute))
                .filter(|&(attribute, _)| owner || !content.is_owner_only(attribute))
                .map(|(attribute, value)| (attribute, Packed(value)))
                .collect(),
            tags: system
                .tags()
                .filter(|&(tag, _)| owner || !content.is_owner_only(tag))
                .collect(),
            effects: effects.map(|all| all.iter().map(EffectView::new).collect()),
            rare: Rare::of(content, system),
            cues: match owner {
                true => cues.collect(),
                false => cues.filter_map(|cue| public_cue(content, cue)).collect(),
            },
        }
    }

    /// The actor's id.
    pub fn id(&self) -> ActorId {
        self.id
    }

    /// What it was made from.
    pub fn archetype(&self) -> Option<ArchetypeId> {
        self.archetype
    }

    /// Its team.
    pub fn team(&self) -> Option<Team> {
        self.team
    }

    /// Its level.
    pub fn level(&self) -> u16 {
        self.level
    }

    /// Whether it has died and not respawned.
    pub fn is_dead(&self) -> bool {
        self.life == Life::Dead
    }

    /// Whether it is alive and has a body to act with.
    pub fn has_avatar(&self) -> bool {
        self.life == Life::Alive
    }

    /// The actor whose ability summoned it.
    pub fn master(&self) -> Option<ActorId> {
        Some(self.rare.as_ref()?.summoned?.0)
    }

    /// If it is a summon, the [id](crate::OwnSummon::id) by which its master knows it.
    pub fn summon_id(&self) -> Option<Cause> {
        Some(self.rare.as_ref()?.summoned?.1)
    }

    /// How far above the centre of its body it aims from, going by its level and visible attributes.
    pub fn eye_height(&self, content: &Content, stance: Stance) -> f32 {
        let mut likeness = AbilitySystem::blank(self.id, Cause::default());
        (likeness.archetype, likeness.level) = (self.archetype, self.level);
        let attributes = self.attributes_f64();
        likeness.attributes = attributes
            .map(|(id, value)| AttributeState::new(id, value))
            .collect();
        likeness.eye_height(content, stance)
    }

    pub(crate) fn aim(&self) -> Option<Vector> {
        self.rare.as_ref()?.aim
    }

    /// An attribute's current value, if it can be seen.
    pub fn value(&self, attribute: AttributeId) -> Option<f32> {
        self.value_f64(attribute).map(|value| value as f32)
    }

    /// The same in full.
    pub fn value_f64(&self, attribute: AttributeId) -> Option<f64> {
        let found = self.attributes_f64().find(|&(id, _)| id == attribute);
        found.map(|(_, value)| value)
    }

    /// Each visible attribute with its current value.
    pub fn attributes(&self) -> impl ExactSizeIterator<Item = (AttributeId, f32)> {
        self.attributes_f64().map(|(id, value)| (id, value as f32))
    }

    /// The same in full.
    pub fn attributes_f64(&self) -> impl ExactSizeIterator<Item = (AttributeId, f64)> {
        self.attributes
            .iter()
            .map(|&(id, Packed(value))| (id, value))
    }

    /// Each visible tag that is held itself, with how often.
    pub fn tags(&self) -> impl ExactSizeIterator<Item = (Tag, u32)> {
        self.tags.iter().copied()
    }

    /// How often the tag and its descendants are visibly held.
    pub fn tag_count(&self, content: &Content, tag: Tag) -> u32 {
        self.count_in(&content.0.tags, tag)
    }

    pub(crate) fn count_in(&self, tree: &TagTree, tag: Tag) -> u32 {
        let matching = self.tags().filter(|&(held, _)| tree.matches(held, tag));
        matching.fold(0, |sum, (_, count)| sum.saturating_add(count))
    }

    /// Whether the visible tags pass a query.
    pub fn matches(&self, content: &Content, query: &TagQuery) -> bool {
        let held: TagSet = self.tags().map(|(tag, _)| tag).collect();
        query.holds(&content.0.tags, &held)
    }

    /// The active effects, if the audience may see them.
    pub fn effects(&self) -> &[EffectView] {
        self.effects.as_deref().unwrap_or_default()
    }

    /// Whether the audience may see the active effects. If not, there may be any.
    pub fn shows_effects(&self) -> bool {
        self.effects.is_some()
    }

    /// The stacks of an effect from all sources, if the audience may see the active effects.
    pub fn stacks(&self, effect: EffectId) -> Option<u32> {
        let applications = self
            .effects
            .as_ref()?
            .iter()
            .filter(|it| it.effect == effect);
        Some(applications.map(|it| u32::from(it.stacks)).sum())
    }

    /// The looping cues that are on.
    pub fn looping_cues(&self) -> &[Cue] {
        &self.cues
    }

    /// Whether `content` defines all that the view names. Check one that came from the network.
    pub fn fits(&self, content: &Content) -> bool {
        self.archetype.is_none_or(|id| content.defines(id))
            && self
                .attributes()
                .all(|(id, value)| content.defines(id) && value.is_finite())
            && self.tags().all(|(tag, _)| content.defines(tag))
            && self
                .effects()
                .iter()
                .all(|view| content.defines(view.effect))
            && self.cues.iter().all(|cue| cue_fits(content, cue))
    }

    /// The events for an actor that comes into sight: its looping cues are on, but did not start now.
    pub fn appearance(&self, at: Time) -> Vec<Event> {
        let on = self
            .cues
            .iter()
            .map(|cue| as_kind(cue, CueKind::WhileActive));
        self.events(at, on)
    }

    /// The events for an actor that goes out of sight: its looping cues stop.
    pub fn disappearance(&self, at: Time) -> Vec<Event> {
        let off = self.cues.iter().map(|cue| as_kind(cue, CueKind::Removed));
        self.events(at, off)
    }

    /// The event of its death, if it is dead, for one who never saw it alive.
    pub fn death(&self, at: Time) -> Vec<Event> {
        let died = self.is_dead().then_some(EventKind::Died { killer: None });
        self.events(at, died.into_iter())
    }

    /// The events for an actor that was last seen as `old`, or else comes into sight now.
    pub fn events_since(&self, old: Option<&Self>, content: &Content, at: Time) -> Vec<Event> {
        match old {
            Some(old) => self.changes(old, content, at),
            None => self.appearance(at),
        }
    }

    /// The net difference from `old` to this view, as the events that would have led here.
    pub fn changes(&self, old: &ActorView, content: &Content, at: Time) -> Vec<Event> {
        let kinds = self
            .attribute_changes(old)
            .chain(self.tag_changes(old, content))
            .chain(self.effect_changes(old, at))
            .chain(self.cue_changes(old))
            .chain(self.life_changes(old));
        self.events(at, kinds)
    }

    fn events(&self, at: Time, kinds: impl Iterator<Item = EventKind>) -> Vec<Event> {
        let actor = self.id;
        kinds.map(|kind| Event { at, actor, kind }).collect()
    }

    fn attribute_changes(&self, before: &ActorView) -> impl Iterator<Item = EventKind> {
        self.attributes_f64().filter_map(|(attribute, new)| {
            let old = before.value_f64(attribute).filter(|&old| old != new)?;
            Some(EventKind::attribute_changed(
                attribute,
                old,
                new,
                Reason::Replicated,
                None,
            ))
        })
    }

    fn tag_changes(
        &self,
        before: &ActorView,
        content: &Content,
    ) -> impl Iterator<Item = EventKind> {
        let held = self.tags().chain(before.tags());
        let lineage = |(tag, _)| std::iter::successors(Some(tag), |&tag| content.parent(tag));
        let concerned: BTreeSet<Tag> = held.flat_map(lineage).collect();
        concerned.into_iter().filter_map(|tag| {
            let (old, new) = (before.tag_count(content, tag), self.tag_count(content, tag));
            (old != new).then_some(EventKind::TagChanged { tag, old, new })
        })
    }

    fn effect_changes(&self, old: &ActorView, at: Time) -> impl Iterator<Item = EventKind> {
        let removed = old.effects().iter().filter_map(move |was| {
            let stacks = self.stacks_of_application(was.handle);
            (stacks < was.stacks).then_some(EventKind::EffectRemoved {
                effect: was.effect,
                handle: was.handle,
                stacks,
                expired: was.ends_at.is_some_and(|end| end <= at),
            })
        });
        let applied = self.effects().iter().filter_map(|is| {
            (is.stacks > old.stacks_of_application(is.handle)).then_some(EventKind::EffectApplied {
                effect: is.effect,
                handle: is.handle,
                stacks: is.stacks,
                source: is.source,
            })
        });
        // Effects that are hidden from now on have not ended.
        removed.filter(|_| self.shows_effects()).chain(applied)
    }

    fn stacks_of_application(&self, handle: EffectHandle) -> u16 {
        let found = self.effects().iter().find(|view| view.handle == handle);
        found.map_or(0, |view| view.stacks)
    }

    fn cue_changes(&self, old: &ActorView) -> impl Iterator<Item = EventKind> {
        let stopped = old.cues.iter().filter(|cue| !self.plays(cue));
        let started = self.cues.iter().filter(|cue| !old.plays(cue));
        let start = |cue| [CueKind::Added, CueKind::WhileActive].map(|kind| as_kind(cue, kind));
        stopped
            .map(|cue| as_kind(cue, CueKind::Removed))
            .chain(started.flat_map(start))
    }

    fn plays(&self, cue: &Cue) -> bool {
        self.cues
            .iter()
            .any(|on| on.id == cue.id && on.tag == cue.tag)
    }

    fn life_changes(&self, before: &ActorView) -> impl Iterator<Item = EventKind> {
        let (old, new) = (before.level, self.level);
        let level = (old != new).then_some(EventKind::LevelChanged { old, new });
        let revivals = self.revivals.wrapping_sub(before.revivals);
        // Whether it was dead at each step from one view to the other.
        let steps = (0..revivals)
            .flat_map(|_| [true, false])
            .chain([self.is_dead()]);
        let mut was_dead = before.is_dead();
        let life = steps.filter_map(move |is_dead| {
            match (std::mem::replace(&mut was_dead, is_dead), is_dead) {
                (false, true) => Some(EventKind::Died { killer: None }),
                (true, false) => Some(EventKind::Respawned),
                _ => None,
            }
        });
        level.into_iter().chain(life)
    }
}

impl EffectView {
    fn new(active: &ActiveEffect) -> Self {
        Self {
            effect: active.effect(),
            handle: active.handle(),
            stacks: active.stacks(),
            source: active.spec().source(),
            ends_at: active.ends_at(),
        }
    }
}

fn as_kind(cue: &Cue, kind: CueKind) -> EventKind {
    EventKind::Cue(Box::new(cue.clone().with_kind(kind)))
}

/// A cue without its owner-only tags and with its hit rounded, or nothing if it is owner-only itself.
pub(super) fn public_cue(content: &Content, mut cue: Cue) -> Option<Cue> {
    let public = |tag: &Tag| !content.is_owner_only(*tag);
    cue.tags = cue.tags.iter().filter(public).collect();
    cue.hit = cue.hit.map(rounded);
    public(&cue.tag).then_some(cue)
}

pub(super) fn cue_fits(content: &Content, cue: &Cue) -> bool {
    let zone = cue.hit.and_then(|hit| hit.zone);
    let mut tags = cue.tags.iter().chain([cue.tag]).chain(zone);
    tags.all(|tag| content.defines(tag))
}
