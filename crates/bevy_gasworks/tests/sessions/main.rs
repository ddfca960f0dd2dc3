//! Sessions and hosting, as a game uses them.

#![cfg(feature = "net")]

mod keys;
mod passwords;
mod stage;
mod tokens;
