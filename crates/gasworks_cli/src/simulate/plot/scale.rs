//! An axis: where values go on the page, and which round ones label it.

use super::tidy;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    values: (f64, f64),
    page: (f64, f64),
}

impl Scale {
    /// The first value must be below the second.
    pub fn new(values: (f64, f64), page: (f64, f64)) -> Self {
        Self { values, page }
    }

    /// From a round value to another. It takes in zero, unless that would flatten the changes.
    pub fn around(values: impl Iterator<Item = f64>, page: (f64, f64)) -> Self {
        let range = values
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (mut low, mut high) = range.unwrap_or_default();
        if low == high || high - low > 0.1 * low.abs().max(high.abs()) {
            (low, high) = (low.min(0.0), high.max(0.0));
        }
        if low == high {
            high = 1.0;
        }
        let step = round_step((high - low) / 4.0);
        Self::new(
            ((low / step).floor() * step, (high / step).ceil() * step),
            page,
        )
    }

    pub fn place(self, value: f64) -> f64 {
        let part = (value - self.values.0) / (self.values.1 - self.values.0);
        tidy(self.page.0 + part * (self.page.1 - self.page.0))
    }

    /// Round values with their labels, which cut the axis into `parts` at most.
    pub fn ticks(self, parts: u8) -> impl Iterator<Item = (f64, String)> {
        let (low, high) = self.values;
        let step = round_step((high - low) / f64::from(parts));
        let (first, last) = ((low / step - 1e-6).ceil(), (high / step + 1e-6).floor());
        (first as i64..=last as i64).map(move |count| {
            let value = count as f64 * step;
            // Nine digits tell any two `f32` apart, and hide what the multiplication rounded.
            let short: f64 = format!("{value:.8e}").parse().unwrap_or(value);
            let is_long = short.abs() >= 1e7 || (short != 0.0 && short.abs() < 1e-4);
            (
                value,
                if is_long {
                    format!("{short:e}")
                } else {
                    short.to_string()
                },
            )
        })
    }
}

/// The least of 1, 2, 2.5 and 5 times a power of ten that is no less than `rough`.
fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    let mut steps = [1.0, 2.0, 2.5, 5.0]
        .into_iter()
        .map(|factor| factor * power);
    steps
        .find(|&step| step >= rough * (1.0 - 1e-9))
        .unwrap_or(10.0 * power)
}
