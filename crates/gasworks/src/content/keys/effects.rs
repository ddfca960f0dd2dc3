//! Effects and executions.

use super::abilities::grant;
use super::definition;
use super::steps::steps;
use super::tags::{RequirementKey, requirement};
use super::words::Keyword;
use crate::effect::{Expiry, LifecycleEvent, Overflow, Resume};
use crate::formula::Side;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;
use crate::grammar::{Declaration, Key};
use crate::space::TeamFilter;

crate::keys! {
    pub(crate) enum EffectKey {
        /// Seconds, a formula or "infinite". Without it, the effect is instant.
        Duration = "duration": Formula;
        /// Instant and periodic effects change the base with these. Others hold them over it.
        Modifiers = "modifiers": list(modifier(ModifierRequirementKey::declarations()));
        /// Run after the modifiers. Instant and periodic effects only.
        Executions = "executions": names();
        /// Its modifiers execute on the attributes of stowed items too, such as the ammunition of every gun.
        StowedItems = "stowed_items": Flag;
        /// Describe the effect, for filters and formulas.
        Tags = "tags": names();
        /// What is shown or heard.
        Cues = "cues": list(name_or_table::<EffectCueKey>());
        /// What the target's tags must be, or the effect is refused.
        Application = "application": requirement();
        /// Must be true, or the effect is refused.
        Check = "check": Formula;
        /// Of applying, from 0 to 1.
        Chance = "chance": Formula;
        /// Once the target meets this, the effect is removed and refused.
        Removal = "removal": requirement();
        /// Each application removes the effects that these match.
        Removes = "removes": list(effect_filter());
        /// Effects to apply after each application.
        Additional = "additional": list(name_or_table::<AdditionalKey>());
    }

    /// What only an effect that stays on its target can have.
    pub(crate) enum LastingKey {
        /// It executes this often, in seconds.
        Period = "period": Formula;
        /// On the target while the effect is active.
        GrantsTags = "grants_tags": names();
        /// Abilities with these tags cannot start.
        BlocksAbilities = "blocks_abilities": names();
        /// Granted while the effect is active.
        GrantsAbilities = "grants_abilities": list(grant());
        /// While the target fails this, the effect does nothing and its time runs on.
        Ongoing = "ongoing": requirement();
        /// The effects that these match are refused.
        ImmuneTo = "immune_to": list(effect_filter());
        /// Without it, each application is an effect of its own.
        Stacking = "stacking": table(&[StackingKey::declarations()]);
        /// Effects to apply when it runs out.
        OnExpire = "on_expire": names();
        /// Effects to apply when it is removed early.
        OnRemove = "on_remove": names();
        /// Effects to apply however it ends.
        OnEnd = "on_end": names();
        /// What does not remove it.
        Survives = "survives": list(words(LifecycleEvent::WORDS));
        /// A value that each application owns, and that formulas read as `pool`. Emptying it ends the effect.
        Pool = "pool": Formula;
        /// The attribute whose losses the `pool` takes first. For a meta attribute, its gains.
        Absorbs = "absorbs": name_or_table::<AbsorbKey>();
        /// Meets other actors' abilities as a whole, and by default cancels them.
        Intercepts = "intercepts": table(&[InterceptKey::declarations()]);
        /// Changes the abilities that it picks by their tags.
        Alters = "alters": list(table(&[AlterKey::declarations(), AspectKey::declarations()]));
        /// The target's buttons start nothing.
        BlocksInput = "blocks_input": Flag;
    }

    /// What only an effect with a `period` can have.
    pub(crate) enum PeriodicKey {
        /// Whether a periodic effect also ticks at once.
        ExecuteOnApply = "execute_on_apply": Flag, default true;
        /// When it next ticks after being inhibited.
        OnResume = "on_resume": words(Resume::WORDS);
        /// When its time runs out, it executes for the part of a period since its last tick.
        PartialTick = "partial_tick": Flag;
        /// What each tick takes from its `pool`.
        Drain = "drain": Formula;
    }

    pub(crate) enum AbsorbKey {
        /// The attribute whose changes it takes.
        Attribute = "attribute": Text, required;
        /// It takes only those of the effects that these match.
        Only = "only": list(effect_filter());
        /// The highest goes first, and of equals the oldest.
        Priority = "priority": Number, default 0;
        /// The part of each amount that it takes, from 0 to 1.
        Share = "share": Formula, default 1;
    }

    pub(crate) enum InterceptKey {
        /// What the ability's `tags` must be.
        Abilities = "abilities": requirement();
        /// Whose abilities. The default is those of enemies.
        Team = "team": words(TeamFilter::WORDS);
        /// All that this use of the ability does to the holder is refused.
        Cancels = "cancels": Flag, default true;
        /// Each use that it meets takes one stack of it.
        Consumed = "consumed": Flag, default true;
        /// An event to send to the holder, with the caster as its instigator and target.
        Send = "send": Text;
    }

    pub(crate) enum AlterKey {
        /// What the ability's `tags` must be.
        Abilities = "abilities": requirement(), required;
        /// `magnitude`, `duration` and `on_hit` are only for the effects that these match.
        Effects = "effects": list(effect_filter());
        /// Steps to run when it commits, with its targets.
        OnCommit = "on_commit": steps();
        /// Steps to run when it ends, with its targets.
        OnEnd = "on_end": steps();
        /// Steps to run when one of its effects executes on another actor. `event.magnitude` is the amount.
        OnHit = "on_hit": steps();
    }

    /// The numbers of an ability that `alters` can change.
    pub(crate) enum AspectKey {
        /// Each amount of its cost.
        Cost = "cost": operation();
        /// Its cooldown.
        Cooldown = "cooldown": operation();
        /// Each `wait`, and the length of each montage.
        Time = "time": operation();
        /// The `range` of each `target` step.
        Range = "range": operation();
        /// That of each sphere, capsule and splash.
        Radius = "radius": operation();
        /// How many rays or projectiles each step fires.
        Pellets = "pellets": operation();
        /// A factor on the modifiers, outputs and pools of its effects.
        Magnitude = "magnitude": operation();
        /// A factor on the durations of its effects.
        Duration = "duration": operation();
    }

    /// What every modifier has, beside one [`OperatorKey`].
    pub(crate) enum ModifierKey {
        /// What it modifies.
        Attribute = "attribute": Text, required;
    }

    pub(crate) enum OperatorKey {
        /// Adds to the base.
        Add = "add": Formula;
        /// Held bonuses sum: 1.5 and 1.5 make 2.
        Multiply = "multiply": Formula;
        /// Held divisors sum as multipliers do.
        Divide = "divide": Formula;
        /// Held ones multiply each other: 1.5 and 1.5 make 2.25.
        Compound = "compound": Formula;
        /// Adds after all multipliers.
        AddFinal = "add_final": Formula;
        /// Replaces the value. The newest wins.
        Override = "override": Formula;
    }

    pub(crate) enum ModifierRequirementKey {
        /// What the source's tags must be at application.
        Source = "source": requirement();
        /// What the target's tags must be at application.
        Target = "target": requirement();
    }

    pub(crate) enum EffectCueKey {
        /// A tag under `GameplayCue`.
        Cue = "cue": Text, required;
        /// What the cue is told.
        Magnitude = "magnitude": Formula;
    }

    pub(crate) enum AdditionalKey {
        /// The effect to apply.
        Effect = "effect": Text, required;
        /// What the source's tags must be.
        Source = "source": requirement();
    }

    pub(crate) enum StackingKey {
        /// One shared stack, which is the default, or one for each source.
        By = "by": words(Side::WORDS);
        /// The most stacks. 0 is no limit.
        Limit = "limit": Whole(0, u16::MAX.into());
        /// Whether another application restarts the duration.
        RestartDuration = "restart_duration": Flag, default true;
        /// Whether another application restarts the period.
        RestartPeriod = "restart_period": Flag, default true;
        /// What happens when the time runs out.
        OnExpire = "on_expire": words(Expiry::WORDS);
        /// What an application does at the limit.
        Overflow = "overflow": words(Overflow::WORDS);
        /// Applied at each overflow.
        OverflowEffects = "overflow_effects": names();
    }

    pub(crate) enum EffectFilterKey {
        /// It must be one of these effects.
        Effects = "effects": names();
        /// What its source's tags must be.
        Source = "source": requirement();
    }

    pub(crate) enum ExecutionKey {
        /// Lines of "name = formula". Later formulas can use the name.
        Let = "let": names();
        /// Modifiers on what this run reads, such as `source.Power`.
        Scoped = "scoped": list(modifier(Vec::new()));
        /// Modifiers to execute.
        Outputs = "outputs": list(modifier(OutputKey::declarations()));
        /// What events and cues are told.
        Outcome = "outcome": table(&[OutcomeKey::declarations()]);
        /// Applied to the target afterwards.
        Effects = "effects": list(name_or_table::<ConditionalEffectKey>());
        /// When true, the effect's cues do not play.
        SuppressCues = "suppress_cues": Formula;
        /// Whether outputs scale as modifiers do.
        ScalesWithStacks = "scales_with_stacks": Flag, default true;
        /// The game's Rust code to run, which gets the `let` results.
        Native = "native": Text;
    }

    pub(crate) enum OutputKey {
        /// It applies only if this is true.
        When = "when": Formula;
        /// Whom it changes. The default is the target.
        On = "on": words(Side::WORDS);
    }

    pub(crate) enum ConditionalEffectKey {
        /// The effect to apply.
        Effect = "effect": Text, required;
        /// It applies only if this is true.
        When = "when": Formula;
    }

    pub(crate) enum OutcomeKey {
        /// The number to report, such as the damage.
        Amount = "amount": Formula;
        /// Describe the outcome, such as a critical hit.
        Tags = "tags": list(name_or_table::<ConditionalTagKey>());
        /// An event to send to the target.
        TargetEvent = "target_event": Text;
        /// An event to send to the source.
        SourceEvent = "source_event": Text;
    }

    pub(crate) enum ConditionalTagKey {
        /// The tag to add.
        Tag = "tag": Text, required;
        /// It is added only if this is true.
        When = "when": Formula;
    }
}

pub(super) fn effect() -> Shape {
    definition(&[
        EffectKey::declarations(),
        LastingKey::declarations(),
        PeriodicKey::declarations(),
    ])
}

pub(super) fn execution() -> Shape {
    definition(&[ExecutionKey::declarations()])
}

pub(super) fn effect_filter() -> Shape {
    Shared("effect_filter", || {
        let keys = [
            EffectFilterKey::declarations(),
            RequirementKey::declarations(),
        ];
        either([Text, table(&keys)])
    })
}

pub(super) fn modifier(other_keys: Vec<Declaration>) -> Shape {
    table_with_one_of::<OperatorKey>(&[ModifierKey::declarations(), other_keys])
}

fn operation() -> Shape {
    table_with_one_of::<OperatorKey>(&[])
}
