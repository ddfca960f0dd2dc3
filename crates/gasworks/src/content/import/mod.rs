//! Adds what Unreal's files say to the tree that the TOML has made.
//!
//! Where both speak of one thing, the TOML wins. What Unreal tolerates and content does not, such
//! as a redirect that leads nowhere, is left out with a warning.

mod attributes;
mod curves;
mod project;
mod sets;
mod tables;
mod tags;

use std::collections::HashMap;
use std::ops::Range;

pub(crate) use tables::{Tables, how_to_declare};

use super::concession::{Attempt, Concession};
use super::document::Document;
use super::keys::words::TableKind;
use super::node::{Entry, Location, Node, Value};
use super::problem::Problems;
use super::source::{Format, Source};
use super::{Flaw, Problem};
use crate::memory::MemoryBudget;
use crate::unreal::grid::Grid;
use crate::unreal::{Reading, UnrealFile};

/// One of Unreal's files among the sources.
pub(super) struct Import {
    pub file: u32,
    /// The file's name without folders and extension, which is what Unreal calls its asset.
    name: String,
    data: UnrealFile,
}

impl Import {
    /// Reads every source that is not TOML. A table of no known kind goes on the shelf, as do those
    /// that are `templated`. Any other file is a warning, since a game may keep other data beside its
    /// content, unless there is nothing else.
    pub fn read_all(
        document: &mut Document,
        templated: &[&str],
        attempt: &mut Attempt,
        problems: &mut Problems,
    ) -> Result<Vec<Self>, Problem> {
        let Document {
            sources,
            tables,
            warnings,
            budget,
            shelf,
            ..
        } = document;
        let (mut imports, mut foreign) = (Vec::new(), Vec::new());
        let is_table = |source: &&Source| matches!(source.format, Format::Csv | Format::Json);
        let names = sources.iter().filter(is_table).map(Source::stem).collect();
        let exports = sources.iter().filter(is_table).filter(|it| !it.is_sheet());
        let exports: HashMap<_, _> = exports.map(|it| (it.stem(), &it.name)).collect();
        for (file, source) in (0..).zip(&*sources) {
            if let Some(workbook) = source.workbook() {
                if tables.ignores(Source::stem_of(workbook)) {
                    continue;
                } else if let Some(export) = exports.get(source.stem()) {
                    let why = format!("this sheet is not read, since {export} has its name");
                    warnings.add(|| Problem::about(&source.name, why.into()));
                    continue;
                }
            }
            let declaration = tables.get(source.stem()).filter(|_| is_table(&source));
            let reading = match declaration.and_then(|it| it.kind) {
                _ if source.format == Format::Toml || tables.ignores(source.stem()) => continue,
                Some(TableKind::Attributes) => Reading::Attributes,
                Some(TableKind::Tags) => Reading::Tags,
                kind if is_table(&source)
                    && (kind.is_some()
                        || templated.contains(&source.stem())
                        || source.is_sheet()) =>
                {
                    shelf.put(file, source, [unnamed(source, "")]);
                    continue;
                }
                _ if attempt.reads_anyway(&source.name) => Reading::DespiteOtherColumns,
                _ => Reading::ByColumns,
            };
            match UnrealFile::parse(source, reading, &names, problems) {
                Ok(data) => {
                    if data.has_other_columns {
                        attempt.possible.push(Concession::Read(source.name.clone()));
                        shelf.put(file, source, data.warnings().iter().cloned());
                        continue;
                    }
                    for warning in data.warnings() {
                        warnings.add(|| warning.clone());
                    }
                    let recorded = budget.record(data.footprint(source.stem()));
                    recorded.map_err(|refusal| Problem::about(&source.name, refusal.into()))?;
                    let name = source.stem().into();
                    imports.push(Self { file, name, data });
                }
                Err(problem) if declaration.is_some() => problems.add(|| problem),
                Err(problem) if is_table(&source) && Grid::read(source).is_ok() => {
                    shelf.put(
                        file,
                        source,
                        [unnamed(source, &format!("{}; ", problem.flaw()))],
                    );
                }
                Err(problem) => {
                    // A formula that reads it will hear why it cannot.
                    if is_table(&source) {
                        shelf.put(file, source, None);
                    }
                    foreign.push((source, problem));
                }
            }
        }
        let is_all_foreign = foreign.len() == sources.len();
        for (source, problem) in foreign {
            if is_all_foreign {
                problems.add(|| problem);
            // An editor's JSON Schema is at home beside the files that it describes.
            } else if !source.text.contains("\"$schema\"") {
                warnings.add(|| problem);
            }
        }
        // Where files disagree the first counts, whatever order they were added in.
        imports.sort_by_cached_key(|import| {
            let text = sources[import.file as usize].text.clone();
            (
                !import.name.starts_with("Default"),
                import.name.clone(),
                text,
            )
        });
        Ok(imports)
    }

    fn at(&self, span: &Range<usize>) -> Location {
        Location::new(self.file, span.clone())
    }
}

/// The warning of a table with the game's own columns that nothing reads.
fn unnamed(source: &Source, preface: &str) -> Problem {
    let declare = how_to_declare(source.stem(), "rows");
    let why = format!(
        "{preface}no template or formula reads it, so it is skipped. For the game's code to read it, {declare}, or to keep it quietly, `kind = \"ignored\"`"
    );
    Problem::about(&source.name, Flaw::Unreached(why))
}

/// The document's sections must be sorted, and need sorting afterwards.
pub(super) fn add(
    imports: &[Import],
    document: &mut Document,
    problems: &mut Problems,
) -> Result<(), Problem> {
    let footprint = |import: &Import| import.data.footprint(&import.name);
    if let Some(largest) = imports.iter().max_by_key(|import| footprint(import)) {
        let allowed = MemoryBudget::allows(imports.iter().map(footprint).sum());
        allowed.map_err(|refusal| document.too_large(largest.at(&(0..0)), refusal))?;
    }
    tags::add(imports, document);
    project::add(imports, document);
    let mut rows = attributes::add(imports, document, problems);
    rows.extend(curves::add(imports, document));
    sets::add(&rows, document, problems)
}

/// The place of a name in a sorted section or table.
fn find(entries: &[Entry], key: &str) -> Option<usize> {
    entries
        .binary_search_by(|entry| entry.key.as_str().cmp(key))
        .ok()
}

fn has_key(node: &Node, key: &str) -> bool {
    node.as_table()
        .is_some_and(|keys| find(keys, key).is_some())
}

/// Gives a table those of `defaults` that it lacks.
fn fill(node: &mut Node, defaults: Vec<Entry>) {
    if let Value::Table(keys) = &mut node.value {
        keys.extend(defaults);
        keys.sort_by(|a, b| a.key.cmp(&b.key));
        keys.dedup_by(|later, first| later.key == first.key);
    }
}
