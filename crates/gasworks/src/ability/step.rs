//! The steps that an ability is made of. Their formulas are in the ability dialect.

use serde::{Deserialize, Serialize};

use super::Watch;
use super::{ImpulseStep, MoveStep, SpawnStep, TargetStep, TeleportStep};
use crate::effect::EffectFilter;
use crate::formula::Formula;
use crate::{AbilityId, AttributeId, EffectId, InputId, ItemId, Span, Tag, TagSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct StepIndex(pub u16);

/// The first of a list of steps, unless the list is empty.
pub(crate) type Block = Option<StepIndex>;

#[derive(Debug)]
pub(crate) struct Step {
    pub kind: StepKind,
    /// The one after it in its list.
    pub next: Option<StepIndex>,
    /// The step that holds its list.
    pub parent: Option<StepIndex>,
    /// The last step inside it, or itself.
    pub last: StepIndex,
}

#[derive(Debug)]
pub(crate) enum StepKind {
    Act(Act),
    /// `{ wait = 0.5 }`
    Delay(Formula),
    /// `{ wait_until = "distance > 8" }`
    Until(Formula),
    Await(Await),
    /// `{ montage = "GameplayCue.Swing", length = 1, rate = 1, events = [{ at, send, steps }], on_interrupt = [...] }`
    Montage(MontageStep),
    Target(Box<TargetStep>),
    /// Waits for its end when it moves the owner.
    Move(Box<MoveStep>),
    /// `{ branch = "held > 1", then = [...], else = [...] }`
    Branch {
        condition: Formula,
        then: Block,
        otherwise: Block,
    },
    /// `{ repeat = 5, every = 1, steps = [...] }`. No count means `repeat = "forever"`.
    Repeat {
        count: Option<Formula>,
        every: Formula,
        body: Block,
    },
    /// `{ for_each = "targets", steps = [...] }`. It keeps its list in a variable of its own.
    ForEach {
        whom: Recipient,
        list: Slot,
        body: Block,
    },
    /// `{ parallel = [[...], [...]] }` and `{ race = [[...], [...]] }`
    Fork {
        arms: Vec<Block>,
        race: bool,
    },
    /// `{ native = "Name", arguments = [...] }`
    Native {
        index: usize,
        arguments: Vec<Formula>,
    },
}

/// A step that takes no time.
#[derive(Debug)]
pub(crate) enum Act {
    /// `"commit"`, `"commit_cost"` and `"commit_cooldown"`
    Commit {
        cost: bool,
        cooldown: bool,
    },
    /// `"end"` and `"cancel"`
    End {
        cancelled: bool,
    },
    /// `"die"`
    Die,
    /// `{ apply = "Burn", to, level, set, while_active }`
    Apply {
        effects: Application,
        to: Recipient,
        while_active: bool,
    },
    /// `{ remove = "Burn", from, stacks }` and `{ remove_matching = filters, from, stacks }`
    Remove {
        filters: Vec<EffectFilter>,
        from: Recipient,
        stacks: Option<u16>,
    },
    /// `{ send = "Tag", to, magnitude }`
    Send {
        tag: Tag,
        to: Recipient,
        magnitude: Formula,
    },
    /// `{ activate = "Name", on = "targets" }`
    Activate {
        ability: AbilityId,
        on: Option<Recipient>,
    },
    /// `{ let = "damage = 2 * damage" }`
    Let(Vec<(Slot, Formula)>),
    /// `{ keep = "victim" }`
    Keep(Slot),
    /// `{ revive = "targets" }`
    Revive(Recipient),
    Impulse(ImpulseStep),
    Teleport(TeleportStep),
    /// `{ adjust_effect = "Name", on, time, pool }`
    AdjustEffects {
        filter: EffectFilter,
        on: Recipient,
        time: Formula,
        pool: Formula,
    },
    /// `{ cancel_abilities = ["Tag"] }`
    CancelAbilities(TagSet),
    /// `{ cue = "GameplayCue.X", magnitude, looping }`. A looping one lasts as long as the run.
    Cue {
        tag: Tag,
        magnitude: Option<Formula>,
        looping: bool,
    },

    Spawn(Box<SpawnStep>),
    /// `{ give = "Item" }`, `{ take = "Item" }`, `{ equip = "Item" }` and `{ stow = "Item" }`
    Item(ItemAct, ItemId),
    /// `{ equip_next = "Slot" }`: the items that go in that slot.
    EquipNext(Vec<ItemId>),
    Drop(crate::inventory::DropStep),
    /// `{ reload = "Item", rounds }`
    Reload {
        item: ItemId,
        rounds: Option<Formula>,
    },
    /// `{ recoil = 1.5, turn, recover }`
    Recoil {
        tilt: Formula,
        turn: Formula,
        recover: Formula,
    },
    /// `{ adjust_cooldown = "Ability", by = -2 }`
    AdjustCooldown {
        ability: AbilityId,
        by: Formula,
    },
}

/// A step that waits for something other than time. No input means the ability's own.
#[derive(Debug)]
pub(crate) enum Await {
    /// `"wait_forever"`
    Forever,
    /// `"wait_press"` and `{ wait_press = "Input" }`
    Press(Option<InputId>),
    /// `"wait_release"` and `{ wait_release = "Input" }`
    Release(Option<InputId>),
    /// `{ wait_event = "Tag", exact, each = [...] }`. With `each` it never finishes.
    Event {
        tag: Tag,
        exact: bool,
        each: Option<Block>,
    },
    /// `{ wait_tag = "Tag" }` and `{ wait_tag_removed = "Tag" }`
    Tag { tag: Tag, present: bool },
    /// `{ wait_attribute = "Health", below = 20 }`
    Attribute(AttributeId, Watch),
    /// `{ wait_effect = "Name" }` and `{ wait_effect_removed = "Name" }`, or with a filter table.
    Effect { filter: EffectFilter, applied: bool },
}

/// Numbers a variable among an ability's numbers, or among its kept targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(pub usize);

/// `"self"`, `"targets"`, `"instigator"`, `"master"`, `"summons"`, or a name that `keep` gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Recipient {
    #[default]
    Owner,
    Targets,
    Instigator,
    Master,
    Summons,
    Kept(Slot),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Place {
    /// `"self"`
    #[default]
    Owner,
    /// `"targets"`: where the first was found.
    Target,
    /// `"impact"`: where the event that started the run happened.
    Impact,
    /// Where the first of these is now.
    Of(Recipient),
}

#[derive(Debug, Default)]
pub(crate) struct Application {
    pub effects: Vec<EffectId>,
    pub settings: SpecSettings,
}

/// `level`, which is the ability's unless given, and `set = { "Data.Damage" = formula }`.
#[derive(Debug, Default)]
pub(crate) struct SpecSettings {
    pub level: Option<Formula>,
    pub set: Vec<(Tag, Formula)>,
}

#[derive(Debug)]
pub(crate) struct MontageStep {
    pub cue: Tag,
    pub length: Span,
    pub rate: Formula,
    /// In order of time, none after `length`. An event's `send` is the first step of its block.
    pub events: Vec<(Span, Block)>,
    /// Runs when another montage takes over. Without it, the ability is cancelled.
    pub on_interrupt: Option<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemAct {
    Give,
    Take,
    Equip,
    Stow,
}
