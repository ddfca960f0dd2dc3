//! Bad input exits with 2, and names the file, the line and the cause.

use crate::{POTION, folder, gasworks, on_file, with_entry};

#[test]
fn a_misspelt_attribute_in_a_formula_is_underlined_with_the_nearest_name() {
    let output = on_file("simulate", POTION.replace("2 * Vigor", "2 * Vigour"));
    output
        .exits(2)
        .complains("unknown attribute `Vigour`; did you mean `Vigor`?")
        .complains("a.toml:12:35");
    output.complains(&format!(
        "12 | MaxHealth = {{ formula = \"80 + 2 * Vigour\" }}\n   | {}^^^^^^\n",
        " ".repeat(34)
    ));
    assert_eq!(output.out, "");
}

#[test]
fn a_bad_entry_names_its_line_and_cause() {
    for (entry, cause) in [
        (
            r#"{ apply = "Brun", on = "hero" }"#,
            "unknown effect `Brun`; did you mean `Burn`?",
        ),
        (
            r#"{ apply = "Burn", on = "hreo" }"#,
            "unknown actor `hreo`; did you mean `hero`?",
        ),
        (
            r#"{ aply = "Burn", on = "hero" }"#,
            "unknown key `aply`; did you mean `apply`?",
        ),
        (
            r#"{ apply = "Burn", on = "hero", levle = 2 }"#,
            "unknown key `levle`; did you mean `level`?",
        ),
        (r#"{ apply = "Burn" }"#, "this needs `on` or `by`"),
        (
            r#"{ apply = "Burn", on = "hero", level = nan }"#,
            "must be finite",
        ),
        (
            r#"{ apply = "Burn", on = "hero", repeat = 0 }"#,
            "a whole number from 1",
        ),
        (
            r#"{ apply = "Burn", activate = "Mend", on = "hero" }"#,
            "`activate` needs an entry of its own",
        ),
        (r#"{ at = 1 }"#, "this needs a command"),
        (r#"{ at = -1, die = "hero" }"#, "cannot be negative"),
        (
            r#"{ at = "1", die = "hero" }"#,
            "expected a number, found text",
        ),
        (r#"{ at = 1e12, die = "hero" }"#, "86400 seconds at most"),
        (
            r#"{ expect = "hero.Helth", is = 1 }"#,
            "did you mean `Health`?",
        ),
        (r#"{ expect = "Health", is = 1 }"#, "as in `hero.Health`"),
        (r#"{ expect = "hero.Health" }"#, "this needs `is`"),
        (
            r#"{ expect_events = "tiked", is = 0 }"#,
            "did you mean `ticked`?",
        ),
        (
            r#"{ expect_events = "ticked", from = "hero", is = 0 }"#,
            "cannot be chosen by this key",
        ),
        (
            r#"{ expect_events = "ticked", of = "Mend", is = 0 }"#,
            "unknown effect `Mend`",
        ),
        (
            r#"{ activate = "Mend", by = "hero", result = "coldown" }"#,
            "did you mean `cooldown`?",
        ),
        (
            r#"{ apply_spec = "shot", on = "hero" }"#,
            "no earlier `make_spec` makes `shot`",
        ),
        (
            r#"{ together = [{ die = "slime" }], on = "hero" }"#,
            "one operation changes one actor",
        ),
        (r#""wait""#, "expected a table, found text"),
        (r#"{ at = 1 die = "hero" }"#, "error"),
    ] {
        on_file("simulate", with_entry(entry))
            .exits(2)
            .complains(cause)
            .complains("a.toml:53:");
    }
}

#[test]
fn a_bad_setting_names_its_cause() {
    for (setting, cause) in [
        ("", "this needs `actors`"),
        ("actors = ['a', 'a']", "two actors are called `a`"),
        ("actors = ['a.b']", "no dot"),
        ("actors = ['a']\ntimelin = []", "did you mean `timeline`?"),
        ("actors = ['a']\nrolls = [1]", "below 1"),
        ("actors = ['a']\nstep = 0", "above 0"),
        (
            "actors = ['a']\nstep = 1e-6\nuntil = 100",
            "10000000 steps at most",
        ),
        (
            "actors = ['a']\ncontent = ['nowhere']",
            "no file or folder `nowhere`",
        ),
    ] {
        on_file("simulate", format!("[scenario]\n{setting}"))
            .exits(2)
            .complains(cause);
    }
}

#[test]
fn a_redirect_does_not_cover_children() {
    let file = include_str!("../cases/23_redirects.toml").replace("\"OLD\"", "\"Old.Child\"");
    on_file("simulate", file)
        .exits(2)
        .complains("unknown tag `Old.Child`");
}

#[test]
fn every_bad_entry_is_reported_in_one_run() {
    let json = on_file(
        "simulate --json",
        POTION.replace("on = \"hero\"", "on = \"heor\""),
    )
    .exits(2)
    .json();
    let lines: Vec<_> = json["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| problem["line"].as_u64().unwrap())
        .collect();
    assert_eq!(lines, [53, 54, 60, 63]);
}

#[test]
fn a_run_with_too_many_events_is_stopped() {
    let content = "effects.Buzz = { duration = 'infinite', period = 0.0001 }";
    let scenario =
        "[scenario]\nactors = ['a']\nstep = 86400\nuntil = 86400\ntimeline = [{ apply = 'Buzz' }]";
    on_file("simulate", format!("{content}\n{scenario}"))
        .exits(2)
        .complains("500000 events at most");
}

#[test]
fn what_cannot_be_read_or_run_says_why() {
    let folder = folder(&[
        ("latin.toml", &b"\n# caf\xe9"[..]),
        ("content.toml", b"format = 1"),
        ("empty/notes.txt", b""),
    ]);
    gasworks(&folder, "simulate missing.toml")
        .exits(2)
        .complains("missing.toml")
        .complains("cannot read the file");
    gasworks(&folder, "simulate latin.toml")
        .exits(2)
        .complains("latin.toml:2:6")
        .complains("not UTF-8");
    gasworks(&folder, "simulate empty")
        .exits(2)
        .complains("no `.toml` file");
    gasworks(&folder, "simulate content.toml")
        .exits(2)
        .complains("no `[scenario]`");
    gasworks(&folder, "simulate").exits(2).complains("<PATH>");
    gasworks(&folder, "--help").exits(0).prints("Examples:");
    on_file("simulate --explain hero.Helth", POTION)
        .exits(2)
        .complains("did you mean `Health`?");
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let output = on_file(
        "simulate",
        with_entry(r#"{ apply = "\u001b[31m", on = "hero" }"#),
    );
    assert!(!output.exits(2).err.contains('\u{1b}'));
}

#[test]
fn a_timeline_with_too_many_entries_is_refused() {
    let entries = "{},".repeat(100_001);
    on_file("simulate", with_entry(&entries))
        .exits(2)
        .complains("100000 entries at most");
}

#[test]
fn a_character_pasted_from_a_document_is_named() {
    for (text, cause) in [
        ("format =\u{a0}1", "special space"),
        ("tags.Wet = “Soaked”", "curly quote"),
    ] {
        on_file("check", text).exits(2).complains(cause);
    }
}
