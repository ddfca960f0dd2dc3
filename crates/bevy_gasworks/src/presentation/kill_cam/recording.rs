//! The last seconds of what this machine has drawn, by game time.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use bevy::prelude::*;
use gasworks::prediction::{ActorView, Audience};
use gasworks::{ActorId, Cue, CueKind, EventKind, PlatformOffsets, Span, Time};

use super::{Ghost, Likeness};
use crate::base::body::{Body, Trail};
use crate::base::clock::Clock;
use crate::base::content::GameContent;
use crate::base::event::ActorEvent;
use crate::base::lookup::{ActorRef, Actors};
use crate::framework::state::GameState;
use crate::simulation::platform::Platforms;
use crate::simulation::shot::Shot;
use crate::simulation::smoothing::Interpolated;

/// Kept besides the kill cam's length, for both players' lag and the wait for the server's word.
const MARGIN: Span = Span::from_flicks(3 * Span::SECOND.flicks());

/// Frames that follow one another more closely are left out.
const INTERVAL: Span = Span::per_tick(50);

#[derive(Resource, Default)]
pub(super) struct Recording {
    /// The entity of the game state, which tells one map from the next.
    pub game: Option<Entity>,
    pub tracks: BTreeMap<TrackId, Track>,
    pub platforms: VecDeque<(Time, PlatformOffsets)>,
    pub cues: VecDeque<(Time, ActorId, Cue)>,
}

/// One pawn, or one flight of a projectile, whose entity is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TrackId {
    entity: Entity,
    /// The change tick at which the entity got its body.
    born: u32,
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Track(VecDeque<Ghost>);

impl Track {
    /// `None` before it was first drawn, and after it was last drawn.
    pub fn at(&self, time: Time) -> Option<Ghost> {
        let next = self.0.partition_point(|sample| sample.at <= time);
        let (before, after) = (self.0.get(next.checked_sub(1)?)?, self.0.get(next)?);
        let mut ghost = Ghost {
            at: time,
            ..before.clone()
        };
        if before.body.teleports == after.body.teleports {
            let part = ((time - before.at).as_secs() / (after.at - before.at).as_secs()) as f32;
            let (body, next) = (&mut ghost.body, after.body);
            body.position = body.position.lerp(next.position, part);
            body.facing = body
                .facing
                .lerp(next.facing, part)
                .normalize_or(next.facing);
        }
        Some(ghost)
    }

    pub fn latest(&self) -> Option<&Likeness> {
        Some(&self.0.back()?.likeness)
    }

    fn add(&mut self, mut sample: Ghost) {
        match self.0.back() {
            Some(last) if last.at >= sample.at => return,
            // An actor seldom changes, so its samples share one view.
            Some(last) if last.likeness == sample.likeness => {
                sample.likeness = last.likeness.clone()
            }
            _ => {}
        }
        self.0.push_back(sample);
    }
}

type Drawn<'a> = (
    Entity,
    Ref<'a, Body>,
    &'a Trail,
    Option<&'a Shot>,
    Has<Interpolated>,
);

pub(super) fn record(
    mut recording: ResMut<Recording>,
    (games, bodies, actors): (Query<(Entity, &GameState)>, Query<Drawn>, Actors),
    (content, clock, platforms): (Res<GameContent>, Res<Clock>, Res<Platforms>),
    mut events: MessageReader<ActorEvent>,
) {
    let game = games
        .iter()
        .find_map(|(entity, it)| Some((entity, it.kill_cam?)));
    if recording.game != game.map(|(entity, _)| entity) {
        *recording = Recording {
            game: game.map(|(entity, _)| entity),
            ..default()
        };
    }
    let Some((_, length)) = game else {
        return events.clear();
    };
    events.read().for_each(|event| recording.note(event));
    let now = clock.drawn_time(false);
    if recording
        .platforms
        .back()
        .is_some_and(|&(last, _)| now < last + INTERVAL)
    {
        return;
    }
    recording
        .platforms
        .push_back((now, platforms.drawn(&clock)));
    for (entity, body, trail, shot, is_interpolated) in &bodies {
        let pawn = || actors.get(entity).filter(|it| it.avatar() == Some(entity));
        let likeness = match shot {
            Some(&shot) => Some(Likeness::Shot(shot)),
            None => pawn().and_then(|actor| public_view(&actor, actors.local(), &content)),
        };
        let Some(likeness) = likeness else { continue };
        let id = TrackId {
            entity,
            born: body.added().get(),
        };
        recording.tracks.entry(id).or_default().add(Ghost {
            likeness,
            body: Body {
                position: trail.drawn(&body, &clock),
                ..*body
            },
            at: clock.drawn_time(is_interpolated),
        });
    }
    recording.forget_before(now - length - MARGIN);
}

fn public_view(actor: &ActorRef, own: Option<ActorRef>, content: &GameContent) -> Option<Likeness> {
    let view = match actor.system() {
        Some(_) if is_concealed(actor, own, content) => return None,
        Some(system) => ActorView::new(content, system, Audience::Others),
        None => actor.view()?.clone(),
    };
    Some(Likeness::Pawn(Arc::new(view)))
}

/// A host has even those actors that a client in its place would not be sent.
pub(super) fn is_concealed(actor: &ActorRef, own: Option<ActorRef>, content: &GameContent) -> bool {
    let concealment = actor.system().and_then(|it| it.concealment(content));
    own.is_none_or(|own| own.id() != actor.id())
        && concealment.is_some_and(|it| it.hides(actor.team(), own.and_then(|own| own.team())))
}

impl Recording {
    fn note(&mut self, event: &ActorEvent) {
        match &event.kind {
            EventKind::Cue(cue) if cue.kind == CueKind::Executed => {
                self.cues
                    .push_back((event.at, event.actor, (**cue).clone()));
            }
            EventKind::CueRetracted(wrong) => {
                self.cues
                    .retain(|(_, actor, cue)| (*actor, cue) != (event.actor, &**wrong));
            }
            _ => {}
        }
    }

    fn forget_before(&mut self, oldest: Time) {
        self.cues.retain(|&(at, ..)| at >= oldest);
        while self
            .platforms
            .pop_front_if(|(at, _)| *at < oldest)
            .is_some()
        {}
        self.tracks.retain(|_, Track(samples)| {
            while samples.pop_front_if(|it| it.at < oldest).is_some() {}
            !samples.is_empty()
        });
    }
}
