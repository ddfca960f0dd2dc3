//! Game time, as integers that the caller passes in.
//!
//! The unit is the flick, 1/705,600,000 s, which every common tick rate divides exactly.
//! Arithmetic saturates, so no deadline can overflow.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub};

use serde::{Deserialize, Serialize};

use crate::number::product;

const FLICKS_PER_SECOND: i64 = 705_600_000;

/// An instant of game time, counted from the start of the game.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Time(i64);

/// A length of game time.
///
/// ```
/// use gasworks::{Span, Time};
///
/// assert_eq!(Span::per_tick(60) * 90, Span::from_secs(1.5));
/// assert_eq!(Time::from_secs(3.0) - Time::from_secs(2.0), Span::SECOND);
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span(i64);

impl Time {
    /// The start of the game.
    pub const ZERO: Self = Self(0);
    /// The deadline of something that has none.
    pub(crate) const NEVER: Self = Self(i64::MAX);

    /// The instant nearest to `seconds` after the start.
    pub fn from_secs(seconds: f64) -> Self {
        Self(Span::from_secs(seconds).0)
    }

    /// The instant `flicks` after the start.
    pub const fn from_flicks(flicks: i64) -> Self {
        Self(flicks)
    }

    /// Seconds since the start.
    pub fn as_secs(self) -> f64 {
        Span(self.0).as_secs()
    }

    /// Flicks since the start.
    pub const fn flicks(self) -> i64 {
        self.0
    }

    pub(crate) fn deadline(self) -> Option<Self> {
        (self != Self::NEVER).then_some(self)
    }
}

impl Span {
    /// No time at all.
    pub const ZERO: Self = Self(0);
    /// One second.
    pub const SECOND: Self = Self(FLICKS_PER_SECOND);
    /// Timers are never shorter, which bounds the work in a second of game time.
    pub(crate) const SHORTEST_TIMER: Self = Self(FLICKS_PER_SECOND / 10_000);

    /// The span nearest to `seconds`.
    pub fn from_secs(seconds: f64) -> Self {
        Self((seconds * FLICKS_PER_SECOND as f64).round() as i64)
    }

    /// A span of `flicks`, each 1/705,600,000 s.
    pub const fn from_flicks(flicks: i64) -> Self {
        Self(flicks)
    }

    /// The length of one tick at `hertz` ticks a second. A rate of 0 counts as 1.
    pub const fn per_tick(hertz: u32) -> Self {
        Self(FLICKS_PER_SECOND / if hertz == 0 { 1 } else { hertz as i64 })
    }

    /// The length in seconds.
    pub fn as_secs(self) -> f64 {
        self.0 as f64 / FLICKS_PER_SECOND as f64
    }

    /// The length in flicks.
    pub const fn flicks(self) -> i64 {
        self.0
    }

    /// The span nearest to a formula's result.
    pub(crate) fn from_formula(seconds: f64) -> Self {
        Self(FineTime::ZERO.after(seconds).time().0)
    }
}

/// The length of a timer in seconds, or `None` if there is nothing to wait for.
pub(crate) fn timer_length(seconds: f64) -> Option<f64> {
    (seconds > 0.0).then(|| seconds.max(Span::SHORTEST_TIMER.as_secs()))
}

/// A deadline that remembers how it was rounded to a whole flick.
///
/// A timer that is set when another one fires starts from that one's exact instant. So ten periods
/// of 1/1.3 s end on the very flick on which 10/1.3 s do, and the order of one instant decides
/// between them rather than ten rounding errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
// Without padding, since every effect has two.
#[repr(Rust, packed(4))]
pub(crate) struct FineTime {
    time: Time,
    /// How far the exact instant lies after `time`, in 2⁻³¹ flicks.
    excess: i32,
}

impl FineTime {
    pub const ZERO: Self = Self::new(Time::ZERO, 0);
    pub const NEVER: Self = Self::new(Time::NEVER, 0);

    pub const fn new(time: Time, excess: i32) -> Self {
        Self { time, excess }
    }

    /// The flick on which it falls due.
    #[inline]
    pub fn time(self) -> Time {
        self.time
    }

    pub fn excess(self) -> i32 {
        self.excess
    }

    /// The instant `seconds` later.
    #[inline]
    pub fn after(self, seconds: f64) -> Self {
        const PARTS: i64 = 1 << 31;
        // Exact instants often lie at half a flick, where the last bit would decide how they round.
        // No simple fraction lies at this one.
        const ROUNDS_UP_FROM: i64 = (0.499_618 * PARTS as f64) as i64;

        let flicks = product(seconds, FLICKS_PER_SECOND as f64);
        let whole = flicks as i64;
        let time = self.time + Span(whole);
        if time == Time::NEVER {
            return Self::NEVER;
        }
        if flicks == whole as f64 {
            return Self::new(time, self.excess);
        }
        let fraction = (flicks - whole as f64).clamp(-1.0, 1.0);
        let excess = i64::from(self.excess) + (fraction * PARTS as f64) as i64;
        let carried = (excess - ROUNDS_UP_FROM).div_euclid(PARTS) + 1;
        Self::new(time + Span(carried), (excess - carried * PARTS) as i32)
    }

    /// The same deadline, moved by whole flicks.
    pub fn shifted(self, by: Span) -> Self {
        Self::new(self.time + by, self.excess)
    }
}

impl From<Time> for FineTime {
    fn from(time: Time) -> Self {
        Self::new(time, 0)
    }
}

macro_rules! saturating {
    ($($trait:ident $method:ident $by:ident: $left:ident, $right:ident -> $out:ident;)*) => {$(
        impl $trait<$right> for $left {
            type Output = $out;
            #[inline]
            fn $method(self, other: $right) -> $out {
                $out(self.0.$by(other.0))
            }
        }
    )*};
}

saturating! {
    Add add saturating_add: Time, Span -> Time;
    Add add saturating_add: Span, Span -> Span;
    Sub sub saturating_sub: Time, Span -> Time;
    Sub sub saturating_sub: Time, Time -> Span;
    Sub sub saturating_sub: Span, Span -> Span;
}

impl AddAssign<Span> for Time {
    fn add_assign(&mut self, span: Span) {
        *self = *self + span;
    }
}

impl Mul<i64> for Span {
    type Output = Self;
    fn mul(self, times: i64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} s", (self.as_secs() * 1e4).round() / 1e4)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Span(self.0).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_give_the_span_that_was_meant() {
        assert_eq!(Span::from_formula(0.1) * 10, Span::SECOND);
        assert_eq!(Span::from_formula(0.001) * 1000, Span::SECOND);
        assert_eq!(Span::from_formula(3600.7), Span::from_secs(3600.7));
        for hertz in [3, 7, 20, 30, 60, 64, 144] {
            assert_eq!(
                Span::from_formula(1.0 / f64::from(hertz)),
                Span::per_tick(hertz)
            );
        }
    }

    #[test]
    fn periods_end_on_the_flick_of_their_sum() {
        for haste in 0..=300 {
            let rate = 1.0 + f64::from(haste) / 100.0;
            for period in [0.1, 0.25, 1.0, 1.5, 3.0] {
                let mut chained = FineTime::ZERO;
                for count in 1..=100 {
                    chained = chained.after(period / rate);
                    let at_once = FineTime::ZERO.after(period * f64::from(count) / rate);
                    assert_eq!(
                        chained.time(),
                        at_once.time(),
                        "{count} x {period} / {rate}"
                    );
                }
            }
        }
    }
}
