//! How abilities hear of changes: triggers first, then the steps that were waiting.
//!
//! Signals wait until the effect or step that raised them is complete, so an ability never sees one half done.

use super::{Stop, Trigger, Watch};
use crate::cause::Via;
use crate::content::Definitions;
use crate::number::sum;
use crate::runtime::{Operation, Origin};
use crate::tag::Tagged;
use crate::{
    AbilityId, AbilitySystem, AttributeId, Cause, EventKind, GameplayEvent, InputId, Payload, Spec,
    Tag,
};

#[derive(Clone, Debug)]
pub(crate) enum Signal {
    Event(Box<GameplayEvent>),
    Tag {
        tag: Tag,
        present: bool,
    },
    Attribute {
        attribute: AttributeId,
        old: f64,
        new: f64,
        /// Its own base changed, rather than only what it follows from.
        was_written: bool,
    },
    /// Something has changed that limits or grant levels may read: this attribute, or else the actor's
    /// tags, its death or the attributes that it has.
    Input(Option<AttributeId>),
    Effect {
        spec: Spec,
        applied: bool,
    },
}

/// Anything that a step can wait for, time apart.
#[derive(Clone, Copy)]
pub(super) enum Stimulus<'a> {
    Press(InputId),
    Release(InputId),
    Signal(&'a Signal),
}

impl Watch {
    pub(super) fn matches(
        &self,
        content: &Definitions,
        actor: &AbilitySystem,
        old: f64,
        new: f64,
    ) -> bool {
        match self {
            Self::Rise => new > old,
            Self::Fall => new < old,
            Self::AnyChange => true,
            _ => self.is_past(content, actor, new),
        }
    }
}

impl Operation<'_> {
    #[inline]
    pub(crate) fn signal(&mut self, signal: Signal) {
        if self.actor.kit.is_some() || matches!(signal, Signal::Attribute { .. }) {
            self.work.signals.push((signal, self.work.origin));
        }
    }

    pub(crate) fn receive(&mut self, event: GameplayEvent, cause: Cause) {
        let event = Box::new(event);
        self.emit(EventKind::Gameplay(event.clone()));
        self.on_behalf_of(
            Origin {
                cause,
                ..self.work.origin
            },
            |op| op.signal(Signal::Event(event)),
        );
    }

    pub(crate) fn dispatch_signals(&mut self) {
        while !self.work.signals.is_empty() {
            // Taken out, so that what each sets off settles before the next is heard.
            let batch: smallvec::SmallVec<[_; 4]> = self.work.signals.drain(..).collect();
            for (signal, origin) in batch {
                self.on_behalf_of(origin, |op| op.dispatch(&signal));
            }
        }
    }

    fn dispatch(&mut self, signal: &Signal) {
        let content = self.content;
        match *signal {
            Signal::Tag { tag, present: true } => {
                _ = self.stop_where(Stop::Interrupt, |_, def| def.cancelled_by.contains(tag))
            }
            Signal::Tag {
                tag,
                present: false,
            } => {
                let needs_it = |trigger: &Trigger| matches!(*trigger, Trigger::TagPresent(needed) if needed == tag);
                self.stop_where(Stop::Cancel, |_, def| def.triggers.iter().any(needs_it));
            }
            Signal::Attribute { attribute, .. }
                if content
                    .archetype(self.actor.archetype)
                    .experience
                    .is_some_and(|experience| experience.attribute == attribute) =>
            {
                self.linked(self.work.origin, Self::gain_levels);
            }
            Signal::Input(changed) => return self.follow_input(changed),
            _ => {}
        }
        let waiting = self.waiting_for(Stimulus::Signal(signal));
        match *signal {
            Signal::Attribute {
                attribute,
                old,
                new,
                was_written,
            } => {
                let firing = self.firing(attribute, distance(old, new));
                let crossed = self.cross_thresholds(attribute, [old, new], was_written, firing);
                for (handle, ability) in self.actor.grants_where(|granted| {
                    crossed.contains(&granted.ability) || self.is_triggered(granted.ability, signal)
                }) {
                    self.fire_on_attribute(handle, ability, firing);
                }
            }
            _ => {
                for (handle, _) in self
                    .actor
                    .grants_where(|granted| self.is_triggered(granted.ability, signal))
                {
                    let _ = self.activate_granted(
                        handle,
                        self.cause_of(signal),
                        Some(&self.payload_of(signal)),
                    );
                }
            }
        }
        self.wake(&waiting, Stimulus::Signal(signal));
        if matches!(signal, Signal::Attribute { .. }) && !self.actor.runs().is_empty() {
            // So that steps which still wait learn that the value is no longer past their limit.
            self.work.moved_limits.get_or_insert(self.work.origin);
        }
    }

    fn follow_input(&mut self, changed: Option<AttributeId>) {
        self.relevel_grants(|level| {
            let mut captures = level.reads.captures.iter();
            match changed {
                Some(changed) => captures.any(|capture| capture.attribute == changed),
                None => level.reads.condition || captures.next().is_some(),
            }
        });
        self.work.moved_limits = Some(self.work.origin);
    }

    /// By anything but a threshold.
    fn is_triggered(&self, ability: AbilityId, signal: &Signal) -> bool {
        let def = &self.content.abilities[ability];
        (self.work.authority || !def.server_only)
            && def
                .triggers
                .iter()
                .any(|trigger| self.fires(trigger, signal))
    }

    fn fires(&self, trigger: &Trigger, signal: &Signal) -> bool {
        let (content, actor) = (self.content, &*self.actor);
        match (trigger, signal) {
            (&Trigger::Event(wanted), Signal::Event(event)) => {
                content.tags.matches(event.tag, wanted)
            }
            (&Trigger::TagAdded(wanted), &Signal::Tag { tag, present }) => present && tag == wanted,
            (&Trigger::TagRemoved(wanted), &Signal::Tag { tag, present }) => {
                !present && tag == wanted
            }
            (&Trigger::TagPresent(wanted), &Signal::Tag { tag, present }) => {
                present && tag == wanted && actor.tags.has(&content.tags, tag)
            }
            (
                Trigger::Attribute(wanted, watch),
                &Signal::Attribute {
                    attribute,
                    old,
                    new,
                    ..
                },
            ) => {
                attribute == *wanted
                    && watch.limit().is_none()
                    && watch.matches(content, actor, old, new)
            }
            _ => false,
        }
    }

    fn cause_of(&self, signal: &Signal) -> Cause {
        let cause = self.work.origin.cause;
        match *signal {
            Signal::Tag { tag, .. } => cause.via(Via::Tag, self.content.catalogue.key(tag)),
            _ => cause,
        }
    }

    /// A change names the source of the effect behind it, even one that has died since.
    pub(super) fn payload_of(&self, signal: &Signal) -> Payload {
        let from = Payload {
            instigator: self.work.origin.source,
            ..Payload::default()
        };
        match signal {
            Signal::Event(event) => event.payload.clone(),
            Signal::Attribute { old, new, .. } => from.with_magnitude_f64(distance(*old, *new)),
            Signal::Tag { .. } | Signal::Input(_) | Signal::Effect { .. } => from,
        }
    }
}

fn distance(old: f64, new: f64) -> f64 {
    sum(new, -old).abs().min(f32::MAX.into())
}
