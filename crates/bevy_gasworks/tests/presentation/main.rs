//! Widgets, cue handlers, bindings and the debug report, without a renderer.

mod bindings;
mod cues;
mod game;
#[cfg(feature = "net")]
mod online;
mod reload;
mod report;
#[cfg(feature = "net")]
mod travel;
#[cfg(feature = "ui")]
mod ui;
mod widgets;
