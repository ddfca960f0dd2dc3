//! The engine-free parts of prediction, each on its own.

mod input;
mod pacing;
mod snapshot;
