//! Lengths of time on the command line.

/// Reads `10` or `10s`.
pub(crate) fn within(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok();
        seconds
            .filter(|seconds| (least..=most).contains(seconds))
            .ok_or_else(|| format!("expected a number of seconds from {least} to {most}"))
    }
}
