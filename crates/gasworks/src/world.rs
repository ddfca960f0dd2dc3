//! A small host that needs no engine.

mod encoded;
mod online;
mod pawns;
mod planning;
pub(crate) mod saving;
mod scene;
mod store;

use serde::{Deserialize, Serialize};

pub use planning::Fingerprinter;
pub use store::RestOfWorld;
use store::{Spawns, Store};

use crate::runtime::RuntimeState;
use crate::{
    AbilitySystem, ActorId, ActorMut, AttributeId, Body, Content, ContentHash, Error, Event,
    EventKind, Host, NewActor, Projectile, Runtime, SimpleSpace, Space, Span, Time, Zone,
};

const SPACE_STEP: Span = Span::per_tick(World::TICK_RATE);

/// Actors, a clock and a [`SimpleSpace`]: all that a game without an engine, a test or a tool needs.
///
/// ```
/// use gasworks::{Content, NewActor, Span, World};
///
/// let content = Content::from_toml(r#"
///     attributes.Speed = 6
///     effects.Haste = { duration = 2, modifiers = [{ attribute = "Speed", add = 3 }] }
/// "#)?;
/// let (speed, haste) = (content.find("Speed")?, content.find("Haste")?);
/// let mut world = World::new(content, 0);
/// let hero = world.spawn(NewActor::default())?;
///
/// world.actor_mut(hero).apply(haste)?;
/// assert_eq!(world.value(hero, speed), Some(9.0));
/// world.advance(Span::from_secs(2.0));
/// assert_eq!(world.value(hero, speed), Some(6.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct World {
    runtime: Runtime,
    store: Store,
}

/// A whole [`World`] at one instant. Only the same content and the same release can restore it:
/// to keep a world for longer, [save](World::save) it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorldState {
    content: ContentHash,
    runtime: RuntimeState,
    store: Store,
    platform_starts: Vec<Option<Time>>,
}

impl World {
    /// Bodies, projectiles and zones move this many times a second, whatever steps the caller takes.
    pub const TICK_RATE: u32 = 60;

    /// An empty world at time zero. `seed` decides its rolls.
    pub fn new(content: Content, seed: u64) -> Self {
        Self {
            runtime: Runtime::new(content, seed),
            store: Store::default(),
        }
    }

    /// An empty world for a client: see [`Runtime::predicting`] and [`restore_actor`](Self::restore_actor).
    pub fn predicting(content: Content) -> Self {
        Self {
            runtime: Runtime::predicting(content),
            store: Store::default(),
        }
    }

    /// The content that it runs.
    pub fn content(&self) -> &Content {
        self.runtime.content()
    }

    /// The present.
    #[inline]
    pub fn now(&self) -> Time {
        self.runtime.now()
    }

    /// Whether what is aimed at enemies hits allies too.
    pub fn friendly_fire(&self) -> bool {
        self.runtime.friendly_fire()
    }

    /// See [`Runtime::set_friendly_fire`].
    pub fn set_friendly_fire(&mut self, on: bool) {
        self.runtime.set_friendly_fire(on);
    }

    /// See [`Runtime::keep_ledger`].
    pub fn keep_ledger(&mut self) {
        self.runtime.keep_ledger();
    }

    /// Makes an actor from an archetype or a [`NewActor`].
    pub fn spawn(&mut self, new: impl Into<NewActor>) -> Result<ActorId, Error> {
        let new = new.into();
        let position = new.position();
        let actor = self.runtime.spawn(&mut self.store, new)?;
        let (id, archetype) = (actor.id, actor.archetype);
        self.store.insert(actor);
        if let Some(archetype) = archetype {
            self.equip_pawn(id, archetype, position);
        }
        Ok(id)
    }

    /// Removes an actor: see [`Runtime::despawn`].
    pub fn despawn(&mut self, id: ActorId) -> Result<(), Error> {
        self.store.actor(id).ok_or(Error::NoSuchActor(id))?;
        let result = self.runtime.despawn(&mut self.store, id);
        self.store.remove(id);
        result
    }

    /// An actor's state, if it still exists.
    #[inline]
    pub fn actor(&self, id: ActorId) -> Option<&AbilitySystem> {
        self.store.actor(id)
    }

    /// The way to change an actor. If it no longer exists, every call gives an error.
    #[inline]
    pub fn actor_mut(&mut self, id: ActorId) -> ActorMut<'_> {
        self.runtime.actor_mut(&mut self.store, id)
    }

    /// Every actor, ordered by id.
    pub fn actors(&self) -> impl Iterator<Item = &AbilitySystem> {
        self.store.actors.iter().flatten()
    }

    /// How many actors there are.
    pub fn actor_count(&self) -> usize {
        self.store.count
    }

    /// An attribute's current value, if the actor exists and has it.
    #[inline]
    pub fn value(&self, id: ActorId, attribute: AttributeId) -> Option<f32> {
        self.actor(id)?.value(attribute)
    }

    /// The same in full. An `f32` holds whole numbers only up to 16,777,216.
    #[inline]
    pub fn value_f64(&self, id: ActorId, attribute: AttributeId) -> Option<f64> {
        self.actor(id)?.value_f64(attribute)
    }

    /// Where bodies and walls are.
    pub fn space(&self) -> &SimpleSpace {
        &self.store.scene.space
    }

    /// To place bodies and walls. An actor without a body cannot be targeted or hit.
    pub fn space_mut(&mut self) -> &mut SimpleSpace {
        &mut self.store.scene.space
    }

    /// See [`Runtime::trade`].
    pub fn trade(&mut self, offers: [crate::TradeOffer; 2]) -> Result<(), Error> {
        self.runtime.trade(&mut self.store, offers)
    }

    /// Adds a pickup or a hazard.
    pub fn add_zone(&mut self, zone: Zone) -> Result<(), Error> {
        zone.validate(self.content())
            .map(|()| self.store.spawns.zones.push(zone))
    }

    /// The zones, oldest first.
    pub fn zones(&self) -> &[Zone] {
        &self.store.spawns.zones
    }

    /// The projectiles in flight, oldest first.
    pub fn projectiles(&self) -> &[Projectile] {
        self.store.spawns.flights.as_slice()
    }

    /// Lets time pass.
    #[inline]
    pub fn advance(&mut self, span: Span) {
        self.advance_to(self.now() + span);
    }

    /// Runs everything that is due up to and at `time`. The size of the steps changes nothing.
    ///
    /// Movers, dashes, projectiles and summons take effect at multiples of 1/60 s, and so does entering
    /// or leaving a zone.
    pub fn advance_to(&mut self, time: Time) {
        if time > self.now() {
            self.open_zones();
        }
        loop {
            // While nothing is in the space, only a timer can put something there.
            let from = if self.store.is_still() {
                self.runtime.next_deadline().max(self.now()) - Span::from_flicks(1)
            } else {
                self.now()
            };
            let next = Time::ZERO
                + SPACE_STEP
                    * (from
                        .max(self.now())
                        .flicks()
                        .div_euclid(SPACE_STEP.flicks())
                        + 1);
            if next > time || next <= self.now() {
                return self.runtime.advance_to(&mut self.store, time);
            }
            self.runtime.advance_to(&mut self.store, next);
            self.step_space(next);
            if !self.run_minds() && next < time {
                let last = self.skip_quiet_ticks(time);
                self.runtime.advance_to(&mut self.store, last);
            }
        }
    }

    /// Takes what has happened since the last call, in order. Events pile up until they are taken.
    #[inline]
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> {
        self.runtime.drain_events()
    }

    /// Lays down the results of the next rolls, each in `[0, 1)`, for a test.
    pub fn script_rolls(&mut self, rolls: impl IntoIterator<Item = f32>) {
        self.runtime.script_rolls(rolls);
    }

    /// Everything in the world, to serialize.
    pub fn state(&self) -> WorldState {
        WorldState {
            content: self.content().hash(),
            runtime: self.runtime.state(),
            store: self.store.clone(),
            platform_starts: self.platforms().starts().into(),
        }
    }

    /// The world that [`state`](Self::state) was taken from.
    pub fn from_state(content: Content, state: WorldState) -> Result<Self, Error> {
        if state.content != content.hash() {
            return Err(Error::InvalidState("it was made with other content"));
        }
        let Store {
            actors,
            scene,
            spawns,
            ..
        } = state.store;
        let mut movers = scene.movers.values();
        movers.try_for_each(|mover| mover.validate(&content))?;
        spawns
            .flights
            .as_slice()
            .iter()
            .try_for_each(|projectile| projectile.validate(&content))?;
        spawns
            .zones
            .iter()
            .try_for_each(|zone| zone.validate(&content))?;
        let store = Store {
            scene,
            spawns,
            ..Store::default()
        };
        let mut world = Self {
            runtime: Runtime::resume(content, state.runtime),
            store,
        };
        if let Some(map) = world.store.scene.map {
            world.content().0.check(map)?;
            world.link_map(map, &state.platform_starts);
        }
        actors
            .into_iter()
            .flatten()
            .try_for_each(|actor| world.restore_actor(actor))?;
        Ok(world)
    }

    /// Puts in an actor as the server sent it, or as it was earlier.
    pub fn restore_actor(&mut self, actor: AbilitySystem) -> Result<(), Error> {
        actor.validate(self.content())?;
        self.runtime.track(&actor);
        self.store.insert(actor);
        Ok(())
    }

    /// Sets the clock back for a replay, and drops the projectiles launched since.
    pub fn rewind(&mut self, time: Time) {
        self.runtime.rewind(time);
        self.store
            .spawns
            .flights
            .retain(|projectile| projectile.launched_at <= time);
    }

    fn step_space(&mut self, now: Time) {
        self.move_pawns(now);
        self.make_summons();
        self.runtime
            .fly_all(&mut self.store, |store| &mut store.spawns.flights);
        self.update_zones(|_| true);
        self.despawn_dismissed();
        self.store.scene.record(now);
    }

    fn despawn_dismissed(&mut self) {
        for id in std::mem::take(&mut self.store.spawns.dismissed) {
            let must_stay = |it: &AbilitySystem| {
                it.has_steps_pending(self.content(), &self.store.spawns.flights)
            };
            if self.actor(id).is_some_and(must_stay) {
                self.store.spawns.dismissed.push(id);
                continue;
            }
            if let Some(actor) = self
                .actor(id)
                .filter(|_| self.store.scene.history.rewind().is_some())
            {
                let last_state = (actor.clone(), self.space().body(id).copied());
                self.store.departed.push(last_state);
            }
            // The game may have despawned it since.
            let _ = self.despawn(id);
        }
    }

    /// Those that are asked for meanwhile wait for the next step.
    fn make_summons(&mut self) {
        for _ in 0..self.store.spawns.summons.len() {
            let Some(summon) = self.store.spawns.summons.pop_front() else {
                break;
            };
            let (summoner, space) = (summon.summoner, self.space());
            let radius = self.content().body_radius(summon.archetype);
            let radius = radius.or(space.radius(summoner)).unwrap_or(0.0);
            let position = summon.place().or_else(|| space.position(summoner));
            let facing = summon.controls().aim();
            let new = position
                .into_iter()
                .fold(NewActor::from(summon), NewActor::with_position);
            match (self.spawn(new), position) {
                (Ok(id), Some(position)) => {
                    let mut body = Body::new(position, radius);
                    body.facing = facing;
                    self.space_mut().set_body(id, body);
                }
                (Ok(_), None) => {}
                (Err(error), _) => self
                    .runtime
                    .emit(summoner, EventKind::Fault(Box::new(error))),
            }
        }
    }

    /// Lets the zones that were added since the clock last moved start their life at that instant.
    fn open_zones(&mut self) {
        let is_new = |zone: &Zone| zone.is_unopened && zone.owner.is_none();
        if self.zones().iter().any(is_new) {
            self.update_zones(is_new);
        }
    }

    /// Those that appear meanwhile wait for the next step.
    fn update_zones(&mut self, is_due: impl Fn(&Zone) -> bool) {
        let mut zones = std::mem::take(&mut self.store.spawns.zones);
        self.store.spawns.zones_being_updated = zones.len();
        zones.retain_mut(|zone| !is_due(zone) || self.runtime.update_zone(&mut self.store, zone));
        zones.append(&mut self.store.spawns.zones);
        self.store.spawns.zones = zones;
        self.store.spawns.zones_being_updated = 0;
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}
