//! Where a hit struck, in few bits.

use super::wire::{BitReader, BitWriter, WireError};
use crate::{Hit, Vector};

/// A [rounded] hit's point and distance are within 2 mm, if the unit is a metre.
const LENGTH: Scale = Scale {
    steps: 256.0,
    order: 13,
};
const DISTANCE: Scale = Scale { order: 9, ..LENGTH };
const NORMAL: Scale = Scale {
    steps: 127.0,
    order: 8,
};

/// The scale of each of a hit's [numbers].
const SCALES: [Scale; 7] = [LENGTH, LENGTH, LENGTH, NORMAL, NORMAL, NORMAL, DISTANCE];

#[derive(Clone, Copy)]
struct Scale {
    /// How many make a unit.
    steps: f32,
    order: u32,
}

impl Scale {
    fn round(self, number: f32) -> i32 {
        (number * self.steps).round() as i32
    }

    fn number(self, steps: i32) -> f32 {
        steps as f32 / self.steps
    }
}

fn numbers(hit: &Hit) -> [f32; 7] {
    let ([x, y, z], [nx, ny, nz]) = (hit.point.into(), hit.normal.into());
    [x, y, z, nx, ny, nz, hit.distance]
}

fn with_numbers(hit: Hit, [x, y, z, nx, ny, nz, distance]: [f32; 7]) -> Hit {
    Hit {
        point: Vector::new(x, y, z),
        normal: Vector::new(nx, ny, nz),
        distance,
        ..hit
    }
}

/// A hit as onlookers are told it, which takes half the bits.
pub(super) fn rounded(hit: Hit) -> Hit {
    let exact = numbers(&hit);
    let round = |index: usize| SCALES[index].number(SCALES[index].round(exact[index]));
    with_numbers(hit, std::array::from_fn(round))
}

/// Writes the point, the normal and the distance, and loses nothing.
pub(super) fn write_place(out: &mut BitWriter, hit: &Hit) {
    let is_rounded = out.flag(rounded(*hit) == *hit);
    for (number, scale) in numbers(hit).into_iter().zip(SCALES) {
        match (out.flag(number != 0.0), is_rounded) {
            (false, _) => {}
            (true, true) => out.signed(scale.round(number), scale.order),
            (true, false) => out.bits(number.to_bits().into(), u32::BITS),
        }
    }
}

/// A hit on nobody, at the place that follows.
pub(super) fn read_place(reader: &mut BitReader) -> Result<Hit, WireError> {
    let (is_rounded, mut numbers) = (reader.flag()?, [0.0; 7]);
    for (number, scale) in numbers.iter_mut().zip(SCALES) {
        *number = match (reader.flag()?, is_rounded) {
            (false, _) => 0.0,
            (true, true) => scale.number(reader.signed(scale.order)?),
            (true, false) => f32::from_bits(reader.bits(u32::BITS)? as u32),
        };
    }
    let blank = Hit::new(Vector::ZERO, Vector::ZERO, 0.0);
    Ok(with_numbers(blank, numbers))
}
