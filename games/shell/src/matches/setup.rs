//! What is to be played. It goes from the lobby to the match and back as the options of a URL.

use std::fmt::Display;
use std::str::FromStr;

use bevy::prelude::*;
use bevy_gasworks::gasworks::{ModeSettings, UnknownName};
use bevy_gasworks::prelude::*;
use serde::{Deserialize, Serialize};

use super::{ENDLESS, LOBBY, Offer, Skill};

/// A day.
const LONGEST_SECONDS: u32 = 86_400;

/// A match's map, mode, bots and limits.
///
/// It is on the [`GameState`]'s entity. In the lobby it is the next match.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// One of [`Offer::maps`].
    pub map: String,
    /// One of [`Offer::modes`].
    pub mode: String,
    /// The server's bots fill the match up to this many fighters, and make way for people.
    pub bots: u8,
    /// How well they play.
    pub skill: Skill,
    /// In seconds, in place of the mode's own. 0 is none.
    pub time_limit: Option<u32>,
    /// In place of the mode's own. 0 is none.
    pub score_limit: Option<u32>,
    /// How many people the lobby waits for.
    pub min_players: Option<u32>,
}

/// Why a [`Setup`] cannot be played.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    /// An option has a value that it may not have.
    #[error("`{0}` is wrong: {1}")]
    Option(&'static str, String),
    /// The URL is a server's.
    #[error("expected a map, not the address of a server")]
    NotAMap,
    /// There is no such map.
    #[error(transparent)]
    NoMap(#[from] UnknownName),
    /// There is no such mode.
    #[error("unknown mode `{0}`; expected {1} or {ENDLESS}")]
    NoMode(String, String),
    /// The mode needs what the map lacks.
    #[error("{0}")]
    Misfit(String),
}

impl Setup {
    /// The most [`bots`](Self::bots), which leaves seats for people to join.
    pub const MOST_BOTS: u8 = 12;

    /// The URL of the match.
    pub fn url(&self) -> String {
        self.with_options(Url::of_map(&self.map).with_option("game", &self.mode))
    }

    /// The URL of a lobby in which it is the next match.
    pub fn lobby_url(&self) -> String {
        let lobby = Url::of_map(LOBBY).with_option("map", &self.map);
        self.with_options(lobby.with_option("mode", &self.mode))
    }

    fn with_options(&self, url: Url) -> String {
        let numbers = [
            ("bots", Some(self.bots.into())),
            ("time_limit", self.time_limit),
            ("score_limit", self.score_limit),
            ("min_players", self.min_players),
        ];
        let mut url = url.with_option("skill", self.skill.to_string());
        for (key, number) in numbers {
            if let Some(number) = number {
                url = url.with_option(key, number.to_string());
            }
        }
        url.to_string()
    }

    /// The next match of the lobby that was opened with `url`.
    pub(super) fn of_lobby(offer: &Offer, url: &Url) -> Result<Self, SetupError> {
        let mut setup = url
            .option("map")
            .map_or(offer.setup(), |map| offer.setup_for(map));
        if let Some(mode) = url.option("mode") {
            setup.mode = offer.mode_named(mode)?.to_owned();
            if let Some(map) = offer
                .quest_map(mode)
                .filter(|_| url.option("map").is_none())
            {
                setup.map = map.to_owned();
            }
        }
        let setup = setup.amended_by(url)?;
        setup.check_offered(offer).map(|()| setup)
    }

    /// The match that was opened with `url`.
    pub(super) fn of_match(
        offer: &Offer,
        map: &str,
        mode: &str,
        url: &Url,
    ) -> Result<Self, SetupError> {
        let usual = Self {
            mode: mode.to_owned(),
            bots: if mode == ENDLESS { 0 } else { offer.bots },
            ..offer.setup_for(map)
        };
        let setup = usual.amended_by(url)?;
        setup.check(offer).map(|()| setup)
    }

    fn amended_by(self, url: &Url) -> Result<Self, SetupError> {
        Ok(Self {
            bots: option(url, "bots")?.unwrap_or(self.bots),
            skill: option(url, "skill")?.unwrap_or(self.skill),
            time_limit: option(url, "time_limit")?,
            score_limit: option(url, "score_limit")?,
            min_players: option(url, "min_players")?,
            ..self
        })
    }

    fn check(&self, offer: &Offer) -> Result<(), SetupError> {
        let seats = offer
            .content
            .project()
            .max_players()
            .unwrap_or(u16::MAX.into());
        at_most("bots", Some(self.bots.into()), Self::MOST_BOTS.into())?;
        at_most("time_limit", self.time_limit, LONGEST_SECONDS)?;
        at_most("score_limit", self.score_limit, u16::MAX.into())?;
        at_most("min_players", self.min_players, seats)?;
        let mut quests = offer.quests();
        let quest = quests.find(|&(map, mode)| (map == self.map) != (mode == self.mode));
        let misfit = quest.map(|(map, mode)| {
            format!("`{mode}` is the only mode of the map `{map}`, and has no other")
        });
        let misfit = misfit.or_else(|| (offer.misfit)(&offer.content, self));
        misfit.map_or(Ok(()), |why| Err(SetupError::Misfit(why)))
    }

    /// Checks also that it is among the lobby's choices.
    pub(super) fn check_offered(&self, offer: &Offer) -> Result<(), SetupError> {
        one_of("map", &self.map, offer.maps())?;
        if offer.quest_map(&self.mode).is_none() {
            one_of("mode", &self.mode, offer.modes())?;
        }
        self.check(offer)
    }

    /// Puts its limits in place of the mode's own, and gives itself with the limits that then hold.
    pub(super) fn impose(&self, settings: &mut ModeSettings) -> Self {
        if let Some(seconds) = self.time_limit {
            settings.time_limit = (seconds > 0).then(|| Span::from_secs(seconds.into()));
        }
        if let Some(score) = self.score_limit {
            settings.score_limit = i32::try_from(score).ok().filter(|&score| score > 0);
        }
        Self {
            time_limit: settings.time_limit.map(|limit| limit.as_secs() as u32),
            score_limit: settings.score_limit.map(i32::unsigned_abs),
            ..self.clone()
        }
    }
}

fn option<T: FromStr<Err: Display>>(url: &Url, key: &'static str) -> Result<Option<T>, SetupError> {
    let parsed = url.option(key).map(str::parse::<T>).transpose();
    parsed.map_err(|error| SetupError::Option(key, error.to_string()))
}

fn at_most(key: &'static str, number: Option<u32>, most: u32) -> Result<(), SetupError> {
    match number.is_some_and(|number| number > most) {
        true => Err(SetupError::Option(key, format!("it can be {most} at most"))),
        false => Ok(()),
    }
}

fn one_of(key: &'static str, name: &String, names: &[String]) -> Result<(), SetupError> {
    match names.contains(name) {
        true => Ok(()),
        false => Err(SetupError::Option(
            key,
            format!("expected one of {}", names.join(", ")),
        )),
    }
}
