//! Playing a game over bad links, and checking what a player would never be shown.
//!
//! A client that is wrong on every tick still ends up with the server's state, since each snapshot
//! puts it right. So these tools look at the way there too. An [`Audit`] holds each correction
//! against a log of what the server did, and a [`CueLog`] counts what a game's handlers would play.
//!
//! A [`Harness`] does both for a plain `World`. `bevy_gasworks::testing` does the same for Bevy.

mod audit;
#[cfg(all(test, feature = "udp", not(target_family = "wasm")))]
mod cross_play;
mod cues;
mod drain;
mod forgery;
mod harness;
mod log;
mod outcome;
mod pairing;
mod random;
#[cfg(feature = "udp")]
mod relay;
mod sight;

pub use crate::world::ControlChange;
pub use audit::{Audit, Corrections, Predictor, Unexplained};
pub use cues::CueLog;
pub use drain::{drain_links, is_behind};
pub use forgery::{edit_at_client, edit_at_server, send_forged, send_on_stream};
pub use harness::{ClientHandle, Harness};
pub use log::ServerLog;
pub use outcome::{Failure, Finding, Outcome, play_seeds};
pub use random::{RandomLink, RandomPlayer};
#[cfg(feature = "udp")]
pub use relay::Relay;
