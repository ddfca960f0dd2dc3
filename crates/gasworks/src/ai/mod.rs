//! Monsters and bots: finding a way, noticing enemies, and minds that content describes.
//!
//! All of it works through [`Controls`](crate::Controls), as a player does. So a [`Navigator`] on a
//! client gives click-to-move that is predicted like any other input.

mod census;
mod definition;
mod mind;
mod navigator;
mod senses;
mod thought;
mod walker;

pub use census::Census;
pub(crate) use definition::{MindDef, Tactic};
pub(crate) use mind::Enemy;
pub use mind::{Decision, Mind, Situation};
pub use navigator::{Journey, Navigator};
pub use senses::Senses;
pub use walker::Walker;
