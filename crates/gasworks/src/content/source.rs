//! The texts that content is read from.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::node::Entry;
use super::table::{columns_in, workbook};
use super::toml_text::{TomlError, parse_toml};
use super::{DataTable, Flaw, Problem};

const MAX_FILE_MEGABYTES: usize = 32;
pub(super) const MAX_FILE_BYTES: usize = MAX_FILE_MEGABYTES << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Toml,
    Ini,
    Csv,
    Json,
}

impl Format {
    fn of(name: &str) -> Self {
        let extension = Path::new(name).extension().unwrap_or_default();
        match extension.to_ascii_lowercase().to_str() {
            Some("ini") => Self::Ini,
            Some("csv" | "tsv") => Self::Csv,
            Some("json") => Self::Json,
            _ => Self::Toml,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: Arc<str>,
    pub format: Format,
    pub origin: Origin,
}

/// What a mistake needs to say beside its line, to be found in a spreadsheet.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    File,
    Table(Arc<DataTable>),
    /// A template, as it is filled in from a row of the table in that file.
    Template {
        table: String,
        row: String,
    },
}

impl Source {
    /// TOML, whatever its name.
    pub fn new(name: String, text: &str) -> Result<Self, Problem> {
        if text.len() > MAX_FILE_BYTES {
            return Err(too_large(name));
        }
        Ok(Self {
            name,
            text: text.strip_prefix('\u{feff}').unwrap_or(text).into(),
            format: Format::Toml,
            origin: Origin::File,
        })
    }

    pub fn read(path: &Path) -> Result<Self, Problem> {
        Self::decode(path.display().to_string(), &read_bytes(path)?)
    }

    /// A file, or each sheet of a workbook.
    pub fn read_all(path: &Path) -> Result<Vec<Self>, Problem> {
        Self::decode_all(path.display().to_string(), &read_bytes(path)?)
    }

    pub fn decode_all(name: String, bytes: &[u8]) -> Result<Vec<Self>, Problem> {
        match is_workbook(&name) && bytes.len() <= MAX_FILE_BYTES {
            true => workbook::sheets(&name, bytes),
            false => Ok(vec![Self::decode(name, bytes)?]),
        }
    }

    /// A file's bytes, in the format that its name gives. Unreal's files often have comments in a
    /// local code page, so their readers refuse only names that are not UTF-8.
    pub fn decode(name: String, bytes: &[u8]) -> Result<Self, Problem> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(too_large(name));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self {
            format: Format::of(&name),
            ..Self::new(name, &text)?
        };
        let fault = match source.format {
            Format::Toml => source
                .text
                .find(char::REPLACEMENT_CHARACTER)
                .filter(|_| malformed),
            _ => source.text.trim_end_matches('\0').find('\0'),
        };
        match fault {
            Some(at) => Err(Problem::new(
                &source,
                at..at,
                Flaw::Unreadable("this is not UTF-8; save the file as UTF-8".into()),
            )),
            None => Ok(source),
        }
    }

    /// The name without folders and extension.
    pub fn stem(&self) -> &str {
        Self::stem_of(&self.name)
    }

    pub fn stem_of(name: &str) -> &str {
        let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
        file.rsplit_once('.').map_or(file, |(stem, _)| stem)
    }

    /// The name of the workbook that it is a sheet of.
    pub fn workbook(&self) -> Option<&str> {
        let (folder, _) = self.name.rsplit_once(['/', '\\'])?;
        is_workbook(folder).then_some(folder)
    }

    pub fn is_sheet(&self) -> bool {
        self.workbook().is_some()
    }

    /// The row and column that some of its bytes are, or were filled in from.
    pub fn cell_at(&self, span: &Range<usize>) -> Option<String> {
        match &self.origin {
            Origin::File => None,
            Origin::Table(table) => table.describe(span.start),
            Origin::Template { table, row } => {
                let mut columns: Vec<_> =
                    columns_in(self.text.get(span.clone()).unwrap_or("")).collect();
                columns.dedup();
                let columns: String = columns
                    .iter()
                    .map(|it| format!(", column `{it}`"))
                    .collect();
                Some(format!("{table}, row `{row}`{columns}"))
            }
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
        self.table_at(&["game", key])
    }

    pub fn table_at<T: DeserializeOwned>(&self, keys: &[&str]) -> Result<T, Problem> {
        let root = Spanned::new(0..0, DeValue::Table(self.toml()?));
        let table = keys
            .iter()
            .try_fold(root, |at, &key| match at.into_inner() {
                DeValue::Table(mut table) => table.remove(key),
                _ => None,
            });
        let missing = || Flaw::Missing(format!("`[{}]`", keys.join(".")));
        let table = table.ok_or_else(|| Problem::about(&self.name, missing()))?;
        let span = table.span();
        T::deserialize(ValueDeserializer::from(table)).map_err(|error| {
            Problem::new(
                self,
                error.span().unwrap_or(span),
                Flaw::Invalid(error.message().into()),
            )
        })
    }

    pub fn toml(&self) -> Result<DeTable<'_>, Problem> {
        parse_toml(&self.text).map_err(|error| {
            let flaw = match error.memory {
                Some(refusal) => Flaw::Memory(refusal),
                None => self.syntax_flaw(&error),
            };
            match error.span {
                Some(span) => Problem::new(self, span, flaw),
                None => Problem::about(&self.name, flaw),
            }
        })
    }

    /// Text that was pasted from a page or a document fails for characters that look right.
    fn syntax_flaw(&self, error: &TomlError) -> Flaw {
        let culprit = error
            .span
            .clone()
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
        } else {
            Flaw::Syntax(error.message.clone())
        }
    }
}

pub(super) fn is_workbook(name: &str) -> bool {
    let extension = Path::new(name).extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("xlsx")
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, error))?;
    Ok(bytes)
}

pub(super) fn unreadable(path: &Path, why: impl ToString) -> Problem {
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
