//! The arena's own colours, beside those that the games share.

use bevy::prelude::*;
pub use gasworks_shell::window::theme::*;

pub const FLOOR: Color = hex(0x1b2432);
pub const SEAM: Color = hex(0x131a25);
pub const WALL: Color = hex(0x3d4b61);
pub const WALL_EDGE: Color = hex(0x61738f);
pub const WALL_SIDE: Color = hex(0x232c3b);
pub const BRASS: Color = hex(0xc08a48);
pub const MANA: Color = hex(0x3f86f0);
pub const FIRE: Color = hex(0xff7a29);
pub const SHOCK: Color = hex(0xb79bff);
pub const SHIELD: Color = hex(0x9fdcff);
pub const POWER: Color = hex(0xffe14d);
pub const BRUTE: Color = hex(0xb5574f);
pub const VOID: Color = hex(0x090c12);
pub const GHOUL: Color = MONSTER;

/// By how many affixes an item has.
pub fn rarity_colour(affixes: usize) -> Color {
    [TEXT, SHIELD, SHOCK, ACCENT][affixes.min(3)]
}
