//! The game in a window.
//!
//! | Module | Job |
//! | --- | --- |
//! | `art` | The models and sounds, which are built into the program |
//! | `level` | The yard, its light, its moving parts and its pickups |
//! | `figures` | Players and barriers, live or in the kill cam |
//! | `camera` | The first-person view, with the arms in it |
//! | `effects`, `sounds` | What cues look and sound like |
//! | `hud` | What lies over it all |
//! | `controls` | Keys, mouse and gamepad, to the local player |

mod art;
mod camera;
mod controls;
mod effects;
mod figures;
mod hud;
mod level;
mod sounds;

use bevy::prelude::*;
use bevy_gasworks::gasworks::ids;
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
        armour: AttributeId = "Armour",
        grenades: AttributeId = "Grenades",
        head: Tag = "Zone.Head",
        fresh: Tag = "State.Fresh",
        ability: InputId = "Ability",
    }
}

const BRAND: Brand = Brand {
    title: Rules::TITLE,
    tagline: "What you see is what you hit.",
    controls: &[
        ("Move", "W A S D"),
        ("Jump", "Space"),
        ("Crouch", "Ctrl"),
        ("Fire", "Left button"),
        ("Guns", "1 2 3"),
        ("Reload", "R"),
        ("Grenade", "G"),
        ("Ability", "Q"),
        ("Change class", "C"),
    ],
};

/// Draws the game, plays its sounds and reads the keys.
pub fn plugin(app: &mut App) {
    app.resolve_from_content(Ids::resolve)
        .add_plugins((BRAND, art::plugin, controls::plugin))
        .add_plugins((level::plugin, figures::plugin, camera::plugin))
        .add_plugins((effects::plugin, sounds::plugin, hud::plugin));
}
