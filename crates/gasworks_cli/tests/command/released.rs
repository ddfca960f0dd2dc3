//! Scripts rely on these flags and JSON keys. More may come, but none may go or change its type.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{folder, gasworks};

const MANUAL: &str = concat!(
    include_str!("../../../../docs/command.md"),
    include_str!("../../../../docs/unreal-files.md"),
    include_str!("../../../../docs/balance.md"),
);

const FLAGS: [(&str, &str); 11] = [
    ("check", "--deny-warnings --json"),
    (
        "simulate",
        "--explain --timeline -q --quiet --plot --csv --report --fight --rtt --loss --reload-every --set --sweep --runs --seed --variant --show --threads --time-limit --json",
    ),
    (
        "compare",
        "--allow --set --sweep --runs --seed --variant --show --threads --time-limit --json",
    ),
    (
        "solve",
        "--vary --goal --whole --within --set --sweep --runs --seed --variant --show --threads --time-limit --json",
    ),
    (
        "weights",
        "--minimise --maximise --actor --raise --set --sweep --runs --seed --variant --show --threads --time-limit --json",
    ),
    (
        "netsim",
        "--seeds --first-seed --seconds --threads --variant --time-limit --json",
    ),
    (
        "rotation",
        "--minimise --maximise --seconds --by --only --without --step --time-limit --variant --json",
    ),
    ("schema", "-o --output"),
    ("pack", "-o --output --asset --json"),
    ("inspect", "--json"),
    ("new", "--template --git --path"),
];

const GAME: &str = r#"
tags.Critical = ""
redirects.Crit = "Critical"
curves.Growth.keys = [[1, 2]]
attributes.Health = 100
executions.Strike = { outputs = { attribute = "Health", add = "-random(1, 9)" }, outcome.tags = "Critical" }
effects.Hit.executions = "Strike"
abilities.Jab = { cooldown = 1, steps = ["commit", { apply = "Hit", to = "targets" }] }
project = { default_map = "A", server_default_map = "A", default_mode = "B", server_default_mode = "B", map_prefixes.C = "B", mode_aliases.D = "B", max_players = 2, max_spectators = 1, online_subsystem = "E" }
[scenario]
actors = ["mage", "dummy"]
variants.only = {}
parameters.Who = "dummy"
measures.Lost = { damage = "$Who.Health" }
timeline = [
  { apply = "Hit", on = "dummy", from = "mage" },
  { activate = "Jab", by = "mage" },
  { explain = "dummy.Health" },
  { expect = "dummy.Health", is = 0 },
]
"#;

#[test]
fn flags_stay_and_are_in_the_manual() {
    for (command, flags) in FLAGS {
        let help = gasworks(".", &format!("{command} --help")).out;
        let options = help.split_once("Options:").unwrap().1.lines();
        let listed = options.flat_map(|line| {
            let words = line.split_whitespace().map(|it| it.trim_end_matches(','));
            // A dash alone starts an item in a list of values.
            words.take_while(|word| word.starts_with('-') && *word != "-")
        });
        let listed: Vec<_> = listed.filter(|it| !["-h", "--help"].contains(it)).collect();
        assert_eq!(listed.join(" "), flags);
        assert!(listed.iter().all(|flag| MANUAL.contains(flag)), "{flags}");
    }
}

/// Each path that leads to a value, with that value's type. Content's own names become `*`.
fn shapes(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Array(items) => {
            return items
                .iter()
                .for_each(|item| shapes(item, &format!("{path}[]"), found));
        }
        Value::Object(fields) => {
            for (key, value) in fields {
                let is_name = key.starts_with(char::is_uppercase);
                assert!(
                    is_name || MANUAL.contains(&format!("`{key}`")),
                    "{path}.{key} is not in the manual"
                );
                shapes(
                    value,
                    &format!("{path}.{}", if is_name { "*" } else { key }),
                    found,
                );
            }
            return;
        }
        Value::Null => return,
        Value::Bool(_) => "flag",
        Value::Number(_) => "number",
        Value::String(_) => "text",
    };
    found.insert(format!("{path}: {kind}"));
}

#[test]
fn json_keeps_its_shape_and_is_in_the_manual() {
    let root = folder(&[
        ("a.toml", GAME),
        ("fix.toml", "[patch]\nexecutions.Strike.outputs.add = -20"),
        ("bad.toml", "attributes.A = 'B'"),
        ("T.csv", "---,BaseValue,MinValue,MaxValue\nSet.Crit,1,0,2"),
        (
            "save.json",
            include_str!("../../../gasworks/tests/saves/v1/world.json"),
        ),
    ]);
    let package = include_bytes!("../../../gasworks/tests/files/version_1.gwpack");
    std::fs::write(root.path().join("old.gwpack"), package).unwrap();
    let mut found = BTreeSet::new();
    for (title, arguments, code) in [
        ("check", "check bad.toml", 2),
        ("simulate", "simulate a.toml", 1),
        (
            "simulate --runs",
            "simulate a.toml --runs 3 --show dummy.Health",
            1,
        ),
        (
            "simulate --sweep",
            "simulate a.toml --runs 3 --sweep Who=dummy",
            1,
        ),
        ("compare", "compare a.toml fix.toml --runs 9", 1),
        (
            "solve",
            "solve a.toml --vary executions.Strike.outputs.add=-9..-1 --goal Lost=5 --runs 2",
            0,
        ),
        ("weights", "weights a.toml --maximise Lost --runs 2", 0),
        ("netsim", "netsim a.toml --seeds 1 --seconds 1", 0),
        (
            "rotation",
            "rotation a.toml --minimise dummy.Health --seconds 2",
            0,
        ),
        ("pack", "pack a.toml", 0),
        ("inspect package", "inspect a.gwpack", 0),
        ("inspect package", "inspect old.gwpack", 0),
        ("inspect save", "inspect save.json", 0),
        ("inspect unreal", "inspect T.csv", 0),
    ] {
        let json = gasworks(&root, &format!("{arguments} --json"))
            .exits(code)
            .json();
        assert_eq!(json["passed"], code == 0);
        assert!(json["problems"].is_array(), "{arguments}");
        shapes(&json, &format!("{title} "), &mut found);
    }
    let listed = BTreeSet::from_iter(include_str!("../v1/json.txt").lines().map(String::from));
    let (gone, new) = (&listed - &found, &found - &listed);
    assert!(gone.is_empty(), "scripts rely on {gone:#?}");
    assert!(new.is_empty(), "add these to tests/v1/json.txt: {new:#?}");
}

#[test]
fn a_mistake_on_the_command_line_is_json_too_and_has_no_file() {
    let json = gasworks(".", "check --json --nonsense").exits(2).json();
    assert_eq!(json["passed"], false);
    assert_eq!(json["problems"][0].get("file"), Some(&Value::Null));
}

#[test]
fn so_is_a_mistake_in_a_setting() {
    let root = folder(&[("a.toml", GAME)]);
    for option in [
        "--set effects.Hti.chance=1",
        "--set Whom=mage",
        "--sweep Who=tables.None",
    ] {
        let json = gasworks(&root, &format!("simulate a.toml --json {option}"))
            .exits(2)
            .json();
        assert_eq!(
            json["problems"][0].get("file"),
            Some(&Value::Null),
            "{option}"
        );
    }
}
