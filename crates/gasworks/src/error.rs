//! Why an operation did not happen.

use serde::{Deserialize, Serialize};

use crate::{AbilityId, ActorId, AttributeId, Content, EffectId, Kind, RequestRefusal, Span, Tag};

/// Why a call failed, or what went wrong in an [`EventKind::Fault`](crate::EventKind::Fault).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The actor has been despawned, or the host does not have it.
    #[error("{0} does not exist")]
    NoSuchActor(ActorId),
    /// The id came from other content.
    #[error("this {0} belongs to other content")]
    ForeignId(Kind),
    /// The actor does not have the named attribute, effect, ability or item.
    #[error("the actor does not have the {kind} `{name}`")]
    #[non_exhaustive]
    Lacks {
        /// What kind of thing is missing.
        kind: Kind,
        /// Its name.
        name: Box<str>,
    },
    /// The effect has already ended.
    #[error("the effect is no longer active")]
    EffectEnded,
    /// A formula gives the named attribute's base.
    #[error("`{0}` is derived from a formula, so its base cannot be written")]
    Derived(Box<str>),
    /// The named thing would have become NaN or infinite.
    #[error("`{0}` would not be a finite number")]
    NotFinite(Box<str>),
    /// A formula read the named set-by-caller value, which nobody set, as 0.
    #[error("no value was set by the caller for `{0}`; 0 was used")]
    MissingCallerValue(Box<str>),
    /// Reactions set each other off more than 16 deep. These are the names along the chain.
    #[error("reactions went more than 16 deep and were stopped: {}", .0.join(" -> "))]
    Cascade(Box<[String]>),
    /// The named ability or effect did too much at one instant.
    #[error("`{0}` does too much at one instant and was stopped; does a loop never wait?")]
    Runaway(Box<str>),
    /// An item brings the named attribute, but the actor has one of that name already.
    #[error(
        "the item brings the attribute `{0}`, which the actor already has; to add to it, give the item `modifiers`"
    )]
    AttributeClash(Box<str>),
    /// A stated limit was reached.
    #[error("too many {0}")]
    TooMany(&'static str),
    /// State from a file or a socket is not what this content could have made.
    #[error("invalid state: {0}")]
    InvalidState(&'static str),
    /// An effect was refused.
    #[error("the effect was refused: {0}")]
    EffectRefused(#[from] EffectRefusal),
    /// An ability was refused.
    #[error("the ability was refused: {0}")]
    Refused(#[from] Refusal),
    /// Something to do with a bag, a shop or a skill was refused.
    #[error("the request was refused: {0}")]
    RequestRefused(#[from] RequestRefusal),
}

/// Why an effect did not apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum EffectRefusal {
    /// This active effect makes the target immune.
    #[error("the target is immune")]
    Immune(EffectId),
    /// The application requirement or the check failed.
    #[error("the target does not meet its requirement")]
    Requirement,
    /// The removal requirement is met already.
    #[error("it would be removed at once")]
    Removal,
    /// The roll failed.
    #[error("the roll failed")]
    Chance,
    /// The stack is full, and denies or clears on overflow.
    #[error("the stack is full")]
    Overflow,
    /// The duration or period is not above zero.
    #[error("its duration or period is not above zero")]
    NoTime,
    /// It would store NaN or infinity.
    #[error("it would store a number that is not finite")]
    NotFinite,
    /// Its modifiers would depend on themselves.
    #[error("its modifiers would depend on themselves")]
    Cycle,
    /// The actor holds too many effects, or a cascade was stopped.
    #[error("a limit was reached")]
    Limit,
}

/// Why an ability did not start or commit. The first failure is reported, in this order.
///
/// ```
/// # use gasworks::{Content, Error, NewActor, Refusal, World};
/// let content = Content::from_toml(r#"
///     attributes.Mana = { base = 10, min = 0 }
///     abilities.Meteor = { cost = { Mana = 80 }, steps = ["commit"] }
/// "#)?;
/// # let (mana, meteor) = (content.find("Mana")?, content.find("Meteor")?);
/// # let mut world = World::new(content.clone(), 0);
/// # let mage = world.spawn(NewActor::default())?;
///
/// let Err(Error::Refused(refusal)) = world.actor_mut(mage).activate(meteor) else {
///     panic!("the mage cannot pay");
/// };
/// assert_eq!(refusal, Refusal::Cost(mana));
/// assert!(refusal.describe(&content).contains("Mana"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The actor does not have the ability.
    #[error("not granted")]
    NotGranted,
    /// The actor is dead or has no body.
    #[error("no avatar")]
    NoAvatar,
    /// Only the server runs it.
    #[error("only the server runs it")]
    ServerOnly,
    /// It is ready again after this long, or when a cooldown tag without a deadline goes.
    #[error("cooling down")]
    Cooldown(Option<Span>),
    /// There is too little of this attribute.
    #[error("cannot pay the cost")]
    Cost(AttributeId),
    /// The actor has this tag.
    #[error("blocked by a tag")]
    BlockedByTag(Tag),
    /// This running ability blocks it.
    #[error("blocked by a running ability")]
    BlockedByAbility(AbilityId),
    /// This active effect blocks it.
    #[error("blocked by an effect")]
    BlockedByEffect(EffectId),
    /// The actor lacks this tag.
    #[error("a required tag is missing")]
    MissingTag(Tag),
    /// The ability's tag query does not hold.
    #[error("its tag query does not hold")]
    Query,
    /// The ability's own check failed.
    #[error("its check failed")]
    Check,
    /// It runs once at a time.
    #[error("already active")]
    AlreadyActive,
    /// A `target` step that is `required` found nobody.
    #[error("no target")]
    NoTarget,
    /// The actor runs too many abilities, or a cascade was stopped.
    #[error("a limit was reached")]
    Limit,
}

impl Refusal {
    /// The reason in words, with the names that `content` gives.
    pub fn describe(self, content: &Content) -> String {
        match self {
            Self::Cooldown(Some(left)) => format!("cooling down for another {left}"),
            Self::Cost(attribute) => format!("cannot pay the cost in {}", content.name(attribute)),
            Self::BlockedByTag(tag) => format!("blocked by {}", content.name(tag)),
            Self::BlockedByAbility(ability) => {
                format!("blocked while {} runs", content.name(ability))
            }
            Self::BlockedByEffect(effect) => {
                format!("blocked by the effect {}", content.name(effect))
            }
            Self::MissingTag(tag) => format!("needs {}", content.name(tag)),
            other => other.to_string(),
        }
    }
}
