//! Hands each cue to its handlers, and keeps it until they are done with it.

use std::time::Duration;

use bevy::ecs::message::MessageCursor;
use bevy::ecs::system::SystemId;
use bevy::prelude::*;
use gasworks::{ActorId, Cue, CueKind, CueRouter, EventKind};

use super::needs::CueAssets;
use super::place::CuePlace;
use super::{Action, Condition, CueEvent, CueHandler, PlayingCue};
use crate::base::body::ToVec3;
use crate::base::content::{GameContent, translate_cue};
use crate::base::event::ActorEvent;
use crate::base::geometry::Perspective;
use crate::base::lookup::avatar_of;
use crate::presentation::first_person::Viewed;
use crate::presentation::kill_cam::KillCam;
use crate::presentation::muzzle::Muzzles;
use crate::simulation::pool::{Lease, PoolWorldExt};
use crate::simulation::sweep::Root;

/// A one-shot that has waited this long for its assets would only confuse.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Resource, Default)]
pub(super) struct CueStage {
    handlers: Vec<Handler>,
    /// Gives indices into `handlers`.
    router: CueRouter<usize>,
    is_routed: bool,
    /// What the ids in `shows` are of. There is none until it has run.
    content: Option<GameContent>,
    events: MessageCursor<ActorEvent>,
    /// In the order of their coming.
    shows: Vec<Show>,
}

struct Handler {
    tag: String,
    performer: HandlerKind,
    on_retraction: Option<SystemId<In<CueEvent>>>,
    needs: CueAssets,
    condition: Condition,
    overrides: bool,
    attached: bool,
    is_placeless: bool,
}

#[derive(Clone, Copy)]
enum HandlerKind {
    System(SystemId<In<CueEvent>>),
    Visual { pool: Entity, lifetime: Duration },
}

/// One cue in the care of one handler.
struct Show {
    handler: usize,
    event: CueEvent,
    waited: Duration,
    started: bool,
    has_had_visual: bool,
    lease: Option<Lease>,
}

pub(super) fn register(world: &mut World, tag: &str, handler: CueHandler) {
    let performer = match handler.action {
        Action::System(system) => HandlerKind::System(world.register_boxed_system(system)),
        Action::Visual(pool, lifetime) => {
            let pool = world.spawn((pool, Root)).id();
            HandlerKind::Visual { pool, lifetime }
        }
    };
    let on_retraction = handler
        .on_retraction
        .map(|it| world.register_boxed_system(it));
    let mut stage = world.get_resource_or_init::<CueStage>();
    stage.is_routed = false;
    stage.handlers.push(Handler {
        tag: tag.into(),
        performer,
        on_retraction,
        needs: handler.needs,
        condition: handler.condition,
        overrides: handler.overrides,
        attached: handler.attached,
        is_placeless: handler.is_placeless,
    });
}

pub(super) fn run(world: &mut World) {
    world.resource_scope(|world, mut stage: Mut<CueStage>| stage.run(world));
}

/// Hands out the cues that wait, before other content gives their ids another meaning.
pub(super) fn catch_up(world: &mut World) {
    if world
        .get_resource::<CueStage>()
        .is_some_and(|stage| stage.content.is_some())
    {
        world.resource_scope(|world, mut stage: Mut<CueStage>| stage.hand_out(world));
    }
}

impl CueStage {
    fn run(&mut self, world: &mut World) {
        self.follow_content(world);
        self.handlers.iter_mut().for_each(|it| it.load(world));
        let (handlers, delta) = (&self.handlers, world.resource::<Time<Virtual>>().delta());
        self.shows
            .retain_mut(|show| show.advance(world, &handlers[show.handler], delta));
        self.hand_out(world);
    }

    fn follow_content(&mut self, world: &World) -> GameContent {
        let content = world.resource::<GameContent>().clone();
        let last = self.content.replace(content.clone());
        if let Some(old) = last.filter(|it| it.hash() != content.hash()) {
            let cues = self.shows.iter_mut().map(|show| &mut show.event.cue);
            cues.for_each(|cue| translate_cue(cue, &old, &content));
            self.is_routed = false;
        }
        if !std::mem::replace(&mut self.is_routed, true) {
            self.route(&content);
        }
        content
    }

    fn hand_out(&mut self, world: &mut World) {
        let content = self.follow_content(world);
        let replayed = world.resource_mut::<KillCam>().take_due_cues().into_iter();
        let replayed = replayed.map(|it| {
            let event = cue_event(world, it.actor, it.ghost, it.cue);
            (
                CueEvent {
                    is_replayed: true,
                    ..event
                },
                false,
            )
        });
        let shows_the_past = world.resource::<KillCam>().is_playing();
        let live = self.events.read(world.resource()).filter_map(|it| {
            let (cue, is_retracted) = match &it.kind {
                EventKind::Cue(cue) if shows_the_past && cue.kind == CueKind::Executed => {
                    return None;
                }
                EventKind::Cue(cue) => (cue, false),
                EventKind::CueRetracted(cue) => (cue, true),
                _ => return None,
            };
            Some((
                cue_event(world, it.actor, it.entity, (**cue).clone()),
                is_retracted,
            ))
        });
        for (event, is_retracted) in replayed.chain(live).collect::<Vec<_>>() {
            if event.cue.kind == CueKind::Removed {
                self.stop(world, &event);
                continue;
            }
            let handlers = self.router.handlers(&content, event.cue.tag);
            let willing = handlers.filter(|&&it| (self.handlers[it].condition)(&event));
            for handler in willing.copied().collect::<Vec<_>>() {
                match is_retracted {
                    true => self.retract(world, handler, &event),
                    false => self.start(world, handler, event.clone()),
                }
            }
        }
    }

    fn route(&mut self, content: &GameContent) {
        self.router = CueRouter::default();
        for (index, handler) in self.handlers.iter().enumerate() {
            match content.find(&handler.tag) {
                Ok(tag) if handler.overrides => self.router.add_override(tag, index),
                Ok(tag) => self.router.add(tag, index),
                Err(unknown) => error!("a cue handler will not run: {unknown}"),
            }
        }
    }

    fn start(&mut self, world: &mut World, index: usize, event: CueEvent) {
        let handler = &mut self.handlers[index];
        handler.needs.preload();
        handler.load(world);
        let mut show = Show {
            handler: index,
            event,
            waited: Duration::ZERO,
            started: false,
            has_had_visual: false,
            lease: None,
        };
        if show.advance(world, handler, Duration::ZERO) {
            self.shows.push(show);
        }
    }

    fn retract(&mut self, world: &mut World, handler: usize, wrong: &CueEvent) {
        let is_it = |show: &mut Show| {
            (show.handler, show.event.actor, &show.event.cue) == (handler, wrong.actor, &wrong.cue)
        };
        let mut was_played = true;
        for mut show in self.shows.extract_if(.., is_it) {
            show.give_back(world);
            was_played = show.started;
        }
        if let Some(system) = self.handlers[handler].on_retraction.filter(|_| was_played) {
            call(world, system, wrong.clone());
        }
    }

    fn stop(&mut self, world: &mut World, removed: &CueEvent) {
        let ends = |Show { event, .. }: &mut Show| {
            (event.actor, event.cue.id) == (removed.actor, removed.cue.id)
                && event.is_replayed == removed.is_replayed
                && event.cue.kind != CueKind::Executed
        };
        for show in self.shows.extract_if(.., ends) {
            if let Some(lease) = show.lease {
                world.give_back(lease);
            }
            if let HandlerKind::System(system) = self.handlers[show.handler].performer
                && show.started
            {
                let mut event = removed.clone();
                event.assets = show.event.assets;
                call(world, system, event);
            }
        }
    }
}

fn cue_event(world: &World, actor: ActorId, entity: Option<Entity>, cue: Cue) -> CueEvent {
    let place = entity.and_then(|it| CuePlace::last_known(world, it));
    let hit = cue.hit.filter(|_| cue.kind == CueKind::Executed);
    let pawn = entity.map(|it| avatar_of(world, it).unwrap_or(it));
    CueEvent {
        cue,
        actor,
        entity,
        muzzle: entity.and_then(|it| world.resource::<Muzzles>().of(it)),
        is_viewed: pawn.is_some() && pawn == world.resource::<Viewed>().0,
        is_replayed: false,
        position: hit
            .and_then(|hit| hit.place())
            .map(ToVec3::to_vec3)
            .or(place.map(|place| place.position)),
        facing: place.map_or(Vec3::X, |place| place.facing),
        assets: Vec::new(),
    }
}

fn call(world: &mut World, system: SystemId<In<CueEvent>>, event: CueEvent) {
    if let Err(error) = world.run_system_with(system, event) {
        debug!("a cue handler did not run: {error}");
    }
}

impl Handler {
    fn load(&mut self, world: &mut World) {
        if let Err(error) = self.needs.update(world) {
            error!("the handler of `{}` will not run: {error}", self.tag);
        }
    }
}

impl Show {
    fn loops(&self) -> bool {
        self.event.cue.kind == CueKind::WhileActive
    }

    /// Gives false once there is nothing more to do.
    fn advance(&mut self, world: &mut World, handler: &Handler, delta: Duration) -> bool {
        let is_new = !self.started;
        if is_new {
            self.waited += delta;
            if !self.loops() && self.waited > PATIENCE {
                return false;
            }
            let Some(assets) = handler.needs.loaded() else {
                return true;
            };
            (self.event.assets, self.started) = (assets.to_vec(), true);
        }
        match handler.performer {
            HandlerKind::System(system) => {
                if is_new {
                    call(world, system, self.event.clone());
                }
                self.loops()
            }
            HandlerKind::Visual { .. } if self.event.cue.kind == CueKind::Added => false,
            HandlerKind::Visual { pool, lifetime } => {
                let placed = (self.loops() || handler.attached) && self.follow_pawn(world);
                let placed = placed || handler.is_placeless;
                if handler.is_placeless {
                    self.event.position.get_or_insert_default();
                }
                let wanted = if self.loops() { placed } else { is_new };
                let age = self.move_visual(world, delta);
                match age {
                    None if wanted => self.take_visual(world, pool, lifetime),
                    Some(_) if self.loops() && !placed => self.give_back(world),
                    Some(age) if !self.loops() && age >= lifetime => self.give_back(world),
                    _ => {}
                }
                self.loops() || self.lease.is_some()
            }
        }
    }

    fn follow_pawn(&mut self, world: &World) -> bool {
        let is_of_this_time = self.event.is_replayed == world.resource::<KillCam>().is_playing();
        let entity = self.event.entity.filter(|_| is_of_this_time);
        let place = entity.and_then(|it| CuePlace::of(world, it));
        if let Some(CuePlace { position, facing }) = place {
            (self.event.position, self.event.facing) = (Some(position), facing);
        }
        place.is_some()
    }

    /// Gives its age. There is none if the game, or the sweep of a travel, has despawned it.
    fn move_visual(&mut self, world: &mut World, delta: Duration) -> Option<Duration> {
        self.lease = self.lease.filter(|&lease| world.leased(lease).is_some());
        let mut playing = world.get_mut::<PlayingCue>(self.lease?.entity())?;
        playing.age += delta;
        (playing.event.position, playing.event.facing) = (self.event.position, self.event.facing);
        playing.event.cue.clone_from(&self.event.cue);
        let age = playing.age;
        self.place_visual(world);
        Some(age)
    }

    fn take_visual(&mut self, world: &mut World, pool: Entity, lifetime: Duration) {
        let playing = PlayingCue {
            event: self.event.clone(),
            age: Duration::ZERO,
            lifetime,
            is_resumed: self.has_had_visual,
        };
        self.give_back(world);
        self.lease = self
            .event
            .position
            .and_then(|_| world.take_from(pool, playing));
        self.has_had_visual |= self.lease.is_some();
        self.place_visual(world);
    }

    fn place_visual(&self, world: &mut World) -> Option<()> {
        let perspective = *world.resource::<Perspective>();
        let mut transform = world.get_mut::<Transform>(self.lease?.entity())?;
        let placed = perspective.place(*transform, self.event.position?, self.event.facing);
        transform.set_if_neq(placed);
        Some(())
    }

    fn give_back(&mut self, world: &mut World) {
        if let Some(lease) = self.lease.take() {
            world.give_back(lease);
        }
    }
}
