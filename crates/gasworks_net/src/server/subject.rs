//! A host's description of something that clients might be shown.

use gasworks::prediction::{ActorView, Audience, wire};
use gasworks::{
    AbilitySystem, ActorId, Body, Content, DropView, ProjectileId, Time, Vector, Zone, ZoneId,
};

#[cfg(doc)]
use super::Catalogue;
use crate::protocol::shown::{Shape, Shown};
use crate::protocol::{HostKey, Thing};
use crate::snapshot::Family;

/// An actor, a projectile or a zone, as a host describes it to the [`Catalogue`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Subject<'a> {
    pub(super) identity: Identity,
    kind: Kind,
    system: Option<&'a AbilitySystem>,
    /// Where it is. Without a body it is seen at any distance.
    pub body: Option<Body>,
    /// For a zone, the actor that spawned it, whose client predicts it.
    spawned_by: Option<ActorId>,
    /// For a zone, the actor that it follows. It is hidden with that actor.
    pub(super) follows: Option<ActorId>,
    /// Whether every client sees it, at any distance.
    pub is_always_relevant: bool,
    /// False only if the host knows that the actor has not changed since the last round. That saves
    /// encoding it again.
    pub may_have_changed: bool,
    /// The host's name for it, for the clients' hosts.
    pub key: Option<HostKey>,
    /// The host's name for its pawn, if that is an object of its own.
    pub pawn: Option<HostKey>,
}

/// Tells a subject from all others, and from round to round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Actor(ActorId),
    Projectile(u64),
    Zone(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Actor(Audience),
    Projectile(ProjectileId, ActorId),
    Zone(ZoneId, bool, Option<DropView>, Option<ActorId>),
}

impl<'a> Subject<'a> {
    /// An actor, of which other clients see what `audience` may.
    pub fn actor(system: &'a AbilitySystem, audience: Audience) -> Self {
        Self {
            system: Some(system),
            may_have_changed: true,
            ..Self::new(Identity::Actor(system.id()), Kind::Actor(audience))
        }
    }

    /// A projectile. `id` is any number that stays the same throughout its flight.
    pub fn projectile(id: u64, kind: ProjectileId, source: ActorId) -> Self {
        Self::new(Identity::Projectile(id), Kind::Projectile(kind, source))
    }

    /// A zone as it is `now`.
    pub fn zone(zone: &Zone, content: &Content, now: Time) -> Self {
        let kind = Kind::Zone(
            zone.kind(),
            zone.is_available(now),
            zone.drop_view(),
            zone.reserved_for(),
        );
        Self {
            body: Some(Body::new(zone.position(), zone.radius(content))),
            spawned_by: zone.source(),
            follows: zone.follows(content),
            ..Self::new(Identity::Zone(zone.id().to_bits()), kind)
        }
    }

    fn new(identity: Identity, kind: Kind) -> Self {
        Self {
            identity,
            kind,
            system: None,
            body: None,
            spawned_by: None,
            follows: None,
            is_always_relevant: false,
            may_have_changed: false,
            key: None,
            pawn: None,
        }
    }

    /// The same, with a body.
    #[must_use]
    pub fn with_body(self, body: Option<Body>) -> Self {
        Self { body, ..self }
    }

    pub(super) fn system(&self) -> Option<&'a AbilitySystem> {
        self.system
    }

    /// The same actor as its owner may see it.
    pub(super) fn for_owner(self) -> Self {
        let kind = Kind::Actor(Audience::Owner);
        Self { kind, ..self }
    }

    /// Where it is, unless it is seen at any distance.
    pub(super) fn place(&self) -> Option<Vector> {
        Some(self.body.filter(|_| !self.is_always_relevant)?.position)
    }

    pub(super) fn family(&self) -> Family {
        match self.kind {
            Kind::Actor(_) => Family::Actor(self.system.and_then(AbilitySystem::archetype)),
            Kind::Projectile(kind, _) => Family::Projectile(kind),
            Kind::Zone(kind, ..) => Family::Zone(kind),
        }
    }

    pub(super) fn predicted_by(&self) -> Option<ActorId> {
        match (self.identity, self.kind) {
            (Identity::Actor(actor), _) | (_, Kind::Projectile(_, actor)) => Some(actor),
            _ => self.spawned_by,
        }
    }

    pub(super) fn outline(&self) -> Outline {
        let shape = self.body.map(|body| Shape {
            pawn: self.pawn,
            teleports: body.teleports,
            radius: body.radius,
            stance: body.stance,
            platform: body.ride.map(|ride| ride.platform),
        });
        Outline {
            kind: self.kind,
            shape,
            key: self.key,
        }
    }

    pub(super) fn encode(&self, content: &Content, has_departed: bool) -> Vec<u8> {
        let thing = match (self.kind, self.system) {
            (Kind::Actor(audience), Some(system)) => {
                Thing::Actor(ActorView::new(content, system, audience))
            }
            (Kind::Actor(_), None) => unreachable!("an actor is made with its system"),
            (Kind::Projectile(kind, source), _) => Thing::Projectile { kind, source },
            (Kind::Zone(kind, is_active, drop, reserved_for), _) => Thing::Zone {
                kind,
                is_active,
                drop,
                reserved_for,
            },
        };
        let Outline { shape, key, .. } = self.outline();
        wire::encode(&Shown {
            shape,
            key,
            has_departed,
            thing,
        })
    }
}

/// All that decides an item's state, apart from an actor's own.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Outline {
    kind: Kind,
    pub shape: Option<Shape>,
    key: Option<HostKey>,
}
