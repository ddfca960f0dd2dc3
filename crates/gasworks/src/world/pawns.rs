//! A world's map, and what moves its pawns: movers and minds.

use smallvec::SmallVec;

use super::{SPACE_STEP, World};
use crate::ai::{Census, Decision, Mind, Situation};
use crate::{
    ActorId, ArchetypeId, Body, Error, Host, Map, MapId, Mover, Platforms, Span, Time, Vector,
};

impl World {
    /// Takes a map's walls, level and platforms in place of those that it has. The authority also
    /// gets the actors and zones that the map places, and this gives the ids of those actors.
    pub fn load_map(&mut self, id: MapId) -> Result<Vec<ActorId>, Error> {
        let content = self.content().clone();
        content.0.check(id)?;
        let map = &content.0.maps[id];
        self.space_mut().replace_walls(map.space());
        self.link_map(id, &[]);
        let mut actors = Vec::new();
        if !self.runtime.is_authority() {
            return Ok(actors);
        }
        for placed in map.actors() {
            let actor = self.spawn(placed.new_actor())?;
            let mut body = Body::new(placed.spot.position, placed.radius);
            body.facing = placed.spot.facing;
            self.space_mut().set_body(actor, body);
            // A mover turns the body to its actor's aim.
            self.actor_mut(actor).aim(placed.spot.facing)?;
            actors.push(actor);
        }
        for placed in map.zones() {
            self.add_zone(placed.new_zone(&content, self.now())?)?;
        }
        Ok(actors)
    }

    /// Takes what only content has of a map, for a world that has its walls already.
    pub(super) fn link_map(&mut self, id: MapId, platform_starts: &[Option<Time>]) {
        let (map, now) = (self.content().0.maps[id].clone(), self.last_tick());
        let scene = &mut self.store.scene;
        scene.space.set_mesh(map.0.mesh.clone());
        (scene.map, scene.platforms) = (Some(id), Platforms::new(&map, now));
        self.restore_platforms(platform_starts);
    }

    pub(super) fn restore_platforms(&mut self, starts: &[Option<Time>]) {
        let now = self.last_tick();
        self.store.scene.platforms.restore(starts, now);
        self.store.scene.share_platforms();
    }

    /// When bodies last moved.
    fn last_tick(&self) -> Time {
        Time::ZERO + SPACE_STEP * self.now().flicks().div_euclid(SPACE_STEP.flicks())
    }

    /// Takes the walls and the map of another world with the same content, as a client must.
    pub fn copy_terrain(&mut self, other: &Self) {
        self.space_mut().replace_walls(other.space().clone());
        if let Some(map) = other
            .store
            .scene
            .map
            .filter(|&it| self.content().defines(it))
        {
            self.link_map(map, &[]);
        }
    }

    /// The map that it has [loaded](Self::load_map).
    pub fn map(&self) -> Option<&Map> {
        self.content().map(self.store.scene.map?)
    }

    /// The lifts and doors of its map.
    pub fn platforms(&self) -> &Platforms {
        &self.store.scene.platforms
    }

    /// Whether pawns stand in one another's way.
    pub fn pawns_block(&self) -> bool {
        self.runtime.pawns_block()
    }

    /// Makes pawns stand in one another's way, or lets them pass through.
    pub fn set_pawns_block(&mut self, on: bool) {
        self.runtime.set_pawns_block(on);
    }

    /// Lets an actor's controls move its body, or with `None` stops that. Dashes and knockback carry
    /// a body either way. An archetype with a `movement` has its mover from the start.
    pub fn set_mover(&mut self, id: ActorId, mover: Option<Mover>) -> Result<(), Error> {
        self.actor(id).ok_or(Error::NoSuchActor(id))?;
        match mover {
            Some(mover) => {
                mover.validate(self.content())?;
                self.store.scene.movers.insert(id, mover)
            }
            None => self.store.scene.movers.remove(&id),
        };
        Ok(())
    }

    /// An actor's mover, if it has one.
    pub fn mover(&self, id: ActorId) -> Option<&Mover> {
        self.store.scene.movers.get(&id)
    }

    /// Lets an actor fight by itself, or with `None` leaves it to the game or a player. An archetype
    /// with a `mind` has one from the start.
    pub fn set_mind(&mut self, id: ActorId, mind: Option<Mind>) -> Result<(), Error> {
        self.actor(id).ok_or(Error::NoSuchActor(id))?;
        match mind {
            Some(mind) => self.store.scene.minds.insert(id, mind),
            None => self.store.scene.minds.remove(&id),
        };
        Ok(())
    }

    /// An actor's mind, if it has one.
    pub fn mind(&self, id: ActorId) -> Option<&Mind> {
        self.store.scene.minds.get(&id)
    }

    /// Gives a new actor the mover and the mind of its archetype. With either, it gets its body too.
    pub(super) fn equip_pawn(
        &mut self,
        id: ActorId,
        archetype: ArchetypeId,
        position: Option<Vector>,
    ) {
        let (content, scene) = (self.runtime.content(), &mut self.store.scene);
        let (mover, mind) = (
            Mover::character(content, archetype),
            Mind::new(content, archetype),
        );
        if let Some((position, radius)) = position
            .zip(content.body_radius(archetype))
            .filter(|_| mover.is_some() || mind.is_some())
        {
            scene.space.place(id, position, radius);
        }
        scene.movers.extend(mover.map(|it| (id, it)));
        scene.minds.extend(mind.map(|it| (id, it)));
    }

    pub(super) fn move_pawns(&mut self, now: Time) {
        let (runtime, store) = (&mut self.runtime, &mut self.store);
        let blocked = runtime.pawns_block().then(|| store.scene.movers.keys());
        let obstacles = blocked
            .into_iter()
            .flatten()
            .map(|&id| (id, runtime.obstacles(store, id, SPACE_STEP)))
            .collect();
        let reports = store.move_bodies(runtime.content(), &obstacles, (now, SPACE_STEP));
        if !store.scene.platforms.is_empty() {
            let mut platforms = std::mem::take(&mut store.scene.platforms);
            let own = store
                .pawns()
                .filter(|(actor, _)| actor.has_avatar())
                .map(|(actor, body)| (actor.id(), body));
            let seen = store.scene.sight.pawns().filter(|_| store.count == 0);
            runtime.trigger_platforms(&mut platforms, own.chain(seen), &store.scene.sight);
            store.scene.platforms = platforms;
        }
        for report in reports {
            runtime.report_move(store, report);
        }
        runtime.follow_moves(store);
    }

    /// After a tick on which no mind acted, passes over the ticks up to `time` on which nothing can
    /// happen either. Gives the last of them. It is most of a fight between actors that stand.
    pub(super) fn skip_quiet_ticks(&mut self, time: Time) -> Time {
        let (mut last, store) = (self.now(), &mut self.store);
        if !store.stands_still() {
            return last;
        }
        let end = time.min(self.runtime.next_deadline() - Span::from_flicks(1));
        // The mind of a dead actor has nothing to count down.
        let is_active = |id: &ActorId| {
            store.scene.space.body(*id).is_some()
                && store.actor(*id).is_some_and(|it| it.has_avatar())
        };
        let active: SmallVec<[bool; 16]> = store.scene.minds.keys().map(is_active).collect();
        let minds = store.scene.minds.values_mut().zip(active);
        let mut minds: SmallVec<[_; 16]> = minds
            .filter_map(|(mind, is_active)| is_active.then_some(mind))
            .collect();
        while last + SPACE_STEP <= end && minds.iter().all(|mind| mind.can_rest(SPACE_STEP)) {
            minds.iter_mut().for_each(|mind| mind.rest(SPACE_STEP));
            last += SPACE_STEP;
        }
        last
    }

    /// All decide on the same state of things, and then all act. Tells whether any has acted.
    pub(super) fn run_minds(&mut self) -> bool {
        if self.store.scene.minds.is_empty() {
            return false;
        }
        let (census, map) = (Census::new(self.store.pawns()), self.map().cloned());
        let nav_meshes = map.as_ref().and_then(Map::nav_meshes).map(|it| &**it);
        let situation = Situation {
            census: &census,
            nav_meshes,
            step: SPACE_STEP,
        };
        let (mut minds, store) = (std::mem::take(&mut self.store.scene.minds), &self.store);
        let decisions = minds.iter_mut().filter_map(|(&id, mind)| {
            Some((
                id,
                self.runtime
                    .think(store, id, (mind, store.scene.movers.get(&id)), situation)?,
            ))
        });
        let is_news = |(id, decision): &(ActorId, Decision)| {
            let is_same = store
                .actor(*id)
                .is_some_and(|it| *it.controls() == decision.controls);
            decision.activation.is_some() || !is_same
        };
        let decisions: Vec<_> = decisions.filter(is_news).collect();
        self.store.scene.minds = minds;
        let has_acted = !decisions.is_empty();
        for (id, decision) in decisions {
            // A refusal is an event, and whatever goes wrong is reported as a fault.
            let mut actor = self.actor_mut(id);
            let _ = actor.control(decision.controls);
            if let Some((ability, payload)) = decision.activation {
                let _ = actor.activate_with(ability, payload);
            }
        }
        has_acted
    }
}
