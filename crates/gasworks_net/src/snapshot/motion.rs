//! Where an item is.

use gasworks::Vector;
use gasworks::prediction::wire::{BitReader, BitWriter, WireError};
use gasworks::prediction::{Bend, Pose, Tick};

/// A velocity is in these parts of a step of the positions' precision, for each tick.
pub(super) const PARTS_OF_A_STEP: i32 = 64;

/// The order for a whole coordinate. It suits a map some 200 m across.
pub(super) const COORDINATE_ORDER: u32 = 12;
const VELOCITY_ORDER: u32 = 11;
const BEND_ORDER: u32 = 3;

/// A flight may be this many steps off along each axis.
const TOLERANCE: f32 = 1.0;

/// It faces the way that it flies, if the cosine between the two is at least this.
const ALIGNED: f32 = 0.9999;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    /// As of one snapshot, with any sharp turn since the one before.
    Posed(Pose, Option<Bend>),
    Flying(Flight),
}

impl Default for Motion {
    fn default() -> Self {
        Self::Posed(Pose::default(), None)
    }
}

impl Motion {
    pub fn unbent(self) -> Self {
        match self {
            Self::Posed(pose, _) => Self::Posed(pose, None),
            flying => flying,
        }
    }
}

/// A straight line at an even speed, which a client follows with no more news.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Flight {
    since: Tick,
    origin: [i32; 3],
    velocity: [i32; 3],
}

impl Flight {
    /// `step` is how far it flies in a tick. `None` if it stands still.
    pub fn new(since: Tick, position: Vector, step: Vector, precision: f32) -> Option<Self> {
        let round =
            |vector: Vector| <[f32; 3]>::from(vector / precision).map(|it| it.round() as i32);
        let (origin, velocity) = (round(position), round(step * PARTS_OF_A_STEP as f32));
        (velocity != [0; 3]).then_some(Self {
            since,
            origin,
            velocity,
        })
    }

    /// Where it is at a tick with its fraction.
    pub fn position(&self, tick: f64, precision: f32) -> Vector {
        let ticks = (tick - f64::from(self.since.0)) as f32 / PARTS_OF_A_STEP as f32;
        (vector(self.origin) + vector(self.velocity) * ticks) * precision
    }

    pub fn facing(&self) -> Option<Vector> {
        vector(self.velocity).direction()
    }

    /// Whether a body is still where it says, and faces that way.
    pub fn holds(&self, tick: Tick, [position, facing]: [Vector; 2], precision: f32) -> bool {
        let error = <[f32; 3]>::from(self.position(tick.0.into(), precision) - position);
        error.iter().all(|it| it.abs() <= TOLERANCE * precision)
            && self.facing().is_some_and(|it| it.dot(facing) >= ALIGNED)
    }

    pub(super) fn write(&self, out: &mut BitWriter, now: Tick) {
        out.signed(now.offset_from(self.since), 3);
        write_vector(out, self.origin, COORDINATE_ORDER);
        write_vector(out, self.velocity, VELOCITY_ORDER);
    }

    pub(super) fn read(reader: &mut BitReader, now: Tick) -> Result<Self, WireError> {
        Ok(Self {
            since: now.with_offset(reader.signed(3)?.wrapping_neg()),
            origin: read_vector(reader, COORDINATE_ORDER)?,
            velocity: read_vector(reader, VELOCITY_ORDER)?,
        })
    }
}

fn vector(parts: [i32; 3]) -> Vector {
    parts.map(|part| part as f32).into()
}

pub(super) fn write_bend(out: &mut BitWriter, bend: Option<Bend>) {
    out.flag(bend.is_some());
    if let Some(Bend { tick, steps }) = bend {
        out.number(tick.wrapping_sub(1).into(), 1);
        write_vector(out, steps.map(i32::from), BEND_ORDER);
    }
}

pub(super) fn read_bend(reader: &mut BitReader) -> Result<Option<Bend>, WireError> {
    reader.option(|reader| {
        let tick = reader.small::<u8>(1)?.wrapping_add(1);
        let steps = read_vector(reader, BEND_ORDER)?.map(|it| it as i16);
        Ok(Bend { tick, steps })
    })
}

/// Many games are flat.
fn write_vector(out: &mut BitWriter, [x, y, z]: [i32; 3], order: u32) {
    out.signed(x, order);
    out.signed(z, order);
    if out.flag(y != 0) {
        out.signed(y, order.saturating_sub(3));
    }
}

fn read_vector(reader: &mut BitReader, order: u32) -> Result<[i32; 3], WireError> {
    let (x, z) = (reader.signed(order)?, reader.signed(order)?);
    let y = reader.option(|it| it.signed(order.saturating_sub(3)))?;
    Ok([x, y.unwrap_or(0), z])
}
