//! What things are made of.

use crate::texture::{self, Pattern};

/// The game finds `Paint` and `Lamp` by name, to give them a team's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Material {
    Brick,
    Flagstone,
    Tread,
    Riveted,
    Planks,
    Hazard,
    Stone,
    Iron,
    Steel,
    Brass,
    Copper,
    Wood,
    Leather,
    Ivory,
    Red,
    Blue,
    Olive,
    Paint,
    Lamp,
    Amber,
    Cyan,
}

pub struct Surface {
    /// In sRGB.
    pub colour: u32,
    pub roughness: f32,
    pub glows: bool,
    /// A texture, and the metres that it covers.
    pub texture: Option<(Pattern, f32)>,
}

impl Material {
    pub fn surface(self) -> Surface {
        let plain = |colour, roughness| Surface {
            colour,
            roughness,
            glows: false,
            texture: None,
        };
        let glowing = |colour| Surface {
            glows: true,
            ..plain(colour, 0.5)
        };
        let textured = |pattern: Pattern, metres, roughness| Surface {
            texture: Some((pattern, metres)),
            ..plain(0xffffff, roughness)
        };
        match self {
            Self::Brick => textured(texture::brick, 2.0, 0.95),
            Self::Flagstone => textured(texture::flagstone, 4.0, 0.9),
            Self::Tread => textured(texture::tread, 2.0, 0.55),
            Self::Riveted => textured(texture::riveted, 2.75, 0.55),
            Self::Planks => textured(texture::planks, 1.0, 0.85),
            Self::Hazard => textured(texture::hazard, 1.0, 0.7),
            Self::Stone => plain(0xb9ad98, 0.9),
            Self::Iron => plain(0x363c47, 0.55),
            Self::Steel => plain(0x8b95a3, 0.35),
            Self::Brass => plain(0xd1a04e, 0.3),
            Self::Copper => plain(0xc9703f, 0.4),
            Self::Wood => plain(0x6e4428, 0.6),
            Self::Leather => plain(0x3d2f28, 0.8),
            Self::Ivory => plain(0xece6d8, 0.5),
            Self::Red => plain(0xd8362f, 0.5),
            Self::Blue => plain(0x3f8fd6, 0.45),
            Self::Olive => plain(0x66733d, 0.7),
            Self::Paint => plain(0xffffff, 0.45),
            Self::Lamp => glowing(0xffffff),
            Self::Amber => glowing(0xffc46b),
            Self::Cyan => glowing(0x5fe8e0),
        }
    }
}
