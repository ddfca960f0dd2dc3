//! Arithmetic that comes out as it does on paper.
//!
//! The rules compute in `f64`, which holds neither 0.1 nor a third. Left alone, its rounding errors
//! would decide who lives on a sliver of health and who is a hair short of a cost. So:
//!
//! - A result that is a rounding error away from a short decimal becomes that decimal. Errors then
//!   do not build up, and sums of decimals stay exact.
//! - Comparisons, `floor` and `ceil` overlook a difference that only rounding explains. The margin
//!   is too small to confuse two whole numbers up to 10¹², or their ratios.
//!
//! Everything here uses exactly rounded operations alone, so all platforms agree.

pub(crate) mod packed;

use std::cmp::Ordering;
use std::fmt;

pub(crate) use packed::{Packed, PackedForm};

/// Two numbers are the same if they differ by less than this part of the larger...
const MARGIN: f64 = 5e-13;
/// ...and by less than this, however large they are.
const WIDEST_MARGIN: f64 = 1e-3;

/// A long series of inexact changes, such as a thousand hits of a thousandth, may miss its
/// total by this part of one change.
const DRIFT: f64 = 1e-9;

/// Whether a number may be kept in an actor's state. Every such number is finite as an `f32` too.
#[inline]
pub(crate) fn is_storable(number: f64) -> bool {
    // Not a comparison with `f32::MAX`, whose shortest spelling is a little above it.
    (number as f32).is_finite()
}

#[inline]
fn is_whole(number: f64) -> bool {
    nearest_whole(number) == number
}

/// A test of three instructions, for skipping the work that most fractions need: whole quarters are
/// exact as they are. It may be wrong either way from 2⁴⁹ on, where that work changes nothing.
#[inline(always)]
fn looks_exact(number: f64) -> bool {
    const PUSHES_EIGHTHS_OUT: f64 = (3u64 << 49) as f64;
    (number + PUSHES_EIGHTHS_OUT) - PUSHES_EIGHTHS_OUT == number
}

/// Rounds without `f64::round`, which is a library call on baseline x86-64.
#[inline]
fn nearest_whole(number: f64) -> f64 {
    // From here on every `f64` is whole, so adding it pushes the fraction out.
    const ALL_WHOLE: f64 = (1u64 << 52) as f64;
    if number.abs() < ALL_WHOLE {
        ((number.abs() + ALL_WHOLE) - ALL_WHOLE).copysign(number)
    } else {
        number
    }
}

/// The nearest decimal with as many places as an `f64` of about `size` holds with room to spare.
#[inline]
fn nearest_decimal(number: f64, size: f64) -> f64 {
    let steps_in_one = match size {
        ..1e4 => 1e9,
        ..1e7 => 1e6,
        ..1e10 => 1e3,
        ..1e13 => 1e2,
        _ => return number,
    };
    nearest_whole(number * steps_in_one) / steps_in_one
}

/// The short decimal that `number` misses only by rounding, or else `number`.
#[inline(always)]
pub(crate) fn tidy(number: f64) -> f64 {
    if looks_exact(number) {
        number
    } else {
        tidy_fraction(number)
    }
}

#[inline(never)]
fn tidy_fraction(number: f64) -> f64 {
    let decimal = nearest_decimal(number, number.abs());
    if (decimal - number).abs() <= number.abs() * 2.0 * f64::EPSILON {
        decimal
    } else {
        number
    }
}

/// `a + b`, as on paper: ten tenths make 1, and three thirds taken from 100 leave 0.
#[inline(always)]
pub(crate) fn sum(a: f64, b: f64) -> f64 {
    let total = a + b;
    if looks_exact(total) {
        total
    } else {
        fractional_sum(a, b)
    }
}

#[inline(never)]
fn fractional_sum(a: f64, b: f64) -> f64 {
    let total = a + b;
    if a == 0.0 || b == 0.0 || total.abs() >= 1e13 {
        return total;
    }
    let (smaller, larger) = (a.abs().min(b.abs()), a.abs().max(b.abs()));
    if nearest_decimal(a, larger) == a && nearest_decimal(b, larger) == b {
        return nearest_decimal(total, larger);
    }
    let drift = smaller * DRIFT;
    if total.abs() <= drift.min(0.01) {
        return 0.0;
    }
    // Passing a round number is the moment to shed the error that has built up. The margin is
    // narrower than for zero, since a sum may also come near a round number by chance.
    let hundredths = nearest_whole(total * 100.0) / 100.0;
    if (total - hundredths).abs() <= drift.min(1e-7).max(larger * 2.0 * f64::EPSILON) {
        hundredths
    } else {
        total
    }
}

/// `a × b`, as on paper.
#[inline(always)]
pub(crate) fn product(a: f64, b: f64) -> f64 {
    tidy(a * b)
}

/// `a ÷ b`, as on paper.
#[inline]
pub(crate) fn quotient(a: f64, b: f64) -> f64 {
    tidy(a / b)
}

/// What is left of `a` after taking out `b` as often as it fits. It has the sign of `a`.
pub(crate) fn remainder(a: f64, b: f64) -> f64 {
    if (is_whole(a) && is_whole(b)) || (a / b).abs() >= 1e12 {
        return libm::fmod(a, b);
    }
    let times = floor((a / b).abs());
    if same((a / b).abs(), times) {
        0.0
    } else {
        sum(a.abs(), -product(times, b.abs())).copysign(a)
    }
}

/// Whether two numbers differ by no more than rounding explains.
#[inline]
pub(crate) fn same(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= (a.abs().max(b.abs()) * MARGIN).min(WIDEST_MARGIN)
}

/// How two numbers compare on paper. `None` if one is NaN.
#[inline]
pub(crate) fn compare(a: f64, b: f64) -> Option<Ordering> {
    if same(a, b) {
        Some(Ordering::Equal)
    } else {
        a.partial_cmp(&b)
    }
}

/// `a < b` on paper.
#[inline]
pub(crate) fn below(a: f64, b: f64) -> bool {
    compare(a, b).is_some_and(Ordering::is_lt)
}

/// `a <= b` on paper.
#[inline]
pub(crate) fn at_most(a: f64, b: f64) -> bool {
    compare(a, b).is_some_and(Ordering::is_le)
}

/// The greatest whole number that `number` reaches on paper.
pub(crate) fn floor(number: f64) -> f64 {
    let whole = nearest_whole(number);
    if at_most(whole, number) {
        whole
    } else {
        whole - 1.0
    }
}

/// The least whole number that `number` does not pass on paper.
pub(crate) fn ceil(number: f64) -> f64 {
    0.0 - floor(-number)
}

/// The nearest whole number. Halves go away from zero.
pub(crate) fn round(number: f64) -> f64 {
    let lower = floor(number.abs());
    let rounds_up = !is_whole(number) && at_most(lower + 0.5, number.abs());
    // Adding zero makes `-0` plain.
    (lower + f64::from(rounds_up)).copysign(number) + 0.0
}

/// The simplest number that an `f32` stands for: a tenth for `0.1`, and a third for `1.0 / 3.0`.
///
/// A plain conversion would make `0.1` into 0.10000000149, ten of which are more than 1.
#[inline]
pub(crate) fn widen(number: f32) -> f64 {
    const DENOMINATORS: [f64; 14] = [
        10.0, 3.0, 100.0, 7.0, 9.0, 60.0, 300.0, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
    ];
    let wide = f64::from(number);
    if is_whole(wide) {
        return wide;
    }
    DENOMINATORS
        .into_iter()
        .map(|denominator| nearest_whole(wide * denominator) / denominator)
        .find(|&fraction| fraction as f32 == number)
        .unwrap_or(wide)
}

/// The result of a game's `f32` code that was given `exact`. Code that changed nothing loses nothing.
pub(crate) fn widen_result(result: f32, exact: f64) -> f64 {
    if result == exact as f32 {
        exact
    } else {
        widen(result)
    }
}

/// Displays a value for people: every whole digit, and a fraction to about seven digits in all.
///
/// ```
/// use gasworks::Readable;
///
/// assert_eq!(Readable(100.0 / 3.0).to_string(), "33.33333");
/// assert_eq!(Readable(123_456_789_012.5).to_string(), "123456789012.5");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Readable(pub f64);

impl fmt::Display for Readable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = match self.0.abs() {
            1e5.. => format!("{:.2}", self.0),
            _ => format!("{:.6e}", self.0),
        };
        (short.parse().unwrap_or(self.0) + 0.0).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(start: f64, change: f64, times: u32) -> f64 {
        (0..times).fold(start, |total, _| sum(total, change))
    }

    #[test]
    fn equal_parts_use_up_the_whole_and_no_sooner() {
        for whole in [0.3, 1.0, 100.0, 1234.5, 1e6, 1e9] {
            for parts in (2..=400).chain([997, 3000, 60_000]) {
                let part = quotient(whole, parts.into());
                assert!(after(whole, -part, parts - 1) > 0.0, "{whole} / {parts}");
                assert_eq!(after(whole, -part, parts), 0.0, "{whole} / {parts}");
                assert!(same(after(0.0, part, parts), whole), "{whole} / {parts}");
            }
        }
        for parts in 2..=100 {
            assert_eq!(after(1e12, -1e12 / f64::from(parts), parts), 0.0);
        }
    }

    #[test]
    fn decimals_add_up_exactly() {
        assert_eq!(sum(0.1, 0.2), 0.3);
        assert_eq!(after(0.0, 0.001, 1_000_000), 1000.0);
        assert_eq!(sum(1e9, -999_999_999.9), 0.1);
        assert_eq!(sum(1e12, -999_999_999_999.99), 0.01);
    }

    #[test]
    fn what_is_plainly_short_stays_short() {
        assert_eq!(sum(100.0, -99.999_999_9), 0.000_000_1);
        assert_eq!(after(100.0, -33.333, 3), 0.001);
        assert!(sum(1.0, 1e-12) > 1.0);
        assert!(below(999_999_999_999.0, 1e12));
        assert!(below(0.0, 1e-20));
        assert_eq!(floor(999_999_999_999.0 / 1e12), 0.0);
        assert_eq!(floor(999_999_999_999.5), 999_999_999_999.0);
        assert_eq!(ceil(1.000_001), 2.0);
    }

    #[test]
    fn percentages_round_as_whole_numbers_do() {
        for amount in 1..=500_i32 {
            for percent in 1..=200 {
                let share = product(amount.into(), f64::from(percent) / 100.0);
                let hundredths = amount * percent;
                assert_eq!(floor(share), f64::from(hundredths / 100));
                assert_eq!(ceil(share), f64::from((hundredths + 99) / 100));
                assert_eq!(round(share), f64::from((hundredths + 50) / 100));
                assert_eq!(round(-share), -round(share));
            }
        }
    }

    #[test]
    fn remainders_of_decimals_are_exact() {
        assert_eq!(remainder(0.3, 0.1), 0.0);
        assert_eq!(remainder(1.0, 0.3), 0.1);
        assert_eq!(remainder(-1.0, 0.3), -0.1);
        assert_eq!(remainder(999_999_999_999.0, 1e12), 999_999_999_999.0);
        assert!(remainder(1.5, 0.0).is_nan());
    }

    #[test]
    fn an_f32_stands_for_the_simplest_number() {
        assert_eq!(widen(0.1), 0.1);
        assert_eq!(widen(1234.567), 1234.567);
        assert_eq!(widen(100.0 / 3.0), 100.0 / 3.0);
        for number in [f32::MAX, f32::MIN_POSITIVE, 0.999_999_94, -7.654_321e-5] {
            assert_eq!(widen(number) as f32, number);
        }
    }
}
