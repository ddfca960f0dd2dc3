//! The texts that content is read from.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::node::Entry;
use super::{Flaw, Problem};

const MAX_FILE_MEGABYTES: usize = 32;
const MAX_FILE_BYTES: usize = MAX_FILE_MEGABYTES << 20;
const MAX_DEPTH: usize = 80;

#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: Arc<str>,
}

impl Source {
    pub fn new(name: String, text: &str) -> Result<Self, Problem> {
        if text.len() > MAX_FILE_BYTES {
            return Err(too_large(name));
        }
        Ok(Self {
            name,
            text: text.strip_prefix('\u{feff}').unwrap_or(text).into(),
        })
    }

    pub fn read(path: &Path) -> Result<Self, Problem> {
        let mut bytes = Vec::new();
        let read = File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
        if read.map_err(|error| unreadable(path, error))? > MAX_FILE_BYTES {
            return Err(too_large(path.display().to_string()));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self::new(path.display().to_string(), &text)?;
        match source
            .text
            .find(char::REPLACEMENT_CHARACTER)
            .filter(|_| malformed)
        {
            Some(at) => Err(Problem::new(
                &source,
                at..at,
                Flaw::Unreadable("this is not UTF-8; save the file as UTF-8".into()),
            )),
            None => Ok(source),
        }
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1
    }

    /// The top level of the file, whose nodes will say that they are in source number `file`.
    pub fn parse(&self, file: u32) -> Result<Vec<Entry>, Problem> {
        Ok(Entry::all_from_toml(file, self.toml()?))
    }

    pub fn game_table<T: DeserializeOwned>(&self, key: &str) -> Result<T, Problem> {
        let root = self.toml()?;
        let table = root
            .get("game")
            .and_then(|game| game.get_ref().as_table()?.get(key));
        let table = table
            .ok_or_else(|| Problem::about(&self.name, Flaw::Missing(format!("`[game.{key}]`"))))?;
        T::deserialize(ValueDeserializer::from(table.clone())).map_err(|error| {
            Problem::new(
                self,
                error.span().unwrap_or(table.span()),
                Flaw::Invalid(error.message().into()),
            )
        })
    }

    fn toml(&self) -> Result<DeTable<'_>, Problem> {
        let root = DeTable::parse(&self.text).map_err(|error| {
            let flaw = self.syntax_flaw(&error);
            match error.span() {
                Some(span) => Problem::new(self, span, flaw),
                None => Problem::about(&self.name, flaw),
            }
        })?;
        match root
            .get_ref()
            .values()
            .find_map(|value| first_below(MAX_DEPTH, value))
        {
            Some(span) => Err(Problem::new(self, span, too_deep())),
            None => Ok(root.into_inner()),
        }
    }

    /// Text that was pasted from a page or a document fails for characters that look right.
    fn syntax_flaw(&self, error: &toml::de::Error) -> Flaw {
        let culprit = error
            .span()
            .and_then(|span| self.text.get(span))
            .unwrap_or("");
        if let Some(space) = culprit
            .chars()
            .find(|letter| letter.is_whitespace() && !letter.is_ascii())
        {
            Flaw::Syntax(format!(
                "this has a special space, U+{:04X}; type a plain one",
                u32::from(space)
            ))
        } else if culprit.starts_with(['“', '‘', '„']) {
            Flaw::Syntax("these quotes are curly; type straight ones".into())
        } else if error.message().contains("recursion") {
            // The parser's own limit on nesting is the same as ours.
            too_deep()
        } else {
            Flaw::Syntax(error.message().into())
        }
    }
}

/// The parser limits brackets and dotted keys apart, and together they go much deeper.
fn first_below(depth: usize, value: &Spanned<DeValue>) -> Option<Range<usize>> {
    match value.get_ref() {
        DeValue::Array(_) | DeValue::Table(_) if depth == 0 => Some(value.span()),
        DeValue::Array(items) => items.iter().find_map(|item| first_below(depth - 1, item)),
        DeValue::Table(table) => table.values().find_map(|item| first_below(depth - 1, item)),
        _ => None,
    }
}

fn too_deep() -> Flaw {
    Flaw::Syntax(format!(
        "tables and lists may nest {MAX_DEPTH} deep at most"
    ))
}

/// The file itself, or a folder's content files at any depth. Hidden files are editors' and tools'.
pub(crate) fn files_at(path: &Path) -> Result<Vec<PathBuf>, Problem> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(visible)
    {
        let entry = entry.map_err(|error| unreadable(path, error))?;
        if entry.file_type().is_file()
            && entry
                .path()
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        Err(unreadable(path, "this folder has no `.toml` file"))
    } else {
        Ok(files)
    }
}

fn unreadable(path: &Path, why: impl ToString) -> Problem {
    Problem::about(
        path.display().to_string(),
        Flaw::Unreadable(why.to_string()),
    )
}

fn too_large(name: String) -> Problem {
    Problem::about(
        name,
        Flaw::Unreadable(format!(
            "a content file may have {MAX_FILE_MEGABYTES} MB at most; split it"
        )),
    )
}
