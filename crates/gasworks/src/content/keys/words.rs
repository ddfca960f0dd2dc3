//! The words that a key's value may be, such as `"enemies"`.

use crate::ability::step::Recipient;
use crate::ability::{Heading, Instancing};
use crate::actor::archetype::Revocation;
use crate::curve::Interpolation;
use crate::effect::{Expiry, LifecycleEvent, Overflow, Resume};
use crate::formula::Side;
use crate::space::{LifeFilter, TeamFilter};
use crate::{Concealment, PausePermission, WarmUp};

/// An enum that content spells as a word in quotes.
pub(crate) trait Keyword: Sized {
    const WORDS: &'static [&'static str];

    fn from_word(word: &str) -> Option<Self>;
}

/// Gives enums their spellings in content.
macro_rules! keywords {
    ($($name:ty { $($word:literal => $variant:ident),+ $(,)? })*) => {$(
        impl Keyword for $name {
            const WORDS: &'static [&'static str] = &[$($word),+];

            fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }
    )*};
}

/// What sets a platform going.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum PlatformStart {
    #[default]
    Always,
    Ridden,
    Near,
}

keywords! {
    PlatformStart { "always" => Always, "ridden" => Ridden, "near" => Near }
    Concealment { "enemies" => FromEnemies, "others" => FromOthers }
    Instancing { "per_actor" => PerActor, "retrigger" => Retrigger, "per_execution" => PerExecution }
    Recipient { "self" => Owner, "targets" => Targets, "instigator" => Instigator, "master" => Master, "summons" => Summons }
    Heading { "aim" => Aim, "movement" => Movement, "away" => Away, "toward" => Toward, "up" => Up }
    Resume { "keep_schedule" => KeepSchedule, "restart_period" => RestartPeriod, "execute_and_restart" => ExecuteAndRestart }
    Expiry { "clear" => Clear, "remove_one" => RemoveOne, "refresh" => Refresh }
    Overflow { "allow" => Allow, "deny" => Deny, "clear" => Clear }
    LifecycleEvent { "death" => Death, "travel" => Travel }
    Revocation { "cancel" => Cancel, "finish" => Finish, "keep" => Keep }
    Interpolation { "linear" => Linear, "stepped" => Stepped, "cubic" => Cubic }
    WarmUp { "none" => None, "roam" => Roam, "play" => Play }
    PausePermission { "host" => Host, "anyone" => Anyone, "nobody" => Nobody }
    TeamFilter { "any" => Any, "enemies" => Enemies, "allies" => Allies }
    LifeFilter { "alive" => Alive, "dead" => Dead, "any" => Any }
    Side { "target" => Own, "source" => Other }
    Direction { "up" => Up, "down" => Down }
    TableKind { "attributes" => Attributes, "tags" => Tags, "rows" => Rows, "ignored" => Ignored }
    TargetShape {
        "clicked" => Clicked,
        "ray" => Ray,
        "sphere" => Sphere,
        "cone" => Cone,
        "box" => Box,
        "capsule" => Capsule,
        "point" => Point,
        "past" => Past,
        "party" => Party,
    }
    StepWord {
        "commit" => Commit,
        "commit_cost" => CommitCost,
        "commit_cooldown" => CommitCooldown,
        "end" => End,
        "cancel" => Cancel,
        "die" => Die,
        "wait_forever" => WaitForever,
        "wait_press" => WaitPress,
        "wait_release" => WaitRelease,
    }
}

/// The way in which an attribute changes.
pub(crate) enum Direction {
    Up,
    Down,
}

/// What a CSV or JSON table is read as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TableKind {
    Attributes,
    Tags,
    /// The game's own columns.
    Rows,
    Ignored,
}

/// How a `target` step finds its targets, where it does not name them.
pub(crate) enum TargetShape {
    Clicked,
    Ray,
    Sphere,
    Cone,
    Box,
    Capsule,
    Point,
    Past,
    Party,
}

/// The one place that is no actor's.
pub(crate) const IMPACT: &str = "impact";

/// A step that is a word alone.
pub(crate) enum StepWord {
    Commit,
    CommitCost,
    CommitCooldown,
    End,
    Cancel,
    Die,
    WaitForever,
    WaitPress,
    WaitRelease,
}
