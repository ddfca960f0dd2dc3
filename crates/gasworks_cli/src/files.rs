//! The files that paths on the command line stand for.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gasworks::grammar::parse_toml;
use gasworks::package::Package;
use gasworks::{ContentFolder, MemoryBudget, MemoryError};
use toml::de::DeTable;

use crate::diagnostic::Diagnostic;

const MAX_FILE_MEGABYTES: usize = 32;

pub(crate) struct File {
    pub path: PathBuf,
    /// The same for two paths to one file.
    pub identity: PathBuf,
    pub name: String,
    pub text: String,
    /// The bytes of a workbook, which has no text. The core reads its sheets.
    pub workbook: Option<Vec<u8>>,
    /// The levels of the package that it is in, under the names that it finds them by.
    pub levels: Option<Arc<Package>>,
    /// Worked out when a place is first asked for. The limit on a file's size keeps them within 32 bits.
    line_starts: OnceLock<Vec<u32>>,
}

impl File {
    fn read(path: &Path) -> Result<Self, Diagnostic> {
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
        if is_workbook(path) {
            return Ok(Self {
                workbook: Some(bytes),
                ..Self::new(path, name, String::new())
            });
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
        Self {
            path: path.into(),
            identity: path.canonicalize().unwrap_or_else(|_| path.into()),
            name,
            text,
            workbook: None,
            levels: None,
            line_starts: OnceLock::new(),
        }
    }

    /// One of a package's files, which lies as if the package were its folder.
    fn in_package(package: &Path, name: &str, text: &str, levels: Arc<Package>) -> Self {
        let mut file = Self::new(
            package,
            format!("{}/{name}", package.display()),
            text.into(),
        );
        file.identity.push(name);
        file.levels = Some(levels);
        file
    }

    pub fn bytes(&self) -> &[u8] {
        self.workbook.as_deref().unwrap_or(self.text.as_bytes())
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
        let starts = self.line_starts.get_or_init(|| {
            let later = self
                .text
                .match_indices('\n')
                .map(|(newline, _)| newline as u32 + 1);
            std::iter::once(0).chain(later).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset);
        let start = starts[line - 1] as usize;
        let next = starts
            .get(line)
            .map_or(self.text.len(), |&next| next as usize);
        (
            line,
            start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len(),
        )
    }
}

/// Whether a file is named as one of Unreal's.
pub(crate) fn is_unreals(path: &Path) -> bool {
    let found = path.extension().unwrap_or_default();
    ["ini", "csv", "tsv", "json"]
        .iter()
        .any(|known| found.eq_ignore_ascii_case(known))
}

pub(crate) fn is_workbook(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("xlsx"))
}

/// What some paths stand for.
#[derive(Default)]
pub(crate) struct Found {
    pub files: Vec<Result<File, Diagnostic>>,
    pub folders: Vec<ContentFolder>,
}

/// Each file itself, a package's files, and a folder's content files. It stops once memory runs out.
pub(crate) fn read_all(paths: &[PathBuf], budget: &mut MemoryBudget) -> Found {
    let mut found = Found::default();
    for path in paths {
        if let Err(refusal) = found.add(path, budget) {
            let problem = Diagnostic::about(path.display(), refusal);
            found.files = vec![Err(problem)];
            break;
        }
    }
    found
}

impl Found {
    fn add(&mut self, path: &Path, budget: &mut MemoryBudget) -> Result<(), MemoryError> {
        let unreadable = |why: String| Err(Diagnostic::about(path.display(), why));
        if Package::is_at(path) {
            match Package::read(path) {
                Ok(package) => {
                    let mut levels = Package::default();
                    for (name, bytes) in package.level_files() {
                        levels.insert_level_file(&format!("{}/{name}", path.display()), bytes);
                    }
                    let levels = Arc::new(levels);
                    for (name, text) in package.sources() {
                        budget.spend(text.len())?;
                        self.files
                            .push(Ok(File::in_package(path, name, text, levels.clone())));
                    }
                }
                Err(error) => self.files.push(unreadable(error.to_string())),
            }
            return Ok(());
        }
        match ContentFolder::list(path) {
            Ok(folder) => {
                for file in &folder.files {
                    let length = file.metadata().map_or(0, |it| it.len());
                    budget.spend(length.min((MAX_FILE_MEGABYTES as u64) << 20) as usize)?;
                    self.files.push(File::read(file));
                }
                self.folders.push(folder);
            }
            Err(error) => self.files.push(unreadable(error.to_string())),
        }
        Ok(())
    }
}
