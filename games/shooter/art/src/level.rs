//! The works: a walled yard of 44 by 30 m, with two galleries and a bridge between them.
//!
//! North is -Z. Each team's end mirrors the other's, but that one has a lift where the other has a jump pad.

use crate::gltf::{Model, Node};
use crate::material::Material::*;
use crate::mesh::{Mesh, mesh};

/// The height of the upper floor, and of its underside.
const UPPER: f32 = 4.0;
const UNDER: f32 = 3.7;
const WALL: f32 = 8.5;

#[derive(Default)]
struct Works {
    solid: Mesh,
    /// What blocks nothing.
    trim: Mesh,
}

pub fn works() -> Model {
    let mut works = Works::default();
    works.yard();
    works.galleries();
    works.pump_room();
    works.skyline();
    for side in [-1.0, 1.0] {
        works.stairs(side);
        works.gas_holder(side);
        works.base(side);
    }
    works.lift_shaft();
    let meshes = [
        ("Solid", works.solid),
        ("Trim", works.trim),
        ("Lift", lift()),
        ("Door", door()),
        ("Pad", pad()),
    ];
    let meshes = meshes.map(|(name, mesh)| Node::new(name, [0.0; 3]).showing(mesh));
    Model::default().scene("Works", meshes.into_iter().chain(starts()).chain(pickups()))
}

impl Works {
    fn yard(&mut self) {
        self.solid
            .block(Flagstone, [-23.0, -1.0, -16.0], [23.0, 0.0, 16.0]);
        for side in [-1.0, 1.0] {
            let (x, z) = (22.0 * side, 15.0 * side);
            self.solid
                .block(Brick, [x, 0.0, -15.0], [x + side, WALL, 15.0])
                .block(Brick, [-23.0, 0.0, z], [23.0, WALL, z + side]);
            for (low, high, out) in [(0.0, 0.5, 0.06), (WALL - 0.1, WALL + 0.3, 0.3)] {
                self.trim
                    .block(
                        Stone,
                        [x - out * side, low, -15.0 + out],
                        [x + 0.5 * side, high, 15.0 - out],
                    )
                    .block(
                        Stone,
                        [-22.5, low, z - out * side],
                        [22.5, high, z + 0.5 * side],
                    );
            }
            for bay in -4..=4 {
                let x = bay as f32 * 4.8;
                self.window(|along, y, out| [x + along, y, z - out * side]);
            }
            for bay in -2..=2 {
                let z = bay as f32 * 4.8;
                self.window(|along, y, out| [x - out * side, y, z + along]);
            }
        }
    }

    /// `at` gives a place from how far it is along the wall, up it and out of it. A pier stands beside each window.
    fn window(&mut self, at: impl Fn(f32, f32, f32) -> [f32; 3]) {
        self.trim
            .block(Amber, at(-0.7, 5.6, 0.0), at(0.7, 7.4, 0.03))
            .block(Stone, at(-0.9, 5.4, 0.0), at(0.9, 5.6, 0.16))
            .block(Stone, at(-0.9, 7.4, 0.0), at(0.9, 7.7, 0.1))
            .block(Brick, at(2.05, 0.5, 0.0), at(2.75, WALL - 0.1, 0.14));
        for along in [-0.7, -0.23, 0.23, 0.7] {
            self.trim.block(
                Iron,
                at(along - 0.035, 5.6, 0.0),
                at(along + 0.035, 7.4, 0.07),
            );
        }
        for y in [6.2, 6.8] {
            self.trim
                .block(Iron, at(-0.7, y - 0.03, 0.0), at(0.7, y + 0.03, 0.06));
        }
    }

    fn galleries(&mut self) {
        self.solid
            .block(Tread, [-22.0, UNDER, -15.0], [22.0, UPPER, -10.0])
            .block(Tread, [-9.0, UNDER, 10.0], [9.0, UPPER, 15.0])
            .block(Tread, [-1.5, UNDER, -10.0], [1.5, UPPER, 10.0]);
        for side in [-1.0, 1.0] {
            self.solid.wedge(
                [Tread, Brick],
                [19.0 * side, 0.0, 11.5],
                [9.0 * side, UPPER, 15.0],
            );
            self.trim
                .block(
                    Hazard,
                    [1.5 * side, UPPER - 0.1, -10.25],
                    [19.0 * side, UPPER + 0.01, -9.99],
                )
                .block(
                    Iron,
                    [1.5 * side, UNDER - 0.3, -10.3],
                    [19.0 * side, UPPER - 0.1, -9.98],
                )
                .block(
                    Hazard,
                    [1.5 * side, UPPER - 0.1, 9.97],
                    [9.0 * side, UPPER + 0.01, 10.25],
                )
                .block(
                    Iron,
                    [1.3 * side, UNDER - 0.35, -10.0],
                    [1.54 * side, UPPER + 0.02, 10.0],
                )
                .rod(
                    Copper,
                    [0.7 * side, 3.45, -15.0],
                    [0.7 * side, 3.45, 10.0],
                    0.17,
                );
            for x in [4.0, 11.0, 16.0] {
                self.column(x * side, -10.3);
                self.trim.ball(Amber, [(x - 1.5) * side, 3.6, -12.5], 0.18);
            }
            for z in [-4.5, 4.5] {
                self.column(1.2 * side, z);
                self.solid.block(
                    Riveted,
                    [1.38 * side, UPPER, z - 2.0],
                    [1.5 * side, UPPER + 1.0, z + 2.0],
                );
                self.trim.rod(
                    Brass,
                    [1.44 * side, UPPER + 1.03, z - 2.1],
                    [1.44 * side, UPPER + 1.03, z + 2.1],
                    0.08,
                );
            }
            self.crate_at(6.0 * side, UPPER, -14.0, 1.0);
            self.crate_at(13.0 * side, UPPER, -10.9, 1.0);
        }
        self.trim
            .rod(Copper, [-22.0, 2.7, -14.7], [22.0, 2.7, -14.7], 0.2);
        // A boiler under the bridge breaks the line from one end to the other.
        let boiler = [
            [0.0, 0.0],
            [0.05, 0.7],
            [0.14, 1.1],
            [0.86, 1.1],
            [0.95, 0.7],
            [1.0, 0.0],
        ];
        self.solid
            .lathe(Copper, [0.0, 1.4, -2.8], [0.0, 1.4, 2.8], &boiler)
            .block(Iron, [-1.15, 0.0, -2.1], [1.15, 1.2, 2.1]);
        for z in [-1.7, 0.0, 1.7] {
            self.trim
                .rod(Brass, [0.0, 1.4, z - 0.08], [0.0, 1.4, z + 0.08], 1.14)
                .rod(Iron, [0.0, 2.4, z], [0.0, UNDER, z], 0.16)
                .block(
                    Amber,
                    [-1.17, 0.35, z * 0.7 - 0.3],
                    [1.17, 0.55, z * 0.7 + 0.3],
                );
        }
    }

    fn column(&mut self, x: f32, z: f32) {
        self.solid
            .rounded(Iron, [x, UNDER / 2.0, z], [0.4, UNDER, 0.4], 0.0);
        self.trim
            .rounded(Iron, [x, 0.2, z], [0.56, 0.5, 0.56], 0.06)
            .rounded(Brass, [x, 3.0, z], [0.48, 0.14, 0.48], 0.03);
    }

    fn pump_room(&mut self) {
        self.solid
            .block(Brick, [-1.3, 2.8, 10.0], [1.3, UNDER, 10.4]);
        self.trim
            .block(Hazard, [-1.55, 2.79, 9.94], [1.55, 3.05, 10.46]);
        for side in [-1.0, 1.0] {
            self.solid
                .block(Brick, [1.3 * side, 0.0, 10.0], [9.0 * side, UNDER, 10.4])
                .block(Brick, [8.6 * side, 0.0, 10.4], [9.0 * side, UNDER, 15.0])
                .rod(
                    Riveted,
                    [5.5 * side, 0.0, 13.8],
                    [5.5 * side, 2.2, 13.8],
                    0.9,
                );
            self.trim
                .block(Hazard, [1.29 * side, 0.0, 9.94], [1.55 * side, 2.79, 10.46])
                .ball(Amber, [2.2 * side, 2.6, 9.92], 0.15)
                .ball(Brass, [5.5 * side, 2.2, 13.8], 0.5)
                .rod(
                    Copper,
                    [5.5 * side, 2.2, 13.8],
                    [5.5 * side, UNDER, 13.8],
                    0.15,
                );
        }
    }

    fn stairs(&mut self, side: f32) {
        const STEPS: u8 = 20;
        for step in 0..STEPS {
            let (z, top) = (
                -2.0 - 0.4 * f32::from(step),
                UPPER * f32::from(step + 1) / f32::from(STEPS),
            );
            self.solid.block(
                Flagstone,
                [19.0 * side, 0.0, z - 0.4],
                [22.0 * side, top, z],
            );
            self.trim.block(
                Iron,
                [18.99 * side, top - 0.05, z - 0.07],
                [22.0 * side, top + 0.005, z + 0.02],
            );
        }
    }

    fn gas_holder(&mut self, side: f32) {
        let (x, z) = (9.0 * side, 2.5);
        let dome = [
            [0.0, 2.625],
            [0.88, 2.625],
            [0.95, 1.9],
            [0.99, 0.9],
            [1.0, 0.0],
        ];
        self.solid.lathe(Riveted, [x, 0.0, z], [x, 6.25, z], &dome);
        for y in [0.0, 2.68, 5.35] {
            self.trim.rod(Iron, [x, y, z], [x, y + 0.16, z], 2.7);
        }
        self.trim
            .rod(Copper, [x, 6.0, z], [x, 7.2, z], 0.25)
            .ball(Brass, [x, 7.2, z], 0.36)
            .rod(Copper, [x, 7.2, z], [22.0 * side, 7.2, z], 0.22);
    }

    /// Cover, in the colour of the team that starts behind it.
    fn base(&mut self, side: f32) {
        let colour = if side < 0.0 { Copper } else { Blue };
        self.solid
            .block(Brick, [15.5 * side, 0.0, 0.5], [16.1 * side, 2.4, 7.0]);
        self.trim
            .rounded(Stone, [15.8 * side, 2.48, 3.75], [0.8, 0.2, 6.7], 0.04)
            .block(colour, [15.47 * side, 1.3, 0.47], [16.13 * side, 1.8, 7.03]);
        for z in [0.0, 4.8, 9.6] {
            self.trim
                .block(
                    colour,
                    [21.9 * side, 1.6, z - 0.8],
                    [22.0 * side, 4.8, z + 0.8],
                )
                .rod(Ivory, [21.87 * side, 3.6, z], [22.0 * side, 3.6, z], 0.45)
                .rod(
                    Brass,
                    [21.85 * side, 4.85, z - 1.0],
                    [21.85 * side, 4.85, z + 1.0],
                    0.06,
                );
        }
        self.crate_at(13.5 * side, 0.0, -4.5, 2.0);
        self.crate_at(11.9 * side, 0.0, -4.0, 1.0);
        self.crate_at(4.5 * side, 0.0, 7.5, 1.0);
        self.crate_at(7.5 * side, 0.0, -13.5, 2.0);
    }

    fn crate_at(&mut self, x: f32, floor: f32, z: f32, size: f32) {
        let (y, half) = (floor + size / 2.0, size / 2.0 - 0.04);
        self.solid.rounded(Planks, [x, y, z], [size; 3], 0.0);
        for [a, b] in [[half, half], [half, -half], [-half, half], [-half, -half]] {
            self.trim
                .rounded(Wood, [x + a, y, z + b], [0.13, size + 0.06, 0.13], 0.0)
                .rounded(Wood, [x, y + a, z + b], [size, 0.12, 0.12], 0.0)
                .rounded(Wood, [x + a, y + b, z], [0.12, 0.12, size], 0.0);
        }
    }

    fn lift_shaft(&mut self) {
        for x in [-9.62, -6.38] {
            self.trim
                .rod(Steel, [x, 0.0, -9.8], [x, 6.4, -9.8], 0.09)
                .ball(Cyan, [x, 6.5, -9.8], 0.16);
        }
        self.trim
            .rod(Steel, [-9.62, 6.25, -9.8], [-6.38, 6.25, -9.8], 0.09);
    }

    fn skyline(&mut self) {
        for (x, z, height) in [
            (-14.0, -24.0, 26.0),
            (-8.0, -27.0, 21.0),
            (31.0, 9.0, 24.0),
            (6.0, 27.0, 22.0),
            (-33.0, 12.0, 25.0),
        ] {
            self.trim
                .lathe(
                    Brick,
                    [x, 0.0, z],
                    [x, height, z],
                    &[[0.0, 1.9], [1.0, 1.1]],
                )
                .rod(Stone, [x, height - 1.2, z], [x, height, z], 1.35)
                .rod(Iron, [x, height * 0.7, z], [x, height * 0.7 + 0.3, z], 1.4);
        }
        for (x, z) in [(13.0, -29.0), (-17.0, 30.0)] {
            self.trim.lathe(
                Riveted,
                [x, 0.0, z],
                [x, 18.0, z],
                &[[0.0, 8.75], [0.88, 8.75], [0.97, 5.0], [1.0, 0.0]],
            );
            for post in 0..12u8 {
                let place = |post: u8, y| {
                    let (sin, cos) = (f32::from(post) * 30.0).to_radians().sin_cos();
                    [x + 9.3 * cos, y, z + 9.3 * sin]
                };
                self.trim
                    .rod(Iron, place(post, 0.0), place(post, 21.0), 0.22)
                    .rod(Iron, place(post, 20.5), place(post + 1, 20.5), 0.16)
                    .rod(Iron, place(post, 20.5), place(post + 1, 15.5), 0.08);
            }
        }
    }
}

fn lift() -> Mesh {
    mesh(|it| {
        it.block(Hazard, [-9.5, -0.1, -9.97], [-6.5, 0.14, -7.0])
            .block(Tread, [-9.25, 0.0, -9.72], [-6.75, 0.15, -7.25])
    })
}

fn door() -> Mesh {
    mesh(|it| {
        it.block(Riveted, [-1.3, 0.0, 10.12], [1.3, 2.8, 10.28])
            .rod(Brass, [0.0, 1.7, 10.08], [0.0, 1.7, 10.32], 0.38)
            .rod(Cyan, [0.0, 1.7, 10.06], [0.0, 1.7, 10.34], 0.28)
    })
}

fn pad() -> Mesh {
    let at = |y| [8.0, y, -5.8];
    mesh(|it| {
        it.lathe(
            Hazard,
            at(0.0),
            at(0.12),
            &[[0.0, 1.1], [1.0, 0.9], [1.0, 0.0]],
        )
        .rod(Cyan, at(0.0), at(0.13), 0.72)
        .rod(Iron, at(0.0), at(0.14), 0.55)
        .rod(Cyan, at(0.0), at(0.15), 0.3)
    })
}

fn starts() -> impl Iterator<Item = Node> {
    let places = [
        [19.5, 0.0, -0.5],
        [18.0, 0.0, 8.5],
        [20.5, 0.0, 9.5],
        [17.5, 0.0, -3.0],
        [19.5, 0.0, 4.0],
        [20.0, UPPER, -12.5],
    ];
    [("Copper", -1.0), ("Steam", 1.0)]
        .into_iter()
        .flat_map(move |(team, side)| {
            let start = move |(index, [x, y, z]): (usize, [f32; 3])| {
                Node::new(format!("{team}Start{index}"), [x * side, y, z]).facing(-side, 0.0)
            };
            places.into_iter().enumerate().map(start)
        })
}

fn pickups() -> impl Iterator<Item = Node> {
    let places = [
        ("HealthWest", [-13.0, 0.0, -12.5]),
        ("HealthEast", [13.0, 0.0, -12.5]),
        ("HealthSouth", [0.0, UPPER, 13.0]),
        ("AmmoWest", [-9.0, 0.0, 7.8]),
        ("AmmoEast", [9.0, 0.0, 7.8]),
        ("AmmoLift", [-9.5, UPPER, -13.0]),
        ("AmmoPad", [9.5, UPPER, -13.0]),
        ("Rockets", [0.0, UPPER, 0.0]),
        ("Armour", [0.0, 0.0, 13.2]),
    ];
    places
        .into_iter()
        .map(|(name, [x, y, z])| Node::new(name, [x, y + 0.8, z]))
}
