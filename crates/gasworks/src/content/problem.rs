//! Mistakes in content, worded for the designer who will fix them.

use std::fmt;
use std::ops::Range;

use super::UnknownName;
use super::node::Location;
use super::source::Source;

/// Loading stops listing problems after this many.
const MAX_PROBLEMS: usize = 100;
/// A hint lists all the words that would do, unless there are more than this.
const MAX_ALTERNATIVES: usize = 50;
/// A long line is shown for this many bytes on either side of the mistake.
const MARGIN: usize = 200;

/// What is wrong, and what would put it right.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// The file or folder could not be read.
    #[error("{0}")]
    Unreadable(String),
    /// The text is not TOML or JSON.
    #[error("{0}")]
    Syntax(String),
    /// The file was written for a later version of Gasworks.
    #[error(
        "this file has format {0}, and this version of Gasworks reads format 1; update Gasworks"
    )]
    NewerFormat(u32),
    /// Nothing defines this name.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// A key, keyword or function that does not exist in this place.
    #[error("unknown {what} `{word}`{hint}")]
    #[non_exhaustive]
    UnknownWord {
        /// What sort of word should stand here.
        what: &'static str,
        /// What stands here.
        word: String,
        /// The nearest word, or else all that would do.
        hint: String,
    },
    /// A table lacks a key that it needs.
    #[error("this needs {0}")]
    Missing(String),
    /// A value of the wrong type.
    #[error("expected {expected}, found {found}")]
    #[non_exhaustive]
    WrongType {
        /// What should stand here.
        expected: &'static str,
        /// What stands here.
        found: &'static str,
    },
    /// One name has two definitions.
    #[error("`{name}` is defined twice; the other is at {other}")]
    #[non_exhaustive]
    Duplicate {
        /// The name.
        name: String,
        /// The file and line of the other definition.
        other: String,
    },
    /// Definitions depend on each other. These are the names around the circle.
    #[error("these depend on each other in a circle: {}", .0.join(" -> "))]
    Cycle(Vec<String>),
    /// A warning: nothing uses this, or it needs something that nothing brings about.
    #[error("{0}")]
    Unreached(String),
    /// Reading it would need too much memory.
    #[error("{0}")]
    Memory(crate::MemoryError),
    /// Anything else.
    #[error("{0}")]
    Invalid(String),
}

/// What an unknown word in front of a bracket is called.
pub(crate) const CALLEE: &str = "function or curve";

impl Flaw {
    /// Whether a definition in another file could put it right.
    fn is_unknown_name(&self) -> bool {
        matches!(
            self,
            Self::UnknownName(_) | Self::UnknownWord { what: CALLEE, .. }
        )
    }

    /// The flaw of a `word` that is none of those `known`, with a hint at what was meant. `what`
    /// says what sort of word should stand there, such as "key".
    pub fn unknown_word(what: &'static str, word: &str, known: &[&str]) -> Self {
        let hint = match nearest(word, known.iter().copied()) {
            Some(nearest) => format!("; did you mean `{nearest}`?"),
            None if known.is_empty() || known.len() > MAX_ALTERNATIVES => String::new(),
            None => format!("; expected {}", alternatives(known)),
        };
        Self::UnknownWord {
            what,
            word: word.into(),
            hint,
        }
    }
}

impl From<String> for Flaw {
    fn from(why: String) -> Self {
        Self::Invalid(why)
    }
}

impl From<crate::MemoryError> for Flaw {
    fn from(refusal: crate::MemoryError) -> Self {
        Self::Memory(refusal)
    }
}

impl From<&str> for Flaw {
    fn from(why: &str) -> Self {
        Self::Invalid(why.into())
    }
}

/// The known word that `word` is most likely a slip for.
pub(crate) fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let tolerance = word.chars().count().div_ceil(3).min(4);
    let distance = |known: &str| {
        let known = known.to_lowercase();
        match known.strip_suffix(&word) {
            // `Stunned` for `State.Stunned`.
            Some(front) if front.ends_with('.') => 1,
            _ if known.chars().count().abs_diff(word.chars().count()) > tolerance => usize::MAX,
            _ => strsim::osa_distance(&word, &known),
        }
    };
    known
        .map(|known| (distance(known), known))
        .min()
        .filter(|&(distance, _)| distance <= tolerance)
        .map(|(_, known)| known)
}

/// "`a`, `b` or `c`"
pub(crate) fn alternatives(words: &[&str]) -> String {
    match words {
        [] => String::new(),
        [only] => format!("`{only}`"),
        [most @ .., last] => format!("`{}` or `{last}`", most.join("`, `")),
    }
}

/// A flaw and its place. It displays as one line; `{:#}` adds the source line, underlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem(Box<ProblemDetails>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct ProblemDetails {
    file: String,
    line: usize,
    column: usize,
    span: Range<usize>,
    source_line: String,
    /// In bytes of `source_line`.
    underline: Range<usize>,
    /// The row and column of a table that it is in, or comes from.
    cell: Option<String>,
    flaw: Flaw,
}

impl Problem {
    /// A problem with a file as a whole.
    pub(crate) fn about(file: impl Into<String>, flaw: Flaw) -> Self {
        Self(Box::new(ProblemDetails {
            file: file.into(),
            line: 0,
            column: 0,
            span: 0..0,
            source_line: String::new(),
            underline: 0..0,
            cell: None,
            flaw,
        }))
    }

    pub(crate) fn new(source: &Source, span: Range<usize>, flaw: Flaw) -> Self {
        let text = &source.text;
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..]
            .find(['\r', '\n'])
            .map_or(text.len(), |length| start + length);
        let from = text
            .floor_char_boundary(start.saturating_sub(MARGIN))
            .max(line_start);
        let to = text.floor_char_boundary(start + MARGIN).min(line_end);
        Self(Box::new(ProblemDetails {
            file: source.name.clone(),
            line: source.line_at(start),
            column: text[line_start..start].chars().count() + 1,
            source_line: text[from..to].into(),
            underline: start - from..text.floor_char_boundary(span.end).clamp(start, to) - from,
            cell: source.cell_at(&span),
            span,
            flaw,
        }))
    }

    /// The file's path, or the name that its text was given.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// Counted from 1. It is 0 for a problem with the file as a whole.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }

    /// The bytes at fault, in the file's text as UTF-8 without a byte order mark.
    pub fn span(&self) -> Range<usize> {
        self.0.span.clone()
    }

    /// The line at fault, or the part of a very long one that is.
    pub fn source_line(&self) -> &str {
        &self.0.source_line
    }

    /// What is wrong.
    pub fn flaw(&self) -> &Flaw {
        &self.0.flaw
    }

    /// The flaw in words, with the row and column if it is in a table or comes from one.
    pub fn message(&self) -> String {
        match &self.0.cell {
            Some(cell) => format!("{} ({cell})", self.0.flaw),
            None => self.0.flaw.to_string(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ProblemDetails {
            file,
            line,
            column,
            source_line,
            underline,
            ..
        } = &*self.0;
        // A file's control characters must not reach a terminal.
        let printable = |text: &str| text.replace(char::is_control, " ");
        let flaw = printable(&self.message());
        if *line == 0 {
            return write!(f, "{file}: {flaw}");
        }
        write!(f, "{file}:{line}:{column}: {flaw}")?;
        if f.alternate() {
            let indent = " ".repeat(source_line[..underline.start].chars().count());
            let marks = "^".repeat(source_line[underline.clone()].chars().count().max(1));
            write!(f, "\n    {}\n    {indent}{marks}", printable(source_line))?;
        }
        Ok(())
    }
}

impl std::error::Error for Problem {}

/// Every problem that kept content from loading, up to 100, in order of file and line.
#[derive(Clone, PartialEq, Eq)]
pub struct ContentErrors {
    problems: Vec<Problem>,
    omitted: usize,
}

impl ContentErrors {
    /// The problems. There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// How many more there were than are listed.
    pub fn omitted(&self) -> usize {
        self.omitted
    }
}

impl From<Problem> for ContentErrors {
    fn from(problem: Problem) -> Self {
        Self {
            problems: vec![problem],
            omitted: 0,
        }
    }
}

impl fmt::Display for ContentErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed: Vec<_> = self
            .problems
            .iter()
            .map(|problem| format!("{problem:#}"))
            .collect();
        f.write_str(&listed.join("\n"))?;
        if self.omitted > 0 {
            write!(f, "\nand {} more", self.omitted)?;
        }
        Ok(())
    }
}

/// The same as `Display`, so that `unwrap` and `main` print something that a designer can read.
impl fmt::Debug for ContentErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ContentErrors {}

/// Collects problems as they are found.
#[derive(Default)]
pub(crate) struct Problems {
    listed: Vec<Problem>,
    omitted: usize,
    repeats: usize,
    holds_back_unknown_names: bool,
}

impl Problems {
    /// Whether further problems are only counted, and so are not worth describing well.
    pub fn is_full(&self) -> bool {
        self.listed.len() >= MAX_PROBLEMS
    }

    pub fn add(&mut self, problem: impl FnOnce() -> Problem) {
        if self.is_full() {
            self.omitted += 1;
            return;
        }
        let problem = problem();
        // A mistake in a template comes up for every row, and one in a cell for all that read it.
        let repeats = |it: &Problem| {
            (it.file(), it.span(), it.flaw()) == (problem.file(), problem.span(), problem.flaw())
        };
        if problem.0.cell.is_some() && self.listed.iter().any(repeats) {
            self.repeats += 1;
        } else if !(self.holds_back_unknown_names && problem.flaw().is_unknown_name()) {
            self.listed.push(problem);
        }
    }

    /// How many have been added, listed or not.
    pub fn count(&self) -> usize {
        self.listed.len() + self.omitted + self.repeats
    }

    /// For when a file that may define them has been reported, and left out.
    pub fn hold_back_unknown_names(&mut self) {
        self.holds_back_unknown_names = true;
    }

    pub fn add_at(&mut self, sources: &[Source], at: Location, flaw: impl Into<Flaw>) {
        self.add(|| Problem::new(&sources[at.file as usize], at.span(), flaw.into()));
    }

    pub fn listed(&self) -> &[Problem] {
        &self.listed
    }

    pub fn take_sorted(&mut self) -> Vec<Problem> {
        self.listed
            .sort_by(|a, b| (a.file(), a.span().start).cmp(&(b.file(), b.span().start)));
        std::mem::take(&mut self.listed)
    }

    /// Fails if there has been any problem.
    pub fn check(&mut self) -> Result<(), ContentErrors> {
        if self.listed.is_empty() {
            Ok(())
        } else {
            Err(ContentErrors {
                problems: self.take_sorted(),
                omitted: self.omitted,
            })
        }
    }
}
