//! The command, as a designer or a game runs it.

mod bad_input;
mod balance;
mod brute_force;
mod check;
mod exports;
mod frozen;
mod inspect;
mod lag;
mod levels;
#[cfg(target_os = "linux")]
mod machine_limits;
mod measures;
mod natives;
mod netsim;
mod new;
mod pack;
mod released;
mod rotation;
mod rotation_with_rolls;
mod scenarios;
mod schema;
mod simulate;
mod sweeps;
mod walk;

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const POTION: &str = include_str!("../../../../examples/potion.toml");

struct Output {
    code: i32,
    out: String,
    err: String,
}

impl Output {
    #[track_caller]
    fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    fn prints(&self, text: &str) -> &Self {
        assert!(self.out.contains(text), "`{text}` is not in:\n{}", self.out);
        self
    }

    #[track_caller]
    fn complains(&self, text: &str) -> &Self {
        assert!(self.err.contains(text), "`{text}` is not in:\n{}", self.err);
        self
    }

    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

fn gasworks(folder: &(impl AsRef<Path> + ?Sized), arguments: &str) -> Output {
    let output = Command::new(env!("CARGO_BIN_EXE_gasworks"))
        .current_dir(folder)
        .args(arguments.split_whitespace())
        .output()
        .unwrap();
    Output {
        code: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }
    folder
}

/// Runs `gasworks ARGUMENTS a.toml`.
fn on_file(arguments: &str, contents: impl AsRef<[u8]>) -> Output {
    gasworks(
        &folder(&[("a.toml", contents)]),
        &format!("{arguments} a.toml"),
    )
}

/// The potion's content and actors, with one entry on line 53.
fn with_entry(entry: &str) -> String {
    format!(
        "{}timeline = [\n{entry}\n]",
        POTION.split_once("timeline = [").unwrap().0
    )
}
