//! Pools: entities that are parked and lent again, in place of being despawned and spawned.

mod member;

use std::collections::VecDeque;
use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::system::SystemParam;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use member::Member;

type Hook = Arc<dyn Fn(&mut EntityWorldMut) + Send + Sync>;

/// Lends out entities of one kind. Spawn it, and name it by its entity to [`Pools`].
///
/// A parked entity and its descendants are `Disabled`, so no query sees them: they are not drawn,
/// hit or ticked. Nor are they replicated: one that has been is replaced as it is given back, so
/// that clients see it go. Despawning the pool despawns all its entities.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::{Pool, PoolWorldExt};
/// let mut world = World::new();
/// let sparks = Pool::new(|spark| _ = spark.insert(Name::new("spark"))).prewarm(8).cap(64);
/// let sparks = world.spawn(sparks).id();
///
/// let lease = world.take_from(sparks, Transform::from_xyz(1.0, 0.0, 0.0)).unwrap();
/// assert!(world.give_back(lease));
/// assert_eq!(world.leased(lease), None);
/// ```
#[derive(Component)]
#[component(on_insert = fill, on_discard = empty)]
#[must_use]
pub struct Pool {
    create: Hook,
    on_take: Option<Hook>,
    on_return: Option<Hook>,
    prewarm: usize,
    growth: usize,
    cap: usize,
    strips_all: bool,
    members: EntityHashMap<Member>,
    /// Oldest first. One that has been despawned meanwhile is no longer among `members`.
    parked: VecDeque<Entity>,
    leases: u64,
}

impl Pool {
    /// A pool without a cap that grows by one. `create` furnishes each entity, once in its life.
    pub fn new(create: impl Fn(&mut EntityWorldMut) + Send + Sync + 'static) -> Self {
        Self {
            create: Arc::new(create),
            on_take: None,
            on_return: None,
            prewarm: 0,
            growth: 1,
            cap: usize::MAX,
            strips_all: false,
            members: EntityHashMap::default(),
            parked: VecDeque::new(),
            leases: 0,
        }
    }

    /// Makes this many entities as the pool is spawned. A sweep leaves as many parked, at most.
    pub fn prewarm(self, prewarm: usize) -> Self {
        Self { prewarm, ..self }
    }

    /// Makes this many entities whenever one is wanted and none is parked.
    pub fn growth(self, growth: usize) -> Self {
        let growth = growth.max(1);
        Self { growth, ..self }
    }

    /// Never has more entities than this. Taking fails while all of them are lent.
    pub fn cap(self, cap: usize) -> Self {
        Self { cap, ..self }
    }

    /// Runs on each entity that is taken, once it has its bundle.
    pub fn on_take(self, hook: impl Fn(&mut EntityWorldMut) + Send + Sync + 'static) -> Self {
        let on_take = Some(Arc::new(hook) as Hook);
        Self { on_take, ..self }
    }

    /// Runs on each entity that is given back, before anything is removed from it.
    pub fn on_return(self, hook: impl Fn(&mut EntityWorldMut) + Send + Sync + 'static) -> Self {
        let on_return = Some(Arc::new(hook) as Hook);
        Self { on_return, ..self }
    }

    /// Giving back removes every component that `create` did not insert, not only the bundle.
    ///
    /// That includes what Bevy's renderer or a physics engine has added, so use it only where
    /// `create` gives the entity itself nothing that they act on.
    pub fn strip_all(self) -> Self {
        let strips_all = true;
        Self { strips_all, ..self }
    }

    /// How many entities it has, lent and parked.
    pub fn size(&self) -> usize {
        self.members.len()
    }

    /// The parked entities that outlast a sweep.
    pub(crate) fn reserve(&self) -> Vec<Entity> {
        let alive = |entity: &Entity| self.members.contains_key(entity);
        let parked = self.parked.iter().copied().filter(alive);
        parked.take(self.prewarm).collect()
    }

    fn room(&self) -> usize {
        self.cap.saturating_sub(self.members.len())
    }

    fn unpark(&mut self) -> Option<Entity> {
        std::iter::from_fn(|| self.parked.pop_front()).find(|it| self.members.contains_key(it))
    }

    fn lend(&mut self, pool: Entity, entity: Entity) -> Lease {
        self.leases += 1;
        let number = self.leases;
        self.members.entry(entity).or_default().lease = Some(number);
        Lease {
            pool,
            entity,
            number,
        }
    }

    fn honours(&self, lease: Lease) -> bool {
        self.members
            .get(&lease.entity)
            .is_some_and(|it| it.lease == Some(lease.number))
    }

    fn end(&mut self, lease: Lease) -> bool {
        let member = self.members.get_mut(&lease.entity);
        member.is_some_and(|it| it.lease.take_if(|it| *it == lease.number).is_some())
    }
}

/// One use of a pool's entity, which carries it as a component.
///
/// Keep this and not the `Entity`: once given back it reads as invalid, whoever has the entity next.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(immutable, on_remove = forget)]
pub struct Lease {
    pool: Entity,
    entity: Entity,
    number: u64,
}

impl Lease {
    /// The entity, which may have been lent again since. [`Pools::get`] checks.
    pub fn entity(self) -> Entity {
        self.entity
    }
}

/// Takes from pools and gives back to them. Entities change as the system's commands are applied.
#[derive(SystemParam)]
pub struct Pools<'w, 's> {
    pools: Query<'w, 's, &'static mut Pool>,
    commands: Commands<'w, 's>,
}

impl Pools<'_, '_> {
    /// Lends an entity with `bundle` on it, unless the pool is at its cap or does not exist.
    pub fn take(&mut self, pool: Entity, bundle: impl Bundle) -> Option<Lease> {
        let mut state = self.pools.get_mut(pool).ok()?;
        let entity = match state.unpark() {
            Some(parked) => parked,
            None => (state.room() > 0).then(|| self.commands.spawn_empty().id())?,
        };
        let lease = state.lend(pool, entity);
        let wake = move |world: &mut World| _ = member::wake(world, lease, bundle);
        self.commands.queue(wake);
        Some(lease)
    }

    /// Ends a lease and parks its entity. One that has ended before does nothing, and gives false.
    ///
    /// The entity loses the bundle, and the parent, children and observers that it has gained.
    pub fn give_back(&mut self, lease: Lease) -> bool {
        let ended = self
            .pools
            .get_mut(lease.pool)
            .is_ok_and(|mut pool| pool.end(lease));
        if ended {
            let retire = move |world: &mut World| _ = member::retire(world, lease);
            self.commands.queue(retire);
        }
        ended
    }

    /// The entity, while the lease lasts.
    pub fn get(&self, lease: Lease) -> Option<Entity> {
        let pool = self.pools.get(lease.pool).ok()?;
        pool.honours(lease).then_some(lease.entity)
    }
}

/// [`Pools`] for code that has a whole `World`. Entities change at once.
pub trait PoolWorldExt {
    /// As [`Pools::take`].
    fn take_from(&mut self, pool: Entity, bundle: impl Bundle) -> Option<Lease>;
    /// As [`Pools::give_back`].
    fn give_back(&mut self, lease: Lease) -> bool;
    /// As [`Pools::get`].
    fn leased(&self, lease: Lease) -> Option<Entity>;
}

impl PoolWorldExt for World {
    fn take_from(&mut self, pool: Entity, bundle: impl Bundle) -> Option<Lease> {
        let mut state = self.get_mut::<Pool>(pool)?;
        let entity = match state.unpark() {
            Some(parked) => parked,
            None => (state.room() > 0).then(|| self.spawn_empty().id())?,
        };
        let lease = self.get_mut::<Pool>(pool)?.lend(pool, entity);
        member::wake(self, lease, bundle);
        Some(lease)
    }

    fn give_back(&mut self, lease: Lease) -> bool {
        let ended = self
            .get_mut::<Pool>(lease.pool)
            .is_some_and(|mut pool| pool.end(lease));
        if ended {
            member::retire(self, lease);
        }
        ended
    }

    fn leased(&self, lease: Lease) -> Option<Entity> {
        let pool = self.get::<Pool>(lease.pool)?;
        pool.honours(lease).then_some(lease.entity)
    }
}

pub(crate) fn is_parked(entity: EntityRef) -> bool {
    entity.contains::<Lease>() && entity.contains::<Disabled>()
}

/// What `create` made may hold ids of the old content, so no such entity is lent again.
pub(crate) fn renew(
    _: On<crate::base::content::ContentChanged>,
    mut pools: Query<(Entity, &mut Pool)>,
    mut commands: Commands,
) {
    for (entity, mut pool) in &mut pools {
        pool.members.values_mut().for_each(|it| it.outdated = true);
        for parked in pool.parked.drain(..) {
            commands.queue(move |world: &mut World| _ = member::replace(world, entity, parked));
        }
    }
}

fn fill(mut world: DeferredWorld, HookContext { entity: pool, .. }: HookContext) {
    let count = world.get::<Pool>(pool).map_or(0, |it| it.prewarm);
    world
        .commands()
        .queue(move |world: &mut World| _ = member::grow(world, pool, count));
}

fn empty(mut world: DeferredWorld, HookContext { entity: pool, .. }: HookContext) {
    let members = world.get::<Pool>(pool).map(|it| it.members.keys().copied());
    for entity in members.into_iter().flatten().collect::<Vec<_>>() {
        world
            .commands()
            .queue(move |world: &mut World| _ = world.try_despawn(entity));
    }
}

fn forget(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(&lease) = world.get::<Lease>(entity)
        && let Some(mut pool) = world.get_mut::<Pool>(lease.pool)
    {
        pool.members.remove(&entity);
    }
}
