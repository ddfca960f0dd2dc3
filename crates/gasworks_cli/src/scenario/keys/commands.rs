//! The entries of a timeline that do something.

use gasworks::grammar::shape::Shape::*;
use gasworks::grammar::shape::*;
use gasworks::grammar::{Declaration, Key, keys};

use super::SubjectKey;
use crate::simulation::RESULTS;

keys! {
    /// The commands that are more than one call on one actor.
    pub(crate) enum WorldCommandKey {
        /// Commands as one operation on one actor, so bounds apply only at its end.
        Together = "together": list(either(changes(&[]))) => SubjectKey::declarations();
        /// Captures a source now, under this name, for `apply_spec`.
        MakeSpec = "make_spec": Text => MakeSpecKey::declarations(), RecipeKey::declarations(), WithHitKey::declarations();
        /// Moves an actor.
        Place = "place": Text => PlaceKey::declarations();
        /// Removes an actor.
        Despawn = "despawn": Text;
    }

    /// The commands that change the actor whom a [`SubjectKey`] names.
    pub(crate) enum ChangeKey {
        /// Applies an effect.
        Apply = "apply": Text => ApplyKey::declarations(), RecipeKey::declarations(), WithHitKey::declarations();
        /// Applies what `make_spec` made.
        ApplySpec = "apply_spec": Text;
        /// Removes an effect.
        Remove = "remove": Text => RemoveKey::declarations();
        /// Removes the effects that have or grant this tag.
        RemoveTagged = "remove_tagged": Text;
        /// Adds a loose tag.
        AddTag = "add_tag": Text;
        /// Removes a loose tag.
        RemoveTag = "remove_tag": Text;
        /// Grants an ability.
        Grant = "grant": Text => GrantKey::declarations();
        /// Takes an ability away.
        Revoke = "revoke": Text;
        /// Starts an ability.
        Activate = "activate": Text => MessageKey::declarations(), WithHitKey::declarations();
        /// Starts the abilities that have this tag.
        ActivateTagged = "activate_tagged": Text;
        /// Cancels an ability.
        Cancel = "cancel": Text;
        /// Ends an ability as finished.
        End = "end": Text;
        /// Changes the time left on an ability's cooldown.
        AdjustCooldown = "adjust_cooldown": Text => AdjustCooldownKey::declarations();
        /// Sends an event.
        Send = "send": Text => MessageKey::declarations(), WithHitKey::declarations();
        /// Presses a button, and holds it.
        Press = "press": Text;
        /// Lets a button go.
        Release = "release": Text;
        /// Aims at a point, relative to the actor.
        Aim = "aim": VECTOR;
        /// Sets the direction of movement: of a dash, and of walking if the actor has a `mover`.
        Steer = "steer": VECTOR;
        /// Clicks on an actor, for `target = "clicked"`. With `false`, on nobody.
        Click = "click": either([Text, Flag]);
        /// Gives an item.
        Give = "give": Text;
        /// Takes an item away.
        Take = "take": Text;
        /// Equips a carried item.
        Equip = "equip": Text;
        /// Stows an item.
        Stow = "stow": Text;
        /// Changes the actor's level.
        SetLevel = "set_level": COUNT;
        /// Changes the actor's team.
        SetTeam = "set_team": TEAM;
        /// Says whether the actor has a body.
        SetAvatar = "set_avatar": Flag;
    }

    /// The commands that change the actor whom their value names. They are looked for last, since
    /// `apply` has a key `set` too.
    pub(crate) enum NamingChangeKey {
        /// Kills an actor.
        Die = "die": Text => DieKey::declarations();
        /// Brings an actor back.
        Respawn = "respawn": Text;
        /// Takes an actor through a change of map.
        Travel = "travel": Text;
        /// Writes a base, such as "hero.Health", without hooks or events.
        Init = "init": Text => WriteBaseKey::declarations();
        /// Writes a base, such as "hero.Health".
        Set = "set": Text => WriteBaseKey::declarations();
    }

    /// What any command may have, outside a `together`.
    pub(crate) enum CommandOptionKey {
        /// How often to give the command.
        Repeat = "repeat": COUNT;
        /// What the command must come to.
        Result = "result": words(&RESULTS);
    }

    pub(crate) enum MakeSpecKey {
        /// Which effect.
        Effect = "effect": Text, required;
        /// The source.
        From = "from": Text, required;
    }

    pub(crate) enum PlaceKey {
        /// Where to.
        Position = "position": VECTOR, required;
    }

    pub(crate) enum ApplyKey {
        /// The source. The default is the target itself.
        From = "from": Text;
    }

    pub(crate) enum RecipeKey {
        /// Of the effect.
        Level = "level": Number, default 1;
        /// Values by tag, which formulas read with `caller`.
        Set = "set": named(Number);
    }

    pub(crate) enum RemoveKey {
        /// Taken from the oldest application. Without it, every application goes.
        Stacks = "stacks": COUNT;
    }

    pub(crate) enum GrantKey {
        Level = "level": Number, default 1;
        /// In place of the ability's own.
        Input = "input": Text;
    }

    pub(crate) enum MessageKey {
        /// The instigator.
        From = "from": Text;
        /// The actor that it is aimed at.
        Target = "target": Text;
        /// What formulas read as `event.magnitude`.
        Magnitude = "magnitude": Number;
        /// What formulas test with `event.has`.
        Tags = "tags": names();
    }

    pub(crate) enum AdjustCooldownKey {
        /// A negative number shortens it.
        Seconds = "seconds": Number, required;
    }

    pub(crate) enum DieKey {
        /// The killer.
        From = "from": Text;
    }

    pub(crate) enum WriteBaseKey {
        /// The new base.
        To = "to": Number, required;
    }

    pub(crate) enum WithHitKey {
        /// Where it landed.
        Hit = "hit": table(&[HitKey::declarations()]);
    }

    pub(crate) enum HitKey {
        /// Where it landed.
        Point = "point": VECTOR;
        /// Of the surface.
        Normal = "normal": VECTOR;
        /// From the source.
        Distance = "distance": Number;
        /// The tag of the hit zone.
        Zone = "zone": Text;
    }
}

/// A table for each command that changes one actor, with the `common` keys.
pub(super) fn changes(common: &[Vec<Declaration>]) -> Vec<Shape> {
    let with_subject = [common.concat(), SubjectKey::declarations()];
    [
        kinds::<ChangeKey>(&with_subject),
        kinds::<NamingChangeKey>(common),
    ]
    .concat()
}
