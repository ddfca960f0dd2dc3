//! What of characters and minds only Rust can reach.

use gasworks::ai::Census;
use gasworks::native::{ModeContext, MovementMode};
use gasworks::save::{Encoding, Save};
use gasworks::{
    ActorId, Body, Content, Controls, Hit, MoveContext, Mover, Natives, NewActor, Overlap,
    Platforms, SimpleSpace, Space, Span, Sweep, Team, Time, Vector, Wall, World,
};

const GAME: &str = r#"
tags.Climbing = ""
attributes.Health = 100

[archetypes.Hero]
attributes = ["Health"]
body = { radius = 0.5, height = 2 }
movement = { speed = 5, modes = [{ native = "Ladder", tag = "Climbing" }] }

[archetypes.Ghoul]
extends = "Hero"
movement = { speed = 4 }
mind = { sight = 30 }

[maps.Yard]
walls = [{ from = [-50, -1, -50], to = [50, 0, 50] }, { from = [20, 0, -2], to = [24, 5, 2] }]
platforms = [{ box = { from = [-9, 0, -1], to = [-7, 0.2, 1] }, move = [0, 3, 0], duration = 2, trigger = "ridden" }]
"#;

/// Any wall that the pawn pushes against is a ladder.
struct Ladder;

impl MovementMode for Ladder {
    fn velocity(&self, pawn: &ModeContext) -> Option<Vector> {
        let (ahead, mut walls) = (pawn.actor.controls().movement(), Vec::new());
        let feet = pawn.body.position - Vector::UP * 0.95;
        pawn.terrain
            .sweep_walls(&Sweep::new(feet, feet + ahead * 0.6, 0.0), &mut walls);
        (!walls.is_empty()).then_some(Vector::UP * 2.0 + ahead)
    }
}

fn yard() -> World {
    let natives = Natives::default().movement_mode("Ladder", |_| Ok(Ladder));
    let content = Content::builder()
        .toml("game", GAME)
        .natives(natives)
        .build()
        .unwrap();
    let mut world = World::new(content.clone(), 0);
    world.load_map(content.find("Yard").unwrap()).unwrap();
    world
}

fn spawn(world: &mut World, archetype: &str, team: u8, [x, z]: [f32; 2]) -> ActorId {
    let new = NewActor::new(world.content().find(archetype).unwrap()).with_team(Team(team));
    world
        .spawn(new.with_position(Vector::new(x, 0.2, z)))
        .unwrap()
}

fn steer(world: &mut World, actor: ActorId, x: f32) {
    let mut controls = Controls::IDLE;
    controls.set_movement(Vector::new(x, 0.0, 0.0));
    world.actor_mut(actor).control(controls).unwrap();
}

fn place(world: &World, actor: ActorId) -> Vector {
    world.space().position(actor).unwrap()
}

#[test]
fn a_games_own_mode_climbs_a_ladder_and_has_its_tag_meanwhile() {
    let mut world = yard();
    let (hero, climbing) = (
        spawn(&mut world, "Hero", 1, [19.0, 0.0]),
        world.content().find("Climbing").unwrap(),
    );
    let is_climbing = |world: &World| {
        world
            .actor(hero)
            .unwrap()
            .has_tag(world.content(), climbing)
    };
    steer(&mut world, hero, 1.0);
    world.advance(Span::SECOND);
    assert!(is_climbing(&world));
    world.advance(Span::from_secs(2.2));
    assert!(!is_climbing(&world));
    assert!(
        (place(&world, hero).y - 6.02).abs() < 0.02,
        "{:?}",
        place(&world, hero)
    );
}

#[test]
fn eight_monsters_surround_their_prey() {
    for pawns_block in [false, true] {
        let mut world = yard();
        world.set_pawns_block(pawns_block);
        let hero = spawn(&mut world, "Hero", 1, [0.0, 0.0]);
        let pack: Vec<_> = (0..8)
            .map(|_| spawn(&mut world, "Ghoul", 2, [0.0, 15.0]))
            .collect();
        world.advance(Span::from_secs(10.0));
        for (index, &ghoul) in pack.iter().enumerate() {
            let gaps = pack[..index]
                .iter()
                .map(|&other| place(&world, other).distance(place(&world, ghoul)));
            let (gap, reach) = (
                gaps.fold(f32::MAX, f32::min),
                place(&world, ghoul).distance(place(&world, hero)),
            );
            assert!(
                gap > 0.9 && reach < 2.5,
                "{gap} from the next, {reach} from the prey"
            );
        }
    }
}

#[test]
fn a_pack_pushes_none_of_its_own_off_a_ledge() {
    let mut world = yard();
    spawn(&mut world, "Hero", 1, [49.5, 0.0]);
    let pack: Vec<_> = (0..8)
        .map(|index| spawn(&mut world, "Ghoul", 2, [44.0 - index as f32, 0.0]))
        .collect();
    world.advance(Span::from_secs(12.0));
    assert!(pack.iter().all(|&ghoul| place(&world, ghoul).y > 0.5));
}

#[test]
fn a_copy_and_a_save_go_on_as_the_world_does_with_a_lift_under_way() {
    let mut world = yard();
    let actors = [
        spawn(&mut world, "Hero", 1, [-8.0, 0.0]),
        spawn(&mut world, "Ghoul", 2, [5.0, 5.0]),
    ];
    world.advance(Span::from_secs(0.71));
    let (content, bytes) = (
        world.content().clone(),
        world.save().to_bytes(Encoding::Binary).unwrap(),
    );
    let copy = World::from_state(content.clone(), world.state()).unwrap();
    let (loaded, _) = World::load(content, &Save::from_bytes(&bytes).unwrap()).unwrap();
    let ends = [world, copy, loaded].map(|mut world| {
        world.advance(Span::from_secs(1.5));
        actors.map(|actor| place(&world, actor))
    });
    assert!(ends[0][0].y > 4.0 && ends[0][1].x < 0.0, "{ends:?}");
    assert_eq!(ends, [ends[0]; 3]);
}

#[test]
fn the_census_finds_the_enemy_that_a_full_search_finds() {
    let (mut world, mut random) = (yard(), fastrand::Rng::with_seed(1));
    for index in 0..300 {
        spawn(
            &mut world,
            "Hero",
            [1, 1, 1, 1, 2, 3][index % 6],
            [random.f32() * 90.0, random.f32() * random.f32() * 90.0],
        );
    }
    let census = Census::new(
        world
            .actors()
            .map(|it| (it, *world.space().body(it.id()).unwrap())),
    );
    for actor in world.actors() {
        let distance = |other: ActorId| place(&world, other).distance(place(&world, actor.id()));
        let enemies = world
            .actors()
            .filter(|it| it.team() != actor.team())
            .map(|it| it.id());
        let nearest = enemies.min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        assert_eq!(
            census.nearest_enemy(actor, place(&world, actor.id())),
            nearest
        );
    }
}

/// A space as the first release let a game write one: it knows only spheres.
struct OwnSpace(SimpleSpace);

impl Space for OwnSpace {
    fn position(&self, _: ActorId) -> Option<Vector> {
        None
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        self.0.sweep(sweep, hits);
    }

    fn overlap(&self, _: &Overlap, _: &mut Vec<Hit>) {}
}

#[test]
fn a_character_walks_up_a_step_in_a_games_own_space() {
    let mut world = yard();
    let hero = spawn(&mut world, "Ghoul", 1, [0.0, 0.0]);
    steer(&mut world, hero, 1.0);
    let mut space = OwnSpace(SimpleSpace::default());
    for (from, height) in [(-9.0, 0.0), (2.0, 0.3), (5.0, 2.0)] {
        space.0.add_wall(Wall::new(
            Vector::new(from, -1.0, -9.0),
            Vector::new(9.0, height, 9.0),
        ));
    }
    let (content, actor) = (world.content(), world.actor(hero).unwrap());
    let (mut mover, mut body) = (
        Mover::character(content, actor.archetype().unwrap()).unwrap(),
        Body::new(Vector::ZERO, 0.5),
    );
    let (step, platforms) = (Span::per_tick(60), Platforms::default());
    for tick in 1..=120 {
        let _ = mover.step(
            &mut body,
            actor,
            &MoveContext::new(content, &space, &platforms, Time::ZERO + step * tick, step),
        );
    }
    assert!(
        mover.is_grounded() && body.position.distance(Vector::new(4.48, 1.32, 0.0)) < 0.03,
        "{body:?}"
    );
}
