//! Reading levels, and moving and finding paths in them. Every level is generated.

mod broken_files;
mod collision;
mod determinism;
mod maps;
mod paths;
mod pawn;
mod random_walks;
mod reading;
mod travelling;
mod walking;

use gasworks::Vector;
use gasworks::level::Triangle;
use gasworks_physics::generate::LevelBuilder;

const FAR_AWAY: Vector = Vector::new(5000.0, 300.0, -5000.0);
const ORIGINS: [Vector; 2] = [Vector::ZERO, FAR_AWAY];

const EAST: Vector = Vector::new(1.0, 0.0, 0.0);
const SOUTH: Vector = Vector::new(0.0, 0.0, 1.0);

fn floor() -> LevelBuilder {
    LevelBuilder::default().cuboid("Floor", [-20.0, -1.0, -20.0], [20.0, 0.0, 20.0])
}

fn quad(corners: [[f32; 3]; 4]) -> [Triangle; 2] {
    let [a, b, c, d] = corners.map(Vector::from);
    [[a, b, c], [a, c, d]]
}

/// A sheet of `count` by `count` squares, whose corners `point` places.
fn sheet(count: u8, point: impl Fn(f32, f32) -> [f32; 3]) -> Vec<Triangle> {
    let squares = (0..count).flat_map(|u| (0..count).map(move |v| (f32::from(u), f32::from(v))));
    squares
        .flat_map(|(u, v)| {
            quad([
                point(u, v),
                point(u, v + 1.0),
                point(u + 1.0, v + 1.0),
                point(u + 1.0, v),
            ])
        })
        .collect()
}

/// A walled yard with stairs and a ramp to a balcony, crates, a tunnel, a steep bank and a hill.
fn yard() -> LevelBuilder {
    let hill = |u: f32, v: f32| [u - 14.0, (u * (8.0 - u) * v * (8.0 - v)) / 200.0, v + 6.0];
    floor()
        .cuboid("West", [-16.0, 0.0, -16.0], [-15.0, 30.0, 16.0])
        .cuboid("East", [15.0, 0.0, -16.0], [16.0, 30.0, 16.0])
        .cuboid("North", [-16.0, 0.0, -16.0], [16.0, 30.0, -15.0])
        .cuboid("South", [-16.0, 0.0, 15.0], [16.0, 30.0, 16.0])
        .cuboid("Balcony", [5.0, 2.8, -15.0], [15.0, 3.0, 0.0])
        .stairs("Stairs", [0.0, 0.0, -12.0], [5.0, 3.0, -12.0], 3.0, 15)
        .ramp("Ramp", [12.0, 0.0, 6.0], [12.0, 3.0, 0.0], 3.0)
        .stairs("Askew", [-4.0, 0.0, -4.0], [-7.0, 1.5, -8.0], 3.0, 5)
        .ramp("Bank", [2.0, 0.0, 11.0], [3.0, 4.0, 13.0], 5.0)
        .cuboid("Crate", [0.0, 0.0, 2.0], [2.0, 0.8, 4.0])
        .cuboid("Kerb", [-3.0, 0.0, 2.0], [0.0, 0.3, 4.0])
        .cuboid("Tunnel", [-14.0, 1.4, -3.0], [-10.0, 1.6, 1.0])
        .mesh(
            "Screen",
            quad([
                [6.0, 0.0, 3.0],
                [8.0, 0.0, 9.0],
                [8.0, 3.0, 9.0],
                [6.0, 3.0, 3.0],
            ]),
        )
        .mesh("Hill", sheet(8, hill))
}

fn between(rng: &mut fastrand::Rng, least: f32, most: f32) -> f32 {
    least + rng.f32() * (most - least)
}

fn in_cube(rng: &mut fastrand::Rng, half_size: f32) -> Vector {
    [(); 3].map(|()| between(rng, -half_size, half_size)).into()
}

#[track_caller]
fn assert_near(actual: impl Into<Vector>, expected: impl Into<Vector>, within: f32) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!(
        actual.distance(expected) <= within,
        "{actual:?} is not within {within} of {expected:?}"
    );
}
