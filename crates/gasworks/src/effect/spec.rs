//! Specs: an effect with its level, its source and what it has captured.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::ability::Scale;
use crate::content::Definitions;
use crate::formula::{Capture, Scope, Side};
use crate::number::{is_storable, packed, widen};
use crate::runtime::Operation;
use crate::tag::Tagged;
use crate::{
    AbilityId, AbilitySystem, ActorId, Cause, Content, EffectId, Hit, ProjectileId, Tag, TagSet,
    ZoneId,
};

/// An effect that is ready to apply. It keeps what it captured of its source, so it can be carried
/// by a projectile and outlive the source.
///
/// ```
/// # use gasworks::{Content, NewActor, World};
/// let content = Content::from_toml(r#"
///     attributes = { Health = 100, Power = 10 }
///     effects.Smite.modifiers = [{ attribute = "Health", add = "-level * source.Power" }]
/// "#)?;
/// # let (health, smite) = (content.find("Health")?, content.find("Smite")?);
/// # let mut world = World::new(content, 0);
/// # let (priest, troll) = (world.spawn(NewActor::default())?, world.spawn(NewActor::default())?);
///
/// let spec = world.actor_mut(priest).spec(smite)?.with_level(3.0);
/// world.actor_mut(troll).apply_spec(spec)?;
/// assert_eq!(world.value(troll, health), Some(70.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    pub(crate) effect: EffectId,
    #[serde(with = "packed")]
    pub(crate) level: f64,
    pub(crate) source: Option<ActorId>,
    pub(crate) cause: Cause,
    /// Copied on write, so that ticks and rollback history share it. Most specs have none.
    pub(crate) details: Option<Arc<Details>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Details {
    pub source_tags: TagSet,
    pub source_level: u16,
    pub target_tags: TagSet,
    pub captured: SmallVec<[(Capture, f64); 2]>,
    pub caller_values: Vec<(Tag, f64)>,
    pub ability: Option<AbilityId>,
    pub causer: Option<Causer>,
    pub hit: Option<Hit>,
    /// Decides the rolls that a lasting effect holds on to, if it was applied under guard. Those
    /// have been made by then, so its holder may know it.
    pub luck: Option<Cause>,
    /// The run that began its [cast](crate::ability::Cast), if content has wards.
    pub cast: Option<Cause>,
    pub scale: Option<Scale>,
    /// The summon that formulas read as the source, where the credit goes to its master.
    pub summon: Option<ActorId>,
}

static NO_DETAILS: Details = Details {
    source_tags: TagSet::new(),
    source_level: 0,
    target_tags: TagSet::new(),
    captured: SmallVec::new_const(),
    caller_values: Vec::new(),
    ability: None,
    causer: None,
    hit: None,
    luck: None,
    cast: None,
    scale: None,
    summon: None,
};

/// What physically delivered an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Causer {
    /// A projectile of this kind.
    Projectile(ProjectileId),
    /// A zone of this kind.
    Zone(ZoneId),
    /// Another actor, such as a turret.
    Actor(ActorId),
}

impl Spec {
    /// An effect at level 1 that comes from nobody.
    #[inline]
    pub fn new(effect: EffectId) -> Self {
        Self {
            effect,
            level: 1.0,
            source: None,
            cause: Cause::default(),
            details: None,
        }
    }

    /// An effect at level 1 from `source`, whose tags and attributes are captured now.
    pub fn from_source(content: &Content, effect: EffectId, source: &AbilitySystem) -> Self {
        Self::made_by(&content.0, effect, source)
    }

    /// Sets the level.
    #[must_use]
    pub fn with_level(self, level: f32) -> Self {
        self.with_level_f64(widen(level))
    }

    /// Sets a level that an `f32` cannot hold.
    #[must_use]
    pub fn with_level_f64(self, level: f64) -> Self {
        Self { level, ..self }
    }

    /// Sets the value that formulas read as `caller(tag)`.
    #[must_use]
    pub fn with_caller_value(self, tag: Tag, value: f32) -> Self {
        self.with_caller_value_f64(tag, widen(value))
    }

    /// The same for a value that an `f32` cannot hold.
    #[must_use]
    pub fn with_caller_value_f64(mut self, tag: Tag, value: f64) -> Self {
        let values = &mut self.details_mut().caller_values;
        values.retain(|&(other, _)| other != tag);
        values.push((tag, value));
        self
    }

    /// Says where it landed.
    #[must_use]
    pub fn with_hit(mut self, hit: Hit) -> Self {
        self.details_mut().hit = Some(hit);
        self
    }

    /// Says what delivered it.
    #[must_use]
    pub fn with_causer(mut self, causer: Causer) -> Self {
        self.details_mut().causer = Some(causer);
        self
    }

    /// Which effect.
    pub fn effect(&self) -> EffectId {
        self.effect
    }

    /// Its level.
    pub fn level(&self) -> f32 {
        self.level as f32
    }

    /// The instigator, who may no longer exist.
    pub fn source(&self) -> Option<ActorId> {
        self.source
    }

    /// The ability that made it.
    pub fn ability(&self) -> Option<AbilityId> {
        self.details().ability
    }

    /// What delivered it.
    pub fn causer(&self) -> Option<Causer> {
        self.details().causer
    }

    /// Where it landed.
    pub fn hit(&self) -> Option<&Hit> {
        self.details().hit.as_ref()
    }

    /// A value that the caller set.
    pub fn caller_value(&self, tag: Tag) -> Option<f32> {
        self.caller_value_f64(tag).map(|value| value as f32)
    }

    /// The same in full.
    pub fn caller_value_f64(&self, tag: Tag) -> Option<f64> {
        self.details()
            .caller_values
            .iter()
            .find(|&&(key, _)| key == tag)
            .map(|&(_, value)| value)
    }

    #[inline]
    pub(crate) fn made_by(content: &Definitions, effect: EffectId, source: &AbilitySystem) -> Self {
        let mut spec = Self::new(effect);
        spec.set_source(content, source);
        spec
    }

    pub(crate) fn made_by_ability(
        content: &Definitions,
        effect: EffectId,
        source: &AbilitySystem,
        ability: AbilityId,
        level: f64,
        caller_values: &[(Tag, f64)],
    ) -> Self {
        let mut spec = Self::made_by(content, effect, source).with_level_f64(level);
        let details = spec.details_mut();
        details.ability = Some(ability);
        details.source_level = source.level;
        details.caller_values = caller_values.to_vec();
        spec
    }

    /// An ability's cost or cooldown. It names the ability only if a talent may ask.
    pub(crate) fn price_of(
        content: &Definitions,
        ability: AbilityId,
        effect: EffectId,
        owner: &AbilitySystem,
        level: f64,
    ) -> Self {
        let mut spec = Self::made_by(content, effect, owner).with_level_f64(level);
        if content.links.has_talents {
            spec.details_mut().ability = Some(ability);
        }
        spec
    }

    #[inline]
    pub(crate) fn scale(&self) -> Scale {
        self.details().scale.unwrap_or(Scale::ONE)
    }

    #[inline(always)]
    pub(crate) fn set_source(&mut self, content: &Definitions, source: &AbilitySystem) {
        self.source = Some(source.id);
        let captures = content
            .effects
            .get(self.effect)
            .is_some_and(|def| !def.captures.is_empty());
        if captures || content.links.reads_source_tags {
            self.take_snapshot(content, source);
        }
    }

    #[inline(never)]
    fn take_snapshot(&mut self, content: &Definitions, source: &AbilitySystem) {
        if content.links.reads_source_tags {
            let details = self.details_mut();
            details.source_tags = source.tags.held().collect();
            details.source_level = source.level;
        }
        self.capture(content, source, |capture| capture.side == Side::Other);
    }

    #[inline]
    pub(crate) fn caused_by(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }

    #[inline]
    pub(crate) fn details(&self) -> &Details {
        self.details.as_deref().unwrap_or(&NO_DETAILS)
    }

    pub(crate) fn details_mut(&mut self) -> &mut Details {
        Arc::make_mut(self.details.get_or_insert_default())
    }

    /// The actor whose attributes are `source` to its formulas.
    pub(crate) fn captures_from(&self) -> Option<ActorId> {
        self.details().summon.or(self.source)
    }

    pub(crate) fn captured(&self, capture: &Capture) -> Option<f64> {
        self.details()
            .captured
            .iter()
            .find(|(stored, _)| stored == capture)
            .map(|&(_, value)| value)
    }

    /// Stores what the effect's captures that pass `wanted` read of `actor`.
    #[inline(never)]
    pub(crate) fn capture(
        &mut self,
        content: &Definitions,
        actor: &AbilitySystem,
        wanted: impl Fn(&Capture) -> bool,
    ) {
        let captures = content
            .effects
            .get(self.effect)
            .map_or(&[][..], |def| &def.captures);
        for capture in captures.iter().filter(|capture| wanted(capture)) {
            let value = actor.read(content, capture);
            if self.captured(capture) != Some(value) && is_storable(value) {
                let captured = &mut self.details_mut().captured;
                captured.retain(|(stored, _)| stored != capture);
                captured.push((*capture, value));
            }
        }
    }
}

pub(super) fn is_live_source(capture: &Capture) -> bool {
    capture.side == Side::Other && !capture.snapshot
}

impl Operation<'_> {
    pub(super) fn captured_source(&self, spec: &Spec) -> Option<&AbilitySystem> {
        self.find(spec.captures_from()?)
    }

    /// Takes the target's snapshots, and starts the live captures.
    #[inline(always)]
    pub(crate) fn capture_on_arrival(&self, spec: &mut Spec) {
        if self.content.links.reads_target_tags {
            spec.details_mut().target_tags = self.actor.tags.held().collect();
        }
        if !self.content.effects[spec.effect].captures.is_empty() {
            spec.capture(self.content, self.actor, |capture| {
                capture.side == Side::Own
            });
            if let Some(source) = self.captured_source(spec) {
                spec.capture(self.content, source, is_live_source);
            }
        }
    }

    /// A spec that inherits source, source tags and level. Its snapshots are fresh while the
    /// source exists, and otherwise the parent's.
    pub(crate) fn follow_up(&self, parent: &Spec, effect: EffectId, cause: Cause) -> Spec {
        let mut spec = Spec {
            effect,
            cause,
            ..parent.clone()
        };
        // A ward that has let the parent in has nothing to say to what follows from it.
        if spec.details().cast.is_some() {
            spec.details_mut().cast = None;
        }
        if let Some(source) = self.captured_source(&spec) {
            spec.capture(self.content, source, |capture| capture.side == Side::Other);
        }
        spec
    }

    /// Gives an active effect another spec, and its modifiers the magnitudes that follow. Its id,
    /// stacks, timers and rolls stay.
    pub(crate) fn replace_spec(&mut self, index: usize, spec: Spec) {
        let active = &self.actor.effects[index];
        let (def, handle) = (&self.content.effects[active.effect()], active.handle());
        let mut spec = spec.caused_by(handle.0);
        if let Some(luck) = active.spec.details().luck {
            spec.details_mut().luck = Some(luck);
        }
        if spec == active.spec {
            return;
        }
        let (stacks, disabled) = (active.stacks, active.disabled);
        let Ok(magnitudes) =
            self.evaluate_magnitudes(def, &Scope::of_held(&spec, stacks), disabled)
        else {
            return;
        };
        if def.follows_source {
            self.work.follow(&spec, self.actor.id);
        }
        let active = &mut self.actor.effects[index];
        (active.spec, active.magnitudes) = (spec, magnitudes);
        self.mark_held(def);
        self.flush_or_report();
        self.relevel_effect_grants(handle);
    }

    /// Rereads `source` for every effect that follows it. Tells whether any does.
    pub(crate) fn recapture(&mut self, source: ActorId) -> bool {
        let (content, mut followed) = (self.content, false);
        for index in 0..self.actor.effects.len() {
            let mut spec = self.actor.effects[index].spec.clone();
            if spec.captures_from() == Some(source) && content.effects[spec.effect].follows_source {
                followed = true;
                if let Some(source) = self.find(source) {
                    spec.capture(content, source, is_live_source);
                }
                let (origin, handle) = (spec.origin(), self.actor.effects[index].handle());
                self.actor.effects[index].spec = spec;
                self.mark_live_modifiers(|active, _| active.handle() == handle);
                self.linked(origin, Self::flush_or_report)
                    .unwrap_or_else(|| self.flush_or_report());
            }
        }
        followed
    }
}
