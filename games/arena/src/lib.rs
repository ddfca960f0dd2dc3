//! A top-down arena game built on Gasworks.
//!
//! **This library is not an API.** It is there for the `arena` command and its tests, and any release
//! may change all of it. Read it, and copy from it what you need.
//!
//! | Module | Job |
//! | --- | --- |
//! | `game` | The modes, monsters and bots. It has no network code. |
//! | `sample` | Hands the game to `gasworks_shell`, which has the lobby, the menus and most commands. |
//! | `window` | The picture and the HUD, with the feature `window`. |
//! | `commands` | The `arena` command, and its benchmark. |

#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod commands;
#[doc(hidden)]
pub mod game;
mod sample;
#[cfg(feature = "window")]
#[doc(hidden)]
pub mod window;
