//! `[scenario]`.

use serde_json::{Value, json};

use super::maps::wall;
use super::shape::*;
use crate::simulation::{RESULTS, Topic};

pub(super) fn scenario() -> Value {
    let own = keys! {
        "content": names(), "More files and folders of content, relative to this file.";
        "variants": named(table(setting())), "Each is a fresh run. Its keys replace the shared ones, and its timeline is merged in.";
    };
    table([own, setting()].concat())
}

fn setting() -> Keys {
    let zone = table(keys! {
        "zone!": text(), "What it is.";
        "position!": vector(), "Its centre.";
        "level": number(), "Of its effects.";
        "team": team(), "For its `team` filter.";
    });
    let handler = table(keys! {
        "cue!": text(), "The cue that it handles, with those under it.";
        "overrides": flag(), "The handlers of its ancestors do not run.";
    });
    let roll = json!({ "type": "number", "minimum": 0, "exclusiveMaximum": 1 });
    keys! {
        "description": text(), "For the reader.";
        "actors": list(either([text(), actor()])), "Who takes part.";
        "timeline": list(shared("entry")), "Commands and expectations.";
        "seed": whole(0, u64::MAX), "Decides the rolls. The default is 0.";
        "rolls": list(roll), "The results of the first rolls.";
        "step": either([not_negative(), text()]), "The most that the clock advances at once, as 0.05 or \"60 Hz\". It changes no result.";
        "until": not_negative(), "Runs on to this time, after the last entry.";
        "walls": list(wall()), "Boxes between two corners.";
        "zones": list(zone), "Pickups and hazards.";
        "cue_handlers": list(either([text(), handler])), "The cues that a game would handle.";
    }
}

fn actor() -> Value {
    table(keys! {
        "name!": text(), "What the timeline calls it.";
        "archetype": text(), "Without one, it has every ability, and every attribute that no item brings.";
        "level": count(), "The default is 1.";
        "team": team(), "Without one, it is everybody's enemy.";
        "position": vector(), "Without one, it has no body to target or hit.";
        "radius": not_negative(), "Of its body. The default is 0.5.";
        "summoned": flag(), "The name is for the next actor that an ability spawns.";
    })
}

pub(super) fn entry() -> Value {
    let at =
        keys! { "at": not_negative(), "In seconds. Without it, the time of the entry above."; };
    let outcome = keys! {
        "repeat": count(), "How often to give the command.";
        "result": words(&RESULTS), "What the command must come to.";
    };
    let commands = [world_commands(), changes()].concat().into_iter();
    let explain = keys! { "explain!": text(), "Shows why an attribute, such as \"hero.Health\", has its value."; };
    let entries = (expectations().into_iter().chain([explain]))
        .chain(commands.map(|keys| [keys, outcome.clone()].concat()));
    either(entries.map(|keys| table([keys, at.clone()].concat())))
}

/// With the keys that name the actor.
fn of_actor(keys: Keys) -> Keys {
    let subject = keys! {
        "on": text(), "Which actor. It can be left out if there is only one.";
        "by": text(), "The same as `on`.";
    };
    [keys, subject].concat()
}

fn hit() -> Keys {
    let hit = table(keys! {
        "point": vector(), "Where it landed.";
        "normal": vector(), "Of the surface.";
        "distance": number(), "From the source.";
        "zone": text(), "The tag of the hit zone.";
    });
    keys! { "hit": hit, "Where it landed."; }
}

fn recipe(own: Keys) -> Keys {
    let spec = keys! {
        "level": number(), "Of the effect. The default is 1.";
        "set": named(number()), "Values by tag, which formulas read with `caller`.";
    };
    [own, spec, hit()].concat()
}

fn message(own: Keys) -> Keys {
    let payload = keys! {
        "from": text(), "The instigator.";
        "target": text(), "The actor that it is aimed at.";
        "magnitude": number(), "What formulas read as `event.magnitude`.";
        "tags": names(), "What formulas test with `event.has`.";
    };
    [own, payload, hit()].concat()
}

fn world_commands() -> Vec<Keys> {
    let parts = list(either(changes().into_iter().map(table)));
    vec![
        of_actor(
            keys! { "together!": parts, "Commands as one operation on one actor, so bounds apply only at its end."; },
        ),
        recipe(keys! {
            "make_spec!": text(), "Captures a source now, under this name, for `apply_spec`.";
            "effect!": text(), "Which effect.";
            "from!": text(), "The source.";
        }),
        keys! {
            "place!": text(), "Moves an actor.";
            "position!": vector(), "Where to.";
        },
        keys! { "despawn!": text(), "Removes an actor."; },
    ]
}

fn changes() -> Vec<Keys> {
    let naming_their_actor = [
        keys! {
            "die!": text(), "Kills an actor.";
            "from": text(), "The killer.";
        },
        keys! { "respawn!": text(), "Brings an actor back."; },
        keys! { "travel!": text(), "Takes an actor through a change of map."; },
        keys! {
            "init!": text(), "Writes a base, such as \"hero.Health\", without hooks or events.";
            "to!": number(), "The new base.";
        },
        keys! {
            "set!": text(), "Writes a base, such as \"hero.Health\".";
            "to!": number(), "The new base.";
        },
    ];
    let others = changes_with_options()
        .into_iter()
        .chain(plain_changes().into_iter().map(|key| vec![key]));
    others.map(of_actor).chain(naming_their_actor).collect()
}

fn changes_with_options() -> Vec<Keys> {
    vec![
        recipe(keys! {
            "apply!": text(), "Applies an effect.";
            "from": text(), "The source. The default is the target itself.";
        }),
        keys! {
            "remove!": text(), "Removes an effect.";
            "stacks": count(), "Taken from the oldest application. Without it, every application goes.";
        },
        keys! {
            "grant!": text(), "Grants an ability.";
            "level": number(), "The default is 1.";
            "input": text(), "In place of the ability's own.";
        },
        message(keys! { "activate!": text(), "Starts an ability."; }),
        message(keys! { "send!": text(), "Sends an event."; }),
        keys! {
            "adjust_cooldown!": text(), "Changes the time left on an ability's cooldown.";
            "seconds!": number(), "A negative number shortens it.";
        },
    ]
}

fn plain_changes() -> Keys {
    keys! {
        "apply_spec!": text(), "Applies what `make_spec` made.";
        "remove_tagged!": text(), "Removes the effects that have or grant this tag.";
        "add_tag!": text(), "Adds a loose tag.";
        "remove_tag!": text(), "Removes a loose tag.";
        "revoke!": text(), "Takes an ability away.";
        "activate_tagged!": text(), "Starts the abilities that have this tag.";
        "cancel!": text(), "Cancels an ability.";
        "end!": text(), "Ends an ability as finished.";
        "press!": text(), "Presses a button, and holds it.";
        "release!": text(), "Lets a button go.";
        "aim!": vector(), "Aims at a point, relative to the actor.";
        "steer!": vector(), "Sets the direction of a dash by movement. It does not walk.";
        "give!": text(), "Gives an item.";
        "take!": text(), "Takes an item away.";
        "equip!": text(), "Equips a carried item.";
        "stow!": text(), "Stows an item.";
        "set_level!": count(), "Changes the actor's level.";
        "set_team!": team(), "Changes the actor's team.";
        "set_avatar!": flag(), "Says whether the actor has a body.";
    }
}

fn expectations() -> Vec<Keys> {
    let is = |own: Keys, shape: Value| {
        let test = keys! {
            "is": shape, "What is expected.";
            "within": not_negative(), "How near a number must be. The default is 0.0001.";
        };
        [own, test].concat()
    };
    let limits = keys! {
        "at_least": number(), "It must be this or more.";
        "at_most": number(), "It must be this or less.";
        "above": number(), "It must be more than this.";
        "below": number(), "It must be less than this.";
    };
    let measure = |own, shape| [is(own, shape), limits.clone()].concat();
    let tally = |own| measure(own, either([number(), flag()]));
    let time = |own| measure(own, either([number(), words(&["infinite"])]));
    let attribute = keys! {
        "expect!": text(), "Tests an attribute, such as \"hero.Health\", or \"hero.level\".";
        "base": number(), "What its base must be.";
    };
    let tag = keys! {
        "expect_tag!": text(), "Tests how often a tag is held.";
        "exact": flag(), "Its descendants do not count.";
    };
    let of_an_actor = [
        tally(tag),
        is(
            keys! { "expect_query!": shared("query"), "Tests a query of tags."; },
            flag(),
        ),
        tally(keys! { "expect_stacks!": text(), "Tests an effect's stacks, from all sources."; }),
        time(keys! { "expect_time_left!": text(), "Tests the seconds until an effect ends."; }),
        tally(keys! { "expect_granted!": text(), "Tests how often an ability is granted."; }),
        tally(keys! { "expect_running!": text(), "Tests how many runs an ability has."; }),
        time(
            keys! { "expect_cooldown!": text(), "Tests the seconds until an ability's next charge."; },
        ),
        measure(
            keys! { "expect_charges!": text(), "Tests an ability's charges."; },
            number(),
        ),
        is(
            keys! { "expect_item!": text(), "Tests how an item is carried."; },
            words(&["equipped", "stowed", "none"]),
        ),
    ];
    let others = [
        measure(attribute, number()),
        is(
            keys! { "expect_state!": text(), "Tests whether an actor lives."; },
            words(&["alive", "dead", "no_avatar", "gone"]),
        ),
        is(
            keys! { "expect_position!": text(), "Tests where an actor is."; },
            vector(),
        ),
        tally(keys! { "expect_projectiles!": text(), "Tests how many of these are in flight."; }),
        tally(keys! { "expect_zones!": text(), "Tests how many of these there are."; }),
        tally(events()),
    ];
    of_an_actor
        .map(of_actor)
        .into_iter()
        .chain(others)
        .collect()
}

fn events() -> Keys {
    let mut results: Vec<_> = Topic::ALL
        .into_iter()
        .flat_map(Topic::results)
        .copied()
        .collect();
    results.sort_unstable();
    results.dedup();
    keys! {
        "expect_events!": words(&Topic::ALL.map(Topic::word)), "Tests the events of this kind so far.";
        "of": text(), "Only those about this attribute, tag, effect, ability, item or zone.";
        "on": text(), "Only those on this actor.";
        "from": text(), "Only those that this actor caused.";
        "result": words(&results), "Only those with this result.";
        "tagged": text(), "Only the cues, hits and received events that have this tag.";
        "handler": text(), "Only the cues that reach this one of `cue_handlers`.";
        "since": not_negative(), "Only those from this time on.";
        "times": list(number()), "The time of each, in order.";
        "names": names(), "The name of each, in order.";
        "results": list(words(&results)), "The result of each, in order.";
        "values": list(number()), "The value of each, in order.";
    }
}
