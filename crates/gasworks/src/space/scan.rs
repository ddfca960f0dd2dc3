//! Looking into space for one seeker: what its shots touch, and what stops them.
//!
//! A [`Space`] knows each body as a sphere. Here a body that content makes a box or a capsule, or gives
//! hitboxes, is tested as that, and one that blocks shots counts as a wall.

use std::cell::Cell;

use super::{Axes, Figure, Hit, KnownActor, Overlap, Side, Sweep, TargetFilter, is_exposed};
use crate::actor::body::BodyDef;
use crate::content::Definitions;
use crate::{AbilitySystem, ActorId, Body, Host, Vector};

pub(crate) struct Scan<'a> {
    content: &'a Definitions,
    host: &'a dyn Host,
    seeker: Option<ActorId>,
    side: Side,
    /// The seeker, while an operation has it out of the host.
    own: Option<&'a AbilitySystem>,
    /// Whose picture of the others counts.
    seen_by: Option<ActorId>,
    has_met_another: Cell<bool>,
}

impl<'a> Scan<'a> {
    /// It finds the others where the seeker's player saw them.
    pub fn new(
        content: &'a Definitions,
        host: &'a dyn Host,
        seeker: Option<ActorId>,
        side: Side,
    ) -> Self {
        Self {
            content,
            host,
            seeker,
            side,
            own: None,
            seen_by: seeker,
            has_met_another: Cell::new(false),
        }
    }

    pub fn with_own(self, own: &'a AbilitySystem) -> Self {
        let own = Some(own);
        Self { own, ..self }
    }

    /// Finds the others where they are now.
    pub fn in_the_present(self) -> Self {
        let seen_by = None;
        Self { seen_by, ..self }
    }

    /// Whether anything that it has found depended on an actor other than the seeker.
    pub fn has_met_another(&self) -> bool {
        self.has_met_another.get()
    }

    pub fn actor(&self, id: ActorId) -> Option<KnownActor<'a>> {
        if Some(id) != self.seeker {
            self.has_met_another.set(true);
        }
        let own = self.own.filter(|own| own.id == id).map(KnownActor::Whole);
        own.or_else(|| KnownActor::find(self.host, id))
    }

    pub fn body(&self, id: ActorId) -> Option<Body> {
        let body = self.host.space().body_seen_by(id, self.seen_by);
        body.filter(Body::is_finite)
    }

    /// Whether an actor's tags keep it from the client of the seeker.
    pub fn is_hidden(&self, id: ActorId) -> bool {
        let is_hidden = |it: KnownActor| it.is_hidden_from(&self.content.tags, self.side.team);
        Some(id) != self.seeker && self.actor(id).is_some_and(is_hidden)
    }

    /// Whether the hit is on an actor whom the seeker may take.
    pub fn accepts(&self, filter: &TargetFilter, hit: &Hit) -> bool {
        let candidate = hit.actor.and_then(|actor| self.actor(actor));
        candidate.is_some_and(|it| filter.accepts(&self.content.tags, self.seeker, self.side, it))
    }

    /// Whether the hit is on a wall, or on a body that blocks the seeker's shots.
    pub fn is_stopped_by(&self, hit: &Hit) -> bool {
        let Some(id) = hit.actor else { return true };
        self.body_def(id).is_some_and(|(actor, def)| {
            let side = self.side.without_friendly_fire();
            let blocks = def.blocks.is_some_and(|it| it.takes(side, actor.team()));
            blocks && actor.has_avatar() && Some(id) != self.seeker
        })
    }

    /// What a moving sphere touches, nearest first, up to and including the first thing that stops it.
    pub fn sweep(&self, [from, to]: [Vector; 2], radius: f32, through_walls: bool) -> Vec<Hit> {
        let sweep = Sweep {
            seen_by: self.seen_by,
            ..Sweep::new(from, to, radius)
        };
        let mut hits = Vec::new();
        self.host.space().sweep(&sweep, &mut hits);
        self.add_overhanging(&mut hits, |overhang, hits| {
            let radius = radius + overhang;
            self.host.space().sweep(&Sweep { radius, ..sweep }, hits);
        });
        self.refine(&mut hits, |figure, _| figure.swept_by(&sweep));
        if through_walls {
            hits.retain(|hit| hit.actor.is_some());
        } else if let Some(stop) = hits.iter().position(|hit| self.is_stopped_by(hit)) {
            hits.truncate(stop + 1);
        }
        hits
    }

    /// The bodies that a sphere touches, nearest first.
    pub fn overlap(&self, centre: Vector, radius: f32) -> Vec<Hit> {
        let overlap = Overlap {
            seen_by: self.seen_by,
            ..Overlap::new(centre, radius)
        };
        let mut hits = Vec::new();
        self.host.space().overlap(&overlap, &mut hits);
        hits.retain(|hit| hit.actor.is_some());
        self.add_overhanging(&mut hits, |overhang, hits| {
            let radius = radius + overhang;
            self.host
                .space()
                .overlap(&Overlap { radius, ..overlap }, hits);
        });
        self.refine(&mut hits, |figure, def| overlapped(figure, def, &overlap));
        hits
    }

    /// The point of an actor's body that is nearest to `from`, if that is within `range`.
    pub fn reach(&self, from: Vector, range: f32, actor: ActorId) -> Option<Hit> {
        let (overlap, body) = (Overlap::new(from, range), self.body(actor)?);
        let hit = match self.figure_of(actor) {
            Some((figure, def)) => overlapped(&figure, def, &overlap),
            None => overlap.against_sphere(body.position, body.radius),
        };
        Some(hit?.on(actor))
    }

    /// Whether neither a wall nor a body that blocks shots stands between a place and a hit.
    pub fn can_see(&self, from: Vector, target: &Hit) -> bool {
        let is_shielded = || {
            // A blast on a barrier's face starts just outside it.
            let from = from.lerp(target.point, 0.001);
            let hits = self.sweep([from, target.point], 0.0, true);
            hits.iter()
                .any(|hit| hit.actor != target.actor && self.is_stopped_by(hit))
        };
        is_exposed(self.host.space(), from, target)
            && !(self.content.links.has_blocking_bodies && is_shielded())
    }

    fn body_def(&self, id: ActorId) -> Option<(KnownActor<'a>, &'a BodyDef)> {
        self.content.links.has_shaped_bodies.then_some(())?;
        let actor = self.actor(id)?;
        Some((
            actor,
            self.content.archetype(actor.archetype()).body.as_ref()?,
        ))
    }

    /// `None` for a body that is just a sphere.
    fn figure_of(&self, id: ActorId) -> Option<(Figure<'a>, &'a BodyDef)> {
        let (actor, def) = self.body_def(id).filter(|(_, def)| def.is_shaped())?;
        let body = self.body(id)?;
        let facing = match def.half_size {
            Some(_) => actor.aim()?,
            None => body.facing,
        };
        let figure = Figure {
            centre: body.position,
            axes: Axes::upright(facing),
            hitboxes: &def.stance(body.stance).hitboxes,
        };
        Some((figure, def))
    }

    /// A space knows a capsule by its radius alone, so a wider `search` must find its head and feet.
    fn add_overhanging(&self, hits: &mut Vec<Hit>, search: impl FnOnce(f32, &mut Vec<Hit>)) {
        let overhang = self.content.links.overhang;
        if overhang > 0.0 {
            let mut wider = Vec::new();
            search(overhang, &mut wider);
            let is_shaped = |hit: &Hit| hit.actor.is_some_and(|it| self.figure_of(it).is_some());
            hits.extend(wider.into_iter().filter(is_shaped));
        }
    }

    /// Sorts a space's answer, and keeps the nearest hit of a body that has several colliders. A hit
    /// on the sphere of a shaped body gives way to what `test` finds on its hitboxes.
    fn refine(&self, hits: &mut Vec<Hit>, test: impl Fn(&Figure, &BodyDef) -> Option<Hit>) {
        hits.retain(Hit::is_finite);
        hits.sort_by(|a, b| {
            a.actor
                .cmp(&b.actor)
                .then(a.distance.total_cmp(&b.distance))
        });
        hits.dedup_by_key(|hit| hit.actor);
        hits.retain_mut(|hit| {
            let Some((actor, (figure, def))) =
                hit.actor.and_then(|it| Some((it, self.figure_of(it)?)))
            else {
                return true;
            };
            let exact = test(&figure, def).filter(Hit::is_finite);
            exact.map(|exact| *hit = exact.on(actor)).is_some()
        });
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    }
}

/// As with a sphere, the distance is that of the body's centre. A box may be a long wall, so there it is that of its side.
fn overlapped(figure: &Figure, def: &BodyDef, overlap: &Overlap) -> Option<Hit> {
    let hit = figure.overlapped_by(overlap)?;
    let distance = match def.half_size {
        Some(_) => hit.distance,
        None => figure.centre.distance(overlap.centre),
    };
    // A blast is no head shot.
    Some(Hit {
        distance,
        zone: None,
        ..hit
    })
}
