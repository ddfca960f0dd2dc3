//! Everything that clients might be shown, encoded once and sorted by place.

use std::sync::Arc;

use foldhash::HashMap;
use gasworks::prediction::{ActorView, Audience, wire};
use gasworks::{
    AbilitySystem, ActorId, Body, Content, DropView, Grid, ProjectileId, Time, Vector, Zone, ZoneId,
};

use super::Interest;
use super::index_set::IndexSet;
use super::interest::{Cover, PLACELESS_RELEVANCE};
use crate::protocol::shown::{Shape, Shown};
use crate::protocol::{HostKey, Thing};
use crate::snapshot::{Item, ItemKey, Pose, Visible};

/// Keys from here up are for projectiles and zones. An actor's key is its id.
const FIRST_OTHER_KEY: u64 = 1 << 63;

/// An actor, a projectile or a zone, as a host describes it to the [`Catalogue`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Subject<'a> {
    identity: Identity,
    kind: Kind,
    system: Option<&'a AbilitySystem>,
    /// Where it is. Without a body it is seen at any distance.
    pub body: Option<Body>,
    /// For a zone, the actor that spawned it, whose client predicts it.
    spawned_by: Option<ActorId>,
    /// For a zone, the actor that it follows. It is hidden with that actor.
    follows: Option<ActorId>,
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
enum Identity {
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

    fn actor_id(&self) -> Option<ActorId> {
        match self.identity {
            Identity::Actor(actor) => Some(actor),
            _ => None,
        }
    }

    fn predicted_by(&self) -> Option<ActorId> {
        match (self.identity, self.kind) {
            (Identity::Actor(actor), _) | (_, Kind::Projectile(_, actor)) => Some(actor),
            _ => self.spawned_by,
        }
    }

    fn outline(&self) -> Outline {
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

    fn encode(&self, content: &Content, has_departed: bool) -> Vec<u8> {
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

    fn pose(&self, precision: f32) -> Pose {
        let pose = self
            .body
            .map(|it| Pose::new(it.unmoved_position(), it.facing, precision));
        pose.unwrap_or_default()
    }
}

/// All that decides an item's state, apart from an actor's own.
#[derive(Clone, Copy, PartialEq)]
struct Outline {
    kind: Kind,
    shape: Option<Shape>,
    key: Option<HostKey>,
}

/// A subject's item as last encoded, and what that was made from.
struct Encoded {
    item: Item,
    outline: Option<Outline>,
    /// The position and the facing.
    place: Option<[Vector; 2]>,
    cover: Option<Cover>,
    round: u64,
}

struct Entry {
    item: Item,
    /// `None` if it is seen at any distance.
    place: Option<Vector>,
    predicted_by: Option<ActorId>,
    /// The actor, if it is one.
    actor: Option<(ActorId, Option<Cover>)>,
    follows: Option<ActorId>,
}

/// Everything that clients might be shown. Each subject is encoded once for all clients, and again
/// only as far as it has changed.
pub struct Catalogue {
    content: Content,
    pub(super) position_precision: f32,
    /// Sorted by key.
    entries: Vec<Entry>,
    /// These two hold indices of `entries`.
    placed: Grid<u32>,
    everywhere: Vec<u32>,
    encoded: HashMap<Identity, Encoded>,
    /// The actors whose tags hide them.
    covers: HashMap<ActorId, Cover>,
    round: u64,
    other_keys: u64,
}

impl Catalogue {
    pub(super) fn new(content: Content, position_precision: f32) -> Self {
        Self {
            content,
            position_precision,
            entries: Vec::new(),
            placed: Grid::default(),
            everywhere: Vec::new(),
            encoded: HashMap::default(),
            covers: HashMap::default(),
            round: 0,
            other_keys: 0,
        }
    }

    /// An empty catalogue, which uses none of this one's keys again.
    pub(super) fn successor(&self, content: Content, position_precision: f32) -> Self {
        Self {
            other_keys: self.other_keys,
            ..Self::new(content, position_precision)
        }
    }

    /// Replaces what it holds with all that there is now. Call it before each round of snapshots.
    pub fn fill<'a>(&mut self, subjects: impl Iterator<Item = Subject<'a>>) {
        self.round += 1;
        self.entries.clear();
        self.covers.clear();
        subjects.for_each(|subject| {
            let ((item, cover), predicted_by) = (self.item(&subject), subject.predicted_by());
            let actor = subject.actor_id().map(|id| (id, cover));
            if let Some((actor, Some(cover))) = actor {
                self.covers.insert(actor, cover);
            }
            self.entries.push(Entry {
                item,
                place: subject.place(),
                predicted_by,
                actor,
                follows: subject.follows,
            });
        });
        self.entries.sort_by_cached_key(|entry| entry.item.key);
        self.index_places();
        self.encoded
            .retain(|_, encoded| encoded.round == self.round);
    }

    fn index_places(&mut self) {
        self.everywhere.clear();
        let mut placed = Vec::with_capacity(self.entries.len());
        for (index, entry) in (0..).zip(&self.entries) {
            match entry.place {
                Some(position) => placed.push((position, index)),
                None => self.everywhere.push(index),
            }
        }
        self.placed = Grid::new(placed);
    }

    fn item(&mut self, subject: &Subject) -> (Item, Option<Cover>) {
        let mut identity = subject.identity;
        // Two zones that were placed alike at one instant have one id.
        while let Identity::Zone(id) = identity
            && self
                .encoded
                .get(&identity)
                .is_some_and(|it| it.round == self.round)
        {
            identity = Identity::Zone(id.wrapping_add(1));
        }
        let encoded = self.encoded.entry(identity).or_insert_with(|| {
            let key = match identity {
                Identity::Actor(actor) => key_of(actor),
                Identity::Projectile(_) | Identity::Zone(_) => {
                    self.other_keys += 1;
                    ItemKey(FIRST_OTHER_KEY + self.other_keys)
                }
            };
            Encoded {
                item: Item::new(key, Pose::default(), []),
                outline: None,
                place: None,
                cover: None,
                round: 0,
            }
        });
        let outline = Some(subject.outline());
        if subject.may_have_changed || encoded.outline != outline {
            encoded.cover = subject.system.and_then(|it| Cover::of(it, &self.content));
            let state = subject.encode(&self.content, false);
            // Clients' snapshots share the bytes, and then compare them by address.
            if *encoded.item.state != *state {
                encoded.item.state = Arc::from(state);
            }
        }
        let place = subject
            .body
            .map(|body| [body.unmoved_position(), body.facing]);
        if place != encoded.place {
            encoded.item.pose = subject.pose(self.position_precision);
        }
        (encoded.outline, encoded.place, encoded.round) = (outline, place, self.round);
        (encoded.item.clone(), encoded.cover)
    }

    /// The last item of an actor that is being despawned.
    pub(super) fn last_item(&self, actor: ActorId, subject: &Subject) -> Item {
        let pose = subject.pose(self.position_precision);
        Item::new(key_of(actor), pose, subject.encode(&self.content, true))
    }

    pub(super) fn cover_of(&self, actor: ActorId) -> Option<Cover> {
        self.covers.get(&actor).copied()
    }

    /// Adds what a client is to see, sorted by key.
    pub(super) fn add_visible<'a>(
        &'a self,
        interest: &Interest,
        is_denied: impl Fn(ActorId, Option<Cover>) -> bool,
        visible: &mut Vec<Visible<'a>>,
    ) {
        self.within_reach(interest).for_each(|index| {
            let entry = &self.entries[index];
            let is_predicted = entry.predicted_by.is_some_and(|by| interest.predicts(by));
            let followed = entry.follows.map(|actor| (actor, self.cover_of(actor)));
            let actor = entry.actor.or(followed);
            if !is_predicted && !actor.is_some_and(|(id, cover)| is_denied(id, cover)) {
                let relevance = entry.place.map_or(PLACELESS_RELEVANCE, |position| {
                    interest.relevance(position, self.position_precision)
                });
                let item = &entry.item;
                visible.push(Visible { item, relevance });
            }
        });
    }

    fn within_reach(&self, interest: &Interest) -> IndexSet {
        let mut found = IndexSet::below(self.entries.len());
        self.everywhere.iter().for_each(|&it| found.insert(it));
        let reach = interest.radius.unwrap_or(f32::INFINITY);
        self.placed
            .for_each_near([interest.centre; 2], reach, |position, index| {
                if interest.reaches(position) {
                    found.insert(index);
                }
            });
        found
    }
}

pub(super) fn key_of(actor: ActorId) -> ItemKey {
    ItemKey(actor.to_bits())
}
