//! What the rules need from whoever keeps the actors.

use serde::{Deserialize, Serialize};

use crate::prediction::ActorView;
use crate::space::Nowhere;
use crate::world::RestOfWorld;
use crate::{AbilitySystem, ActorId, Projectile, Space, Summon, Vector, Zone};

/// Keeps the actors and knows where they are. [`World`](crate::World) has one host, and the Bevy
/// plugin another.
pub trait Host {
    /// An actor's state, if this host has it.
    fn actor(&self, id: ActorId) -> Option<&AbilitySystem>;

    /// An actor's state, for the [`Runtime`](crate::Runtime) to change.
    fn actor_mut(&mut self, id: ActorId) -> Option<&mut AbilitySystem>;

    /// On a client: what it sees of an actor that it does not predict. See [`Sight`](crate::prediction::Sight).
    fn view(&self, id: ActorId) -> Option<&ActorView> {
        let _ = id;
        None
    }

    /// Where things are. By default nothing has a place.
    fn space(&self) -> &dyn Space {
        &Nowhere
    }

    /// Takes over something that an ability made. By default it is dropped.
    fn spawn(&mut self, spawned: Spawned) {
        let _ = spawned;
    }

    /// Moves an actor's body at once, as [`Body::teleport`](crate::Body::teleport) does. The
    /// [`space`](Self::space) must have it there from now on. By default nothing moves.
    fn teleport(&mut self, id: ActorId, position: Vector) {
        let _ = (id, position);
    }

    /// Takes note that a summon's time is up. [Despawn](crate::Runtime::despawn) it by the end of
    /// the first tick in which it [has no steps pending](AbilitySystem::has_steps_pending). It does
    /// nothing else meanwhile, and by default it stays so.
    fn dismiss(&mut self, id: ActorId) {
        let _ = id;
    }

    /// How much of what abilities have made this host keeps, so that content which spawns without
    /// end can be stopped. By default nothing is kept.
    fn population(&self) -> Population {
        Population::default()
    }

    /// Borrows one actor for changing and the others for reading. With any other host, the runtime
    /// moves the actor out and back.
    ///
    /// This is `World`'s fast path, and it is sealed: no other crate can name `RestOfWorld`.
    #[doc(hidden)]
    fn split(&mut self, id: ActorId) -> Option<(&mut AbilitySystem, RestOfWorld<'_>)> {
        let _ = id;
        None
    }
}

pub(crate) const MAX_PROJECTILES: usize = 100_000;
pub(crate) const MAX_ZONES: usize = 100_000;
pub(crate) const MAX_SUMMONS: usize = 10_000;
pub(crate) const MAX_SUMMON_GENERATIONS: usize = 64;

/// What a [`Host`] keeps of all that it has been given by [`spawn`](Host::spawn).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Population {
    /// In flight.
    pub projectiles: usize,
    /// Open or waiting to respawn.
    pub zones: usize,
    /// Asked for, and not made yet.
    pub summons_to_make: usize,
}

/// Something that an ability made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Spawned {
    /// Keep it in [`Flights`](crate::Flights), and [fly](crate::Runtime::fly_all) those on each tick.
    Projectile(Projectile),
    /// Keep it, and pass it to [`Runtime::update_zone`](crate::Runtime::update_zone) on each tick.
    Zone(Zone),
    /// Make this actor. Only the authority is asked to.
    Actor(Summon),
}
