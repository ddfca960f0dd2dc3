//! Abilities, their grants and their steps.

use serde_json::Value;

use super::content::target_filter;
use super::shape::*;

pub(super) fn ability() -> Value {
    definition(keys! {
        "input": text(), "The button that starts it. A client can start only abilities that have one.";
        "cancel_input": text(), "A button that cancels it.";
        "cost": named(formula()), "Amounts by attribute, paid at \"commit\".";
        "cost_effect": text(), "An instant effect, in place of `cost`.";
        "cooldown": formula(), "In seconds, from \"commit\".";
        "cooldown_effect": text(), "A lasting effect whose granted tags keep it from starting, in place of `cooldown`.";
        "charges": whole(1, u8::MAX.into()), "Uses in store. One returns per `cooldown`.";
        "requires": names(), "The owner must hold all of these tags.";
        "blocked_by": names(), "The owner may hold none of these tags.";
        "query": shared("query"), "A query of the owner's tags that must hold.";
        "cancelled_by": names(), "Tags that cancel it, and block it too.";
        "source": shared("requirement"), "What the tags of a triggering event's instigator must be.";
        "target": shared("requirement"), "What the tags of a triggering event's target must be.";
        "check": formula(), "Must be true for it to start.";
        "tags": names(), "Describe it, for `cancels` and `blocks`.";
        "cancels": names(), "Other abilities with these tags are cancelled when it starts.";
        "blocks": names(), "Other abilities with these tags cannot start while it runs.";
        "grants_tags": names(), "On the owner while it runs.";
        "instancing": words(&["per_actor", "retrigger", "per_execution"]), "Whether starting it again is refused, restarts it, or runs beside it.";
        "server_only": flag(), "Clients do not predict it.";
        "needs_avatar": flag(), "Whether it needs a body. The default is true.";
        "passive": flag(), "Starts when granted, and again once an interruption is over.";
        "toggle": flag(), "A second press ends it.";
        "channelled": flag(), "Letting go ends it.";
        "repeat_while_held": flag(), "Starts again as soon as it can, while the button is down.";
        "buffer": not_negative(), "For how many seconds a refused press is tried again.";
        "triggers": list(trigger()), "What starts it without a press.";
        "steps": steps(), "What it does. It ends after the last.";
        "on_cancel": steps(), "Steps that run when it is cancelled. They cannot wait.";
        "on_end": steps(), "Steps that run however it ends. They cannot wait.";
    })
}

pub(super) fn grant() -> Value {
    let table = table(keys! {
        "ability!": text(), "The ability to grant.";
        "input": text(), "In place of the ability's own.";
        "level": formula(), "Its `level` is the actor's or the granting effect's.";
        "at_level": count(), "Archetypes only: granted from this level on.";
        "on_remove": words(&["cancel", "finish", "keep"]), "What becomes of the ability when the grant goes.";
    });
    either([text(), table])
}

fn trigger() -> Value {
    let causes = keys! {
        "event": text(), "This event, or one under it, is received.";
        "tag_added": text(), "The owner gains this tag.";
        "tag_present": text(), "The owner gains this tag. Losing it cancels the ability.";
        "attribute": text(), "This attribute changes.";
    };
    table_with_one_of(causes, watch())
}

fn watch() -> Keys {
    keys! {
        "change": words(&["up", "down"]), "Only changes in this direction count.";
        "below": formula(), "Fires as the attribute goes below this.";
        "at_most": formula(), "Fires as the attribute falls to this or below.";
        "above": formula(), "Fires as the attribute goes above this.";
        "at_least": formula(), "Fires as the attribute rises to this or above.";
    }
}

fn steps() -> Value {
    list(shared("step"))
}

fn whom() -> Value {
    words(&["self", "targets", "instigator"])
}

fn place() -> Value {
    words(&["self", "targets"])
}

pub(super) fn step() -> Value {
    let alone = words(&[
        "commit",
        "commit_cost",
        "commit_cooldown",
        "end",
        "cancel",
        "die",
        "wait_forever",
        "wait_press",
        "wait_release",
    ]);
    let tables = [
        effect_steps(),
        other_acts(),
        waits(),
        spatial_steps(),
        nesting_steps(),
    ]
    .concat();
    either(tables.into_iter().map(table).chain([alone]))
}

fn spec_settings() -> Keys {
    keys! {
        "level": formula(), "The default is the ability's.";
        "set": named(formula()), "Values by tag, which formulas read with `caller`.";
    }
}

fn effect_steps() -> Vec<Keys> {
    let removal = keys! {
        "from": whom(), "The default is the owner.";
        "stacks": count(), "How many stacks go. The default is all.";
    };
    let apply = keys! {
        "apply!": names(), "Applies effects.";
        "to": whom(), "The default is the owner.";
        "while_active": flag(), "Removes the effects when the ability stops.";
    };
    vec![
        [apply, spec_settings()].concat(),
        [keys! { "remove!": names(), "Removes these effects."; }, removal.clone()].concat(),
        [keys! { "remove_matching!": list(shared("effect_filter")), "Removes the effects that these filters match."; }, removal].concat(),
    ]
}

fn other_acts() -> Vec<Keys> {
    vec![
        keys! {
            "send!": text(), "Sends an event.";
            "to": whom(), "The default is the owner.";
            "magnitude": formula(), "What the receiver reads as `event.magnitude`.";
        },
        keys! { "activate!": text(), "Tries to start another ability."; },
        keys! { "cancel_abilities!": names(), "Cancels the owner's other abilities that have these tags."; },
        keys! {
            "adjust_cooldown!": text(), "Changes the time left on an ability's cooldown.";
            "by!": formula(), "In seconds. A negative number shortens it.";
        },
        keys! {
            "cue!": text(), "Plays a cue.";
            "magnitude": formula(), "What the cue is told.";
            "looping": flag(), "It lasts until the ability stops.";
        },
        keys! { "give!": text(), "Gives the owner an item."; },
        keys! { "take!": text(), "Takes an item from the owner."; },
        keys! { "equip!": text(), "Equips a carried item."; },
        keys! { "stow!": text(), "Stows an item."; },
        keys! { "equip_next!": text(), "Swaps to the next item carried for this slot."; },
        keys! {
            "native!": text(), "Runs the game's own Rust step.";
            "arguments": list(formula()), "What the code is given.";
        },
    ]
}

fn waits() -> Vec<Keys> {
    let effects = || either([names(), shared("effect_filter")]);
    vec![
        keys! { "wait!": formula(), "Waits so many seconds."; },
        keys! { "wait_press!": text(), "Waits for the next press of this input."; },
        keys! { "wait_release!": text(), "Waits until this input is up."; },
        keys! {
            "wait_event!": text(), "Waits for an event.";
            "exact": flag(), "Events under this one do not count.";
            "each": steps(), "Runs for every such event. The step then never finishes.";
        },
        keys! { "wait_tag!": text(), "Waits until the owner holds this tag."; },
        keys! { "wait_tag_removed!": text(), "Waits until the owner lacks this tag."; },
        [
            keys! { "wait_attribute!": text(), "Waits for this attribute to change."; },
            watch(),
        ]
        .concat(),
        keys! { "wait_effect!": effects(), "Waits for such an effect to come."; },
        keys! { "wait_effect_removed!": effects(), "Waits for such an effect to go."; },
        montage(),
    ]
}

fn montage() -> Keys {
    let event = table(keys! {
        "at!": not_negative(), "Seconds into the clip.";
        "send": text(), "An event to send to the owner.";
        "steps": steps(), "Steps to run.";
    });
    keys! {
        "montage!": text(), "Plays an animation's cue, and waits for its end.";
        "length!": not_negative(), "Of the clip at rate 1, in seconds.";
        "rate": formula(), "How fast it plays. The default is 1.";
        "events": list(event), "What happens along the way.";
        "on_interrupt": steps(), "Runs if another montage takes over. Without it, the ability is cancelled.";
    }
}

fn spatial_steps() -> Vec<Keys> {
    let target = keys! {
        "target!": words(&["self", "instigator", "ray", "sphere", "cone", "point"]), "Replaces the ability's targets, from the owner's position and aim.";
        "range": formula(), "Of a ray, cone or point.";
        "radius": formula(), "Of a sphere or ray.";
        "angle": formula(), "The whole opening of a cone, in degrees.";
        "at": place(), "The centre of a sphere. The default is the owner.";
        "limit": count(), "The most targets, nearest first.";
        "through_walls": flag(), "Walls do not block it.";
        "confirm": text(), "An input to wait for first.";
        "cancel": text(), "An input that cancels the ability meanwhile.";
    };
    let motion = keys! {
        "move!": words(&["aim", "movement", "away", "toward", "up"]), "A dash or a knockback, with this heading.";
        "speed!": formula(), "In units a second.";
        "duration!": formula(), "In seconds.";
        "who": whom(), "The default is the owner, for whom the step waits.";
    };
    vec![
        [target, target_filter()].concat(),
        motion,
        [spawn(), spec_settings()].concat(),
    ]
}

fn spawn() -> Keys {
    let kinds = keys! {
        "projectile": text(), "The projectile of this name.";
        "zone": text(), "The zone of this name.";
        "archetype": text(), "An actor of this archetype.";
    };
    keys! {
        "spawn!": either([text(), table_with_one_of(kinds, Vec::new())]), "Makes a projectile, a zone or an actor.";
        "at": place(), "The default is the owner's position.";
        "turn": formula(), "Turns a projectile to the right, in degrees.";
        "tilt": formula(), "Raises a projectile, in degrees.";
        "while_active": flag(), "A zone ends with the ability.";
    }
}

fn nesting_steps() -> Vec<Keys> {
    vec![
        keys! {
            "branch!": formula(), "Runs one of two lists.";
            "then": steps(), "Runs if it is true.";
            "else": steps(), "Runs if it is false.";
        },
        keys! {
            "repeat!": formula(), "How often to run the steps, or \"forever\".";
            "every": formula(), "Seconds from one start to the next.";
            "steps!": steps(), "What is repeated.";
        },
        keys! { "parallel!": list(steps()), "Runs lists of steps together, until all have finished."; },
        keys! { "race!": list(steps()), "Runs lists of steps together, until one has finished."; },
    ]
}
