//! What a game's window has besides the game.
//!
//! | Module | Job |
//! | --- | --- |
//! | `menu` | The main menu, the server browser, the lobby and the pause menu |
//! | `hud` | The clock, the banner, the kill feed and the scoreboard |

pub mod hud;
pub mod menu;
pub mod panel;
pub mod standings;
pub mod theme;

use std::net::SocketAddr;

use bevy::prelude::*;
use bevy_gasworks::CertificateHashes;
use bevy_gasworks::prelude::*;

/// The interface is laid out for a window of this size, and scaled to the real one.
pub const DESIGN_SIZE: Vec2 = Vec2::new(1280.0, 720.0);

/// What the menu starts with, and then what the player has made of it.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub struct Preferences {
    /// The player's name.
    pub name: String,
    /// The server to join.
    pub address: String,
    /// What a browser knows that server by.
    pub certificates: Option<CertificateHashes>,
    /// Where to listen as a host.
    pub bind: String,
    /// For hosting and for joining. It is empty if there is none.
    pub password: String,
    /// Whether a hosted game shows in others' browsers.
    pub listed: bool,
    /// A server to play solo on, so that a bad link can be felt alone.
    pub solo_server: Option<SocketAddr>,
}

/// Adds the menus and the shared HUD, with what the home page says of the game. It needs
/// `DefaultPlugins`, a [`SamplePlugin`](crate::SamplePlugin) and [`Preferences`].
#[derive(Resource, Clone, Copy, PartialEq)]
pub struct Brand {
    pub title: &'static str,
    pub tagline: &'static str,
    /// What each control does, and its key.
    pub controls: &'static [(&'static str, &'static str)],
}

impl Plugin for Brand {
    fn build(&self, app: &mut App) {
        app.insert_resource(*self)
            .add_plugins((PresentationPlugin, hud::plugin, menu::plugin))
            .add_systems(PreStartup, theme::install_font)
            .add_systems(PreUpdate, fit_to_window);
    }
}

fn fit_to_window(window: Single<&Window>, scale: ResMut<UiScale>) {
    let fit = (window.size() / DESIGN_SIZE).min_element();
    // A minimised window has no size.
    if fit > 0.0 {
        scale.map_unchanged(|it| &mut it.0).set_if_neq(fit);
    }
}
