//! Saves and loads a [`World`].

use std::collections::BTreeMap;

use super::{Store, World};
use crate::save::schema::{self, Point};
use crate::save::{LossKind, Report, Restored, Save, SaveError, SavedMind, SavedMover, Saver};
use crate::{
    AbilitySystem, ActorId, Body, Content, Error, EventKind, PlatformId, Ride, Runtime, Time,
    UnknownName, Vector, Wall,
};

/// What [`World::add_saved`] brought in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Added {
    /// The new id of each actor, in the order of the save.
    pub actors: Vec<ActorId>,
    /// What could not be restored.
    pub report: Report,
}

impl World {
    /// Saves everything, seed included.
    pub fn save(&self) -> Save {
        let mut saver = Saver::whole(&self.runtime);
        for actor in self.actors() {
            saver.add_actor(actor);
            self.add_body(&mut saver, actor);
        }
        self.projectiles()
            .iter()
            .for_each(|it| saver.add_projectile(it));
        self.zones().iter().for_each(|it| saver.add_zone(it));
        self.store
            .spawns
            .dormant_zones
            .iter()
            .for_each(|it| saver.add_dormant_zone(it));
        let summons = self
            .store
            .spawns
            .summons
            .iter()
            .map(|it| saver.summon(it))
            .collect();
        if let Some(world) = &mut saver.file.world {
            let walls = self.space().walls().iter();
            world.walls = walls
                .map(|wall| schema::Wall {
                    min: finite(wall.min()),
                    max: finite(wall.max()),
                })
                .collect();
            world.summons = summons;
            world.map = self.map().map(|map| map.name().into());
            let starts = self.platforms().starts().iter();
            world.platform_starts = starts.map(|start| start.map(Time::flicks)).collect();
        }
        saver.finish()
    }

    /// Saves one actor alone, to be [added](Self::add_saved) to any world. It holds no secret:
    /// neither the seed, nor the owner-only values that its effects have captured of others.
    pub fn save_actor(&self, id: ActorId) -> Result<Save, Error> {
        let mut saver = Saver::new(&self.runtime);
        let actor = self.actor(id).ok_or(Error::NoSuchActor(id))?;
        saver.add_character(actor);
        self.add_body(&mut saver, actor);
        Ok(saver.finish())
    }

    /// The world that was [saved](Self::save). With the same content, it goes on just as that would have.
    ///
    /// Its first events say which looping cues are on.
    pub fn load(content: Content, save: &Save) -> Result<(Self, Report), SaveError> {
        let (runtime, restored) = Runtime::reopen(content, save)?;
        let mut world = Self {
            runtime,
            store: Store::default(),
        };
        for &schema::Wall { min, max } in save.0.world.iter().flat_map(|saved| &saved.walls) {
            world
                .space_mut()
                .add_wall(Wall::new(min.into(), max.into()));
        }
        let linked = world.restore_map(save);
        let mut report = world.take_in(save, restored).report;
        if let Err(unknown) = linked {
            report.add(None, unknown.name(), LossKind::Missing(unknown.kind()));
        }
        Ok((world, report))
    }

    /// Brings the actors, projectiles and zones of a save into this world: see [`Runtime::add_saved`].
    pub fn add_saved(&mut self, save: &Save) -> Result<Added, SaveError> {
        let restored = self.runtime.add_saved(save)?;
        Ok(self.take_in(save, restored))
    }

    /// Drops for good what an actor's save held and the content has no place for.
    pub fn discard_dormant(&mut self, id: ActorId) {
        self.runtime.discard_dormant(id);
    }

    fn restore_map(&mut self, save: &Save) -> Result<(), UnknownName> {
        if let Some(schema::World {
            map: Some(name),
            platform_starts,
            ..
        }) = &save.0.world
        {
            let starts: Vec<_> = platform_starts
                .iter()
                .map(|start| start.map(Time::from_flicks))
                .collect();
            self.link_map(self.content().find(name)?, &starts);
        }
        Ok(())
    }

    /// For the actor that was added last.
    fn add_body(&self, saver: &mut Saver, actor: &AbilitySystem) {
        let Some(saved) = saver.file.actors.last_mut() else {
            return;
        };
        let body = self.space().body(actor.id).filter(|body| body.is_finite());
        saved.body = body.map(|body| save_body(body, actor, self.content()));
        let provoker = self.runtime.provocation(actor.id);
        saved.mind = self
            .mind(actor.id)
            .map(|mind| SavedMind::of(mind).provoked_by(provoker));
        if let Some(mover) = self.mover(actor.id) {
            saved.mover = Some(SavedMover::of(mover, self.content()));
            saved.jump_presses = mover.jump_presses.0;
        }
    }

    fn restore_mover(&mut self, id: ActorId, saved: &schema::Actor) -> Result<(), UnknownName> {
        if let Some(mover) = &saved.mover {
            let mut mover = mover.resolve(self.content())?;
            mover.jump_presses.0 = saved.jump_presses;
            self.store.scene.movers.insert(id, mover);
        }
        Ok(())
    }

    fn take_in(&mut self, save: &Save, restored: Restored) -> Added {
        let (content, mut actors) = (self.content().clone(), Vec::new());
        let mut lost_movers = Vec::new();
        let ids: BTreeMap<_, _> = restored
            .actors
            .iter()
            .map(|(old, actor)| (*old, actor.id))
            .collect();
        let new_id = |old| ids.get(&old).copied();
        for ((_, actor), saved) in restored.actors.into_iter().zip(&save.0.actors) {
            if let Some(body) = &saved.body {
                self.space_mut()
                    .set_body(actor.id, restore_body(body, &actor, &content));
            }
            if let Some(mind) = &saved.mind {
                self.store
                    .scene
                    .minds
                    .insert(actor.id, mind.resolve(new_id));
                self.runtime
                    .provoke(actor.id, mind.provoker().and_then(new_id));
            }
            if let Err(unknown) = self.restore_mover(actor.id, saved) {
                lost_movers.push((actor.id, unknown));
            }
            for cue in actor.looping_cues(&content) {
                self.runtime.emit(actor.id, EventKind::Cue(Box::new(cue)));
            }
            actors.push(actor.id);
            self.store.insert(actor);
        }
        for projectile in restored.projectiles.into_iter().flatten() {
            self.store.spawns.flights.launch(projectile);
        }
        self.store
            .spawns
            .zones
            .extend(restored.zones.into_iter().flatten());
        let dormant_zones = restored.dormant_zones.into_iter().map(|(_, zone)| zone);
        self.store.spawns.dormant_zones.extend(dormant_zones);
        self.store.spawns.summons.extend(restored.summons);
        let mut report = self.runtime.settle(&mut self.store, restored.unsettled);
        for (actor, unknown) in lost_movers {
            report.add(
                Some(actor),
                unknown.name(),
                LossKind::Missing(unknown.kind()),
            );
        }
        Added { actors, report }
    }
}

fn save_body(body: &Body, actor: &AbilitySystem, content: &Content) -> schema::Body {
    let is_turned = body.facing != Body::new(Vector::ZERO, 0.0).facing;
    schema::Body {
        position: body.position.into(),
        radius: body.radius,
        velocity: body.velocity.into(),
        facing: is_turned.then(|| body.facing.into()),
        teleports: body.teleports,
        stance: actor
            .archetype
            .and_then(|it| content.stance_name(it, body.stance))
            .map(String::from),
        ride: body.ride.map(|ride| (ride.platform.0, ride.offset.into())),
    }
}

fn restore_body(saved: &schema::Body, actor: &AbilitySystem, content: &Content) -> Body {
    let mut body = Body::new(saved.position.into(), saved.radius);
    body.velocity = saved.velocity.into();
    body.facing = saved.facing.map_or(body.facing, Vector::from);
    body.teleports = saved.teleports;
    let stance = actor.archetype.zip(saved.stance.as_ref());
    body.stance = stance
        .and_then(|(archetype, name)| content.stance(archetype, name))
        .unwrap_or_default();
    body.ride = saved.ride.map(|(platform, offset)| Ride {
        platform: PlatformId(platform),
        offset: offset.into(),
    });
    body
}

/// A wall may be endless, which a save cannot spell.
fn finite(corner: Vector) -> Point {
    Point::from(corner).map(|part| {
        if part.is_nan() {
            0.0
        } else {
            part.clamp(f32::MIN, f32::MAX)
        }
    })
}
