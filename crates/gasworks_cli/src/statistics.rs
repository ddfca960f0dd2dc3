//! The mean and spread of a number over many runs.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// Of intervals, and of all that `compare` lists together.
pub(crate) const CONFIDENCE: f64 = 0.95;

/// Gathered by Welford's method, so that equal values have no spread at all.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spread {
    pub count: usize,
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    squares: f64,
}

impl Spread {
    pub fn add(&mut self, value: f64) {
        if self.count == 0 {
            (self.min, self.max) = (value, value);
        }
        self.count += 1;
        let off = value - self.mean;
        self.mean += off / self.count as f64;
        self.squares += off * (value - self.mean);
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
    }

    /// The sample's standard deviation.
    pub fn deviation(&self) -> f64 {
        (self.squares / (self.count.max(2) - 1) as f64).sqrt()
    }

    /// How far the true mean may be from this one, by Student's t. One value does not tell.
    pub fn margin(&self) -> Option<f64> {
        let (student, error) = self.student()?;
        Some(match self.varies() {
            true => student.inverse_cdf((1.0 + CONFIDENCE) / 2.0) * error,
            false => 0.0,
        })
    }

    /// The lowest and the highest that the true mean may be.
    pub fn interval(&self) -> Option<[f64; 2]> {
        self.margin().map(|it| [self.mean - it, self.mean + it])
    }

    /// The chance of a mean this far from 0, if the true one were 0.
    pub fn p_value(&self) -> f64 {
        match self.student() {
            Some((student, error)) if error > 0.0 => 2.0 * student.sf(self.mean.abs() / error),
            _ if self.mean == 0.0 || self.count < 2 => 1.0,
            _ => 0.0,
        }
    }

    fn student(&self) -> Option<(StudentsT, f64)> {
        let count = self.count as f64;
        let student = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
        Some((student, self.deviation() / count.sqrt()))
    }

    /// Such as `20.5 ± 0.3`.
    pub fn with_margin(&self) -> String {
        match self.margin().filter(|&it| it > 0.0) {
            _ if self.count == 0 => "-".into(),
            Some(margin) => format!("{} ± {}", rounded(self.mean), two_digits(margin)),
            None => rounded(self.mean),
        }
    }

    pub fn varies(&self) -> bool {
        self.min < self.max
    }
}

impl Serialize for Spread {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Spread", 6)?;
        let known = |number: f64| (self.count > 0).then_some(number);
        fields.serialize_field("mean", &known(self.mean))?;
        fields.serialize_field("interval", &self.interval())?;
        fields.serialize_field("deviation", &known(self.deviation()))?;
        fields.serialize_field("min", &known(self.min))?;
        fields.serialize_field("max", &known(self.max))?;
        fields.serialize_field("count", &self.count)?;
        fields.end()
    }
}

/// With two decimals at most, or three digits if it is smaller than 1.
pub(crate) fn rounded(number: f64) -> String {
    let text = match number.abs() {
        1e9.. => format!("{number:.3e}"),
        1.0.. => format!("{number:.2}"),
        _ => format!("{number:.2e}"),
    };
    match text.parse::<f64>() {
        Ok(short) if short == 0.0 || (1e-5..1e9).contains(&short.abs()) => {
            (short + 0.0).to_string()
        }
        _ => text,
    }
}

fn two_digits(number: f64) -> String {
    rounded(format!("{number:.1e}").parse().unwrap_or(number))
}
