//! Widgets, cue handlers, bindings and the debug report, without a renderer.

mod bindings;
mod cues;
mod game;
#[cfg(feature = "net")]
mod online;
mod report;
#[cfg(feature = "ui")]
mod ui;
mod widgets;
