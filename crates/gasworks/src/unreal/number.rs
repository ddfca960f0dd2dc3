//! Numbers as Unreal and spreadsheets write them.

use crate::number::is_storable;

/// What stands between the whole and the fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// The mark that a table's cells prove it to use, or `usual` if none proves any.
    pub fn of<'c>(cells: impl Iterator<Item = &'c str>, usual: Option<Self>) -> Option<Self> {
        let marked = cells.filter(|cell| cell.contains(['.', ',']));
        let mut proofs =
            marked.filter_map(
                |cell| match (Self::Point.read(cell), Self::Comma.read(cell)) {
                    (Some(_), None) => Some(Self::Point),
                    (None, Some(_)) => Some(Self::Comma),
                    _ => None,
                },
            );
        match proofs.next() {
            Some(first) => proofs.all(|mark| mark == first).then_some(first),
            None => usual,
        }
    }

    fn letter(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    fn read(self, text: &str) -> Option<f64> {
        let (sign, unsigned) = match text.strip_prefix(['-', '\u{2212}']) {
            Some(rest) => ("-", rest),
            None => ("", text.strip_prefix('+').unwrap_or(text)),
        };
        let (whole, fraction) = match unsigned.split_once(self.letter()) {
            // Programmers type `0.5f`, and Unreal takes it.
            Some((whole, fraction)) => (whole, format!(".{}", fraction.trim_end_matches('f'))),
            None => (unsigned, String::new()),
        };
        let plain = format!("{}{fraction}", ungrouped(whole)?);
        let is_numeral = plain.starts_with(|first: char| first.is_ascii_digit() || first == '.');
        format!("{sign}{plain}").parse().ok().filter(|_| is_numeral)
    }
}

/// Whether a cell is a number in any language.
pub(crate) fn is_numeral(text: &str) -> bool {
    let marks = [DecimalMark::Point, DecimalMark::Comma];
    marks.iter().any(|mark| mark.read(text).is_some())
}

/// `1234567` for `1,234,567`. `None` unless the groups are thousands.
fn ungrouped(whole: &str) -> Option<String> {
    let is_separator =
        |letter: &char| matches!(letter, '.' | ',' | '\'' | '’') || letter.is_whitespace();
    let Some(separator) = whole.chars().find(is_separator) else {
        return Some(whole.into());
    };
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split(separator);
    let first = groups.next()?;
    let leads = (1..=3).contains(&first.len()) && !first.starts_with('0') && digits(first);
    (leads && groups.all(|group| group.len() == 3 && digits(group)))
        .then(|| whole.replace(separator, ""))
}

/// Reads a cell of a table whose decimal mark is `mark`, as far as that is known.
///
/// `1,500` is one and a half where the mark is a comma. Elsewhere it could be either, and is refused.
pub(crate) fn parse(text: &str, mark: Option<DecimalMark>) -> Result<f64, String> {
    let is_marked = |wanted: DecimalMark| mark == Some(wanted) && text.contains(wanted.letter());
    let number = match (DecimalMark::Point.read(text), DecimalMark::Comma.read(text)) {
        (Some(number), None) | (None, Some(number)) => number,
        (Some(point), Some(comma)) if point == comma || is_marked(DecimalMark::Point) => point,
        (Some(_), Some(comma)) if is_marked(DecimalMark::Comma) => comma,
        (Some(point), Some(comma)) => {
            return Err(format!(
                "`{text}` could be {point} or {comma}; save numbers without thousands separators, and with a decimal point between commas or a decimal comma between semicolons"
            ));
        }
        (None, None) => return Err(format!("`{text}` is not a number")),
    };
    // Adding zero makes `-0` plain.
    Some(number + 0.0)
        .filter(|&number| is_storable(number))
        .ok_or_else(|| format!("`{text}` is not within 3.4e38 of zero"))
}
