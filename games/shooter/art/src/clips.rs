//! Animations, each a function from the part of it that has passed to a pose.

use std::f32::consts::{PI, TAU};

use crate::gltf::{Clip, Joint};

const STILL: [f32; 3] = [0.0; 3];

fn clip(name: &'static str, seconds: f32, pose: impl Fn(f32) -> Vec<Joint> + 'static) -> Clip {
    Clip {
        name,
        seconds,
        pose: Box::new(pose),
    }
}

/// Rises smoothly to 1 at `peak`, and falls back to 0 at the end.
fn swell(part: f32, peak: f32) -> f32 {
    let rise = if part < peak {
        part / peak
    } else {
        (1.0 - part) / (1.0 - peak)
    };
    (1.0 - (rise * PI).cos()) / 2.0
}

/// How a figure carries itself. Angles are in degrees.
#[derive(Clone, Copy, Default)]
struct Stride {
    /// How far the legs swing. Backward is negative.
    swing: f32,
    /// How far the knees are bent throughout.
    squat: f32,
    /// The hips turn the way that it goes, to the left, and the spine turns back.
    heading: f32,
}

impl Stride {
    fn pose(self, part: f32) -> Vec<Joint> {
        let Self {
            swing,
            squat,
            heading,
        } = self;
        let (phase, effort) = (part * TAU, swing.abs() / 40.0);
        let legs = [
            ("LeftThigh", "LeftShin", 0.0),
            ("RightThigh", "RightShin", PI),
        ];
        let legs = legs.into_iter().flat_map(|(thigh, shin, offset)| {
            let (ahead, rising) = (phase + offset).sin_cos();
            let lift = (rising * swing.signum()).max(0.0) * effort;
            [
                (
                    thigh,
                    STILL,
                    [squat + swing * ahead + 14.0 * lift, 0.0, 0.0],
                ),
                (
                    shin,
                    STILL,
                    [-2.0 * squat - 70.0 * lift - 12.0 * effort, 0.0, 0.0],
                ),
            ]
        });
        let sunk = 0.84 * (1.0 - squat.to_radians().cos());
        let bounce = effort * 0.035 * ((2.0 * phase).cos() - 1.0) + 0.006 * phase.sin();
        let lean = swing / 7.0 + squat / 9.0;
        let body = [
            ("Hips", [0.0, bounce - sunk, 0.0], [0.0, heading, 0.0]),
            (
                "Spine",
                STILL,
                [-lean, 4.0 * effort * phase.sin() - heading, 0.0],
            ),
            ("Arms", STILL, [lean + phase.sin(), 0.0, 0.0]),
        ];
        legs.chain(body).collect()
    }
}

pub fn gaits() -> Vec<Clip> {
    let strides = [
        ("Idle", 3.0, 0.0, 8.0, 0.0),
        ("Run", 0.6, 40.0, 10.0, 0.0),
        ("Back", 0.6, -32.0, 12.0, 0.0),
        ("Left", 0.6, 36.0, 10.0, 65.0),
        ("Right", 0.6, 36.0, 10.0, -65.0),
        ("Crouch", 3.0, 0.0, 64.0, 0.0),
        ("Creep", 0.7, 16.0, 62.0, 0.0),
    ];
    let strides = strides.map(|(name, seconds, swing, squat, heading)| {
        clip(name, seconds, move |part| {
            Stride {
                swing,
                squat,
                heading,
            }
            .pose(part)
        })
    });
    let fall = clip("Fall", 0.9, |part| {
        let flutter = 6.0 * (part * TAU).sin();
        vec![
            ("LeftThigh", STILL, [50.0 + flutter, 0.0, -6.0]),
            ("LeftShin", STILL, [-75.0, 0.0, 0.0]),
            ("RightThigh", STILL, [-flutter, 0.0, 6.0]),
            ("RightShin", STILL, [-40.0, 0.0, 0.0]),
        ]
    });
    strides.into_iter().chain([fall]).collect()
}

/// The gaits of the arms alone.
pub fn sways() -> [Clip; 2] {
    let sway = |width: f32| {
        move |part: f32| {
            let phase = part * TAU;
            vec![(
                "Sway",
                [width * phase.sin(), width * 0.5 * (2.0 * phase).cos(), 0.0],
                STILL,
            )]
        }
    };
    [
        clip("Idle", 4.0, sway(0.003)),
        clip("Run", 0.6, sway(0.014)),
    ]
}

/// The game stretches each to the length of its montage.
pub fn montages() -> [Clip; 7] {
    let kick = |back: f32, up: f32| {
        move |part| {
            let force = swell(part, 0.15);
            vec![("Arms", [0.0, 0.0, back * force], [up * force, 0.0, 0.0])]
        }
    };
    [
        clip("Fire", 1.0, kick(0.045, 1.5)),
        clip("Blast", 1.0, kick(0.11, 9.0)),
        clip("Draw", 1.0, |part| {
            let low = (1.0 - part).powi(2);
            vec![(
                "Arms",
                [0.0, -0.12 * low, 0.0],
                [-45.0 * low, 15.0 * low, 0.0],
            )]
        }),
        clip("Reload", 1.0, |part| {
            let (raised, fetch) = ((2.5 * swell(part, 0.5)).min(1.0), swell(part, 0.4));
            vec![
                (
                    "Arms",
                    [0.0, -0.05 * raised, 0.0],
                    [14.0 * raised, 16.0 * raised, -18.0 * raised],
                ),
                (
                    "LeftArm",
                    [0.0, 0.0, 0.14 * raised],
                    [-42.0 * fetch, 0.0, 0.0],
                ),
            ]
        }),
        clip("Load", 1.0, |part| {
            vec![
                ("Arms", [0.0, -0.03, 0.0], [9.0, 12.0, -14.0]),
                (
                    "LeftArm",
                    [0.0, 0.0, 0.16],
                    [-22.0 * swell(part, 0.45), 0.0, 0.0],
                ),
            ]
        }),
        clip("Throw", 1.0, |part| {
            let reach = swell(part, 0.35);
            vec![
                ("Arms", STILL, [-16.0 * reach, -10.0 * reach, 0.0]),
                ("LeftArm", STILL, [52.0 * reach, 24.0 * reach, 0.0]),
            ]
        }),
        clip("Signal", 1.0, |part| {
            let reach = swell(part, 0.3);
            vec![(
                "LeftArm",
                [0.0, 0.0, -0.06 * reach],
                [18.0 * reach, 30.0 * reach, 0.0],
            )]
        }),
    ]
}
