//! The `shooter` command, as a process.

use std::process::Command;

use serde_json::Value;

#[track_caller]
fn run(arguments: &str) -> Value {
    let mut shooter = Command::new(env!("CARGO_BIN_EXE_shooter"));
    let output = shooter
        .args(arguments.split(' '))
        .arg("--json")
        .output()
        .unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{err}{out}");
    serde_json::from_str(&out).unwrap()
}

#[test]
fn the_demo_converges_and_counts_its_shots() {
    let result = run("demo --clients 4 --seconds 20 --rtt 100 --loss 5");
    let count = |key: &str| result[key].as_u64().unwrap();
    assert_eq!(result["converged"], true);
    // How many agree depends on how busy the machine is, so `agreement` measures that on a virtual clock.
    assert!(
        (1..=count("shots")).contains(&count("shots_agreed")),
        "{result}"
    );
    assert!(
        count("hits_agreed") <= count("hits") && count("hits") < count("shots"),
        "{result}"
    );
}

#[test]
fn a_few_storms_are_clean() {
    assert_eq!(run("netsim --seeds 4")["failures"], serde_json::json!([]));
}

#[test]
fn the_help_offers_no_store_of_heroes() {
    let mut shooter = Command::new(env!("CARGO_BIN_EXE_shooter"));
    let output = shooter.args(["serve", "--help"]).output().unwrap();
    let help = String::from_utf8_lossy(&output.stdout);
    assert!(
        help.contains("--bind") && !help.contains("--store"),
        "{help}"
    );
}
