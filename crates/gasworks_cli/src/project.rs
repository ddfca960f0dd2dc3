//! Sorts files into shared content and scenarios, and loads each scenario with its content.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gasworks::{Content, ContentBuilder, ContentErrors, Natives};

use crate::diagnostic::{Diagnostic, Severity};
use crate::files::{self, File};
use crate::scenario::{self, Mistake, Scenario};

/// [`ContentBuilder::build`], or [`ContentBuilder::check`] where no code has to run.
type Build = fn(ContentBuilder) -> Result<Content, ContentErrors>;

/// A file's scenario, once for each variant, with the content that it runs on.
pub(crate) struct Suite {
    pub file: File,
    pub content: Content,
    pub scenarios: Vec<Scenario>,
}

pub(crate) struct Project {
    pub suites: Vec<Suite>,
    pub file_count: usize,
    /// Each once, though shared content is loaded for every scenario.
    pub diagnostics: BTreeSet<Diagnostic>,
}

impl Project {
    /// A file without a `[scenario]` is content for all the others.
    pub fn load(paths: &[PathBuf], natives: &Natives, build: Build) -> Self {
        let mut loader = Loader {
            natives,
            build,
            diagnostics: BTreeSet::new(),
        };
        let (mut shared, mut staged, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for file in paths.iter().flat_map(|path| files::read_all(path)) {
            let Some(file) = loader
                .keep(file)
                .filter(|file| seen.insert(file.identity.clone()))
            else {
                continue;
            };
            match loader.keep(file.parse().map(|root| root.contains_key("scenario"))) {
                Some(true) => staged.push(file),
                Some(false) => shared.push(file),
                None => {}
            }
        }
        // Whatever an unreadable file defines would be reported as unknown too.
        let suites = match (loader.diagnostics.is_empty(), staged.is_empty()) {
            (false, _) => Vec::new(),
            (true, false) => staged
                .into_iter()
                .filter_map(|file| loader.suite(file, &shared))
                .collect(),
            (true, true) => {
                loader.content(shared.iter().collect());
                Vec::new()
            }
        };
        Self {
            suites,
            file_count: seen.len(),
            diagnostics: loader.diagnostics,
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
    natives: &'a Natives,
    build: Build,
    diagnostics: BTreeSet<Diagnostic>,
}

impl Loader<'_> {
    fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result
            .map_err(|diagnostic| self.diagnostics.insert(diagnostic))
            .ok()
    }

    fn suite(&mut self, file: File, shared: &[File]) -> Option<Suite> {
        let root = self.keep(file.parse())?;
        let table = root.get("scenario")?;
        let folder = file.path.parent().unwrap_or(Path::new(""));
        let paths = self.keep(
            scenario::content_paths(table, folder).map_err(|mistake| mistake.in_file(&file)),
        )?;
        let named: Vec<_> = paths
            .iter()
            .flat_map(|path| files::read_all(path))
            .map(|other| self.keep(other))
            .collect();
        let named: Vec<_> = named.into_iter().collect::<Option<_>>()?;
        let content = self.content(std::iter::once(&file).chain(shared).chain(&named).collect())?;
        let report = |mistakes: Vec<Mistake>| {
            self.diagnostics
                .extend(mistakes.into_iter().map(|mistake| mistake.in_file(&file)))
        };
        let scenarios = scenario::read(table, &content).map_err(report).ok()?;
        drop(root);
        Some(Suite {
            file,
            content,
            scenarios,
        })
    }

    fn content(&mut self, mut files: Vec<&File>) -> Option<Content> {
        let mut seen = BTreeSet::new();
        files.retain(|&file| seen.insert(&file.identity));
        let builder = files.iter().fold(Content::builder(), |builder, file| {
            builder.file(&file.name, &file.text)
        });
        let built = (self.build)(builder.natives(self.natives.clone()));
        let (problems, severity) = match &built {
            Ok(content) => (content.warnings(), Severity::Warning),
            Err(errors) => (errors.problems(), Severity::Error),
        };
        self.diagnostics.extend(
            problems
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
        built.ok()
    }
}
