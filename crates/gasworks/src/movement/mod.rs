//! Bodies, how they move, and where they have been.
//!
//! A server, a predicting client and a game that is played alone all call these same functions,
//! whichever engine keeps the bodies.

mod bend;
mod body;
mod character;
mod collider;
mod crowd;
mod definition;
mod frame;
mod grid;
mod history;
mod legs;
mod mover;
mod plain;
mod platform;
mod pose;
mod report;
mod seen_instant;
mod slide;
mod terrain;

pub(crate) use bend::position_between;
pub use bend::{Bend, Detour};
pub use body::{Body, Ride, Stance};
pub(crate) use character::Character;
pub use crowd::Obstacle;
pub(crate) use definition::{Gait, ModeDef, MovementDef};
pub use frame::TrackedBody;
pub use grid::Grid;
pub use history::{BodyHistory, Rewind};
pub(crate) use legs::Footing;
pub(crate) use mover::MoverKind;
pub use mover::{MoveContext, Mover};
pub(crate) use plain::{Jump, JumpPresses, PlainMover};
pub(crate) use platform::PlatformTrigger;
pub use platform::{Platform, PlatformId, PlatformOffsets, Platforms};
pub use pose::Pose;
pub(crate) use pose::facing_between;
pub use report::MoveReport;
pub use seen_instant::SeenInstant;
pub(crate) use slide::slide;
pub(crate) use terrain::Terrain;
