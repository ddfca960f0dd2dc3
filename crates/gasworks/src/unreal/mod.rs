//! Unreal's own files: gameplay tags, curve and attribute tables, and project settings.
//!
//! Content takes them as they are, through [`ContentBuilder::path`](crate::ContentBuilder::path).
//! [`UnrealFile`] is for tools that show or convert one.
//!
//! ```
//! use gasworks::unreal::UnrealFile;
//!
//! let file = UnrealFile::from_bytes("Damage.csv", b"---,1,10\nFireball,20,65\n")?;
//! assert_eq!(file.curves().next(), Some(("Fireball", &[[1.0, 20.0], [10.0, 65.0]][..])));
//! # Ok::<(), gasworks::ContentErrors>(())
//! ```

mod config;
pub(crate) mod grid;
pub(crate) mod ini;
mod json;
pub(crate) mod number;
mod path;
mod settings;
mod sheet;
pub(crate) mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

pub(crate) use path::short_name;
pub(crate) use settings::Setting;
pub use settings::Settings;

use crate::content::footprint;
use crate::content::problem::Problems;
use crate::content::source::{Format, Source};
use crate::memory::MemoryBudget;
use crate::{ContentErrors, Flaw, MemoryError, Problem};

/// What one of Unreal's `.ini`, `.csv`, `.tsv` or `.json` files says.
#[derive(Clone, Debug, Default)]
pub struct UnrealFile {
    /// Each with its comment.
    pub(crate) tags: Vec<Named<String>>,
    /// By old name.
    pub(crate) redirects: Vec<Named<String>>,
    pub(crate) curves: Vec<Named<Vec<[f64; 2]>>>,
    /// The keys of `curves` as `f32`, for [`curves`](Self::curves) to lend.
    rounded_curves: Vec<Vec<[f32; 2]>>,
    pub(crate) attributes: Vec<Named<AttributeRow<f64>>>,
    pub(crate) settings: Settings,
    /// It is a table that has been skipped, as only some of its columns are Unreal's.
    pub(crate) has_other_columns: bool,
    warnings: Vec<Problem>,
}

/// What a table is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// What its columns say, if all of them are Unreal's.
    ByColumns,
    /// What its columns say, since content does not load without it.
    DespiteOtherColumns,
    /// What content has declared.
    Attributes,
    Tags,
}

#[derive(Clone, Debug)]
pub(crate) struct Named<T> {
    pub name: String,
    pub span: Range<usize>,
    pub value: T,
}

/// A row of an attribute table, as it is written.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct AttributeRow<Number = f32> {
    /// `BaseValue`.
    pub base: Number,
    /// `MinValue`.
    pub min: Option<Number>,
    /// `MaxValue`.
    pub max: Option<Number>,
}

impl UnrealFile {
    /// Reads a file. Its extension gives its format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ContentErrors> {
        Self::from_source(&Source::read(path.as_ref())?)
    }

    /// Reads a file's bytes. The extension of `name` gives their format.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Result<Self, ContentErrors> {
        Self::from_source(&Source::decode(name.into(), bytes)?)
    }

    fn from_source(source: &Source) -> Result<Self, ContentErrors> {
        let mut problems = Problems::default();
        let file = Self::parse(source, Reading::ByColumns, &BTreeSet::new(), &mut problems)?;
        problems.check()?;
        let allowed = MemoryBudget::allows(file.footprint(""));
        allowed.map_err(|refusal| Problem::about(&source.name, refusal.into()))?;
        Ok(file)
    }

    /// Fails if the file is of no kind that is read. Mistakes in one that is go to `problems`.
    pub(crate) fn parse(
        source: &Source,
        reading: Reading,
        tables: &BTreeSet<&str>,
        problems: &mut Problems,
    ) -> Result<Self, Problem> {
        let mut reader = UnrealReader {
            source,
            reading,
            tables,
            problems,
            warnings: Problems::default(),
            file: Self::default(),
        };
        let outcome = match source.format {
            Format::Ini => reader.config(),
            Format::Csv => reader.sheet(),
            Format::Json => reader.json(),
            Format::Toml => Err(UnknownFormat(
                "Unreal's files are read as `.ini`, `.csv`, `.tsv` or `.json`; export an asset from the editor as one of those",
            )),
        };
        outcome.map_err(|UnknownFormat(why)| Problem::about(&source.name, why.into()))?;
        reader.file.warnings = reader.warnings.take_sorted();
        let rounded = |curve: &Named<Vec<[f64; 2]>>| {
            curve
                .value
                .iter()
                .map(|key| key.map(|part| part as f32))
                .collect()
        };
        reader.file.rounded_curves = reader.file.curves.iter().map(rounded).collect();
        Ok(reader.file)
    }

    /// About what its rows take in memory once they are part of content, as the table of this name.
    pub(crate) fn footprint(&self, table: &str) -> usize {
        const ROW: usize = 1000;
        const CURVE_KEY: usize = 170;
        let row = |name: &str| ROW + 8 * name.len() + 3 * table.len();
        let curves = self
            .curves
            .iter()
            .map(|it| row(&it.name) + it.value.len() * CURVE_KEY);
        let attributes = self.attributes.iter().map(|it| row(&it.name));
        let tags = self.tags.iter().chain(&self.redirects);
        let tags = tags.map(|it| footprint::of_tag(&it.name) + it.value.len());
        curves
            .chain(attributes)
            .chain(tags)
            .fold(0, usize::saturating_add)
    }

    /// Every tag with the parents that it implies, each once whatever its case, in order of name.
    pub fn tags(&self) -> Vec<&str> {
        let declared = self.tags.iter().map(|tag| &*tag.name);
        let mut tags = BTreeMap::new();
        for name in declared.clone().chain(declared.flat_map(parents)) {
            tags.entry(name.to_lowercase()).or_insert(name);
        }
        tags.into_values().collect()
    }

    /// Each redirect's old and new tag.
    pub fn redirects(&self) -> impl Iterator<Item = (&str, &str)> {
        self.redirects.iter().map(|row| (&*row.name, &*row.value))
    }

    /// Each row's name and its keys as `[level, value]`, in rising order of level.
    pub fn curves(&self) -> impl Iterator<Item = (&str, &[[f32; 2]])> {
        let names = self.curves.iter().map(|row| &*row.name);
        names.zip(self.rounded_curves.iter().map(Vec::as_slice))
    }

    /// The same in full.
    pub fn curves_f64(&self) -> impl Iterator<Item = (&str, &[[f64; 2]])> {
        self.curves.iter().map(|row| (&*row.name, &*row.value))
    }

    /// The rows of an attribute table.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, AttributeRow)> {
        self.attributes_f64().map(|(name, row)| {
            let rounded = AttributeRow {
                base: row.base as f32,
                min: row.min.map(|min| min as f32),
                max: row.max.map(|max| max as f32),
            };
            (name, rounded)
        })
    }

    /// The same in full.
    pub fn attributes_f64(&self) -> impl Iterator<Item = (&str, AttributeRow<f64>)> {
        self.attributes.iter().map(|row| (&*row.name, row.value))
    }

    /// The project's settings as this file writes them, for a tool to show.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What was skipped or mended.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}

/// `A` and `A.B` for `A.B.C`.
pub(crate) fn parents(tag: &str) -> impl Iterator<Item = &str> {
    tag.match_indices('.').map(|(dot, _)| &tag[..dot])
}

/// Whether a file has the keys or columns of one of Unreal's, if among others.
pub(crate) fn may_be_content(source: &Source) -> bool {
    let reads_as = |reading| {
        UnrealFile::parse(source, reading, &BTreeSet::new(), &mut Problems::default()).is_ok()
    };
    reads_as(Reading::ByColumns) || reads_as(Reading::Tags)
}

/// As much of one of Unreal's files as content reads, on the same lines.
pub(crate) fn text_to_ship(source: &Source) -> String {
    match source.format {
        Format::Ini => config::lines_read(&source.text),
        _ => source.text.to_string(),
    }
}

/// Why a file is of no kind that is read.
struct UnknownFormat(&'static str);

const MAX_NAME_BYTES: usize = 256;

struct UnrealReader<'a> {
    source: &'a Source,
    reading: Reading,
    /// The names of the tables that are read with this file.
    tables: &'a BTreeSet<&'a str>,
    problems: &'a mut Problems,
    warnings: Problems,
    file: UnrealFile,
}

impl UnrealReader<'_> {
    fn fail<T>(&mut self, span: &Range<usize>, flaw: impl Into<Flaw>) -> Option<T> {
        self.problems
            .add(|| Problem::new(self.source, span.clone(), flaw.into()));
        None
    }

    fn refuse(&mut self, refusal: MemoryError) {
        self.problems
            .add(|| Problem::about(&self.source.name, refusal.into()));
    }

    fn warn(&mut self, span: &Range<usize>, flaw: impl Into<Flaw>) {
        self.warnings
            .add(|| Problem::new(self.source, span.clone(), flaw.into()));
    }

    /// Comments may be in any encoding, since nothing depends on them. Names may not.
    fn name<'n>(&mut self, name: &'n str, span: &Range<usize>) -> Option<&'n str> {
        if name.contains(char::REPLACEMENT_CHARACTER) {
            self.fail(span, "this name is not UTF-8; save the file as UTF-8")
        } else if name.len() > MAX_NAME_BYTES {
            let why = format!("a name may be {MAX_NAME_BYTES} bytes long at most");
            self.fail(span, why)
        } else {
            Some(name)
        }
    }

    /// A tag's name without stray dots and spaces, or `None` for Unreal's empty name.
    fn tag_name(&mut self, written: &str, span: &Range<usize>) -> Option<String> {
        let written = self.name(written.trim(), span)?;
        let parts = written.split('.').map(str::trim);
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        let name = parts.join(".");
        if name.is_empty() || name.eq_ignore_ascii_case("None") {
            self.warn(span, "this names no tag, and is skipped");
            return None;
        }
        if name != written {
            self.warn(span, format!("`{written}` is read as `{name}`"));
        }
        Some(name)
    }

    fn add_tag(&mut self, name: &str, comment: &str, span: &Range<usize>) {
        let tag = self.tag_name(name, span).map(|name| Named {
            name,
            span: span.clone(),
            value: comment.replace("\r\n", "\n"),
        });
        self.file.tags.extend(tag);
    }
}
