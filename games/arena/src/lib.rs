//! A top-down deathmatch built on Gasworks.
//!
//! | Module | Job |
//! | --- | --- |
//! | [`game`] | The rules, monsters and bots. It has no network code, and plays alone as it is. |
//! | [`online`] | Makes a player of each client, and tells clients the score. |
//! | [`commands`] | The `arena` command: the demo, a server, a bot, and the proofs. |

pub mod commands;
pub mod game;
pub mod online;
