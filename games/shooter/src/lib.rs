//! A first-person shooter built on Gasworks.
//!
//! **This library is not an API.** It is there for the `shooter` command and its tests, and any release
//! may change all of it. Read it, and copy from it what you need.
//!
//! | Module | Job |
//! | --- | --- |
//! | `game` | The modes and the bots. It has no network code. |
//! | `window` | The picture, the sound and the HUD, with the feature `window`. |
//!
//! The lobby, the menus and the commands are `gasworks_shell`'s.

#[doc(hidden)]
pub mod game;
#[cfg(feature = "window")]
#[doc(hidden)]
pub mod window;
