//! Who has killed whom.

use std::fmt;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use serde::{Deserialize, Serialize};

/// A player's record in this match.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    /// Other players killed.
    pub kills: u32,
    /// Monsters killed.
    pub monsters: u32,
    /// Times died.
    pub deaths: u32,
}

/// A line of the kill feed. The authority writes one for each death.
#[derive(Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kill {
    /// Who did it, unless they have gone since.
    pub killer: Option<String>,
    /// Who died.
    pub victim: String,
    /// Whether that was a player, rather than a monster.
    pub of_player: bool,
    /// The killer's team.
    pub killer_team: Option<Team>,
    /// The victim's team.
    pub victim_team: Option<Team>,
}

impl fmt::Display for Kill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.killer {
            Some(killer) => write!(f, "{killer} killed {}", self.victim),
            None => write!(f, "{} died", self.victim),
        }
    }
}

pub fn count_kills(
    mut events: MessageReader<ActorEvent>,
    mut kills: MessageWriter<Kill>,
    mut scores: Query<&mut Score>,
    (players, states): (Query<&PlayerState>, Query<&GameState>),
    (actors, content): (Actors, Res<GameContent>),
) {
    let name = |entity| match players.get(entity) {
        Ok(player) => Some(player.name().to_owned()),
        Err(_) => Some(content.name(actors.get(entity)?.archetype()?).to_owned()),
    };
    let team = |entity| actors.get(entity)?.team();
    let counts = states
        .iter()
        .any(|it| it.match_state() == MatchState::InProgress);
    for event in events.read().filter(|_| counts) {
        let (&EventKind::Died { killer, .. }, Some(victim)) = (&event.kind, event.entity) else {
            continue;
        };
        // A barrier that breaks is no kill.
        let system = actors.get(victim).and_then(|it| it.system());
        if system.is_some_and(|it| it.master().is_some()) {
            continue;
        }
        let killer = killer
            .and_then(|killer| actors.entity(killer))
            .filter(|&killer| killer != victim);
        if let Ok(mut score) = scores.get_mut(victim) {
            score.deaths += 1;
        }
        match killer.and_then(|killer| scores.get_mut(killer).ok()) {
            Some(mut score) if players.contains(victim) => score.kills += 1,
            Some(mut score) => score.monsters += 1,
            None => {}
        }
        kills.write(Kill {
            killer: killer.and_then(name),
            victim: name(victim).unwrap_or_default(),
            of_player: players.contains(victim),
            killer_team: killer.and_then(team),
            victim_team: team(victim),
        });
    }
}
