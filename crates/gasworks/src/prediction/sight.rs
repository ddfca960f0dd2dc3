//! The other actors as a client has drawn them, which is what its own abilities meet.

use std::sync::Arc;

use super::ActorView;
use crate::PlatformOffsets;
use crate::movement::{Detour, facing_between, position_between};
use crate::{
    AbilitySystem, ActorId, Body, Hit, Overlap, OwnSummon, Space, Sweep, Time, TrackedBody, Vector,
};

/// A body at two snapshots, each with its tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Path {
    /// The earlier one.
    pub from: (f64, Body),
    /// The later one, or the same.
    pub to: (f64, Body),
    /// Its sharp turn between the two, if it has one.
    pub detour: Option<Detour>,
}

impl Path {
    /// How many ticks it takes, and at least 1.
    pub fn ticks(&self) -> f64 {
        (self.to.0 - self.from.0).max(1.0)
    }

    /// Where it starts and ends. A rider is on its platform where that is now.
    pub fn ends(&self, platforms: &PlatformOffsets) -> [Vector; 2] {
        [self.from.1, self.to.1].map(|it| platforms.carry(it.unmoved_position(), it.ride))
    }

    /// The body at a tick with its fraction. It has the velocity of the earlier one.
    pub fn at(&self, tick: f64, platforms: &PlatformOffsets) -> Body {
        let fraction = ((tick - self.from.0) / self.ticks()).clamp(0.0, 1.0) as f32;
        let (mut body, to) = (self.from.1, self.to.1);
        body.position = position_between(self.ends(platforms), self.detour, fraction);
        if let Some(ride) = &mut body.ride {
            ride.offset = platforms.of(ride.platform);
        }
        body.facing = facing_between(body.facing, to.facing, fraction);
        body
    }
}

/// Another actor between two snapshots.
#[derive(Clone, Debug, PartialEq)]
pub struct SeenActor {
    /// Its state at the earlier one.
    pub view: Arc<ActorView>,
    /// How its body moves, if it has one.
    pub path: Option<Path>,
}

/// The other actors in one frame on a client's screen. As a [`Space`] it has no walls.
///
/// It is cheap to clone, and a client keeps one for each tick, so that a replay meets the same ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sight {
    /// Ordered by id.
    actors: Arc<[SeenActor]>,
    tick: f64,
    platforms: PlatformOffsets,
}

impl Sight {
    /// These actors, each at the start of its path.
    pub fn new(mut actors: Vec<SeenActor>) -> Self {
        actors.sort_by_key(|actor| actor.view.id());
        Self {
            actors: actors.into(),
            tick: 0.0,
            platforms: PlatformOffsets::default(),
        }
    }

    /// The same actors at a tick with its fraction.
    #[must_use]
    pub fn at(&self, tick: f64) -> Self {
        Self {
            tick,
            ..self.clone()
        }
    }

    /// Says where the platforms are now, which is where their riders are seen.
    pub fn set_platforms(&mut self, platforms: PlatformOffsets) {
        self.platforms = platforms;
    }

    /// What is seen of an actor, for [`Host::view`](crate::Host::view).
    pub fn view(&self, actor: ActorId) -> Option<&ActorView> {
        Some(&self.find(actor)?.view)
    }

    /// The summons of the client's own actor that have yet to come into sight. Draw a stand-in for
    /// each. The actor that takes its place has its id as [`ActorView::summon_id`].
    pub fn awaited_summons<'a>(
        &'a self,
        master: &'a AbilitySystem,
        now: Time,
    ) -> impl Iterator<Item = &'a OwnSummon> {
        master.summons().iter().filter(move |summon| {
            let is_it = |it: &SeenActor| it.view.summon_id() == Some(summon.id);
            summon.is_expected(now) && !self.actors.iter().any(is_it)
        })
    }

    /// The living actors that have bodies.
    pub fn pawns(&self) -> impl Iterator<Item = (ActorId, Body)> {
        let living = self.actors.iter().filter(|it| it.view.has_avatar());
        living.filter_map(|it| Some((it.view.id(), it.path?.at(self.tick, &self.platforms))))
    }

    fn find(&self, actor: ActorId) -> Option<&SeenActor> {
        let found = self.actors.binary_search_by_key(&actor, |it| it.view.id());
        Some(&self.actors[found.ok()?])
    }

    fn solid_bodies(&self) -> impl Iterator<Item = TrackedBody> {
        self.actors.iter().filter_map(|actor| {
            let body = actor.path?.at(self.tick, &self.platforms);
            (body.radius > 0.0).then(|| TrackedBody::new(actor.view.id(), &body))
        })
    }
}

impl Space for Sight {
    fn position(&self, actor: ActorId) -> Option<Vector> {
        Some(self.body_seen_by(actor, None)?.position)
    }

    fn body_seen_by(&self, actor: ActorId, _: Option<ActorId>) -> Option<Body> {
        Some(self.find(actor)?.path?.at(self.tick, &self.platforms))
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        hits.extend(self.solid_bodies().filter_map(|it| it.swept_by(sweep)));
    }

    fn overlap(&self, overlap: &Overlap, hits: &mut Vec<Hit>) {
        let bodies = self.solid_bodies();
        hits.extend(bodies.filter_map(|it| it.overlapped_by(overlap)));
    }

    fn sweep_walls(&self, _: &Sweep, _: &mut Vec<Hit>) {}
}
