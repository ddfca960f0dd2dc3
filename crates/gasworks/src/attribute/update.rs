//! Writing a base and bringing everything that follows from it up to date.

use super::bounds::Bounds;
use super::{AttributeDef, AttributeState, Dependents, Hooks};
use crate::ability::Signal;
use crate::effect::{Change, EffectDef};
use crate::formula::{Formula, Scope, greatest};
use crate::native::AttributeHooks;
use crate::number::is_storable;
use crate::runtime::Operation;
use crate::{AttributeId, Context, Error, EventKind, ItemId, ModifierOp};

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
    /// Those that an item brings.
    Item(ItemId),
    All,
}

impl Operation<'_> {
    /// Executes one change on a base: runs the hook, stores the base and updates all that follows.
    #[inline(always)]
    pub(crate) fn write_base(
        &mut self,
        slot: usize,
        op: ModifierOp,
        magnitude: f64,
    ) -> Result<(), NotFinite> {
        let state = self.actor.attributes[slot];
        let def = &self.content.attributes[state.id];
        let bounds = self.actor.bounds(self.content, def);
        // A bound that has moved in this operation applies first, or it would swallow the change.
        let old = self.bounded_base(slot, def, bounds);
        let mut base = op.executed(old, magnitude);
        if let Some(hooks) = self.hooks(state.id, def) {
            base = self.pre_change(
                state.id,
                hooks,
                &hooks.pre_base_change,
                base,
                AttributeHooks::pre_base_change_f64,
            );
        }
        match op {
            // Only adding overdraws a base.
            ModifierOp::Add | ModifierOp::AddFinal => {}
            // Halving a debt would be a gain.
            ModifierOp::Multiply | ModifierOp::Divide | ModifierOp::Compound
                if old < bounds.min =>
            {
                base = old
            }
            _ => base = greatest(base, bounds.min),
        }
        self.store(slot, def, bounds, base)?;
        self.flush()
    }

    /// As [`write_base`](Self::write_base), for an effect. One that empties the base empties what the
    /// attribute shows, so that no buff saves from an execution.
    #[inline(always)]
    pub(crate) fn execute_on_base(
        &mut self,
        slot: usize,
        op: ModifierOp,
        magnitude: f64,
    ) -> Result<(), NotFinite> {
        self.write_base(slot, op, magnitude)?;
        if op == ModifierOp::Override
            || (magnitude == 0.0 && matches!(op, ModifierOp::Multiply | ModifierOp::Compound))
        {
            self.empty_if_at_minimum(slot)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn empty_if_at_minimum(&mut self, slot: usize) -> Result<(), NotFinite> {
        let state = self.actor.attributes[slot];
        let def = &self.content.attributes[state.id];
        let bounds = self.actor.bounds(self.content, def);
        if state.base <= bounds.min && state.current > bounds.min {
            self.store(slot, def, bounds, f64::NEG_INFINITY)?;
        }
        self.flush()
    }

    /// Sets a base for the game, or refuses and changes nothing.
    #[inline]
    pub(crate) fn set_base(&mut self, attribute: AttributeId, value: f64) -> Result<(), Error> {
        let slot = self
            .actor
            .slot(attribute)
            .ok_or_else(|| self.content.lacks(attribute))?;
        if self.content.attributes[attribute].formula.is_some() {
            return Err(Error::Derived(self.content.name(attribute).into()));
        }
        let mut change = Change {
            attribute,
            op: ModifierOp::Override,
            magnitude: value,
            on_source: false,
        };
        if self.content.attributes[attribute].per_actor {
            change = self.change_tallies(None, change);
        }
        self.atomically(|op| op.write_base(slot, change.op, change.magnitude))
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
        if stale.last().is_none_or(|&last| last > entry) {
            stale.push(entry);
        } else {
            insert_falling(stale, entry);
        }
    }

    /// Recomputes what was marked, in dependency order.
    #[inline]
    pub(crate) fn flush(&mut self) -> Result<(), NotFinite> {
        if self.work.stale.is_empty() {
            Ok(())
        } else {
            self.recompute_stale()
        }
    }

    /// Recomputes the attributes that an effect holds modifiers on, and all that follows from them.
    #[inline(always)]
    pub(crate) fn flush_held(&mut self, def: &EffectDef) -> Result<(), NotFinite> {
        match *def.shortcuts.held {
            [(only, _)] if self.work.stale.is_empty() => self.recompute(only).and(self.flush()),
            _ => {
                self.mark_held(def);
                self.flush()
            }
        }
    }

    #[inline(never)]
    fn recompute_stale(&mut self) -> Result<(), NotFinite> {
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
    #[inline]
    pub(crate) fn flush_or_report(&mut self) {
        let result = self.flush();
        self.report(result);
    }

    #[inline]
    pub(crate) fn report(&mut self, result: Result<(), NotFinite>) {
        if let Err(NotFinite(attribute)) = result {
            self.report_not_finite(attribute);
        }
    }

    #[cold]
    fn report_not_finite(&mut self, attribute: AttributeId) {
        self.fault(self.content.not_finite(attribute));
    }

    /// Marks whatever reads the actor's tags, level or death.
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
        if content.links.abilities_read_condition {
            self.signal(Signal::Input(None));
        }
        if content.links.modifiers_read_status {
            self.mark_live_modifiers(|_, modifier| modifier.magnitude.reads.status);
        }
    }

    /// Marks whatever reads an attribute.
    pub(crate) fn mark_readers(&mut self, attribute: AttributeId) {
        self.mark_linked(attribute, &self.content.attributes[attribute].links);
    }

    #[inline(always)]
    fn mark_linked(&mut self, attribute: AttributeId, links: &Dependents) {
        for &derived in &links.derived {
            self.mark(derived);
        }
        if links.captured_live || links.read_by_abilities || !links.bounded.is_empty() {
            self.mark_bounds_and_modifiers(attribute);
        }
    }

    #[inline(never)]
    fn mark_bounds_and_modifiers(&mut self, attribute: AttributeId) {
        let links = &self.content.attributes[attribute].links;
        links
            .bounded
            .iter()
            .for_each(|&bounded| self.bound_moved(bounded));
        if links.read_by_abilities {
            self.signal(Signal::Input(Some(attribute)));
        }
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

    #[inline(never)]
    fn recompute(&mut self, attribute: AttributeId) -> Result<(), NotFinite> {
        let Some(slot) = self.actor.slot(attribute) else {
            return Ok(());
        };
        let def = &self.content.attributes[attribute];
        let bounds = self.actor.bounds(self.content, def);
        let old = self.actor.attributes[slot];
        let new = match &def.formula {
            Some(formula) => {
                old.with_base(def, bounds, self.actor.evaluate(self.content, formula))?
            }
            None => old,
        };
        if new.base < bounds.min {
            // It is overdrawn, and what it drew on may have gone.
            self.bound_moved(attribute);
        }
        self.store_current(slot, def, bounds, new)
    }

    /// Bounds and stores a new base.
    #[inline(never)]
    pub(super) fn store(
        &mut self,
        slot: usize,
        def: &AttributeDef,
        bounds: Bounds,
        base: f64,
    ) -> Result<(), NotFinite> {
        let old = self.actor.attributes[slot];
        let new = old.with_base(
            def,
            self.actor
                .base_bounds(self.content, (old.id, def), bounds, base),
            base,
        )?;
        self.store_current(slot, def, bounds, new)
    }

    /// Stores the base in `new` with the current value that follows, and announces a change.
    #[inline(always)]
    fn store_current(
        &mut self,
        slot: usize,
        def: &AttributeDef,
        bounds: Bounds,
        mut new: AttributeState,
    ) -> Result<(), NotFinite> {
        new.current = bounds.clamp(if def.links.modified_live || def.hooks.is_some() {
            self.aggregate_with_formulas(slot, def, new)?
        } else {
            self.actor
                .aggregate(self.content, (new.id, def), new.base, |_| true)
        });
        if !is_storable(new.current) {
            return Err(NotFinite(new.id));
        }
        let old = std::mem::replace(&mut self.actor.attributes[slot], new);
        self.work.overwritten.push(old);
        if new.current != old.current || new.base != old.base {
            self.mark_linked(old.id, &def.links);
        }
        if new.current != old.current && !self.is_initialising(old.id) {
            self.announce(def, old, new);
        }
        Ok(())
    }

    /// The current value where live modifiers or a hook take part. They see the new base, which is not yet kept.
    #[inline(never)]
    fn aggregate_with_formulas(
        &mut self,
        slot: usize,
        def: &AttributeDef,
        new: AttributeState,
    ) -> Result<f64, NotFinite> {
        let old = std::mem::replace(&mut self.actor.attributes[slot], new);
        let refreshed = if def.links.modified_live {
            self.refresh_live_modifiers(new.id)
        } else {
            Ok(())
        };
        let current = refreshed.map(|()| {
            let current = self
                .actor
                .aggregate(self.content, (new.id, def), new.base, |_| true);
            self.hooks(new.id, def).map_or(current, |hooks| {
                self.pre_change(
                    new.id,
                    hooks,
                    &hooks.pre_change,
                    current,
                    AttributeHooks::pre_change_f64,
                )
            })
        });
        self.actor.attributes[slot] = old;
        current
    }

    #[inline(always)]
    fn announce(&mut self, def: &AttributeDef, before: AttributeState, after: AttributeState) {
        let (origin, attribute, old, new) =
            (self.work.origin, before.id, before.current, after.current);
        self.emit_with(|| {
            EventKind::attribute_changed(attribute, old, new, origin.reason, origin.source)
        });
        if def.links.watched {
            let was_written = def.formula.is_none() && before.base != after.base;
            self.signal(Signal::Attribute {
                attribute,
                old,
                new,
                was_written,
            });
        }
    }

    #[inline]
    fn is_initialising(&self, attribute: AttributeId) -> bool {
        match self.work.initialising {
            Initialising::None => false,
            Initialising::One(one) => one == attribute,
            Initialising::Item(item) => self.content.items[item].brings(attribute),
            Initialising::All => true,
        }
    }

    #[inline]
    fn hooks<'d>(&self, attribute: AttributeId, def: &'d AttributeDef) -> Option<&'d Hooks> {
        def.hooks
            .as_deref()
            .filter(|_| def.formula.is_some() || !self.is_initialising(attribute))
    }

    #[inline(never)]
    fn pre_change(
        &self,
        attribute: AttributeId,
        hooks: &Hooks,
        formula: &Option<Formula>,
        value: f64,
        native: fn(&(dyn AttributeHooks + 'static), &Context, AttributeId, f64) -> f64,
    ) -> f64 {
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

#[inline(never)]
fn insert_falling<T: Copy + Ord>(list: &mut Vec<T>, item: T) {
    let index = list.partition_point(|&other| other > item);
    if list.get(index) != Some(&item) {
        list.insert(index, item);
    }
}
