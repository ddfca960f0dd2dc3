//! Controllers over an actor's attributes, tags, abilities, effects and montage.

use bevy::prelude::*;
use gasworks::{
    AbilityId, AbilitySystem, ActorId, AttributeId, Cause, Cue, EffectHandle, EffectId, InputId,
    Refusal, Span, Tag,
};

use super::{Model, WidgetController};

/// Reads an attribute's current value.
#[derive(Component, Clone, Copy, Debug)]
pub struct WatchAttribute(pub AttributeId);

impl WidgetController for WatchAttribute {
    type Value = f32;

    fn read(&self, model: &Model) -> Option<f32> {
        model.actor()?.value(self.0)
    }
}

/// Reads an attribute together with its maximum.
#[derive(Component, Clone, Copy, Debug)]
pub struct WatchRatio {
    pub(super) value: AttributeId,
    pub(super) max: AttributeId,
}

impl WatchRatio {
    /// Such as `Health` and `MaxHealth`.
    pub fn new(value: AttributeId, max: AttributeId) -> Self {
        Self { value, max }
    }
}

/// What [`WatchRatio`] reads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ratio {
    /// The attribute.
    pub value: f32,
    /// Its maximum.
    pub max: f32,
}

impl Ratio {
    /// How full a bar is, from 0 to 1. With a maximum of 0 it is empty.
    pub fn fraction(&self) -> f32 {
        fraction(self.value, self.max)
    }
}

impl WidgetController for WatchRatio {
    type Value = Ratio;

    fn read(&self, model: &Model) -> Option<Ratio> {
        let actor = model.actor()?;
        let (value, max) = (actor.value(self.value)?, actor.value(self.max)?);
        Some(Ratio { value, max })
    }
}

/// Reads whether a tag or a descendant is held.
///
/// Of an owner-only tag on another's actor, a client reads `None`.
#[derive(Component, Clone, Copy, Debug)]
pub struct WatchTag(pub Tag);

impl WidgetController for WatchTag {
    type Value = bool;

    fn read(&self, model: &Model) -> Option<bool> {
        let actor = model.actor()?;
        let is_hidden = actor.view().is_some() && model.content().is_owner_only(self.0);
        (!is_hidden).then(|| actor.has_tag(self.0))
    }
}

/// Reads a granted ability's cooldown, its charges and whether it can start.
///
/// A client knows these only of its own player.
#[derive(Component, Clone, Copy, Debug)]
#[non_exhaustive]
pub enum WatchAbility {
    /// This ability.
    Named(AbilityId),
    /// The first that is bound to this input, so that a slot follows a change of weapon.
    OnInput(InputId),
}

/// What [`WatchAbility`] reads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbilityStatus {
    /// Which ability.
    pub ability: AbilityId,
    /// The charges in hand. At 0 it is cooling down.
    pub charges: u8,
    /// The charges when none is spent.
    pub max_charges: u8,
    /// How long until the next charge returns, or zero.
    pub time_left: Span,
    /// The whole length of that wait.
    pub cooldown: Span,
    /// Whether it is running.
    pub running: bool,
    /// Why it would not start now.
    pub refusal: Option<Refusal>,
}

impl AbilityStatus {
    /// The part of the cooldown that is left, from 1 down to 0.
    pub fn fraction_left(&self) -> f32 {
        fraction(seconds(self.time_left), seconds(self.cooldown))
    }

    pub(crate) fn of(system: &AbilitySystem, ability: AbilityId, model: &Model) -> Self {
        let (content, now) = (model.content(), model.now());
        let readiness = system.readiness(content, ability);
        Self {
            ability,
            charges: readiness.charges,
            max_charges: readiness.max_charges,
            time_left: readiness.time_left(now),
            cooldown: readiness.length,
            running: system.is_running(ability),
            refusal: system.can_activate(content, ability, now).err(),
        }
    }
}

impl WidgetController for WatchAbility {
    type Value = AbilityStatus;

    fn read(&self, model: &Model) -> Option<AbilityStatus> {
        let system = model.actor()?.system()?;
        let granted = system.abilities().iter().find(|granted| match *self {
            Self::Named(ability) => granted.ability() == ability,
            Self::OnInput(input) => granted.input() == Some(input),
        })?;
        Some(AbilityStatus::of(system, granted.ability(), model))
    }
}

/// Reads the active effects, oldest first.
///
/// A client knows those of another actor only under `ReplicationMode::Full`, and otherwise reads
/// `None`.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WatchEffects;

/// One of the effects that [`WatchEffects`] reads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EffectStatus {
    /// Which effect.
    pub effect: EffectId,
    /// Which application or stack.
    pub handle: EffectHandle,
    /// At least 1.
    pub stacks: u16,
    /// Who applied it.
    pub source: Option<ActorId>,
    /// `None` if it is infinite.
    pub time_left: Option<Span>,
    /// Its whole duration. `None` if it is infinite, or on an actor that a client only sees.
    pub duration: Option<Span>,
    /// Whether its ongoing requirement is known to fail.
    pub inhibited: bool,
}

impl EffectStatus {
    /// The part of its duration that is left, from 1 down to 0. Without a duration it is 1.
    pub fn fraction_left(&self) -> f32 {
        let timed = self.time_left.zip(self.duration);
        timed.map_or(1.0, |(left, whole)| fraction(seconds(left), seconds(whole)))
    }
}

impl WidgetController for WatchEffects {
    type Value = Vec<EffectStatus>;

    fn read(&self, model: &Model) -> Option<Vec<EffectStatus>> {
        let (actor, now) = (model.actor()?, model.now());
        if actor.view().is_some_and(|view| !view.shows_effects()) {
            return None;
        }
        let until = |end: gasworks::Time| (end - now).max(Span::ZERO);
        let held = actor.system().into_iter().flat_map(AbilitySystem::effects);
        let held = held.map(|active| EffectStatus {
            effect: active.effect(),
            handle: active.handle(),
            stacks: active.stacks(),
            source: active.spec().source(),
            time_left: active.ends_at().map(until),
            duration: active.duration(),
            inhibited: active.is_inhibited(),
        });
        let seen = actor.view().into_iter().flat_map(|view| view.effects());
        let seen = seen.map(|seen| EffectStatus {
            effect: seen.effect,
            handle: seen.handle,
            stacks: seen.stacks,
            source: seen.source,
            time_left: seen.ends_at.map(until),
            duration: None,
            inhibited: false,
        });
        Some(held.chain(seen).collect())
    }
}

/// Reads the montage that is playing, on any machine that sees the actor. Put it on a pawn or a model.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WatchMontage;

/// What [`WatchMontage`] reads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MontageStatus {
    /// Tells this playing of the clip from the next.
    pub id: Cause,
    /// The montage's cue, which names the clip.
    pub clip: Tag,
    /// How far into the clip it is, at the instant at which the pawn is drawn.
    pub position: Span,
    /// The length of the clip at rate 1.
    pub length: Span,
    /// How fast it plays.
    pub rate: f32,
}

impl WidgetController for WatchMontage {
    type Value = MontageStatus;

    fn read(&self, model: &Model) -> Option<MontageStatus> {
        let actor = model.actor()?;
        let now = model.drawn_at(&actor);
        let status = |cue: &Cue| {
            cue.montage.map(|montage| MontageStatus {
                id: cue.id,
                clip: cue.tag,
                position: montage.position(now),
                length: montage.length,
                rate: montage.rate,
            })
        };
        match actor.system() {
            Some(system) => system
                .looping_cues(model.content())
                .find_map(|cue| status(&cue)),
            None => actor.view()?.looping_cues().iter().find_map(status),
        }
    }
}

fn seconds(span: Span) -> f32 {
    span.as_secs() as f32
}

fn fraction(part: f32, whole: f32) -> f32 {
    if whole > 0.0 {
        (part / whole).clamp(0.0, 1.0)
    } else {
        0.0
    }
}
