//! The content, and the arena's own `[game.*]` tables with their names resolved.

use std::ops::RangeInclusive;
use std::path::Path;

use bevy::prelude::*;
use bevy_gasworks::gasworks::{ContentErrors, UnknownName};
use bevy_gasworks::prelude::*;
use serde::Deserialize;

use super::Map;
use super::bot::BotRules;
use super::monster::MonsterRules;
use super::player::PlayerRules;

const BUILT_IN: [(&str, &str); 5] = [
    (
        "abilities.toml",
        include_str!("../../content/abilities.toml"),
    ),
    ("fighters.toml", include_str!("../../content/fighters.toml")),
    ("map.toml", include_str!("../../content/map.toml")),
    ("minds.toml", include_str!("../../content/minds.toml")),
    ("potions.toml", include_str!("../../content/potions.toml")),
];

/// Everything that content says, checked once at start-up.
#[derive(Resource, Clone)]
pub struct Rules {
    /// Attributes, effects and abilities.
    pub content: Content,
    /// Where the match is played.
    pub map: Map,
    pub(super) speed: AttributeId,
    pub(super) players: PlayerRules,
    pub(super) monsters: MonsterRules,
    pub(super) bots: BotRules,
}

/// Why content cannot be played.
#[derive(Debug, thiserror::Error)]
pub enum RulesError {
    /// A file has mistakes.
    #[error(transparent)]
    Content(#[from] ContentErrors),
    /// The arena asks for something that no file defines.
    #[error("the arena's code or a `[game]` table names an {0}")]
    Unknown(#[from] UnknownName),
    /// A mind is to use an ability that no button starts.
    #[error("bots and monsters cannot use the ability `{0}`, since it has no `input`")]
    NoInput(String),
    /// Players have nowhere to appear.
    #[error("`[game.map]` needs at least one place in `starts`")]
    NoStarts,
    /// Something on the map is out of reach.
    #[error("`[game.map]` puts something at [{}, {}], which is in a wall or off the floor", .0.x, .0.z)]
    Unreachable(Vec3),
}

impl Rules {
    /// Loads a folder of content, or else what is built in.
    pub fn load(folder: Option<&Path>) -> Result<Self, RulesError> {
        let files = match folder {
            Some(folder) => Content::builder().path(folder),
            None => BUILT_IN
                .into_iter()
                .fold(Content::builder(), |files, (name, text)| {
                    files.toml(name, text)
                }),
        };
        Self::new(files.build()?)
    }

    /// Brings the dead back at once, so that the number of fighters stays as it is.
    pub fn respawn_at_once(&mut self) {
        (self.players.respawn_after, self.monsters.respawn_after) = (Span::ZERO, Span::ZERO);
    }

    /// Reads the arena's tables from `content`.
    pub fn new(content: Content) -> Result<Self, RulesError> {
        Ok(Self {
            map: Map::read(&content)?,
            speed: content.find("Speed")?,
            players: PlayerRules::read(&content)?,
            monsters: MonsterRules::read(&content)?,
            bots: BotRules::read(&content)?,
            content,
        })
    }
}

/// A length, a time or a factor from a table.
#[derive(Clone, Copy, Default, Deserialize, Deref)]
#[serde(try_from = "f32")]
pub(super) struct Amount(f32);

impl Amount {
    pub fn seconds(self) -> Span {
        Span::from_secs(self.0.into())
    }

    /// As a time in whole ticks, and at least one.
    pub fn ticks(self, clock: &Clock) -> u32 {
        ((self.0 / clock.step_secs()).round() as u32).max(1)
    }
}

impl TryFrom<f32> for Amount {
    type Error = &'static str;

    fn try_from(number: f32) -> Result<Self, Self::Error> {
        (0.0..=1e5)
            .contains(&number)
            .then_some(Self(number))
            .ok_or("expected a number from 0 to 100000")
    }
}

/// An ability, and when a mind uses it.
#[derive(Clone)]
pub(super) struct Skill {
    pub ability: AbilityId,
    pub input: InputId,
    /// The distances to the enemy at which it is worth using.
    pub range: RangeInclusive<f32>,
    /// Whether the button is held rather than tapped.
    pub hold: bool,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SkillTable {
    ability: String,
    #[serde(default)]
    from: Amount,
    to: Amount,
    #[serde(default)]
    hold: bool,
}

impl SkillTable {
    pub fn resolve(&self, content: &Content) -> Result<Skill, RulesError> {
        let ability = content.find(&self.ability)?;
        let input = content
            .ability_input(ability)
            .ok_or_else(|| RulesError::NoInput(self.ability.clone()))?;
        Ok(Skill {
            ability,
            input,
            range: *self.from..=*self.to,
            hold: self.hold,
        })
    }
}
