//! Every scenario file in the repository passes.

use crate::gasworks;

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
}

#[test]
fn the_worked_cases_pass() {
    passes("tests/cases");
}

#[test]
fn the_example_passes() {
    passes("../../examples/potion.toml");
}
