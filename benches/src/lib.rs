//! The same work on Gasworks' core, its Bevy plugin, `bevy_gauge` and a plain loop.

pub mod contender;
pub mod report;
pub mod scene;
pub mod timing;
pub mod workload;
