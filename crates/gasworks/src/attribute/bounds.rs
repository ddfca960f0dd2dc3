//! Minimum and maximum, which hold both base and current and may move.
//! A base may be [overdrawn](super::overdraft).

use super::{AttributeDef, AttributeState, NotFinite};
use crate::content::Definitions;
use crate::formula::{Formula, Scope, greatest, least};
use crate::number::{is_storable, quotient};
use crate::runtime::Operation;
use crate::{AbilitySystem, AttributeId, Context};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: f64,
    pub max: f64,
}

impl Bounds {
    /// The minimum wins if the bounds cross. NaN passes through, to be refused.
    #[inline]
    pub fn clamp(self, value: f64) -> f64 {
        if self.min <= value && value <= self.max {
            return value;
        }
        std::hint::cold_path();
        greatest(least(value, self.max), self.min)
    }
}

impl AbilitySystem {
    #[inline]
    pub(crate) fn bounds(&self, content: &Definitions, def: &AttributeDef) -> Bounds {
        def.links
            .fixed_bounds
            .unwrap_or_else(|| self.moving_bounds(content, def))
    }

    #[inline(never)]
    fn moving_bounds(&self, content: &Definitions, def: &AttributeDef) -> Bounds {
        let bound = |formula: &Option<Formula>, open| {
            formula
                .as_ref()
                .map_or(open, |formula| self.evaluate(content, formula))
        };
        Bounds {
            min: bound(&def.min, f64::NEG_INFINITY),
            max: bound(&def.max, f64::INFINITY),
        }
    }

    /// A formula that reads this actor and nothing else.
    #[inline(always)]
    pub(crate) fn evaluate(&self, content: &Definitions, formula: &Formula) -> f64 {
        match &formula.linear {
            Some(linear) => linear.on(self),
            None => formula
                .as_constant()
                .unwrap_or_else(|| self.walk(content, formula)),
        }
    }

    #[inline(never)]
    fn walk(&self, content: &Definitions, formula: &Formula) -> f64 {
        Context::alone(content, self, &Scope::of_actor(self)).evaluate(formula)
    }
}

impl AttributeState {
    /// With a new base, bounded.
    #[inline]
    pub(super) fn with_base(
        self,
        def: &AttributeDef,
        bounds: Bounds,
        base: f64,
    ) -> Result<Self, NotFinite> {
        let base = bounds.clamp(base);
        if !is_storable(base) || (def.keep_ratio && !is_storable(bounds.max)) {
            return Err(NotFinite(self.id));
        }
        let scale = if def.keep_ratio { bounds.max } else { 0.0 };
        Ok(Self {
            base,
            scale,
            ..self
        })
    }

    /// The base, as the same share of the maximum that it was of the last one.
    #[inline]
    fn rescaled(&self, def: &AttributeDef, bounds: Bounds) -> f64 {
        if !def.keep_ratio
            || self.scale == bounds.max
            || self.scale == 0.0
            || self.base < bounds.min
        {
            return self.base;
        }
        quotient(self.base * bounds.max, self.scale)
    }
}

impl Operation<'_> {
    /// Notes that an attribute's bounds may have moved. They apply when the operation settles, so a
    /// maximum that dips and comes back within it takes nothing away.
    pub(crate) fn bound_moved(&mut self, attribute: AttributeId) {
        if self
            .work
            .moved_bounds
            .iter()
            .all(|&(moved, _)| moved != attribute)
        {
            self.work.moved_bounds.push((attribute, self.work.origin));
        }
    }

    pub(crate) fn enforce_bounds(&mut self) {
        let rank = |attribute| self.content.attributes[attribute].links.rank;
        while let Some(next) = (0..self.work.moved_bounds.len())
            .min_by_key(|&index| rank(self.work.moved_bounds[index].0))
        {
            let (attribute, origin) = self.work.moved_bounds.swap_remove(next);
            let result = self.on_behalf_of(origin, |op| op.follow_bounds(attribute));
            self.report(result);
        }
        self.work.overdrafts.clear();
    }

    /// A base under the bounds as they are now.
    #[inline(always)]
    pub(super) fn bounded_base(&mut self, slot: usize, def: &AttributeDef, bounds: Bounds) -> f64 {
        let state = self.actor.attributes[slot];
        let mut base = state.rescaled(def, bounds);
        if base < bounds.min {
            base = self.charge_overdraft((state.id, def), bounds, base);
        }
        self.actor
            .base_bounds(self.content, (state.id, def), bounds, base)
            .clamp(base)
    }

    fn follow_bounds(&mut self, attribute: AttributeId) -> Result<(), NotFinite> {
        let Some(slot) = self.actor.slot(attribute) else {
            return Ok(());
        };
        let def = &self.content.attributes[attribute];
        if def.formula.is_some() {
            self.mark(attribute);
        } else {
            let bounds = self.actor.bounds(self.content, def);
            let base = self.bounded_base(slot, def, bounds);
            self.store(slot, def, bounds, base)?;
        }
        self.flush()
    }
}
