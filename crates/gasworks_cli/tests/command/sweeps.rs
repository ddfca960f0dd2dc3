//! `--set`, `--sweep`, `--threads` and `--report`.

use serde_json::{Value, json};

use crate::measures::{DICE, PAPER};
use crate::{POTION, folder, gasworks, on_file};

fn column(rows: &Value, pointer: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row.pointer(pointer).unwrap().clone())
        .collect()
}

#[test]
fn set_changes_content_and_the_scenario() {
    for (setting, seconds) in [
        ("effects.Burn.duration=5", 6.0),
        ("effects.Burn.modifiers.Health.add=-45", 2.0),
        ("power=61", 0.0),
        ("scenario.actors.dummy.attributes.Health=30", 3.0),
    ] {
        let report = on_file(&format!("simulate --json --set {setting}"), PAPER).json();
        assert_eq!(
            report["scenarios"][0]["measures"]["kill"]["mean"], seconds,
            "{setting}"
        );
    }
}

#[test]
fn an_unknown_path_gets_the_nearest_name() {
    for (setting, meant) in [
        ("effects.Bern.duration=4", "Burn"),
        ("effects.Burn.duraton=4", "duration"),
        ("efects.Burn.duration=4", "effects"),
        ("scenario.untl=4", "until"),
        ("scenario.actors.hreo.level=4", "hero"),
        ("powr=4", "power"),
    ] {
        for option in ["--set", "--sweep"] {
            let output = on_file(&format!("simulate {option} {setting}"), PAPER);
            output
                .exits(2)
                .complains(&format!("did you mean `{meant}`?"));
        }
    }
}

#[test]
fn a_setting_reaches_the_variant_that_overrides_it() {
    let scenario = format!(
        "{PAPER}\n[scenario.variants]\nplain = {{}}\nweak = {{ parameters = {{ power = 1 }} }}"
    );
    let kills = |options| {
        column(
            &on_file(&format!("simulate --json {options}"), &scenario).json()["scenarios"],
            "/measures/kill/mean",
        )
    };
    assert_eq!(kills(""), json!([8.0, 16.0]));
    assert_eq!(kills("--set power=61"), json!([0.0, 0.0]));
}

#[test]
fn a_grid_has_a_row_for_each_cell_whether_or_not_expectations_hold() {
    let folder = folder(&[("a.toml", PAPER)]);
    let sweep = "simulate a.toml --sweep power=6,61 --sweep effects.Burn.duration=4..5:0.5";
    let rows = gasworks(&folder, &format!("{sweep} --json --csv out.csv"))
        .exits(1)
        .json()["sweep"]
        .take();
    assert_eq!(
        column(&rows, "/values/effects.Burn.duration"),
        json!([4, 4.5, 5, 4, 4.5, 5])
    );
    assert_eq!(
        column(&rows, "/measures/kill/mean"),
        json!([8.0, 8.0, 6.0, 0.0, 0.0, 0.0])
    );
    assert_eq!(
        column(&rows, "/passed"),
        json!([true, true, true, false, false, false])
    );
    let table = std::fs::read_to_string(folder.path().join("out.csv")).unwrap();
    assert!(table.starts_with("scenario,power,effects.Burn.duration,runs,passed,kill,kill (low)"));
    assert_eq!(table.lines().count(), 7);
    assert!(
        table
            .lines()
            .nth(3)
            .unwrap()
            .starts_with("a.toml,6,5,1,true,6,")
    );
    gasworks(&folder, &format!("{sweep} --csv out.csv"))
        .exits(1)
        .prints("FAIL at line")
        .prints("6 cells, 1 run each: 3 failed");
}

#[test]
fn steps_of_a_tenth_are_tenths_and_a_bad_range_is_refused() {
    let rows = on_file(
        "simulate --json --sweep effects.Blow.period=0.1..0.4:0.1",
        DICE,
    )
    .json()["sweep"]
        .take();
    assert_eq!(
        column(&rows, "/values/effects.Blow.period"),
        json!([0.1, 0.2, 0.3, 0.4])
    );
    for (values, said) in [
        ("6..2", "never lead"),
        ("1..2:0", "never lead"),
        ("1..1e9", "at most"),
        ("a..b", "not a number"),
        ("tables.Nope", "unknown table"),
    ] {
        on_file(
            &format!("simulate --sweep effects.Blow.period={values}"),
            DICE,
        )
        .exits(2)
        .complains(said);
    }
}

#[test]
fn without_measures_a_sweep_shows_the_attributes_that_change() {
    let rows = on_file("simulate --json --sweep scenario.seed=1,2", POTION)
        .exits(0)
        .json()["sweep"]
        .take();
    assert!(
        rows[1]["measures"]["hero.Health"]["mean"].is_number(),
        "{rows}"
    );
}

#[test]
fn the_number_of_threads_changes_nothing() {
    for options in [
        "--runs 700",
        "--runs 700 --show dummy.Health",
        "--runs 90 --sweep effects.Blow.period=1..40",
    ] {
        let [one, five] = [1, 5].map(|threads| {
            on_file(
                &format!("simulate --json {options} --threads {threads}"),
                DICE,
            )
        });
        assert_eq!(one.exits(0).out, five.out);
    }
}

#[test]
fn no_export_is_written_over_a_games_own_table() {
    let table = "Name,Damage\nSword,12\nSword,13\n";
    let folder = folder(&[
        ("a.toml", DICE),
        ("Weapons.csv", table),
        ("book.xlsx", "PK"),
        ("fix.patch", "[patch]"),
    ]);
    for export in ["--csv Weapons.csv", "--report book.xlsx", "--csv fix.patch"] {
        gasworks(&folder, &format!("simulate a.toml {export}"))
            .exits(2)
            .complains("is not written over");
    }
    assert_eq!(
        std::fs::read_to_string(folder.path().join("Weapons.csv")).unwrap(),
        table
    );
}

#[test]
fn names_stay_text_in_the_table_and_in_the_report() {
    let folder = folder(&[(
        "a.toml",
        DICE.replace("{ kill =", r#"{ "=1+</script><b>" ="#),
    )]);
    gasworks(
        &folder,
        "simulate a.toml --sweep scenario.description=@x,y --csv out.csv --report out.html",
    )
    .exits(0);
    let [table, page] =
        ["out.csv", "out.html"].map(|it| std::fs::read_to_string(folder.path().join(it)).unwrap());
    assert!(
        table.contains(",'=1+</script><b>,") && table.contains("a.toml,'@x,"),
        "{table}"
    );
    assert!(!page.contains("<b>") && page.matches("</script>").count() == 2);
}
