//! What the arena's matches are won by. Their settings are in `content/modes.toml`.

mod point;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks_shell::matches::{Contest, ENDLESS, Offer, OfferError, Setup, skill_of_bot};

pub use point::ControlPoint;
pub(super) use point::PointRules;
use point::Struggle;

use super::bot::Mind;
use super::{Dice, Layout};

/// The mode in which each fights for their own kills.
pub const DEATHMATCH: &str = "Deathmatch";

/// The mode in which two teams fight over the map's point.
pub const CONTROL_POINT: &str = "ControlPoint";

pub(super) fn plugin(app: &mut App) {
    app.add_game_mode(DEATHMATCH, Contest::new(Goal::Kills))
        .add_game_mode(CONTROL_POINT, Contest::new(Goal::Point(default())))
        .add_game_mode(ENDLESS, Contest::new(Goal::Kills));
}

pub(super) fn read_offer(content: &Content) -> Result<Offer, OfferError> {
    Offer::read(content, &[DEATHMATCH, CONTROL_POINT], lacks_point)
}

fn lacks_point(content: &Content, Setup { map, mode, .. }: &Setup) -> Option<String> {
    let point = || {
        Layout::read(content.map(content.find(map).ok()?)?)
            .ok()?
            .point
    };
    (mode == CONTROL_POINT && point().is_none())
        .then(|| format!("the map `{map}` has no point to fight over"))
}

#[derive(Clone)]
enum Goal {
    Kills,
    Point(Struggle),
}

impl GameMode for Goal {
    fn init_player(&mut self, game: &mut Game, player: Entity) {
        if let Some((controller, skill)) = game.controller(player).zip(skill_of_bot(game, player)) {
            let mind = Mind::new(game.resource_mut::<Dice>().u64(..), skill);
            game.entity_mut(controller).insert(mind);
        }
    }

    fn tick(&mut self, game: &mut Game) {
        if let Self::Point(struggle) = self {
            struggle.tick(game);
        }
    }
}
