//! `[game.bots]`: what bots do when, and how well.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks_shell::matches::Skill;
use serde::Deserialize;

use crate::game::RulesError;
use crate::game::rules::{Amount, Move, MoveTable};

#[derive(Clone, Deref)]
pub(in crate::game) struct Tactics {
    #[deref]
    table: TacticsTable,
    pub moves: Vec<Move>,
    pub needs: Vec<Need>,
    pub dodges: Vec<ProjectileId>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::game) struct TacticsTable {
    pub think_every: Amount,
    pub keeps_distance: Amount,
    pub turns_every: Amount,
    pub lead_speed: Amount,
    pub monster_distance: Amount,
    pub hidden_distance: Amount,
    moves: Vec<MoveTable>,
    #[serde(default)]
    needs: Vec<Need<String, String>>,
    #[serde(default)]
    dodges: Vec<String>,
    skills: Skills,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Skills {
    easy: Talent,
    normal: Talent,
    hard: Talent,
}

/// What a [`Skill`] means.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::game) struct Talent {
    pub reaction: Amount,
    pub aim_error: Amount,
    pub lead: Amount,
    pub alertness: Amount,
}

/// When a bot goes for a pickup.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::game) struct Need<A = AttributeId, Z = ZoneId> {
    pub zone: Z,
    pub within: Amount,
    /// Without one, the pickup is always wanted.
    pub attribute: Option<A>,
    #[serde(default)]
    pub below: Amount,
}

impl Tactics {
    pub fn read(content: &Content) -> Result<Self, RulesError> {
        let table: TacticsTable = content.game("bots")?;
        let need = |need: &Need<String, String>| -> Result<Need, RulesError> {
            let attribute = need.attribute.as_ref().map(|name| content.find(name));
            Ok(Need {
                zone: content.find(&need.zone)?,
                within: need.within,
                attribute: attribute.transpose()?,
                below: need.below,
            })
        };
        let moves = table.moves.iter().map(|it| it.resolve(content));
        let dodges = table.dodges.iter().map(|name| content.find(name));
        Ok(Self {
            moves: moves.collect::<Result<_, _>>()?,
            needs: table.needs.iter().map(need).collect::<Result<_, _>>()?,
            dodges: dodges.collect::<Result<_, _>>()?,
            table,
        })
    }

    pub fn talent(&self, skill: Skill) -> Talent {
        match skill {
            Skill::Easy => self.skills.easy,
            Skill::Normal => self.skills.normal,
            Skill::Hard => self.skills.hard,
        }
    }
}
