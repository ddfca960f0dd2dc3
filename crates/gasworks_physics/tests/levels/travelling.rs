//! A navigator leads the real mover along its paths.

use fastrand::Rng;
use gasworks::Vector;
use gasworks::ai::Journey;
use gasworks_physics::generate::LevelBuilder;

use crate::pawn::{Pawn, pawns};
use crate::{assert_near, between, floor, yard};

#[test]
fn it_gets_from_place_to_place_on_both_storeys_of_a_yard() {
    let places = [
        [0.0, 0.0, 0.0],
        [10.0, 3.0, -7.0],
        [10.0, 0.0, -7.0],
        [1.0, 0.8, 3.0],
        [-10.0, 1.28, 10.0],
        [-6.4, 1.5, -7.2],
        [8.5, 0.0, 6.0],
        [-12.0, 0.0, -5.0],
    ];
    for mut pawn in pawns(&yard(), Vector::ZERO) {
        let mut rng = Rng::with_seed(1);
        for _ in 0..25 {
            let goal = Vector::from(rng.choice(places).unwrap())
                + Vector::new(between(&mut rng, -0.3, 0.3), 0.0, 0.0);
            let start = pawn.feet();
            assert_eq!(
                pawn.travel(goal),
                Journey::Arrived,
                "from {start:?} to {goal:?}, it is at {:?}",
                pawn.feet()
            );
            assert_near(pawn.feet(), goal, 0.25);
        }
    }
}

#[test]
fn it_jumps_a_gap_and_a_ledge_and_drops_onto_a_small_roof() {
    let level = LevelBuilder::default()
        .cuboid("Start", [-2.0, -1.0, -6.0], [2.0, 0.0, 2.0])
        .cuboid("Across", [4.0, -1.0, 0.0], [8.0, 0.0, 2.0])
        .cuboid("Above", [8.0, -1.0, 0.0], [11.0, 0.9, 2.0])
        .cuboid("Below", [11.0, -4.0, 0.0], [12.8, -2.5, 2.0]);
    for mut pawn in pawns(&level, [1.0, 0.0, -5.0]) {
        assert_eq!(
            pawn.travel([12.0, -2.5, 1.0]),
            Journey::Arrived,
            "{:?}",
            pawn.feet()
        );
    }
}

#[test]
fn it_stops_as_near_as_it_can_get() {
    let level = floor().cuboid("Tower", [5.0, 0.0, -2.0], [9.0, 6.0, 2.0]);
    for goal in [[6.0, 6.0, 0.0], [5.05, 0.0, 0.0]] {
        for mut pawn in pawns(&level, Vector::ZERO) {
            assert_eq!(pawn.travel(goal), Journey::Blocked);
            assert_near(pawn.feet(), [4.5, 0.0, 0.0], 0.5);
        }
    }
}

/// A tower of 4 m, with one of these at its foot.
const RIDES: [&str; 3] = [
    "{ box = { from = [2, -0.1, -1.5], to = [4.95, 0.1, 1.5] }, move = [0, 3.9, 0], duration = 1, trigger = 'ridden' }",
    "{ box = { from = [2, -0.1, -1.5], to = [4.95, 0.1, 1.5] }, move = [0, 3.9, 0], duration = 2 }",
    "{ box = { from = [2.5, 0, -0.5], to = [3.5, 0.1, 0.5] }, launch = [0, 15, 0] }",
];

fn at_a_tower(platform: &str, rides: &str, feet: [f32; 3]) -> Pawn {
    let level = floor().cuboid("Tower", [5.0, 0.0, -3.0], [10.0, 4.0, 3.0]);
    let keys = format!("platforms = [{platform}]\n{rides}");
    Pawn::with_map_keys(&level.to_glb(), &keys, Vector::ZERO, feet.into())
}

#[test]
fn a_ride_leads_up_a_lift_or_a_jump_pad_from_any_side() {
    let (top, ride) = (
        [9.0, 4.0, 2.0],
        "rides = [{ from = [3, 0, 0], to = [6.5, 4, 0] }]",
    );
    for platform in RIDES {
        for start in [[-8.0, 0.0, 0.0], [3.0, 0.0, 9.0], [12.0, 0.0, -5.0]] {
            let mut pawn = at_a_tower(platform, ride, start);
            assert_eq!(
                pawn.travel(top),
                Journey::Arrived,
                "{platform} {:?}",
                pawn.feet()
            );
            assert_near(pawn.feet(), top, 0.25);
        }
        let mut pawn = at_a_tower(platform, "", [12.0, 0.0, 5.0]);
        assert_eq!(pawn.travel(top), Journey::Blocked);
    }
}
