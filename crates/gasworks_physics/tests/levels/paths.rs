//! Baking navigation meshes, and searching them.

use std::sync::Arc;

use fastrand::Rng;
use gasworks::level::{Agent, Leaps, Leg, Navigation, Physics, Triangle, Waypoint};
use gasworks::{CapsuleSweep, Content, Vector};
use gasworks_physics::generate::LevelBuilder;
use gasworks_physics::{BakeError, Parry};

use crate::{EAST, ORIGINS, assert_near, between, floor, quad, yard};

const AGENT: Agent = Agent {
    radius: 0.4,
    height: 1.8,
    step: 0.4,
    slope: 45.0,
};
const ATHLETE: Leaps = Leaps {
    jump_height: 1.0,
    jump_distance: 3.0,
    drop: 4.0,
};

fn bake(level: &LevelBuilder, agent: Agent) -> Arc<dyn Navigation> {
    Parry.bake(&level.triangles(), agent).unwrap()
}

fn refusal(triangles: &[Triangle], agent: Agent) -> BakeError {
    *Parry
        .bake(triangles, agent)
        .err()
        .unwrap()
        .downcast()
        .unwrap()
}

fn end(path: &[Waypoint]) -> Vector {
    path.last().unwrap().position
}

fn length(from: Vector, path: &[Waypoint]) -> f32 {
    path.iter()
        .fold((0.0, from), |(sum, at), next| {
            (sum + at.distance(next.position), next.position)
        })
        .0
}

/// The jumps and drops of the way from the origin, if it gets there.
fn leaps_to(mesh: &dyn Navigation, goal: [f32; 3], leaps: Leaps) -> Option<Vec<Leg>> {
    let path = mesh.find_path(Vector::ZERO, goal.into(), leaps).unwrap();
    let legs = path.iter().map(|it| it.leg).filter(|&it| it != Leg::Walk);
    (end(&path).distance(goal.into()) < 0.15).then(|| legs.collect())
}

fn pad() -> LevelBuilder {
    LevelBuilder::default().cuboid("Pad", [-2.0, -1.0, -3.0], [2.0, 0.0, 3.0])
}

#[test]
fn a_path_is_straight_in_the_open_and_taut_round_a_wall() {
    for origin in ORIGINS {
        let mesh = bake(
            &floor()
                .cuboid("Wall", [0.0, 0.0, -5.0], [1.0, 3.0, 9.0])
                .moved_by(origin),
            AGENT,
        );
        let from = origin - EAST * 12.0;
        let open = mesh
            .find_path(
                from,
                origin + Vector::new(7.0, 0.0, -17.0),
                Leaps::default(),
            )
            .unwrap();
        assert_eq!(open.len(), 1);
        assert_near(end(&open) - origin, [7.0, 0.0, -17.0], 0.02);
        let round = mesh
            .find_path(from, origin + EAST * 13.0, Leaps::default())
            .unwrap();
        assert!((27.0..27.8).contains(&length(from, &round)), "{round:?}");
    }
}

#[test]
fn paths_among_boxes_keep_clear_of_them() {
    let mut rng = Rng::with_seed(3);
    let place =
        |rng: &mut Rng| Vector::new(between(rng, -19.0, 19.0), 0.0, between(rng, -19.0, 19.0));
    let level = (0..40).fold(floor(), |level, _| {
        let (foot, way) = (place(&mut rng), place(&mut rng).direction().unwrap());
        level.stairs("Box", foot, foot + way + Vector::UP * 1.5, 3.0, 1)
    });
    let (mesh, walls, mut hits) = (
        bake(&level, AGENT),
        Parry.collision(&level.triangles()),
        Vec::new(),
    );
    for _ in 0..300 {
        let (from, to) = (place(&mut rng), place(&mut rng));
        let Some(from) = mesh
            .find_path(from, from, Leaps::default())
            .map(|it| end(&it))
        else {
            continue;
        };
        let mut at = from;
        for Waypoint { position, .. } in mesh.find_path(from, to, Leaps::default()).unwrap() {
            walls.sweep_capsule(
                &CapsuleSweep::new(at + Vector::UP * 0.5, position - at, 0.34, 0.0),
                &mut hits,
            );
            assert_eq!(hits, [], "from {from:?} to {to:?}");
            at = position;
        }
    }
}

#[test]
fn storeys_are_told_apart_whichever_way_the_triangles_are_wound() {
    let reversed = yard().triangles().into_iter().map(|[a, b, c]| [a, c, b]);
    for level in [yard(), LevelBuilder::default().mesh("Yard", reversed)] {
        let (mesh, below) = (bake(&level, AGENT), Vector::new(10.0, 0.0, -7.0));
        let path = mesh
            .find_path(below, below + Vector::UP * 3.0, Leaps::default())
            .unwrap();
        assert_near(end(&path), [10.0, 3.0, -7.0], 0.02);
        assert!(length(below, &path) > 20.0, "it takes the stairs: {path:?}");
        let to_a_centre = mesh
            .find_path(Vector::ZERO, below + Vector::UP * 1.7, Leaps::default())
            .unwrap();
        assert_near(end(&to_a_centre), below, 0.02);
    }
}

#[test]
fn the_agent_s_size_decides_where_it_fits() {
    let ground = |height| pad().cuboid("Beyond", [2.0, -1.0, -3.0], [8.0, height, 3.0]);
    let door = |width: f32, height| {
        let level = ground(0.0).cuboid("Lintel", [2.0, height, -3.0], [2.2, 4.0, 3.0]);
        level
            .cuboid("Left", [2.0, 0.0, -3.0], [2.2, 4.0, 0.0])
            .cuboid("Right", [2.0, 0.0, width], [2.2, 4.0, 3.0])
    };
    let ramp = |height| {
        pad()
            .ramp("Ramp", [2.0, 0.0, 0.0], [4.0, height, 0.0], 6.0)
            .cuboid("Top", [4.0, 0.0, -3.0], [8.0, height, 3.0])
    };
    let stiff = Agent { step: 0.0, ..AGENT };
    let cases = [
        (ground(0.4), 0.4, AGENT, true),
        (ground(0.43), 0.43, AGENT, false),
        (ground(0.2), 0.2, stiff, false),
        (ramp(2.0), 2.0, AGENT, true),
        (ramp(2.0), 2.0, stiff, true),
        (ramp(2.2), 2.2, AGENT, false),
        (door(1.0, 1.9), 0.0, AGENT, true),
        (door(0.8, 1.9), 0.0, AGENT, false),
        (door(1.0, 1.8), 0.0, AGENT, false),
    ];
    for (index, (level, height, agent, fits)) in cases.into_iter().enumerate() {
        assert_eq!(
            leaps_to(&*bake(&level, agent), [6.0, height, 0.0], Leaps::default()).is_some(),
            fits,
            "case {index}"
        );
    }
}

#[test]
fn leaps_decide_which_links_are_taken() {
    let beyond =
        |gap: f32, height: f32| pad().cuboid("Beyond", [2.0 + gap, -9.0, -3.0], [9.0, height, 3.0]);
    let cases = [
        (
            0.0,
            0.9,
            Leg::Jump,
            Leaps {
                jump_height: 0.8,
                ..ATHLETE
            },
        ),
        (
            2.0,
            0.0,
            Leg::Jump,
            Leaps {
                jump_distance: 1.8,
                ..ATHLETE
            },
        ),
        (
            0.0,
            -3.0,
            Leg::Drop,
            Leaps {
                drop: 2.9,
                ..ATHLETE
            },
        ),
    ];
    for (gap, height, leg, too_weak) in cases {
        let (mesh, goal) = (bake(&beyond(gap, height), AGENT), [7.0, height, 0.0]);
        assert_eq!(leaps_to(&*mesh, goal, ATHLETE), Some(vec![leg]));
        assert_eq!(leaps_to(&*mesh, goal, too_weak), None);
        assert_eq!(leaps_to(&*mesh, goal, Leaps::default()), None);
        let pane = quad([
            [2.0, -9.0, -9.0],
            [2.0, 9.0, -9.0],
            [2.0, 9.0, 9.0],
            [2.0, -9.0, 9.0],
        ]);
        assert_eq!(
            leaps_to(
                &*bake(&beyond(gap, height).mesh("Pane", pane), AGENT),
                goal,
                ATHLETE
            ),
            None
        );
    }
}

#[test]
fn a_goal_out_of_reach_gives_the_nearest_place_and_a_start_in_the_void_gives_nothing() {
    let mesh = bake(
        &pad().cuboid("Isle", [9.0, -1.0, -3.0], [13.0, 0.0, 3.0]),
        AGENT,
    );
    for x in [11.0, 1e9] {
        let path = mesh.find_path(Vector::ZERO, EAST * x, ATHLETE).unwrap();
        assert_near(end(&path), EAST * 1.55, 0.15);
    }
    assert_eq!(mesh.find_path(EAST * 100.0, Vector::ZERO, ATHLETE), None);
    assert_eq!(mesh.find_path(Vector::ZERO, EAST * f32::NAN, ATHLETE), None);
    assert!(
        mesh.find_path(Vector::ZERO, EAST * f32::MAX, ATHLETE)
            .is_none_or(|it| end(&it).is_finite())
    );
}

#[test]
fn a_map_of_boxes_has_paths_for_what_floats() {
    let text = "maps.Arena.walls = [{ from = [2, -1, -3], to = [3, 2, 9] }]";
    let content = Content::builder()
        .natives(gasworks_physics::natives())
        .toml("a.toml", text)
        .build()
        .unwrap();
    let meshes = content
        .map(content.find("Arena").unwrap())
        .unwrap()
        .nav_meshes()
        .unwrap();
    let mesh = meshes
        .afloat(Agent {
            radius: 0.5,
            height: 1.0,
            step: 0.0,
            slope: 45.0,
        })
        .unwrap();
    let path = mesh
        .find_path([0.0, -0.5, 0.0].into(), EAST * 6.0, Leaps::default())
        .unwrap();
    assert!(path.iter().any(|it| it.position.z <= -3.5), "{path:?}");
    assert_near(end(&path), [6.0, -0.5, 0.0], 0.02);
}

#[test]
fn a_large_level_gets_coarser_cells() {
    let ground = quad([
        [0.0, 0.0, 0.0],
        [0.0, 0.0, 9.0],
        [3000.0, 0.0, 9.0],
        [3000.0, 0.0, 0.0],
    ]);
    let level = LevelBuilder::default().mesh("Road", ground).cuboid(
        "Post",
        [0.0, 0.0, 100.0],
        [1.0, 1.0, 101.0],
    );
    let path =
        bake(&level, AGENT).find_path([4.0, 0.0, 4.0].into(), [2990.0, 0.0, 5.0].into(), ATHLETE);
    assert_near(end(&path.unwrap()), [2990.0, 0.0, 5.0], 0.05);
}

#[test]
fn what_cannot_be_baked_is_refused_with_its_cause() {
    let slab = |y: f32, size: f32| {
        quad([
            [0.0, y, 0.0],
            [0.0, y, size],
            [size, y, size],
            [size, y, 0.0],
        ])
    };
    let stack =
        |count: u16| Vec::from_iter((0..count).flat_map(|it| slab(3.0 * f32::from(it), 2.0)));
    assert_eq!(refusal(&slab(0.0, 7000.0), AGENT), BakeError::TooLarge);
    assert_eq!(refusal(&stack(70), AGENT), BakeError::TooManyStoreys);
    assert_eq!(refusal(&stack(5000), AGENT), BakeError::TooManyStoreys);
    assert_eq!(refusal(&slab(0.0, 0.5), AGENT), BakeError::NoGround);
    assert_eq!(refusal(&[], AGENT), BakeError::NoGround);
    for radius in [0.0, -1.0, f32::NAN] {
        assert_eq!(
            refusal(&slab(0.0, 9.0), Agent { radius, ..AGENT }),
            BakeError::BadAgent
        );
    }
}

#[test]
fn any_heap_of_triangles_and_any_agent_give_a_path_or_an_error() {
    let mut paths = 0;
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let mut heap = pad().triangles();
        heap.extend((0..rng.usize(..12)).map(|_| [(); 3].map(|()| crate::in_cube(&mut rng, 4.0))));
        let mut size = |usual| {
            rng.choice([usual, usual, usual, usual, 0.0, 1e-9, 85.0, 1e30])
                .unwrap()
        };
        let agent = Agent {
            radius: size(0.4),
            height: size(1.8),
            step: size(0.4),
            slope: size(45.0),
        };
        let Ok(mesh) = Parry.bake(&heap, agent) else {
            continue;
        };
        for _ in 0..20 {
            if let Some(path) = mesh.find_path(
                crate::in_cube(&mut rng, 3.0),
                crate::in_cube(&mut rng, 5.0),
                ATHLETE,
            ) {
                assert!(path.iter().all(|it| it.position.is_finite()), "seed {seed}");
                paths += 1;
            }
        }
    }
    assert!(paths > 200, "{paths}");
}
