//! Playing the recording back, as the killer saw it.

use std::collections::BTreeMap;

use bevy::ecs::message::MessageCursor;
use bevy::prelude::*;
use gasworks::{ActorId, Event, EventKind, Span};

use super::recording::{Recording, Track, TrackId, is_concealed};
use super::{Ghost, KillCam, Likeness, ReplayedCue};
use crate::base::body::ToVec3;
use crate::base::clock::Clock;
use crate::base::content::GameContent;
use crate::base::geometry::Perspective;
use crate::base::lookup::ActorRef;
use crate::framework::kill_cam::{Gaze, KillerView};
use crate::simulation::platform::MovesWithPlatform;

/// It goes on for this long after the death, so that the end can be seen.
const AFTERMATH: Span = Span::per_tick(2);

pub(super) struct Playback {
    view: KillerView,
    game: Option<Entity>,
    /// The instant that the killer is shown at. All others are as far behind as the killer saw them.
    now: gasworks::Time,
    ghosts: BTreeMap<TrackId, (Entity, Likeness)>,
}

pub(super) fn play(
    world: &mut World,
    (mut views, mut pending): (Local<MessageCursor<KillerView>>, Local<Option<KillerView>>),
) {
    let news = views.read(world.resource()).last().cloned();
    if news.is_none() && pending.is_none() && !world.resource::<KillCam>().is_playing() {
        return;
    }
    // The server's word can come before the death itself does, or after the next pawn.
    let (is_dead, now) = (
        ActorRef::local(world).is_some_and(|own| own.is_dead()),
        world.resource::<Clock>().now(),
    );
    let is_recent = |view: &KillerView| (now - view.ends_at).as_secs().abs() < 2.0;
    *pending = news.or(pending.take()).filter(is_recent);
    world.resource_scope(|world, mut cam: Mut<KillCam>| {
        if let Some(view) = pending.take_if(|_| is_dead) {
            cam.stop(world);
            cam.playback = Playback::new(view, world.resource());
        }
        let (game, cam) = (world.resource::<Recording>().game, &mut *cam);
        match &mut cam.playback {
            Some(it) if is_dead && !cam.is_skipped && it.game == game && !it.is_over() => {
                world.resource_scope(|world, recording: Mut<Recording>| {
                    it.advance(world, &recording, &mut cam.due_cues);
                });
            }
            _ => cam.stop(world),
        }
    });
}

impl KillCam {
    pub(super) fn stop(&mut self, world: &mut World) {
        self.is_skipped = false;
        for (_, ghost) in self.playback.take().into_iter().flat_map(|it| it.ghosts) {
            banish(world, ghost, &mut self.due_cues);
        }
    }
}

impl Playback {
    /// `None` if the server's word makes no sense.
    fn new(view: KillerView, recording: &Recording) -> Option<Self> {
        let is_brief = |span: Span| (0.0..=5.0).contains(&span.as_secs());
        let is_finite = |gaze: &Gaze| gaze.eye.is_finite() && gaze.aim.is_finite();
        let is_sound = view.interval > Span::ZERO
            && is_brief(view.interval)
            && is_brief(view.lag)
            && view.gazes.iter().all(is_finite);
        let intervals = view.gazes.len().checked_sub(1).filter(|_| is_sound)?;
        Some(Self {
            now: view.ends_at - view.interval * intervals as i64,
            game: recording.game,
            ghosts: BTreeMap::new(),
            view,
        })
    }

    pub fn killer(&self) -> ActorId {
        self.view.killer
    }

    pub fn gaze(&self) -> Option<Gaze> {
        let gazes = &self.view.gazes;
        let back = (self.view.ends_at - self.now).as_secs().max(0.0) / self.view.interval.as_secs();
        let newer = gazes.get(back as usize).or(gazes.last())?;
        let older = gazes.get(back as usize + 1).unwrap_or(newer);
        Some(Gaze {
            eye: newer.eye.lerp(older.eye, back.fract() as f32),
            aim: newer.aim.lerp(older.aim, back.fract() as f32),
        })
    }

    pub fn ghost_of(&self, actor: ActorId) -> Option<Entity> {
        let is_it = |likeness: &Likeness| likeness.view().is_some_and(|it| it.id() == actor);
        let found = self.ghosts.values().find(|(_, likeness)| is_it(likeness));
        found.map(|&(ghost, _)| ghost)
    }

    fn is_over(&self) -> bool {
        self.now > self.view.ends_at + AFTERMATH
    }

    fn lag_of(&self, actor: ActorId) -> Span {
        match actor == self.view.killer {
            true => Span::ZERO,
            false => self.view.lag,
        }
    }

    fn advance(&mut self, world: &mut World, recording: &Recording, cues: &mut Vec<ReplayedCue>) {
        let before = self.now;
        if !world.resource::<Clock>().is_paused() {
            self.now = before + Span::from_secs(world.resource::<Time<Virtual>>().delta_secs_f64());
        }
        let mut gone = std::mem::take(&mut self.ghosts);
        for (&id, track) in &recording.tracks {
            if let Some(ghost) = self.ghost_in(world, track) {
                let likeness = ghost.likeness.clone();
                let entity = show(world, gone.remove(&id), ghost, cues);
                self.ghosts.insert(id, (entity, likeness));
            }
        }
        for ghost in gone.into_values() {
            banish(world, ghost, cues);
        }
        for (at, actor, cue) in &recording.cues {
            let shown_at = *at + self.lag_of(*actor);
            if before < shown_at && shown_at <= self.now && is_known(world, *actor) {
                let (actor, ghost, cue) = (*actor, self.ghost_of(*actor), cue.clone());
                cues.push(ReplayedCue { actor, ghost, cue });
            }
        }
        self.place_platforms(world, recording);
    }

    /// Those who have gone out of sight since are left out, as they may be hiding by now.
    fn ghost_in(&self, world: &World, track: &Track) -> Option<Ghost> {
        let latest = track.latest()?;
        let has_died = latest.view().is_some_and(|it| it.is_dead());
        let ghost = track.at(self.now - self.lag_of(latest.actor()));
        ghost.filter(|_| has_died || is_known(world, latest.actor()))
    }

    fn place_platforms(&self, world: &mut World, recording: &Recording) {
        let next = recording
            .platforms
            .partition_point(|&(at, _)| at < self.now);
        if let Some((_, offsets)) = recording.platforms.get(next) {
            let mut platforms = world.query::<(&MovesWithPlatform, &mut Transform)>();
            for (platform, mut transform) in platforms.iter_mut(world) {
                transform.translation = offsets.of(**platform).to_vec3();
            }
        }
    }
}

/// Whether the local player may see an actor now.
fn is_known(world: &World, actor: ActorId) -> bool {
    let (own, content) = (ActorRef::local(world), world.resource::<GameContent>());
    ActorRef::find(world, actor).is_some_and(|it| !is_concealed(&it, own, content))
}

/// Gives the ghost's entity.
fn show(
    world: &mut World,
    last: Option<(Entity, Likeness)>,
    ghost: Ghost,
    cues: &mut Vec<ReplayedCue>,
) -> Entity {
    let last = last.filter(|&(entity, _)| world.get_entity(entity).is_ok());
    let old_view = last.as_ref().and_then(|(_, likeness)| likeness.view());
    let content = world.resource::<GameContent>();
    let changes = ghost
        .actor()
        .map(|view| view.events_since(old_view, content, ghost.at));
    let (perspective, body) = (*world.resource::<Perspective>(), ghost.body);
    let mut entity = match last {
        Some((entity, _)) => world.entity_mut(entity),
        None => world.spawn_empty(),
    };
    let transform = entity.get().copied().unwrap_or_default();
    let placed = perspective.place(transform, body.position, body.facing);
    let entity = entity.insert((placed, ghost)).id();
    cues.extend(cues_among(changes, entity));
    entity
}

fn banish(world: &mut World, (ghost, likeness): (Entity, Likeness), cues: &mut Vec<ReplayedCue>) {
    let ends = likeness
        .view()
        .map(|view| view.disappearance(gasworks::Time::ZERO));
    cues.extend(cues_among(ends, ghost));
    let _ = world.try_despawn(ghost);
}

fn cues_among(events: Option<Vec<Event>>, ghost: Entity) -> impl Iterator<Item = ReplayedCue> {
    events
        .into_iter()
        .flatten()
        .filter_map(move |event| match event.kind {
            EventKind::Cue(cue) => Some(ReplayedCue {
                actor: event.actor,
                ghost: Some(ghost),
                cue: *cue,
            }),
            _ => None,
        })
}
