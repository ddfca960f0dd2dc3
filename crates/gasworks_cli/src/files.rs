//! The files that paths on the command line stand for.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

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
        let line_starts = std::iter::once(0)
            .chain(text.match_indices('\n').map(|(newline, _)| newline + 1))
            .collect();
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        let file = Self {
            path: path.into(),
            identity,
            name,
            text: text.into_owned(),
            line_starts,
        };
        match file
            .text
            .find(char::REPLACEMENT_CHARACTER)
            .filter(|_| malformed)
        {
            Some(at) => Err(Diagnostic::at(
                &file,
                at..at,
                "this is not UTF-8; save the file as UTF-8",
            )),
            None => Ok(file),
        }
    }

    pub fn parse(&self) -> Result<DeTable<'_>, Diagnostic> {
        DeTable::parse(&self.text)
            .map(toml::Spanned::into_inner)
            .map_err(|error| match error.span() {
                Some(span) => Diagnostic::at(self, span, error.message()),
                None => Diagnostic::about(&self.name, error.message()),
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

/// The file itself, or a folder's `.toml` files at any depth. Hidden files are editors' and tools'.
pub(crate) fn read_all(path: &Path) -> Vec<Result<File, Diagnostic>> {
    if !path.is_dir() {
        return vec![File::read(path)];
    }
    let visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let is_toml = |entry: &DirEntry| {
        entry.file_type().is_file()
            && entry
                .path()
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    };
    let read = |entry: Result<DirEntry, walkdir::Error>| match entry {
        Ok(entry) => is_toml(&entry).then(|| File::read(entry.path())),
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
            "this folder has no `.toml` file",
        ))]
    } else {
        files
    }
}
