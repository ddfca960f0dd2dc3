//! The stoker, an automaton of 1.8 m who faces -Z, and its arms as it sees them itself.

use crate::clips;
use crate::gltf::{Model, Node};
use crate::material::Material::*;
use crate::mesh::mesh;
use crate::weapons::arms;

pub fn figure() -> Model {
    let pelvis = mesh(|it| {
        it.rounded(Iron, [0.0; 3], [0.34, 0.17, 0.24], 0.04)
            .rounded(Leather, [0.0, 0.06, 0.0], [0.37, 0.07, 0.27], 0.02)
            .rounded(Brass, [0.0, 0.06, -0.135], [0.09, 0.08, 0.02], 0.008)
    });
    let hips = Node::new("Hips", [0.0, 0.92, 0.0])
        .showing(pelvis)
        .holding([leg("Left", -0.12), leg("Right", 0.12), torso()]);
    let joints = [
        "Hips",
        "Spine",
        "Arms",
        "LeftArm",
        "LeftThigh",
        "LeftShin",
        "RightThigh",
        "RightShin",
    ];
    Model::default()
        .scene("Figure", [Node::new("Figure", [0.0; 3]).holding([hips])])
        .animated(&joints, clips::gaits().into_iter().chain(clips::montages()))
}

/// Its origin is the eye.
pub fn hands() -> Model {
    let sway = Node::new("Sway", [0.07, -0.17, -0.22]).holding([arms()]);
    Model::default()
        .scene("Hands", [Node::new("Hands", [0.0; 3]).holding([sway])])
        .animated(
            &["Sway", "Arms", "LeftArm"],
            clips::sways().into_iter().chain(clips::montages()),
        )
}

fn leg(side: &str, x: f32) -> Node {
    let thigh = mesh(|it| {
        it.ball(Brass, [0.0; 3], 0.08)
            .rounded(Paint, [0.0, -0.2, 0.0], [0.17, 0.32, 0.19], 0.04)
    });
    let shin = mesh(|it| {
        it.ball(Brass, [0.0; 3], 0.075)
            .rod(Steel, [0.0; 3], [0.0, -0.38, 0.0], 0.045)
            .rounded(Iron, [0.0, -0.22, -0.01], [0.15, 0.27, 0.16], 0.035)
            .rounded(Leather, [0.0, -0.405, -0.05], [0.16, 0.11, 0.3], 0.035)
    });
    let shin = Node::new(format!("{side}Shin"), [0.0, -0.42, 0.0]).showing(shin);
    Node::new(format!("{side}Thigh"), [x, -0.04, 0.0])
        .showing(thigh)
        .holding([shin])
}

/// The game tilts `Aim` with the pawn's aim, and shows the pack of its class.
fn torso() -> Node {
    let chest = mesh(|it| {
        it.rod(Steel, [0.0; 3], [0.0, 0.15, 0.0], 0.12)
            .rounded(Paint, [0.0, 0.25, 0.0], [0.46, 0.34, 0.3], 0.07)
            .rod(Brass, [0.0, 0.27, -0.1], [0.0, 0.27, -0.165], 0.085)
            .rod(Lamp, [0.0, 0.27, -0.1], [0.0, 0.27, -0.172], 0.06)
            .rod(Iron, [0.0, 0.4, 0.0], [0.0, 0.47, 0.0], 0.09)
            .ball(Paint, [-0.28, 0.36, 0.0], 0.11)
            .ball(Paint, [0.28, 0.36, 0.0], 0.11)
    });
    let head = mesh(|it| {
        it.ball(Steel, [0.0, 0.13, 0.0], 0.165)
            .rounded(Iron, [0.0, 0.14, -0.105], [0.26, 0.1, 0.13], 0.03)
            .rounded(Lamp, [0.0, 0.14, -0.16], [0.2, 0.04, 0.03], 0.01)
            .rounded(Paint, [0.0, 0.25, 0.01], [0.06, 0.13, 0.28], 0.025)
            .rod(Brass, [-0.18, 0.12, 0.0], [0.18, 0.12, 0.0], 0.055)
    });
    let tank = [
        [0.0, 0.0],
        [0.08, 0.08],
        [0.2, 0.1],
        [0.8, 0.1],
        [0.92, 0.08],
        [1.0, 0.0],
    ];
    let bulwark = mesh(|it| {
        it.lathe(Copper, [-0.11, 0.0, 0.23], [-0.11, 0.55, 0.23], &tank)
            .lathe(Copper, [0.11, 0.0, 0.23], [0.11, 0.55, 0.23], &tank)
            .rounded(Iron, [-0.31, 0.44, 0.0], [0.2, 0.08, 0.26], 0.03)
            .rounded(Iron, [0.31, 0.44, 0.0], [0.2, 0.08, 0.26], 0.03)
    });
    let runner = mesh(|it| {
        it.rod(Brass, [0.0, 0.28, 0.12], [0.0, 0.28, 0.22], 0.17)
            .rod(Ivory, [0.0, 0.28, 0.12], [0.0, 0.28, 0.225], 0.14)
            .block(Iron, [-0.01, 0.27, 0.2], [0.01, 0.4, 0.235])
            .block(Iron, [-0.01, 0.27, 0.2], [0.09, 0.29, 0.235])
    });
    Node::new("Spine", [0.0, 0.08, 0.0])
        .showing(chest)
        .holding([
            Node::new("Head", [0.0, 0.45, 0.0]).showing(head),
            Node::new("Aim", [0.0, 0.35, 0.0]).holding([arms()]),
            Node::new("Bulwark", [0.0; 3]).showing(bulwark),
            Node::new("Runner", [0.0; 3]).showing(runner),
        ])
}
