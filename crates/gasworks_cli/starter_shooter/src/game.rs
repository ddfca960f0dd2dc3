//! The game, which is the same on a server and on its clients.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

pub fn content() -> Result<Content> {
    let source = include_str!("../content/game.toml");
    Ok(Content::builder().toml("game.toml", source).build()?)
}

pub fn add_game(app: &mut App, content: Content, start: GameModePlugin) {
    let version = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"));
    app.add_plugins((AbilityPlugin::new(content), NetPlugin::new(version), start))
        .add_game_mode("Duel", Duel);
}

/// What `[modes.Duel]` cannot say. Only the server runs it.
#[derive(Clone)]
struct Duel;

impl GameMode for Duel {
    fn post_login(&mut self, game: &mut Game, player: Entity) {
        if let Some(player) = game.player(player) {
            info!("{} has joined", player.name());
        }
    }

    fn player_died(&mut self, game: &mut Game, death: &Death) {
        if let Some(killer) = death.killer {
            game.add_score(killer, 1);
        }
    }
}
