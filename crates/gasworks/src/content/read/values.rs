//! Plain values: numbers, flags, names, keywords and lists.

use super::{ContentReader, FromNode};
use crate::ability::Offset;
use crate::content::Flaw;
use crate::content::keys::words::Keyword;
use crate::content::node::{Node, Value};
use crate::number::is_storable;
use crate::{ContentId, Span, Vector};

/// Some 30 years, which leaves the clock room to add it many times.
const MAX_SECONDS: f64 = 1e9;

impl FromNode for bool {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        match node.value {
            Value::Flag(flag) => Some(flag),
            _ => reader.wrong_type(node, "true or false"),
        }
    }
}

impl FromNode for String {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.text(node, "text").map(Self::from)
    }
}

impl FromNode for f32 {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.read(node).map(|number: f64| number as f32)
    }
}

impl FromNode for f64 {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        match node.value {
            Value::Number(number) if is_storable(number) => Some(number),
            Value::Number(_) => reader.fail(
                node.at,
                "a number must be finite, and within 3.4e38 of zero",
            ),
            _ => reader.wrong_type(node, "a number"),
        }
    }
}

impl FromNode for u16 {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.whole(node, 0, u16::MAX)
    }
}

impl FromNode for Span {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        match reader.not_negative::<f64>(node)? {
            seconds if seconds > MAX_SECONDS => reader.fail(
                node.at,
                format!("a time may be {MAX_SECONDS} seconds at most"),
            ),
            seconds => Some(Span::from_formula(seconds)),
        }
    }
}

impl FromNode for Offset {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        match node.items() {
            [forward] => Some(Self([reader.read(forward)?, 0.0, 0.0])),
            [forward, up, right] => Some(Self([
                reader.read(forward)?,
                reader.read(up)?,
                reader.read(right)?,
            ])),
            _ => reader.fail(
                node.at,
                "this is a distance forward, or `[forward, up, right]`",
            ),
        }
    }
}

impl<Id: ContentId> FromNode for Id {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        let name = reader.text(node, "a name")?;
        reader.find_at(name, node.at)
    }
}

impl<T: FromNode> FromNode for Vec<T> {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.list(node, ContentReader::read)
    }
}

impl ContentReader<'_> {
    /// Leaves out the items that have a problem.
    pub(super) fn list<'n, T>(
        &mut self,
        node: &'n Node,
        mut read: impl FnMut(&mut Self, &'n Node) -> Option<T>,
    ) -> Option<Vec<T>> {
        Some(
            node.items()
                .iter()
                .filter_map(|item| read(self, item))
                .collect(),
        )
    }

    pub(super) fn whole(&mut self, node: &Node, least: u16, most: u16) -> Option<u16> {
        match node.value {
            Value::Number(number)
                if number.fract() == 0.0 && (least.into()..=most.into()).contains(&number) =>
            {
                Some(number as u16)
            }
            _ => self.fail(
                node.at,
                format!("expected a whole number from {least} to {most}"),
            ),
        }
    }

    pub(super) fn size(&mut self, node: &Node) -> Option<Vector> {
        match node.items() {
            [depth, height, width] => Some(Vector::new(
                self.not_negative(depth)?,
                self.not_negative(height)?,
                self.not_negative(width)?,
            )),
            _ => self.fail(node.at, "a size is `[depth, height, width]`"),
        }
    }

    /// A whole number from 1.
    pub(super) fn count(&mut self, node: &Node) -> Option<u16> {
        self.whole(node, 1, u16::MAX)
    }

    pub(super) fn not_negative<T: FromNode + Copy + Into<f64>>(
        &mut self,
        node: &Node,
    ) -> Option<T> {
        let number: T = self.read(node)?;
        if number.into() < 0.0 {
            self.fail(node.at, "this cannot be negative")
        } else {
            Some(number)
        }
    }

    pub(super) fn keyword<T: Keyword>(&mut self, node: &Node) -> Option<T> {
        let word = self.text(node, "a word in quotes")?;
        T::from_word(word)
            .or_else(|| self.fail(node.at, Flaw::unknown_word("word", word, T::WORDS)))
    }
}
