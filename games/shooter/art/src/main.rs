//! Makes the shooter's level, models, animations and sounds. `cargo run -p shooter_art` writes them.

mod clips;
mod figure;
mod gltf;
mod level;
mod material;
mod mesh;
mod props;
mod sound;
mod texture;
mod weapons;

use std::path::{Path, PathBuf};

fn files() -> Vec<(PathBuf, Vec<u8>)> {
    let models = [
        ("content/works.glb", level::works()),
        ("assets/figure.glb", figure::figure()),
        ("assets/hands.glb", figure::hands()),
        ("assets/props.glb", props::props()),
    ];
    let models = models.map(|(path, model)| (path.to_owned(), model.into_glb()));
    let sounds = sound::all().map(|(name, wav)| (format!("assets/{name}.wav"), wav));
    let game = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let files = models.into_iter().chain(sounds);
    files
        .map(|(path, bytes)| (game.join(path), bytes))
        .collect()
}

fn main() -> std::io::Result<()> {
    files()
        .into_iter()
        .try_for_each(|(path, bytes)| std::fs::write(path, bytes))
}

/// Other systems round sines differently.
#[cfg(target_os = "linux")]
#[test]
fn the_games_files_are_what_this_makes() {
    for (path, bytes) in files() {
        let is_current = std::fs::read(&path).is_ok_and(|found| found == bytes);
        assert!(
            is_current,
            "{} is out of date; run `cargo run -p shooter_art`",
            path.display()
        );
    }
}
