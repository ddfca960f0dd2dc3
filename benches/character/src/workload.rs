//! The level, the character and the input that both contenders get.

use std::error::Error;

use fastrand::Rng;
use gasworks::Vector;
use gasworks::level::{Agent, Leaps, Physics, Triangle};
use gasworks_physics::Parry;
use gasworks_physics::generate::LevelBuilder;

pub const AGENT: Agent = Agent {
    radius: 0.4,
    height: 1.8,
    step: 0.4,
    slope: 45.0,
};
pub const SPEED: f32 = 5.0;
pub const ACCELERATION: f32 = 50.0;
pub const AIR_CONTROL: f32 = 0.3;
pub const GRAVITY: f32 = 20.0;
pub const JUMP_SPEED: f32 = 7.0;

/// A walk is short, so that few leave the level and the two contenders stay near each other.
pub const TICKS: usize = 180;
const WALKS: usize = 300;

#[derive(Clone, Copy)]
pub struct Input {
    pub movement: Vector,
    pub jumps: bool,
}

pub struct Walk {
    pub start: Vector,
    pub inputs: Vec<Input>,
}

pub struct Workload {
    pub triangles: Vec<Triangle>,
    pub walks: Vec<Walk>,
}

impl Workload {
    pub fn new(glb: &[u8]) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let triangles: Vec<_> = Parry
            .read_level(glb, &|_| None)?
            .into_iter()
            .flat_map(|it| it.triangles)
            .collect();
        let (navigation, mut rng) = (Parry.bake(&triangles, AGENT)?, Rng::with_seed(1));
        // Each triangle of the ground is as likely as it is large.
        let ground = navigation.ground();
        let sums = ground.iter().scan(0.0, |sum, &[a, b, c]| {
            *sum += (b - a).cross(c - a).y.abs();
            Some(*sum)
        });
        let sums: Vec<f32> = sums.collect();
        let walks = std::iter::repeat_with(|| {
            let pick = rng.f32() * sums[sums.len() - 1];
            let [a, b, c] = ground[sums.partition_point(|&sum| sum < pick)];
            let place = (a + b + c) / 3.0;
            let feet = navigation
                .find_path(place, place, Leaps::default())?
                .last()?
                .position;
            Some(Walk {
                start: feet + Vector::UP * (AGENT.height / 2.0 + AGENT.step),
                inputs: inputs(&mut rng),
            })
        });
        Ok(Self {
            walks: walks.flatten().take(WALKS).collect(),
            triangles,
        })
    }
}

/// It turns about twice a second, and jumps every five seconds or so.
fn inputs(rng: &mut Rng) -> Vec<Input> {
    let mut movement = heading(rng);
    let input = |_| {
        if rng.u32(..30) == 0 {
            movement = heading(rng);
        }
        Input {
            movement,
            jumps: rng.u32(..300) == 0,
        }
    };
    (0..TICKS).map(input).collect()
}

fn heading(rng: &mut Rng) -> Vector {
    let (sine, cosine) = (rng.f32() * std::f32::consts::TAU).sin_cos();
    Vector::new(cosine, 0.0, sine)
}

/// 80 units of rolling ground, with stairs, ramps and boxes at all angles.
pub fn generated_level() -> Vec<u8> {
    let point = |x: i16, z: i16| {
        let (x, z) = (f32::from(x), f32::from(z));
        Vector::new(x, 0.3 * (x / 4.0).sin() * (z / 5.0).cos(), z)
    };
    let squares = (-40..40).flat_map(|x| {
        (-40..40).map(move |z| {
            [
                point(x, z),
                point(x, z + 1),
                point(x + 1, z + 1),
                point(x + 1, z),
            ]
        })
    });
    let ground = LevelBuilder::default().mesh(
        "Ground",
        squares.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]),
    );
    let mut rng = Rng::with_seed(0);
    let level = (0..120).fold(ground, |level, index| {
        let foot = point(rng.i16(-34..34), rng.i16(-34..34)) - Vector::UP * 0.1;
        let top = foot + heading(&mut rng) * 4.0 + Vector::UP * 2.0;
        match index % 3 {
            0 => level.stairs("Stairs", foot, top, 3.0, 10),
            1 => level.ramp("Ramp", foot, top, 3.0),
            _ => level.stairs("Box", foot, top, 2.0, 1),
        }
    });
    level.to_glb()
}
