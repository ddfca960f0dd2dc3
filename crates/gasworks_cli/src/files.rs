//! The files that paths on the command line stand for.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gasworks::ContentBuilder;
use gasworks::internal::parse_toml;
use gasworks::package::Package;
use toml::de::DeTable;
use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::Diagnostic;

const MAX_FILE_MEGABYTES: usize = 32;

pub(crate) struct File {
    pub path: PathBuf,
    /// The same for two paths to one file.
    pub identity: PathBuf,
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl File {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let (name, limit, mut bytes) = (
            path.display().to_string(),
            MAX_FILE_MEGABYTES << 20,
            Vec::new(),
        );
        let length = std::fs::File::open(path)
            .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
        if length
            .map_err(|error| Diagnostic::about(&name, format!("cannot read the file: {error}")))?
            > limit
        {
            return Err(Diagnostic::about(
                name,
                format!("a file may have {MAX_FILE_MEGABYTES} MB at most; split it"),
            ));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let file = Self::new(path, name, text.into_owned());
        match file
            .text
            .find(char::REPLACEMENT_CHARACTER)
            .filter(|_| malformed && file.is_toml())
        {
            Some(at) => Err(Diagnostic::at(
                &file,
                at..at,
                "this is not UTF-8; save the file as UTF-8",
            )),
            None => Ok(file),
        }
    }

    fn new(path: &Path, name: String, text: String) -> Self {
        let line_starts = std::iter::once(0)
            .chain(text.match_indices('\n').map(|(newline, _)| newline + 1))
            .collect();
        Self {
            path: path.into(),
            identity: path.canonicalize().unwrap_or_else(|_| path.into()),
            name,
            text,
            line_starts,
        }
    }

    /// One of a package's files, which lies as if the package were its folder.
    fn in_package(package: &Path, name: &str, text: &str) -> Self {
        let mut file = Self::new(
            package,
            format!("{}/{name}", package.display()),
            text.into(),
        );
        file.identity.push(name);
        file
    }

    /// Whether it is not one of Unreal's files.
    pub fn is_toml(&self) -> bool {
        !is_unreals(Path::new(&self.name))
    }

    /// One of Unreal's files reads as an empty table. The core reports its mistakes.
    pub fn parse(&self) -> Result<DeTable<'_>, Diagnostic> {
        parse_toml(if self.is_toml() { &self.text } else { "" }).map_err(|error| match error.span {
            Some(span) => Diagnostic::syntax(self, span, &error.message),
            None => Diagnostic::about(&self.name, error.message),
        })
    }

    /// The number of the line that holds a byte, and the bytes of that line without its ending.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let (start, next) = (
            self.line_starts[line - 1],
            self.line_starts
                .get(line)
                .copied()
                .unwrap_or(self.text.len()),
        );
        (
            line,
            start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len(),
        )
    }
}

/// Whether a file is named as one of Unreal's.
pub(crate) fn is_unreals(path: &Path) -> bool {
    has_extension(path, &["ini", "csv", "tsv", "json"])
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let found = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| found.eq_ignore_ascii_case(known))
}

fn read_package(path: &Path) -> Vec<Result<File, Diagnostic>> {
    match Package::read(path) {
        Ok(package) => package
            .sources()
            .map(|(name, text)| Ok(File::in_package(path, name, text)))
            .collect(),
        Err(error) => vec![Err(Diagnostic::about(path.display(), error))],
    }
}

/// The file itself, a package's files, or a folder's at any depth. Hidden files are editors' and tools'.
pub(crate) fn read_all(path: &Path) -> Vec<Result<File, Diagnostic>> {
    if Package::is_at(path) {
        return read_package(path);
    }
    if !path.is_dir() {
        return vec![File::read(path)];
    }
    let visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let is_content = |entry: &DirEntry| {
        entry.file_type().is_file() && has_extension(entry.path(), ContentBuilder::EXTENSIONS)
    };
    let read = |entry: Result<DirEntry, walkdir::Error>| match entry {
        Ok(entry) => is_content(&entry).then(|| File::read(entry.path())),
        Err(error) => Some(Err(Diagnostic::about(path.display(), error))),
    };
    let files: Vec<_> = WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(visible)
        .filter_map(read)
        .collect();
    if files.is_empty() {
        vec![Err(Diagnostic::about(
            path.display(),
            "this folder has no `.toml` file, and none of Unreal's",
        ))]
    } else {
        files
    }
}
