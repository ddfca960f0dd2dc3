//! Applying an effect: its checks, then the effect itself, then what it removes and adds.

use smallvec::SmallVec;

use super::{Duration, EffectDef, Magnitudes};
use crate::ability::Signal;
use crate::attribute::NotFinite;
use crate::cause::Via;
use crate::formula::{Formula, Scope};
use crate::growth::reserve_sparingly;
use crate::number::{is_storable, product};
use crate::roll::RolledAt;
use crate::runtime::Operation;
use crate::time::{FineTime, timer_length};
use crate::{ActiveEffect, Cause, EffectHandle, EffectId, EffectRefusal, EventKind, Spec, Time};

/// An actor can hold this many effects.
pub(crate) const MAX_EFFECTS: usize = 1024;

/// What is evaluated as a lasting effect is applied. Timers are in seconds, and 0 where there is none.
#[derive(Clone, Debug)]
pub(crate) struct Prepared {
    pub duration: f64,
    pub period: f64,
    pub disabled: u64,
    pub magnitudes: Magnitudes,
    pub pool: Option<f64>,
}

impl Operation<'_> {
    #[inline]
    pub(crate) fn apply(&mut self, mut spec: Spec) -> Result<EffectHandle, EffectRefusal> {
        self.apply_in_place(&mut spec)
    }

    /// A spec that has just been written is slow to copy.
    #[inline(never)]
    pub(crate) fn apply_in_place(
        &mut self,
        spec: &mut Spec,
    ) -> Result<EffectHandle, EffectRefusal> {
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

    #[inline(always)]
    fn try_apply(&mut self, spec: &mut Spec) -> Result<EffectHandle, EffectRefusal> {
        let def = &self.content.effects[spec.effect];
        if self.content.links.has_wards
            && let Some(ward) = self.intercept_spec(spec)
        {
            return Err(EffectRefusal::Immune(ward));
        }
        if self.content.links.has_minds {
            self.note_provocation(spec.source);
        }
        self.capture_on_arrival(spec);
        if !def.shortcuts.always_admitted {
            self.admit(def, spec)?;
        }
        let handle = if def.is_instant() {
            self.apply_instant(def, spec)?
        } else {
            self.apply_lasting(def, spec)?
        };
        if !(def.removes.is_empty() && def.additional.is_empty()) {
            self.remove_and_add_others(def, spec, handle);
        }
        Ok(handle)
    }

    /// What follows each successful application. An effect never removes itself.
    #[inline(never)]
    fn remove_and_add_others(&mut self, def: &EffectDef, spec: &Spec, handle: EffectHandle) {
        let content = self.content;
        self.remove_where(None, |other| {
            other.handle() != handle
                && def
                    .removes
                    .iter()
                    .any(|filter| filter.matches(content, &other.spec))
        });
        let earned = def.additional.iter().filter(|additional| {
            additional
                .source
                .passes(&content.tags, &spec.details().source_tags)
        });
        self.apply_followers(
            spec,
            earned.map(|additional| additional.effect),
            spec.cause,
            Via::Additional,
        );
    }

    #[inline(never)]
    pub(super) fn admit(&mut self, def: &EffectDef, spec: &Spec) -> Result<(), EffectRefusal> {
        let tree = &self.content.tags;
        let mut scope = Scope::of_spec(spec, self.stacks_after(def, spec));
        // A zone tries a refused effect again on each tick. The time of entry is in the cause.
        if spec.is_from_zone() {
            scope.rolled_at = RolledAt::Time(Time::ZERO);
        }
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

    #[inline(always)]
    fn apply_instant(
        &mut self,
        def: &EffectDef,
        spec: &Spec,
    ) -> Result<EffectHandle, EffectRefusal> {
        let handle = EffectHandle(spec.cause);
        let disabled = match def.shortcuts.changes {
            Some(_) => 0,
            None => self.disabled_modifiers(def, spec),
        };
        let result = self.execute(def, spec, 1, disabled, |op| {
            op.announce_applied(spec, handle, 1)
        });
        self.refuse_if(result).map(|()| handle)
    }

    #[inline(never)]
    fn apply_lasting(
        &mut self,
        def: &EffectDef,
        spec: &mut Spec,
    ) -> Result<EffectHandle, EffectRefusal> {
        let evaluated;
        let prepared = match &def.shortcuts.prepared {
            Some(prepared) => prepared,
            None => {
                if def.shortcuts.holds_rolls {
                    self.draw_luck(spec);
                }
                evaluated = self.prepare(def, spec)?;
                &evaluated
            }
        };
        match def
            .stacking
            .as_ref()
            .filter(|_| self.find_stack(spec.effect, spec.source).is_some())
        {
            Some(stacking) => self.restack(
                def,
                stacking,
                self.fresh(def, spec, prepared),
                prepared.pool,
            ),
            None => self.add(def, self.fresh(def, spec, prepared), prepared.pool),
        }
    }

    /// One stack of an effect, starting now.
    #[inline(always)]
    fn fresh(&self, def: &EffectDef, spec: &Spec, prepared: &Prepared) -> ActiveEffect {
        let after = |seconds| {
            if seconds == 0.0 {
                FineTime::NEVER
            } else {
                self.deadline_in(seconds)
            }
        };
        ActiveEffect {
            inhibited: def
                .ongoing
                .as_ref()
                .is_some_and(|ongoing| !ongoing.passes(&self.content.tags, &self.actor.tags)),
            magnitudes: match *prepared.magnitudes {
                [only] => SmallVec::from_buf_and_len([only, 0.0], 1),
                _ => SmallVec::from_slice(&prepared.magnitudes),
            },
            spec: spec.clone(),
            ends_at: after(prepared.duration),
            next_tick: after(prepared.period),
            duration: prepared.duration,
            period: prepared.period,
            ticks: 0,
            stacks: 1,
            disabled: prepared.disabled,
        }
    }

    #[inline(never)]
    fn prepare(&mut self, def: &EffectDef, spec: &Spec) -> Result<Prepared, EffectRefusal> {
        let scope = Scope::of_held(spec, self.stacks_after(def, spec));
        let duration = match &def.duration {
            Duration::Timed(formula) => {
                let seconds = self.evaluate(formula, &scope);
                as_timer(self.actor.altered_duration(self.content, spec, seconds))?
            }
            Duration::Instant | Duration::Infinite => 0.0,
        };
        let period = def
            .period
            .as_ref()
            .map_or(Ok(0.0), |period| self.timer(&period.length, &scope))?;
        let disabled = self.disabled_modifiers(def, spec);
        let magnitudes = self.evaluate_magnitudes(def, &scope, disabled)?;
        let pool = def
            .pool
            .as_ref()
            .map(|pool| product(self.evaluate(&pool.size, &scope), spec.scale().magnitude));
        if pool.is_some_and(|size| !is_storable(size)) {
            return Err(EffectRefusal::NotFinite);
        }
        Ok(Prepared {
            duration,
            period,
            disabled,
            magnitudes,
            pool,
        })
    }

    pub(super) fn timer(&mut self, formula: &Formula, scope: &Scope) -> Result<f64, EffectRefusal> {
        as_timer(self.evaluate(formula, scope))
    }

    pub(super) fn evaluate_magnitudes(
        &mut self,
        def: &EffectDef,
        scope: &Scope,
        disabled: u64,
    ) -> Result<Magnitudes, EffectRefusal> {
        let strength = scope.spec.map_or(1.0, |spec| spec.scale().magnitude);
        let mut magnitudes = SmallVec::new();
        for (position, modifier) in def.held_modifiers().iter().enumerate() {
            let magnitude = if disabled & (1 << position) == 0 {
                modifier
                    .op
                    .scaled(self.evaluate(&modifier.magnitude, scope), strength)
            } else {
                0.0
            };
            self.refuse_if(if is_storable(magnitude) {
                Ok(())
            } else {
                Err(NotFinite(modifier.attribute))
            })?;
            magnitudes.push(magnitude);
        }
        for formula in def.cues.iter().flat_map(|cue| &cue.magnitude) {
            magnitudes.push(self.evaluate_finite(formula, scope).unwrap_or(0.0));
        }
        Ok(magnitudes)
    }

    /// A bit for each modifier whose tag requirements fail now.
    #[inline]
    pub(crate) fn disabled_modifiers(&self, def: &EffectDef, spec: &Spec) -> u64 {
        def.disabled_modifiers(self.content, spec, self.actor)
    }

    #[inline(always)]
    pub(super) fn add(
        &mut self,
        def: &EffectDef,
        mut active: ActiveEffect,
        pool: Option<f64>,
    ) -> Result<EffectHandle, EffectRefusal> {
        if self.actor.effects.len() >= MAX_EFFECTS {
            return Err(EffectRefusal::Limit);
        }
        while self.actor.effect_index(active.handle()).is_some() {
            active.spec.cause = active.spec.cause.then(0);
        }
        let (handle, inhibited, index) =
            (active.handle(), active.inhibited, self.actor.effects.len());
        reserve_sparingly(&mut self.actor.effects, 1);
        self.actor.effects.push(active);
        self.activate_effect(def, index).inspect_err(|_| {
            self.actor.effects.pop();
        })?;
        if let Some(size) = pool {
            self.set_pool(handle, size);
        }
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
    #[inline(always)]
    pub(super) fn activate_effect(
        &mut self,
        def: &EffectDef,
        index: usize,
    ) -> Result<(), EffectRefusal> {
        let active = &self.actor.effects[index];
        if def.shortcuts.prepared.is_none() && self.feeds_on_itself(active) {
            return Err(EffectRefusal::Cycle);
        }
        let (spec, handle, stacks) = (active.spec.clone(), active.handle(), active.stacks);
        if def.follows_source {
            self.work.follow(&spec, self.actor.id);
        }
        let result = self.atomically(
            #[inline(always)]
            |op| {
                op.announce_applied(&spec, handle, stacks);
                op.flush_held(def)
            },
        );
        self.refuse_if(result)
    }

    pub(crate) fn mark_held(&mut self, def: &EffectDef) {
        for &(attribute, _) in &def.shortcuts.held {
            self.mark(attribute);
        }
    }

    #[inline(always)]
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

fn as_timer(seconds: f64) -> Result<f64, EffectRefusal> {
    match is_storable(seconds) {
        true => timer_length(seconds).ok_or(EffectRefusal::NoTime),
        false => Err(EffectRefusal::NotFinite),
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
