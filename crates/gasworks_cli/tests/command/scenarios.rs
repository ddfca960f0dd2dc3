//! Every scenario file in the repository passes, alone and under lag.

use crate::{gasworks, on_file};

fn passes(path: &str) {
    let output = gasworks(
        env!("CARGO_MANIFEST_DIR"),
        &format!("simulate --json {path}"),
    );
    if output.code != 0 {
        gasworks(
            env!("CARGO_MANIFEST_DIR"),
            &format!("simulate --quiet {path}"),
        )
        .exits(0);
    }
    for scenario in output.exits(0).json()["scenarios"].as_array().unwrap() {
        let lines = scenario["timeline"].as_array().unwrap();
        let expects_faults = lines.iter().any(|line| {
            line["subject"]
                .as_str()
                .is_some_and(|subject| subject.contains("`fault`"))
        });
        assert!(
            lines.iter().any(|line| line["type"] == "expectation"),
            "{} expects nothing",
            scenario["file"]
        );
        assert!(
            expects_faults || lines.iter().all(|line| line["event"] != "fault"),
            "{} has a fault",
            scenario["file"]
        );
    }
    passes_under_lag(path);
}

fn passes_under_lag(path: &str) {
    // An unoptimised build on a busy machine must not run out of time.
    let arguments = format!("simulate --quiet --rtt 150 --time-limit 3600 {path}");
    gasworks(env!("CARGO_MANIFEST_DIR"), &arguments).exits(0);
}

#[test]
fn the_worked_cases_pass() {
    passes("tests/cases");
}

#[test]
fn the_examples_pass() {
    passes("../../examples/potion.toml");
    passes("../../examples/duel.toml");
    passes_under_lag("../../examples/balance");
    passes_under_lag("../../games/arena/balance.toml");
    passes_under_lag("../../examples/mage.toml");
}

#[test]
fn the_shipped_content_spares_allies_and_the_dead() {
    passes("tests/shipped/potion.toml");
    passes("tests/shipped/starter.toml");
    passes("tests/shipped/arena.toml");
}

#[test]
fn the_other_rules_and_features_pass() {
    passes("tests/rules");
}

const MECHANICS: &str = "../../examples/mechanics";

fn passes_on_the_mechanics(command: &str) {
    let arguments = format!("{command} --time-limit 3600 {MECHANICS}");
    gasworks(env!("CARGO_MANIFEST_DIR"), &arguments).exits(0);
}

#[test]
fn the_mechanics_pass_and_are_all_in_the_cookbook() {
    passes(MECHANICS);
    gasworks(
        env!("CARGO_MANIFEST_DIR"),
        &format!("check --deny-warnings {MECHANICS}"),
    )
    .exits(0);
    let index = include_str!("../../../../examples/mechanics/README.md");
    let folder = std::fs::read_dir(format!("{}/{MECHANICS}", env!("CARGO_MANIFEST_DIR")));
    let names = folder
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    let unlisted: Vec<_> = names
        .filter(|name| !index.contains(&format!("]({name})")))
        .collect();
    assert_eq!(unlisted, ["README.md"]);
}

#[test]
fn the_mechanics_pass_at_250_ms() {
    passes_on_the_mechanics("simulate --quiet --rtt 250");
}

#[test]
fn the_mechanics_are_clean_under_random_input() {
    passes_on_the_mechanics("netsim --seeds 1 --seconds 4");
}

#[test]
fn no_timeline_changes_by_saving_and_loading() {
    for path in [MECHANICS, "tests/v1/between_actors.toml"] {
        let timelines = |options| {
            let arguments = format!("simulate --json --time-limit 3600 {options} {path}");
            gasworks(env!("CARGO_MANIFEST_DIR"), &arguments)
                .exits(0)
                .out
                .clone()
        };
        assert!(timelines("") == timelines("--reload-every 0.11"), "{path}");
    }
}

#[test]
fn no_timeline_depends_on_the_step_size() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rules")).unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let timeline = |step| {
            let stepped = text.replace("[scenario]", &format!("[scenario]\nstep = {step}"));
            on_file("simulate", stepped).exits(0).out.clone()
        };
        assert_eq!(timeline("0.007"), timeline("3600"), "{}", path.display());
    }
}

#[test]
fn the_manuals_scenario_passes() {
    let page = include_str!("../../../../docs/scenarios.md");
    let sample = page
        .split("```")
        .find_map(|block| block.strip_prefix("toml"));
    for command in ["simulate", "simulate --rtt 150"] {
        on_file(command, sample.unwrap())
            .exits(0)
            .prints("2 expectations: 0 failed");
    }
}

#[test]
fn the_recipes_pass_and_are_what_the_manual_shows() {
    passes("../../examples/recipes");
    let page = include_str!("../../../../docs/recipes.md").replace("\r\n", "\n");
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/recipes");
    let recipes: Vec<_> = page.split("\n## ").skip(1).collect();
    assert_eq!(recipes.len(), std::fs::read_dir(folder).unwrap().count());
    for recipe in recipes {
        let name = recipe.lines().next().unwrap().to_lowercase();
        let file = std::fs::read_to_string(format!("{folder}/{name}.toml")).unwrap();
        let block = format!("```toml\n{}```", file.replace("\r\n", "\n"));
        assert!(
            recipe.contains(&block),
            "docs/recipes.md does not show {name}.toml as it is"
        );
    }
}
