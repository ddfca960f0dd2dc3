//! Many measurements of one thing.

use gasworks_shell::commands::figures::rounded;

/// Each figure is 0 while there are no samples.
#[derive(Default)]
pub struct Samples(Vec<f64>);

impl Samples {
    pub fn add(&mut self, sample: f64) {
        self.0.push(sample);
    }

    pub fn mean(&self) -> f64 {
        rounded(self.0.iter().sum::<f64>() / self.0.len().max(1) as f64)
    }

    /// The least sample that `percent` of them do not exceed.
    pub fn percentile(&self, percent: usize) -> f64 {
        let Some(rank) = (self.0.len() * percent).div_ceil(100).checked_sub(1) else {
            return 0.0;
        };
        let mut samples = self.0.clone();
        rounded(*samples.select_nth_unstable_by(rank, f64::total_cmp).1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_one_of_the_samples() {
        let samples = Samples((1..=200).rev().map(f64::from).collect());
        assert_eq!(
            [95, 99, 100].map(|it| samples.percentile(it)),
            [190.0, 198.0, 200.0]
        );
        assert_eq!(samples.mean(), 100.5);
        assert_eq!(Samples::default().percentile(95), 0.0);
        assert_eq!(Samples::default().mean().to_string(), "0");
    }
}
