//! Variables that nothing reads, and formulas and steps that look into what is not there.

use super::{case, check, pressed};

const READ_X: &str = "{ cue = 'GameplayCue.Glow', magnitude = 'x' }";

#[test]
fn a_variable_must_be_used() {
    check([
        case(
            pressed(&[
                "{ let = [»'x = 1', 'y = 2'] }",
                &READ_X.replace("'x'", "'y'"),
            ]),
            "no formula of the ability uses",
            &[("magnitude = 'y'", "magnitude = 'x + y'")],
        ),
        case(
            pressed(&[
                "{ target = 'self' }",
                "{ »keep = 'mark' }",
                "{ apply = 'Hit', to = 'targets' }",
            ]),
            "mark",
            &[("to = 'targets'", "to = 'mark'")],
        ),
    ]);
}

#[test]
fn an_effect_must_have_what_is_read_or_changed() {
    check([
        case(
            pressed(&["{ adjust_effect = 'Slow', »pool = 1 }"]),
            "has no `pool`",
            &[("pool = 1", "time = 1")],
        ),
        case(
            pressed(&["{ cue = 'GameplayCue.Glow', magnitude = »'time_to_tick(Slow)' }"]),
            "has no `period`",
            &[("time_to_tick", "time_left")],
        ),
        case(
            pressed(&["{ cue = 'GameplayCue.Glow', magnitude = »'cooldown(X)' }"]),
            "has no `cooldown`",
            &[("steps = [", "cooldown = 1\nsteps = ['commit',")],
        ),
        case(
            pressed(&[
                "{ target = 'self' }",
                "{ cue = 'GameplayCue.Glow', magnitude = »'toward(Spite)' }",
            ]) + "[attributes.Spite]",
            "is always 0",
            &[("[attributes.Spite]", "[attributes.Spite]\nper_actor = true")],
        ),
    ]);
}

#[test]
fn a_summon_must_have_what_it_inherits() {
    check([case(
        pressed(&["{ spawn = 'Imp', »inherit = { Power = 2 } }"])
            + "[archetypes.Imp]\nattributes = ['Health']",
        "which the summon lacks",
        &[("['Health']", "['Power']")],
    )]);
}

#[test]
fn a_talent_and_a_ward_must_match_an_ability() {
    let keys = [
        "alters = [{ »abilities = ['Wet'], time = { add = 1 } }]",
        "intercepts = { »abilities = ['Wet'] }",
    ];
    check(keys.map(|key| {
        case(
            pressed(&["{ wait = 1 }"]) + "[effects.Y]\nduration = 1\n" + key,
            "matches no ability",
            &[("input = 'Fire'", "input = 'Fire'\ntags = ['Wet']")],
        )
    }));
}
