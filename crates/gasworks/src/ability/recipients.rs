//! Whom a step means, and where they are.

use smallvec::SmallVec;

use super::Grantor;
use super::run::At;
use super::step::{Place, Recipient};
use crate::runtime::{Action, Operation};
use crate::space::{Scan, Side};
use crate::{AbilitySystem, ActorId, Body, Hit, Payload, Run, Vector};

impl AbilitySystem {
    /// Who is behind a run: its event's instigator, or else the source of the effect that grants it.
    pub(crate) fn instigator_of(&self, run: &Run) -> Option<ActorId> {
        run.instigator().or_else(|| {
            let Grantor::Effect(effect) = self.granted(run.grant)?.grantor else {
                return None;
            };
            self.effects[self.effect_index(effect)?].spec.source
        })
    }

    /// Whether a run means `actor` by a word. A summon is known by its own bond, so not here.
    pub(crate) fn means(&self, run: Option<&Run>, whom: Recipient, actor: ActorId) -> bool {
        let is_among = |hits: &[Hit]| hits.iter().any(|hit| hit.actor == Some(actor));
        match whom {
            Recipient::Owner => actor == self.id,
            Recipient::Master => self.master() == Some(actor),
            Recipient::Targets => run.is_some_and(|run| is_among(&run.targets)),
            Recipient::Instigator => run.and_then(|run| self.instigator_of(run)) == Some(actor),
            Recipient::Kept(slot) => run.is_some_and(|run| is_among(run.variables().kept(slot))),
            Recipient::Summons => false,
        }
    }
}

impl Operation<'_> {
    /// Each with where it was hit, if it is or was a target.
    pub(crate) fn recipients(
        &self,
        at: At,
        whom: Recipient,
    ) -> SmallVec<[(ActorId, Option<Hit>); 2]> {
        let Some(run) = self.actor.run(at.run) else {
            let owner = (whom == Recipient::Owner).then_some((self.actor.id, None));
            return owner.into_iter().collect();
        };
        let named = |actor: Option<ActorId>| actor.map(|it| (it, None)).into_iter().collect();
        let struck = |hits: &[Hit]| {
            hits.iter()
                .filter_map(|hit| Some((hit.actor?, Some(*hit))))
                .collect()
        };
        match whom {
            Recipient::Owner => named(Some(self.actor.id)),
            Recipient::Instigator => named(self.actor.instigator_of(run)),
            Recipient::Master => named(self.actor.master()),
            Recipient::Summons => self.summoned_actors().map(|it| (it, None)).collect(),
            Recipient::Targets => struck(&run.targets),
            Recipient::Kept(slot) => struck(run.variables().kept(slot)),
        }
    }

    /// The same as targets, with the bare points among them.
    pub(super) fn as_targets(&self, at: At, whom: Recipient) -> Vec<Hit> {
        match (whom, self.actor.run(at.run)) {
            (Recipient::Targets, Some(run)) => run.targets.clone(),
            (Recipient::Kept(slot), Some(run)) => run.variables().kept(slot).to_vec(),
            _ => self
                .recipients(at, whom)
                .iter()
                .map(|it| self.hit_on(it.0))
                .collect(),
        }
    }

    /// Does something to a recipient as part of the run's cast.
    pub(super) fn affect(&mut self, at: At, actor: ActorId, action: Action) {
        self.note_hit(at, actor);
        let is_warded = self.content.links.has_wards && actor != self.actor.id;
        let action = match self.actor.run(at.run).filter(|_| is_warded) {
            Some(run) => Action::OfCast(run.cast(), self.actor.id, Box::new(action)),
            None => action,
        };
        self.act_on(actor, action);
    }

    pub(super) fn note_hit(&mut self, at: At, actor: ActorId) {
        if self.content.abilities[at.ability].counts_hits
            && let Some(run) = self.actor.run_mut(at.run)
        {
            run.variables_mut().note_hit(actor);
        }
    }

    pub(crate) fn side(&self) -> Side {
        Side::new(self.actor.team, self.work.friendly_fire)
    }

    pub(super) fn scan(&self) -> Scan<'_> {
        Scan::new(self.content, self.host, Some(self.actor.id), self.side()).with_own(self.actor)
    }

    pub(super) fn target_of(&self, payload: &Payload) -> Option<Hit> {
        let target = payload.target?;
        Some(
            payload
                .hit
                .map_or_else(|| self.hit_on(target), |hit| hit.on(target)),
        )
    }

    /// An actor as a target, at its centre.
    pub(crate) fn hit_on(&self, actor: ActorId) -> Hit {
        let Some(point) = self.position_unless_hidden(actor) else {
            return Hit::nowhere(actor);
        };
        let distance = self
            .acting_position()
            .map_or(0.0, |own| point.distance(own));
        Hit::new(point, Vector::UP, distance.min(f32::MAX)).on(actor)
    }

    /// An actor's body as this one sees it. `None` for one that has no body, has gone, or is
    /// out of this client's sight.
    pub(crate) fn body_of(&self, actor: ActorId) -> Option<Body> {
        let birth = self.work.birth.filter(|_| actor == self.actor.id);
        let newborn = || Some(Body::new(birth?.position?, 0.0));
        let seen = self.host.space().body_seen_by(actor, Some(self.actor.id));
        let mut body = seen.or_else(newborn)?;
        if let Some(destination) = self.work.pending_teleport(actor) {
            body.teleport(destination);
        }
        body.position.is_finite().then_some(body)
    }

    pub(crate) fn position_of(&self, actor: ActorId) -> Option<Vector> {
        Some(self.body_of(actor)?.position)
    }

    /// For whatever follows an actor. The place is kept in the owner's state, where its client could read it.
    pub(crate) fn position_unless_hidden(&self, actor: ActorId) -> Option<Vector> {
        self.position_of(actor)
            .filter(|_| !self.scan().is_hidden(actor))
    }

    /// Where the owner acts from. One that has an avatar but was never given a place, as in a test
    /// or a game without space, acts from the origin. One that is only now being made is about to get one.
    pub(super) fn acting_position(&self) -> Option<Vector> {
        let is_unplaced = self.actor.has_avatar() && self.work.birth.is_none();
        self.position_of(self.actor.id)
            .or(is_unplaced.then_some(Vector::ZERO))
    }

    pub(super) fn place(&self, at: At, place: Place) -> Option<Vector> {
        match place {
            Place::Owner => self.acting_position(),
            Place::Target => self.actor.run(at.run)?.targets.first()?.place(),
            Place::Impact => self.impact(at)?.place(),
            Place::Of(_) => Some(self.live_place(at, place)?.0),
        }
    }

    /// Where the actor at a place is now, with its id. For a bare point, just the point.
    pub(super) fn live_place(&self, at: At, place: Place) -> Option<(Vector, Option<ActorId>)> {
        let whom = match place {
            Place::Owner => Recipient::Owner,
            Place::Target => Recipient::Targets,
            Place::Of(whom) => whom,
            Place::Impact => return Some((self.place(at, place)?, None)),
        };
        let first = *self.as_targets(at, whom).first()?;
        let now = first
            .actor
            .and_then(|actor| self.position_unless_hidden(actor));
        Some((
            now.or(first.place())?,
            first.actor.filter(|_| now.is_some()),
        ))
    }

    pub(super) fn impact(&self, at: At) -> Option<Hit> {
        self.actor.run(at.run)?.payload.as_ref()?.hit
    }
}
