//! Applying an effect, in the order of rule E10.

use smallvec::SmallVec;

use super::{Duration, EffectDef};
use crate::ability::Signal;
use crate::attribute::NotFinite;
use crate::cause::Via;
use crate::formula::{Formula, Scope};
use crate::runtime::Operation;
use crate::{
    ActiveEffect, Cause, EffectHandle, EffectId, EffectRefusal, EventKind, Span, Spec, Time,
};

/// An actor can hold this many effects.
pub(crate) const MAX_EFFECTS: usize = 1024;

impl Operation<'_> {
    pub(crate) fn apply(&mut self, spec: Spec) -> Result<EffectHandle, EffectRefusal> {
        let (effect, source) = (spec.effect, spec.source);
        let result = self
            .linked(spec.origin(), |op| op.try_apply(spec))
            .unwrap_or(Err(EffectRefusal::Limit));
        if let Err(refusal) = result {
            self.emit(EventKind::EffectRefused {
                effect,
                refusal,
                source,
            });
        }
        result
    }

    /// Applies what follows from `parent`. Refusals are reported as events.
    pub(crate) fn apply_followers(
        &mut self,
        parent: &Spec,
        effects: impl IntoIterator<Item = EffectId>,
        cause: Cause,
        via: Via,
    ) {
        for (index, effect) in effects.into_iter().enumerate() {
            let _ = self.apply(self.follow_up(parent, effect, cause.via(via, index as u64)));
        }
    }

    #[inline]
    fn try_apply(&mut self, mut spec: Spec) -> Result<EffectHandle, EffectRefusal> {
        let (content, def) = (self.content, &self.content.effects[spec.effect]);
        self.capture_on_arrival(&mut spec);
        self.admit(def, &spec)?;
        let handle = if def.is_instant() {
            self.apply_instant(def, &spec)?
        } else {
            self.apply_lasting(def, &spec)?
        };
        if !def.removes.is_empty() {
            self.remove_where(None, |other| {
                other.handle() != handle
                    && def
                        .removes
                        .iter()
                        .any(|filter| filter.matches(content, &other.spec))
            });
        }
        if !def.additional.is_empty() {
            let earned = def.additional.iter().filter(|additional| {
                additional
                    .source
                    .passes(&content.tags, &spec.details().source_tags)
            });
            self.apply_followers(
                &spec,
                earned.map(|additional| additional.effect),
                spec.cause,
                Via::Additional,
            );
        }
        Ok(handle)
    }

    #[inline]
    fn admit(&mut self, def: &EffectDef, spec: &Spec) -> Result<(), EffectRefusal> {
        let (tree, scope) = (&self.content.tags, Scope::of_spec(spec, 1));
        if let Some(ward) = self.immunity_to(spec) {
            return Err(EffectRefusal::Immune(ward));
        }
        let unmet = def
            .application
            .as_ref()
            .is_some_and(|requirement| !requirement.passes(tree, &self.actor.tags));
        if unmet
            || def
                .check
                .as_ref()
                .is_some_and(|check| !self.reading(&scope, |context| context.holds(check)))
        {
            return Err(EffectRefusal::Requirement);
        }
        if def
            .removal
            .as_ref()
            .is_some_and(|requirement| requirement.passes(tree, &self.actor.tags))
        {
            return Err(EffectRefusal::Removal);
        }
        if let Some(chance) = &def.chance {
            let chance = self.evaluate(chance, &scope);
            if !self.reading(&scope, |context| context.happens(chance, Cause::default())) {
                return Err(EffectRefusal::Chance);
            }
        }
        Ok(())
    }

    #[inline]
    fn immunity_to(&self, spec: &Spec) -> Option<EffectId> {
        if !self.content.links.has_immunities {
            return None;
        }
        let mut wards = self
            .actor
            .effects
            .iter()
            .filter(|active| !active.inhibited)
            .map(ActiveEffect::effect);
        wards.find(|&ward| {
            self.content.effects[ward]
                .immune_to
                .iter()
                .any(|filter| filter.matches(self.content, spec))
        })
    }

    #[inline]
    fn apply_instant(
        &mut self,
        def: &EffectDef,
        spec: &Spec,
    ) -> Result<EffectHandle, EffectRefusal> {
        let handle = EffectHandle(spec.cause);
        let disabled = self.disabled_modifiers(def, spec);
        let result = self.execute(spec, 1, disabled, |op| op.announce_applied(spec, handle, 1));
        self.refuse_if(result).map(|()| handle)
    }

    #[inline]
    fn apply_lasting(
        &mut self,
        def: &EffectDef,
        spec: &Spec,
    ) -> Result<EffectHandle, EffectRefusal> {
        let fresh = self.prepare(def, spec)?;
        match def
            .stacking
            .as_ref()
            .filter(|_| self.find_stack(spec.effect, spec.source).is_some())
        {
            Some(stacking) => self.restack(def, stacking, fresh),
            None => self.add(def, fresh),
        }
    }

    /// Works out everything that is evaluated at application.
    #[inline]
    fn prepare(&mut self, def: &EffectDef, spec: &Spec) -> Result<ActiveEffect, EffectRefusal> {
        let scope = Scope::of_spec(spec, 1);
        let mut timer = |formula: Option<&Formula>| match formula
            .map(|formula| self.evaluate(formula, &scope))
        {
            None => Ok((Span::ZERO, Time::NEVER)),
            Some(seconds) if !seconds.is_finite() => Err(EffectRefusal::NotFinite),
            Some(seconds) => Span::timer(seconds)
                .map(|span| (span, self.now + span))
                .ok_or(EffectRefusal::NoTime),
        };
        let (duration, ends_at) = timer(if let Duration::Timed(formula) = &def.duration {
            Some(formula)
        } else {
            None
        })?;
        let (period, next_tick) = timer(def.period.as_ref().map(|period| &period.length))?;
        let disabled = self.disabled_modifiers(def, spec);
        let mut active = ActiveEffect {
            spec: spec.clone(),
            ends_at,
            next_tick,
            duration,
            period,
            ticks: 0,
            stacks: 1,
            inhibited: def
                .ongoing
                .as_ref()
                .is_some_and(|ongoing| !ongoing.passes(&self.content.tags, &self.actor.tags)),
            disabled,
            magnitudes: SmallVec::new(),
        };
        self.evaluate_magnitudes(def, &mut active).map(|()| active)
    }

    #[inline]
    pub(super) fn evaluate_magnitudes(
        &mut self,
        def: &EffectDef,
        active: &mut ActiveEffect,
    ) -> Result<(), EffectRefusal> {
        let scope = Scope::of_spec(&active.spec, active.stacks);
        let mut magnitudes = SmallVec::new();
        for (position, modifier) in def.held_modifiers().iter().enumerate() {
            let magnitude = if active.is_enabled(position) {
                self.evaluate(&modifier.magnitude, &scope)
            } else {
                0.0
            };
            self.refuse_if(if magnitude.is_finite() {
                Ok(())
            } else {
                Err(NotFinite(modifier.attribute))
            })?;
            magnitudes.push(magnitude);
        }
        for formula in def.cues.iter().flat_map(|cue| &cue.magnitude) {
            magnitudes.push(self.evaluate_finite(formula, &scope).unwrap_or(0.0));
        }
        active.magnitudes = magnitudes;
        Ok(())
    }

    /// Rule M7.
    #[inline]
    pub(crate) fn disabled_modifiers(&self, def: &EffectDef, spec: &Spec) -> u64 {
        def.disabled_modifiers(self.content, spec, self.actor)
    }

    pub(super) fn add(
        &mut self,
        def: &EffectDef,
        mut active: ActiveEffect,
    ) -> Result<EffectHandle, EffectRefusal> {
        if self.actor.effects.len() >= MAX_EFFECTS {
            return Err(EffectRefusal::Limit);
        }
        while self.actor.effect_index(active.handle()).is_some() {
            active.spec.cause = active.spec.cause.then(0);
        }
        let (handle, inhibited, index) =
            (active.handle(), active.inhibited, self.actor.effects.len());
        // Doubling would leave a crowd's effect lists half empty.
        if index == self.actor.effects.capacity() {
            self.actor.effects.reserve_exact(1 + index / 8);
        }
        self.actor.effects.push(active);
        self.take_hold(def, index).inspect_err(|_| {
            self.actor.effects.pop();
        })?;
        if !inhibited {
            self.switch_on(def, index);
            if def
                .period
                .as_ref()
                .is_some_and(|period| period.execute_on_apply)
            {
                self.tick(handle);
            }
        }
        Ok(handle)
    }

    /// Lets the new or restacked effect at `index` count. On a refusal, every value is as before.
    #[inline]
    pub(super) fn take_hold(&mut self, def: &EffectDef, index: usize) -> Result<(), EffectRefusal> {
        let active = &self.actor.effects[index];
        if self.feeds_on_itself(active) {
            return Err(EffectRefusal::Cycle);
        }
        let (spec, handle, stacks) = (active.spec.clone(), active.handle(), active.stacks);
        if def.follows_source {
            self.work.follow(&spec, self.actor.id);
        }
        let result = self.atomically(|op| {
            op.announce_applied(&spec, handle, stacks);
            op.mark_held(def);
            op.flush()
        });
        self.refuse_if(result)
    }

    #[inline]
    pub(super) fn mark_held(&mut self, def: &EffectDef) {
        def.held_modifiers()
            .iter()
            .for_each(|modifier| self.mark(modifier.attribute));
    }

    #[inline]
    fn announce_applied(&mut self, spec: &Spec, handle: EffectHandle, stacks: u16) {
        self.emit(EventKind::EffectApplied {
            effect: spec.effect,
            handle,
            stacks,
            source: spec.source,
        });
        if self.content.links.steps_watch_effects {
            self.signal(Signal::Effect {
                spec: spec.clone(),
                applied: true,
            });
        }
    }

    #[inline]
    fn refuse_if(&mut self, result: Result<(), NotFinite>) -> Result<(), EffectRefusal> {
        self.report(result);
        result.map_err(|_| EffectRefusal::NotFinite)
    }
}

impl EffectDef {
    #[inline]
    pub(crate) fn disabled_modifiers(
        &self,
        content: &crate::content::Definitions,
        spec: &Spec,
        target: &crate::AbilitySystem,
    ) -> u64 {
        let failed = self.modifiers.iter().enumerate().filter(|(_, modifier)| {
            modifier
                .requirements
                .as_deref()
                .is_some_and(|[of_source, of_target]| {
                    !(of_source.passes(&content.tags, &spec.details().source_tags)
                        && of_target.passes(&content.tags, &target.tags))
                })
        });
        failed.fold(0, |bits, (position, _)| bits | 1 << position)
    }
}
