//! Lag compensation: judging a shot against the bodies as its shooter saw them.
//!
//! A client draws each body on a line between two rounded positions, with at most one [`Bend`].
//! The server rounds and interpolates in the same way, so both find the same hit, to the last bit.

use std::collections::{BTreeMap, VecDeque};

use super::bend::position_between;
use super::frame::Frame;
use super::pose::{as_sent, facing_between};
use super::{Bend, PlatformOffsets, Pose, SeenInstant, TrackedBody};
use crate::{ActorId, Body, Hit, Overlap, Space, Sweep, Time, Vector};

/// How much of the past a [`BodyHistory`] keeps, and how clients are told of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rewind {
    /// How many ticks are kept, besides the newest.
    pub ticks: u16,
    /// Snapshots round positions to multiples of this.
    pub precision: f32,
    /// The usual number of ticks between two snapshots. Only such a pair has [bends](Bend).
    pub snapshot_interval: u32,
}

/// Where bodies are, and where they were in recent ticks. As a [`Space`] it has no walls.
///
/// A query that names its viewer finds the others where that player saw them, and the viewer
/// itself where it is now. Call [`locate`](Self::locate) before a tick's abilities, and
/// [`record`](Self::record) after its movement.
#[derive(Clone, Debug, Default)]
pub struct BodyHistory {
    present: Frame,
    /// Whether `present` has had a teleport that the newest of the past may lack.
    has_teleports: bool,
    /// Oldest first.
    past: VecDeque<Frame>,
    rewind: Option<Rewind>,
    viewers: BTreeMap<ActorId, SeenInstant<Time>>,
    platforms: PlatformOffsets,
}

/// The past as one player saw it.
pub(crate) struct SeenPast<'a> {
    viewer: ActorId,
    from: &'a Frame,
    to: &'a Frame,
    newest: &'a Frame,
    history: &'a BodyHistory,
    /// The index of `to`, if bodies may bend on their way there.
    bends_until: Option<usize>,
    fraction: f32,
    precision: f32,
    platforms: &'a PlatformOffsets,
    /// No body is seen farther than this from where `from` has it.
    drift: f32,
}

impl BodyHistory {
    /// Keeps the past from now on, or with `None` forgets it. At first none is kept.
    pub fn set_rewind(&mut self, rewind: Option<Rewind>) {
        self.rewind = rewind;
        if rewind.is_none() {
            self.past.clear();
            self.viewers.clear();
        }
    }

    /// How much of the past is kept.
    pub fn rewind(&self) -> Option<Rewind> {
        self.rewind
    }

    /// Says when an actor's player saw the others. With `None` it sees the present.
    pub fn set_seen_instant(&mut self, viewer: ActorId, instant: Option<SeenInstant<Time>>) {
        match instant.filter(|_| self.rewind.is_some()) {
            Some(instant) => self.viewers.insert(viewer, instant),
            None => self.viewers.remove(&viewer),
        };
    }

    /// Says where the platforms are now. Players see riders on them there, however late they see all else.
    pub fn set_platforms(&mut self, platforms: PlatformOffsets) {
        self.platforms = platforms;
    }

    /// Takes in whatever was spawned, moved or restored since the last tick.
    pub fn locate(&mut self, bodies: impl Iterator<Item = TrackedBody>) {
        let has_changed = self.present.replace(bodies) | std::mem::take(&mut self.has_teleports);
        // The snapshots of that tick were written after those changes.
        if let Some(newest) = self.past.back_mut().filter(|_| has_changed) {
            *newest = self.present.copy_for(newest.at);
        }
    }

    /// Takes in where the bodies are after the movement of the tick that ends `at`.
    pub fn record(&mut self, at: Time, bodies: impl Iterator<Item = TrackedBody>) {
        self.present.replace(bodies);
        let Some(rewind) = self.rewind else { return };
        // The clock goes back when a game is loaded.
        while self.past.pop_back_if(|frame| frame.at >= at).is_some() {}
        let extra = self.past.len().saturating_sub(rewind.ticks.into());
        self.past.drain(..extra);
        self.past.push_back(self.present.copy_for(at));
        // Whoever still plays names a new instant on each tick.
        let oldest = self.past[0].at;
        self.viewers.retain(|_, instant| instant.to >= oldest);
    }

    /// Moves a body at once, for [`Host::teleport`](crate::Host::teleport).
    pub fn teleport(&mut self, actor: ActorId, position: Vector) {
        self.present.teleport(actor, position);
        self.has_teleports = true;
    }

    /// How an actor that now has this body has strayed from a straight line since the snapshot before.
    pub fn bend(&self, actor: ActorId, body: &Body) -> Option<Bend> {
        let newest = self.past.len().checked_sub(1)?;
        let recorded = self.past[newest].find(actor)?;
        // The game may have moved it since the tick.
        self.bend_until(newest, recorded.with_body(body))
    }

    /// `end` is the body in the frame with the index `last`.
    fn bend_until(&self, last: usize, end: TrackedBody) -> Option<Bend> {
        let rewind = self.rewind?;
        let first = last.checked_sub(rewind.snapshot_interval as usize)?;
        let platform = |body: &TrackedBody| body.ride.map(|ride| ride.platform);
        let position_in = |index: usize| {
            let body = self.past[index].find(end.actor)?;
            (body.continues_as(&end) && platform(&body) == platform(&end))
                .then(|| body.to_body().unmoved_position())
        };
        let ends = [position_in(first)?, end.to_body().unmoved_position()];
        Bend::find(ends, (first + 1..last).map(position_in), rewind.precision)
    }

    /// `None` if the viewer sees the present.
    pub(crate) fn seen_by(&self, viewer: Option<ActorId>) -> Option<SeenPast<'_>> {
        let (viewer, rewind) = viewer.zip(self.rewind)?;
        let instant = self.viewers.get(&viewer)?;
        let newest = self.past.len().checked_sub(1)?;
        let index_of = |time| self.past.partition_point(|it| it.at < time).min(newest);
        let from = index_of(instant.from);
        let to = index_of(instant.to).max(from);
        let steps = (from..to).map(|index| self.past[index + 1].longest_step(&self.past[index]));
        Some(SeenPast {
            viewer,
            from: &self.past[from],
            to: &self.past[to],
            newest: if self.has_teleports {
                &self.present
            } else {
                &self.past[newest]
            },
            history: self,
            bends_until: (to - from == rewind.snapshot_interval as usize).then_some(to),
            fraction: instant.fraction(),
            precision: rewind.precision,
            platforms: &self.platforms,
            drift: steps.sum::<f32>() + 2.0 * rewind.precision + self.platforms.longest_travel(),
        })
    }

    fn visit(
        &self,
        seen_by: Option<ActorId>,
        ends: [Vector; 2],
        reach: f32,
        visit: impl FnMut(TrackedBody),
    ) {
        match self.seen_by(seen_by) {
            Some(past) => past.for_each_near(|it| self.present.find(it), ends, reach, visit),
            None => self.present.for_each_near(ends, reach, visit),
        }
    }
}

/// `present` gives each actor's body as it is now.
impl SeenPast<'_> {
    /// A body that has come, respawned or teleported since is where it is now. One that has gone is
    /// where it was seen, so a shot at somebody who has just died finds what the screen showed.
    pub fn body(&self, actor: ActorId, present: Option<TrackedBody>) -> Option<Body> {
        let then = self.from.find(actor);
        let Some(mut seen) = then.and_then(|then| self.interpolate(then, present)) else {
            return present.map(TrackedBody::to_body);
        };
        let next = self.to.find(seen.actor).unwrap_or(seen);
        let [from, to] =
            [seen, next].map(|it| Pose::new(Vector::ZERO, it.facing, self.precision).facing());
        seen.facing = facing_between(from, to, self.fraction);
        Some(seen.to_body())
    }

    /// Visits each body that the viewer saw within `reach` of the box between two points.
    pub fn for_each_near(
        &self,
        present: impl Fn(ActorId) -> Option<TrackedBody>,
        ends: [Vector; 2],
        reach: f32,
        mut visit: impl FnMut(TrackedBody),
    ) {
        self.from.for_each_near(ends, reach + self.drift, |then| {
            if let Some(seen) = self.interpolate(then, present(then.actor)) {
                visit(seen);
            }
        });
        // One that has teleported since can be hit where it has arrived.
        self.newest.for_each_near(ends, reach, |latest| {
            let then = self
                .from
                .find(latest.actor)
                .filter(|it| it.actor != self.viewer);
            if let Some((then, now)) = then.zip(present(latest.actor))
                && then.has_teleported_to(&now)
            {
                visit(now);
            }
        });
        // Players see themselves where they are.
        if let Some(own) = present(self.viewer).filter(TrackedBody::is_solid) {
            visit(own);
        }
    }

    fn interpolate(&self, then: TrackedBody, present: Option<TrackedBody>) -> Option<TrackedBody> {
        if then.actor == self.viewer || present.is_some_and(|now| !then.continues_as(&now)) {
            return None;
        }
        let next = self.to.find(then.actor).unwrap_or(then);
        let ends = [then, next].map(|it| {
            let sent = as_sent(it.to_body().unmoved_position(), self.precision);
            self.platforms.carry(sent, it.ride)
        });
        let detour = self.bends_until.and_then(|last| {
            let bend = self.history.bend_until(last, self.to.find(then.actor)?)?;
            bend.detour(self.history.rewind?.snapshot_interval, self.precision)
        });
        let mut seen = then;
        seen.position = position_between(ends, detour, self.fraction);
        Some(seen)
    }
}

impl TrackedBody {
    pub(crate) fn swept_by(self, sweep: &Sweep) -> Option<Hit> {
        Some(
            sweep
                .against_sphere(self.position, self.radius)?
                .on(self.actor),
        )
    }

    pub(crate) fn overlapped_by(self, overlap: &Overlap) -> Option<Hit> {
        Some(
            overlap
                .against_sphere(self.position, self.radius)?
                .on(self.actor),
        )
    }
}

impl Space for BodyHistory {
    fn position(&self, actor: ActorId) -> Option<Vector> {
        Some(self.present.find(actor)?.position)
    }

    fn body_seen_by(&self, actor: ActorId, viewer: Option<ActorId>) -> Option<Body> {
        let present = self.present.find(actor);
        match self.seen_by(viewer) {
            Some(past) => past.body(actor, present),
            None => present.map(TrackedBody::to_body),
        }
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        self.visit(
            sweep.seen_by,
            [sweep.from, sweep.to],
            sweep.radius,
            |body| hits.extend(body.swept_by(sweep)),
        );
    }

    fn overlap(&self, overlap: &Overlap, hits: &mut Vec<Hit>) {
        self.visit(
            overlap.seen_by,
            [overlap.centre; 2],
            overlap.radius,
            |body| hits.extend(body.overlapped_by(overlap)),
        );
    }

    fn sweep_walls(&self, _: &Sweep, _: &mut Vec<Hit>) {}
}
