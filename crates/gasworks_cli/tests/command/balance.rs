//! `compare`, `solve` and `weights`, and the manual's page on them.

use crate::measures::{DICE, PAPER};
use crate::{folder, gasworks, on_file};

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[test]
fn compare_lists_what_moved_and_fails_unless_that_is_allowed() {
    let folder = folder(&[
        ("old/a.toml", PAPER),
        ("new/a.toml", &PAPER.replace("duration = 4", "duration = 5")),
    ]);
    let report = gasworks(&folder, "compare old new --runs 3 --json")
        .exits(1)
        .json();
    let moved = report["moved"].as_array().unwrap();
    let kill = moved.iter().find(|it| it["measure"] == "kill").unwrap();
    assert_eq!(
        [
            &kill["old"]["mean"],
            &kill["new"]["mean"],
            &kill["change"]["mean"]
        ],
        [8.0, 6.0, -2.0]
    );
    assert!(moved.iter().all(|it| it["measure"] != "dealt"));
    gasworks(&folder, "compare old new --runs 3 --allow 100")
        .exits(0)
        .prints("-25.0%");
    gasworks(&folder, "compare old old --runs 3")
        .exits(0)
        .prints("0 moved");
}

#[test]
fn compare_tells_a_change_from_other_luck() {
    // Rolls go by the effect's name, so the renamed one has the same odds and other luck.
    let (renamed, likelier) = (DICE.replace("Blow", "Swat"), DICE.replace("0.25", "0.4"));
    let folder = folder(&[
        ("old.toml", DICE),
        ("renamed.toml", &renamed),
        ("likelier.toml", &likelier),
    ]);
    let mean = |file| {
        gasworks(&folder, &format!("simulate {file} --runs 100 --json")).json()["scenarios"][0]["measures"]["kill"]["mean"].take()
    };
    assert_ne!(mean("old.toml"), mean("renamed.toml"));
    gasworks(
        &folder,
        "compare old.toml renamed.toml --sweep scenario.seed=0..1900:100",
    )
    .exits(0);
    gasworks(&folder, "compare old.toml likelier.toml")
        .exits(1)
        .prints("1 moved");
}

#[test]
fn compare_takes_a_patch_a_package_or_scenarios_of_its_own() {
    let (content, scenario) = PAPER.split_once("[scenario]").unwrap();
    let folder = folder(&[
        ("game/rules.toml", content),
        ("game/fight.toml", &format!("[scenario]{scenario}")),
        (
            "tests/fight.toml",
            &format!("[scenario]\ncontent = '../game/rules.toml'{scenario}"),
        ),
    ]);
    gasworks(&folder, "pack game --output old.gwpack").exits(0);
    std::fs::write(
        folder.path().join("game/fix.toml"),
        "[patch]\neffects.Burn.duration = 5",
    )
    .unwrap();
    for versions in [
        "game game/fix.toml",
        "old.gwpack game",
        "old.gwpack game tests",
    ] {
        gasworks(&folder, &format!("compare {versions} --runs 2"))
            .exits(1)
            .prints("-25.0%");
    }
}

/// The dummy loses `Power` and twice `Skill` in each second.
const STEADY: &str = r#"
[attributes]
Health = { base = 1000, min = 0 }
Power = 10
Skill = 5
Charm = 3
Might = { formula = "Power + 2 * Skill" }
Luck = { base = 1, max = 1 }

[effects]
Blow = { duration = "infinite", period = 1, execute_on_apply = false, modifiers = [{ attribute = "Health", add = "-Might" }] }

[scenario]
actors = ["dummy"]
until = 10
measures = { damage = { damage = "dummy.Health" } }
timeline = [{ apply = "Blow" }]
"#;

#[test]
fn solve_finds_the_value_that_paper_gives() {
    let output = on_file(
        "solve --vary attributes.Power=0..50 --goal damage=273 --within 0.01 --runs 1 --json",
        STEADY,
    );
    let value = output.exits(0).json()["solutions"][0]["value"]
        .as_f64()
        .unwrap();
    assert!((value - 17.3).abs() < 0.001, "{value}");
}

#[test]
fn solve_says_when_no_value_will_do() {
    on_file(
        "solve --vary attributes.Power=0..5 --goal damage=273 --runs 1",
        STEADY,
    )
    .exits(1)
    .prints("No attributes.Power from 0 to 5")
    .prints("5 gives 150");
    on_file(
        "solve --vary attributes.Power=0..50 --goal damage=275 --whole --runs 1",
        STEADY,
    )
    .exits(1)
    .prints("17 gives 270, and 18 gives 280");
    on_file("solve --vary attributes.Power=0..5 --goal damge=1", STEADY)
        .exits(2)
        .complains("did you mean `damage`?");
}

#[test]
fn weights_are_those_on_paper() {
    let report = on_file("weights --maximise damage --runs 2 --json", STEADY)
        .exits(0)
        .json();
    let weights = report["scenarios"][0]["weights"].as_array().unwrap();
    let of = |name: &str| weights.iter().find(|it| it["attribute"] == name).unwrap();
    assert_eq!(weights[0]["attribute"], "Skill");
    for (name, per_point, relative) in [
        ("Skill", 20.0, 1.0),
        ("Power", 10.0, 0.5),
        ("Charm", 0.0, 0.0),
    ] {
        assert_eq!(
            [&of(name)["per_point"]["mean"], &of(name)["relative"]],
            [per_point, relative]
        );
    }
    assert_eq!(of("Luck")["raised_by"], 0.0);
    on_file("weights --maximise damage --raise Might", STEADY)
        .exits(2)
        .complains("Might");
}

/// All but the whole table, which takes minutes without optimisation. `.ci/report` runs that.
#[test]
fn the_manuals_commands_print_what_it_shows() {
    let page = include_str!("../../../../docs/balance.md");
    let sessions = page.split("```console\n$ gasworks ").skip(1);
    let sessions = sessions.map(|it| it.split_once("\n```").unwrap().0.split_once('\n').unwrap());
    let quick: Vec<_> = sessions
        .filter(|(command, _)| !command.contains("--report"))
        .collect();
    assert_eq!(quick.len(), 3);
    for (command, shown) in quick {
        let mut output = gasworks(PROJECT, command);
        output.out = output.out.replace(std::path::MAIN_SEPARATOR, "/");
        shown
            .lines()
            .filter(|line| line.trim() != "...")
            .for_each(|line| _ = output.prints(line));
    }
}

#[test]
fn the_example_measures_the_same_on_a_server_and_through_saves() {
    let measures = |options| {
        let output = gasworks(
            PROJECT,
            &format!("simulate examples/balance --set class=Mage --runs 2 --json {options}"),
        );
        output.exits(0).json()["scenarios"][0]["measures"].take()
    };
    assert_eq!(measures("--reload-every 1.3"), measures(""));
    assert_eq!(measures("--rtt 150"), measures(""));
}

#[test]
fn an_attribute_that_wins_lost_fights_is_the_best() {
    let hard = "examples/balance --set tables.Enemies.Troll.Damage=17 --runs 30 --raise Intellect=1 --raise Vigor=5";
    let report = gasworks(
        PROJECT,
        &format!("weights {hard} --minimise time_to_kill --json"),
    )
    .json();
    let best = &report["scenarios"][0]["weights"][0];
    assert_eq!(best["attribute"], "Vigor");
    assert!(best["share_of_runs"]["mean"].as_f64().unwrap() > 0.3);
}

#[test]
fn compare_warns_of_what_only_one_version_has() {
    let renamed = PAPER.replace("\nkill =", "\nslay =");
    let folder = folder(&[
        ("old/a.toml", PAPER),
        ("old/b.toml", DICE),
        ("new/a.toml", &renamed),
    ]);
    let output = gasworks(&folder, "compare old new --runs 2");
    for lacking in ["this scenario", "the measure `kill`", "the measure `slay`"] {
        output.complains(&format!("the other version lacks {lacking}"));
    }
}
