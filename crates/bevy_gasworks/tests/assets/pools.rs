//! Pools.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::sweep;

use crate::game::{Play, solo};

#[derive(Component, Default)]
struct Spark {
    taken: u32,
    returned: u32,
}

#[derive(Component)]
struct Glow;

#[derive(Component)]
struct Fuse;

fn sparks() -> Pool {
    Pool::new(|spark| _ = spark.insert(Spark::default()).with_child(Glow))
}

fn with(pool: Pool) -> (App, Entity) {
    let mut app = solo();
    let pool = app.world_mut().spawn((pool, Root)).id();
    (app, pool)
}

fn size(app: &App, pool: Entity) -> usize {
    app.world().get::<Pool>(pool).unwrap().size()
}

#[test]
fn it_prewarms_grows_and_stops_at_its_cap() {
    let (mut app, pool) = with(sparks().prewarm(2).growth(3).cap(6));
    assert_eq!(size(&app, pool), 2);

    let take = |_| {
        app.world_mut()
            .take_from(pool, ())
            .map(|_| size(&app, pool))
    };
    let sizes: Vec<_> = (0..7).map(take).collect();

    assert_eq!(sizes[..6], [2, 2, 5, 5, 5, 6].map(Some));
    assert_eq!(sizes[6], None);
}

#[test]
fn no_query_sees_a_parked_entity_or_its_children() {
    let (mut app, pool) = with(sparks().prewarm(3));
    let lease = app.world_mut().take_from(pool, ()).unwrap();
    assert_eq!(app.all::<Or<(With<Spark>, With<Glow>)>>().len(), 2);

    app.world_mut().give_back(lease);

    assert_eq!(app.all::<Or<(With<Spark>, With<Glow>)>>(), []);
}

#[test]
fn one_use_leaves_nothing_to_the_next() {
    let hooked = sparks()
        .on_take(|it| it.get_mut::<Spark>().unwrap().taken += 1)
        .on_return(|it| it.get_mut::<Spark>().unwrap().returned += 1);
    let (mut app, pool) = with(hooked);
    let world = app.world_mut();
    let old = world.take_from(pool, Fuse).unwrap();
    let holder = world.spawn_empty().add_child(old.entity()).id();
    let smoke = world.spawn(ChildOf(old.entity())).id();
    world
        .entity_mut(old.entity())
        .observe(|_: On<Add, Name>| panic!("an old observer ran"));

    assert!(world.give_back(old));
    world.despawn(holder);
    let new = world.take_from(pool, Name::new("second")).unwrap();

    assert_eq!(new.entity(), old.entity());
    assert!(!world.give_back(old));
    assert_eq!(
        [old, new].map(|it| world.leased(it)),
        [None, Some(new.entity())]
    );
    let spark = world.get::<Spark>(new.entity()).unwrap();
    assert_eq!((spark.taken, spark.returned), (2, 1));
    assert!(world.get::<Fuse>(new.entity()).is_none() && !app.exists(smoke));
    assert_eq!(app.all::<With<Glow>>().len(), 1);
}

#[test]
fn a_system_takes_and_gives_back() {
    let (mut app, pool) = with(sparks().cap(2));
    let take_three = move |mut pools: Pools| {
        let leases = [(); 3].map(|()| pools.take(pool, Fuse));
        let first = leases[0].unwrap();
        assert!(pools.give_back(first) && !pools.give_back(first));
        leases.map(|lease| pools.get(lease?))
    };

    let held = app.world_mut().run_system_once(take_three).unwrap();

    assert_eq!(held.map(|it| it.is_some()), [false, true, false]);
    assert_eq!(app.all::<With<Fuse>>(), [held[1].unwrap()]);
}

#[test]
fn despawned_entities_make_room() {
    let (mut app, pool) = with(sparks().cap(2));
    let world = app.world_mut();
    let [lent, parked] = [(); 2].map(|()| world.take_from(pool, ()).unwrap());
    world.give_back(parked);

    world.despawn(lent.entity());
    world.despawn(parked.entity());

    assert!(!world.give_back(lent));
    assert!((0..2).all(|_| world.take_from(pool, ()).is_some()));
    world.despawn(pool);
    assert_eq!(app.all::<With<Spark>>(), []);
}

#[test]
fn a_sweep_shrinks_it_to_its_prewarmed_size() {
    let (mut app, pool) = with(sparks().prewarm(2).growth(8));
    let leases = [(); 3].map(|()| app.world_mut().take_from(pool, ()).unwrap());

    sweep(app.world_mut());

    assert_eq!(size(&app, pool), 2);
    assert_eq!(app.world().leased(leases[0]), None);
}

#[test]
fn a_pooled_actor_starts_afresh() {
    let mut app = solo();
    let hero = Actor::new(app.id("Hero"));
    let pool = Pool::new(move |it| _ = it.insert(hero.clone()));
    let pool = app.world_mut().spawn(pool).id();
    let first = app.world_mut().take_from(pool, ()).unwrap();
    app.apply("Poison", first.entity());
    app.ticks(70);
    assert_eq!(app.health(first.entity()), Some(95.0));

    app.world_mut().give_back(first);
    let second = app.world_mut().take_from(pool, ()).unwrap();
    app.ticks(70);

    assert_eq!(second.entity(), first.entity());
    assert_eq!(app.health(second.entity()), Some(100.0));
}

#[test]
fn what_a_bundle_requires_goes_with_it() {
    #[derive(Component)]
    #[require(Fuse = Fuse)]
    struct Bomb;

    let (mut app, pool) = with(sparks().cap(1));
    let world = app.world_mut();
    let first = world.take_from(pool, Bomb).unwrap();
    world.give_back(first);
    let second = world.take_from(pool, ()).unwrap();

    assert_eq!(second.entity(), first.entity());
    assert!(!world.entity(second.entity()).contains::<Fuse>());
}
