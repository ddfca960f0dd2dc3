//! A key that loads and can never have an effect is warned of, at its place, in a game too.

mod abilities;
mod between;
mod effects;
mod lookups;
mod specs;
mod targets;
mod world;

use gasworks::Content;

const SHARED: &str = "
tags = { Wet = '', 'Wet.Soaked' = '', Data = '', Event = '', 'GameplayCue.Glow' = '' }
inputs = { Fire = '', Back = '' }
attributes.Health = { base = 100, min = 0, max = 100 }
attributes.Power = 1
effects.Hit.modifiers = [{ attribute = 'Health', add = -1 }]
effects.Slow.duration = 1
";

/// Content with one idle key.
struct Case {
    /// `»` stands where the warning must point.
    text: String,
    says: &'static str,
    /// Each replaces a piece of the text, and leaves no warning.
    mends: &'static [(&'static str, &'static str)],
}

fn case(text: impl Into<String>, says: &'static str, mends: &'static [(&str, &str)]) -> Case {
    Case {
        text: text.into(),
        says,
        mends,
    }
}

fn load(text: &str) -> Content {
    let builder = Content::builder().toml("shared.toml", SHARED);
    let content = builder.toml("case.toml", text).build();
    content.unwrap_or_else(|errors| panic!("{text}\n{errors}"))
}

fn warnings(text: &str) -> Vec<String> {
    load(text)
        .warnings()
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[track_caller]
fn check(cases: impl IntoIterator<Item = Case>) {
    let mut failures = Vec::new();
    for Case { text, says, mends } in cases {
        let (before, after) = text.split_once('»').unwrap();
        let text = format!("{before}{after}");
        let line = before.split('\n').count();
        let column = before.rsplit('\n').next().unwrap().len() + 1;
        let place = format!("case.toml:{line}:{column}: ");
        let found = warnings(&text);
        if !matches!(&found[..], [only] if only.starts_with(&place) && only.contains(says)) {
            failures.push(format!("{text}\nexpected {place}{says}, got {found:#?}"));
        }
        assert!(!mends.is_empty());
        for (old, new) in mends {
            let mended = text.replacen(old, new, 1);
            let found = warnings(&mended);
            if !found.is_empty() {
                failures.push(format!("{mended}\nexpected nothing, got {found:#?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

/// An ability that only a button starts, with these steps, one on each line.
fn pressed(steps: &[&str]) -> String {
    format!(
        "[abilities.X]\ninput = 'Fire'\nsteps = [\n{}\n]\n",
        steps.join(",\n")
    )
}
