//! Effects and executions.

use serde_json::Value;

use super::content::tag_tests;
use super::shape::*;

pub(super) fn effect() -> Value {
    let modifier = modifier(keys! {
        "source": shared("requirement"), "What the source's tags must be at application.";
        "target": shared("requirement"), "What the target's tags must be at application.";
    });
    let cue = table(keys! {
        "cue!": text(), "A tag under `GameplayCue`.";
        "magnitude": formula(), "What the cue is told.";
    });
    let additional = table(keys! {
        "effect!": text(), "The effect to apply.";
        "source": shared("requirement"), "What the source's tags must be.";
    });
    let any = keys! {
        "duration": formula(), "Seconds, a formula or \"infinite\". Without it, the effect is instant.";
        "modifiers": list(modifier), "Instant and periodic effects change the base with these. Others hold them over it.";
        "executions": names(), "Run after the modifiers. Instant and periodic effects only.";
        "tags": names(), "Describe the effect, for filters and formulas.";
        "cues": list(either([text(), cue])), "What is shown or heard.";
        "application": shared("requirement"), "What the target's tags must be, or the effect is refused.";
        "check": formula(), "Must be true, or the effect is refused.";
        "chance": formula(), "Of applying, from 0 to 1.";
        "removal": shared("requirement"), "Once the target meets this, the effect is removed and refused.";
        "removes": list(shared("effect_filter")), "Each application removes the effects that these match.";
        "additional": list(either([text(), additional])), "Effects to apply after each application.";
    };
    definition([any, lasting()].concat())
}

fn lasting() -> Keys {
    keys! {
        "period": formula(), "It executes this often, in seconds.";
        "execute_on_apply": flag(), "Whether a periodic effect also ticks at once. The default is true.";
        "on_resume": words(&["keep_schedule", "restart_period", "execute_and_restart"]), "When it next ticks after being inhibited.";
        "grants_tags": names(), "On the target while the effect is active.";
        "blocks_abilities": names(), "Abilities with these tags cannot start.";
        "grants_abilities": list(shared("grant")), "Granted while the effect is active.";
        "ongoing": shared("requirement"), "While the target fails this, the effect does nothing and its time runs on.";
        "immune_to": list(shared("effect_filter")), "The effects that these match are refused.";
        "stacking": stacking(), "Without it, each application is an effect of its own.";
        "on_expire": names(), "Effects to apply when it runs out.";
        "on_remove": names(), "Effects to apply when it is removed early.";
        "on_end": names(), "Effects to apply however it ends.";
        "survives": list(words(&["death", "travel"])), "What does not remove it.";
    }
}

fn modifier(others: Keys) -> Value {
    let operators = keys! {
        "add": formula(), "Adds to the base.";
        "multiply": formula(), "Held bonuses sum: 1.5 and 1.5 make 2.";
        "divide": formula(), "Held divisors sum as multipliers do.";
        "compound": formula(), "Held ones multiply each other: 1.5 and 1.5 make 2.25.";
        "add_final": formula(), "Adds after all multipliers.";
        "override": formula(), "Replaces the value. The newest wins.";
    };
    table_with_one_of(
        operators,
        [keys! { "attribute!": text(), "What it modifies."; }, others].concat(),
    )
}

fn stacking() -> Value {
    table(keys! {
        "by": words(&["target", "source"]), "One shared stack, which is the default, or one for each source.";
        "limit": whole(0, u16::MAX.into()), "The most stacks. 0 is no limit.";
        "restart_duration": flag(), "Whether another application restarts the duration. The default is true.";
        "restart_period": flag(), "Whether another application restarts the period. The default is true.";
        "on_expire": words(&["clear", "remove_one", "refresh"]), "What happens when the time runs out.";
        "overflow": words(&["allow", "deny", "clear"]), "What an application does at the limit.";
        "overflow_effects": names(), "Applied at each overflow.";
    })
}

pub(super) fn filter() -> Value {
    let own = keys! {
        "effects": names(), "It must be one of these effects.";
        "source": shared("requirement"), "What its source's tags must be.";
    };
    either([text(), table([own, tag_tests()].concat())])
}

pub(super) fn execution() -> Value {
    let output = modifier(keys! {
        "when": formula(), "It applies only if this is true.";
        "on": words(&["target", "source"]), "Whom it changes. The default is the target.";
    });
    let effect = table(keys! {
        "effect!": text(), "The effect to apply.";
        "when": formula(), "It applies only if this is true.";
    });
    definition(keys! {
        "let": names(), "Lines of \"name = formula\". Later formulas can use the name.";
        "scoped": list(modifier(Vec::new())), "Modifiers on what this run reads, such as `source.Power`.";
        "outputs": list(output), "Modifiers to execute.";
        "outcome": outcome(), "What events and cues are told.";
        "effects": list(either([text(), effect])), "Applied to the target afterwards.";
        "suppress_cues": formula(), "When true, the effect's cues do not play.";
        "scales_with_stacks": flag(), "Whether outputs scale as modifiers do. The default is true.";
        "native": text(), "The game's Rust code to run, which gets the `let` results.";
    })
}

fn outcome() -> Value {
    let tag = table(keys! {
        "tag!": text(), "The tag to add.";
        "when": formula(), "It is added only if this is true.";
    });
    table(keys! {
        "amount": formula(), "The number to report, such as the damage.";
        "tags": list(either([text(), tag])), "Describe the outcome, such as a critical hit.";
        "target_event": text(), "An event to send to the target.";
        "source_event": text(), "An event to send to the source.";
    })
}
