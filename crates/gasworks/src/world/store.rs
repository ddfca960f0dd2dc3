//! Where a [`World`](super::World) keeps its actors and all that they make.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::encoded::EncodedActors;
use super::scene::Scene;
use crate::growth::reserve_sparingly;
use crate::prediction::ActorView;
use crate::save::DormantZone;
use crate::{
    AbilitySystem, ActorId, Body, Content, Flights, Host, MoveReport, Obstacle, Population, Space,
    Span, Spawned, Summon, Time, Vector, Zone,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Store {
    /// By the index of their ids.
    pub actors: Vec<Slot>,
    /// How many slots hold an actor.
    pub count: usize,
    pub scene: Scene,
    pub spawns: Spawns,
    #[serde(skip)]
    pub encoded: EncodedActors,
    /// For a server to tell of: the last states of the summons that have been dismissed.
    #[serde(skip)]
    pub departed: Vec<(AbilitySystem, Option<Body>)>,
}

type Slot = Option<AbilitySystem>;

/// What abilities have made, each list oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Spawns {
    pub flights: Flights,
    pub zones: Vec<Zone>,
    pub dormant_zones: Vec<DormantZone>,
    pub summons: VecDeque<Summon>,
    /// The summons to despawn at the next step.
    pub dismissed: Vec<ActorId>,
    /// How many zones have been taken out of their list to be updated.
    #[serde(skip)]
    pub zones_being_updated: usize,
}

impl Spawns {
    fn keep(&mut self, spawned: Spawned) {
        match spawned {
            Spawned::Projectile(projectile) => self.flights.launch(projectile),
            Spawned::Zone(zone) => self.zones.push(zone),
            Spawned::Actor(summon) => self.summons.push_back(summon),
        }
    }

    fn population(&self) -> Population {
        Population {
            projectiles: self.flights.count(),
            zones: self.zones.len() + self.zones_being_updated,
            summons_to_make: self.summons.len(),
        }
    }
}

impl Store {
    pub fn insert(&mut self, actor: AbilitySystem) {
        self.encoded.forget(actor.id);
        let index = actor.id.index();
        if self.actors.len() <= index {
            let more = index + 1 - self.actors.len();
            reserve_sparingly(&mut self.actors, more);
            self.actors.resize(index + 1, None);
        }
        let replaced = self.actors[index].replace(actor);
        self.count += usize::from(replaced.is_none());
    }

    pub fn remove(&mut self, id: ActorId) {
        let removed = self.actors[id.index()].take();
        self.count -= usize::from(removed.is_some());
        self.scene.remove(id);
    }

    pub fn move_bodies(
        &mut self,
        content: &Content,
        obstacles: &BTreeMap<ActorId, Vec<Obstacle>>,
        tick: (Time, Span),
    ) -> Vec<MoveReport> {
        let actor = |id: ActorId| holding(self.actors.get(id.index())?, id);
        self.scene.move_bodies((content, actor), obstacles, tick)
    }

    /// Each actor that has a body.
    pub fn pawns(&self) -> impl Iterator<Item = (&AbilitySystem, Body)> {
        let bodies = self.scene.space.bodies();
        bodies.filter_map(|(id, &body)| Some((self.actor(id)?, body)))
    }

    /// Whether there may be bodies, but nothing that moves them, hides them or looks back at them.
    pub fn stands_still(&self) -> bool {
        self.population() == Population::default()
            && self.spawns.dismissed.is_empty()
            && self.scene.map.is_none()
            && self.scene.space.is_open()
            && self.scene.movers.is_empty()
            && self.scene.history.rewind().is_none()
            && self
                .pawns()
                .all(|(actor, _)| actor.kit().motions.is_empty())
    }

    pub fn is_still(&self) -> bool {
        self.population() == Population::default()
            && self.spawns.dismissed.is_empty()
            && self.scene.space.bodies().len() == 0
            && self.scene.platforms.is_empty()
    }
}

impl Host for Store {
    #[inline]
    fn actor(&self, id: ActorId) -> Option<&AbilitySystem> {
        holding(self.actors.get(id.index())?, id)
    }

    #[inline]
    fn actor_mut(&mut self, id: ActorId) -> Option<&mut AbilitySystem> {
        self.encoded.forget(id);
        self.actors
            .get_mut(id.index())?
            .as_mut()
            .filter(|actor| actor.id == id)
    }

    fn view(&self, id: ActorId) -> Option<&ActorView> {
        self.scene.sight.view(id)
    }

    fn teleport(&mut self, id: ActorId, position: Vector) {
        if let Some(mut body) = self.scene.space.body(id).copied() {
            body.teleport(position);
            self.scene.space.set_body(id, body);
        }
    }

    fn dismiss(&mut self, id: ActorId) {
        self.spawns.dismissed.push(id);
    }

    fn space(&self) -> &dyn Space {
        &self.scene
    }

    fn spawn(&mut self, spawned: Spawned) {
        self.spawns.keep(spawned);
    }

    fn population(&self) -> Population {
        self.spawns.population()
    }

    #[inline]
    fn split(&mut self, id: ActorId) -> Option<(&mut AbilitySystem, RestOfWorld<'_>)> {
        self.encoded.forget(id);
        let (before, rest) = self.actors.split_at_mut_checked(id.index())?;
        let (slot, after) = rest.split_first_mut()?;
        let actor = slot.as_mut().filter(|actor| actor.id == id)?;
        Some((
            actor,
            RestOfWorld {
                before,
                after,
                space: &self.scene,
                spawns: &mut self.spawns,
            },
        ))
    }
}

#[inline]
fn holding(slot: &Slot, id: ActorId) -> Option<&AbilitySystem> {
    slot.as_ref().filter(|actor| actor.id == id)
}

/// A world without the actor that is being changed.
pub struct RestOfWorld<'a> {
    before: &'a [Slot],
    after: &'a [Slot],
    space: &'a Scene,
    spawns: &'a mut Spawns,
}

impl Host for RestOfWorld<'_> {
    fn actor(&self, id: ActorId) -> Option<&AbilitySystem> {
        let later = || {
            self.after
                .get(id.index().checked_sub(self.before.len() + 1)?)
        };
        holding(self.before.get(id.index()).or_else(later)?, id)
    }

    /// An operation changes only its own actor.
    fn actor_mut(&mut self, _: ActorId) -> Option<&mut AbilitySystem> {
        None
    }

    fn view(&self, id: ActorId) -> Option<&ActorView> {
        self.space.sight.view(id)
    }

    fn space(&self) -> &dyn Space {
        self.space
    }

    fn spawn(&mut self, spawned: Spawned) {
        self.spawns.keep(spawned);
    }

    fn population(&self) -> Population {
        self.spawns.population()
    }
}
