//! Layer 1: the clock, actors, input and assets. It holds the data that every other layer works on.

pub(crate) mod actor;
pub(crate) mod asset;
pub(crate) mod background;
pub(crate) mod body;
pub(crate) mod clock;
pub(crate) mod content;
pub(crate) mod event;
pub(crate) mod exit;
pub mod geometry;
pub(crate) mod hook;
pub(crate) mod input;
pub(crate) mod lookup;
pub(crate) mod random;
pub(crate) mod role;
pub(crate) mod turn;
pub(crate) mod unsent;
pub(crate) mod url;
