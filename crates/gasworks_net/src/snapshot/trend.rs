//! Writing a pose as its difference from where the last acknowledged one was heading.
//!
//! Both ends work out the same trend from the same poses, in whole numbers.

use gasworks::prediction::wire::{BitReader, BitWriter, WireError};
use gasworks::prediction::{Pose, Tick};

use super::motion::{COORDINATE_ORDER, PARTS_OF_A_STEP};

/// After this many ticks, the way that something was going says nothing.
const MEMORY: u32 = 40;

/// A yaw goes from -128 to 128.
const HALF_TURN: i32 = 128;

/// A pose at a tick, and how well the poses before it foretold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Trend {
    pub pose: Pose,
    tick: Tick,
    velocity: [i16; 3],
    orders: Orders,
    /// Whether its height and pitch were as expected. If so, they are expected to be again.
    pub is_level: bool,
}

/// The orders for the next pose's errors. Those tend to be as large as the last were.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Orders {
    ground: u8,
    yaw: u8,
    upright: u8,
}

/// How a pose differs from the expected one.
#[derive(Clone, Copy)]
pub(super) struct Surprise([i32; 5]);

impl Surprise {
    pub fn is_level(self) -> bool {
        let [_, y, _, _, pitch] = self.0;
        (y, pitch) == (0, 0)
    }
}

impl Trend {
    /// What the first pose is written against.
    pub fn unknown(now: Tick) -> Self {
        Self {
            pose: Pose::default(),
            tick: now,
            velocity: [0; 3],
            orders: Orders {
                ground: COORDINATE_ORDER as u8,
                yaw: 7,
                upright: 6,
            },
            is_level: true,
        }
    }

    /// The ticks since it, if that is few enough to go by.
    #[inline]
    fn age(&self, now: Tick) -> Option<i32> {
        let age = now.since(self.tick);
        (1..=MEMORY).contains(&age).then_some(age as i32)
    }

    #[inline]
    fn expected(&self, now: Tick) -> [i32; 5] {
        let (mut pose, age) = (self.pose.0, self.age(now).unwrap_or(0));
        for (part, velocity) in pose.iter_mut().zip(self.velocity) {
            let moved = i32::from(velocity) * age + PARTS_OF_A_STEP / 2;
            *part = part.wrapping_add(moved.div_euclid(PARTS_OF_A_STEP));
        }
        pose
    }

    #[inline]
    pub fn surprise(&self, pose: Pose, now: Tick) -> Surprise {
        let expected = self.expected(now);
        let mut error: [i32; 5] = std::array::from_fn(|it| pose.0[it].wrapping_sub(expected[it]));
        error[3] = within_a_turn(error[3]);
        Surprise(error)
    }

    /// The pose that gave this surprise.
    pub fn pose_from(&self, surprise: Surprise, now: Tick) -> Pose {
        let expected = self.expected(now);
        let mut pose = std::array::from_fn(|it| expected[it].wrapping_add(surprise.0[it]));
        pose[3] = within_a_turn(pose[3]);
        Pose(pose)
    }

    /// The trend that a later pose makes of it.
    #[inline]
    pub fn next(&self, pose: Pose, surprise: Surprise, now: Tick) -> Self {
        let [x, y, z, yaw, pitch] = surprise.0.map(i32::unsigned_abs);
        let age = self.age(now);
        // One division serves all three axes.
        let per_tick = age.map_or(0, |age| (PARTS_OF_A_STEP << 8) / age);
        let speed = |axis: usize| {
            let moved = pose.0[axis].wrapping_sub(self.pose.0[axis]);
            (moved.wrapping_mul(per_tick) >> 8) as i16
        };
        Self {
            pose,
            tick: now,
            velocity: [0, 1, 2].map(speed),
            orders: Orders {
                ground: order_for(x.saturating_add(z)),
                yaw: order_for(yaw.saturating_mul(2)),
                upright: order_for(y.saturating_add(pitch)),
            },
            is_level: surprise.is_level(),
        }
    }

    /// `is_level` leaves out the height and the pitch.
    #[inline]
    pub fn write(&self, out: &mut BitWriter, surprise: Surprise, is_level: bool) {
        let [x, y, z, yaw, pitch] = surprise.0;
        out.signed(x, self.orders.ground.into());
        out.signed(z, self.orders.ground.into());
        out.signed(yaw, self.orders.yaw.into());
        if !is_level {
            out.signed(y, self.orders.upright.into());
            out.signed(pitch, self.orders.upright.into());
        }
    }

    pub fn read(&self, reader: &mut BitReader, is_level: bool) -> Result<Surprise, WireError> {
        let mut read = |order: u8| reader.signed(order.into());
        let (x, z) = (read(self.orders.ground)?, read(self.orders.ground)?);
        let yaw = read(self.orders.yaw)?;
        let (y, pitch) = match is_level {
            true => (0, 0),
            false => (read(self.orders.upright)?, read(self.orders.upright)?),
        };
        Ok(Surprise([x, y, z, yaw, pitch]))
    }
}

/// A large error is seldom followed by one as large.
#[inline]
fn order_for(error: u32) -> u8 {
    (error | 1).ilog2().min(5) as u8
}

/// For an angle that is less than a turn out.
#[inline]
fn within_a_turn(yaw: i32) -> i32 {
    const VALUES: i32 = 2 * HALF_TURN + 1;
    yaw - VALUES * (i32::from(yaw > HALF_TURN) - i32::from(yaw < -HALF_TURN))
}
