//! The steps of an ability.

use super::abilities::WatchKey;
use super::effects::effect_filter;
use super::tags::target_filter_keys;
use super::words::{IMPACT, Keyword, StepWord, TargetShape};
use crate::ability::Heading;
use crate::ability::step::Recipient;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;

crate::keys! {
    /// The key that says what kind of step a table is.
    pub(crate) enum StepKey {
        /// Applies effects.
        Apply = "apply": names() => ApplyKey::declarations(), SpecKey::declarations();
        /// Removes these effects.
        Remove = "remove": names() => RemoveKey::declarations();
        /// Removes the effects that these filters match.
        RemoveMatching = "remove_matching": list(effect_filter()) => RemoveKey::declarations();
        /// Sends an event.
        Send = "send": Text => SendKey::declarations();
        /// Tries to start another ability.
        Activate = "activate": Text => ActivateKey::declarations();
        /// Lines of "name = formula". The ability's formulas can use the name.
        Let = "let": names();
        /// Keeps the targets under this name, which then stands wherever "targets" can.
        Keep = "keep": Text;
        /// Brings these back to life.
        Revive = "revive": recipient();
        /// Changes the time left on these effects, or their pools.
        AdjustEffect = "adjust_effect": either([names(), effect_filter()]) => AdjustEffectKey::declarations();
        /// Cancels the owner's other abilities that have these tags.
        CancelAbilities = "cancel_abilities": names();
        /// Plays a cue.
        Cue = "cue": Text => CueKey::declarations();
        /// Makes a projectile, a zone or an actor.
        Spawn = "spawn": either([Text, table_with_one_of::<SpawnableKey>(&[])]) => SpawnKey::declarations(), LaunchKey::declarations(), ScatterKey::declarations(), SummonKey::declarations(), SpecKey::declarations();
        /// Gives the owner an item.
        Give = "give": Text;
        /// Takes an item from the owner.
        Take = "take": Text;
        /// Equips a carried item.
        Equip = "equip": Text;
        /// Stows an item.
        Stow = "stow": Text;
        /// Swaps to the next item carried for this slot.
        EquipNext = "equip_next": Text;
        /// Rolls this loot table, and puts what it gives on the ground.
        Drop = "drop": Text => DropKey::declarations();
        /// Fills the magazine of this item from its reserve, if it is equipped.
        Reload = "reload": Text => ReloadKey::declarations();
        /// Throws the aim up by so many degrees, from where it comes back by itself.
        Recoil = "recoil": Formula => RecoilKey::declarations();
        /// Changes the time left on an ability's cooldown.
        AdjustCooldown = "adjust_cooldown": Text => AdjustCooldownKey::declarations();
        /// Waits so many seconds.
        Wait = "wait": Formula;
        /// Waits until this formula is true. It is tested at once, and then 60 times a second.
        WaitUntil = "wait_until": Formula;
        /// Waits for the next press of this input.
        WaitPress = "wait_press": Text;
        /// Waits until this input is up.
        WaitRelease = "wait_release": Text;
        /// Waits for an event.
        WaitEvent = "wait_event": Text => WaitEventKey::declarations();
        /// Waits until the owner holds this tag.
        WaitTag = "wait_tag": Text;
        /// Waits until the owner lacks this tag.
        WaitTagRemoved = "wait_tag_removed": Text;
        /// Waits for this attribute to change.
        WaitAttribute = "wait_attribute": Text => WatchKey::declarations();
        /// Waits for such an effect to come.
        WaitEffect = "wait_effect": either([names(), effect_filter()]);
        /// Waits for such an effect to go.
        WaitEffectRemoved = "wait_effect_removed": either([names(), effect_filter()]);
        /// Plays an animation's cue, and waits for its end.
        Montage = "montage": Text => MontageKey::declarations();
        /// Replaces the ability's targets with those in a shape, or with actors that it knows.
        Target = "target": either([words(TargetShape::WORDS), recipient()]) => TargetKey::declarations(), ScatterKey::declarations(), RankingKey::declarations(), target_filter_keys();
        /// A dash, a knockback or a pull, with this heading.
        Move = "move": words(Heading::WORDS) => MoveKey::declarations(), ExtentKey::declarations();
        /// A push with this heading, which fades, and adds to other movement.
        Impulse = "impulse": words(Heading::WORDS) => ImpulseKey::declarations();
        /// Moves somebody to this place at once.
        Teleport = "teleport": place() => TeleportKey::declarations();
        /// Runs the steps for each of these in turn, as the only target.
        ForEach = "for_each": recipient() => ForEachKey::declarations();
        /// Runs one of two lists.
        Branch = "branch": Formula => BranchKey::declarations();
        /// How often to run the steps, or "forever".
        Repeat = "repeat": Formula => RepeatKey::declarations();
        /// Runs lists of steps together, until all have finished.
        Parallel = "parallel": list(steps());
        /// Runs lists of steps together, until one has finished.
        Race = "race": list(steps());
        /// Runs the game's own Rust step.
        Native = "native": Text => NativeStepKey::declarations();
    }

    pub(crate) enum ApplyKey {
        /// The default is the owner.
        To = "to": recipient();
        /// Removes the effects when the ability stops.
        WhileActive = "while_active": Flag;
    }

    /// The settings of the effects that a step applies, or that what it spawns does.
    pub(crate) enum SpecKey {
        /// The default is the ability's.
        Level = "level": Formula;
        /// Values by tag, which formulas read with `caller`.
        Set = "set": named(Formula);
    }

    pub(crate) enum RemoveKey {
        /// The default is the owner.
        From = "from": recipient();
        /// How many stacks go. The default is all.
        Stacks = "stacks": COUNT;
    }

    pub(crate) enum SendKey {
        /// The default is the owner.
        To = "to": recipient();
        /// What the receiver reads as `event.magnitude`.
        Magnitude = "magnitude": Formula;
    }

    pub(crate) enum CueKey {
        /// What the cue is told.
        Magnitude = "magnitude": Formula;
        /// It lasts until the ability stops.
        Looping = "looping": Flag;
    }

    pub(crate) enum ActivateKey {
        /// The first of these becomes its target, and stands in for a clicked one.
        On = "on": recipient();
    }

    pub(crate) enum AdjustEffectKey {
        /// The default is the owner.
        On = "on": recipient();
        /// Seconds to add to the time left. A negative number shortens it.
        Time = "time": Formula;
        /// What to add to the pool. A negative number takes from it.
        Pool = "pool": Formula;
    }

    pub(crate) enum SpawnKey {
        /// The default is the owner's position.
        At = "at": place();
        /// What it flies at or faces. The default is along the owner's aim.
        Toward = "toward": place();
        /// Moves a zone or a summon: `[forward, up, right]`, or forward alone.
        Offset = "offset": offset();
        /// A zone or a summon ends with the ability.
        WhileActive = "while_active": Flag;
    }

    /// The keys of a `spawn` step that are only for projectiles.
    pub(crate) enum LaunchKey {
        /// Turns a projectile to the right, in degrees.
        Turn = "turn": Formula;
        /// Raises a projectile, in degrees.
        Tilt = "tilt": Formula;
        /// Waits for the projectile's impact or expiry. What it hit becomes the targets.
        Await = "await": Flag;
    }

    pub(crate) enum ScatterKey {
        /// How many rays or projectiles. Each goes its own way.
        Pellets = "pellets": Formula, default 1;
        /// The whole opening of the cone in which each takes a random direction, in degrees.
        Spread = "spread": Formula;
    }

    /// The keys of a `spawn` step that are only for actors.
    pub(crate) enum SummonKey {
        /// Seconds until the summon goes.
        Lifetime = "lifetime": Formula;
        /// The most of this archetype that the owner has at once. The oldest makes way.
        Limit = "limit": Formula;
        /// Starting bases by attribute, worked out from the owner.
        Inherit = "inherit": named(Formula);
        /// What the summon does to others counts as the owner's doing.
        CreditMaster = "credit_master": Flag;
    }

    pub(crate) enum SpawnableKey {
        /// The projectile of this name.
        Projectile = "projectile": Text;
        /// The zone of this name.
        Zone = "zone": Text;
        /// An actor of this archetype.
        Archetype = "archetype": Text;
    }

    pub(crate) enum DropKey {
        /// Rolls once for each of these, and only that one may take the items.
        For = "for": recipient();
        /// Of the loot. The default is the owner's.
        Level = "level": Formula;
    }

    pub(crate) enum ReloadKey {
        /// The most to load. The default is as many as fit.
        Rounds = "rounds": Formula;
    }

    pub(crate) enum RecoilKey {
        /// Degrees to the right.
        Turn = "turn": Formula;
        /// Seconds until the aim is back.
        Recover = "recover": Formula, default 0.3;
    }

    pub(crate) enum AdjustCooldownKey {
        /// In seconds. A negative number shortens it.
        By = "by": Formula, required;
    }

    pub(crate) enum WaitEventKey {
        /// Events under this one do not count.
        Exact = "exact": Flag;
        /// Runs for every such event. The step then never finishes.
        Each = "each": steps();
    }

    pub(crate) enum MontageKey {
        /// Of the clip at rate 1, in seconds.
        Length = "length": NotNegative, required;
        /// How fast it plays.
        Rate = "rate": Formula, default 1;
        /// What happens along the way.
        Events = "events": list(table(&[MontageEventKey::declarations()]));
        /// Runs if another montage takes over. Without it, the ability is cancelled.
        OnInterrupt = "on_interrupt": steps();
    }

    pub(crate) enum MontageEventKey {
        /// Seconds into the clip.
        At = "at": NotNegative, required;
        /// An event to send to the owner.
        Send = "send": Text;
        /// Steps to run.
        Steps = "steps": steps();
    }

    pub(crate) enum TargetKey {
        /// How far it reaches.
        Range = "range": Formula;
        /// Of a sphere, capsule or ray.
        Radius = "radius": Formula;
        /// The whole opening of a cone, in degrees.
        Angle = "angle": Formula;
        /// Of a box.
        Width = "width": Formula;
        /// Of a box. The default is its width.
        Height = "height": Formula;
        /// For "past": how many seconds back, up to 10.
        Ago = "ago": NotNegative;
        /// For "party": whose. The default is the owner's.
        Of = "of": recipient();
        /// Where it starts, or the centre of a sphere. The default is the owner.
        At = "at": place();
        /// What it points at. The default is along the owner's aim.
        Toward = "toward": place();
        /// Moves its start: `[forward, up, right]`, or forward alone.
        Muzzle = "muzzle": offset();
        /// Leaves out those whom this run has done something to.
        NotYetHit = "not_yet_hit": Flag;
        /// Must be true of a candidate, who is its `target`.
        When = "when": Formula;
        /// Finding nobody cancels the ability.
        Required = "required": Flag;
        /// The most targets, nearest first.
        Limit = "limit": COUNT;
        /// Walls do not block it.
        ThroughWalls = "through_walls": Flag;
        /// An input to wait for first.
        Confirm = "confirm": Text;
        /// An input that cancels the ability meanwhile.
        Cancel = "cancel": Text;
    }

    /// An order for targets, in place of nearest first. A step has one at most.
    pub(crate) enum RankingKey {
        /// Those for whom this is highest come first.
        Highest = "highest": Formula;
        /// Those for whom this is lowest come first.
        Lowest = "lowest": Formula;
    }

    pub(crate) enum MoveKey {
        /// In units a second.
        Speed = "speed": Formula;
        /// In seconds.
        Duration = "duration": Formula;
        /// The default is the owner, for whom the step waits.
        Who = "who": recipient();
        /// What "toward" and "away" go by. The default is the owner, or for the owner its first target.
        Anchor = "anchor": place();
        /// Steps to run if a wall stops the move. Their target is whoever it stopped.
        OnBlocked = "on_blocked": steps();
    }

    /// How far a move goes. A step has one at most.
    pub(crate) enum ExtentKey {
        /// It goes this far. Give it a `speed` or a `duration`.
        Distance = "distance": Formula;
        /// It follows its anchor, until their centres are this far apart.
        StopAt = "stop_at": Formula;
    }

    pub(crate) enum ImpulseKey {
        /// At its start, in units a second.
        Speed = "speed": Formula, required;
        /// Seconds until it has faded.
        Duration = "duration": Formula, default 0.5;
        /// The default is the owner.
        Who = "who": recipient();
        /// What "toward" and "away" go by. The default is the owner, or for the owner its first target.
        Anchor = "anchor": place();
    }

    pub(crate) enum TeleportKey {
        /// The default is the owner.
        Who = "who": recipient();
        /// How far short of the place it lands. A negative number is behind it.
        StopAt = "stop_at": Formula;
    }

    pub(crate) enum ForEachKey {
        /// What is done for each.
        Steps = "steps": steps(), required;
    }

    pub(crate) enum BranchKey {
        /// Runs if it is true.
        Then = "then": steps();
        /// Runs if it is false.
        Else = "else": steps();
    }

    pub(crate) enum RepeatKey {
        /// Seconds from one start to the next.
        Every = "every": Formula;
        /// What is repeated.
        Steps = "steps": steps(), required;
    }

    pub(crate) enum NativeStepKey {
        /// What the code is given.
        Arguments = "arguments": list(Formula);
    }
}

pub(super) fn steps() -> Shape {
    list(Shared("step", || {
        let tables = kinds::<StepKey>(&[]);
        either(tables.into_iter().chain([words(StepWord::WORDS)]))
    }))
}

/// A word, or a name that a `keep` step gives.
fn recipient() -> Shape {
    either([words(Recipient::WORDS), Text])
}

fn place() -> Shape {
    either([words(&[Recipient::WORDS, &[IMPACT]].concat()), Text])
}

pub(super) fn offset() -> Shape {
    either([Number, Numbers(1, 1), VECTOR])
}
