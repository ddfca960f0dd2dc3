//! What a timeline can tell actors to do.

use gasworks::{
    AbilityId, ActorId, AttributeId, EffectId, Hit, InputId, ItemId, Span, Tag, Team, Vector,
};

use gasworks_net::testing::ControlChange;

use super::Role;

pub(crate) enum Command {
    Change(Role, Change),
    /// As one operation.
    Together(Role, Vec<Change>),
    /// Captures the source now, for a later [`SpecSource::Kept`].
    MakeSpec(String, Recipe),
    Place(Role, Vector),
    Despawn(Role),
}

impl Command {
    /// Whose attributes or effects it may change.
    pub fn subject(&self) -> Option<Role> {
        match *self {
            Self::Change(role, _) | Self::Together(role, _) | Self::Despawn(role) => Some(role),
            Self::MakeSpec(..) | Self::Place(..) => None,
        }
    }

    /// Its calls on its subject.
    pub fn changes(&self) -> &[Change] {
        match self {
            Self::Change(_, change) => std::slice::from_ref(change),
            Self::Together(_, changes) => changes,
            Self::MakeSpec(..) | Self::Place(..) | Self::Despawn(_) => &[],
        }
    }

    /// What it does with its subject's controls. `id_of` gives the actors that exist.
    pub fn control_changes(
        &self,
        id_of: impl Fn(Role) -> Option<ActorId>,
    ) -> impl Iterator<Item = ControlChange> {
        self.changes()
            .iter()
            .filter_map(move |change| match *change {
                Change::Control(change) => Some(change),
                Change::Click(role) => Some(ControlChange::Click(role.and_then(&id_of))),
                _ => None,
            })
    }
}

/// One call on one actor.
pub(crate) enum Change {
    Apply(SpecSource),
    Remove {
        effect: EffectId,
        stacks: Option<u16>,
    },
    RemoveTagged(Tag),
    Set(AttributeId, f64),
    Init(AttributeId, f64),
    AddTag(Tag),
    RemoveTag(Tag),
    Grant {
        ability: AbilityId,
        level: f64,
        input: Option<InputId>,
    },
    Revoke(AbilityId),
    Activate(AbilityId, Option<Message>),
    ActivateTagged(Tag),
    Cancel(AbilityId),
    End(AbilityId),
    AdjustCooldown(AbilityId, Span),
    Send(Tag, Message),
    /// What a player does, and so goes through a client if there is one.
    Control(ControlChange),
    /// The same, for what needs an actor's id.
    Click(Option<Role>),
    Give(ItemId),
    Take(ItemId),
    Equip(ItemId),
    Stow(ItemId),
    SetLevel(u16),
    SetTeam(Team),
    SetAvatar(bool),
    Die {
        killer: Option<Role>,
    },
    Respawn,
    Travel,
}

impl Change {
    pub fn is_control(&self) -> bool {
        matches!(self, Self::Control(_) | Self::Click(_))
    }
}

pub(crate) enum SpecSource {
    Fresh(Recipe),
    Kept(String),
}

/// How to make a spec.
pub(crate) struct Recipe {
    pub effect: EffectId,
    pub source: Role,
    pub level: f64,
    pub caller_values: Vec<(Tag, f64)>,
    pub hit: Option<Hit>,
}

/// How to make a payload.
#[derive(Default, PartialEq)]
pub(crate) struct Message {
    pub instigator: Option<Role>,
    pub target: Option<Role>,
    pub magnitude: Option<f64>,
    pub tags: Vec<Tag>,
    pub hit: Option<Hit>,
}
