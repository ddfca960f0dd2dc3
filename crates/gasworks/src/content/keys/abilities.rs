//! Abilities, their triggers and their grants.

use super::definition;
use super::steps::steps;
use super::tags::{query, requirement};
use super::words::{Direction, Keyword};
use crate::ability::Instancing;
use crate::actor::archetype::Revocation;
use crate::grammar::Key;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;

crate::keys! {
    pub(crate) enum AbilityKey {
        /// The button that starts it. A client can start only abilities that have one.
        Input = "input": Text;
        /// A button that cancels it.
        CancelInput = "cancel_input": Text;
        /// Uses in store. One returns per `cooldown`.
        Charges = "charges": Whole(1, u8::MAX.into());
        /// The owner must hold all of these tags.
        Requires = "requires": names();
        /// The owner may hold none of these tags.
        BlockedBy = "blocked_by": names();
        /// A query of the owner's tags that must hold.
        Query = "query": query();
        /// Tags that cancel it, and block it too.
        CancelledBy = "cancelled_by": names();
        /// What the tags of a triggering event's instigator must be.
        Source = "source": requirement();
        /// What the tags of a triggering event's target must be.
        Target = "target": requirement();
        /// Must be true for it to start.
        Check = "check": Formula;
        /// Describe it, for `cancels` and `blocks`.
        Tags = "tags": names();
        /// Other abilities with these tags are cancelled when it starts.
        Cancels = "cancels": names();
        /// Other abilities with these tags cannot start while it runs.
        Blocks = "blocks": names();
        /// On the owner while it runs.
        GrantsTags = "grants_tags": names();
        /// Whether starting it again is refused, restarts it, or runs beside it.
        Instancing = "instancing": words(Instancing::WORDS);
        /// Clients do not predict it.
        ServerOnly = "server_only": Flag;
        /// Whether it needs a body.
        NeedsAvatar = "needs_avatar": Flag, default true;
        /// Starts when granted, and again once an interruption is over.
        Passive = "passive": Flag;
        /// A second press ends it.
        Toggle = "toggle": Flag;
        /// Letting go ends it.
        Channelled = "channelled": Flag;
        /// Starts again as soon as it can, while the button is down.
        RepeatWhileHeld = "repeat_while_held": Flag;
        /// For how many seconds a refused press is tried again.
        Buffer = "buffer": NotNegative;
        /// What starts it without a press.
        Triggers = "triggers": list(table_with_one_of::<TriggerKey>(&[WatchKey::declarations()]));
        /// What it does. It ends after the last.
        Steps = "steps": steps();
        /// Steps that run when it is cancelled. They cannot wait.
        OnCancel = "on_cancel": steps();
        /// Steps that run however it ends. They cannot wait.
        OnEnd = "on_end": steps();
    }

    /// The ways to give a cost. An ability has one at most.
    pub(crate) enum CostKey {
        /// Amounts by attribute, paid at "commit".
        Cost = "cost": named(Formula);
        /// An instant effect, in place of `cost`.
        CostEffect = "cost_effect": Text;
    }

    /// The ways to give a cooldown. An ability has one at most.
    pub(crate) enum CooldownKey {
        /// In seconds, from "commit".
        Cooldown = "cooldown": Formula;
        /// A lasting effect whose granted tags keep it from starting, in place of `cooldown`.
        CooldownEffect = "cooldown_effect": Text;
    }

    pub(crate) enum TriggerKey {
        /// This event, or one under it, is received.
        Event = "event": Text;
        /// The owner gains this tag.
        TagAdded = "tag_added": Text;
        /// The owner loses this tag.
        TagRemoved = "tag_removed": Text;
        /// The owner gains this tag. Losing it cancels the ability.
        TagPresent = "tag_present": Text;
        /// This attribute changes.
        Attribute = "attribute": Text;
    }

    /// Which changes of an attribute count. A trigger or step has one of these at most.
    pub(crate) enum WatchKey {
        /// Only changes in this direction count.
        Change = "change": words(Direction::WORDS);
        /// Fires as the attribute goes below this.
        Below = "below": Formula;
        /// Fires as the attribute falls to this or below.
        AtMost = "at_most": Formula;
        /// Fires as the attribute goes above this.
        Above = "above": Formula;
        /// Fires as the attribute rises to this or above.
        AtLeast = "at_least": Formula;
    }

    pub(crate) enum GrantKey {
        /// The ability to grant.
        Ability = "ability": Text, required;
        /// In place of the ability's own.
        Input = "input": Text;
        /// Its `level` is the actor's or the granting effect's.
        Level = "level": Formula;
        /// Archetypes only: granted from this level on.
        AtLevel = "at_level": COUNT;
        /// What becomes of the ability when the grant goes.
        OnRemove = "on_remove": words(Revocation::WORDS);
    }
}

pub(super) fn ability() -> Shape {
    definition(&[
        AbilityKey::declarations(),
        CostKey::declarations(),
        CooldownKey::declarations(),
    ])
}

pub(super) fn grant() -> Shape {
    Shared("grant", name_or_table::<GrantKey>)
}
