//! What the names and calls in a formula mean.

use std::ops::Range;

use super::lexer::Mistake;
use super::parser::{Dialect, Parser, binary};
use super::{
    Capture, EffectPart, Expr, Holder, Lookup, Operator, Part, Side, TagTest, Variable, greatest,
    least,
};
use crate::ability::step::Slot;
use crate::content::Flaw;
use crate::number;

const FUNCTIONS: &[&str] = &[
    "abs",
    "base",
    "bonus",
    "caller",
    "carried",
    "ceil",
    "chance",
    "clamp",
    "cooldown",
    "count",
    "floor",
    "has",
    "has_exact",
    "if",
    "lerp",
    "live",
    "max",
    "min",
    "past",
    "pool",
    "pow",
    "random",
    "round",
    "snapshot",
    "sqrt",
    "stacks",
    "time_left",
    "time_to_tick",
    "toward",
    "with_source_tag",
    "with_target_tag",
];

const WITH_SPEC: &[Dialect] = &[Dialect::Effect, Dialect::Execution];
const WITH_CAUSE: &[Dialect] = &[Dialect::Effect, Dialect::Execution, Dialect::Ability];
const WITH_VALUE: &[Dialect] = &[Dialect::Hook, Dialect::Execution];
const WITH_RUN: &[Dialect] = &[Dialect::Ability];

impl Parser<'_> {
    pub fn name(&mut self, name: &str) -> Result<Expr, Flaw> {
        if let Some(local) = self.names.local(name) {
            return Ok(match self.dialect {
                Dialect::Ability => Expr::Lookup(Lookup::Stored(Slot(local))),
                _ => Expr::Local(local),
            });
        }
        // An attribute may take any word but the reserved ones, so new words never break content.
        if !self.names.is_attribute(name)
            && let Some(word) = self.word(name)?
        {
            return Ok(word);
        }
        let (side, rest) = self.side(name)?;
        if !self.names.is_attribute(rest)
            && let Some(number) = self.names.cell(name)
        {
            return number.map(Expr::Number);
        }
        if rest == "level" {
            return Ok(Expr::Variable(Variable::ActorLevel(side)));
        }
        if rest == "dead" && !self.names.is_attribute(rest) {
            return Ok(Expr::Variable(Variable::Dead(side)));
        }
        let snapshot = side == Side::Other && self.dialect != Dialect::Ability;
        let attribute = self.names.attribute(rest)?;
        Ok(Expr::Attribute(Capture {
            attribute,
            side,
            part: Part::Current,
            snapshot,
            source_tag: None,
            target_tag: None,
        }))
    }

    fn word(&self, name: &str) -> Result<Option<Expr>, Flaw> {
        let axis = |prefix| {
            ["x", "y", "z"]
                .iter()
                .position(|&axis| name.strip_prefix(prefix) == Some(axis))
        };
        let (variable, dialects) = match name {
            "true" | "false" => return Ok(Some(Expr::Number(f64::from(name == "true")))),
            "level" => return Ok(Some(Expr::Variable(Variable::Level))),
            "distance" => {
                return self
                    .only_in(WITH_CAUSE, name)
                    .map(|()| Some(Expr::Lookup(Lookup::Distance)));
            }
            "time_left" | "time_to_tick" | "pool" => {
                let own = EffectPart::named(name).map(|part| Expr::Lookup(Lookup::OwnEffect(part)));
                return self.only_in(WITH_SPEC, name).map(|()| own);
            }
            "stacks" => (Variable::Stacks, WITH_SPEC),
            "value" => (Variable::Value, WITH_VALUE),
            "held" => (Variable::Held, WITH_RUN),
            "targets" => (Variable::Targets, WITH_RUN),
            "event.magnitude" => (Variable::EventMagnitude, WITH_RUN),
            "hit.distance" => (Variable::HitDistance, WITH_CAUSE),
            _ => match (axis("hit.point."), axis("hit.normal.")) {
                (Some(axis), _) => (Variable::HitPoint(axis), WITH_CAUSE),
                (_, Some(axis)) => (Variable::HitNormal(axis), WITH_CAUSE),
                _ => return Ok(None),
            },
        };
        self.only_in(dialects, name)
            .map(|()| Some(Expr::Variable(variable)))
    }

    /// An effect runs on its target; an ability runs on its source.
    pub(super) fn side<'n>(&self, name: &'n str) -> Result<(Side, &'n str), Flaw> {
        let other = if self.dialect == Dialect::Ability {
            "target"
        } else {
            "source"
        };
        match name.split_once('.') {
            Some((prefix, rest)) if prefix == other => {
                self.only_in(WITH_CAUSE, name).map(|()| (Side::Other, rest))
            }
            Some(("source" | "target", rest)) => Ok((Side::Own, rest)),
            _ => Ok((Side::Own, name)),
        }
    }

    pub(super) fn only_with_cause(&self, name: &str) -> Result<(), Flaw> {
        self.only_in(WITH_CAUSE, name)
    }

    fn only_in(&self, dialects: &[Dialect], name: &str) -> Result<(), Flaw> {
        let place = match self.dialect {
            _ if dialects.contains(&self.dialect) => return Ok(()),
            Dialect::Actor | Dialect::Hook => "a formula that reads one actor",
            Dialect::Effect => "an effect's formula",
            Dialect::Execution => "an execution's formula",
            Dialect::Ability => "an ability's formula",
        };
        Err(Flaw::Invalid(format!("`{name}` has no meaning in {place}")))
    }

    /// A call, from after its opening bracket to before its closing one.
    pub fn call(&mut self, name: &str, range: Range<usize>) -> Result<Expr, Mistake> {
        let at_name = |flaw| (flaw, range.clone());
        if let Some(curve) = self.names.curve(name) {
            if self.names.calculation(name).is_some() {
                let why = format!("`{name}` is both a curve and a calculation; rename one");
                return Err(at_name(Flaw::Invalid(why)));
            }
            let [level] = exactly(name, self.arguments()?).map_err(at_name)?;
            return Ok(Expr::Curve(curve, Box::new(level)));
        }
        if let Some(calculation) = self.names.calculation(name) {
            return Ok(Expr::Calculation(calculation, self.arguments()?.into()));
        }
        if let Some((holder, test)) = self.tag_test(name).map_err(at_name)? {
            return Ok(Expr::Tags(holder, test, self.tag()?));
        }
        if let Some(lookup) = self.lookup(name, range.clone())? {
            return Ok(lookup);
        }
        match name {
            "caller" => {
                if !self.names.is_in_script() {
                    self.only_in(WITH_SPEC, name).map_err(at_name)?;
                }
                let tag = self.tag()?;
                let default = if self.accept(",") {
                    Some(Box::new(self.expression()?))
                } else {
                    None
                };
                Ok(Expr::Caller(tag, default))
            }
            "base" | "bonus" | "snapshot" | "live" | "with_source_tag" | "with_target_tag" => {
                self.capture(name, range)
            }
            _ => {
                let arguments = self.arguments()?;
                self.function(name, arguments).map_err(at_name)
            }
        }
    }

    fn tag_test(&self, name: &str) -> Result<Option<(Holder, TagTest)>, Flaw> {
        let (prefix, test) = name.rsplit_once('.').unwrap_or(("", name));
        let test = match test {
            "has" => TagTest::Has,
            "has_exact" => TagTest::HasExact,
            "count" => TagTest::Count,
            _ => return Ok(None),
        };
        let (holder, dialects) = match prefix {
            "" | "source" | "target" => return Ok(Some((Holder::Actor(self.side(name)?.0), test))),
            "effect" => (Holder::Effect, WITH_SPEC),
            "event" => (Holder::Event, WITH_RUN),
            "hit" => (Holder::HitZone, WITH_CAUSE),
            "outcome" => (Holder::Outcome, &[Dialect::Execution][..]),
            _ => return Ok(None),
        };
        self.only_in(dialects, name).map(|()| Some((holder, test)))
    }

    /// A call that changes how an attribute is read.
    fn capture(&mut self, name: &str, range: Range<usize>) -> Result<Expr, Mistake> {
        let Expr::Attribute(mut capture) = self.expression()? else {
            return Err((Flaw::Invalid(format!("`{name}` takes an attribute")), range));
        };
        match name {
            "base" => capture.part = Part::Base,
            "bonus" => capture.part = Part::Bonus,
            "live" => capture.snapshot = false,
            "snapshot" => {
                capture.snapshot = self
                    .only_in(WITH_SPEC, name)
                    .map(|()| true)
                    .map_err(|flaw| (flaw, range))?
            }
            "with_source_tag" => {
                capture.source_tag = Some(self.expect(",").and_then(|()| self.tag())?)
            }
            _ => capture.target_tag = Some(self.expect(",").and_then(|()| self.tag())?),
        }
        Ok(Expr::Attribute(capture))
    }

    fn function(&mut self, name: &str, arguments: Vec<Expr>) -> Result<Expr, Flaw> {
        let unary = |function, arguments| {
            exactly(name, arguments).map(|[only]| Expr::Unary(function, Box::new(only)))
        };
        let lerp = |from: f64, to: f64, part: f64| {
            number::sum(from, number::product(number::sum(to, -from), part))
        };
        match name {
            "abs" => unary(libm::fabs, arguments),
            "floor" => unary(number::floor, arguments),
            "ceil" => unary(number::ceil, arguments),
            "round" => unary(number::round, arguments),
            "sqrt" => unary(|square| number::tidy(libm::sqrt(square)), arguments),
            "pow" => {
                exactly(name, arguments).map(|[base, power]| binary(Operator::Power, base, power))
            }
            "min" | "max" => {
                let operator = if name == "min" {
                    Operator::Min
                } else {
                    Operator::Max
                };
                let several = arguments.len() > 1;
                let folded = arguments
                    .into_iter()
                    .reduce(|left, right| binary(operator, left, right));
                folded
                    .filter(|_| several)
                    .ok_or_else(|| Flaw::Invalid(format!("`{name}` takes 2 or more arguments")))
            }
            "clamp" => Ok(Expr::Ternary(
                |value, min, max| greatest(least(value, max), min),
                Box::new(exactly(name, arguments)?),
            )),
            "lerp" => Ok(Expr::Ternary(lerp, Box::new(exactly(name, arguments)?))),
            "if" => Ok(Expr::If(Box::new(exactly(name, arguments)?))),
            "chance" => {
                self.only_in(WITH_CAUSE, name)?;
                exactly(name, arguments)
                    .map(|[chance]| Expr::Chance(self.names.next_roll(), Box::new(chance)))
            }
            "random" => {
                self.only_in(WITH_CAUSE, name)?;
                exactly(name, arguments).map(|[from, to]| {
                    Expr::Ternary(
                        lerp,
                        Box::new([from, to, Expr::Roll(self.names.next_roll())]),
                    )
                })
            }
            _ => Err(self.names.unknown_function(name, FUNCTIONS)),
        }
    }
}

fn exactly<const N: usize>(name: &str, arguments: Vec<Expr>) -> Result<[Expr; N], Flaw> {
    let plural = if N == 1 { "" } else { "s" };
    arguments.try_into().map_err(|given: Vec<_>| {
        Flaw::Invalid(format!(
            "`{name}` takes {N} argument{plural}, not {}",
            given.len()
        ))
    })
}
