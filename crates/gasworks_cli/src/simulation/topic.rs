//! The words that scenarios and JSON have for kinds of event and for their results.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use gasworks::prediction::Influence;
use gasworks::{CueKind, EffectRefusal, Error, Kind, Refusal};
use serde::Serialize;

const ABILITY_REFUSALS: &[&str] = &[
    "not_granted",
    "no_avatar",
    "server_only",
    "cooldown",
    "cost",
    "blocked",
    "missing_tag",
    "check",
    "already_active",
    "no_target",
    "limit",
];
const EFFECT_REFUSALS: &[&str] = &[
    "immune",
    "requirement",
    "removal",
    "chance",
    "overflow",
    "no_time",
    "not_finite",
    "cycle",
    "limit",
];
const FAULTS: &[&str] = &[
    "missing_value",
    "not_finite",
    "cascade",
    "runaway",
    "lacks",
    "derived",
    "limit",
    "error",
];

/// Why a client can be corrected.
static CAUSES: LazyLock<Vec<&str>> = LazyLock::new(|| Influence::ALL.map(Influence::name).into());

/// What a command can come to.
pub(crate) static RESULTS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut results = [&["ok", "gone"], ABILITY_REFUSALS, EFFECT_REFUSALS, FAULTS].concat();
    let mut seen = BTreeSet::new();
    results.retain(|&result| seen.insert(result));
    results
});

macro_rules! topics {
    ($($topic:ident $word:literal: $names:expr, $has_source:literal, $results:expr;)*) => {
        /// A kind of event.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
        pub(crate) enum Topic {
            $(#[serde(rename = $word)] $topic,)*
        }

        impl Topic {
            pub const ALL: [Self; [$($word),*].len()] = [$(Self::$topic),*];

            pub fn word(self) -> &'static str {
                match self { $(Self::$topic => $word,)* }
            }

            /// What its events are about.
            pub fn names(self) -> Option<Kind> {
                match self { $(Self::$topic => $names,)* }
            }

            pub fn has_source(self) -> bool {
                match self { $(Self::$topic => $has_source,)* }
            }

            pub fn results(self) -> &'static [&'static str] {
                match self { $(Self::$topic => $results,)* }
            }
        }
    };
}

topics! {
    Changed "changed": Some(Kind::Attribute), true, &[];
    TagCount "tag_count": Some(Kind::Tag), false, &["added", "removed"];
    TagPresence "tag_presence": Some(Kind::Tag), false, &["added", "removed"];
    Applied "applied": Some(Kind::Effect), true, &[];
    EffectRefused "effect_refused": Some(Kind::Effect), true, EFFECT_REFUSALS;
    Ticked "ticked": Some(Kind::Effect), false, &[];
    Inhibited "inhibited": Some(Kind::Effect), false, &[];
    Resumed "resumed": Some(Kind::Effect), false, &[];
    Unstacked "unstacked": Some(Kind::Effect), false, &["expired", "early"];
    Removed "removed": Some(Kind::Effect), false, &["expired", "early"];
    Activated "activated": Some(Kind::Ability), false, &[];
    Ended "ended": Some(Kind::Ability), false, &["finished", "cancelled"];
    Refused "refused": Some(Kind::Ability), false, ABILITY_REFUSALS;
    Cue "cue": Some(Kind::Tag), true, &["added", "while_active", "executed", "removed"];
    Retracted "retracted": Some(Kind::Tag), true, &[];
    Hit "hit": Some(Kind::Effect), true, &[];
    Received "received": Some(Kind::Tag), true, &[];
    Level "level": None, false, &[];
    Equipped "equipped": Some(Kind::Item), false, &[];
    Stowed "stowed": Some(Kind::Item), false, &[];
    PickedUp "picked_up": Some(Kind::Zone), false, &[];
    Died "died": None, true, &[];
    Respawned "respawned": None, false, &[];
    Fault "fault": None, false, FAULTS;
    Corrected "corrected": None, false, &*CAUSES;
}

pub(super) fn error_result(error: &Error) -> &'static str {
    match error {
        Error::Refused(refusal) => refusal_result(*refusal),
        Error::EffectRefused(refusal) => effect_result(*refusal),
        Error::MissingCallerValue(_) => "missing_value",
        Error::NotFinite(_) => "not_finite",
        Error::Cascade(_) => "cascade",
        Error::Runaway(_) => "runaway",
        Error::Lacks { .. } | Error::EffectEnded => "lacks",
        Error::Derived(_) => "derived",
        Error::TooMany(_) => "limit",
        _ => "error",
    }
}

pub(super) fn refusal_result(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::NotGranted => "not_granted",
        Refusal::NoAvatar => "no_avatar",
        Refusal::ServerOnly => "server_only",
        Refusal::Cooldown(_) => "cooldown",
        Refusal::Cost(_) => "cost",
        Refusal::BlockedByTag(_) | Refusal::BlockedByAbility(_) | Refusal::BlockedByEffect(_) => {
            "blocked"
        }
        Refusal::MissingTag(_) | Refusal::Query => "missing_tag",
        Refusal::Check => "check",
        Refusal::AlreadyActive => "already_active",
        Refusal::NoTarget => "no_target",
        Refusal::Limit => "limit",
        _ => "error",
    }
}

pub(super) fn effect_result(refusal: EffectRefusal) -> &'static str {
    match refusal {
        EffectRefusal::Immune(_) => "immune",
        EffectRefusal::Requirement => "requirement",
        EffectRefusal::Removal => "removal",
        EffectRefusal::Chance => "chance",
        EffectRefusal::Overflow => "overflow",
        EffectRefusal::NoTime => "no_time",
        EffectRefusal::NotFinite => "not_finite",
        EffectRefusal::Cycle => "cycle",
        EffectRefusal::Limit => "limit",
        _ => "error",
    }
}

pub(super) fn cue_result(kind: CueKind) -> &'static str {
    match kind {
        CueKind::Added => "added",
        CueKind::WhileActive => "while_active",
        CueKind::Executed => "executed",
        CueKind::Removed => "removed",
    }
}
