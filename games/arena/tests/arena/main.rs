//! The arena's tests: its rules in one app, its proofs, and its commands as real processes.

mod bots;
mod checks;
mod content;
mod dungeon;
mod hosting;
mod journey;
mod links;
mod modes;
#[path = "../../../../crates/bevy_gasworks/tests/sessions/namespace.rs"]
mod namespace;
mod play;
mod process;
mod processes;
mod reloading;
#[path = "../../../../crates/bevy_gasworks/tests/sessions/sdk_server.rs"]
#[allow(dead_code, reason = "the library's tests use the rest")]
mod sdk_server;
mod solo;
