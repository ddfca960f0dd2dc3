//! `gasworks netsim`.

use gasworks_cli::Status;

use crate::lag::with_unpredictable_code;
use crate::{gasworks, on_file};

const DUEL: &str = include_str!("../../../../examples/duel.toml");

#[test]
fn a_seed_gives_the_same_clean_match_on_any_number_of_threads() {
    let play = |options: &str| {
        let arguments = format!("netsim --json --seconds 4 --time-limit 3600 {options}");
        on_file(&arguments, DUEL).exits(0).json()["scenarios"][0]["network"].clone()
    };
    let both = play("--seeds 2 --threads 2");
    assert_eq!((&both["seeds"], &both["joins"]), (&2.into(), &8.into()));
    for cause in ["other_actor", "late_input"] {
        assert!(both["corrections"][cause].as_u64() > Some(0), "{both}");
    }
    let alone = [0, 1].map(|seed| play(&format!("--first-seed {seed} --seeds 1 --threads 1")));
    assert_ne!(alone[0], alone[1]);
    let cues = alone.map(|it| it["cues"].as_u64().unwrap());
    assert_eq!(both["cues"], cues[0] + cues[1]);
}

#[test]
fn an_ability_without_an_input_is_predicted_too_and_its_failure_names_a_seed() {
    let (status, out) = with_unpredictable_code("netsim --first-seed 7 --seeds 1", "", "");
    assert_eq!(status, Status::Failed, "{out}");
    assert!(
        out.contains("`--first-seed 7 --seeds 1` repeats it"),
        "{out}"
    );

    let triggered = "triggers = [{ attribute = 'Gold', below = -1 }],";
    let (status, out) = with_unpredictable_code("netsim --seeds 1", triggered, "");
    assert_eq!(status, Status::Passed, "{out}");
}

#[test]
fn more_abilities_than_there_can_be_inputs_share_them() {
    let ability = |number| format!("abilities.A{number}.steps = [{{ cue = 'GameplayCue.A' }}]\n");
    let abilities: String = (0..40).map(ability).collect();
    let file = format!("{abilities}tags.'GameplayCue.A' = ''\nscenario.actors = ['hero']");
    let report = on_file("netsim --seeds 1 --seconds 3 --json", file)
        .exits(0)
        .json();
    assert!(report["scenarios"][0]["network"]["cues"].as_u64() > Some(0));
}

#[test]
fn the_timelines_commands_are_played_and_its_expectations_are_not() {
    let file = r#"
        attributes.Health = 1
        scenario.actors = ["hero"]
        scenario.timeline = [{ at = 0.51, die = "hero" }, { expect = "hero.Health", is = 2 }]
    "#;
    on_file("netsim --seeds 2 --seconds 1", file)
        .exits(0)
        .prints("2 deaths");
}

#[test]
fn the_shipped_content_is_clean() {
    for game in ["arena", "starter"] {
        let arguments =
            format!("netsim tests/shipped/{game}.toml --seeds 1 --seconds 4 --time-limit 3600");
        gasworks(env!("CARGO_MANIFEST_DIR"), &arguments).exits(0);
    }
}

#[test]
fn a_link_that_is_slow_to_come_back_is_waited_for_before_the_match_is_judged() {
    let long_backlog = "../../examples/mechanics/16_bouncing_grenade.toml --variant alone";
    let long_silence = "tests/rules/between_actors.toml --variant a_tether_holds";
    for (scenario, seed) in [(long_backlog, 72), (long_silence, 46)] {
        let arguments =
            format!("netsim {scenario} --first-seed {seed} --seeds 1 --time-limit 3600");
        gasworks(env!("CARGO_MANIFEST_DIR"), &arguments).exits(0);
    }
}

#[test]
fn bad_input_is_refused() {
    on_file("netsim", "attributes.Health = 1")
        .exits(2)
        .complains("there is no `[scenario]`");
    on_file("netsim --seeds 0", DUEL).exits(2);
    on_file(
        "netsim --first-seed 3 --seeds 1 --seconds 86400 --time-limit 0.001",
        DUEL,
    )
    .exits(2)
    .complains("`--time-limit` allows more; `--first-seed 3 --seeds 1` repeats it");
    let crowd: Vec<_> = (0..129).map(|number| format!("a{number}")).collect();
    on_file("netsim", format!("scenario.actors = {crowd:?}"))
        .exits(2)
        .complains("128 actors at most");
}
