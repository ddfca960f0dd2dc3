//! Taking the point, and scoring by holding it.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks_shell::matches::publish;
use serde::{Deserialize, Serialize};

use crate::game::rules::Amount;
use crate::game::{Layout, Rules};

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::game) struct PointRules {
    capture_time: Amount,
    scores_every: Amount,
}

/// Who has the point. It is on the [`GameState`]'s entity, in the mode that has one.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ControlPoint {
    /// The team that has taken it last.
    pub owner: Option<Team>,
    /// The team that has begun to take it.
    pub taker: Option<Team>,
    /// How far that team has come, below 100.
    pub percent: u8,
    /// Whether both teams stand on it, which stops taking and scoring.
    pub contested: bool,
}

/// The point as the server keeps it, in ticks.
#[derive(Clone, Default)]
pub(super) struct Struggle {
    point: ControlPoint,
    progress: u32,
    held_for: u32,
}

impl Struggle {
    pub fn tick(&mut self, game: &mut Game) {
        let (rules, clock) = (game.resource::<Rules>().point, game.resource::<Clock>());
        let (needed, interval) = (
            rules.capture_time.ticks(clock),
            rules.scores_every.ticks(clock),
        );
        let present = teams_on_point(game);
        self.point.contested = present.len() > 1;
        if !self.point.contested {
            self.press(present.first().copied(), needed);
        }
        self.point.percent = (u64::from(self.progress) * 100 / u64::from(needed)) as u8;
        if let Some(owner) = self.point.owner
            && present.iter().all(|&team| team == owner)
        {
            self.held_for += 1;
            if self.held_for.is_multiple_of(interval) {
                game.add_team_score(owner, 1);
            }
        }
        publish(game, self.point);
    }

    /// A team that stands there alone gains. Progress that nobody keeps up runs back.
    fn press(&mut self, alone: Option<Team>, needed: u32) {
        let point = &mut self.point;
        if self.progress == 0 {
            point.taker = alone.filter(|_| alone != point.owner);
        }
        match alone.is_some() && alone == point.taker {
            true => self.progress += 1,
            false => self.progress = self.progress.saturating_sub(1),
        }
        if self.progress >= needed {
            point.owner = point.taker.take();
            (self.progress, self.held_for) = (0, 0);
        }
    }
}

fn teams_on_point(game: &Game) -> Vec<Team> {
    let point = game.get_resource::<Layout>().and_then(|it| it.point);
    let team_if_inside = |player| {
        let body = game.get::<Body>(game.pawn(player)?)?;
        point?.contains(body.position).then(|| game.team(player))?
    };
    let mut teams: Vec<_> = game
        .players()
        .into_iter()
        .filter_map(team_if_inside)
        .collect();
    teams.sort();
    teams.dedup();
    teams
}
