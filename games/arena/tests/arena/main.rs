//! The arena's tests: its rules in one app, its proofs, and its commands as real processes.

mod bots;
mod checks;
mod content;
mod modes;
mod play;
mod process;
mod processes;
mod solo;
