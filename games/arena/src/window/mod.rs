//! The game in a window, drawn from shapes.
//!
//! | Module | Job |
//! | --- | --- |
//! | `scene` | The arena, its fighters and their cues |
//! | `hud` | What lies over it in a match |
//! | `menu` | The main menu, the lobby and the pause menu |
//! | `controls` | Keys, mouse and gamepad, to the local player |

mod canvas;
mod controls;
mod hud;
mod icons;
mod menu;
mod panel;
mod scene;
mod standings;
mod theme;

use std::net::SocketAddr;

use bevy::prelude::*;
use bevy_gasworks::gasworks::{CurveId, ids};
use bevy_gasworks::prelude::*;

ids! {
    /// What the window needs of the content.
    #[derive(Resource)]
    pub(crate) struct Ids {
        health: AttributeId = "Health",
        max_health: AttributeId = "MaxHealth",
        mana: AttributeId = "Mana",
        max_mana: AttributeId = "MaxMana",
        critical: Tag = "Outcome.Critical",
        bolt: InputId = "Bolt",
        fireball: InputId = "Fireball",
        dash: InputId = "Dash",
        stun: InputId = "Stun",
        hook: InputId = "Hook",
        chain: InputId = "Chain",
        splash: CurveId = "FireballSplash",
        stun_range: CurveId = "StunRange",
        stun_angle: CurveId = "StunAngle",
        claw_range: CurveId = "ClawRange",
        claw_angle: CurveId = "ClawAngle",
    }
}

/// What the menu starts with, and then what the player has made of it.
#[derive(Resource, Clone, Debug, PartialEq)]
pub struct Preferences {
    /// The player's name.
    pub name: String,
    /// The server to join.
    pub address: String,
    /// Where to listen as a host.
    pub bind: String,
    /// For hosting and for joining. It is empty if there is none.
    pub password: String,
    /// Whether a hosted game shows in others' browsers.
    pub listed: bool,
    /// A server to play solo on, so that a bad link can be felt alone.
    pub solo_server: Option<SocketAddr>,
}

/// Draws the game and reads the keys. It needs `DefaultPlugins`, and then [`ArenaPlugin`](crate::ArenaPlugin).
pub struct ArenaWindowPlugin {
    /// What the menu starts with.
    pub preferences: Preferences,
}

impl Plugin for ArenaWindowPlugin {
    fn build(&self, app: &mut App) {
        app.resolve_from_content(Ids::resolve)
            .insert_resource(self.preferences.clone())
            .init_resource::<icons::Icons>()
            .add_plugins(PresentationPlugin)
            .add_plugins((scene::plugin, hud::plugin, menu::plugin, controls::plugin))
            .add_systems(PreStartup, theme::install_font);
    }
}
