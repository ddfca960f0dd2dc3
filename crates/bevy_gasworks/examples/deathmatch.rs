//! A whole game mode: on a dedicated server, two bots fight to three kills.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

const CONTENT: &str = r#"
    attributes.Health = { base = 100, min = 0, max = 100 }
    effects.Wound = { modifiers = [{ attribute = "Health", add = -50 }] }
    effects.Revive = { modifiers = [{ attribute = "Health", add = 100 }] }
    abilities.Die = { triggers = [{ attribute = "Health", at_most = 0 }], steps = ["die"] }
    archetypes.Fighter = { attributes = ["Health"], abilities = ["Die", "Zap"], on_respawn = ["Revive"] }
    maps.Yard.starts = [[-5, 0], [5, 0]]

    [abilities.Zap]
    cooldown = 0.25
    steps = ["commit", { target = "ray", range = 20 }, { apply = "Wound", to = "targets" }]

    [modes.Deathmatch]
    archetype = "Fighter"
    respawn_delay = 0.5
    score_limit = 3
"#;

#[derive(Clone)]
struct Deathmatch;

impl GameMode for Deathmatch {
    fn init(&mut self, game: &mut Game) -> Result {
        game.add_bot("Rob");
        game.add_bot("Roberta");
        Ok(())
    }

    fn player_died(&mut self, game: &mut Game, death: &Death) {
        if let Some(killer) = death.killer {
            game.add_score(killer, 1);
        }
    }
}

fn main() -> Result {
    let content = Content::from_toml(CONTENT)?;
    let server = GameModePlugin::default().dedicated();
    App::new()
        .add_plugins((MinimalPlugins, AbilityPlugin::new(content)))
        .add_plugins((
            NetPlugin::new("zap 1"),
            server.open("Yard?listen=127.0.0.1:0"),
        ))
        .add_game_mode("Deathmatch", Deathmatch)
        .add_systems(TickInput, fight)
        .add_systems(
            Update,
            report.run_if(in_match_state(MatchState::WaitingPostMatch)),
        )
        .run();
    Ok(())
}

fn fight(bots: Query<Entity, With<AiController>>, content: Res<GameContent>, mut ai: Ai) -> Result {
    let zap = content.find("Zap")?;
    for bot in &bots {
        if let Some(enemy) = ai.nearest_enemy(bot)
            && ai.usable(bot).contains(&zap)
        {
            ai.activate_at(bot, zap, enemy)?;
        }
    }
    Ok(())
}

fn report(players: Query<(&PlayerState, &PlayerScore)>, mut exit: MessageWriter<AppExit>) {
    for (player, score) in &players {
        println!("{}: {}", player.name(), score.0);
    }
    exit.write(AppExit::Success);
}
