//! A mover, by the names of its attribute and its button.

use serde::{Deserialize, Serialize};

use super::{Point, is_default};
use crate::movement::{Character, Footing, Jump, MoverKind, PlainMover};
use crate::{Content, Mover, PlatformId, UnknownName};

/// A [`Mover`] in a form that outlives changes to content, for a host that saves its own pawns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SavedMover(Kind);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Kind {
    Plain(SavedPlain),
    Character(SavedCharacter),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedPlain {
    speed: String,
    gravity: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    jump: Option<SavedJump>,
    vertical_speed: f32,
    grounded: bool,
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
        Self(match mover.kind {
            MoverKind::Plain(plain) => Kind::Plain(SavedPlain {
                speed: content.name(plain.speed).into(),
                gravity: plain.gravity,
                jump: plain.jump.map(|jump| SavedJump {
                    input: content.name(jump.input).into(),
                    speed: jump.speed,
                }),
                vertical_speed: plain.vertical_speed,
                grounded: plain.grounded,
            }),
            MoverKind::Character(character) => Kind::Character(SavedCharacter {
                velocity: character.velocity.into(),
                footing: character.footing.map(|it| SavedFooting {
                    normal: it.normal.into(),
                    rise: it.rise,
                    platform: it.platform.map(|it| it.0),
                }),
                teleports: character.teleports,
            }),
        })
    }

    /// The mover in the ids of `content`. Presses from before this do not make it jump.
    pub fn resolve(&self, content: &Content) -> Result<Mover, UnknownName> {
        Ok(Mover::of(match &self.0 {
            Kind::Plain(plain) => MoverKind::Plain(plain.resolve(content)?),
            Kind::Character(character) => MoverKind::Character(character.resolve()),
        }))
    }
}

impl SavedPlain {
    fn resolve(&self, content: &Content) -> Result<PlainMover, UnknownName> {
        let jump = match &self.jump {
            Some(SavedJump { input, speed }) => Some(Jump {
                input: content.find(input)?,
                speed: *speed,
            }),
            None => None,
        };
        Ok(PlainMover {
            speed: content.find(&self.speed)?,
            gravity: self.gravity,
            jump,
            vertical_speed: self.vertical_speed,
            grounded: self.grounded,
        })
    }
}

impl SavedCharacter {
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
