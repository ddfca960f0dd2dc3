//! Changing level: an actor that grows to a level ends up like one that was made at it.

use super::newborn::{Levels, Newborn};
use crate::cause::Via;
use crate::number::at_most;
use crate::runtime::{Operation, Origin};
use crate::{AbilitySystem, Content, EventKind, ModifierOp, Reason};

impl AbilitySystem {
    /// The experience that it has gained within its level, and what that level takes in all.
    /// `None` at the highest level, or if it gains none.
    pub fn experience(&self, content: &Content) -> Option<(f64, f64)> {
        let experience = content
            .0
            .archetype(self.archetype)
            .experience
            .filter(|it| self.level < it.top_level(&content.0))?;
        let from = if self.level > 1 {
            experience.needed_for(&content.0, self.level)
        } else {
            0.0
        };
        Some((
            self.value_f64(experience.attribute)? - from,
            experience.needed_for(&content.0, self.level + 1) - from,
        ))
    }
}

impl Operation<'_> {
    /// Raises the level as far as the actor's experience reaches.
    pub(crate) fn gain_levels(&mut self) {
        let Some(experience) = self.content.archetype(self.actor.archetype).experience else {
            return;
        };
        let total = self.actor.value_f64(experience.attribute).unwrap_or(0.0);
        let reached = (self.actor.level.saturating_add(1)..=experience.top_level(self.content))
            .take_while(|&level| at_most(experience.needed_for(self.content, level), total))
            .last();
        if let Some(level) = reached {
            self.set_level(level);
        }
    }

    pub(crate) fn set_level(&mut self, new: u16) {
        let (def, old) = (
            self.content.archetype(self.actor.archetype),
            self.actor.level,
        );
        if old == new || self.work.rehearsing.is_some() {
            return;
        }
        self.refresh_passives();
        self.emit(EventKind::LevelChanged { old, new });
        // Several levels at once give what they would one by one.
        let first = if new > old && !def.on_level_up.is_empty() {
            old + 1
        } else {
            new
        };
        let mut has_failed = false;
        for level in first..=new {
            let origin = Origin {
                reason: Reason::Level,
                cause: self.work.origin.cause.via(Via::Grant, level.into()),
                ..self.work.origin
            };
            self.on_behalf_of(origin, |op| {
                let births = if has_failed {
                    None
                } else {
                    op.births_before_and_at(level)
                };
                has_failed = births.is_none();
                op.grow_to(level, births);
                if new > old {
                    op.apply_own(def.on_level_up.iter().copied());
                }
            });
        }
        self.on_behalf_of(
            Origin {
                reason: Reason::Level,
                ..self.work.origin
            },
            |op| op.align_experience(new < old),
        );
    }

    /// Gives an actor the experience that its level needs, and one that has lost levels no more than
    /// that, or its next point would bring them all back.
    pub(super) fn align_experience(&mut self, has_lost_levels: bool) {
        let (content, level) = (self.content, self.actor.level);
        let Some(experience) = content.archetype(self.actor.archetype).experience else {
            return;
        };
        let Some(slot) = self.actor.slot(experience.attribute) else {
            return;
        };
        let total = self.actor.attributes[slot].current;
        let needed = if level > 1 {
            experience.needed_for(content, level)
        } else {
            0.0
        };
        let is_too_much = has_lost_levels
            && level < experience.top_level(content)
            && at_most(experience.needed_for(content, level + 1), total);
        let is_too_little = level > 1 && !at_most(needed, total);
        if (is_too_little || is_too_much)
            && content.attributes[experience.attribute].formula.is_none()
        {
            let result = self.write_base(slot, ModifierOp::Override, needed);
            self.report(result);
        }
    }

    fn births_before_and_at(&mut self, level: u16) -> Option<[Newborn; 2]> {
        let before = Levels::of(self.content, self.actor);
        let after = Levels {
            actor: level,
            ..before.clone()
        };
        Some([self.newborn(&before)?, self.newborn(&after)?])
    }

    /// Without the two births, as when a starting value is no number, only the level and grants change.
    fn grow_to(&mut self, level: u16, births: Option<[Newborn; 2]>) {
        let bases = births
            .as_ref()
            .map(|[before, after]| self.moved_bases(before, after));
        let old_level = std::mem::replace(&mut self.actor.level, level);
        self.mark_status_readers();
        self.flush_or_report();
        if let Some(([before, after], bases)) = births.zip(bases) {
            self.move_like(&before, &after, bases);
        }
        self.grant_for_levels(self.content.archetype(self.actor.archetype), old_level);
        self.relevel_grants(|_| true);
        self.refresh_passives();
    }
}
