//! The guns, and the arms that hold them. They point along -Z.

use crate::gltf::Node;
use crate::material::Material::*;
use crate::mesh::{Mesh, mesh};

/// The top of a gun's grip, from the middle of the shoulders.
const GRIP: [f32; 3] = [0.15, -0.07, -0.33];

/// The game shows one gun at a time, by its item's name.
pub fn arms() -> Node {
    let guns = [
        ("Rifle", rifle()),
        ("Scattergun", scattergun()),
        ("Launcher", launcher()),
    ];
    let guns = guns.map(|(name, gun)| Node::new(name, GRIP).showing(gun));
    let right = arm(
        [0.28, 0.0, 0.02],
        [0.3, -0.25, -0.08],
        [0.155, -0.14, -0.29],
    );
    let left = arm([0.0; 3], [0.09, -0.24, -0.27], [0.39, -0.125, -0.58]);
    Node::new("Arms", [0.0; 3])
        .showing(right)
        .holding(guns)
        .holding([
            Node::new("LeftArm", [-0.26, 0.0, 0.0]).showing(left),
            Node::new("Muzzle", [GRIP[0], GRIP[1] + 0.05, GRIP[2] - 0.6]),
        ])
}

fn arm(shoulder: [f32; 3], elbow: [f32; 3], hand: [f32; 3]) -> Mesh {
    mesh(|it| {
        it.rod(Iron, shoulder, elbow, 0.05)
            .ball(Brass, elbow, 0.06)
            .lathe(
                Paint,
                elbow,
                hand,
                &[[0.08, 0.0], [0.08, 0.056], [0.35, 0.06], [0.72, 0.044]],
            )
            .lathe(
                Brass,
                elbow,
                hand,
                &[[0.7, 0.0], [0.7, 0.05], [0.78, 0.05], [0.78, 0.0]],
            )
            .rod(Iron, elbow, hand, 0.028)
            .rounded(Leather, hand, [0.085, 0.08, 0.1], 0.022)
    })
}

fn grip(gun: &mut Mesh) -> &mut Mesh {
    gun.rounded(Wood, [0.0, -0.06, 0.03], [0.04, 0.13, 0.055], 0.012)
}

fn rifle() -> Mesh {
    let mut gun = mesh(|it| {
        grip(it)
            .rounded(Iron, [0.0, 0.035, -0.07], [0.062, 0.09, 0.3], 0.012)
            .rounded(Wood, [0.0, 0.012, 0.18], [0.048, 0.09, 0.22], 0.018)
            .rounded(Wood, [0.0, 0.0, -0.29], [0.058, 0.055, 0.17], 0.016)
            .rounded(Steel, [0.0, -0.07, -0.12], [0.034, 0.14, 0.065], 0.008)
            .rod(Steel, [0.0, 0.05, -0.2], [0.0, 0.05, -0.58], 0.014)
            .rod(Iron, [0.0, 0.05, -0.53], [0.0, 0.05, -0.6], 0.022)
            .rod(Copper, [-0.04, 0.04, -0.03], [-0.04, 0.04, -0.19], 0.018)
            .rod(Amber, [-0.04, 0.04, -0.07], [-0.04, 0.04, -0.15], 0.0195)
            .rounded(Steel, [0.0, 0.085, -0.08], [0.022, 0.012, 0.22], 0.003)
            .rounded(Brass, [0.0, 0.1, -0.01], [0.034, 0.022, 0.012], 0.004)
            .rounded(Brass, [0.0, 0.085, -0.55], [0.007, 0.035, 0.014], 0.002)
    });
    for ring in 0..6u8 {
        let z = -0.25 - 0.04 * f32::from(ring);
        gun.rod(Brass, [0.0, 0.05, z], [0.0, 0.05, z - 0.014], 0.027);
    }
    gun
}

fn scattergun() -> Mesh {
    let mut gun = mesh(|it| {
        grip(it)
            .rounded(Brass, [0.0, 0.03, -0.04], [0.088, 0.085, 0.2], 0.018)
            .rounded(Wood, [0.0, 0.005, 0.17], [0.055, 0.1, 0.24], 0.02)
            .rounded(Wood, [0.0, 0.005, -0.28], [0.095, 0.055, 0.22], 0.02)
            .rounded(Iron, [0.0, 0.06, -0.42], [0.108, 0.062, 0.025], 0.012)
            .ball(Amber, [0.0, 0.088, -0.53], 0.008)
    });
    for x in [-0.025, 0.025] {
        let flared = [
            [0.0, 0.0],
            [0.0, 0.026],
            [0.88, 0.023],
            [1.0, 0.034],
            [0.9, 0.0],
        ];
        gun.lathe(Steel, [x, 0.06, -0.1], [x, 0.06, -0.6], &flared)
            .rounded(Iron, [x, 0.083, 0.02], [0.012, 0.035, 0.025], 0.004)
            .rod(
                Red,
                [-0.052, 0.0, x - 0.05],
                [-0.052, 0.055, x - 0.05],
                0.012,
            );
    }
    gun
}

fn launcher() -> Mesh {
    let tube = [
        [0.0, 0.0],
        [0.0, 0.04],
        [0.08, 0.058],
        [0.86, 0.058],
        [1.0, 0.085],
        [0.9, 0.0],
    ];
    let mut gun = mesh(|it| {
        grip(it)
            .lathe(Olive, [0.0, 0.05, 0.16], [0.0, 0.05, -0.6], &tube)
            .rod(Red, [0.0, 0.05, -0.43], [0.0, 0.05, -0.48], 0.061)
            .rounded(Iron, [-0.07, 0.1, -0.2], [0.04, 0.05, 0.09], 0.008)
            .rounded(Cyan, [-0.07, 0.1, -0.157], [0.026, 0.034, 0.01], 0.002)
            .rounded(Wood, [0.0, -0.02, -0.27], [0.06, 0.05, 0.16], 0.015)
    });
    for z in [0.02, -0.12, -0.34] {
        gun.rod(Brass, [0.0, 0.05, z], [0.0, 0.05, z - 0.025], 0.064);
    }
    gun
}
