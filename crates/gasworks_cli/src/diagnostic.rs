//! A message about a place in a file.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use gasworks::{ContentErrors, Problem};
use serde::{Serialize, Serializer};

use crate::console::printable;
use crate::files::File;

/// A long line is shown for this many bytes on either side of the place.
const MARGIN: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Error,
    Warning,
}

/// Ordered by file and place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Diagnostic {
    /// Empty for a mistake on the command line.
    #[serde(serialize_with = "null_if_empty")]
    file: String,
    /// From 1. `None` for the file as a whole.
    line: Option<usize>,
    column: Option<usize>,
    pub severity: Severity,
    message: String,
    #[serde(skip)]
    excerpt: Option<Box<Excerpt>>,
}

fn null_if_empty<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    (!text.is_empty()).then_some(text).serialize(serializer)
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Excerpt {
    text: String,
    start: usize,
    end: usize,
}

impl Excerpt {
    /// `None` for a line so long that the problem keeps only a part of it.
    fn of(problem: &Problem) -> Option<Box<Self>> {
        let text = problem.source_line();
        let (start, _) = text.char_indices().nth(problem.column().checked_sub(1)?)?;
        let end = text.floor_char_boundary(start + problem.span().len());
        (start < MARGIN - 4).then(|| {
            Box::new(Self {
                text: text.into(),
                start,
                end,
            })
        })
    }
}

impl Diagnostic {
    /// An error in a file as a whole.
    pub fn about(file: impl ToString, message: impl ToString) -> Self {
        Self {
            file: file.to_string(),
            line: None,
            column: None,
            severity: Severity::Error,
            message: message.to_string(),
            excerpt: None,
        }
    }

    /// An error in the command's arguments.
    pub fn of_command_line(message: impl ToString) -> Self {
        Self::about("", message)
    }

    pub fn into_warning(self) -> Self {
        Self {
            severity: Severity::Warning,
            ..self
        }
    }

    /// An error in some bytes of a file.
    pub fn at(file: &File, span: Range<usize>, message: impl ToString) -> Self {
        let (text, start) = (&file.text, file.text.floor_char_boundary(span.start));
        let (line, bounds) = file.line_at(start);
        let from = text
            .floor_char_boundary(start.saturating_sub(MARGIN))
            .max(bounds.start);
        let to = text
            .floor_char_boundary(start + MARGIN)
            .min(bounds.end)
            .max(start);
        let end = text.floor_char_boundary(span.end).clamp(start, to);
        Self {
            line: Some(line),
            column: Some(text[bounds.start..start].chars().count() + 1),
            excerpt: Some(Box::new(Excerpt {
                text: text[from..to].into(),
                start: start - from,
                end: end - from,
            })),
            ..Self::about(&file.name, message)
        }
    }

    /// TOML that does not parse. What is pasted from a document looks right, so it is named.
    pub fn syntax(file: &File, span: Range<usize>, message: &str) -> Self {
        let hint = match file
            .text
            .get(span.start..)
            .and_then(|rest| rest.chars().next())
        {
            Some(space) if space.is_whitespace() && !space.is_ascii() => {
                "; this is a special space, so type a plain one"
            }
            Some('“' | '”' | '‘' | '’' | '„') => {
                "; this is a curly quote, so type a straight one"
            }
            _ => "",
        };
        Self::at(file, span, format!("{message}{hint}"))
    }

    /// A problem in content that was read from `files`.
    pub fn of(problem: &Problem, severity: Severity, files: &[&File]) -> Self {
        let line = Some(problem.line()).filter(|&line| line > 0);
        let placed = match files
            .iter()
            .find(|file| line.is_some() && file.name == problem.file())
        {
            Some(file) => Self::at(file, problem.span(), problem.message()),
            None => Self {
                line,
                column: line.map(|_| problem.column()),
                excerpt: Excerpt::of(problem),
                ..Self::about(problem.file(), problem.message())
            },
        };
        Self { severity, ..placed }
    }

    /// The errors of content whose files are not at hand.
    pub fn all(errors: &ContentErrors) -> Vec<Self> {
        let error = |problem| Self::of(problem, Severity::Error, &[]);
        errors.problems().iter().map(error).collect()
    }

    pub fn render(&self, renderer: &Renderer) -> String {
        let level = if self.severity == Severity::Error {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let (title, path) = (
            level.primary_title(printable(&self.message)),
            match &*self.file {
                "" => "the command line".into(),
                file => printable(file),
            },
        );
        let group = match (self.excerpt.as_deref(), self.line) {
            (Some(Excerpt { text, start, end }), Some(line)) => title.element(
                Snippet::source(text)
                    .path(path)
                    .line_start(line)
                    .annotation(AnnotationKind::Primary.span(*start..*end)),
            ),
            (_, Some(line)) => title.element(
                Origin::path(path)
                    .line(line)
                    .char_column(self.column.unwrap_or(1)),
            ),
            (_, None) => title.element(Origin::path(path)),
        };
        renderer.render(&[group])
    }
}
