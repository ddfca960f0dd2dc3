//! Where a hit struck, in few bits.

use super::wire::{BitReader, BitWriter, WireError};
use crate::{Hit, Vector};

/// If the unit is a metre, a [rounded] hit's point is within 4 mm and its distance within 4 cm.
const LENGTH: Scale = Scale {
    steps: 128.0,
    order: 12,
};
const DISTANCE: Scale = Scale {
    steps: 16.0,
    order: 6,
};
const NORMAL: Scale = Scale {
    steps: 63.0,
    order: 7,
};

/// The scale of each of a hit's [numbers].
const SCALES: [Scale; 7] = [LENGTH, LENGTH, NORMAL, NORMAL, DISTANCE, LENGTH, NORMAL];

/// Those after so many are heights, which a flat game leaves out.
const FLAT: usize = 5;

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
    [x, z, nx, nz, hit.distance, y, ny]
}

fn with_numbers(hit: Hit, [x, z, nx, nz, distance, y, ny]: [f32; 7]) -> Hit {
    Hit {
        point: Vector::new(x, y, z),
        normal: Vector::new(nx, ny, nz),
        distance,
        ..hit
    }
}

/// A hit as clients are told it, which takes half the bits.
pub(super) fn rounded(hit: Hit) -> Hit {
    let exact = numbers(&hit);
    let round = |index: usize| SCALES[index].number(SCALES[index].round(exact[index]));
    with_numbers(hit, std::array::from_fn(round))
}

/// Writes the point, the normal and the distance, and loses nothing.
pub(super) fn write_place(out: &mut BitWriter, hit: &Hit) {
    let is_rounded = out.flag(rounded(*hit) == *hit);
    let numbers = numbers(hit);
    let count = if out.flag(numbers[FLAT..] == [0.0; 2]) {
        FLAT
    } else {
        SCALES.len()
    };
    for (number, scale) in numbers.into_iter().zip(SCALES).take(count) {
        match is_rounded {
            true => out.signed(scale.round(number), scale.order),
            false => out.bits(number.to_bits().into(), u32::BITS),
        }
    }
}

/// A hit on nobody, at the place that follows.
pub(super) fn read_place(reader: &mut BitReader) -> Result<Hit, WireError> {
    let (is_rounded, mut numbers) = (reader.flag()?, [0.0; 7]);
    let count = if reader.flag()? { FLAT } else { SCALES.len() };
    for (number, scale) in numbers.iter_mut().zip(SCALES).take(count) {
        *number = match is_rounded {
            true => scale.number(reader.signed(scale.order)?),
            false => f32::from_bits(reader.bits(u32::BITS)? as u32),
        };
    }
    let blank = Hit::new(Vector::ZERO, Vector::ZERO, 0.0);
    Ok(with_numbers(blank, numbers))
}
