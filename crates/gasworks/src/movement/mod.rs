//! Bodies, how they move, and where they have been.
//!
//! A server, a predicting client and a game that is played alone all call these same functions,
//! whichever engine keeps the bodies.

mod body;
mod frame;
mod grid;
mod history;
mod mover;
mod seen_instant;
mod slide;

pub use body::Body;
pub use frame::TrackedBody;
pub use grid::Grid;
pub use history::{BodyHistory, Rewind};
pub(crate) use mover::Jump;
pub use mover::Mover;
pub use seen_instant::SeenInstant;
pub(crate) use slide::slide;
