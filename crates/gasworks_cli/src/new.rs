//! `gasworks new`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gasworks::file;
use gasworks::grammar::parse_toml;
use walkdir::WalkDir;

use crate::Status;
use crate::console::Console;
use crate::diagnostic::Diagnostic;

/// It is written last, so a folder without it is unfinished.
const MANIFEST: &str = "Cargo.toml";

/// The path and the text of each file in a template's folder.
macro_rules! files_in {
    ($folder:literal) => {
        files_in!($folder: "README.md", "content/game.toml", "src/game.rs", "src/main.rs", "src/tests.rs", "src/window.rs")
    };
    ($folder:literal: $($path:literal),*) => {[
        (".gitignore", "/target\n"),
        $(($path, include_str!(concat!("../", $folder, "/", $path))),)*
        // Under its own name, it would keep the folder out of this crate's package.
        (MANIFEST, include_str!(concat!("../", $folder, "/Cargo.toml.template"))),
    ]};
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Template {
    /// Two mages, seen from above. The tutorial explains it
    TopDown,
    /// A first-person game with a rifle
    Shooter,
}

impl Template {
    fn files(self) -> [(&'static str, &'static str); 8] {
        match self {
            Self::TopDown => files_in!("starter"),
            Self::Shooter => files_in!("starter_shooter"),
        }
    }

    fn what_its_test_does(self) -> &'static str {
        match self {
            Self::TopDown => "casts a fireball",
            Self::Shooter => "lands a head shot",
        }
    }
}

/// Cargo's own folders, which no program may be named after, and the game's dependencies.
const TAKEN: [&str; 6] = [
    "build",
    "deps",
    "examples",
    "incremental",
    "bevy",
    "bevy_gasworks",
];

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gasworks new duel --path ~/gasworks
  gasworks new frag --template shooter --path ~/gasworks
  gasworks new games/duel --git file:///srv/git/gasworks")]
pub(crate) struct Options {
    /// The folder to make, whose last part names the game
    #[arg(value_name = "NAME")]
    folder: PathBuf,
    /// The kind of game
    #[arg(long, value_enum, default_value = "top-down")]
    template: Template,
    #[command(flatten)]
    source: Source,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Source {
    /// Take Gasworks from this git repository
    #[arg(long, value_name = "URL")]
    git: Option<String>,
    /// Take Gasworks from this checkout
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
}

pub(crate) fn run(options: &Options, console: &mut Console) -> Status {
    let (folder, test) = (
        options.folder.display(),
        options.template.what_its_test_does(),
    );
    match create(options) {
        Ok(()) => {
            console.print(format!(
                "Made {folder}. There, `cargo test` {test} over a slow link, and\n\
                 `cargo run --release --features window` plays. The rules are in content/game.toml."
            ));
            Status::Passed
        }
        Err(why) => {
            console.report(&[Diagnostic::about(folder, why)]);
            Status::BadInput
        }
    }
}

fn create(
    Options {
        folder,
        template,
        source,
    }: &Options,
) -> Result<(), String> {
    let (name, source) = (package_name(folder)?, source.dependency()?);
    let files: BTreeMap<_, _> = template
        .files()
        .iter()
        .map(|(file, text)| {
            let text = text.replace("{name}", name).replace("{source}", &source);
            (folder.join(file), text)
        })
        .collect();
    let is_in_the_way = |path: &&Path| path.symlink_metadata().is_ok() && !path.is_dir();
    if let Some(obstacle) = folder.ancestors().find(is_in_the_way) {
        let obstacle = obstacle.display();
        return Err(format!("`{obstacle}` is there already, and is no folder"));
    }
    if folder.is_dir() && !is_empty_or_unfinished(folder, &files) {
        return Err("this folder is there already, and is not empty".to_owned());
    }
    let mut made = Vec::new();
    for (file, _) in template.files() {
        let path = folder.join(file);
        if let Err(error) = write(&path, &files[&path], &mut made) {
            for path in made.iter().rev() {
                // The first error is the one to report, and a retry takes up what is left.
                let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
            }
            return Err(format!("cannot write {file}: {error}"));
        }
    }
    Ok(())
}

/// Writes a file with the folders above it, and adds to `made` those that were not there.
fn write(path: &Path, text: &str, made: &mut Vec<PathBuf>) -> io::Result<()> {
    let is_missing = |path: &&Path| path.symlink_metadata().is_err();
    let missing: Vec<_> = path.ancestors().take_while(is_missing).collect();
    made.extend(missing.into_iter().rev().map(PathBuf::from));
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    file::write(path, text.as_bytes())
}

/// Whether the folder holds nothing but what a killed `new` would have left of these files.
fn is_empty_or_unfinished(folder: &Path, files: &BTreeMap<PathBuf, String>) -> bool {
    let is_ours = |path: &Path| match files.get(path) {
        _ if path.ends_with(MANIFEST) => false,
        Some(text) => fs::read(path).is_ok_and(|found| found == text.as_bytes()),
        None if path.is_dir() => files.keys().any(|file| file.starts_with(path)),
        None => file::is_staging_file(path),
    };
    let mut entries = WalkDir::new(folder).min_depth(1).into_iter();
    entries.all(|entry| entry.is_ok_and(|entry| is_ours(entry.path())))
}

fn package_name(folder: &Path) -> Result<&str, String> {
    let name = folder.file_name().and_then(|name| name.to_str());
    let name = name.unwrap_or_default();
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "-_".contains(it);
    if !name.starts_with(|it: char| it.is_ascii_alphabetic()) || !name.chars().all(is_allowed) {
        Err("a game's name starts with a letter, and has only a to z, digits, `-` and `_`".into())
    } else if TAKEN.contains(&name.replace('-', "_").as_str()) {
        Err(format!("Cargo cannot build a game named `{name}`"))
    } else {
        Ok(name)
    }
}

impl Source {
    /// The key and value that tell Cargo where Gasworks is.
    fn dependency(&self) -> Result<String, String> {
        let (key, value) = match &self.git {
            Some(url) if url.contains("://") => ("git", url.clone()),
            Some(url) => {
                return Err(format!(
                    "`{url}` is no URL; start it with `https://`, `ssh://` or `file://`"
                ));
            }
            None => (
                "path",
                library_in(self.path.as_deref().unwrap_or(Path::new(".")))?,
            ),
        };
        Ok(format!("{key} = {}", toml::Value::String(value)))
    }
}

/// The whole path of `bevy_gasworks`, from that of the checkout or of the crate itself.
fn library_in(checkout: &Path) -> Result<String, String> {
    let is_library = |folder: &PathBuf| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        let manifest = parse_toml(&manifest).unwrap_or_default();
        let name = manifest
            .get("package")
            .and_then(|it| it.get_ref().get("name"));
        name.and_then(|it| it.get_ref().as_str()) == Some("bevy_gasworks")
    };
    let candidates = [checkout.join("crates/bevy_gasworks"), checkout.to_owned()];
    let library = candidates
        .into_iter()
        .find(is_library)
        .ok_or_else(|| format!("`{}` is not a checkout of Gasworks", checkout.display()))?;
    let whole = std::path::absolute(library).map_err(|error| error.to_string())?;
    whole
        .into_os_string()
        .into_string()
        .map_err(|path| format!("Cargo cannot name `{}`, which is not UTF-8", path.display()))
}
