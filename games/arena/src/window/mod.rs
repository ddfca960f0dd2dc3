//! The game in a window, drawn from shapes.
//!
//! | Module | Job |
//! | --- | --- |
//! | `scene` | The arena, its fighters and their cues |
//! | `hud` | The vitals and the minimap |
//! | `controls` | Keys, mouse and gamepad, to the local player |
//! | `dungeon` | The dungeon's mouse, HUD, bag and spell menu |

mod canvas;
mod controls;
mod dungeon;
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
        nova_radius: CurveId = "NovaRadius",
        slam_radius: CurveId = "SlamRadius",
        gold: AttributeId = "Gold",
        skill_points: AttributeId = "SkillPoints",
        attribute_points: AttributeId = "AttributePoints",
        red_draught: ItemId = "RedDraught",
        strike: AbilityId = "Strike",
        drink: InputId = "Drink",
        spell_1: InputId = "Spell1",
        spell_2: InputId = "Spell2",
        spell_3: InputId = "Spell3",
        spell_4: InputId = "Spell4",
        foreman: ArchetypeId = "Foreman",
        roused: Tag = "State.Roused",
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
        .add_plugins((
            BRAND,
            scene::plugin,
            hud::plugin,
            controls::plugin,
            dungeon::plugin,
        ));
}
