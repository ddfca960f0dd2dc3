//! Notes what each formula reads that is not always there to be read.

use crate::Tag;
use crate::content::node::Location;
use crate::content::read::ContentReader;
use crate::content::read::usage::Thing;
use crate::formula::{Capture, Dialect, Expr, Formula, Holder, Lookup, Side, Variable};

/// One word in one formula of an effect, execution, hook, ability or projectile.
pub(super) struct Reading {
    pub word: Word,
    pub by: Thing,
    pub dialect: Dialect,
    /// The index of the ability's step that it is in.
    pub step: Option<usize>,
    /// Of the whole formula.
    pub at: Location,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Word {
    Level,
    Stacks,
    Value,
    Held,
    /// `targets`
    TargetCount,
    /// An effect's `source.X`, or an ability's `target.X`.
    OtherActor,
    Hit,
    EventMagnitude,
    EventTag,
    EffectTag(Tag),
    OutcomeTag(Tag),
    Caller {
        tag: Tag,
        has_default: bool,
    },
    /// The result of a `let` line.
    Local(usize),
    Lookup(Lookup),
    /// A game's own code, which may read anything.
    Calculation,
}

impl Word {
    fn of(expr: &Expr) -> Option<Self> {
        Some(match *expr {
            Expr::Attribute(Capture {
                side: Side::Other, ..
            })
            | Expr::Tags(Holder::Actor(Side::Other), ..)
            | Expr::Variable(Variable::ActorLevel(Side::Other) | Variable::Dead(Side::Other)) => {
                Self::OtherActor
            }
            Expr::Tags(Holder::HitZone, ..)
            | Expr::Variable(
                Variable::HitDistance | Variable::HitPoint(_) | Variable::HitNormal(_),
            ) => Self::Hit,
            Expr::Variable(Variable::Level) => Self::Level,
            Expr::Variable(Variable::Stacks) => Self::Stacks,
            Expr::Variable(Variable::Value) => Self::Value,
            Expr::Variable(Variable::Held) => Self::Held,
            Expr::Variable(Variable::Targets) => Self::TargetCount,
            Expr::Variable(Variable::EventMagnitude) => Self::EventMagnitude,
            Expr::Tags(Holder::Event, ..) => Self::EventTag,
            Expr::Tags(Holder::Effect, _, tag) => Self::EffectTag(tag),
            Expr::Tags(Holder::Outcome, _, tag) => Self::OutcomeTag(tag),
            Expr::Caller(tag, ref default) => Self::Caller {
                tag,
                has_default: default.is_some(),
            },
            Expr::Local(index) => Self::Local(index),
            Expr::Lookup(lookup) => Self::Lookup(lookup),
            Expr::Calculation(..) => Self::Calculation,
            _ => return None,
        })
    }
}

impl ContentReader<'_> {
    pub(in crate::content::read) fn note_readings(&mut self, formula: &Formula, at: Location) {
        let dialect = self.current.dialect;
        let reads_one_actor = matches!(dialect, Dialect::Actor | Dialect::Hook);
        let Some(by) = self.current.thing.filter(|_| !reads_one_actor) else {
            return;
        };
        let step = self.current.program.parent.map(|step| usize::from(step.0));
        let first = self.notes.readings.len();
        let mut open = vec![&formula.expr];
        while let Some(expr) = open.pop() {
            open.extend(expr.operands());
            if let Expr::Chance(_, chance) = expr
                && let Expr::Number(chance) = **chance
            {
                self.check_chance(chance, at);
            }
            let readings = &mut self.notes.readings;
            let is_new = |word: &Word| readings[first..].iter().all(|it| it.word != *word);
            if let Some(word) = Word::of(expr).filter(is_new) {
                readings.push(Reading {
                    word,
                    by,
                    dialect,
                    step,
                    at,
                });
            }
        }
    }

    fn check_chance(&mut self, chance: f64, at: Location) {
        if !(0.0..=1.0).contains(&chance) {
            let always = chance > 1.0;
            self.warn(at, format!("`chance({chance})` is always {always}; a chance runs from 0 to 1, so 25% is `chance(0.25)`"));
        }
    }
}
