//! Lifts and doors. Where one is follows from the time, and from when it was last set going.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::prediction::{Field, Influence, Sight};
use crate::{
    ActorId, Body, CapsuleSweep, Hit, Map, Overlap, Ride, Runtime, SimpleSpace, Space, Span, Sweep,
    Time, Vector, Wall,
};

/// One of a map's `platforms`, by its place in that list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlatformId(pub(crate) u8);

/// A lift, a door or a jump pad, as its map describes it.
#[derive(Debug)]
pub struct Platform {
    pub(crate) name: Option<String>,
    /// These two are at its starting place.
    pub(crate) shape: SimpleSpace,
    pub(crate) bounds: Wall,
    pub(crate) travel: Vector,
    pub(crate) duration: Span,
    pub(crate) wait: Span,
    pub(crate) trigger: PlatformTrigger,
    /// If it is a jump pad: the velocity that it gives whoever stands on it.
    pub(crate) launch: Option<Vector>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PlatformTrigger {
    /// It goes to and fro for ever.
    Always,
    /// It goes when somebody stands on it.
    Ridden,
    /// It goes when somebody is this near to its starting place, and stays while anybody is.
    Near(f32),
}

impl Platform {
    /// Its `name`, or else that of its node in the level.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The box around it, at its starting place.
    pub fn bounds(&self) -> Wall {
        self.bounds
    }

    /// From its starting place to its other end.
    pub fn travel(&self) -> Vector {
        self.travel
    }

    /// There, a wait, back, and another wait.
    fn round_trip(&self) -> Span {
        (self.duration + self.wait) * 2
    }

    /// How far one that goes for ever is into its round trip. It begins with a wait.
    fn phase(&self, started: Option<Time>, time: Time) -> Span {
        let elapsed = time - started.unwrap_or(Time::ZERO + self.wait);
        Span::from_flicks(elapsed.flicks().rem_euclid(self.round_trip().flicks()))
    }

    fn offset(&self, started: Option<Time>, time: Time) -> Vector {
        let elapsed = match (self.trigger, started) {
            (PlatformTrigger::Always, _) => self.phase(started, time),
            (_, Some(started)) => time - started,
            (_, None) => return Vector::ZERO,
        };
        let part = self.time_from_start(elapsed).as_secs() / self.duration.as_secs();
        self.travel * part as f32
    }

    /// How long it would take to get from its starting place to where it is.
    fn time_from_start(&self, elapsed: Span) -> Span {
        let until_back = self.duration * 2 + self.wait - elapsed;
        elapsed.min(until_back).clamp(Span::ZERO, self.duration)
    }

    /// Others are seen late, so any longer would reopen a door that the server has let close.
    fn is_about_to_close(&self, elapsed: Span) -> bool {
        matches!(self.trigger, PlatformTrigger::Near(_))
            && elapsed <= self.duration + self.wait + Span::per_tick(10)
    }

    /// The start that it has from now on because of this body, if that sets it going.
    fn start_for(
        &self,
        id: PlatformId,
        started: Option<Time>,
        body: &Body,
        now: Time,
    ) -> Option<Time> {
        let elapsed = started.map_or(self.round_trip(), |started| now - started);
        match self.trigger {
            PlatformTrigger::Always => None,
            PlatformTrigger::Ridden => {
                let is_ridden = body.ride.is_some_and(|ride| ride.platform == id);
                (is_ridden && elapsed >= self.round_trip()).then_some(now)
            }
            PlatformTrigger::Near(range) => {
                let nearest = body.position.max(self.bounds.min()).min(self.bounds.max());
                // A door that is closing turns round where it is.
                (elapsed >= self.duration + self.wait
                    && nearest.distance(body.position) <= range + body.radius)
                    .then(|| now - self.time_from_start(elapsed))
            }
        }
    }
}

/// How far each platform is from its starting place. A clone is cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlatformOffsets {
    offsets: Arc<[Vector]>,
    longest_travel: f32,
}

impl PlatformOffsets {
    /// That of one platform.
    pub fn of(&self, platform: PlatformId) -> Vector {
        self.offsets
            .get(usize::from(platform.0))
            .copied()
            .unwrap_or_default()
    }

    /// Where a rider is now, given its [unmoved position](Body::unmoved_position).
    pub(crate) fn carry(&self, unmoved: Vector, ride: Option<Ride>) -> Vector {
        ride.map_or(unmoved, |ride| unmoved + self.of(ride.platform))
    }

    pub(super) fn longest_travel(&self) -> f32 {
        self.longest_travel
    }
}

/// A map's lifts and doors as they move. As a [`Space`], they are walls.
///
/// On each tick a host [moves](Self::move_to) them, then moves the bodies, and then lets the bodies
/// [set them going](Runtime::trigger_platforms).
#[derive(Clone, Debug, Default)]
pub struct Platforms {
    all: Arc<[Platform]>,
    starts: Vec<Option<Time>>,
    offsets: PlatformOffsets,
}

impl Platforms {
    /// Those of a map, before anything has set one going.
    pub fn new(map: &Map, now: Time) -> Self {
        let all = map.0.platforms.clone();
        let mut platforms = Self {
            starts: vec![None; all.len()],
            all,
            offsets: PlatformOffsets::default(),
        };
        platforms.move_to(now);
        platforms
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Each platform, in the order of the map.
    pub fn iter(&self) -> impl Iterator<Item = (PlatformId, &Platform)> {
        (0..=u8::MAX).map(PlatformId).zip(self.all.iter())
    }

    /// Where they are as of the last tick.
    pub fn offsets(&self) -> &PlatformOffsets {
        &self.offsets
    }

    /// Where they are at an instant near the present, such as one between two ticks.
    pub fn offsets_at(&self, time: Time) -> PlatformOffsets {
        if self.is_empty() {
            return self.offsets.clone();
        }
        let lengths = self.all.iter().map(|it| it.travel.length());
        PlatformOffsets {
            offsets: self
                .iter()
                .map(|(id, _)| self.offset_at(id, time))
                .collect(),
            longest_travel: lengths.fold(0.0, f32::max),
        }
    }

    pub(super) fn launch_of(&self, id: PlatformId) -> Option<Vector> {
        self.all.get(usize::from(id.0))?.launch
    }

    pub(super) fn offset_at(&self, id: PlatformId, time: Time) -> Vector {
        let index = usize::from(id.0);
        self.all
            .get(index)
            .map_or(Vector::ZERO, |it| it.offset(self.starts[index], time))
    }

    /// Puts them where they are at the end of a tick.
    pub fn move_to(&mut self, now: Time) {
        self.offsets = self.offsets_at(now);
    }

    /// When each was last set going. That is all their state.
    pub fn starts(&self) -> &[Option<Time>] {
        &self.starts
    }

    /// Takes the [`starts`](Self::starts) that a server or a save had at the end of the tick `now`.
    pub fn restore(&mut self, starts: &[Option<Time>], now: Time) {
        for (index, own) in self.starts.iter_mut().enumerate() {
            *own = starts
                .get(index)
                .copied()
                .flatten()
                .filter(|&start| start <= now);
        }
        self.move_to(now);
    }

    /// How long each has been on its way, if it is. A save holds this where the clock is not saved.
    pub fn ages(&self, now: Time) -> impl Iterator<Item = Option<Span>> {
        self.all
            .iter()
            .zip(&self.starts)
            .map(move |(platform, &start)| match platform.trigger {
                PlatformTrigger::Always => Some(platform.phase(start, now)),
                _ => Some(now - start?),
            })
    }

    /// Calls `visit` with each platform that a capsule moves into, and the hit on it.
    pub(super) fn for_each_hit(
        &self,
        sweep: &CapsuleSweep,
        mut visit: impl FnMut(PlatformId, Hit),
    ) {
        let mut hits = Vec::new();
        for (id, platform) in self.iter() {
            let offset = self.offsets.of(id);
            let local = CapsuleSweep {
                from: sweep.from - offset,
                ..*sweep
            };
            if platform.bounds.meets(&local.bounds()) {
                platform.shape.sweep_capsule(&local, &mut hits);
                hits.drain(..).for_each(|hit| {
                    visit(
                        id,
                        Hit {
                            point: hit.point + offset,
                            ..hit
                        },
                    )
                });
            }
        }
    }
}

impl Space for Platforms {
    fn position(&self, _: ActorId) -> Option<Vector> {
        None
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        for (id, platform) in self.iter() {
            let (offset, first) = (self.offsets.of(id), hits.len());
            let local = Sweep::new(sweep.from - offset, sweep.to - offset, sweep.radius);
            platform.shape.sweep_walls(&local, hits);
            hits[first..]
                .iter_mut()
                .for_each(|hit| hit.point = hit.point + offset);
        }
    }

    fn overlap(&self, _: &Overlap, _: &mut Vec<Hit>) {}

    fn sweep_capsule(&self, sweep: &CapsuleSweep, hits: &mut Vec<Hit>) {
        self.for_each_hit(sweep, |_, hit| hits.push(hit));
    }
}

impl Runtime {
    /// Lets living pawns open doors and start lifts. Call it on every tick, after the bodies have moved.
    ///
    /// `pawns` are those that this machine moves. On a client, those in its `sight` hold an open door
    /// open. A spectator is sent no state of its own, so it passes [them](Sight::pawns) as `pawns` too.
    pub fn trigger_platforms(
        &mut self,
        platforms: &mut Platforms,
        pawns: impl Iterator<Item = (ActorId, Body)>,
        sight: &Sight,
    ) {
        if platforms
            .all
            .iter()
            .all(|it| it.trigger == PlatformTrigger::Always)
        {
            return;
        }
        let now = self.now();
        for (index, start) in platforms.starts.iter_mut().enumerate() {
            // One that is at rest again has no state to tell of.
            let platform = &platforms.all[index];
            start.take_if(|start| {
                platform.trigger != PlatformTrigger::Always && now - *start >= platform.round_trip()
            });
        }
        let seen = sight.pawns().map(|(actor, body)| (actor, body, true));
        for (actor, body, is_only_seen) in
            pawns.map(|(actor, body)| (actor, body, false)).chain(seen)
        {
            for (index, platform) in platforms.all.iter().enumerate() {
                let started = &mut platforms.starts[index];
                if is_only_seen && !started.is_some_and(|it| platform.is_about_to_close(now - it)) {
                    continue;
                }
                if let Some(start) =
                    platform.start_for(PlatformId(index as u8), *started, &body, now)
                {
                    *started = Some(start);
                    if let Some(journal) = self.journal_if_kept() {
                        journal.note_for_all_but(actor, Influence::OtherActor, Field::Platforms);
                    }
                }
            }
        }
    }
}
