//! Formulas: the arithmetic that designers write, compiled to trees of ids.

mod context;
mod lexer;
mod linear;
mod lookups;
mod parser;
mod vocabulary;

use serde::{Deserialize, Serialize};

pub use context::Context;
pub(crate) use context::Scope;
pub(crate) use lexer::{names_in, same_but_for_names};
pub(crate) use parser::{Dialect, Names, parse};

use linear::Linear;

use crate::{AttributeId, Cause, CurveId, Tag, number};
pub(crate) use lookups::{EffectPart, Lookup};

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub expr: Expr,
    pub reads: Reads,
    /// The same formula, if it is that simple.
    pub linear: Option<Linear>,
}

/// What a formula's result depends on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reads {
    pub captures: Vec<Capture>,
    /// The actor's tags, level or death, or the effect's stacks.
    pub status: bool,
    /// The part of `status` that changes in the course of a fight: the actor's tags or death.
    pub condition: bool,
    /// The other side's tags or level.
    pub source_tags: bool,
    /// Whether the other side is dead, which no spec keeps.
    pub other_dead: bool,
    /// What only a running ability knows, such as its targets.
    pub run: bool,
    /// What changes with no word to those who read it: the clock, other effects, and values for other actors.
    pub fleeting: bool,
}

impl Formula {
    pub fn new(expr: Expr, reads: Reads) -> Self {
        Self {
            linear: Linear::of(&expr),
            expr,
            reads,
        }
    }

    pub fn constant(value: f64) -> Self {
        Self::new(Expr::Number(value), Reads::default())
    }

    #[inline]
    pub fn as_constant(&self) -> Option<f64> {
        match self.expr {
            Expr::Number(value) => Some(value),
            _ => None,
        }
    }

    pub fn live_captures(&self) -> impl Iterator<Item = &Capture> {
        self.reads
            .captures
            .iter()
            .filter(|capture| !capture.snapshot)
    }

    /// Whether its result can change while an effect holds it.
    pub fn is_live(&self) -> bool {
        self.reads.status || self.live_captures().next().is_some()
    }
}

impl Expr {
    /// Whether evaluating it again could give another result from the same inputs.
    pub fn may_roll(&self) -> bool {
        self.contains(|part| {
            matches!(
                part,
                Self::Roll(_) | Self::Chance(..) | Self::Calculation(..)
            )
        })
    }

    /// Whether it rolls by itself, whatever a game's calculations in it do.
    pub fn has_roll(&self) -> bool {
        self.contains(|part| matches!(part, Self::Roll(_) | Self::Chance(..)))
    }

    fn contains(&self, wanted: fn(&Self) -> bool) -> bool {
        wanted(self) || self.operands().iter().any(|part| part.contains(wanted))
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Curve(_, only)
            | Self::Unary(_, only)
            | Self::Chance(_, only)
            | Self::Caller(_, Some(only)) => std::slice::from_ref(only),
            Self::Binary(_, parts) => &parts[..],
            Self::Ternary(_, parts) | Self::If(parts) => &parts[..],
            Self::Calculation(_, parts) => parts,
            Self::Number(_)
            | Self::Attribute(_)
            | Self::Variable(_)
            | Self::Local(_)
            | Self::Lookup(_)
            | Self::Tags(..)
            | Self::Caller(_, None)
            | Self::Roll(_) => &[],
        }
    }
}

impl Default for Formula {
    fn default() -> Self {
        Self::constant(0.0)
    }
}

/// One way of reading one attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Capture {
    pub attribute: AttributeId,
    pub side: Side,
    pub part: Part,
    pub snapshot: bool,
    /// Count only the modifiers whose source or target had these tags.
    pub source_tag: Option<Tag>,
    pub target_tag: Option<Tag>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Side {
    /// The actor that the formula runs on.
    Own,
    /// An effect's source, or an ability's first target.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Part {
    Current,
    Base,
    Bonus,
}

/// Truth is a number: 0 is false and anything else is true.
#[derive(Clone, Debug)]
pub(crate) enum Expr {
    Number(f64),
    Attribute(Capture),
    Variable(Variable),
    /// The result of one of an execution's `let` lines.
    Local(usize),
    Lookup(Lookup),
    Curve(CurveId, Box<Expr>),
    Unary(fn(f64) -> f64, Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Ternary(fn(f64, f64, f64) -> f64, Box<[Expr; 3]>),
    If(Box<[Expr; 3]>),
    Tags(Holder, TagTest, Tag),
    Caller(Tag, Option<Box<Expr>>),
    /// The cause tells this roll from the others of the same effect or ability.
    Roll(Cause),
    Chance(Cause, Box<Expr>),
    Calculation(usize, Box<[Expr]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variable {
    Level,
    ActorLevel(Side),
    Dead(Side),
    Stacks,
    Value,
    Held,
    Targets,
    EventMagnitude,
    HitDistance,
    HitPoint(usize),
    HitNormal(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holder {
    Actor(Side),
    Effect,
    Event,
    HitZone,
    Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TagTest {
    Has,
    HasExact,
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

impl Operator {
    /// Only exactly rounded operations and `libm`, so that all platforms agree.
    #[inline]
    fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => number::sum(left, right),
            Self::Subtract => number::sum(left, -right),
            Self::Multiply => number::product(left, right),
            Self::Divide => number::quotient(left, right),
            Self::Remainder => number::remainder(left, right),
            Self::Power => number::tidy(libm::pow(left, right)),
            Self::Min => least(left, right),
            Self::Max => greatest(left, right),
            Self::Less => f64::from(number::below(left, right)),
            Self::AtMost => f64::from(number::at_most(left, right)),
            Self::Greater => f64::from(number::below(right, left)),
            Self::AtLeast => f64::from(number::at_most(right, left)),
            Self::Equal => f64::from(number::same(left, right)),
            Self::Unequal => f64::from(!number::same(left, right)),
            Self::And => f64::from(left != 0.0 && right != 0.0),
            Self::Or => f64::from(left != 0.0 || right != 0.0),
        }
    }
}

/// Unlike `f64::min`, this passes NaN on to be refused, and picks the same zero everywhere.
#[inline]
pub(crate) fn least(a: f64, b: f64) -> f64 {
    if b < a || b.is_nan() { b } else { a }
}

#[inline]
pub(crate) fn greatest(a: f64, b: f64) -> f64 {
    if b > a || b.is_nan() { b } else { a }
}
