//! The character mover on triangles. Each test runs at the origin, and 5 km from it.

use gasworks::Vector;
use gasworks_physics::generate::LevelBuilder;

use crate::pawn::{Pawn, pawns};
use crate::{EAST, SOUTH, assert_near, floor, quad, sheet};

/// It follows no axis, so that nothing is exact by luck.
const ASKEW: Vector = Vector::new(0.8, 0.0, 0.6);

/// It starts 1 from the origin, along `ASKEW`.
fn slope(degrees: f32, height: f32) -> LevelBuilder {
    let top = ASKEW * (1.0 + height / degrees.to_radians().tan()) + Vector::UP * height;
    floor().ramp("Slope", ASKEW, top, 12.0)
}

fn stairs(rise: f32, tread: f32) -> LevelBuilder {
    let top = ASKEW * (1.0 + 20.0 * tread) + Vector::UP * (20.0 * rise);
    floor().stairs("Stairs", ASKEW, top, 12.0, 20)
}

fn corner() -> LevelBuilder {
    let wall = |z| {
        quad([
            [3.0, 0.0, 0.0],
            [-3.0, 0.0, z],
            [-3.0, 9.0, z],
            [3.0, 9.0, 0.0],
        ])
    };
    floor().mesh("Left", wall(-4.0)).mesh("Right", wall(3.0))
}

#[track_caller]
fn assert_still(pawn: &mut Pawn, way: Vector, case: &str) {
    pawn.walk(way, 90);
    let place = pawn.feet();
    pawn.walk_with(way, 60, |pawn| {
        assert_eq!(pawn.feet(), place, "{case} at {:?}", pawn.origin);
        assert!(pawn.is_grounded(), "{case} at {:?}", pawn.origin);
    });
}

#[test]
fn it_does_not_jitter_at_rest() {
    let cases = [
        ("flat", floor(), Vector::ZERO),
        ("slope", slope(40.0, 5.0), ASKEW * 3.0 + Vector::UP * 2.0),
        (
            "stair's edge",
            stairs(0.35, 1.0),
            ASKEW * 0.7 + Vector::UP * 0.4,
        ),
        ("wall", corner(), Vector::new(0.0, 0.0, 1.2)),
        ("corner", corner(), EAST * 2.3),
    ];
    for (case, level, feet) in cases {
        for mut pawn in pawns(&level, feet) {
            assert_still(&mut pawn, Vector::ZERO, case);
            assert_near(pawn.feet(), feet, 0.35);
        }
    }
}

#[test]
fn it_does_not_jitter_as_it_presses_into_something() {
    let cases = [
        (
            "wall",
            floor().cuboid("Wall", [2.0, 0.0, -9.0], [3.0, 3.0, 9.0]),
            EAST,
        ),
        (
            "ledge",
            floor().cuboid("Ledge", [2.0, 0.0, -9.0], [3.0, 0.5, 9.0]),
            EAST,
        ),
        (
            "beam",
            floor().cuboid("Beam", [2.0, 1.6, -9.0], [3.0, 3.0, 9.0]),
            EAST,
        ),
        (
            "bank",
            floor().ramp("Bank", EAST, [3.0, 3.0, 0.0], 9.0),
            EAST,
        ),
        ("corner", corner(), EAST),
    ];
    for (case, level, way) in cases {
        for mut pawn in pawns(&level, Vector::ZERO) {
            assert_still(&mut pawn, way, case);
        }
    }
}

#[test]
fn it_keeps_its_speed_over_the_seams_of_a_floor() {
    for rise in [0.0, 0.2] {
        let tiles = sheet(40, |u, v| {
            [0.37 * u - 1.0, rise * (u - 2.7), 0.41 * v - 1.0]
        });
        for mut pawn in pawns(&LevelBuilder::default().mesh("Tiles", tiles), Vector::ZERO) {
            pawn.walk(ASKEW, 10);
            pawn.walk_with(ASKEW, 120, |pawn| {
                assert_near(pawn.body().velocity.flattened(), ASKEW * 5.0, 0.07);
                assert!(pawn.is_grounded());
            });
        }
    }
}

#[test]
fn it_keeps_its_speed_along_the_seams_of_a_wall() {
    let panels = sheet(40, |u, v| [0.4 * u - 1.0, 0.3 * v, 0.3 * u]);
    let blocks = (0..20).fold(floor(), |level, index| {
        let x = 0.9 * index as f32 - 2.0;
        level.cuboid("Block", [x, 0.0, 0.5], [x + 0.9, 3.0, 1.0])
    });
    for (level, way, along) in [
        (
            floor().mesh("Panels", panels),
            Vector::new(0.28, 0.0, 0.96),
            ASKEW,
        ),
        (blocks, ASKEW, EAST),
    ] {
        for mut pawn in pawns(&level, Vector::ZERO) {
            pawn.walk(way, 40);
            pawn.walk_with(way, 100, |pawn| {
                assert_near(pawn.body().velocity, along * 4.0, 0.2)
            });
        }
    }
}

#[test]
fn it_does_not_sink_into_a_wall_that_it_almost_runs_along() {
    let wall = quad([
        [0.0, 0.0, 0.42],
        [200.0, 0.0, 0.32],
        [200.0, 3.0, 0.32],
        [0.0, 3.0, 0.42],
    ]);
    let level = LevelBuilder::default()
        .cuboid("Road", [-1.0, -1.0, -5.0], [200.0, 0.0, 5.0])
        .mesh("Wall", wall);
    for mut pawn in pawns(&level, Vector::ZERO) {
        pawn.hold("Sprint", true);
        pawn.walk(EAST, 1200);
        assert!(
            pawn.feet().x > 175.0 && pawn.feet().z < -0.068,
            "{:?}",
            pawn.feet()
        );
    }
}

#[test]
fn it_climbs_a_step_up_to_its_limit_and_none_higher() {
    for height in [0.05, 0.2, 0.39, 0.4, 0.42, 0.5, 0.79] {
        let level = floor().cuboid("Step", [0.6, 0.0, -19.0], [19.0, height, 19.0]);
        for (way, ticks) in [
            (EAST, 30),
            (Vector::new(0.3, 0.0, 0.95), 60),
            (EAST * 0.05, 200),
        ] {
            for mut pawn in pawns(&level, Vector::ZERO) {
                pawn.walk(way, ticks);
                let expected = if height <= 0.4 { height } else { 0.0 };
                assert!(
                    (pawn.feet().y - expected).abs() < 0.03,
                    "{height} by {way:?}: {:?}",
                    pawn.feet()
                );
            }
        }
    }
}

#[test]
fn it_climbs_a_step_whose_riser_leans_back() {
    for (run, height, expected) in [(0.1, 0.35, 0.35), (0.25, 0.38, 0.38), (0.25, 0.5, 0.0)] {
        let level = floor()
            .ramp("Riser", EAST, [1.0 + run, height, 0.0], 9.0)
            .cuboid("Top", [1.0 + run, 0.0, -9.0], [19.0, height, 9.0]);
        for mut pawn in pawns(&level, Vector::ZERO) {
            pawn.walk(EAST * 0.3, 120);
            assert!(
                (pawn.feet().y - expected).abs() < 0.03,
                "{run} by {height}: {:?}",
                pawn.feet()
            );
        }
    }
}

#[test]
fn it_stays_on_the_ground_and_keeps_its_speed_up_and_down_stairs_and_ramps() {
    let levels = [
        stairs(0.18, 0.3),
        stairs(0.4, 0.4),
        stairs(0.3, 0.9),
        slope(20.0, 5.0),
        slope(45.0, 8.0),
    ];
    for (index, level) in levels.iter().enumerate() {
        for mut pawn in pawns(level, Vector::ZERO) {
            let stays_down =
                |pawn: &mut Pawn| assert!(pawn.is_grounded(), "level {index}: {:?}", pawn.feet());
            pawn.walk_with(ASKEW, 75, stays_down);
            assert!(
                pawn.feet().dot(ASKEW) > 5.8 && pawn.feet().y > 1.5,
                "level {index}: {:?}",
                pawn.feet()
            );
            pawn.hold("Sprint", true);
            pawn.walk_with(-ASKEW, 75, stays_down);
            assert!(
                pawn.feet().dot(ASKEW) < -2.0 && pawn.feet().y < 0.03,
                "level {index}: {:?}",
                pawn.feet()
            );
        }
    }
}

#[test]
fn it_does_not_walk_up_a_slope_past_its_limit() {
    for degrees in [46.0, 60.0, 85.0] {
        for way in [ASKEW, EAST] {
            for mut pawn in pawns(&slope(degrees, 5.0), Vector::ZERO) {
                pawn.walk_with(way, 60, |pawn| {
                    assert!(pawn.feet().y < 0.05, "{degrees}: {:?}", pawn.feet())
                });
            }
        }
    }
}

#[test]
fn it_slides_off_a_steep_slope() {
    for degrees in [47.0_f32, 70.0] {
        let start = ASKEW * (1.0 + 3.0 / degrees.to_radians().tan()) + Vector::UP * 4.0;
        for mut pawn in pawns(&slope(degrees, 6.0), start) {
            pawn.walk(Vector::ZERO, 120);
            assert!(
                pawn.is_grounded() && pawn.feet().y < 0.03,
                "{degrees}: {:?}",
                pawn.feet()
            );
        }
    }
}

#[test]
fn jumping_climbs_no_steep_wall_and_no_concave_corner() {
    let gully = |run: f32| {
        let side = |z: f32| {
            floor()
                .ramp(
                    "Side",
                    [1.0, 0.0, z],
                    [1.0 + run, 20.0, z * (1.0 + run)],
                    30.0,
                )
                .triangles()
        };
        floor().mesh("Left", side(-1.0)).mesh("Right", side(1.0))
    };
    let levels = [
        slope(50.0, 20.0),
        slope(80.0, 20.0),
        corner(),
        gully(2.0),
        gully(9.0),
    ];
    for (index, level) in levels.iter().enumerate() {
        for mut pawn in pawns(level, Vector::ZERO) {
            pawn.hold("Sprint", true);
            pawn.walk_with(if index < 2 { ASKEW } else { EAST }, 300, |pawn| {
                pawn.jump();
                assert!(pawn.feet().y < 1.4, "level {index}: {:?}", pawn.feet());
            });
        }
    }
}

#[test]
fn it_gets_out_of_a_v_shaped_ditch() {
    let side = |x: f32| {
        let bank = quad([
            [0.0, -1.0, -9.0],
            [0.0, -1.0, 9.0],
            [0.7 * x, 0.0, 9.0],
            [0.7 * x, 0.0, -9.0],
        ]);
        [
            bank,
            quad([
                [0.7 * x, 0.0, -9.0],
                [0.7 * x, 0.0, 9.0],
                [9.0 * x, 0.0, 9.0],
                [9.0 * x, 0.0, -9.0],
            ]),
        ]
        .concat()
    };
    let level = LevelBuilder::default()
        .mesh("West", side(-1.0))
        .mesh("East", side(1.0));
    for mut pawn in pawns(&level, [0.1, 0.5, 0.0]) {
        assert_still(&mut pawn, Vector::ZERO, "ditch");
        assert!(pawn.feet().y < -0.6);
        pawn.walk(SOUTH, 30);
        assert!(
            pawn.feet().z > 2.0,
            "it walks along the ditch: {:?}",
            pawn.feet()
        );
        pawn.jump();
        pawn.walk(EAST, 70);
        assert!(
            pawn.feet().x > 1.0 && pawn.feet().y > 0.0,
            "{:?}",
            pawn.feet()
        );
    }
}

#[test]
fn it_does_not_tunnel_at_100_metres_a_second() {
    let screen = quad([
        [6.0, 0.0, -50.0],
        [6.0, 0.0, 50.0],
        [6.0, 50.0, 50.0],
        [6.0, 50.0, -50.0],
    ]);
    let ground = quad([
        [-50.0, 0.0, -50.0],
        [-50.0, 0.0, 50.0],
        [50.0, 0.0, 50.0],
        [50.0, 0.0, -50.0],
    ]);
    let level = LevelBuilder::default()
        .mesh("Screen", screen)
        .mesh("Ground", ground);
    for aim in [
        EAST,
        ASKEW,
        Vector::new(1.0, 0.5, 0.2),
        Vector::new(1.0, -1.0, 0.0),
    ] {
        for mut pawn in pawns(&level, Vector::ZERO) {
            pawn.activate("Bolt", aim);
            pawn.walk(Vector::ZERO, 20);
            assert!(
                (5.5..5.6).contains(&pawn.feet().x) && pawn.feet().y > 0.0,
                "{aim:?}: {:?}",
                pawn.feet()
            );
        }
    }
    for mut pawn in pawns(&level, [0.0, 400.0, 0.0]) {
        let mut fastest = 0.0_f32;
        pawn.walk_with(Vector::ZERO, 420, |pawn| {
            fastest = fastest.max(-pawn.body().velocity.y)
        });
        assert!(fastest > 99.0 && pawn.is_grounded());
        assert_near(pawn.feet(), Vector::ZERO, 0.03);
    }
}

#[test]
fn it_stays_crouched_under_a_low_ceiling() {
    for mut pawn in pawns(
        &floor().cuboid("Ceiling", [1.0, 1.3, -9.0], [4.0, 3.0, 9.0]),
        Vector::ZERO,
    ) {
        pawn.walk(EAST, 30);
        assert!(pawn.feet().x < 0.7, "it is too tall to walk in");
        pawn.hold("Crouch", true);
        pawn.walk(EAST, 45);
        pawn.hold("Crouch", false);
        pawn.jump();
        pawn.walk_with(EAST, 45, |pawn| {
            assert!(pawn.height() < 1.8 && pawn.feet().y < 0.1)
        });
        pawn.walk(EAST, 45);
        assert!(pawn.feet().x > 4.4 && pawn.height() == 1.8);
    }
}
