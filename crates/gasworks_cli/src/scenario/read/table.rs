//! Reads TOML values, and reports the keys of a table that nobody asked for.

use std::ops::{Range, RangeInclusive};

use gasworks::{Time, Vector};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::scenario::Mistake;

/// A day of game time.
pub(super) const MAX_SECONDS: f64 = 86_400.0;

pub(super) type Node<'a> = Spanned<DeValue<'a>>;
pub(super) type Read<T> = Result<T, Mistake>;

pub(super) struct Table<'a> {
    pub span: Range<usize>,
    entries: &'a DeTable<'a>,
    asked: Vec<&'static str>,
}

impl<'a> Table<'a> {
    pub fn new(node: &'a Node<'a>) -> Read<Self> {
        Ok(Self {
            span: node.span(),
            entries: entries(node)?,
            asked: Vec::new(),
        })
    }

    /// Reads a whole table, which may have no other keys than `read` asks for.
    pub fn read<T>(node: &'a Node<'a>, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let mut table = Self::new(node)?;
        let value = read(&mut table)?;
        table.finish().map(|()| value)
    }

    pub fn node(&mut self, key: &'static str) -> Option<&'a Node<'a>> {
        if !self.asked.contains(&key) {
            self.asked.push(key);
        }
        self.entries.get(key)
    }

    pub fn get<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&'a Node<'a>) -> Read<T>,
    ) -> Read<Option<T>> {
        self.node(key).map(read).transpose()
    }

    pub fn need<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&'a Node<'a>) -> Read<T>,
    ) -> Read<T> {
        self.get(key, read)?
            .ok_or_else(|| self.missing(&[key], &format!("`{key}`")))
    }

    /// Empty if the key is not there.
    pub fn list<T>(
        &mut self,
        key: &'static str,
        read: impl FnMut(&'a Node<'a>) -> Read<T>,
    ) -> Read<Vec<T>> {
        self.node(key)
            .map_or(&[][..], items)
            .iter()
            .map(read)
            .collect()
    }

    /// The first of `keys` that is there.
    pub fn first_of(&mut self, keys: &[&'static str]) -> Option<(&'static str, &'a Node<'a>)> {
        let key = keys
            .iter()
            .copied()
            .find(|&key| self.entries.contains_key(key))?;
        Some((key, self.node(key)?))
    }

    /// None of `keys` is there. If one is misspelt, that is the mistake.
    pub fn missing(&self, keys: &[&str], what: &str) -> Mistake {
        let slip = self
            .unasked()
            .find(|key| nearest(key.get_ref(), keys).is_some());
        match slip {
            Some(key) => Mistake::new(key.span(), unknown("key", key.get_ref(), keys)),
            None => Mistake::new(self.span.clone(), format!("this needs {what}")),
        }
    }

    pub fn finish(&self) -> Read<()> {
        self.unasked().next().map_or(Ok(()), |key| {
            Err(Mistake::new(
                key.span(),
                unknown("key", key.get_ref(), &self.asked),
            ))
        })
    }

    /// Refuses a second one of `keys`, after one has been asked for.
    pub fn no_more_of(&self, keys: &[&str]) -> Read<()> {
        let second = self.unasked().find(|key| keys.contains(&&**key.get_ref()));
        second.map_or(Ok(()), |key| {
            Err(Mistake::new(
                key.span(),
                format!("`{}` needs an entry of its own", key.get_ref()),
            ))
        })
    }

    fn unasked(&self) -> impl Iterator<Item = &Spanned<toml::de::DeString<'a>>> {
        self.entries
            .keys()
            .filter(|key| !self.asked.contains(&&**key.get_ref()))
    }
}

pub(super) fn wrong_type(node: &Node, expected: &str) -> Mistake {
    let found = match node.get_ref() {
        DeValue::String(_) => "text",
        DeValue::Integer(_) | DeValue::Float(_) => "a number",
        DeValue::Boolean(_) => "true or false",
        DeValue::Datetime(_) => "a date",
        DeValue::Array(_) => "a list",
        DeValue::Table(_) => "a table",
    };
    Mistake::new(node.span(), format!("expected {expected}, found {found}"))
}

pub(super) fn entries<'a>(node: &'a Node<'a>) -> Read<&'a DeTable<'a>> {
    node.get_ref()
        .as_table()
        .ok_or_else(|| wrong_type(node, "a table"))
}

/// A single item counts as a list of one.
pub(super) fn items<'a>(node: &'a Node<'a>) -> &'a [Node<'a>] {
    node.get_ref()
        .as_array()
        .map_or(std::slice::from_ref(node), |items| items)
}

pub(super) fn text<'a>(node: &'a Node<'a>) -> Read<&'a str> {
    node.get_ref()
        .as_str()
        .ok_or_else(|| wrong_type(node, "a name in quotes"))
}

pub(super) fn flag(node: &Node) -> Read<bool> {
    node.get_ref()
        .as_bool()
        .ok_or_else(|| wrong_type(node, "true or false"))
}

pub(super) fn number(node: &Node) -> Read<f64> {
    let number = match node.get_ref() {
        DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
            .ok()
            .map(|integer| integer as f64),
        DeValue::Float(float) => float.as_str().parse().ok(),
        _ => return Err(wrong_type(node, "a number")),
    };
    number
        .filter(|&number| (number as f32).is_finite())
        .ok_or_else(|| {
            Mistake::new(
                node.span(),
                "a number must be finite, and within 3.4e38 of zero",
            )
        })
}

pub(super) fn float(node: &Node) -> Read<f32> {
    number(node).map(|number| number as f32)
}

pub(super) fn not_negative(node: &Node) -> Read<f64> {
    Some(number(node)?)
        .filter(|&number| number >= 0.0)
        .ok_or_else(|| Mistake::new(node.span(), "this cannot be negative"))
}

pub(super) fn whole<T: TryFrom<u64> + PartialOrd + std::fmt::Display>(
    node: &Node,
    range: RangeInclusive<T>,
) -> Read<T> {
    let integer = node
        .get_ref()
        .as_integer()
        .and_then(|integer| u64::from_str_radix(integer.as_str(), integer.radix()).ok());
    let fitting = integer
        .and_then(|integer| T::try_from(integer).ok())
        .filter(|integer| range.contains(integer));
    fitting.ok_or_else(|| {
        Mistake::new(
            node.span(),
            format!(
                "expected a whole number from {} to {}",
                range.start(),
                range.end()
            ),
        )
    })
}

/// A whole number from 1.
pub(super) fn count(node: &Node) -> Read<u16> {
    whole(node, 1..=u16::MAX)
}

pub(super) fn time(node: &Node) -> Read<Time> {
    match not_negative(node)? {
        seconds if seconds > MAX_SECONDS => Err(Mistake::new(
            node.span(),
            format!("a scenario may last {MAX_SECONDS} seconds at most"),
        )),
        seconds => Ok(Time::from_secs(seconds)),
    }
}

pub(super) fn vector(node: &Node) -> Read<Vector> {
    match node.get_ref().as_array().map(|parts| &parts[..]) {
        Some([x, y, z]) => Ok(Vector::new(float(x)?, float(y)?, float(z)?)),
        _ => Err(Mistake::new(
            node.span(),
            "expected `[x, y, z]`, where y is up",
        )),
    }
}

pub(super) fn keyword(node: &Node, known: &[&'static str]) -> Read<&'static str> {
    let word = text(node)?;
    known
        .iter()
        .copied()
        .find(|&known| known == word)
        .ok_or_else(|| Mistake::new(node.span(), unknown("word", word, known)))
}

pub(crate) fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    match (nearest(word, known), known) {
        (Some(nearest), _) => format!("unknown {what} `{word}`; did you mean `{nearest}`?"),
        (None, _) if (1..=30).contains(&known.len()) => format!(
            "unknown {what} `{word}`; expected one of `{}`",
            known.join("`, `")
        ),
        (None, _) => format!("unknown {what} `{word}`"),
    }
}

fn nearest<'k>(word: &str, known: &[&'k str]) -> Option<&'k str> {
    let (word, length) = (word.to_lowercase(), word.chars().count());
    let tolerance = length.div_ceil(3).min(4);
    let alike = known
        .iter()
        .filter(|known| known.chars().count().abs_diff(length) <= tolerance);
    let scored = alike.map(|&known| (strsim::osa_distance(&word, &known.to_lowercase()), known));
    scored
        .min()
        .filter(|&(distance, _)| distance <= tolerance)
        .map(|(_, known)| known)
}
