//! What happened, for the host to pass on. No listener re-enters the core.

use serde::{Deserialize, Serialize};

use crate::number::{packed, widen, widen_result};
use crate::{
    AbilityId, ActorId, AttributeId, Cause, Cue, EffectHandle, EffectId, EffectRefusal, Error, Hit,
    ItemId, Refusal, RequestRefusal, Tag, TagSet, Time, ZoneId,
};

/// Something that happened to one actor.
///
/// ```
/// # use gasworks::{Content, EventKind, NewActor, World};
/// # let mut world = World::new(Content::from_toml("attributes.Health = 100")?, 0);
/// # let (hero, troll) = (world.spawn(NewActor::default())?, world.spawn(NewActor::default())?);
/// world.actor_mut(troll).die(Some(hero))?;
///
/// let mut kills = Vec::new();
/// for event in world.drain_events() {
///     if let EventKind::Died { killer: Some(killer), .. } = event.kind {
///         kills.push((killer, event.actor));
///     }
/// }
/// assert_eq!(kills, [(hero, troll)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The exact instant, which may lie between two ticks.
    pub at: Time,
    /// Whom it happened to.
    pub actor: ActorId,
    /// What happened.
    pub kind: EventKind,
}

impl Event {
    /// An event from its parts.
    pub fn new(at: Time, actor: ActorId, kind: EventKind) -> Self {
        Self { at, actor, kind }
    }
}

/// What an [`Event`] reports.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
// With a tag of its own, an event is quicker to write, match and drop.
#[repr(u8)]
pub enum EventKind {
    /// An attribute's current value changed.
    #[non_exhaustive]
    AttributeChanged {
        /// Which attribute.
        attribute: AttributeId,
        /// The value before.
        old: f32,
        /// The value now.
        new: f32,
        /// The value before, in full.
        old_f64: f64,
        /// The value now, in full. Above 16,777,216 it can change while `new` does not.
        new_f64: f64,
        /// What changed it, or changed the attribute that it follows from.
        reason: Reason,
        /// The source of the effect behind it, which may no longer exist.
        instigator: Option<ActorId>,
    },
    /// A tag's count, descendants included, changed. Presence changed if either count is 0.
    #[non_exhaustive]
    TagChanged {
        /// Which tag.
        tag: Tag,
        /// The count before.
        old: u32,
        /// The count now.
        new: u32,
    },
    /// An effect was applied or stacked.
    #[non_exhaustive]
    EffectApplied {
        /// Which effect.
        effect: EffectId,
        /// Which application or stack.
        handle: EffectHandle,
        /// The stacks now.
        stacks: u16,
        /// Who applied it.
        source: Option<ActorId>,
    },
    /// An effect did not apply. Immunity is reported here too.
    #[non_exhaustive]
    EffectRefused {
        /// Which effect.
        effect: EffectId,
        /// Why not.
        refusal: EffectRefusal,
        /// Who tried.
        source: Option<ActorId>,
    },
    /// A periodic effect ticked.
    #[non_exhaustive]
    EffectTicked {
        /// Which effect.
        effect: EffectId,
        /// Which application or stack.
        handle: EffectHandle,
    },
    /// An effect's ongoing requirement began to fail, or holds again.
    #[non_exhaustive]
    EffectInhibited {
        /// Which effect.
        effect: EffectId,
        /// Which application or stack.
        handle: EffectHandle,
        /// Whether it is inhibited now.
        inhibited: bool,
    },
    /// An effect lost stacks. It has ended if none are left.
    #[non_exhaustive]
    EffectRemoved {
        /// Which effect.
        effect: EffectId,
        /// Which application or stack.
        handle: EffectHandle,
        /// The stacks now.
        stacks: u16,
        /// Whether its time ran out.
        expired: bool,
    },
    /// An ability started.
    #[non_exhaustive]
    AbilityActivated {
        /// Which ability.
        ability: AbilityId,
        /// Which run of it.
        run: Cause,
    },
    /// An ability ended.
    #[non_exhaustive]
    AbilityEnded {
        /// Which ability.
        ability: AbilityId,
        /// Which run of it.
        run: Cause,
        /// Whether it was cut short.
        cancelled: bool,
    },
    /// An ability did not start, or could not commit.
    #[non_exhaustive]
    AbilityRefused {
        /// Which ability.
        ability: AbilityId,
        /// Why not.
        refusal: Refusal,
    },
    /// Something should be shown or heard.
    Cue(Box<Cue>),
    /// A one-shot cue that this client predicted did not happen, such as the hit marker of a shot
    /// that the server found to miss. Only clients see this.
    CueRetracted(Box<Cue>),
    /// An execution on this actor reported its outcome.
    Hit(Box<Outcome>),
    /// An effect executed on an attribute. It is reported only while a [ledger](crate::World::keep_ledger) is kept.
    Transaction(Box<Transaction>),
    /// The actor received a gameplay event.
    Gameplay(Box<GameplayEvent>),
    /// The actor's level changed.
    #[non_exhaustive]
    LevelChanged {
        /// The level before.
        old: u16,
        /// The level now.
        new: u16,
    },
    /// An item was equipped, or stowed or taken.
    #[non_exhaustive]
    ItemChanged {
        /// Which item.
        item: ItemId,
        /// Whether it is equipped now.
        equipped: bool,
    },
    /// The actor consumed a pickup.
    #[non_exhaustive]
    PickedUp {
        /// The kind of pickup.
        zone: ZoneId,
    },
    /// The actor took items from the ground.
    #[non_exhaustive]
    Looted {
        /// Their kind.
        item: ItemId,
        /// How many.
        count: u32,
    },
    /// A [request](crate::Controls::request) of the actor's player has changed nothing.
    #[non_exhaustive]
    RequestRefused {
        /// Why.
        refusal: RequestRefusal,
    },
    /// The actor died.
    #[non_exhaustive]
    Died {
        /// Who did it. The killer may have died or left since.
        killer: Option<ActorId>,
    },
    /// The actor came back to life.
    #[non_exhaustive]
    Respawned,
    /// Content went wrong while it ran. The state is still valid.
    Fault(Box<Error>),
}

impl EventKind {
    #[inline(always)]
    pub(crate) fn attribute_changed(
        attribute: AttributeId,
        old: f64,
        new: f64,
        reason: Reason,
        instigator: Option<ActorId>,
    ) -> Self {
        Self::AttributeChanged {
            attribute,
            old: old as f32,
            new: new as f32,
            old_f64: old,
            new_f64: new,
            reason,
            instigator,
        }
    }
}

/// Why an attribute changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reason {
    /// The game set it.
    #[default]
    Set,
    /// This effect executed, or its modifiers began, changed or ended.
    Effect(EffectId),
    /// A formula follows a tag that came or went.
    Tags,
    /// The actor's level changed.
    Level,
    /// This item was equipped or stowed.
    Item(ItemId),
    /// The server said so. Only clients see this.
    Replicated,
}

/// What one execute did to one attribute, for a damage meter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transaction {
    /// Which attribute.
    pub attribute: AttributeId,
    /// The effect that executed.
    pub effect: EffectId,
    /// The ability that applied the effect, if one did.
    pub ability: Option<AbilityId>,
    /// Who applied it.
    pub source: Option<ActorId>,
    /// How far the value moved. It is negative for damage.
    pub change: f64,
    /// What a bound kept from it, such as overhealing. It has the sign of what was tried.
    pub excess: f64,
}

/// What an execution did to its target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Tells this outcome from its target's others.
    pub id: Cause,
    /// The effect that ran the execution.
    pub effect: EffectId,
    /// Who applied it.
    pub source: Option<ActorId>,
    /// Whom it ran on.
    pub target: ActorId,
    /// The final amount.
    pub amount: f32,
    /// The same in full.
    #[serde(with = "packed")]
    pub amount_f64: f64,
    /// Such as critical or blocked.
    pub tags: TagSet,
    /// Where it landed.
    pub hit: Option<Hit>,
}

/// A tagged message to an actor, which triggers abilities and wakes waiting steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GameplayEvent {
    /// What it is about.
    pub tag: Tag,
    /// What comes with it.
    pub payload: Payload,
}

/// What comes with a gameplay event or an activation.
///
/// ```
/// # use gasworks::{Content, NewActor, Payload, World};
/// let content = Content::from_toml(r#"
///     attributes.Health = 50
///     effects.Mend.modifiers = [{ attribute = "Health", add = 25 }]
///     abilities.Heal.steps = [{ apply = "Mend", to = "targets" }]
/// "#)?;
/// # let (health, heal) = (content.find("Health")?, content.find("Heal")?);
/// # let mut world = World::new(content, 0);
/// # let (priest, knight) = (world.spawn(NewActor::default())?, world.spawn(NewActor::default())?);
///
/// world.actor_mut(priest).activate_with(heal, Payload::default().with_target(knight))?;
/// assert_eq!(world.value(knight, health), Some(75.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Payload {
    /// Who is behind it.
    pub instigator: Option<ActorId>,
    /// Whom it concerns. An ability starts with this target.
    pub target: Option<ActorId>,
    /// Formulas read this as `event.magnitude`.
    pub magnitude: f32,
    /// What `magnitude` was rounded from, unless it has been written since.
    #[serde(with = "packed")]
    pub(crate) exact_magnitude: f64,
    /// Formulas test these with `event.has(Tag)`.
    pub tags: TagSet,
    /// Where it happened.
    pub hit: Option<Hit>,
}

impl Payload {
    /// Names who is behind it.
    #[must_use]
    pub fn with_instigator(self, instigator: ActorId) -> Self {
        Self {
            instigator: Some(instigator),
            ..self
        }
    }

    /// Names whom it concerns.
    #[must_use]
    pub fn with_target(self, target: ActorId) -> Self {
        Self {
            target: Some(target),
            ..self
        }
    }

    /// Gives it a number.
    #[must_use]
    pub fn with_magnitude(self, magnitude: f32) -> Self {
        self.with_magnitude_f64(widen(magnitude))
    }

    /// Gives it a number that an `f32` cannot hold.
    #[must_use]
    pub fn with_magnitude_f64(self, magnitude: f64) -> Self {
        Self {
            magnitude: magnitude as f32,
            exact_magnitude: magnitude,
            ..self
        }
    }

    /// Its magnitude in full.
    pub fn magnitude_f64(&self) -> f64 {
        widen_result(self.magnitude, self.exact_magnitude)
    }

    /// Adds a tag.
    #[must_use]
    pub fn with_tag(mut self, tag: Tag) -> Self {
        self.tags.insert(tag);
        self
    }

    /// Says where it happened.
    #[must_use]
    pub fn with_hit(self, hit: Hit) -> Self {
        Self {
            hit: Some(hit),
            ..self
        }
    }
}
