//! `[game.matches]`: which matches a game has.

use bevy::prelude::*;
use bevy_gasworks::gasworks::{ContentErrors, MapId, UnknownName};
use bevy_gasworks::prelude::*;
use serde::Deserialize;

use super::{ENDLESS, LOBBY, Setup, SetupError, Skill};

/// A game's content, and the matches that its lobby offers.
#[derive(Resource, Clone)]
pub struct Offer {
    /// Attributes, effects, abilities, maps and modes.
    pub content: Content,
    /// The maps of contests, which are never empty, and then those of quests.
    maps: Vec<String>,
    contests: usize,
    modes: Vec<String>,
    pub(super) bots: u8,
    skill: Skill,
    pub(super) protection: Option<EffectId>,
    pub(super) misfit: Misfit,
}

/// Says why a mode cannot be played on a map, if it cannot.
pub type Misfit = fn(&Content, &Setup) -> Option<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MatchTable {
    maps: Vec<String>,
    #[serde(default)]
    quests: Vec<String>,
    bots: u8,
    skill: Skill,
    protection: Option<String>,
}

/// Why content has no matches to offer.
#[derive(Debug, thiserror::Error)]
pub enum OfferError {
    /// The table has mistakes.
    #[error(transparent)]
    Content(#[from] ContentErrors),
    /// It asks for something that no file defines.
    #[error("the game's code or a `[game]` table names an {0}")]
    Unknown(#[from] UnknownName),
    /// One of the game's modes has no settings.
    #[error("no file has `[modes.{0}]`")]
    NoMode(String),
    /// The lobby has nothing to offer.
    #[error("`[game.matches]` needs at least one name in `maps`")]
    NoMaps,
    /// The lobby offers a match on this map that cannot be played.
    #[error("`[game.matches]` cannot offer `{0}`: {1}")]
    Setup(String, SetupError),
}

impl Offer {
    /// `modes` are those that the lobby offers. The first is for maps that suggest none.
    pub fn read(content: &Content, modes: &[&str], misfit: Misfit) -> Result<Self, OfferError> {
        let table: MatchTable = content.game("matches")?;
        for map in table
            .maps
            .iter()
            .chain(&table.quests)
            .map(String::as_str)
            .chain([LOBBY])
        {
            content.find::<MapId>(map)?;
        }
        let offer = Self {
            content: content.clone(),
            contests: table.maps.len(),
            maps: [table.maps, table.quests].concat(),
            modes: modes.iter().map(|&mode| mode.to_owned()).collect(),
            bots: table.bots,
            skill: table.skill,
            protection: table.protection.map(|it| content.find(&it)).transpose()?,
            misfit,
        };
        if let Some(mode) = offer.all_modes().find(|mode| content.mode(mode).is_none()) {
            return Err(OfferError::NoMode(mode.to_owned()));
        }
        if offer.contests == 0 {
            return Err(OfferError::NoMaps);
        }
        for map in &offer.maps {
            let offered = offer.setup_for(map).check_offered(&offer);
            offered.map_err(|error| OfferError::Setup(map.clone(), error))?;
        }
        Ok(offer)
    }

    /// The maps that the lobby offers.
    pub fn maps(&self) -> &[String] {
        &self.maps
    }

    /// The modes that the lobby offers.
    pub fn modes(&self) -> &[String] {
        &self.modes
    }

    /// Each map that players clear together, with its own mode. No other mode is played on it, nor that mode elsewhere.
    pub fn quests(&self) -> impl Iterator<Item = (&str, &str)> {
        let own_mode = |map: &String| self.content.map(self.content.find(map).ok()?)?.mode();
        self.maps[self.contests..]
            .iter()
            .filter_map(move |map| Some((map.as_str(), own_mode(map)?)))
    }

    /// The map of the quest that a mode's name or alias stands for.
    pub fn quest_map(&self, mode: &str) -> Option<&str> {
        let mode = self.mode_named(mode).ok()?;
        self.quests()
            .find(|&(_, own)| own == mode)
            .map(|(map, _)| map)
    }

    /// Whether any map has actors of its own, whose deaths a scoreboard then counts.
    pub fn has_monsters(&self) -> bool {
        let mut maps = self.content.all().filter_map(|map| self.content.map(map));
        maps.any(|map| !map.actors().is_empty())
    }

    /// The match that the lobby offers at first.
    pub fn setup(&self) -> Setup {
        self.setup_for(&self.maps[0])
    }

    /// The usual match on a map, in its own mode or the one that its name suggests.
    pub fn setup_for(&self, map: &str) -> Setup {
        let content = &self.content;
        let table = content.find(map).ok().and_then(|map| content.map(map));
        let mode = table
            .and_then(|it| it.mode())
            .or(content.project().mode_for_map(map))
            .unwrap_or(&self.modes[0]);
        Setup {
            map: map.to_owned(),
            mode: self.mode_named(mode).unwrap_or(mode).to_owned(),
            bots: self.bots,
            skill: self.skill,
            time_limit: None,
            score_limit: None,
            min_players: None,
        }
    }

    /// Tells ahead whether a server could travel to a URL.
    pub fn check_url(&self, url: &Url) -> Result<(), SetupError> {
        let map = url.map().ok_or(SetupError::NotAMap)?;
        self.content.find::<MapId>(map)?;
        let usual = self.setup_for(map).mode;
        let asked = url.option("game").filter(|mode| !mode.is_empty());
        match self.mode_named(asked.unwrap_or(&usual))? {
            LOBBY => Setup::of_lobby(self, url).map(drop),
            mode => Setup::of_match(self, map, mode, url).map(drop),
        }
    }

    /// The mode that a name or an alias stands for.
    pub(super) fn mode_named(&self, name: &str) -> Result<&str, SetupError> {
        let full = self.content.project().resolve_mode(name);
        let found = self
            .all_modes()
            .find(|mode| mode.eq_ignore_ascii_case(full));
        found.ok_or_else(|| {
            SetupError::NoMode(
                name.to_owned(),
                Vec::from_iter(self.playable_modes()).join(", "),
            )
        })
    }

    fn playable_modes(&self) -> impl Iterator<Item = &str> {
        self.modes
            .iter()
            .map(String::as_str)
            .chain(self.quests().map(|(_, mode)| mode))
    }

    fn all_modes(&self) -> impl Iterator<Item = &str> {
        [LOBBY]
            .into_iter()
            .chain(self.playable_modes())
            .chain([ENDLESS])
    }

    /// The map of the contest that follows the one on `map`.
    pub(super) fn map_after(&self, map: &str) -> &String {
        let place = self.maps.iter().position(|it| it == map);
        &self.maps[place.map_or(0, |place| (place + 1) % self.contests)]
    }
}
