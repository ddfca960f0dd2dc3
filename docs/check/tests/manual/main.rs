//! Compiles each Rust block of the README and the manual, straight from the Markdown.
//!
//! `build.rs` makes a macro of each block, named after its page and heading: `maps_pools!()` is the
//! block under "Pools" in `maps.md`, and a second one there would be `maps_pools_2!()`. A page's
//! module expands each of them in a function that supplies what the block takes for granted.
//!
//! A block that no function expands is an unused macro, which fails the build. An error inside a
//! block has the number of its line in the page.

#![deny(unused_macros)]
#![allow(
    dead_code,
    unused_variables,
    reason = "a fragment need not use what it makes"
)]
#![allow(
    clippy::unnecessary_operation,
    reason = "`build.rs` puts each block in braces"
)]
#![allow(
    unexpected_cfgs,
    reason = "with a window, `Reflect` expands to a system that this compiler does not know"
)]

include!(concat!(env!("OUT_DIR"), "/blocks.rs"));

mod ai;
mod assets;
mod command;
mod content;
mod first_person;
mod from_unreal;
mod game_modes;
mod hosting;
mod items;
mod maps;
mod movement;
mod networking;
mod other_engines;
mod packages;
mod platforms;
mod presentation;
mod progression;
mod saves;
mod sessions;
mod stand_ins;
mod stored_characters;
