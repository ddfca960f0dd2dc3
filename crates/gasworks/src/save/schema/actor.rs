//! One actor in a save.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Bond, Intercepted, Motion, OwnSummon, Past, Tally, Variables};
use super::{Cue, Dormant, Hex, Hit, Payload, Point, SavedActorId, Seconds, Spec, is_default};

/// Granted tags are not here, since they follow from effects, items and runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Actor {
    pub id: SavedActorId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archetype: Option<String>,
    pub level: u16,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<u8>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub life: Life,
    #[serde(default, skip_serializing_if = "is_default")]
    pub revivals: u8,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Body>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mover: Option<super::SavedMover>,
    /// The counter of the mover's jump button, as of its last step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jump_presses: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mind: Option<super::SavedMind>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub commands: Commands,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<String, Attribute>,
    /// Loose tags, with their counts.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: BTreeMap<String, u16>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Effect>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loans: Vec<Loan>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Item>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inventory: Vec<super::Owned>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<super::Skill>,
    /// The effects of its equipment and skills that it has used up or lost.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spent_bonuses: Vec<Hex>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bindings: Vec<super::Binding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub party: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub abilities: Vec<Grant>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cooldowns: Vec<Cooldown>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<Run>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub motion: Option<Motion>,
    /// The other impulses and moves that still count, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_motions: Vec<Motion>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub controls: Option<Controls>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roll_counts: Vec<RollCount>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub endowment: Endowment,
    /// The thresholds that it is past. Version 1 kept no such record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub crossings: Vec<Crossing>,
    /// If an ability summoned it: what the step set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summon_values: Option<Vec<(String, f64)>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bond: Option<Bond>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub summons: Vec<OwnSummon>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tallies: Vec<Tally>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub intercepted: Vec<Intercepted>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub past: Option<Past>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recoil: Option<Recoil>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dormant: Option<Box<Dormant>>,
}

/// In degrees, which shrink to nothing between the two times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recoil {
    pub tilt: f32,
    pub turn: f32,
    pub starts: Seconds,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<Seconds>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Life {
    #[default]
    Alive,
    Bodiless,
    Dead,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Body {
    pub position: Point,
    pub radius: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub velocity: Point,
    /// Along +X if it is left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub facing: Option<Point>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub teleports: u8,
    /// It stands if this is left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stance: Option<String>,
    /// A platform's place in the map's list, and how far that had moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ride: Option<(u8, Point)>,
}

/// When the game last gave an actor a command, and how many it gave then.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Commands {
    pub at: Seconds,
    pub count: u32,
}

/// Tells what content has given or withdrawn since the save from what was won or lost in play.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Endowment {
    /// What the archetype gave.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
    /// What its archetype, items and effects give, and it did not have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lacked_attributes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lacked_abilities: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Attribute {
    pub base: f64,
    /// Worked out again on loading.
    pub current: f64,
    /// The maximum that `base` is a share of, if it keeps its ratio.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Effect {
    pub spec: Spec,
    pub stacks: u16,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration: Option<Seconds>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<Seconds>,
    /// How that deadline was rounded, in 2⁻³¹ flicks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ends_excess: i32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<Seconds>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_tick: Option<Seconds>,
    /// How that deadline was rounded, in 2⁻³¹ flicks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub next_tick_excess: i32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ticks: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub inhibited: bool,
    /// Left out if none is held or has requirements.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modifiers: Vec<Modifier>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cue_magnitudes: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Modifier {
    pub attribute: String,
    /// Its key in content.
    pub op: String,
    /// For one stack, if it is held.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub magnitude: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub disabled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Loan {
    pub lender: Lender,
    /// The id of the effect's spec.
    pub effect: Hex,
    pub has_stack: bool,
    /// The spec that the stack returns to if it outlasts this loan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub displaced: Option<Spec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Seconds>,
    /// The run that the lending zone ends with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<Hex>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Lender {
    Item(String),
    Run(Hex),
    Zone(Hex),
    /// Equipment from the bag, a set or a skill.
    Bonus(Hex),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Item {
    pub item: String,
    pub equipped: bool,
    /// The bases of its attributes while it is stowed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stowed: BTreeMap<String, f64>,
    /// The effects that content gave it, if it is equipped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grant {
    pub id: Hex,
    pub ability: String,
    pub level: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    pub grantor: Grantor,
    /// Its place in the grantor's list.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entry: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_remove: Revocation,
    #[serde(default, skip_serializing_if = "is_default")]
    pub leaving: bool,
    /// Until when it starts as soon as it can.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wanted: Option<Wanted>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started: Option<Seconds>,
    /// Numbers its starts, to give each its own id. It does not count from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub starts: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Grantor {
    Game,
    Archetype,
    Effect(Hex),
    Item(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Revocation {
    #[default]
    Cancel,
    Finish,
    Keep,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Wanted {
    Always,
    Until(Seconds),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cooldown {
    pub ability: String,
    /// Charges.
    pub spent: u8,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ready: Option<Seconds>,
    /// How that deadline was rounded, in 2⁻³¹ flicks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ready_excess: i32,
    pub length: Seconds,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Run {
    pub id: Hex,
    pub ability: String,
    pub grant: Hex,
    pub level: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    pub started: Seconds,
    #[serde(default, skip_serializing_if = "is_default")]
    pub held: Seconds,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub payload: Option<Payload>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Hit>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cursors: Vec<Cursor>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cues: Vec<Cue>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub borrowers: Vec<SavedActorId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variables: Option<Variables>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cursor {
    pub id: Hex,
    /// Its place among the ability's steps, counted depth first from 0.
    pub step: u16,
    pub since: Seconds,
    #[serde(default, skip_serializing_if = "is_default")]
    pub since_excess: i32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<Seconds>,
    /// How that deadline was rounded, in 2⁻³¹ flicks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub due_excess: i32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub waiting: bool,
    /// How many rounds, arms or events the step has begun.
    #[serde(default, skip_serializing_if = "is_default")]
    pub round: u32,
    /// The rounds or arms that have yet to finish. The largest number is for ever.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left: u32,
    /// What a game's own step remembers, in version 1 of postcard's wire format.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<u8>,
}

/// How far an actor has got in the rolls of one site that its owner predicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RollCount {
    pub site: Hex,
    pub rolls: u32,
    pub last: Hex,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Controls {
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub presses: BTreeMap<String, u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub held: Vec<String>,
    /// In 127ths.
    #[serde(default, skip_serializing_if = "is_default")]
    pub movement: [i8; 3],
    /// In 65,536ths of a turn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub yaw: i16,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pitch: i16,
    /// 2,048 times the base-2 logarithm of 1 more than the distance.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reach: u16,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clicked: Option<SavedActorId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub requests: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Crossing {
    pub ability: String,
    /// Its place among the ability's triggers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trigger: u32,
    /// What the ability starts with, if it could not start yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unanswered: Option<Firing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Firing {
    pub id: Hex,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instigator: Option<SavedActorId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_before: Option<Seconds>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub magnitude: f64,
}
