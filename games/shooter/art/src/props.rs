//! Pickups and projectiles. Each is a scene, which has the name of its zone or projectile.

use crate::gltf::{Model, Node};
use crate::material::Material::*;
use crate::mesh::{Mesh, mesh};

pub fn props() -> Model {
    let health = mesh(|it| {
        it.rounded(Ivory, [0.0; 3], [0.52, 0.4, 0.2], 0.05)
            .rounded(Olive, [0.0; 3], [0.28, 0.09, 0.22], 0.0)
            .rounded(Olive, [0.0; 3], [0.09, 0.28, 0.221], 0.0)
            .rounded(Leather, [0.0, 0.22, 0.0], [0.22, 0.06, 0.05], 0.02)
    });
    let mut ammo = mesh(|it| {
        it.rounded(Olive, [0.0, -0.1, 0.0], [0.5, 0.26, 0.22], 0.03)
            .rounded(Amber, [0.0, -0.1, 0.0], [0.36, 0.05, 0.23], 0.0)
    });
    for x in [-0.17, -0.057, 0.057, 0.17] {
        ammo.lathe(
            Brass,
            [x, 0.0, 0.0],
            [x, 0.26, 0.0],
            &[[0.0, 0.042], [0.6, 0.042], [0.85, 0.026], [1.0, 0.0]],
        );
    }
    let armour = mesh(|it| {
        it.rounded(Blue, [0.0; 3], [0.46, 0.5, 0.24], 0.09)
            .ball(Steel, [-0.27, 0.17, 0.0], 0.12)
            .ball(Steel, [0.27, 0.17, 0.0], 0.12)
            .rod(Cyan, [0.0, 0.04, -0.13], [0.0, 0.04, 0.13], 0.09)
    });
    let rockets = mesh(|it| {
        rocket(it, [-0.11, -0.3, 0.0], [-0.11, 0.35, 0.0]);
        rocket(it, [0.11, -0.3, 0.0], [0.11, 0.35, 0.0])
    });
    let grenade = mesh(|it| {
        it.ball(Iron, [0.0; 3], 0.11)
            .rod(Amber, [0.0, -0.02, 0.0], [0.0, 0.02, 0.0], 0.115)
            .rod(Brass, [0.0; 3], [0.0, 0.15, 0.0], 0.035)
    });
    let scenes = [
        ("HealthKit", health),
        ("AmmoBox", ammo),
        ("ArmourPlate", armour),
        ("RocketPack", rockets),
        (
            "Rocket",
            mesh(|it| {
                rocket(it, [0.0, 0.0, 0.1], [0.0, 0.0, -0.45]).lathe(
                    Amber,
                    [0.0, 0.0, 0.1],
                    [0.0, 0.0, 0.7],
                    &[[0.0, 0.04], [0.2, 0.08], [1.0, 0.0]],
                )
            }),
        ),
        ("Grenade", grenade),
    ];
    scenes
        .into_iter()
        .fold(Model::default(), |model, (name, mesh)| {
            model.scene(name, [Node::new(name, [0.0; 3]).showing(mesh)])
        })
}

fn rocket(mesh: &mut Mesh, tail: [f32; 3], nose: [f32; 3]) -> &mut Mesh {
    mesh.lathe(
        Ivory,
        tail,
        nose,
        &[[0.0, 0.0], [0.0, 0.085], [0.15, 0.055], [0.65, 0.065]],
    )
    .lathe(Red, tail, nose, &[[0.65, 0.065], [0.85, 0.045], [1.0, 0.0]])
}
