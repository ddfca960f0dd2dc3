//! Project settings from `DefaultEngine.ini` and `DefaultGame.ini`.

use crate::{load, read, refused, warned};

const ENGINE: (&str, &str) = (
    "Config/DefaultEngine.ini",
    r#"
[/Script/EngineSettings.GameMapsSettings]
GameDefaultMap=/Game/Maps/Old.Old
ServerDefaultMap="/Game/Maps/DM-Yard" ; the usual one
GlobalDefaultGameMode=/Game/Modes/BP_Lobby.BP_Lobby_C
GlobalDefaultServerGameMode=None
+GameModeMapPrefixes=(Name="DM",GameMode="/Script/Shooter.Deathmatch")
+GameModeMapPrefixes=(Name="CTF",GameMode="/Script/Shooter.Flags")
-GameModeMapPrefixes=(Name="CTF",GameMode="/Script/Shooter.Flags")
+GameModeClassAliases=(Name="Duel",GameMode=Class'"/Game/BP_Duel.BP_Duel_C"')

[OnlineSubsystem]
DefaultPlatformService=Steam

[/script/enginesettings.gamemapssettings]
gamedefaultmap = /Game/Maps/Menu.Menu
"#,
);
const GAME: (&str, &str) = (
    "Config/DefaultGame.ini",
    "[/Script/Engine.GameSession]\nMaxPlayers=16\nMaxSpectators=0\n[Lobby]\nMaxPlayers=2",
);

#[test]
fn paths_become_the_names_that_toml_would_give() {
    let toml = r#"
        [project]
        default_map = "Menu"
        server_default_map = "DM-Yard"
        default_mode = "BP_Lobby"
        map_prefixes = { DM = "Deathmatch" }
        mode_aliases = { Duel = "BP_Duel" }
        max_players = 16
        max_spectators = 0
        online_subsystem = "Steam"
    "#;
    let (imported, written) = (load(&[ENGINE, GAME]), load(&[("a.toml", toml)]));
    assert_eq!(imported.project(), written.project());
    assert_eq!(imported.hash(), written.hash());
    warned(imported.warnings(), &[]);
}

#[test]
fn toml_wins_key_by_key() {
    let toml =
        "project = { default_map = 'Title', map_prefixes = { dm = 'Duel', CP = 'Control' } }";
    let content = load(&[ENGINE, ("a.toml", toml)]);
    let project = content.project();
    assert_eq!(
        (project.default_map(), project.server_default_map()),
        (Some("Title"), Some("DM-Yard"))
    );
    assert!(
        project
            .map_prefixes()
            .eq([("CP", "Control"), ("dm", "Duel")])
    );
    warned(content.warnings(), &[]);
}

#[test]
fn a_platforms_file_yields_to_the_default_one() {
    let android = (
        "AndroidGame.ini",
        "[/Script/Engine.GameSession]\nMaxPlayers=4",
    );
    let content = load(&[android, GAME]);
    assert_eq!(content.project().max_players(), Some(16));
    warned(
        content.warnings(),
        &["AndroidGame.ini:2:1: Config/DefaultGame.ini has another value for `max_players`"],
    );
}

#[test]
fn a_limit_of_no_players_leaves_the_default() {
    let text = "[/Script/Engine.GameSession]\nMaxPlayers=0";
    let content = gasworks::Content::builder()
        .file("DefaultGame.ini", text)
        .build();
    assert_eq!(content.unwrap().project().max_players(), None);
}

#[test]
fn a_limit_is_a_whole_number() {
    for value in ["1,000", "-1", "16.5", "many"] {
        let text = format!("[/Script/Engine.GameSession]\nMaxPlayers={value}");
        refused(
            "DefaultGame.ini",
            text,
            &format!("2:1: `{value}` is not a whole number"),
        );
    }
}

#[test]
fn a_limit_for_a_games_own_session_class_is_warned_of() {
    let file = read(
        "DefaultGame.ini",
        "[/Script/Shooter.ShooterGameSession]\nMaxPlayers=8",
    );
    warned(
        file.warnings(),
        &["belongs under `[/Script/Engine.GameSession]`"],
    );
}
