//! `gasworks new`.

use std::fs;
use std::path::{Path, PathBuf};

use gasworks::internal::parse_toml;

use crate::Status;
use crate::console::Console;
use crate::diagnostic::Diagnostic;

macro_rules! starter {
    ($path:literal) => {
        ($path, include_str!(concat!("../starter/", $path)))
    };
}

const FILES: [(&str, &str); 8] = [
    // Under its own name, it would keep the folder out of this crate's package.
    ("Cargo.toml", starter!("Cargo.toml.template").1),
    (".gitignore", "/target\n"),
    starter!("README.md"),
    starter!("content/game.toml"),
    starter!("src/game.rs"),
    starter!("src/main.rs"),
    starter!("src/tests.rs"),
    starter!("src/window.rs"),
];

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
  gasworks new games/duel --git file:///srv/git/gasworks")]
pub(crate) struct Options {
    /// The folder to make, whose last part names the game
    #[arg(value_name = "NAME")]
    folder: PathBuf,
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
    let folder = options.folder.display();
    match create(options) {
        Ok(()) => {
            console.print(format!(
                "Made {folder}. There, `cargo test` casts a fireball over a slow link, and\n\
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

fn create(Options { folder, source }: &Options) -> Result<(), String> {
    let (name, source) = (package_name(folder)?, source.dependency()?);
    if folder.read_dir().is_ok_and(|mut it| it.next().is_some()) {
        return Err("this folder is there already, and is not empty".to_owned());
    }
    FILES.iter().try_for_each(|(file, text)| {
        let text = text.replace("{name}", name).replace("{source}", &source);
        let path = folder.join(file);
        (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::write(&path, text))
            .map_err(|error| format!("cannot write {file}: {error}"))
    })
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
        let name = (manifest.get("package")).and_then(|it| it.get_ref().get("name"));
        name.and_then(|it| it.get_ref().as_str()) == Some("bevy_gasworks")
    };
    let candidates = [checkout.join("crates/bevy_gasworks"), checkout.to_owned()];
    let library = (candidates.into_iter().find(is_library))
        .ok_or_else(|| format!("`{}` is not a checkout of Gasworks", checkout.display()))?;
    let whole = std::path::absolute(library).map_err(|error| error.to_string())?;
    (whole.into_os_string().into_string())
        .map_err(|path| format!("Cargo cannot name `{}`, which is not UTF-8", path.display()))
}
