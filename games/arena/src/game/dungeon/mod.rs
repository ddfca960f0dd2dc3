//! The co-op dungeon. Its rules are in `content/dungeon/`.

mod bot;
mod order;

use bevy::prelude::*;
use bevy_gasworks::gasworks::{Party, ids};
use bevy_gasworks::prelude::*;
use gasworks_shell::matches::Score;

use super::{Bot, Rules};
pub use order::Order;

/// The mode in which a party clears a map of its monsters.
pub const DUNGEON: &str = "Dungeon";

const BOT_THINKS_EVERY_TICKS: u32 = 10;

ids! {
    pub(crate) struct DungeonIds {
        monster: Tag = "Fighter.Monster",
        attack: InputId = "Attack",
        drink: InputId = "Drink",
        health: AttributeId = "Health",
    }
}

pub(super) fn plugin(app: &mut App) {
    let is_due = |clock: Res<Clock>| clock.tick().0.is_multiple_of(BOT_THINKS_EVERY_TICKS);
    let think = (bot::fight, bot::improve).run_if(resource_exists::<Bot>.and_then(is_due));
    app.add_game_mode(DUNGEON, Dungeon)
        .init_resource::<Order>()
        .add_systems(TickInput, (think, order::obey).chain().run_if(in_dungeon));
}

pub(crate) fn in_dungeon(games: Query<&GameState>) -> bool {
    games.iter().any(|game| game.mode() == DUNGEON)
}

impl Rules {
    pub(crate) fn is_monster(&self, actor: &ActorRef) -> bool {
        !actor.is_dead() && self.dungeon.is_some_and(|ids| actor.has_tag(ids.monster))
    }
}

#[derive(Clone)]
struct Dungeon;

impl GameMode for Dungeon {
    fn init_player(&mut self, game: &mut Game, player: Entity) {
        game.set_party(player, Some(Party(1)));
        game.entity_mut(player).insert(Score::default());
    }

    fn actor_died(&mut self, game: &mut Game, death: &Death) {
        _ = game.try_despawn(death.victim);
    }

    fn ready_to_end(&mut self, game: &mut Game) -> bool {
        let has_any = |all: Actors, rules: Res<Rules>| all.iter().any(|it| rules.is_monster(&it));
        // Nobody respawns after the end, and the fallen want their loot too.
        let is_down = |it| game.player(it).map(PlayerState::status) == Some(PlayerStatus::Waiting);
        !game.players().into_iter().any(is_down)
            && matches!(game.run_system_cached(has_any), Ok(false))
    }
}
