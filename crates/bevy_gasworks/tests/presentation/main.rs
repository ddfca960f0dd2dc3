//! Widgets, cue handlers, bindings and the debug report, without a renderer.

#[cfg(all(feature = "animation", feature = "net"))]
mod animation;
mod bindings;
mod cues;
mod first_person;
mod game;
#[cfg(feature = "net")]
mod online;
mod range;
mod reload;
mod report;
#[cfg(feature = "audio")]
mod sound;
#[cfg(feature = "net")]
mod travel;
#[cfg(feature = "ui")]
mod ui;
mod widgets;
