//! The keys of effects and executions.

use std::collections::{BTreeSet, HashSet};

use super::readings::Word;
use super::{Lint, entry, items, written};
use crate::content::Flaw;
use crate::content::node::Node;
use crate::content::read::usage::{Thing, field, thing};
use crate::effect::{Duration, EffectDef, Expiry, Overflow, Stacking};
use crate::formula::Formula;
use crate::id::sealed::Indexed;
use crate::number::below;
use crate::{EffectId, Kind, ModifierOp, Tag};

const NEVER_EXPIRES: &str = "does nothing on an infinite effect, whose time never runs out";

impl Lint<'_> {
    pub(super) fn check_effects(&self) {
        for (_, def, node) in written(self.document, "effects", &self.content.effects) {
            self.check_timing(def, node);
            if let Some((stacking, table)) = def.stacking.as_ref().zip(field(node, "stacking")) {
                self.check_stacking(def, stacking, table);
            }
            for (modifier, node) in def.modifiers.iter().zip(items(node, "modifiers")) {
                self.check_divisor(modifier.op, &modifier.magnitude, node);
            }
        }
        self.check_executions();
        self.check_effect_words();
    }

    fn check_timing(&self, def: &EffectDef, node: &Node) {
        let duration = match &def.duration {
            Duration::Timed(seconds) => seconds.as_constant(),
            Duration::Instant | Duration::Infinite => None,
        };
        if matches!(def.duration, Duration::Infinite) {
            self.doubt(node, "on_expire", &format!("{NEVER_EXPIRES}; use `on_remove` or `on_end`, or give it a time as its `duration`"));
        } else if def
            .stacking
            .as_ref()
            .is_some_and(|it| it.on_expire == Expiry::Refresh)
        {
            self.doubt(node, "on_expire", "does nothing, since the stack is refreshed instead of running out; use `on_remove` or `on_end`");
        }
        if duration.is_some_and(|seconds| seconds <= 0.0) {
            return self.doubt(node, "duration", "is not above 0, so the effect is always refused; leave it out for an instant effect, or write \"infinite\"");
        }
        let Some(period) = &def.period else { return };
        if def.ongoing.is_none() {
            self.doubt(node, "on_resume", "does nothing without `ongoing`, since the effect is never inhibited; add one, or remove this");
        }
        if matches!(def.duration, Duration::Infinite) && period.partial_tick {
            self.doubt(node, "partial_tick", NEVER_EXPIRES);
        }
        // A stack can outlive one duration.
        let ends_first = def.stacking.is_none()
            && duration
                .zip(period.length.as_constant())
                .is_some_and(|(duration, period)| below(duration, period));
        if ends_first && !period.execute_on_apply && !period.partial_tick {
            self.doubt(node, "period", "is longer than the `duration`, so the effect never ticks; shorten it, or let the effect `execute_on_apply`");
        }
    }

    fn check_stacking(&self, def: &EffectDef, stacking: &Stacking, table: &Node) {
        let infinite = matches!(def.duration, Duration::Infinite);
        let never_restacks = stacking.limit == 1 && stacking.overflow != Overflow::Allow;
        let refused = "does nothing, since `limit` and `overflow` refuse every further application; use `overflow = \"allow\"`";
        if infinite {
            for key in ["on_expire", "restart_duration"] {
                self.doubt(
                    table,
                    key,
                    &format!("{NEVER_EXPIRES}; give it a time as its `duration`, or remove this"),
                );
            }
        } else if never_restacks && stacking.restart_duration {
            self.doubt(table, "restart_duration", refused);
        }
        if def.period.is_none() {
            self.doubt(
                table,
                "restart_period",
                "does nothing without a `period`; give the effect one, or remove this",
            );
        } else if never_restacks && stacking.restart_period {
            self.doubt(table, "restart_period", refused);
        }
        if stacking.limit == u16::MAX {
            for key in ["overflow", "overflow_effects"] {
                self.doubt(table, key, "does nothing without a `limit`, since the stack is never full; give it one above 0");
            }
        }
    }

    fn check_divisor(&self, op: ModifierOp, magnitude: &Formula, node: &Node) {
        if op == ModifierOp::Divide && magnitude.as_constant() == Some(0.0) {
            self.doubt(
                node,
                "divide",
                "is 0, which counts as 1; to make the value 0, use `override`",
            );
        }
    }

    fn check_executions(&self) {
        let used_lines: HashSet<_> = self
            .notes
            .readings
            .iter()
            .filter_map(|reading| match reading.word {
                Word::Local(line) => Some((reading.by, line)),
                _ => None,
            })
            .collect();
        for (id, def, node) in written(self.document, "executions", &self.content.executions) {
            let captures = def.formulas().flat_map(|formula| &formula.reads.captures);
            let read: BTreeSet<_> = captures.map(|it| (it.side, it.attribute)).collect();
            for (scoped, node) in def.scoped.iter().zip(items(node, "scoped")) {
                if !read.contains(&(scoped.side, scoped.attribute))
                    && let Some(name) = entry(node, "attribute")
                {
                    let written = name.node.as_text().unwrap_or_default();
                    self.warn(name.at, format!("this `scoped` modifier does nothing, since no formula of the execution reads `{written}`; name the attribute as the formulas do"));
                }
            }
            for (output, node) in def.outputs.iter().zip(items(node, "outputs")) {
                self.check_divisor(output.op, &output.magnitude, node);
            }
            // Native code gets every line, and an execution of nothing else has yet to be written.
            if def.native.is_some() || def.formulas().count() == def.locals.len() {
                continue;
            }
            for (line, node) in items(node, "let").iter().enumerate() {
                if !used_lines.contains(&(thing(id), line)) {
                    self.warn(node.at, "no later formula uses this `let` line; use its name in `outputs` or `outcome`, or remove it");
                }
            }
        }
    }

    /// The words that never change, wherever the effect comes from.
    fn check_effect_words(&self) {
        let content = self.content;
        let hooks = content.attributes.0.iter().flat_map(|def| &def.hooks);
        let run_by_hooks: HashSet<Thing> =
            hooks.filter_map(|it| it.post_execute).map(thing).collect();
        let of_effects = self.matched_by(content.effects.0.iter().flat_map(|def| def.tags.iter()));
        let outcomes = content.executions.0.iter().flat_map(|def| &def.outcome);
        let of_outcomes = self.matched_by(outcomes.flat_map(|it| &it.tags).map(|tag| tag.item));
        let has_native_outcomes = content.executions.0.iter().any(|def| def.native.is_some());
        let stacks = |effect| {
            content.effects[EffectId::from_index(effect)]
                .stacking
                .is_some()
        };
        for reading in &self.notes.readings {
            let flaw = match (reading.word, reading.by) {
                (Word::Stacks, (Kind::Effect, effect)) if !stacks(effect) => {
                    "`stacks` is always 1 here; only an effect with `stacking` has more".into()
                }
                (Word::Value, (Kind::Execution, _)) if !run_by_hooks.contains(&reading.by) => Flaw::Unreached(
                    "`value` is always 0 here; it is a hook's magnitude, so name this execution in an attribute's `post_execute`".into(),
                ),
                (Word::EffectTag(tag), _) if !of_effects.contains(&tag) => Flaw::Unreached(format!(
                    "this asks whether the effect has `{}`, and none does; add it to an effect's `tags`", content.name(tag)
                )),
                (Word::OutcomeTag(tag), _) if !has_native_outcomes && !of_outcomes.contains(&tag) => Flaw::Unreached(format!(
                    "this asks whether the outcome has `{}`, and none does; add it to the `tags` of an execution's `outcome`", content.name(tag)
                )),
                _ => continue,
            };
            self.warn(reading.at, flaw);
        }
    }

    /// These tags and their ancestors.
    pub(super) fn matched_by(&self, tags: impl Iterator<Item = Tag>) -> HashSet<Tag> {
        tags.flat_map(|tag| self.content.tags.lineage(tag))
            .collect()
    }
}
