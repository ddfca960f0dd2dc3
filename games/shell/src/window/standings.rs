//! Who is in the game, for the lobby and the scoreboards.

use std::cmp::Reverse;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use super::panel::Ui;
use super::theme::*;
use crate::matches::{Leader, Score};

#[derive(Clone, PartialEq)]
pub struct Standing {
    pub id: PlayerId,
    pub name: String,
    pub colour: Color,
    pub team: Option<Team>,
    pub score: Score,
    pub is_local: bool,
    pub is_leader: bool,
    pub is_ready: bool,
    /// Such as `bot` or `away`.
    pub remark: &'static str,
}

/// The best first.
pub fn standings(world: &World) -> Vec<Standing> {
    let Some(mut players) = world.try_query::<(EntityRef, &PlayerState)>() else {
        return Vec::new();
    };
    let mut all: Vec<_> = players.iter(world).map(Standing::of).collect();
    all.sort_by_key(|it| (Reverse(it.score.kills), it.score.deaths, it.id));
    all
}

impl Standing {
    fn of((entity, player): (EntityRef, &PlayerState)) -> Self {
        let is_local = entity.contains::<LocalPlayer>();
        Self {
            id: player.id(),
            name: player.name().into(),
            colour: player_colour(player, is_local),
            team: player.team(),
            score: entity.get::<Score>().copied().unwrap_or_default(),
            is_local,
            is_leader: entity.contains::<Leader>(),
            is_ready: player.is_ready_to_start(),
            remark: match player.status() {
                PlayerStatus::Away => "away",
                PlayerStatus::Loading => "loading",
                PlayerStatus::Spectating => "watching",
                _ if player.is_bot() => "bot",
                _ => "",
            },
        }
    }

    /// The start of a row: colour, name and remark.
    pub fn introduce(&self, size: f32, remark: &str, ui: &mut Ui) {
        let colour = if self.is_local {
            TEXT
        } else {
            MUTED.mix(&TEXT, 0.6)
        };
        let words = Node {
            align_items: AlignItems::Center,
            column_gap: px(8),
            ..stretch()
        };
        ui.spawn(dot(size * 0.6, self.colour));
        ui.spawn(words).with_children(|ui| {
            ui.spawn((bold(&self.name, size, colour), TextLayout::no_wrap()));
            ui.spawn((text(remark, 11.0, MUTED), TextLayout::no_wrap()));
        });
    }
}
