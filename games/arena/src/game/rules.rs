//! The content, and the arena's own `[game.*]` tables with their names resolved.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use bevy::prelude::*;
use bevy_gasworks::gasworks::{ContentBuilder, ContentErrors, MapId, UnknownName, UnknownNames};
use bevy_gasworks::prelude::*;
use gasworks_shell::matches::{Offer, OfferError};
use serde::Deserialize;

use super::Layout;
use super::bot::Tactics;
use super::dungeon::{DUNGEON, DungeonIds};
use super::modes::{PointRules, read_offer};
use super::monster::MonsterRules;

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../content/", $name)))),*]
    };
}

const BUILT_IN: &[(&str, &str)] = &built_in!(
    "abilities.toml",
    "dungeon/boilers.toml",
    "dungeon/hero.toml",
    "dungeon/loot.toml",
    "dungeon/monsters.toml",
    "fighters.toml",
    "maps/foundry.toml",
    "maps/lobby.toml",
    "maps/pumphouse.toml",
    "maps/yard.toml",
    "minds.toml",
    "modes.toml",
    "potions.toml"
);

/// Everything that content says, checked.
#[derive(Resource, Clone)]
pub struct Rules {
    /// Attributes, effects, abilities, maps and modes.
    pub content: Content,
    /// Where edits are watched for.
    pub(crate) source: Option<ContentSource>,
    layouts: BTreeMap<String, Layout>,
    pub(super) speed: AttributeId,
    pub(super) player_tag: Tag,
    /// The matches that can be played.
    pub offer: Offer,
    pub(super) point: PointRules,
    pub(super) monsters: MonsterRules,
    pub(super) bots: Tactics,
    pub(crate) dungeon: Option<DungeonIds>,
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
    /// The dungeon asks for things that no file defines.
    #[error("the dungeon's code needs what no file defines: {0}")]
    Dungeon(#[from] UnknownNames),
    /// A mind is to use an ability that no button starts.
    #[error("bots and monsters cannot use the ability `{0}`, since it has no `input`")]
    NoInput(String),
    /// The lobby cannot offer its matches.
    #[error(transparent)]
    Offer(#[from] OfferError),
    /// Players have nowhere to appear.
    #[error("`[maps.{0}]` needs at least one place in `starts`")]
    NoStarts(String),
    /// Something on a map is out of reach.
    #[error("`[maps.{0}]` puts something at {1}, which is in a wall or off the floor")]
    Unreachable(String, Vec3),
}

impl Rules {
    /// The files in a folder of content, or else those that are built in.
    pub fn files(folder: Option<&Path>) -> ContentBuilder {
        let add = |files: ContentBuilder, &(name, text): &(&str, &str)| files.toml(name, text);
        let empty = Content::builder().natives(bevy_gasworks::gasworks_physics::natives());
        match folder {
            Some(folder) => empty.path(folder),
            None => BUILT_IN.iter().fold(empty, add),
        }
    }

    /// Reads the arena's tables from `content`.
    pub fn new(content: Content) -> Result<Self, RulesError> {
        let maps = content.all::<MapId>().filter_map(|map| content.map(map));
        let layouts = maps.map(|map| Ok((map.name().to_owned(), Layout::read(map)?)));
        Ok(Self {
            source: None,
            layouts: layouts.collect::<Result<_, RulesError>>()?,
            speed: content.find("Speed")?,
            player_tag: content.find("Fighter.Player")?,
            offer: read_offer(&content)?,
            point: content.game("point")?,
            monsters: MonsterRules::read(&content)?,
            bots: Tactics::read(&content)?,
            dungeon: content
                .mode(DUNGEON)
                .map(|_| DungeonIds::resolve(&content))
                .transpose()?,
            content,
        })
    }

    /// Brings slain monsters back at once, so that their number stays as it is.
    pub fn raise_monsters_at_once(&mut self) {
        self.monsters.respawn_after = Span::ZERO;
    }

    /// The floor plan of a map.
    pub fn layout(&self, map: &str) -> Option<&Layout> {
        self.layouts.get(map)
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
pub(super) struct Move {
    pub ability: AbilityId,
    pub input: InputId,
    /// The distances to the enemy at which it is worth using.
    pub range: RangeInclusive<f32>,
    /// Whether the button is held rather than tapped.
    pub hold: bool,
    /// Whether it also serves to get somewhere quickly.
    pub hurries: bool,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MoveTable {
    ability: String,
    #[serde(default)]
    from: Amount,
    to: Amount,
    #[serde(default)]
    hold: bool,
    #[serde(default)]
    hurries: bool,
}

impl MoveTable {
    pub fn resolve(&self, content: &Content) -> Result<Move, RulesError> {
        let ability = content.find(&self.ability)?;
        let input = content
            .ability_input(ability)
            .ok_or_else(|| RulesError::NoInput(self.ability.clone()))?;
        Ok(Move {
            ability,
            input,
            range: *self.from..=*self.to,
            hold: self.hold,
            hurries: self.hurries,
        })
    }
}
