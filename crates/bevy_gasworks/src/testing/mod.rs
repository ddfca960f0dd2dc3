//! Tools for testing a game's networking, which Gasworks' own tests use too.
//!
//! A [`Harness`] runs a server and its clients in one process, on a virtual clock, over seeded
//! links, and holds each correction against what the server did. A [`Simulation`] plays many
//! whole matches on it. A [`Relay`] does the same harm to real UDP, and an [`Observation`] shows
//! whether a client has ended up with what the server has.

mod cues;
mod harness;
mod observation;
mod shots;
mod simulation;
mod soak;
mod verdict;

pub use gasworks::prediction::{Difference, Influence};
pub use gasworks_net::testing::{
    Audit, ClientHandle, Corrections, Finding, Outcome, RandomLink, Relay, Unexplained,
};

pub use cues::CueLog;
pub use harness::Harness;
pub use observation::{Observation, ObserveAppExt};
pub use shots::{ShotAgreement, ShotLog};
pub use simulation::Simulation;
pub use soak::Soak;
pub use verdict::Divergence;

pub use crate::net::Faults;
