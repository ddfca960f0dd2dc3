//! How modifiers combine.

use serde::{Deserialize, Serialize};

use super::AttributeDef;
use crate::content::Definitions;
use crate::formula::{Capture, Part};
use crate::number::{product, quotient, sum, tidy};
use crate::tag::Tagged;
use crate::{AbilitySystem, ActiveEffect, AttributeId};

/// What a modifier does. `current = (base + add) × multiply ÷ divide × compound + add_final`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ModifierOp {
    /// Adds to the base.
    Add,
    /// Multiplies. Held ones add up: 1.5 and 1.5 make 2.
    Multiply,
    /// Divides. Held ones add up like `Multiply`.
    Divide,
    /// Multiplies. Held ones multiply each other: 1.5 and 1.5 make 2.25.
    Compound,
    /// Adds after everything else.
    AddFinal,
    /// Replaces the result. The newest wins.
    Override,
}

impl ModifierOp {
    pub(crate) const ALL: [Self; 6] = [
        Self::Add,
        Self::Multiply,
        Self::Divide,
        Self::Compound,
        Self::AddFinal,
        Self::Override,
    ];

    /// Its key in content files.
    pub fn key(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Multiply => "multiply",
            Self::Divide => "divide",
            Self::Compound => "compound",
            Self::AddFinal => "add_final",
            Self::Override => "override",
        }
    }

    pub(crate) fn adds(self) -> bool {
        matches!(self, Self::Add | Self::AddFinal)
    }

    /// The magnitude of one modifier that does what so many stacks do.
    #[inline]
    pub(crate) fn stacked(self, magnitude: f64, stacks: u16) -> f64 {
        self.scaled(magnitude, stacks.into())
    }

    /// The magnitude of a modifier that is so many `times` as strong.
    #[inline]
    pub(crate) fn scaled(self, magnitude: f64, times: f64) -> f64 {
        match self {
            _ if times == 1.0 => magnitude,
            Self::Add | Self::AddFinal => product(magnitude, times),
            Self::Multiply | Self::Divide => sum(1.0, product(sum(magnitude, -1.0), times)),
            Self::Compound => tidy(libm::pow(magnitude, times)),
            Self::Override => magnitude,
        }
    }

    /// The base after executing. Unlike held factors, executed ones do not add up.
    #[inline(always)]
    pub(crate) fn executed(self, base: f64, magnitude: f64) -> f64 {
        match self {
            Self::Add | Self::AddFinal => sum(base, magnitude),
            Self::Multiply | Self::Compound => product(base, magnitude),
            Self::Divide => quotient(base, divisor(magnitude)),
            Self::Override => magnitude,
        }
    }

    /// How much it lowers a value, for `most_negative_only`. Above 0 is harmful.
    pub(crate) fn harm(self, magnitude: f64) -> f64 {
        match self {
            Self::Add | Self::AddFinal => -magnitude,
            Self::Multiply | Self::Compound => 1.0 - magnitude,
            Self::Divide => magnitude - 1.0,
            Self::Override => 0.0,
        }
    }
}

/// A divisor of zero counts as 1.
fn divisor(value: f64) -> f64 {
    if value.abs() <= 1e-8 { 1.0 } else { value }
}

/// Held modifiers, summed up.
pub(crate) struct Aggregate {
    add: f64,
    multiply: f64,
    divide: f64,
    compound: f64,
    add_final: f64,
    replacement: Option<f64>,
}

impl Aggregate {
    pub const NOTHING: Self = Self {
        add: 0.0,
        multiply: 1.0,
        divide: 1.0,
        compound: 1.0,
        add_final: 0.0,
        replacement: None,
    };

    #[inline(always)]
    pub fn include(&mut self, op: ModifierOp, magnitude: f64) {
        match op {
            ModifierOp::Add => self.add = sum(self.add, magnitude),
            ModifierOp::Multiply => self.multiply = biased(self.multiply, magnitude),
            ModifierOp::Divide => self.divide = biased(self.divide, magnitude),
            ModifierOp::Compound => self.compound = product(self.compound, magnitude),
            ModifierOp::AddFinal => self.add_final = sum(self.add_final, magnitude),
            ModifierOp::Override => self.replacement = Some(magnitude),
        }
    }

    /// Every helpful modifier, and the most harmful one of each operator.
    #[inline(never)]
    fn with_most_negative_only(held: impl Iterator<Item = (ModifierOp, f64)>) -> Self {
        let mut total = Self::NOTHING;
        let mut worst = [None; ModifierOp::ALL.len()];
        for (op, magnitude) in held {
            if op.harm(magnitude) <= 0.0 {
                total.include(op, magnitude);
            } else if worst[op as usize].is_none_or(|other| op.harm(magnitude) > op.harm(other)) {
                worst[op as usize] = Some(magnitude);
            }
        }
        for (op, worst) in ModifierOp::ALL.into_iter().zip(worst) {
            worst.into_iter().for_each(|worst| total.include(op, worst));
        }
        total
    }

    #[inline(always)]
    pub fn over(&self, base: f64) -> f64 {
        if let Some(replacement) = self.replacement {
            return replacement;
        }
        let mut value = product(sum(base, self.add), self.multiply * self.compound);
        if self.divide != 1.0 {
            std::hint::cold_path();
            value = quotient(value, divisor(self.divide));
        }
        sum(value, self.add_final)
    }

    /// The base that gives `current`, if a lower base gives a lower value.
    pub fn base_for(&self, current: f64) -> Option<f64> {
        let factor = self.multiply * self.compound / divisor(self.divide);
        (factor > 0.0 && self.replacement.is_none())
            .then(|| sum(quotient(sum(current, -self.add_final), factor), -self.add))
    }
}

/// Adds what a factor is above 1.
#[inline]
fn biased(total: f64, factor: f64) -> f64 {
    if total == 1.0 {
        factor
    } else {
        sum(sum(total, -1.0), factor)
    }
}

impl AbilitySystem {
    /// `base` under the modifiers that the effects passing `counts` hold on an attribute.
    #[inline(always)]
    pub(crate) fn aggregate(
        &self,
        content: &Definitions,
        (attribute, def): (AttributeId, &AttributeDef),
        base: f64,
        counts: impl Fn(&ActiveEffect) -> bool,
    ) -> f64 {
        if !def.links.modified {
            return base;
        }
        self.held_modifiers(content, (attribute, def), counts)
            .over(base)
    }

    #[inline(always)]
    pub(super) fn held_modifiers(
        &self,
        content: &Definitions,
        (attribute, def): (AttributeId, &AttributeDef),
        counts: impl Fn(&ActiveEffect) -> bool,
    ) -> Aggregate {
        let effects = self
            .effects
            .iter()
            .filter(|active| !active.inhibited && counts(active));
        if def.most_negative_only {
            return Aggregate::with_most_negative_only(
                effects.flat_map(|active| active.held_on(content, attribute)),
            );
        }
        let mut total = Aggregate::NOTHING;
        for active in effects {
            for (op, magnitude) in active.held_on(content, attribute) {
                total.include(op, magnitude);
            }
        }
        total
    }

    /// What a formula sees of an attribute. A missing one reads 0.
    #[inline]
    pub(crate) fn read(&self, content: &Definitions, capture: &Capture) -> f64 {
        let Some(state) = self
            .slot(capture.attribute)
            .map(|slot| &self.attributes[slot])
        else {
            return 0.0;
        };
        let filtered = capture.source_tag.is_some() || capture.target_tag.is_some();
        let current = if filtered {
            self.filtered(content, capture, state.base)
        } else {
            state.current
        };
        match capture.part {
            Part::Current => current,
            Part::Base => state.base,
            Part::Bonus => sum(current, -state.base),
        }
    }

    /// The value without the modifiers whose source or target lacked the capture's tags.
    #[cold]
    fn filtered(&self, content: &Definitions, capture: &Capture, base: f64) -> f64 {
        let def = &content.attributes[capture.attribute];
        let value = self.aggregate(content, (capture.attribute, def), base, |active| {
            let details = active.spec.details();
            capture
                .source_tag
                .is_none_or(|tag| details.source_tags.has(&content.tags, tag))
                && capture
                    .target_tag
                    .is_none_or(|tag| details.target_tags.has(&content.tags, tag))
        });
        self.bounds(content, def).clamp(value)
    }
}
