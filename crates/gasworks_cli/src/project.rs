//! Sorts files into shared content and scenarios, and loads each scenario with its content.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gasworks::{
    Content, ContentBuilder, ContentErrors, ContentFolder, ContentHash, Flaw, MemoryBudget,
    Natives, Problem,
};

use crate::diagnostic::{Diagnostic, Severity};
use crate::files::{self, File};
use crate::scenario::{self, Mistake, Scenario};

/// [`ContentBuilder::build`], or [`ContentBuilder::check`] where no code has to run.
type Build = fn(ContentBuilder) -> Result<Content, ContentErrors>;

/// A file's scenario, once for each variant, with the content that it runs on.
pub(crate) struct Suite {
    pub file: Arc<File>,
    pub content: Content,
    /// What the content was built from, if it was loaded to be [revised](crate::study::revised).
    pub builder: Option<ContentBuilder>,
    pub scenarios: Vec<Scenario>,
}

/// One scenario, or one variant of it, with its file and content.
#[derive(Clone, Copy)]
pub(crate) struct Staging<'a> {
    pub suite: &'a Suite,
    pub scenario: &'a Scenario,
}

impl Staging<'_> {
    pub fn title(&self) -> String {
        let file = &self.suite.file.name;
        self.scenario
            .variant
            .as_ref()
            .map_or(file.clone(), |variant| format!("{file} ({variant})"))
    }
}

/// How to load a project, beyond its paths.
#[derive(Clone, Copy, Default)]
pub(crate) struct Loading<'a> {
    pub keeps_builders: bool,
    /// Scenarios to play in place of the project's own. The `content` that they name is not read.
    pub scenarios_from: &'a [PathBuf],
    /// The identity of a file that is not read.
    pub left_out: Option<&'a Path>,
}

pub(crate) struct Project {
    pub suites: Vec<Suite>,
    pub file_count: usize,
    /// The identity of each file that was read.
    pub sources: BTreeSet<PathBuf>,
    /// Each once, though shared content is loaded for every scenario.
    pub diagnostics: BTreeSet<Diagnostic>,
}

impl Project {
    /// A file without a `[scenario]` is content for all the others.
    pub fn load(paths: &[PathBuf], natives: &Natives, build: Build) -> Self {
        Self::load_with(paths, natives, build, Loading::default())
    }

    pub fn load_with(paths: &[PathBuf], natives: &Natives, build: Build, loading: Loading) -> Self {
        let mut loader = Loader {
            loading,
            natives,
            build,
            diagnostics: BTreeSet::new(),
            unreached: BTreeMap::new(),
            lacks_files: false,
            budget: MemoryBudget::default(),
            contents: HashMap::new(),
        };
        let found = files::read_all(paths, &mut loader.budget);
        let (mut shared, mut staged, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for file in found.files {
            let Some(file) = loader
                .keep(file)
                .filter(|file| seen.insert(file.identity.clone()))
                .filter(|file| loading.left_out != Some(&file.identity))
            else {
                continue;
            };
            match loader.keep(file.parse().map(|root| root.contains_key("scenario"))) {
                Some(true) => staged.push(file),
                Some(false) => shared.push(file),
                None => {}
            }
        }
        if !loading.scenarios_from.is_empty() {
            staged.clear();
            for file in files::read_all(loading.scenarios_from, &mut loader.budget).files {
                let Some(file) = loader.keep(file) else {
                    continue;
                };
                if loader.keep(file.parse().map(|root| root.contains_key("scenario"))) == Some(true)
                {
                    staged.push(file);
                }
            }
        }
        loader.lacks_files = !loader.diagnostics.is_empty();
        let suites = match staged.is_empty() {
            false => staged
                .into_iter()
                .filter_map(|file| loader.suite(file, &shared, &found.folders))
                .collect(),
            true if shared.is_empty() && loader.lacks_files => Vec::new(),
            true => {
                loader.content(shared.iter().collect(), &found.folders);
                Vec::new()
            }
        };
        let sources = loader.unreached.keys().cloned().collect();
        // Content that has errors may be what uses it.
        if loader
            .diagnostics
            .iter()
            .all(|it| it.severity == Severity::Warning)
        {
            loader.diagnostics.extend(
                loader
                    .unreached
                    .into_values()
                    .flat_map(BTreeMap::into_values),
            );
        }
        Self {
            suites,
            file_count: seen.len(),
            sources,
            diagnostics: loader.diagnostics,
        }
    }

    /// The [`stagings`](Self::stagings) and the problems so far. That there is nothing to play is one
    /// more, about `path`, unless an error explains it.
    pub fn to_play(
        &self,
        variant: Option<&str>,
        path: &Path,
    ) -> (Vec<Staging<'_>>, BTreeSet<Diagnostic>) {
        let mut problems = self.diagnostics.clone();
        let stagings = self.stagings(variant).unwrap_or_else(|why| {
            if self.count(Severity::Error) == 0 {
                problems.insert(Diagnostic::about(path.display(), why));
            }
            Vec::new()
        });
        (stagings, problems)
    }

    /// Every scenario, or only the variants that have a name.
    pub fn stagings(&self, variant: Option<&str>) -> Result<Vec<Staging<'_>>, String> {
        let all = self.suites.iter().flat_map(|suite| {
            suite
                .scenarios
                .iter()
                .map(move |scenario| Staging { suite, scenario })
        });
        let is_wanted =
            |it: &Staging| variant.is_none() || it.scenario.variant.as_deref() == variant;
        let wanted: Vec<_> = all.clone().filter(is_wanted).collect();
        match variant {
            _ if !wanted.is_empty() => Ok(wanted),
            Some(variant) if !self.suites.is_empty() => {
                let known: Vec<_> = all
                    .filter_map(|it| it.scenario.variant.as_deref())
                    .collect();
                Err(Flaw::unknown_word("variant", variant, &known).to_string())
            }
            _ => {
                Err("there is no `[scenario]` to run; `gasworks check` checks content alone".into())
            }
        }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == severity)
            .count()
    }
}

struct Loader<'a> {
    loading: Loading<'a>,
    natives: &'a Natives,
    build: Build,
    diagnostics: BTreeSet<Diagnostic>,
    /// By file and offset: what has been unused with every scenario that loaded the file.
    unreached: BTreeMap<PathBuf, BTreeMap<usize, Diagnostic>>,
    /// A file could not be read, so a name that seems unknown may only be in that file.
    lacks_files: bool,
    /// For the files and scenarios that are kept.
    budget: MemoryBudget,
    /// Scenarios that add no content of their own share one copy.
    contents: HashMap<ContentHash, Content>,
}

impl Loader<'_> {
    fn note_unreached(&mut self, warnings: &[&Problem], files: &[&File]) {
        for file in files {
            // A workbook's sheets lie as if it were their folder.
            let own = warnings
                .iter()
                .filter(|it| Path::new(it.file()).starts_with(&file.name));
            let found: BTreeMap<_, _> = own
                .map(|it| {
                    (
                        it.span().start,
                        Diagnostic::of(it, Severity::Warning, files),
                    )
                })
                .collect();
            self.unreached
                .entry(file.identity.clone())
                .and_modify(|so_far| so_far.retain(|offset, _| found.contains_key(offset)))
                .or_insert(found);
        }
    }

    fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result
            .map_err(|diagnostic| self.diagnostics.insert(diagnostic))
            .ok()
    }

    fn suite(&mut self, file: File, shared: &[File], folders: &[ContentFolder]) -> Option<Suite> {
        let root = self.keep(file.parse())?;
        let table = root.get("scenario")?;
        let folder = file.path.parent().unwrap_or(Path::new(""));
        let paths = match self.loading.scenarios_from {
            [] => scenario::content_paths(table, folder),
            _ => Ok(Vec::new()),
        };
        let paths = self.keep(paths.map_err(|mistake| mistake.in_file(&file)))?;
        // These files are let go once the content is built.
        let found = files::read_all(&paths, &mut self.budget.clone());
        let named: Vec<_> = found
            .files
            .into_iter()
            .map(|other| self.keep(other))
            .collect();
        let named: Vec<_> = named.into_iter().collect::<Option<_>>()?;
        let named = named
            .iter()
            .filter(|it| self.loading.left_out != Some(&it.identity));
        let files = std::iter::once(&file).chain(shared).chain(named).collect();
        let (content, builder) = self.content(files, &[folders, &found.folders].concat())?;
        let content = self
            .contents
            .entry(content.hash())
            .or_insert(content)
            .clone();
        let spent = self.budget.spend(scenario::footprint(table));
        self.keep(spent.map_err(|refusal| Diagnostic::about(&file.name, refusal)))?;
        let report = |mistakes: Vec<Mistake>| {
            self.diagnostics
                .extend(mistakes.into_iter().map(|mistake| mistake.in_file(&file)))
        };
        let scenarios = scenario::read(table, &content).map_err(report).ok()?;
        drop(root);
        Some(Suite {
            file: Arc::new(file),
            content,
            builder,
            scenarios,
        })
    }

    fn content(
        &mut self,
        mut files: Vec<&File>,
        folders: &[ContentFolder],
    ) -> Option<(Content, Option<ContentBuilder>)> {
        let mut seen = BTreeSet::new();
        files.retain(|&file| seen.insert(&file.identity));
        let builder = files.iter().fold(Content::builder(), |builder, file| {
            builder.file(&file.name, file.bytes())
        });
        let levels = files.iter().filter_map(|file| file.levels.as_deref());
        let builder = levels.fold(builder, ContentBuilder::package);
        let builder = folders
            .iter()
            .cloned()
            .fold(builder, ContentBuilder::found_in);
        let builder = builder.natives(self.natives.clone());
        let kept = self.loading.keeps_builders.then(|| builder.clone());
        let built = (self.build)(builder);
        let (problems, severity) = match &built {
            Ok(content) => (content.warnings(), Severity::Warning),
            Err(errors) => (errors.problems(), Severity::Error),
        };
        let is_certain = |problem: &&Problem| {
            let is_error = severity == Severity::Error;
            !self.lacks_files || (is_error && !matches!(problem.flaw(), Flaw::UnknownName(_)))
        };
        let (unreached, others): (Vec<_>, Vec<_>) = problems
            .iter()
            .filter(is_certain)
            .partition(|it| matches!(it.flaw(), Flaw::Unreached(_)));
        self.note_unreached(&unreached, &files);
        self.diagnostics.extend(
            others
                .iter()
                .map(|problem| Diagnostic::of(problem, severity, &files)),
        );
        if let Some(omitted) = built
            .as_ref()
            .err()
            .map(ContentErrors::omitted)
            .filter(|&omitted| omitted > 0)
        {
            self.diagnostics.insert(Diagnostic::about(
                problems[0].file(),
                format!("{omitted} more problems are not listed"),
            ));
        }
        Some((built.ok().filter(|_| !self.lacks_files)?, kept))
    }
}
