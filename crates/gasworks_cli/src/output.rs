//! Writing a plot, a table or a schema, but never over a designer's own data.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use gasworks::grammar::{FileKey, Key, parse_toml};
use gasworks::package::Package;
use gasworks::save::{self, Encoding};
use gasworks::unreal::UnrealFile;
use gasworks::{DataTable, Flaw, file};

use crate::diagnostic::Diagnostic;
use crate::files::{is_unreals, is_workbook};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// `inputs` are the canonical paths of what the command has read, which may have any name.
pub(crate) fn write(
    path: &Path,
    bytes: &[u8],
    inputs: &BTreeSet<PathBuf>,
) -> Result<(), Diagnostic> {
    let mistake = |why: String| Diagnostic::about(path.display(), why);
    // As after `--plot a.toml b.toml`, where the output's name was forgotten.
    if path.canonicalize().is_ok_and(|it| inputs.contains(&it)) || holds_data(path) {
        let why = "this is content or a save, and is not written over; name another file";
        return Err(mistake(why.into()));
    }
    file::write(path, bytes).map_err(|error| mistake(format!("cannot write the file: {error}")))
}

/// Whether two paths lead to one file, which need not exist yet.
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || identity(one).is_some_and(|found| Some(found) == identity(other))
}

/// The whole path of the file that a write would reach, through any symbolic links.
fn identity(path: &Path) -> Option<PathBuf> {
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..=MAX_LINKS {
        if let Ok(existing) = path.canonicalize() {
            return Some(existing);
        }
        let folder = path.parent()?.canonicalize().ok()?;
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Some(folder.join(path.file_name()?)),
        }
    }
    None
}

fn holds_data(path: &Path) -> bool {
    let mut bytes = Vec::new();
    if path.is_file() {
        // What cannot be read cannot be recognised, and writing it reports the cause.
        let _ = File::open(path).map(|it| it.take(save::MAX_BYTES as u64).read_to_end(&mut bytes));
    }
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("toml"))
        || is_workbook(path)
        || is_own_table(path, &bytes)
        || is_content(&bytes)
        || Package::is_package(&bytes)
        || Encoding::of(&bytes).is_some()
        || (!bytes.is_empty() && UnrealFile::from_bytes(path.to_string_lossy(), &bytes).is_ok())
}

/// Tables that this command writes start with this heading, and may be written again.
pub(crate) const FIRST_HEADING: &str = "scenario";

/// One with a mistake in it counts too.
fn is_own_table(path: &Path, bytes: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let header = text
        .lines()
        .next()
        .and_then(|it| it.strip_prefix(FIRST_HEADING));
    let is_export = header.is_some_and(|it| it.starts_with(",time") || it.contains(",runs,passed"));
    let has_rows = || match DataTable::read_all(path) {
        Ok(tables) => tables.iter().any(|it| it.rows().len() > 0),
        Err(errors) => errors
            .problems()
            .iter()
            .any(|it| it.line() > 0 && !matches!(it.flaw(), Flaw::Syntax(_))),
    };
    !bytes.is_empty() && is_unreals(path) && !is_export && has_rows()
}

/// Under any name, as a patch may have.
fn is_content(bytes: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    parse_toml(&text).is_ok_and(|root| FileKey::names().iter().any(|&key| root.contains_key(key)))
}
