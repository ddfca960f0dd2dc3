//! Writing a base and bringing everything that follows from it up to date: rules A2 to A7.

use super::bounds::Bounds;
use super::{AttributeDef, AttributeState, Hooks};
use crate::ability::Signal;
use crate::formula::{Formula, Scope};
use crate::runtime::Operation;
use crate::{AttributeId, Context, Error, EventKind};

/// Formulas that never agree are stopped after this many updates in one go.
const MAX_UPDATES: u32 = 1 << 18;

/// This attribute would have become NaN or infinite, and was left alone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NotFinite(pub AttributeId);

/// Which attributes are being given their first value, without hooks or events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Initialising {
    #[default]
    None,
    One(AttributeId),
    All,
}

impl Operation<'_> {
    /// Steps 2 to 5 of rule A4. `change` gives the new base from the old.
    #[inline]
    pub(crate) fn write_base(
        &mut self,
        slot: usize,
        change: impl FnOnce(f32) -> f32,
    ) -> Result<(), NotFinite> {
        let state = self.actor.attributes[slot];
        let def = &self.content.attributes[state.id];
        let bounds = self.actor.bounds(self.content, def);
        let mut base = change(state.rescaled(def, bounds));
        if let Some(hooks) = self.hooks(state.id, def) {
            base = self.pre_change(
                state.id,
                hooks,
                &hooks.pre_base_change,
                base,
                crate::AttributeHooks::pre_base_change,
            );
        }
        self.store(slot, def, bounds, base)?;
        self.flush()
    }

    /// Sets a base for the game, or refuses and changes nothing.
    pub(crate) fn set_base(&mut self, attribute: AttributeId, value: f32) -> Result<(), Error> {
        let slot = self
            .actor
            .slot(attribute)
            .ok_or_else(|| self.content.lacks(attribute))?;
        if self.content.attributes[attribute].formula.is_some() {
            return Err(Error::Derived(self.content.name(attribute).into()));
        }
        self.atomically(|op| op.write_base(slot, |_| value))
            .map_err(|NotFinite(attribute)| self.content.not_finite(attribute))
    }

    pub(crate) fn initialising<T>(
        &mut self,
        which: Initialising,
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.work.initialising, which);
        let result = write(self);
        self.work.initialising = outer;
        result
    }

    /// Notes that an attribute must be recomputed at the next [`flush`](Self::flush).
    #[inline]
    pub(crate) fn mark(&mut self, attribute: AttributeId) {
        let entry = (self.content.attributes[attribute].links.rank, attribute);
        let stale = &mut self.work.stale;
        // Falling rank, so that the next to update is last.
        let index = stale.partition_point(|&other| other > entry);
        if stale.get(index) != Some(&entry) {
            stale.insert(index, entry);
        }
    }

    /// Recomputes what was marked, in dependency order.
    #[inline]
    pub(crate) fn flush(&mut self) -> Result<(), NotFinite> {
        let (mut result, mut updates) = (Ok(()), 0);
        while let Some((_, attribute)) = self.work.stale.pop() {
            result = result.and(self.recompute(attribute));
            updates += 1;
            if updates > MAX_UPDATES {
                self.work.stale.clear();
                return Err(NotFinite(attribute));
            }
        }
        result
    }

    /// Flushes after a change that cannot be refused, such as an expiry.
    pub(crate) fn flush_or_report(&mut self) {
        let result = self.flush();
        self.report(result);
    }

    pub(crate) fn report(&mut self, result: Result<(), NotFinite>) {
        if let Err(NotFinite(attribute)) = result {
            self.fault(self.content.not_finite(attribute));
        }
    }

    /// Marks whatever reads the actor's tags or level.
    pub(crate) fn mark_status_readers(&mut self) {
        let content = self.content;
        content
            .links
            .follow_status
            .iter()
            .for_each(|&attribute| self.mark(attribute));
        content
            .links
            .bounded_by_status
            .iter()
            .for_each(|&attribute| self.bound_moved(attribute));
        if content.links.modifiers_read_status {
            self.mark_live_modifiers(|_, modifier| modifier.magnitude.reads.status);
        }
    }

    /// Marks whatever reads an attribute.
    #[inline]
    pub(crate) fn mark_readers(&mut self, attribute: AttributeId) {
        let links = &self.content.attributes[attribute].links;
        links.derived.iter().for_each(|&derived| self.mark(derived));
        links
            .bounded
            .iter()
            .for_each(|&bounded| self.bound_moved(bounded));
        if links.captured_live {
            self.mark_live_modifiers(|_, modifier| {
                modifier.attribute != attribute
                    && modifier
                        .magnitude
                        .live_captures()
                        .any(|capture| capture.attribute == attribute)
            });
            self.work.captured_changed = true;
        }
    }

    fn recompute(&mut self, attribute: AttributeId) -> Result<(), NotFinite> {
        let Some(slot) = self.actor.slot(attribute) else {
            return Ok(());
        };
        let def = &self.content.attributes[attribute];
        let bounds = self.actor.bounds(self.content, def);
        match &def.formula {
            Some(formula) => self.store(
                slot,
                def,
                bounds,
                self.actor.evaluate(self.content, formula),
            ),
            None => self.store_current(slot, def, bounds, self.actor.attributes[slot]),
        }
    }

    /// Bounds and stores a new base.
    #[inline]
    pub(super) fn store(
        &mut self,
        slot: usize,
        def: &AttributeDef,
        bounds: Bounds,
        base: f32,
    ) -> Result<(), NotFinite> {
        let old = self.actor.attributes[slot];
        let (base, scale) = (
            bounds.clamp(base),
            if def.keep_ratio { bounds.max } else { 0.0 },
        );
        if !(base.is_finite() && scale.is_finite()) {
            return Err(NotFinite(old.id));
        }
        self.actor.attributes[slot] = AttributeState { base, scale, ..old };
        self.store_current(slot, def, bounds, old)
            .inspect_err(|_| self.actor.attributes[slot] = old)
    }

    /// Steps 4 and 5 of rule A4.
    fn store_current(
        &mut self,
        slot: usize,
        def: &AttributeDef,
        bounds: Bounds,
        old: AttributeState,
    ) -> Result<(), NotFinite> {
        if def.links.modified_live {
            self.refresh_live_modifiers(old.id)?;
        }
        let base = self.actor.attributes[slot].base;
        let mut current = self.actor.aggregate(self.content, old.id, base, |_| true);
        if let Some(hooks) = self.hooks(old.id, def) {
            current = self.pre_change(
                old.id,
                hooks,
                &hooks.pre_change,
                current,
                crate::AttributeHooks::pre_change,
            );
        }
        let current = bounds.clamp(current);
        if !current.is_finite() {
            return Err(NotFinite(old.id));
        }
        self.actor.attributes[slot].current = current;
        self.work.overwritten.push(old);
        if current != old.current || base != old.base {
            self.mark_readers(old.id);
        }
        if current != old.current && !self.is_initialising(old.id) {
            self.announce(old.id, def, old.current, current);
        }
        Ok(())
    }

    #[inline]
    fn announce(&mut self, attribute: AttributeId, def: &AttributeDef, old: f32, new: f32) {
        let origin = self.work.origin;
        self.emit(EventKind::AttributeChanged {
            attribute,
            old,
            new,
            reason: origin.reason,
            instigator: origin.source,
        });
        if def.links.watched {
            self.signal(Signal::Attribute {
                attribute,
                old,
                new,
            });
        }
    }

    #[inline]
    fn is_initialising(&self, attribute: AttributeId) -> bool {
        self.work.initialising == Initialising::All
            || self.work.initialising == Initialising::One(attribute)
    }

    #[inline]
    fn hooks<'d>(&self, attribute: AttributeId, def: &'d AttributeDef) -> Option<&'d Hooks> {
        def.hooks
            .as_deref()
            .filter(|_| def.formula.is_some() || !self.is_initialising(attribute))
    }

    fn pre_change(
        &self,
        attribute: AttributeId,
        hooks: &Hooks,
        formula: &Option<Formula>,
        value: f32,
        native: fn(&(dyn crate::AttributeHooks + 'static), &Context, AttributeId, f32) -> f32,
    ) -> f32 {
        let scope = Scope {
            value,
            ..Scope::of_actor(self.actor)
        };
        let mut context = Context::alone(self.content, self.actor, &scope);
        let value = formula
            .as_ref()
            .map_or(value, |formula| context.evaluate(formula));
        self.content
            .native_hooks(hooks)
            .map_or(value, |hooks| native(hooks, &context, attribute, value))
    }
}
