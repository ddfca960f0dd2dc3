//! The arena's tests: its rules in one app, its proofs, and its commands as real processes.

mod checks;
mod content;
mod play;
mod processes;
