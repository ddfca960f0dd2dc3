//! The syntax of Unreal's `.ini` files. General libraries know neither its key prefixes nor its structs.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// What the prefix of a key does to the list of its values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    /// `+`
    AddIfAbsent,
    /// `.`, or no prefix: the lists in `Config/Tags` repeat a bare key.
    Add,
    /// `-`
    Remove,
    /// `!`
    Clear,
}

/// One `key=value`.
pub(super) struct Line<'t> {
    pub section: &'t str,
    /// Where the section's name stands, with its brackets.
    pub heading: Range<usize>,
    pub key: &'t str,
    /// `None` if the line has no `=`.
    value: Option<String>,
    operation: Operation,
    pub span: Range<usize>,
}

/// Every line that is no heading, blank or comment.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let (mut section, mut heading) = ("", 0..0);
    logical_lines(text).filter_map(move |span| {
        let line = &text[span.clone()];
        if let Some(rest) = line.strip_prefix('[') {
            section = rest.split(']').next().unwrap_or(rest).trim();
            heading = span;
            return None;
        }
        let operation = match line.chars().next()? {
            ';' | '#' | '/' => return None,
            '+' => Operation::AddIfAbsent,
            '-' => Operation::Remove,
            '!' => Operation::Clear,
            _ => Operation::Add,
        };
        let line = line.strip_prefix(['+', '-', '!', '.']).unwrap_or(line);
        let join = |value: &str| value.lines().map(without_continuation).collect();
        Some(Line {
            section,
            heading: heading.clone(),
            key: line.split(['=', '[', '(']).next()?.trim(),
            value: line.split_once('=').map(|(_, value)| join(value)),
            operation,
            span,
        })
    })
}

fn without_continuation(line: &str) -> &str {
    line.trim().strip_suffix("\\\\").unwrap_or(line.trim())
}

/// Trimmed. A value whose line ends in two backslashes goes on in the next.
fn logical_lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    // Files that were joined have byte order marks inside.
    let blank = |letter: char| letter.is_whitespace() || letter == '\u{feff}';
    let (mut start, mut end, last) = (None, 0, text.trim_end_matches(blank).len());
    text.split_inclusive(['\n', '\r']).filter_map(move |line| {
        end += line.len();
        let rest = line.trim_start_matches(blank);
        let trimmed = rest.trim_end_matches(blank);
        let first = trimmed.chars().next()?;
        let from = *start.get_or_insert(end - rest.len());
        if trimmed.ends_with("\\\\") && !matches!(first, ';' | '#' | '/') && end < last {
            return None;
        }
        start = None;
        Some(from..end - rest.len() + trimmed.len())
    })
}

/// The lines of one key that stand once their prefixes have had their effect.
pub(super) fn standing<'l, 't>(lines: &'l [Line<'t>]) -> Vec<&'l Line<'t>> {
    let mut kept = BTreeMap::new();
    let mut places: HashMap<_, Vec<usize>> = HashMap::new();
    for (place, line) in lines.iter().enumerate() {
        let identity = line.fields().ok_or_else(|| line.text());
        let equals = places.entry(identity).or_default();
        match line.operation {
            Operation::AddIfAbsent if !equals.is_empty() => {}
            Operation::AddIfAbsent | Operation::Add => {
                equals.push(place);
                kept.insert(place, line);
            }
            Operation::Remove => equals.drain(..).for_each(|place| _ = kept.remove(&place)),
            Operation::Clear => (kept, places) = Default::default(),
        }
    }
    kept.into_values().collect()
}

/// The members of a struct, by key in lower case.
pub(super) type Fields = BTreeMap<String, String>;

impl Line<'_> {
    pub fn has_value(&self) -> bool {
        self.value.is_some()
    }

    /// The value, without its quotes or a comment after it.
    pub fn text(&self) -> String {
        let value = self.value.as_deref().unwrap_or("");
        match value.strip_prefix('"') {
            Some(rest) => quoted(rest).0,
            None => value.split(';').next().unwrap_or(value).trim().into(),
        }
    }

    /// The value as `(Key="text",Key=word)`. One whose last comment is cut short still reads.
    pub fn fields(&self) -> Option<Fields> {
        let mut rest = self.value.as_deref()?.strip_prefix('(')?;
        let mut fields = Fields::new();
        while !rest.trim_start().starts_with(')') {
            let (key, after) = rest.split_once('=')?;
            let key = key.trim().to_lowercase();
            let (value, after) = member(after.trim_start());
            let is_comment = key == "devcomment";
            if fields.insert(key, value).is_some() {
                return None;
            }
            match after.trim_start().strip_prefix(',') {
                Some(next) if !is_comment || next.contains('=') => rest = next,
                _ if is_comment || after.trim_start().starts_with(')') => break,
                _ => return None,
            }
        }
        Some(fields)
    }
}

/// A member's value, and what follows it.
fn member(text: &str) -> (String, &str) {
    if let Some(rest) = text.strip_prefix('"') {
        return quoted(rest);
    }
    let mut depth = 0_usize;
    let end = text.find(|letter| {
        match letter {
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            ')' | ',' => return depth == 0,
            _ => {}
        }
        false
    });
    let (value, rest) = text.split_at(end.unwrap_or(text.len()));
    (value.trim().into(), rest)
}

/// The text up to the closing quote, without its escapes, and what follows.
pub(crate) fn quoted(text: &str) -> (String, &str) {
    let (mut value, mut letters) = (String::new(), text.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '"' => break,
            '\\' => match letters.next() {
                Some('n') => value.push('\n'),
                Some('r') => value.push('\r'),
                Some('t') => value.push('\t'),
                Some(plain @ ('"' | '\'' | '\\')) => value.push(plain),
                other => value.extend(['\\'].into_iter().chain(other)),
            },
            _ => value.push(letter),
        }
    }
    (value, letters.as_str())
}
