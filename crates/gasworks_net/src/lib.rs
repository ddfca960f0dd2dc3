#![doc = include_str!("guide.md")]

#[cfg(all(feature = "webtransport", target_family = "wasm"))]
compile_error!("the feature `webtransport` is for servers; a build for the browser needs none");

pub mod client;
mod connection;
mod error;
pub mod protocol;
pub mod security;
pub mod server;
mod settings;
mod snapshot;
pub mod testing;
pub mod transport;
mod world;

pub use client::{Client, Join};
pub use error::{MessageTooLarge, NetError};
pub use gasworks;
pub use protocol::{DisconnectReason, Protocol};
pub use server::{ConnectionId, Login, Server, ServerEvent};
pub use settings::{Admission, NetSettings};
pub use world::{SeenThing, WorldClient, WorldServer};

/// A seed for a server's [`World`](gasworks::World) that no player can guess.
pub fn secret_seed() -> u64 {
    u64::from_le_bytes(random_bytes())
}

fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system should have a source of randomness");
    bytes
}
