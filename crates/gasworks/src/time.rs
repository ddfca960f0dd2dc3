//! Game time, as integers that the caller passes in.
//!
//! The unit is the flick, 1/705,600,000 s, which every common tick rate divides exactly.
//! Arithmetic saturates, so no deadline can overflow.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub};

use serde::{Deserialize, Serialize};

const FLICKS_PER_SECOND: i64 = 705_600_000;

/// An instant of game time, counted from the start of the game.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Time(i64);

/// A length of game time.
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

    /// The span that a formula's result stands for.
    ///
    /// An `f32` cannot hold 0.1 or 1/60, yet ten periods of 0.1 must end with a second. So a whole
    /// number of milliseconds, or of the unit that tick lengths share, wins where it is as near.
    pub(crate) fn from_formula(seconds: f32) -> Self {
        let exact = f64::from(seconds) * FLICKS_PER_SECOND as f64;
        let tolerance = exact.abs() * f64::from(f32::EPSILON);
        let snapped = [705_600.0, 1000.0]
            .into_iter()
            .map(|unit| nearest(exact / unit) as f64 * unit)
            .find(|candidate| (candidate - exact).abs() <= tolerance);
        Self(nearest(snapped.unwrap_or(exact)))
    }

    /// A timer of `seconds`, or `None` if there is nothing to wait for.
    pub(crate) fn timer(seconds: f32) -> Option<Self> {
        (seconds > 0.0).then(|| Self::from_formula(seconds).max(Self::SHORTEST_TIMER))
    }
}

/// Rounds without `f64::round`, which is a library call on baseline x86-64.
fn nearest(value: f64) -> i64 {
    (value + 0.5f64.copysign(value)) as i64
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
                Span::from_formula(1.0 / hertz as f32),
                Span::per_tick(hertz)
            );
        }
    }
}
