//! Wards: effects that meet another actor's cast as a whole.
//!
//! The first thing that a cast does to the holder sets the ward off. The holder remembers the cast,
//! so that its stun, its knockback and its later hits go the same way as its damage.

use serde::{Deserialize, Serialize};

use crate::ability::Cast;
use crate::cause::Via;
use crate::runtime::Operation;
use crate::space::TeamFilter;
use crate::tag::Requirement;
use crate::{ActorId, Cause, EffectId, GameplayEvent, Payload, Span, Spec, Tag, Time};

/// An actor remembers this many casts, each for this long.
pub(crate) const MAX_INTERCEPTED: usize = 16;
const MEMORY: Span = Span::from_flicks(10 * Span::SECOND.flicks());

/// The key `intercepts`.
#[derive(Debug)]
pub(crate) struct Ward {
    /// Of the ability's `tags`.
    pub abilities: Requirement,
    pub team: TeamFilter,
    pub cancels: bool,
    /// Each cast takes a stack.
    pub consumed: bool,
    pub send: Option<Tag>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Intercepted {
    pub cast: Cause,
    /// The ward, if it cancelled the cast.
    pub cancelled_by: Option<EffectId>,
    pub until: Time,
}

impl Spec {
    fn cast(&self) -> Option<(Cast, ActorId)> {
        let cast = Cast {
            run: self.details().cast?,
            ability: self.ability()?,
        };
        Some((cast, self.source?))
    }
}

impl Operation<'_> {
    /// Gives the ward that cancels a spec, if one does.
    pub(super) fn intercept_spec(&mut self, spec: &Spec) -> Option<EffectId> {
        let (cast, caster) = spec.cast()?;
        self.intercept(cast, caster)
    }

    pub(super) fn is_cancelled(&self, spec: &Spec) -> bool {
        let known = spec.cast().and_then(|(cast, _)| self.recall_cast(cast));
        known.is_some_and(|it| it.cancelled_by.is_some())
    }

    fn recall_cast(&self, cast: Cast) -> Option<&Intercepted> {
        let mut known = self.actor.kit().intercepted.iter();
        known.find(|it| it.cast == cast.run && self.now < it.until)
    }

    /// Gives the ward that cancels a cast, if one does. The oldest that takes the cast meets it.
    pub(crate) fn intercept(&mut self, cast: Cast, caster: ActorId) -> Option<EffectId> {
        if caster == self.actor.id {
            return None;
        }
        if let Some(known) = self.recall_cast(cast) {
            return known.cancelled_by;
        }
        let (content, now) = (self.content, self.now);
        let (tags, side) = (&content.abilities[cast.ability].tags, self.side());
        let (active, ward) = self
            .actor
            .effects
            .iter()
            .filter(|it| !it.inhibited)
            .find_map(|active| {
                let ward = content.effects[active.effect()].intercepts.as_ref()?;
                let team = || self.host.actor(caster).and_then(|it| it.team);
                // Friendly fire must not make a ward eat an ally's heal.
                let takes = ward.abilities.passes(&content.tags, tags)
                    && ward.team.takes(side.without_friendly_fire(), team());
                takes.then_some((active, ward))
            })?;
        let (handle, cancelled_by) = (active.handle(), ward.cancels.then_some(active.effect()));
        let known = &mut self.actor.kit_mut().intercepted;
        known.retain(|it| now < it.until);
        if known.len() >= MAX_INTERCEPTED {
            known.remove(0);
        }
        known.push(Intercepted {
            cast: cast.run,
            cancelled_by,
            until: now + MEMORY,
        });
        if let Some(tag) = ward.send {
            let payload = Payload {
                instigator: Some(caster),
                target: Some(caster),
                tags: tags.clone(),
                ..Payload::default()
            };
            self.receive(
                GameplayEvent { tag, payload },
                cast.run.via(Via::Outcome, self.actor.id.to_bits()),
            );
        }
        if ward.consumed {
            self.remove(handle, Some(1));
        }
        cancelled_by
    }
}
