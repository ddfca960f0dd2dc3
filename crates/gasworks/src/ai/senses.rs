//! What an actor notices of its enemies.

use super::Census;
use crate::content::Definitions;
use crate::space::{Scan, Side};
use crate::{AbilitySystem, ActorId, Body, Hit, Host, Runtime, Vector};

/// How far and how widely an actor sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Senses {
    /// From its centre to another's.
    pub range: f32,
    /// The whole angle around the way that its body faces, in degrees. With 360 it sees all round.
    pub view: f32,
}

impl Runtime {
    /// The living enemies that are in an actor's range and view, and that neither a wall nor a tag
    /// hides. The nearest comes first, and sight is tested only as each is taken.
    pub fn perceive<'a>(
        &'a self,
        host: &'a dyn Host,
        census: &Census,
        actor: ActorId,
        senses: Senses,
    ) -> impl Iterator<Item = ActorId> + use<'a> {
        let eyes = Eyes::of(self, host, actor);
        let candidates = eyes
            .as_ref()
            .map(|eyes| census.enemies_within(eyes.actor, eyes.body.position, senses.range));
        candidates.into_iter().flatten().filter(move |&other| {
            eyes.as_ref()
                .is_some_and(|eyes| eyes.notices(other, senses.view))
        })
    }
}

pub(super) struct Eyes<'a> {
    pub actor: &'a AbilitySystem,
    pub body: Body,
    /// Where it aims from.
    pub place: Vector,
    pub scan: Scan<'a>,
    content: &'a Definitions,
}

impl<'a> Eyes<'a> {
    pub fn of(runtime: &'a Runtime, host: &'a dyn Host, id: ActorId) -> Option<Self> {
        let (content, actor) = (&runtime.content().0, host.actor(id)?);
        let scan =
            Scan::new(content, host, Some(id), Side::new(actor.team(), false)).in_the_present();
        let body = scan.body(id)?;
        let height = actor.eye_height(runtime.content(), body.stance);
        Some(Self {
            actor,
            body,
            place: body.position + Vector::UP * height,
            scan,
            content,
        })
    }

    pub fn notices(&self, other: ActorId, view: f32) -> bool {
        let Some(body) = self.scan.body(other) else {
            return false;
        };
        let toward = (body.position - self.body.position).flattened().direction();
        let is_in_view = view >= 360.0
            || toward
                .zip(self.body.facing.flattened().direction())
                .is_none_or(|(toward, ahead)| {
                    toward.dot(ahead) >= libm::cosf(view.to_radians() / 2.0)
                });
        is_in_view && !self.scan.is_hidden(other) && self.visible_point(other, &body).is_some()
    }

    /// The other's centre, or else its head if that shows above some cover.
    pub fn visible_point(&self, other: ActorId, body: &Body) -> Option<Vector> {
        let def = self
            .scan
            .actor(other)
            .and_then(|it| self.content.archetype(it.archetype()).body.as_ref());
        let head = def
            .filter(|def| def.is_shaped())
            .map(|def| body.position + Vector::UP * (0.4 * def.stance(body.stance).height));
        let mut points = std::iter::once(body.position).chain(head);
        points.find(|&point| {
            self.scan
                .can_see(self.place, &Hit::new(point, Vector::UP, 0.0).on(other))
        })
    }

    pub fn hit_on(&self, other: ActorId, body: &Body) -> Hit {
        Hit::new(
            body.position,
            Vector::UP,
            body.position.distance(self.body.position),
        )
        .on(other)
    }
}
