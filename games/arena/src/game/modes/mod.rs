//! The lobby and the matches. Their settings are in `content/modes.toml`.

mod contest;
mod lobby;
mod point;
mod stand_ins;

use bevy::prelude::*;
use bevy_gasworks::gasworks::MapId;
use bevy_gasworks::prelude::*;
use serde::Deserialize;

pub use contest::Winner;
pub use lobby::{Choose, Leader};
pub use point::ControlPoint;

use super::{RulesError, Skill};
use contest::{Contest, Goal};
use point::PointRules;

/// The name of the lobby's mode, and of its map.
pub const LOBBY: &str = "Lobby";

/// The mode in which each fights for their own kills.
pub const DEATHMATCH: &str = "Deathmatch";

/// The mode in which two teams fight over the map's point.
pub const CONTROL_POINT: &str = "ControlPoint";

/// A deathmatch without limits, shields or the server's bots.
pub const ENDLESS: &str = "Endless";

pub(super) fn plugin(app: &mut App) {
    app.add_game_mode(LOBBY, lobby::Lobby::default())
        .add_game_mode(DEATHMATCH, Contest::new(Goal::Kills))
        .add_game_mode(CONTROL_POINT, Contest::new(Goal::Point(default())))
        .add_game_mode(ENDLESS, Contest::new(Goal::None));
}

/// What players call a team.
pub fn team_name(team: Team) -> &'static str {
    match team {
        Team(1) => "Copper",
        Team(2) => "Steam",
        _ => "Monsters",
    }
}

#[derive(Clone)]
pub(super) struct MatchRules {
    /// It is never empty.
    pub maps: Vec<String>,
    pub modes: [String; 2],
    pub bots: u8,
    pub skill: Skill,
    protection: Option<EffectId>,
    point: PointRules,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MatchTable {
    maps: Vec<String>,
    bots: u8,
    skill: Skill,
    protection: Option<String>,
}

impl MatchRules {
    pub fn read(content: &Content) -> Result<Self, RulesError> {
        let table: MatchTable = content.game("matches")?;
        for map in table.maps.iter().map(String::as_str).chain([LOBBY]) {
            content.find::<MapId>(map)?;
        }
        let modes = [LOBBY, DEATHMATCH, CONTROL_POINT, ENDLESS];
        if let Some(mode) = modes.into_iter().find(|mode| content.mode(mode).is_none()) {
            return Err(RulesError::NoMode(mode));
        }
        if table.maps.is_empty() {
            return Err(RulesError::NoMaps);
        }
        Ok(Self {
            maps: table.maps,
            modes: [DEATHMATCH, CONTROL_POINT].map(String::from),
            bots: table.bots,
            skill: table.skill,
            protection: table.protection.map(|it| content.find(&it)).transpose()?,
            point: content.game("point")?,
        })
    }

    /// The map that follows `map`.
    fn after(&self, map: &str) -> &String {
        let place = self.maps.iter().position(|it| it == map);
        &self.maps[place.map_or(0, |place| (place + 1) % self.maps.len())]
    }
}

/// Changes a component of the game state, which is sent again only if it then differs.
fn publish<C: Component + PartialEq>(game: &mut Game, component: C) {
    let state = game.state_entity();
    if game.get::<C>(state) != Some(&component) {
        game.entity_mut(state).insert(component);
    }
}
