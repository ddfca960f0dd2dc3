//! A server and a client that keep their actors in a [`gasworks::World`].

mod client;
mod script;
mod server;

pub use client::{SeenThing, WorldClient};
pub use script::ControlChange;
pub use server::WorldServer;
