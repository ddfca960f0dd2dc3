//! The game in a window, drawn from shapes.
//!
//! | Module | Job |
//! | --- | --- |
//! | `scene` | The arena, its fighters and their cues |
//! | `hud` | The vitals and the minimap |
//! | `controls` | Keys, mouse and gamepad, to the local player |

mod canvas;
mod controls;
mod hud;
mod icons;
mod scene;
mod theme;

use bevy::prelude::*;
use bevy_gasworks::gasworks::{CurveId, ids};
use bevy_gasworks::prelude::*;
use gasworks_shell::Sample;
use gasworks_shell::window::Brand;

use crate::game::Rules;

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

const BRAND: Brand = Brand {
    title: Rules::TITLE,
    tagline: "Six abilities, and no waiting for the server.",
    controls: &[
        ("Move", "W A S D"),
        ("Aim", "Mouse"),
        ("Bolt", "Left button"),
        ("Fireball", "Q"),
        ("Stun", "E"),
        ("Hook", "R"),
        ("Chain bolt", "C"),
        ("Dash", "Space"),
    ],
};

/// Draws the game and reads the keys.
pub fn plugin(app: &mut App) {
    app.resolve_from_content(Ids::resolve)
        .init_resource::<icons::Icons>()
        .add_plugins((BRAND, scene::plugin, hud::plugin, controls::plugin));
}
