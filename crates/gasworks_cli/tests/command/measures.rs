//! `stop_when` and `measures`, against what can be worked out on paper.

use serde_json::Value;

use crate::on_file;

pub const PAPER: &str = include_str!("../v1/measures.toml");

/// Each second's blow kills with a chance of 1 in 4, so a kill takes 4 s on average, with a deviation of √12.
pub const DICE: &str = r#"
[attributes]
Health = { base = 1, min = 0 }

[effects]
Blow = { duration = "infinite", period = 1, execute_on_apply = false, modifiers = [{ attribute = "Health", add = "-chance(0.25)" }] }

[scenario]
actors = ["dummy"]
until = 500
stop_when = { attribute = "dummy.Health", at_most = 0 }
measures = { kill = { time_until = { attribute = "dummy.Health", at_most = 0 } } }
timeline = [{ apply = "Blow" }]
"#;

fn measures(options: &str, scenario: &str) -> Value {
    let output = on_file(&format!("simulate --json {options}"), scenario);
    output.exits(0).json()["scenarios"][0]["measures"].take()
}

#[test]
fn measures_are_as_on_paper_however_the_fight_is_played() {
    let on_paper = [
        ("kill", 8.0),
        ("half", 3.0),
        ("hero_dies", 0.0),
        ("burning", 0.5),
        ("burn", 0.5),
        ("casting", 0.0625),
        ("left", 0.0),
        ("ignitions", 1.0),
        ("dealt", 65.0),
        ("by_ignite", 20.0),
        ("wounds_a_second", 45.0 / 8.0),
        ("regained", 3.0),
        ("spilt", 3.0),
        ("spare", 5.0),
        ("above_half", 0.375),
        ("half_or_more", 0.5),
        ("half_or_less", 0.625),
        ("regains", 1.0),
        ("hero_burns", 0.0),
    ];
    for options in [
        "",
        "--runs 3",
        "--rtt 150",
        "--rtt 250 --runs 2",
        "--reload-every 0.7",
        "--set scenario.step=20",
    ] {
        let measures = measures(options, PAPER);
        for (name, value) in on_paper {
            assert_eq!(measures[name]["mean"], value, "{name} with `{options}`");
        }
        let parts = measures["dealt"]["breakdown"].as_array().unwrap().iter();
        let parts: Vec<_> = parts
            .map(|it| format!("{} {} {}", it["source"], it["ability"], it["mean"]))
            .collect();
        assert_eq!(
            parts,
            [r#""hero" "Strike" 45.0"#, r#""hero" "Ignite" 20.0"#]
        );
    }
}

#[test]
fn nothing_after_the_stop_counts_even_within_one_step() {
    let without_expectation = PAPER.replace(r#"{ at = 30, expect = "hero.Mana", is = 10 },"#, "");
    let early = without_expectation
        .replace("every = 2", "every = 0.7")
        .replace("period = 3", "period = 0.1");
    let [quick, exact] = ["--runs 1", ""].map(|options| measures(options, &early));
    assert_eq!(quick, exact);
    assert_eq!(quick["kill"]["mean"], 3.5);
    // 36 ticks of 2, into room for 3.
    assert_eq!(quick["spilt"]["mean"], 69.0);
}

#[test]
fn the_timeline_ends_at_the_stop() {
    let report = on_file("simulate --json", PAPER).exits(0).json()["scenarios"][0].take();
    assert_eq!(report["end"], 8.0);
    assert_eq!(
        report["timeline"].as_array().unwrap().last().unwrap()["at"],
        8.0
    );
}

#[test]
fn what_never_happens_has_no_time() {
    let measures = measures(
        "--set scenario.stop_when.dead=hero --set power=-4 --runs 2",
        PAPER,
    );
    assert_eq!(
        (&measures["kill"]["mean"], &measures["kill"]["count"]),
        (&Value::Null, &0.into())
    );
    on_file("simulate --set power=-4", PAPER).prints("never");
}

#[test]
fn the_interval_is_students_and_holds_the_true_mean() {
    let kill = measures("--runs 2000", DICE)["kill"].take();
    let [mean, deviation, low, high] = [
        &kill["mean"],
        &kill["deviation"],
        &kill["interval"][0],
        &kill["interval"][1],
    ]
    .map(|it| it.as_f64().unwrap());
    assert!(
        low < 4.0 && 4.0 < high && (deviation - 12f64.sqrt()).abs() < 0.3,
        "{kill}"
    );
    assert!(
        (high - mean - 1.96115 * deviation / 2000f64.sqrt()).abs() < 1e-5,
        "{kill}"
    );
    let few = measures("--runs 5", DICE)["kill"].take();
    let margin = few["interval"][1].as_f64().unwrap() - few["mean"].as_f64().unwrap();
    assert!(
        (margin * 5f64.sqrt() / few["deviation"].as_f64().unwrap() - 2.776445).abs() < 1e-4,
        "{few}"
    );
}

#[test]
fn a_mistake_in_a_measure_names_its_cause() {
    for (good, bad, said) in [
        (
            "time_until = { dead",
            "time_untl = { dead",
            "did you mean `time_until`?",
        ),
        ("below = 36", "belw = 36", "did you mean `below`?"),
        ("from = \"hero\"", "from = \"hreo\"", "did you mean `hero`?"),
        (
            "{ power = 6 }",
            "{ power = 6, speed = 1 }",
            "nothing uses `$speed`",
        ),
        (
            "Health = 65",
            "Mana = 65",
            "does not have the attribute `Mana`",
        ),
    ] {
        on_file("simulate", PAPER.replace(good, bad))
            .exits(2)
            .complains(said);
    }
}
