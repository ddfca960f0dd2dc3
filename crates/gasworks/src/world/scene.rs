//! A world's bodies: how they move on each tick, and how a lagging player sees them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ai::Mind;
use crate::movement::{Terrain, slide};
use crate::prediction::Sight;
use crate::{
    AbilitySystem, ActorId, Body, BodyHistory, CapsuleSweep, Content, Hit, MapId, MoveContext,
    MoveReport, Mover, Obstacle, Overlap, Platforms, SimpleSpace, Space, Span, Sweep, Time,
    TrackedBody, Vector,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Scene {
    pub space: SimpleSpace,
    pub movers: BTreeMap<ActorId, Mover>,
    pub minds: BTreeMap<ActorId, Mind>,
    pub map: Option<MapId>,
    /// A copy of a world's state has only their starts, beside its store.
    #[serde(skip)]
    pub platforms: Platforms,
    /// This and `sight` are about connections, which no copy of a world's state has.
    #[serde(skip)]
    pub history: BodyHistory,
    #[serde(skip)]
    pub sight: Sight,
}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        (&self.space, &self.movers, &self.minds, self.map)
            == (&other.space, &other.movers, &other.minds, other.map)
    }
}

impl Scene {
    pub fn remove(&mut self, actor: ActorId) {
        self.space.remove(actor);
        self.movers.remove(&actor);
        self.minds.remove(&actor);
        self.history.set_seen_instant(actor, None);
    }

    /// Tells whatever draws riders where the platforms have got to.
    pub fn share_platforms(&mut self) {
        self.history.set_platforms(self.platforms.offsets().clone());
        self.sight.set_platforms(self.platforms.offsets().clone());
    }

    /// Moves the platforms and every body through the tick that lasts `step` and ends at `end`.
    pub fn move_bodies<'a>(
        &mut self,
        (content, actors): (&Content, impl Fn(ActorId) -> Option<&'a AbilitySystem>),
        obstacles: &BTreeMap<ActorId, Vec<Obstacle>>,
        (end, step): (Time, Span),
    ) -> Vec<MoveReport> {
        if !self.platforms.is_empty() {
            self.platforms.move_to(end);
            self.share_platforms();
        }
        let (platforms, mut reports) = (&self.platforms, Vec::new());
        self.space.update_bodies(|id, body, walls| {
            let Some(actor) = actors(id) else { return };
            match self.movers.get_mut(&id) {
                Some(mover) => {
                    let context = MoveContext::new(content, walls, platforms, end, step);
                    let obstacles = obstacles.get(&id).map_or(&[][..], Vec::as_slice);
                    reports.extend(mover.step(body, actor, &context.among(obstacles)));
                }
                // Dashes and knockback still carry it. It never rests on a floor, so needs no gap.
                None => {
                    let carried = actor.motion_over(end - step, end);
                    body.position = slide(&Terrain { walls, platforms }, body, carried, 0.0, drop);
                }
            }
        });
        reports
    }

    /// Keeps the bodies as the tick that ends `at` has left them, if anybody may look back.
    pub fn record(&mut self, at: Time) {
        if self.history.rewind().is_some() {
            let bodies = self.space.bodies();
            self.history
                .record(at, bodies.map(|(id, body)| TrackedBody::new(id, body)));
        }
    }

    fn tracked(&self, actor: ActorId) -> Option<TrackedBody> {
        Some(TrackedBody::new(actor, self.space.body(actor)?))
    }
}

impl Space for Scene {
    fn position(&self, actor: ActorId) -> Option<Vector> {
        let own = self.space.position(actor);
        own.or_else(|| self.sight.position(actor))
    }

    fn body_seen_by(&self, actor: ActorId, viewer: Option<ActorId>) -> Option<Body> {
        let body = match self.history.seen_by(viewer) {
            Some(past) => past.body(actor, self.tracked(actor)),
            None => self.space.body(actor).copied(),
        };
        body.or_else(|| self.sight.body_seen_by(actor, viewer))
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        self.sight.sweep(sweep, hits);
        self.platforms.sweep(sweep, hits);
        let Some(past) = self.history.seen_by(sweep.seen_by) else {
            return self.space.sweep(sweep, hits);
        };
        self.space.sweep_walls(sweep, hits);
        past.for_each_near(
            |id| self.tracked(id),
            [sweep.from, sweep.to],
            sweep.radius,
            |body| hits.extend(body.swept_by(sweep)),
        );
    }

    fn overlap(&self, overlap: &Overlap, hits: &mut Vec<Hit>) {
        self.sight.overlap(overlap, hits);
        let Some(past) = self.history.seen_by(overlap.seen_by) else {
            return self.space.overlap(overlap, hits);
        };
        past.for_each_near(
            |id| self.tracked(id),
            [overlap.centre; 2],
            overlap.radius,
            |body| hits.extend(body.overlapped_by(overlap)),
        );
    }

    fn sweep_walls(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        self.space.sweep_walls(sweep, hits);
        self.platforms.sweep_walls(sweep, hits);
    }

    fn sweep_capsule(&self, sweep: &CapsuleSweep, hits: &mut Vec<Hit>) {
        self.space.sweep_capsule(sweep, hits);
        self.platforms.sweep_capsule(sweep, hits);
    }
}
