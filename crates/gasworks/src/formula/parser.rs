//! The grammar of formulas: operators, brackets and calls.

use std::ops::Range;

use super::lexer::{Mistake, Token, tokens};
use super::{Expr, Formula, Holder, Operator, Reads, Side, Variable};
use crate::ability::step::Recipient;
use crate::content::Flaw;
use crate::{AbilityId, AttributeId, Cause, CurveId, EffectId, Span, Tag};

const MAX_LENGTH: usize = 2000;
const MAX_NESTING: u32 = 48;

/// Where a formula stands, which decides what it may read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// One actor's state and nothing else: derived attributes, bounds, archetypes.
    #[default]
    Actor,
    /// As `Actor`, with `value`.
    Hook,
    Effect,
    /// As `Effect`, with `value`.
    Execution,
    Ability,
}

/// Resolves the names in a formula.
pub(crate) trait Names {
    fn attribute(&self, name: &str) -> Result<AttributeId, Flaw>;
    fn is_attribute(&self, name: &str) -> bool;
    /// The number in a cell such as `Weapons.Sword.Damage`, if the name starts with a table.
    fn cell(&mut self, name: &str) -> Option<Result<f64, Flaw>>;
    fn tag(&self, name: &str) -> Result<Tag, Flaw>;
    fn curve(&self, name: &str) -> Option<CurveId>;
    fn calculation(&self, name: &str) -> Option<usize>;
    fn local(&self, name: &str) -> Option<usize>;
    fn effect(&self, name: &str) -> Result<EffectId, Flaw>;
    fn ability(&self, name: &str) -> Result<AbilityId, Flaw>;
    fn item(&self, name: &str) -> Result<crate::ItemId, Flaw>;
    fn recipient(&mut self, name: &str) -> Result<Recipient, Flaw>;
    /// Notes that the ability reads these attributes, and its owner's place, as they were `ago`.
    fn recall(&mut self, attributes: &[AttributeId], ago: Span) -> Result<(), Flaw>;
    /// Whether these are steps that get `caller` values from a projectile or a talent.
    fn is_in_script(&self) -> bool;
    /// The flaw of calling `name`, which is none of `functions`, no curve and no calculation.
    fn unknown_function(&self, name: &str, functions: &[&str]) -> Flaw;
    /// A cause that no other roll has.
    fn next_roll(&mut self) -> Cause;
}

pub(crate) fn parse(
    text: &str,
    dialect: Dialect,
    names: &mut dyn Names,
) -> Result<Formula, Mistake> {
    if text.len() > MAX_LENGTH {
        return Err((
            Flaw::Invalid(format!("a formula may be {MAX_LENGTH} bytes long at most")),
            0..0,
        ));
    }
    let mut parser = Parser {
        tokens: tokens(text)?,
        position: 0,
        nesting: 0,
        dialect,
        names,
    };
    let expr = parser.expression()?;
    if parser.peek() != Token::End {
        return Err(parser.expected("an operator"));
    }
    let mut reads = Reads::default();
    collect_reads(&expr, dialect, &mut reads);
    Ok(Formula::new(expr, reads))
}

pub(super) struct Parser<'a> {
    tokens: Vec<(Token<'a>, Range<usize>)>,
    position: usize,
    nesting: u32,
    pub dialect: Dialect,
    pub names: &'a mut dyn Names,
}

const NOT_POWER: u8 = 3;
const NEGATION_POWER: u8 = 6;

/// Each operator, and how tightly it binds.
fn infix(symbol: &str) -> Option<(Operator, u8)> {
    Some(match symbol {
        "||" => (Operator::Or, 1),
        "&&" => (Operator::And, 2),
        "<" => (Operator::Less, 3),
        "<=" => (Operator::AtMost, 3),
        ">" => (Operator::Greater, 3),
        ">=" => (Operator::AtLeast, 3),
        "==" => (Operator::Equal, 3),
        "!=" => (Operator::Unequal, 3),
        "+" => (Operator::Add, 4),
        "-" => (Operator::Subtract, 4),
        "*" => (Operator::Multiply, 5),
        "/" => (Operator::Divide, 5),
        "%" => (Operator::Remainder, 5),
        "^" => (Operator::Power, 6),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    pub fn expression(&mut self) -> Result<Expr, Mistake> {
        self.binding(0)
    }

    /// An expression whose operators bind at least as tightly as `power`.
    fn binding(&mut self, power: u8) -> Result<Expr, Mistake> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.here(format!("a formula may nest {MAX_NESTING} deep at most")));
        }
        let mut left = self.operand()?;
        let mut compared = false;
        while let Token::Symbol(symbol) = self.peek()
            && let Some((operator, own)) = infix(symbol).filter(|&(_, own)| own >= power)
        {
            if std::mem::replace(&mut compared, own == NOT_POWER) && own == NOT_POWER {
                return Err(self.here("comparisons do not chain; join them with `and`".into()));
            }
            self.position += 1;
            let right = self.binding(if operator == Operator::Power {
                own
            } else {
                own + 1
            })?;
            left = binary(operator, left, right);
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr, Mistake> {
        let (token, range) = self.tokens[self.position].clone();
        if token == Token::End || matches!(token, Token::Symbol(symbol) if !"-+!(".contains(symbol))
        {
            return Err(self.expected("a number or a name"));
        }
        self.position += 1;
        match token {
            Token::Number(number) => Ok(Expr::Number(number)),
            Token::Name(name) if self.accept("(") => {
                let call = self.call(&name.replace('`', ""), range)?;
                self.expect(")").map(|()| call)
            }
            Token::Name(name) => self
                .name(&name.replace('`', ""))
                .map_err(|flaw| (flaw, range)),
            Token::Symbol("-") => Ok(binary(
                Operator::Subtract,
                Expr::Number(0.0),
                self.binding(NEGATION_POWER)?,
            )),
            Token::Symbol("+") => self.binding(NEGATION_POWER),
            Token::Symbol("!") => Ok(binary(
                Operator::Equal,
                self.binding(NOT_POWER)?,
                Expr::Number(0.0),
            )),
            Token::Symbol(_) | Token::End => {
                let inner = self.expression()?;
                self.expect(")").map(|()| inner)
            }
        }
    }

    pub fn tag(&mut self) -> Result<Tag, Mistake> {
        let (Token::Name(name), range) = self.tokens[self.position].clone() else {
            return Err(self.expected("a tag"));
        };
        self.position += 1;
        self.names
            .tag(&name.replace('`', ""))
            .map_err(|flaw| (flaw, range))
    }

    /// An argument that is a name, with its place.
    pub fn argument_name(&mut self) -> Result<(String, Range<usize>), Mistake> {
        let (Token::Name(name), range) = self.tokens[self.position].clone() else {
            return Err(self.expected("a name"));
        };
        self.position += 1;
        Ok((name.replace('`', ""), range))
    }

    /// The arguments of a call, up to its closing bracket.
    pub fn arguments(&mut self) -> Result<Vec<Expr>, Mistake> {
        let mut arguments = Vec::new();
        while self.peek() != Token::Symbol(")") && (arguments.is_empty() || self.accept(",")) {
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }

    pub fn accept(&mut self, symbol: &'static str) -> bool {
        let found = self.peek() == Token::Symbol(symbol);
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, symbol: &'static str) -> Result<(), Mistake> {
        if self.accept(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.position].0
    }

    fn expected(&self, what: &str) -> Mistake {
        self.here(match self.peek() {
            Token::End => format!("the formula ends where {what} should follow"),
            Token::Symbol(",") => format!("expected {what}, not a comma; decimals take a point"),
            _ => format!("expected {what} here"),
        })
    }

    fn here(&self, why: String) -> Mistake {
        (Flaw::Invalid(why), self.tokens[self.position].1.clone())
    }
}

/// Works out at once what needs no actor.
pub(super) fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
    match (&left, &right) {
        (&Expr::Number(left), &Expr::Number(right)) => Expr::Number(operator.apply(left, right)),
        _ => Expr::Binary(operator, Box::new([left, right])),
    }
}

fn collect_reads(expr: &Expr, dialect: Dialect, reads: &mut Reads) {
    match expr {
        Expr::Attribute(capture) if !reads.captures.contains(capture) => {
            reads.captures.push(*capture)
        }
        Expr::Variable(Variable::Level) => {
            reads.status |= matches!(dialect, Dialect::Actor | Dialect::Hook)
        }
        Expr::Variable(Variable::ActorLevel(Side::Own) | Variable::Stacks) => reads.status = true,
        Expr::Variable(Variable::Dead(Side::Own)) | Expr::Tags(Holder::Actor(Side::Own), ..) => {
            (reads.status, reads.condition) = (true, true)
        }
        Expr::Variable(Variable::Dead(Side::Other)) => reads.other_dead = true,
        Expr::Variable(
            Variable::Held
            | Variable::Targets
            | Variable::EventMagnitude
            | Variable::HitDistance
            | Variable::HitPoint(_)
            | Variable::HitNormal(_),
        )
        | Expr::Tags(Holder::Event | Holder::HitZone, ..) => reads.run = true,
        Expr::Variable(Variable::ActorLevel(Side::Other))
        | Expr::Tags(Holder::Actor(Side::Other), ..) => reads.source_tags = true,
        Expr::Lookup(lookup) => lookup.note_in(reads),
        Expr::Calculation(..) => {
            (reads.status, reads.condition, reads.source_tags) = (true, true, true)
        }
        _ => {}
    }
    expr.operands()
        .iter()
        .for_each(|part| collect_reads(part, dialect, reads));
}
