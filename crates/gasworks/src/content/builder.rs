//! Gathers sources and a game's code, and makes content of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::concession::{self, Attempt, Concession};
use super::document::{Document, NATIVE_SECTIONS};
use super::folder::{ContentFolder, EXTENSIONS};
use super::problem::Problems;
use super::read::{ContentReader, NativeNames};
use super::source::{Format, MAX_FILE_BYTES, Source, is_workbook, unreadable};
use super::spare_inputs::add_spare_inputs;
use super::{Content, ContentErrors, Definition, Flaw, LevelFiles, Problem};
use crate::Natives;
use crate::memory::MemoryBudget;
use crate::native::{Bound, Factory, SetupError};
use crate::package::{Package, PackageError};
use crate::{UnknownName, UnknownNames, unreal};

/// Gathers content from any number of files, texts and definitions. Their order does not matter.
///
/// ```
/// use gasworks::{Content, EffectId};
///
/// // One file may use what another defines. `path("content")` would add a whole folder.
/// let content = Content::builder()
///     .toml("potions.toml", "effects.Potion.modifiers = [{ attribute = 'Health', add = 25 }]")
///     .toml("attributes.toml", "attributes.Health = 100")
///     .build()?;
/// assert!(content.find::<EffectId>("Potion").is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct ContentBuilder {
    sources: Vec<Result<Source, Problem>>,
    folders: Vec<ContentFolder>,
    level_files: LevelFiles,
    natives: Natives,
    budget: MemoryBudget,
    has_spare_inputs: bool,
}

impl ContentBuilder {
    /// The extensions of the files that are taken from a folder, in any case.
    pub const EXTENSIONS: &[&str] = &EXTENSIONS;

    /// Adds TOML text. Errors call it `name`.
    pub fn toml(mut self, name: impl Into<String>, text: impl AsRef<str>) -> Self {
        self.sources.push(Source::new(name.into(), text.as_ref()));
        self
    }

    /// Adds a file, a package, or every content file in a folder and below it. What cannot be read is
    /// reported by [`build`](Self::build).
    pub fn path(self, path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        if Package::is_at(path) {
            return self.opened(path, Package::read(path));
        }
        self.files_at(path)
    }

    pub(crate) fn files_at(mut self, path: &Path) -> Self {
        match ContentFolder::list(path) {
            Ok(folder) => {
                for file in &folder.files {
                    let length = file.metadata().map_or(0, |it| it.len());
                    let length = usize::try_from(length).unwrap_or(usize::MAX);
                    self.add(&file.to_string_lossy(), length, || Source::read_all(file));
                }
                self.found_in(folder)
            }
            Err(why) => {
                self.sources.push(Err(unreadable(path, why)));
                self
            }
        }
    }

    /// Names the folder that some added [`file`](Self::file)s are from, for a tool that reads them
    /// itself. It adds no file. The content then gets the same warnings as by [`path`](Self::path),
    /// such as of a spreadsheet in the folder that is not read.
    pub fn found_in(mut self, folder: ContentFolder) -> Self {
        folder
            .files
            .iter()
            .for_each(|file| self.level_files.note_on_disk(file));
        self.folders.push(folder);
        self
    }

    /// Reads a source of about `length` bytes, unless the sources no longer fit in memory.
    fn add(
        &mut self,
        name: &str,
        length: usize,
        read: impl FnOnce() -> Result<Vec<Source>, Problem>,
    ) {
        if self.budget.status().is_ok() {
            let spent = self.budget.spend(length.min(MAX_FILE_BYTES));
            let spent = spent.map_err(|refusal| Problem::about(name, refusal.into()));
            match spent.and_then(|()| read()) {
                Ok(sources) => self.sources.extend(sources.into_iter().map(Ok)),
                Err(problem) => self.sources.push(Err(problem)),
            }
        }
    }

    /// Adds the bytes of a package, a content file or a map's level. Unless the extension of `name` makes
    /// the file a level, a table or one of Unreal's, it is TOML.
    pub fn file(mut self, name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        let (name, bytes) = (name.into(), bytes.as_ref());
        if Package::is_package(bytes) || Package::is_named(name.as_ref()) {
            return self.opened(name.as_ref(), Package::from_bytes(bytes));
        }
        if LevelFiles::is_named(&name) {
            self.level_files.give(&name, bytes.to_vec().into());
            return self;
        }
        self.add(&name, bytes.len(), || {
            Source::decode_all(name.clone(), bytes)
        });
        self
    }

    /// Adds a package's content.
    pub fn package(self, package: &Package) -> Self {
        self.sources_of(package, "")
    }

    fn opened(mut self, path: &Path, package: Result<Package, PackageError>) -> Self {
        match package {
            Ok(package) => return self.sources_of(&package, &format!("{}/", path.display())),
            Err(error) => self.sources.push(Err(unreadable(path, error))),
        }
        self
    }

    fn sources_of(mut self, package: &Package, prefix: &str) -> Self {
        for (name, bytes) in package.level_files() {
            self.level_files.give(&format!("{prefix}{name}"), bytes);
        }
        for (name, text) in package.sources() {
            let name = format!("{prefix}{name}");
            self.add(&name, text.len(), || {
                Source::decode(name.clone(), text.as_bytes()).map(|it| vec![it])
            });
        }
        self
    }

    /// Adds a definition made in code.
    pub fn define(mut self, definition: Definition) -> Self {
        self.sources.push(definition.into_source());
        self
    }

    /// Adds a game's own code, for content to call by name.
    pub fn natives(mut self, natives: Natives) -> Self {
        self.natives.calculations.extend(natives.calculations);
        self.natives.executions.extend(natives.executions);
        self.natives.steps.extend(natives.steps);
        self.natives.hooks.extend(natives.hooks);
        self.natives.movement_modes.extend(natives.movement_modes);
        self.natives.physics = natives.physics.or(self.natives.physics);
        self
    }

    /// Gives an input to each ability that only the game's code could start, so that a test which
    /// presses every button has clients predict it too. Once there are 32 inputs, abilities share them.
    pub fn spare_inputs(mut self) -> Self {
        self.has_spare_inputs = true;
        self
    }

    /// Checks and compiles everything, or reports every problem.
    pub fn build(self) -> Result<Content, ContentErrors> {
        let (content, document) = self.compile(false)?;
        let mut binder = Binder {
            content: &content,
            document: &document,
            problems: Problems::default(),
        };
        let [calculations, executions, steps, hooks, movement_modes] = NATIVE_SECTIONS;
        let bound = Bound {
            calculations: binder.bind(calculations, &self.natives.calculations),
            executions: binder.bind(executions, &self.natives.executions),
            steps: binder.bind(steps, &self.natives.steps),
            hooks: binder.bind(hooks, &self.natives.hooks),
            movement_modes: binder.bind(movement_modes, &self.natives.movement_modes),
        };
        binder.problems.check()?;
        content.0.bound.get_or_init(|| bound);
        Ok(content)
    }

    /// As [`build`](Self::build), for tools that lack the game's code: a name under `[native]` need not
    /// be registered. The content is for looking at, since none of that code runs in it.
    ///
    /// Its [`warnings`](Content::warnings) also name what is unused or unreachable.
    pub fn check(self) -> Result<Content, ContentErrors> {
        Ok(self.compile(true)?.0)
    }

    /// The sources, without the tables that are not content.
    pub(crate) fn into_content_sources(self) -> Result<Vec<Source>, ContentErrors> {
        let is_table = |source: &Source| source.format != Format::Toml;
        // Which tables count depends on what the TOML declares and needs.
        if self.sources.iter().flatten().any(is_table)
            && let Ok((_, document)) = self.compile(false)
        {
            return Ok(document.into_content_sources());
        }
        let mut problems = Problems::default();
        let mut sources = self.readable_sources(&Attempt::default(), &mut problems);
        // Content that does not compile alone, such as a mod, can still say what to leave out.
        let (attempt, unheard) = (&mut Attempt::default(), &mut Problems::default());
        let document = Document::merge(sources.clone(), self.budget, attempt, unheard).ok();
        let is_ignored = |table: &Source| {
            document
                .as_ref()
                .is_some_and(|it| it.tables.ignores(table.stem()))
        };
        sources.retain(|source| {
            let is_named = |it: &Document| it.shelf.tables().contains_key(source.stem());
            let is_unreals = || !source.is_sheet() && unreal::may_be_content(source);
            !is_table(source)
                || document.as_ref().is_some_and(is_named)
                || is_unreals() && !is_ignored(source)
        });
        problems.check().map(|()| sources)
    }

    fn readable_sources(&self, attempt: &Attempt, problems: &mut Problems) -> Vec<Source> {
        let mut sources = Vec::new();
        for source in &self.sources {
            match source {
                Ok(source) if !attempt.skips(&source.name) => sources.push(source.clone()),
                Err(problem) if !attempt.skips(problem.file()) => problems.add(|| problem.clone()),
                _ => {}
            }
        }
        sources
    }

    fn compile(&self, reports_unused: bool) -> Result<(Content, Document), ContentErrors> {
        concession::with_fewest(|attempt| self.attempt(attempt, reports_unused))
    }

    fn attempt(
        &self,
        attempt: &mut Attempt,
        reports_unused: bool,
    ) -> Result<(Content, Document), ContentErrors> {
        let dispensable = self.folders.iter().flat_map(|folder| &folder.dispensable);
        if dispensable.clone().count() < self.sources.len() && self.budget.status().is_ok() {
            let skip = |file: &PathBuf| Concession::Skip(file.display().to_string());
            attempt.possible.extend(dispensable.map(skip));
        }
        let mut problems = Problems::default();
        let sources = self.readable_sources(attempt, &mut problems);
        if self.budget.status().is_err() {
            problems.check()?;
        }
        let mut document = Document::merge(sources, self.budget, attempt, &mut problems)?;
        let is_ignored = |name: &str| document.tables.ignores(name);
        let unread = self.folders.iter().flat_map(|it| it.warnings(is_ignored));
        let mut skipped = attempt.warnings_of_skipped();
        let is_exported = |name: &str| {
            document
                .sources
                .iter()
                .any(|it| it.format != Format::Toml && it.stem() == name)
        };
        let is_expected = |file: &str| {
            let name = Source::stem_of(file);
            is_ignored(name) || is_workbook(file) && is_exported(name)
        };
        skipped.retain(|it| !is_expected(it.file()));
        let warnings: Vec<_> = unread.chain(skipped).collect();
        for warning in warnings {
            document.warnings.add(|| warning);
        }
        let [calculations, executions, steps, hooks, movement_modes] = NATIVE_SECTIONS;
        let natives = NativeNames {
            calculations: native_names(&document, calculations, &self.natives.calculations),
            executions: native_names(&document, executions, &self.natives.executions),
            steps: native_names(&document, steps, &self.natives.steps),
            hooks: native_names(&document, hooks, &self.natives.hooks),
            movement_modes: native_names(&document, movement_modes, &self.natives.movement_modes),
            physics: self.natives.physics.clone(),
        };
        let mut definitions = ContentReader::new(&document, &natives, &self.level_files, problems)
            .reporting_unused(reports_unused)
            .read_all()?;
        if self.has_spare_inputs {
            add_spare_inputs(&mut definitions);
        }
        Ok((Content(Arc::new(definitions)), document))
    }
}

/// Those declared and those registered, sorted. Once all are registered, that is the registry's order.
fn native_names<T>(
    document: &Document,
    section: &str,
    registered: &BTreeMap<String, T>,
) -> Vec<String> {
    let declared = document.section(section).iter().map(|entry| &entry.key);
    declared
        .chain(registered.keys())
        .cloned()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

struct Binder<'a> {
    content: &'a Content,
    document: &'a Document,
    problems: Problems,
}

impl Binder<'_> {
    fn bind<T: ?Sized>(
        &mut self,
        section: &str,
        registered: &BTreeMap<String, Factory<T>>,
    ) -> Vec<Box<T>> {
        for entry in self
            .document
            .section(section)
            .iter()
            .filter(|entry| !registered.contains_key(&entry.key))
        {
            let why = format!(
                "`{}` is Rust code, and this program has registered none by that name",
                entry.key
            );
            self.problems.add_at(&self.document.sources, entry.at, why);
        }
        let make = |(name, factory): (&String, &Factory<T>)| {
            let report = |error| {
                for flaw in flaws_of(error) {
                    let place = format!("<{section}.{name} in code>");
                    self.problems.add(|| Problem::about(place, flaw));
                }
            };
            factory(self.content).map_err(report).ok()
        };
        registered.iter().filter_map(make).collect()
    }
}

fn flaws_of(error: SetupError) -> Vec<Flaw> {
    if let Some(unknown) = error.downcast_ref::<UnknownNames>() {
        unknown.names().iter().cloned().map(Flaw::from).collect()
    } else if let Some(unknown) = error.downcast_ref::<UnknownName>() {
        vec![unknown.clone().into()]
    } else {
        vec![error.to_string().into()]
    }
}
