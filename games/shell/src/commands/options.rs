//! Flags that several commands share.

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use bevy_gasworks::Faults;

/// A day.
const LONGEST_SECONDS: f64 = 86_400.0;

pub const LONGEST_ROUND_TRIP_MS: u64 = 2000;

pub fn faults(round_trip_ms: u64, loss_percent: f64) -> Faults {
    Faults::default()
        .round_trip(Duration::from_millis(round_trip_ms))
        .loss(loss_percent / 100.0)
}

pub fn percent(text: &str) -> Result<f64, String> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number
        .filter(|number| (0.0..=100.0).contains(number))
        .ok_or_else(|| "expected a percentage from 0 to 100".into())
}

pub fn seconds(text: &str) -> Result<f64, String> {
    let number = text
        .parse()
        .ok()
        .filter(|&number| number > 0.0 && number <= LONGEST_SECONDS);
    number.ok_or_else(|| format!("expected seconds, above 0 and up to {LONGEST_SECONDS}"))
}

/// A name that has both kinds of address gives its IPv4 one, so that `localhost` finds the default server.
pub fn address(text: &str) -> Result<SocketAddr, String> {
    let advice = "expected a host and a port, such as 127.0.0.1:7777";
    let found = text
        .to_socket_addrs()
        .map_err(|error| format!("{error}; {advice}"))?;
    found
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| advice.into())
}
