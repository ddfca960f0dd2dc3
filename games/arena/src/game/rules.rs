//! The content, and the arena's own `[game.*]` tables with their names resolved.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use bevy::prelude::*;
use bevy_gasworks::gasworks::{ContentBuilder, ContentErrors, MapId, UnknownName};
use bevy_gasworks::prelude::*;
use serde::Deserialize;

use super::bot::Tactics;
use super::modes::MatchRules;
use super::monster::MonsterRules;
use super::{DEATHMATCH, Layout, Setup, SetupError};

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../content/", $name)))),*]
    };
}

const BUILT_IN: &[(&str, &str)] = &built_in!(
    "abilities.toml",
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
    pub(super) source: Option<ContentSource>,
    layouts: BTreeMap<String, Layout>,
    pub(super) speed: AttributeId,
    pub(super) player_tag: Tag,
    pub(super) matches: MatchRules,
    pub(super) monsters: MonsterRules,
    pub(super) bots: Tactics,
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
    /// One of the arena's modes has no settings.
    #[error("no file has `[modes.{0}]`")]
    NoMode(&'static str),
    /// The lobby has nothing to offer.
    #[error("`[game.matches]` needs at least one name in `maps`")]
    NoMaps,
    /// The lobby offers a match on this map that cannot be played.
    #[error("`[game.matches]` cannot offer `{0}`: {1}")]
    Setup(String, SetupError),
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

    /// Loads those [`files`](Self::files).
    pub fn load(folder: Option<&Path>) -> Result<Self, RulesError> {
        Self::new(Self::files(folder).build()?)
    }

    /// Reads the arena's tables from `content`.
    pub fn new(content: Content) -> Result<Self, RulesError> {
        let maps = content.all::<MapId>().filter_map(|map| content.map(map));
        let layouts = maps.map(|map| Ok((map.name().to_owned(), Layout::read(map)?)));
        let rules = Self {
            source: None,
            layouts: layouts.collect::<Result<_, RulesError>>()?,
            speed: content.find("Speed")?,
            player_tag: content.find("Fighter.Player")?,
            matches: MatchRules::read(&content)?,
            monsters: MonsterRules::read(&content)?,
            bots: Tactics::read(&content)?,
            content,
        };
        for map in rules.maps() {
            let offered = rules.setup_for(map).check_offered(&rules);
            offered.map_err(|error| RulesError::Setup(map.clone(), error))?;
        }
        Ok(rules)
    }

    /// Has a game that plays these rules take up each edit to the folder that they were loaded from.
    #[must_use]
    pub fn following(self, folder: Option<&Path>) -> Self {
        let source = folder.map(ContentSource::new);
        Self { source, ..self }
    }

    /// Brings slain monsters back at once, so that their number stays as it is.
    pub fn raise_monsters_at_once(&mut self) {
        self.monsters.respawn_after = Span::ZERO;
    }

    /// The maps that the lobby offers.
    pub fn maps(&self) -> &[String] {
        &self.matches.maps
    }

    /// The modes that the lobby offers.
    pub fn modes(&self) -> &[String] {
        &self.matches.modes
    }

    /// The floor plan of a map.
    pub fn layout(&self, map: &str) -> Option<&Layout> {
        self.layouts.get(map)
    }

    /// The match that the lobby offers at first.
    pub fn setup(&self) -> Setup {
        self.setup_for(&self.maps()[0])
    }

    /// The usual match on a map, in its own mode or the one that its name suggests.
    pub fn setup_for(&self, map: &str) -> Setup {
        let table = self
            .content
            .find(map)
            .ok()
            .and_then(|map| self.content.map(map));
        let mode = table
            .and_then(|it| it.mode())
            .or(self.content.project().mode_for_map(map))
            .unwrap_or(DEATHMATCH);
        Setup {
            map: map.to_owned(),
            mode: self.mode_named(mode).unwrap_or(mode).to_owned(),
            bots: self.matches.bots,
            skill: self.matches.skill,
            time_limit: None,
            score_limit: None,
            min_players: None,
        }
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
