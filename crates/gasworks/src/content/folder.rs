//! Which files of a folder are content, and which only look like it.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::source::MAX_FILE_BYTES;
use super::{Flaw, LevelFiles, Problem};

/// What the files of a content folder end in.
pub(crate) const EXTENSIONS: [&str; 6] = ["toml", "ini", "csv", "tsv", "json", "xlsx"];

const SPREADSHEETS: &[&str] = &[
    "xlsm", "xlsb", "xls", "ods", "fods", "numbers", "gsheet", "tab", "psv",
];
const OTHER_DATA: &[&str] = &[
    "yaml", "yml", "ron", "xml", "json5", "jsonc", "jsonl", "tml", "cfg", "conf",
];

/// The content files at a path: the file itself, or a folder's at any depth.
///
/// [`ContentBuilder::path`](crate::ContentBuilder::path) reads these. A tool that reads them itself,
/// as to keep their text, lists them with this and passes it to
/// [`ContentBuilder::found_in`](crate::ContentBuilder::found_in).
#[derive(Clone, Debug, Default)]
pub struct ContentFolder {
    /// The content files, in order of name.
    pub files: Vec<PathBuf>,
    /// The glTF files and buffers among the rest, which maps may name.
    pub level_files: Vec<PathBuf>,
    /// The `.tsv` files and workbooks that were found, as opposed to named.
    pub(super) dispensable: Vec<PathBuf>,
    /// What looks like content but is not read, each with the remedy.
    unread: Vec<(PathBuf, &'static str)>,
}

impl ContentFolder {
    /// Lists a path. Hidden files are editors' and tools', and are left out. A folder without
    /// content is an error.
    pub fn list(path: &Path) -> io::Result<Self> {
        let mut folder = Self::default();
        if !path.is_dir() {
            folder.files.push(path.into());
            return Ok(folder);
        }
        let is_visible = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.path());
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_visible) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => folder.add(entry.into_path()),
                Ok(_) => {}
                // Emacs marks a file that is being edited with a hidden link that leads nowhere.
                Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => {}
                Err(error) => return Err(with_cause(&error)),
            }
        }
        folder.forget_exported();
        if !folder.files.is_empty() {
            return Ok(folder);
        }
        let why = "this folder has no `.toml` file, and none of Unreal's";
        Err(io::Error::other(match folder.unread.first() {
            Some((file, remedy)) => format!("{why}. {} is not read; {remedy}", file.display()),
            None => why.into(),
        }))
    }

    fn add(&mut self, file: PathBuf) {
        if is_lock(&file) {
            return;
        }
        if has_extension(&file, &["tsv", "xlsx"]) {
            if file
                .metadata()
                .is_ok_and(|it| it.len() > MAX_FILE_BYTES as u64)
            {
                return self
                    .unread
                    .push((file, "it is larger than a content file may be, so split it"));
            }
            self.dispensable.push(file.clone());
        }
        if has_extension(&file, &EXTENSIONS) {
            self.files.push(file);
        } else if LevelFiles::is_named(&file.to_string_lossy()) {
            self.level_files.push(file);
        } else if let Some(remedy) = remedy_for(&file) {
            self.unread.push((file, remedy));
        }
    }

    /// `Stats.ods` is at home beside the `Stats.csv` that was exported from it.
    fn forget_exported(&mut self) {
        let read: HashSet<_> = self
            .files
            .iter()
            .map(|file| file.with_extension(""))
            .collect();
        self.unread.retain(|(file, _)| {
            has_extension(file, &["tsv"]) || !read.contains(&file.with_extension(""))
        });
    }

    /// A warning for each kind of file that is not read, since a folder of assets may have thousands.
    pub(super) fn warnings(&self, is_ignored: impl Fn(&str) -> bool) -> Vec<Problem> {
        let stem = |file: &Path| {
            file.file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        for (file, remedy) in &self.unread {
            if !is_ignored(&stem(file)) {
                by_kind
                    .entry((file.extension(), remedy))
                    .or_default()
                    .push(file);
            }
        }
        let warning = |((_, remedy), files): ((_, _), Vec<&PathBuf>)| {
            let subject = match files.len() - 1 {
                0 => "this file is".into(),
                others => format!("this file and {others} more of its kind are"),
            };
            let ignore = super::import::how_to_declare(&stem(files[0]), "ignored");
            let why = format!("{subject} not read; {remedy}. If it is not content, {ignore}");
            Problem::about(files[0].display().to_string(), Flaw::Invalid(why))
        };
        by_kind.into_iter().map(warning).collect()
    }
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}

/// Excel keeps such a file beside each that is open.
fn is_lock(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b"~$") && !has_extension(file, &["toml", "ini"])
}

/// How to make a file that looks like content into one that is read.
fn remedy_for(file: &Path) -> Option<&'static str> {
    if has_extension(file, SPREADSHEETS) {
        Some("save it as `.csv` or `.xlsx`")
    } else if has_extension(file, &["uasset"]) {
        Some("export a table from Unreal's editor as `.csv` or `.json`")
    } else if has_extension(file, OTHER_DATA) {
        Some("content is `.toml`, or Unreal's `.ini`, `.csv`, `.tsv` or `.json`")
    } else if !has_extension(file, &["txt"]) {
        None
    } else if has_extension(&file.with_extension(""), &EXTENSIONS) {
        Some("take `.txt` off its name")
    } else {
        starts_with_columns(file).then_some("if it is a table, end its name in `.tsv`")
    }
}

/// Spreadsheets save a table with tabs as `.txt`.
fn starts_with_columns(file: &Path) -> bool {
    let mut start = Vec::new();
    // What cannot be read is no table.
    let _ = File::open(file).and_then(|file| file.take(1024).read_to_end(&mut start));
    let text = encoding_rs::UTF_8.decode(&start).0;
    text.lines()
        .next()
        .is_some_and(|line| line.trim().contains('\t'))
}

fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    let found = file.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| found.eq_ignore_ascii_case(known))
}

/// The walker's own message leaves out what the system said.
fn with_cause(error: &walkdir::Error) -> io::Error {
    io::Error::other(match (error.path(), error.io_error()) {
        (Some(path), Some(cause)) => format!("{}: {cause}", path.display()),
        (None, Some(cause)) => cause.to_string(),
        (_, None) => error.to_string(),
    })
}
