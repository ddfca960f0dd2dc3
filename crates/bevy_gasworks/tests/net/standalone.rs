//! The ability plugin on its own, without `NetPlugin`.

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_gasworks::gasworks::{SimpleSpace, Vector, Wall};
use bevy_gasworks::prelude::*;

use crate::game::*;

fn alone() -> App {
    let mut app = App::new();
    abilities(app.add_plugins(TimePlugin), CONTENT.clone());
    app.insert_resource(TimeUpdateStrategy::ManualDuration(ms(10)))
        .update();
    app
}

fn wait(app: &mut App, milliseconds: u64) {
    (0..milliseconds / 10).for_each(|_| app.update());
}

#[test]
fn a_players_state_is_reached_from_its_pawn_and_outlives_it() {
    let mut app = alone();
    let world = app.world_mut();
    let state = world.spawn((Actor::new(id("Hero")), LocalPlayer)).id();
    let body = world.spawn((pawn(Vec3::ZERO), AvatarOf(state))).id();
    let hero = ActorRef::of(world, body).unwrap().id();
    assert_eq!(world.actor(hero).entity(), state);

    world
        .entity_mut(body)
        .with_actor(|mut it| it.apply(id("Burn")));
    world.tap("Stance");
    wait(&mut app, 1500);
    let in_stance = |app: &App| {
        app.world()
            .actor(hero)
            .system()
            .unwrap()
            .is_running(id("Stance"))
    };
    assert!(in_stance(&app));

    app.world_mut().despawn(body);
    wait(&mut app, 1000);
    assert!(!in_stance(&app), "losing the pawn cancels abilities");
    assert_eq!(app.world().value(hero, "Health"), 90.0, "timers go on");

    app.world_mut().spawn((pawn(Vec3::ZERO), AvatarOf(state)));
    app.world_mut().tap("Stance");
    wait(&mut app, 100);
    assert!(in_stance(&app));
}

#[test]
fn an_actor_that_loses_its_player_stops() {
    let mut app = alone();
    let hero = app
        .world_mut()
        .spawn_actor("Hero", (pawn(Vec3::ZERO), LocalPlayer));
    app.world_mut().walk(Vec3::X);
    wait(&mut app, 500);
    let (entity, left_at) = (app.world().actor(hero).entity(), app.world().position(hero));

    app.world_mut().entity_mut(entity).remove::<LocalPlayer>();
    wait(&mut app, 500);
    assert!(left_at.x > 2.0);
    assert_eq!(app.world().position(hero), left_at);
}

#[test]
fn an_ai_is_its_own_pawn_and_shoots_through_the_same_controls() {
    let mut app = alone();
    let target = app.world_mut().spawn_actor("Monster", pawn(Vec3::Z * 5.0));
    let mut input = ActorInput::default();
    input.set_aim(Vec3::Z.to_vector());
    input.press(id("Snipe"));
    let shooter = app
        .world_mut()
        .spawn_actor("Hero", (pawn(Vec3::ZERO), input));
    wait(&mut app, 100);

    let actor = app.world().actor(shooter);
    assert_eq!(actor.avatar(), Some(actor.entity()));
    assert_eq!(app.world().value(target, "Health"), 90.0);
}

#[test]
fn despawning_an_actor_stops_its_cues_and_its_ticks() {
    let mut app = alone();
    let monster = app.world_mut().spawn_actor("Monster", ());
    app.world_mut().apply("Shield", monster);
    app.world_mut().apply("Burn", monster);
    wait(&mut app, 1500);
    app.world_mut().despawn_actor(monster);
    wait(&mut app, 6000);

    let cues = [CueKind::Added, CueKind::WhileActive, CueKind::Removed];
    assert_eq!(app.world().cues(monster, "GameplayCue.Shield"), cues);
    assert_eq!(app.world().values_heard(monster, "Health"), [95.0]);
}

#[test]
fn a_pawn_slides_along_a_wall_and_a_dash_cannot_pass_it() {
    let mut app = alone();
    let hero = app
        .world_mut()
        .spawn_actor("Hero", (pawn(Vec3::X * 28.0), LocalPlayer));
    app.world_mut().walk(Vec3::new(1.0, 0.0, 1.0));
    app.world_mut().tap("Dash");
    wait(&mut app, 2000);

    let at = app.world().position(hero);
    assert!((29.4..29.5).contains(&at.x), "{at}");
    assert!(at.z > 8.0, "{at}");
}

#[test]
fn a_pawn_falls_lands_and_jumps_only_from_the_ground() {
    let mut app = alone();
    let mut floor = SimpleSpace::default();
    floor.add_wall(Wall::new(
        Vector::new(-99.0, -1.0, -99.0),
        Vector::new(99.0, 0.0, 99.0),
    ));
    app.insert_resource(Scenery::new(floor));
    let mover = Mover::new(id("Speed")).gravity(20.0).jump(id("Cast"), 10.0);
    let bundle = (Body::new(Vec3::Y * 3.0, 0.5), mover, LocalPlayer);
    let hero = app.world_mut().spawn_actor("Hero", bundle);
    let height = |app: &App| app.world().position(hero).y - 0.5;
    app.world_mut().walk(Vec3::X);
    wait(&mut app, 1000);
    assert!((0.0..0.01).contains(&height(&app)));

    for _ in 0..2 {
        app.world_mut().tap("Cast");
        wait(&mut app, 250);
    }
    assert!((height(&app) - 2.5).abs() < 0.15, "{}", height(&app));

    wait(&mut app, 1000);
    assert!((0.0..0.01).contains(&height(&app)));
    assert!((app.world().position(hero).x - 15.0).abs() < 0.2);
}

#[test]
fn the_local_player_is_found_until_another_takes_over() {
    let mut app = alone();
    let world = app.world_mut();
    let local = |world: &mut World| {
        let in_system = world.run_system_cached(|actors: Actors| Some(actors.local()?.entity()));
        assert_eq!(
            in_system.unwrap(),
            ActorRef::local(world).map(|it| it.entity())
        );
        ActorRef::local(world).map(|it| it.entity())
    };
    let other = world.spawn(Actor::new(id("Hero"))).id();
    assert_eq!(local(world), None);
    let first = world.spawn((Actor::new(id("Hero")), LocalPlayer)).id();
    assert_eq!(local(world), Some(first));
    world.entity_mut(other).insert(LocalPlayer);
    world.despawn(first);
    assert_eq!(local(world), Some(other));
}
