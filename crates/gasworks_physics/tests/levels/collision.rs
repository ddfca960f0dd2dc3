//! Rays, spheres and capsules against triangles.

use fastrand::Rng;
use gasworks::level::{Collision, Physics, Triangle};
use gasworks::{CapsuleSweep, Hit, Sweep, Vector, Wall};
use gasworks_physics::Parry;

use crate::{EAST, ORIGINS, assert_near, floor, in_cube, sheet};

fn sweep(walls: &Collision, from: Vector, to: Vector, radius: f32) -> Option<Hit> {
    let mut hits = Vec::new();
    walls.sweep(&Sweep::new(from, to, radius), &mut hits);
    hits.pop()
}

fn capsule_hits(walls: &Collision, sweep: CapsuleSweep) -> Vec<Hit> {
    let mut hits = Vec::new();
    walls.sweep_capsule(&sweep, &mut hits);
    hits
}

#[test]
fn a_triangle_stops_rays_and_spheres_from_both_sides() {
    for origin in ORIGINS {
        let walls = Parry.collision(&sheet(1, |u, v| {
            (origin + Vector::new(4.0 * u - 1.0, 0.0, 4.0 * v - 1.0)).into()
        }));
        for (side, radius) in [
            (Vector::UP, 0.0),
            (-Vector::UP, 0.0),
            (Vector::UP, 0.5),
            (-Vector::UP, 0.5),
        ] {
            let hit = sweep(&walls, origin + side * 2.0, origin - side * 2.0, radius).unwrap();
            assert_eq!(
                (hit.point, hit.normal, hit.distance),
                (origin, side, 2.0 - radius)
            );
            assert_eq!(
                sweep(&walls, origin + side * 2.0, origin + side * 0.6, radius),
                None
            );
        }
    }
}

#[test]
fn a_sweep_that_starts_in_a_wall_touches_at_once_and_one_that_leaves_or_slides_does_not() {
    for origin in ORIGINS {
        let walls = Parry.collision(&floor().moved_by(origin).triangles());
        for radius in [0.0, 0.5] {
            let resting = origin + Vector::UP * radius;
            assert_eq!(sweep(&walls, resting, resting + Vector::UP, radius), None);
            assert_eq!(
                sweep(&walls, resting - EAST, resting + EAST * 9.0, radius),
                None
            );
            assert_eq!(
                sweep(&walls, resting, resting - Vector::UP * 0.1, radius)
                    .unwrap()
                    .distance,
                0.0
            );
        }
        let sunk = origin + Vector::UP * 0.25;
        for to in [sunk, sunk + Vector::UP, sunk + EAST] {
            let hit = sweep(&walls, sunk, to, 0.5).unwrap();
            assert_eq!((hit.normal, hit.distance), (Vector::UP, 0.0));
        }
    }
}

#[test]
fn no_ray_slips_through_a_shared_edge_or_corner() {
    let mut rng = Rng::with_seed(0);
    for origin in ORIGINS {
        let point = |u: f32, v: f32| origin + Vector::new(0.75 * u, 0.125 * (u * v % 3.0), 0.5 * v);
        let walls = Parry.collision(&sheet(8, |u, v| point(u, v).into()));
        for _ in 0..2000 {
            let (u, v) = (f32::from(rng.u8(1..7)), f32::from(rng.u8(1..7)));
            let other = rng
                .choice([
                    point(u + 1.0, v),
                    point(u, v + 1.0),
                    point(u + 1.0, v + 1.0),
                ])
                .unwrap();
            let target = point(u, v).lerp(other, f32::from(rng.u8(..4)) / 4.0);
            let way = Vector::new(
                f32::from(rng.i8(-8..8)) / 16.0,
                2.0,
                f32::from(rng.i8(-8..8)) / 16.0,
            );
            for radius in [0.0, 1e-7] {
                assert_near(
                    sweep(&walls, target + way, target - way, radius)
                        .unwrap()
                        .point,
                    target,
                    2e-3,
                );
            }
        }
    }
}

#[test]
fn a_capsule_meets_the_triangles_of_a_box_where_it_meets_the_box() {
    let (mut rng, mut count) = (Rng::with_seed(1), 0);
    for origin in ORIGINS {
        let wall = Wall::new(
            origin - Vector::new(1.0, 0.5, 2.0),
            origin + Vector::new(1.0, 0.5, 0.25),
        );
        let walls = Parry.collision(&wall.triangles());
        for _ in 0..2000 {
            let path = CapsuleSweep::new(
                origin + in_cube(&mut rng, 3.0),
                in_cube(&mut rng, 4.0),
                0.4,
                0.5,
            );
            if wall
                .swept_by_capsule(&CapsuleSweep::new(path.from, Vector::ZERO, 0.41, 0.5))
                .is_some()
            {
                continue;
            }
            let (expected, hit) = (
                wall.swept_by_capsule(&path),
                capsule_hits(&walls, path).pop(),
            );
            assert_eq!(hit.is_some(), expected.is_some(), "{path:?}");
            if let Some((hit, expected)) = hit.zip(expected) {
                assert!((hit.distance - expected.distance).abs() < 2e-3, "{path:?}");
                assert_near(hit.normal, expected.normal, 0.03);
                count += 1;
            }
        }
    }
    assert!(count > 300);
}

#[test]
fn a_capsule_at_rest_gets_every_wall_and_a_moving_one_only_those_that_it_enters() {
    let walls = Parry.collision(
        &floor()
            .cuboid("Wall", [0.3, 0.0, -9.0], [2.0, 9.0, 20.0])
            .triangles(),
    );
    let normals = |shift| {
        let hits = capsule_hits(
            &walls,
            CapsuleSweep::new([0.0, 0.8, 5.0].into(), shift, 0.4, 0.5),
        );
        Vec::from_iter(hits.into_iter().map(|it| it.normal))
    };
    assert!(normals(Vector::ZERO).contains(&Vector::UP) && normals(Vector::ZERO).contains(&-EAST));
    assert_eq!(normals(EAST + Vector::UP), [-EAST]);
    assert_eq!(normals(Vector::UP - EAST), []);
}

#[test]
fn degenerate_triangles_and_queries_do_no_harm() {
    let mut triangles: Vec<Triangle> = vec![
        [Vector::UP; 3],
        [Vector::UP, Vector::UP + EAST, Vector::UP - EAST],
        [EAST * f32::NAN; 3],
    ];
    assert_eq!(
        sweep(
            &Parry.collision(&triangles),
            Vector::UP * 2.0,
            Vector::ZERO,
            0.5
        ),
        None
    );
    triangles.extend(std::iter::repeat_n(floor().triangles(), 500).flatten());
    let walls = Parry.collision(&triangles);
    assert_eq!(
        sweep(&walls, Vector::UP * 2.0, -Vector::UP, 0.5)
            .unwrap()
            .distance,
        1.5
    );
    for bad in [f32::NAN, f32::INFINITY] {
        assert_eq!(sweep(&walls, Vector::UP, EAST * bad, 0.0), None);
        assert_eq!(
            capsule_hits(&walls, CapsuleSweep::new(EAST * bad, EAST, 0.4, 0.5)),
            []
        );
    }
}
