//! What a server and its clients agree on, and the messages between them.
//!
//! The wire format is free to change, so a server admits only clients of its own release.

mod build;
pub(crate) mod login;
pub(crate) mod notice;
mod reason;
pub(crate) mod shown;

pub(crate) use build::Build;
pub use build::Protocol;
pub use reason::DisconnectReason;
pub(crate) use reason::{FAREWELL_COPIES, Parting};
pub use shown::{HostKey, Thing};

pub use crate::connection::{
    Delivery, HostChannels, LinkQuality, MAX_CLIENT_MESSAGE, MAX_SERVER_MESSAGE, MAX_UNRELIABLE,
};
pub use crate::snapshot::ItemKey;

/// A peer's text, cut to a length and without control characters, so that it is safe to log.
fn shorten(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].replace(char::is_control, " ")
}
