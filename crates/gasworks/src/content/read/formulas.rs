//! Formulas in their places: the names that they see, and where their mistakes are.

use std::ops::Range;

use super::{ContentReader, FromNode};
use crate::ability::step::Recipient;
use crate::content::Flaw;
use crate::content::node::{Location, Node, Value};
use crate::content::problem::{CALLEE, nearest};
use crate::content::table::CellError;
use crate::formula::{self, Dialect, Formula, Names};
use crate::number::is_storable;
use crate::{AbilityId, AttributeId, Cause, CurveId, EffectId, Kind, Span, Tag, UnknownName};

impl FromNode for Formula {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        match &node.value {
            Value::Number(_) => reader.read(node).map(Self::constant),
            Value::Flag(flag) => Some(Self::constant(f64::from(*flag))),
            Value::Text(text) => reader.parse_formula(node, text, 0),
            Value::List(_) | Value::Table(_) => {
                reader.wrong_type(node, "a number, or a formula in quotes")
            }
        }
    }
}

impl ContentReader<'_> {
    pub(super) fn formula_in(&mut self, dialect: Dialect, node: &Node) -> Option<Formula> {
        let outer = std::mem::replace(&mut self.current.dialect, dialect);
        let formula = self.read(node);
        self.current.dialect = outer;
        formula
    }

    /// A formula that, if it is a constant, passes `test`.
    pub(super) fn formula_where(
        &mut self,
        node: &Node,
        test: fn(f64) -> bool,
        otherwise: &str,
    ) -> Option<Formula> {
        let formula: Formula = self.read(node)?;
        if formula.as_constant().is_none_or(test) {
            Some(formula)
        } else {
            self.fail(node.at, otherwise)
        }
    }

    /// A length, speed or time.
    pub(super) fn extent(&mut self, node: &Node) -> Option<Formula> {
        self.formula_where(node, |value| value >= 0.0, "this cannot be negative")
    }

    /// The formula that starts `skip` bytes into the node's `text`.
    pub(super) fn parse_formula(
        &mut self,
        node: &Node,
        text: &str,
        skip: usize,
    ) -> Option<Formula> {
        let dialect = self.current.dialect;
        match formula::parse(&text[skip..], dialect, self) {
            Err((flaw, range)) => self.fail(
                self.within(node, text, range.start + skip..range.end + skip),
                flaw,
            ),
            Ok(formula)
                if formula
                    .as_constant()
                    .is_some_and(|value| !is_storable(value)) =>
            {
                self.fail(node.at, "this formula's result is not a finite number")
            }
            Ok(formula) => {
                self.note_readings(&formula, node.at);
                let (links, reads) = (&mut self.content.links, &formula.reads);
                if !matches!(self.current.thing, Some((Kind::Zone, _))) {
                    let read = reads.captures.iter().map(|capture| capture.attribute);
                    links.read_outside_zones.extend(read);
                }
                links.reads_deadlines |= reads.fleeting;
                links.reads_source_tags |=
                    reads.source_tags && matches!(dialect, Dialect::Effect | Dialect::Execution);
                links.reads_source_tags |= reads
                    .captures
                    .iter()
                    .any(|capture| capture.source_tag.is_some());
                links.reads_target_tags |= reads
                    .captures
                    .iter()
                    .any(|capture| capture.target_tag.is_some());
                Some(formula)
            }
        }
    }

    /// Where part of a string is in its file. Escapes shift it, so with those it is the whole string.
    fn within(&self, node: &Node, text: &str, part: Range<usize>) -> Location {
        let written = self.document.sources[node.at.file as usize]
            .text
            .get(node.at.span());
        match written
            .and_then(|written| written.find(text))
            .map(|quotes| node.at.span().start + quotes)
        {
            Some(start) => Location::new(node.at.file, start + part.start..start + part.end),
            None => node.at,
        }
    }
}

impl Names for ContentReader<'_> {
    fn attribute(&self, name: &str) -> Result<AttributeId, Flaw> {
        let catalogue = &self.content.catalogue;
        catalogue
            .get(name)
            .map(|found| self.mention(found))
            .ok_or_else(|| {
                if self.curve(name).is_some() {
                    return format!("`{name}` is a curve; write `{name}(level)`").into();
                }
                let words = self
                    .current
                    .locals
                    .iter()
                    .map(String::as_str)
                    .chain(["level", "stacks", "value"]);
                UnknownName::new(
                    Kind::Attribute,
                    name,
                    catalogue
                        .names(Kind::Attribute)
                        .chain(words)
                        .take_while(|_| !self.problems.is_full()),
                )
                .into()
            })
    }

    fn is_attribute(&self, name: &str) -> bool {
        self.content
            .catalogue
            .index(Kind::Attribute, name)
            .is_some()
    }

    fn cell(&mut self, name: &str) -> Option<Result<f64, Flaw>> {
        if self.content.catalogue.index(Kind::Curve, name).is_some() {
            return None;
        }
        Some(match self.document.shelf.number(name)? {
            Ok(number) => Ok(number),
            Err(CellError::Path(flaw)) => Err(flaw),
            Err(CellError::Spoilt(at, why)) => {
                self.report(at, why);
                // The content is refused, so any number will do that causes no further mistake.
                Ok(1.0)
            }
        })
    }

    fn tag(&self, name: &str) -> Result<Tag, Flaw> {
        self.find(name)
    }

    fn curve(&self, name: &str) -> Option<CurveId> {
        Some(self.mention(self.content.catalogue.get(name)?))
    }

    fn calculation(&self, name: &str) -> Option<usize> {
        self.natives
            .calculations
            .binary_search_by(|known| known.as_str().cmp(name))
            .ok()
    }

    fn local(&self, name: &str) -> Option<usize> {
        // An ability's cost and limits are worked out without a run.
        let has_locals = matches!(self.current.dialect, Dialect::Execution | Dialect::Ability);
        let found = self.current.locals.iter().rposition(|local| local == name);
        found.filter(|_| has_locals)
    }

    fn effect(&self, name: &str) -> Result<EffectId, Flaw> {
        self.find(name)
    }

    fn ability(&self, name: &str) -> Result<AbilityId, Flaw> {
        self.find(name)
    }

    fn item(&self, name: &str) -> Result<crate::ItemId, Flaw> {
        self.find(name)
    }

    fn recipient(&mut self, name: &str) -> Result<Recipient, Flaw> {
        self.recipient_named(name, &[])
    }

    fn recall(&mut self, attributes: &[AttributeId], ago: Span) -> Result<(), Flaw> {
        let is_ability = matches!(self.current.thing, Some((Kind::Ability, _)))
            && self.current.dialect == Dialect::Ability;
        if !is_ability || self.current.program.script_of.is_some() {
            return Err("only an ability's own steps can read the past, since an actor keeps it for the abilities that it is granted".into());
        }
        self.content.links.reads_past = true;
        self.current
            .program
            .recalls
            .get_or_insert_default()
            .include(attributes, ago);
        Ok(())
    }

    fn is_in_script(&self) -> bool {
        matches!(
            self.current.program.script_of,
            Some(Kind::Projectile | Kind::Effect)
        )
    }

    fn unknown_function(&self, name: &str, functions: &[&str]) -> Flaw {
        let columns = self.document.shelf.curves_like(name);
        let defined = self
            .content
            .catalogue
            .names(Kind::Curve)
            .chain(self.natives.calculations.iter().map(String::as_str));
        let known = functions
            .iter()
            .copied()
            .chain(defined)
            .chain(columns.iter().map(String::as_str))
            .take_while(|_| !self.problems.is_full());
        Flaw::unknown_word(CALLEE, name, nearest(name, known).as_slice())
    }

    fn next_roll(&mut self) -> Cause {
        self.current.roll = self.current.roll.then(1);
        self.current.roll
    }
}
