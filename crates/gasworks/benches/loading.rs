//! How the time to load content grows with its size: `cargo bench -p gasworks --bench loading`.

use std::fmt::Write;
use std::time::{Duration, Instant};

use gasworks::package::Package;
use gasworks::{Content, ContentBuilder, EffectId};

const SIZES: [usize; 2] = [10_000, 100_000];
const ROUNDS: usize = 5;
const EFFECTS_PER_FILE: usize = 1_000;

/// Effects of four shapes, with formulas, tags, stacking and links to one another.
fn effect(index: usize) -> String {
    let (attribute, tag, earlier) = (index % 100, index % 1_000, index / 2);
    let body = match index % 4 {
        0 => format!(
            "modifiers = [{{ attribute = 'A{attribute}', add = '{index} + 0.1 * source.A0' }}]"
        ),
        1 => format!(
            "duration = 5\ngrants_tags = ['State.T{tag}']\nmodifiers = [{{ attribute = 'A{attribute}', multiply = 1.5 }}]"
        ),
        2 => format!(
            "duration = 'Growth(level)'\nperiod = 1\nstacking = {{ limit = 3 }}\nmodifiers = [{{ attribute = 'A{attribute}', add = '2 * stacks' }}]"
        ),
        _ => format!("application = {{ forbids = ['State.T{tag}'] }}\nadditional = ['E{earlier}']"),
    };
    format!("[effects.E{index}]\n{body}\n")
}

fn package(effects: usize, per_file: usize) -> Package {
    let mut shared = String::from("curves.Growth.keys = [[1, 2], [10, 20]]\n");
    (0..100).for_each(|index| _ = writeln!(shared, "attributes.A{index} = 10"));
    (0..1_000).for_each(|index| _ = writeln!(shared, "tags.'State.T{index}' = ''"));
    let mut package = Package::default();
    package.insert_source("shared.toml", shared);
    for first in (0..effects).step_by(per_file) {
        let text: String = (first..first + per_file).map(effect).collect();
        package.insert_source(format!("{first}.toml"), text);
    }
    package
}

fn time(builder: impl Fn() -> ContentBuilder, effects: usize) -> Duration {
    let start = Instant::now();
    let content = builder().build().expect("the content should load");
    let elapsed = start.elapsed();
    assert_eq!(content.all::<EffectId>().len(), effects);
    elapsed
}

/// The best of some rounds for each size, taken in turn so that both meet the same machine.
fn report(form: &str, per_file: impl Fn(usize) -> usize) {
    let files = SIZES.map(|size| {
        package(size, per_file(size))
            .to_bytes()
            .expect("it should fit")
    });
    let mut best = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        for ((best, bytes), size) in best.iter_mut().zip(&files).zip(SIZES) {
            *best = time(|| Content::builder().file("game.gwpack", bytes), size).min(*best);
        }
    }
    let [small, large] = best;
    println!(
        "{form}: {} effects in {small:.2?}, {} in {large:.2?}, {:.1} times as long",
        SIZES[0],
        SIZES[1],
        large.div_duration_f64(small)
    );
}

fn main() {
    report("1,000 effects a file", |_| EFFECTS_PER_FILE);
    report("all in one file", |size| size);
}
