//! Changing actors: Bevy's world as a host for the core's runtime.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::system::{SystemChangeTick, SystemParam, SystemState};
use bevy::prelude::*;
use gasworks::prediction::ActorView;
use gasworks::{
    AbilitySystem, ActorId, ActorMut, Error, Host, Population, Runtime, SeenInstant, Space,
    Spawned, TradeOffer, Vector, Zone, ZoneId,
};

use crate::base::actor::{Abilities, ActorIndex, Seen};
use crate::base::body::{Body, ToVec3, ToVector};
use crate::base::content::{GameContent, Rules};
use crate::base::lookup::{ActorRef, AvatarLinks, avatar_of};
use crate::base::role::Role;
use crate::simulation::own_zones::OwnZones;
use crate::simulation::shot::Shots;
use crate::simulation::space::Surroundings;
use crate::simulation::summon::Dismissed;
use crate::simulation::summon::Summons;
use crate::simulation::zone::{ZoneState, spawn_zone};

/// Reads and changes actors.
///
/// On a client, change only the own player and only in [`Predicted`](crate::Predicted): the
/// server undoes anything else.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn drown(bodies: Query<(Entity, &Body)>, mut gameplay: Gameplay) -> Result {
///     for (pawn, body) in &bodies {
///         if body.position.y < -2.0
///             && let Some(mut actor) = gameplay.actor_mut(pawn)
///         {
///             actor.die(None)?;
///         }
///     }
///     Ok(())
/// }
///
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// app.add_systems(Authoritative, drown);
/// # let hero = app.world_mut().spawn((Actor::default(), Body::new(Vec3::Y * -3.0, 0.5))).id();
/// # app.world_mut().run_schedule(Authoritative);
/// # assert!(ActorRef::of(app.world(), hero).unwrap().is_dead());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(SystemParam)]
pub struct Gameplay<'w, 's> {
    rules: ResMut<'w, Rules>,
    host: BevyHost<'w, 's>,
    content: Res<'w, GameContent>,
    seen: Query<'w, 's, &'static Seen>,
    pub(crate) links: AvatarLinks<'w, 's>,
}

impl<'w, 's> Gameplay<'w, 's> {
    /// The actor that `entity` is, or is the pawn of.
    pub fn get(&self, entity: Entity) -> Option<ActorRef<'_>> {
        let owner = self.links.owner(entity);
        let (own, seen) = (self.host.actors.get(owner).ok(), self.seen.get(owner).ok());
        self.links.actor(&self.content, owner, own, seen)
    }

    /// The same actor, to apply effects to, activate abilities on, and so on.
    #[inline]
    pub fn actor_mut(&mut self, entity: Entity) -> Option<ActorMut<'_>> {
        let owner = self.links.owner(entity);
        let id = self.host.actors.get(owner).ok()?.id();
        *self.host.last_asked = Some((id, self.host.ticks.this_run(), owner));
        Some(self.rules.actor_mut(&mut self.host, id))
    }

    /// The entity of an actor, if it is on this machine.
    #[inline]
    pub fn entity(&self, id: ActorId) -> Option<Entity> {
        self.host.index.get(id)
    }

    /// The walls and the bodies. On a client, the others are where its player last saw them.
    pub fn space(&self) -> &dyn Space {
        &self.host.surroundings
    }

    /// Places a pickup or a hazard, on the authority. Despawn the entity to take it away.
    pub fn place_zone(&mut self, zone: ZoneId, position: Vec3) -> Result<Entity, Error> {
        let zone = Zone::new(&self.content, zone, position.to_vector(), self.rules.now())?;
        Ok(self.add_zone(zone))
    }

    /// Places a zone that has been given a team or a level.
    pub fn add_zone(&mut self, zone: Zone) -> Entity {
        spawn_zone(&mut self.host.commands, zone)
    }

    /// Has two actors exchange what they offer, whole or not at all, on the authority.
    pub fn trade(&mut self, offers: [TradeOffer; 2]) -> Result<(), Error> {
        self.rules.trade(&mut self.host, offers)
    }

    /// Makes pawns stand in one another's way, or lets them pass through. A game mode sets this by itself.
    pub fn set_pawns_block(&mut self, on: bool) {
        self.rules.set_pawns_block(on);
    }

    pub(crate) fn parts(&self) -> (&Runtime, &BevyHost<'w, 's>) {
        (&self.rules, &self.host)
    }

    pub(crate) fn split(&mut self) -> (&mut Runtime, &mut BevyHost<'w, 's>) {
        (&mut self.rules.0, &mut self.host)
    }
}

#[derive(SystemParam)]
pub(crate) struct BevyHost<'w, 's> {
    pub index: ResMut<'w, ActorIndex>,
    pub shots: ResMut<'w, Shots>,
    actors: Query<'w, 's, &'static mut Abilities>,
    pub surroundings: Surroundings<'w>,
    zones: Query<'w, 's, (), With<ZoneState>>,
    summons: ResMut<'w, Summons>,
    pub own_zones: ResMut<'w, OwnZones>,
    role: Res<'w, Role>,
    commands: Commands<'w, 's>,
    /// The actor that the game last asked for, and in which run of its system.
    last_asked: Local<'s, Option<(ActorId, Tick, Entity)>>,
    ticks: SystemChangeTick,
}

impl BevyHost<'_, '_> {
    /// Says when the player of the actor on `entity` saw the others.
    pub fn set_seen_instant(&mut self, entity: Entity, seen: Option<SeenInstant<gasworks::Time>>) {
        if let Ok(actor) = self.actors.get(entity) {
            self.surroundings.bodies.set_seen_instant(actor.id(), seen);
        }
    }

    /// In a crowd, the index is seldom in the cache.
    #[inline]
    fn entity(&self, id: ActorId) -> Option<Entity> {
        match *self.last_asked {
            Some((asked, run, entity)) if (asked, run) == (id, self.ticks.this_run()) => {
                Some(entity)
            }
            _ => self.index.get(id),
        }
    }
}

impl Host for BevyHost<'_, '_> {
    fn actor(&self, id: ActorId) -> Option<&AbilitySystem> {
        Some(&self.actors.get(self.entity(id)?).ok()?.0)
    }

    fn actor_mut(&mut self, id: ActorId) -> Option<&mut AbilitySystem> {
        let abilities = self.actors.get_mut(self.entity(id)?).ok()?;
        Some(&mut abilities.into_inner().0)
    }

    fn space(&self) -> &dyn Space {
        &self.surroundings
    }

    fn spawn(&mut self, spawned: Spawned) {
        match spawned {
            Spawned::Projectile(projectile) => self.shots.flights.launch(projectile),
            Spawned::Zone(zone) if *self.role == Role::Client => self.own_zones.zones.push(zone),
            Spawned::Zone(zone) => drop(spawn_zone(&mut self.commands, zone)),
            Spawned::Actor(summon) => self.summons.request(summon, &mut self.commands),
            _ => {}
        }
    }

    fn view(&self, id: ActorId) -> Option<&ActorView> {
        self.surroundings.drawn.view(id)
    }

    fn teleport(&mut self, id: ActorId, position: Vector) {
        let Some(actor) = self.index.get(id) else {
            return;
        };
        self.surroundings.bodies.teleport(id, position);
        // A system may have its own query of bodies beside `Gameplay`.
        self.commands.queue(move |world: &mut World| {
            if let Some(mut body) = avatar_of(world, actor).and_then(|it| world.get_mut::<Body>(it))
            {
                body.teleport(position.to_vec3());
            }
        });
    }

    fn dismiss(&mut self, id: ActorId) {
        if let Some(summon) = self.index.get(id) {
            self.commands.entity(summon).try_insert(Dismissed);
        }
    }

    fn population(&self) -> Population {
        Population {
            projectiles: self.shots.flights.count(),
            zones: self.zones.count() + self.own_zones.count(),
            summons_to_make: self.summons.waiting(),
        }
    }
}

/// Changes an actor through commands or a `World`, as is needed just after spawning it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn spawn_elite(content: Res<GameContent>, mut commands: Commands) -> Result {
///     let enraged = content.find("Enraged")?;
///     commands.spawn(Actor::default()).with_actor(move |mut actor| actor.apply(enraged));
///     Ok(())
/// }
/// # let content = Content::from_toml("effects.Enraged.duration = 10")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// # app.add_systems(Startup, spawn_elite).update();
/// # let world = app.world_mut();
/// # assert_eq!(world.query::<&Abilities>().single(world)?.effects().len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait WithActor {
    /// Calls `change` with the actor that this entity is or is the pawn of, if there is one.
    /// An error is logged.
    fn with_actor<T>(
        &mut self,
        change: impl FnOnce(ActorMut) -> Result<T, Error> + Send + 'static,
    ) -> &mut Self;
}

impl WithActor for EntityCommands<'_> {
    fn with_actor<T>(
        &mut self,
        change: impl FnOnce(ActorMut) -> Result<T, Error> + Send + 'static,
    ) -> &mut Self {
        let entity = self.id();
        self.commands()
            .queue(move |world: &mut World| with_actor(world, entity, change));
        self
    }
}

impl WithActor for EntityWorldMut<'_> {
    fn with_actor<T>(
        &mut self,
        change: impl FnOnce(ActorMut) -> Result<T, Error> + Send + 'static,
    ) -> &mut Self {
        let entity = self.id();
        self.world_scope(|world| with_actor(world, entity, change));
        self
    }
}

pub(crate) fn with_actor<T>(
    world: &mut World,
    entity: Entity,
    change: impl FnOnce(ActorMut) -> Result<T, Error>,
) {
    if let Some(result) = with_gameplay(world, |gameplay| gameplay.actor_mut(entity).map(change)) {
        result.or_warn();
    }
}

/// For the core's errors where there is no caller to give them to. The state is still valid.
pub(crate) trait OrWarn {
    fn or_warn(self);
}

impl<T> OrWarn for Result<T, Error> {
    fn or_warn(self) {
        if let Err(error) = self {
            warn!("{error}");
        }
    }
}

#[derive(Resource, Default)]
struct SpareState(Option<SystemState<Gameplay<'static, 'static>>>);

/// Lends [`Gameplay`] to code that has a whole `World`.
///
/// # Panics
/// If the world has no [`AbilityPlugin`](crate::AbilityPlugin).
pub fn with_gameplay<T>(world: &mut World, run: impl FnOnce(&mut Gameplay) -> T) -> T {
    world.flush();
    let spare = world.get_resource_or_init::<SpareState>().0.take();
    let mut state = spare.unwrap_or_else(|| SystemState::new(world));
    let gameplay = state.get_mut(world);
    let result = run(&mut gameplay.expect("`AbilityPlugin` should have been added"));
    state.apply(world);
    world.resource_mut::<SpareState>().0 = Some(state);
    result
}
