//! What a running ability can ask for, and what brings each.

use super::readings::Word;
use super::unless_the_game;
use crate::ability::step::{Act, Await, Place, Recipient, StepKind};
use crate::ability::{Aiming, Heading, Shape, Trigger};
use crate::formula::{Lookup, Side};

/// Something that a run has only if its start or one of its steps brings it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Need {
    /// An actor among its targets.
    Target,
    /// A target, or only a point that was aimed at.
    Point,
    Instigator,
    EventMagnitude,
    EventTags,
    Held,
}

impl Need {
    pub const ALL: [Self; 6] = [
        Self::Target,
        Self::Point,
        Self::Instigator,
        Self::EventMagnitude,
        Self::EventTags,
        Self::Held,
    ];

    /// With how formulas spell the word.
    pub fn of_word(word: Word) -> Option<(Self, &'static str)> {
        Some(match word {
            Word::OtherActor => (Self::Target, "`target.`"),
            Word::Lookup(Lookup::Effect(Side::Other, ..) | Lookup::Is(_)) => {
                (Self::Target, "`target.`")
            }
            Word::Lookup(Lookup::Toward(..)) => (Self::Target, "`toward`"),
            Word::Lookup(Lookup::Distance) => (Self::Target, "`distance`"),
            Word::TargetCount => (Self::Target, "`targets`"),
            Word::Hit => (Self::Point, "`hit.`"),
            Word::EventMagnitude => (Self::EventMagnitude, "`event.magnitude`"),
            Word::EventTag => (Self::EventTags, "`event.has`"),
            Word::Held => (Self::Held, "`held`"),
            _ => return None,
        })
    }

    /// Each with the key that asks for it.
    pub fn of_step(kind: &StepKind) -> Vec<(Self, &'static str)> {
        let of_whom = |whom, key| match whom {
            Recipient::Targets => Some((Self::Target, key)),
            Recipient::Instigator => Some((Self::Instigator, key)),
            _ => None,
        };
        let of_place = |place, key| match place {
            Place::Target => Some((Self::Point, key)),
            Place::Impact => Some((Self::EventTags, key)),
            Place::Of(whom) => of_whom(whom, key),
            Place::Owner => None,
        };
        let of_aiming = |aiming: Aiming| {
            [
                of_place(aiming.at, "at"),
                aiming.toward.and_then(|it| of_place(it, "toward")),
            ]
        };
        let of_move = |heading, who, anchor: Option<Place>, key| {
            let by_target =
                who == Recipient::Owner && matches!(heading, Heading::Away | Heading::Toward);
            let anchor = anchor.map_or(by_target.then_some((Self::Point, key)), |it| {
                of_place(it, "anchor")
            });
            vec![of_whom(who, "who"), anchor]
        };
        let needs = match kind {
            StepKind::Act(Act::Apply { to, .. } | Act::Send { to, .. }) => vec![of_whom(*to, "to")],
            StepKind::Act(Act::Remove { from, .. }) => vec![of_whom(*from, "from")],
            StepKind::Act(Act::Activate { on: Some(on), .. } | Act::AdjustEffects { on, .. }) => {
                vec![of_whom(*on, "on")]
            }
            StepKind::Act(Act::Revive(whom)) => vec![of_whom(*whom, "revive")],
            StepKind::Act(Act::Drop(step)) => {
                vec![step.reserved_for.and_then(|whom| of_whom(whom, "for"))]
            }
            StepKind::Act(Act::Keep(_)) => vec![Some((Self::Point, "keep"))],
            StepKind::Act(Act::Spawn(step)) => of_aiming(step.aiming).into(),
            StepKind::Act(Act::Teleport(step)) => {
                vec![of_place(step.to, "teleport"), of_whom(step.who, "who")]
            }
            StepKind::Act(Act::Impulse(step)) => {
                of_move(step.heading, step.who, step.anchor, "impulse")
            }
            StepKind::Move(step) => of_move(step.heading, step.who, step.anchor, "move"),
            StepKind::ForEach { whom, .. } => vec![of_whom(*whom, "for_each")],
            StepKind::Target(step) => {
                let named = match step.shape {
                    Shape::Instigator => Some((Self::Instigator, "target")),
                    Shape::Known { whom, .. } => of_whom(whom, "target"),
                    _ => None,
                };
                [named].into_iter().chain(of_aiming(step.aiming)).collect()
            }
            _ => Vec::new(),
        };
        needs.into_iter().flatten().collect()
    }

    pub fn comes_with_event(self) -> bool {
        self != Self::Held
    }

    fn comes_with_change(self) -> bool {
        matches!(self, Self::Instigator | Self::EventMagnitude)
    }

    pub fn comes_with_trigger(self, trigger: &Trigger) -> bool {
        match trigger {
            Trigger::Event(_) => self.comes_with_event(),
            Trigger::Attribute(..) => self.comes_with_change(),
            Trigger::TagAdded(_) | Trigger::TagRemoved(_) | Trigger::TagPresent(_) => {
                self == Self::Instigator
            }
        }
    }

    /// Whether a step brings it in a payload, which an `activate` step passes on.
    pub fn comes_with_waking(self, kind: &StepKind) -> bool {
        match kind {
            StepKind::Await(Await::Event { .. }) => self.comes_with_event(),
            StepKind::Await(Await::Attribute(..)) => self.comes_with_change(),
            _ => false,
        }
    }

    pub fn comes_with_step(self, kind: &StepKind) -> bool {
        match kind {
            StepKind::Target(step)
                if matches!(step.shape, Shape::Point { .. } | Shape::Past { .. }) =>
            {
                self == Self::Point
            }
            StepKind::Act(Act::Spawn(step)) if !step.launch.awaits => false,
            StepKind::Target(_)
            | StepKind::Native { .. }
            | StepKind::ForEach { .. }
            | StepKind::Act(Act::Spawn(_)) => {
                matches!(self, Self::Target | Self::Point)
            }
            StepKind::Await(Await::Press(_) | Await::Release(_)) => self == Self::Held,
            _ => self.comes_with_waking(kind),
        }
    }

    /// Continues a sentence that starts with what asks for it.
    pub fn lack(self) -> String {
        let (what, advice) = match self {
            Self::Target => (
                "a target",
                "put a `target` step that finds actors before it",
            ),
            Self::Point => ("a target", "put a `target` step before it"),
            Self::Instigator => ("an instigator", "start the ability with `triggers`"),
            Self::EventMagnitude | Self::EventTags => (
                "an event",
                "trigger the ability by one, or put a `wait_event` step before it",
            ),
            Self::Held => {
                return "is always 0 here; put a `wait_press` or `wait_release` step before it"
                    .into();
            }
        };
        format!(
            "needs {what}, and the ability has none by then; {advice}, or {}",
            unless_the_game("passes one", "ability")
        )
    }
}
