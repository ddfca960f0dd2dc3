//! A mover, by the names of its attribute and its button.

use serde::{Deserialize, Serialize};

use super::{Point, is_default};
use crate::movement::{Character, Footing, Jump, MoverKind, PlainMover};
use crate::{Content, Mover, PlatformId, UnknownName};

/// A [`Mover`] in a form that outlives changes to content, for a host that saves its own pawns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SavedMover {
    /// The first five are those of a plain mover.
    #[serde(skip_serializing_if = "Option::is_none")]
    speed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gravity: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    jump: Option<SavedJump>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vertical_speed: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grounded: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    character: Option<SavedCharacter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedJump {
    input: String,
    speed: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedCharacter {
    velocity: Point,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    footing: Option<SavedFooting>,
    /// The body's count at its last step, if it has had one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    teleports: Option<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedFooting {
    normal: Point,
    #[serde(default, skip_serializing_if = "is_default")]
    rise: f32,
    /// Its place in the map's list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    platform: Option<u8>,
}

impl SavedMover {
    /// Names the ids of a mover that plays `content`.
    pub fn of(mover: &Mover, content: &Content) -> Self {
        match mover.kind {
            MoverKind::Plain(plain) => Self {
                speed: Some(content.name(plain.speed).into()),
                gravity: Some(plain.gravity),
                jump: plain.jump.map(|jump| SavedJump {
                    input: content.name(jump.input).into(),
                    speed: jump.speed,
                }),
                vertical_speed: Some(plain.vertical_speed),
                grounded: Some(plain.grounded),
                character: None,
            },
            MoverKind::Character(character) => Self {
                character: Some(SavedCharacter::of(character)),
                ..Self::default()
            },
        }
    }

    /// The mover in the ids of `content`. Presses from before this do not make it jump.
    pub fn resolve(&self, content: &Content) -> Result<Mover, UnknownName> {
        if let Some(character) = &self.character {
            return Ok(Mover::of(MoverKind::Character(character.resolve())));
        }
        let jump = match &self.jump {
            Some(SavedJump { input, speed }) => Some(Jump {
                input: content.find(input)?,
                speed: *speed,
            }),
            None => None,
        };
        Ok(Mover::of(MoverKind::Plain(PlainMover {
            speed: content.find(self.speed.as_deref().unwrap_or_default())?,
            gravity: self.gravity.unwrap_or_default(),
            jump,
            vertical_speed: self.vertical_speed.unwrap_or_default(),
            grounded: self.grounded.unwrap_or_default(),
        })))
    }
}

impl SavedCharacter {
    fn of(character: Character) -> Self {
        Self {
            velocity: character.velocity.into(),
            footing: character.footing.map(|it| SavedFooting {
                normal: it.normal.into(),
                rise: it.rise,
                platform: it.platform.map(|it| it.0),
            }),
            teleports: character.teleports,
        }
    }

    fn resolve(&self) -> Character {
        let footing = self.footing.as_ref().map(|it| Footing {
            normal: it.normal.into(),
            rise: it.rise,
            platform: it.platform.map(PlatformId),
        });
        let character = Character {
            velocity: self.velocity.into(),
            footing,
            teleports: self.teleports,
        };
        // One that starts afresh finds its feet again.
        if character.is_finite() {
            character
        } else {
            Character::default()
        }
    }
}
